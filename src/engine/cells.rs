use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{CellId, FiniteF64, Layout, Tile};

/// The tiles on a board, with one entry for each cell, including walls.
///
/// Numeric tiles are stored as their bits, so that a numeric board is copied, compared and searched without branches.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Option<Tile>>", into = "Vec<Option<Tile>>")]
pub struct Cells {
    bits: Vec<CellBits>,
    /// The text and table tiles, indexed by cell. The vector is empty until the first one is set.
    non_numeric_tiles: Vec<Option<Tile>>,
}

/// The bits of a finite number, or one of the three NaN patterns below.
pub type CellBits = u64;
const EMPTY_BITS: CellBits = CellBits::MAX;
pub(super) const NON_NUMERIC_BITS: CellBits = CellBits::MAX - 1;
pub(super) const PADDING_BITS: CellBits = CellBits::MAX - 2;

impl Cells {
    pub fn new(layout: &Layout) -> Self {
        Self::with_cell_count(layout.cell_count())
    }

    pub fn with_cell_count(cell_count: usize) -> Self {
        Self { bits: vec![EMPTY_BITS; cell_count], non_numeric_tiles: Vec::new() }
    }

    pub fn cell_count(&self) -> usize {
        self.bits.len()
    }

    #[inline]
    pub fn get(&self, cell: CellId) -> Option<Tile> {
        match self.bits[cell.index()] {
            EMPTY_BITS => None,
            NON_NUMERIC_BITS => self.non_numeric_tiles[cell.index()].clone(),
            bits => Some(Tile::Number(FiniteF64::from_bits(bits))),
        }
    }

    #[inline]
    pub fn set(&mut self, cell: CellId, tile: Option<Tile>) {
        self.bits[cell.index()] = tile.as_ref().map_or(EMPTY_BITS, encode_tile);
        let other = tile.filter(|tile| !matches!(tile, Tile::Number(_)));
        if other.is_some() || !self.non_numeric_tiles.is_empty() {
            self.non_numeric_tiles.resize(self.bits.len(), None);
            self.non_numeric_tiles[cell.index()] = other;
        }
    }

    #[inline]
    pub fn is_empty(&self, cell: CellId) -> bool {
        self.bits[cell.index()] == EMPTY_BITS
    }

    /// Returns false if either cell is empty.
    #[inline]
    pub fn have_equal_tiles(&self, cell: CellId, other: CellId) -> bool {
        let cell = cell.index();
        let other = other.index();
        self.bits[cell] == self.bits[other]
            && self.bits[cell] != EMPTY_BITS
            && self.non_numeric_tiles.get(cell) == self.non_numeric_tiles.get(other)
    }

    /// Iterates over all cells in index order, including walls.
    pub fn iter(&self) -> impl Iterator<Item = (CellId, Option<Tile>)> {
        (0..self.cell_count() as u16).map(CellId).map(|cell| (cell, self.get(cell)))
    }

    #[inline]
    pub fn tiles(&self) -> impl Iterator<Item = (CellId, Tile)> {
        (0..self.cell_count() as u16).map(CellId).filter_map(|cell| Some((cell, self.get(cell)?)))
    }

    pub fn empty_cells<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = CellId> + 'a {
        layout.open_cells().iter().copied().filter(|&cell| self.is_empty(cell))
    }

    pub fn tile_count(&self) -> usize {
        self.bits.iter().filter(|&&cell_bits| cell_bits != EMPTY_BITS).count()
    }

    /// Counts the empty cells, excluding walls.
    pub fn count_empty(&self, layout: &Layout) -> usize {
        layout.open_cells().len() - self.tile_count()
    }

    /// A branchless equivalent of `empty_cells(layout).nth(skip_count)`. That cell must exist.
    pub(super) fn find_nth_empty(&self, layout: &Layout, skip_count: usize) -> CellId {
        let running_counts = layout.open_cells().iter().scan(0, |empty_count, &cell| {
            *empty_count += usize::from(self.is_empty(cell));
            Some(*empty_count)
        });
        layout.open_cells()[running_counts.filter(|&empty_count| empty_count <= skip_count).count()]
    }

    pub fn contains(&self, tile: &Tile) -> bool {
        match encode_tile(tile) {
            NON_NUMERIC_BITS => self.non_numeric_tiles.iter().flatten().any(|other| other == tile),
            cell_bits => self.bits.contains(&cell_bits),
        }
    }

    /// Returns the tile with the highest value.
    pub fn find_max_tile(&self) -> Option<Tile> {
        self.tiles().map(|(_, tile)| tile).max_by(|a, b| a.value().total_cmp(&b.value()))
    }

    /// Returns the highest tile value, or 0 on an empty board.
    pub fn max_value(&self) -> f64 {
        // The non-numeric bit patterns are NaNs, which `f64::max` ignores.
        let numbers = self.bits.iter().map(|&cell_bits| f64::from_bits(cell_bits));
        let highest = numbers.chain(self.non_numeric_tiles.iter().flatten().map(Tile::value)).fold(f64::NAN, f64::max);
        if highest.is_nan() { 0.0 } else { highest }
    }

    pub(super) fn bits(&self) -> &[CellBits] {
        &self.bits
    }

    /// The caller may only replace numbers and empty cells with numbers and empty cells.
    pub(super) fn bits_mut(&mut self) -> &mut [CellBits] {
        &mut self.bits
    }
}

fn encode_tile(tile: &Tile) -> CellBits {
    if let Tile::Number(number) = tile { number.get().to_bits() } else { NON_NUMERIC_BITS }
}

impl Clone for Cells {
    fn clone(&self) -> Self {
        Self { bits: self.bits.clone(), non_numeric_tiles: self.non_numeric_tiles.clone() }
    }

    /// Reuses the buffers, because every turn copies the board.
    fn clone_from(&mut self, source: &Self) {
        self.bits.clone_from(&source.bits);
        self.non_numeric_tiles.clone_from(&source.non_numeric_tiles);
    }
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        self.bits == other.bits && self.non_numeric_tiles.iter().flatten().eq(other.non_numeric_tiles.iter().flatten())
    }
}

impl Eq for Cells {}

impl Hash for Cells {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bits.hash(hasher);
        self.non_numeric_tiles.iter().flatten().for_each(|tile| tile.hash(hasher));
    }
}

impl From<Vec<Option<Tile>>> for Cells {
    fn from(tiles: Vec<Option<Tile>>) -> Self {
        let mut cells = Self::with_cell_count(tiles.len());
        tiles.into_iter().zip(0..=u16::MAX).for_each(|(tile, index)| cells.set(CellId(index), tile));
        cells
    }
}

impl From<Cells> for Vec<Option<Tile>> {
    fn from(cells: Cells) -> Self {
        cells.iter().map(|(_, tile)| tile).collect()
    }
}
