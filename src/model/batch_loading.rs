//! Loads many mods in parallel, for the picker and for `lua2048 list`.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::common::{ErrorKind, ModStack, Result};
use crate::content::ContentLoader;
use crate::script::QUICK_LOAD_TIMEOUT;

/// The picker lays out every card again for each batch, so after this many results the batches double in size.
const MAX_UNBATCHED_RESULTS: usize = 40;

/// Each result, with the name or path of its mod.
pub type LoadBatch<T> = Vec<(String, Result<T>)>;

/// Calls `load` with each mod stacked on the base mod and with a time limit, and passes the results to `deliver`.
///
/// The first pass has a short time limit, so that slow mods delay no others. The second pass retries the mods that
/// exceeded it; those that it has not started within `slow_pass_timeout` get no result. A mod's files are in memory
/// only while it loads.
pub fn load_mods_in_batches<T: Send>(
    loader: &ContentLoader,
    names_or_paths: &[String],
    load: impl Fn(ModStack, Duration) -> Result<T> + Sync,
    slow_pass_timeout: Option<Duration>,
    is_cancelled: &(dyn Fn() -> bool + Sync),
    deliver: impl Fn(LoadBatch<T>) + Sync,
) {
    let load_mod = |name: &str, time_limit| load(loader.load_stack_with_base_mod(name)?, time_limit);
    let pending = Mutex::new((LoadBatch::new(), 0));
    let needs_slow_pass = |name: &&String| match load_mod(name, QUICK_LOAD_TIMEOUT) {
        Err(error) if error.kind == ErrorKind::BudgetExceeded => true,
        result => {
            let (batch, delivered_count) = &mut *pending.lock().expect("the lock is not poisoned");
            batch.push((String::clone(name), result));
            if *delivered_count < MAX_UNBATCHED_RESULTS || batch.len() >= *delivered_count {
                *delivered_count += batch.len();
                deliver(std::mem::take(batch));
            }
            false
        }
    };
    let slow_mods: Vec<_> =
        names_or_paths.iter().take_while(|_| !is_cancelled()).par_bridge().filter(needs_slow_pass).collect();
    deliver(pending.into_inner().expect("the lock is not poisoned").0);

    let start_time = Instant::now();
    let has_time = || slow_pass_timeout.is_none_or(|timeout| start_time.elapsed() < timeout);
    slow_mods
        .into_iter()
        .take_while(|_| has_time() && !is_cancelled())
        .par_bridge()
        .for_each(|name| deliver(vec![(name.clone(), load_mod(name, Duration::MAX))]));
}
