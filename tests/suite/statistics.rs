//! The statistics screen: totals, rankings, and deleting games.

use lua2048::store::{BestScorePath, GameRecord, Statistics, Verification};

use crate::support::*;

/// Returns the labels of the numbered ranking rows that contain `text`.
fn find_ranking_rows(window: &mut TestApp, text: &str) -> Vec<String> {
    window.get_accessible_labels().into_iter().filter(|label| label.contains(text) && label.contains(". ")).collect()
}

#[test]
fn a_game_in_progress_is_not_plotted() {
    let directory = TestDirectory::new();
    assert!(directory.open_with_seed(1).press("left up t").find_rect("Scores over time").is_none());
}

/// Wins six games, of which three take 9, 3 and 6 seconds, and opens the statistics.
fn open_statistics_after_six_wins(directory: &TestDirectory) -> TestApp {
    directory.write("config.toml", "mods = 'test'");
    directory.write("mods/test.lua", "return { win = function(game) return game.moves == 2 end }");
    let mut window = directory.open_with_seed(1);
    window.press("left");
    for seconds in [9, 3, 6] {
        window.press("n left right").press("escape n up").advance_ms(1000 * seconds);
        window.press("down left right escape");
    }
    assert_contains_all(window.press("t").accessible_text(), &["The scores of 6 games"]);
    window
}

#[test]
fn the_fastest_wins_are_sorted_by_time() {
    let directory = TestDirectory::new();
    let rows = find_ranking_rows(open_statistics_after_six_wins(&directory).click("Fastest wins"), "Won in");
    assert_eq!(rows[3..], ["4. Won in 0:03", "5. Won in 0:06", "6. Won in 0:09"]);
}

#[test]
fn the_best_games_are_sorted_by_score() {
    let directory = TestDirectory::new();
    let rows = find_ranking_rows(open_statistics_after_six_wins(&directory).click("Ten best"), "best tile");
    let scores: Vec<u32> = rows.iter().map(|row| row.split(' ').nth(1).unwrap().parse().unwrap()).collect();
    assert_eq!(scores.len(), 6, "{rows:?}");
    assert!(scores.is_sorted_by(|a, b| a >= b), "{rows:?}");
}

/// After a first game, plays one with undo and one with a hint.
const TWO_ASSISTED_GAMES: [&str; 4] = ["n", EIGHT_MOVES, EIGHT_MOVES, "u n i i left up n"];

#[test]
fn the_unaided_totals_exclude_assisted_games() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(1);
    let unaided_score = window.press(EIGHT_MOVES).position().score.get();
    let statistics = window.press(&TWO_ASSISTED_GAMES.join(" ")).statistics();
    assert_eq!(statistics.games.len(), 3);
    assert_eq!(statistics.ranked_totals.game_count, 3);
    assert_eq!(statistics.unaided_totals.game_count, 1);
    assert_eq!(statistics.unaided_totals.best_score, Some(unaided_score));
    assert!(statistics.ranked_totals.best_score > Some(unaided_score));
}

#[test]
fn a_past_game_can_be_continued_after_watching_it() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(1);
    let first_game = window.press(EIGHT_MOVES).position();
    window.press(&TWO_ASSISTED_GAMES.join(" "));
    let watch_first_game = "t down down down down right enter";
    assert_eq!(window.press(watch_first_game).position().move_count, 0);
    window.advance_ms(300);
    assert_eq!(window.press("shift+right").position(), first_game);
    let continue_first_game = "escape right enter";
    assert_eq!(window.press(continue_first_game).position(), first_game);
    assert_eq!(window.press("left").position().move_count, first_game.move_count + 1);
}

/// A tick after undo to step 0 leaves such a record.
#[test]
fn a_game_with_no_moves_left_keeps_its_best_score() {
    let record = GameRecord {
        step_count: 1,
        verification: Some(Verification { rules_version: "1".into(), valid_step_count: 1, best_score: Some(500.0) }),
        best_score_path: Some(BestScorePath { score: 500.0, shared_step_count: 0, inputs: None }),
        ..GameRecord::default()
    };
    let totals = Statistics::from_records(vec![record], "1").ranked_totals;
    assert_eq!(totals.best_score, Some(500.0));
    assert_eq!(totals.game_count, 0);
}

#[test]
fn canceling_the_confirmation_deletes_nothing() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(2);
    window.press(EIGHT_MOVES).press("n t").click("Delete this game").press("escape");
    assert_eq!(window.statistics().games.len(), 1);
}

#[test]
fn deleting_a_game_removes_its_best_score() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_seed(2);
    window.play_until_game_over().press("n t").click("Delete this game").click("Delete").press("escape u");
    assert_eq!(window.statistics().games.len(), 0);
    assert_eq!(window.best_score(), 0.0);
    assert_eq!(window.error_text(), "");
}

#[test]
fn a_history_cannot_be_deleted_while_another_window_plays_it() {
    let directory = TestDirectory::new();
    directory.open_app().press(EIGHT_MOVES);
    let (mut window, other_window) = (directory.open_with_seed(1), directory.open_app());
    window.press("t").click("All games").click("Delete all of Classic, 4x4").click("Delete");
    assert_contains_all(window.error_text(), &["open in another window"]);
    drop(other_window);
    assert!(window.click("Delete all of Classic, 4x4").click("Delete").statistics().games.is_empty());
}

#[test]
fn deleting_a_history_frees_only_the_space_of_its_stack() {
    let directory = TestDirectory::with_config("mods = 'threes'");
    let threes_game = directory.open_app().press("left up right").position();
    directory.write("config.toml", "size = 8");
    directory.open_app().press_without_waiting(&["left down right up"; 800].join(" ")).advance_ms(0);
    let get_file_size = || directory.database_path().metadata().unwrap().len();
    let size_before = get_file_size();

    let mut window = directory.open_with_seed(1);
    window.press("t").click("All games");
    assert_contains_all(window.accessible_text(), &["Games: 2", "Threes, 4x4", "1 game · 0 wins"]);
    window.click("Delete all of Classic, 8x8").click("Delete");
    assert!(get_file_size() < size_before / 10, "{} of {size_before} bytes remain", get_file_size());
    assert!(window.find_rect("Games: 1").is_some());
    window.press("escape left up m").click("Options").click("Reset width").click("Games").click("Threes");
    assert_eq!(window.position(), threes_game);
}

#[test]
fn the_overview_excludes_an_unranked_game_from_its_totals() {
    let directory = TestDirectory::new();
    let mut window = directory.open_with_board("2 2 . .");
    assert_contains_all(window.press("left n left right t right").accessible_text(), &["Games: 1", "1 not counted"]);
}
