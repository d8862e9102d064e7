//! The resolved theme that rendering uses.

use std::collections::BTreeMap;
use std::ops::Index;
use std::time::Duration;

use super::FontConfig;
use crate::common::SourceLocation;
use crate::content::ThemeSource;
use crate::engine::Tile;
use crate::media::{AudioClip, Color, ColorRef, ColorRole, Fill, Image, SoundKind};
use crate::settings::Easing;

/// A theme's lengths are in pixels of a 4x4 board with this width.
const REFERENCE_BOARD_WIDTH: f32 = 500.0;

/// A theme merged with its ancestors and the config's style keys. Most fields correspond to a key of `StyleConfig`.
#[derive(Clone, Debug, PartialEq)]
pub struct Theme {
    /// The file name without its extension.
    pub name: String,
    pub source: ThemeSource,
    /// The display name from the file's `name` key.
    pub title: Option<String>,
    pub author: Option<String>,
    pub fonts: FontConfig,
    pub gap: f32,
    pub radius: f32,
    pub board_radius: f32,
    pub border: f32,
    pub edge: f32,
    pub shadow: f32,
    pub shadow_offset: [f32; 2],
    pub glow: f32,
    pub min_contrast: f32,
    pub animation: AnimationConfig,
    pub ramp: Vec<TileStyle>,
    /// The tile images by rank. An entry is `None` if its path is empty or its file is unusable.
    pub images: Vec<Option<Image>>,
    pub labels: Vec<String>,
    pub has_number_badge: bool,
    pub has_short_numbers: bool,
    pub background_image: Option<Image>,
    pub hides_description: bool,
    pub hides_buttons: bool,
    /// The replacements for built-in sounds. `None` mutes a sound.
    pub sounds: BTreeMap<SoundKind, Option<AudioClip>>,
    /// The `[tiles]` entries of all layers. A later entry overrides an earlier one.
    pub tiles: Vec<(Tile, TileStyle)>,
    /// The fill of each [`ColorRole`], indexed by its discriminant.
    pub colors: Vec<Fill>,
    /// The location of each color and tile style, by key path such as `colors.text`, `ramp.0` or `tiles.8`.
    pub locations: BTreeMap<String, SourceLocation>,
    /// The names in the theme file's `[palette]` that no color refers to.
    pub unused_palette_names: Vec<(String, SourceLocation)>,
}

impl Theme {
    pub fn is_bundled(&self) -> bool {
        matches!(self.source, ThemeSource::Bundled(_))
    }

    /// Overrides `mod_style` with the theme's style for the 1-based `rank`, and then with its `[tiles]` entries.
    pub fn resolve_tile_style(&self, tile: &Tile, rank: Option<usize>, mod_style: TileStyle) -> TileStyle {
        let mut style = mod_style;
        if let Some(index) = rank.map(|rank| rank - 1) {
            let image = self.images.get(index).cloned().flatten();
            let label = self.labels.get(index).cloned();
            style = style.overridden_by(TileStyle { image, label, ..TileStyle::default() });
            if let Some(ramp_style) = self.ramp.get(index) {
                style = style.overridden_by(ramp_style.clone());
            } else if !self.ramp.is_empty() {
                // Only colors repeat. Tiles of different ranks with the same image or label would look mergeable.
                let repeated_style = self.ramp[index % self.ramp.len()].clone();
                style = style.overridden_by(TileStyle { image: None, label: None, ..repeated_style });
            }
        }
        let matching_entries = self.tiles.iter().filter(|(key, _)| matches_tile(key, tile));
        matching_entries.fold(style, |style, (_, entry_style)| style.overridden_by(entry_style.clone()))
    }

    /// Returns `preferred` if its contrast against `fill` reaches `min_contrast`, or else the theme's dark or light
    /// tile text color.
    pub fn pick_tile_text_color(&self, fill: Color, preferred: Option<Color>) -> Color {
        let background = fill.over(self.empty_cell_color());
        preferred
            .filter(|&color| color.over(background).contrast_ratio(background) >= self.min_contrast)
            .unwrap_or_else(|| {
                background.pick_text_color(self[ColorRole::TileDarkText], self[ColorRole::TileLightText])
            })
    }

    /// Returns a copy with all animation durations at zero, except the time for which points stay visible.
    pub fn with_reduced_motion(&self) -> Self {
        let animation = AnimationConfig { points: self.animation.points, is_reduced: true, ..Default::default() };
        Self { animation, ..self.clone() }
    }

    /// Returns the opaque color of an empty cell, composited over the board and the background.
    pub fn empty_cell_color(&self) -> Color {
        self[ColorRole::Cell].over(self[ColorRole::Board].over(self[ColorRole::Background]))
    }

    pub fn resolve_color(&self, color_ref: ColorRef) -> Color {
        match color_ref {
            ColorRef::Fixed(color) => color,
            ColorRef::Themed(role) => self[role],
        }
    }

    pub fn fill(&self, role: ColorRole) -> &Fill {
        &self.colors[role as usize]
    }

    /// Returns the distance between the centers of adjacent cells, in pixels of the reference board.
    pub fn cell_pitch(&self) -> f32 {
        (REFERENCE_BOARD_WIDTH - self.gap) / 4.0
    }

    /// Converts `length` from pixels of the reference board to a multiple of the tile width.
    pub fn to_tile_widths(&self, length: f32) -> f32 {
        length / (self.cell_pitch() - self.gap)
    }

    pub fn all_images(&self) -> impl Iterator<Item = &Image> {
        self.tile_images().chain(&self.background_image)
    }

    /// Returns the images of `images`, `ramp` and `tiles` in that order, with the lowest rank of each first.
    pub fn tile_images(&self) -> impl Iterator<Item = &Image> {
        let styles = self.ramp.iter().chain(self.tiles.iter().map(|(_, style)| style));
        self.images.iter().flatten().chain(styles.filter_map(|style| style.image.as_ref()))
    }
}

impl Index<ColorRole> for Theme {
    type Output = Color;

    fn index(&self, role: ColorRole) -> &Color {
        &self.fill(role).color
    }
}

/// The resolved `[animation]` table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AnimationConfig {
    pub slide: Duration,
    pub pop: Duration,
    pub points: Duration,
    pub fade: Duration,
    pub easing: Easing,
    /// Whether `reduce_motion` is on. Effects then do not move, but their text stays visible for the usual duration.
    pub is_reduced: bool,
}

/// A partial tile style. A field that is `None` leaves the value from a lower layer unchanged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TileStyle {
    pub fill: Option<Fill>,
    pub text: Option<Color>,
    pub glow: Option<f32>,
    pub border: Option<Color>,
    pub image: Option<Image>,
    pub label: Option<String>,
}

impl TileStyle {
    fn overridden_by(self, other: Self) -> Self {
        Self {
            // A text color is chosen for a specific fill, so overriding the fill discards it.
            text: other.text.or(self.text.filter(|_| other.fill.is_none())),
            fill: other.fill.or(self.fill),
            glow: other.glow.or(self.glow),
            border: other.border.or(self.border),
            image: other.image.or(self.image),
            label: other.label.or(self.label),
        }
    }
}

/// Returns whether `key` of `[tiles]` applies to `tile`. A number also matches a table tile with that value.
fn matches_tile(key: &Tile, tile: &Tile) -> bool {
    match (key, tile) {
        (Tile::Number(number), _) => tile.number() == Some(*number),
        (Tile::Text(key), Tile::Text(text)) => key.eq_ignore_ascii_case(text),
        _ => key == tile,
    }
}
