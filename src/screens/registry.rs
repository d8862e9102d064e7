//! Maps commands to the screens that they open.

use super::AnyScreen;
use super::console::ConsoleScreen;
use super::games::PickerScreen;
use super::help::HelpScreen;
use super::settings::{SettingsScreen, ThemePreviewScreen};
use super::stats::StatsScreen;
use crate::model::Model;
use crate::settings::Command;

type ScreenFactory = fn(&mut Model) -> Box<dyn AnyScreen>;

/// Returns the constructor of the screen that `command` toggles, if there is one.
pub fn find_screen_factory(command: Command) -> Option<ScreenFactory> {
    Some(match command {
        Command::Picker => |model| Box::new(PickerScreen::new(model)),
        Command::Stats => |model| Box::new(StatsScreen::new(model)),
        Command::Settings => |model| Box::new(SettingsScreen::new(model)),
        Command::Help => |model| Box::new(HelpScreen::new(model)),
        Command::Console => |model| Box::new(ConsoleScreen::new(model)),
        Command::Sheet => |model| Box::new(ThemePreviewScreen::new(model)),
        _ => return None,
    })
}
