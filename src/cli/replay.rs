//! `lua2048 replay`: shows a replay file in the window, or verifies it.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::directories::{DirectoryArgs, path_parser};
use super::{play, terminal};
use crate::common::text::pluralize;
use crate::model::LaunchOptions;
use crate::screens::LoadedReplay;
use crate::session::replays::ReplayFile;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = path_parser())]
    file: PathBuf,
    /// Play it through with no window, and print the score that it really makes
    #[arg(long)]
    verify: bool,
    /// The path of a mod that it needs and that is not in your mods directory
    #[arg(long = "mod", value_name = "PATH")]
    mods: Vec<String>,
}

pub fn run(args: Args, directories: &DirectoryArgs) -> Result<()> {
    let loader = directories.create_loader()?;
    let file = ReplayFile::read(&loader, &args.file, &args.mods)?;
    if !args.verify {
        let replay = LoadedReplay::from_file(file)?;
        return play::open_window(
            LaunchOptions { config_directory: loader.config_directory, ..LaunchOptions::default() },
            directories,
            |app| app.show_replay(replay),
        );
    }
    let timeline = file.play()?;
    file.format_changed_mods_notice().iter().for_each(|notice| terminal::print_to_stderr(notice));
    timeline.error.map_or(Ok(()), Err)?;
    let board_note = if timeline.start_parameters.board.is_some() { ", from a board set up by hand" } else { "" };
    Ok(writeln!(
        io::stdout(),
        "Verified: score {} in {}{board_note}",
        timeline.final_position.score,
        pluralize(timeline.final_position.move_count, "move")
    )?)
}
