//! Classifies each turn and runs the search algorithm that suits it.

use std::sync::Arc;
use std::time::Duration;

use super::candidates::{self, Candidate};
use super::evaluator::{Evaluator, GameTraits, SearchHooks};
use super::forced_win::ForcedWinSearch;
use super::playout::{CHOICE_HORIZON, Playout, rank_choices};
use super::result::PlanCache;
use super::sampled_expectimax::SampledExpectimax;
use super::slide_spawn_model::SlideSpawnModel;
use super::{SearchLimit, SearchResult, WinPrediction, bfs, tick_search};
use crate::analysis::legal_inputs;
use crate::common::Result;
use crate::engine::{GameRng, Input, Layout, Position, Rules, TurnContext, turn};

/// The search time of a hint, which leaves enough of 50 ms to display the result.
pub const HINT_TIME: Duration = Duration::from_millis(35);

/// The minimum time to search for a sequence that saves a position in which every move loses.
const MIN_RESCUE_TIME: Duration = Duration::from_millis(10);
/// A move is safe if the game continues after it in this many random samples.
const SAFETY_SAMPLES: usize = 4;
/// In a game with slides, at most this many consecutive actions and clicks are played only for their points.
const MAX_CONSECUTIVE_NON_MOVES: usize = 8;

/// Finds the best input. It caches what it observes about the rules, so reuse it until the rules change.
pub struct Search {
    model: SlideSpawnModel,
    traits: GameTraits,
    /// The search's only source of randomness. The game's RNG would reveal future spawns.
    rng: GameRng,
    plan_cache: PlanCache,
    pub(in crate::analysis) hooks: SearchHooks,
}

impl Search {
    pub fn new(layout: &Arc<Layout>) -> Self {
        Self {
            model: SlideSpawnModel::new(layout),
            traits: GameTraits::default(),
            rng: GameRng::new(0),
            plan_cache: PlanCache::default(),
            hooks: SearchHooks::default(),
        }
    }

    /// Returns the best input in `position`. An input that causes a mod error ranks highest, so that the error is
    /// reported.
    ///
    /// Fails if `rate` or `opponent` fails in any searched position.
    pub fn find_best_input(
        &mut self,
        rules: &impl Rules,
        position: &Position,
        limit: SearchLimit,
    ) -> Result<SearchResult> {
        if position.game_over.is_some() {
            return Ok(SearchResult::default());
        }
        let root = Position { rng: GameRng::new(self.rng.next_below(u64::MAX)), ..position.clone() };
        self.model.prepare(&rules.config().layout_for(&root), &root);
        let single_inputs = match candidates::list_single_inputs(rules, &root) {
            Ok(single_inputs) => single_inputs,
            Err(failing_input) => return Ok(SearchResult::from_inputs(&[failing_input])),
        };
        self.update_traits(rules, &root, &single_inputs);
        let any_move = single_inputs.iter().find_map(|candidate| candidate.inputs[0].direction());
        let result = self
            .plan_cache
            .get_remaining_plan(&root)
            .unwrap_or_else(|| self.dispatch_search(rules, &root, single_inputs, limit));
        self.hooks.take_error()?;
        self.plan_cache.record_result(rules, &root, &result);
        Ok(SearchResult { best_direction: result.best_direction.or(any_move), ..result })
    }

    /// Call [`Self::find_best_input`] first, because it initializes the model and the traits.
    pub(in crate::analysis) fn create_playout<'a, R>(&'a mut self, rules: &'a R, horizon: usize) -> Playout<'a, R> {
        Playout { rules, hooks: &self.hooks, model: &mut self.model, traits: self.traits, horizon }
    }

    pub(in crate::analysis) fn has_valid_model(&self) -> bool {
        self.model.is_valid
    }

    fn update_traits(&mut self, rules: &impl Rules, root: &Position, single_inputs: &[Candidate]) {
        let highest_scoring =
            find_highest_scoring(root, single_inputs.iter()).map(|(_, candidate)| &candidate.next_position);
        self.traits.update(rules, root, highest_scoring, single_inputs.len());
        if rules.config().has_rating || rules.config().has_opponent || !self.traits.has_slides {
            self.model.invalidate(root);
        }
    }

    fn dispatch_search(
        &mut self,
        rules: &impl Rules,
        root: &Position,
        mut candidates: Vec<Candidate>,
        limit: SearchLimit,
    ) -> SearchResult {
        if candidates.is_empty() {
            // No input had an effect in this random sample, but one may in another.
            let inputs = legal_inputs::list_inputs(rules, &mut TurnContext::new(root.clone())).unwrap_or_default();
            return SearchResult::from_inputs(inputs.into_iter().find(|input| input.direction().is_none()).as_slice());
        }
        let turn_kind = TurnKind::classify(rules, &self.hooks, root, &candidates);
        if turn_kind.seeks_win
            && let Some(result) =
                ForcedWinSearch::new(rules, &mut self.rng, limit).find_immediate_win(root, &candidates)
        {
            return result;
        }

        let mut prediction = WinPrediction::Unknown;
        if turn_kind.is_deterministic {
            let mut evaluator = Evaluator::new(rules, &self.hooks, &mut self.model.lines, self.traits, root);
            let time_fraction = if turn_kind.is_tick_driven { 0.1 } else { 0.9 };
            let result = bfs::find_best_input(&mut evaluator, root, limit.with_time_fraction(time_fraction));
            if matches!(result.prediction, WinPrediction::WinIn(_))
                || (result.best_input.is_some() && !turn_kind.is_tick_driven)
            {
                return result;
            }
            prediction = result.prediction;
        }
        let result = if turn_kind.has_prompt && !turn_kind.is_opponent_turn {
            // An infrequent prompt gets the combined search time of the inputs since the previous prompt.
            let time = limit.remaining_time().saturating_mul(self.plan_cache.inputs_since_choice).min(HINT_TIME);
            let seed = self.rng.next_below(u64::MAX);
            let mut playout = self.create_playout(rules, CHOICE_HORIZON);
            rank_choices(&mut playout, root, &mut candidates, seed, limit.with_min_time(time));
            SearchResult::from_inputs(&candidates[0].inputs)
        } else if turn_kind.is_tick_driven {
            self.model.invalidate(root);
            let mut evaluator = Evaluator::new(rules, &self.hooks, &mut self.model.lines, self.traits, root);
            tick_search::find_best_input(&mut evaluator, root, limit)
        } else {
            self.search_stochastic(rules, root, candidates, turn_kind, limit)
        };
        if result.prediction == WinPrediction::Unknown { SearchResult { prediction, ..result } } else { result }
    }

    fn search_stochastic(
        &mut self,
        rules: &impl Rules,
        root: &Position,
        mut candidates: Vec<Candidate>,
        turn_kind: TurnKind,
        limit: SearchLimit,
    ) -> SearchResult {
        let uses_line_heuristic = self.traits.has_slides && !rules.config().has_rating;
        let has_non_moves = !candidates.iter().all(Candidate::is_move);
        let is_safe = uses_line_heuristic && (!has_non_moves || self.has_safe_move(rules, root, &candidates));
        let setup_limit = limit.with_time_fraction(if is_safe { 0.15 } else { 0.4 });
        expand_setup_candidates(rules, root, &mut candidates, setup_limit, limit);
        if turn_kind.seeks_win {
            let mut forced_win = ForcedWinSearch::new(rules, &mut self.rng, limit.with_time_fraction(0.06));
            if let Some(result) = forced_win.find_immediate_win(root, &candidates) {
                return result;
            }
            if !rules.config().has_opponent
                && let Some(result) = forced_win.find_deeper_win(root, &candidates)
            {
                return result;
            }
        }
        if is_safe && !turn_kind.is_opponent_turn {
            if let Some(candidate) = self.find_high_scoring_non_move(root, &candidates) {
                return SearchResult::from_inputs(&candidate.inputs);
            }
            candidates.retain(Candidate::is_move);
            if let Some(direction) = self.model.find_verified_move(rules, root, &candidates, limit) {
                return SearchResult::from_inputs(&[Input::Move(direction)]);
            }
        } else if has_non_moves {
            // Without the rotation, a tie could select the same toggle forever.
            let offset = self.rng.next_below(candidates.len() as u64) as usize;
            candidates.rotate_left(offset);
        }
        if candidates.len() > 1 {
            let evaluator = Evaluator::new(rules, &self.hooks, &mut self.model.lines, self.traits, root);
            SampledExpectimax::new(evaluator, limit).rank_candidates(root, &mut candidates, &mut self.rng);
        }
        let direction = candidates.iter().find_map(|candidate| candidate.inputs[0].direction());
        SearchResult { best_direction: direction, ..SearchResult::from_inputs(&candidates[0].inputs) }
    }

    fn has_safe_move(&mut self, rules: &impl Rules, root: &Position, candidates: &[Candidate]) -> bool {
        let mut context = TurnContext::default();
        let mut survives = |input: &Input| {
            context.position.clone_from(root);
            context.position.rng = GameRng::new(self.rng.next_below(u64::MAX));
            turn::play_input(rules, &mut context, input).is_ok() && context.position.game_over.is_none()
        };
        let mut moves =
            candidates.iter().filter(|candidate| candidate.is_move() && candidate.next_position.game_over.is_none());
        moves.any(|candidate| (1..SAFETY_SAMPLES).all(|_| survives(&candidate.inputs[0])))
    }

    /// Returns an action or click that scores far more than any move. Others are saved until they are needed.
    fn find_high_scoring_non_move<'a>(&self, root: &Position, candidates: &'a [Candidate]) -> Option<&'a Candidate> {
        let (gain, non_move) = find_highest_scoring(
            root,
            candidates.iter().filter(|candidate| !candidate.is_move() && candidate.next_position.game_over.is_none()),
        )?;
        let (move_gain, _) = find_highest_scoring(root, candidates.iter().filter(|candidate| candidate.is_move()))?;
        (gain > 3.0 * move_gain.max(0.0) && self.plan_cache.inputs_since_move < MAX_CONSECUTIVE_NON_MOVES)
            .then_some(non_move)
    }
}

/// Adds the sequences that complete the setup-only candidates. The search uses `default_limit`, or `rescue_limit` if
/// every other candidate ends the game.
fn expand_setup_candidates(
    rules: &impl Rules,
    root: &Position,
    candidates: &mut Vec<Candidate>,
    default_limit: SearchLimit,
    rescue_limit: SearchLimit,
) {
    if !candidates.iter().any(|candidate| candidate.is_setup_only(root)) {
        return;
    }
    let is_rescue = !candidates
        .iter()
        .any(|candidate| !candidate.is_setup_only(root) && candidate.next_position.game_over.is_none());
    let limit = if is_rescue {
        SearchLimit { max_iterations: 12, ..rescue_limit.with_min_time(MIN_RESCUE_TIME) }
    } else {
        default_limit
    };
    let completed = candidates::complete_sequences(rules, root, candidates, limit);
    // Only the mod's `rate` hook can evaluate a setup input by itself.
    let has_only_setup_inputs = is_rescue && completed.is_empty();
    if !rules.config().has_rating && !has_only_setup_inputs {
        candidates.retain(|candidate| !candidate.is_setup_only(root));
    }
    candidates.extend(completed);
}

/// Returns the highest score gain and its candidate.
fn find_highest_scoring<'a>(
    root: &Position,
    candidates: impl Iterator<Item = &'a Candidate>,
) -> Option<(f64, &'a Candidate)> {
    let gains = candidates.map(|candidate| (candidate.next_position.score.get() - root.score.get(), candidate));
    gains.max_by(|a, b| a.0.total_cmp(&b.0))
}

/// The properties of a turn that select the algorithm, as observed by trying each input once.
#[derive(Clone, Copy)]
struct TurnKind {
    /// The next input belongs to an opponent, who minimizes the evaluation.
    is_opponent_turn: bool,
    seeks_win: bool,
    has_prompt: bool,
    /// Ticks spawn the tiles, and moves only position them.
    is_tick_driven: bool,
    /// The game has a goal or a rating, and neither randomness nor an opponent affects the turn.
    is_deterministic: bool,
}

impl TurnKind {
    /// `candidates` must not be empty.
    fn classify(rules: &impl Rules, hooks: &SearchHooks, root: &Position, candidates: &[Candidate]) -> Self {
        let config = rules.config();
        let is_opponent_turn =
            config.has_opponent && hooks.is_opponent_turn(rules, &mut TurnContext::new(root.clone()));
        let seeks_win = config.has_goal && !root.is_won && !is_opponent_turn;
        let moves = || candidates.iter().filter(|candidate| candidate.is_move());
        let has_only_moves_and_ticks = config.tick_interval.is_some() && !config.has_clicks && moves().next().is_some();
        Self {
            is_opponent_turn,
            seeks_win,
            has_prompt: matches!(candidates[0].inputs[0], Input::Choose(_)),
            is_tick_driven: has_only_moves_and_ticks && !moves().any(|candidate| candidate.spawns_tiles),
            is_deterministic: (seeks_win || config.has_rating)
                && !config.has_opponent
                && has_deterministic_play(root, candidates),
        }
    }
}

/// A stochastic action or click is ignored if the game can continue without it.
fn has_deterministic_play(root: &Position, candidates: &[Candidate]) -> bool {
    let (stochastic, deterministic): (Vec<_>, Vec<_>) =
        candidates.iter().partition(|candidate| candidate.is_stochastic(root));
    if stochastic.iter().any(|candidate| candidate.is_move() || candidate.is_wait()) {
        return false;
    }
    stochastic.is_empty()
        || deterministic.iter().any(|candidate| !candidate.is_setup_only(root) && !candidate.is_wait())
}
