//! Exports games as replay files, and loads replay files with the mods that they name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::bail;
use crate::common::{Error, ModStack, OptionOverride, Result, SourceLocation, text};
use crate::content::{ContentLoader, display_path};
use crate::engine::{Input, Position, ReplayTimeline, Rules, StartParameters};
use crate::script::{LuaRules, discard_prints};
use crate::settings::Overrides;
use crate::store::{Replay, ReplayMod};

const MAX_MOD_COUNT: usize = 64;

/// A parsed replay file whose mods have been loaded.
pub struct ReplayFile {
    pub stack: ModStack,
    /// The settings that select the replay's mods, options and size.
    pub overrides: Overrides,
    /// Names the mods whose hash differs from the one in the file, if any.
    changed_mods_message: Option<String>,
    replay: Replay,
    location: SourceLocation,
}

pub fn export_replay(rules: &LuaRules, timeline: &ReplayTimeline, directory: &Path) -> Result<PathBuf> {
    let ReplayTimeline { start_parameters, inputs, final_position, .. } = timeline;
    let stem = format!("{}-{}", format_file_stem(rules), final_position.score);
    build_replay(rules, start_parameters, inputs, final_position).save(directory, &stem)
}

pub fn build_replay(
    rules: &LuaRules,
    start_parameters: &StartParameters,
    inputs: &[Input],
    final_position: &Position,
) -> Replay {
    let replay_mods = rules.stack.mods.iter().zip(&rules.infos).map(|(source, info)| ReplayMod {
        name: source.name.clone(),
        hash: source.hash(),
        options: info.options.iter().map(|option| (option.key.clone(), option.value.clone())).collect(),
    });
    Replay::new(replay_mods.collect(), rules, rules.is_resizable, start_parameters, inputs, final_position)
}

/// Joins the ids of the selected mods, for use in a file name.
pub fn format_file_stem(rules: &LuaRules) -> String {
    rules.selected_mods().iter().map(|info| info.id.as_str()).collect::<Vec<_>>().join("-")
}

impl ReplayFile {
    /// Searches for each mod among the paths in `extra_mods`, and then by name. A name in the file is never used as a path.
    pub fn read(loader: &ContentLoader, path: &Path, extra_mods: &[String]) -> Result<Self> {
        let location = SourceLocation::from_file(display_path(path));
        let replay = Replay::parse(&location.file, &text::decode(&loader.read_bytes(path, Replay::MAX_FILE_SIZE_MB)?))?;
        Self::resolve_mods(loader, replay, location.clone(), extra_mods).map_err(|error| error.with_location(location))
    }

    fn resolve_mods(
        loader: &ContentLoader,
        replay: Replay,
        location: SourceLocation,
        extra_mods: &[String],
    ) -> Result<Self> {
        if !(1..=MAX_MOD_COUNT).contains(&replay.mods.len()) {
            bail!("this replay is corrupt: it lists {} mods, expected 1 to {MAX_MOD_COUNT}", replay.mods.len());
        }
        let load_extra_mod = |path: &String| Ok((path.clone(), loader.load_mod(path, Path::new(""))?));
        let extra_sources: Vec<_> = extra_mods.iter().map(load_extra_mod).collect::<Result<_>>()?;
        let mut stack = ModStack { size: replay.size.as_deref().map(str::parse).transpose()?, ..ModStack::default() };
        let mut names_or_paths = Vec::new();
        let mut changed_mods = Vec::new();
        for ReplayMod { name, hash, options } in &replay.mods {
            let extra_source = extra_sources.iter().find(|(_, source)| source.name == *name).cloned();
            let (name_or_path, source) = extra_source
                .map_or_else(|| loader.load_mod_by_name(name).map(|source| (source.name.clone(), source)), Ok)
                .map_err(|error| {
                    Error::new(format!("this replay needs the mod `{}` ({error})", text::truncate(name, 60)))
                        .with_hint("put it in your mods directory, or give its path with --mod")
                })?;
            changed_mods.extend((source.hash() != *hash).then(|| format!("`{}`", source.name)));
            let to_override = |(key, value): (&String, &_)| OptionOverride {
                mod_name: name.clone(),
                key: key.clone(),
                value: Clone::clone(value),
                location: None,
            };
            stack.option_overrides.extend(options.iter().map(to_override));
            stack.mods.push(Arc::new(source));
            names_or_paths.push(name_or_path);
        }
        // The default size is not made an override, or it would also apply to later games.
        let default_size = LuaRules::load(ModStack { size: None, ..stack.clone() }, discard_prints())
            .map(|rules| rules.config().layout.size);
        stack.size.take_if(|size| default_size == Ok(*size));
        let overrides = Overrides {
            mods: Some(names_or_paths.split_off(1)),
            option_overrides: stack.option_overrides.clone(),
            size: Some(stack.size),
            ..Overrides::default()
        };
        let verb = if changed_mods.len() == 1 { "has" } else { "have" };
        let changed_mods_message = (!changed_mods.is_empty())
            .then(|| format!("{} {verb} changed since this game was played", changed_mods.join(" and ")));
        Ok(Self { stack, overrides, changed_mods_message, replay, location })
    }

    /// Returns the notice to show after [`Self::play`] has succeeded, if any mod has changed.
    pub fn format_changed_mods_notice(&self) -> Option<String> {
        self.changed_mods_message.as_ref().map(|message| format!("{message}, but the result is the same."))
    }

    /// Fails unless the final state matches the file. A timeline that reaches an error in a mod ends just before it.
    pub fn play(&self) -> Result<ReplayTimeline> {
        let result = LuaRules::load(self.stack.clone(), discard_prints()).and_then(|rules| {
            let config = rules.config();
            let timeline = ReplayTimeline::from_inputs(
                &*rules,
                self.replay.parse_start_parameters()?,
                self.replay.parse_inputs(config)?,
            )?;
            let verification = self.replay.verify_final_state(config, &timeline.final_position);
            verification.map_err(|mismatch| timeline.error.clone().unwrap_or(mismatch)).map(|()| timeline)
        });
        result.map_err(|mut error| {
            error.message += &self.changed_mods_message.as_ref().map_or_default(|message| format!("; {message}"));
            error.with_location(self.location.clone())
        })
    }
}
