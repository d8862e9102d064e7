//! The current game, with undo and redo within it and across New Game.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::pipe_response::PositionReport;
use super::{ChangeSource, PlayerProfile, StackKey, TrackedGame};
use crate::common::Result;
use crate::common::date::WallClock;
use crate::engine::{
    Game, HistoryEntry, HistoryPage, Input, Position, Rules, StartParameters, StateTable, TurnContext, TurnOutcome,
    turn,
};
use crate::script::{LuaRules, PrintCallback};
use crate::store::{DailyAttempt, GameData, GameId, GameRecord, ProfileChange, Verification};

/// Holds only the current game. The caller stores the others, and supplies one on [`NavigationResult::NeedsGame`].
pub struct Session {
    pub rules: Rc<LuaRules>,
    printer: PrintCallback,
    current: TrackedGame,
    /// `None` for `pipe` and the daily game, where each game inherits the profile of the one before.
    profile: Option<PlayerProfile>,
    clock: WallClock,
    /// Whether every change since the last save was a tick.
    has_only_tick_changes: bool,
}

pub enum NavigationResult {
    Done,
    Unavailable,
    /// The caller must pass the page of this step to [`Session::insert_page`], and navigate again.
    NeedsPage(usize),
    /// The caller must load this game and pass it to [`Session::switch_game`].
    NeedsGame(GameId),
}

/// How the player requested another step or game.
#[derive(Clone, Copy, PartialEq)]
pub enum NavigationKind {
    Undo,
    Redo,
    /// Undoes all steps since autoplay began.
    UndoAutoplay,
    /// The player selected a game in a list.
    Selection,
}

impl Session {
    pub fn new(
        rules: Rc<LuaRules>,
        printer: PrintCallback,
        current: TrackedGame,
        profile: Option<PlayerProfile>,
        clock: WallClock,
    ) -> Self {
        Self { rules, printer, current, profile, clock, has_only_tick_changes: false }
    }

    pub fn game(&self) -> &Game {
        &self.current.game
    }

    pub fn position(&self) -> &Position {
        self.current.game.position()
    }

    pub fn record(&self) -> &GameRecord {
        &self.current.record
    }

    pub fn profile(&self) -> Option<&PlayerProfile> {
        self.profile.as_ref()
    }

    pub fn profile_mut(&mut self) -> Option<&mut PlayerProfile> {
        self.profile.as_mut()
    }

    pub fn has_only_tick_changes(&self) -> bool {
        self.has_only_tick_changes
    }

    pub fn take_profile_changes(&mut self) -> Vec<(String, ProfileChange)> {
        self.profile.as_mut().map_or_default(PlayerProfile::take_unsaved_changes)
    }

    /// Returns `None` if the game is clean. Evicts all history pages except the current page and its neighbors.
    pub fn take_unsaved_changes(&mut self) -> Option<GameData> {
        self.has_only_tick_changes = false;
        let changes = self.current.take_unsaved_changes();
        let index = self.current.game.current_index();
        self.current.game.history.evict_distant_pages(index);
        changes
    }

    pub fn insert_page(&mut self, page: Arc<HistoryPage>) {
        self.current.game.history.insert_page(page);
    }

    pub fn play(&mut self, input: Input, source: ChangeSource) -> Result<TurnOutcome> {
        self.has_only_tick_changes = input == Input::Tick && !self.current.is_dirty;
        let outcome = self.apply_change(source, |game, rules| game.play(rules, input));
        if outcome.is_err() {
            self.reload_if_memory_high();
        }
        outcome
    }

    /// Applies `change` as a step that can be undone, and makes the game unranked.
    pub fn apply_external_edit(
        &mut self,
        change: impl FnOnce(&LuaRules, &mut TurnContext) -> Result<()>,
    ) -> Result<TurnOutcome> {
        self.apply_change(ChangeSource::External, |game, rules| {
            game.apply_external_edit(rules, |context| change(rules, context))
        })
    }

    /// Replaces the position without calling a hook or adding a step, for a mod's tests.
    pub fn overwrite_position(&mut self, position: Position) {
        self.current.game.overwrite_position(position);
    }

    /// Re-evaluates the current step under the current rules, if it was played under other rules.
    pub fn migrate_to_rules(&mut self) -> Result<TurnOutcome> {
        self.apply_change_preserving_redo(|game, rules| game.migrate_to_rules(rules))
    }

    /// Gives the game the player's profile, if that differs from its own. Returns whether the position changed.
    pub fn sync_profile(&mut self) -> Result<bool> {
        let position = self.position();
        let profile = self.profile().map(PlayerProfile::current).filter(|profile| **profile != position.profile);
        let Some(profile) = profile.filter(|_| position.game_over.is_none()).cloned() else { return Ok(false) };
        self.apply_change_preserving_redo(|game, rules| game.play(rules, Input::SyncProfile(profile)))?;
        Ok(true)
    }

    /// Switches to `rules`, unless they cannot start a game. Call [`Self::migrate_to_rules`] afterwards.
    pub fn replace_mods(&mut self, rules: Rc<LuaRules>) -> Result<()> {
        // Mods that fail only on the old profile are accepted, so that New Game can offer a fresh one.
        if let Err(error) = self.current.game.compute_initial_state(&*rules)
            && !can_play(&rules, &StartParameters::from_seed(self.game().start_parameters.seed))
        {
            return Err(error);
        }
        if let Some(game_mod) = PlayerProfile::find_game_mod(&rules)
            && let Some(previous) = self.profile.take_if(|profile| profile.game_mod() != game_mod)
        {
            let profile = self.profile.insert(PlayerProfile::new(game_mod, StateTable::default()));
            profile.apply_edit(&StateTable::default(), previous.current());
        }
        self.current.record.stack_key = StackKey::from_mods(&rules).to_json();
        self.current.is_dirty = true;
        self.rules = rules;
        Ok(())
    }

    /// Returns the parameters for New Game, with a seed derived from the current one.
    pub fn next_start_parameters(&self) -> StartParameters {
        if self.rules.stack.daily_date.is_some() {
            return StartParameters::for_first_game(&self.rules.stack);
        }
        let profile = self.profile().map_or(&self.position().profile, PlayerProfile::current).clone();
        StartParameters { profile, ..self.game().start_parameters.for_next_game() }
    }

    /// Whether the next game fails on the player's profile but not on an empty one, as after an update of the mod.
    pub fn is_profile_incompatible(&self) -> bool {
        let start_parameters = self.next_start_parameters();
        start_parameters.profile != StateTable::default()
            && !can_play(&self.rules, &start_parameters)
            && can_play(&self.rules, &StartParameters::from_seed(start_parameters.seed))
    }

    /// Starts a game and returns the replaced one, which undo can return to.
    pub fn start_game(&mut self, start_parameters: StartParameters) -> Result<(TrackedGame, TurnOutcome)> {
        let (mut tracked, outcome) = TrackedGame::start(&self.rules, start_parameters, &self.clock)
            .inspect_err(|_| self.reload_if_memory_high())?;
        if let Some(profile) = &mut self.profile {
            profile.apply_edit(&tracked.game.start_parameters.profile, &tracked.game.position().profile);
        }
        tracked.record.is_secondary = self.current.record.is_secondary;
        tracked.record.previous_game = Some(self.current.record.id);
        Ok((self.replace_current_game(tracked), outcome))
    }

    /// Switches to `tracked` and returns the previous game, which stays open so that the next start resumes it.
    pub fn start_secondary_game(&mut self, mut tracked: TrackedGame) -> TrackedGame {
        tracked.record.is_secondary = true;
        tracked.record.previous_game = Some(self.current.record.id);
        std::mem::replace(&mut self.current, tracked)
    }

    /// Switches to the existing game `tracked`, and returns the replaced one.
    pub fn switch_game(&mut self, mut tracked: TrackedGame, kind: NavigationKind) -> TrackedGame {
        tracked.record.is_open = true;
        tracked.is_dirty = true;
        tracked.record.is_secondary &= self.current.record.is_secondary;
        if kind == NavigationKind::Undo {
            tracked.record.next_game = Some((tracked.record.step_index, self.current.record.id));
        }
        self.replace_current_game(tracked)
    }

    pub fn can_undo(&self) -> bool {
        self.game().current_index() > 0 || self.record().previous_game.is_some()
    }

    pub fn can_redo(&self) -> bool {
        self.game().redo_count() > 0 || self.record().next_game.is_some()
    }

    pub fn navigate(&mut self, kind: NavigationKind) -> Result<NavigationResult> {
        match (kind, self.record().last_step_before_autoplay()) {
            (NavigationKind::Undo, _) => self.undo(),
            (NavigationKind::Redo, _) => self.redo(),
            (NavigationKind::UndoAutoplay, Some(index)) => self.go_to_step(index),
            _ => Ok(NavigationResult::Unavailable),
        }
    }

    fn undo(&mut self) -> Result<NavigationResult> {
        match self.game().current_index().checked_sub(1) {
            Some(index) => self.go_to_step(index),
            None => Ok(self.record().previous_game.map_or(NavigationResult::Unavailable, NavigationResult::NeedsGame)),
        }
    }

    fn redo(&mut self) -> Result<NavigationResult> {
        let index = self.game().current_index();
        match self.record().next_game {
            Some((from_index, id)) if from_index == index => Ok(NavigationResult::NeedsGame(id)),
            _ if self.game().redo_count() > 0 => self.go_to_step(index + 1),
            _ => Ok(NavigationResult::Unavailable),
        }
    }

    /// Removes the undo and redo links to the games in `ids`.
    pub fn unlink_games(&mut self, ids: &[GameId]) {
        self.current.record.previous_game.take_if(|id| ids.contains(id));
        self.current.record.next_game.take_if(|(_, id)| ids.contains(id));
        self.current.is_dirty = true;
    }

    /// The time is saved with the next change, and does not make the game dirty.
    pub fn add_play_time(&mut self, duration: Duration) {
        if self.record().is_played() {
            self.current.record.play_time_ms += duration.as_millis() as u64;
        }
    }

    pub fn mark_assisted(&mut self) {
        self.current.record.is_assisted = true;
        self.current.is_dirty = true;
    }

    /// Marks this game as the first attempt at its daily game, or removes the mark.
    pub fn set_daily_attempt(&mut self, attempt: Option<DailyAttempt>) {
        if self.record().daily_attempt != attempt {
            self.current.record.daily_attempt = attempt;
            self.current.is_dirty = true;
        }
    }

    /// Call this when the snapshot to verify is taken, and pass the result to [`Self::finish_verification`].
    pub fn begin_verification(&mut self) {
        self.current.begin_verification();
    }

    pub fn finish_verification(&mut self, verification: Verification) {
        self.current.finish_verification(verification);
    }

    /// Recreates the Lua state to free memory that a failed hook retains in its upvalues.
    pub fn reload_if_memory_high(&mut self) {
        if self.rules.is_memory_high()
            && let Ok(reloaded) = LuaRules::load(self.rules.stack.clone(), self.printer.clone())
        {
            self.rules = reloaded;
        }
    }

    /// Applies a change that adds no step, and keeps the redo link to the next game.
    fn apply_change_preserving_redo(
        &mut self,
        change: impl FnOnce(&mut Game, &LuaRules) -> Result<TurnOutcome>,
    ) -> Result<TurnOutcome> {
        let next_game = self.current.record.next_game;
        let outcome = self.apply_change(ChangeSource::Rules, change);
        self.current.record.next_game = next_game;
        outcome
    }

    fn apply_change(
        &mut self,
        source: ChangeSource,
        change: impl FnOnce(&mut Game, &LuaRules) -> Result<TurnOutcome>,
    ) -> Result<TurnOutcome> {
        let game = &mut self.current.game;
        let start_index = game.current_index();
        let write_count = game.history.write_count();
        let profile_before = game.position().profile.clone();
        let outcome = change(game, &self.rules);
        if let Some(profile) = &mut self.profile
            && source != ChangeSource::Autoplay
        {
            profile.apply_edit(&profile_before, &game.position().profile);
        }
        if game.history.write_count() != write_count {
            self.current.record_new_steps(&self.rules, source, start_index);
        }
        outcome
    }

    fn go_to_step(&mut self, index: usize) -> Result<NavigationResult> {
        let previous_index = self.game().current_index();
        let previous = self.game().current_entry().clone();
        // Unlike `previous`, the stored step lacks any profile synchronization since undo returned to it.
        let stored_previous = self.current.game.history.read_entry(previous_index)?.unwrap_or_else(|| previous.clone());
        if !self.current.game.seek_to(index)? {
            return Ok(NavigationResult::NeedsPage(index));
        }
        if index + 1 == previous_index {
            self.revert_profile_change(&previous);
        } else if index == previous_index + 1 {
            self.reapply_profile_change(&stored_previous);
        }
        self.current.record_navigation(&self.rules, &previous.inputs);
        Ok(NavigationResult::Done)
    }

    /// Reverts the `undone` step's change to the player's profile, unless the profile has changed again since.
    fn revert_profile_change(&mut self, undone: &HistoryEntry) {
        let TrackedGame { record, game, .. } = &mut self.current;
        let was_synced = undone.inputs.iter().any(|(input, _)| matches!(input, Input::SyncProfile(_)));
        if let Some(profile) = &mut self.profile
            && !self.rules.config().has_permanent_profile
            && !was_synced
            && *profile.current() == undone.position.profile
            && *profile.current() != game.position().profile
        {
            profile.apply_edit(&undone.position.profile, &game.position().profile);
            let undone_index = game.current_index() + 1;
            let end = record.reverted_steps.as_ref().map_or(0, |steps| steps.end).max(undone_index + 1);
            record.reverted_steps = Some(undone_index..end);
        }
    }

    /// The inverse of [`Self::revert_profile_change`], after redo has led from `previous` to the current step.
    fn reapply_profile_change(&mut self, previous: &HistoryEntry) {
        let TrackedGame { record, game, .. } = &mut self.current;
        if let Some(profile) = &mut self.profile
            && let Some(steps) = record.reverted_steps.as_mut().filter(|steps| steps.contains(&game.current_index()))
        {
            profile.apply_edit(&previous.position.profile, &game.position().profile);
            steps.start = game.current_index() + 1;
        }
    }

    fn replace_current_game(&mut self, tracked: TrackedGame) -> TrackedGame {
        let mut replaced = std::mem::replace(&mut self.current, tracked);
        replaced.record.is_open = false;
        replaced.is_dirty = true;
        replaced
    }
}

/// Whether a game with `start_parameters` starts, can be displayed, and accepts each first move without an error.
fn can_play(rules: &LuaRules, start_parameters: &StartParameters) -> bool {
    rules.with_print_muted(|| {
        let mut context = TurnContext::default();
        let can_move = |position: &Position, direction| {
            turn::play_input(rules, &mut TurnContext::new(position.clone()), &Input::Move(direction)).is_ok()
        };
        start_parameters.start_game(rules, &mut context).is_ok()
            && !PositionReport::collect(rules, &context.position).has_error()
            && rules.config().layout.direction_ids().all(|direction| can_move(&context.position, direction))
    })
}
