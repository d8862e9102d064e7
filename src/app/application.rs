use std::any::Any;
use std::path::Path;
use std::time::{Duration, Instant};

use accesskit::TreeUpdate;

use super::input_queue::InputQueue;
use super::screen_stack::ScreenStack;
use super::viewport::Viewport;
use super::{AccessibilityAction, Event, PlatformOutput, PointerShape};
use crate::common::{Error, Result};
use crate::content::has_extension;
use crate::engine::{Input, Position};
use crate::input::KeyPress;
use crate::model::{Job, LaunchOptions, MessageCategory, Model, PlatformRequest, TimerKind, WakeCallback};
use crate::render::{Canvas, Fonts, Rect};
use crate::screens::{self, Dismiss, InstallScreen, LoadedReplay, Transition};
use crate::script::{LuaRules, PrintCallback};
use crate::settings::{BoolSetting, Command, KeyAction, WindowConfig};
use crate::ui::{self, Action, EditResult, InteractionState, LayoutTree, NodeId, Scale, TextInput};

/// The distance of one line of the mouse wheel, in layout units.
const SCROLL_PER_LINE: f32 = 48.0;
/// The time that one frame may spend on new text and tiles. The rest is drawn in later frames.
const FRAME_TIME_BUDGET: Duration = Duration::from_millis(40);
/// Bounds one wait for a job, so that the waiting loop checks its condition again.
const JOB_WAIT_TIMEOUT: Duration = Duration::from_secs(1);

pub struct App {
    model: Model,
    screens: ScreenStack,
    viewport: Viewport,
    input_queue: InputQueue,
    has_focus: bool,
    /// Reads a replay file that was dropped on the window.
    replay_job: Option<Job<LoadedReplay>>,
}

impl App {
    /// Never fails, because errors are shown in the window. `echo` receives them too, and everything that mods print.
    pub fn new(options: LaunchOptions, wake: WakeCallback, echo: PrintCallback) -> Self {
        let model = Model::new(options, wake, echo);
        Self {
            viewport: Viewport::new(&model),
            model,
            screens: ScreenStack::new(),
            input_queue: InputQueue::default(),
            has_focus: true,
            replay_job: None,
        }
    }

    /// Handles `event` at once, without waiting for animations. `now` is monotonic, from any origin.
    pub fn handle_event(&mut self, event: Event, now: Duration) {
        self.model.services.now = now;
        if event.is_input() {
            self.input_queue.push(event);
            self.process_queued_input();
        } else {
            self.apply_event(event);
        }
    }

    /// Handles the job results and the timers that are due at `now`.
    pub fn update(&mut self, now: Duration) {
        self.model.services.now = now;
        self.poll_jobs();
        for timer in self.model.services.timers.take_due(now) {
            if timer == TimerKind::Screen {
                let result = self.screens.top_mut().screen.handle_timer(&mut self.model);
                self.show_error(result.err());
            } else {
                self.model.handle_timer(timer);
            }
            self.sync_state();
        }
        self.process_queued_input();
    }

    /// Returns when [`Self::update`] is next due, unless an event or a job result comes first.
    pub fn next_update_time(&self) -> Option<Duration> {
        self.model.services.timers.next_deadline()
    }

    pub fn take_output(&mut self) -> PlatformOutput {
        let pointer = self.viewport.pointer_position;
        let now = self.model.services.now;
        let (tree, interaction, _) = self.ensure_layout();
        let pointer_shape = match pointer.and_then(|point| tree.find_control_at(point, now)) {
            Some(node) if node.text_input().is_some() => PointerShape::Text,
            Some(node) if node.is_pressable() => PointerShape::Hand,
            _ => PointerShape::Arrow,
        };
        let text_input_rect =
            interaction.focused_node(tree).filter(|node| node.text_input().is_some()).map(|node| node.rect);
        let revision = tree.revision;
        PlatformOutput {
            title: self.title(),
            window: self.window_config(),
            pointer_shape,
            volume: self.model.services.volume,
            text_input_rect,
            revision: self.viewport.layout_count() << 32 | revision,
            requests: std::mem::take(&mut self.model.services.requests),
            wake_at: self.next_update_time(),
        }
    }

    pub fn window_config(&self) -> WindowConfig {
        self.model.settings.loaded.window
    }

    pub fn title(&self) -> String {
        self.screens.format_title(&self.model)
    }

    /// Whether the next frame would differ even without an event.
    pub fn is_animating(&self) -> bool {
        self.viewport.renderer.has_deferred_work()
            || self.screens.input_targets().any(|index| self.screens.layers[index].screen.is_animating(&self.model))
    }

    /// Draws the complete frame, however long that takes. Returns the canvas and its damaged regions.
    pub fn draw(&mut self) -> (&Canvas, Vec<Rect>) {
        let mut damage = self.viewport.draw(&mut self.screens, &self.model, None);
        while let Some((image, size)) = self.viewport.renderer.next_image_to_decode() {
            if image.decode_for_size(size).is_err() {
                self.model.rebuild_view();
            }
            self.sync_state();
            damage = self.viewport.draw(&mut self.screens, &self.model, None);
        }
        (self.viewport.renderer.canvas(), damage)
    }

    /// Like [`Self::draw`], but leaves slow work to later frames, so that a window stays responsive.
    pub fn draw_within_budget(&mut self) -> (&Canvas, Vec<Rect>) {
        let damage = self.viewport.draw(&mut self.screens, &self.model, Some(Instant::now() + FRAME_TIME_BUDGET));
        self.viewport.decode_next_image(&mut self.model.services);
        (self.viewport.renderer.canvas(), damage)
    }

    /// Makes the next frame repaint the whole canvas.
    pub fn invalidate_frame(&mut self) {
        self.viewport.renderer.invalidate_frame();
    }

    pub fn build_accessibility_tree(&mut self) -> TreeUpdate {
        let (tree, interaction, _) = self.ensure_layout();
        ui::build_accessibility_tree(tree, interaction)
    }

    pub fn show_replay(&mut self, replay: LoadedReplay) {
        let result = self.open_replay(Ok(replay));
        self.show_error(result.err());
        self.sync_state();
    }

    /// Waits up to `timeout` for the saved game, so that the first frame can show it.
    pub fn wait_for_game(&mut self, timeout: Duration) {
        let deadline = Instant::now() + timeout;
        while self.model.is_loading() && Instant::now() < deadline {
            self.wait_for_job(deadline);
        }
        self.sync_state();
    }

    /// Waits for uncancellable jobs and closes the database. Fails if any move could not be saved.
    pub fn close(&mut self) -> Result<()> {
        // A finished write of the config starts the next one only when it is polled.
        while self.model.services.jobs.blocks_exit()
            || self.model.settings.is_writing()
            || (!self.input_queue.is_empty() && self.model.is_loading())
        {
            self.model.services.now += Duration::from_millis(10);
            self.wait_for_job(Instant::now() + Duration::from_millis(10));
        }
        if let Some(notice) = self.model.services.store.close()? {
            self.model.services.log.echo(&notice);
        }
        Ok(())
    }

    // Screenshots, tests and benchmarks use the following methods to drive the app without a window.

    /// Waits until no job is running and everything is saved.
    pub fn wait_until_idle(&mut self) {
        loop {
            while self.model.services.jobs.is_busy() {
                self.wait_for_job(Instant::now() + JOB_WAIT_TIMEOUT);
            }
            self.model.services.store.flush();
            self.update(self.model.services.now);
            if !self.model.services.jobs.is_busy() {
                return self.sync_state();
            }
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Returns the layout of the topmost screen.
    pub fn tree(&mut self) -> &LayoutTree {
        self.ensure_layout().0
    }

    /// Returns the rules and the position of the open replay, or else of the game.
    pub fn displayed_game(&self) -> Option<(&LuaRules, &Position)> {
        match self.screens.top().screen.displayed_game() {
            Some(game) => Some((game.rules, game.position)),
            None => self.model.game.as_ref().map(|game| (game.rules(), game.position())),
        }
    }

    pub fn errors(&self) -> Vec<&Error> {
        self.model.services.messages.errors().map(|message| &message.error).collect()
    }

    pub fn has_file_errors(&self) -> bool {
        self.model.services.messages.errors().any(|message| message.category == MessageCategory::FileError)
    }

    pub fn has_image_errors(&self) -> bool {
        self.model.services.messages.errors().any(|message| message.category == MessageCategory::ImageError)
    }

    /// Runs `command` as if its key had been pressed.
    pub fn run_command(&mut self, command: Command) {
        self.dispatch_action(&Action::Key(KeyAction::Command(command)));
        self.sync_state();
    }

    pub fn notify(&mut self, text: impl ToString) {
        self.model.services.messages.notify(text);
        self.sync_state();
    }

    /// Reloads as if a file had been saved, and waits until that is done.
    pub fn reload(&mut self) {
        self.model.handle_file_change();
        while self.model.is_reloading() {
            self.wait_for_job(Instant::now() + JOB_WAIT_TIMEOUT);
        }
    }

    /// Plays `input` as if the player had entered it.
    pub fn play_input(&mut self, input: Input) {
        if let Some(game) = &mut self.model.game {
            game.handle_input(input, &mut self.model.services);
        }
        self.sync_state();
    }

    fn process_queued_input(&mut self) {
        loop {
            let is_loading = self.model.is_loading() || self.screens.top().screen.is_loading();
            let Some(event) = self.input_queue.pop(is_loading, &mut self.model.services) else { return };
            self.apply_event(event);
        }
    }

    /// Handles `event`, and then synchronizes all state once. An event that affects only the view returns early.
    fn apply_event(&mut self, event: Event) {
        match event {
            Event::Key(key) => self.handle_key(&key),
            Event::Text(text) => self.edit_focused_input(|input| input.insert_text(&text)),
            Event::Preedit(text) => self.edit_focused_input(|input| input.set_preedit(&text)),
            Event::KeyLabel(physical_key, label) => {
                if self.model.keyboard_layout.record_key(&physical_key, &label) {
                    self.model.services.requests.push(PlatformRequest::ReadKeyboardLayout);
                }
                return;
            }
            Event::KeyboardLayout(layout) => self.model.keyboard_layout = layout,
            Event::PointerMoved(_) | Event::PointerDown | Event::PointerUp => {
                let Some(action) = self.handle_pointer_event(&event) else { return };
                self.dispatch_action(&action);
            }
            Event::PointerLeft => {
                let is_pressed = self.screens.top().interaction.is_pressed();
                self.viewport.pointer_position.take_if(|_| !is_pressed);
                return;
            }
            Event::PointerCancelled => return self.screens.top_mut().interaction.cancel_press(),
            Event::ScrollLines(lines) => {
                return self.handle_scroll(lines * SCROLL_PER_LINE * self.viewport.scale.pixels_per_unit);
            }
            Event::ScrollPixels(pixels) => return self.handle_scroll(pixels),
            Event::Resized(size, scale_factor) => {
                let scale = Scale::new(size, scale_factor);
                if std::mem::replace(&mut self.viewport.scale, scale) == scale {
                    return;
                }
            }
            Event::FocusChanged(has_focus) => {
                self.has_focus = has_focus;
                self.model.services.store.poll_external_changes();
            }
            Event::DarkModeChanged(is_dark) => self.model.set_system_dark(is_dark),
            Event::FileDropped(path) => {
                let result = self.open_dropped_file(&path);
                self.show_error(result.err());
            }
            Event::CopyFinished(Ok(())) => {
                self.screens.layers.iter_mut().for_each(|layer| layer.screen.on_text_copied(&mut self.model));
            }
            Event::CopyFinished(Err(error)) => {
                self.show_error(Some(Error::new(format!("Cannot copy to the clipboard: {error}"))));
            }
            Event::Accessibility(target, action) => self.handle_accessibility_action(target, action),
        }
        self.sync_state();
    }

    fn open_dropped_file(&mut self, path: &Path) -> Result<()> {
        if !self.model.open_file(path)? {
            self.replay_job = Some(LoadedReplay::start_reading_file(path, &mut self.model));
            return Ok(());
        }
        self.screens.close_menus();
        if has_extension(path, &["zip"]) && !self.has_file_errors() {
            let screen = InstallScreen::new(path, &self.model);
            self.screens.open(Box::new(screen), None, &mut self.model);
        }
        Ok(())
    }

    fn handle_key(&mut self, key: &KeyPress) {
        if (self.screens.top().screen.has_text_input() && self.handle_text_input_key(key))
            || self
                .screens
                .input_targets()
                .any(|index| self.screens.layers[index].screen.intercept_key(key, &mut self.model))
        {
            return;
        }
        let has_prompt = self.model.game.as_ref().is_some_and(|game| game.view.prompt.is_some());
        let game_bindings =
            if self.screens.top().screen.shows_game() && !has_prompt { self.model.game_bindings() } else { None };
        match game_bindings.unwrap_or_else(|| self.model.menu_bindings()).find_action(key) {
            Some(KeyAction::Command(command)) if key.is_repeat && !command.is_repeatable() => {}
            Some(KeyAction::ModAction(_)) if key.is_repeat => {}
            Some(key_action @ KeyAction::Command(Command::Select)) => {
                let (tree, interaction, _) = self.ensure_layout();
                let is_in_text_input = interaction.focused_input(tree).is_some();
                match interaction.focused_action(tree).filter(|_| !is_in_text_input) {
                    Some(action) => self.dispatch_action(&action),
                    None => self.dispatch_action(&Action::Key(key_action)),
                }
            }
            Some(key_action) => self.dispatch_action(&Action::Key(key_action)),
            None => self.handle_paging_key(key),
        }
    }

    /// Returns whether a text input consumed the key.
    fn handle_text_input_key(&mut self, key: &KeyPress) -> bool {
        let (tree, interaction, _) = self.ensure_layout();
        let Some(input) = interaction.focused_input(tree) else { return false };
        match input.handle_key(key) {
            EditResult::Edited => {}
            EditResult::Copy(text) => self.model.services.requests.push(PlatformRequest::CopyText(text)),
            EditResult::PasteRequested => self.model.services.requests.push(PlatformRequest::PasteText),
            EditResult::Ignored => {
                // If the input is empty and the game is visible beside it, Enter goes to the game.
                let is_empty = input.is_empty();
                let action = interaction.focused_action(tree);
                let is_for_text_input = !(is_empty && self.screens.top().screen.shows_game());
                match action {
                    Some(action) if key.is_unmodified_key("enter") && !key.is_repeat && is_for_text_input => {
                        self.dispatch_action(&action)
                    }
                    _ => return false,
                }
            }
        }
        true
    }

    fn edit_focused_input(&mut self, edit: impl FnOnce(&TextInput)) {
        let (tree, interaction, _) = self.ensure_layout();
        if let Some(input) = interaction.focused_input(tree) {
            edit(input);
        }
    }

    fn handle_paging_key(&mut self, key: &KeyPress) {
        const MAX_PAGE_COUNT: f32 = 1e6;
        let pages = match key.logical_key.as_deref() {
            Some("pageup") => -1.0,
            Some("pagedown") => 1.0,
            Some("home") => -MAX_PAGE_COUNT,
            Some("end") => MAX_PAGE_COUNT,
            _ => return,
        };
        let (tree, interaction, _) = self.ensure_layout();
        interaction.scroll_pages(tree, pages);
    }

    fn handle_scroll(&mut self, pixels: f32) {
        let pointer = self.viewport.pointer_position;
        let (tree, interaction, _) = self.ensure_layout();
        interaction.scroll_at(tree, pointer, pixels);
    }

    fn handle_pointer_event(&mut self, event: &Event) -> Option<Action> {
        if let Event::PointerMoved(position) = event {
            self.viewport.pointer_position = Some(*position);
        }
        let position = self.viewport.pointer_position?;
        let now = self.model.services.now;
        let (tree, interaction, fonts) = self.ensure_layout();
        match event {
            Event::PointerDown => interaction.handle_pointer_down(tree, fonts, position, now),
            Event::PointerUp => interaction.handle_pointer_up(tree, position, now),
            _ => interaction.handle_pointer_move(tree, fonts, position),
        }
    }

    fn handle_accessibility_action(&mut self, target: NodeId, action: AccessibilityAction) {
        let (tree, interaction, _) = self.ensure_layout();
        match action {
            AccessibilityAction::Press => {
                if let Some(action) = tree.find_action(target) {
                    self.dispatch_action(&action);
                }
            }
            AccessibilityAction::Focus => _ = interaction.focus_node(tree, Some(target)),
            AccessibilityAction::SetText(text) => {
                if let Some(input) = tree.find_node(target).and_then(|node| node.text_input()) {
                    input.set_text(&text);
                }
            }
        }
    }

    /// Handles something that the player has pressed.
    fn dispatch_action(&mut self, action: &Action) {
        let messages = &mut self.model.services.messages;
        let result = match action {
            Action::Message(message) if let Some(dismiss) = message.downcast_ref::<Dismiss>() => {
                return dismiss.apply(messages);
            }
            Action::Message(message) => {
                messages.set(MessageCategory::ActionError, []);
                self.dispatch_to_screens(&**message)
            }
            Action::Key(key_action) => {
                messages.set(MessageCategory::ActionError, []);
                self.handle_key_action(*key_action)
            }
        };
        self.show_error(result.err());
    }

    fn dispatch_to_screens(&mut self, message: &dyn Any) -> Result<()> {
        for index in self.screens.input_targets() {
            match self.screens.layers[index].screen.update_erased(message, &mut self.model)? {
                Transition::Ignored => {}
                transition => return self.apply_transition(transition),
            }
        }
        Ok(())
    }

    fn handle_key_action(&mut self, key_action: KeyAction) -> Result<()> {
        for index in self.screens.input_targets() {
            match self.screens.layers[index].screen.handle_key_action(key_action, &mut self.model)? {
                Transition::Ignored => {}
                transition => {
                    // The key went to the game, so no button should keep the focus.
                    if index == 0 {
                        self.screens.top_mut().interaction.clear_focus();
                    }
                    return self.apply_transition(transition);
                }
            }
        }
        if let KeyAction::Command(command) = key_action { self.handle_global_command(command) } else { Ok(()) }
    }

    /// Handles a command that no screen has consumed.
    fn handle_global_command(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Quit => self.model.services.requests.push(PlatformRequest::Quit),
            Command::Fullscreen => self.model.toggle_setting(BoolSetting::Fullscreen)?,
            Command::Sound => self.model.toggle_setting(BoolSetting::Sound)?,
            Command::Search => {
                self.screens.toggle(Command::Picker, &mut self.model);
                self.handle_key_action(command.into())?;
            }
            Command::Export => self.model.export_replay()?,
            Command::Back if self.screens.layers.len() > 1 => self.screens.close(),
            Command::Back => {
                self.screens.top_mut().interaction.clear_focus();
                self.model.services.messages.dismiss_errors();
                self.model.services.messages.dismiss_notice();
            }
            Command::Next | Command::Previous => {
                let (tree, interaction, _) = self.ensure_layout();
                interaction.focus_next(tree, command == Command::Next);
            }
            Command::Select if !self.screens.top().screen.shows_game() => self.move_focus([0.0, 1.0]),
            _ => match command.direction_vector() {
                Some(direction) => self.move_focus(direction),
                None => self.screens.toggle(command, &mut self.model),
            },
        }
        Ok(())
    }

    fn move_focus(&mut self, direction: [f32; 2]) {
        // An arrow that was meant as a move must not take the focus from a prompt to New Game.
        let stays_in_list = self.screens.top().screen.shows_game();
        let (tree, interaction, _) = self.ensure_layout();
        if interaction.focus_in_direction(tree, direction, stays_in_list) {
            return;
        }
        match direction {
            [x, 0.0] => {
                let top = self.screens.top_mut();
                if top.screen.switch_tab(x > 0.0) {
                    top.interaction.clear_focus();
                }
            }
            // A page with no control in that direction scrolls instead.
            [_, y] => _ = interaction.scroll_pages(tree, y / 4.0),
        }
    }

    fn apply_transition(&mut self, transition: Transition) -> Result<()> {
        match transition {
            Transition::Consumed | Transition::Ignored => {}
            Transition::Focus(id) => {
                self.viewport.invalidate_layout();
                let (tree, interaction, _) = self.ensure_layout();
                interaction.focus_node(tree, Some(id));
            }
            Transition::Close => self.screens.close(),
            Transition::CloseAll => self.screens.close_menus(),
            Transition::Open(screen) => self.screens.open(screen, None, &mut self.model),
            Transition::Forward(key_action) => {
                self.screens.close();
                self.viewport.invalidate_layout();
                self.handle_key_action(key_action)?;
            }
        }
        Ok(())
    }

    fn open_replay(&mut self, replay: Result<LoadedReplay>) -> Result<()> {
        let transition = screens::open_replay_screen(replay?, &mut self.model.services)?;
        self.apply_transition(transition)
    }

    fn wait_for_job(&mut self, deadline: Instant) {
        self.model.services.jobs.wait(deadline);
        self.poll_jobs();
        self.process_queued_input();
    }

    /// Lets the model and each screen handle the results of their jobs, if there are any.
    fn poll_jobs(&mut self) {
        if !self.model.services.jobs.take_notifications() {
            return;
        }
        self.model.poll_jobs();
        if let Some(replay) = Job::take_result(&mut self.replay_job) {
            let result = self.open_replay(replay);
            self.show_error(result.err());
        }
        for index in (0..self.screens.layers.len()).rev() {
            // A screen above may have closed this one.
            let Some(layer) = self.screens.layers.get_mut(index) else { continue };
            let result =
                layer.screen.poll_jobs(&mut self.model).and_then(|transition| self.apply_transition(transition));
            self.show_error(result.err());
        }
        self.sync_state();
    }

    fn show_error(&mut self, error: Option<Error>) {
        if error.is_some() {
            self.model.services.messages.set(MessageCategory::ActionError, error);
        }
    }

    /// Saves, and updates the screens, the messages and the timers. It runs once after each event.
    fn sync_state(&mut self) {
        self.viewport.invalidate_layout();
        self.model.flush();
        if std::mem::take(&mut self.model.needs_screen_refresh) {
            for layer in &mut self.screens.layers {
                layer.screen.refresh(&mut self.model);
            }
        }
        let top = &self.screens.top().screen;
        let errors = match (top.displayed_game(), &self.model.game) {
            (Some(game), _) => vec![game.error.cloned()],
            (None, Some(game)) => vec![game.error.clone(), game.view.error.clone()],
            (None, None) => Vec::new(),
        };
        self.model.services.messages.set(MessageCategory::GameError, errors.into_iter().flatten());
        self.model.services.timers.set(TimerKind::Screen, top.timer_deadline());
        let is_game_visible = top.shows_game() && !self.screens.layers.iter().any(|layer| layer.screen.pauses_clock());
        self.model.update_timers(is_game_visible, self.has_focus);
    }

    fn ensure_layout(&mut self) -> (&mut LayoutTree, &mut InteractionState, &mut Fonts) {
        self.viewport.ensure_layout(&mut self.screens, &self.model)
    }
}

impl Drop for App {
    fn drop(&mut self) {
        // A caller that needs the error has already called `close`.
        _ = self.close();
    }
}
