use schemars::JsonSchema;
use serde::Deserialize;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use crate::common::text::capitalize;
use crate::input::KeyChord;

/// An application command that can be bound to keys. Each is a key of `[keys]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema, EnumIter, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Command {
    Left,
    Right,
    Up,
    Down,
    #[serde(alias = "up-left")]
    UpLeft,
    #[serde(alias = "up-right")]
    UpRight,
    #[serde(alias = "down-left")]
    DownLeft,
    #[serde(alias = "down-right")]
    DownRight,
    Undo,
    Redo,
    NewGame,
    Pause,
    Hint,
    Autoplay,
    Faster,
    Slower,
    TakeBack,
    Review,
    Share,
    Picker,
    Search,
    Stats,
    Settings,
    Help,
    Export,
    Console,
    Sheet,
    Sound,
    CursorLeft,
    CursorRight,
    CursorUp,
    CursorDown,
    Next,
    Previous,
    Select,
    Back,
    Fullscreen,
    Quit,
}

impl Command {
    /// Returns the key in `[keys]`, such as `new_game`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Returns the label that the window shows.
    pub fn title(self) -> String {
        capitalize(match self {
            Self::TakeBack => "take back autoplay",
            Self::Picker => "mods",
            Self::Search => "search mods",
            Self::Stats => "statistics",
            Self::Export => "export replay",
            Self::Sheet => "theme sheet",
            Self::Fullscreen => "full screen",
            _ => self.name(),
        })
    }

    /// Returns whether the command only controls the board cursor and the focus in menus.
    pub fn is_cursor_command(self) -> bool {
        (Self::CursorLeft..=Self::Back).contains(&self)
    }

    /// Returns the layout direction of a move command, such as `up-left`, or `None` for any other command.
    pub fn direction_name(self) -> Option<String> {
        (self <= Self::DownRight).then(|| self.name().replace('_', "-"))
    }

    /// Returns the move command for the layout direction `direction`.
    pub fn from_direction_name(direction: &str) -> Option<Self> {
        Self::iter().find(|command| command.direction_name().as_deref() == Some(direction))
    }

    /// Returns the `[x, y]` direction in which the command moves the cursor or the focus. Y points down.
    pub fn direction_vector(self) -> Option<[f32; 2]> {
        match self {
            Self::Left | Self::CursorLeft => Some([-1.0, 0.0]),
            Self::Right | Self::CursorRight => Some([1.0, 0.0]),
            Self::Up | Self::CursorUp => Some([0.0, -1.0]),
            Self::Down | Self::CursorDown => Some([0.0, 1.0]),
            _ => None,
        }
    }

    /// Returns whether the command's keys take priority over a mod's default keys, so that the user can always leave.
    pub fn is_reserved(self) -> bool {
        matches!(self, Self::Quit | Self::Back | Self::Picker | Self::Fullscreen)
    }

    /// Returns the command that `key` is bound to by default.
    pub fn from_default_key(key: &KeyChord) -> Option<Self> {
        Self::iter().find(|command| command.default_keys().contains(key))
    }

    /// Returns whether key auto-repeat triggers the command again.
    pub fn is_repeatable(self) -> bool {
        self.direction_vector().is_some() || matches!(self, Self::Undo | Self::Redo | Self::Next | Self::Previous)
    }

    pub(super) fn default_keys(self) -> Vec<KeyChord> {
        let keys = match self {
            Self::Left => "left a h numpad4",
            Self::Right => "right d l numpad6",
            Self::Up => "up w k numpad8",
            Self::Down => "down s j numpad2",
            Self::UpLeft => "q numpad7",
            Self::UpRight => "e numpad9",
            Self::DownLeft => "z numpad1",
            Self::DownRight => "c numpad3",
            Self::Undo => "u ctrl+z",
            Self::Redo => "ctrl+y ctrl+shift+z",
            Self::NewGame => "n r",
            Self::Pause => "p",
            Self::Hint => "i",
            Self::Autoplay => "ctrl+p",
            Self::Faster => "+ =",
            Self::Slower => "-",
            Self::TakeBack => "ctrl+u",
            Self::Review => "ctrl+r v",
            Self::Share => "ctrl+c",
            Self::Picker => "m",
            Self::Search => "ctrl+f /",
            Self::Stats => "t",
            Self::Settings => "ctrl+, o",
            Self::Help => "? f1",
            Self::Export => "ctrl+e",
            Self::Console => "f12",
            Self::Sheet => "f9",
            Self::Sound => "ctrl+m",
            Self::CursorLeft => "shift+left",
            Self::CursorRight => "shift+right",
            Self::CursorUp => "shift+up",
            Self::CursorDown => "shift+down",
            Self::Next => "tab",
            Self::Previous => "shift+tab",
            Self::Select => "enter space",
            Self::Back => "escape",
            Self::Fullscreen => "f11",
            Self::Quit => "ctrl+q",
        };
        keys.split(' ').map(|key| key.parse().expect("the default keys are valid")).collect()
    }
}
