//! Hints and autoplay, and their effect on the ranking of a game.

use super::checks::*;
use crate::support::*;

#[test]
fn cancelled_confirmation_leaves_the_game_unaided() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_seed(1);
    let position = ui.press("left up right down").position();
    for (button, question) in [("Hint", "Take a hint?"), ("Auto", "Let the computer play?")] {
        assert_has_node(ui.click(button), question);
        ui.click("Cancel").advance_ms(1000);
    }
    assert_eq!(ui.position(), position);
    assert_eq!(ui.statistics().unaided_totals.game_count, 1);
}

#[test]
fn take_back_reverts_autoplay_to_a_ranked_assisted_game() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_seed(1);
    let position = ui.press("left up right down").position();
    ui.click("Auto").click("Let it play");
    (0..20).for_each(|_| _ = ui.advance_ms(250));
    assert_contains_all(join_labels(ui.click("Stop")), &["not counted", "set no best score"]);
    assert_eq!(ui.click("Take back").position(), position);
    assert_eq!(ui.statistics().ranked_totals.game_count, 1);
    assert_eq!(ui.statistics().unaided_totals.game_count, 0);
    assert_lacks_node(&mut ui, "Take back");
}

#[test]
fn hint_marks_the_game_as_assisted() {
    let directory = TestDirectory::new();
    assert_contains_all(join_labels(directory.open_with_seed(1).press("i i")), &["Hint: ", "with help"]);
}

/// Lets autoplay score some points, and stops it with a key.
fn run_autoplay(directory: &TestDirectory) -> TestApp {
    let mut ui = directory.open_with_seed(1);
    ui.press("ctrl+p enter + +");
    (0..30).for_each(|_| _ = ui.advance_ms(100));
    let position = ui.press("left").position();
    assert!(position.move_count >= 10, "autoplay made only {} moves", position.move_count);
    assert!(position.score.get() > 0.0);
    ui
}

#[test]
fn any_key_stops_autoplay() {
    let directory = TestDirectory::new();
    let mut ui = run_autoplay(&directory);
    let position = ui.position();
    (0..5).for_each(|_| _ = ui.advance_ms(1000));
    assert_eq!(ui.position(), position);
}

#[test]
fn game_sets_no_best_score_until_autoplay_is_undone() {
    let directory = TestDirectory::new();
    let mut ui = run_autoplay(&directory);
    assert_eq!(ui.best_score(), 0.0);
    (0..ui.position().move_count).for_each(|_| _ = ui.press("u"));
    let score = ui.press("left up right down left up right down").position().score.get();
    assert!(score > 0.0);
    assert_eq!(ui.best_score(), score);
}
