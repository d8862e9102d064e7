//! Caches the results of hooks whose calls were observed to have no side effects.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::sandbox::{BoardQuery, HostState};
use crate::common::Result;
use crate::engine::{EndMessage, FiniteF64, LineCache, MergeResult, Tile, TurnContext};

const MAX_CACHED_TILES: usize = 100_000;
const PAIR_CACHE_INDEX_BITS: u32 = 9;

#[derive(Default)]
pub struct HookCaches {
    pub merge: HookCache<Option<MergeResult>>,
    pub non_merging_pairs: NonMergingPairCache,
    pub merge_run: HookCache<Option<MergeResult>>,
    pub fixed: HookCache<bool>,
    pub win: EndConditionCache,
    pub lose: EndConditionCache,
    pub lines: LineCache,
}

/// Maps the tiles that a hook received to its result, for calls that used nothing else.
#[derive(Default)]
pub struct HookCache<T> {
    results: RefCell<HashMap<SmallVec<Tile, 2>, T>>,
    /// The total length of the keys.
    tile_count: Cell<usize>,
}

impl<T: Clone> HookCache<T> {
    #[inline]
    pub fn get_or_compute(&self, host: &HostState, tiles: &[Tile], call_hook: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(result) = self.results.borrow().get(tiles).filter(|_| !host.is_cache_disabled.get()) {
            return Ok(result.clone());
        }
        self.compute_and_insert(host, tiles, call_hook)
    }

    #[cold]
    fn compute_and_insert(&self, host: &HostState, tiles: &[Tile], call_hook: impl FnOnce() -> Result<T>) -> Result<T> {
        let side_effects_before = host.side_effect_count.get();
        let result = call_hook()?;
        if host.side_effect_count.get() == side_effects_before {
            let mut results = self.results.borrow_mut();
            if self.tile_count.replace(self.tile_count.get() + tiles.len()) > MAX_CACHED_TILES {
                self.tile_count.set(tiles.len());
                results.clear();
            }
            results.insert(tiles.into(), result.clone());
        }
        Ok(result)
    }
}

/// A direct-mapped cache of number pairs that do not merge. It answers most queries before the slower [`HookCache`].
pub struct NonMergingPairCache([Cell<Option<NumberPair>>; 1 << PAIR_CACHE_INDEX_BITS]);

type NumberPair = [FiniteF64; 2];

impl NonMergingPairCache {
    #[inline]
    pub fn contains(&self, pair: &[Tile]) -> bool {
        self.find_slot(pair).is_some_and(|(slot, numbers)| slot.get() == Some(numbers))
    }

    pub fn insert(&self, pair: &[Tile]) {
        if let Some((slot, numbers)) = self.find_slot(pair) {
            slot.set(Some(numbers));
        }
    }

    #[inline]
    fn find_slot(&self, pair: &[Tile]) -> Option<(&Cell<Option<NumberPair>>, NumberPair)> {
        let [Tile::Number(a), Tile::Number(b)] = *pair else { return None };
        let hash = (a.get().to_bits() >> 32 ^ b.get().to_bits() >> 44).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Some((&self.0[(hash >> (64 - PAIR_CACHE_INDEX_BITS)) as usize], [a, b]))
    }
}

impl Default for NonMergingPairCache {
    fn default() -> Self {
        Self([const { Cell::new(None) }; 1 << PAIR_CACHE_INDEX_BITS])
    }
}

/// Caches the last result of `win` or `lose`, if the call used only [`BoardQuery`]s. The result is valid for as long as
/// those queries have the same results.
#[derive(Default)]
pub struct EndConditionCache(RefCell<Option<(Vec<BoardQuery>, Option<EndMessage>)>>);

impl EndConditionCache {
    #[inline]
    pub fn get_or_compute(
        &self,
        host: &HostState,
        context: &mut TurnContext,
        call_hook: impl FnOnce(&mut TurnContext) -> Result<Option<EndMessage>>,
    ) -> Result<Option<EndMessage>> {
        // Only simulations need the speed, so a game with an event log makes every call.
        if context.events.is_none()
            && !host.is_cache_disabled.get()
            && let Some((queries, result)) = &*self.0.borrow()
            && queries.iter().all(|query| query.has_same_result(&context.position.cells))
        {
            return Ok(result.clone());
        }
        let side_effects_before = host.side_effect_count.get();
        let (mut query_buffer, _) = self.0.take().unwrap_or_default();
        query_buffer.clear();
        host.board_queries.replace(Some(query_buffer));
        let result = call_hook(context);
        let side_effect_count = host.side_effect_count.get() - side_effects_before;
        let queries = host.board_queries.take().filter(|queries| queries.len() as u64 == side_effect_count);
        self.0.replace(queries.zip(result.clone().ok()));
        result
    }
}
