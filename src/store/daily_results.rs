//! The results of the daily games.

use std::collections::BTreeMap;

use super::{DailyResult, GameRecord};
use crate::common::Date;

/// The state of the first attempt at each day that has one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DailyResults(pub BTreeMap<Date, DailyStatus>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DailyStatus {
    /// The player used undo, a hint or autoplay, or restarted the game.
    Forfeited,
    InProgress {
        score: f64,
    },
    Finished(DailyResult),
}

impl DailyResults {
    pub fn from_records<'a>(records: impl IntoIterator<Item = &'a GameRecord>) -> Self {
        let mut results = Self::default();
        records.into_iter().for_each(|record| results.add_record(record));
        results
    }

    /// Two windows can each hold a first attempt at one day. The first result added takes precedence.
    pub fn add_record(&mut self, record: &GameRecord) {
        let Some(attempt) = record.daily_attempt.filter(|attempt| record.is_attempt_at(attempt.day)) else { return };
        let status = match attempt.result {
            Some(result) => DailyStatus::Finished(result),
            None if record.is_daily_attempt_pending() && record.is_open => {
                DailyStatus::InProgress { score: record.score }
            }
            None => DailyStatus::Forfeited,
        };
        if self.get_result(attempt.day).is_none() {
            self.0.insert(attempt.day, status);
        }
    }

    pub fn get_result(&self, day: Date) -> Option<DailyResult> {
        if let DailyStatus::Finished(result) = self.0.get(&day)? { Some(*result) } else { None }
    }

    pub fn results(&self) -> impl Iterator<Item = DailyResult> {
        self.0.keys().filter_map(|day| self.get_result(*day))
    }

    /// Returns the length in days. A streak that ended yesterday is still current, since `today` can extend it.
    pub fn current_streak(&self, today: Date) -> usize {
        self.count_streak_ending_at(Some(today)).max(self.count_streak_ending_at(today.yesterday().ok()))
    }

    pub fn longest_streak(&self) -> usize {
        let last_days = self.0.keys().filter(|day| !day.tomorrow().is_ok_and(|next| self.is_finished_on_time(next)));
        last_days.map(|day| self.count_streak_ending_at(Some(*day))).max().unwrap_or(0)
    }

    fn count_streak_ending_at(&self, last_day: Option<Date>) -> usize {
        std::iter::successors(last_day, |day| day.yesterday().ok())
            .take_while(|day| self.is_finished_on_time(*day))
            .count()
    }

    fn is_finished_on_time(&self, day: Date) -> bool {
        self.get_result(day).is_some_and(|result| result.is_on_time)
    }
}
