//! Converts a [`Scene`] to RGBA pixels. Each primitive is rasterized once, and each frame repaints only what changed.

mod animation;
mod board_geometry;
mod canvas;
mod draw;
mod font_faces;
mod fonts;
mod rasterize;
mod rect;
mod renderer;
mod scale;
mod scene;

pub use animation::{BoardPoint, TileTransform, TileVisuals, TurnAnimation, compute_progress, ease_out};
pub use board_geometry::BoardGeometry;
pub use canvas::Canvas;
pub use fonts::{Fonts, LINE_HEIGHT};
pub use rect::Rect;
pub use renderer::Renderer;
pub use scene::{DrawItem, FontRole, Primitive, Scene, TextAlign, TextRun, TileSurfaceStyle, TileVisual};

pub use crate::engine::Shape;
