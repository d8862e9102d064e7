//! The current game with its undo history, profile, ranking and replays. The window and `pipe` share it.

mod game_session;
mod pipe_response;
mod pipe_session;
mod position_info;
mod profile;
pub mod replays;
mod stack_key;
mod text_command;
mod timers;
mod tracked_game;
mod verification;

pub use game_session::{NavigationKind, NavigationResult, Session};
pub use pipe_session::PipeSession;
pub use position_info::PositionInfo;
pub use profile::PlayerProfile;
pub use stack_key::StackKey;
pub use text_command::TextCommand;
pub use timers::{Stopwatch, TickTimer};
pub use tracked_game::{ChangeSource, TrackedGame};
pub use verification::{GameSnapshot, find_best_score, verify_all};
