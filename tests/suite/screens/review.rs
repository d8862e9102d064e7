//! The review screen.

use super::checks::*;
use crate::support::*;

/// On this board, down loses and left does not.
const BOARD_BEFORE_MISTAKE: &str = "128 64 32 16/256 32 16 8/8 16 64 32/. 4 16 64";

fn open_review_of_lost_game(directory: &TestDirectory) -> TestApp {
    let mut ui = directory.open_with_board(BOARD_BEFORE_MISTAKE);
    ui.press("down").advance_ms(2000);
    ui.click("Review");
    ui
}

#[test]
fn review_opens_before_the_worst_move() {
    let directory = TestDirectory::new();
    let mut ui = open_review_of_lost_game(&directory);
    let explanation = "You played down, which cost 100% of your chances. Better: left.";
    assert_contains_all(join_labels(&mut ui), &[explanation, "Move 1: −100%", "Accuracy 37%"]);
    assert_eq!(ui.board(), BOARD_BEFORE_MISTAKE);
}

#[test]
fn mistake_button_seeks_to_its_move() {
    let directory = TestDirectory::new();
    let mut ui = open_review_of_lost_game(&directory);
    assert!(ui.press("right").position().game_over.is_some());
    assert_eq!(ui.click("Move 1: −100%").board(), BOARD_BEFORE_MISTAKE);
}

#[test]
fn try_from_here_continues_from_the_displayed_position() {
    let directory = TestDirectory::new();
    let mut ui = open_review_of_lost_game(&directory);
    assert!(ui.click("Try from here").press("left").position().game_over.is_none());
    assert_eq!(ui.position().move_count, 1);
    assert_lacks_node(&mut ui, "Try from here");
}

#[test]
fn past_click_based_game_can_be_reviewed() {
    let directory = create_directory_with_bundled_mod("town");
    let mut ui = directory.open_with_seed(1);
    let final_position = ui.press(&["tab enter"; 6].join(" ")).position();
    assert_contains_all(join_labels(ui.press("n t").click("Review")), &["Accuracy ", "Town"]);
    assert_eq!(ui.press("shift+right").position(), final_position);
}
