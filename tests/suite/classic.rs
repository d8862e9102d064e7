//! Tests of the classic rules. Each covers a bug that another implementation of 2048 has shipped.

use lua2048::engine::GameRng;
use serde_json::json;

use crate::support::*;

#[test]
fn a_row_slides_by_the_classic_rules() {
    let mut pipe = PipeProcess::new("");
    for (before, direction, after, points) in [
        ("2 2 4 8", "left", "4 4 8 .", 4),
        ("2 2 2 2", "left", "4 4 . .", 8),
        ("4 2 2 .", "left", "4 4 . .", 4),
        ("2 . . 2", "left", "4 . . .", 4),
        ("2 2 2 .", "left", "4 2 . .", 4),
        ("2 2 2 .", "right", ". . 2 4", 4),
        ("2 4 2 .", "left", "2 4 2 .", 0),
    ] {
        let response = pipe.run_on_board(before, &format!("slide {direction}"));
        assert_eq!(response["board"], pad_board(after), "{before} {direction}");
        assert_eq!(response["score"], points, "{before} {direction}");
    }
}

#[test]
fn an_illegal_move_leaves_the_position_unchanged() {
    let response = PipeProcess::new("").run(&format!("new 5;board {};move left", pad_board("2 4 . .")));
    assert_eq!(response["board"], pad_board("2 4 . ."));
    assert_eq!(response["changed"], false);
    assert_eq!(response["moves"], 0);
}

#[test]
fn an_illegal_move_does_not_advance_the_rng() {
    let mut pipe = PipeProcess::new("");
    let setup = format!("new 5;board {}", pad_board("2 4 . ."));
    assert_eq!(pipe.run(&format!("{setup};move left;move down")), pipe.run(&format!("{setup};move down")));
}

#[test]
fn a_full_board_is_not_over_while_a_merge_remains() {
    let response = PipeProcess::new("").run("board 2 4 2 4/4 2 4 2/2 4 2 8/4 2 4 8");
    assert_eq!(response["over"], false);
    assert_eq!(response["legal"], json!(["up", "down"]));
}

#[test]
fn game_over_is_detected_in_the_move_that_causes_it() {
    let response = PipeProcess::new("").run("board . 8 16 32/64 128 256 8/8 16 32 64/64 128 256 8;move left");
    assert_eq!(response["over"], true);
    assert_eq!(response["legal"], json!([]));
}

#[test]
fn a_win_shows_even_if_the_same_turn_ends_the_game() {
    let mut ui = TestDirectory::new().open_with_board("1024 1024 16 32/64 128 256 8/8 16 32 64/64 128 256 8");
    ui.press("left").advance_ms(2000);
    assert!(ui.position().is_won);
    assert!(ui.position().game_over.is_some());
    assert!(ui.find_rect("You win!").is_some());
    assert!(ui.find_rect("Try again").is_some());
    assert_eq!(ui.find_rect("Keep going"), None);
}

#[test]
fn play_continues_after_the_win_is_dismissed() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board("1024 1024 . .");
    ui.press("left").advance_ms(2000);
    assert_eq!(ui.press("down").position().move_count, 1, "the overlay must block moves");
    ui.click("Keep going").press("down right").advance_ms(2000);
    assert_eq!(ui.position().move_count, 3);
    assert_eq!(ui.find_rect("Keep going"), None);
}

#[test]
fn colors_match_the_original_game() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_with_board("2 4 8 16/32 64 128 256/512 1024 2048 4096/1048576 . . .");
    let colors: Vec<_> = (1..=13).map(|cell| ui.get_tile_color_hex(cell)).collect();
    assert_eq!(
        colors.join(" "),
        "eee4da ede0c8 f2b179 f59563 f67c5f f65e3b edcf72 edcc61 edc850 edc53f edc22e 3c3a32 3c3a32"
    );
    assert_eq!(ui.get_tile_color_hex(16), "cdc1b4", "the empty cell");
    assert_eq!(ui.get_background_hex(), "faf8ef", "the window background");
}

#[test]
fn spawns_follow_the_classic_distribution() {
    let mut pipe = PipeProcess::new("");
    let (mut four_count, mut spawn_counts) = (0, [0; 16]);
    for _ in 0..3000 {
        let response = pipe.run_on_board(". . . 64", "move left");
        let (cell, tile) =
            split_board_cells(&response).into_iter().enumerate().skip(1).find(|(_, tile)| *tile != ".").unwrap();
        four_count += usize::from(tile == "4");
        spawn_counts[cell] += 1;
    }
    assert!((240..360).contains(&four_count), "{four_count}");
    assert!(spawn_counts[1..].iter().all(|count| (150..250).contains(count)), "{spawn_counts:?}");
}

/// Saved games and replays depend on this sequence.
#[test]
fn the_rng_sequence_is_pinned() {
    let mut rng = GameRng::new(0);
    // The constants are the first outputs of xoshiro256++, seeded with 0 through SplitMix64.
    assert_eq!(rng.next_f64(), (5987356902031041503_u64 >> 11) as f64 / 2_f64.powi(53));
    assert_eq!(rng.next_below(1 << 32), 7051070477665621255 >> 32);
}

/// Replays depend on the order in which the rules use the RNG.
#[test]
fn a_seeded_game_is_pinned() {
    let response = PipeProcess::new("--seed 2048").run(&["move left;move down;move right;move up"; 5].join(";"));
    assert_eq!(response["board"], "2 8 8 4/. 4 16 4/. . . ./. . . 2");
}
