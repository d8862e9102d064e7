use schemars::JsonSchema;
use serde::Deserialize;
use strum::{EnumCount, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use super::Color;
use crate::common::Result;

/// A key of `[colors]`. Every color in the window has a role, except those of a mod's tiles.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    JsonSchema,
    EnumCount,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ColorRole {
    Background,
    Text,
    Title,
    Muted,
    Board,
    Cell,
    Score,
    ScoreLabel,
    ScoreText,
    Points,
    Button,
    ButtonHover,
    ButtonText,
    DisabledText,
    Panel,
    PanelHover,
    Accent,
    AccentText,
    Cursor,
    Glow,
    Win,
    WinText,
    Lose,
    LoseText,
    Error,
    ErrorText,
    Notice,
    NoticeText,
    Tile,
    TileDarkText,
    TileLightText,
    Border,
    Edge,
    Shine,
    Shadow,
}

impl ColorRole {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A color in a mod: either a literal, or a role that the theme resolves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColorRef {
    Fixed(Color),
    Themed(ColorRole),
}

impl ColorRef {
    pub fn parse(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(role) => Ok(Self::Themed(role)),
            Err(_) => Color::parse(text, ColorRole::iter().map(ColorRole::name)).map(Self::Fixed),
        }
    }
}
