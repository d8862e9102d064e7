//! The search for games in which ticks spawn the tiles and moves only position them.
//!
//! A fixed-depth search would favor delaying the next spawn. This one advances every position that moves can reach
//! to the next spawn, and compares the positions there.

use std::collections::VecDeque;

use super::evaluator::Evaluator;
use super::{SearchLimit, SearchResult};
use crate::engine::{Input, Position, Rules, TurnContext, turn};

const MAX_POSITIONS: usize = 64;
const MAX_TICKS: usize = 40;

pub fn find_best_input<R: Rules>(
    evaluator: &mut Evaluator<R>,
    position: &Position,
    limit: SearchLimit,
) -> SearchResult {
    let rules = evaluator.rules;
    let loss_value = evaluator.loss_value;
    let mut visited = vec![position.cells.clone()];
    let mut queue = VecDeque::from([(position.clone(), None)]);
    let mut wait_value = loss_value;
    let mut best = None;
    while let Some((position, first_move)) = queue.pop_front() {
        let value = advance_to_next_spawn(rules, &position)
            .map_or(loss_value, |position| evaluator.evaluate(&mut TurnContext::new(position)));
        match first_move {
            None => wait_value = value,
            // A tie keeps the earlier position, which takes fewer moves.
            Some(direction) if best.is_none_or(|(_, best_value)| value > best_value) => best = Some((direction, value)),
            Some(_) => {}
        }
        if best.is_some() && limit.is_reached() {
            break;
        }
        for direction in rules.config().layout.direction_ids() {
            let mut context = TurnContext::new(position.clone());
            let is_accepted =
                turn::play_input(rules, &mut context, &Input::Move(direction)).is_ok_and(|outcome| outcome.is_accepted);
            if is_accepted && visited.len() < MAX_POSITIONS && !visited.contains(&context.position.cells) {
                visited.push(context.position.cells.clone());
                queue.push_back((context.position, first_move.or(Some(direction))));
            }
        }
    }
    let direction = best.map(|(direction, _)| direction);
    let should_wait = best.is_none_or(|(_, value)| wait_value >= value);
    SearchResult {
        best_input: if should_wait { Some(Input::Tick) } else { direction.map(Input::Move) },
        best_direction: direction,
        ..SearchResult::default()
    }
}

/// Returns the position after the tick that spawns a tile, or `None` if the game ends first.
fn advance_to_next_spawn(rules: &impl Rules, position: &Position) -> Option<Position> {
    let mut context = TurnContext::new(position.clone());
    for _ in 0..MAX_TICKS {
        turn::play_input(rules, &mut context, &Input::Tick).ok()?;
        if context.position.game_over.is_some() {
            return None;
        }
        if context.spawn_count > 0 {
            break;
        }
    }
    Some(context.position)
}
