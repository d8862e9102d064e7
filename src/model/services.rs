use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::jobs::{Job, JobRunner, WakeCallback};
use super::log::{ConsoleLog, LineKind};
use super::messages::Messages;
use super::timers::Timers;
use crate::bail;
use crate::common::date::WallClock;
use crate::common::{Error, ModStack, Result};
use crate::engine::ReplayTimeline;
use crate::media::{Image, SoundKind};
use crate::presentation::{Sound, sounds};
use crate::render::TurnAnimation;
use crate::script::{LuaRules, PrintCallback, discard_prints};
use crate::session::replays;
use crate::settings::Theme;
use crate::store::{Store, StoreEvent};

/// The facilities that all parts of the window share.
pub struct Services {
    /// Monotonic time, from any origin.
    pub now: Duration,
    pub clock: WallClock,
    pub theme: Arc<Theme>,
    /// The volume from 0 to 1, or `None` while the sound is off.
    pub volume: Option<f32>,
    pub store: Store,
    pub jobs: JobRunner,
    pub timers: Timers,
    pub messages: Messages,
    pub log: ConsoleLog,
    pub requests: Vec<PlatformRequest>,
    /// The text for a screen reader, with a counter that makes a repeated text count as new.
    pub announcement: (u64, String),
    pub(super) store_events: Job<StoreEvent>,
    pub(super) decode_job: Option<Job<()>>,
    /// Each results in the path of a replay.
    pub(super) export_jobs: Vec<Job<PathBuf>>,
    logged_warnings: Vec<Error>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PlatformRequest {
    CopyText(String),
    PasteText,
    PlaySound(Sound),
    /// Reads the label of each key in the current keyboard layout.
    ReadKeyboardLayout,
    Quit,
}

impl Services {
    pub fn new(
        data_directory: Option<&Path>,
        clock: WallClock,
        theme: Arc<Theme>,
        wake: WakeCallback,
        echo: PrintCallback,
    ) -> Self {
        let jobs = JobRunner::new(wake);
        let log = ConsoleLog::new(echo);
        let (store_events, sender) = jobs.subscribe();
        Self {
            now: Duration::ZERO,
            clock,
            theme,
            volume: None,
            store: Store::open(data_directory, move |event| sender.send(event)),
            jobs,
            timers: Timers::default(),
            messages: Messages::new(log.clone()),
            log,
            requests: Vec::new(),
            announcement: (0, String::new()),
            store_events,
            decode_job: None,
            export_jobs: Vec::new(),
            logged_warnings: Vec::new(),
        }
    }

    pub fn announce(&mut self, text: String) {
        if !text.is_empty() {
            self.announcement = (self.announcement.0 + 1, text);
        }
    }

    pub fn play_sound(&mut self, kind: SoundKind) {
        if self.volume.is_some() {
            self.requests.extend(Sound::from_theme(kind, Duration::ZERO, &self.theme).map(PlatformRequest::PlaySound));
        }
    }

    pub fn play_turn_sounds(&mut self, animation: &TurnAnimation, stack: &ModStack, ending: Option<SoundKind>) {
        if self.volume.is_some() {
            self.requests.extend(
                sounds::collect_turn_sounds(animation, stack, ending, &self.theme)
                    .into_iter()
                    .map(PlatformRequest::PlaySound),
            );
        }
    }

    /// Decodes one image at a time. The result causes a frame, which requests the next image.
    pub fn decode_image(&mut self, image: &Image, size: [u32; 2]) {
        if self.decode_job.is_none() {
            let image = image.clone();
            self.decode_job = Some(self.jobs.spawn(move |_| image.decode_for_size(size)));
        }
    }

    /// Writes the timeline that `build_timeline` returns to a replay file.
    pub fn export_replay(
        &mut self,
        stack: ModStack,
        build_timeline: impl FnOnce(&LuaRules) -> Result<Arc<ReplayTimeline>> + Send + 'static,
    ) -> Result<()> {
        let Some(directory) = self.store.data_directory() else {
            bail!("cannot export a replay: there is no data directory")
        };
        let directory = directory.join("replays");
        let write = move || {
            let rules = LuaRules::load(stack, discard_prints())?;
            replays::export_replay(&rules, &*build_timeline(&rules)?, &directory)
        };
        self.export_jobs.push(self.jobs.spawn_uncancellable(write));
        Ok(())
    }

    /// Logs the warnings that were not in the previous call.
    pub fn log_new_warnings(&mut self, warnings: Vec<Error>) {
        for warning in warnings.iter().filter(|warning| !self.logged_warnings.contains(warning)) {
            let line = format!("warning: {warning}");
            self.log.write_line(LineKind::Error, &line);
            self.log.echo(&line);
        }
        self.logged_warnings = warnings;
    }
}
