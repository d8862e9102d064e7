//! Caches the slide result and the heuristic value of each line of tiles.

use foldhash::HashMap;

use crate::engine::{self, CellId, Cells, DirectionId, Layout, Position, Rules, Tile, TurnContext};

/// The number of cells that fit in a [`PackedLine`].
const MAX_LINE_LENGTH: usize = 8;
const CACHE_BITS: u32 = 16;

const LOSS_PENALTY_PER_LINE: f32 = 150_000.0;

/// The identifier of an interned tile. 0 is an empty cell.
pub type TileId = u8;
/// One [`TileId`] per byte, with the front cell in the lowest byte.
pub type PackedLine = u64;

#[derive(Clone, Copy)]
pub struct LineEntry {
    line: PackedLine,
    pub after_slide: PackedLine,
    pub value: f32,
}

pub struct LineTable {
    /// The lines of the board without their reversals, split into pieces of at most [`MAX_LINE_LENGTH`] cells.
    pub axes: Vec<Vec<CellId>>,
    /// False after a slide has failed or the tile ids have run out. [`LineEntry::after_slide`] is then unreliable.
    pub is_exact: bool,
    tile_ids: HashMap<Tile, TileId>,
    tiles: Vec<Tile>,
    /// For each entry of `tiles`, whether it merges with no interned tile.
    is_unmergeable: Vec<bool>,
    weights: &'static Weights,
    /// The smallest positive tile value so far, which defines rank 1.
    min_tile_value: f64,
    cache: Box<[LineEntry; 1 << CACHE_BITS]>,
    /// An empty board on which the real slide is run, along its longest line `scratch_line`.
    scratch_context: TurnContext,
    scratch_line: (DirectionId, Vec<CellId>),
}

const EMPTY_ENTRY: LineEntry = LineEntry { line: PackedLine::MAX, after_slide: 0, value: 0.0 };

impl LineTable {
    pub fn new(layout: &Layout, weights: &'static Weights) -> Self {
        let all_lines =
            || layout.direction_ids().flat_map(|id| layout.direction(id).lines.iter().map(move |line| (id, line)));
        let normalize_orientation = |line: &Vec<CellId>| line.clone().min(line.iter().rev().copied().collect());
        let mut unique_lines: Vec<_> = all_lines().map(|(_, line)| normalize_orientation(line)).collect();
        unique_lines.sort();
        unique_lines.dedup();
        // Pieces share their end cells, so that every pair of neighbors is in one piece.
        let split_line = |line: &Vec<CellId>| {
            let starts = (0..line.len().max(2) - 1).step_by(MAX_LINE_LENGTH - 1);
            starts.map(|start| line[start..line.len().min(start + MAX_LINE_LENGTH)].to_vec()).collect::<Vec<_>>()
        };
        let longest = all_lines()
            .max_by_key(|(_, line)| line.len())
            .map(|(id, line)| (id, line.iter().copied().take(MAX_LINE_LENGTH).collect()));
        Self {
            axes: unique_lines.iter().flat_map(split_line).collect(),
            is_exact: true,
            tile_ids: HashMap::default(),
            tiles: Vec::new(),
            is_unmergeable: Vec::new(),
            weights,
            min_tile_value: f64::INFINITY,
            cache: vec![EMPTY_ENTRY; 1 << CACHE_BITS]
                .try_into()
                .unwrap_or_else(|_| unreachable!("the vector has the length of the array")),
            scratch_context: TurnContext::new(Position::empty(layout, 0)),
            scratch_line: longest.unwrap_or_default(),
        }
    }

    /// Must be called before each search. It may invalidate all tile ids.
    pub fn prepare(&mut self, position: &Position) {
        let values = position.cells.tiles().map(|(_, tile)| tile.value()).filter(|value| *value > 0.0);
        let min_value = values.fold(self.min_tile_value, f64::min);
        if min_value < self.min_tile_value || self.tiles.len() > 200 {
            self.min_tile_value = min_value;
            self.tile_ids.clear();
            self.tiles.clear();
            self.is_unmergeable.clear();
            self.cache.fill(EMPTY_ENTRY);
        }
        self.scratch_context.position.state = position.state.clone();
        self.scratch_context.position.profile = position.profile.clone();
        self.scratch_context.position.custom_layout = position.custom_layout.clone();
    }

    pub fn intern_tile(&mut self, tile: Option<&Tile>) -> TileId {
        let Some(tile) = tile else { return 0 };
        if let Some(&id) = self.tile_ids.get(tile) {
            return id;
        }
        if self.tiles.len() == usize::from(TileId::MAX - 1) {
            self.is_exact = false;
            return TileId::MAX - 1;
        }
        self.tiles.push(tile.clone());
        *self.tile_ids.entry(tile.clone()).or_insert(self.tiles.len() as TileId)
    }

    #[inline]
    pub fn get_entry(&mut self, rules: &impl Rules, line: PackedLine) -> LineEntry {
        let slot = (line.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS)) as usize;
        if self.cache[slot].line != line {
            self.cache[slot] = self.compute_entry(rules, line);
        }
        self.cache[slot]
    }

    pub fn evaluate_board(&mut self, rules: &impl Rules, cells: &Cells) -> f32 {
        let ids: smallvec::SmallVec<TileId, 64> =
            cells.iter().map(|(_, tile)| self.intern_tile(tile.as_ref())).collect();
        let mut total = 0.0;
        for axis in 0..self.axes.len() {
            let line =
                self.axes[axis].iter().rev().fold(0, |line, cell| line << 8 | PackedLine::from(ids[cell.index()]));
            total += self.get_entry(rules, line).value;
        }
        total
    }

    /// Returns the value of a lost game for a search whose root has `root_value`.
    pub fn loss_value(&self, root_value: f32) -> f32 {
        root_value - LOSS_PENALTY_PER_LINE * self.axes.len() as f32
    }

    #[cold]
    fn compute_entry(&mut self, rules: &impl Rules, line: PackedLine) -> LineEntry {
        self.update_unmergeable_tiles(rules);
        let (direction, cells) = self.scratch_line.clone();
        let tiles: Vec<Option<Tile>> = line.to_le_bytes()[..cells.len()]
            .iter()
            .map(|id| id.checked_sub(1).map(|index| self.tiles[usize::from(index)].clone()))
            .collect();
        cells.iter().zip(&tiles).for_each(|(&cell, tile)| self.scratch_context.position.cells.set(cell, tile.clone()));
        self.scratch_context.position.score = engine::FiniteF64::default();
        let slide = engine::slide(rules, &mut self.scratch_context, direction);
        self.is_exact &= slide.is_ok();
        let merged_count = slide.map_or(0, |slide_result| {
            let consumed_count = slide_result.merges.iter().map(|merge| merge.source_tiles.len()).sum();
            self.scratch_context.recycle_slide(slide_result);
            consumed_count
        });
        let after_slide = cells.iter().rev().fold(0, |after_slide, &cell| {
            let tile = self.scratch_context.position.cells.get(cell);
            self.scratch_context.position.cells.set(cell, None);
            after_slide << 8 | PackedLine::from(self.intern_tile(tile.as_ref()))
        });
        let rank = |tile: &Option<Tile>| {
            tile.as_ref().map(|tile| (1.0 + (tile.value() / self.min_tile_value).log2()).max(0.0) as f32)
        };
        let unmergeable_count =
            line.to_le_bytes().iter().filter(|&&id| id > 0 && self.is_unmergeable[usize::from(id) - 1]).count();
        LineEntry {
            line,
            after_slide,
            value: self.weights.evaluate_line(
                &tiles.iter().map(rank).collect::<Vec<_>>(),
                merged_count,
                unmergeable_count,
            ),
        }
    }

    /// Tests each newly interned tile against all others to update `is_unmergeable`.
    fn update_unmergeable_tiles(&mut self, rules: &impl Rules) {
        let tested_count = self.is_unmergeable.len();
        // The hooks expect a slide cursor, as in a real slide.
        self.scratch_context.slide_cursor = self.scratch_line.1.first().map(|cell| (self.scratch_line.0, *cell));
        self.is_unmergeable.resize(self.tiles.len(), true);
        for (new_index, tile) in self.tiles.iter().enumerate().skip(tested_count) {
            // A fixed tile is exempt, because the tiles that merge with it may never stay on the board to be interned.
            self.is_unmergeable[new_index] &= rules.fixed(&mut self.scratch_context, tile) == Ok(false);
            for (index, other) in self.tiles[..=new_index].iter().enumerate() {
                let runs = [&[tile, other][..], &[other, tile], &[tile; 4]];
                let mut merges = |run: &&[&Tile]| {
                    let run: Vec<Tile> = run.iter().copied().cloned().collect();
                    rules.merge(&mut self.scratch_context, &run).is_ok_and(|merged| merged.is_some())
                };
                if (self.is_unmergeable[new_index] || self.is_unmergeable[index])
                    && runs[..if index == new_index { 3 } else { 2 }].iter().any(&mut merges)
                {
                    self.is_unmergeable[new_index] = false;
                    self.is_unmergeable[index] = false;
                }
            }
        }
    }
}

const MONOTONICITY_POWER: i32 = 4;
const SUM_POWER: f32 = 3.5;

pub struct Weights {
    /// The bonus for each empty cell.
    empty: f32,
    /// The bonus for each tile that a slide would merge.
    merge: f32,
    /// The penalty for ranks that both rise and fall along the line.
    monotonicity: f32,
    /// The penalty for the sum of the ranks, which favors merging high tiles.
    sum: f32,
    /// The penalty for each tile that merges with no other.
    unmergeable: f32,
}

/// The weights for a deep search, which can keep the board monotonic. They are Robert Xiao's, from 2048-ai.
pub const DEEP_WEIGHTS: Weights =
    Weights { empty: 270.0, merge: 700.0, monotonicity: 47.0, sum: 11.0, unmergeable: 0.0 };

/// The weights for a shallow search, or for rules that disturb the tile order. They were the best of eight sets on six
/// bundled mods.
pub const SHALLOW_WEIGHTS: Weights =
    Weights { empty: 270.0, merge: 120.0, monotonicity: 2.0, sum: 0.0, unmergeable: 8000.0 };

impl Weights {
    /// `ranks` has `None` for an empty cell.
    fn evaluate_line(&self, ranks: &[Option<f32>], merged_count: usize, unmergeable_count: usize) -> f32 {
        let weigh_rank = |rank: Option<f32>| rank.unwrap_or(0.0).powi(MONOTONICITY_POWER);
        let differences = || ranks.windows(2).map(|pair| weigh_rank(pair[1]) - weigh_rank(pair[0]));
        let non_monotonicity = f32::min(
            differences().map(|difference| difference.max(0.0)).sum(),
            differences().map(|difference| (-difference).max(0.0)).sum(),
        );
        let rank_sum: f32 = ranks.iter().flatten().map(|rank| rank.powf(SUM_POWER)).sum();
        let empty_count = ranks.iter().filter(|rank| rank.is_none()).count();
        self.empty * empty_count as f32 + self.merge * merged_count as f32
            - self.monotonicity * non_monotonicity
            - self.sum * rank_sum
            - self.unmergeable * unmergeable_count as f32
    }
}
