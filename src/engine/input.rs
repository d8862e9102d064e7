//! The inputs of a turn, its outcome, and the prompts that request an input.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{CellId, DirectionId, EndMessage, StateTable, Tile};

/// Saves store the variant index and the variant name, so add new variants at the end and rename none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    Move(DirectionId),
    /// Only the slide, without `allow` and without a spawn.
    Slide(DirectionId),
    Tick,
    Click(CellId),
    /// An action, identified by name so that it stays valid when the list of actions is edited.
    Act(Arc<str>),
    /// The 1-based number of a choice in the prompt.
    Choose(u8),
    /// The host replaces `game.profile` with the player's profile, which has changed outside this game.
    SyncProfile(StateTable),
}

impl Input {
    /// Returns false for the inputs that are appended to the previous history entry and are not reviewed.
    pub fn is_from_player(&self) -> bool {
        !matches!(self, Self::Tick | Self::SyncProfile(_))
    }

    /// Returns the direction of a [`Self::Move`].
    pub fn direction(&self) -> Option<DirectionId> {
        if let Self::Move(direction) = self { Some(*direction) } else { None }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TurnOutcome {
    /// False for a rejected input, such as an illegal move or any input after the game is over.
    pub is_accepted: bool,
    /// The win message, only in the turn that wins the game.
    pub win: Option<EndMessage>,
    pub next_tick_delay: Option<Duration>,
}

/// A question that the player must answer before any other input is accepted.
#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub title: String,
    pub text: Option<String>,
    /// At least one choice is enabled.
    pub choices: Vec<PromptChoice>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PromptChoice {
    pub label: String,
    pub text: Option<String>,
    pub tile: Option<Tile>,
    pub is_enabled: bool,
}

impl Prompt {
    /// Returns the 1-based numbers of the enabled choices.
    pub fn enabled_numbers(&self) -> impl Iterator<Item = u8> {
        (1..).zip(&self.choices).filter(|(_, choice)| choice.is_enabled).map(|(number, _)| number)
    }
}
