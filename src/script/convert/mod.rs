//! Converts between the engine's types and Lua tables.

mod appearance;
mod board;
mod moves;
mod prompt;
mod state;
mod state_reader;
mod tiles;

pub use appearance::{
    APPEARANCE_FIELDS, Appearance, HUD_FIELDS, HudEntry, HudValue, ImageCache, read_appearance, read_hud,
};
pub use board::{BOARD_FIELDS, DIRECTION_FIELDS, create_board_table, normalize_board_table, read_board};
pub use moves::{MoveTableBuilder, push_cell, push_cells};
pub use prompt::{CHOICE_FIELDS, PROMPT_FIELDS, read_prompt};
pub use state::StateTableCache;
pub use state_reader::StateKind;
pub use tiles::TileInterner;
