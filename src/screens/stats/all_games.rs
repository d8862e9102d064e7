//! The statistics tab with totals for every mod stack that has been played.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::confirm_delete::{build_delete_button, build_history_confirmation};
use super::message::Node;
use super::plots::format_date;
use crate::common::text::{format_duration, format_rounded, pluralize, truncate};
use crate::model::DeleteRequest;
use crate::session::StackKey;
use crate::store::{Eligibility, GameId, GameRecord};
use crate::ui::{MenuPage, widgets};

/// The stacks are sorted by the time of their last game, most recent first.
#[derive(Default)]
pub struct AllGamesTab(Vec<ModStackTotals>);

#[derive(Default)]
struct ModStackTotals {
    title: String,
    ids: Vec<GameId>,
    /// The number of games that may be ranked. The totals of wins, moves and time cover only these.
    game_count: usize,
    unranked_count: usize,
    earlier_rules_count: usize,
    best_under_earlier_rules: Option<f64>,
    win_count: usize,
    best_score: Option<f64>,
    move_count: u64,
    play_time_ms: u64,
    last_played_ms: i64,
}

impl AllGamesTab {
    /// No mod is loaded, so each game is classified by its most recent verification.
    pub fn from_records(records: &[GameRecord]) -> Self {
        let mut titles = HashMap::new();
        let mut stacks = HashMap::<String, ModStackTotals>::new();
        for record in records {
            let title = titles.entry(&record.stack_key).or_insert_with(|| StackKey::format_title(&record.stack_key));
            stacks
                .entry(title.clone())
                .or_insert_with(|| ModStackTotals { title: title.clone(), ..ModStackTotals::default() })
                .add_record(record);
        }
        let mut stacks: Vec<_> = stacks.into_values().filter(|stack| stack.count_played_games() > 0).collect();
        stacks.sort_by_key(|stack| Reverse(stack.last_played_ms));
        Self(stacks)
    }

    pub fn view(&self, pending_delete: Option<&DeleteRequest>, page: &MenuPage) -> Vec<Node> {
        let sum_over_stacks = |get_value: fn(&ModStackTotals) -> u64| self.0.iter().map(get_value).sum::<u64>();
        let statistics = [
            ("Games", sum_over_stacks(|stack| stack.game_count as u64).to_string(), None),
            ("Wins", sum_over_stacks(|stack| stack.win_count as u64).to_string(), None),
            ("Moves", sum_over_stacks(|stack| stack.move_count).to_string(), None),
            ("Time", format_duration(sum_over_stacks(|stack| stack.play_time_ms)), None),
        ];
        let rows = Node::column(self.0.iter().map(|stack| stack.build_row(pending_delete, page))).gap(6.0);
        vec![
            page.build_statistics(statistics),
            if self.0.is_empty() { widgets::build_note("None yet: make a move.") } else { rows },
        ]
    }
}

impl ModStackTotals {
    fn add_record(&mut self, record: &GameRecord) {
        self.ids.push(record.id);
        let (version, best) = match &record.verification {
            Some(verification) => (verification.rules_version.as_str(), verification.best_score),
            None => ("", record.best_score_path.as_ref().map(|path| path.score)),
        };
        self.best_score = self.best_score.into_iter().chain(best).max_by(f64::total_cmp);
        let earlier_best = record.get_earlier_best_score(version);
        self.best_under_earlier_rules =
            self.best_under_earlier_rules.into_iter().chain(earlier_best).max_by(f64::total_cmp);
        if !record.is_played() {
            return;
        }
        self.last_played_ms = self.last_played_ms.max(record.modified_at_ms);
        match record.eligibility(version) {
            Eligibility::EarlierRules => self.earlier_rules_count += 1,
            eligibility if eligibility.may_be_ranked() => {}
            _ => {
                self.unranked_count += 1;
                return;
            }
        }
        self.game_count += 1;
        self.win_count += usize::from(record.won);
        self.move_count += record.displayed_move_count();
        self.play_time_ms += record.play_time_ms;
    }

    fn count_played_games(&self) -> usize {
        self.game_count + self.unranked_count
    }

    fn build_row(&self, pending_delete: Option<&DeleteRequest>, page: &MenuPage) -> Node {
        let title = truncate(&self.title, 120);
        let request = DeleteRequest { ids: self.ids.clone(), is_whole_history: true };
        if pending_delete == Some(&request) {
            return build_history_confirmation(self.count_played_games(), &title, &request);
        }
        let best = self.best_score.map(|best| format!("best {}", format_rounded(best)));
        let parts = [pluralize(self.game_count, "game"), pluralize(self.win_count, "win")].into_iter().chain(best);
        let earlier = self.best_under_earlier_rules.map(|best| match self.earlier_rules_count {
            0 => format!("best {} under earlier rules", format_rounded(best)),
            count => format!("{count} under earlier rules, best {}", format_rounded(best)),
        });
        let parts = parts
            .chain(earlier)
            .chain((self.unranked_count > 0).then(|| format!("{} not counted", self.unranked_count)));
        let details: Vec<_> = parts.chain([format_date(self.last_played_ms, "last on %-d %b %Y")]).collect();
        let delete_button = build_delete_button("×", &format!("Delete all of {title}"), request);
        page.build_list_row(&title, &details.join(" · "), delete_button, 32.0)
    }
}
