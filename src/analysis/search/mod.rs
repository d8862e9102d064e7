//! Finds the best input in a position. [`Search`] is the entry point, and selects one of the algorithms for each turn.

mod bfs;
mod candidates;
mod dispatch;
mod evaluator;
mod expectimax;
mod forced_win;
mod limit;
mod line_table;
mod playout;
mod result;
mod sampled_expectimax;
mod slide_spawn_model;
mod tick_search;

pub use dispatch::{HINT_TIME, Search};
pub use limit::SearchLimit;
pub use playout::{INPUT_INTERVAL, PlayoutResult};
pub use result::{SearchResult, WinPrediction};
