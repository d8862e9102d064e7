//! `lua2048 list`: prints the mods with their options, the themes and the directories.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;

use super::directories::DirectoryArgs;
use super::terminal;
use crate::common::{self, Error, text::escape_control_characters};
use crate::content::ContentLoader;
use crate::model::load_mods_in_batches;
use crate::script::{LuaRules, ModInfo};
use crate::settings::{Overrides, Settings};

const SLOW_PASS_TIMEOUT: Duration = Duration::from_millis(400);

pub fn run(directories: &DirectoryArgs) -> Result<()> {
    let loader = directories.create_loader()?;
    let (_, errors) = Settings::load(&loader, &Overrides::default());
    errors.iter().for_each(|error| terminal::print_to_stderr(&format!("error: {error}")));
    let names = loader.list_mod_names();
    let infos = load_mod_infos(&loader, &names);

    let mut stdout = io::stdout().lock();
    let name_width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(24);
    for (heading, is_modifier) in [("Games", false), ("Modifiers", true)] {
        writeln!(stdout, "{heading}")?;
        for (name, info) in
            names.iter().zip(&infos).filter(|(_, info)| info.as_ref().is_ok_and(|info| info.is_modifier) == is_modifier)
        {
            let description = info.as_ref().map_or_else(
                |error| format!("does not load: {error}"),
                |info| {
                    let byline = info.format_byline().map_or_default(|byline| format!(" ({byline})"));
                    format!("{}{byline}", info.description)
                },
            );
            writeln!(
                stdout,
                "  {:name_width$}  {}",
                escape_control_characters(name),
                escape_control_characters(&description)
            )?;
            for option in info.iter().flat_map(|info| &info.options) {
                let help = if option.help.is_empty() { String::new() } else { format!("{}: ", option.help) };
                let line = format!("--set {name}.{}={}  {help}{}", option.key, option.default, option.describe_range());
                writeln!(stdout, "  {:name_width$}    {}", "", escape_control_characters(&line))?;
            }
        }
        writeln!(stdout)?;
    }
    writeln!(stdout, "Themes\n  {}\n", escape_control_characters(&loader.list_theme_names().join(", ")))?;
    let ignored = [loader.list_ignored_mods(), loader.list_ignored_themes()].concat();
    if !ignored.is_empty() {
        writeln!(stdout, "Not loaded")?;
        ignored.iter().try_for_each(|error| writeln!(stdout, "  {error}"))?;
        writeln!(stdout)?;
    }
    let [home, data] = [loader.config_directory, directories.find_data_directory()?]
        .map(|directory| escape_control_characters(&directory.display().to_string()));
    Ok(writeln!(
        stdout,
        "Folders\n  home  {home}  (config.toml, mods/, themes/)\n  data  {data}  (saved games, replays/)"
    )?)
}

/// Returns one result for each of `names`, in the same order.
fn load_mod_infos(loader: &ContentLoader, names: &[String]) -> Vec<common::Result<ModInfo>> {
    let load_info = |stack, time_limit| {
        Ok(LuaRules::load_with_time_limit(stack, time_limit)?.infos.last().cloned().unwrap_or_default())
    };
    let (sender, receiver) = mpsc::channel();
    load_mods_in_batches(loader, names, load_info, Some(SLOW_PASS_TIMEOUT), &|| false, |batch| _ = sender.send(batch));
    let mut infos: HashMap<_, _> = receiver.try_iter().flatten().collect();
    let create_timeout_error =
        |name| Error::new("it was too slow to list").with_hint(format!("try `lua2048 check {name}`"));
    names.iter().map(|name| infos.remove(name).unwrap_or_else(|| Err(create_timeout_error(name)))).collect()
}
