use std::collections::BTreeMap;

use super::{BoolSetting, ConfigEdit, PresenterChoice, WindowConfig};
use crate::common::{BoardSize, Date, OptionOverride};
use crate::content::{BASE_MOD, refers_to_mod};
use crate::input::KeyChord;
use crate::settings::keys::BindingTarget;

/// The values that take precedence over `config.toml` in this process: command-line flags, and edits that are not
/// written to the file. Paths are relative to the current directory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// Selects the daily game of this date, which ignores `mods`, the options and `size`.
    pub daily_date: Option<Date>,
    pub mods: Option<Vec<String>>,
    pub option_overrides: Vec<OptionOverride>,
    /// The `(mod_name, key)` of each option that has its default value regardless of the config.
    pub option_resets: Vec<(String, String)>,
    /// `Some(None)` selects the mod's size regardless of the config.
    pub size: Option<Option<BoardSize>>,
    /// See [`ModStack::is_size_required`](crate::common::ModStack::is_size_required).
    pub is_size_required: bool,
    pub theme: Option<String>,
    pub presenter: Option<PresenterChoice>,
    pub bool_settings: BTreeMap<BoolSetting, bool>,
    pub volume: Option<u8>,
    /// The keys of each overridden binding. `None` selects the default keys, regardless of the config file.
    pub keys: Vec<(BindingTarget, Option<Vec<KeyChord>>)>,
}

impl Overrides {
    /// Selects `mods`, and drops the overrides that applied only to the previous mods.
    pub fn select_mods(&mut self, mods: Vec<String>) {
        let is_selected = |name: &str| {
            refers_to_mod(BASE_MOD, name) || mods.iter().any(|name_or_path| refers_to_mod(name_or_path, name))
        };
        self.option_overrides.retain(|option| is_selected(&option.mod_name));
        self.mods = Some(mods);
        self.daily_date = None;
        self.is_size_required = false;
    }

    /// Records `edit` as an override, replacing any earlier override of the same setting.
    pub fn apply(&mut self, edit: &ConfigEdit) {
        self.clear_override(edit);
        match edit.clone() {
            ConfigEdit::Mods(mods) => self.select_mods(mods),
            ConfigEdit::Size(size) => self.size = Some(size),
            ConfigEdit::Option { mod_name, key, value: Some(value) } => {
                self.option_overrides.push(OptionOverride { mod_name, key, value, location: None });
            }
            ConfigEdit::Option { mod_name, key, value: None } => self.option_resets.push((mod_name, key)),
            ConfigEdit::Bool(setting, is_enabled) => _ = self.bool_settings.insert(setting, is_enabled),
            ConfigEdit::Volume(volume) => self.volume = Some(volume),
            ConfigEdit::Keys(target, keys) => self.keys.push((target, keys)),
            ConfigEdit::Theme(name) | ConfigEdit::SystemTheme { name, .. } => self.theme = Some(name),
        }
    }

    /// Removes the override of the setting that `edit` changes, so that the config's value applies.
    pub fn clear_override(&mut self, edit: &ConfigEdit) {
        match edit {
            ConfigEdit::Mods(_) => self.mods = None,
            ConfigEdit::Size(_) => self.size = None,
            ConfigEdit::Option { mod_name, key, .. } => {
                let is_same_option = |other_mod_name: &str, other_key: &str| {
                    other_mod_name.eq_ignore_ascii_case(mod_name) && other_key.eq_ignore_ascii_case(key)
                };
                self.option_overrides.retain(|option| !is_same_option(&option.mod_name, &option.key));
                self.option_resets.retain(|(mod_name, key)| !is_same_option(mod_name, key));
            }
            ConfigEdit::Bool(setting, _) => _ = self.bool_settings.remove(setting),
            ConfigEdit::Volume(_) => self.volume = None,
            ConfigEdit::Keys(target, _) => self.keys.retain(|(other, _)| other != target),
            ConfigEdit::Theme(_) | ConfigEdit::SystemTheme { .. } => self.theme = None,
        }
    }

    pub(in crate::settings) fn is_option_reset(&self, mod_name: &str, key: &str) -> bool {
        self.option_resets.iter().any(|(reset_mod_name, reset_key)| {
            reset_mod_name.eq_ignore_ascii_case(mod_name) && reset_key.eq_ignore_ascii_case(key)
        })
    }

    pub(in crate::settings) fn apply_to_window_config(&self, config: WindowConfig) -> WindowConfig {
        let presenter = self.presenter.unwrap_or(config.presenter);
        let fullscreen = self.bool_settings.get(&BoolSetting::Fullscreen).copied().unwrap_or(config.fullscreen);
        WindowConfig { presenter, fullscreen, ..config }
    }
}
