use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimerKind {
    Tick,
    Autoplay,
    Notice,
    /// The tile animation has ended, so a prompt or an end message can appear.
    AnimationEnd,
    /// The timer of the topmost screen.
    Screen,
    /// Delayed input is handled without waiting any longer.
    InputTimeout,
}

/// The deadline of each timer that is set.
#[derive(Default)]
pub struct Timers(BTreeMap<TimerKind, Duration>);

impl Timers {
    pub fn set(&mut self, timer: TimerKind, deadline: Option<Duration>) {
        match deadline {
            Some(deadline) => self.0.insert(timer, deadline),
            None => self.0.remove(&timer),
        };
    }

    pub fn next_deadline(&self) -> Option<Duration> {
        self.0.values().min().copied()
    }

    pub fn take_due(&mut self, now: Duration) -> Vec<TimerKind> {
        self.0.extract_if(.., |_, deadline| *deadline <= now).map(|(timer, _)| timer).collect()
    }
}
