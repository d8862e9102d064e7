//! Shows a mod's prompt as cards under the board.

use std::sync::Arc;

use super::header::build_tile;
use super::play_message::{Node, PlayMessage};
use crate::engine::{Input, PromptChoice};
use crate::media::ColorRole;
use crate::model::Model;
use crate::presentation::{GameView, PromptView};
use crate::render::TileVisual;
use crate::ui::{AccessibilityRole, AvailableSize, Paint, TextStyle, widgets};

const GAP: f32 = 8.0;
/// If no label or text of a choice has more characters than this, the choices form a compact grid.
const MAX_SHORT_TEXT_LENGTH: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum CardLayout {
    Compact,
    Vertical,
    Horizontal,
}

/// The prompt appears below `board` after the tiles have stopped moving.
pub fn build_board_with_prompt(
    board: Node,
    view: &GameView,
    model: &Model,
    available_size: AvailableSize,
    hint: Option<&Input>,
) -> Node {
    let fade_start_time = view.animation_end();
    let prompt = view.prompt.as_ref().filter(|_| fade_start_time.is_none_or(|time| time <= model.services.now));
    let panel = prompt.map(|prompt| {
        let panel = build_prompt_panel(prompt, available_size, hint);
        match fade_start_time {
            Some(time) => panel.fade_in(time, model.services.theme.animation.pop),
            None => panel,
        }
    });
    Node::column([board.flex_fill().min_height(available_size.height * 0.28)]).with_children(panel).gap(GAP)
}

fn build_prompt_panel(
    PromptView { prompt, choice_tiles }: &PromptView,
    available_size: AvailableSize,
    hint: Option<&Input>,
) -> Node {
    // This approximates the width of a square board in any window.
    let width = (available_size.width - 40.0).min(0.95 * available_size.height) - 2.0 * GAP;
    let choice_count = prompt.choices.len();
    let is_short = |choice: &PromptChoice| {
        [Some(&choice.label), choice.text.as_ref()]
            .iter()
            .flatten()
            .all(|text| text.chars().count() <= MAX_SHORT_TEXT_LENGTH)
    };
    let (layout, column_count) = if prompt.choices.iter().all(is_short) {
        let max_column_count = widgets::count_columns(width, 74.0);
        (CardLayout::Compact, choice_count.div_ceil(choice_count.div_ceil(max_column_count)))
    } else if (2..=widgets::count_columns(width, 140.0).min(4)).contains(&choice_count) {
        (CardLayout::Vertical, choice_count)
    } else {
        (CardLayout::Horizontal, widgets::count_columns(width, 230.0).min(choice_count))
    };
    let first_enabled_number = prompt.enabled_numbers().next();
    let cards = (1..).zip(prompt.choices.iter().zip(choice_tiles)).map(|(number, (choice, visual))| {
        let mut card = build_choice_card(choice, visual.as_ref(), layout, (choice_count <= 9).then_some(number));
        card = card.key(("choice", &prompt.title, number)).on_press(PlayMessage::SelectChoice(number));
        if hint == Some(&Input::Choose(number)) {
            card = card.outline(ColorRole::Accent);
        }
        if first_enabled_number == Some(number) { card.default_focus() } else { card }
    });

    let title = Node::text(&prompt.title, TextStyle::new(22.0, ColorRole::Title).bold().centered().wrapped());
    let text =
        prompt.text.iter().map(|text| Node::text(text, TextStyle::new(14.0, ColorRole::Text).centered().wrapped()));
    let cards = widgets::build_grid(cards, column_count, GAP).margin_top(6.0);
    let content = Node::column([title.with_role(AccessibilityRole::Heading, &prompt.title)])
        .with_children(text)
        .with_children([cards])
        .gap(2.0);
    Node::column([content.padding(GAP, 4.0)]).key(("prompt", &prompt.title)).scrollable().flex_shrink()
}

fn build_choice_card(
    choice: &PromptChoice,
    visual: Option<&Arc<TileVisual>>,
    layout: CardLayout,
    key: Option<u8>,
) -> Node {
    let text_color = if choice.is_enabled { ColorRole::Text } else { ColorRole::Muted };
    let create_style = |size| {
        let style = TextStyle::new(size, text_color).wrapped();
        if layout == CardLayout::Horizontal { style } else { style.centered() }
    };
    let label = Node::text(&choice.label, create_style(16.0).bold());
    let text = Node::column([label]).with_children(choice.text.iter().map(|text| Node::text(text, create_style(13.0))));
    let tile_size = if layout == CardLayout::Vertical { 54.0 } else { 40.0 };
    let tile = visual.map(|visual| Node::row([build_tile(visual, tile_size)]).justify_center());
    let keycap = key.map(|key| Node::row([widgets::build_keycap(&key.to_string(), text_color)]).justify_center());
    let card = match layout {
        CardLayout::Compact => {
            Node::column(tile).with_children([text]).gap(2.0).padding(2.0, 4.0).min_height(42.0).justify_center()
        }
        CardLayout::Vertical => {
            Node::column(tile).with_children([text.flex_grow()]).with_children(keycap).gap(6.0).padding(10.0, 10.0)
        }
        CardLayout::Horizontal => Node::row(tile)
            .with_children([text.flex_fill()])
            .with_children(keycap)
            .gap(10.0)
            .padding(10.0, 8.0)
            .align_center(),
    };
    let mut card = card
        .with_role(AccessibilityRole::Button, &choice.label)
        .with_description(choice.text.clone().unwrap_or_default());
    card.is_disabled = !choice.is_enabled;
    if choice.is_enabled {
        card.fill(ColorRole::Panel).hover_fill(ColorRole::PanelHover)
    } else {
        card.fill(Paint::Translucent(ColorRole::Panel, 0.45))
    }
}
