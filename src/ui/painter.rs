//! The drawing interface of nodes.

use std::time::Duration;

use super::{Paint, Scale, TextStyle};
use crate::media::{Color, ColorRole};
use crate::render::{DrawItem, Fonts, LINE_HEIGHT, Primitive, Rect, Scene, Shape};
use crate::settings::Theme;

/// Appends draw items to a scene. Rectangles are in pixels, and all other lengths are in units.
pub struct Painter<'a> {
    pub theme: &'a Theme,
    pub scale: Scale,
    pub now: Duration,
    /// The opacity of all subsequent items. It is reset for each node.
    pub opacity: f32,
    /// The distance in pixels that the pointer has moved, if a swipe is in progress.
    pub swipe_offset: Option<[f32; 2]>,
    pub(super) clip: Rect,
    pub(super) fonts: &'a mut Fonts,
    pub(super) scene: Scene,
}

impl<'a> Painter<'a> {
    pub(super) fn new(theme: &'a Theme, fonts: &'a mut Fonts, scale: Scale, now: Duration) -> Self {
        let scene = Scene { bounds: scale.bounds, background: theme[ColorRole::Background], items: Vec::new() };
        Self { theme, scale, now, opacity: 1.0, swipe_offset: None, clip: scale.bounds, fonts, scene }
    }

    pub fn to_pixels(&self, units: f32) -> i32 {
        self.scale.to_pixels(units)
    }

    /// Returns the corner radius of panels, in units.
    pub fn corner_radius(&self) -> f32 {
        self.theme.radius.min(12.0)
    }

    /// Moves `rect` by the minimum distance that puts it inside the window.
    pub fn clamp_to_window(&self, rect: Rect) -> Rect {
        let window = self.scale.bounds;
        let [x, y] = [rect.x.min(window.width - rect.width), rect.y.min(window.height - rect.height)];
        Rect { x: x.max(0), y: y.max(0), ..rect }
    }

    /// Clips the subsequent items of the current node to `rect`.
    pub fn clip_to(&mut self, rect: Rect) {
        self.clip = self.clip.intersection(rect);
    }

    pub fn draw(&mut self, rect: Rect, primitive: Primitive) {
        self.draw_zoomed(rect, primitive, 1.0, 1.0);
    }

    pub fn draw_zoomed(&mut self, rect: Rect, primitive: Primitive, zoom: f32, opacity: f32) {
        if !rect.intersection(self.clip).is_empty() {
            let opacity = (opacity * self.opacity * 255.0).round() as u8;
            self.scene.items.push(DrawItem { primitive, rect, zoom: zoom.into(), opacity, clip: self.clip });
        }
    }

    pub fn fill_rect(&mut self, rect: Rect, radius: f32, paint: impl Into<Paint>) {
        let radius = (radius * self.scale.pixels_per_unit).into();
        let fill = paint.into().resolve_fill(self.theme);
        self.draw(rect, Primitive::Fill { shape: Shape::Square, radius, fill });
    }

    /// Fills `rect` and adds the theme's edge and border, both thinner than on a tile.
    pub(super) fn fill_raised_rect(&mut self, rect: Rect, radius: f32, paint: Paint) {
        let theme = self.theme;
        let edge_height = self.to_pixels((theme.edge / 2.0).min(4.0));
        let border_width = self.to_pixels(theme.border.min(2.0));
        let surface = rect.translated(0, -edge_height / 2);
        if edge_height > 0 {
            let edge_color = theme[ColorRole::Edge].over(paint.resolve_color(theme));
            self.fill_rect(surface.translated(0, edge_height), radius, edge_color);
        }
        self.fill_rect(surface, radius, paint);
        if border_width > 0 {
            let radius = (radius * self.scale.pixels_per_unit).into();
            let width = (border_width as f32).into();
            let color = theme[ColorRole::Border];
            self.draw(surface, Primitive::Outline { shape: Shape::Square, radius, width, color });
        }
    }

    /// Draws the background gradient and the background image of `theme`, if it has them.
    pub fn draw_background(&mut self, rect: Rect, radius: f32, theme: &Theme) {
        let radius = (radius * self.scale.pixels_per_unit).into();
        let fill = theme.fill(ColorRole::Background).clone();
        if fill.gradient.is_some() {
            self.draw(rect, Primitive::Fill { shape: Shape::Square, radius, fill });
        }
        if let Some(image) = &theme.background_image {
            self.draw(rect, Primitive::Image { image: image.clone(), radius });
        }
    }

    pub fn draw_outline(&mut self, rect: Rect, radius: f32, paint: impl Into<Paint>) {
        let radius = (radius * self.scale.pixels_per_unit).into();
        let color = paint.into().resolve_color(self.theme);
        let width = (self.to_pixels(2.0).max(1) as f32).into();
        self.draw(rect, Primitive::Outline { shape: Shape::Square, radius, width, color });
    }

    /// Centers `text` vertically in `rect`. One line may overflow a low `rect`, so that descenders are not clipped.
    pub fn draw_text(&mut self, rect: Rect, text: &str, style: TextStyle) {
        let text_run = style.to_text_run(text, self.scale, style.color.resolve_color(self.theme));
        let line_height = (text_run.size.0 * LINE_HEIGHT).ceil() as i32;
        if !text.is_empty() {
            self.draw(rect.centered(rect.width, rect.height.max(line_height)), Primitive::Text(text_run));
        }
    }

    /// Returns the width of `text` in pixels.
    pub fn measure_text_width(&mut self, text: &str, style: TextStyle) -> i32 {
        self.fonts.measure_text(&style.to_text_run(text, self.scale, Color::default()), 0)[0].ceil() as i32
    }
}
