//! Tests of the review of a recorded game.

use std::sync::Arc;
use std::time::Duration;

use lua2048::analysis::{Bot, BotStrategy, review_game};
use lua2048::engine::{Input, ReplayTimeline, Rules, StartParameters, TurnContext, turn};
use lua2048::model::{Services, start_review};
use lua2048::script::{LuaRules, discard_prints};
use lua2048::session::replays;
use serde_json::{Value, json};

use crate::support::*;

/// Returns the path of the replay file.
fn save_replay(
    directory: &TestDirectory,
    mods: &LuaRules,
    start_parameters: &StartParameters,
    inputs: &[Input],
) -> String {
    let mut context = TurnContext::default();
    start_parameters.start_game(mods, &mut context).unwrap();
    inputs.iter().for_each(|input| _ = turn::play_input(mods, &mut context, input).unwrap());
    let replay = replays::build_replay(mods, start_parameters, inputs, &context.position);
    replay.save(&directory.data_directory(), "game").unwrap().to_str().unwrap().to_owned()
}

fn run_review_command(
    directory: &TestDirectory,
    mods: &LuaRules,
    start_parameters: &StartParameters,
    inputs: &[Input],
    thread_count: &str,
) -> Value {
    let path = save_replay(directory, mods, start_parameters, inputs);
    let output = directory.command(&["review", "--json", &path]).env("RAYON_NUM_THREADS", thread_count).output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

fn play_game(mods: &LuaRules, strategy: BotStrategy, max_inputs: usize) -> Vec<Input> {
    let (mut bot, mut context) = (Bot::new(strategy), TurnContext::default());
    StartParameters::from_seed(4).start_game(mods, &mut context).unwrap();
    bot.play_until(mods, &mut context, max_inputs, |_, _| Ok(false)).unwrap();
    bot.inputs
}

fn parse_moves(mods: &LuaRules, names: &str) -> Vec<Input> {
    names.split(' ').map(|name| Input::Move(mods.config().layout.resolve_direction(name).unwrap())).collect()
}

#[test]
fn a_game_of_the_search_has_no_mistakes() {
    let mods = load_mod_stack(&[]);
    let inputs = play_game(&mods, BotStrategy::FixedDepth(4), 100);
    let report = run_review_command(&TestDirectory::new(), &mods, &StartParameters::from_seed(4), &inputs, "2");
    assert!(report["accuracy"].as_f64().unwrap() > 0.97, "{report}");
    assert_eq!(report["mistakes"], json!([]));
}

#[test]
fn a_random_game_has_the_same_mistakes_for_any_thread_count() {
    let (directory, mods, start_parameters) =
        (TestDirectory::new(), load_mod_stack(&[]), StartParameters::from_seed(4));
    let inputs = play_game(&mods, BotStrategy::Random, 1000);
    let report = run_review_command(&directory, &mods, &start_parameters, &inputs, "1");
    assert!(report["accuracy"].as_f64().unwrap() < 0.9, "{report}");
    let costs = report["mistakes"].as_array().unwrap().iter().map(|mistake| mistake["cost"].as_f64().unwrap());
    assert!(costs.rev().is_sorted(), "the worst mistake must come first: {report}");
    assert_eq!(report, run_review_command(&directory, &mods, &start_parameters, &inputs, "3"));
}

#[test]
fn an_avoidable_losing_move_has_the_maximum_cost() {
    let mods = load_mod_stack(&[]);
    let start_parameters = StartParameters::from_seed(1).with_board("128 64 32 16/256 32 16 8/8 16 64 32/. 4 16 64");
    let report = run_review_command(&TestDirectory::new(), &mods, &start_parameters, &parse_moves(&mods, "down"), "2");
    assert_eq!(report["mistakes"], json!([{ "move": 1, "played": "move down", "better": "move left", "cost": 1.0 }]));
}

#[test]
fn the_text_report_states_the_accuracy() {
    let (directory, mods) = (TestDirectory::new(), load_mod_stack(&[]));
    let path = save_replay(&directory, &mods, &StartParameters::from_seed(4), &parse_moves(&mods, "left up"));
    assert_contains_all(directory.run(&["review", &path]).stdout, &["Accuracy"]);
}

#[test]
fn puzzle_mistakes_have_exact_costs() {
    let code = "return { spawn = false, win = function(game) return game:get(4) == 4 end,
        allow = function(game, direction) return direction ~= 'up' end }";
    let directory = TestDirectory::with_mod(code);
    let mods = LuaRules::load(
        lua2048::content::ContentLoader::new(&directory.path("")).load_stack_with_base_mod("test").unwrap(),
        discard_prints(),
    )
    .unwrap();
    let start_parameters = StartParameters::from_seed(1).with_board(&pad_board(". 2 2 ."));
    let report = run_review_command(&directory, &mods, &start_parameters, &parse_moves(&mods, "left down"), "2");
    let mistakes: Vec<_> = report["mistakes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|mistake| format!("{} {:.1}", mistake["move"], mistake["cost"].as_f64().unwrap()))
        .collect();
    // Move 2 makes the puzzle unwinnable, and move 1 adds one input to the shortest win.
    assert_eq!(mistakes, ["2 1.0", "1 0.1"]);
}

fn build_timeline(mods: &LuaRules) -> ReplayTimeline {
    ReplayTimeline::from_inputs(mods, StartParameters::from_seed(4), parse_moves(mods, "left up")).unwrap()
}

#[test]
fn a_review_reports_an_error_in_opponent() {
    let load_mods = || Ok(load_mod_stack(&["return { opponent = function() error('opponent failed') end }"]));
    let error = review_game(&build_timeline(&load_mod_stack(&[])), load_mods, |_| true).unwrap_err();
    assert_contains_all(error, &["opponent failed"]);
}

#[test]
fn cancelling_a_review_stops_it_within_one_input() {
    // `rate` forces the search to play thousands of full turns for each input, which would take minutes.
    let code = "return { rate = function(game) return game.score end,
        after_move = function() for _ = 1, 3e6 do end end }";
    let timeline = Arc::new(build_timeline(&load_mod_stack(&[])));
    let theme = Arc::new(TestDirectory::new().load_theme());
    let mut services = Services::new(None, Default::default(), theme, Arc::new(|| ()), discard_prints());
    let job = start_review(build_mod_stack(&[code]), timeline.clone(), &mut services);
    std::thread::sleep(Duration::from_millis(300));
    drop(job);
    wait_until("the job releases the timeline", || Arc::strong_count(&timeline) == 1);
}
