//! Searches for a win within a few inputs that no sampled random outcome prevents.

use super::candidates::Candidate;
use super::{SearchLimit, SearchResult};
use crate::analysis::legal_inputs;
use crate::engine::{GameRng, Input, Position, Rules, TurnContext, turn};

const MAX_DEPTH: usize = 5;
/// A win is considered forced if it succeeds in this many random samples at each node.
const SAMPLES_PER_NODE: usize = 6;
const TURNS_PER_ITERATION: usize = 30;

pub struct ForcedWinSearch<'a, R> {
    rules: &'a R,
    rng: &'a mut GameRng,
    limit: SearchLimit<'a>,
    context: TurnContext,
    turn_count: usize,
}

impl<'a, R: Rules> ForcedWinSearch<'a, R> {
    pub fn new(rules: &'a R, rng: &'a mut GameRng, limit: SearchLimit<'a>) -> Self {
        Self { rules, rng, limit, context: TurnContext::default(), turn_count: 0 }
    }

    /// Returns a candidate that wins with no further input. This check ignores the limit, because it is fast.
    pub fn find_immediate_win(&mut self, root: &Position, candidates: &[Candidate]) -> Option<SearchResult> {
        let mut winners = candidates.iter().filter(|candidate| candidate.next_position.is_won);
        let winner = winners.find(|candidate| self.is_forced_win(root, &candidate.inputs, 0))?;
        Some(SearchResult::from_winning_inputs(&winner.inputs, winner.inputs.len()))
    }

    /// Returns the shortest forced win that is found within the limit.
    pub fn find_deeper_win(&mut self, root: &Position, candidates: &[Candidate]) -> Option<SearchResult> {
        (1..MAX_DEPTH).find_map(|remaining_depth| {
            let winner =
                candidates.iter().find(|candidate| self.is_forced_win(root, &candidate.inputs, remaining_depth))?;
            Some(SearchResult::from_winning_inputs(&winner.inputs, winner.inputs.len() + remaining_depth))
        })
    }

    /// Returns whether `inputs`, followed by at most `remaining_depth` more inputs, win in every sample.
    fn is_forced_win(&mut self, position: &Position, inputs: &[Input], remaining_depth: usize) -> bool {
        for _ in 0..SAMPLES_PER_NODE {
            let initial_rng = GameRng::new(self.rng.next_below(u64::MAX));
            self.context.position.clone_from(position);
            self.context.position.rng = initial_rng.clone();
            self.turn_count += 1;
            if !inputs.iter().all(|input| {
                turn::play_trusted_input(self.rules, &mut self.context, input).is_ok_and(|outcome| outcome.is_accepted)
            }) {
                return false;
            }
            let used_rng = self.context.position.rng != initial_rng;
            if !self.context.position.is_won && !self.has_winning_continuation(position, remaining_depth) {
                return false;
            }
            if !used_rng {
                break;
            }
        }
        true
    }

    fn has_winning_continuation(&mut self, before: &Position, remaining_depth: usize) -> bool {
        let can_continue = remaining_depth > 0
            && self.context.position.game_over.is_none()
            && self.context.position.differs_from(before);
        if !can_continue || self.limit.is_exhausted(self.turn_count, TURNS_PER_ITERATION) {
            return false;
        }
        let position = self.context.position.clone();
        let next_inputs = legal_inputs::list_inputs(self.rules, &mut self.context).unwrap_or_default();
        next_inputs.into_iter().any(|input| self.is_forced_win(&position, &[input], remaining_depth - 1))
    }
}
