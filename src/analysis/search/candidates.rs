//! The candidates at the root of a search: single inputs, and sequences such as an action and its clicks.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::SearchLimit;
use crate::analysis::legal_inputs;
use crate::engine::{Input, Position, Rules, TurnContext, turn};

/// The longest sequence is an action and two clicks.
const MAX_SEQUENCE_LENGTH: usize = 3;
const TURNS_PER_ITERATION: usize = 150;
const MAX_TURNS: usize = 3000;

#[derive(Clone)]
pub struct Candidate {
    pub inputs: Vec<Input>,
    /// The position after `inputs`, for one random sample.
    pub next_position: Position,
    pub spawns_tiles: bool,
}

impl Candidate {
    pub fn is_move(&self) -> bool {
        matches!(self.inputs[0], Input::Move(_))
    }

    pub fn is_wait(&self) -> bool {
        self.inputs[0] == Input::Tick
    }

    pub fn is_stochastic(&self, root: &Position) -> bool {
        self.next_position.rng != root.rng
    }

    /// Returns whether the inputs only prepare another input, as pressing Swap does.
    pub fn is_setup_only(&self, root: &Position) -> bool {
        !self.is_move() && !self.is_wait() && !self.is_stochastic(root) && root.is_visibly_equal(&self.next_position)
    }
}

/// Returns a candidate for every input that has an effect, or the first input that causes a mod error.
pub fn list_single_inputs(rules: &impl Rules, position: &Position) -> Result<Vec<Candidate>, Input> {
    let mut context = TurnContext::new(position.clone());
    // A listing error is ignored here, because the same hook reports it to the player.
    let moves = || rules.config().layout.direction_ids().map(Input::Move).collect();
    let mut inputs = legal_inputs::list_inputs(rules, &mut context).unwrap_or_else(|_| moves());
    inputs.extend(rules.config().tick_interval.map(|_| Input::Tick));

    let mut candidates = Vec::new();
    for input in inputs {
        context.position.clone_from(position);
        context.spawn_count = 0;
        let Ok(outcome) = turn::play_trusted_input(rules, &mut context, &input) else { return Err(input) };
        let has_effect = outcome.win.is_some() || context.position.differs_from(position) || input == Input::Tick;
        if outcome.is_accepted && has_effect {
            candidates.push(Candidate {
                inputs: vec![input],
                next_position: context.position.clone(),
                spawns_tiles: context.spawn_count > 0,
            });
        }
    }
    Ok(candidates)
}

/// Extends the setup-only candidates in `single_inputs` to sequences that have a visible effect, shortest first.
pub fn complete_sequences(
    rules: &impl Rules,
    root: &Position,
    single_inputs: &[Candidate],
    limit: SearchLimit,
) -> Vec<Candidate> {
    let mut queue: VecDeque<_> =
        single_inputs.iter().filter(|candidate| candidate.is_setup_only(root)).cloned().collect();
    let mut visited: HashSet<_> =
        single_inputs.iter().map(|candidate| &candidate.next_position).chain([root]).map(hash_position).collect();
    let mut sequences = Vec::new();
    let mut context = TurnContext::default();
    let mut turn_count = 0;
    while let Some(prefix) = queue.pop_front() {
        context.position.clone_from(&prefix.next_position);
        let inputs = legal_inputs::list_inputs(rules, &mut context).unwrap_or_default();
        for input in inputs.into_iter().filter(|input| input.direction().is_none()) {
            turn_count += 1;
            if turn_count > MAX_TURNS || limit.is_exhausted(turn_count, TURNS_PER_ITERATION) {
                return sequences;
            }
            context.position.clone_from(&prefix.next_position);
            let is_accepted =
                turn::play_trusted_input(rules, &mut context, &input).is_ok_and(|outcome| outcome.is_accepted);
            if !is_accepted || !visited.insert(hash_position(&context.position)) {
                continue;
            }
            let sequence = [&prefix.inputs[..], &[input]].concat();
            let candidate =
                Candidate { inputs: sequence, next_position: context.position.clone(), spawns_tiles: false };
            if !candidate.is_setup_only(root) {
                sequences.push(candidate);
            } else if candidate.inputs.len() < MAX_SEQUENCE_LENGTH {
                queue.push_back(candidate);
            }
        }
    }
    sequences
}

/// Hashes the cells, score, state and profile. The RNG and the move count are excluded.
pub fn hash_position(position: &Position) -> u64 {
    FixedState::default().hash_one((&position.cells, position.score, &position.state, &position.profile))
}
