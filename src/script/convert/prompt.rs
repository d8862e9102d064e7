//! Reads the result of `prompt`.

use mlua::Value;

use super::tiles::TileInterner;
use crate::common::Result;
use crate::engine::{Prompt, PromptChoice};
use crate::script::values::{TableReader, is_falsy, read_list, read_string_or_number, value_error};

pub const PROMPT_FIELDS: [&str; 3] = ["title", "text", "choices"];
pub const CHOICE_FIELDS: [&str; 5] = ["label", "text", "tile", "enabled", "id"];

const MAX_CHOICES: usize = 64;

pub fn read_prompt(tiles: &TileInterner, value: &Value) -> Result<Option<Prompt>> {
    if is_falsy(value) {
        return Ok(None);
    }
    let prompt = TableReader::new(value, "what `prompt` returned", &PROMPT_FIELDS)?;
    let title = prompt.get_required("title", "a string", read_string_or_number)?;
    let choices = prompt.get_required("choices", "a list of { label =, text = }", read_list)?;
    if !(1..=MAX_CHOICES).contains(&choices.len()) {
        let count = choices.len();
        return Err(value_error(format!(
            "`prompt` returned {count} choices; expected from 1 to the limit of {MAX_CHOICES}"
        )));
    }
    let choices: Vec<_> = choices.iter().map(|choice| read_choice(tiles, choice)).collect::<Result<_>>()?;
    if !choices.iter().any(|choice| choice.is_enabled) {
        return Err(value_error("`prompt` returned no choice that is enabled, so the player could not continue"));
    }
    Ok(Some(Prompt { title, text: prompt.get("text", "a string", read_string_or_number)?, choices }))
}

fn read_choice(tiles: &TileInterner, value: &Value) -> Result<PromptChoice> {
    let choice = TableReader::new(value, "a choice that `prompt` returned", &CHOICE_FIELDS)?;
    Ok(PromptChoice {
        label: choice.get_required("label", "a string", read_string_or_number)?,
        text: choice.get("text", "a string", read_string_or_number)?,
        tile: choice.get_raw("tile")?.map(|tile| tiles.read(&tile, "`prompt` returned as a `tile`")).transpose()?,
        is_enabled: choice.get_bool("enabled")?.unwrap_or(true),
    })
}
