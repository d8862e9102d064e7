//! A game with its record. Only this file derives the record's scores and eligibility from play.

use std::collections::HashMap;
use std::sync::Arc;

use super::StackKey;
use crate::common::Result;
use crate::common::date::{self, WallClock};
use crate::engine::{
    Game, History, Input, Layout, Position, Rules, RunLengthInputs, StartParameters, Tile, TurnContext, TurnOutcome,
};
use crate::script::LuaRules;
use crate::store::{BestScorePath, DailyResult, GameData, GameId, GameRecord, Verification, WinStats};

pub struct TrackedGame {
    pub record: GameRecord,
    pub game: Game,
    /// Whether anything has changed since [`Self::take_unsaved_changes`].
    pub(super) is_dirty: bool,
    /// The base layout, until it has been saved once.
    unsaved_layout: Option<Arc<Layout>>,
    /// The lowest step index written since [`Self::begin_verification`].
    first_step_since_verification: Option<usize>,
    clock: WallClock,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChangeSource {
    Player,
    Autoplay,
    /// A tick, a profile synchronization, or a migration to new rules.
    Rules,
    /// The console, or a replay that the player takes over.
    External,
}

impl TrackedGame {
    pub fn start(
        rules: &LuaRules,
        start_parameters: StartParameters,
        clock: &WallClock,
    ) -> Result<(Self, TurnOutcome)> {
        let (game, outcome) = Game::start(rules, start_parameters)?;
        let key = StackKey::from_mods(rules);
        let rules_version = rules.config().version.clone();
        let record = GameRecord {
            id: GameId(rand::random()),
            stack_key: key.to_json(),
            has_default_layout: key.has_default_layout(),
            is_open: true,
            started_at_ms: clock.next_timestamp_ms(),
            verification: Some(Verification { rules_version, valid_step_count: 1, best_score: None }),
            first_unranked_step: game.start_parameters.board.is_some().then_some(0),
            ..GameRecord::default()
        };
        let mut tracked = Self::new(record, game, rules, clock);
        tracked.update_record(rules);
        Ok((tracked, outcome))
    }

    /// Starts an unranked game and plays `inputs` in it.
    pub fn from_inputs(
        rules: &LuaRules,
        start_parameters: StartParameters,
        inputs: &[Input],
        clock: &WallClock,
    ) -> Result<Self> {
        let (mut tracked, _) = Self::start(rules, start_parameters, clock)?;
        for input in inputs {
            tracked.game.play(rules, input.clone())?;
        }
        tracked.record_new_steps(rules, ChangeSource::External, 0);
        Ok(tracked)
    }

    pub fn resume(rules: &LuaRules, data: GameData, clock: &WallClock) -> Result<Self> {
        let mut history = History::with_entry_count(data.record.step_count);
        data.pages.into_iter().for_each(|page| history.insert_page(page));
        let game = Game::resume(rules, data.start_parameters, history, data.record.step_index)?;
        let record = GameRecord { stack_key: StackKey::from_mods(rules).to_json(), is_open: true, ..data.record };
        Ok(Self::new(record, game, rules, clock))
    }

    fn new(record: GameRecord, game: Game, rules: &LuaRules, clock: &WallClock) -> Self {
        Self {
            record,
            game,
            is_dirty: true,
            unsaved_layout: Some(rules.config().layout.clone()),
            first_step_since_verification: None,
            clock: clock.clone(),
        }
    }

    /// Returns `None` if nothing has changed since the last call.
    pub fn take_unsaved_changes(&mut self) -> Option<GameData> {
        if !std::mem::take(&mut self.is_dirty) {
            return None;
        }
        self.record.modified_at_ms = self.clock.next_timestamp_ms();
        let (first_unsaved_step, pages) = self.game.history.take_dirty_pages().unzip();
        Some(GameData {
            record: self.record.clone(),
            start_parameters: self.game.start_parameters.clone(),
            layout: self.unsaved_layout.take(),
            pages: pages.unwrap_or_default(),
            first_unsaved_step,
        })
    }

    /// Updates the record after `source` has written to the history, starting at step `start_index`.
    pub(super) fn record_new_steps(&mut self, rules: &LuaRules, source: ChangeSource, start_index: usize) {
        self.update_record(rules);
        self.first_step_since_verification =
            Some(self.first_step_since_verification.map_or(start_index, |index| index.min(start_index)));
        let record = &mut self.record;
        record.next_game = None;
        record.reverted_steps = None;
        let is_start_ranked = record.first_unranked_step.is_none_or(|index| index > start_index);
        match source {
            ChangeSource::External => record.first_unranked_step = Some(0),
            ChangeSource::Autoplay if is_start_ranked => record.first_unranked_step = Some(start_index + 1),
            // Any steps of autoplay were undone, and this write has discarded them.
            ChangeSource::Player | ChangeSource::Rules if is_start_ranked => record.first_unranked_step = None,
            _ => {}
        }
        let rules_version = &rules.config().version;
        if record.get_verification(rules_version).is_none() {
            record.retire_verification();
        }
        if let Some(earlier) = &mut record.earlier_verification {
            earlier.valid_step_count = earlier.valid_step_count.min(start_index + 1);
        }
        if let Some(verification) = &mut record.verification
            && verification.valid_step_count > start_index
        {
            verification.valid_step_count =
                if source == ChangeSource::External { start_index + 1 } else { record.step_count };
        }
        self.record_score(rules_version);
    }

    /// Updates the record after undo or redo. `previous_inputs` belong to the step that was current before.
    pub(super) fn record_navigation(&mut self, rules: &LuaRules, previous_inputs: &RunLengthInputs) {
        self.update_record(rules);
        self.record.is_assisted = true;
        // The path may share only steps before the current one, because the next move overwrites the others.
        let Some(BestScorePath { shared_step_count, inputs: Some(inputs), .. }) = &mut self.record.best_score_path
        else {
            return;
        };
        let current_index = self.game.current_index();
        if *shared_step_count > current_index {
            *shared_step_count = current_index;
            inputs.splice(..0, self.game.current_entry().inputs.iter().cloned());
        } else if *shared_step_count + 1 == current_index && inputs.starts_with(previous_inputs) {
            *shared_step_count += 1;
            inputs.drain(..previous_inputs.len());
        }
    }

    pub(super) fn begin_verification(&mut self) {
        self.first_step_since_verification = None;
    }

    pub(super) fn finish_verification(&mut self, mut verification: Verification) {
        // Steps written meanwhile were played under the same rules, so they are valid if they follow a valid step.
        if self.first_step_since_verification.take().is_some_and(|index| verification.valid_step_count > index) {
            verification.valid_step_count = self.game.history.entry_count();
        }
        let rules_version = verification.rules_version.clone();
        self.record.set_verification(verification);
        self.record_score(&rules_version);
        self.is_dirty = true;
    }

    /// Copies the fields that describe the current step into the record.
    fn update_record(&mut self, rules: &LuaRules) {
        let record = &mut self.record;
        let position = self.game.position();
        record.step_index = self.game.current_index();
        record.step_count = self.game.history.entry_count();
        record.score = position.score.get();
        record.moves = position.move_count;
        if record.won != position.is_won {
            let stats = WinStats { moves: record.displayed_move_count(), play_time_ms: record.play_time_ms };
            record.win_stats = position.is_won.then_some(stats);
        }
        record.won = position.is_won;
        record.over = position.game_over.is_some();
        update_best_tile(record, rules, position);
        self.is_dirty = true;
    }

    /// Applies the current score to the best score and the daily result, if the game is ranked.
    fn record_score(&mut self, rules_version: &str) {
        let Self { record, game, clock, .. } = self;
        if !record.eligibility(rules_version).is_ranked() || game.current_index() == 0 {
            return;
        }
        let score = game.position().score.get();
        if let Some(verification) = &mut record.verification {
            verification.best_score = Some(verification.best_score.map_or(score, |best| best.max(score)));
        }
        if let Some(attempt) = &mut record.daily_attempt
            && !record.is_assisted
            && (record.won || record.over)
        {
            let is_on_time = attempt.result.is_some_and(|result| result.is_on_time)
                || [clock.today(), date::to_local_datetime(record.started_at_ms).date()].contains(&attempt.day);
            attempt.result = Some(DailyResult { score, won: record.won, is_on_time });
        }
        if record.best_score_path.as_ref().is_none_or(|path| score > path.score) {
            let inputs = Some(game.current_entry().inputs.clone());
            record.best_score_path = Some(BestScorePath { score, shared_step_count: game.current_index(), inputs });
        }
    }
}

pub(super) fn update_best_tile(record: &mut GameRecord, rules: &LuaRules, position: &Position) {
    (record.best_tile_value, record.best_tile) =
        find_best_tile(rules, position).map_or_default(|(value, tile)| (value, tile.to_string()));
}

/// Returns the best tile with its value. Tiles with no value, such as words, are ordered by `tier` or `rank`.
fn find_best_tile(rules: &LuaRules, position: &Position) -> Option<(f64, Tile)> {
    let best = position.cells.find_max_tile()?;
    if best.value() != 0.0 || best.number().is_some() {
        return Some((best.value(), best));
    }
    let mut context = TurnContext::new(position.clone());
    let mut tiers = HashMap::new();
    let collect_tiers = || {
        for (_, tile) in position.cells.tiles().filter(|(_, tile)| tile.value() == 0.0) {
            tiers.entry(tile).or_insert_with_key(|tile| {
                rules
                    .get_tile_appearance(&mut context, tile, None)
                    .ok()
                    .and_then(|appearance| appearance.tier.or(appearance.rank))
            });
        }
    };
    rules.with_print_muted(|| rules.with_shared_budget(collect_tiers));
    let tier = tiers.values().copied().max()??;
    // Picking one of several tiles with the same tier would report an arbitrary one as the best.
    let mut highest = tiers.into_iter().filter(|(_, other)| *other == Some(tier));
    let (Some((tile, _)), None) = (highest.next(), highest.next()) else { return None };
    Some((tier as f64, tile))
}
