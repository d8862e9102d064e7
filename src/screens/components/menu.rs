//! The menu with all buttons of a game or a replay, for a window that is too small to show them beside the board.

use super::button_spec::ButtonSpec;
use crate::common::Result;
use crate::model::Model;
use crate::screens::{Screen, Transition};
use crate::settings::KeyAction;
use crate::ui::{self, AvailableSize, MenuPage, Message, widgets};

type Node = ui::Node<SelectItem>;

#[derive(Clone)]
pub struct MenuScreen {
    pub title: String,
    pub description: String,
    pub buttons: Vec<ButtonSpec>,
}

pub struct SelectItem(KeyAction);

impl Message for SelectItem {}

impl Screen for MenuScreen {
    type Message = SelectItem;

    fn view(&self, _: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let page = MenuPage::new(available_size, 500.0);
        let buttons = self.buttons.iter().map(|spec| spec.build_text_button(SelectItem(spec.action)).height(42.0));
        let list_items = vec![
            widgets::build_grid(buttons, widgets::count_columns(page.content_width, 130.0), 6.0),
            widgets::build_paragraph(&self.description),
        ];
        page.build(&self.title, Node::empty(), None, "menu", list_items)
    }

    fn update(&mut self, SelectItem(action): &SelectItem, _: &mut Model) -> Result<Transition> {
        Ok(Transition::Forward(*action))
    }
}
