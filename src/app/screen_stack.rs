//! The open screens. The game screen is always at the bottom.

use crate::common::text::escape_control_characters;
use crate::model::Model;
use crate::screens::{self, AnyScreen, GameScreen};
use crate::settings::Command;
use crate::ui::{AccessibilityRole, AvailableSize, InteractionState, Node};

pub struct ScreenStack {
    pub layers: Vec<ScreenLayer>,
}

pub struct ScreenLayer {
    pub screen: Box<dyn AnyScreen>,
    /// The focus and the scroll offsets are retained while other screens cover this one.
    pub interaction: InteractionState,
    /// The command that opened the screen, and that also closes it.
    pub opened_by: Option<Command>,
}

impl ScreenStack {
    pub fn new() -> Self {
        Self {
            layers: vec![ScreenLayer {
                screen: Box::new(GameScreen::default()),
                interaction: InteractionState::default(),
                opened_by: None,
            }],
        }
    }

    pub fn top(&self) -> &ScreenLayer {
        self.layers.last().expect("the game is never closed")
    }

    pub fn top_mut(&mut self) -> &mut ScreenLayer {
        self.layers.last_mut().expect("the game is never closed")
    }

    /// Returns the indexes of the screens that receive input, topmost first. A side panel passes it on to the game.
    pub fn input_targets(&self) -> impl Iterator<Item = usize> + use<> {
        let top = self.layers.len() - 1;
        (if self.top().screen.shows_game() { 0 } else { top }..=top).rev()
    }

    pub fn open(&mut self, screen: Box<dyn AnyScreen>, opened_by: Option<Command>, model: &mut Model) {
        // A side panel needs the game directly below it, and a replay replaces any other replay.
        if screen.shows_game() {
            self.close_all();
        } else if screen.displayed_game().is_some() {
            self.layers.retain(|layer| layer.screen.displayed_game().is_none());
        }
        for layer in &mut self.layers {
            layer.screen.on_covered(model);
            layer.interaction.cancel_press();
        }
        self.layers.push(ScreenLayer { screen, interaction: InteractionState::default(), opened_by });
    }

    /// Opens the screen of `command`, or closes it if it is already on top.
    pub fn toggle(&mut self, command: Command, model: &mut Model) {
        let Some(create_screen) = screens::find_screen_factory(command) else { return };
        match self.layers.iter().position(|layer| layer.opened_by == Some(command)) {
            Some(index) if index + 1 == self.layers.len() => self.close(),
            Some(index) => self.layers.truncate(index + 1),
            None => {
                let screen = create_screen(model);
                self.open(screen, Some(command), model);
            }
        }
    }

    pub fn close(&mut self) {
        self.layers.truncate((self.layers.len() - 1).max(1));
    }

    /// Closes every screen except the game and its side panel.
    pub fn close_menus(&mut self) {
        self.layers.retain(|layer| layer.screen.shows_game());
    }

    fn close_all(&mut self) {
        self.layers.truncate(1);
    }

    pub fn format_title(&self, model: &Model) -> String {
        let rules = self.top().screen.displayed_game().map(|game| game.rules).or(model.selected_rules());
        escape_control_characters(&(rules.map_or_default(|rules| rules.title() + " - ") + env!("CARGO_PKG_NAME")))
    }

    pub fn view(&self, model: &Model, size: AvailableSize) -> Node {
        let screen = &self.top().screen;
        let shows_board = screen.shows_game() || screen.displayed_game().is_some();
        let parts = [
            self.view_layer(self.layers.len() - 1, model, size),
            screens::build_message_overlay(model, size, shows_board).cast(),
        ];
        Node::column(parts).with_role(AccessibilityRole::Window, self.format_title(model))
    }

    fn view_layer(&self, index: usize, model: &Model, size: AvailableSize) -> Node {
        self.layers[index].screen.view_erased(model, size, &|size| self.view_layer(index - 1, model, size))
    }
}
