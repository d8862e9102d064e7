//! The default command, which opens the window.

use std::path::Path;

use anyhow::Result;

use super::args::DisplayArgs;
use super::directories::DirectoryArgs;
use super::terminal;
use crate::app::App;
use crate::common::Error;
use crate::content::is_path;
use crate::model::LaunchOptions;
use crate::platform;
use crate::script::{LuaRules, discard_prints};
use crate::settings::{PresenterChoice, Settings};

#[derive(Default, PartialEq, clap::Args)]
pub struct Args {
    #[command(flatten)]
    display: DisplayArgs,
    /// How frames are presented to the screen
    #[arg(long, ignore_case = true)]
    presenter: Option<PresenterChoice>,
}

pub fn run(args: Args, directories: &DirectoryArgs) -> Result<()> {
    let mut options = args.display.into_launch_options(directories)?;
    options.overrides.presenter = args.presenter;
    validate_flags(&options, directories)?;
    open_window(options, directories, |_| ())
}

/// Opens the window, with saving and hot reloading enabled.
pub fn open_window(options: LaunchOptions, directories: &DirectoryArgs, prepare: impl FnOnce(&mut App)) -> Result<()> {
    let options =
        LaunchOptions { data_directory: Some(directories.find_data_directory()?), hot_reload: true, ..options };
    platform::run(|wake| {
        let mut app = App::new(options, wake, terminal::create_print_callback());
        prepare(&mut app);
        app
    })
}

/// An invalid flag is fatal. An error in a file is not, because the user can fix the file while the window is open.
fn validate_flags(options: &LaunchOptions, directories: &DirectoryArgs) -> Result<()> {
    let loader = directories.create_loader()?;
    let overrides = &options.overrides;
    let is_flag_error = |error: &Error| error.location.is_none();
    // A path that does not exist yet is accepted, because the file is loaded once it is saved.
    for name_or_path in overrides
        .mods
        .iter()
        .flatten()
        .filter(|name_or_path| !is_path(name_or_path) || Path::new(name_or_path).is_file())
    {
        loader.load_mod(name_or_path, Path::new(""))?;
    }
    if overrides.theme.is_some()
        || overrides.size.is_some()
        || !overrides.option_overrides.is_empty()
        || options.board.is_some()
    {
        let (settings, errors) = Settings::load(&loader, overrides);
        let rules =
            settings.load_mod_stack(&loader, overrides).and_then(|stack| LuaRules::load(stack, discard_prints()));
        let start_parameters = rules.and_then(|rules| options.build_start_parameters(&rules));
        errors.into_iter().chain(start_parameters.err()).find(is_flag_error).map_or(Ok(()), Err)?;
    }
    Ok(())
}
