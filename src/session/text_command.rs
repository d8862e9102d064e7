//! The commands that `pipe` and the console share.

use crate::bail;
use crate::common::{Result, text};
use crate::engine::notation::{self, INPUT_VERBS};
use crate::engine::{Input, RulesConfig};

const SESSION_VERBS: [&str; 6] = ["show", "board", "new", "undo", "redo", "hint"];

#[derive(PartialEq)]
pub enum TextCommand<'a> {
    Input(Input),
    Show,
    /// Starts a game from the board with this text, which has not been parsed yet.
    Board(&'a str),
    NewGame {
        seed: Option<u64>,
    },
    Undo,
    Redo,
    Hint,
}

impl<'a> TextCommand<'a> {
    /// `verb` is case-sensitive, and `argument` must be trimmed.
    pub fn parse(config: &RulesConfig, verb: &str, argument: &'a str) -> Result<Self> {
        Ok(match (verb, argument) {
            _ if INPUT_VERBS.contains(&verb) => Self::Input(notation::parse_input(config, verb, argument)?),
            ("new", "") => Self::NewGame { seed: None },
            ("new", seed) if let Ok(seed) = seed.parse() => Self::NewGame { seed: Some(seed) },
            ("new", seed) => {
                bail!("`new` takes a whole number from 0 up as its seed, not `{}`", text::truncate(seed, 40))
            }
            ("board", board_text) => Self::Board(board_text),
            ("show", "") => Self::Show,
            ("undo", "") => Self::Undo,
            ("redo", "") => Self::Redo,
            ("hint", "") => Self::Hint,
            _ if SESSION_VERBS.contains(&verb) => bail!("`{verb}` takes no argument"),
            _ => bail!("{}", text::format_unknown_name("command", verb, INPUT_VERBS.iter().chain(&SESSION_VERBS))),
        })
    }
}
