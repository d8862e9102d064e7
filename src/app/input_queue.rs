use std::collections::VecDeque;
use std::time::Duration;

use super::Event;
use crate::model::{Services, TimerKind};

const MAX_INPUT_DELAY: Duration = Duration::from_millis(250);

/// Delays input while the result of an earlier input is loading, so that fast keys have the same effect as slow ones.
#[derive(Default)]
pub struct InputQueue {
    events: VecDeque<Event>,
    loading_since: Option<Duration>,
}

impl InputQueue {
    pub fn push(&mut self, event: Event) {
        self.events.push_back(event);
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// Returns the next event, unless it must be delayed. In that case it sets a timer for the end of the delay.
    pub fn pop(&mut self, is_loading: bool, services: &mut Services) -> Option<Event> {
        self.loading_since = is_loading.then(|| self.loading_since.unwrap_or(services.now));
        let deadline =
            self.loading_since.map(|since| since + MAX_INPUT_DELAY).filter(|deadline| services.now < *deadline);
        services.timers.set(TimerKind::InputTimeout, deadline);
        self.events.pop_front_if(|_| deadline.is_none())
    }
}
