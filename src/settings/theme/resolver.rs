//! Builds a [`Theme`] by taking each value from the topmost layer in which it is valid.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use strum::{IntoEnumIterator, VariantNames};

use super::color_resolver::{ColorName, ColorResolver};
use super::inheritance::{DEFAULT_THEME, InheritanceChain};
use super::layer::ThemeLayer;
use super::{AnimationConfig, Font, FontConfig, Theme, TileStyle, assets};
use crate::bail;
use crate::common::{Error, Result, SourceLocation, text};
use crate::content::{ContentLoader, ThemeSource};
use crate::engine::Tile;
use crate::media::{AudioClip, Color, ColorRole, Fill, Image, SoundKind};
use crate::settings::Easing;
use crate::settings::style::{OneOrMany, StyleConfig, TileEntry};

const MAX_ERRORS: usize = 50;
/// No directory can have this name, so no user file can shadow a bundled theme.
const NONEXISTENT_DIRECTORY: &str = "\0";
const HIDEABLE_PARTS: [&str; 2] = ["description", "buttons"];
/// The lightness range is too small to separate more ramp fills than this.
const MAX_ADJUSTED_FILLS: usize = 32;

/// Loads the theme `name_or_path`, which is relative to `directory` and is referenced at `location`, and applies
/// `config_layer` on top. Invalid values are skipped and reported in `errors`.
pub fn load_theme(
    content: &ContentLoader,
    name_or_path: &str,
    directory: &Path,
    location: Option<SourceLocation>,
    config_layer: &ThemeLayer,
    errors: &mut Vec<Error>,
) -> Theme {
    let InheritanceChain { sources, mut layers, .. } =
        InheritanceChain::load(content, name_or_path, directory, location, errors);
    layers.insert(0, config_layer.clone());
    let colors = ColorResolver::new(&layers);
    let mut resolver = ThemeResolver { content, layers: &layers, colors, locations: BTreeMap::new(), errors };
    let mut theme = resolver.resolve_theme(sources[0].clone());
    let min_difference = resolver.resolve_number("min_difference", 0.0..=1.0, |style| style.min_difference);
    // A ramp in a layer above the one that sets `min_difference` has hand-picked colors, which are not adjusted.
    let deciding_layer = layers.iter().find(|layer| layer.style.min_difference.is_some() || layer.style.ramp.is_some());
    if min_difference > 0.0 && deciding_layer.is_some_and(|layer| layer.style.min_difference.is_some()) {
        enforce_min_difference(&mut theme, min_difference);
    }
    theme
}

/// Loads the bundled default theme, ignoring the config and the user's themes.
pub fn load_default_theme() -> Theme {
    let directory = Path::new(NONEXISTENT_DIRECTORY);
    load_theme(&ContentLoader::new(directory), DEFAULT_THEME, directory, None, &ThemeLayer::default(), &mut Vec::new())
}

struct ThemeResolver<'a> {
    content: &'a ContentLoader,
    /// The layers from top to bottom: the config, the theme, and then its ancestors.
    layers: &'a [ThemeLayer],
    colors: ColorResolver<'a>,
    locations: BTreeMap<String, SourceLocation>,
    errors: &'a mut Vec<Error>,
}

impl<'a> ThemeResolver<'a> {
    fn resolve_theme(&mut self, source: ThemeSource) -> Theme {
        let metadata = &self.theme_file_layer().metadata;
        let hidden_parts =
            self.find_first_valid("hide", |layer| Some(parse_hidden_parts(layer.style.hide.as_ref()?.as_slice())));
        let is_hidden = |part: &str| hidden_parts.iter().flatten().any(|hidden_part| hidden_part == part);
        Theme {
            name: source.name(),
            source,
            title: metadata.name.clone(),
            author: metadata.author.clone().filter(|author| !author.is_empty()),
            colors: self.resolve_role_colors(),
            ramp: self.resolve_ramp(),
            tiles: self.resolve_tiles(),
            images: self.resolve_images(),
            labels: self.resolve_labels(),
            fonts: self.resolve_fonts(),
            gap: self.resolve_number("gap", 0.0..=50.0, |style| style.gap),
            radius: self.resolve_number("radius", 0.0..=1000.0, |style| style.radius),
            board_radius: self.resolve_number("board_radius", 0.0..=1000.0, |style| style.board_radius),
            border: self.resolve_number("border", 0.0..=20.0, |style| style.border),
            edge: self.resolve_number("edge", 0.0..=30.0, |style| style.edge),
            shadow: self.resolve_number("shadow", 0.0..=50.0, |style| style.shadow),
            shadow_offset: [0, 1].map(|axis| {
                self.resolve_number("shadow_offset", -50.0..=50.0, |style| Some(style.shadow_offset?[axis]))
            }),
            glow: self.resolve_number("glow", 0.0..=10.0, |style| style.glow),
            min_contrast: self.resolve_number("min_contrast", 0.0..=21.0, |style| style.min_contrast),
            has_number_badge: self.resolve_bool(|style| style.number_badge),
            has_short_numbers: self.resolve_bool(|style| style.short_numbers),
            background_image: self.resolve_background_image(),
            hides_description: is_hidden("description"),
            hides_buttons: is_hidden("buttons"),
            animation: self.resolve_animation(),
            sounds: self.resolve_sounds(),
            unused_palette_names: self.find_unused_palette_names(),
            locations: std::mem::take(&mut self.locations),
        }
    }

    /// Returns the layer of the selected theme, which is directly below the config.
    fn theme_file_layer(&self) -> &'a ThemeLayer {
        &self.layers[1]
    }

    /// The result is correct only after all colors are resolved.
    fn find_unused_palette_names(&self) -> Vec<(String, SourceLocation)> {
        let layer = self.theme_file_layer();
        let unused_names = layer.style.palette.keys().filter(|name| !self.colors.is_name_used(name));
        unused_names.map(|name| (name.clone(), layer.source_map.locate(ColorName::Palette(name).key_path()))).collect()
    }

    fn resolve_role_colors(&mut self) -> Vec<Fill> {
        let layers = self.layers;
        // Every palette entry is evaluated, so that an error in an unused one is reported too.
        for layer in layers {
            for (name, expression) in &layer.style.palette {
                self.resolve_named_color(layer, ColorName::Palette(name), expression);
            }
        }
        let mut fills = Vec::new();
        for role in ColorRole::iter() {
            let name = ColorName::Role(role);
            let fill = layers.iter().find_map(|layer| {
                let fill = self.resolve_named_color(layer, name, layer.style.colors.get(&role)?)?;
                self.locations.insert(name.key_path(), layer.source_map.locate(name.key_path()));
                Some(fill)
            });
            fills.push(fill.unwrap_or_default());
        }
        fills
    }

    fn resolve_ramp(&mut self) -> Vec<TileStyle> {
        let Some((layer, entries)) = self.find_topmost(|style| style.ramp.as_ref()) else { return Vec::new() };
        let mut ramp = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let key_path = format!("ramp.{index}");
            ramp.push(self.resolve_tile_style(layer, &key_path, entry));
            self.locations.insert(key_path.clone(), layer.source_map.locate(key_path));
        }
        ramp
    }

    fn resolve_tiles(&mut self) -> Vec<(Tile, TileStyle)> {
        let mut tiles = Vec::new();
        for layer in self.layers.iter().rev() {
            for (key, entry) in &layer.style.tiles {
                let tile = key.parse().unwrap_or_else(|_| Tile::Text(Arc::new(key.clone())));
                let key_path = format!("tiles.{key}");
                self.locations.insert(format!("tiles.{tile}"), layer.source_map.locate(&key_path));
                tiles.push((tile, self.resolve_tile_style(layer, &key_path, entry)));
            }
        }
        tiles
    }

    fn resolve_tile_style(&mut self, layer: &ThemeLayer, key_path: &str, entry: &TileEntry) -> TileStyle {
        let table = entry.to_table();
        let mut resolve_fill = |key: &str, expression: Option<String>| {
            let fill = self.colors.resolve_fill(&expression?, None);
            self.ok_or_report(layer, format!("{key_path}.{key}"), fill)
        };
        let fill = resolve_fill("fill", table.fill);
        let text = resolve_fill("text", table.text).map(|fill| fill.color);
        let border = resolve_fill("border", table.border).map(|fill| fill.color);
        let glow = table.glow.map(|glow| check_range("glow", glow, &(0.0..=1.0)));
        let image = table.image.map(|path| assets::load_image(self.content, &layer.directory, &path));
        TileStyle {
            fill,
            text,
            border,
            glow: glow.and_then(|glow| self.ok_or_report(layer, format!("{key_path}.glow"), glow)),
            image: image.and_then(|image| self.ok_or_report(layer, format!("{key_path}.image"), image)?),
            label: table.label.map(|label| label.0),
        }
    }

    fn resolve_images(&mut self) -> Vec<Option<Image>> {
        let Some((layer, paths)) = self.find_topmost(|style| style.images.as_ref()) else { return Vec::new() };
        let results = assets::load_rank_images(self.content, &layer.directory, paths.as_slice());
        results.into_iter().map(|result| self.ok_or_report(layer, "images", result)?).collect()
    }

    fn resolve_labels(&self) -> Vec<String> {
        self.find_topmost(|style| style.labels.as_ref())
            .map_or_default(|(_, labels)| labels.iter().map(|label| label.0.clone()).collect())
    }

    fn resolve_background_image(&mut self) -> Option<Image> {
        let content = self.content;
        self.find_first_valid("background_image", |layer| {
            Some(assets::load_image(content, &layer.directory, layer.style.background_image.as_ref()?))
        })?
    }

    fn resolve_fonts(&mut self) -> FontConfig {
        let content = self.content;
        let find_font = |layer: &ThemeLayer, candidates: &Option<OneOrMany>| {
            Some(Font::find_first_available(content, candidates.as_ref()?.as_slice(), &layer.directory))
        };
        let menus = self.find_first_valid("font", |layer| find_font(layer, &layer.style.font)).unwrap_or_default();
        let tiles = self.find_first_valid("tile_font", |layer| find_font(layer, &layer.style.tile_font));
        let tile_weight = self.resolve_number("tile_weight", 100.0..=900.0, |style| Some(style.tile_weight?.0)) as u16;
        FontConfig { tiles: tiles.unwrap_or_else(|| menus.clone()), menus, tile_weight }
    }

    fn resolve_animation(&mut self) -> AnimationConfig {
        let easing = self.find_first_valid("animation.easing", |layer| {
            let name = layer.style.animation.easing.as_ref()?.trim().to_lowercase().replace(['_', ' '], "-");
            Some(name.parse().map_err(|_| Error::new(text::format_unknown_name("easing", &name, Easing::VARIANTS))))
        });
        AnimationConfig {
            is_reduced: false,
            slide: self.resolve_duration("animation.slide_ms", |style| style.animation.slide_ms),
            pop: self.resolve_duration("animation.pop_ms", |style| style.animation.pop_ms),
            points: self.resolve_duration("animation.points_ms", |style| style.animation.points_ms),
            fade: self.resolve_duration("animation.fade_ms", |style| style.animation.fade_ms),
            easing: easing.unwrap_or_default(),
        }
    }

    fn resolve_sounds(&mut self) -> BTreeMap<SoundKind, Option<AudioClip>> {
        let mut sounds = BTreeMap::new();
        for layer in self.layers.iter().rev() {
            for (kind, path) in &layer.style.sounds {
                let result = assets::load_audio_clip(self.content, &layer.directory, path);
                let key_path = format!("sounds.{kind:?}").to_lowercase();
                sounds.extend(self.ok_or_report(layer, key_path, result).map(|clip| (*kind, clip)));
            }
        }
        sounds
    }

    fn resolve_named_color(&mut self, layer: &ThemeLayer, name: ColorName, expression: &str) -> Option<Fill> {
        let fill = self.colors.resolve_fill(expression, Some(name));
        self.ok_or_report(layer, name.key_path(), fill)
    }

    fn resolve_number(
        &mut self,
        key_path: &str,
        range: RangeInclusive<f32>,
        get_value: impl Fn(&StyleConfig) -> Option<f32>,
    ) -> f32 {
        self.find_first_valid(key_path, |layer| Some(check_range(key_path, get_value(&layer.style)?, &range)))
            .unwrap_or_default()
    }

    fn resolve_duration(&mut self, key_path: &str, get_milliseconds: fn(&StyleConfig) -> Option<f32>) -> Duration {
        Duration::from_micros((self.resolve_number(key_path, 0.0..=10_000.0, get_milliseconds) * 1000.0) as u64)
    }

    fn resolve_bool(&self, get_value: fn(&StyleConfig) -> Option<bool>) -> bool {
        self.layers.iter().find_map(|layer| get_value(&layer.style)).unwrap_or_default()
    }

    /// Returns the topmost layer that sets a value, and that value.
    fn find_topmost<T>(&self, get_value: fn(&'a StyleConfig) -> Option<&'a T>) -> Option<(&'a ThemeLayer, &'a T)> {
        self.layers.iter().find_map(|layer| Some((layer, get_value(&layer.style)?)))
    }

    /// Returns the value from the topmost layer for which `read_value` succeeds, and reports the errors above it.
    /// `read_value` returns `None` for a layer that does not set the key.
    fn find_first_valid<T>(
        &mut self,
        key_path: &str,
        read_value: impl Fn(&ThemeLayer) -> Option<Result<T>>,
    ) -> Option<T> {
        let layers = self.layers;
        layers.iter().find_map(|layer| self.ok_or_report(layer, key_path, read_value(layer)?))
    }

    /// Reports an error at `key_path`. Duplicates are dropped, because many colors can refer to one invalid color.
    fn ok_or_report<T>(&mut self, layer: &ThemeLayer, key_path: impl Display, result: Result<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error.with_location(layer.source_map.locate(key_path)),
        };
        if self.errors.len() < MAX_ERRORS && !self.errors.contains(&error) {
            self.errors.push(error);
        }
        None
    }
}

fn parse_hidden_parts(values: &[String]) -> Result<Vec<String>> {
    let parts: Vec<_> = values.iter().map(|value| value.trim().to_lowercase()).collect();
    if let Some(unknown_part) = parts.iter().find(|part| !HIDEABLE_PARTS.contains(&part.as_str())) {
        bail!("{}", text::format_unknown_name("part to hide", unknown_part, HIDEABLE_PARTS));
    }
    Ok(parts)
}

fn check_range(key: &str, number: f32, range: &RangeInclusive<f32>) -> Result<f32> {
    if !range.contains(&number) {
        bail!("`{key}` is {number}; expected a number from {} to {}", range.start(), range.end());
    }
    Ok(number)
}

/// Changes the lightness of each solid ramp fill by the smallest amount that separates it by `min_difference` from
/// the earlier fills and from an empty cell. A ramp that is derived from a palette can contain near duplicates.
fn enforce_min_difference(theme: &mut Theme, min_difference: f32) {
    let cell_color = theme.empty_cell_color();
    let mut used_colors = vec![cell_color];
    let fills = theme.ramp.iter_mut().take(MAX_ADJUSTED_FILLS).filter_map(|style| style.fill.as_mut());
    for fill in fills.filter(|fill| fill.gradient.is_none()) {
        let measure_separation = |color: Color| {
            used_colors.iter().map(|used| used.perceptual_distance(color)).fold(min_difference, f32::min)
        };
        let original = fill.color.over(cell_color);
        let mut best = original;
        let amounts = (1..=100).flat_map(|percent| [1.0, -1.0].map(|sign| sign * percent as f32 / 100.0));
        for candidate in amounts.map(|amount| original.lighten(amount)) {
            if measure_separation(best) >= min_difference {
                break;
            }
            if measure_separation(candidate) > measure_separation(best) {
                best = candidate;
            }
        }
        fill.color = best;
        used_colors.push(best);
    }
}
