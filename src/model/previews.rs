//! Plays a few inputs of each mod, to get the board for its thumbnail in the picker.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::batch_loading::{LoadBatch, load_mods_in_batches};
use crate::analysis::{Bot, BotStrategy};
use crate::common::{ModStack, Result};
use crate::content::ContentLoader;
use crate::engine::{CellId, Layout, Rules, StartParameters, Tile, TurnContext};
use crate::script::{Appearance, LuaRules, ModInfo};

const PREVIEW_SEED: u64 = 3;
const MAX_INPUT_COUNT: usize = 70;
const MAX_PLAY_DURATION: Duration = Duration::from_millis(200);
/// The largest size of a thumbnail's tile, in pixels.
const MAX_TILE_IMAGE_SIZE: u32 = 64;

pub struct ModPreview {
    /// The title of the mod's whole stack.
    pub title: String,
    pub info: ModInfo,
    pub layout: Arc<Layout>,
    pub tiles: Vec<Option<(Tile, Appearance)>>,
    pub floors: Vec<(CellId, Appearance)>,
}

/// Passes the previews to `deliver` as they become ready.
pub fn load_previews(
    loader: &ContentLoader,
    mod_names: Vec<String>,
    is_cancelled: &(dyn Fn() -> bool + Sync),
    deliver: impl Fn(LoadBatch<Arc<ModPreview>>) + Sync,
) {
    let generate_preview = |stack, time_limit| ModPreview::generate(stack, time_limit).map(Arc::new);
    load_mods_in_batches(loader, &mod_names, generate_preview, None, is_cancelled, deliver);
}

impl ModPreview {
    pub fn from_stack(stack: ModStack) -> Result<Self> {
        Self::generate(stack, Duration::MAX)
    }

    fn generate(stack: ModStack, time_limit: Duration) -> Result<Self> {
        let rules = LuaRules::load_with_time_limit(stack, time_limit)?;
        let mut context = TurnContext::default();
        let mut bot = Bot::new(BotStrategy::Greedy).with_shared_budget();
        bot.start_game(&*rules, &mut context, &StartParameters::from_seed(PREVIEW_SEED))?;
        // A failed turn is reported when the mod is played. The preview shows the last valid position.
        let start_time = Instant::now();
        _ = bot.play_until(&*rules, &mut context, MAX_INPUT_COUNT, |_, _| Ok(start_time.elapsed() > MAX_PLAY_DURATION));

        let cells = context.position.cells.clone();
        let mut add_appearance = |cell, tile: Tile| {
            (tile.clone(), rules.get_tile_appearance(&mut context, &tile, Some(cell)).unwrap_or_default())
        };
        let mut tiles: Vec<_> =
            rules.with_shared_budget(|| cells.iter().map(|(cell, tile)| Some(add_appearance(cell, tile?))).collect());
        let layout = rules.config().layout_for(&context.position).into_owned();
        let mut get_floor = |&cell: &CellId| {
            Some((cell, Appearance { image: None, ..rules.get_floor_appearance(&mut context, cell).ok()?? }))
        };
        let floors = rules.with_shared_budget(|| layout.open_cells().iter().filter_map(&mut get_floor).collect());
        let mut downscaled_images = HashMap::new();
        for (_, appearance) in tiles.iter_mut().flatten() {
            if let Some(image) = appearance.image.take() {
                appearance.image = downscaled_images
                    .entry(image.clone())
                    .or_insert_with(|| image.downscale([MAX_TILE_IMAGE_SIZE; 2]))
                    .clone();
            }
        }
        Ok(Self { title: rules.title(), info: rules.infos.last().cloned().unwrap_or_default(), layout, tiles, floors })
    }
}
