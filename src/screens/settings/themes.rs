//! The settings tab that previews each theme on the current game.

use std::sync::Arc;

use crate::common::{Error, Result};
use crate::model::{Job, ModPreview, Model};
use crate::screens::components::build_theme_card;
use crate::settings::{Command, KeyAction, Theme};
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{MenuPage, Message, Node};

#[derive(Default)]
pub struct ThemesTab {
    themes: Vec<ThemeEntry>,
    preview: Option<Arc<ModPreview>>,
    load_job: Option<Job<ThemesTabData>>,
}

/// The name of a theme, the theme, and its first load error.
type ThemeEntry = (String, Arc<Theme>, Option<Error>);

enum ThemesTabData {
    Themes(Vec<ThemeEntry>),
    Preview(Option<Arc<ModPreview>>),
}

impl ThemesTab {
    pub fn view<M: Message>(&self, model: &Model, page: &MenuPage, on_select: fn(String) -> M) -> Vec<Node<M>> {
        let build_card = |(name, theme, error): &ThemeEntry| {
            let card = build_theme_card(
                name,
                theme,
                error.as_ref(),
                self.preview.as_ref(),
                model.services.theme.name == *name,
            );
            card.on_press(on_select(name.clone()))
        };
        vec![
            widgets::build_grid(
                self.themes.iter().map(build_card),
                widgets::count_columns(page.content_width, 145.0),
                10.0,
            ),
            widgets::build_button(
                "Show all of this theme",
                ButtonVariant::Secondary,
                KeyAction::Command(Command::Sheet),
            ),
        ]
    }

    pub fn select_theme(&self, name: &str, model: &mut Model) -> Result<()> {
        match self.themes.iter().find(|(other, ..)| other == name) {
            Some((.., Some(error))) => Err(error.clone()),
            _ => model.select_theme(name.to_owned()),
        }
    }

    pub fn poll_job(&mut self) -> Result<()> {
        while let Some(update) = Job::take_next(&mut self.load_job)? {
            match update {
                ThemesTabData::Themes(themes) => self.themes = themes,
                ThemesTabData::Preview(preview) => self.preview = preview,
            }
        }
        Ok(())
    }

    pub fn refresh(&mut self, model: &mut Model) {
        let files = model.settings.files();
        let settings = model.settings.loaded.clone();
        let current_stack = model.selected_rules().map(|rules| rules.stack.clone());
        self.load_job = Some(model.services.jobs.spawn(move |sender| {
            let load_entry = |name: String| {
                let (theme, errors) = settings.load_theme(&files, &name);
                (name, Arc::new(theme), errors.into_iter().next())
            };
            sender.send(ThemesTabData::Themes(files.list_theme_names().into_iter().map(load_entry).collect()));
            Ok(ThemesTabData::Preview(current_stack.and_then(|stack| ModPreview::from_stack(stack).ok()).map(Arc::new)))
        }));
    }

    pub fn is_loading(&self) -> bool {
        self.load_job.is_some() && self.themes.is_empty()
    }
}
