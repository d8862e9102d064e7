//! Checks how a mod's hooks fit those of the other mods in a stack.

use crate::common::{Error, ModSource};
use crate::script::{LuaRules, find_dropped_hooks};

/// Checks that the last mod, if it is a modifier, calls the hooks that it replaces. A modifier must suit any game.
pub fn check_modifier_base_calls(rules: &LuaRules) -> Vec<Error> {
    let source = super::get_last_mod(&rules.stack);
    let modifier = rules.infos.last().filter(|info| info.is_modifier);
    let dropped_hooks = modifier.map_or_default(|info| find_dropped_hooks(source, info));
    dropped_hooks.into_iter().map(|hook| create_dropped_hook_error(source, hook, "the game below")).collect()
}

/// Checks the mods that are neither modifiers nor games against the mods that are actually below them.
pub fn check_stack_base_calls(rules: &LuaRules) -> Vec<Error> {
    let mut errors = Vec::new();
    for (index, (info, source)) in rules.infos.iter().zip(&rules.stack.mods).enumerate().skip(2) {
        if info.is_modifier || info.is_game() {
            continue;
        }
        for hook in find_dropped_hooks(source, info) {
            let owner = rules.infos[1..index].iter().rfind(|lower| lower.fields.contains(&hook));
            errors.extend(owner.map(|owner| create_dropped_hook_error(source, hook, &format!("`{}`", owner.id))));
        }
    }
    errors
}

/// Reports each hook of the last mod that has no effect without a second hook that the stack lacks. A modifier is
/// exempt, since another game may provide that hook.
pub fn check_unpaired_hooks(rules: &LuaRules) -> Vec<Error> {
    const HOOK_PAIRS: [(&str, &str); 2] = [("prompt", "choose"), ("targets", "click")];
    let Some(info) = rules.infos.last().filter(|info| !info.is_modifier) else { return Vec::new() };
    let is_unpaired = |(hook, required_hook): &(&str, &str)| {
        info.fields.contains(hook) && !rules.infos.iter().any(|other| other.fields.contains(required_hook))
    };
    let create_error = |(hook, required_hook)| {
        let location = super::get_last_mod(&rules.stack).locate_identifier(hook);
        Error::new(format!("`{hook}` does nothing without a `{required_hook}`")).with_location(location)
    };
    HOOK_PAIRS.into_iter().filter(is_unpaired).map(create_error).collect()
}

fn create_dropped_hook_error(source: &ModSource, hook: &str, owner: &str) -> Error {
    let arguments = if hook == "start" { "game" } else { "game, move" };
    Error::new(format!("`{hook}` replaces that of {owner} and never calls it"))
        .with_hint(format!("add `base.{hook}({arguments})`"))
        .with_location(source.locate_identifier(hook))
}
