//! The one owner of saving for the game in play, and of the jobs that read the database on its behalf.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Duration;

use super::{Job, Services};
use crate::common::{Error, Result};
use crate::engine::{HistoryPage, Input, Rules, StartParameters, StateTable};
use crate::script::{LuaRules, discard_prints};
use crate::session::{GameSnapshot, NavigationKind, Session, StackKey, TrackedGame, find_best_score};
use crate::store::{DailyResults, GameId, GameRecord, LoadedGame, OpenGameGuard, Store, Verification};

/// A kill can lose the ticks of this interval, but never a move.
const TICK_SAVE_DELAY: Duration = Duration::from_secs(5);

pub struct SaveCoordinator {
    /// The best score among the other games of this stack.
    pub best_of_others: Option<f64>,
    /// The results of the other daily games. Empty unless the stack is a daily game.
    pub calendar: DailyResults,
    open_game_guard: OpenGameGuard,
    /// Games that were replaced since the last flush. Each stays leased until it is saved.
    replaced_games: Vec<(TrackedGame, OpenGameGuard)>,
    /// Whether the next flush must read the database again.
    is_stale: bool,
    /// The job whose result the player is waiting for.
    fetch_job: Option<Job<StoreResult>>,
    verification_job: Option<Job<StoreResult>>,
    shared_data_job: Option<Job<StoreResult>>,
}

pub enum StoreResult {
    Page(Arc<HistoryPage>, NavigationKind),
    Game(Box<LoadedGame>, NavigationKind),
    ReplayedGame(Box<TrackedGame>),
    /// `current` is `None` if the game in play needed no verification.
    Verified {
        current: Option<Verification>,
        best_of_others: Option<f64>,
    },
    /// `profile_change_count` is that of the player's profile when the read began.
    SharedData {
        data: SharedData,
        profile_change_count: u64,
    },
}

/// What the game in play depends on and other windows can change.
#[derive(Default)]
pub struct SharedData {
    pub profile: Option<StateTable>,
    pub daily_games: Vec<GameRecord>,
    /// The games of this stack, if it is a daily game.
    pub same_day_games: Vec<GameRecord>,
}

impl SharedData {
    /// `game_mod` is `None` for a daily game.
    pub fn read(store: &Store, key: &StackKey, game_mod: Option<String>) -> Self {
        match game_mod {
            Some(game_mod) => {
                Self { profile: store.read_profile(game_mod).map(|stored| stored.current), ..Self::default() }
            }
            None => Self {
                profile: None,
                daily_games: store.read_records(StackKey::is_daily),
                same_day_games: store.read_records(key.to_matcher()),
            },
        }
    }
}

impl SaveCoordinator {
    pub fn new(guard: OpenGameGuard) -> Self {
        Self {
            best_of_others: None,
            calendar: DailyResults::default(),
            open_game_guard: guard,
            replaced_games: Vec::new(),
            is_stale: true,
            fetch_job: None,
            verification_job: None,
            shared_data_job: None,
        }
    }

    /// Sends all unsaved changes to the storage thread, and then starts the reads that depend on them.
    pub fn flush(&mut self, session: &mut Session, services: &mut Services) {
        let delay = if session.has_only_tick_changes() { TICK_SAVE_DELAY } else { Duration::ZERO };
        let mut games = Vec::from_iter(session.take_unsaved_changes());
        games
            .extend(self.replaced_games.iter_mut().filter_map(|(tracked_game, _)| tracked_game.take_unsaved_changes()));
        let profile_changes = session.take_profile_changes();
        if !games.is_empty() || !profile_changes.is_empty() {
            services.store.save(games, profile_changes, delay);
        }
        self.replaced_games.clear();
        if std::mem::take(&mut self.is_stale) {
            self.read_shared_data(session, services);
            self.start_verification(session, services);
        }
    }

    /// Call after the game, the rules or the set of saved games has changed.
    pub fn invalidate(&mut self) {
        self.is_stale = true;
        self.verification_job = None;
        self.shared_data_job = None;
    }

    /// A running verification continues, or a second window that saves often would keep it from finishing.
    pub fn handle_external_change(&mut self, session: &Session, services: &mut Services) {
        match self.verification_job {
            Some(_) => self.read_shared_data(session, services),
            None => self.invalidate(),
        }
    }

    /// Takes the game that the session has just replaced. `lease` is that of the new game.
    pub fn replace_game(&mut self, replaced: TrackedGame, version: &str, guard: OpenGameGuard) {
        self.best_of_others =
            self.best_of_others.into_iter().chain(replaced.record.get_best_score(version)).max_by(f64::total_cmp);
        self.replaced_games.push((replaced, std::mem::replace(&mut self.open_game_guard, guard)));
        self.cancel_fetch();
        self.invalidate();
    }

    pub fn is_fetching(&self) -> bool {
        self.fetch_job.is_some()
    }

    pub fn is_reading_shared_data(&self) -> bool {
        self.shared_data_job.is_some()
    }

    pub fn cancel_fetch(&mut self) {
        self.fetch_job = None;
    }

    pub fn take_result(&mut self) -> Option<Result<StoreResult>> {
        [&mut self.shared_data_job, &mut self.fetch_job, &mut self.verification_job]
            .into_iter()
            .find_map(Job::take_result)
    }

    pub fn fetch_page(&mut self, session: &Session, index: usize, kind: NavigationKind, services: &mut Services) {
        let store = services.store.clone();
        let id = session.record().id;
        self.fetch_job = Some(services.jobs.spawn(move |_| Ok(StoreResult::Page(store.read_page(id, index)?, kind))));
    }

    pub fn fetch_game(&mut self, id: GameId, kind: NavigationKind, services: &mut Services) {
        let store = services.store.clone();
        let unavailable = || Error::new("That game is open in another window, or no longer saved.");
        let resume = move || store.resume_game(id)?.ok_or_else(unavailable);
        self.fetch_job = Some(services.jobs.spawn(move |_| Ok(StoreResult::Game(resume()?.into(), kind))));
    }

    pub fn continue_from_replay(
        &mut self,
        session: &Session,
        parameters: StartParameters,
        inputs: Vec<Input>,
        services: &mut Services,
    ) {
        let stack = session.rules.stack.clone();
        let clock = services.clock.clone();
        let replay =
            move || TrackedGame::from_inputs(&*LuaRules::load(stack, discard_prints())?, parameters, &inputs, &clock);
        self.fetch_job = Some(services.jobs.spawn(move |_| Ok(StoreResult::ReplayedGame(replay()?.into()))));
    }

    pub fn read_shared_data(&mut self, session: &Session, services: &mut Services) {
        let store = services.store.clone();
        let key = StackKey::from_mods(&session.rules);
        let game_mod = session.profile().map(|profile| profile.game_mod().to_owned());
        let profile_change_count = session.profile().map_or(0, |profile| profile.change_count());
        self.shared_data_job = Some(services.jobs.spawn(move |_| {
            Ok(StoreResult::SharedData { data: SharedData::read(&store, &key, game_mod), profile_change_count })
        }));
    }

    /// Verifies the game in play against the current rules, and as many others as the best score requires.
    fn start_verification(&mut self, session: &mut Session, services: &mut Services) {
        let store = services.store.clone();
        let stack = session.rules.stack.clone();
        let key = StackKey::from_mods(&session.rules);
        let id = session.record().id;
        let version = session.rules.config().version.clone();
        let unverified =
            session.record().get_verification(&version).is_none().then(|| GameSnapshot::from_session(&store, session));
        session.begin_verification();
        self.verification_job = Some(services.jobs.spawn(move |sender| {
            let rules = LazyCell::new(|| LuaRules::load(stack, discard_prints()).ok());
            let is_cancelled = || sender.is_cancelled();
            let current = unverified.and_then(|game| game.verify(rules.as_ref()?, &is_cancelled));
            let mut others = store.read_records(key.to_matcher());
            others.retain(|record| record.id != id);
            let best_of_others = find_best_score(&store, others, &version, || rules.clone(), &is_cancelled);
            Ok(StoreResult::Verified { current, best_of_others })
        }));
    }
}
