//! A frame as plain data. Equal primitives produce equal pixels, which sprite caching and damage tracking rely on.

use std::sync::Arc;

use ordered_float::OrderedFloat;

use super::Rect;
use crate::engine::Shape;
use crate::media::{Color, Fill, Image};

/// An image on a tile is decoded at no more than this many pixels a side, and is upscaled on a larger tile.
const MAX_TILE_IMAGE_SIZE: u32 = 640;

/// A hashable length in pixels.
pub type Pixels = OrderedFloat<f32>;

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub bounds: Rect,
    pub background: Color,
    /// The items in back-to-front order.
    pub items: Vec<DrawItem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DrawItem {
    pub primitive: Primitive,
    /// The primitive is rasterized at the size of this rectangle.
    pub rect: Rect,
    /// The rasterized sprite is scaled about its center by this factor.
    pub zoom: OrderedFloat<f32>,
    pub opacity: u8,
    pub clip: Rect,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Fill {
        shape: Shape,
        radius: Pixels,
        fill: Fill,
    },
    /// An image that is cropped to fill the item.
    Image {
        image: Image,
        radius: Pixels,
    },
    Outline {
        shape: Shape,
        radius: Pixels,
        width: Pixels,
        color: Color,
    },
    /// A glow or a shadow around a shape that is inset from the item's edges by `spread` pixels.
    Glow {
        shape: Shape,
        radius: Pixels,
        spread: i32,
        color: Color,
    },
    Text(TextRun),
    Tile {
        visual: Arc<TileVisual>,
        shape: Shape,
        radius: Pixels,
    },
    /// The empty board. `cells` are relative to the item's top left corner.
    Board {
        cells: Arc<[Rect]>,
        shape: Shape,
        gap: i32,
        radius: Pixels,
        cell_radius: Pixels,
        fill: Fill,
        cell_fill: Fill,
    },
    /// `points` are relative to the item's top left corner.
    Polyline {
        points: Arc<[[i32; 2]]>,
        width: Pixels,
        color: Color,
    },
}

/// Text that shrinks to fit its rectangle and is centered vertically in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextRun {
    pub text: Arc<str>,
    pub size: Pixels,
    /// Text that does not fit at this font size is truncated with an ellipsis.
    pub min_size: Pixels,
    pub font_role: FontRole,
    pub color: Color,
    pub align: TextAlign,
    pub wraps: bool,
}

/// Selects one of the theme's fonts and weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FontRole {
    Regular,
    Bold,
    Tile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextAlign {
    Left,
    Center,
    Right,
}

/// The final appearance of a tile, after the mod, the theme and the config are applied.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TileVisual {
    pub fill: Fill,
    pub text_color: Color,
    pub label: String,
    /// The original label, which is drawn small in a corner if an image or the theme's text replaces it.
    pub corner_label: String,
    pub caption: String,
    /// The name that a screen reader announces.
    pub accessible_name: String,
    pub image: Option<Image>,
    pub glow: OrderedFloat<f32>,
    pub ring_color: Option<Color>,
    pub badge: String,
    /// The filled part of the tile's progress bar, from 0 to 1.
    pub bar_fraction: Option<OrderedFloat<f32>>,
    pub rank: Option<usize>,
    pub decoration: TileSurfaceStyle,
}

/// The border, the raised edge and the highlight of a tile. Lengths are in tile widths.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TileSurfaceStyle {
    pub border_width: OrderedFloat<f32>,
    pub border_color: Color,
    pub edge_height: OrderedFloat<f32>,
    /// This color is composited over the tile's fill color.
    pub edge_color: Color,
    pub shine: Fill,
}

impl DrawItem {
    /// Returns the image that the item shows, and the size in pixels at which it must be decoded.
    pub(super) fn required_image(&self) -> Option<(&Image, [u32; 2])> {
        match &self.primitive {
            Primitive::Image { image, .. } => Some((image, [self.rect.width as u32, self.rect.height as u32])),
            Primitive::Tile { visual, .. } => Some((visual.image.as_ref()?, self.tile_image_size())),
            _ => None,
        }
    }

    pub(super) fn tile_image_size(&self) -> [u32; 2] {
        [self.rect.width, self.rect.height].map(|length| (length as u32).min(MAX_TILE_IMAGE_SIZE))
    }

    pub(super) fn zoomed_rect(&self) -> Rect {
        let get_outset = |length: i32| (length as f32 * (self.zoom.0 - 1.0) / 2.0).ceil() as i32;
        self.rect.inset(-get_outset(self.rect.width), -get_outset(self.rect.height))
    }
}
