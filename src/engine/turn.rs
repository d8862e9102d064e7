//! The turn. It is a transaction: if a hook fails or the input is rejected, the position is unchanged.

use std::mem;

use super::slide::{has_gap, slide_cached};
use super::{
    CellId, Cells, DirectionId, EndMessage, FiniteF64, Input, Layout, Position, Prompt, Rules, Spawn, StateTable,
    TileEvent, TurnContext, TurnOutcome, can_slide, slide,
};
use crate::bail;
use crate::common::Result;

/// Replaces the position in `context` with a new game.
pub fn start_game(
    rules: &impl Rules,
    context: &mut TurnContext,
    seed: u64,
    profile: &StateTable,
) -> Result<TurnOutcome> {
    run_transaction(rules, context, |context| {
        initialize_position(rules, context, seed, profile)?;
        evaluate_end_conditions(rules, context)
    })
}

/// Starts a new game with the tiles that `read_cells` returns for its layout. The score is 0, and `win` is not
/// evaluated.
pub(super) fn start_game_with_tiles(
    rules: &impl Rules,
    context: &mut TurnContext,
    (seed, profile): (u64, &StateTable),
    read_cells: impl FnOnce(&Layout) -> Result<Cells>,
) -> Result<TurnOutcome> {
    run_transaction(rules, context, |context| {
        initialize_position(rules, context, seed, profile)?;
        if let Some(events) = &mut context.events {
            events.retain(|event| matches!(event, TileEvent::Reshape(..) | TileEvent::Effect(_)));
        }
        let layout = rules.config().layout_for(&context.position);
        let cells = read_cells(&layout)?;
        if cells.cell_count() != layout.cell_count() {
            bail!(
                "the initial board of this game has {} cells, but its layout now has {}",
                cells.cell_count(),
                layout.cell_count()
            );
        }
        for &cell in layout.open_cells() {
            context.position.cells.set(cell, None);
            context.set_cell(cell, cells.get(cell));
        }
        context.position.score = FiniteF64::default();
        update_game_over(rules, context)?;
        Ok(TurnOutcome { is_accepted: true, ..TurnOutcome::default() })
    })
}

pub fn play_input(rules: &impl Rules, context: &mut TurnContext, input: &Input) -> Result<TurnOutcome> {
    run_turn(rules, context, input, ClickValidation::Checked)
}

/// Plays an input that a search took from the legal inputs. It skips the check of a click against [`query_targets`],
/// which would make the search quadratic in the number of targets.
pub fn play_trusted_input(rules: &impl Rules, context: &mut TurnContext, input: &Input) -> Result<TurnOutcome> {
    run_turn(rules, context, input, ClickValidation::Trusted)
}

#[derive(PartialEq)]
enum ClickValidation {
    Checked,
    Trusted,
}

fn run_turn(
    rules: &impl Rules,
    context: &mut TurnContext,
    input: &Input,
    click_validation: ClickValidation,
) -> Result<TurnOutcome> {
    let rejected = Ok(TurnOutcome::default());
    validate_input(rules, &context.position, input)?;
    if context.position.game_over.is_some() {
        return rejected;
    }
    run_transaction(rules, context, |context| {
        if let Input::SyncProfile(profile) = input {
            return sync_profile(rules, context, profile);
        }
        let mut next_tick_delay = None;
        match (input, query_prompt(rules, context)?) {
            (&Input::Choose(number), Some(prompt)) if prompt.enabled_numbers().any(|enabled| enabled == number) => {
                rules.choose(context, number)?;
            }
            (Input::Choose(_) | Input::SyncProfile(_), _) | (_, Some(_)) => return rejected,
            (&Input::Move(direction), None) => {
                if !make_move(rules, context, direction)? {
                    return rejected;
                }
            }
            (&Input::Slide(direction), None) => _ = slide_cached(rules, context, direction)?,
            (Input::Tick, None) => next_tick_delay = rules.tick(context)?,
            (&Input::Click(cell), None) => {
                if click_validation == ClickValidation::Checked
                    && query_targets(rules, context)?.is_some_and(|targets| !targets.contains(&cell))
                {
                    return rejected;
                }
                rules.click(context, cell)?;
            }
            (Input::Act(name), None) => {
                let action_index = rules.config().resolve_action(name)?;
                if !is_action_enabled(rules, context, action_index)? {
                    return rejected;
                }
                rules.run_action(context, action_index)?;
            }
        }
        Ok(TurnOutcome { next_tick_delay, ..evaluate_end_conditions(rules, context)? })
    })
}

/// Applies a change that is not an input, such as a reload or a console command. It can resume a game that is over.
pub fn apply_external_edit(
    rules: &impl Rules,
    context: &mut TurnContext,
    change: impl FnOnce(&mut TurnContext) -> Result<()>,
) -> Result<TurnOutcome> {
    run_transaction(rules, context, |context| {
        change(context)?;
        evaluate_end_conditions(rules, context)
    })
}

pub fn is_legal_move(rules: &impl Rules, context: &mut TurnContext, direction: DirectionId) -> Result<bool> {
    Ok(is_move_allowed(rules, context, direction)?
        && (is_free_move_available(rules, context) || can_slide(rules, context, direction)?))
}

pub fn is_action_enabled(rules: &impl Rules, context: &mut TurnContext, action_index: usize) -> Result<bool> {
    context.with_saved_rng(|context| rules.is_action_enabled(context, action_index))
}

/// Returns `None` if the game is over.
#[inline]
pub fn query_prompt(rules: &impl Rules, context: &mut TurnContext) -> Result<Option<Prompt>> {
    if !rules.config().has_prompts || context.position.game_over.is_some() {
        return Ok(None);
    }
    context.with_saved_rng(|context| rules.prompt(context))
}

pub fn query_targets(rules: &impl Rules, context: &mut TurnContext) -> Result<Option<Vec<CellId>>> {
    context.with_saved_rng(|context| rules.targets(context))
}

/// An input can come from a corrupt save, so its index is not trusted.
#[inline]
fn validate_input(rules: &impl Rules, position: &Position, input: &Input) -> Result<()> {
    let direction_count = rules.config().layout.directions.len();
    match *input {
        Input::Click(cell) => rules.config().layout_for(position).resolve_open_cell(cell.number() as f64).map(drop),
        Input::Move(DirectionId(index)) | Input::Slide(DirectionId(index)) if usize::from(index) >= direction_count => {
            bail!("invalid direction index {index}: the board has {direction_count} directions")
        }
        _ => Ok(()),
    }
}

/// The position ends with exactly `profile`, whatever the hooks do, or the host would synchronize it again forever.
#[cold]
fn sync_profile(rules: &impl Rules, context: &mut TurnContext, profile: &StateTable) -> Result<TurnOutcome> {
    context.position.profile = profile.clone();
    context.with_saved_rng(|context| rules.after_sync(context))?;
    let outcome = evaluate_end_conditions(rules, context)?;
    context.position.profile = profile.clone();
    Ok(outcome)
}

fn initialize_position(rules: &impl Rules, context: &mut TurnContext, seed: u64, profile: &StateTable) -> Result<()> {
    context.position = Position { profile: profile.clone(), ..Position::empty(&rules.config().layout, seed) };
    rules.start(context)
}

fn run_transaction(
    rules: &impl Rules,
    context: &mut TurnContext,
    turn: impl FnOnce(&mut TurnContext) -> Result<TurnOutcome>,
) -> Result<TurnOutcome> {
    context.clear_events();
    let mut snapshot = context.position.clone_with_buffer(mem::take(&mut context.scratch_cells));
    let outcome = rules.with_shared_budget(|| turn(context));
    if !outcome.as_ref().is_ok_and(|outcome| outcome.is_accepted) {
        mem::swap(&mut context.position, &mut snapshot);
        context.clear_events();
    }
    context.scratch_cells = snapshot.cells;
    outcome
}

/// Returns whether the move was legal.
fn make_move(rules: &impl Rules, context: &mut TurnContext, direction: DirectionId) -> Result<bool> {
    if !is_move_allowed(rules, context, direction)? {
        return Ok(false);
    }
    let slide_result = rules.config().needs_slide_result.then(|| slide(rules, context, direction)).transpose()?;
    let is_changed = slide_result
        .as_ref()
        .map_or_else(|| slide_cached(rules, context, direction), |slide_result| Ok(slide_result.has_changes()))?;
    let is_legal = is_changed || is_free_move_available(rules, context);
    if is_legal {
        context.position.move_count += 1;
        rules.after_move(context, slide_result.as_ref())?;
        if let Some(Spawn { tile, cell }) = rules.spawn(context, slide_result.as_ref())? {
            context.place_tile(&rules.config().layout, tile, cell);
        }
        rules.after_spawn(context, slide_result.as_ref())?;
    }
    slide_result.into_iter().for_each(|slide_result| context.recycle_slide(slide_result));
    Ok(is_legal)
}

fn is_move_allowed(rules: &impl Rules, context: &mut TurnContext, direction: DirectionId) -> Result<bool> {
    context.with_saved_rng(|context| rules.allow(context, direction))
}

fn is_free_move_available(rules: &impl Rules, context: &TurnContext) -> bool {
    rules.config().has_free_moves
        && context.position.cells.count_empty(&rules.config().layout_for(&context.position)) > 0
}

fn evaluate_end_conditions(rules: &impl Rules, context: &mut TurnContext) -> Result<TurnOutcome> {
    let win =
        if context.position.is_won { None } else { context.with_saved_rng(|context| rules.check_win(context))? };
    context.position.is_won |= win.is_some();
    update_game_over(rules, context)?;
    Ok(TurnOutcome { is_accepted: true, win, next_tick_delay: None })
}

fn update_game_over(rules: &impl Rules, context: &mut TurnContext) -> Result<()> {
    let was_over = context.position.game_over.take().is_some();
    context.position.game_over = find_game_over(rules, context)?;
    if context.position.game_over.is_some() && !was_over {
        context.with_saved_rng(|context| rules.finish(context))?;
    }
    Ok(())
}

fn find_game_over(rules: &impl Rules, context: &mut TurnContext) -> Result<Option<EndMessage>> {
    if let Some(loss) = context.with_saved_rng(|context| rules.check_loss(context))? {
        return Ok(Some(loss));
    }
    let can_continue = query_prompt(rules, context)?.is_some()
        || has_legal_move(rules, context)?
        || context.with_saved_rng(|context| rules.playable(context))?;
    Ok((!can_continue).then(EndMessage::default))
}

fn has_legal_move(rules: &impl Rules, context: &mut TurnContext) -> Result<bool> {
    let layout = &rules.config().layout;
    // Gaps are checked first, because they decide nearly every turn without a call of `merge`.
    for direction in layout.direction_ids() {
        if has_gap(rules, context, direction)? && is_move_allowed(rules, context, direction)? {
            return Ok(true);
        }
    }
    for direction in layout.direction_ids() {
        if is_legal_move(rules, context, direction)? {
            return Ok(true);
        }
    }
    Ok(false)
}
