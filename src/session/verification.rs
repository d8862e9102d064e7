//! Replays saved games to verify them against the current rules. These functions block on the database.

use std::cell::LazyCell;
use std::rc::Rc;
use std::sync::Arc;

use super::tracked_game::update_best_tile;
use super::{Session, StackKey};
use crate::bail;
use crate::common::Result;
use crate::engine::{
    HistoryEntry, HistoryPage, Layout, Position, ReplayTimeline, Rules, RunLengthInputs, TurnContext, expand_inputs,
    turn,
};
use crate::script::LuaRules;
use crate::store::{BestScorePath, GameRecord, Store, Verification};

/// A view of a game at one moment, which can be sent to another thread.
pub struct GameSnapshot {
    store: Store,
    record: GameRecord,
    /// The pages that the player could overwrite while the others are read from the database.
    pages: Vec<Arc<HistoryPage>>,
    /// The database may lack the last inputs of the current step.
    current_step: Option<HistoryEntry>,
}

impl GameSnapshot {
    pub fn from_record(store: &Store, record: &GameRecord) -> Self {
        Self { store: store.clone(), record: record.clone(), pages: Vec::new(), current_step: None }
    }

    pub fn from_session(store: &Store, session: &Session) -> Self {
        let game = session.game();
        Self {
            pages: game.history.loaded_pages().to_vec(),
            current_step: Some(game.current_entry().clone()),
            ..Self::from_record(store, session.record())
        }
    }

    /// Replays the game up to its current step. Fails unless the inputs reproduce that position under `rules`.
    pub fn replay_inputs(&self, rules: &LuaRules) -> Result<ReplayTimeline> {
        let mut inputs = Vec::new();
        let mut next_index = 0;
        let last_index = self.record.step_index;
        while next_index < last_index {
            let page = self.read_page(next_index)?;
            for bytes in
                &page.entries[next_index - page.first_index..page.end_index().min(last_index) - page.first_index]
            {
                inputs.extend(expand_inputs(&HistoryEntry::decode_inputs(bytes)?).cloned());
            }
            next_index = page.end_index();
        }
        let HistoryEntry { inputs: last_inputs, position: stored_position, .. } = match &self.current_step {
            Some(current_step) => current_step.clone(),
            None => self.read_page(last_index)?.read_entry(last_index)?,
        };
        inputs.extend(expand_inputs(&last_inputs).cloned());
        let start_parameters = self.store.read_start_parameters(self.record.id)?;
        let timeline = ReplayTimeline::from_inputs(rules, Arc::unwrap_or_clone(start_parameters), inputs)?;
        if timeline.error.is_some() || !matches_stored_position(&timeline.final_position, &stored_position) {
            let reason = match self.record.first_unranked_step {
                Some(0) => "it started from a custom board or was changed in the console",
                _ => "the rules have changed since it began",
            };
            bail!("This game cannot be reviewed, exported or taken over: {reason}.");
        }
        Ok(timeline)
    }

    /// Returns the stored positions up to the current step, which can be watched under any rules.
    pub fn read_stored_timeline(&self, layout: &Layout) -> Result<ReplayTimeline> {
        let mut pages: Vec<Arc<HistoryPage>> = Vec::new();
        while let next_index = pages.last().map_or(0, |page| page.end_index())
            && next_index <= self.record.step_index
        {
            pages.push(self.read_page(next_index)?);
        }
        let start_parameters = Arc::unwrap_or_clone(self.store.read_start_parameters(self.record.id)?);
        ReplayTimeline::from_pages(start_parameters, pages, self.record.step_index, layout)
    }

    /// Returns the base layout that the game was played on, if that is not the one of `rules`.
    pub fn read_earlier_layout(&self, rules: &LuaRules) -> Option<Layout> {
        let key = Some(&self.record.stack_key).filter(|key| !StackKey::from_mods(rules).matches(key))?;
        let stored_layout = self.store.read_layout(key.clone()).and_then(|spec| spec.build().ok());
        stored_layout.or_else(|| StackKey::parse_layout(key))
    }

    /// Returns the record with its verification under `rules`, or `None` if [`Self::verify`] does.
    fn into_verified_record(mut self, rules: &LuaRules, is_cancelled: &dyn Fn() -> bool) -> Option<GameRecord> {
        let verification = self.verify(rules, is_cancelled)?;
        // The mods may now order their tiles differently.
        if verification.valid_step_count > self.record.step_index {
            let step = self.read_page(self.record.step_index).ok()?.read_entry(self.record.step_index).ok()?;
            update_best_tile(&mut self.record, rules, &step.position);
        }
        self.record.set_verification(verification);
        Some(self.record)
    }

    /// Returns `None` if `is_cancelled` returns true or the game cannot be read.
    pub fn verify(&self, rules: &LuaRules, is_cancelled: &dyn Fn() -> bool) -> Option<Verification> {
        let mut verification =
            Verification { rules_version: rules.config().version.clone(), valid_step_count: 0, best_score: None };
        let mut context = TurnContext::default();
        if self.store.read_start_parameters(self.record.id).ok()?.start_game(rules, &mut context).is_err() {
            return Some(verification);
        }
        let mut max_score = None;
        let mut max_score_under_these_rules = None;
        let mut is_best_path_valid = false;
        self.visit_steps(self.record.step_count, |index, step| {
            if let Some(BestScorePath { score, shared_step_count, inputs: Some(inputs) }) = &self.record.best_score_path
                && *shared_step_count == index
            {
                let mut path_context = TurnContext::new(context.position.clone());
                is_best_path_valid =
                    play_inputs(rules, &mut path_context, inputs) && path_context.position.score.get() == *score;
            }
            if is_cancelled()
                || !play_inputs(rules, &mut context, &step.inputs)
                || !matches_stored_position(&context.position, &step.position)
            {
                return false;
            }
            verification.valid_step_count = index + 1;
            if index > 0 {
                max_score = Some(context.position.score.get().max(max_score.unwrap_or(f64::MIN)));
                if step.revision.version == verification.rules_version {
                    max_score_under_these_rules = max_score;
                }
            }
            true
        })
        .ok()?;

        if let Some(best_path) = &self.record.best_score_path {
            let is_trusted = best_path.inputs.is_none() && verification.valid_step_count == self.record.step_count;
            // The first moves of a game under other rules can be valid by coincidence, so they set no score.
            let max_score = if verification.valid_step_count == self.record.step_count {
                max_score
            } else {
                max_score_under_these_rules
            };
            // The recorded best score is an upper bound, because later steps may come from autoplay.
            verification.best_score = if is_best_path_valid || is_trusted {
                Some(best_path.score)
            } else {
                max_score.map(|score| score.min(best_path.score))
            };
        }
        (!is_cancelled()).then_some(verification)
    }

    fn read_page(&self, index: usize) -> Result<Arc<HistoryPage>> {
        match self.pages.iter().find(|page| page.contains(index)) {
            Some(page) => Ok(page.clone()),
            None => self.store.read_page(self.record.id, index),
        }
    }

    /// Visits the first `step_count` steps, for as long as `visit` returns true.
    fn visit_steps(&self, step_count: usize, mut visit: impl FnMut(usize, &HistoryEntry) -> bool) -> Result<()> {
        let mut next_index = 0;
        while next_index < step_count {
            let page = self.read_page(next_index)?;
            let mut step = HistoryEntry::default();
            for (index, bytes) in (page.first_index..step_count).zip(&page.entries) {
                step.apply_delta(bytes)?;
                if index >= next_index && !visit(index, &step) {
                    return Ok(());
                }
            }
            next_index = page.end_index();
        }
        Ok(())
    }
}

/// Returns the best score of `records` under `rules_version`. Calls `load_rules` only if a game must be verified.
pub fn find_best_score(
    store: &Store,
    mut records: Vec<GameRecord>,
    rules_version: &str,
    load_rules: impl FnOnce() -> Option<Rc<LuaRules>>,
    is_cancelled: &dyn Fn() -> bool,
) -> Option<f64> {
    let get_upper_bound =
        |record: &GameRecord| record.best_score_path.as_ref().map_or(f64::MIN, |best_path| best_path.score);
    let mut best_score =
        records.iter().filter_map(|record| record.get_best_score(rules_version)).max_by(f64::total_cmp);
    records.retain(|record| record.best_score_path.is_some() && record.get_verification(rules_version).is_none());
    records.sort_by(|a, b| get_upper_bound(b).total_cmp(&get_upper_bound(a)));

    let rules = LazyCell::new(load_rules);
    let mut verified_records = Vec::new();
    for record in records {
        if best_score.is_some_and(|best_score| best_score >= get_upper_bound(&record)) || is_cancelled() {
            break;
        }
        if let Some(verified) =
            GameSnapshot::from_record(store, &record).into_verified_record(rules.as_ref()?, is_cancelled)
        {
            best_score = best_score.into_iter().chain(verified.get_best_score(rules_version)).max_by(f64::total_cmp);
            verified_records.push(verified);
        }
    }
    store.save_verifications(verified_records);
    best_score
}

/// Verifies each of `records` that has no verification under `rules`, and saves the results.
pub fn verify_all(store: &Store, records: &mut [GameRecord], rules: &LuaRules, is_cancelled: &dyn Fn() -> bool) {
    let mut verified_records = Vec::new();
    for record in records {
        if record.get_verification(&rules.config().version).is_none()
            && !is_cancelled()
            && let Some(verified) = GameSnapshot::from_record(store, record).into_verified_record(rules, is_cancelled)
        {
            *record = verified.clone();
            verified_records.push(verified);
        }
    }
    store.save_verifications(verified_records);
}

/// Returns whether no input failed.
fn play_inputs(rules: &LuaRules, context: &mut TurnContext, inputs: &RunLengthInputs) -> bool {
    expand_inputs(inputs).all(|input| turn::play_input(rules, context, input).is_ok())
}

/// Ignores keys that only one of the states has, because an update can add a counter without changing the rules.
fn matches_stored_position(replayed: &Position, stored: &Position) -> bool {
    replayed.cells == stored.cells
        && (replayed.score, replayed.move_count, replayed.is_won) == (stored.score, stored.move_count, stored.is_won)
        && replayed.rng == stored.rng
        && replayed.custom_layout == stored.custom_layout
        && replayed.profile.matches_on_shared_keys(&stored.profile)
        && replayed.state.matches_on_shared_keys(&stored.state)
}
