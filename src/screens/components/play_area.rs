//! Arranges the board, the header and the buttons. The arrangement depends only on the window size, so the buttons
//! stay in place when the board changes.

use std::time::Duration;

use super::banner::Banner;
use super::button_spec::{ButtonSpec, build_button_row};
use super::header::{BOX_HEIGHT, build_hud_box, build_score_box, build_text_box, build_title};
use super::icons::build_menu_icon;
use super::menu::MenuScreen;
use super::play_message::{Node, PlayMessage};
use crate::media::ColorRole;
use crate::presentation::GameView;
use crate::script::LuaRules;
use crate::settings::Theme;
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{AvailableSize, TextStyle};

/// A square board gets at least this fraction of the window's shorter side, before its cells are rounded to pixels.
const MIN_BOARD_FRACTION: f32 = 0.905;
const SUMMARY_HEIGHT: f32 = 16.0;
const MARGIN: f32 = 20.0;
const GAP: f32 = 6.0;
/// The total height of the content above and below the board in the portrait arrangement.
const PORTRAIT_CHROME_HEIGHT: f32 = 220.0;
/// The height of the title, the score boxes and the description in the portrait arrangement.
const HEADER_HEIGHT: f32 = 118.0;
const MIN_PANEL_WIDTH: f32 = 230.0;
const MAX_PANEL_WIDTH: f32 = 360.0;
const MIN_LANDSCAPE_HEIGHT: f32 = 480.0;

/// The content of a screen that shows a board: the game, a replay or a review.
pub struct PlayArea<'a> {
    pub rules: &'a LuaRules,
    pub view: &'a GameView,
    pub theme: &'a Theme,
    /// The label and the value of the box beside the score.
    pub second_box: (&'a str, String),
    /// A line of small text under the score boxes.
    pub summary: Option<String>,
    /// A banner that replaces the header, and the time at which it starts to fade in.
    pub banner: Option<(Banner, Option<Duration>)>,
    pub description: String,
    /// A text that replaces the description. Unlike that, it is also shown in small windows.
    pub status: Option<String>,
    pub board: Node,
    pub main_button: ButtonSpec,
    /// The buttons beside `main_button`.
    pub side_buttons: Vec<ButtonSpec>,
    /// The buttons of a mod's actions, or of the mistakes in a review.
    pub action_buttons: Vec<ButtonSpec>,
    /// A slider between the board and the toolbar.
    pub timeline: Option<Node>,
    pub toolbar_buttons: Vec<ButtonSpec>,
    /// If true, the description appears only in the menu.
    pub hides_description: bool,
    /// If true, one menu button replaces all buttons except `action_buttons`.
    pub hides_buttons: bool,
}

impl<'a> PlayArea<'a> {
    pub fn new(
        rules: &'a LuaRules,
        view: &'a GameView,
        theme: &'a Theme,
        board: Node,
        main_button: ButtonSpec,
    ) -> Self {
        Self {
            rules,
            view,
            theme,
            second_box: ("", String::new()),
            summary: None,
            banner: None,
            description: String::new(),
            status: None,
            board,
            main_button,
            side_buttons: Vec::new(),
            action_buttons: Vec::new(),
            timeline: None,
            toolbar_buttons: Vec::new(),
            hides_description: false,
            hides_buttons: false,
        }
    }

    pub fn build(self, available_size: AvailableSize) -> Node {
        let min_board_size = MIN_BOARD_FRACTION * available_size.width.min(available_size.height);
        let max_panel_width = available_size.width - min_board_size - 3.0 * MARGIN;
        if available_size.height - PORTRAIT_CHROME_HEIGHT >= min_board_size
            && available_size.width - 2.0 * MARGIN >= min_board_size
        {
            self.build_portrait(available_size)
        } else if max_panel_width >= MIN_PANEL_WIDTH && available_size.height >= MIN_LANDSCAPE_HEIGHT {
            self.build_landscape(
                available_size,
                (available_size.width - available_size.height - MARGIN).clamp(MIN_PANEL_WIDTH, MAX_PANEL_WIDTH),
            )
        } else if available_size.width - min_board_size >= 120.0 {
            self.build_with_side_bar(available_size)
        } else {
            self.build_with_top_bar(available_size, available_size.height - min_board_size)
        }
    }

    fn build_portrait(self, available_size: AvailableSize) -> Node {
        let header = match self.build_banner(available_size.width - 2.0 * MARGIN, self.hides_buttons) {
            Some(banner) => banner.min_height(HEADER_HEIGHT),
            None => self.build_portrait_header(available_size),
        };
        let actions =
            self.build_action_rows(self.action_buttons.len().min(6), available_size).map(|rows| rows.margin_top(10.0));
        let toolbar =
            (!self.hides_buttons).then(|| build_button_row(&self.toolbar_buttons, 36.0, GAP).margin_top(14.0));
        let timeline = self.timeline.map(|timeline| timeline.margin_top(10.0));
        let content = Node::column([header, self.board.flex_fill().margin_top(10.0)])
            .with_children(actions)
            .with_children(timeline)
            .with_children(toolbar);
        content.padding(MARGIN, 21.0).flex_fill()
    }

    fn build_portrait_header(&self, available_size: AvailableSize) -> Node {
        const MAX_BOXES_BESIDE_TITLE: usize = 3;
        let width_in_boxes: usize = self.view.hud.iter().map(|entry| entry.tiles.len().div_ceil(2).max(1)).sum();
        let hud_row = (width_in_boxes > MAX_BOXES_BESIDE_TITLE)
            .then(|| build_hud_rows(self.build_hud_boxes(48.0), available_size).margin_top(GAP));
        let mut boxes = if hud_row.is_some() { Vec::new() } else { self.build_hud_boxes(BOX_HEIGHT) };
        boxes.extend(self.build_score_boxes(BOX_HEIGHT));
        if boxes.len() <= MAX_BOXES_BESIDE_TITLE {
            boxes = boxes.into_iter().map(|entry| entry.min_width(78.0)).collect();
        }
        let title = build_title(self.rules).flex_fill().min_width(120.0);
        boxes.extend(self.hides_buttons.then(|| self.build_menu_button(BOX_HEIGHT).width(44.0)));
        let top = Node::row([title, Node::row(boxes).gap(GAP).flex_shrink()]).gap(12.0).align_center();

        let has_description_row = !self.hides_description || !self.hides_buttons || self.status.is_some();
        let side_buttons = self
            .side_buttons
            .iter()
            .map(|spec| spec.build_button().width(if spec.icon.is_some() { 40.0 } else { 96.0 }));
        let buttons =
            side_buttons.chain([self.main_button.build_button().width(124.0)]).map(|button| button.height(38.0));
        let buttons = (!self.hides_buttons).then(|| Node::row(buttons).gap(GAP).margin_top(10.0));
        let description_row = Node::row([self.build_status_or_description().height(50.0).flex_fill()])
            .with_children(buttons)
            .gap(12.0)
            .align_center()
            .margin_top(8.0);
        // The summary overflows a node of zero height, so that nothing moves when it appears.
        let summary = self.build_summary(TextStyle::right_aligned).map(|summary| Node::column([summary]).height(0.0));
        Node::column([top])
            .with_children(hud_row)
            .with_children(summary)
            .with_children(has_description_row.then_some(description_row))
    }

    fn build_landscape(self, available_size: AvailableSize, panel_width: f32) -> Node {
        let scores = widgets::build_grid(self.build_score_boxes(BOX_HEIGHT), 2, GAP);
        let hud = (!self.view.hud.is_empty()).then(|| build_hud_rows(self.build_hud_boxes(BOX_HEIGHT), available_size));
        let description = self.build_status_or_description().max_height(120.0);
        let summary = self.build_summary(TextStyle::centered).unwrap_or_else(|| Node::empty().height(SUMMARY_HEIGHT));
        let score_area = match self.build_banner(panel_width, false) {
            Some(banner) => banner,
            None => Node::column([scores]).with_children(hud).with_children([summary, description]).gap(GAP),
        };
        let top = Node::column([build_title(self.rules), score_area.margin_top(16.0)]);

        let actions = self.build_action_rows(self.action_buttons.len().min(2), available_size);
        let main_button = if self.hides_buttons {
            self.build_menu_button(44.0)
        } else {
            self.main_button.build_button().height(44.0)
        };
        // The buttons are distributed evenly over the rows, and each row fills the width.
        let row_count = self.toolbar_buttons.len().div_ceil(widgets::count_columns(panel_width, 74.0));
        let build_row = |specs: &[ButtonSpec]| build_button_row(specs, 40.0, GAP);
        let toolbar = self
            .toolbar_buttons
            .chunks(self.toolbar_buttons.len().div_ceil(row_count))
            .filter(|_| !self.hides_buttons)
            .map(build_row);
        let side_row = (!self.side_buttons.is_empty() && !self.hides_buttons).then(|| build_row(&self.side_buttons));
        let bottom = Node::column(actions)
            .with_children(self.timeline)
            .with_children(side_row)
            .with_children([main_button])
            .with_children(toolbar)
            .gap(GAP)
            .margin_top(16.0);

        let panel = Node::column([top, Node::empty().flex_fill(), bottom])
            .min_height(available_size.height)
            .padding(MARGIN, MARGIN);
        let panel = Node::column([panel]).key("panel").scrollable().width(panel_width + 2.0 * MARGIN);
        let board = Node::row([self.board.flex_fill(), Node::empty().width(MARGIN)]).padding(0.0, MARGIN);
        Node::row([panel, board.flex_fill()]).flex_fill()
    }

    fn build_with_side_bar(mut self, available_size: AvailableSize) -> Node {
        let margin = (available_size.height * 0.025).min(12.0);
        let width = (available_size.width - available_size.height).clamp(100.0, 170.0);
        let score_area = self.build_banner(width - margin, false).unwrap_or_else(|| {
            let boxes = Node::column(self.build_score_boxes(48.0)).with_children(self.build_hud_boxes(48.0));
            boxes
                .with_children(self.build_summary(TextStyle::centered))
                .with_children(self.status.is_some().then(|| self.build_status_or_description()))
                .gap(GAP)
        });
        let bar = Node::column([self.build_menu_button(40.0), score_area])
            .with_children(self.timeline.take())
            .with_children(self.action_buttons.iter().map(ButtonSpec::build_button))
            .gap(GAP);
        let bar = Node::column([bar]).key("panel").scrollable().width(width - margin);
        Node::row([bar, self.board.flex_fill()]).gap(margin).padding(margin, margin).flex_fill()
    }

    /// `free_height` is the window height minus the minimum board size.
    fn build_with_top_bar(mut self, available_size: AvailableSize, free_height: f32) -> Node {
        let margin = (free_height / 24.0).clamp(1.0, 10.0);
        let height = (free_height - 3.0 * margin).clamp(26.0, 48.0);
        let [score, second] = self.build_score_boxes(height);
        let mut hud = self.build_hud_boxes(height);
        let hud_row = (hud.len() > 1).then(|| build_hud_rows(self.build_hud_boxes(28.0), available_size));
        hud.truncate(usize::from(hud_row.is_none()));
        let has_second_box = available_size.width >= 320.0 + 140.0 * hud.len() as f32;
        let middle =
            self.timeline.take().or(self.build_summary(TextStyle::centered)).unwrap_or_else(Node::empty).flex_fill();
        let bar = Node::row([score])
            .with_children(has_second_box.then_some(second))
            .with_children(hud)
            .with_children([middle, self.build_menu_button(height).width(48.0)]);

        // The side margin makes the bar as wide as a square board.
        let side_margin = ((available_size.width - (available_size.height - height - 3.0 * margin)) / 2.0).max(margin);
        let actions = self
            .build_action_rows(self.action_buttons.len().min(3), available_size)
            .filter(|_| free_height - height > 50.0);
        let status = self.status.is_some().then(|| self.build_status_or_description().max_height(40.0));
        let header = match self.build_banner(available_size.width - 2.0 * side_margin, true) {
            Some(banner) => {
                Node::column([Node::column([banner])]).key("card").scrollable().max_height(0.55 * available_size.height)
            }
            None => {
                Node::column([bar.gap(GAP).align_center()]).with_children(hud_row).with_children(status).gap(margin)
            }
        };
        Node::column([header, self.board.flex_fill()])
            .with_children(actions)
            .gap(margin)
            .padding(side_margin, margin)
            .flex_fill()
    }

    /// Set `has_menu` if the banner replaces the part of the header that has the menu button.
    fn build_banner(&self, width: f32, has_menu: bool) -> Option<Node> {
        let (banner, fade_start_time) = self.banner.as_ref()?;
        let banner = banner.view(self.theme, width, has_menu.then(|| self.build_menu_button(36.0)));
        Some(if let Some(fade_start_time) = *fade_start_time {
            banner.fade_in(fade_start_time, self.theme.animation.fade)
        } else {
            banner
        })
    }

    fn build_summary(&self, align: fn(TextStyle) -> TextStyle) -> Option<Node> {
        Some(
            Node::text(self.summary.as_ref()?, align(TextStyle::new(12.5, ColorRole::Muted).bold()))
                .height(SUMMARY_HEIGHT),
        )
    }

    fn build_status_or_description(&self) -> Node {
        match &self.status {
            Some(status) => Node::text(status, TextStyle::new(16.0, ColorRole::Title).bold().wrapped()),
            None if self.hides_description => Node::empty(),
            None => widgets::build_paragraph(&self.description),
        }
    }

    fn build_score_boxes(&self, height: f32) -> [Node; 2] {
        [build_score_box(self.view, height), build_text_box(self.second_box.0, self.second_box.1.clone(), height)]
    }

    fn build_hud_boxes(&self, height: f32) -> Vec<Node> {
        self.view.hud.iter().map(|entry| build_hud_box(entry, height)).collect()
    }

    fn build_action_rows(&self, column_count: usize, available_size: AvailableSize) -> Option<Node> {
        let buttons = self.action_buttons.iter().map(|action| action.build_button().height(38.0));
        let rows = Node::column([widgets::build_grid(buttons, column_count, GAP)]);
        let is_long = self.action_buttons.len() > 3 * column_count;
        (column_count > 0).then(|| {
            if is_long { rows.key("actions").scrollable().max_height(available_size.height / 4.0) } else { rows }
        })
    }

    fn build_menu_button(&self, height: f32) -> Node {
        let main_button = std::slice::from_ref(&self.main_button);
        let buttons = [main_button, &self.side_buttons, &self.action_buttons, &self.toolbar_buttons].concat();
        let menu = MenuScreen { title: self.rules.title(), description: self.description.clone(), buttons };
        widgets::build_empty_button("Menu", ButtonVariant::Primary, PlayMessage::OpenMenu(menu))
            .with_children([build_menu_icon().absolute()])
            .height(height)
    }
}

/// The boxes wrap, and scroll if they need more than a quarter of the window height.
fn build_hud_rows(boxes: Vec<Node>, available_size: AvailableSize) -> Node {
    let rows = Node::row(boxes.into_iter().map(|entry| entry.flex_grow().max_width(available_size.width)))
        .flex_wrap()
        .gap(GAP);
    Node::column([rows]).key("hud").scrollable().max_height(available_size.height / 4.0)
}
