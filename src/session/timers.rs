//! Pausable timers. Each `now` is the time since one arbitrary, fixed instant.

use std::time::Duration;

/// At most this much play time is counted for one input, so that a break does not count.
const MAX_IDLE_TIME: Duration = Duration::from_secs(60);

/// Counts down to the next tick of a timed game.
#[derive(Default)]
pub struct TickTimer {
    /// `None` in a game with no ticks.
    remaining: Option<Duration>,
    running_since: Option<Duration>,
}

impl TickTimer {
    pub fn restart(&mut self, delay: Option<Duration>, now: Duration) {
        self.remaining = delay;
        self.running_since = self.running_since.and(Some(now));
    }

    pub fn set_running(&mut self, is_running: bool, now: Duration) {
        if let (Some(remaining), Some(start_time)) = (&mut self.remaining, self.running_since) {
            *remaining = remaining.saturating_sub(now.saturating_sub(start_time));
        }
        self.running_since = is_running.then_some(now);
    }

    /// Returns the time of the next tick, or `None` while the timer is paused.
    pub fn deadline(&self) -> Option<Duration> {
        Some(self.running_since? + self.remaining?)
    }
}

/// Measures the time that the player spends on each input.
#[derive(Default)]
pub struct Stopwatch {
    /// `None` until the first input.
    elapsed: Option<Duration>,
    running_since: Option<Duration>,
}

impl Stopwatch {
    pub fn set_running(&mut self, is_running: bool, now: Duration) {
        if let (Some(elapsed), Some(start_time)) = (&mut self.elapsed, self.running_since) {
            *elapsed += now.saturating_sub(start_time);
        }
        self.running_since = is_running.then_some(now);
    }

    /// Returns the running time since the previous call, up to `MAX_IDLE_TIME`.
    pub fn take_lap_time(&mut self, now: Duration) -> Duration {
        self.set_running(self.running_since.is_some(), now);
        self.elapsed.replace(Duration::ZERO).unwrap_or_default().min(MAX_IDLE_TIME)
    }
}
