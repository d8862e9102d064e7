//! The screen that shows all parts of a theme at once, for theme authors.

use std::sync::Arc;
use std::time::Duration;

use crate::common::{BoardSize, Result};
use crate::content::BASE_MOD;
use crate::engine::{FiniteF64, Layout, Rules, StartParameters, Tile, TurnContext};
use crate::media::ColorRole;
use crate::model::{MessageCategory, Model};
use crate::presentation::ViewBuilder;
use crate::render::{TileVisual, TurnAnimation};
use crate::screens::components::{Banner, BoardPainter, LOSS_STYLE, WIN_STYLE, build_message_card, build_text_box};
use crate::screens::{Screen, Transition};
use crate::script::{LuaRules, discard_prints};
use crate::settings::Theme;
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{self, AccessibilityRole, AvailableSize, MenuPage, Message, TextStyle};

/// The highest tile rank that a classic game can reach.
const MIN_RANK_COUNT: usize = 17;
const MAX_TILE_COUNT: usize = 119;
/// The total height of the content other than the sample board, in units.
const NON_BOARD_HEIGHT: f32 = 430.0;

type Node = ui::Node<PressSample>;

pub struct ThemePreviewScreen {
    tiles: Vec<Arc<TileVisual>>,
}

/// Pressing a sample does nothing.
pub struct PressSample;

impl ThemePreviewScreen {
    pub fn new(model: &mut Model) -> Self {
        let mut screen = Self { tiles: Vec::new() };
        screen.refresh(model);
        screen
    }
}

impl Message for PressSample {}

impl Screen for ThemePreviewScreen {
    type Message = PressSample;

    fn view(&self, model: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let page = MenuPage::new(available_size, 760.0);
        let theme = &model.services.theme;
        let height = (available_size.height - NON_BOARD_HEIGHT).max(200.0).min(page.content_width / 1.95);
        let cell_count = self.tiles.len() + 1;
        let column_count = (2.0 * cell_count as f32).sqrt().round() as usize;
        let names: Vec<_> = self.tiles.iter().map(|visual| visual.accessible_name.as_str()).collect();
        let board = build_sample_board(self.tiles.clone(), column_count)
            .height(height)
            .with_role(AccessibilityRole::Image, names.join(", "));

        let build_button = |label: &str, variant| widgets::build_button(label, variant, PressSample);
        let buttons = [
            build_button("Button", ButtonVariant::Primary),
            build_button("Hovered", ButtonVariant::Primary).fill(ColorRole::ButtonHover),
            build_button("Quiet", ButtonVariant::Secondary),
            build_button("Hovered", ButtonVariant::Secondary).fill(ColorRole::PanelHover),
            build_button("Active", ButtonVariant::Active),
            build_button("Disabled", ButtonVariant::Disabled),
        ];
        let text =
            Node::column([widgets::build_paragraph("Text on the page."), widgets::build_note("A muted remark.")]);
        let parts = [
            text.flex_fill(),
            widgets::build_keycap("F9", ColorRole::Text),
            widgets::build_switch(true),
            widgets::build_switch(false),
        ];
        let parts = Node::row(parts).with_children([build_text_box("Score", "2048".to_owned(), 50.0)]);
        let create_banner = |(title, colors): (&str, _)| {
            let statistics = vec![("Score", "20480".to_owned()), ("Moves", "1024".to_owned())];
            Banner { title: title.to_owned(), statistics, colors: Some(colors), ..Banner::default() }
        };
        let win_banner = Banner { badge: Some("New best!".to_owned()), ..create_banner(WIN_STYLE) };
        let banners =
            [win_banner, create_banner(LOSS_STYLE)].map(|banner| banner.view(theme, page.content_width / 2.0, None));
        let build_message = |text: &str, fill, text_color| {
            build_message_card(text, vec![Node::text(text, TextStyle::new(14.0, text_color))], fill, text_color)
        };
        let notices = [
            build_message("A notice", ColorRole::Notice, ColorRole::NoticeText),
            build_message("An error", ColorRole::Error, ColorRole::ErrorText),
        ];
        let list_items = vec![
            board,
            widgets::build_grid(buttons, if page.is_narrow() { 3 } else { 6 }, 6.0),
            parts.gap(10.0).align_center(),
            widgets::build_grid(banners, 2, 10.0),
            widgets::build_grid(notices, 2, 10.0),
        ];
        let byline = theme.author.as_ref().map_or_default(|author| format!("by {author}"));
        let byline = Node::text(byline, TextStyle::new(15.0, ColorRole::Muted)).margin_top(8.0);
        page.build(theme.title.as_ref().unwrap_or(&theme.name), byline, None, "sheet", list_items)
    }

    fn update(&mut self, _: &PressSample, _: &mut Model) -> Result<Transition> {
        Ok(Transition::Consumed)
    }

    fn refresh(&mut self, model: &mut Model) {
        match build_sample_tiles(model) {
            Ok(tiles) => self.tiles = tiles,
            Err(error) => model.services.messages.set(MessageCategory::ActionError, [error]),
        }
    }
}

/// Returns the base mod's tile for each rank that the theme styles, followed by the other tiles that the theme names.
fn build_sample_tiles(model: &Model) -> Result<Vec<Arc<TileVisual>>> {
    let theme: &Theme = &model.services.theme;
    let rules = LuaRules::load(model.settings.files().load_stack_with_base_mod(BASE_MOD)?, discard_prints())?;
    let mut context = TurnContext::default();
    StartParameters::from_seed(0).start_game(&*rules, &mut context)?;

    let rank_count =
        MIN_RANK_COUNT.max(theme.ramp.len()).max(theme.images.len()).max(theme.labels.len()).min(MAX_TILE_COUNT);
    let mut tiles: Vec<_> =
        (1..=rank_count).filter_map(|rank| FiniteF64::new(2f64.powi(rank as i32))).map(Tile::Number).collect();
    for (tile, _) in &theme.tiles {
        if tiles.len() < MAX_TILE_COUNT && !tiles.contains(tile) {
            tiles.push(tile.clone());
        }
    }
    let mut builder = ViewBuilder::new(&rules, theme, &context.position);
    Ok(rules.with_shared_budget(|| tiles.iter().map(|tile| builder.build_tile_visual(tile, None)).collect()))
}

fn build_sample_board(tiles: Vec<Arc<TileVisual>>, column_count: usize) -> Node {
    let row_count = tiles.len().div_ceil(column_count).max(1);
    let Ok(layout) = Layout::grid(BoardSize { width: column_count, height: row_count }, None, &["left"]) else {
        return Node::empty();
    };
    let animation = TurnAnimation::from_static_board(&layout, &tiles.into_iter().map(Some).collect::<Vec<_>>());
    Node::from_paint_fn(move |painter, rect| {
        let board = BoardPainter::new(&layout, painter.theme, rect);
        board.paint_board(painter);
        board.paint_tiles(painter, &animation.tile_transforms(Duration::MAX).collect::<Vec<_>>());
    })
}
