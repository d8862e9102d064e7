//! Applies the theme to a mod's appearance for a tile or a floor.

use std::sync::Arc;

use crate::common::numbers;
use crate::engine::Tile;
use crate::media::{ColorRef, ColorRole, Fill, Image};
use crate::render::{TileSurfaceStyle, TileVisual};
use crate::script::Appearance;
use crate::settings::{Theme, TileStyle};

pub fn resolve_tile_visual(theme: &Theme, tile: &Tile, appearance: Appearance) -> Arc<TileVisual> {
    let fill = appearance.fill.map(|color_ref| resolve_fill(theme, color_ref));
    let text = appearance.text.map(|color_ref| theme.resolve_color(color_ref));
    let style = theme.resolve_tile_style(
        tile,
        appearance.rank,
        TileStyle { fill, text, glow: Some(appearance.glow), ..TileStyle::default() },
    );
    let fill = style.fill.unwrap_or_else(|| theme.fill(ColorRole::Tile).clone());
    let mut visual = TileVisual {
        text_color: theme.pick_tile_text_color(fill.color, style.text),
        fill,
        glow: (style.glow.unwrap_or(0.0) * theme.glow).min(1.0).into(),
        decoration: TileSurfaceStyle {
            border_width: theme.to_tile_widths(theme.border).into(),
            border_color: style.border.unwrap_or(theme[ColorRole::Border]),
            edge_height: theme.to_tile_widths(theme.edge).into(),
            edge_color: theme[ColorRole::Edge],
            shine: theme.fill(ColorRole::Shine).clone(),
        },
        ..build_base_visual(theme, Appearance { label: Some(resolve_label(tile, &appearance)), ..appearance })
    };
    if visual.accessible_name.is_empty() {
        visual.accessible_name = tile.label();
    }
    if theme.has_short_numbers && visual.label == tile.label() && tile.number().is_some() {
        visual.label = numbers::format_abbreviated(tile.value());
    }

    if style.image.is_some() || style.label.is_some() {
        let original_label = std::mem::replace(&mut visual.label, style.label.unwrap_or_default());
        visual.image = style.image;
        if theme.has_number_badge {
            visual.corner_label =
                if original_label.is_empty() { numbers::format_abbreviated(tile.value()) } else { original_label };
        }
    } else if visual.image.as_ref().is_some_and(Image::may_be_cropped) {
        visual.corner_label = std::mem::take(&mut visual.label);
    }
    Arc::new(visual)
}

/// If `appearance` has no `fill`, the floor is transparent.
pub fn resolve_floor_visual(theme: &Theme, appearance: Appearance) -> Arc<TileVisual> {
    let fill = appearance.fill.map_or_default(|color_ref| resolve_fill(theme, color_ref));
    let text_color =
        theme.pick_tile_text_color(fill.color, appearance.text.map(|color_ref| theme.resolve_color(color_ref)));
    Arc::new(TileVisual {
        fill,
        text_color,
        glow: (appearance.glow * theme.glow).min(1.0).into(),
        ..build_base_visual(theme, appearance)
    })
}

/// Replaces a label that is only Lua's formatting of the number, because that pads large numbers with false zeros.
fn resolve_label(tile: &Tile, appearance: &Appearance) -> String {
    match &appearance.label {
        Some(label) if Some(label) != tile.number().map(|number| number.to_string()).as_ref() => label.clone(),
        _ => tile.label(),
    }
}

fn resolve_fill(theme: &Theme, color_ref: ColorRef) -> Fill {
    match color_ref {
        ColorRef::Fixed(color) => color.into(),
        ColorRef::Themed(role) => theme.fill(role).clone(),
    }
}

/// Resolves the fields that tiles and floors have in common.
fn build_base_visual(theme: &Theme, appearance: Appearance) -> TileVisual {
    let [label, caption, badge] =
        [appearance.label, appearance.caption, appearance.badge].map(Option::unwrap_or_default);
    let percentage = appearance.bar.map_or_default(|fraction| format!("{:.0}%", 100.0 * fraction));
    let name_parts =
        [&label, &caption, &badge, &percentage].map(String::as_str).into_iter().filter(|part| !part.is_empty());
    let accessible_name = name_parts.chain(appearance.ring.map(|_| "marked")).collect::<Vec<_>>().join(" ");
    let ring_color = appearance.ring.map(|color_ref| theme.resolve_color(color_ref));
    let bar_fraction = appearance.bar.map(Into::into);
    TileVisual {
        label,
        caption,
        accessible_name,
        image: appearance.image,
        ring_color,
        badge,
        bar_fraction,
        rank: appearance.rank,
        ..TileVisual::default()
    }
}
