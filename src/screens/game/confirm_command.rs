//! The confirmation of commands that affect the ranking of a game or the player's progress.

use crate::engine::StateTable;
use crate::model::GameController;
use crate::screens::components::{Banner, ButtonSpec};
use crate::settings::Command;
use crate::ui::widgets::ButtonVariant;

/// Returns `None` if `command` needs no confirmation in the current state.
pub fn build_confirmation_banner(command: Command, game: &GameController) -> Option<Banner> {
    if command == Command::NewGame && game.session().is_profile_incompatible() {
        let text = "This version of the mod cannot read your progress. It is kept, and Stats can restore it.";
        return Some(build_banner("Start with fresh progress?", text, "Start fresh"));
    }
    if !game.ranking().eligibility().may_be_ranked() || game.position().game_over.is_some() {
        return None;
    }
    let record = game.session().record();
    let daily_warning = "That gives up this day: only a first try with no help counts.";
    let is_daily_attempt_started = record.is_daily_attempt_pending() && record.step_index > 0;
    let (title, text, confirm_label) = match command {
        Command::Hint if record.is_daily_attempt_pending() => ("Take a hint?", daily_warning, "Show the hint"),
        Command::Autoplay if record.is_daily_attempt_pending() => {
            ("Let the computer play?", daily_warning, "Let it play")
        }
        Command::Undo if is_daily_attempt_started => ("Undo that move?", daily_warning, "Undo it"),
        Command::NewGame if is_daily_attempt_started => ("Start again?", daily_warning, "Start again"),
        Command::Hint if !record.is_assisted && !game.has_end_message() => {
            ("Take a hint?", "This game is then marked “with help”. Its score still counts.", "Show the hint")
        }
        Command::Autoplay if game.position().profile != StateTable::default() => (
            "Let the computer play?",
            "Its moves earn no progress. This game then sets no best score, unless you take them back.",
            "Let it play",
        ),
        Command::Autoplay => (
            "Let the computer play?",
            "This game then sets no best score, unless you take its moves back.",
            "Let it play",
        ),
        _ => return None,
    };
    Some(build_banner(title, text, confirm_label))
}

fn build_banner(title: &str, text: &str, confirm_label: &str) -> Banner {
    Banner {
        title: title.to_owned(),
        text: Some(text.to_owned()),
        buttons: vec![
            ButtonSpec::new(confirm_label, Command::Select, ButtonVariant::Primary),
            ButtonSpec::secondary("Cancel", Command::Back, true),
        ],
        ..Banner::default()
    }
}
