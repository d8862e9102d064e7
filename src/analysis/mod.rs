//! Bots, search, simulation and review, for any [`Rules`](crate::engine::Rules). This module contains no rule of any mod.

mod bot;
pub mod legal_inputs;
mod review;
mod search;
mod simulate;

pub use bot::{Bot, BotStrategy};
pub use review::{MoveAnalysis, Review, review_game};
pub use search::{HINT_TIME, Search, SearchLimit, SearchResult};
pub use simulate::{PlayFailure, SimulationConfig, SimulationSummary, simulate};
