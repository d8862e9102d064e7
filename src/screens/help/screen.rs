//! The help screen, with the rules of the current mods and the current key bindings.

use strum::IntoEnumIterator;

use super::mod_section::{ModHelpSection, build_help_sections};
use crate::common::Result;
use crate::common::text::capitalize;
use crate::engine::{Rules, TurnContext};
use crate::media::ColorRole;
use crate::model::{GameController, Model, PlatformRequest};
use crate::screens::{Screen, Transition};
use crate::script::LuaRules;
use crate::settings::{Bindings, Command, KeyAction};
use crate::ui::{self, AccessibilityRole, AvailableSize, MenuPage, Message, TextStyle, widgets};

const CURSOR_COMMANDS: [(&str, Command); 6] = [
    ("Cursor left", Command::CursorLeft),
    ("Cursor right", Command::CursorRight),
    ("Cursor up", Command::CursorUp),
    ("Cursor down", Command::CursorDown),
    ("Next cell", Command::Next),
    ("Click the cell", Command::Select),
];

type Node = ui::Node<HelpMessage>;

pub struct HelpScreen {
    sections: Vec<ModHelpSection>,
    has_moves: bool,
}

/// The help screen has no controls of its own.
pub enum HelpMessage {}

impl HelpScreen {
    pub fn new(model: &mut Model) -> Self {
        // The keyboard layout may have changed since the last key press.
        model.services.requests.push(PlatformRequest::ReadKeyboardLayout);
        Self::from_model(model)
    }

    fn from_model(model: &Model) -> Self {
        Self { sections: build_help_sections(model), has_moves: model.game.as_ref().is_some_and(has_moves) }
    }
}

impl Message for HelpMessage {}

impl Screen for HelpScreen {
    type Message = HelpMessage;

    fn view(&self, model: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let page = MenuPage::new(available_size, 760.0);
        let bindings = model.game_bindings().unwrap_or_else(|| model.menu_bindings());
        let build_key_table = |rows: Vec<(String, KeyAction)>| {
            let rows = rows.into_iter().map(|(name, action)| build_key_row(&name, action, &bindings));
            widgets::build_grid(rows, widgets::count_columns(page.content_width, 245.0), 10.0)
        };
        let mut list_items = Vec::new();
        if let Some(game) = &model.game {
            list_items.extend(self.sections.iter().flat_map(ModHelpSection::view));
            list_items.extend([
                widgets::build_heading("Play"),
                build_key_table(list_game_actions(game.rules(), self.has_moves)),
            ]);
            list_items.extend(
                self.has_moves.then(|| widgets::build_note("Or drag across the board, with the mouse or a finger.")),
            );
        }
        let other_commands =
            Command::iter().filter(|command| command.direction_name().is_none() && !command.is_cursor_command());
        let other_commands = other_commands.map(|command| (command.title(), command.into())).collect();
        list_items.extend([widgets::build_heading("Everything else"), build_key_table(other_commands)]);
        list_items.push(widgets::build_note(&format!(
            "Settings changes the keys. Your mods and themes live in {}",
            model.settings.config_directory.display()
        )));
        page.build("Help", Node::empty(), None, "help", list_items)
    }

    fn update(&mut self, message: &HelpMessage, _: &mut Model) -> Result<Transition> {
        match *message {}
    }

    fn refresh(&mut self, model: &mut Model) {
        *self = Self::from_model(model);
    }
}

/// A click-based game is assumed to have no slide moves if none has been made and none is allowed now.
fn has_moves(game: &GameController) -> bool {
    let rules = game.rules();
    let mut context = TurnContext::new(game.position().clone());
    let mut directions = rules.config().layout.direction_ids();
    let is_allowed = |direction| rules.allow(&mut context, direction) != Ok(false);
    !rules.config().has_clicks
        || game.position().move_count > 0
        || rules.with_shared_budget(|| directions.any(is_allowed))
}

fn list_game_actions(rules: &LuaRules, has_moves: bool) -> Vec<(String, KeyAction)> {
    let config = rules.config();
    let moves =
        config.layout.direction_ids().map(|id| (capitalize(&config.layout.direction(id).name), KeyAction::Move(id)));
    let actions = config
        .actions
        .iter()
        .enumerate()
        .map(|(index, action)| (capitalize(&action.name), KeyAction::ModAction(index)));
    let cursor_commands = CURSOR_COMMANDS.iter().map(|&(name, command)| (name.to_owned(), command.into()));
    moves.filter(|_| has_moves).chain(actions).chain(cursor_commands.filter(|_| config.has_clicks)).collect()
}

fn build_key_row(name: &str, action: KeyAction, bindings: &Bindings) -> Node {
    let key_names: Vec<_> = bindings.find_chords(action).iter().map(ToString::to_string).collect();
    let keys = Node::row(key_names.iter().map(|key_name| widgets::build_keycap(key_name, ColorRole::Text)))
        .flex_wrap()
        .gap(4.0);
    let label = Node::text(name, TextStyle::new(14.0, ColorRole::Text)).width(128.0).height(24.0);
    Node::row([label, keys.flex_fill()]).with_role(AccessibilityRole::Text, format!("{name}: {}", key_names.join(", ")))
}
