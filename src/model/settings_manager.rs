//! The settings of this run, in three layers: the config file, the command line, and edits on their way to the file.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Job, Services};
use crate::common::Error;
use crate::content::ContentLoader;
use crate::settings::{BoolSetting, ConfigEdit, Overrides, Settings, Theme, write_config_edit};

pub struct SettingsManager {
    pub config_directory: PathBuf,
    pub loaded: Settings,
    pub is_system_dark: bool,
    /// The flags, and the choices that last for this run only.
    command_line: Overrides,
    /// Edits that `loaded` has not read back from the file yet, oldest first.
    pending_edits: VecDeque<ConfigEdit>,
    /// How many of `pending_edits` are in the file. The one after them is being written.
    written_count: usize,
    write_job: Option<Job<()>>,
    /// `command_line` with `pending_edits` applied.
    overrides: Overrides,
}

impl SettingsManager {
    pub fn load(files: &ContentLoader, overrides: Overrides) -> (Self, Vec<Error>) {
        let (settings, errors) = Settings::load(files, &overrides);
        let manager = Self {
            config_directory: files.config_directory.clone(),
            loaded: settings,
            is_system_dark: false,
            command_line: overrides.clone(),
            pending_edits: VecDeque::new(),
            written_count: 0,
            write_job: None,
            overrides,
        };
        (manager, errors)
    }

    /// Returns everything that takes precedence over the config file.
    pub fn overrides(&self) -> &Overrides {
        &self.overrides
    }

    pub fn files(&self) -> ContentLoader {
        ContentLoader::new(&self.config_directory)
    }

    pub fn theme(&self) -> Arc<Theme> {
        let theme = if self.is_system_dark { &self.loaded.dark_theme } else { &self.loaded.light_theme };
        if self.is_enabled(BoolSetting::ReduceMotion) { theme.with_reduced_motion().into() } else { theme.clone() }
    }

    pub fn is_enabled(&self, setting: BoolSetting) -> bool {
        self.loaded.is_enabled(setting, &self.overrides)
    }

    /// Returns the volume from 0 to 100, even while the sound is off.
    pub fn volume(&self) -> f32 {
        self.loaded.volume(&self.overrides)
    }

    /// Returns each selected mod as a name or an absolute path.
    pub fn selected_mods(&self) -> Vec<String> {
        self.loaded.resolve_selected_mods(&self.files(), &self.overrides)
    }

    /// Whether a flag selected the mods. An edit that is based on them must not be written to the config.
    pub fn has_mods_from_flag(&self) -> bool {
        self.command_line.mods.is_some()
    }

    pub fn has_size_from_flag(&self) -> bool {
        self.command_line.size.is_some()
    }

    pub fn is_writing(&self) -> bool {
        self.write_job.is_some()
    }

    /// Changes the settings for this run only.
    pub(super) fn edit_command_line(&mut self, edit: impl FnOnce(&mut Overrides)) {
        edit(&mut self.command_line);
        self.overrides = self.merge_layers(0);
    }

    /// Applies `edit` at once, and writes it to the config file after the earlier ones.
    pub(super) fn queue_edit(&mut self, edit: ConfigEdit, services: &mut Services) {
        self.pending_edits.push_back(edit.clone());
        // Applying it first also ends what it is incompatible with, such as a daily game.
        self.edit_command_line(|command_line| {
            command_line.apply(&edit);
            command_line.clear_override(&edit);
        });
        self.start_next_write(services);
    }

    pub(super) fn poll_write_job(&mut self, services: &mut Services) {
        match Job::take_result(&mut self.write_job) {
            None => return,
            Some(Ok(())) => self.written_count += 1,
            Some(Err(error)) => {
                services.messages.notify(format!("This choice lasts for this run only: {error}."));
                let edit = self.pending_edits.remove(self.written_count).expect("it was being written");
                let day = self.command_line.daily_date;
                self.edit_command_line(|command_line| {
                    command_line.apply(&edit);
                    command_line.daily_date = day;
                });
            }
        }
        self.start_next_write(services);
    }

    /// Returns the settings and the overrides for a reload that starts now, and how many edits that will read back.
    pub(super) fn prepare_reload(&self) -> (Settings, Overrides, usize) {
        (self.loaded.clone(), self.merge_layers(self.written_count), self.written_count)
    }

    /// Once the file has an edit, that must not override a later change to the file.
    pub(super) fn finish_reload(&mut self, settings: Settings, read_back_count: usize) {
        self.loaded = settings;
        self.pending_edits.drain(..read_back_count);
        self.written_count -= read_back_count;
        self.overrides = self.merge_layers(0);
    }

    fn merge_layers(&self, skipped_edit_count: usize) -> Overrides {
        let mut overrides = self.command_line.clone();
        self.pending_edits.iter().skip(skipped_edit_count).for_each(|edit| overrides.apply(edit));
        // An edit clears what it overrides from the command line, so whatever is there now was set after it.
        let Overrides { daily_date, mods, size, theme, .. } = self.command_line.clone();
        Overrides {
            daily_date,
            mods: mods.or(overrides.mods),
            size: size.or(overrides.size),
            theme: theme.or(overrides.theme),
            ..overrides
        }
    }

    fn start_next_write(&mut self, services: &mut Services) {
        if let (None, Some(edit)) = (&self.write_job, self.pending_edits.get(self.written_count).cloned()) {
            let files = self.files();
            self.write_job = Some(services.jobs.spawn_uncancellable(move || write_config_edit(&files, &edit)));
        }
    }
}
