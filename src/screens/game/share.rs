//! Formats the result of a game as text for the clipboard.

use super::end_banner::format_best_tile;
use crate::common::Date;
use crate::common::text::{format_duration, format_rounded, pluralize, to_single_line};
use crate::engine::CellId;
use crate::media::Color;
use crate::model::GameController;

/// A board with more rows or columns is omitted, because it would not fit in a chat message.
const MAX_BOARD_SIDE: usize = 12;
/// Each emoji applies from its hue, in degrees, up to the next one.
const EMOJI_BY_HUE: [(f32, &str); 7] =
    [(0.0, "🟥"), (18.0, "🟧"), (40.0, "🟨"), (70.0, "🟩"), (170.0, "🟦"), (255.0, "🟪"), (330.0, "🟥")];
const EMPTY_CELL_EMOJI: &str = "⬛";
/// An ideographic space, which is as wide as an emoji.
const WALL_SPACE: &str = "\u{3000}";

pub fn format_share_text(game: &GameController, today: Date) -> String {
    let record = game.session().record();
    let date_label = game.rules().stack.daily_date.map_or_default(|date| format!(" daily {date}"));
    let heading = [format!("{}{date_label}: {}", env!("CARGO_PKG_NAME"), game.rules().title())];
    let ranking = game.ranking();
    let streak = ranking.count_streak(today);
    let streak = (ranking.is_daily_result() && streak > 1).then(|| format!("streak of {streak} days"));
    let result = [
        Some(pluralize(format_rounded(record.score), "point")),
        format_best_tile(game).map(|tile| format!("best tile {tile}")),
    ];
    let result = result.into_iter().flatten().chain(record.won.then(|| "won".to_owned()));
    let details = [pluralize(record.displayed_move_count(), "move"), format_duration(record.play_time_ms)];
    let details = details.into_iter().chain(ranking.label().map(String::from));

    let lines: [Vec<_>; 3] = [heading.into_iter().chain(streak).collect(), result.collect(), details.collect()];
    let lines = lines.map(|parts| to_single_line(&parts.join(" · ")));
    lines.into_iter().chain(format_emoji_board(game)).collect::<Vec<_>>().join("\n")
}

fn format_emoji_board(game: &GameController) -> Vec<String> {
    let layout = &game.view.layout;
    let tiles = &game.view.tiles;
    let rows = layout.rows();
    let max_row_length = rows.iter().map(Vec::len).max().unwrap_or(0);
    if rows.len().max(max_row_length) > MAX_BOARD_SIDE {
        return Vec::new();
    }
    let get_emoji = |cell: &CellId| match &tiles[cell.index()] {
        Some(visual) => find_emoji_for_color(visual.fill.color),
        None if layout.is_wall(*cell) => WALL_SPACE,
        None => EMPTY_CELL_EMOJI,
    };
    // Two spaces are about half an emoji wide, which centers the short rows of a hexagonal board.
    rows.iter()
        .map(|row| "  ".repeat(max_row_length - row.len()) + &row.iter().map(get_emoji).collect::<String>())
        .collect()
}

fn find_emoji_for_color(Color([red, green, blue, _]): Color) -> &'static str {
    let [hue, saturation, brightness, _] = csscolorparser::Color::from_rgba8(red, green, blue, 255).to_hsva();
    if saturation < 0.25 {
        return if brightness > 0.6 { "⬜" } else { "🟫" };
    }
    EMOJI_BY_HUE.iter().rfind(|(min_hue, _)| hue >= *min_hue).map_or(EMPTY_CELL_EMOJI, |(_, emoji)| emoji)
}
