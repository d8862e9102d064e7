//! How the game in play compares with the player's other games.

use crate::common::Date;
use crate::store::{DailyResults, Eligibility, GameRecord};

pub struct Ranking<'a> {
    pub(super) record: &'a GameRecord,
    /// The version of the current rules.
    pub(super) version: &'a str,
    /// The date of the daily game, if this is one.
    pub(super) day: Option<Date>,
    pub(super) best_of_others: Option<f64>,
    pub(super) calendar: &'a DailyResults,
}

impl Ranking<'_> {
    pub fn eligibility(&self) -> Eligibility {
        self.record.eligibility(self.version)
    }

    /// If the rules have changed during this game and no game is valid under the new ones, its own best score stays.
    pub fn best_score(&self) -> f64 {
        let current =
            self.best_of_others.into_iter().chain(self.record.get_best_score(self.version)).max_by(f64::total_cmp);
        current.or_else(|| self.record.earlier_verification.as_ref()?.best_score).unwrap_or_default()
    }

    /// Whether the current score is above that of every other game.
    pub fn is_new_best(&self) -> bool {
        let score = self.record.score;
        self.eligibility().is_ranked()
            && self.record.get_best_score(self.version) == Some(score)
            && score > self.best_of_others.unwrap_or_default()
    }

    /// Like [`Self::is_new_best`], but false for the first game of a stack.
    pub fn has_beaten_a_game(&self) -> bool {
        self.is_new_best() && self.best_of_others.is_some()
    }

    /// Returns the tag beside the score, or `None` for a game that is ranked and unaided.
    pub fn label(&self) -> Option<&'static str> {
        let is_later_attempt = self.day.is_some() && self.record.daily_attempt.is_none();
        let daily_label = if self.is_preview() { "preview" } else { "another try" };
        self.eligibility().label().or(is_later_attempt.then_some(daily_label))
    }

    /// Whether this is a daily game that was started before its day.
    pub fn is_preview(&self) -> bool {
        self.day.is_some_and(|day| self.record.is_preview_of(day))
    }

    /// Returns the streak in days, including this game.
    pub fn count_streak(&self, today: Date) -> usize {
        let mut calendar = self.calendar.clone();
        calendar.add_record(self.record);
        calendar.current_streak(today)
    }

    /// Whether the current position is the result of a daily game.
    pub fn is_daily_result(&self) -> bool {
        self.label().is_none() && self.record.daily_attempt.is_some_and(|attempt| attempt.result.is_some())
    }
}
