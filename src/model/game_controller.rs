//! The game in the window: a session with its view, clocks, hints and saving.

use std::rc::Rc;
use std::time::Duration;

use super::hints::HintController;
use super::ranking::Ranking;
use super::saves::{SaveCoordinator, SharedData, StoreResult};
use super::{MessageCategory, Services, TimerKind};
use crate::analysis::SearchResult;
use crate::common::{Date, Error, Result, text};
use crate::engine::{EndMessage, Input, Position, Rules, StartParameters, StateTable, TurnContext, TurnOutcome};
use crate::media::SoundKind;
use crate::presentation::GameView;
use crate::script::{DevTools, LuaRules};
use crate::session::{
    ChangeSource, NavigationKind, NavigationResult, PlayerProfile, Session, Stopwatch, TickTimer, TrackedGame,
};
use crate::store::{DailyAttempt, DailyResults, DailyStatus, GameId, OpenGameGuard};

/// Games to delete permanently.
#[derive(Clone, PartialEq)]
pub struct DeleteRequest {
    pub ids: Vec<GameId>,
    /// If true, the results of daily games are deleted too.
    pub is_whole_history: bool,
}

pub struct GameController {
    pub view: Rc<GameView>,
    /// A win that the player has not dismissed yet.
    pub pending_win: Option<EndMessage>,
    /// The error of the last input.
    pub error: Option<Error>,
    pub hints: HintController,
    /// True from a New Game that replaced an unfinished game until the first move.
    pub has_replaced_unfinished_game: bool,
    session: Session,
    saves: SaveCoordinator,
    clocks: GameClocks,
    opened_on: Date,
}

impl GameController {
    pub(super) fn new(
        rules: Rc<LuaRules>,
        tracked_game: TrackedGame,
        guard: OpenGameGuard,
        profile: Option<PlayerProfile>,
        shared_data: SharedData,
        services: &mut Services,
    ) -> Self {
        let mut controller = Self {
            view: Rc::new(GameView::from_position(&rules, &services.theme, tracked_game.game.position())),
            pending_win: None,
            error: None,
            hints: HintController::default(),
            has_replaced_unfinished_game: false,
            session: Session::new(
                rules,
                services.log.create_print_callback(),
                tracked_game,
                profile,
                services.clock.clone(),
            ),
            saves: SaveCoordinator::new(guard),
            clocks: GameClocks { is_paused: true, ..GameClocks::default() },
            opened_on: services.clock.today(),
        };
        if controller.sync_after_jump(services) {
            controller.rebuild_view(services);
        }
        controller.open_daily_game(shared_data, services);
        controller
    }

    /// Synchronizes the profile and saves. The model calls it once after each event.
    pub(super) fn flush(&mut self, services: &mut Services) {
        // Autoplay needs the progress that it makes, though the player does not keep it.
        if self.hints.autoplay.is_none() && self.error.is_none() {
            match self.session.sync_profile() {
                Ok(true) => self.rebuild_view(services),
                Ok(false) => {}
                Err(error) => self.error = Some(error),
            }
        }
        self.saves.flush(&mut self.session, services);
    }

    pub fn ranking(&self) -> Ranking<'_> {
        Ranking {
            record: self.session.record(),
            version: &self.rules().config().version,
            day: self.rules().stack.daily_date,
            best_of_others: self.saves.best_of_others,
            calendar: &self.saves.calendar,
        }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn rules(&self) -> &LuaRules {
        &self.session.rules
    }

    pub fn position(&self) -> &Position {
        self.session.position()
    }

    pub fn has_end_message(&self) -> bool {
        self.pending_win.is_some() || self.position().game_over.is_some()
    }

    /// Whether this is a timed game whose clock is waiting for the player.
    pub fn is_paused(&self) -> bool {
        self.rules().config().tick_interval.is_some()
            && self.clocks.is_paused_or_unfocused()
            && self.hints.autoplay.is_none()
    }

    pub fn toggle_pause(&mut self) {
        self.clocks.is_paused = !self.clocks.is_paused;
    }

    /// Whether the result of the last action is still being read from the database.
    pub fn is_loading(&self) -> bool {
        // The first move of a daily game waits until it is known whether that game is the first attempt.
        self.saves.is_fetching() || (self.rules().stack.daily_date.is_some() && self.saves.is_reading_shared_data())
    }

    /// Continues the game under edited rules, unless they cannot start a game.
    pub(super) fn replace_rules(&mut self, rules: Rc<LuaRules>, services: &mut Services) -> Result<()> {
        // The previous best score stays visible until the verification has finished.
        let best = self.ranking().best_score();
        self.session.replace_mods(rules)?;
        self.saves.best_of_others = Some(best);
        self.hints.reset_search();
        self.sync_after_jump(services);
        self.rebuild_view(services);
        self.saves.invalidate();
        Ok(())
    }

    /// Starts the next game. If [`Session::is_profile_incompatible`] is true, the caller must ask the player first.
    pub fn start_next_game(&mut self, services: &mut Services) -> Result<()> {
        if self.session.record().is_daily_attempt_pending() && !self.session.record().is_played() {
            return Ok(());
        }
        if self.session.is_profile_incompatible() {
            return self.replace_profile(StateTable::default(), services);
        }
        self.start_game(self.session.next_start_parameters(), services)
    }

    /// Archives the player's profile, and starts a game with `replacement`. Changes nothing if that game cannot start.
    pub fn replace_profile(&mut self, replacement: StateTable, services: &mut Services) -> Result<()> {
        let parameters = StartParameters { profile: replacement.clone(), ..self.session.next_start_parameters() };
        parameters.start_game(self.rules(), &mut TurnContext::default())?;
        if let Some(profile) = self.session.profile_mut() {
            profile.replace(replacement);
        }
        self.start_game(parameters, services)
    }

    pub fn start_game(&mut self, parameters: StartParameters, services: &mut Services) -> Result<()> {
        // Otherwise undo could return to the first attempt with its tiles known.
        if self.session.record().is_daily_attempt_pending() {
            self.session.mark_assisted();
        }
        let (replaced, outcome) = self.session.start_game(parameters)?;
        let is_unfinished = replaced.record.step_index > 0 && !replaced.record.over;
        self.handle_game_replaced(replaced, services.store.create_guard(self.session.record().id), services);
        self.has_replaced_unfinished_game = is_unfinished;
        self.pending_win = outcome.win;
        let position = self.position();
        let events = self.session.game().events();
        self.set_view(GameView::from_new_game(self.rules(), &services.theme, position, events, services.now), services);
        let undo_hint = if is_unfinished { "Undo brings the old one back. " } else { "" };
        services.announce(format!("New game. {undo_hint}{}", self.view.narration));
        Ok(())
    }

    /// Starts a secondary game at the position that `inputs` lead to.
    pub(super) fn continue_from_replay(
        &mut self,
        parameters: StartParameters,
        inputs: Vec<Input>,
        services: &mut Services,
    ) {
        self.saves.continue_from_replay(&self.session, parameters, inputs, services);
    }

    /// Switches to another saved game of this stack.
    pub fn resume_game(&mut self, id: GameId, services: &mut Services) {
        if id != self.session.record().id {
            self.saves.fetch_game(id, NavigationKind::Selection, services);
        }
    }

    /// Stops using the games that are about to be deleted, and saves.
    pub(super) fn detach_games(&mut self, ids: &[GameId], services: &mut Services) -> Result<()> {
        if ids.contains(&self.session.record().id) {
            self.start_game(self.session.next_start_parameters(), services)?;
            self.has_replaced_unfinished_game = false;
        }
        self.session.unlink_games(ids);
        self.flush(services);
        Ok(())
    }

    /// Whether this was today's daily game when it was opened, and that day has ended.
    pub fn is_expired_daily_game(&self, today: Date) -> bool {
        self.rules().stack.daily_date == Some(self.opened_on) && today > self.opened_on
    }

    pub(super) fn poll_jobs(&mut self, services: &mut Services) {
        while let Some(result) = self.saves.take_result() {
            if let Err(error) = result.and_then(|result| self.handle_store_result(result, services)) {
                services.messages.set(MessageCategory::ActionError, [error]);
            }
        }
        if let Some(result) = self.hints.take_search_result() {
            self.handle_search_result(result, services);
        }
    }

    fn handle_store_result(&mut self, result: StoreResult, services: &mut Services) -> Result<()> {
        match result {
            StoreResult::Page(page, kind) => {
                self.session.insert_page(page);
                self.navigate(kind, services)?;
            }
            StoreResult::Game(resumed, kind) => {
                let replaced =
                    self.session.switch_game(TrackedGame::resume(self.rules(), resumed.data, &services.clock)?, kind);
                self.handle_game_replaced(replaced, resumed.guard, services);
                self.rebuild_view(services);
                services
                    .announce(format!("Another game. Score {}.", text::format_rounded(self.position().score.get())));
            }
            StoreResult::ReplayedGame(tracked_game) => {
                let replaced = self.session.start_secondary_game(*tracked_game);
                self.handle_game_replaced(replaced, services.store.create_guard(self.session.record().id), services);
                self.rebuild_view(services);
            }
            StoreResult::Verified { current, best_of_others } => {
                self.saves.best_of_others = best_of_others;
                if let Some(verification) = current {
                    self.session.finish_verification(verification);
                }
            }
            StoreResult::SharedData { data, profile_change_count } => match (self.session.profile_mut(), &data.profile)
            {
                (Some(profile), _) if profile.change_count() != profile_change_count => {
                    self.saves.read_shared_data(&self.session, services);
                }
                (Some(profile), Some(stored)) => profile.set_stored(stored.clone()),
                _ => self.update_daily_attempt(data),
            },
        }
        Ok(())
    }

    /// Replaces a preview whose day has come, and tells the player if another window has the first attempt.
    fn open_daily_game(&mut self, shared_data: SharedData, services: &mut Services) {
        let Some(day) = self.rules().stack.daily_date else { return };
        let preview_id = self.session.record().id;
        if self.ranking().is_preview() && day <= self.opened_on {
            self.error = self.start_game(self.session.next_start_parameters(), services).err();
            self.session.unlink_games(&[preview_id]);
            self.has_replaced_unfinished_game = false;
        }
        self.update_daily_attempt(shared_data);
        if let Some(DailyStatus::InProgress { .. }) = self.saves.calendar.0.get(&day) {
            services.messages.notify("Your first try is open in another window. Only that one counts.");
        }
    }

    /// The first attempt at a day is the first game in which a move is made, whichever window it is in.
    fn update_daily_attempt(&mut self, SharedData { mut daily_games, mut same_day_games, .. }: SharedData) {
        let Some(day) = self.rules().stack.daily_date else { return };
        let record = self.session.record();
        daily_games.retain(|other| other.id != record.id);
        same_day_games.retain(|other| other.id != record.id);
        self.saves.calendar = DailyResults::from_records(&daily_games);
        let attempt = if record.is_preview_of(day) {
            None
        } else if record.is_attempt_at(day) {
            record
                .daily_attempt
                .filter(|attempt| attempt.result.is_some() || self.saves.calendar.get_result(day).is_none())
        } else {
            let is_first =
                record.first_unranked_step.is_none() && !same_day_games.iter().any(|other| other.is_attempt_at(day));
            is_first.then_some(DailyAttempt { day, result: None })
        };
        self.session.set_daily_attempt(attempt);
    }

    /// Call after the session has replaced the game `replaced`.
    fn handle_game_replaced(&mut self, replaced: TrackedGame, guard: OpenGameGuard, services: &mut Services) {
        self.saves.replace_game(replaced, &self.session.rules.config().version, guard);
        self.pending_win = None;
        self.clocks.is_paused = true;
        self.has_replaced_unfinished_game = false;
        self.clocks.stopwatch = Stopwatch::default();
        self.sync_after_jump(services);
    }

    pub fn rebuild_view(&mut self, services: &mut Services) {
        self.set_view(GameView::from_position(self.rules(), &services.theme, self.position()), services);
    }

    pub fn handle_input(&mut self, input: Input, services: &mut Services) {
        self.saves.cancel_fetch();
        self.play_turn(input, ChangeSource::Player, services);
        // A key that changes nothing must not start the clock after undo, because a tick discards the redo steps.
        self.clocks.is_paused &= self.session.can_redo();
    }

    /// Runs a line of Lua from the console, and returns its result as text.
    pub fn evaluate_lua(&mut self, line: &str, services: &mut Services) -> Result<String> {
        let mut output = String::new();
        let outcome = self.session.apply_external_edit(|rules, context| {
            output = DevTools::new(rules).evaluate(context, line)?;
            Ok(())
        })?;
        self.hints.clear_hint();
        self.show_outcome(outcome, services);
        Ok(output)
    }

    pub fn navigate(&mut self, kind: NavigationKind, services: &mut Services) -> Result<()> {
        self.saves.cancel_fetch();
        let previous = self.session.game().current_entry().clone();
        match self.session.navigate(kind)? {
            NavigationResult::Unavailable => {}
            NavigationResult::NeedsPage(index) => self.saves.fetch_page(&self.session, index, kind, services),
            NavigationResult::NeedsGame(id) => self.saves.fetch_game(id, kind, services),
            NavigationResult::Done => {
                self.pending_win = None;
                self.clocks.is_paused = true;
                self.sync_after_jump(services);
                let Services { theme, now, .. } = &*services;
                let entry = self.session.game().current_entry();
                let (verb, view) = match kind {
                    NavigationKind::Redo => {
                        ("Redone", self.view.after_redo(self.rules(), theme, &previous.position, entry, *now))
                    }
                    _ => ("Undone", self.view.after_undo(self.rules(), theme, &entry.position, &previous, *now)),
                };
                self.set_view(view, services);
                services.announce(format!("{verb}. Score {}.", text::format_rounded(self.position().score.get())));
            }
        }
        Ok(())
    }

    pub fn request_hint(&mut self, services: &mut Services) {
        self.hints.request_hint(&self.session, services);
    }

    /// Another window may have changed the best score, the profile or the daily results.
    pub(super) fn handle_external_change(&mut self, services: &mut Services) {
        self.saves.handle_external_change(&self.session, services);
    }

    pub(super) fn handle_deletion(&mut self) {
        self.saves.invalidate();
    }

    /// The clocks run only while the game is visible and the player or autoplay is playing.
    pub(super) fn update_timers(&mut self, is_visible: bool, has_focus: bool, services: &mut Services) {
        self.clocks.has_focus = has_focus;
        let is_played = self.hints.autoplay.is_some() || (has_focus && !self.is_paused());
        let is_stopped = self.has_end_message() || self.error.is_some() || self.is_loading();
        self.clocks.set_running(is_visible && is_played && !is_stopped, services.now);
        let has_prompt = self.view.prompt.is_some();
        if has_prompt {
            self.clocks.tick_timer.set_running(false, services.now);
        }
        let animation_end = self.view.animation_end().filter(|at| *at > services.now);
        services.timers.set(TimerKind::AnimationEnd, animation_end.filter(|_| has_prompt || self.has_end_message()));
        services.timers.set(TimerKind::Tick, self.clocks.tick_timer.deadline());
        services.timers.set(TimerKind::Autoplay, self.hints.next_autoplay_time());
    }

    pub(super) fn handle_timer(&mut self, timer: TimerKind, services: &mut Services) {
        match timer {
            TimerKind::Tick if self.hints.autoplay.is_some() => {
                self.play_turn(Input::Tick, ChangeSource::Autoplay, services)
            }
            TimerKind::Tick => self.play_turn(Input::Tick, ChangeSource::Rules, services),
            _ => self.hints.request_autoplay_input(&self.session, services),
        }
    }

    fn handle_search_result(&mut self, result: Result<SearchResult>, services: &mut Services) {
        self.hints.clear_hint();
        let best = match result {
            Ok(result) => result.best_input,
            Err(error) => return self.set_error(error),
        };
        if self.hints.autoplay.is_some() {
            // Only the timer produces ticks.
            if let Some(input) = best.filter(|best| *best != Input::Tick) {
                self.play_turn(input, ChangeSource::Autoplay, services);
            }
        } else if let Some(hint) = best {
            services.announce(format!("Hint: {}.", self.view.describe_input(&hint)));
            self.hints.hint = Some(hint);
            self.session.mark_assisted();
        } else {
            services.messages.notify("No move, click or action would change anything.");
        }
    }

    fn play_turn(&mut self, input: Input, source: ChangeSource, services: &mut Services) {
        let is_tick = input == Input::Tick;
        let before = self.position().clone();
        let direction = input.direction();
        self.session.add_play_time(self.clocks.stopwatch.take_lap_time(services.now));
        let outcome = self.session.play(input, source);
        if is_tick {
            self.clocks.tick_timer.restart(self.rules().config().next_tick_delay(outcome.as_ref().ok()), services.now);
        }
        if before.differs_from(self.position()) {
            self.hints.clear_hint();
            self.clocks.is_paused = false;
            self.has_replaced_unfinished_game = false;
        }
        match outcome {
            Ok(outcome) if outcome.is_accepted => {
                if !is_tick {
                    services.play_sound(SoundKind::Move);
                }
                self.show_outcome(outcome, services);
            }
            Ok(_) if source == ChangeSource::Player => {
                if let Some(direction) = direction {
                    self.view = Rc::new(self.view.with_nudge(direction, services.theme.animation, services.now));
                }
                services.play_sound(SoundKind::Blocked);
                services.announce("Nothing moves.".to_owned());
            }
            Ok(_) => {}
            Err(error) => self.set_error(error),
        }
    }

    fn show_outcome(&mut self, outcome: TurnOutcome, services: &mut Services) {
        let position = self.position();
        let events = self.session.game().events();
        self.set_view(self.view.after_turn(self.rules(), &services.theme, position, events, services.now), services);
        self.error = None;
        let ending = match (&outcome.win, &self.position().game_over) {
            (Some(_), _) => Some(SoundKind::Win),
            (None, Some(_)) => Some(SoundKind::Lose),
            (None, None) => None,
        };
        services.play_turn_sounds(&self.view.animation, &self.rules().stack, ending);
        if self.pending_win.is_none() && self.hints.autoplay.is_none() {
            self.pending_win = outcome.win;
        }
        if self.position().game_over.is_some() {
            self.hints.stop_autoplay();
        }
        services.announce(self.view.narration.trim_end().to_owned());
    }

    fn set_error(&mut self, error: Error) {
        self.error = Some(error);
        self.hints.stop_autoplay();
    }

    fn set_view(&mut self, view: GameView, services: &mut Services) {
        services.log_new_warnings(self.rules().warnings());
        if view.error.is_some() {
            self.session.reload_if_memory_high();
        }
        self.view = Rc::new(view);
    }

    /// Call after a jump to another step, another game or other rules.
    /// Returns whether the position had to be migrated to the current rules.
    fn sync_after_jump(&mut self, services: &mut Services) -> bool {
        self.hints.clear_hint();
        self.error = None;
        let outcome = self.session.migrate_to_rules();
        let has_changed = outcome != Ok(TurnOutcome::default());
        match outcome {
            Ok(outcome) => self.pending_win = self.pending_win.take().or(outcome.win),
            // The rules may be valid, and only fail on the tiles of the old game.
            Err(mut error) => {
                error.message += " (this game is from before the edit; New Game starts one under the new rules)";
                self.error = Some(error);
            }
        }
        self.clocks.tick_timer.restart(self.rules().config().next_tick_delay(None), services.now);
        has_changed
    }
}

#[derive(Default)]
struct GameClocks {
    tick_timer: TickTimer,
    stopwatch: Stopwatch,
    /// A timed game waits for the player at the start, in a pause and after undo.
    is_paused: bool,
    has_focus: bool,
}

impl GameClocks {
    fn is_paused_or_unfocused(&self) -> bool {
        self.is_paused || !self.has_focus
    }

    fn set_running(&mut self, is_running: bool, now: Duration) {
        self.tick_timer.set_running(is_running, now);
        self.stopwatch.set_running(is_running, now);
    }
}
