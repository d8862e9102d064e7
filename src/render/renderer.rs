//! The sprite cache and damage tracking.

use std::ops::Range;
use std::time::Instant;

use foldhash::{HashMap, HashSet};

use super::canvas::Sprite;
use super::rasterize::rasterize;
use super::scale::scale_pixmap;
use super::{Canvas, DrawItem, Fonts, Primitive, Rect, Scene};
use crate::media::Image;
use crate::settings::FontConfig;

/// With more damaged rectangles than this, repainting their bounding box is cheaper.
const MAX_DAMAGE_RECTS: usize = 48;

/// A primitive with its width and height.
type SpriteKey = (Primitive, i32, i32);

pub struct Renderer {
    fonts: Fonts,
    canvas: Canvas,
    previous_scene: Scene,
    /// An entry is `None` if its primitive has no pixels.
    sprites: HashMap<SpriteKey, Option<Sprite>>,
    /// The size of the sprites that were created since the last eviction.
    sprite_bytes: usize,
    /// Whether the last frame passed its deadline and omitted some primitives.
    has_deferred_sprites: bool,
    /// The items of the last frame whose image is not yet decoded at their size.
    items_awaiting_images: Vec<DrawItem>,
}

impl Renderer {
    pub fn new(font_config: &FontConfig) -> Self {
        Self {
            fonts: Fonts::new(font_config),
            canvas: Canvas::default(),
            previous_scene: Scene::default(),
            sprites: HashMap::default(),
            sprite_bytes: 0,
            has_deferred_sprites: false,
            items_awaiting_images: Vec::new(),
        }
    }

    pub fn canvas(&self) -> &Canvas {
        &self.canvas
    }

    /// Returns the fonts for the next scene. A changed `font_config` discards all cached sprites.
    pub fn fonts(&mut self, font_config: &FontConfig) -> &mut Fonts {
        if self.fonts.config() != font_config {
            *self = Self::new(font_config);
        }
        &mut self.fonts
    }

    /// Forces a full repaint of the next scene.
    pub fn invalidate_frame(&mut self) {
        self.previous_scene = Scene::default();
    }

    /// Whether the last frame is incomplete because of its deadline, so that another frame is required.
    pub fn has_deferred_work(&self) -> bool {
        self.has_deferred_sprites || self.fonts.has_estimated_sizes()
    }

    /// Returns an image that the last frame lacked, and the size at which to decode it.
    pub fn next_image_to_decode(&self) -> Option<(&Image, [u32; 2])> {
        self.items_awaiting_images.first()?.required_image()
    }

    /// Returns the image size that the largest tile of the last frame requires.
    pub fn max_tile_image_size(&self) -> Option<[u32; 2]> {
        let tiles = self.previous_scene.items.iter().filter(|item| matches!(item.primitive, Primitive::Tile { .. }));
        tiles.map(DrawItem::tile_image_size).max()
    }

    /// Updates the canvas to show `scene`, and returns the rectangles that changed.
    ///
    /// After `deadline`, uncached tiles are drawn blank and uncached text is omitted. Later frames complete them.
    pub fn draw(&mut self, mut scene: Scene, deadline: Option<Instant>) -> Vec<Rect> {
        self.invalidate_decoded_images(&scene);
        let (old_range, new_range) = find_changed_ranges(&self.previous_scene.items, &scene.items);
        self.rasterize_new_sprites(&mut scene.items[new_range.clone()], deadline);
        let damage = if scene.bounds == self.previous_scene.bounds && scene.background == self.previous_scene.background
        {
            compute_damage(&self.previous_scene.items[old_range], &scene.items[new_range], scene.bounds)
        } else {
            Vec::from_iter(Some(scene.bounds).filter(|bounds| !bounds.is_empty()))
        };
        if scene.bounds != self.canvas.bounds {
            self.canvas = Canvas::new(scene.bounds);
        }
        damage.iter().for_each(|&rect| self.canvas.clear(rect, scene.background));
        // The damaged rectangles are disjoint, so each item can be painted into all of them in one pass.
        scene.items.iter().for_each(|item| self.paint_item(item, &damage));
        self.previous_scene = scene;
        self.evict_unused_sprites();
        damage
    }

    /// Discards each sprite that was rasterized without its image, once that image is decoded.
    fn invalidate_decoded_images(&mut self, scene: &Scene) {
        let is_awaiting_image =
            |item: &&DrawItem| item.required_image().is_some_and(|(image, size)| !image.is_decoded_for(size));
        let awaiting_items: Vec<_> = scene.items.iter().filter(is_awaiting_image).cloned().collect();
        let awaiting_keys: HashSet<_> = awaiting_items.iter().map(get_sprite_key).collect();
        for item in std::mem::replace(&mut self.items_awaiting_images, awaiting_items) {
            let key = get_sprite_key(&item);
            if !awaiting_keys.contains(&key) {
                self.sprites.remove(&key);
                self.invalidate_frame();
            }
        }
    }

    /// Rasterizes tiles and text until `deadline`, and replaces the remaining ones in `items` with placeholders.
    fn rasterize_new_sprites(&mut self, items: &mut [DrawItem], deadline: Option<Instant>) {
        self.has_deferred_sprites = false;
        let mut has_rasterized_any = false;
        for item in items {
            let is_deferrable = matches!(item.primitive, Primitive::Tile { .. } | Primitive::Text(_));
            if !is_deferrable || self.sprites.contains_key(&get_sprite_key(item)) {
                continue;
            }
            // Each frame rasterizes at least one sprite, so that a slow machine still makes progress.
            if !has_rasterized_any || deadline.is_none_or(|deadline| Instant::now() < deadline) {
                self.ensure_sprite(item);
                has_rasterized_any = true;
                continue;
            }
            self.has_deferred_sprites = true;
            match &item.primitive {
                Primitive::Tile { visual, shape, radius } => {
                    item.primitive = Primitive::Fill { shape: *shape, radius: *radius, fill: visual.fill.clone() }
                }
                _ => item.opacity = 0,
            }
        }
    }

    fn ensure_sprite(&mut self, item: &DrawItem) {
        self.sprites.entry(get_sprite_key(item)).or_insert_with(|| {
            self.sprite_bytes += get_byte_size(item.rect);
            rasterize(&item.primitive, item.rect.width, item.rect.height, &mut self.fonts).map(Sprite::new)
        });
    }

    fn paint_item(&mut self, item: &DrawItem, damage: &[Rect]) {
        let sprite_rect = item.zoomed_rect();
        let visible_rect = sprite_rect.intersection(item.clip);
        let mut clips =
            damage.iter().map(|rect| rect.intersection(visible_rect)).filter(|clip| !clip.is_empty()).peekable();
        if clips.peek().is_none() || item.opacity == 0 {
            return;
        }
        self.ensure_sprite(item);
        let Some(sprite) = &self.sprites[&get_sprite_key(item)] else { return };
        if item.zoom == 1.0 {
            clips.for_each(|clip| self.canvas.blit(sprite, sprite_rect, clip, item.opacity));
        } else if let Some(scaled) = scale_pixmap(&sprite.pixmap, item.zoom.0, sprite_rect).map(Sprite::new) {
            clips.for_each(|clip| self.canvas.blit(&scaled, sprite_rect, clip, item.opacity));
        }
    }

    /// Evicts the sprites that the last frame did not use, once new sprites occupy more memory than three frames.
    fn evict_unused_sprites(&mut self) {
        if self.sprite_bytes > 3 * get_byte_size(self.canvas.bounds) {
            let used_keys: HashSet<_> = self.previous_scene.items.iter().map(get_sprite_key).collect();
            self.sprites.retain(|key, _| used_keys.contains(key));
            self.sprite_bytes = 0;
        }
    }
}

fn get_sprite_key(item: &DrawItem) -> SpriteKey {
    (item.primitive.clone(), item.rect.width, item.rect.height)
}

fn get_byte_size(rect: Rect) -> usize {
    4 * rect.area() as usize
}

/// Returns the range of each list without their common prefix and suffix, so that a frame hashes only what is animated.
fn find_changed_ranges(old_items: &[DrawItem], new_items: &[DrawItem]) -> (Range<usize>, Range<usize>) {
    let prefix_length = old_items.iter().zip(new_items).take_while(|(old, new)| old == new).count();
    let reversed_pairs = old_items[prefix_length..].iter().rev().zip(new_items[prefix_length..].iter().rev());
    let suffix_length = reversed_pairs.take_while(|(old, new)| old == new).count();
    (prefix_length..old_items.len() - suffix_length, prefix_length..new_items.len() - suffix_length)
}

/// Returns disjoint rectangles within `bounds` that cover all pixels in which the two lists can differ.
fn compute_damage(old_items: &[DrawItem], new_items: &[DrawItem], bounds: Rect) -> Vec<Rect> {
    let [old_set, new_set] = [old_items, new_items].map(HashSet::<_>::from_iter);
    let mut changed_items: Vec<_> = old_set.symmetric_difference(&new_set).copied().collect();
    // An item that is in both scenes also counts as changed if its z-order differs.
    let mut old_order = old_items.iter().filter(|item| new_set.contains(item));
    let mut new_order = new_items.iter().filter(|item| old_set.contains(item));
    loop {
        match [old_order.next(), new_order.next()] {
            [None, None] => break,
            [old_item, new_item] if old_item == new_item => {}
            pair => changed_items.extend(pair.into_iter().flatten()),
        }
    }
    let get_visible_rect = |item: &DrawItem| item.zoomed_rect().intersection(item.clip).intersection(bounds);
    merge_overlapping_rects(changed_items.into_iter().map(get_visible_rect).filter(|rect| !rect.is_empty()))
}

/// Returns disjoint rectangles that cover `rects`.
fn merge_overlapping_rects(rects: impl Iterator<Item = Rect>) -> Vec<Rect> {
    let mut merged: Vec<Rect> = Vec::new();
    for mut rect in rects {
        let is_full = merged.len() >= MAX_DAMAGE_RECTS;
        while let Some(index) = merged.iter().position(|other| is_full || !other.intersection(rect).is_empty()) {
            rect = rect.union(merged.swap_remove(index));
        }
        merged.push(rect);
    }
    merged
}
