//! The player's profile for the current game mod. It outlives every game, and `game.profile` is synchronized with it.

use crate::engine::StateTable;
use crate::script::{LuaRules, ModInfo};
use crate::store::{ProfileChange, merge_profiles};

pub struct PlayerProfile {
    game_mod: String,
    current: StateTable,
    unsaved_changes: Vec<ProfileChange>,
    change_count: u64,
}

impl PlayerProfile {
    pub fn new(game_mod: String, current: StateTable) -> Self {
        Self { game_mod, current, unsaved_changes: Vec::new(), change_count: 0 }
    }

    /// Returns the name of the mod that the profile belongs to, whatever modifiers, options or size are chosen.
    /// A daily game is the same for every player, so it has none.
    pub fn find_game_mod(rules: &LuaRules) -> Option<String> {
        let selected = || rules.selected_mods().iter();
        // A user's mod need not declare what it is, so a declared game takes precedence over it.
        let info: &ModInfo = selected()
            .rfind(|info| !info.can_stack())
            .or_else(|| selected().find(|info| !info.is_modifier))
            .or_else(|| selected().find(|info| !info.is_bundled))
            .unwrap_or(&rules.infos[0]);
        rules.stack.daily_date.is_none().then(|| info.id.to_lowercase())
    }

    pub fn game_mod(&self) -> &str {
        &self.game_mod
    }

    pub fn current(&self) -> &StateTable {
        &self.current
    }

    /// Counts the local changes, so that a caller can detect that a value from the database is stale.
    pub fn change_count(&self) -> u64 {
        self.change_count
    }

    /// Applies what a turn did to `game.profile`. Keys that the turn left alone keep their value.
    pub fn apply_edit(&mut self, before: &StateTable, after: &StateTable) {
        let merged = merge_profiles(before, after, &self.current);
        if merged != self.current {
            let before = std::mem::replace(&mut self.current, merged.clone());
            self.record_change(ProfileChange::Edit { before, after: merged });
        }
    }

    /// Archives the current profile and continues with `replacement`.
    pub fn replace(&mut self, replacement: StateTable) {
        self.current = replacement.clone();
        self.record_change(ProfileChange::Replace(replacement));
    }

    /// Adopts the value in the database, which includes the changes of other windows.
    pub fn set_stored(&mut self, stored: StateTable) {
        self.current = stored;
    }

    pub fn take_unsaved_changes(&mut self) -> Vec<(String, ProfileChange)> {
        self.unsaved_changes.drain(..).map(|change| (self.game_mod.clone(), change)).collect()
    }

    fn record_change(&mut self, change: ProfileChange) {
        self.unsaved_changes.push(change);
        self.change_count += 1;
    }
}
