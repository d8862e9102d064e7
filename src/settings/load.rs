//! Loads the config, the keymap and the selected themes into [`Settings`].

use std::path::Path;
use std::sync::Arc;

use super::config::{BoolSetting, Config, Overrides, ThemeChoice, WindowConfig};
use super::keys::Keymap;
use super::source_map::SourceMap;
use super::style::OneOrMany;
use super::theme::{DEFAULT_THEME, Theme, ThemeLayer, load_theme};
use crate::bail;
use crate::common::{Error, ModStack, OptionOverride, Result, SourceLocation, text};
use crate::content::{BASE_MOD, ContentLoader, build_daily_stack, display_path, is_path, refers_to_mod, resolve_path};

const MAX_MODS: usize = 32;
const DEFAULT_VOLUME: f32 = 60.0;

/// The parsed config and the themes that it selects.
#[derive(Clone, Debug)]
pub struct Settings {
    pub window: WindowConfig,
    pub keymap: Keymap,
    pub light_theme: Arc<Theme>,
    /// The theme for a system in dark mode. It is `light_theme` unless the config selects a pair.
    pub dark_theme: Arc<Theme>,
    /// Whether `config.toml` parsed without errors. If not, even the selection of mods is unreliable.
    pub is_config_valid: bool,
    config: Config,
    source_map: SourceMap,
    theme_selection: ThemeSelection,
}

impl Settings {
    /// Returns settings built from all valid values, and an error for each invalid value.
    pub fn load(content: &ContentLoader, overrides: &Overrides) -> (Self, Vec<Error>) {
        let (settings, errors) = Self::read_files(content, overrides);
        (settings, errors.into_vec())
    }

    /// Reads the files again. The config, the keymap and the themes each keep their last valid state after an error.
    pub fn reload(&mut self, content: &ContentLoader, overrides: &Overrides) -> Vec<Error> {
        let (reloaded, errors) = Self::read_files(content, overrides);
        if reloaded.is_config_valid {
            self.config = reloaded.config;
            self.source_map = reloaded.source_map;
            if errors.keys.is_empty() {
                self.keymap = reloaded.keymap;
            }
        }
        for (target, keys) in &overrides.keys {
            self.keymap.rebind(target, keys.as_deref());
        }
        self.window = overrides.apply_to_window_config(self.config.window);
        if reloaded.is_config_valid && errors.themes.is_empty() {
            self.theme_selection = reloaded.theme_selection;
            self.light_theme = reloaded.light_theme;
            self.dark_theme = reloaded.dark_theme;
        } else {
            // The last valid selection is loaded again, so that it reflects changes to its files and to `overrides`.
            let mut theme_errors = Vec::new();
            let themes = self.theme_selection.load_themes(content, overrides, &mut theme_errors);
            if theme_errors.is_empty() {
                [self.light_theme, self.dark_theme] = themes;
            }
        }
        errors.into_vec()
    }

    fn read_files(content: &ContentLoader, overrides: &Overrides) -> (Self, LoadErrors) {
        let path = content.config_path();
        let mut errors = LoadErrors::default();
        let text = if content.exists(&path) { content.read_text(&path) } else { Ok(String::new()) };
        let text = text.map_err(|error| errors.config.push(error)).unwrap_or_default();
        let (config, style, source_map) = SourceMap::parse::<Config>(&display_path(&path), &text, &mut errors.config);
        let config_layer = ThemeLayer {
            style,
            source_map: source_map.clone(),
            directory: content.config_directory.clone(),
            ..ThemeLayer::default()
        };
        let theme_selection = ThemeSelection { choice: config.theme.clone(), config_layer };
        let [light_theme, dark_theme] = theme_selection.load_themes(content, overrides, &mut errors.themes);
        let settings = Self {
            window: overrides.apply_to_window_config(config.window),
            keymap: Keymap::new(&config.keys, &config.mod_keys, &source_map, &mut errors.keys),
            light_theme,
            dark_theme,
            is_config_valid: errors.config.is_empty(),
            config,
            source_map,
            theme_selection,
        };
        errors.config.extend(settings.check_option_mod_names(content, overrides));
        (settings, errors)
    }

    /// Loads any theme, with the config's style keys applied on top.
    pub fn load_theme(&self, content: &ContentLoader, name_or_path: &str) -> (Theme, Vec<Error>) {
        let mut errors = Vec::new();
        let config_layer = &self.theme_selection.config_layer;
        (load_theme(content, name_or_path, Path::new(""), None, config_layer, &mut errors), errors)
    }

    /// Returns the mod names in the config's `[options]` table.
    pub fn mods_with_options(&self) -> impl Iterator<Item = &String> {
        self.config.options.keys()
    }

    pub fn is_enabled(&self, setting: BoolSetting, overrides: &Overrides) -> bool {
        overrides.bool_settings.get(&setting).copied().unwrap_or(match setting {
            BoolSetting::Fullscreen => self.config.window.fullscreen,
            BoolSetting::Sound => self.config.sound,
            BoolSetting::ReduceMotion => self.config.reduce_motion,
            BoolSetting::MovesAndTime => self.config.moves_and_time.unwrap_or(true),
        })
    }

    /// Returns the volume as a percentage.
    pub fn volume(&self, overrides: &Overrides) -> f32 {
        overrides.volume.map(f32::from).or(self.config.volume).unwrap_or(DEFAULT_VOLUME)
    }

    /// Returns whether the config selects separate themes for light and dark mode.
    pub fn follows_system_theme(&self) -> bool {
        matches!(self.config.theme, Some(ThemeChoice::FollowSystem(_)))
    }

    /// Returns the name or the absolute path of each selected mod, so that the result is valid from any directory.
    pub fn resolve_selected_mods(&self, content: &ContentLoader, overrides: &Overrides) -> Vec<String> {
        let resolve_reference = |ModReference { name_or_path, directory, .. }| match std::path::absolute(resolve_path(
            directory,
            name_or_path,
        )) {
            Ok(path) if path.exists() && (is_path(name_or_path) || content.load_mod_by_name(name_or_path).is_err()) => {
                path.display().to_string()
            }
            _ => {
                let name = content.list_mod_names().into_iter().find(|name| refers_to_mod(name_or_path, name));
                name.unwrap_or_else(|| name_or_path.to_owned())
            }
        };
        self.list_mod_references(content, overrides).into_iter().map(resolve_reference).collect()
    }

    /// Reads the selected mods, and collects their option values and the board size.
    pub fn load_mod_stack(&self, content: &ContentLoader, overrides: &Overrides) -> Result<ModStack> {
        if let Some(date) = overrides.daily_date {
            return Ok(build_daily_stack(date));
        }
        let references = self.list_mod_references(content, overrides);
        if references.len() > MAX_MODS {
            bail!("a stack of {} mods exceeds the limit of {MAX_MODS}", references.len());
        }
        let mut mods = vec![Arc::new(content.load_mod_by_name(BASE_MOD)?)];
        for ModReference { name_or_path, directory, location } in references {
            let source = content.load_mod(name_or_path, directory).map_err(|error| error.with_location(location))?;
            // The base mod is not added twice if the list starts with it.
            if mods.len() > 1 || source != *mods[0] {
                mods.push(Arc::new(source));
            }
        }
        let mut option_overrides = Vec::new();
        for (mod_name, options) in &self.config.options {
            let is_in_stack = mods.iter().any(|source| source.name.eq_ignore_ascii_case(mod_name));
            for (key, value) in
                options.iter().filter(|(key, _)| is_in_stack && !overrides.is_option_reset(mod_name, key))
            {
                option_overrides.push(OptionOverride {
                    mod_name: mod_name.clone(),
                    key: key.clone(),
                    value: value.clone(),
                    location: Some(self.source_map.locate(format!("options.{mod_name}.{key}"))),
                });
            }
        }
        option_overrides.extend(overrides.option_overrides.iter().cloned());
        let size = overrides.size.unwrap_or(self.config.size);
        Ok(ModStack { mods, option_overrides, size, is_size_required: overrides.is_size_required, daily_date: None })
    }

    /// Reports each mod name in `[options]` that looks like a misspelling. Any other unknown name is accepted, because
    /// it may belong to a mod that is loaded by path or was removed.
    fn check_option_mod_names(&self, content: &ContentLoader, overrides: &Overrides) -> Vec<Error> {
        let mut known_mods = content.list_mod_names();
        known_mods.extend(self.configured_mods().iter().chain(overrides.mods.iter().flatten()).cloned());
        let is_misspelled = |name: &&String| {
            !known_mods.iter().any(|name_or_path| refers_to_mod(name_or_path, name))
                && text::find_closest_match(name, &known_mods).is_some()
        };
        let to_error = |name: &String| {
            let location = self.source_map.locate(format!("options.{name}"));
            content.load_mod_by_name(name).err().map(|error| error.with_location(location))
        };
        self.mods_with_options().filter(is_misspelled).filter_map(to_error).collect()
    }

    fn configured_mods(&self) -> &[String] {
        self.config.mods.as_ref().map_or_default(OneOrMany::as_slice)
    }

    fn list_mod_references<'a>(
        &'a self,
        content: &'a ContentLoader,
        overrides: &'a Overrides,
    ) -> Vec<ModReference<'a>> {
        if let Some(mods) = &overrides.mods {
            let directory = Path::new("");
            return mods.iter().map(|name_or_path| ModReference { name_or_path, directory, location: None }).collect();
        }
        let to_reference = |(index, name_or_path): (usize, &'a String)| ModReference {
            name_or_path,
            directory: &content.config_directory,
            location: Some(self.source_map.locate(format!("mods.{index}"))),
        };
        self.configured_mods().iter().enumerate().map(to_reference).collect()
    }
}

/// One entry of the `mods` list, from the config or the overrides.
struct ModReference<'a> {
    name_or_path: &'a str,
    /// The base directory of a relative path.
    directory: &'a Path,
    location: Option<SourceLocation>,
}

/// The theme-related part of the config: its `theme` key and its style keys.
#[derive(Clone, Debug)]
struct ThemeSelection {
    choice: Option<ThemeChoice>,
    config_layer: ThemeLayer,
}

impl ThemeSelection {
    /// Returns the themes for light mode and for dark mode.
    fn load_themes(&self, content: &ContentLoader, overrides: &Overrides, errors: &mut Vec<Error>) -> [Arc<Theme>; 2] {
        let mut load = |name_or_path: &str, config_key: Option<&str>| {
            let directory = if config_key.is_some() { &content.config_directory } else { Path::new("") };
            let location = config_key.map(|key| self.config_layer.source_map.locate(key));
            let mut theme_errors = Vec::new();
            let theme = load_theme(content, name_or_path, directory, location, &self.config_layer, &mut theme_errors);
            // The light and the dark theme can share a parent, whose errors are reported once.
            theme_errors.retain(|error| !errors.contains(error));
            errors.extend(theme_errors);
            Arc::new(theme)
        };
        let theme = match (&overrides.theme, &self.choice) {
            (Some(name_or_path), _) => load(name_or_path, None),
            (None, None) => load(DEFAULT_THEME, None),
            (None, Some(ThemeChoice::Fixed(name_or_path))) => load(name_or_path, Some("theme")),
            (None, Some(ThemeChoice::FollowSystem(pair))) => {
                return [load(&pair.light, Some("theme.light")), load(&pair.dark, Some("theme.dark"))];
            }
        };
        [theme.clone(), theme]
    }
}

/// The errors of one load, grouped by the part of the settings that they invalidate.
#[derive(Default)]
struct LoadErrors {
    config: Vec<Error>,
    keys: Vec<Error>,
    themes: Vec<Error>,
}

impl LoadErrors {
    fn into_vec(self) -> Vec<Error> {
        let mut errors = [self.config, self.keys, self.themes].concat();
        // A line is reported once, because a syntax error usually leaves an invalid value on the same line.
        errors.dedup_by(|later, earlier| {
            later.location.as_ref().is_some_and(|location| location.line.is_some())
                && later.location == earlier.location
        });
        errors
    }
}
