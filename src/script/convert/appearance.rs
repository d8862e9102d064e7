//! Reads the results of `palette`, `floor` and `hud`.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use mlua::Value;

use super::tiles::TileInterner;
use crate::bail;
use crate::common::{ModStack, Result};
use crate::engine::Tile;
use crate::media::{ColorRef, ColorRole, Image};
use crate::script::sandbox::Budget;
use crate::script::values::{
    TableReader, is_falsy, read_finite, read_list, read_string, read_string_or_number, read_usize, type_error,
    value_error,
};

pub const APPEARANCE_FIELDS: [&str; 11] =
    ["fill", "text", "label", "caption", "image", "glow", "rank", "tier", "ring", "badge", "bar"];
pub const HUD_FIELDS: [&str; 3] = ["label", "text", "tile"];

const MAX_HUD_ENTRIES: usize = 24;
const MAX_IMAGE_MEMORY_MB: usize = 256;
const BYTES_PER_PIXEL: usize = 4;
/// No tile needs more pixels of an image, so no more count toward the memory limit.
const MAX_RETAINED_PIXELS: usize = 1024 * 1024;
/// This size in pixels suffices for the tiles of most windows.
const INITIAL_TARGET_SIZE: [u32; 2] = [256; 2];

/// The result of `palette` for a tile, or of `floor` for a cell. Its Lua class is `Look`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Appearance {
    pub fill: Option<ColorRef>,
    pub text: Option<ColorRef>,
    pub label: Option<String>,
    pub caption: Option<String>,
    pub image: Option<Image>,
    pub glow: f32,
    pub rank: Option<usize>,
    pub tier: Option<usize>,
    pub ring: Option<ColorRef>,
    pub badge: Option<String>,
    pub bar: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HudEntry {
    pub label: String,
    pub value: HudValue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HudValue {
    Text(String),
    Tile(Tile),
}

/// `name` identifies `value` in error messages.
pub fn read_appearance(value: &Value, name: &str, load_image: impl Fn(&str) -> Result<Image>) -> Result<Appearance> {
    if is_falsy(value) {
        return Ok(Appearance::default());
    }
    let table = TableReader::new(value, name, &APPEARANCE_FIELDS)?;
    let get_color = |field| table.get(field, "a CSS colour", read_string)?.map(|css| ColorRef::parse(&css)).transpose();
    let get_text = |field| table.get(field, "a string or a number", read_string_or_number);
    let read_glow = |glow: &Value| glow.as_boolean().map(f64::from).or_else(|| read_finite(glow));
    Ok(Appearance {
        fill: get_color("fill")?,
        text: get_color("text")?,
        label: get_text("label")?,
        caption: get_text("caption")?,
        image: table.get("image", "the path of an image", read_string)?.map(|path| load_image(&path)).transpose()?,
        glow: table.get("glow", "true, or a number from 0 to 1", read_glow)?.unwrap_or(0.0).clamp(0.0, 1.0) as f32,
        // A rank is rounded, since it often comes from `math.log`.
        rank: table.get("rank", "a number from 1 up", read_finite)?.map(|rank| (rank.round() as usize).max(1)),
        tier: table.get("tier", "a whole number from 1 up", read_usize)?.map(|tier| tier.max(1)),
        ring: match table.get_raw("ring")? {
            Some(Value::Boolean(_)) => Some(ColorRef::Themed(ColorRole::Cursor)),
            _ => get_color("ring")?,
        },
        badge: get_text("badge")?,
        bar: table.get("bar", "a number from 0 to 1", read_finite)?.map(|fraction| fraction.clamp(0.0, 1.0) as f32),
    })
}

pub fn read_hud(tiles: &TileInterner, value: &Value) -> Result<Vec<HudEntry>> {
    const EXPECTED: &str = "a list of { label =, text = } or { label =, tile = }";
    if is_falsy(value) {
        return Ok(Vec::new());
    }
    let entries = read_list(value).ok_or_else(|| type_error("`hud` returned", value, EXPECTED))?;
    if entries.len() > MAX_HUD_ENTRIES {
        return Err(value_error(format!(
            "`hud` returned {} entries, past the limit of {MAX_HUD_ENTRIES}",
            entries.len()
        )));
    }
    let read_entry = |entry| {
        let entry = TableReader::new(entry, "an entry that `hud` returned", &HUD_FIELDS)?;
        let value = match (entry.get("text", "a string or a number", read_string_or_number)?, entry.get_raw("tile")?) {
            (Some(_), Some(_)) => {
                let message = format!("`hud` returned an entry with both `text` and `tile`; expected {EXPECTED}");
                return Err(value_error(message));
            }
            (None, Some(tile)) => HudValue::Tile(tiles.read(&tile, "`hud` returned as a `tile`")?),
            (text, None) => HudValue::Text(text.unwrap_or_default()),
        };
        Ok(HudEntry { label: entry.get("label", "a string", read_string_or_number)?.unwrap_or_default(), value })
    };
    entries.iter().map(read_entry).collect()
}

/// The images that appearances have referred to.
#[derive(Default)]
pub struct ImageCache {
    /// The key is the index of a mod and a path in it.
    entries: RefCell<HashMap<(usize, String), Result<CachedImage>>>,
    pixel_count: Cell<usize>,
}

#[derive(Clone)]
struct CachedImage {
    image: Image,
    /// The number of pixels or of file bytes, whichever is greater.
    decoding_cost: usize,
}

impl ImageCache {
    /// Decodes the image only if `budget` allows it. Otherwise the renderer requests the decoding later.
    pub fn load(&self, stack: &ModStack, path: &str, budget: &Budget) -> Result<Image> {
        let mod_index = stack.find_mod_index_for_file(path);
        let (path, bytes) = stack.mods[mod_index].find_file(path)?;
        let open_image = || {
            if BYTES_PER_PIXEL * self.pixel_count.get() >= MAX_IMAGE_MEMORY_MB << 20 {
                bail!(
                    "cannot use the image `{path}`: \
                     the images of this game are past the limit of {MAX_IMAGE_MEMORY_MB} MB of pixels"
                );
            }
            let (image, pixel_count) = Image::from_mod_file(path, bytes.clone())?;
            self.pixel_count.update(|total| total + pixel_count.min(MAX_RETAINED_PIXELS));
            Ok(CachedImage { image, decoding_cost: pixel_count.max(bytes.len()) })
        };
        let CachedImage { image, decoding_cost } =
            self.entries.borrow_mut().entry((mod_index, path.to_owned())).or_insert_with(open_image).clone()?;
        if image.bitmap().is_none() && budget.try_charge_decoding(decoding_cost) {
            image.decode_for_size(INITIAL_TARGET_SIZE)?;
        }
        image.decode_error().map_or(Ok(image), Err)
    }
}
