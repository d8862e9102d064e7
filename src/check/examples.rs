//! Checks the `examples` of a mod, each of which describes one slide of one line.

use crate::bail;
use crate::common::{BoardSize, Error, Result, SourceLocation};
use crate::engine::notation::{CellToken, SlideExample, format_board};
use crate::engine::{self, Cells, DirectionId, FiniteF64, Layout, Position, Rules, StartParameters, TurnContext};
use crate::script::LuaRules;

/// Returns an error for each example of the last mod that fails.
pub fn check_examples(rules: &LuaRules) -> Vec<Error> {
    let source = super::get_last_mod(&rules.stack);
    let mut context = TurnContext::default();
    // The playtest reports an error in `start`.
    let initial_position = StartParameters::from_seed(0).start_game(rules, &mut context).map(|_| context.position).ok();
    let check_example = |text: &String| {
        let error = run_example(rules, initial_position.clone()?, text).err()?;
        let contains_example = |line: &str| line.contains(text) || line.replace('\\', "").contains(text);
        let location = source.code.lines().position(contains_example).map_or_else(
            || source.locate_identifier("examples"),
            |index| SourceLocation::from_line(&source.path, index + 1),
        );
        // An error that a hook raised keeps its own location.
        Some(if error.location.is_some() {
            error
        } else {
            error.wrap_message(|cause| format!("the example `{text}` fails: {cause}")).with_location(location)
        })
    };
    rules.infos.last().iter().flat_map(|info| &info.examples).filter_map(check_example).collect()
}

/// Slides the example on a board of one row, with the `game.state` of `initial_position`.
fn run_example(rules: &LuaRules, initial_position: Position, text: &str) -> Result<()> {
    let example: SlideExample = text.parse()?;
    let to_cells = |tokens: &[CellToken]| {
        Cells::from(
            tokens
                .iter()
                .map(|token| if let CellToken::Tile(tile) = token { Some(tile.clone()) } else { None })
                .collect::<Vec<_>>(),
        )
    };
    let walls: Vec<_> = (0..example.before.len()).filter(|&index| example.before[index] == CellToken::Wall).collect();
    let layout =
        Layout::grid(BoardSize::new(example.before.len(), 1)?, Some(&walls), &["left", "right", "up", "down"])?;
    let line_rules = LuaRules::load_with_layout(rules.stack.clone(), layout)?;

    let mut context = TurnContext::new(Position {
        cells: to_cells(&example.before),
        score: FiniteF64::default(),
        custom_layout: None,
        ..initial_position
    });
    engine::slide(&*line_rules, &mut context, DirectionId(0))?;
    let Position { cells: after, score, .. } = context.position;
    if after != to_cells(&example.after) || example.points.is_some_and(|points| points != score) {
        bail!("the actual result is `{} {:+}`", format_board(&line_rules.config().layout, &after), score.get());
    }
    Ok(())
}
