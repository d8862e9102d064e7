//! Tests that the search pursues the goal of each mod with every kind of input. Fixed depths make them deterministic.

use lua2048::analysis::{Bot, BotStrategy, Search, SearchLimit, SimulationConfig, simulate};
use lua2048::engine::{Rules, StartParameters, TurnContext, notation, turn};
use serde_json::Value;

use crate::support::*;

/// Returns the commands that the search plays from `board`, until it wins or has played `max_inputs`.
fn play_best_inputs(mods: &[&str], board: &str, max_inputs: usize) -> Vec<String> {
    let (mods, mut context, mut commands) = (load_mod_stack(mods), TurnContext::default(), Vec::new());
    StartParameters::from_seed(1).with_board(board).start_game(&*mods, &mut context).unwrap();
    while commands.len() < max_inputs && !context.position.is_won {
        // A new search for each input has no cached plan to follow.
        let best_input = Search::new(&mods.config().layout)
            .find_best_input(&*mods, &context.position, SearchLimit::from_iterations(5))
            .unwrap()
            .best_input
            .unwrap();
        turn::play_input(&*mods, &mut context, &best_input).unwrap();
        commands.push(notation::format_input(&mods.config().layout, &best_input));
    }
    commands
}

fn simulate_mean_score(code: &str, strategy: BotStrategy, game_count: u64) -> f64 {
    let config = SimulationConfig { strategy, game_count, seed: 1, stop_at_win: false, max_inputs: 400 };
    simulate(&config, || Ok(load_mod_stack(&[code])), || ()).unwrap().mean_score
}

const NO_SLIDES: &str = "spawn = false, win = false, allow = function() return false end";

#[test]
fn a_puzzle_is_solved_optimally_despite_a_counter_in_its_state() {
    let puzzle = "return { spawn = false, win = function(game) return #game:empty() == 15 end,
        after_move = function(game, move) game.state.path = (game.state.path or '') .. move.direction end }";
    assert_eq!(play_best_inputs(&[puzzle], ". 8 32 4/. 8 64 ./. . . ./64 8 64 4", 30).len(), 10);
}

#[test]
fn the_shortest_forced_win_is_played() {
    assert_eq!(play_best_inputs(&[], "1024 512 256 256/2 4 8 16/. . . ./. . . .", 9).len(), 3);
}

#[test]
fn an_immediate_win_of_a_custom_goal_is_played() {
    let corner_goal = "return { win = function(game) return game:get(16) == 64 end }";
    assert_eq!(play_best_inputs(&[corner_goal], "8 . . ./. . . ./. . . ./32 32 . .", 9), ["move right"]);
}

#[test]
fn a_losing_merge_is_avoided() {
    let loses_at_128 = "return { lose = function(game) return game:has(128) end }";
    assert_eq!(play_best_inputs(&[loses_at_128], &pad_board("64 64 2 4"), 1), ["move down"]);
}

#[test]
fn an_action_with_two_clicks_is_found() {
    let board = "1024 2 4 8/16 32 64 128/4 8 16 32/2 4 8 1024";
    let adjacent_goal = "return { win = function(game) return game:get(2) == 1024 and game:get(1) == 1024 end }";
    let mut commands = play_best_inputs(&[adjacent_goal, "powerups"], board, 9);
    commands.sort();
    assert_eq!(commands, ["act swap", "click 16", "click 2"]);
}

#[test]
fn power_ups_are_not_used_in_a_safe_position() {
    assert!(play_best_inputs(&["powerups"], &pad_board("2 2 4 8"), 12).iter().all(|input| input.starts_with("move")));
}

#[test]
fn a_power_up_saves_a_game_without_removing_its_largest_tile() {
    let (mods, mut context, mut bot) =
        (load_mod_stack(&["powerups"]), TurnContext::default(), Bot::new(BotStrategy::FixedDepth(3)));
    StartParameters::from_seed(1)
        .with_board("512 256 128 64/4 8 16 32/8 4 2 4/2 8 4 2")
        .start_game(&*mods, &mut context)
        .unwrap();
    bot.play_until(&*mods, &mut context, 4, |_, _| Ok(false)).unwrap();
    assert!(context.position.move_count > 0, "{:?}", bot.inputs);
    assert_eq!(context.position.cells.max_value(), 512.0, "{:?}", bot.inputs);
}

#[test]
fn a_high_scoring_action_is_used() {
    let bonus = "return { actions = { { name = 'cash', enabled = function(game) return not game.state.paid end,
        run = function(game) game.state.paid, game.score = true, game.score + 500 end } } }";
    assert_eq!(play_best_inputs(&[bonus], &pad_board("2 2 . ."), 1), ["act cash"]);
}

#[test]
fn a_choice_with_a_delayed_benefit_is_picked() {
    for best_choice in 1..=3 {
        let relics = format!(
            "return {{ prompt = function(game) return not game.state.relic and {{ title = '?', choices = {{ {{ label = 'a' }}, {{ label = 'b' }}, {{ label = 'c' }} }} }} or nil end,
               choose = function(game, number) game.state.relic = number end,
               after_move = function(game, move) if game.state.relic == {best_choice} then game.score += move.points end end }}"
        );
        assert_eq!(play_best_inputs(&[&relics], &pad_board("2 . . 4"), 1), [format!("choose {best_choice}")]);
    }
}

/// Returns a mod in which ticks place tiles. A click scores on a tile, and costs a point on an empty cell.
fn create_whack_a_mole_mod() -> String {
    format!(
        "return {{ {NO_SLIDES}, tick = function(game) game:place(2) end, playable = function() return true end,
           click = function(game, cell) game.score += game:get(cell) and 10 or -1 game:set(cell, nil) end }}"
    )
}

#[test]
fn the_search_waits_if_every_click_loses_points() {
    assert_eq!(play_best_inputs(&[&create_whack_a_mole_mod()], &pad_board(". . 2 ."), 2), ["click 3", "tick"]);
}

#[test]
fn a_hint_describes_an_input_that_is_not_a_move() {
    for (board, expected) in [(". . . .", "Hint: wait"), (". . 2 .", "Hint: click row 1, column 3")] {
        let mut ui = TestDirectory::with_mod(&create_whack_a_mole_mod()).open_with_board(board);
        assert_contains_all(ui.press("i").get_accessible_labels().join("|"), &[expected]);
    }
}

#[test]
fn the_search_queries_targets_once_per_position() {
    let code = "return { spawn = false, allow = function() return false end, board = { width = 20, height = 20 },
        playable = function() return true end, win = function(game) return game:has(8) end,
        targets = function(game) return game:empty() end, click = function(game, cell) game:set(cell, math.random(2)) end }";
    let mods = load_mod_stack(&[code]);
    let mut context = TurnContext::default();
    StartParameters::from_seed(1).start_game(&*mods, &mut context).unwrap();
    mods.enable_call_counting();
    Search::new(&mods.config().layout)
        .find_best_input(&*mods, &context.position, SearchLimit::from_iterations(1))
        .unwrap();
    let [click_calls, target_calls] = ["click", "targets"].map(|hook| mods.timings()[hook].0);
    assert!(click_calls >= 400, "{click_calls} calls of click");
    assert!(target_calls < click_calls / 10, "{click_calls} calls of click, {target_calls} calls of targets");
}

#[test]
fn the_search_beats_random_play_in_click_games() {
    let doubles = format!(
        "return {{ {NO_SLIDES}, start = function(game) game.state.next = 2 end, targets = function(game) return game:empty() end,
           click = function(game, cell)
             local made = game.state.next
             for _, other in ipairs(game:neighbors(cell)) do
               if game:get(other) == game.state.next then game:set(other, nil) made *= 2 game.score += made end
             end
             game:set(cell, made)
             game.state.next = 2 ^ math.random(4)
           end }}"
    );
    for game in [&doubles, "town"] {
        let [random, search] = [(BotStrategy::Random, 60), (BotStrategy::FixedDepth(2), 2)]
            .map(|(strategy, game_count)| simulate_mean_score(game, strategy, game_count));
        assert!(search > 3.0 * random, "{search} against {random}");
    }
}

#[test]
fn the_search_plays_both_sides_of_versus() {
    let mods = load_mod_stack(&["versus"]);
    let count_moves = |slider, placer| -> u64 {
        let play_game = |seed| {
            let (mut bots, mut context) = ([slider, placer].map(Bot::new), TurnContext::default());
            StartParameters::from_seed(seed).start_game(&*mods, &mut context).unwrap();
            while context.position.game_over.is_none() && context.position.move_count < 600 {
                let side = usize::from(mods.opponent(&mut context).unwrap());
                bots[side].play_next_input(&*mods, &mut context).unwrap();
            }
            context.position.move_count
        };
        (0..4).map(play_game).sum()
    };
    let (greedy, search) = (BotStrategy::Greedy, BotStrategy::FixedDepth(4));
    let [baseline, strong_slider, strong_placer] =
        [(greedy, greedy), (search, greedy), (greedy, search)].map(|(a, b)| count_moves(a, b));
    assert!(strong_slider > 2 * baseline, "{strong_slider} against {baseline}");
    assert!(5 * strong_placer < 4 * baseline, "{strong_placer} against {baseline}");
}

fn build_simulate_arguments(flags: &str) -> Vec<&str> {
    "simulate --seed 1 --games 20".split(' ').chain(flags.split(' ')).collect()
}

fn simulate_to_json(flags: &str) -> Value {
    TestDirectory::new().run(&build_simulate_arguments(&format!("--json {flags}"))).stdout.parse().unwrap()
}

#[test]
fn simulate_counts_each_kind_of_input() {
    let report = simulate_to_json("--mod town");
    let [click_count, action_count] =
        ["clicks", "actions"].map(|kind| report["inputs_by_kind"][kind].as_u64().unwrap());
    assert!(click_count > action_count, "{report}");
    assert_eq!(report["inputs"], click_count + action_count);
}

#[test]
fn simulate_runs_each_value_of_an_option() {
    let single_run = simulate_to_json("--mod hex --set hex.radius=2");
    for flags in ["--mod hex --set hex.radius=1,2", "--mod hex --set hex.radius=1 --set hex.radius=2"] {
        let runs = &simulate_to_json(flags)["runs"];
        assert_eq!(runs[1]["set"]["hex.radius"], "2");
        assert_eq!(runs[1]["mean_score"], single_run["mean_score"]);
        assert!(runs[0]["mean_score"].as_f64() < runs[1]["mean_score"].as_f64());
    }
}

#[test]
fn simulate_prints_a_row_for_each_combination_of_values() {
    let flags = "--mod hex --mod gravity --set hex.radius=1,2 --set gravity.direction=left,right";
    assert_eq!(TestDirectory::new().run(&build_simulate_arguments(flags)).stdout.lines().count(), 7);
}

#[test]
fn simulate_rejects_an_invalid_value_in_a_list() {
    let output = TestDirectory::new().run(&build_simulate_arguments("--mod hex --set hex.radius=1,x"));
    assert_contains_all(output.stderr, &["`hex.radius` cannot be x"]);
}

#[test]
fn a_hint_reports_an_error_in_opponent() {
    let mut pipe = PipeProcess::with_mod("return { opponent = function() return 'yes' end }");
    assert_contains_all(&pipe.send("hint")["error"], &["test.lua:1: `opponent` returned the string"]);
}

#[test]
fn a_hint_reports_an_error_in_rate_for_a_later_position() {
    let mut pipe =
        PipeProcess::with_mod("return { rate = function(game) assert(game.moves == 0, 'rate failed') return 1 end }");
    assert_contains_all(&pipe.send("hint")["error"], &["test.lua:1: ", "rate failed"]);
}
