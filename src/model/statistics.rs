//! Reads the statistics of a stack that is not being played.

use crate::common::ModStack;
use crate::engine::Rules;
use crate::script::{LuaRules, discard_prints};
use crate::session::{StackKey, verify_all};
use crate::store::{Statistics, Store};

/// Blocks on the database. `keys` are all stack keys in it, so that a mod that was never played is not loaded.
pub fn load_statistics(
    stack: ModStack,
    keys: &[String],
    store: &Store,
    is_cancelled: &dyn Fn() -> bool,
) -> Option<Statistics> {
    let name = &stack.mods.last()?.name;
    keys.iter().find(|key| StackKey::has_last_mod(key, name))?;
    let rules = LuaRules::load(stack, discard_prints()).ok()?;
    let mut records = store.read_records(StackKey::from_mods(&rules).to_matcher());
    verify_all(store, &mut records, &rules, is_cancelled);
    Some(Statistics::from_records(records, &rules.config().version))
}
