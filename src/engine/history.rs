//! The undo history of a game. It stores positions and not inputs, so undo does not depend on rules that may change.

use std::collections::VecDeque;
use std::sync::Arc;

use super::HistoryEntry;
use crate::common::Result;

/// A page is full when its deltas exceed both this size and twice the size of its first entry.
const MIN_PAGE_BYTES: usize = 16 << 10;
const MAX_PAGE_ENTRIES: usize = 4096;
/// A move or its undo needs only the current entry and the previous one.
const DECODED_CACHE_CAPACITY: usize = 2;

/// Consecutive encoded entries. The first is complete, and each other is a delta against its predecessor.
#[derive(Clone, Debug)]
pub struct HistoryPage {
    /// The history index of the first entry.
    pub first_index: usize,
    pub entries: Vec<Arc<[u8]>>,
}

/// A sequence of entries in pages, of which only some may be loaded.
#[derive(Default)]
pub struct History {
    /// The pages are sorted by index, and may have gaps between them.
    loaded_pages: Vec<Arc<HistoryPage>>,
    entry_count: usize,
    /// The lowest index written since the last call of [`Self::take_dirty_pages`].
    first_dirty_index: Option<usize>,
    write_count: u64,
    decoded_cache: VecDeque<(usize, HistoryEntry)>,
}

impl HistoryPage {
    /// Returns the index after the last entry.
    pub fn end_index(&self) -> usize {
        self.first_index + self.entries.len()
    }

    pub fn contains(&self, index: usize) -> bool {
        (self.first_index..self.end_index()).contains(&index)
    }

    pub fn read_entry(&self, index: usize) -> Result<HistoryEntry> {
        let mut entry = HistoryEntry::default();
        for bytes in &self.entries[..=index - self.first_index] {
            entry.apply_delta(bytes)?;
        }
        Ok(entry)
    }

    fn is_full(&self) -> bool {
        let delta_bytes: usize = self.entries[1..].iter().map(|bytes| bytes.len()).sum();
        self.entries.len() >= MAX_PAGE_ENTRIES || delta_bytes > MIN_PAGE_BYTES.max(2 * self.entries[0].len())
    }
}

impl History {
    /// Creates a history with no page loaded.
    pub fn with_entry_count(entry_count: usize) -> Self {
        Self { entry_count, ..Self::default() }
    }

    pub fn entry_count(&self) -> usize {
        self.entry_count
    }

    /// Returns the number of calls of [`Self::write_entry`].
    pub fn write_count(&self) -> u64 {
        self.write_count
    }

    /// Returns the loaded pages in index order.
    pub fn loaded_pages(&self) -> &[Arc<HistoryPage>] {
        &self.loaded_pages
    }

    /// Returns `None` if the page that contains `index` is not loaded.
    pub fn read_entry(&mut self, index: usize) -> Result<Option<HistoryEntry>> {
        if let Some((_, entry)) = self.decoded_cache.iter().find(|(cached_index, _)| *cached_index == index) {
            return Ok(Some(entry.clone()));
        }
        let Some(page) = self.find_page(index) else { return Ok(None) };
        let entry = page.read_entry(index)?;
        self.cache_entry(index, entry.clone());
        Ok(Some(entry))
    }

    /// Stores `entry` at `index` and discards all later entries.
    pub fn write_entry(&mut self, index: usize, entry: &HistoryEntry) {
        self.loaded_pages.truncate(self.loaded_pages.partition_point(|page| page.first_index < index));
        if let Some(page) = self.loaded_pages.last_mut()
            && page.end_index() > index
        {
            let retained_count = index - page.first_index;
            Arc::make_mut(page).entries.truncate(retained_count);
        }
        self.decoded_cache.retain(|(cached_index, _)| *cached_index < index);

        let can_append = self.loaded_pages.last().is_some_and(|page| page.end_index() == index && !page.is_full());
        let previous = if can_append { self.read_entry(index - 1).ok().flatten() } else { None };
        match (previous, self.loaded_pages.last_mut()) {
            (Some(previous), Some(page)) => Arc::make_mut(page).entries.push(entry.encode_delta(&previous).into()),
            _ => self.loaded_pages.push(Arc::new(HistoryPage {
                first_index: index,
                entries: vec![entry.encode_delta(&HistoryEntry::default()).into()],
            })),
        }
        self.cache_entry(index, entry.clone());
        self.entry_count = index + 1;
        self.write_count += 1;
        self.first_dirty_index = Some(self.first_dirty_index.map_or(index, |dirty_index| dirty_index.min(index)));
    }

    /// Returns the lowest index written since the last call, and the pages that contain, follow or end at that index.
    pub fn take_dirty_pages(&mut self) -> Option<(usize, Vec<Arc<HistoryPage>>)> {
        let first_dirty_index = self.first_dirty_index.take()?;
        Some((
            first_dirty_index,
            self.loaded_pages[self.loaded_pages.partition_point(|page| page.end_index() < first_dirty_index)..]
                .to_vec(),
        ))
    }

    /// Inserts a page loaded from storage, unless it overlaps a loaded page or extends past the last entry.
    pub fn insert_page(&mut self, page: Arc<HistoryPage>) {
        let overlaps = self
            .loaded_pages
            .iter()
            .any(|loaded| loaded.first_index < page.end_index() && page.first_index < loaded.end_index());
        if !overlaps && page.end_index() <= self.entry_count {
            self.loaded_pages
                .insert(self.loaded_pages.partition_point(|loaded| loaded.first_index < page.first_index), page);
        }
    }

    /// Unloads all pages except the one that contains `index` and its two neighbors.
    pub fn evict_distant_pages(&mut self, index: usize) {
        if let Some(page) = self.find_page(index).cloned() {
            self.loaded_pages
                .retain(|loaded| loaded.end_index() >= page.first_index && loaded.first_index <= page.end_index());
        }
    }

    fn find_page(&self, index: usize) -> Option<&Arc<HistoryPage>> {
        self.loaded_pages
            .get(self.loaded_pages.partition_point(|page| page.end_index() <= index))
            .filter(|page| page.contains(index))
    }

    fn cache_entry(&mut self, index: usize, entry: HistoryEntry) {
        self.decoded_cache.truncate(DECODED_CACHE_CAPACITY - 1);
        self.decoded_cache.push_front((index, entry));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Position, StateKey, StateValue};

    const TEXT_BYTES: usize = MIN_PAGE_BYTES * 3 / 5;

    fn create_small_entry(index: usize) -> HistoryEntry {
        HistoryEntry {
            position: Position { move_count: index as u64, ..Position::default() },
            ..HistoryEntry::default()
        }
    }

    fn set_text(entry: &mut HistoryEntry, key: i64, text: Vec<u8>) {
        entry.position.state.set(StateKey::Index(key), Some(StateValue::Text(text.into())));
    }

    /// Every third entry is small, and the two after it exceed `MIN_PAGE_BYTES`, so each page holds three entries.
    fn create_large_entry(index: usize) -> HistoryEntry {
        let mut entry = create_small_entry(index);
        let text_bytes = if index.is_multiple_of(3) { 1 } else { TEXT_BYTES };
        set_text(&mut entry, 1, vec![index as u8; text_bytes]);
        entry
    }

    fn build_history(entry_count: usize, create_entry: impl Fn(usize) -> HistoryEntry) -> History {
        let mut history = History::default();
        (0..entry_count).for_each(|index| history.write_entry(index, &create_entry(index)));
        history
    }

    fn list_first_indexes(pages: &[Arc<HistoryPage>]) -> Vec<usize> {
        pages.iter().map(|page| page.first_index).collect()
    }

    #[test]
    fn a_page_ends_at_the_entry_limit() {
        let history = build_history(MAX_PAGE_ENTRIES + 1, |_| HistoryEntry::default());
        assert_eq!(list_first_indexes(history.loaded_pages()), [0, MAX_PAGE_ENTRIES]);
    }

    #[test]
    fn a_page_ends_at_the_byte_limit() {
        assert_eq!(list_first_indexes(build_history(7, create_large_entry).loaded_pages()), [0, 3, 6]);
    }

    #[test]
    fn a_large_first_entry_raises_the_byte_limit() {
        let history = build_history(7, |index| {
            let mut entry = create_large_entry(index);
            set_text(&mut entry, 2, vec![0; 10 * TEXT_BYTES]);
            entry
        });
        assert_eq!(list_first_indexes(history.loaded_pages()), [0]);
    }

    #[test]
    fn every_entry_reads_back_across_pages() {
        let mut history = build_history(10, create_large_entry);
        for index in 0..10 {
            assert_eq!(history.read_entry(index), Ok(Some(create_large_entry(index))));
        }
    }

    #[test]
    fn a_write_discards_later_entries() {
        let mut history = build_history(10, create_large_entry);
        history.write_entry(4, &create_small_entry(4));
        assert_eq!(history.entry_count(), 5);
        assert_eq!(history.read_entry(5), Ok(None));
        assert_eq!(history.read_entry(9), Ok(None));
    }

    #[test]
    fn a_write_replaces_the_entry_in_its_page() {
        let mut history = build_history(10, create_large_entry);
        history.write_entry(4, &create_small_entry(40));
        assert_eq!(history.loaded_pages()[1].read_entry(4), Ok(create_small_entry(40)));
    }

    #[test]
    fn a_write_after_an_unloaded_page_starts_a_complete_page() {
        let mut history = History::with_entry_count(5);
        history.write_entry(5, &create_large_entry(5));
        assert_eq!(history.loaded_pages()[0].read_entry(5), Ok(create_large_entry(5)));
    }

    #[test]
    fn dirty_pages_start_at_the_lowest_written_index() {
        let mut history = build_history(10, create_large_entry);
        history.take_dirty_pages();
        (4..8).for_each(|index| history.write_entry(index, &create_large_entry(index)));
        let (first_dirty_index, pages) = history.take_dirty_pages().unwrap();
        assert_eq!(first_dirty_index, 4);
        assert_eq!(list_first_indexes(&pages), [3, 6]);
    }

    #[test]
    fn dirty_pages_are_returned_once() {
        let mut history = build_history(1, create_small_entry);
        assert!(history.take_dirty_pages().is_some());
        assert!(history.take_dirty_pages().is_none());
    }

    #[test]
    fn eviction_retains_the_neighboring_pages() {
        let mut history = build_history(15, create_large_entry);
        history.evict_distant_pages(7);
        assert_eq!(list_first_indexes(history.loaded_pages()), [3, 6, 9]);
    }

    #[test]
    fn an_evicted_entry_is_readable_after_its_page_is_inserted() {
        let mut history = build_history(15, create_large_entry);
        let first_page = history.loaded_pages()[0].clone();
        history.evict_distant_pages(14);
        assert_eq!(history.read_entry(1), Ok(None));
        history.insert_page(first_page);
        assert_eq!(history.read_entry(1), Ok(Some(create_large_entry(1))));
    }

    #[test]
    fn a_page_that_overlaps_a_loaded_page_is_not_inserted() {
        let mut history = build_history(6, create_large_entry);
        history.insert_page(history.loaded_pages()[1].clone());
        assert_eq!(list_first_indexes(history.loaded_pages()), [0, 3]);
    }

    #[test]
    fn a_page_past_the_last_entry_is_not_inserted() {
        let mut history = build_history(9, create_large_entry);
        let outdated_page = history.loaded_pages()[2].clone();
        history.write_entry(1, &create_small_entry(1));
        history.insert_page(outdated_page);
        assert_eq!(list_first_indexes(history.loaded_pages()), [0]);
    }
}
