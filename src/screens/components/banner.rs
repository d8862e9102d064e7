//! The banner that replaces the title and the score for an end message or a confirmation. It never covers the board.

use super::button_spec::ButtonSpec;
use crate::common::text::truncate;
use crate::media::{Color, ColorRole};
use crate::settings::Theme;
use crate::ui::widgets::{self, ButtonVariant};
use crate::ui::{AccessibilityRole, Node, Paint, TextStyle};

const MIN_TEXT_CONTRAST: f32 = 3.0;
const MIN_BACKGROUND_CONTRAST: f32 = 1.1;
const PADDING: f32 = 12.0;
const GAP: f32 = 6.0;
/// A title with more characters than this gets its own row.
const MAX_SHORT_TITLE_LENGTH: usize = 12;

/// The default title, and the fill and text colors, of the banners for a win and a loss.
pub const WIN_STYLE: (&str, (ColorRole, ColorRole)) = ("You win!", (ColorRole::Win, ColorRole::WinText));
pub const LOSS_STYLE: (&str, (ColorRole, ColorRole)) = ("Game over!", (ColorRole::Lose, ColorRole::LoseText));

#[derive(Clone, Default)]
pub struct Banner {
    pub title: String,
    /// A highlighted label beside the title, such as "New best!".
    pub badge: Option<String>,
    /// A plain label that is shown if there is no `badge`.
    pub note: Option<String>,
    pub text: Option<String>,
    pub statistics: Vec<(&'static str, String)>,
    pub buttons: Vec<ButtonSpec>,
    /// The fill and the text color. `None` selects the colors of a panel.
    pub colors: Option<(ColorRole, ColorRole)>,
}

impl Banner {
    /// `extra_button` is appended to the banner's own buttons.
    pub fn view<M>(&self, theme: &Theme, width: f32, extra_button: Option<Node<M>>) -> Node<M> {
        let (mut fill, text_color) = self.colors.unwrap_or((ColorRole::Panel, ColorRole::Text));
        let get_background_color =
            |fill: ColorRole| theme[fill].over(theme[ColorRole::Panel].over(theme[ColorRole::Background]));
        if get_background_color(fill).contrast_ratio(theme[ColorRole::Background]) < MIN_BACKGROUND_CONTRAST {
            fill = ColorRole::Panel;
        }
        let text_color = ensure_contrast(theme, theme[text_color], get_background_color(fill));
        let padding = if width < 200.0 { GAP } else { PADDING };
        let width = width - 2.0 * padding;
        let is_one_row =
            width >= 420.0 && !self.statistics.is_empty() && self.title.chars().count() <= MAX_SHORT_TITLE_LENGTH;

        // A narrow banner shows only the last word of a label, such as "Tile" for "Best tile".
        let shorten_label =
            |label: &'static str| if width < 150.0 { label.rsplit(' ').next().unwrap_or(label) } else { label };
        let statistics =
            self.statistics.iter().map(|(label, value)| build_statistic(shorten_label(label), value, text_color));
        let top = if is_one_row {
            let statistics =
                Node::row(statistics.map(|statistic| statistic.min_width(44.0).flex_shrink())).gap(16.0).flex_shrink();
            Node::row([self.build_heading(text_color, width, true).flex_fill().min_width(150.0), statistics])
                .gap(12.0)
                .align_center()
        } else {
            let column_count =
                [4, 2, 1].into_iter().find(|column_count| *column_count <= widgets::count_columns(width, 56.0));
            let statistics = (!self.statistics.is_empty())
                .then(|| widgets::build_grid(statistics, column_count.unwrap_or(1).min(self.statistics.len()), GAP));
            Node::column([self.build_heading(text_color, width, false)]).with_children(statistics).gap(GAP)
        };
        let text =
            self.text.iter().map(|text| Node::text(text, TextStyle::new(14.0, text_color).wrapped()).max_height(130.0));
        let content = Node::column([top])
            .with_children(text)
            .with_children([self.build_buttons(theme, width, extra_button)])
            .gap(8.0)
            .justify_center();
        Node::row([content.padding(padding, padding.min(8.0)).fill(fill).flex_fill()]).fill(ColorRole::Panel)
    }

    fn build_heading<M>(&self, text_color: Color, width: f32, has_badge_below: bool) -> Node<M> {
        let is_large =
            self.colors.is_some() && width >= 180.0 && self.title.chars().count() <= 2 * MAX_SHORT_TITLE_LENGTH;
        let style = TextStyle::new(if is_large { 28.0 } else { 19.0 }, text_color).bold().wrapped();
        let title = Node::text(truncate(&self.title, 300), style).max_height(80.0).flex_shrink();
        let title = title.with_role(AccessibilityRole::Alert, truncate(&self.title, 300)).key(("verdict", &self.title));
        let badge = self.badge.as_ref().map(|badge| {
            let text = Node::text(badge, TextStyle::new(13.0, ColorRole::AccentText).bold())
                .with_role(AccessibilityRole::Alert, badge);
            Node::row([text.flex_shrink()])
                .height(20.0)
                .padding(8.0, 0.0)
                .radius(10.0)
                .fill(ColorRole::Accent)
                .align_center()
        });
        let build_note = || Some(Node::text(self.note.as_ref()?, TextStyle::new(13.0, text_color).bold()).height(18.0));
        let badge = badge.or_else(build_note);
        if has_badge_below {
            Node::column([title]).with_children(badge.map(|badge| Node::row([badge])))
        } else {
            Node::row([title]).with_children(badge).flex_wrap().gap(GAP).align_center()
        }
    }

    fn build_buttons<M>(&self, theme: &Theme, width: f32, extra_button: Option<Node<M>>) -> Node<M> {
        let build_button = |(index, spec): (usize, &ButtonSpec)| {
            let button = spec.build_button().key(("card", &self.title, index));
            let hover_color = theme[ColorRole::PanelHover].over(theme[ColorRole::Background]);
            match spec.variant {
                // The default fill is translucent, so it could be unreadable on the banner's color.
                ButtonVariant::Secondary => button.fill(theme[ColorRole::Background]).hover_fill(hover_color),
                _ => button,
            }
        };
        let buttons: Vec<_> = self.buttons.iter().enumerate().map(build_button).chain(extra_button).collect();
        let row_count = buttons.len().div_ceil(widgets::count_columns(width, 88.0)).max(1);
        let column_count = buttons.len().div_ceil(row_count);
        widgets::build_grid(buttons, column_count, GAP)
    }
}

fn build_statistic<M>(label: &str, value: &str, text_color: Color) -> Node<M> {
    let content = [
        Node::text(
            label.to_uppercase(),
            TextStyle::new(12.0, Paint::Fixed(text_color.with_opacity(0.8))).bold().centered(),
        ),
        Node::text(truncate(value, 24), TextStyle::new(21.0, text_color).bold().centered()).height(27.0),
    ];
    Node::column(content).with_role(AccessibilityRole::Text, format!("{label} {value}"))
}

/// Returns `text_color` if it is readable on `background`, or else one of the theme's tile text colors.
fn ensure_contrast(theme: &Theme, text_color: Color, background: Color) -> Color {
    if text_color.over(background).contrast_ratio(background) >= MIN_TEXT_CONTRAST {
        return text_color;
    }
    background.pick_text_color(theme[ColorRole::TileDarkText], theme[ColorRole::TileLightText])
}
