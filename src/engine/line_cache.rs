//! Caches the results of the slide for short lines of numeric tiles. It contains no slide logic of its own.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::cells::{CellBits, NON_NUMERIC_BITS, PADDING_BITS};
use super::{CellId, Cells, SlideResult};

const MAX_LINE_LENGTH: usize = 5;
const MAX_LINE_COUNT: usize = 24;
const HASH_BITS: u32 = 16;

/// A cache is valid for one set of rules.
#[derive(Default)]
pub struct LineCache(RefCell<CacheTable>);

#[derive(Default)]
struct CacheTable {
    /// The entries are in insertion order, which keeps the frequent ones close together in memory.
    entries: Vec<CacheEntry>,
    /// Maps a line's hash to an index into `entries`. It is allocated on the first insertion.
    entry_indexes: Vec<u16>,
    /// The entry index for each line of the current slide.
    matched_indexes: [usize; MAX_LINE_COUNT],
}

#[derive(Clone, Copy)]
struct CacheEntry {
    before: LineBits,
    after: LineBits,
    points: f64,
    is_changed: bool,
}

/// The cells of a line, padded with [`PADDING_BITS`].
type LineBits = [CellBits; MAX_LINE_LENGTH];

impl LineCache {
    /// Returns whether the lines are within the size limits and the board has only numeric tiles.
    pub(super) fn is_cacheable(cells: &Cells, lines: &[Vec<CellId>]) -> bool {
        lines.len() <= MAX_LINE_COUNT
            && lines.iter().all(|line| line.len() <= MAX_LINE_LENGTH)
            && !cells.bits().contains(&NON_NUMERIC_BITS)
    }

    pub(super) fn read_lines(cells: &Cells, lines: &[Vec<CellId>]) -> SmallVec<LineBits, MAX_LINE_COUNT> {
        lines.iter().map(|line| read_line(cells, line)).collect()
    }

    /// Records that `slide_result` changed the lines from `before` to their contents in `after`.
    pub(super) fn insert(&self, lines: &[Vec<CellId>], before: &[LineBits], after: &Cells, slide_result: &SlideResult) {
        if !Self::is_cacheable(after, lines) {
            return;
        }
        let CacheTable { entries, entry_indexes: places, .. } = &mut *self.0.borrow_mut();
        places.resize(1 << HASH_BITS, 0);
        for (line, &before) in lines.iter().zip(before) {
            let points =
                slide_result.merges.iter().filter(|merge| line.contains(&merge.cell)).map(|merge| merge.points).sum();
            let after = read_line(after, line);
            let entry = CacheEntry { before, after, points, is_changed: before != after };
            let index = &mut places[hash_line(&before)];
            match entries.get_mut(usize::from(*index)).filter(|old| hash_line(&old.before) == hash_line(&before)) {
                Some(old) => *old = entry,
                None => {
                    *index = entries.len() as u16;
                    entries.push(entry);
                }
            }
        }
    }

    /// Slides `cells` if every line is cached. Returns whether they changed, and the points scored.
    #[inline]
    pub(super) fn apply_cached(&self, cells: &mut Cells, lines: &[Vec<CellId>]) -> Option<(bool, f64)> {
        let table = &mut *self.0.borrow_mut();
        for (line, matched_index) in lines.iter().zip(table.matched_indexes.get_mut(..lines.len())?) {
            let before = (line.len() <= MAX_LINE_LENGTH).then(|| read_line(cells, line))?;
            *matched_index = usize::from(*table.entry_indexes.get(hash_line(&before))?);
            table.entries.get(*matched_index).filter(|entry| !lines_differ(&entry.before, &before))?;
        }
        let (mut is_changed, mut points) = (false, 0.0);
        for (line, &matched_index) in lines.iter().zip(&table.matched_indexes) {
            let entry = &table.entries[matched_index];
            line.iter().zip(entry.after).for_each(|(cell, bits)| cells.bits_mut()[cell.index()] = bits);
            is_changed |= entry.is_changed;
            points += entry.points;
        }
        Some((is_changed, points))
    }
}

#[inline]
fn read_line(cells: &Cells, line: &[CellId]) -> LineBits {
    std::array::from_fn(|index| line.get(index).map_or(PADDING_BITS, |cell| cells.bits()[cell.index()]))
}

#[inline]
fn lines_differ(a: &LineBits, b: &LineBits) -> bool {
    a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a ^ b)) != 0
}

#[inline]
fn hash_line(line: &LineBits) -> usize {
    // Small integers differ only in their high bits, so each cell is rotated to a different bit offset.
    let mixed = line.iter().fold(0_u64, |mixed, bits| mixed.rotate_right(11) ^ bits);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize
}
