//! The statistics tab for the current mod stack, with totals, two plots and a list of games.

use super::confirm_delete::{build_confirmation, build_delete_button, build_history_confirmation};
use super::message::{Node, SortOrder, StatsMessage};
use super::plots::{build_best_tile_histogram, build_score_plot, format_date, format_tile_name};
use crate::common::text::{format_duration, format_rounded, pluralize};
use crate::engine::{Rules, StateTable};
use crate::media::ColorRole;
use crate::model::{DeleteRequest, GameController};
use crate::screens::replay::ViewerMode;
use crate::session::StackKey;
use crate::settings::{Command, KeyAction};
use crate::store::{EarlierRulesGroup, Eligibility, GameId, GameRecord, Statistics, StoredProfile, Totals};
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{MenuPage, TextStyle};

pub const GAMES_PER_PAGE: usize = 50;
const MAX_RANKED_GAMES: usize = 10;
/// Each edit of a mod creates a rules version, so one earlier version is listed per this many rows of `row_limit`.
const GAMES_PER_EARLIER_VERSION: usize = 16;

pub struct HistoryTab<'a> {
    pub statistics: &'a Statistics,
    /// The IDs of all games of the stack, including those without a move.
    pub ids: &'a [GameId],
    pub profile: &'a StoredProfile,
    pub game: &'a GameController,
    pub sort_order: SortOrder,
    pub row_limit: usize,
    pub pending_delete: Option<&'a DeleteRequest>,
}

impl HistoryTab<'_> {
    pub fn view(&self, page: &MenuPage) -> Vec<Node> {
        let rules = self.game.rules();
        let statistics = self.statistics;
        let size = rules.stack.size.filter(|_| rules.is_resizable).map(|size| format!(", {size}"));
        let date = rules.stack.daily_date.map(|date| date.strftime(", the daily game of %-d %B %Y").to_string());
        let note = "Unaided is with no undo and no hints. A game counts if it is valid under the current rules, and was \
            neither set up by hand nor played by the computer.";
        let mut list_items = vec![
            Node::text(
                rules.title() + &size.or(date).unwrap_or_default(),
                TextStyle::new(15.0, ColorRole::Muted).bold(),
            ),
            build_totals(statistics, page),
            widgets::build_note(note),
        ];
        let earlier_rules = || statistics.earlier_rules.iter().take(self.row_limit / GAMES_PER_EARLIER_VERSION);
        list_items.extend(earlier_rules().map(|group| summarize_earlier_rules(group, page)));
        let ranked_games: Vec<_> =
            statistics.games.iter().filter(|game| game.eligibility(&rules.config().version).is_ranked()).collect();
        let finished_games: Vec<_> = ranked_games.iter().copied().filter(|game| !game.is_in_progress()).collect();
        if !finished_games.is_empty() {
            list_items.extend([
                widgets::build_heading("Scores over time"),
                build_score_plot(&finished_games, page.content_width),
            ]);
        }
        if !statistics.best_tile_counts.is_empty() {
            list_items.extend([
                widgets::build_heading("Best tiles"),
                build_best_tile_histogram(&statistics.best_tile_counts, page.content_width),
            ]);
        }
        list_items.extend([widgets::build_heading("Games"), page.build_tabs(self.sort_order, StatsMessage::SortGames)]);
        if self.sort_order == SortOrder::Latest {
            list_items.push(self.build_rows(statistics.games.iter().rev().take(self.row_limit).collect(), page));
        } else {
            let games = if self.sort_order == SortOrder::Best { finished_games } else { ranked_games };
            list_items.push(self.build_rows(self.rank_games(games), page));
            for group in earlier_rules() {
                let games = self.rank_games(group.games.iter().collect());
                if !games.is_empty() {
                    list_items.extend([
                        widgets::build_heading(&format_earlier_rules_title(group)),
                        self.build_rows(games, page),
                    ]);
                }
            }
        }
        if statistics.games.len() > self.row_limit || statistics.earlier_rules.len() > earlier_rules().count() {
            list_items.push(widgets::build_button(
                "Earlier games",
                ButtonVariant::Secondary,
                StatsMessage::ListMoreGames,
            ));
        }
        list_items.extend(self.build_profile_row(page));
        if !statistics.games.is_empty() {
            list_items.push(self.build_footer().margin_top(10.0));
        }
        list_items
    }

    fn rank_games<'a>(&self, mut games: Vec<&'a GameRecord>) -> Vec<&'a GameRecord> {
        if self.sort_order == SortOrder::Fastest {
            games.retain(|game| game.win_stats.is_some());
            games.sort_by_key(|game| game.win_stats.map(|win| (win.play_time_ms, win.moves)));
        } else {
            games.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        games.truncate(MAX_RANKED_GAMES);
        games
    }

    /// Neither button needs confirmation, because the replaced profile is archived.
    fn build_profile_row(&self, page: &MenuPage) -> Option<Node> {
        let StoredProfile { current, archived } = self.profile;
        let build_button = |label, profile: &StateTable| {
            widgets::build_button(label, ButtonVariant::Secondary, StatsMessage::ReplaceProfile(profile.clone()))
                .flex_fill()
        };
        let reset = (*current != StateTable::default()).then(|| build_button("Start fresh", &StateTable::default()));
        // Restoring the oldest archives the current one last, so repeating it reaches every profile.
        let restore = archived.first().map(|profile| build_button("Restore", profile));
        let buttons: Vec<_> = reset.into_iter().chain(restore).collect();
        let width = 110.0 * buttons.len() as f32;
        let description = "Yours with any size, options and modifiers. Starting fresh keeps a copy to restore.";
        (!buttons.is_empty())
            .then(|| page.build_list_row("Progress", description, Node::row(buttons).gap(4.0), width).margin_top(10.0))
    }

    fn build_rows(&self, games: Vec<&GameRecord>, page: &MenuPage) -> Node {
        if games.is_empty() {
            return widgets::build_note(match self.sort_order {
                SortOrder::Latest => "None yet: make a move.",
                SortOrder::Best => "No game has ended yet.",
                SortOrder::Fastest => "No win has been timed yet.",
            });
        }
        Node::column(games.into_iter().zip(1..).map(|(game, rank)| self.build_game_row(game, rank, page))).gap(6.0)
    }

    fn build_game_row(&self, game: &GameRecord, rank: usize, page: &MenuPage) -> Node {
        let points = pluralize(format_rounded(game.score), "point");
        let request = DeleteRequest { ids: vec![game.id], is_whole_history: false };
        if self.pending_delete == Some(&request) {
            let consequence = match game.daily_attempt {
                Some(_) if game.is_daily_attempt_pending() => " That gives up its day.",
                Some(attempt) if attempt.result.is_some() => " Its result stays in the calendar.",
                _ => "",
            };
            return build_confirmation(&format!("Delete this game of {points} for good?{consequence}"), &request);
        }
        let result = if game.has_best_tile() {
            format!("{points}, best tile {}", format_tile_name(&game.best_tile))
        } else {
            points
        };
        let (title, move_count) = match (self.sort_order, game.win_stats) {
            (SortOrder::Fastest, Some(win)) => {
                (format!("{rank}. Won in {}", format_duration(win.play_time_ms)), win.moves)
            }
            (SortOrder::Best, _) => (format!("{rank}. {result}"), game.displayed_move_count()),
            _ => (result.clone(), game.displayed_move_count()),
        };
        let is_current_game = !game.over && game.id == self.game.session().record().id;
        let eligibility = game.eligibility(&self.game.rules().config().version);
        let tags = [is_current_game.then_some("in play"), game.won.then_some("won"), eligibility.label()];
        let tags: String = tags.iter().flatten().map(|tag| format!(" · {tag}")).collect();
        let details = format!(
            "{} · {}{tags}",
            format_date(game.started_at_ms, "%-d %b %Y, %H:%M"),
            pluralize(move_count, "move")
        );

        let build_open_button = |label, mode| {
            widgets::build_button(label, ButtonVariant::Secondary, StatsMessage::OpenGame(game.clone().into(), mode))
        };
        let resume_button = widgets::build_button(
            if game.over { "Open" } else { "Continue" },
            ButtonVariant::Secondary,
            StatsMessage::ResumeGame(game.id),
        );
        let can_review = !matches!(eligibility, Eligibility::EarlierRules | Eligibility::MixedRules);
        let can_resume = StackKey::from_mods(self.game.rules()).matches(&game.stack_key);
        let buttons = [
            (can_review && can_resume).then(|| build_open_button("Review", ViewerMode::Review)),
            Some(build_open_button("Watch", ViewerMode::Replay)),
            can_resume.then_some(resume_button),
        ];
        let buttons: Vec<_> = buttons
            .into_iter()
            .enumerate()
            .filter_map(|(column, button)| Some(button?.key((game.id, column)).flex_fill()))
            .chain([build_delete_button("×", "Delete this game", request).width(32.0)])
            .map(|button| button.with_description(&result))
            .collect();
        let width = 31.0 + 75.0 * (buttons.len() - 1) as f32;
        page.build_list_row(&title, &details, Node::row(buttons).gap(4.0), width)
    }

    fn build_footer(&self) -> Node {
        let request = DeleteRequest { ids: self.ids.to_vec(), is_whole_history: true };
        if self.pending_delete == Some(&request) {
            return build_history_confirmation(self.statistics.games.len(), &self.game.rules().title(), &request);
        }
        let export_button =
            widgets::build_button("Export this game", ButtonVariant::Secondary, KeyAction::Command(Command::Export));
        widgets::build_grid([export_button, build_delete_button("Delete all", "Delete all", request)], 2, 6.0)
    }
}

fn format_earlier_rules_title(group: &EarlierRulesGroup) -> String {
    format_date(group.last_started_ms, "Earlier rules, until %-d %b %Y")
}

fn summarize_earlier_rules(group: &EarlierRulesGroup, page: &MenuPage) -> Node {
    let Totals { game_count, win_count, best_score, .. } = group.totals;
    let counts = (game_count > 0).then(|| [pluralize(game_count, "game"), pluralize(win_count, "win")]);
    let parts: Vec<_> =
        counts.into_iter().flatten().chain(best_score.map(|value| format!("best {}", format_rounded(value)))).collect();
    page.build_list_row(&format_earlier_rules_title(group), &parts.join(" · "), Node::empty(), 0.0)
}

fn build_totals(statistics: &Statistics, page: &MenuPage) -> Node {
    let format_totals = |totals: &Totals| {
        let [score, tile] = [totals.best_score.map(format_rounded), totals.best_tile.as_deref().map(format_tile_name)]
            .map(|value| value.unwrap_or("–".to_owned()));
        [totals.game_count.to_string(), totals.win_count.to_string(), score, tile]
    };
    let ranked = format_totals(&statistics.ranked_totals);
    let unaided = format_totals(&statistics.unaided_totals);
    let labels = ["Games", "Wins", "Best score", "Best tile"].into_iter().enumerate();
    page.build_statistics(
        labels.map(|(index, label)| (label, ranked[index].clone(), Some(format!("{} unaided", unaided[index])))),
    )
}
