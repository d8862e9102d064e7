//! Tests of simulation, the rule caches and the guarantees of every search.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use lua2048::analysis::{Bot, BotStrategy, Search, SearchLimit, SimulationConfig, SimulationSummary, simulate};
use lua2048::engine::{GameRng, Position, Rules, StartParameters, TurnContext, turn};
use serde_json::Value;

use crate::support::*;

fn run_simulate_command(directory: &TestDirectory, flags: &str) -> Value {
    let args: Vec<_> = ["simulate", "--json", "--seed", "7"].into_iter().chain(flags.split(' ')).collect();
    let mut report: Value = directory.run(&args).stdout.parse().unwrap();
    assert!(report.as_object_mut().unwrap().remove("seconds").unwrap().is_number());
    report
}

fn simulate_games(mods: &[&str], strategy: BotStrategy, game_count: u64, max_inputs: usize) -> SimulationSummary {
    simulate(
        &SimulationConfig { strategy, game_count, seed: 1, stop_at_win: false, max_inputs },
        || Ok(load_mod_stack(mods)),
        || (),
    )
    .unwrap()
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    let directory = TestDirectory::new();
    for flags in [
        "--player random --games 200",
        "--player greedy --games 20 --mod fe26",
        "--games 20 --mod falling --mod powerups",
    ] {
        assert_eq!(
            run_simulate_command(&directory, &format!("{flags} --threads 1")),
            run_simulate_command(&directory, &format!("{flags} --threads 3"))
        );
    }
}

#[test]
fn random_play_matches_the_known_statistics() {
    let report = run_simulate_command(&TestDirectory::new(), "--games 3000");
    assert!((1060.0..1130.0).contains(&report["mean_score"].as_f64().unwrap()), "{report}");
    assert!((115.0..122.0).contains(&report["mean_moves"].as_f64().unwrap()), "{report}");
    let best_tile_counts = report["best_tiles"].as_object().unwrap().values();
    assert_eq!(best_tile_counts.map(|count| count.as_u64().unwrap()).sum::<u64>(), 3000);
}

#[test]
fn the_text_report_shows_the_distribution_of_results() {
    assert_contains_all(
        TestDirectory::new().run(&["simulate", "--games", "10"]).stdout,
        &["Won      0.0% (95% confidence: 0.0% to 27.8%)", "50%: ", "█"],
    );
}

fn simulate_mod(code: &str, flags: &str) -> Value {
    run_simulate_command(&TestDirectory::with_files(&[("mods/test.lua", code)]), &format!("--mod test {flags}"))
}

#[test]
fn an_endless_game_is_cut_off_at_the_move_limit() {
    let code = "return { merge = function() return {} end, playable = function() return true end }";
    assert_eq!(simulate_mod(code, "--games 3 --max-moves 50")["cut_off"], 3);
}

#[test]
fn a_stalled_game_is_cut_off_before_the_move_limit() {
    let code = "return { allow = function() end, playable = function() return true end, click = function() end }";
    assert_eq!(simulate_mod(code, "--games 3 --max-moves 1000000000")["cut_off"], 3);
}

#[test]
fn stop_at_win_ends_a_game_at_its_winning_move() {
    let report = simulate_mod("return { win = function(game) return game.moves == 3 end }", "--games 5 --stop-at-win");
    assert_eq!(report["win_rate"], 1.0);
    assert_eq!(report["moves"], 15);
    assert_eq!(report["cut_off"], 0);
}

#[test]
fn caches_do_not_change_any_position() {
    let impure_mods = [
        "return { merge = function(a, b) if a == b then return a + b + math.random(0, 1), 0.1 * a end end }",
        "return { merge = function(a, b, game) if a == b or game.moves % 7 == 0 then return a + b end end }",
        "return { merge = function(a, b, game) if a == b then return a + b, game.state.n end end, fixed = function(_, game) return game.state.n == 5 and game.moves % 2 == 0 end,
           after_move = function(game) game.state.n = math.random(9) end }",
        "return { merge = function(a, b) if a == b then return a + b, a / 7 end end, lose = function(game) return game:max() == 64 and not game:has(2) end,
           win = function(game) return game:has(32) and game.moves % 5 == 0 end }",
    ];
    for name in BUNDLED_GAMES.iter().chain(&BUNDLED_MODIFIERS).chain(&impure_mods) {
        let (cached, uncached, mut bot) =
            (load_mod_stack(&[name]), load_mod_stack(&[name]), Bot::new(BotStrategy::Random));
        uncached.disable_caches();
        for seed in 0..20 {
            let (mut cached_context, mut uncached_context) =
                (TurnContext::default(), TurnContext::with_event_log(Position::default()));
            StartParameters::from_seed(seed).start_game(&*cached, &mut cached_context).unwrap();
            StartParameters::from_seed(seed).start_game(&*uncached, &mut uncached_context).unwrap();
            bot.reset(cached.config(), seed);
            while cached_context.position.game_over.is_none() && bot.inputs.len() < 300 {
                let input_count = bot.inputs.len();
                bot.play_next_input(&*cached, &mut cached_context).unwrap();
                bot.inputs[input_count..]
                    .iter()
                    .for_each(|input| _ = turn::play_input(&*uncached, &mut uncached_context, input).unwrap());
                assert_eq!(cached_context.position, uncached_context.position, "{name}");
            }
        }
    }
}

#[test]
fn a_search_cannot_see_the_next_spawn() {
    for name in ["classic", "cascade"] {
        let (mods, mut bot, mut context) =
            (load_mod_stack(&[name]), Bot::new(BotStrategy::Greedy), TurnContext::default());
        StartParameters::from_seed(1).start_game(&*mods, &mut context).unwrap();
        for _ in 0..20 {
            bot.play_next_input(&*mods, &mut context).unwrap();
            let result = |seed| {
                let position = Position { rng: GameRng::new(seed), ..context.position.clone() };
                Search::new(&mods.config().layout)
                    .find_best_input(&*mods, &position, SearchLimit::from_iterations(2))
                    .unwrap()
            };
            assert_eq!(result(1), result(2));
        }
    }
}

#[test]
fn a_cancelled_search_ends_with_a_legal_move() {
    let (mods, mut context, cancelled) = (load_mod_stack(&["hex"]), TurnContext::default(), AtomicBool::new(true));
    StartParameters::from_seed(1).start_game(&*mods, &mut context).unwrap();
    let limit = SearchLimit { cancel_flag: Some(&cancelled), ..SearchLimit::from_duration(Duration::from_secs(3600)) };
    let result = Search::new(&mods.config().layout).find_best_input(&*mods, &context.position, limit).unwrap();
    assert_eq!(turn::is_legal_move(&*mods, &mut context, result.best_direction.unwrap()), Ok(true));
}

#[test]
fn a_hint_is_a_playable_input_in_every_game() {
    for game in BUNDLED_GAMES {
        let mut pipe = PipeProcess::new(&format!("--mod {game}"));
        let before = pipe.run("show");
        let mut response = pipe.run("hint");
        let direction = response.as_object_mut().unwrap().remove("hint").unwrap();
        let best_input = response.as_object_mut().unwrap().remove("best").unwrap();
        assert_eq!(response, before, "the hint changed the position in {game}");
        let legal_directions = before["legal"].as_array().unwrap();
        assert!(legal_directions.is_empty() || legal_directions.contains(&direction), "{game}");
        if best_input != "tick" {
            assert_eq!(pipe.run(best_input.as_str().unwrap())["changed"], true, "{game}");
        }
    }
}

#[test]
fn a_hint_is_null_without_a_legal_move() {
    assert_eq!(PipeProcess::new("").run("board 2 4 2 4/4 2 4 2/2 4 2 4/4 2 4 2;hint").get("hint"), Some(&Value::Null));
}

/// The search has a fixed depth and no time limit, so that the result is the same on every machine.
#[test]
fn search_beats_greedy_play_in_each_kind_of_game() {
    for (game, iterations) in [("classic", 2), ("rocks", 2), ("threes", 4), ("falling", 1)] {
        let [greedy, search] = [(BotStrategy::Greedy, 20), (BotStrategy::FixedDepth(iterations), 2)]
            .map(|(strategy, game_count)| simulate_games(&[game], strategy, game_count, 3000).mean_score);
        assert!(search > 2.0 * greedy, "{game}: {search} against {greedy}");
    }
}
