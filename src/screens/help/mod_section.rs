//! The help text of each mod, and its slide examples drawn as tiles.

use std::sync::Arc;

use crate::engine::Rules;
use crate::engine::notation::{CellToken, SlideExample};
use crate::media::ColorRole;
use crate::model::Model;
use crate::presentation::ViewBuilder;
use crate::render::TileVisual;
use crate::screens::components::build_tile;
use crate::script::ModInfo;
use crate::ui::{AccessibilityRole, Node, TextStyle, widgets};

const MAX_EXAMPLE_COUNT: usize = 40;
const MAX_EXAMPLE_LENGTH: usize = 12;
const TILE_SIZE: f32 = 44.0;

pub struct ModHelpSection {
    info: ModInfo,
    examples: Vec<ExampleView>,
}

struct ExampleView {
    /// The line before and after a slide to the left.
    lines: [Vec<ExampleCell>; 2],
    points: Option<String>,
}

enum ExampleCell {
    Empty,
    Wall,
    Tile(Arc<TileVisual>),
}

/// The base mod has a section only if no other game mod is selected.
pub fn build_help_sections(model: &Model) -> Vec<ModHelpSection> {
    let Some(game) = &model.game else { return Vec::new() };
    let rules = game.rules();
    let has_game_mod = rules.infos.iter().skip(1).any(|info| !info.is_modifier);
    let mut builder = ViewBuilder::new(rules, &model.services.theme, game.position());
    let mut build_example = |text: &String| {
        let example = text.parse::<SlideExample>().ok().filter(|example| example.before.len() <= MAX_EXAMPLE_LENGTH)?;
        let lines = [&example.before, &example.after]
            .map(|line| line.iter().map(|cell| build_example_cell(cell, &mut builder)).collect());
        let points = example.points.filter(|points| points.get() != 0.0).map(|points| format!("{:+}", points.get()));
        Some(ExampleView { lines, points })
    };
    let build_section = |info: &ModInfo| {
        let examples = info.examples.iter().take(MAX_EXAMPLE_COUNT).filter_map(&mut build_example).collect();
        ModHelpSection { info: info.clone(), examples }
    };
    rules.with_shared_budget(|| rules.infos[usize::from(has_game_mod)..].iter().map(build_section).collect())
}

impl ModHelpSection {
    pub fn view<M>(&self) -> Vec<Node<M>> {
        let mut list_items = vec![widgets::build_heading(&self.info.name)];
        list_items.extend(self.info.format_byline().map(|byline| widgets::build_note(&byline)));
        let paragraphs =
            if self.info.help.is_empty() { std::slice::from_ref(&self.info.description) } else { &self.info.help };
        list_items.extend(paragraphs.iter().map(|paragraph| widgets::build_paragraph(paragraph)));
        if !self.examples.is_empty() {
            list_items.push(widgets::build_note("Before and after a slide to the left:"));
            list_items.push(Node::row(self.examples.iter().map(ExampleView::view)).flex_wrap().gap(10.0));
        }
        list_items
    }
}

impl ExampleView {
    fn view<M>(&self) -> Node<M> {
        let build_cell = |cell: &ExampleCell| match cell {
            ExampleCell::Empty => Node::empty().width(TILE_SIZE).height(TILE_SIZE).flex_shrink().fill(ColorRole::Cell),
            ExampleCell::Wall => Node::empty().width(TILE_SIZE / 3.0).flex_shrink().fill(ColorRole::Background),
            ExampleCell::Tile(visual) => build_tile(visual, TILE_SIZE),
        };
        let get_name = |cell: &ExampleCell| {
            match cell {
                ExampleCell::Empty => "empty",
                ExampleCell::Wall => "wall",
                ExampleCell::Tile(visual) => &visual.accessible_name,
            }
            .to_owned()
        };
        let [before, after] = self.lines.each_ref().map(|line| {
            Node::row(line.iter().map(build_cell)).gap(4.0).padding(4.0, 4.0).fill(ColorRole::Board).flex_shrink()
        });
        let [before_names, after_names] =
            self.lines.each_ref().map(|line| line.iter().map(get_name).collect::<Vec<_>>().join(", "));
        let style = TextStyle::new(15.0, ColorRole::Text).bold();
        let points = self.points.iter().map(|points| Node::text(points, style));
        let row = Node::row([before, Node::text("→", style), after])
            .with_children(points)
            .gap(6.0)
            .align_center()
            .flex_shrink();
        row.with_role(AccessibilityRole::Image, format!("{before_names} becomes {after_names}"))
    }
}

fn build_example_cell(cell: &CellToken, builder: &mut ViewBuilder) -> ExampleCell {
    match cell {
        CellToken::Empty => ExampleCell::Empty,
        CellToken::Wall => ExampleCell::Wall,
        CellToken::Tile(tile) => ExampleCell::Tile(builder.build_tile_visual(tile, None)),
    }
}
