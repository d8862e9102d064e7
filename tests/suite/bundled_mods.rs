//! Tests of the rules of each bundled mod.

use lua2048::analysis::{Bot, BotStrategy};
use lua2048::engine::{Rules, StartParameters, TurnContext};
use serde_json::{Value, json};

use crate::support::*;

fn read_numbers(list: &Value) -> Vec<u64> {
    list.as_array().map(|list| list.iter().map(|number| number.as_u64().unwrap()).collect()).unwrap_or_default()
}

#[test]
fn all_bundled_content_passes_check() {
    let output = TestDirectory::new().run(&["check"]);
    assert_eq!(output.stderr, "");
    assert_eq!(output.exit_code, 0);
    assert_eq!(
        output.stdout.lines().filter(|line| line.starts_with("ok")).count(),
        BUNDLED_GAMES.len() + BUNDLED_MODIFIERS.len()
    );
}

#[test]
fn every_game_is_playable_with_the_modifiers() {
    for game in BUNDLED_GAMES {
        for modifiers in BUNDLED_MODIFIERS.chunks(1).chain([&BUNDLED_MODIFIERS[..]]) {
            let names = [&[game], modifiers].concat();
            let (mods, mut bot, mut context, mut input_count) =
                (load_mod_stack(&names), Bot::new(BotStrategy::Random), TurnContext::default(), 0);
            for seed in 0..3 {
                bot.start_game(&*mods, &mut context, &StartParameters::from_seed(seed)).unwrap();
                while context.position.game_over.is_none() && bot.inputs.len() < 150 {
                    assert_eq!(bot.play_next_input(&*mods, &mut context), Ok(true), "{names:?}");
                    assert_eq!(mods.get_hud(&mut context).err(), None, "{names:?}");
                    let cells = context.position.cells.clone();
                    cells.tiles().for_each(|(cell, tile)| {
                        assert_eq!(mods.get_tile_appearance(&mut context, &tile, Some(cell)).err(), None, "{names:?}")
                    });
                }
                input_count += bot.inputs.len();
            }
            assert!(input_count > 0, "{names:?}");
        }
    }
}

#[test]
fn cascade_merges_repeatedly_in_one_move() {
    let mut pipe = PipeProcess::in_directory(
        TestDirectory::with_files(&[("mods/quiet.lua", "return { spawn = false }")]),
        "--mod cascade --mod quiet",
    );
    for (before, after) in
        [("2 2 2 2", "8 . . ."), ("2 4 4 2", "2 8 2 ."), ("2 4 4 4", "2 8 4 ."), ("2 2 4 8", "16 . . .")]
    {
        assert_eq!(pipe.run_on_board(before, "move left")["board"], pad_board(after));
    }
    assert_eq!(pipe.run("show")["score"], 28);
}

#[test]
fn cascade_starts_with_two_tiles() {
    assert_eq!(count_tiles(&PipeProcess::new("--mod cascade").run("show")), 2);
}

#[test]
fn cascade_accepts_a_move_that_slides_nothing() {
    let response = PipeProcess::new("--mod cascade").run_on_board("2048 . . .", "move left");
    assert_eq!(count_tiles(&response), 3);
    assert_eq!(response["moves"], 1);
    assert_eq!(response["won"], false);
}

#[test]
fn each_game_has_its_spawn_probabilities() {
    for (game, tile, expected_frequency) in [
        ("cascade", "4", 0.5),
        ("even-odds", "4", 0.5),
        ("fibonacci", "2", 0.1),
        ("triples", "9", 0.1),
        ("fe26", "2", 0.1),
        ("hex", "2", 0.1875),
        ("cube", "4", 0.2),
        ("falling", "{falling=1,value=4}", 0.2),
    ] {
        let mut pipe = PipeProcess::new(&format!("--mod {game}"));
        let starts: Vec<_> = (0..1500).map(|_| pipe.run("new")).collect();
        let frequency = starts.iter().flat_map(split_board_cells).filter(|cell| *cell == tile).count() as f64
            / starts.iter().map(count_tiles).sum::<usize>() as f64;
        assert!((frequency - expected_frequency).abs() < 0.03, "{game}: {frequency}");
    }
}

#[test]
fn games_use_their_own_palettes() {
    for (game, expected_colors) in
        [("cascade", "ffffff faebd7 e8f444 f84b4b"), ("even-odds", "eee4da ede0c8 99cc00 3c3a32")]
    {
        let directory = TestDirectory::with_files(&[("config.toml", &format!("mods = '{game}'"))]);
        let mut ui = directory.open_with_board("2 4 512 8192");
        assert_eq!([1, 2, 3, 4].map(|cell| ui.get_tile_color_hex(cell)).join(" "), expected_colors);
    }
}

#[test]
fn threes_deals_the_initial_board_from_a_deck() {
    let mut pipe = PipeProcess::new("--mod threes");
    let start = pipe.run("show");
    let on_board = split_board_cells(&start).into_iter().filter_map(|cell| cell.parse().ok());
    let mut cards: Vec<u64> =
        on_board.chain(read_numbers(&start["state"]["deck"])).chain(read_numbers(&start["state"]["next"])).collect();
    cards.sort();
    assert_eq!(count_tiles(&start), 9);
    assert_eq!(cards, [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]);
}

#[test]
fn threes_spawns_the_next_card_behind_a_line_that_moved() {
    let mut pipe = PipeProcess::new("--mod threes");

    let next = pipe.run_on_board("6 12 . ./. 6 . .", "show")["hud"][0]["tile"].clone();
    let response = pipe.run("move left");
    assert_eq!(split_board_cells(&response)[7], next.as_str().unwrap());
    assert_eq!(response["score"], 45 + if next == "3" { 3 } else { 0 });
}

#[test]
fn threes_deals_occasional_bonus_cards() {
    let mut pipe = PipeProcess::new("--mod threes");
    let mut bonuses: Vec<_> = (0..600)
        .map(|_| read_numbers(&pipe.run_on_board(". 768 . .", "move left")["state"]["next"]))
        .filter(|next| next[0] > 3)
        .collect();
    assert!((15..45).contains(&bonuses.len()), "{}", bonuses.len());
    bonuses.sort();
    bonuses.dedup();
    assert_eq!(bonuses, [[6, 12, 24], [12, 24, 48], [24, 48, 96]]);
}

#[test]
fn isotopic_gives_an_unstable_tile_a_fuse() {
    let response = PipeProcess::new("--mod isotopic").run("board 4 . 4/. . ./. . .;move left");
    assert_eq!(split_board_cells(&response)[0], "{fuse=5,value=8}");
}

#[test]
fn isotopic_removes_a_tile_whose_fuse_expires() {
    let response = PipeProcess::new("--mod isotopic").run("board . . {fuse=1,value=8}/. . ./. . .;move left");
    assert!(!response["board"].to_string().contains('8'), "{response}");
}

#[test]
fn fe26_decays_a_tile_whose_fuse_expires() {
    let board = ". {fuse=1,value=56} {fuse=1,value=20} {fuse=2,value=7}";
    let response = PipeProcess::new("--mod fe26").run_on_board(board, "move left");
    assert_eq!(split_board_cells(&response)[..3], ["56", "16", "{fuse=1,value=7}"]);
    assert_eq!(response["score"], 92);
    assert_eq!(response["won"], true);
}

#[test]
fn fe26_clamps_the_score_at_zero_after_a_decay_penalty() {
    assert_eq!(PipeProcess::new("--mod fe26").run_on_board(". {fuse=1,value=52} . .", "move left")["score"], 0);
}

#[test]
fn fe26_scores_a_fusion() {
    assert_eq!(PipeProcess::new("--mod fe26").run_on_board("3 4 . .", "slide left")["score"], 6);
}

/// Returns the cell numbers of the line that contains `cell_number`.
fn find_line(game: &str, direction: &str, cell_number: usize) -> Vec<usize> {
    let layout = load_mod_stack(&[game]).config().layout.clone();
    let lines = &layout.direction(layout.resolve_direction(direction).unwrap()).lines;
    let mut numbered_lines = lines.iter().map(|line| line.iter().map(|cell| cell.number()).collect::<Vec<_>>());
    numbered_lines.find(|line| line.contains(&cell_number)).unwrap()
}

#[test]
fn hex_has_lines_along_three_axes() {
    assert_eq!(
        ["left", "up-left", "up-right", "down-left"].map(|direction| find_line("hex", direction, 10)),
        [[8, 9, 10, 11, 12], [1, 5, 10, 15, 19], [3, 6, 10, 14, 17], [17, 14, 10, 6, 3]]
    );
}

#[test]
fn cube_has_lines_along_three_axes() {
    assert_eq!(
        ["left", "up", "front", "back"].map(|direction| find_line("cube", direction, 1)),
        [[1, 2, 3], [1, 10, 19], [1, 4, 7], [7, 4, 1]]
    );
}

#[test]
fn hex_merges_along_a_diagonal() {
    let response = PipeProcess::new("--mod hex --set hex.radius=1").run("board 2 . . 2 . . 4;slide up-left");
    assert_eq!(response["board"], "4 . . 4 . . .");
}

const FALLING_DROP: &str = "board {falling=1,value=2} . . ./. . . ./. 8 . ./2 . . ./4 . . .;move down";

#[test]
fn falling_merges_a_dropped_tile_repeatedly() {
    let response = PipeProcess::new("--mod falling").run(FALLING_DROP);
    assert_eq!(response["board"], ". . . ./. . . ./. 8 . ./. . . ./{falling=1,value=8} . . .");
    assert_eq!(response["score"], 12);
}

#[test]
fn falling_lands_a_tile_on_the_next_tick() {
    let response = PipeProcess::new("--mod falling").run(&format!("{FALLING_DROP};tick"));
    assert_eq!(split_board_cells(&response)[16..18], ["8", "8"]);
    assert_eq!(count_tiles(&response), 3);
}

#[test]
fn falling_ends_when_a_tile_lands_in_the_top_row() {
    let commands = "board {falling=1,value=2} . . ./4 . . ./8 . . ./4 . . ./8 . . .;tick";
    let response = PipeProcess::new("--mod falling").run(commands);
    assert_eq!(response["over"], true);
    assert_eq!(count_tiles(&response), 5);
}

#[test]
fn versus_waits_for_the_placer_after_a_move() {
    let response = PipeProcess::new("--mod versus").run_on_board("2 2 . .", "move left");
    assert_eq!(response["board"], pad_board("4 . . ."));
    assert_eq!(response["legal"], json!([]));
    assert_eq!(response["hud"][0]["text"], "Placer");
}

#[test]
fn versus_places_the_pending_tile_only_in_an_empty_cell() {
    let mut pipe = PipeProcess::new("--mod versus");
    let pending_tile = pipe.run_on_board("2 2 . .", "move left")["state"]["pending"].clone();
    assert_eq!(pipe.run("click 1")["changed"], false);
    assert_eq!(pipe.run("click 2")["board"], pad_board(&format!("4 {pending_tile} . .")));
}

#[test]
fn versus_names_the_winner() {
    assert_eq!(PipeProcess::new("--mod versus").run_on_board("1024 1024 . .", "move left")["message"], "Slider wins");
}

#[test]
fn evil_picks_the_worst_cell() {
    let mut pipe = PipeProcess::new("--mod evil");
    assert_ne!(split_board_cells(&pipe.run_on_board(". 8 . ./. . . 64", "move left"))[5], ".");
    for _ in 0..40 {
        let response = pipe.run_on_board(". 2 . .", "move left");
        assert!(
            response["board"] == pad_board("2 4 . .") || response["board"] == pad_board("2 . . ./. . . ./2 . . ."),
            "{response}"
        );
    }
}

#[test]
fn gravity_slides_the_board_down_after_a_move() {
    let response = PipeProcess::new("--mod gravity").run("board . . . ./. . . ./8 . . ./8 . . .;move right");
    let cells = split_board_cells(&response);
    assert_eq!(cells[15], "16");
    assert_eq!(cells[..8], ["."; 8]);
    assert_eq!(response["score"], 16);
}

#[test]
fn survival_spawns_a_tile_on_each_tick() {
    assert_eq!(count_tiles(&PipeProcess::new("--mod survival").run("tick;tick;tick")), 5);
}

#[test]
fn rocks_places_the_configured_count() {
    let response = PipeProcess::new("--mod rocks --set rocks.count=3").run("show");
    assert_eq!(split_board_cells(&response).iter().filter(|cell| **cell == "rock").count(), 3);
}

#[test]
fn double_spawns_two_tiles() {
    assert_eq!(count_tiles(&PipeProcess::new("--mod double").run_on_board(". 2 . .", "move left")), 3);
}

#[test]
fn diagonal_slides_along_a_diagonal() {
    let response = PipeProcess::new("--mod diagonal").run("board 2 . . ./. . . ./. . 2 ./. . 8 .;slide up-left");
    assert_eq!(response["board"], pad_board("4 . . ./8 . . ."));
}

#[test]
fn diagonal_continues_while_a_diagonal_merge_remains() {
    assert_eq!(PipeProcess::new("--mod diagonal").run("board 2 4 2 4/4 2 4 2/2 4 2 4/4 2 4 2")["over"], false);
}

#[test]
fn powerups_are_consumed_when_used() {
    let mut pipe = PipeProcess::new("--mod powerups");
    assert_eq!(pipe.run_on_board("2 4 8 .", "act swap;click 1;click 3")["board"], pad_board("8 4 2 ."));
    let response = pipe.run("act remove;click 4;click 2");
    assert_eq!(response["board"], pad_board("8 . 2 ."));
    assert_eq!(response["state"], json!({ "removes": 0, "swaps": 0 }));
    assert_eq!(response["actions"], json!([]));
}

#[test]
fn powerups_are_earned_by_large_merges() {
    let mut pipe = PipeProcess::new("--mod powerups");
    assert_eq!(
        pipe.run_on_board("128 128 256 256/128 128 . .", "act swap;click 1;move left")["state"],
        json!({ "removes": 2, "swaps": 2 })
    );
    assert_eq!(pipe.run_on_board("256 256 . .", "move left")["state"], json!({ "removes": 2, "swaps": 1 }));
}
