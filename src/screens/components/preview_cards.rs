//! The cards of mods and themes, each with a thumbnail of a sample game.

use std::sync::Arc;
use std::time::Duration;

use super::board_painter::BoardPainter;
use crate::common::text::truncate;
use crate::common::{Error, Result};
use crate::media::ColorRole;
use crate::model::ModPreview;
use crate::presentation::{resolve_floor_visual, resolve_tile_visual};
use crate::render::{Rect, TurnAnimation};
use crate::settings::Theme;
use crate::ui::{AccessibilityRole, Node, TextStyle, get_backing_color, widgets};

const THUMBNAIL_SIZE: f32 = 88.0;

/// The text of a mod's card. `note` is shown in bold at the end of the first line.
pub struct CardText {
    pub name: String,
    pub byline: Option<String>,
    pub note: Option<String>,
    pub description: String,
}

impl CardText {
    /// `preview` is `None` while it is loading.
    pub fn from_mod(name_or_path: &str, preview: Option<&Result<Arc<ModPreview>>>) -> Self {
        let (name, byline, description) = match preview {
            Some(Ok(preview)) => {
                (preview.info.name.clone(), preview.info.format_byline(), preview.info.description.clone())
            }
            Some(Err(error)) => (name_or_path.to_owned(), None, error.to_string()),
            None => (name_or_path.to_owned(), None, "Loading…".to_owned()),
        };
        Self { name, byline, note: None, description }
    }
}

pub fn build_mod_card<M>(
    text: CardText,
    preview: Option<&Result<Arc<ModPreview>>>,
    role: AccessibilityRole,
    is_selected: bool,
) -> Node<M> {
    let CardText { name, byline, note, description } = text;
    let thumbnail = match preview {
        Some(Ok(preview)) => build_thumbnail(preview, None),
        Some(Err(_)) => {
            Node::row([Node::text("!", TextStyle::new(44.0, ColorRole::ErrorText).bold().centered()).flex_fill()])
                .fill(ColorRole::Error)
        }
        None => Node::empty().fill(ColorRole::Panel),
    };
    let accessible_description = note.as_ref().map_or_default(|note| format!("{note}. ")) + &description;
    let title = Node::text(truncate(&name, 80), TextStyle::new(18.0, ColorRole::Title).bold()).height(26.0);
    let byline =
        Node::text(truncate(&byline.unwrap_or_default(), 80), TextStyle::new(12.0, ColorRole::Muted)).flex_fill();
    let note = note.map(|note| Node::text(note, TextStyle::new(13.0, ColorRole::Text).bold()).flex_shrink());
    let title = Node::row([title.flex_shrink(), byline]).with_children(note).gap(8.0).align_center();
    let description_node = Node::text(truncate(&description, 300), TextStyle::new(13.5, ColorRole::Text).wrapped())
        .max_height(THUMBNAIL_SIZE - 26.0);
    let text_column = Node::column([title, description_node]).max_height(THUMBNAIL_SIZE).flex_fill();
    let columns = [thumbnail.width(THUMBNAIL_SIZE).height(THUMBNAIL_SIZE), text_column];
    let card = Node::row(columns)
        .with_children((role == AccessibilityRole::Switch).then(|| widgets::build_switch(is_selected)));
    let card =
        card.gap(14.0).padding(10.0, 10.0).align_center().fill(ColorRole::Panel).hover_fill(ColorRole::PanelHover);
    let card = card.with_role(role, name).with_description(accessible_description).checked(is_selected);
    if is_selected { card.outline(ColorRole::Accent) } else { card }
}

/// The card is drawn in the colors of `theme`.
pub fn build_theme_card<M>(
    name: &str,
    theme: &Arc<Theme>,
    error: Option<&Error>,
    preview: Option<&Arc<ModPreview>>,
    is_selected: bool,
) -> Node<M> {
    let thumbnail = match (error, preview) {
        (Some(error), _) => {
            let text = Node::text(error.to_string(), TextStyle::new(12.0, ColorRole::ErrorText).wrapped()).flex_fill();
            Node::column([text]).padding(6.0, 4.0).fill(ColorRole::Error)
        }
        (None, Some(preview)) => build_thumbnail(preview, Some(theme.clone())),
        (None, None) => Node::empty(),
    };
    let title = truncate(theme.title.as_deref().unwrap_or(name), 80);
    let label = if is_selected { format!("✓ {title}") } else { title.clone() };
    let author = theme.author.as_ref().map(|author| format!("by {}", truncate(author, 80)));
    let byline = author
        .as_ref()
        .map(|byline| Node::text(byline, TextStyle::new(12.0, theme[ColorRole::Muted]).centered()).height(14.0));
    let caption_height = if byline.is_some() { 39.0 } else { 25.0 };
    let card_theme = theme.clone();
    let background = Node::from_paint_fn(move |painter, rect| {
        painter.draw_background(
            rect.inset(painter.to_pixels(2.0), painter.to_pixels(2.0)),
            painter.corner_radius() - 2.0,
            &card_theme,
        );
        if let Some(color) = get_backing_color(&card_theme) {
            let inner = rect.inset(painter.to_pixels(12.0), painter.to_pixels(10.0));
            let height = painter.to_pixels(caption_height);
            painter.fill_rect(Rect { y: inner.bottom() - height, height, ..inner }, painter.corner_radius(), color);
        }
    });
    let label = Node::text(label, TextStyle::new(15.0, theme[ColorRole::Title]).bold().centered()).height(26.0);
    let card = Node::column([background.absolute(), thumbnail.flex_fill(), label])
        .with_children(byline)
        .height(186.0)
        .padding(12.0, 10.0)
        .fill(theme[ColorRole::Background]);
    let card = card
        .with_role(AccessibilityRole::RadioButton, title)
        .with_description(author.unwrap_or_default())
        .key(("theme", name))
        .checked(is_selected);
    if is_selected {
        card.outline(ColorRole::Accent)
    } else {
        card.outline(ColorRole::PanelHover).hover_outline(ColorRole::Muted)
    }
}

/// If `theme` is `None`, the current theme is used.
fn build_thumbnail<M>(preview: &Arc<ModPreview>, theme: Option<Arc<Theme>>) -> Node<M> {
    let preview = preview.clone();
    Node::from_paint_fn(move |painter, rect| {
        let theme = theme.as_deref().unwrap_or(painter.theme);
        let tiles: Vec<_> = preview
            .tiles
            .iter()
            .map(|tile| tile.as_ref().map(|(tile, appearance)| resolve_tile_visual(theme, tile, appearance.clone())))
            .collect();
        let floors: Vec<_> = preview
            .floors
            .iter()
            .map(|(cell, appearance)| (*cell, resolve_floor_visual(theme, appearance.clone())))
            .collect();
        let board = BoardPainter::new(&preview.layout, theme, rect);
        let animation = TurnAnimation::from_static_board(&preview.layout, &tiles);
        board.paint_board(painter);
        board.paint_floors(painter, &floors);
        board.paint_tiles(painter, &animation.tile_transforms(Duration::MAX).collect::<Vec<_>>());
    })
}
