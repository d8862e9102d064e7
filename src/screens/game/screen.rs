//! Input handling of the game screen.

use super::confirm_command::build_confirmation_banner;
use super::share::format_share_text;
use super::view::{GameScreenState, build_game_screen, build_placeholder, is_animating};
use crate::common::Result;
use crate::engine::{CellId, Input, Rules, TurnContext, turn};
use crate::input::KeyPress;
use crate::model::{GameController, Job, Model, PlatformRequest, Services};
use crate::presentation::GameView;
use crate::screens::components::play_message::{Node, PlayMessage};
use crate::screens::replay::{LoadedReplay, ViewerMode, open_replay_screen};
use crate::screens::{Screen, Transition};
use crate::session::NavigationKind;
use crate::settings::{Command, KeyAction};
use crate::ui::{AvailableSize, find_nearest_in_direction};

#[derive(Default)]
pub struct GameScreen {
    state: GameScreenState,
    review_job: Option<Job<LoadedReplay>>,
    /// Whether the last command was Share, and the clipboard has not yet confirmed it.
    is_share_pending: bool,
}

impl Screen for GameScreen {
    type Message = PlayMessage;

    fn view(&self, model: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let Some(game) = &model.game else { return build_placeholder(model) };
        build_game_screen(model, game, &self.state, available_size)
    }

    fn update(&mut self, message: &PlayMessage, model: &mut Model) -> Result<Transition> {
        let Some(game) = &mut model.game else { return Ok(Transition::Ignored) };
        match message {
            PlayMessage::ClickCell(cell) => {
                self.state.cursor = None;
                game.hints.stop_autoplay();
                click_cell(game, *cell, &mut model.services);
            }
            PlayMessage::SelectChoice(number) => {
                game.hints.stop_autoplay();
                game.handle_input(Input::Choose(*number), &mut model.services);
            }
            PlayMessage::OpenMenu(menu) => return Ok(Transition::Open(Box::new(menu.clone()))),
            PlayMessage::Seek(_) => {}
        }
        self.state.pending_confirmation = None;
        Ok(Transition::Consumed)
    }

    fn poll_jobs(&mut self, model: &mut Model) -> Result<Transition> {
        let Some(replay) = Job::take_result(&mut self.review_job) else { return Ok(Transition::Consumed) };
        open_replay_screen(replay?, &mut model.services)
    }

    fn on_text_copied(&mut self, model: &mut Model) {
        let Model { game: Some(game), services, .. } = model else { return };
        if std::mem::take(&mut self.is_share_pending) {
            self.state.has_copied = true;
            // A notice would cover the end banner, so its Share button shows the confirmation instead.
            let message = "The result is copied. Paste it anywhere.";
            if game.has_end_message() {
                services.announce(message.to_owned())
            } else {
                services.messages.notify(message)
            }
        }
    }

    fn intercept_key(&mut self, key: &KeyPress, model: &mut Model) -> bool {
        let action = model.game_bindings().and_then(|bindings| bindings.find_action(key));
        let Some(game) = &mut model.game else { return false };
        match action {
            // A key repeat must not confirm the command that the first press requested.
            _ if key.is_repeat && self.state.pending_confirmation.is_some() => true,
            // Holding undo stops at the start of this game.
            Some(KeyAction::Command(Command::Undo)) if key.is_repeat => game.session().game().current_index() == 0,
            Some(KeyAction::Command(Command::Faster | Command::Slower | Command::Quit)) => false,
            // Any other key only stops autoplay.
            _ if game.hints.autoplay.is_some() && !key.is_repeat => {
                game.hints.stop_autoplay();
                true
            }
            _ if game.view.prompt.is_some() && !game.has_end_message() => {
                // The physical key also counts, because some keyboard layouts need Shift for digits.
                let digit = [&key.logical_key, &key.physical_key]
                    .into_iter()
                    .flatten()
                    .find_map(|name| name.trim_prefix("numpad").parse().ok());
                let Some(number) = digit.filter(|_| !key.modifiers.ctrl && !key.modifiers.alt) else { return false };
                if !key.is_repeat {
                    game.handle_input(Input::Choose(number), &mut model.services);
                }
                true
            }
            _ => false,
        }
    }

    fn handle_key_action(&mut self, action: KeyAction, model: &mut Model) -> Result<Transition> {
        if action == Command::Review.into() {
            let record =
                model.game.as_ref().map(|game| game.session().record().clone()).filter(|record| record.step_index > 0);
            self.review_job =
                record.and_then(|record| LoadedReplay::start_loading_game(&record, ViewerMode::Review, model));
            return Ok(Transition::Consumed);
        }
        let is_over = model.game.as_ref().is_some_and(|game| game.position().game_over.is_some());
        let is_retry = is_over && action == Command::Select.into() && self.state.pending_confirmation.is_none();
        let action = if is_retry { Command::NewGame.into() } else { action };
        let today = model.services.clock.today();
        if action == Command::NewGame.into()
            && model.game.as_ref().is_some_and(|game| game.is_expired_daily_game(today))
        {
            model.start_daily_game(today);
            return Ok(Transition::Consumed);
        }
        let Model { game: Some(game), services, .. } = model else { return Ok(Transition::Ignored) };
        if let Some(autoplay) = &mut game.hints.autoplay {
            match action {
                KeyAction::Command(Command::Faster) => autoplay.speed = autoplay.speed.faster(),
                KeyAction::Command(Command::Slower) => autoplay.speed = autoplay.speed.slower(),
                _ => game.hints.stop_autoplay(),
            }
            if !matches!(action, KeyAction::Command(Command::NewGame | Command::Quit)) {
                return Ok(Transition::Consumed);
            }
        }
        let pending_command = self.state.pending_confirmation.take();
        self.state.has_copied = false;
        self.is_share_pending = action == Command::Share.into();
        match action {
            KeyAction::Command(command) => return self.run_with_confirmation(command, pending_command, game, services),
            // The win banner blocks moves, because a fast player would otherwise never see it.
            _ if game.has_end_message() => {}
            KeyAction::Move(direction) => game.handle_input(Input::Move(direction), services),
            KeyAction::ModAction(index) => {
                if let Some(mod_action) = game.rules().config().actions.get(index) {
                    game.handle_input(Input::Act(mod_action.name.clone()), services);
                }
            }
        }
        Ok(Transition::Consumed)
    }

    fn on_covered(&mut self, model: &mut Model) {
        self.state.pending_confirmation = None;
        if let Some(game) = &mut model.game {
            game.hints.stop_autoplay();
        }
    }

    fn pauses_clock(&self) -> bool {
        self.state.pending_confirmation.is_some()
    }

    fn shows_game(&self) -> bool {
        true
    }

    fn is_animating(&self, model: &Model) -> bool {
        model.game.as_ref().is_some_and(|game| is_animating(game, &model.services))
    }
}

impl GameScreen {
    /// Asks first if `command` needs confirmation. Enter or the same command again confirms `pending_command`.
    fn run_with_confirmation(
        &mut self,
        command: Command,
        pending_command: Option<Command>,
        game: &mut GameController,
        services: &mut Services,
    ) -> Result<Transition> {
        match pending_command {
            Some(pending_command) if command == pending_command || command == Command::Select => {
                self.run_command(pending_command, game, services)
            }
            Some(_) if command == Command::Back => Ok(Transition::Consumed),
            Some(_) if matches!(command, Command::Next | Command::Previous) => {
                self.state.pending_confirmation = pending_command;
                Ok(Transition::Ignored)
            }
            _ if build_confirmation_banner(command, game).is_some() => {
                self.state.pending_confirmation = Some(command);
                Ok(Transition::Consumed)
            }
            _ => self.run_command(command, game, services),
        }
    }

    fn run_command(
        &mut self,
        command: Command,
        game: &mut GameController,
        services: &mut Services,
    ) -> Result<Transition> {
        let is_over = game.position().game_over.is_some();
        let has_clicks = game.rules().config().has_clicks;
        let layout = game.view.layout.clone();
        self.state.cursor.take_if(|cell| !layout.open_cells().contains(cell));
        match (command, self.state.cursor) {
            (Command::Undo, _) => game.navigate(NavigationKind::Undo, services)?,
            (Command::Redo, _) => game.navigate(NavigationKind::Redo, services)?,
            (Command::TakeBack, _) => game.navigate(NavigationKind::UndoAutoplay, services)?,
            (Command::NewGame, _) => game.start_next_game(services)?,
            (Command::Share, _) => {
                services.requests.push(PlatformRequest::CopyText(format_share_text(game, services.clock.today())))
            }
            (Command::Select, _) if game.pending_win.is_some() => game.pending_win = None,
            (Command::Back, _) => {
                cancel_active_action(game, services);
                self.state.cursor = None;
                game.pending_win = None;
                game.error = None;
                game.hints.clear_hint();
                return Ok(Transition::Ignored);
            }
            (Command::Autoplay, _) if !is_over => {
                game.pending_win = None;
                game.hints.start_autoplay(services.now);
            }
            _ if game.has_end_message() => return Ok(Transition::Ignored),
            (Command::Pause, _) => game.toggle_pause(),
            (Command::Hint, _) => game.request_hint(services),
            // The arrow keys and Enter navigate the prompt's choices, as in a menu.
            _ if game.view.prompt.is_some() => return Ok(Transition::Ignored),
            (Command::Select, Some(cell)) => click_cell(game, cell, services),
            (Command::Select | Command::Next | Command::Previous, _) if has_clicks => {
                self.move_cursor(&game.view, command)
            }
            _ if command.direction_vector().is_some() => self.move_cursor(&game.view, command),
            _ => return Ok(Transition::Ignored),
        }
        Ok(Transition::Consumed)
    }

    /// The first key press shows the cursor on the first cell. If there are click targets, it moves only among them.
    fn move_cursor(&mut self, view: &GameView, command: Command) {
        let layout = &view.layout;
        let cells = view.targets.as_deref().filter(|targets| !targets.is_empty()).unwrap_or(layout.open_cells());
        let Some(current_cell) = self.state.cursor else {
            self.state.cursor = Some(cells[0]);
            return;
        };
        let next = match command.direction_vector() {
            Some(direction) => find_nearest_in_direction(
                layout.center(current_cell),
                direction,
                cells.iter().map(|&cell| (cell, layout.center(cell))),
            ),
            None if command == Command::Next => {
                cells.iter().find(|cell| **cell > current_cell).or(cells.first()).copied()
            }
            None => cells.iter().rfind(|cell| **cell < current_cell).or(cells.last()).copied(),
        };
        self.state.cursor = next.or(self.state.cursor);
    }
}

fn click_cell(game: &mut GameController, cell: CellId, services: &mut Services) {
    if game.rules().config().has_clicks && !game.has_end_message() {
        game.handle_input(Input::Click(cell), services);
    }
}

/// Repeats an active mod action, if that deactivates it and changes nothing visible.
fn cancel_active_action(game: &mut GameController, services: &mut Services) {
    let rules = game.rules();
    let find_cancel_input = |index: usize| {
        let input = Input::Act(rules.config().actions[index].name.clone());
        let mut context = TurnContext::new(game.position().clone());
        rules.with_print_muted(|| turn::play_input(rules, &mut context, &input)).ok()?;
        let is_harmless = context.position.is_visibly_equal(game.position());
        (is_harmless && rules.is_action_active(&mut context, index) == Ok(false)).then_some(input)
    };
    let active_actions = game.view.actions.iter().enumerate().filter(|(_, action)| action.is_active);
    if let Some(input) = active_actions.map(|(index, _)| index).find_map(find_cancel_input) {
        game.handle_input(input, services);
    }
}
