use std::cell::{Cell, RefCell};
use std::ffi::c_void;

use super::budget::Budget;
use crate::common::Error;
use crate::engine::{Cells, Tile, TurnContext};

const MAX_BOARD_QUERIES: usize = 8;
const MAX_WARNINGS: usize = 8;

/// The state that the runtime shares with the host functions that Lua calls.
pub struct HostState {
    pub budget: Budget,
    /// The context of the running hook. No borrow of it may span a call into Lua.
    pub context: RefCell<TurnContext>,
    /// Counts the uses of `game`, `math.random` and `print`. A call that adds none depends only on its arguments.
    pub side_effect_count: Cell<u64>,
    /// The board queries of the running `win` or `lose` hook, or `None` outside of those.
    pub board_queries: RefCell<Option<Vec<BoardQuery>>>,
    pub is_cache_disabled: Cell<bool>,
    /// Set while a turn is replayed only for its animation.
    pub is_print_muted: Cell<bool>,
    /// Reports of code that runs, but probably not as its author expects.
    pub warnings: RefCell<Vec<Error>>,
    /// The only metatable that `game.state` accepts, so that a mod can store `game.board` there.
    pub board_metatable_address: *const c_void,
}

impl HostState {
    pub fn new(budget: Budget, board_metatable_address: *const c_void) -> Self {
        Self {
            budget,
            context: RefCell::default(),
            side_effect_count: Cell::default(),
            board_queries: RefCell::default(),
            is_cache_disabled: Cell::default(),
            is_print_muted: Cell::default(),
            warnings: RefCell::default(),
            board_metatable_address,
        }
    }

    pub fn record_side_effect(&self) {
        self.side_effect_count.update(|count| count + 1);
    }

    pub fn record_board_query(&self, query: BoardQuery) {
        if let Some(queries) = &mut *self.board_queries.borrow_mut()
            && queries.len() < MAX_BOARD_QUERIES
        {
            queries.push(query);
        }
    }

    /// Records `warning`, unless it is a duplicate.
    #[cold]
    pub fn add_warning(&self, warning: Error) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < MAX_WARNINGS && warnings.iter().all(|earlier| earlier.message != warning.message) {
            warnings.push(warning);
        }
    }
}

/// A call of `game:has` or `game:max`, with its result.
#[derive(Clone, PartialEq)]
pub enum BoardQuery {
    Has(Tile, bool),
    Max(f64),
}

impl BoardQuery {
    pub fn has_same_result(&self, cells: &Cells) -> bool {
        match self {
            Self::Has(tile, result) => cells.contains(tile) == *result,
            Self::Max(result) => cells.max_value() == *result,
        }
    }
}
