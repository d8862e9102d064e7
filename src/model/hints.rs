//! Hints and autoplay.

use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use super::Services;
use super::jobs::{Job, JobRunner, JobSender};
use crate::analysis::{HINT_TIME, Search, SearchLimit, SearchResult};
use crate::common::{ModStack, Result};
use crate::engine::{Input, Position, Rules};
use crate::script::{LuaRules, discard_prints};
use crate::session::Session;

#[derive(Default)]
pub struct HintController {
    pub hint: Option<Input>,
    pub autoplay: Option<Autoplay>,
    /// Started by the first request.
    search_thread: Option<SearchThread>,
    pending_search: Option<Job<SearchResult>>,
}

pub struct Autoplay {
    pub speed: PlaybackSpeed,
    next_input_time: Duration,
}

impl HintController {
    /// Call when the rules have changed. Autoplay continues under the new ones.
    pub fn reset_search(&mut self) {
        self.clear_hint();
        self.search_thread = None;
    }

    /// Discards the hint and cancels any search, because the position has changed.
    pub fn clear_hint(&mut self) {
        self.hint = None;
        self.pending_search = None;
    }

    /// After an error the search thread is started anew, because it may have panicked.
    pub fn take_search_result(&mut self) -> Option<Result<SearchResult>> {
        let result = Job::take_result(&mut self.pending_search)?;
        self.search_thread.take_if(|_| result.is_err());
        Some(result)
    }

    pub fn request_hint(&mut self, session: &Session, services: &mut Services) {
        self.start_search(session, HINT_TIME, services);
    }

    pub fn start_autoplay(&mut self, now: Duration) {
        self.clear_hint();
        let speed = PlaybackSpeed::default();
        self.autoplay = Some(Autoplay { speed, next_input_time: now + speed.interval() });
    }

    pub fn stop_autoplay(&mut self) {
        if self.autoplay.take().is_some() {
            self.clear_hint();
        }
    }

    /// Returns when [`Self::request_autoplay_input`] is next due.
    pub fn next_autoplay_time(&self) -> Option<Duration> {
        if self.pending_search.is_some() { None } else { Some(self.autoplay.as_ref()?.next_input_time) }
    }

    pub fn request_autoplay_input(&mut self, session: &Session, services: &mut Services) {
        let Some(autoplay) = &mut self.autoplay else { return };
        let interval = autoplay.speed.interval();
        autoplay.next_input_time = services.now + interval;
        self.start_search(session, HINT_TIME.min(interval.mul_f32(0.8)), services);
    }

    fn start_search(&mut self, session: &Session, duration: Duration, services: &mut Services) {
        let search = self.search_thread.get_or_insert_with(|| SearchThread::new(session.rules.stack.clone()));
        self.pending_search = Some(search.start_search(session.position(), duration, &mut services.jobs));
    }
}

/// Runs searches on its own thread, which keeps its Lua state and its caches between requests.
struct SearchThread(Sender<(Position, Duration, JobSender<SearchResult>)>);

impl SearchThread {
    fn new(stack: ModStack) -> Self {
        let (sender, requests) = mpsc::channel::<(Position, Duration, JobSender<SearchResult>)>();
        std::thread::spawn(move || {
            let mut loaded =
                LuaRules::load(stack, discard_prints()).map(|rules| (Search::new(&rules.config().layout), rules));
            for (position, duration, sender) in requests {
                let limit = SearchLimit {
                    cancel_flag: Some(sender.cancellation_flag()),
                    ..SearchLimit::from_duration(duration)
                };
                match &mut loaded {
                    _ if sender.is_cancelled() => {}
                    Ok((search, rules)) => sender.send_result(search.find_best_input(&**rules, &position, limit)),
                    Err(error) => sender.send_result(Err(error.clone())),
                }
            }
        });
        Self(sender)
    }

    fn start_search(&self, position: &Position, duration: Duration, jobs: &mut JobRunner) -> Job<SearchResult> {
        let (job, sender) = jobs.create();
        _ = self.0.send((position.clone(), duration, sender));
        job
    }
}

/// The number of inputs per second, for replays and autoplay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlaybackSpeed(u32);

impl PlaybackSpeed {
    const MAX_INPUTS_PER_SECOND: u32 = 1024;

    pub fn faster(self) -> Self {
        Self((self.0 * 2).min(Self::MAX_INPUTS_PER_SECOND))
    }

    pub fn slower(self) -> Self {
        Self((self.0 / 2).max(1))
    }

    pub fn interval(self) -> Duration {
        Duration::from_secs(1) / self.0
    }
}

impl Default for PlaybackSpeed {
    fn default() -> Self {
        Self(4)
    }
}

impl std::fmt::Display for PlaybackSpeed {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} a second", self.0)
    }
}
