//! The playback and the review of a played game.

mod player;
mod replay_screen;
mod review_graph;
mod review_screen;

pub use player::{LoadedReplay, ViewerMode};
pub use replay_screen::open_replay_screen;
