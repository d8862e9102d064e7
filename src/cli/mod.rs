//! The command line: one file for each subcommand.

mod args;
mod check;
mod directories;
mod init;
mod install;
mod launcher;
mod list;
mod luau_types;
mod new;
mod pack;
mod pipe;
mod play;
mod replay;

mod review;
mod screenshot;
mod simulate;
mod terminal;
mod variants;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::directories::DirectoryArgs;
use self::terminal::AlreadyReported;

const EXAMPLES: &str = "\
Examples:
  lua2048                                           play, and resume the last game
  lua2048 --mod fibonacci --mod gravity             stack two mods
  lua2048 --mod hex --set hex.radius=3              set a mod's option
  lua2048 --daily                                   play today's daily game
  lua2048 --size 5x5 --theme dark
  lua2048 new mine && lua2048 --mod mine            write a mod; each save shows in the window
  lua2048 simulate --mod mine --player search       see whether it can be won
  lua2048 simulate --mod hex --set hex.radius=2,3   compare values of an option";

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    play: play::Args,
    #[command(flatten)]
    directories: DirectoryArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Show the mods with their options, the themes, and the directories in use
    List,
    /// Write a commented config, its schema, and types for your editor
    Init,
    /// Write a working mod or theme to edit
    New(new::Args),
    /// Find mistakes in mods, themes and the config
    Check(check::Args),
    /// Check a mod, and write it as one zip to share
    Pack(pack::Args),
    /// Add a zip, a Lua file or a directory to your mods
    Install(install::Args),
    /// Let the computer play many games, and report how they went
    Simulate(simulate::Args),
    /// Watch a replay file, or verify it
    Replay(replay::Args),
    /// Find the mistakes in a replay, and what would have been better
    Review(review::Args),
    /// Play by text: one command a line in, one line of JSON out
    Pipe(pipe::Args),
    /// Render the window to a PNG, with no display
    Screenshot(screenshot::Args),
    /// Add the game to the menu of a Linux desktop
    Launcher,
    /// Print a script that completes these commands in your shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a directory
    #[command(hide = true)]
    Manual { output_directory: PathBuf },
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // A closed stdout, as in `lua2048 list | head`, is not an error.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            if !error.is::<AlreadyReported>() {
                format!("error: {error:#}").lines().for_each(terminal::print_to_stderr);
            }
            ExitCode::FAILURE
        }
    }
}

fn run(Cli { command, play, directories }: Cli) -> Result<()> {
    let Some(command) = command else { return play::run(play, &directories) };
    anyhow::ensure!(
        play == play::Args::default(),
        "flags such as --mod go after the command, as in `lua2048 pipe --mod hex`"
    );
    match command {
        Command::List => list::run(&directories),
        Command::Init => init::run(&directories),
        Command::New(args) => new::run(&args, &directories),
        Command::Check(args) => check::run(&args, &directories),
        Command::Pack(args) => pack::run(&args, &directories),
        Command::Install(args) => install::run(&args, &directories),
        Command::Simulate(args) => simulate::run(&args, &directories),
        Command::Replay(args) => replay::run(args, &directories),
        Command::Review(args) => review::run(&args, &directories),
        Command::Pipe(args) => pipe::run(&args, &directories),
        Command::Screenshot(args) => screenshot::run(args, &directories),
        Command::Launcher => launcher::run(),
        Command::Manual { output_directory } => Ok(clap_mangen::generate_to(Cli::command(), output_directory)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
