//! Converts a position to tile visuals, HUD entries, effects and sounds.

mod active_effect;
mod game_view;
pub mod sounds;
mod tile_visuals;
mod view_builder;

pub use active_effect::ActiveEffect;
pub use game_view::GameView;
pub use sounds::{Sound, SoundSource};
pub use tile_visuals::{resolve_floor_visual, resolve_tile_visual};
pub use view_builder::{HudBox, PromptView, ViewBuilder};
