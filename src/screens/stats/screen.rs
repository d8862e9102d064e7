//! The statistics screen, with tabs for the current mod stack, all stacks and daily games.

use super::all_games::AllGamesTab;
use super::calendar::build_calendar_tab;
use super::history::{GAMES_PER_PAGE, HistoryTab};
use super::message::{Node, SortOrder, StatsMessage, StatsTab};
use crate::common::{Date, Result};
use crate::engine::Rules;
use crate::model::{DeleteRequest, Job, Model};
use crate::screens::replay::{LoadedReplay, open_replay_screen};
use crate::screens::{Screen, Transition};
use crate::script::{LuaRules, discard_prints};
use crate::session::{StackKey, verify_all};
use crate::settings::{Command, KeyAction};
use crate::store::{DailyResults, GameId, GameRecord, Statistics, StoredProfile, Verification};
use crate::ui::{AvailableSize, MenuPage, Tab};

#[derive(Default)]
pub struct StatsScreen {
    tab: StatsTab,
    /// It is `None` until the saved games have been read.
    data: Option<StatsData>,
    sort_order: SortOrder,
    row_limit: usize,
    month: Date,
    /// The deletion that the player is being asked to confirm.
    pending_delete: Option<DeleteRequest>,
    load_job: Option<Job<StatsData>>,
    replay_job: Option<Job<LoadedReplay>>,
}

/// The data of all tabs, which a job reads from the database.
struct StatsData {
    statistics: Statistics,
    ids: Vec<GameId>,
    all_games: AllGamesTab,
    calendar: DailyResults,
    profile: StoredProfile,
}

impl StatsData {
    fn new(
        stack_records: &[GameRecord],
        other_records: &[GameRecord],
        key: &StackKey,
        version: &str,
        profile: &StoredProfile,
    ) -> Self {
        // A game on another layout cannot be valid under the current rules, so it needs no verification.
        let mark_invalid = |mut record: GameRecord| {
            record.retire_verification();
            GameRecord {
                verification: Some(Verification {
                    rules_version: version.to_owned(),
                    valid_step_count: 0,
                    best_score: None,
                }),
                ..record
            }
        };
        let on_earlier_layouts = other_records.iter().filter(|record| key.matches_earlier_layout(record)).cloned();
        let mut games: Vec<_> = on_earlier_layouts.map(mark_invalid).chain(stack_records.iter().cloned()).collect();
        games.sort_by_key(|record| record.started_at_ms);
        let all_records = [stack_records, other_records].concat();
        Self {
            ids: games.iter().map(|record| record.id).collect(),
            statistics: Statistics::from_records(games, version),
            all_games: AllGamesTab::from_records(&all_records),
            calendar: DailyResults::from_records(&all_records),
            profile: profile.clone(),
        }
    }
}

impl StatsScreen {
    pub fn new(model: &mut Model) -> Self {
        let day = model.settings.overrides().daily_date;
        let tab = if day.is_some() { StatsTab::Daily } else { StatsTab::ThisGame };
        let mut screen = Self {
            tab,
            row_limit: GAMES_PER_PAGE,
            month: day.unwrap_or_else(|| model.services.clock.today()),
            ..Self::default()
        };
        screen.refresh(model);
        screen
    }
}

impl Screen for StatsScreen {
    type Message = StatsMessage;

    fn view(&self, model: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let page = MenuPage::new(available_size, 760.0);
        let pending_delete = self.pending_delete.as_ref();
        let list_items = match (self.data.as_ref(), &model.game, self.tab) {
            (Some(StatsData { statistics, ids, profile, .. }), Some(game), StatsTab::ThisGame) => HistoryTab {
                statistics,
                ids,
                profile,
                game,
                sort_order: self.sort_order,
                row_limit: self.row_limit,
                pending_delete,
            }
            .view(&page),
            (Some(data), _, StatsTab::AllGames) => data.all_games.view(pending_delete, &page),
            (Some(data), _, StatsTab::Daily) => {
                build_calendar_tab(&data.calendar, self.month, model.services.clock.today(), &page)
            }
            _ => Vec::new(),
        };
        page.build(
            "Statistics",
            Node::empty(),
            Some(page.build_tabs(self.tab, StatsMessage::ShowTab)),
            &self.tab.to_string(),
            list_items,
        )
    }

    fn update(&mut self, message: &StatsMessage, model: &mut Model) -> Result<Transition> {
        match message {
            StatsMessage::ShowTab(tab) => {
                self.tab = *tab;
                self.pending_delete = None;
            }
            StatsMessage::SortGames(order) => self.sort_order = *order,
            StatsMessage::ListMoreGames => self.row_limit += GAMES_PER_PAGE,
            StatsMessage::OpenGame(record, mode) => {
                self.replay_job = LoadedReplay::start_loading_game(record, *mode, model)
            }
            StatsMessage::ResumeGame(id) => {
                if let Some(game) = &mut model.game {
                    game.resume_game(*id, &mut model.services);
                }
                return Ok(Transition::CloseAll);
            }
            StatsMessage::ReplaceProfile(profile) => {
                if let Some(game) = &mut model.game {
                    game.replace_profile(profile.clone(), &mut model.services)?;
                }
                return Ok(Transition::CloseAll);
            }
            StatsMessage::ShowMonth(month) => self.month = *month,
            StatsMessage::PlayDailyGame(day) => {
                model.start_daily_game(*day);
                return Ok(Transition::CloseAll);
            }
            StatsMessage::RequestDeletion(request) => self.pending_delete = Some(request.clone()),
            StatsMessage::ConfirmDeletion => {
                self.pending_delete.take().map_or(Ok(()), |request| model.delete_games(request))?
            }
            StatsMessage::CancelDeletion => self.pending_delete = None,
        }
        Ok(Transition::Consumed)
    }

    fn poll_jobs(&mut self, model: &mut Model) -> Result<Transition> {
        while let Some(data) = Job::take_next(&mut self.load_job)? {
            self.data = Some(data);
        }
        let Some(replay) = Job::take_result(&mut self.replay_job) else { return Ok(Transition::Consumed) };
        open_replay_screen(replay?, &mut model.services)
    }

    fn handle_key_action(&mut self, action: KeyAction, _: &mut Model) -> Result<Transition> {
        let is_cancelled = action == KeyAction::Command(Command::Back) && self.pending_delete.take().is_some();
        Ok(if is_cancelled { Transition::Consumed } else { Transition::Ignored })
    }

    fn switch_tab(&mut self, is_next: bool) -> bool {
        self.tab = self.tab.adjacent(is_next);
        self.pending_delete = None;
        true
    }

    fn refresh(&mut self, model: &mut Model) {
        let Some(game) = &model.game else { return };
        let store = model.services.store.clone();
        let key = StackKey::from_mods(game.rules());
        let stack = game.rules().stack.clone();
        let version = game.rules().config().version.clone();
        let game_mod = game.session().profile().map(|profile| profile.game_mod().to_owned());
        self.load_job = Some(model.services.jobs.spawn(move |sender| {
            let mut stack_records = store.read_records(key.to_matcher());
            let is_same_stack = key.to_matcher();
            let other_records = store.read_records(move |stored_key| !is_same_stack(stored_key));
            let profile = game_mod.and_then(|game_mod| store.read_profile(game_mod)).unwrap_or_default();
            // After a change of the rules, the games are sent once before the slow verification and once after it.
            if stack_records.iter().any(|record| record.get_verification(&version).is_none())
                && let Ok(rules) = LuaRules::load(stack, discard_prints())
            {
                sender.send(StatsData::new(&stack_records, &other_records, &key, &version, &profile));
                verify_all(&store, &mut stack_records, &rules, &|| sender.is_cancelled());
            }
            Ok(StatsData::new(&stack_records, &other_records, &key, &version, &profile))
        }));
    }

    fn is_loading(&self) -> bool {
        self.load_job.is_some() && self.data.is_none()
    }
}
