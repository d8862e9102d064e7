//! The parts of views that several screens share.

mod banner;
mod board_painter;
mod board_widget;
mod button_spec;
mod effects;
mod header;
mod icons;
mod menu;
mod message_overlay;
mod play_area;
pub mod play_message;
mod preview_cards;
mod prompt;

pub use banner::{Banner, LOSS_STYLE, WIN_STYLE};
pub use board_painter::BoardPainter;
pub use board_widget::BoardWidget;
pub use button_spec::ButtonSpec;
pub use effects::{CONFETTI_DURATION, build_confetti};
pub use header::{build_text_box, build_tile};
pub use icons::Icon;
pub use message_overlay::{Dismiss, build_message_card, build_message_overlay};
pub use play_area::PlayArea;
pub use preview_cards::{CardText, build_mod_card, build_theme_card};
pub use prompt::build_board_with_prompt;
