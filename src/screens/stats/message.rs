//! The messages of the statistics screen and its tabs.

use crate::common::Date;
use crate::engine::StateTable;
use crate::model::DeleteRequest;
use crate::screens::replay::ViewerMode;
use crate::store::{GameId, GameRecord};
use crate::ui::{self, Message, Tab};

pub type Node = ui::Node<StatsMessage>;

pub enum StatsMessage {
    ShowTab(StatsTab),
    SortGames(SortOrder),
    ListMoreGames,
    OpenGame(Box<GameRecord>, ViewerMode),
    ResumeGame(GameId),
    ReplaceProfile(StateTable),
    /// Shows the month that contains this day.
    ShowMonth(Date),
    PlayDailyGame(Date),
    RequestDeletion(DeleteRequest),
    ConfirmDeletion,
    CancelDeletion,
}

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumIter)]
pub enum StatsTab {
    #[default]
    #[strum(to_string = "This game")]
    ThisGame,
    #[strum(to_string = "All games")]
    AllGames,
    Daily,
}

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumIter)]
pub enum SortOrder {
    #[default]
    Latest,
    #[strum(to_string = "Ten best")]
    Best,
    #[strum(to_string = "Fastest wins")]
    Fastest,
}

impl Message for StatsMessage {}
impl Tab for StatsTab {}
impl Tab for SortOrder {}
