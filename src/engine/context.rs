//! The mutable state of a turn, and the operations with which hooks change the board.

use std::sync::Arc;

use super::{CellId, Cells, DirectionId, FieldValue, Layout, LayoutKind, Position, SlideResult, Tile};
use crate::bail;
use crate::common::Result;

const MAX_EFFECTS_PER_TURN: usize = 256;

#[derive(Debug, Default)]
pub struct TurnContext {
    pub position: Position,
    /// The board changes of the current turn in order, or `None` if they are not recorded.
    pub events: Option<Vec<TileEvent>>,
    /// The number of tiles that [`Self::place_tile`] has placed.
    pub spawn_count: u64,
    /// The direction and the current cell while a slide calls a hook.
    pub slide_cursor: Option<(DirectionId, CellId)>,
    /// The number of effects requested in the current turn.
    effect_count: usize,
    /// Reusable buffers, so that a turn does not allocate.
    pub(super) scratch_slides: Vec<SlideResult>,
    pub(super) scratch_cells: Cells,
}

#[derive(Clone, Debug)]
pub enum TileEvent {
    Slide(Box<SlideResult>),
    /// A new tile was placed.
    Place(CellId, Tile),
    /// A hook changed or cleared a cell.
    Set(CellId, Option<Tile>),
    /// A hook moved these tiles simultaneously.
    MoveTiles(Vec<TileMove>),
    /// The layout changed. The vector maps each old cell to the new cell that receives its tile.
    Reshape(Arc<Layout>, Vec<Option<CellId>>),
    Effect(Box<Effect>),
}

#[derive(Clone, Debug)]
pub struct TileMove {
    pub from: CellId,
    pub to: CellId,
    /// The tile that replaces the moved tile at its destination.
    pub result: Option<Tile>,
}

/// A visual or sound effect, which does not affect the game. The fields hold the mod's values unchanged.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    pub cell: Option<CellId>,
    pub text: Option<FieldValue>,
    pub color: Option<String>,
    pub burst: Option<bool>,
    pub shake: Option<bool>,
    pub sound: Option<String>,
}

impl TurnContext {
    pub fn new(position: Position) -> Self {
        Self { position, ..Self::default() }
    }

    /// Creates a context that records [`TileEvent`]s.
    pub fn with_event_log(position: Position) -> Self {
        Self { events: Some(Vec::new()), ..Self::new(position) }
    }

    /// Runs `query` and then restores the RNG, so that a query never changes later random results.
    pub fn with_saved_rng<T>(&mut self, query: impl FnOnce(&mut Self) -> T) -> T {
        let rng = self.position.rng.clone();
        let result = query(self);
        self.position.rng = rng;
        result
    }

    /// Like [`Self::with_saved_rng`], with a separate random sequence for each `key`.
    pub fn with_forked_rng<T>(&mut self, key: &[u8], query: impl FnOnce(&mut Self) -> T) -> T {
        self.with_saved_rng(|context| {
            context.position.rng = context.position.rng.fork(key);
            query(context)
        })
    }

    pub fn set_cell(&mut self, cell: CellId, tile: Option<Tile>) {
        if self.position.cells.get(cell) != tile {
            self.record_event(|| TileEvent::Set(cell, tile.clone()));
            self.position.cells.set(cell, tile);
        }
    }

    /// Places `tile` in `preferred_cell` if it is empty, or else in a random empty cell. Returns `None` if the board is
    /// full.
    pub fn place_tile(&mut self, base_layout: &Layout, tile: Tile, preferred_cell: Option<CellId>) -> Option<CellId> {
        let Position { cells, rng, custom_layout, .. } = &mut self.position;
        let layout = custom_layout.as_deref().unwrap_or(base_layout);
        let cell = preferred_cell.filter(|&cell| cells.is_empty(cell)).or_else(|| {
            let empty_count = cells.count_empty(layout) as u64;
            (empty_count > 0).then(|| cells.find_nth_empty(layout, rng.next_below(empty_count) as usize))
        })?;
        self.record_event(|| TileEvent::Place(cell, tile.clone()));
        self.position.cells.set(cell, Some(tile));
        self.spawn_count += 1;
        Some(cell)
    }

    /// Removes all source tiles before it sets any destination. On an error the board is unchanged.
    pub fn move_tiles(&mut self, mut tile_moves: Vec<TileMove>) -> Result<()> {
        let cells = &mut self.position.cells;
        let mut is_moved = vec![false; cells.cell_count()];
        for TileMove { from, to, .. } in &tile_moves {
            if cells.is_empty(*from) || (from != to && std::mem::replace(&mut is_moved[from.index()], true)) {
                bail!("cell {} has no tile to move", from.number());
            }
        }
        tile_moves.retain(|tile_move| tile_move.from != tile_move.to || tile_move.result.is_some());
        let tiles: Vec<_> =
            tile_moves.iter().map(|tile_move| tile_move.result.clone().or(cells.get(tile_move.from))).collect();
        for tile_move in &tile_moves {
            cells.set(tile_move.from, None);
        }
        for (tile_move, tile) in tile_moves.iter().zip(tiles) {
            cells.set(tile_move.to, tile);
        }
        self.record_event(|| TileEvent::MoveTiles(tile_moves));
        Ok(())
    }

    /// Changes the layout and remaps the tiles. `base_layout` is the layout of the rules.
    pub fn set_layout(&mut self, base_layout: &Arc<Layout>, new_layout: Layout) {
        let old_layout = self.position.custom_layout.as_ref().unwrap_or(base_layout);
        if old_layout.has_same_geometry(&new_layout) {
            return;
        }
        let cell_map: Vec<_> =
            (0..old_layout.cell_count()).map(|index| remap_cell(index, old_layout, &new_layout)).collect();
        let mut cells = Cells::new(&new_layout);
        for (cell, tile) in self.position.cells.tiles() {
            if let Some(new_cell) = cell_map[cell.index()] {
                cells.set(new_cell, Some(tile));
            }
        }
        let new_layout = Arc::new(new_layout);
        self.position.cells = cells;
        self.position.custom_layout =
            if base_layout.has_same_geometry(&new_layout) { None } else { Some(new_layout.clone()) };
        self.record_event(|| TileEvent::Reshape(new_layout, cell_map));
    }

    pub fn show_effect(&mut self, effect: Effect) {
        self.effect_count += 1;
        if self.effect_count <= MAX_EFFECTS_PER_TURN {
            self.record_event(|| TileEvent::Effect(Box::new(effect)));
        }
    }

    /// Retains the buffers of `slide_result` for the next slide.
    pub fn recycle_slide(&mut self, slide_result: SlideResult) {
        self.scratch_slides.push(slide_result);
    }

    /// Runs `hook` with [`Self::slide_cursor`] set to `cursor`.
    #[inline]
    pub(super) fn with_slide_cursor<T>(
        &mut self,
        cursor: (DirectionId, CellId),
        hook: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let previous_cursor = self.slide_cursor.replace(cursor);
        let result = hook(self);
        self.slide_cursor = previous_cursor;
        result
    }

    pub(super) fn clear_events(&mut self) {
        self.effect_count = 0;
        if let Some(events) = &mut self.events {
            events.clear();
        }
    }

    pub(super) fn record_event(&mut self, event: impl FnOnce() -> TileEvent) {
        if let Some(events) = &mut self.events {
            events.push(event());
        }
    }
}

/// Maps a cell by its x and y if both layouts are grids, and by its index otherwise.
fn remap_cell(index: usize, old_layout: &Layout, new_layout: &Layout) -> Option<CellId> {
    let is_free = |layout: &Layout| matches!(layout.kind, LayoutKind::Free(_));
    let x = index % old_layout.size.width;
    let y = index / old_layout.size.width;
    let index = if is_free(old_layout) || is_free(new_layout) {
        index
    } else if x < new_layout.size.width {
        y * new_layout.size.width + x
    } else {
        return None;
    };
    new_layout.find_cell(index as f64 + 1.0).filter(|&cell| !new_layout.is_wall(cell))
}
