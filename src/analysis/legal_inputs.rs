//! Lists the inputs that are available in a position.

use crate::common::Result;
use crate::engine::{GameRng, Input, Rules, TurnContext, turn};

/// Returns the enabled choices of the open prompt, or `None` if there is no prompt.
fn list_choices(rules: &impl Rules, context: &mut TurnContext) -> Result<Option<Vec<Input>>> {
    Ok(turn::query_prompt(rules, context)?.map(|prompt| prompt.enabled_numbers().map(Input::Choose).collect()))
}

fn list_actions(rules: &impl Rules, context: &mut TurnContext) -> Result<Vec<Input>> {
    let mut actions = Vec::new();
    for (index, action) in rules.config().actions.iter().enumerate() {
        if turn::is_action_enabled(rules, context, index)? {
            actions.push(Input::Act(action.name.clone()));
        }
    }
    Ok(actions)
}

fn list_clicks(rules: &impl Rules, context: &mut TurnContext) -> Result<Vec<Input>> {
    if !rules.config().has_clicks {
        return Ok(Vec::new());
    }
    let targets = turn::query_targets(rules, context)?;
    let cells = targets.unwrap_or_else(|| rules.config().layout_for(&context.position).open_cells().to_vec());
    Ok(cells.into_iter().map(Input::Click).collect())
}

/// Returns every input except ticks. Illegal moves are included, because attempting a move is cheaper than testing its
/// legality first.
pub fn list_inputs(rules: &impl Rules, context: &mut TurnContext) -> Result<Vec<Input>> {
    if let Some(choices) = list_choices(rules, context)? {
        return Ok(choices);
    }
    let moves = rules.config().layout.direction_ids().map(Input::Move);
    Ok(moves.chain(list_actions(rules, context)?).chain(list_clicks(rules, context)?).collect())
}

/// Returns a random choice, click or enabled action, or `None` if none is available.
pub(super) fn pick_random_input(
    rules: &impl Rules,
    context: &mut TurnContext,
    rng: &mut GameRng,
) -> Result<Option<Input>> {
    let mut inputs = match list_choices(rules, context)? {
        Some(choices) => choices,
        None => {
            let actions = list_actions(rules, context)?;
            let mut clicks = list_clicks(rules, context)?;
            let is_on_empty_cell =
                |input: &Input| matches!(input, Input::Click(cell) if context.position.cells.is_empty(*cell));
            if clicks.iter().any(is_on_empty_cell) && rng.next_below(2) == 0 {
                clicks.retain(is_on_empty_cell);
            }
            // Clicks are more likely, because an action often starts a sequence of several clicks.
            if !clicks.is_empty() && (actions.is_empty() || rng.next_below(4) > 0) { clicks } else { actions }
        }
    };
    Ok((!inputs.is_empty()).then(|| inputs.swap_remove(rng.next_below(inputs.len() as u64) as usize)))
}
