//! The screen that offers to install a mod archive that was dropped on the window.

use std::path::{Path, PathBuf};

use crate::common::Result;
use crate::content::{ModArchive, install_archive};
use crate::model::{Job, Model};
use crate::screens::{Screen, Transition};
use crate::settings::{Command, ConfigEdit, KeyAction};
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{self, AvailableSize, MenuPage, Message};

type Node = ui::Node<Install>;

pub struct InstallScreen {
    archive_path: PathBuf,
    /// Whether a mod with the same name is installed.
    is_already_installed: bool,
    /// Its result is the name of the installed mod.
    install_job: Option<Job<String>>,
}

pub struct Install;

impl InstallScreen {
    /// `archive_path` must be the source of the last selected mod.
    pub fn new(archive_path: &Path, model: &Model) -> Self {
        let name = model.selected_rules().and_then(|rules| rules.infos.last()).map(|info| info.id.as_str());
        Self {
            archive_path: archive_path.to_owned(),
            is_already_installed: model.settings.files().has_mod(name.unwrap_or_default()),
            install_job: None,
        }
    }
}

impl Message for Install {}

impl Screen for InstallScreen {
    type Message = Install;

    fn view(&self, model: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let info = model.selected_rules().and_then(|rules| rules.infos.last()).cloned().unwrap_or_default();
        let (install_label, explanation) = if self.is_already_installed {
            ("Replace mine", "You have a mod of this name. If you replace it, yours moves to the directory `replaced`.")
        } else {
            ("Keep it", "If you keep it, it joins your mods. If not, it is played until you quit.")
        };
        let buttons = [
            widgets::build_button(install_label, ButtonVariant::Primary, Install),
            widgets::build_button("Just play", ButtonVariant::Secondary, KeyAction::Command(Command::Back)),
        ];
        let mut list_items = Vec::from_iter(info.format_byline().map(|byline| widgets::build_note(&byline)));
        list_items.extend([widgets::build_paragraph(&info.description), widgets::build_note(explanation)]);
        list_items.push(widgets::build_grid(buttons.map(|button| button.height(44.0)), 2, 10.0).margin_top(6.0));
        MenuPage::new(available_size, 500.0).build(&info.name, Node::empty(), None, "keep", list_items)
    }

    fn update(&mut self, _: &Install, model: &mut Model) -> Result<Transition> {
        let files = model.settings.files();
        let archive_path = self.archive_path.clone();
        let should_replace = self.is_already_installed;
        self.install_job = Some(model.services.jobs.spawn_uncancellable(move || {
            let archive = ModArchive::read(&files, &archive_path)?;
            install_archive(&files, &archive, should_replace).map(|_| archive.name)
        }));
        Ok(Transition::Consumed)
    }

    fn poll_jobs(&mut self, model: &mut Model) -> Result<Transition> {
        let Some(name) = Job::take_result(&mut self.install_job) else { return Ok(Transition::Consumed) };
        model.apply_edit(ConfigEdit::Mods(vec![name?]), false)?;
        Ok(Transition::CloseAll)
    }
}
