//! Boards, tiles, the slide, a turn and its history, for any [`Rules`]. This module uses no I/O, clock, Lua or graphics.

mod cells;
mod context;
mod game;
mod history;
mod history_entry;
mod input;
mod layout;
mod line_cache;
pub mod notation;
mod position;
mod replay_timeline;
mod rules;
mod slide;
mod slide_result;
mod state;
mod tile;
pub mod turn;

pub use cells::Cells;
pub use context::{Effect, TileEvent, TileMove, TurnContext};
pub use game::{Game, StartParameters};
pub use history::{History, HistoryPage};
pub use history_entry::{HistoryEntry, RulesRevision, RunLengthInputs, expand_inputs};
pub use input::{Input, Prompt, PromptChoice, TurnOutcome};
pub use layout::{CellId, Direction, DirectionId, Layout, LayoutKind, LayoutSpec, Shape};
pub use line_cache::LineCache;
pub use position::{EndMessage, GameRng, Position};
pub use replay_timeline::ReplayTimeline;
pub use rules::{Action, MergeResult, Rules, RulesConfig, SlideKind, Spawn};
pub use slide::{can_slide, slide};
pub use slide_result::{Merge, Shift, SlideResult};
pub use state::{StateKey, StateTable, StateValue};
pub use tile::{FieldValue, FiniteF64, Tile};
