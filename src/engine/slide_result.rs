//! The record of one slide, which is passed to hooks and animations.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{CellId, Cells, DirectionId, Layout, Tile};

#[derive(Clone, Debug, Default)]
pub struct SlideResult {
    pub direction: DirectionId,
    pub points: f64,
    /// The [`Position::custom_layout`](super::Position::custom_layout) during the slide. A hook may change it
    /// afterwards.
    pub custom_layout: Option<Arc<Layout>>,
    /// Every tile that moved or was consumed.
    pub shifts: Vec<Shift>,
    pub merges: Vec<Merge>,
    /// The result tiles of the merges, with their cells.
    pub created_tiles: Vec<(CellId, Tile)>,
    /// The lines that changed, as indexes into the direction's lines.
    pub changed_lines: Vec<usize>,
    pub(super) segment_tiles: SegmentTiles,
    /// Whether each cell holds a fixed tile. The vector is empty if the rules have no fixed tiles.
    pub(super) fixed_cells: Vec<bool>,
}

#[derive(Clone, Debug)]
pub struct Shift {
    pub tile: Tile,
    pub from: CellId,
    pub to: CellId,
    pub is_consumed: bool,
}

#[derive(Clone, Debug)]
pub struct Merge {
    /// The cell of the first result tile, even if there is no result tile.
    pub cell: CellId,
    pub source_tiles: SmallVec<Tile, 2>,
    /// The cells of `source_tiles` before the slide.
    pub source_cells: SmallVec<CellId, 2>,
    pub result_tiles: SmallVec<Tile, 1>,
    pub points: f64,
}

/// The tiles of one segment, front first, and their offsets in it. A line is split into segments before each fixed
/// tile.
#[derive(Clone, Debug, Default)]
pub(super) struct SegmentTiles {
    pub tiles: Vec<Tile>,
    pub offsets: Vec<usize>,
}

impl SlideResult {
    pub fn has_changes(&self) -> bool {
        !self.shifts.is_empty()
    }

    pub(super) fn is_fixed(&self, cell: CellId) -> bool {
        self.fixed_cells.get(cell.index()) == Some(&true)
    }

    pub(super) fn apply(&self, cells: &mut Cells) {
        self.shifts.iter().for_each(|shift| cells.set(shift.from, None));
        for shift in self.shifts.iter().filter(|shift| !shift.is_consumed) {
            cells.set(shift.to, Some(shift.tile.clone()));
        }
        self.created_tiles.iter().for_each(|(cell, tile)| cells.set(*cell, Some(tile.clone())));
    }
}

impl SegmentTiles {
    pub fn collect_from(&mut self, cells: &Cells, segment: &[CellId]) {
        self.tiles.clear();
        self.offsets.clear();
        for (offset, &cell) in segment.iter().enumerate() {
            if let Some(tile) = cells.get(cell) {
                self.tiles.push(tile);
                self.offsets.push(offset);
            }
        }
    }
}
