//! A session that is controlled by text commands, for `pipe` and a mod's tests. It is never saved.

use std::collections::VecDeque;
use std::rc::Rc;

use super::pipe_response::{PipeResponse, PositionReport};
use super::{ChangeSource, NavigationKind, NavigationResult, Session, TextCommand, TrackedGame};
use crate::analysis::{HINT_TIME, Search, SearchLimit, SearchResult};
use crate::common::Result;
use crate::common::date::WallClock;
use crate::engine::{Position, Rules, StartParameters, TurnOutcome};
use crate::script::{LuaRules, PrintCallback, TestGame};

/// This limit keeps memory constant while a bot plays any number of games.
const MAX_INACTIVE_GAMES: usize = 8;

pub struct PipeSession {
    session: Session,
    /// The games that undo and redo can switch to, oldest first.
    inactive_games: VecDeque<TrackedGame>,
    /// The report for the current position. It is cached, so that a command that changes nothing calls no hooks.
    report: PositionReport,
    search: Option<Search>,
}

impl PipeSession {
    pub fn new(rules: Rc<LuaRules>, start_parameters: StartParameters, printer: PrintCallback) -> Result<Self> {
        let clock = WallClock::default();
        let (tracked, _) = TrackedGame::start(&rules, start_parameters, &clock)?;
        let report = PositionReport::collect(&rules, tracked.game.position());
        let session = Session::new(rules, printer, tracked, None, clock);
        Ok(Self { session, inactive_games: VecDeque::new(), report, search: None })
    }

    pub fn mods(&self) -> &LuaRules {
        &self.session.rules
    }

    pub fn handle_line(&mut self, line: &str) -> PipeResponse<'_> {
        let (verb, argument) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let command = TextCommand::parse(self.session.rules.config(), &verb.to_lowercase(), argument.trim());
        let mut hint = None;
        let outcome = command.and_then(|command| {
            hint = (command == TextCommand::Hint).then(|| self.search_for_hint()).transpose()?;
            self.apply_command(command)
        });
        let changed = self.session.position().differs_from(&self.report.position);
        if *self.session.position() != self.report.position {
            self.report = PositionReport::collect(&self.session.rules, self.session.position());
            self.session.reload_if_memory_high();
        }
        let events =
            if outcome.as_ref().is_ok_and(|outcome| outcome.is_accepted) { self.session.game().events() } else { &[] };
        PipeResponse::new(&self.report, outcome, changed, events).with_hint(&self.session.rules.config().layout, hint)
    }

    fn apply_command(&mut self, command: TextCommand) -> Result<TurnOutcome> {
        match command {
            TextCommand::Input(input) => self.session.play(input, ChangeSource::Player),
            TextCommand::NewGame { seed } => {
                let next = self.session.next_start_parameters();
                self.start_game(StartParameters { seed: seed.unwrap_or(next.seed), ..next })
            }
            TextCommand::Board(board_text) => self.start_game_from_board(board_text),
            TextCommand::Undo => self.navigate(NavigationKind::Undo),
            TextCommand::Redo => self.navigate(NavigationKind::Redo),
            TextCommand::Show | TextCommand::Hint => Ok(TurnOutcome::default()),
        }
    }

    fn start_game_from_board(&mut self, board_text: &str) -> Result<TurnOutcome> {
        let outcome = self.start_game(self.session.next_start_parameters().with_board(board_text));
        let outcome = outcome.map_err(|mut error| {
            if self.session.position().custom_layout.is_some() {
                error.message += " (`board` starts a new game, on the board that `start` leaves)";
            }
            error
        })?;
        self.inactive_games.clear();
        Ok(outcome)
    }

    fn search_for_hint(&mut self) -> Result<SearchResult> {
        let layout = &self.session.rules.config().layout;
        let search = self.search.get_or_insert_with(|| Search::new(layout));
        search.find_best_input(&*self.session.rules, self.session.position(), SearchLimit::from_duration(HINT_TIME))
    }

    fn start_game(&mut self, start_parameters: StartParameters) -> Result<TurnOutcome> {
        let (replaced, outcome) = self.session.start_game(start_parameters)?;
        // A new game clears the redo history, so the games that started after `replaced` become unreachable.
        self.inactive_games.retain(|tracked| tracked.record.started_at_ms < replaced.record.started_at_ms);
        self.add_inactive_game(replaced);
        Ok(outcome)
    }

    fn navigate(&mut self, kind: NavigationKind) -> Result<TurnOutcome> {
        if let NavigationResult::NeedsGame(id) = self.session.navigate(kind)?
            && let Some(index) = self.inactive_games.iter().position(|tracked| tracked.record.id == id)
            && let Some(tracked) = self.inactive_games.remove(index)
        {
            let replaced = self.session.switch_game(tracked, kind);
            self.add_inactive_game(replaced);
        }
        Ok(TurnOutcome::default())
    }

    fn add_inactive_game(&mut self, tracked: TrackedGame) {
        let index =
            self.inactive_games.partition_point(|other| other.record.started_at_ms < tracked.record.started_at_ms);
        self.inactive_games.insert(index, tracked);
        if self.inactive_games.len() > MAX_INACTIVE_GAMES {
            self.inactive_games.pop_front();
        }
    }
}

impl TestGame for PipeSession {
    fn position(&self) -> &Position {
        self.session.position()
    }

    fn set_position(&mut self, position: Position) {
        self.report = PositionReport::collect(&self.session.rules, &position);
        self.session.overwrite_position(position);
    }

    fn execute_command(&mut self, command: &str) -> serde_json::Value {
        serde_json::json!(self.handle_line(command))
    }
}
