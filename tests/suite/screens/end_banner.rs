//! The banner of a won or lost game.

use lua2048::app::Event;
use lua2048::common::Error;

use super::checks::*;
use crate::support::*;

/// A move to the left wins this board, or loses the next one.
const ALMOST_WON: &str = "1024 1024 4 64/8 . . .";
const ALMOST_LOST: &str = ". 8 16 32/64 128 256 8/8 16 32 64/64 128 256 8";
const NO_SPAWN_MOD: &str = "return { name = 'Still', spawn = false }";

fn open_won_game(directory: &TestDirectory) -> TestApp {
    let mut ui = directory.open_with_board(ALMOST_WON);
    ui.press("left").advance_ms(2000);
    ui
}

#[test]
fn banner_never_covers_the_board() {
    for size in [[260, 300], [520, 340], [540, 720], [500, 540], [1280, 720]] {
        let directory = TestDirectory::new();
        let mut ui = directory.open_with_board(ALMOST_WON);
        ui.resize(size).press("left");
        assert_eq!(ui.get_tile_color_hex(3), TILE_64_COLOR, "{size:?}");
        assert_eq!(ui.get_tile_color_hex(5), TILE_8_COLOR, "{size:?}");
        let board = ui.find_rect("Board").unwrap();
        for label in ["You win!", "Keep going", "Undo", "Review", "Share"] {
            assert!(ui.find_rect(label).unwrap().intersection(board).is_empty(), "{label} at {size:?}");
        }
        assert!(ui.find_rect("Mods").or(ui.find_rect("Menu")).is_some(), "the menus are unreachable at {size:?}");
    }
}

#[test]
fn banner_waits_for_the_animation() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board(ALMOST_LOST);
    assert_lacks_node(ui.press("left"), "Try again");
    ui.advance_ms(2000);
    assert_has_node(&mut ui, "Try again");
}

#[test]
fn swipe_that_starts_on_try_again_does_not_press_it() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board(ALMOST_LOST);
    let final_position = ui.press("left").position();
    ui.advance_ms(2000);
    let [x, y] = ui.find_rect("Try again").unwrap().center();
    ui.drag([x - 30.0, y], [x + 30.0, y]);
    assert_eq!(ui.position(), final_position);
    assert_eq!(ui.click("Try again").position().move_count, 0);
}

#[test]
fn banner_shows_the_statistics_of_the_game() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_seed(2);
    let end = ui.play_until_game_over().position();
    let statistics = format!("Score {}|Best tile {}|Moves {}", end.score, end.cells.max_value(), end.move_count);
    assert_contains_all(join_labels(&mut ui), &["Game over!", "Time 0:00", &statistics]);
}

#[test]
fn equal_score_is_not_a_new_best() {
    let directory = TestDirectory::new();
    assert_has_node(directory.open_with_seed(2).play_until_game_over(), "New best!");
    assert_lacks_node(directory.open_with_seed(2).play_until_game_over(), "New best!");
}

#[test]
fn best_text_tile_is_the_one_of_highest_rank() {
    let directory = TestDirectory::with_mod(
        "return { spawn = false, lose = function(game) return game.moves > 0 end,
           palette = function(tile) return { rank = ({ moss = 1, oak = 3, weed = 2 })[tile] } end }",
    );
    let mut ui = directory.open_with_board("weed oak moss .");
    ui.press("down").advance_ms(2000);
    assert_has_node(&mut ui, "Best tile oak");
    assert_eq!(ui.statistics().games[0].best_tile, "oak");
}

#[test]
fn share_copies_the_result_with_an_emoji_board() {
    let directory = TestDirectory::with_mod(NO_SPAWN_MOD);
    let summary = "lua2048: Still\n2048 points · best tile 2048 · won\n1 move · 0:00 · not counted";
    let board = "🟨⬜🟥⬛\n🟧⬛⬛⬛\n⬛⬛⬛⬛\n⬛⬛⬛⬛";
    assert_eq!(open_won_game(&directory).click("Share").take_copied_text(), format!("{summary}\n{board}"));
}

#[test]
fn successful_share_is_confirmed_in_the_banner() {
    let directory = TestDirectory::with_mod(NO_SPAWN_MOD);
    let mut ui = open_won_game(&directory);
    ui.click("Share").send(Event::CopyFinished(Ok(())));
    assert_has_node(&mut ui, "Copied");
    assert_has_node(&mut ui, "Not counted");
    assert_eq!(ui.notice_text(), "");
}

#[test]
fn failed_share_is_not_reported_as_copied() {
    let directory = TestDirectory::with_mod(NO_SPAWN_MOD);
    let mut ui = open_won_game(&directory);
    ui.click("Share").send(Event::CopyFinished(Err(Error::new("no display"))));
    assert_lacks_node(&mut ui, "Copied");
    assert_eq!(ui.error_text(), "Cannot copy to the clipboard: no display");
}
