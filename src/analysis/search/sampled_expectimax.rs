//! Expectimax over Monte Carlo samples of full turns, with minimax against an opponent. It works for any rules.

use super::SearchLimit;
use super::candidates::Candidate;
use super::evaluator::Evaluator;
use crate::analysis::legal_inputs;
use crate::engine::{GameRng, Input, Position, Rules, TurnContext, turn};

/// For each iteration, the number of samples per input at each depth.
const SAMPLE_SCHEDULE: [&[u64]; 12] = [
    &[1],
    &[2, 1],
    &[5, 1],
    &[3, 1, 1],
    &[5, 2, 1],
    &[9, 3, 1],
    &[7, 2, 1, 1],
    &[10, 3, 2, 1],
    &[16, 5, 2, 1],
    &[14, 4, 2, 1, 1],
    &[20, 6, 3, 2, 1],
    &[32, 8, 4, 2, 1],
];
/// The number of candidates that are searched after the first iteration.
const BEAM_WIDTH: usize = 8;
/// Below the root, at most this many non-move inputs are evaluated, and the best `MAX_EXPANDED_INPUTS` are expanded.
const MAX_SAMPLED_INPUTS: usize = 40;
const MAX_EXPANDED_INPUTS: usize = 4;
/// The value of a win is multiplied by this factor for each input that it takes.
const WIN_DISCOUNT: f64 = 0.9;

// Penalties that the line heuristic cannot measure, as fractions of the loss penalty.
const RESOURCE_PENALTY: f64 = 0.01;
const TILE_LOSS_PENALTY: f64 = 0.8;
const STALL_PENALTY: f64 = 0.2;

pub struct SampledExpectimax<'a, R> {
    evaluator: Evaluator<'a, R>,
    limit: SearchLimit<'a>,
    context: TurnContext,
    /// The number of inputs between the root and the position in `context`.
    depth: i32,
}

impl<'a, R: Rules> SampledExpectimax<'a, R> {
    pub fn new(evaluator: Evaluator<'a, R>, limit: SearchLimit<'a>) -> Self {
        Self { evaluator, limit, context: TurnContext::default(), depth: 0 }
    }

    /// Sorts `candidates`, best first for the player to move.
    pub fn rank_candidates(&mut self, root: &Position, candidates: &mut Vec<Candidate>, rng: &mut GameRng) {
        let sign = self.evaluator.get_score_sign(&mut TurnContext::new(root.clone()));
        for (iteration, sample_counts) in SAMPLE_SCHEDULE.iter().take(self.limit.max_iterations).enumerate() {
            let seed = rng.next_below(u64::MAX);
            let mut values = Vec::new();
            for candidate in candidates.iter().take(if iteration == 0 { usize::MAX } else { BEAM_WIDTH }) {
                let value = self
                    .evaluate_candidate(root, candidate, sample_counts, seed)
                    .map_or(f64::MIN, |value| sign * value);
                if iteration > 0 && self.limit.is_reached() {
                    break;
                }
                values.push(value - if sign > 0.0 { self.compute_penalty(root, candidate) } else { 0.0 });
            }
            // The previous best candidate is evaluated first, so the result of an interrupted iteration is still
            // usable.
            let mut evaluated: Vec<_> = values.iter().zip(candidates.drain(..values.len())).collect();
            evaluated.sort_by(|a, b| b.0.total_cmp(a.0));
            candidates.splice(..0, evaluated.into_iter().map(|(_, candidate)| candidate));
            if self.limit.is_reached() {
                break;
            }
        }
    }

    /// Returns the best input by a search of one turn, among those with an immediate visible effect.
    pub fn find_one_ply_input(&mut self, position: &Position, seed: u64) -> Option<Input> {
        self.context.position.clone_from(position);
        let sign = self.evaluator.get_score_sign(&mut self.context);
        let evaluated = self.evaluate_one_ply(position, seed);
        evaluated.into_iter().max_by(|a, b| (sign * a.0).total_cmp(&(sign * b.0))).map(|(_, input)| input)
    }

    fn evaluate_candidate(
        &mut self,
        root: &Position,
        candidate: &Candidate,
        sample_counts: &[u64],
        seed: u64,
    ) -> Option<f64> {
        // Ticks occur whatever is played, so a wait that scores nothing is evaluated at the root, without the tick's
        // effects.
        let is_idle = candidate.is_wait() && candidate.next_position.score.get() <= root.score.get();
        if !is_idle && candidate.is_stochastic(root) && sample_counts != [1] {
            return self.evaluate_chance_node(root, &candidate.inputs, sample_counts, seed);
        }
        self.context.position.clone_from(if is_idle { root } else { &candidate.next_position });
        self.depth = 1;
        let value = self.evaluate_decision_node(&sample_counts[1..], seed);
        self.depth = 0;
        // The cap prevents a wait from getting the value of the best input that could follow it.
        Some(if is_idle { value.min(self.evaluator.evaluate(&mut TurnContext::new(root.clone()))) } else { value })
    }

    /// Corrects the line heuristic, which favors removing large tiles and ignores consumed resources.
    fn compute_penalty(&self, root: &Position, candidate: &Candidate) -> f64 {
        if !self.evaluator.uses_line_heuristic() || candidate.is_move() {
            return 0.0;
        }
        let sum_tile_values =
            |position: &Position| position.cells.tiles().map(|(_, tile)| tile.value().abs()).sum::<f64>();
        let lost_fraction = (1.0 - sum_tile_values(&candidate.next_position) / sum_tile_values(root)).max(0.0);
        self.evaluator.loss_penalty
            * if candidate.is_wait() { STALL_PENALTY } else { RESOURCE_PENALTY + TILE_LOSS_PENALTY * lost_fraction }
    }

    /// Returns the mean value after `inputs`, or `None` if they have no effect. Siblings share `seed`, which reduces
    /// variance.
    fn evaluate_chance_node(
        &mut self,
        position: &Position,
        inputs: &[Input],
        sample_counts: &[u64],
        seed: u64,
    ) -> Option<f64> {
        let mut total = 0.0;
        let mut seeds = GameRng::new(seed);
        for _ in 0..sample_counts[0] {
            let seed = seeds.next_below(u64::MAX);
            let rng = GameRng::new(seed);
            self.context.position.clone_from(position);
            self.context.position.rng = rng.clone();
            for input in inputs {
                turn::play_trusted_input(self.evaluator.rules, &mut self.context, input)
                    .ok()
                    .filter(|outcome| outcome.is_accepted)?;
            }
            let used_rng = self.context.position.rng != rng;
            let is_choice = matches!(inputs[0], Input::Choose(_));
            if self.depth > 0 && !is_choice && position.is_visibly_equal(&self.context.position) {
                return None;
            }
            self.depth += 1;
            let value = self.evaluate_decision_node(&sample_counts[1..], !seed);
            self.depth -= 1;
            if !used_rng {
                return Some(value);
            }
            total += value;
        }
        Some(total / sample_counts[0] as f64)
    }

    /// Returns the value of the position in `context`.
    fn evaluate_decision_node(&mut self, sample_counts: &[u64], seed: u64) -> f64 {
        if self.evaluator.is_won(&self.context.position) {
            return self.evaluator.evaluate(&mut self.context)
                + 10.0 * self.evaluator.loss_penalty * WIN_DISCOUNT.powi(self.depth);
        }
        if self.context.position.game_over.is_some() {
            // A later loss is better, because it leaves more chances. A higher value is better in a game that always
            // ends.
            let relative_value =
                self.evaluator.evaluate(&mut self.context) - self.evaluator.loss_value - self.evaluator.loss_penalty;
            return self.evaluator.loss_value
                + f64::from(self.depth)
                + if self.evaluator.uses_line_heuristic() { 0.0 } else { relative_value };
        }
        if sample_counts.is_empty() || self.limit.is_reached() {
            return self.evaluator.evaluate(&mut self.context);
        }
        let position = self.context.position.clone();
        let sign = self.evaluator.get_score_sign(&mut self.context);
        let values = match self.evaluate_moves(&position, sample_counts, seed) {
            values if values.is_empty() => self.evaluate_non_moves(&position, sign, sample_counts, seed),
            values => values,
        };
        let best = values.into_iter().map(|(value, _)| sign * value).max_by(f64::total_cmp);
        best.map_or_else(|| self.evaluate_stalled(&position), |best| sign * best)
    }

    fn evaluate_stalled(&mut self, position: &Position) -> f64 {
        self.context.position.clone_from(position);
        let is_stalled = self.evaluator.uses_line_heuristic() && self.evaluator.rules.config().tick_interval.is_none();
        self.evaluator.evaluate(&mut self.context)
            - if is_stalled { STALL_PENALTY * self.evaluator.loss_penalty } else { 0.0 }
    }

    fn evaluate_one_ply(&mut self, position: &Position, seed: u64) -> Vec<(f64, Input)> {
        self.depth = 1;
        let moves = self.evaluate_moves(position, &[1], seed);
        if moves.is_empty() { self.evaluate_non_moves(position, 1.0, &[1], seed) } else { moves }
    }

    fn evaluate_moves(&mut self, position: &Position, sample_counts: &[u64], seed: u64) -> Vec<(f64, Input)> {
        let directions =
            self.evaluator.rules.config().layout.direction_ids().filter(|_| self.evaluator.traits.has_slides);
        self.evaluate_inputs(position, directions.map(Input::Move).collect(), sample_counts, seed)
    }

    fn evaluate_non_moves(
        &mut self,
        position: &Position,
        sign: f64,
        sample_counts: &[u64],
        seed: u64,
    ) -> Vec<(f64, Input)> {
        self.context.position.clone_from(position);
        let mut non_moves = legal_inputs::list_inputs(self.evaluator.rules, &mut self.context).unwrap_or_default();
        non_moves.retain(|input| input.direction().is_none());
        let mut rng = GameRng::new(seed);
        while non_moves.len() > MAX_SAMPLED_INPUTS {
            non_moves.swap_remove(rng.next_below(non_moves.len() as u64) as usize);
        }
        let mut evaluated = self.evaluate_inputs(position, non_moves, &[1], seed);
        if sample_counts == [1] {
            return evaluated;
        }
        evaluated.sort_by(|a, b| (sign * b.0).total_cmp(&(sign * a.0)));
        self.evaluate_inputs(
            position,
            evaluated.into_iter().take(MAX_EXPANDED_INPUTS).map(|(_, input)| input).collect(),
            sample_counts,
            seed,
        )
    }

    fn evaluate_inputs(
        &mut self,
        position: &Position,
        inputs: Vec<Input>,
        sample_counts: &[u64],
        seed: u64,
    ) -> Vec<(f64, Input)> {
        let value = |input: Input| {
            Some((self.evaluate_chance_node(position, std::slice::from_ref(&input), sample_counts, seed)?, input))
        };
        inputs.into_iter().filter_map(value).collect()
    }
}
