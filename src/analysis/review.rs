//! Compares each input of a game with the best input, and estimates how much of the chance of success it lost.

use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::search::{PlayoutResult, WinPrediction};
use super::{Search, SearchLimit, SearchResult, legal_inputs};
use crate::common::Result;
use crate::engine::{Input, Position, ReplayTimeline, Rules, TurnContext, turn};

/// Each chunk of this many inputs gets a new search, so that the result does not depend on the thread count.
const CHUNK_SIZE: usize = 48;
/// The iterations of the first search, and of the deeper search that confirms a mistake.
const SEARCH_ITERATIONS: [usize; 2] = [3, 5];
/// The total number of playouts for each input at successive stages. A stage runs only if a mistake is still possible.
const PLAYOUT_COUNTS: [usize; 3] = [8, 24, 80];
/// The playout length in inputs, with and without a valid slide-and-spawn model.
const HORIZONS: [usize; 2] = [80, 40];
/// The minimum divisor of a loss, which limits the cost of an input in a game that is nearly lost.
const MIN_LOSS_SCALE: f64 = 0.15;
/// The cost of losing all the points that the best input would score.
const MAX_POINTS_COST: f64 = 0.3;
/// The cost of each additional input on the path to a known win.
const EXTRA_INPUT_COST: f64 = 0.1;
/// A loss is significant if it exceeds this multiple of its standard error.
const Z_THRESHOLD: f64 = 3.0;
/// An input with a lower cost is not reported as a mistake.
const MIN_MISTAKE_COST: f64 = 0.08;
/// Accuracy is the fraction of the success estimate that remains after this many inputs of average cost.
const ACCURACY_SPAN: f64 = 25.0;

#[derive(Clone, Debug, PartialEq)]
pub struct MoveAnalysis {
    /// The 1-based position of the input in the game.
    pub input_number: usize,
    pub played_input: Input,
    /// The best input, or `None` if the played input is no worse.
    pub better_input: Option<Input>,
    /// The fraction of the success estimate that the played input lost.
    pub cost: f64,
    /// The estimate after the played input, from 0 to 1.
    pub success_estimate: f64,
}

/// The analysis of each player input, in game order. Ticks are omitted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review(pub Vec<MoveAnalysis>);

impl Review {
    /// Returns a value from 0 to 1.
    pub fn accuracy(&self) -> f64 {
        let total_cost: f64 = self.0.iter().map(|analysis| analysis.cost).sum();
        (-ACCURACY_SPAN * total_cost / (self.0.len() as f64).max(ACCURACY_SPAN)).exp()
    }

    /// Returns the mistakes in descending order of cost.
    pub fn mistakes(&self) -> Vec<&MoveAnalysis> {
        let mut mistakes: Vec<_> = self.0.iter().filter(|analysis| analysis.cost >= MIN_MISTAKE_COST).collect();
        mistakes.sort_by(|a, b| b.cost.total_cmp(&a.cost).then(b.input_number.cmp(&a.input_number)));
        mistakes
    }
}

/// Analyzes `timeline` on all threads of the current rayon pool. Each thread calls `load_rules` once.
///
/// `on_input` is called after each input, and returns false to cancel the review.
pub fn review_game<R: Rules>(
    timeline: &ReplayTimeline,
    load_rules: impl Fn() -> Result<Rc<R>> + Sync,
    on_input: impl Fn(Option<&MoveAnalysis>) -> bool + Sync,
) -> Result<Review> {
    let next_start = AtomicUsize::new(0);
    let per_thread = rayon::broadcast(|_| {
        let rules = load_rules()?;
        let mut analyses = Vec::new();
        loop {
            let start = next_start.fetch_add(CHUNK_SIZE, Ordering::Relaxed);
            let Some(inputs) = timeline.inputs.get(start..) else { return Ok(analyses) };
            let mut context = TurnContext::new(timeline.position_after(&*rules, start)?);
            let mut analyzer = MoveAnalyzer { rules: &*rules, search: Search::new(&rules.config().layout) };
            for (input, input_number) in inputs.iter().take(CHUNK_SIZE).zip(start + 1..) {
                let before = context.position.clone();
                let is_reviewed = turn::play_input(&*rules, &mut context, input)?.is_accepted && input.is_from_player();
                let analysis = is_reviewed
                    .then(|| analyzer.analyze_input(input_number, &before, input, &context.position))
                    .transpose()?;
                if !on_input(analysis.as_ref()) {
                    return Ok(analyses);
                }
                analyses.extend(analysis);
            }
        }
    });
    let mut analyses = per_thread.into_iter().collect::<Result<Vec<_>>>()?.concat();
    analyses.sort_by_key(|analysis| analysis.input_number);
    Ok(Review(analyses))
}

struct MoveAnalyzer<'a, R> {
    rules: &'a R,
    search: Search,
}

impl<R: Rules> MoveAnalyzer<'_, R> {
    fn analyze_input(
        &mut self,
        input_number: usize,
        before: &Position,
        played_input: &Input,
        after: &Position,
    ) -> Result<MoveAnalysis> {
        let mut result =
            self.search.find_best_input(self.rules, before, SearchLimit::from_iterations(SEARCH_ITERATIONS[0]))?;
        let played_inputs = std::slice::from_ref(played_input);
        let seed = (input_number as u64) << 32;
        let mut played_results = Vec::new();
        self.extend_playouts(before, played_inputs, seed, PLAYOUT_COUNTS[0], &mut played_results);
        let success_estimate = mean(played_results.iter().map(|playout| playout.success_estimate));

        // A setup input, such as pressing Swap, has no cost. The cost belongs to the click that completes it.
        let is_setup_only = !matches!(played_input, Input::Choose(_)) && before.is_visibly_equal(after);
        let mut cost = 0.0;
        for iterations in SEARCH_ITERATIONS {
            if iterations > SEARCH_ITERATIONS[0] {
                result = self.search.find_best_input(self.rules, before, SearchLimit::from_iterations(iterations))?;
            }
            if is_setup_only
                || result.best_input.as_ref().is_none_or(|best| best == played_input)
                || after.is_won != before.is_won
            {
                cost = 0.0;
                break;
            }
            cost = self
                .compute_exact_cost(&result, after)?
                .unwrap_or_else(|| self.estimate_cost(before, &result, played_inputs, seed, &mut played_results));
            if cost < MIN_MISTAKE_COST {
                break;
            }
        }
        self.search.hooks.take_error()?;
        Ok(MoveAnalysis {
            input_number,
            played_input: played_input.clone(),
            better_input: result.best_input.filter(|_| cost > 0.0),
            cost,
            success_estimate,
        })
    }

    /// Returns the cost if the best input leads to a known win and the search can also decide the position `after`.
    fn compute_exact_cost(&mut self, result: &SearchResult, after: &Position) -> Result<Option<f64>> {
        let WinPrediction::WinIn(shortest_length) = result.prediction else { return Ok(None) };
        if after.game_over.is_some() {
            return Ok(Some(1.0));
        }
        let limit = SearchLimit::from_iterations(4 * SEARCH_ITERATIONS[1]);
        Ok(match self.search.find_best_input(self.rules, after, limit)?.prediction {
            WinPrediction::WinIn(remaining_length) => {
                let extra_inputs = (remaining_length + 1).saturating_sub(shortest_length);
                Some(1.0 - (1.0 - EXTRA_INPUT_COST).powi(extra_inputs as i32))
            }
            WinPrediction::Unwinnable => Some(1.0),
            WinPrediction::Unknown => None,
        })
    }

    /// Estimates the cost from paired playouts of both inputs with the same seeds. A statistically insignificant loss
    /// is 0.
    fn estimate_cost(
        &mut self,
        before: &Position,
        result: &SearchResult,
        played_inputs: &[Input],
        seed: u64,
        played_results: &mut Vec<PlayoutResult>,
    ) -> f64 {
        let is_opponent_turn = self.search.hooks.is_opponent_turn(self.rules, &mut TurnContext::new(before.clone()));
        let mut best_results = Vec::new();
        let mut cost = 0.0;
        for playout_count in PLAYOUT_COUNTS {
            self.extend_playouts(before, played_inputs, seed, playout_count, played_results);
            self.extend_playouts(before, &result.to_inputs(), seed, playout_count, &mut best_results);
            let compute_relative_loss = |metric: &dyn Fn(&PlayoutResult) -> f64, min_scale: f64| {
                let losses: Vec<_> = best_results
                    .iter()
                    .zip(&*played_results)
                    .map(|(best, played)| metric(best) - metric(played))
                    .collect();
                let magnitudes = [&best_results[..], &played_results[..playout_count]]
                    .map(|results| mean(results.iter().map(metric)).abs());
                let scale = magnitudes[0].max(magnitudes[1]).max(min_scale);
                let loss = mean(losses.iter().copied());
                let standard_error =
                    (mean(losses.iter().map(|sample| (sample - loss).powi(2))) / playout_count as f64).sqrt();
                [loss / scale, standard_error / scale]
            };
            let success_for_player = |playout: &PlayoutResult| {
                if is_opponent_turn { 1.0 - playout.success_estimate } else { playout.success_estimate }
            };
            let [loss, standard_error] = compute_relative_loss(&success_for_player, MIN_LOSS_SCALE);
            // Points are ignored under the slide-and-spawn model, where they follow from survival.
            let counts_points = !self.search.has_valid_model() && !is_opponent_turn;
            let [points_loss, points_error] = if counts_points {
                compute_relative_loss(&|playout| playout.gain, f64::MIN_POSITIVE)
                    .map(|fraction| MAX_POINTS_COST * fraction)
            } else {
                [0.0; 2]
            };
            let keep_if_significant =
                |loss: f64, standard_error: f64| if loss > Z_THRESHOLD * standard_error { loss } else { 0.0 };
            cost = keep_if_significant(loss, standard_error)
                .max(keep_if_significant(points_loss, points_error).min(MAX_POINTS_COST));
            if (loss + standard_error).max(points_loss + points_error) < MIN_MISTAKE_COST {
                return cost.min(MIN_MISTAKE_COST / 2.0);
            }
        }
        cost.min(1.0)
    }

    /// Runs playouts until `results` has `playout_count` entries.
    fn extend_playouts(
        &mut self,
        before: &Position,
        played_inputs: &[Input],
        seed: u64,
        playout_count: usize,
        results: &mut Vec<PlayoutResult>,
    ) {
        let input_count = legal_inputs::list_inputs(self.rules, &mut TurnContext::new(before.clone()))
            .map_or(1, |inputs| inputs.len());
        let horizon =
            if self.search.has_valid_model() { HORIZONS[0] } else { (HORIZONS[1] * 8 / input_count.max(8)).max(10) };
        let mut playout = self.search.create_playout(self.rules, horizon);
        results.extend(
            (results.len()..playout_count).map(|index| playout.run(before, played_inputs, seed + index as u64)),
        );
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
