//! The flags that several commands share.

use anyhow::Result;

use super::directories::DirectoryArgs;
use super::terminal::{self, AlreadyReported};
use crate::common::{BoardSize, Date, ModStack, OptionOverride, date};
use crate::engine::StartParameters;
use crate::model::LaunchOptions;
use crate::settings::{Overrides, Settings};

#[derive(Default, PartialEq, clap::Args)]
pub struct GameArgs {
    /// Stack this mod on classic, by name or path; repeat it for more
    #[arg(long = "mod", value_name = "MOD")]
    mods: Vec<String>,
    /// Set an option of a mod
    #[arg(long = "set", value_name = "MOD.OPTION=VALUE")]
    option_overrides: Vec<OptionOverride>,
    /// The size of a rectangular board, such as 5x4
    #[arg(long, value_name = "WxH")]
    size: Option<BoardSize>,
    /// Start a new game from this seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Play the daily game of today, or of this date
    #[arg(long, value_name = "YYYY-MM-DD", num_args = 0..=1, default_missing_value = "today", value_parser = date::parse_date)]
    #[arg(conflicts_with_all = ["mods", "option_overrides", "size", "seed"])]
    daily: Option<Date>,
}

/// The flags of the commands that render a game.
#[derive(Default, PartialEq, clap::Args)]
pub struct DisplayArgs {
    #[command(flatten)]
    game: GameArgs,
    /// Start a new game from this position, such as "2 2 . ./. . . ./. . . ./. . . 4"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "daily")]
    board: Option<String>,
    /// A theme, by name or path
    #[arg(long)]
    theme: Option<String>,
}

impl GameArgs {
    fn to_overrides(&self) -> Overrides {
        Overrides {
            daily_date: self.daily,
            mods: Some(self.mods.clone()).filter(|mods| !mods.is_empty()),
            option_overrides: self.option_overrides.clone(),
            size: self.size.map(Some),
            is_size_required: self.size.is_some(),
            ..Overrides::default()
        }
    }

    pub fn get_start_parameters(&self, stack: &ModStack) -> StartParameters {
        self.seed.map_or_else(|| StartParameters::for_first_game(stack), StartParameters::from_seed)
    }

    /// Loads the stack for a headless command. Every settings error is printed, but only an invalid config is fatal.
    pub fn load_stack(&self, directories: &DirectoryArgs) -> Result<ModStack> {
        let loader = directories.create_loader()?;
        let overrides = self.to_overrides();
        let (settings, errors) = Settings::load(&loader, &overrides);
        errors.iter().for_each(|error| terminal::print_to_stderr(&format!("error: {error}")));
        anyhow::ensure!(settings.is_config_valid || self.daily.is_some(), AlreadyReported);
        Ok(settings.load_mod_stack(&loader, &overrides)?)
    }
}

impl DisplayArgs {
    /// Saving and hot reloading are disabled in the result.
    pub fn into_launch_options(self, directories: &DirectoryArgs) -> Result<LaunchOptions> {
        let overrides = Overrides { theme: self.theme, ..self.game.to_overrides() };
        Ok(LaunchOptions {
            config_directory: directories.create_loader()?.config_directory,
            overrides,
            seed: self.game.seed,
            board: self.board,
            ..LaunchOptions::default()
        })
    }
}
