//! Deep expectimax over packed boards, for rules whose turn is a slide followed by one spawn in a random empty cell.

use std::hash::BuildHasher;

use super::SearchLimit;
use super::line_table::{LineTable, PackedLine, TileId};
use crate::engine::{CellId, Cells, DirectionId, Rules};

/// A node with a lower probability is not expanded.
const MIN_PROBABILITY: f32 = 0.000_3;
const NODES_PER_CLOCK_READ: u32 = 16;
const TRANSPOSITION_BITS: u32 = 15;

/// Caches the values of the chance nodes of one search.
pub struct TranspositionTable {
    slots: Vec<(u64, f32)>,
    /// The hasher is reseeded for each search, which invalidates all slots without clearing them.
    hasher: foldhash::fast::FixedState,
    search_count: u64,
}

impl Default for TranspositionTable {
    fn default() -> Self {
        Self {
            slots: vec![(0, 0.0); 1 << TRANSPOSITION_BITS],
            hasher: foldhash::fast::FixedState::default(),
            search_count: 0,
        }
    }
}

/// The cells of a line, padded with the first cell so that loops have a constant length.
#[derive(Clone, Copy)]
struct LineCells<const L: usize> {
    cells: [u8; L],
    mask: PackedLine,
}

/// A search on a board of at most `N` cells in lines of at most `L` cells. `N` must be a power of two.
pub struct Expectimax<'a, R, const N: usize, const L: usize> {
    rules: &'a R,
    lines: &'a mut LineTable,
    transpositions: &'a mut TranspositionTable,
    spawn_probabilities: &'a [(TileId, f32)],
    limit: SearchLimit<'a>,
    directions: Vec<Vec<LineCells<L>>>,
    axes: Vec<LineCells<L>>,
    /// One bit is set for each cell that is not a wall.
    open_cell_mask: u64,
    loss_value: f32,
    node_count: u32,
    is_stopped: bool,
}

impl<'a, R: Rules, const N: usize, const L: usize> Expectimax<'a, R, N, L> {
    pub fn new(
        rules: &'a R,
        lines: &'a mut LineTable,
        transpositions: &'a mut TranspositionTable,
        spawn_probabilities: &'a [(TileId, f32)],
        limit: SearchLimit<'a>,
    ) -> Self {
        let layout = &rules.config().layout;
        let pack_lines = |lines: &[Vec<CellId>]| lines.iter().map(|line| LineCells::new(line)).collect();
        transpositions.search_count += 1;
        transpositions.hasher = foldhash::fast::FixedState::with_seed(transpositions.search_count);
        Self {
            directions: layout.directions.iter().map(|direction| pack_lines(&direction.lines)).collect(),
            axes: pack_lines(&lines.axes),
            open_cell_mask: layout.open_cells().iter().fold(0, |mask, cell| mask | 1 << cell.0),
            loss_value: 0.0,
            node_count: 0,
            is_stopped: false,
            rules,
            lines,
            transpositions,
            spawn_probabilities,
            limit,
        }
    }

    /// Returns whether the model predicts a real turn from `before`. `after` holds the resulting cells and whether the
    /// game ended, or is `None` if the move was illegal.
    pub fn predicts_turn(&mut self, before: &Cells, direction: DirectionId, after: Option<(&Cells, bool)>) -> bool {
        let before = self.pack_board(before);
        let after_slide = self.slide(&before, direction.0.into());
        let Some((after, is_over)) = after else { return after_slide == before };
        let after = self.pack_board(after);
        let mut differences = (0..N).filter(|&cell| after_slide[cell] != after[cell]);
        let is_one_spawn =
            differences.next().is_some_and(|cell| after_slide[cell] == 0) && differences.next().is_none();
        after_slide != before
            && is_one_spawn
            && (!is_over || (0..self.directions.len()).all(|direction| self.slide(&after, direction) == after))
    }

    /// Searches by iterative deepening until the limit is reached. Returns `None` if no move changes the board.
    pub fn find_best_move(&mut self, cells: &Cells) -> Option<DirectionId> {
        let board = self.pack_board(cells);
        let root_value = self.evaluate_board(&board);
        self.loss_value = self.lines.loss_value(root_value);
        let moves = (0..self.directions.len()).filter(|&direction| self.slide(&board, direction) != board);
        let mut ranked: Vec<_> = moves.map(|direction| (DirectionId(direction as u8), 0.0)).collect();
        for depth in 0..self.limit.max_iterations {
            let mut evaluated_count = 0;
            for (direction, value) in &mut ranked {
                let after_slide = self.slide(&board, direction.0.into());
                let new_value = self.evaluate_chance_node(&after_slide, depth, 1.0);
                if self.is_stopped {
                    break;
                }
                *value = new_value;
                evaluated_count += 1;
            }
            // The previous best move is evaluated first, so the result of an interrupted iteration is still usable.
            ranked[..evaluated_count].sort_by(|a, b| b.1.total_cmp(&a.1));
            if self.is_stopped || ranked.len() <= 1 {
                break;
            }
        }
        ranked.first().map(|(direction, _)| *direction)
    }

    fn pack_board(&mut self, cells: &Cells) -> [TileId; N] {
        let mut board = [0; N];
        cells.tiles().for_each(|(cell, tile)| board[cell.index()] = self.lines.intern_tile(Some(&tile)));
        board
    }

    #[inline]
    fn slide(&mut self, board: &[TileId; N], direction: usize) -> [TileId; N] {
        let mut after_slide = *board;
        for line_cells in &self.directions[direction] {
            let line = self.lines.get_entry(self.rules, line_cells.read(board)).after_slide;
            // The reverse order makes the first cell overwrite the padding.
            (0..L).rev().for_each(|offset| {
                after_slide[usize::from(line_cells.cells[offset]) % N] = (line >> (8 * offset)) as TileId
            });
        }
        after_slide
    }

    #[inline]
    fn evaluate_board(&mut self, board: &[TileId; N]) -> f32 {
        self.axes.iter().map(|line_cells| self.lines.get_entry(self.rules, line_cells.read(board)).value).sum()
    }

    fn evaluate_max_node(&mut self, board: &[TileId; N], depth: usize, probability: f32) -> f32 {
        let mut best = None;
        for direction in 0..self.directions.len() {
            let after_slide = self.slide(board, direction);
            if after_slide != *board {
                let value = self.evaluate_chance_node(&after_slide, depth, probability);
                best = Some(best.map_or(value, |best| value.max(best)));
            }
        }
        best.unwrap_or(self.loss_value)
    }

    /// `depth` is the number of moves that remain to be searched.
    #[inline]
    fn evaluate_chance_node(&mut self, board: &[TileId; N], depth: usize, probability: f32) -> f32 {
        if depth == 0 || probability < MIN_PROBABILITY {
            self.evaluate_board(board)
        } else {
            self.average_over_spawns(board, depth, probability)
        }
    }

    fn average_over_spawns(&mut self, board: &[TileId; N], depth: usize, probability: f32) -> f32 {
        let key = self.transpositions.hasher.hash_one((board, depth));
        let slot = (key >> (64 - TRANSPOSITION_BITS)) as usize;
        if self.transpositions.slots[slot].0 == key {
            return self.transpositions.slots[slot].1;
        }
        self.node_count += 1;
        self.is_stopped =
            self.is_stopped || (self.node_count.is_multiple_of(NODES_PER_CLOCK_READ) && self.limit.is_reached());
        let mut empty_mask =
            self.open_cell_mask & (0..N).fold(0, |empty_mask, cell| empty_mask | u64::from(board[cell] == 0) << cell);
        if self.is_stopped || empty_mask == 0 {
            return self.evaluate_board(board);
        }
        let cell_probability = 1.0 / empty_mask.count_ones() as f32;
        let mut total = 0.0;
        while empty_mask != 0 {
            let mut next = *board;
            for &(tile, tile_probability) in self.spawn_probabilities {
                next[empty_mask.trailing_zeros() as usize] = tile;
                let child_probability = probability * cell_probability * tile_probability;
                total += tile_probability * self.evaluate_max_node(&next, depth - 1, child_probability);
            }
            empty_mask &= empty_mask - 1;
        }
        self.transpositions.slots[slot] = (key, total * cell_probability);
        total * cell_probability
    }
}

impl<const L: usize> LineCells<L> {
    fn new(line: &[CellId]) -> Self {
        let cells = std::array::from_fn(|offset| line.get(offset).unwrap_or(&line[0]).0 as u8);
        Self { cells, mask: PackedLine::MAX >> (64 - 8 * line.len()) }
    }

    #[inline]
    fn read<const N: usize>(&self, board: &[TileId; N]) -> PackedLine {
        (0..L)
            .fold(0, |line, offset| line | PackedLine::from(board[usize::from(self.cells[offset]) % N]) << (8 * offset))
            & self.mask
    }
}
