//! The colors, box styles and text styles of nodes.

use super::Scale;
use crate::media::{Color, ColorRole, Fill};
use crate::render::{FontRole, TextAlign, TextRun};
use crate::settings::Theme;

/// Wrapped text that does not fit at this fraction of its font size is truncated.
const MIN_WRAPPED_TEXT_SCALE: f32 = 0.72;

/// A color or gradient that is resolved against the theme at paint time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Paint {
    Themed(ColorRole),
    /// A theme color whose opacity is multiplied by the given factor.
    Translucent(ColorRole, f32),
    Fixed(Color),
}

#[derive(Clone, Copy, Default)]
pub struct BoxStyle {
    pub fill: Option<Paint>,
    pub hover_fill: Option<Paint>,
    pub outline: Option<Paint>,
    pub hover_outline: Option<Paint>,
    /// The corner radius. `None` selects the theme's radius.
    pub radius: Option<f32>,
    /// Whether the box has the edge and the border that the theme gives to tiles.
    pub is_raised: bool,
    /// If set, all children share one centered backing of this width on a background image.
    pub backing_width: Option<f32>,
}

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub size: f32,
    pub color: Paint,
    pub is_bold: bool,
    pub align: TextAlign,
    pub wraps: bool,
}

impl Paint {
    pub(super) fn resolve_fill(self, theme: &Theme) -> Fill {
        match self {
            Self::Themed(role) => theme.fill(role).clone(),
            _ => self.resolve_color(theme).into(),
        }
    }

    pub(super) fn resolve_color(self, theme: &Theme) -> Color {
        match self {
            Self::Themed(role) => theme[role],
            Self::Translucent(role, opacity) => theme[role].with_opacity(opacity),
            Self::Fixed(color) => color,
        }
    }
}

impl From<ColorRole> for Paint {
    fn from(role: ColorRole) -> Self {
        Self::Themed(role)
    }
}

impl From<Color> for Paint {
    fn from(color: Color) -> Self {
        Self::Fixed(color)
    }
}

impl TextStyle {
    pub fn new(size: f32, color: impl Into<Paint>) -> Self {
        Self { size, color: color.into(), is_bold: false, align: TextAlign::Left, wraps: false }
    }

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn centered(self) -> Self {
        Self { align: TextAlign::Center, ..self }
    }

    pub fn right_aligned(self) -> Self {
        Self { align: TextAlign::Right, ..self }
    }

    pub fn wrapped(self) -> Self {
        Self { wraps: true, ..self }
    }

    pub(super) fn to_text_run(self, text: &str, scale: Scale, color: Color) -> TextRun {
        let size = (self.size * scale.pixels_per_unit).max(scale.min_text_size);
        let min_size = scale.min_text_size.max(if self.wraps { size * MIN_WRAPPED_TEXT_SCALE } else { 0.0 });
        TextRun {
            text: text.into(),
            size: size.into(),
            min_size: min_size.into(),
            font_role: if self.is_bold { FontRole::Bold } else { FontRole::Regular },
            color,
            align: self.align,
            wraps: self.wraps,
        }
    }
}
