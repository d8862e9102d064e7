use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::reload::Reload;
use super::settings_manager::SettingsManager;
use super::stack_switch::PendingStackSwitch;
use super::{DeleteRequest, GameController, Job, MessageCategory, Services, TimerKind, WakeCallback};
use crate::bail;
use crate::common::date::WallClock;
use crate::common::{Date, Error, ModStack, Result, describe_unsupported_image};
use crate::content::{ContentLoader, FileWatcher, THEME_EXTENSIONS, has_extension, is_archive, is_lua_file};
use crate::engine::{Input, Rules, StartParameters, TurnContext};
use crate::input::KeyboardLayout;
use crate::media::{IMAGE_EXTENSIONS, Image, SoundKind};
use crate::script::{LuaRules, PrintCallback};
use crate::session::{GameSnapshot, StackKey};
use crate::settings::{Bindings, BoolSetting, ConfigEdit, Overrides, create_image_theme};
use crate::store::StoreEvent;

#[derive(Clone, Default)]
pub struct LaunchOptions {
    pub config_directory: PathBuf,
    /// If `None`, nothing is saved.
    pub data_directory: Option<PathBuf>,
    pub overrides: Overrides,
    pub seed: Option<u64>,
    pub board: Option<String>,
    /// Whether files are reloaded when they change, and edits are written to the config file.
    pub hot_reload: bool,
    pub clock: WallClock,
}

pub struct Model {
    pub services: Services,
    pub settings: SettingsManager,
    /// `None` until the selected mods have loaded once.
    pub game: Option<GameController>,
    pub keyboard_layout: KeyboardLayout,
    /// Set when files, the theme or the rules have changed.
    pub needs_screen_refresh: bool,
    launch_options: LaunchOptions,
    pending_switch: Option<PendingStackSwitch>,
    /// The replay to continue from, once its mods are loaded.
    pending_takeover: Option<(StartParameters, Vec<Input>)>,
    watcher: Option<FileWatcher>,
    file_events: Job<()>,
    /// Whether the watcher has reported a change since the last reload finished.
    has_file_changes: bool,
    reload_job: Option<Job<Reload>>,
    deletion_jobs: Vec<Job<()>>,
    /// The warnings of the last reload, so that each is shown only once.
    file_warnings: BTreeSet<String>,
}

impl LaunchOptions {
    /// Returns the start that `--seed` and `--board` request, or `None` if neither is given.
    pub fn build_start_parameters(&self, rules: &LuaRules) -> Result<Option<StartParameters>> {
        let Some(text) = &self.board else { return Ok(self.seed.map(StartParameters::from_seed)) };
        let parameters = self.seed.map_or_else(StartParameters::random, StartParameters::from_seed).with_board(text);
        match parameters.start_game(rules, &mut TurnContext::default()) {
            Err(error) if error.location.is_none() => Err(Error::new(format!("--board: {}", error.format_message()))),
            started => started.map(|_| Some(parameters)),
        }
    }
}

impl Model {
    /// Never fails, because errors become messages. `echo` receives them too, and everything that mods print.
    pub fn new(options: LaunchOptions, wake: WakeCallback, echo: PrintCallback) -> Self {
        let files = ContentLoader::new(&options.config_directory);
        let (settings, errors) = SettingsManager::load(&files, options.overrides.clone());
        let services =
            Services::new(options.data_directory.as_deref(), options.clock.clone(), settings.theme(), wake, echo);
        let (file_events, sender) = services.jobs.subscribe();
        let watcher = options.hot_reload.then(|| FileWatcher::new(move || sender.send(())));
        let keyboard_layout = KeyboardLayout::default();
        let mut model = Self {
            services,
            settings,
            game: None,
            keyboard_layout,
            needs_screen_refresh: false,
            launch_options: options,
            pending_switch: None,
            pending_takeover: None,
            watcher,
            file_events,
            has_file_changes: false,
            reload_job: None,
            deletion_jobs: Vec::new(),
            file_warnings: BTreeSet::new(),
        };
        let stack = model.settings.loaded.load_mod_stack(&files, model.settings.overrides());
        model.apply_loaded_content(&files, stack, errors);
        model
    }

    pub fn game_bindings(&self) -> Option<Bindings<'_>> {
        let config = self.game.as_ref()?.rules().config();
        Some(Bindings::for_game(&self.settings.loaded.keymap, &self.keyboard_layout, config))
    }

    pub fn menu_bindings(&self) -> Bindings<'_> {
        Bindings::for_menus(&self.settings.loaded.keymap, &self.keyboard_layout)
    }

    /// Whether the result of the last action is still being read from the database.
    pub fn is_loading(&self) -> bool {
        self.pending_switch.is_some() || self.game.as_ref().is_some_and(GameController::is_loading)
    }

    pub fn handle_file_change(&mut self) {
        self.has_file_changes = true;
        self.start_reload();
    }

    /// Reads the files on another thread. The settings and the mods are each replaced only if they are valid.
    fn start_reload(&mut self) {
        let (files, layers) = (self.settings.files(), self.settings.prepare_reload());
        self.reload_job = Some(self.services.jobs.spawn(move |_| Ok(Reload::read(files, layers))));
    }

    pub fn is_reloading(&self) -> bool {
        self.reload_job.is_some()
    }

    /// Like [`Self::start_reload`], for an action whose result the caller needs at once.
    fn reload_now(&mut self) {
        self.reload_job = None;
        self.needs_screen_refresh = true;
        self.finish_reload(Reload::read(self.settings.files(), self.settings.prepare_reload()));
    }

    fn finish_reload(&mut self, Reload { settings, errors, stack, files, read_back_count }: Reload) {
        self.settings.finish_reload(settings, read_back_count);
        self.apply_loaded_content(&files, stack, errors);
    }

    /// Applies a change that the player made in the window. If the mods fail to load with it, nothing changes.
    ///
    /// An edit that includes part of a command-line flag must be `is_session_only`, and is not written to the config.
    pub fn apply_edit(&mut self, edit: ConfigEdit, is_session_only: bool) -> Result<()> {
        let files = self.settings.files();
        let mut overrides = self.settings.overrides().clone();
        overrides.apply(&edit);
        if matches!(edit, ConfigEdit::Mods(_) | ConfigEdit::Size(_) | ConfigEdit::Option { .. }) {
            self.load_mods(self.settings.loaded.load_mod_stack(&files, &overrides)?)?;
        } else {
            self.settings.loaded.reload(&files, &overrides);
        }
        if self.launch_options.hot_reload && !is_session_only {
            self.settings.queue_edit(edit, &mut self.services);
        } else {
            self.settings.edit_command_line(|command_line| command_line.apply(&edit));
        }
        self.apply_settings();
        self.needs_screen_refresh = true;
        // The files that the edit has brought in must be watched, and errors in those it has replaced must go.
        self.start_reload();
        Ok(())
    }

    /// Uses a mod or a theme for this run, or creates a theme from a directory of images.
    /// Returns false for any other kind of file.
    pub fn open_file(&mut self, path: &Path) -> Result<bool> {
        let argument = path.display().to_string();
        let files = self.settings.files();
        if files.find_main_file(path).is_none() && !files.list_images(path)?.is_empty() {
            let name = create_image_theme(&files, path, &self.services.theme.source)?;
            self.select_theme(name.clone())?;
            self.services.messages.notify(format!("Your pictures are now the theme `{name}`."));
            return Ok(true);
        }
        if is_lua_file(path) || is_archive(path) || path.is_dir() {
            self.settings.edit_command_line(|command_line| command_line.select_mods(vec![argument]));
        } else if has_extension(path, &THEME_EXTENSIONS) {
            self.settings.edit_command_line(|command_line| command_line.theme = Some(argument));
        } else if has_extension(path, &IMAGE_EXTENSIONS) {
            bail!("To put pictures on the tiles, drop the directory that holds them.");
        } else if let Some(reason) = describe_unsupported_image(path) {
            bail!("cannot use `{argument}`: {reason}");
        } else {
            return Ok(false);
        }
        self.reload_now();
        Ok(true)
    }

    pub fn toggle_setting(&mut self, setting: BoolSetting) -> Result<()> {
        self.apply_edit(ConfigEdit::Bool(setting, !self.settings.is_enabled(setting)), false)?;
        if setting == BoolSetting::Sound {
            self.services.play_sound(SoundKind::Merge);
        }
        Ok(())
    }

    /// If the config has a light and a dark theme, this replaces only the current one.
    pub fn select_theme(&mut self, name: String) -> Result<()> {
        let is_dark = self.settings.is_system_dark;
        let follows_system = self.settings.loaded.follows_system_theme();
        self.apply_edit(
            if follows_system { ConfigEdit::SystemTheme { is_dark, name } } else { ConfigEdit::Theme(name) },
            false,
        )
    }

    /// The daily game is not written to the config, so the next start returns to the configured game.
    pub fn start_daily_game(&mut self, day: Date) {
        self.settings.edit_command_line(|command_line| command_line.daily_date = Some(day));
        self.reload_now();
    }

    pub fn set_system_dark(&mut self, is_dark: bool) {
        self.settings.is_system_dark = is_dark;
        self.apply_theme();
    }

    /// Starts a game at the position that `inputs` lead to. `requested` are the overrides that load `replay_rules`.
    pub fn continue_from_replay(
        &mut self,
        replay_rules: &LuaRules,
        requested: &Overrides,
        parameters: StartParameters,
        inputs: Vec<Input>,
    ) -> Result<()> {
        let key = StackKey::from_mods(replay_rules);
        let has_replay_stack = |model: &Self| {
            model.selected_rules().is_some_and(|rules| key.matches(&StackKey::from_mods(rules).to_json()))
        };
        if !has_replay_stack(self) {
            let replace_game = |overrides: &mut Overrides| {
                let Overrides { daily_date, mods, option_overrides, size, .. } = requested.clone();
                *overrides = Overrides {
                    daily_date,
                    mods,
                    option_overrides,
                    size,
                    is_size_required: false,
                    ..overrides.clone()
                };
            };
            let mut overrides = self.settings.overrides().clone();
            replace_game(&mut overrides);
            self.load_mods(self.settings.loaded.load_mod_stack(&self.settings.files(), &overrides)?)?;
            self.settings.edit_command_line(replace_game);
            self.start_reload();
        }
        if !has_replay_stack(self) {
            return Err(Error::new("The mods have changed since this replay was opened."));
        }
        self.pending_takeover = Some((parameters, inputs));
        self.start_pending_takeover();
        Ok(())
    }

    /// Exports the current game up to its current step.
    pub fn export_replay(&mut self) -> Result<()> {
        let Some(game) = &self.game else { return Ok(()) };
        let snapshot = GameSnapshot::from_session(&self.services.store, game.session());
        self.services.export_replay(game.rules().stack.clone(), move |rules| Ok(snapshot.replay_inputs(rules)?.into()))
    }

    pub fn delete_games(&mut self, DeleteRequest { ids, is_whole_history }: DeleteRequest) -> Result<()> {
        if let Some(game) = &mut self.game {
            game.detach_games(&ids, &mut self.services)?;
        }
        let store = self.services.store.clone();
        self.deletion_jobs
            .push(self.services.jobs.spawn_uncancellable(move || store.delete_games(ids, !is_whole_history)));
        Ok(())
    }

    /// Saves whatever the last event has changed.
    pub fn flush(&mut self) {
        if let Some(game) = &mut self.game {
            game.flush(&mut self.services);
        }
    }

    /// Handles the results of all jobs that do not belong to a screen.
    pub fn poll_jobs(&mut self) {
        while let Some(Ok(event)) = self.services.store_events.poll() {
            self.handle_store_event(event);
        }
        self.settings.poll_write_job(&mut self.services);
        match Job::take_result(&mut self.reload_job) {
            Some(Ok(reload)) => self.finish_reload(reload),
            Some(Err(error)) => self.services.messages.set(MessageCategory::FileError, [error]),
            None => {}
        }
        if std::iter::from_fn(|| self.file_events.poll()).count() > 0 {
            self.handle_file_change();
        }
        if let Some(lookup) = self.pending_switch.as_ref().and_then(PendingStackSwitch::poll)
            && let Some(switch) = self.pending_switch.take()
        {
            self.game = Some(switch.finish(lookup, &mut self.services));
            self.needs_screen_refresh = true;
            self.start_pending_takeover();
        }
        for result in Job::take_results(&mut self.deletion_jobs) {
            self.services.messages.set(MessageCategory::ActionError, result.err());
            self.needs_screen_refresh = true;
            self.game.iter_mut().for_each(GameController::handle_deletion);
        }
        for result in Job::take_results(&mut self.services.export_jobs) {
            match result {
                Ok(path) => self.services.messages.notify(format!("The replay is saved as {}", path.display())),
                Err(error) => self.services.messages.set(MessageCategory::ActionError, [error]),
            }
        }
        // An image keeps its error, for the theme or the tile that uses it.
        if let Some(Err(_)) = Job::take_result(&mut self.services.decode_job) {
            self.rebuild_view();
        }
        if let Some(game) = &mut self.game {
            game.poll_jobs(&mut self.services);
        }
    }

    /// The app calls this after each event.
    pub fn update_timers(&mut self, is_game_visible: bool, has_focus: bool) {
        if let Some(game) = &mut self.game {
            game.update_timers(is_game_visible && self.pending_switch.is_none(), has_focus, &mut self.services);
        }
        let notice = self.services.messages.schedule_notice_expiry(self.services.now);
        self.services.timers.set(TimerKind::Notice, notice);
    }

    pub fn handle_timer(&mut self, timer: TimerKind) {
        match (timer, &mut self.game) {
            (TimerKind::Notice, _) => self.services.messages.dismiss_notice(),
            (TimerKind::Tick | TimerKind::Autoplay, Some(game)) => game.handle_timer(timer, &mut self.services),
            _ => {}
        }
    }

    /// Returns the rules of the pending stack, or else of the current game.
    pub fn selected_rules(&self) -> Option<&LuaRules> {
        self.pending_switch.as_ref().map(|switch| &*switch.rules).or(self.game.as_ref().map(GameController::rules))
    }

    fn handle_store_event(&mut self, event: StoreEvent) {
        let messages = &mut self.services.messages;
        match event {
            StoreEvent::Notice(text) => messages.notify(text),
            StoreEvent::WriteFailure(Some(reason)) => messages.set(MessageCategory::SaveFailure, [Error::new(reason)]),
            StoreEvent::WriteFailure(None) => {
                messages.set(MessageCategory::SaveFailure, []);
                messages.notify("Saving works again, and nothing was lost.");
            }
            StoreEvent::ChangedExternally => {
                if let Some(game) = &mut self.game {
                    game.handle_external_change(&mut self.services);
                }
            }
        }
    }

    fn apply_settings(&mut self) {
        self.apply_theme();
        self.services.volume = self.settings.is_enabled(BoolSetting::Sound).then(|| self.settings.volume() / 100.0);
    }

    fn apply_loaded_content(&mut self, files: &ContentLoader, stack: Result<ModStack>, mut errors: Vec<Error>) {
        self.apply_settings();
        errors.extend(stack.and_then(|stack| self.load_mods(stack)).err());
        self.services.messages.set(MessageCategory::FileError, errors);
        let previous_warnings = std::mem::replace(&mut self.file_warnings, files.get_warnings());
        self.file_warnings.difference(&previous_warnings).for_each(|warning| self.services.messages.notify(warning));
        // A new theme or new rules request a refresh themselves. Screens also list files that are not in use.
        self.needs_screen_refresh |= std::mem::take(&mut self.has_file_changes);
        match self.watcher.as_mut().map(|watcher| watcher.watch(&files.get_accessed_paths())) {
            // A file that was not watched yet may have changed since it was read.
            Some(Ok(true)) => self.handle_file_change(),
            Some(Err(error)) => self.services.messages.notify(error),
            _ => {}
        }
    }

    fn apply_theme(&mut self) {
        let theme = self.settings.theme();
        if theme != self.services.theme {
            self.services.theme = theme;
            self.rebuild_view();
        }
    }

    pub fn rebuild_view(&mut self) {
        if let Some(game) = &mut self.game {
            game.rebuild_view(&mut self.services);
        }
        self.services
            .messages
            .set(MessageCategory::ImageError, self.services.theme.all_images().filter_map(Image::decode_error));
        self.needs_screen_refresh = true;
    }

    /// On an error, the current game continues unchanged.
    fn load_mods(&mut self, stack: ModStack) -> Result<()> {
        if self.selected_rules().is_some_and(|rules| rules.stack.has_same_rules(&stack)) {
            return Ok(());
        }
        let rules = LuaRules::load(stack, self.services.log.create_print_callback())?;
        for warning in rules.warnings() {
            self.services.messages.notify(format!("Note that {warning}."));
        }
        match &mut self.game {
            Some(game) if StackKey::from_mods(&rules).matches(&game.session().record().stack_key) => {
                game.replace_rules(rules, &mut self.services)?;
                self.pending_switch = None;
            }
            _ => {
                let parameters =
                    if self.game.is_none() { self.launch_options.build_start_parameters(&rules)? } else { None };
                self.pending_switch = Some(PendingStackSwitch::start(rules, parameters, &mut self.services)?);
            }
        }
        self.pending_takeover = None;
        self.needs_screen_refresh = true;
        Ok(())
    }

    fn start_pending_takeover(&mut self) {
        if self.pending_switch.is_none()
            && let Some(game) = &mut self.game
            && let Some((parameters, inputs)) = self.pending_takeover.take()
        {
            game.continue_from_replay(parameters, inputs, &mut self.services);
        }
    }
}
