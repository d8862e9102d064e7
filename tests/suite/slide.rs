//! Property tests of the slide on random boards.

use lua2048::engine::{Cells, DirectionId, Position, Tile, TurnContext, can_slide, slide};
use lua2048::script::LuaRules;
use proptest::prelude::*;

use crate::support::*;

fn generate_board(tiles: &'static [&'static str]) -> impl Strategy<Value = Vec<Option<Tile>>> {
    prop::collection::vec(
        prop::option::weighted(0.75, prop::sample::select(tiles).prop_map(|tile| tile.parse().unwrap())),
        16,
    )
}

/// Returns the tiles and the score after the slide.
fn slide_board(mods: &LuaRules, tiles: &[Option<Tile>], direction: u8) -> (Vec<Option<Tile>>, f64) {
    let mut context = TurnContext::new(Position { cells: Cells::from(tiles.to_vec()), ..Position::default() });
    let predicts_change = can_slide(mods, &mut context, DirectionId(direction)).unwrap();
    let has_changes = slide(mods, &mut context, DirectionId(direction)).unwrap().has_changes();
    let after: Vec<_> = context.position.cells.into();
    assert_eq!(predicts_change, after != tiles, "can_slide");
    assert_eq!(has_changes, after != tiles, "has_changes");
    (after, context.position.score.get())
}

fn list_values(tiles: &[Option<Tile>]) -> Vec<f64> {
    tiles.iter().flatten().map(Tile::value).collect()
}

/// Returns the board whose cell at x and y has the tile of `source_index(x, y)`.
fn transform_board(tiles: &[Option<Tile>], source_index: fn(usize, usize) -> usize) -> Vec<Option<Tile>> {
    Vec::from_fn(16, |index| tiles[source_index(index % 4, index / 4)].clone())
}

/// Generates a game whose merges conserve the sum of the tiles, a board with rocks, and a direction.
fn generate_conserving_slide() -> impl Strategy<Value = (&'static str, Vec<Option<Tile>>, u8)> {
    let games = prop::sample::select(&["threes", "fibonacci", "even-odds"][..]);
    (games, generate_board(&["1", "2", "3", "6", "rock"]), 0..8_u8)
}

fn find_rocks(tiles: &[Option<Tile>]) -> Vec<bool> {
    tiles.iter().map(|tile| matches!(tile, Some(Tile::Text(_)))).collect()
}

proptest! {
    #![proptest_config(create_proptest_config(300))]

    #[test]
    fn classic_matches_a_reference_implementation(tiles in generate_board(&["2", "4", "8"])) {
        let (after, score) = slide_board(&load_mod_stack(&[]), &tiles, 0);
        let mut expected_score = 0.0;
        for (row, after) in tiles.chunks(4).zip(after.chunks(4)) {
            let (mut rest, mut expected) = (&list_values(row)[..], Vec::new());
            while let [front, behind @ ..] = rest {
                let is_merge = behind.first() == Some(front);
                expected.push(if is_merge { 2.0 * front } else { *front });
                expected_score += if is_merge { 2.0 * front } else { 0.0 };
                rest = &behind[usize::from(is_merge)..];
            }
            prop_assert_eq!(list_values(&after[..expected.len()]), list_values(after));
            prop_assert_eq!(list_values(after), expected);
        }
        prop_assert_eq!(score, expected_score);
    }

    #[test]
    fn every_direction_is_symmetric_to_left(tiles in generate_board(&["2", "4", "rock"]), is_step_slide in any::<bool>()) {
        let mods = load_mod_stack(&["rocks", if is_step_slide { "return { slide = 'step' }" } else { "return { }" }]);
        let (after_left, expected_score) = slide_board(&mods, &tiles, 0);
        let transforms: [fn(usize, usize) -> usize; 3] = [|x, y| y * 4 + 3 - x, |x, y| x * 4 + y, |x, y| x * 4 + 3 - y];
        for (direction, transform) in (1..).zip(transforms) {
            let (after, score) = slide_board(&mods, &transform_board(&tiles, transform), direction);
            prop_assert_eq!(after, transform_board(&after_left, transform));
            prop_assert_eq!(score, expected_score);
        }
    }

    #[test]
    fn a_slide_conserves_the_board_invariants((game, tiles, direction) in generate_conserving_slide()) {
        let (after, _) = slide_board(&load_mod_stack(&[game, "rocks", "diagonal"]), &tiles, direction);
        prop_assert_eq!(list_values(&after).iter().sum::<f64>(), list_values(&tiles).iter().sum::<f64>(), "the tile sum");
        prop_assert_eq!(find_rocks(&after), find_rocks(&tiles), "the fixed tiles");
    }
}
