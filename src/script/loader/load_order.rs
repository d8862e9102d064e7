//! Detects a mod that replaces a hook of the mods below it without calling it through `base`.

use super::mod_info::ModInfo;
use crate::common::{ModSource, ModStack};
use crate::script::hooks::HookKind;
use crate::script::syntax::{FileIndex, Scope};

/// The hooks that a mod expects the mods above it to call.
const CHAINED_HOOKS: [HookKind; 3] = [HookKind::Start, HookKind::AfterMove, HookKind::AfterSpawn];

/// Lists the chained hooks that a mod replaces, and whose `base` version its code cannot call.
///
/// Any use of `base` other than `base.other_field` counts as a call, since an alias or a helper can reach the hook.
pub fn find_dropped_hooks(source: &ModSource, info: &ModInfo) -> Vec<&'static str> {
    let mut dropped_hooks: Vec<_> = list_chained_hooks(info).collect();
    for (_, code) in source.lua_files() {
        if dropped_hooks.is_empty() {
            break;
        }
        let Some(index) = FileIndex::parse(&code) else { return Vec::new() };
        for reference in &index.references {
            if reference.name == "base" && reference.scope == Scope::Global {
                dropped_hooks.retain(|hook| reference.member.as_ref().is_some_and(|member| member.name != *hook));
            }
        }
    }
    dropped_hooks
}

/// Returns a warning for the first modifier that loses a hook to a game above it.
pub fn find_order_warning(stack: &ModStack, infos: &[ModInfo]) -> Option<String> {
    for (index, modifier) in infos.iter().enumerate().filter(|(_, info)| info.is_modifier) {
        for (game, source) in infos.iter().zip(&stack.mods).skip(index + 1).filter(|(info, _)| !info.is_modifier) {
            let is_modifier_hook = |hook: &&str| modifier.fields.contains(hook);
            // The first condition avoids parsing, which is slow.
            if list_chained_hooks(game).any(|hook| is_modifier_hook(&hook))
                && let Some(hook) = find_dropped_hooks(source, game).into_iter().find(is_modifier_hook)
            {
                return Some(format!(
                    "the game goes first: put `{}` before the modifier `{}`, whose `{hook}` it replaces",
                    game.id, modifier.id
                ));
            }
        }
    }
    None
}

fn list_chained_hooks(info: &ModInfo) -> impl Iterator<Item = &'static str> {
    CHAINED_HOOKS.into_iter().map(HookKind::name).filter(|hook| info.fields.contains(hook))
}
