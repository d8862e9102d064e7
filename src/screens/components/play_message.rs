//! The messages of the screens that show a board: the game, a replay and a review.

use super::menu::MenuScreen;
use crate::engine::CellId;
use crate::ui::{self, Message};

pub type Node = ui::Node<PlayMessage>;

pub enum PlayMessage {
    ClickCell(CellId),
    /// Selects a choice of the mod's prompt, counted from 1.
    SelectChoice(u8),
    /// Moves to this fraction of the timeline.
    Seek(f32),
    OpenMenu(MenuScreen),
}

impl Message for PlayMessage {}
