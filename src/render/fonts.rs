//! Text shaping, measurement and drawing.

use std::time::{Duration, Instant};

use cosmic_text::{Align, Buffer, Ellipsize, EllipsizeHeightLimit, FontSystem, Metrics, Shaping, SwashCache, Wrap};
use foldhash::HashMap;
use tiny_skia::Pixmap;

use super::canvas::blend_pixel;
use super::font_faces::{FontFace, load_font_faces};
use super::{FontRole, Rect, TextAlign, TextRun};
use crate::common::text;
use crate::media::Color;
use crate::settings::{Font, FontConfig};

/// The line height as a multiple of the font size.
pub const LINE_HEIGHT: f32 = 1.3;
/// Longer non-ASCII text may be slow to shape, because each missing character causes a search of all system fonts.
const MAX_FAST_SHAPING_BYTES: usize = 48;
const CACHE_CAPACITY: usize = 2000;

/// Maps a text run and a wrap width to the measured size.
type SizeCache = HashMap<(TextRun, i32), [f32; 2]>;

/// Shapes and draws text in the theme's fonts, and falls back to system fonts for missing characters.
pub struct Fonts {
    config: FontConfig,
    system: FontSystem,
    has_system_fonts: bool,
    /// The font faces, indexed by [`FontRole`].
    faces: [FontFace; 3],
    glyph_cache: SwashCache,
    size_cache: SizeCache,
    /// The previous generation of `size_cache`. An entry that is used again moves back there.
    previous_size_cache: SizeCache,
    budget: ShapingBudget,
}

/// Limits the time that one frame spends on text that may be slow to shape.
#[derive(Clone, Copy)]
struct ShapingBudget {
    frame_start: Instant,
    deadline: Option<Instant>,
    /// The time spent since `frame_start` on text that may be slow to shape.
    slow_shaping_time: Duration,
    has_estimated_sizes: bool,
}

impl ShapingBudget {
    fn new(deadline: Option<Instant>) -> Self {
        Self { frame_start: Instant::now(), deadline, slow_shaping_time: Duration::ZERO, has_estimated_sizes: false }
    }

    /// Slow text may take half of any frame. Otherwise a layout that misses the deadline by itself repeats forever.
    fn is_exhausted(&self, now: Instant) -> bool {
        self.slow_shaping_time * 2 > now - self.frame_start && self.deadline.is_some_and(|deadline| now > deadline)
    }
}

impl Fonts {
    pub fn new(config: &FontConfig) -> Self {
        let is_installed = |font: &Font| matches!(font, Font::Installed(..));
        Self::load(config, is_installed(&config.menus) || is_installed(&config.tiles))
    }

    pub fn config(&self) -> &FontConfig {
        &self.config
    }

    /// Starts a frame. After `deadline`, the size of text that may be slow to shape is estimated.
    ///
    /// Returns whether the previous frame used an estimated size.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) -> bool {
        std::mem::replace(&mut self.budget, ShapingBudget::new(deadline)).has_estimated_sizes
    }

    /// Evicts the sizes that were not used recently. Call it between layouts, so that no layout evicts its own sizes.
    pub fn evict_unused_sizes(&mut self) {
        if self.size_cache.len() > CACHE_CAPACITY {
            self.previous_size_cache = std::mem::take(&mut self.size_cache);
        }
    }

    pub(super) fn has_estimated_sizes(&self) -> bool {
        self.budget.has_estimated_sizes
    }

    /// Returns the byte offset and the x coordinate of each possible caret position in a single line of text.
    pub fn compute_caret_positions(&mut self, text_run: &TextRun) -> Vec<(usize, f32)> {
        let buffer = self.shape_text(text_run, text_run.size.0, 0.0, None);
        let mut carets = Vec::new();
        for glyph in buffer.layout_runs().flat_map(|run| run.glyphs) {
            let [left, right] = [glyph.x, glyph.x + glyph.w];
            let [start_x, end_x] = if glyph.level.is_rtl() { [right, left] } else { [left, right] };
            // A ligature is one glyph for several characters, so its carets are interpolated.
            let cluster = text_run.text.get(glyph.start..glyph.end).unwrap_or_default();
            for offset in cluster.char_indices().map(|(offset, _)| offset).chain([cluster.len()]) {
                let x = start_x + (end_x - start_x) * offset as f32 / cluster.len().max(1) as f32;
                carets.push((glyph.start + offset, x));
            }
        }
        carets
    }

    /// Returns the characters of `text` for which no available font has a glyph.
    pub fn find_missing_characters(&mut self, text: &str) -> String {
        let text_run = create_plain_text_run(&text::to_single_line(text));
        let buffer = self.shape_text(&text_run, text_run.size.0, 0.0, None);
        let missing_glyphs = buffer.layout_runs().flat_map(|run| run.glyphs).filter(|glyph| glyph.glyph_id == 0);
        missing_glyphs.filter_map(|glyph| text_run.text.get(glyph.start..glyph.end)).collect()
    }

    /// Returns the width and height of `text_run` at its full font size. `wrap_width` applies only if it wraps.
    pub fn measure_text(&mut self, text_run: &TextRun, wrap_width: i32) -> [f32; 2] {
        let key = (TextRun { color: Color::default(), ..text_run.clone() }, wrap_width);
        if let Some(size) = self.size_cache.get(&key) {
            return *size;
        }
        if let Some(size) = self.previous_size_cache.remove(&key) {
            self.size_cache.insert(key, size);
            return size;
        }
        let may_be_slow = text_run.text.len() > MAX_FAST_SHAPING_BYTES && !text_run.text.is_ascii();
        let start_time = Instant::now();
        if may_be_slow && self.budget.is_exhausted(start_time) {
            self.budget.has_estimated_sizes = true;
            return [text_run.size.0 * 8.0, text_run.size.0 * LINE_HEIGHT];
        }
        let size = measure_buffer(&self.shape_text(text_run, text_run.size.0, wrap_width as f32, None));
        if may_be_slow {
            self.budget.slow_shaping_time += start_time.elapsed();
        }
        self.size_cache.insert(key, size);
        size
    }

    pub(super) fn draw_text(&mut self, pixmap: &mut Pixmap, text_run: &TextRun, rect: Rect) {
        let mut buffer = self.shape_to_fit(text_run, rect.width as f32, rect.height as f32);
        let [width, height] = measure_buffer(&buffer);
        // The buffer aligns wrapped lines itself.
        let unused_width = if text_run.wraps { 0.0 } else { (rect.width as f32 - width).max(0.0) };
        let left = rect.x + (unused_width * f32::from(text_run.align as u8) / 2.0).round() as i32;
        let top = rect.y + ((rect.height as f32 - height) / 2.0).round() as i32;

        let bounds = Rect::new(0, 0, pixmap.width() as i32, pixmap.height() as i32);
        let pixels: &mut [[u8; 4]] = bytemuck::cast_slice_mut(pixmap.data_mut());
        let [r, g, b, opacity] = text_run.color.0;
        buffer.draw(&mut self.system, &mut self.glyph_cache, cosmic_text::Color::rgb(r, g, b), |x, y, _, _, color| {
            let x = left + x;
            let y = top + y;
            if bounds.contains([x as f32, y as f32]) {
                let alpha = (u32::from(color.a()) * u32::from(opacity) / 255) as u8;
                let pixel = &mut pixels[(y * bounds.width + x) as usize];
                *pixel = blend_pixel([color.r(), color.g(), color.b(), 255], alpha, *pixel);
            }
        });
        if self.glyph_cache.image_cache.len() > CACHE_CAPACITY {
            self.glyph_cache.image_cache.clear();
        }
    }

    fn load(config: &FontConfig, has_system_fonts: bool) -> Self {
        let (system, faces) = load_font_faces(config, has_system_fonts);
        Self {
            config: config.clone(),
            system,
            has_system_fonts,
            faces,
            glyph_cache: SwashCache::new(),
            size_cache: SizeCache::default(),
            previous_size_cache: SizeCache::default(),
            budget: ShapingBudget::new(None),
        }
    }

    /// Reduces the font size until the text fits, and truncates the text if it does not fit at the minimum size.
    fn shape_to_fit(&mut self, text_run: &TextRun, width: f32, height: f32) -> Buffer {
        let mut size = if text_run.wraps { text_run.size.0 } else { text_run.size.0.min(height) };
        let min_size = text_run.min_size.0.min(size);
        loop {
            let buffer = self.shape_text(text_run, size, width, None);
            let [text_width, text_height] = measure_buffer(&buffer);
            let fits = if text_run.wraps { text_height <= height + 1.0 } else { text_width <= width + 0.5 };
            if fits {
                return buffer;
            }
            if size <= min_size {
                let line_count = if text_run.wraps { ((height + 1.0) / (size * LINE_HEIGHT)) as usize } else { 1 };
                return self.shape_text(text_run, size, width, Some(line_count));
            }
            size = min_size.max(size * if text_run.wraps { 0.92 } else { (width / text_width).min(0.99) });
        }
    }

    fn shape_text(&mut self, text_run: &TextRun, size: f32, width: f32, max_line_count: Option<usize>) -> Buffer {
        let size = size.clamp(0.1, 4096.0);
        let mut buffer = Buffer::new_empty(Metrics::new(size, size * LINE_HEIGHT));
        buffer.set_wrap(if text_run.wraps { Wrap::WordOrGlyph } else { Wrap::None });
        buffer.set_size((text_run.wraps || max_line_count.is_some()).then_some(width), None);
        if let Some(line_count) = max_line_count {
            buffer.set_ellipsize(Ellipsize::End(EllipsizeHeightLimit::Lines(line_count.max(1))));
        }
        let attributes = self.faces[text_run.font_role as usize].attributes();
        let align = match text_run.align {
            TextAlign::Center if text_run.wraps => Align::Center,
            TextAlign::Right if text_run.wraps => Align::Right,
            _ => Align::Left,
        };
        buffer.set_text(&text::to_single_line(&text_run.text), &attributes, Shaping::Advanced, Some(align));
        buffer.shape_until_scroll(&mut self.system, false);

        // Scanning the system fonts is slow, so it is postponed until a glyph is missing.
        if !self.has_system_fonts && buffer.layout_runs().flat_map(|run| run.glyphs).any(|glyph| glyph.glyph_id == 0) {
            *self = Self { budget: self.budget, ..Self::load(&self.config, true) };
            return self.shape_text(text_run, size, width, max_line_count);
        }
        buffer
    }
}

fn create_plain_text_run(text: &str) -> TextRun {
    TextRun {
        text: text.into(),
        size: 16.0.into(),
        min_size: 16.0.into(),
        font_role: FontRole::Bold,
        color: Color::default(),
        align: TextAlign::Left,
        wraps: false,
    }
}

fn measure_buffer(buffer: &Buffer) -> [f32; 2] {
    buffer.layout_runs().fold([0.0, 0.0], |[width, _], run| [run.line_w.max(width), run.line_top + run.line_height])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text is long and not ASCII, so its size may be estimated.
    fn create_slow_text_run() -> TextRun {
        create_plain_text_run(&"é".repeat(MAX_FAST_SHAPING_BYTES / 2 + 1))
    }

    #[test]
    fn layout_larger_than_cache_capacity_is_shaped_once() {
        let mut fonts = Fonts::new(&FontConfig::default());
        let text_run = create_slow_text_run();
        for _ in 0..2 {
            fonts.set_deadline(None);
            fonts.evict_unused_sizes();
            (0..CACHE_CAPACITY as i32 + 10).for_each(|width| _ = fonts.measure_text(&text_run, width));
        }
        assert_eq!(fonts.budget.slow_shaping_time, Duration::ZERO);
    }

    #[test]
    fn slow_text_is_measured_in_a_frame_that_other_work_has_delayed() {
        let mut fonts = Fonts::new(&FontConfig::default());
        fonts.set_deadline(Some(Instant::now() - Duration::from_secs(1)));
        fonts.measure_text(&create_slow_text_run(), 0);
        assert!(!fonts.has_estimated_sizes());
    }
}
