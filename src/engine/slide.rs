//! The slide. It is first planned on the unchanged board, which is what hooks see, and then applied.

use super::line_cache::LineCache;
use super::slide_result::SegmentTiles;
use super::{
    CellId, Cells, DirectionId, Merge, MergeResult, Rules, Shift, SlideKind, SlideResult, TileEvent, TurnContext,
};
use crate::common::Result;

/// Slides the board and scores the merges. Pass the result to [`TurnContext::recycle_slide`] after use.
pub fn slide(rules: &impl Rules, context: &mut TurnContext, direction: DirectionId) -> Result<SlideResult> {
    rules.with_shared_budget(|| plan_and_apply(rules, context, direction))
}

fn plan_and_apply(rules: &impl Rules, context: &mut TurnContext, direction: DirectionId) -> Result<SlideResult> {
    let mut plan = begin_plan(rules, context, direction)?;
    let layout = rules.config().layout_for(&context.position);
    for (index, line) in layout.direction(direction).lines.iter().enumerate() {
        let first_merge_index = plan.merges.len();
        if plan_line(&mut plan, rules, context, line)? {
            plan.changed_lines.push(index);
            // Points are summed per line, as in the cache, because floating-point addition is not associative.
            plan.points += plan.merges[first_merge_index..].iter().map(|merge| merge.points).sum::<f64>();
        }
    }
    if plan.has_changes() {
        context.position.set_score(context.position.score.get() + plan.points)?;
        plan.apply(&mut context.position.cells);
        context.record_event(|| TileEvent::Slide(Box::new(plan.clone())));
    }
    Ok(plan)
}

/// Like [`slide`], but returns only whether the board changed, which allows it to use the line cache.
pub(super) fn slide_cached(rules: &impl Rules, context: &mut TurnContext, direction: DirectionId) -> Result<bool> {
    let layout = rules.config().layout_for(&context.position);
    let lines = &layout.direction(direction).lines;
    let can_use_cache = context.events.is_none() && !rules.config().has_fixed_tiles;
    let cache = if can_use_cache { rules.line_cache() } else { None };
    if let Some(cache) = cache
        && let Some((is_changed, points)) = cache.apply_cached(&mut context.position.cells, lines)
    {
        context.position.set_score(context.position.score.get() + points)?;
        return Ok(is_changed);
    }
    slide_and_cache(rules, context, direction, cache)
}

#[inline(never)]
fn slide_and_cache(
    rules: &impl Rules,
    context: &mut TurnContext,
    direction: DirectionId,
    cache: Option<&LineCache>,
) -> Result<bool> {
    let layout = rules.config().layout_for(&context.position);
    let lines = &layout.direction(direction).lines;
    let cache = cache.filter(|_| LineCache::is_cacheable(&context.position.cells, lines));
    let cache_and_lines = cache.map(|cache| (cache, LineCache::read_lines(&context.position.cells, lines)));
    let side_effect_count = rules.side_effect_count();
    let slide_result = slide(rules, context, direction)?;
    if let Some((cache, before)) = cache_and_lines
        && rules.side_effect_count() == side_effect_count
    {
        cache.insert(lines, &before, &context.position.cells, &slide_result);
    }
    let is_changed = slide_result.has_changes();
    context.recycle_slide(slide_result);
    Ok(is_changed)
}

/// Returns whether [`slide`] would change the board.
pub fn can_slide(rules: &impl Rules, context: &mut TurnContext, direction: DirectionId) -> Result<bool> {
    let query = |context: &mut TurnContext| {
        let mut plan = begin_plan(rules, context, direction)?;
        let layout = rules.config().layout_for(&context.position);
        let lines = &layout.direction(direction).lines;
        let mut has_changes = lines_have_gap(&context.position.cells, lines, |cell| plan.is_fixed(cell));
        for line in lines {
            has_changes = has_changes || plan_line(&mut plan, rules, context, line)?;
        }
        context.recycle_slide(plan);
        Ok(has_changes)
    };
    rules.with_shared_budget(|| context.with_saved_rng(query))
}

/// Returns whether a tile can move into an empty cell. This implies [`can_slide`], and needs no call of `merge`.
pub(super) fn has_gap(rules: &impl Rules, context: &mut TurnContext, direction: DirectionId) -> Result<bool> {
    let layout = rules.config().layout_for(&context.position);
    let lines = &layout.direction(direction).lines;
    if !rules.config().has_fixed_tiles {
        return Ok(lines_have_gap(&context.position.cells, lines, |_| false));
    }
    let plan = context.with_saved_rng(|context| begin_plan(rules, context, direction))?;
    let has_gap = lines_have_gap(&context.position.cells, lines, |cell| plan.is_fixed(cell));
    context.recycle_slide(plan);
    Ok(has_gap)
}

fn lines_have_gap(cells: &Cells, lines: &[Vec<CellId>], is_fixed: impl Fn(CellId) -> bool) -> bool {
    // An early exit within a line costs more in branch mispredictions than it saves.
    lines.iter().any(|line| {
        let (mut has_gap, mut is_behind_gap) = (false, false);
        for &cell in line {
            has_gap |= is_behind_gap & !cells.is_empty(cell) & !is_fixed(cell);
            is_behind_gap = cells.is_empty(cell);
        }
        has_gap
    })
}

/// Returns an empty plan with `fixed_cells` set. All calls of `fixed` precede those of `merge`, so that a random
/// `fixed` gives the same results in [`can_slide`] and in [`slide`].
fn begin_plan(rules: &impl Rules, context: &mut TurnContext, direction: DirectionId) -> Result<SlideResult> {
    let mut plan = context.scratch_slides.pop().unwrap_or_default();
    plan.direction = direction;
    plan.points = 0.0;
    plan.custom_layout.clone_from(&context.position.custom_layout);
    plan.shifts.clear();
    plan.merges.clear();
    plan.created_tiles.clear();
    plan.changed_lines.clear();
    plan.fixed_cells.clear();
    if rules.config().has_fixed_tiles {
        for index in 0..context.position.cells.cell_count() {
            let cell = CellId(index as u16);
            plan.fixed_cells.push(match context.position.cells.get(cell) {
                Some(tile) => context.with_slide_cursor((direction, cell), |context| rules.fixed(context, &tile))?,
                None => false,
            });
        }
    }
    Ok(plan)
}

/// Returns whether the line changes.
fn plan_line(
    plan: &mut SlideResult,
    rules: &impl Rules,
    context: &mut TurnContext,
    mut line: &[CellId],
) -> Result<bool> {
    let shift_count = plan.shifts.len();
    while !line.is_empty() {
        let length = 1 + line[1..].iter().take_while(|&&cell| !plan.is_fixed(cell)).count();
        let (segment, rest) = line.split_at(length);
        plan_segment(plan, rules, context, segment)?;
        line = rest;
    }
    Ok(plan.shifts.len() > shift_count)
}

fn plan_segment(
    plan: &mut SlideResult,
    rules: &impl Rules,
    context: &mut TurnContext,
    segment: &[CellId],
) -> Result<()> {
    let SlideResult { segment_tiles, shifts, merges, created_tiles, direction, .. } = plan;
    segment_tiles.collect_from(&context.position.cells, segment);
    let SegmentTiles { tiles, offsets } = segment_tiles;
    let is_step_slide = rules.config().slide_kind == SlideKind::Step;
    let mut add_shift = |index: usize, to: usize, is_consumed: bool| {
        if is_consumed || offsets[index] != to {
            shifts.push(Shift {
                tile: tiles[index].clone(),
                from: segment[offsets[index]],
                to: segment[to],
                is_consumed,
            });
        }
    };

    // A step slide merges only the tiles before the first gap, and stops after one merge.
    let mergeable_count = if is_step_slide {
        offsets.iter().zip(0..).take_while(|(offset, index)| *offset == index).count()
    } else {
        tiles.len()
    };
    let (mut read_index, mut write_offset, mut freed_count) = (0, 0, 1);
    while read_index < mergeable_count {
        let merge = |context: &mut TurnContext| rules.merge(context, &tiles[read_index..mergeable_count]);
        let merge_result = if mergeable_count - read_index > 1 {
            context.with_slide_cursor((*direction, segment[write_offset]), merge)?
        } else {
            None
        };
        let Some(MergeResult { consumed_count, result_tiles, points }) = merge_result else {
            add_shift(read_index, write_offset, false);
            read_index += 1;
            write_offset += 1;
            continue;
        };
        let last_result = result_tiles.len().saturating_sub(1);
        (0..consumed_count)
            .for_each(|index| add_shift(read_index + index, write_offset + index.min(last_result), true));
        created_tiles.extend(segment[write_offset..].iter().copied().zip(result_tiles.iter().cloned()));
        let cell = segment[write_offset];
        let source_tiles = tiles[read_index..read_index + consumed_count].into();
        let source_cells =
            offsets[read_index..read_index + consumed_count].iter().map(|&offset| segment[offset]).collect();
        read_index += consumed_count;
        write_offset += result_tiles.len();
        freed_count = consumed_count - result_tiles.len();
        merges.push(Merge { cell, source_tiles, source_cells, result_tiles, points });
        if is_step_slide {
            break;
        }
    }
    (read_index..tiles.len()).for_each(|index| add_shift(index, offsets[index] - freed_count, false));
    Ok(())
}
