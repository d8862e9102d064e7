//! `lua2048 check`: checks mods, themes and the config, and prints the results.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::directories::DirectoryArgs;
use super::terminal::{self, AlreadyReported};
use crate::check::{CheckReport, check_mod, check_stack, theme};
use crate::common::{Error, ModStack, text::escape_control_characters, text::pluralize};
use crate::content::{ContentLoader, FileWatcher, THEME_EXTENSIONS, has_extension};
use crate::script::{LuaRules, discard_prints};
use crate::settings::{Overrides, Settings, Theme, load_default_theme};

#[derive(clap::Args)]
pub struct Args {
    /// Mods or themes, by name or path, or config.toml. With none, all of them
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Check again each time a file is saved
    #[arg(long)]
    watch: bool,
}

pub fn run(args: &Args, directories: &DirectoryArgs) -> Result<()> {
    if !args.watch {
        ensure!(check_once(&args.names, &directories.create_loader()?, directories)?, AlreadyReported);
        return Ok(());
    }
    let (sender, receiver) = mpsc::channel();
    let mut watcher = FileWatcher::new(move || _ = sender.send(()));
    loop {
        // The files are watched before they are checked, so that a save during the check is not missed.
        let loader = directories.create_loader()?;
        load_targets(&args.names, &loader);
        if let Err(error) = watcher.watch(&loader.get_accessed_paths()) {
            terminal::print_to_stderr(&format!("warning: {error}"));
        }
        check_once(&args.names, &directories.create_loader()?, directories)?;
        writeln!(io::stdout(), "Waiting for a save...\n")?;
        receiver.recv()?;
        receiver.try_iter().for_each(drop);
    }
}

/// The mods, themes and config that the arguments select.
struct CheckTargets {
    /// The name of each mod, and the stack in which it is checked.
    mods: Vec<(String, Result<ModStack, Error>)>,
    /// The named mods, or those of the config, as one stack.
    combined_stack: Option<ModStack>,
    themes: Vec<Theme>,
    /// The errors from loading the config and the themes.
    errors: Vec<Error>,
}

fn load_targets(names: &[String], loader: &ContentLoader) -> CheckTargets {
    let checks_everything = names.is_empty();
    let is_config = |name: &&String| Path::new(name).ends_with("config.toml");
    let is_theme = |name: &&String| {
        has_extension(Path::new(name), &THEME_EXTENSIONS)
            || (loader.list_theme_names().contains(name) && loader.load_mod_by_name(name).is_err())
    };
    let (theme_names, mod_names): (Vec<_>, Vec<_>) = names.iter().filter(|name| !is_config(name)).partition(is_theme);
    let overrides = Overrides {
        mods: (!checks_everything).then(|| mod_names.into_iter().cloned().collect()),
        ..Overrides::default()
    };
    let (settings, _) = Settings::load(loader, &overrides);

    let has_config = checks_everything || names.iter().any(|name| is_config(&name));
    let mut errors = if has_config { check_config(loader) } else { Vec::new() };
    let mut themes = if has_config {
        vec![Theme::clone(&settings.light_theme), Theme::clone(&settings.dark_theme)]
    } else {
        Vec::new()
    };
    for name in if checks_everything { loader.list_theme_names() } else { theme_names.into_iter().cloned().collect() } {
        let (theme, theme_errors) = settings.load_theme(loader, &name);
        errors.extend(theme_errors);
        themes.push(theme);
    }
    let mods = overrides.mods.clone().unwrap_or_else(|| loader.list_mod_names());
    // A bundled mod is checked on the base mod, which its tests assume. A user mod is stacked on the preceding arguments.
    let build_stack = |index: usize| {
        let mut stack = loader.load_stack_with_base_mod(&mods[index])?;
        if !checks_everything && stack.mods.last().is_some_and(|source| !source.is_bundled) {
            let below = mods[..index]
                .iter()
                .filter_map(|name| loader.load_stack_with_base_mod(name).ok()?.mods.into_iter().nth(1));
            stack.mods.splice(1..1, below);
        }
        Ok(stack)
    };
    let mods = (0..mods.len()).map(|index| (mods[index].clone(), build_stack(index))).collect();
    CheckTargets { mods, combined_stack: settings.load_mod_stack(loader, &overrides).ok(), themes, errors }
}

fn check_config(loader: &ContentLoader) -> Vec<Error> {
    let (settings, mut errors) = Settings::load(loader, &Overrides::default());
    let load = |mods| {
        LuaRules::load(settings.load_mod_stack(loader, &Overrides { mods, ..Overrides::default() })?, discard_prints())
    };
    errors.extend(load(None).err());
    // The config may also set options of mods that are not selected.
    let option_errors = settings.mods_with_options().filter_map(|name| load(Some(vec![name.clone()])).err());
    errors.extend(
        option_errors.filter(|error| error.location.as_ref().is_some_and(|location| location.file.ends_with(".toml"))),
    );
    errors
}

fn collect_theme_warnings(themes: &[Theme], loader: &ContentLoader) -> Vec<Error> {
    let default_theme = load_default_theme();
    let (settings, _) = Settings::load(loader, &Overrides::default());
    let names =
        loader.list_mod_names().into_iter().chain(settings.resolve_selected_mods(loader, &Overrides::default()));
    let has_tiles = themes.iter().any(|theme| !theme.tiles.is_empty());
    let mods: Vec<_> =
        names.filter(|_| has_tiles).filter_map(|name| loader.load_mod(&name, Path::new("")).ok()).collect();
    let mut warnings = Vec::new();
    for theme in themes {
        for warning in theme::collect_warnings(theme, &default_theme, &mods) {
            // A warning about the config would otherwise be repeated for every theme.
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    warnings
}

/// Prints the results, and returns whether there were no errors.
pub fn check_once(names: &[String], loader: &ContentLoader, directories: &DirectoryArgs) -> Result<bool> {
    let CheckTargets { mods, combined_stack, themes, mut errors } = load_targets(names, loader);
    errors.extend(themes.iter().flat_map(theme::find_corrupt_assets));
    let mut reporter = ErrorReporter { directories, reported: Vec::new() };
    reporter.print_errors(&CheckReport::from_errors(errors), combined_stack.as_ref());
    let reports: Vec<CheckReport> = mods
        .par_iter()
        .map(|(_, stack)| stack.as_ref().map_or_else(|error| CheckReport::from_errors(vec![error.clone()]), check_mod))
        .collect();

    for ((name, stack), report) in mods.iter().zip(&reports) {
        reporter.print_errors(report, stack.as_ref().ok());
        let intermediate_mods = stack.as_ref().ok().and_then(|stack| stack.mods.get(1..stack.mods.len() - 1));
        let name = intermediate_mods
            .unwrap_or_default()
            .iter()
            .rev()
            .fold(name.clone(), |name, below| format!("{name} on {}", below.name));

        let status_line =
            if report.has_passed() { format!("ok    {name}: {}", report.summary) } else { format!("FAIL  {name}") };
        writeln!(io::stdout(), "{}", escape_control_characters(&status_line))?;
        for note in &report.notes {
            writeln!(io::stdout(), "      {}", escape_control_characters(note))?;
        }
    }
    if let Some(stack) = combined_stack.filter(|_| reports.iter().all(|report| report.failure.is_none())) {
        reporter.print_errors(&check_stack(&stack), Some(&stack));
    }
    let mut warnings = Vec::from_iter(loader.get_warnings().into_iter().map(Error::new));
    warnings.extend(collect_theme_warnings(&themes, loader));
    if names.is_empty() {
        warnings.extend([loader.list_ignored_mods(), loader.list_ignored_themes()].concat());
    }
    for warning in &warnings {
        writeln!(io::stdout(), "warning: {warning}")?;
    }
    let reported_errors = reporter.reported;
    match (reported_errors.len(), names.is_empty()) {
        (0, _) if !warnings.is_empty() => {
            writeln!(io::stdout(), "No problems, and {}.", pluralize(warnings.len(), "warning"))
        }
        (0, true) => writeln!(io::stdout(), "No problems in the mods, the themes or the config."),
        (0, false) => writeln!(io::stdout(), "No problems."),
        (count, _) => writeln!(io::stdout(), "{}.", pluralize(count, "problem")),
    }?;
    Ok(reported_errors.is_empty())
}

/// Prints each error once. An error in the base mod or in a parent theme is found again for each dependent.
struct ErrorReporter<'a> {
    directories: &'a DirectoryArgs,
    reported: Vec<Error>,
}

impl ErrorReporter<'_> {
    fn print_errors(&mut self, report: &CheckReport, stack: Option<&ModStack>) {
        for error in &report.errors {
            if self.insert(error) {
                terminal::report_error(error, stack, Vec::new());
            }
        }
        if let Some((failure, stack)) = report.failure.as_ref().zip(stack)
            && self.insert(&failure.error)
        {
            terminal::report_failure(failure, stack, self.directories);
        }
    }

    /// Returns whether `error` is reported for the first time.
    fn insert(&mut self, error: &Error) -> bool {
        let is_new = !self.reported.contains(error);
        self.reported.extend(is_new.then(|| error.clone()));
        is_new
    }
}
