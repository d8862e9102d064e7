//! Monte Carlo playouts, which estimate the long-term result of an input.

use std::time::Duration;

use super::SearchLimit;
use super::candidates::Candidate;
use super::evaluator::{Evaluator, GameTraits, SearchHooks};
use super::sampled_expectimax::SampledExpectimax;
use super::slide_spawn_model::SlideSpawnModel;
use crate::engine::{GameRng, Input, Position, Rules, TurnContext, turn};

/// The simulated time between computer inputs, which interleaves ticks as they would be for a human player.
pub const INPUT_INTERVAL: Duration = Duration::from_millis(250);
/// The success estimate of a game that reaches the horizon without reaching its goal.
const UNDECIDED_ESTIMATE: f64 = 0.9;
/// With more empty cells no move can lose, and a search over all their spawns is slow.
const MAX_EMPTY_CELLS_FOR_LOOKAHEAD: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct PlayoutResult {
    /// The value ranges from 0 for an immediate loss, in proportion to the inputs survived, to 1 for an immediate win.
    pub success_estimate: f64,
    /// The mean increase of the mod's rating, or the points scored if the mod has no rating.
    pub gain: f64,
}

pub struct Playout<'a, R> {
    pub rules: &'a R,
    pub hooks: &'a SearchHooks,
    pub model: &'a mut SlideSpawnModel,
    pub traits: GameTraits,
    /// The maximum number of inputs in one playout.
    pub horizon: usize,
}

impl<R: Rules> Playout<'_, R> {
    /// Plays `first_inputs` and continues up to the horizon. Playouts with the same `seed` use the same random
    /// sequence.
    pub fn run(&mut self, root: &Position, first_inputs: &[Input], seed: u64) -> PlayoutResult {
        let Self { rules, hooks, .. } = *self;
        let mut context = TurnContext::new(Position { rng: GameRng::new(seed), ..root.clone() });
        let rate = |context: &mut TurnContext| hooks.get_rating(rules, context);
        let initial_rating = rate(&mut context);
        let mut rating_sum = 0.0;
        let mut input_count = 0;
        let mut seeds = GameRng::new(!seed);
        let mut time_until_tick = rules.config().next_tick_delay(None);
        let mut can_continue = first_inputs.iter().all(|input| turn::play_input(rules, &mut context, input).is_ok());
        let is_decided = |position: &Position| position.game_over.is_some() || position.is_won != root.is_won;

        while can_continue && input_count < self.horizon && !is_decided(&context.position) {
            rating_sum += rate(&mut context).unwrap_or_default();
            input_count += 1;
            let is_tick_due = time_until_tick.is_some_and(|remaining| remaining < INPUT_INTERVAL);
            let input = if is_tick_due { None } else { self.pick_input(&context.position, seeds.next_below(u64::MAX)) };
            let outcome = input
                .or(time_until_tick.map(|_| Input::Tick))
                .map(|input| (turn::play_input(rules, &mut context, &input), input));
            can_continue = matches!(outcome, Some((Ok(_), _)));
            time_until_tick = match outcome {
                Some((Ok(tick), Input::Tick)) => rules.config().next_tick_delay(Some(&tick)),
                _ => time_until_tick.map(|remaining| remaining.saturating_sub(INPUT_INTERVAL)),
            };
        }

        rating_sum += rate(&mut context).unwrap_or_default() * (self.horizon + 1 - input_count) as f64;
        let end = &context.position;
        let survived_fraction = input_count as f64 / self.horizon as f64;
        let max_estimate = if rules.config().has_goal && !root.is_won { UNDECIDED_ESTIMATE } else { 1.0 };
        PlayoutResult {
            success_estimate: if end.is_won != root.is_won {
                1.0 - (1.0 - UNDECIDED_ESTIMATE) * survived_fraction
            } else {
                max_estimate * survived_fraction
            },
            gain: initial_rating
                .map_or(end.score.get() - root.score.get(), |initial| rating_sum / (self.horizon + 1) as f64 - initial),
        }
    }

    fn pick_input(&mut self, position: &Position, seed: u64) -> Option<Input> {
        let rules = self.rules;
        let layout = rules.config().layout_for(position);
        self.model.prepare(&layout, position);
        let iterations = if position.cells.count_empty(&layout) > MAX_EMPTY_CELLS_FOR_LOOKAHEAD { 1 } else { 2 };
        let has_prompt = rules.config().has_prompts
            && turn::query_prompt(rules, &mut TurnContext::new(position.clone())) != Ok(None);
        if !has_prompt
            && let Some(direction) =
                self.model.find_best_move(rules, position, None, SearchLimit::from_iterations(iterations))
        {
            return Some(Input::Move(direction));
        }
        let evaluator = Evaluator::new(rules, self.hooks, &mut self.model.lines, self.traits, position);
        SampledExpectimax::new(evaluator, SearchLimit::from_iterations(1)).find_one_ply_input(position, seed)
    }
}

/// The playout length, in inputs, that decides between the choices of a prompt.
pub const CHOICE_HORIZON: usize = 24;
/// Short playouts run first, so that there is a ranking even if the time runs out.
const INITIAL_HORIZONS: [usize; 2] = [1, 6];
const PLAYOUTS_PER_ITERATION: usize = 4;
/// The number of choices that remain after the short playouts.
const BEAM_WIDTH: usize = 8;
/// The weight of the highest gain among the choices, relative to the success estimate.
const GAIN_WEIGHT: f64 = 0.5;

/// Sorts the `choices` of a prompt, best first. It uses playouts, because a choice usually takes effect many turns
/// later.
pub fn rank_choices<R: Rules>(
    playout: &mut Playout<R>,
    root: &Position,
    choices: &mut Vec<Candidate>,
    seed: u64,
    limit: SearchLimit,
) {
    let horizons = INITIAL_HORIZONS
        .into_iter()
        .chain(std::iter::repeat_n(CHOICE_HORIZON, PLAYOUTS_PER_ITERATION * limit.max_iterations));
    let mut totals: Vec<_> = choices.drain(..).map(|choice| (choice, PlayoutResult::default())).collect();
    for (iteration, horizon) in horizons.enumerate() {
        let is_new_horizon = std::mem::replace(&mut playout.horizon, horizon) != horizon;
        totals.truncate(if horizon == CHOICE_HORIZON { BEAM_WIDTH } else { usize::MAX });
        let within_limit = totals.iter().take_while(|_| iteration == 0 || !limit.is_reached());
        let results: Vec<_> = within_limit
            .map(|(choice, _)| playout.run(root, &choice.inputs, seed.wrapping_add(iteration as u64)))
            .collect();
        if results.len() < totals.len() || totals.len() == 1 {
            break;
        }
        for ((_, total), result) in totals.iter_mut().zip(results) {
            let previous = if is_new_horizon { PlayoutResult::default() } else { *total };
            *total = PlayoutResult {
                success_estimate: previous.success_estimate + result.success_estimate,
                gain: previous.gain + result.gain,
            };
        }
        let playout_count = iteration.saturating_sub(INITIAL_HORIZONS.len()) as f64 + 1.0;
        let max_gain = totals.iter().map(|(_, total)| total.gain.abs()).fold(f64::MIN_POSITIVE, f64::max);
        let compute_value =
            |total: &PlayoutResult| total.success_estimate / playout_count + GAIN_WEIGHT * total.gain / max_gain;
        totals.sort_by(|a, b| compute_value(&b.1).total_cmp(&compute_value(&a.1)));
    }
    choices.extend(totals.into_iter().map(|(choice, _)| choice));
}
