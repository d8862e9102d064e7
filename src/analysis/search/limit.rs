//! The time and iteration limits of a search.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct SearchLimit<'a> {
    pub deadline: Option<Instant>,
    /// The maximum number of deepening iterations. Without a deadline, the result is the same on every machine.
    pub max_iterations: usize,
    pub cancel_flag: Option<&'a AtomicBool>,
}

impl SearchLimit<'_> {
    pub fn from_duration(duration: Duration) -> Self {
        Self { deadline: Some(Instant::now() + duration), max_iterations: 12, cancel_flag: None }
    }

    pub fn from_iterations(iterations: usize) -> Self {
        Self { deadline: None, max_iterations: iterations, cancel_flag: None }
    }

    /// Returns zero if there is no deadline.
    pub(super) fn remaining_time(&self) -> Duration {
        self.deadline.map_or(Duration::ZERO, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Returns a limit with `fraction` of the remaining time.
    pub(super) fn with_time_fraction(self, fraction: f32) -> Self {
        let now = Instant::now();
        Self {
            deadline: self.deadline.map(|deadline| now + deadline.saturating_duration_since(now).mul_f32(fraction)),
            ..self
        }
    }

    /// Extends the deadline to at least `duration` from now, for rare work whose partial result is useless.
    pub(super) fn with_min_time(self, duration: Duration) -> Self {
        Self { deadline: self.deadline.map(|deadline| deadline.max(Instant::now() + duration)), ..self }
    }

    /// Returns whether the limit is reached or, without a deadline, `work_done` exceeds `work_per_iteration` for each
    /// iteration.
    pub(super) fn is_exhausted(&self, work_done: usize, work_per_iteration: usize) -> bool {
        self.is_reached() || (self.deadline.is_none() && work_done > self.max_iterations * work_per_iteration)
    }

    pub(super) fn is_reached(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.cancel_flag.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}
