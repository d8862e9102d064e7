//! The banner of a game that is won or over.

use crate::common::Date;
use crate::common::text::{capitalize, format_duration, format_rounded, pluralize};
use crate::engine::EndMessage;
use crate::model::GameController;
use crate::screens::components::{Banner, ButtonSpec, LOSS_STYLE, WIN_STYLE};
use crate::settings::Command;
use crate::ui::widgets::ButtonVariant;

pub fn build_end_banner(game: &GameController, has_copied: bool, today: Date) -> Option<Banner> {
    let (end_message, (default_title, colors)): (&EndMessage, _) = match (&game.pending_win, &game.position().game_over)
    {
        (Some(win), _) => (win, WIN_STYLE),
        (None, Some(end)) => (end, LOSS_STYLE),
        (None, None) => return None,
    };
    let record = game.session().record();
    let main_button = match game.position().game_over {
        Some(_) if game.is_expired_daily_game(today) => {
            ButtonSpec::new("Today’s game", Command::NewGame, ButtonVariant::Primary)
        }
        Some(_) => ButtonSpec::new("Try again", Command::NewGame, ButtonVariant::Primary),
        None => ButtonSpec::new("Keep going", Command::Select, ButtonVariant::Primary),
    };
    Some(Banner {
        title: end_message.message.as_deref().filter(|message| !message.is_empty()).unwrap_or(default_title).to_owned(),
        badge: (game.ranking().is_new_best() && record.daily_attempt.is_none()).then(|| "New best!".to_owned()),
        note: game.ranking().label().map(capitalize),
        text: game.view.status.clone().or_else(|| format_daily_result(game, today)),
        statistics: vec![
            ("Score", format_rounded(record.score)),
            ("Best tile", format_best_tile(game).unwrap_or("–".to_owned())),
            ("Moves", record.displayed_move_count().to_string()),
            ("Time", format_duration(record.play_time_ms)),
        ],
        buttons: vec![
            main_button,
            ButtonSpec::secondary("Undo", Command::Undo, game.session().can_undo()),
            ButtonSpec::secondary("Review", Command::Review, record.step_index > 0),
            ButtonSpec::secondary(if has_copied { "Copied" } else { "Share" }, Command::Share, true),
        ],
        colors: Some(colors),
    })
}

fn format_daily_result(game: &GameController, today: Date) -> Option<String> {
    let day = game.rules().stack.daily_date?.strftime("%-d %B");
    let ranking = game.ranking();
    Some(match ranking.count_streak(today) {
        _ if ranking.is_preview() => format!("That was a preview. Your first try on {day} counts."),
        _ if !ranking.is_daily_result() => format!("For {day}, only the first try with no help counts."),
        0 => format!("That is your result for {day}."),
        days => format!("That is your result for {day}. Your streak is {}.", pluralize(days, "day")),
    })
}

/// Returns the text that the best tile has on the board.
pub fn format_best_tile(game: &GameController) -> Option<String> {
    let best_tile = &game.session().record().best_tile;
    let (cell, _) = game.position().cells.tiles().find(|(_, tile)| tile.to_string() == *best_tile)?;
    let visual = game.view.tiles[cell.index()].as_ref()?;
    [&visual.corner_label, &visual.label, &visual.accessible_name].into_iter().find(|text| !text.is_empty()).cloned()
}
