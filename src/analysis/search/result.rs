//! The result of a search, and the cache that continues a result of several inputs.

use super::candidates::hash_position;
use crate::engine::{DirectionId, Input, Position, Rules, TurnContext, turn};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchResult {
    /// The best input of any kind. A tick means that waiting is best.
    pub best_input: Option<Input>,
    /// The inputs that must follow `best_input`, such as the two clicks of a swap.
    pub follow_up_inputs: Vec<Input>,
    /// The best legal move, even if another kind of input is better.
    pub best_direction: Option<DirectionId>,
    pub prediction: WinPrediction,
}

/// What the search has established about reaching the goal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum WinPrediction {
    #[default]
    Unknown,
    /// The game can be won in this many inputs.
    WinIn(usize),
    Unwinnable,
}

impl SearchResult {
    pub fn from_inputs(inputs: &[Input]) -> Self {
        let best_input = inputs.first().cloned();
        let follow_up_inputs = inputs.get(1..).unwrap_or_default().to_vec();
        Self {
            best_direction: best_input.as_ref().and_then(Input::direction),
            best_input,
            follow_up_inputs,
            prediction: WinPrediction::Unknown,
        }
    }

    pub fn from_winning_inputs(inputs: &[Input], input_count: usize) -> Self {
        Self { prediction: WinPrediction::WinIn(input_count), ..Self::from_inputs(inputs) }
    }

    pub fn to_inputs(&self) -> Vec<Input> {
        self.best_input.iter().chain(&self.follow_up_inputs).cloned().collect()
    }
}

/// Stores the last result, so that a sequence of inputs is completed and not searched again at each step.
#[derive(Default)]
pub struct PlanCache {
    /// The inputs of the last result, each with the hash of the position in which to play it.
    planned_inputs: Vec<(u64, Input)>,
    is_winning: bool,
    pub inputs_since_move: usize,
    pub inputs_since_choice: u32,
}

impl PlanCache {
    /// Returns the remaining inputs of the last result, if `root` is one of its positions.
    pub fn get_remaining_plan(&self, root: &Position) -> Option<SearchResult> {
        let root_hash = hash_position(root);
        let index = self.planned_inputs.iter().position(|(hash, _)| *hash == root_hash)?;
        let remaining: Vec<_> = self.planned_inputs[index..].iter().map(|(_, input)| input.clone()).collect();
        Some(if self.is_winning {
            SearchResult::from_winning_inputs(&remaining, remaining.len())
        } else {
            SearchResult::from_inputs(&remaining)
        })
    }

    pub fn record_result(&mut self, rules: &impl Rules, root: &Position, result: &SearchResult) {
        self.inputs_since_move += 1;
        self.inputs_since_choice = self.inputs_since_choice.saturating_add(1);
        match result.best_input {
            Some(Input::Move(_)) => self.inputs_since_move = 0,
            Some(Input::Choose(_)) => self.inputs_since_choice = 0,
            _ => {}
        }
        self.planned_inputs.clear();
        if result.follow_up_inputs.is_empty() {
            return;
        }
        let inputs = result.to_inputs();
        let mut context = TurnContext::new(root.clone());
        self.is_winning = result.prediction == WinPrediction::WinIn(inputs.len());
        for input in inputs {
            self.planned_inputs.push((hash_position(&context.position), input.clone()));
            _ = turn::play_input(rules, &mut context, &input);
        }
    }
}
