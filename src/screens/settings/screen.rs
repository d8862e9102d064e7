//! The settings screen and its General tab. Each change is written to the config file.

use super::keys::{KeysTab, RebindAction};
use super::themes::ThemesTab;
use crate::common::Result;
use crate::input::KeyPress;
use crate::media::{ColorRole, SoundKind};
use crate::model::{MessageCategory, Model, PlatformRequest};
use crate::screens::{Screen, Transition};
use crate::settings::{BoolSetting, ConfigEdit};
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{self, AccessibilityRole, AvailableSize, MenuPage, Message, Tab, TextStyle};

const VOLUME_STEP: u8 = 10;

type Node = ui::Node<SettingsMessage>;

#[derive(Default)]
pub struct SettingsScreen {
    tab: SettingsTab,
    themes: ThemesTab,
    keys: KeysTab,
}

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumIter)]
pub enum SettingsTab {
    #[default]
    General,
    Themes,
    Keys,
}

impl Tab for SettingsTab {}

pub enum SettingsMessage {
    ShowTab(SettingsTab),
    Toggle(BoolSetting),
    SetVolume(u8),
    SelectTheme(String),
    Rebind(RebindAction),
}

impl SettingsScreen {
    pub fn new(model: &mut Model) -> Self {
        model.services.requests.push(PlatformRequest::ReadKeyboardLayout);
        let mut screen = Self::default();
        screen.refresh(model);
        screen
    }
}

impl Message for SettingsMessage {}

impl Screen for SettingsScreen {
    type Message = SettingsMessage;

    fn view(&self, model: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let page = MenuPage::new(available_size, 760.0);
        let list_items = match self.tab {
            SettingsTab::General => build_general_tab(model),
            SettingsTab::Themes => self.themes.view(model, &page, SettingsMessage::SelectTheme),
            SettingsTab::Keys => self.keys.view(model, &page, SettingsMessage::Rebind),
        };
        page.build(
            "Settings",
            Node::empty(),
            Some(page.build_tabs(self.tab, SettingsMessage::ShowTab)),
            &self.tab.to_string(),
            list_items,
        )
    }

    fn update(&mut self, message: &SettingsMessage, model: &mut Model) -> Result<Transition> {
        match message {
            SettingsMessage::ShowTab(tab) => {
                self.tab = *tab;
                self.keys.capturing_slot = None;
            }
            SettingsMessage::Toggle(setting) => model.toggle_setting(*setting)?,
            SettingsMessage::SetVolume(volume) => {
                model.apply_edit(ConfigEdit::Volume(*volume), false)?;
                model.services.play_sound(SoundKind::Merge);
                model.services.announce(format!("Volume {volume}%"));
            }
            SettingsMessage::SelectTheme(name) => self.themes.select_theme(name, model)?,
            SettingsMessage::Rebind(action) => self.keys.update(action, model)?,
        }
        Ok(Transition::Consumed)
    }

    fn poll_jobs(&mut self, _: &mut Model) -> Result<Transition> {
        self.themes.poll_job().map(|()| Transition::Consumed)
    }

    fn intercept_key(&mut self, key: &KeyPress, model: &mut Model) -> bool {
        let is_capturing = self.keys.capturing_slot.is_some();
        if let Err(error) = self.keys.capture_key(key, model) {
            model.services.messages.set(MessageCategory::ActionError, [error]);
        }
        is_capturing
    }

    fn switch_tab(&mut self, is_next: bool) -> bool {
        self.tab = self.tab.adjacent(is_next);
        true
    }

    fn refresh(&mut self, model: &mut Model) {
        self.themes.refresh(model);
    }

    fn is_loading(&self) -> bool {
        self.tab == SettingsTab::Themes && self.themes.is_loading()
    }
}

fn build_general_tab(model: &Model) -> Vec<Node> {
    let build_switch_row = |setting: BoolSetting, name: &str, description: &str| {
        let is_on = model.settings.is_enabled(setting);
        let row = build_setting_row(name, description, widgets::build_switch(is_on)).hover_fill(ColorRole::PanelHover);
        row.with_role(AccessibilityRole::Switch, name)
            .with_description(description)
            .checked(is_on)
            .on_press(SettingsMessage::Toggle(setting))
    };
    let config_path = model.settings.files().config_path();
    vec![
        build_switch_row(BoolSetting::Sound, "Sound", "Soft sounds for moves, merges and endings."),
        build_setting_row("Volume", "", build_volume_control(model.settings.volume().round() as u8)),
        build_switch_row(
            BoolSetting::ReduceMotion,
            "Reduce motion",
            "Tiles jump to their places, and nothing shakes or flies.",
        ),
        build_switch_row(BoolSetting::MovesAndTime, "Moves and time", "Shown under the score."),
        build_switch_row(BoolSetting::Fullscreen, "Full screen", ""),
        widgets::build_note(&format!("These and more are kept in {}", config_path.display())).margin_top(4.0),
    ]
}

fn build_setting_row(name: &str, description: &str, control: Node) -> Node {
    let description =
        (!description.is_empty()).then(|| Node::text(description, TextStyle::new(13.0, ColorRole::Muted).wrapped()));
    let text =
        Node::column([Node::text(name, TextStyle::new(16.0, ColorRole::Text).bold())]).with_children(description);
    Node::row([text.flex_fill(), control])
        .gap(12.0)
        .padding(14.0, 10.0)
        .min_height(60.0)
        .align_center()
        .fill(ColorRole::Panel)
}

fn build_volume_control(volume: u8) -> Node {
    let build_step_button = |symbol: &str, name: &str, new_volume: u8| {
        let variant = ButtonVariant::from_enabled(new_volume != volume);
        widgets::build_button(symbol, variant, SettingsMessage::SetVolume(new_volume)).width(36.0).with_label(name)
    };
    let parts = [
        build_step_button("−", "Quieter", volume.saturating_sub(VOLUME_STEP)),
        Node::text(format!("{volume}%"), TextStyle::new(16.0, ColorRole::Text).bold().centered()).width(52.0),
        build_step_button("+", "Louder", (volume + VOLUME_STEP).min(100)),
    ];
    Node::row(parts).align_center()
}
