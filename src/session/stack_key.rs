//! The key that assigns saved games to a stack of mods.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::common::text::capitalize;
use crate::common::{Date, OptionValue};
use crate::content::has_extension;
use crate::engine::{Layout, Rules};
use crate::script::{LuaRules, OptionInfo};
use crate::store::GameRecord;

/// Identifies a stack by its mods, their options and its layout.
#[derive(Clone)]
pub struct StackKey {
    serialized: SerializedStackKey,
    /// The options of each mod, in stack order.
    options: Vec<Vec<OptionInfo>>,
    is_resizable: bool,
    has_default_layout: bool,
}

/// The stored JSON array: the mods, the layout's compatibility key, and the date of a daily game.
#[derive(Clone, Serialize, Deserialize)]
struct SerializedStackKey(
    Vec<SerializedMod>,
    String,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Date>,
);

/// A mod's name, its overridden options, and its path, which is empty unless it is outside the config directory.
/// Format 1 did not store the path, so its keys match a mod of that name at any path.
#[derive(Clone, Serialize, Deserialize)]
struct SerializedMod(String, Vec<(String, OptionValue)>, #[serde(default)] Option<String>);

impl SerializedMod {
    fn name(&self) -> &str {
        &self.0
    }

    fn overrides(&self) -> &[(String, OptionValue)] {
        &self.1
    }

    /// A zip is identified by its name alone, so that installing it keeps its games.
    fn external_path(&self) -> Option<&str> {
        self.2.as_deref().map(|path| if has_extension(Path::new(path), &["zip"]) { "" } else { path })
    }
}

impl StackKey {
    pub fn from_mods(rules: &LuaRules) -> Self {
        let mut mods = Vec::new();
        for (info, source) in rules.infos.iter().zip(&rules.stack.mods) {
            let overridden = info.options.iter().filter(|option| option.is_overridden);
            let mut overrides: Vec<_> = overridden.map(|option| (option.key.clone(), option.value.clone())).collect();
            overrides.sort_by(|(a, _), (b, _)| a.cmp(b));
            mods.push(SerializedMod(
                info.id.clone(),
                overrides,
                Some(source.external_path.clone().unwrap_or_default()),
            ));
        }
        Self {
            serialized: SerializedStackKey(mods, rules.config().layout.compatibility_key(), rules.stack.daily_date),
            options: rules.infos.iter().map(|info| info.options.clone()).collect(),
            is_resizable: rules.is_resizable,
            has_default_layout: !rules.is_resizable || rules.stack.size.is_none(),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.serialized).expect("a key contains only strings, booleans and finite numbers")
    }

    /// Whether a game saved under the key `json` belongs to this stack.
    ///
    /// An option that was not overridden follows its default, so editing a default never switches to another game.
    pub fn matches(&self, json: &str) -> bool {
        serde_json::from_str(json).is_ok_and(|stored| self.has_same_layout(&stored) && self.has_same_mods(&stored))
    }

    /// Returns [`Self::matches`] as a closure that can be sent to another thread.
    pub fn to_matcher(&self) -> impl Fn(&str) -> bool + Send + 'static {
        let key = self.clone();
        move |json| key.matches(json)
    }

    pub fn has_default_layout(&self) -> bool {
        self.has_default_layout
    }

    /// Whether `record` is a game of this stack from before an update changed its layout.
    pub fn matches_earlier_layout(&self, record: &GameRecord) -> bool {
        let are_both_default = !self.is_resizable || (self.has_default_layout && record.has_default_layout);
        are_both_default
            && serde_json::from_str(&record.stack_key)
                .is_ok_and(|stored| !self.has_same_layout(&stored) && self.has_same_mods(&stored))
    }

    fn has_same_layout(&self, SerializedStackKey(_, stored_layout_key, _): &SerializedStackKey) -> bool {
        let SerializedStackKey(_, layout_key, _) = &self.serialized;
        stored_layout_key == layout_key
    }

    fn has_same_mods(&self, SerializedStackKey(stored_mods, _, stored_date): &SerializedStackKey) -> bool {
        let is_same = |((stored, current), options): ((&SerializedMod, &SerializedMod), &Vec<OptionInfo>)| {
            let has_current_value = |option: &OptionInfo| {
                let stored_override = stored.overrides().iter().find(|(key, _)| *key == option.key);
                *stored_override.map_or(&option.default, |(_, value)| value) == option.value
            };
            stored.name() == current.name()
                && stored.external_path().is_none_or(|path| Some(path) == current.external_path())
                && options.iter().all(has_current_value)
        };
        let SerializedStackKey(mods, _, date) = &self.serialized;
        stored_date == date
            && stored_mods.len() == mods.len()
            && stored_mods.iter().zip(mods).zip(&self.options).all(is_same)
    }

    /// Returns the names of the mods after the base mod, in order. The list is empty for a daily game.
    pub fn parse_mod_names(json: &str) -> Vec<String> {
        let Ok(SerializedStackKey(mods, _, None)) = serde_json::from_str(json) else { return Vec::new() };
        mods.iter().skip(1).map(|stored| stored.name().to_owned()).collect()
    }

    /// Approximates the layout of a game from format 2, which stored none, as a grid with the key's size and walls.
    pub(super) fn parse_layout(json: &str) -> Option<Layout> {
        let SerializedStackKey(_, layout_key, _) = serde_json::from_str(json).ok()?;
        let mut tokens = layout_key.split(' ');
        let size = tokens.next()?.parse().ok()?;
        let walls: Vec<_> =
            tokens.filter_map(|token| token.strip_prefix('#')?.parse::<usize>().ok()?.checked_sub(1)).collect();
        let directions = Layout::GRID_DIRECTIONS.map(|(name, _)| name);
        Layout::grid(size, Some(&walls), &directions[..4]).ok()
    }

    /// Describes the stack without loading its mods. All daily games share one title.
    pub fn format_title(json: &str) -> String {
        let Ok(SerializedStackKey(mods, layout_key, date)) = serde_json::from_str(json) else {
            return "Unknown".to_owned();
        };
        if date.is_some() {
            return "Daily games".to_owned();
        }
        let format_name = |stored: &SerializedMod| match stored.external_path() {
            None | Some("") => capitalize(stored.name()),
            Some(path) => format!("{} ({path})", capitalize(stored.name())),
        };
        let names: Vec<_> = mods.iter().skip(usize::from(mods.len() > 1)).map(format_name).collect();
        let options = mods.iter().flat_map(SerializedMod::overrides).map(|(key, value)| format!("{key} {value}"));
        let size = layout_key.split(' ').next().filter(|size| !size.ends_with("x1")).map(String::from);
        [names.join(" + ")].into_iter().chain(size).chain(options).collect::<Vec<_>>().join(", ")
    }

    pub fn has_last_mod(json: &str, name: &str) -> bool {
        let Ok(SerializedStackKey(mods, ..)) = serde_json::from_str(json) else { return false };
        mods.last().is_some_and(|last_mod| last_mod.name().eq_ignore_ascii_case(name))
    }

    pub fn is_daily(json: &str) -> bool {
        matches!(serde_json::from_str(json), Ok(SerializedStackKey(_, _, Some(_))))
    }
}
