//! Evaluates positions with the mod's `rate` hook, or with a heuristic if the mod has none.

use std::cell::OnceCell;

use super::line_table::LineTable;
use crate::common::{Error, Result};
use crate::engine::{Position, Rules, TurnContext};

/// A mod's ratings have no known scale, so the loss penalty is this multiple of the root's rating.
const TERMINAL_SCALE: f64 = 1e6;
/// The score breaks ties between inputs that leave the board unchanged, which the line heuristic cannot distinguish.
const SCORE_WEIGHT: f64 = 1e-3;

// The heuristic weights for a game without slides, in units of one empty cell.
const ADJACENT_PAIR_WEIGHT: f64 = 0.35;
const BRIDGEABLE_PAIR_WEIGHT: f64 = 0.15;
const MEAN_GAIN_WEIGHT: f64 = 0.3;
const LOSS_PENALTY_IN_CELLS: f64 = 1000.0;

/// Properties of a game that the search estimates from the turns that it observes.
#[derive(Clone, Copy, Default)]
pub struct GameTraits {
    pub has_slides: bool,
    /// The moving average of the best score gain, over the turns in which an input scores.
    mean_gain: f64,
    /// The moving average of the heuristic value that the highest-scoring input loses, in a game without slides. Points
    /// must outweigh it, or the search would postpone scoring forever.
    mean_cost: f64,
    /// The number of candidates per open cell, at most 1. A lower density gives the board more weight than the points.
    candidate_density: f64,
}

pub struct Evaluator<'a, R> {
    pub rules: &'a R,
    pub traits: GameTraits,
    pub loss_value: f64,
    /// The difference between the root's value and `loss_value`. A win adds ten times this amount.
    pub loss_penalty: f64,
    hooks: &'a SearchHooks,
    lines: &'a mut LineTable,
    root: &'a Position,
    root_line_value: f64,
}

impl<'a, R: Rules> Evaluator<'a, R> {
    pub fn new(
        rules: &'a R,
        hooks: &'a SearchHooks,
        lines: &'a mut LineTable,
        traits: GameTraits,
        root: &'a Position,
    ) -> Self {
        let root_line_value = if traits.has_slides { lines.evaluate_board(rules, &root.cells) } else { 0.0 };
        let line_loss_penalty = f64::from(root_line_value - lines.loss_value(root_line_value));
        let mut evaluator = Self {
            rules,
            traits,
            loss_value: 0.0,
            loss_penalty: 0.0,
            hooks,
            lines,
            root,
            root_line_value: root_line_value.into(),
        };
        let mod_rating = if rules.config().has_rating {
            evaluator.get_mod_rating(&mut TurnContext::new(root.clone()))
        } else {
            None
        };
        evaluator.loss_penalty = match mod_rating {
            Some(mod_rating) => TERMINAL_SCALE * (1.0 + mod_rating.abs()),
            None if traits.has_slides => line_loss_penalty,
            None => LOSS_PENALTY_IN_CELLS,
        };
        evaluator.loss_value =
            mod_rating.unwrap_or_else(|| evaluator.evaluate_heuristic(root)) - evaluator.loss_penalty;
        evaluator
    }

    /// Evaluates the position in `context`, ignoring whether the game has ended.
    pub fn evaluate(&mut self, context: &mut TurnContext) -> f64 {
        self.get_mod_rating(context).unwrap_or_else(|| self.evaluate_heuristic(&context.position))
    }

    pub fn is_won(&self, position: &Position) -> bool {
        position.is_won && !self.root.is_won
    }

    /// Returns -1 on an opponent's turn, and 1 otherwise.
    pub fn get_score_sign(&self, context: &mut TurnContext) -> f64 {
        if self.hooks.is_opponent_turn(self.rules, context) { -1.0 } else { 1.0 }
    }

    /// Returns whether only the line heuristic is available. It cannot measure the resources that an action or click
    /// consumes.
    pub fn uses_line_heuristic(&self) -> bool {
        self.traits.has_slides && !self.rules.config().has_rating
    }

    fn get_mod_rating(&self, context: &mut TurnContext) -> Option<f64> {
        self.hooks.get_rating(self.rules, context)
    }

    fn evaluate_heuristic(&mut self, position: &Position) -> f64 {
        let gain = position.score.get() - self.root.score.get();
        if !self.traits.has_slides {
            return evaluate_space_and_pairs(self.rules, position) + gain * self.traits.point_weight();
        }
        let is_same_layout = position.custom_layout == self.root.custom_layout;
        let line_value = if is_same_layout {
            self.lines.evaluate_board(self.rules, &position.cells).into()
        } else {
            self.root_line_value
        };
        line_value + SCORE_WEIGHT * gain
    }
}

impl GameTraits {
    /// `highest_scoring` is the position after the input that scores most in `root`.
    pub fn update(
        &mut self,
        rules: &impl Rules,
        root: &Position,
        highest_scoring: Option<&Position>,
        candidate_count: usize,
    ) {
        self.candidate_density =
            (candidate_count as f64 / rules.config().layout_for(root).open_cells().len() as f64).min(1.0);
        if !self.has_slides {
            let mut context = TurnContext::new(root.clone());
            let mut directions = rules.config().layout.direction_ids();
            self.has_slides =
                root.move_count > 0 || directions.any(|direction| rules.allow(&mut context, direction) == Ok(true));
        }
        let Some(highest_scoring) =
            highest_scoring.filter(|highest_scoring| highest_scoring.score.get() > root.score.get())
        else {
            return;
        };
        let smoothing = if self.mean_gain == 0.0 { 1.0 } else { 0.1 };
        self.mean_gain += smoothing * (highest_scoring.score.get() - root.score.get() - self.mean_gain);
        if !self.has_slides {
            let cost =
                (evaluate_space_and_pairs(rules, root) - evaluate_space_and_pairs(rules, highest_scoring)).max(0.0);
            self.mean_cost += smoothing * (cost - self.mean_cost);
        }
    }

    /// Returns the value of one point, in empty cells.
    fn point_weight(&self) -> f64 {
        (MEAN_GAIN_WEIGHT + 2.0 * self.mean_cost * self.candidate_density.powi(4)) / self.mean_gain.max(1e-9)
    }
}

/// Counts the empty cells and the pairs of equal tiles that are adjacent or that share an empty neighbor.
fn evaluate_space_and_pairs(rules: &impl Rules, position: &Position) -> f64 {
    let layout = rules.config().layout_for(position);
    let cells = &position.cells;
    let (mut adjacent_pairs, mut bridgeable_pairs) = (0, 0);
    for &cell in layout.open_cells() {
        let neighbors = layout.neighbors(cell);
        if cells.is_empty(cell) {
            let has_equal_tile = |(index, &neighbor): (usize, &_)| {
                neighbors[..index].iter().any(|&other| cells.have_equal_tiles(neighbor, other))
            };
            bridgeable_pairs += usize::from(neighbors.iter().enumerate().any(has_equal_tile));
        } else {
            adjacent_pairs +=
                neighbors.iter().filter(|&&other| other > cell && cells.have_equal_tiles(cell, other)).count();
        }
    }
    cells.count_empty(&layout) as f64
        + ADJACENT_PAIR_WEIGHT * adjacent_pairs as f64
        + BRIDGEABLE_PAIR_WEIGHT * bridgeable_pairs as f64
}

/// Calls `rate` and `opponent`. No turn calls these hooks, so only the search can report their errors.
///
/// It stores the first error and then returns defaults, so that the algorithms need no error handling.
#[derive(Default)]
pub struct SearchHooks {
    error: OnceCell<Error>,
}

impl SearchHooks {
    /// Returns the result of `rate`, clamped so that sums of ratings stay finite.
    pub fn get_rating(&self, rules: &impl Rules, context: &mut TurnContext) -> Option<f64> {
        Some(self.query(context, |context| rules.rate(context))?.clamp(-1e100, 1e100))
    }

    pub fn is_opponent_turn(&self, rules: &impl Rules, context: &mut TurnContext) -> bool {
        rules.config().has_opponent && self.query(context, |context| rules.opponent(context))
    }

    /// Fails with the stored error, and clears it.
    pub fn take_error(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    fn query<T: Default>(&self, context: &mut TurnContext, hook: impl FnOnce(&mut TurnContext) -> Result<T>) -> T {
        if self.error.get().is_some() {
            return T::default();
        }
        context.with_saved_rng(hook).map_err(|error| self.error.set(error)).unwrap_or_default()
    }
}
