use std::time::Instant;

use super::screen_stack::ScreenStack;
use crate::model::{Model, Services};
use crate::render::{Fonts, Rect, Renderer};
use crate::ui::{self, InteractionState, LayoutTree, Scale};

const MAX_PREFETCHED_IMAGES: usize = 20;

/// Lays out and draws the topmost screen at the size of the window.
pub struct Viewport {
    pub renderer: Renderer,
    pub scale: Scale,
    pub pointer_position: Option<[f32; 2]>,
    /// `None` once anything may have changed the layout.
    tree: Option<LayoutTree>,
    layout_count: u64,
}

impl Viewport {
    pub fn new(model: &Model) -> Self {
        let window = model.settings.loaded.window;
        Self {
            renderer: Renderer::new(&model.services.theme.fonts),
            scale: Scale::new([window.width, window.height], 1.0),
            pointer_position: None,
            tree: None,
            layout_count: 0,
        }
    }

    pub fn layout_count(&self) -> u64 {
        self.layout_count
    }

    pub fn invalidate_layout(&mut self) {
        self.tree = None;
    }

    /// Lays out the topmost screen unless that is cached. Input calls this too, so it never waits for a frame.
    pub fn ensure_layout<'a>(
        &'a mut self,
        screens: &'a mut ScreenStack,
        model: &Model,
    ) -> (&'a mut LayoutTree, &'a mut InteractionState, &'a mut Fonts) {
        let fonts = self.renderer.fonts(&model.services.theme.fonts);
        let tree = self.tree.get_or_insert_with(|| {
            let mut tree = LayoutTree::lay_out(screens.view(model, self.scale.available_size()), self.scale, fonts);
            screens.top_mut().interaction.apply_to_tree(&mut tree);
            self.layout_count += 1;
            tree
        });
        (tree, &mut screens.top_mut().interaction, fonts)
    }

    /// Returns the damaged regions. Work that does not fit before `deadline` is left to the next frame.
    pub fn draw(&mut self, screens: &mut ScreenStack, model: &Model, deadline: Option<Instant>) -> Vec<Rect> {
        let Services { theme, now, .. } = &model.services;
        let pointer_position = self.pointer_position;
        let has_estimated_sizes = self.renderer.fonts(&theme.fonts).set_deadline(deadline);
        if has_estimated_sizes {
            self.invalidate_layout();
        }
        let (tree, interaction, fonts) = self.ensure_layout(screens, model);
        let scene = ui::paint_tree(tree, interaction, pointer_position, theme, fonts, *now);
        self.renderer.draw(scene, deadline)
    }

    /// Visible images are decoded first. The theme's other tile images follow, so that each is ready for its tile.
    pub fn decode_next_image(&self, services: &mut Services) {
        let theme = services.theme.clone();
        let find_image_to_prefetch = || {
            let mut images = theme.tile_images().take(MAX_PREFETCHED_IMAGES).peekable();
            let size = images.peek().and_then(|_| self.renderer.max_tile_image_size())?;
            Some((images.find(|image| !image.is_decoded_for(size))?, size))
        };
        if let Some((image, size)) = self.renderer.next_image_to_decode().or_else(find_image_to_prefetch) {
            services.decode_image(image, size);
        }
    }
}
