//! Breadth-first search for deterministic turns, which finds the shortest win.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use foldhash::HashSet;

use super::candidates::hash_position;
use super::evaluator::Evaluator;
use super::{SearchLimit, SearchResult, WinPrediction};
use crate::analysis::legal_inputs;
use crate::engine::{Input, Position, Rules, TurnContext, turn};

const NODES_PER_ITERATION: usize = 1500;
const MAX_NODES: usize = 300_000;
/// The search stops after more than this many turns have used the RNG, because the game is then not deterministic.
const MAX_STOCHASTIC_TURNS: usize = 16;

struct SearchNode {
    /// The position is removed when the node is expanded.
    position: Option<Position>,
    /// The index of the parent node, and the input that leads from it to this node.
    parent: Option<(usize, Input)>,
    depth: usize,
}

/// Returns the shortest win. Without one, returns the first input towards the position with the best mod rating, if
/// that rating exceeds the root's.
pub fn find_best_input<R: Rules>(evaluator: &mut Evaluator<R>, root: &Position, limit: SearchLimit) -> SearchResult {
    let rules = evaluator.rules;
    let mut context = TurnContext::new(root.clone());
    let mut nodes = vec![SearchNode { position: Some(root.clone()), parent: None, depth: 0 }];
    // A board that was already visited with a different state is expanded last, because usually only a counter differs.
    let mut queue = BinaryHeap::from([Reverse((false, 0, 0))]);
    let mut visited_positions = HashSet::from_iter([hash_position(root)]);
    let mut visited_boards = HashSet::default();
    visited_boards.insert(visited_boards.hasher().hash_one(&root.cells));
    let mut win_index = None::<usize>;
    let mut best_index = None;
    let mut best_value = evaluator.evaluate(&mut context);
    let (mut stochastic_count, mut is_complete) = (0, true);

    while let Some(Reverse((_, depth, index))) = queue.pop() {
        if win_index.is_some_and(|win_index| depth + 1 >= nodes[win_index].depth) {
            continue;
        }
        if index > 0
            && (nodes.len() > MAX_NODES
                || stochastic_count > MAX_STOCHASTIC_TURNS
                || limit.is_exhausted(nodes.len(), NODES_PER_ITERATION))
        {
            is_complete = false;
            break;
        }
        let position = nodes[index].position.take().expect("each node is queued only once");
        context.position.clone_from(&position);
        let inputs = legal_inputs::list_inputs(rules, &mut context).unwrap_or_default();
        for input in inputs.into_iter().chain(rules.config().tick_interval.map(|_| Input::Tick)) {
            context.position.clone_from(&position);
            if !turn::play_trusted_input(rules, &mut context, &input).is_ok_and(|outcome| outcome.is_accepted) {
                continue;
            }
            let after = &context.position;
            let next_index = nodes.len();
            if after.rng != root.rng {
                stochastic_count += 1;
            } else if evaluator.is_won(after) {
                nodes.push(SearchNode { position: None, parent: Some((index, input)), depth: depth + 1 });
                win_index = Some(next_index);
                break;
            } else if after.game_over.is_none() && visited_positions.insert(hash_position(after)) {
                let is_repeat = !visited_boards.insert(visited_boards.hasher().hash_one(&after.cells));
                queue.push(Reverse((is_repeat, depth + 1, next_index)));
                nodes.push(SearchNode {
                    position: Some(after.clone()),
                    parent: Some((index, input)),
                    depth: depth + 1,
                });
                if rules.config().has_rating {
                    let value = evaluator.evaluate(&mut context);
                    if value > best_value {
                        best_index = Some(next_index);
                        best_value = value;
                    }
                }
            }
        }
    }

    if let Some(win_index) = win_index {
        return SearchResult::from_winning_inputs(&trace_path(&nodes, win_index), nodes[win_index].depth);
    }
    let first_input =
        best_index.filter(|_| stochastic_count == 0).map(|best_index| trace_path(&nodes, best_index).swap_remove(0));
    let is_unwinnable = is_complete && stochastic_count == 0 && rules.config().has_goal && !root.is_won;
    SearchResult {
        prediction: if is_unwinnable { WinPrediction::Unwinnable } else { WinPrediction::Unknown },
        ..SearchResult::from_inputs(first_input.as_slice())
    }
}

fn trace_path(nodes: &[SearchNode], end_index: usize) -> Vec<Input> {
    let ancestors = std::iter::successors(nodes[end_index].parent.as_ref(), |(parent_index, _)| {
        nodes[*parent_index].parent.as_ref()
    });
    let mut path: Vec<_> = ancestors.map(|(_, input)| input.clone()).collect();
    path.reverse();
    path
}
