//! The statistics tab for daily games, with the streak and a month of results.

use super::message::{Node, StatsMessage};
use crate::common::Date;
use crate::common::text::{format_rounded, pluralize};
use crate::media::ColorRole;
use crate::store::{DailyResults, DailyStatus};
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{AccessibilityRole, MenuPage, TextStyle};

/// `month` is any day of the month to show.
pub fn build_calendar_tab(calendar: &DailyResults, month: Date, today: Date, page: &MenuPage) -> Vec<Node> {
    let statistics = [
        ("Streak", calendar.current_streak(today), None),
        ("Longest", calendar.longest_streak(), None),
        ("Days played", calendar.results().count(), None),
        ("Won", calendar.results().filter(|result| result.won).count(), None),
    ];
    let first_day = month.first_of_month();
    let last_day = month.last_of_month();
    let build_month_button = |symbol: &str, name: &str, target: Option<Date>| {
        let message = StatsMessage::ShowMonth(target.unwrap_or(month));
        widgets::build_button(symbol, ButtonVariant::from_enabled(target.is_some()), message)
            .with_label(name)
            .width(44.0)
    };
    let name = month.strftime("%B %Y").to_string();
    let month_bar = Node::row([
        build_month_button("‹", "Month before", first_day.yesterday().ok()),
        Node::text(&name, TextStyle::new(18.0, ColorRole::Title).bold().centered())
            .with_role(AccessibilityRole::Heading, &name)
            .flex_fill(),
        build_month_button("›", "Month after", last_day.tomorrow().ok().filter(|next| *next <= today)),
    ]);

    let build_weekday = |name| Node::text(name, TextStyle::new(12.0, ColorRole::Muted).bold().centered());
    let weekdays = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].map(build_weekday);
    let blanks = (0..first_day.weekday().to_monday_zero_offset()).map(|_| Node::empty());
    let days = std::iter::successors(Some(first_day), |day| day.tomorrow().ok()).take_while(|day| *day <= last_day);
    let cells = weekdays.into_iter().chain(blanks).chain(days.map(|day| build_day_cell(day, today, calendar)));
    vec![
        page.build_statistics(statistics.map(|(label, count, note)| (label, count.to_string(), note))),
        month_bar.align_center().margin_top(6.0),
        widgets::build_grid(cells, 7, 4.0),
        widgets::build_note(
            "Pick a day to play it. Its first try with no help counts, and adds to the streak if it is played on that day.",
        ),
    ]
}

fn build_day_cell(day: Date, today: Date, calendar: &DailyResults) -> Node {
    let result = calendar.get_result(day);
    let variant = match result {
        Some(result) if result.is_on_time => ButtonVariant::Active,
        Some(_) => ButtonVariant::Primary,
        None => ButtonVariant::from_enabled(day <= today),
    };
    let (caption, description) = match calendar.0.get(&day) {
        Some(DailyStatus::Finished(result)) => {
            let (mark, suffix) = if result.won { ("✓ ", ", won") } else { ("", "") };
            (
                format!("{mark}{}", format_rounded(result.score)),
                pluralize(format_rounded(result.score), "point") + suffix,
            )
        }
        Some(DailyStatus::InProgress { score }) => {
            ("in play".to_owned(), format!("in progress, {}", pluralize(format_rounded(*score), "point")))
        }
        Some(DailyStatus::Forfeited) => ("–".to_owned(), "given up".to_owned()),
        None => Default::default(),
    };
    let lines = [
        Node::text(day.day().to_string(), TextStyle::new(16.0, variant.text_color()).bold().centered()),
        Node::text(caption, TextStyle::new(12.0, variant.text_color()).centered()).height(15.0),
    ];
    let button =
        widgets::build_empty_button(&day.strftime("%-d %B").to_string(), variant, StatsMessage::PlayDailyGame(day));
    let button = button.with_children([Node::column(lines).flex_fill()]).height(54.0).padding(2.0, 0.0).key(day);
    let button = button.with_description(description);
    if day == today { button.outline(ColorRole::Title) } else { button }
}
