//! Measures the accuracy of the review. It injects blunders into strong games, and counts the detected blunders and
//! the false positives.
//!
//! A blunder's severity is measured independently of the review, by search games continued from both moves.

#[path = "../src/bundled.rs"]
mod bundled;

use std::path::Path;
use std::time::{Duration, Instant};

use lua2048::analysis::{Bot, BotStrategy, Search, SearchLimit, legal_inputs, review_game};
use lua2048::content::ContentLoader;
use lua2048::engine::{GameRng, Input, Position, ReplayTimeline, Rules, StartParameters, TurnContext, turn};
use lua2048::script::{LuaRules, discard_prints};
use rayon::prelude::*;

const MODS: [&str; 5] = ["classic", "fibonacci", "threes", "isotopic", "cascade"];
const GAME_COUNT: u64 = 6;
const SEARCH_TIME: Duration = Duration::from_millis(3);
const MAX_INPUTS: usize = 1000;
const TRIAL_GAMES: u64 = 30;
const TRIAL_INPUTS: usize = 40;
/// The minimum severity of each class of blunder: the fraction by which it shortens the search's survival.
const MIN_SEVERITIES: [f64; 3] = [0.1, 0.3, 1.0];

fn main() {
    bundled::register_bundled_assets();
    println!(
        "{:10} {:>10} {:>10} {:>10} {:>16} {:>12}",
        "found", "small", "large", "fatal", "false positives", "ms per input"
    );
    for name in MODS {
        let load_rules = || {
            LuaRules::load(
                ContentLoader::new(Path::new("no-such-home")).load_stack_with_base_mod(name)?,
                discard_prints(),
            )
        };
        let games: Vec<_> =
            (0..GAME_COUNT).into_par_iter().map(|seed| play_with_blunders(&load_rules().unwrap(), seed)).collect();
        let (mut injected, mut detected, mut good_count, mut false_positives, start_time) =
            ([0; 3], [0; 3], 0, 0, Instant::now());
        for (timeline, blunders) in &games {
            let review = review_game(timeline, load_rules, |_| true).unwrap();
            let reported_numbers: Vec<_> = review.mistakes().iter().map(|mistake| mistake.input_number).collect();
            for (number, severity) in blunders {
                let class = MIN_SEVERITIES.iter().rposition(|minimum| severity >= minimum).unwrap();
                injected[class] += 1;
                detected[class] += usize::from(reported_numbers.contains(number));
            }
            good_count += timeline.inputs.len() - blunders.len();
            false_positives += reported_numbers
                .iter()
                .filter(|number| blunders.iter().all(|(injected, _)| injected != *number))
                .count();
        }
        let ms_per_input =
            start_time.elapsed().as_secs_f64() * 1000.0 / (good_count + injected.iter().sum::<usize>()) as f64;
        let [small, large, fatal] = [0, 1, 2].map(|class| format!("{} of {}", detected[class], injected[class]));
        println!(
            "{name:10} {small:>10} {large:>10} {fatal:>10} {:>16} {ms_per_input:>12.1}",
            format!("{false_positives} of {good_count}")
        );
    }
}

/// Returns a game, and the input number and severity of each blunder in it.
fn play_with_blunders(mods: &LuaRules, seed: u64) -> (ReplayTimeline, Vec<(usize, f64)>) {
    let (start_parameters, mut context, mut search) =
        (StartParameters::from_seed(seed), TurnContext::default(), Search::new(&mods.config().layout));
    let (mut inputs, mut blunders, mut next_attempt_index) = (Vec::new(), Vec::new(), 60);
    start_parameters.start_game(mods, &mut context).unwrap();
    while inputs.len() < MAX_INPUTS
        && let Some(mut input) =
            search.find_best_input(mods, &context.position, SearchLimit::from_duration(SEARCH_TIME)).unwrap().best_input
    {
        let is_crowded = context.position.cells.count_empty(&mods.config().layout) <= 2;
        if is_crowded && inputs.len() >= next_attempt_index {
            next_attempt_index = inputs.len() + 12;
            if let Some((blunder, severity)) =
                find_worst_move(mods, &context.position, &input).filter(|(_, severity)| *severity >= MIN_SEVERITIES[0])
            {
                blunders.push((inputs.len() + 1, severity));
                input = blunder;
            }
        }
        turn::play_input(mods, &mut context, &input).unwrap();
        inputs.push(input);
    }
    (ReplayTimeline::from_inputs(mods, start_parameters, inputs).unwrap(), blunders)
}

/// Selects the worst alternative to `best_input` with a few games, and measures its severity with independent seeds.
fn find_worst_move(mods: &LuaRules, position: &Position, best_input: &Input) -> Option<(Input, f64)> {
    let mut context = TurnContext::new(position.clone());
    let mut others = legal_inputs::list_inputs(mods, &mut context).unwrap();
    others.retain(|other| {
        other != best_input && turn::is_legal_move(mods, &mut context, other.direction().unwrap()).unwrap()
    });
    let other = others.into_iter().min_by_key(|other| count_survived_inputs(mods, position, other, 100..104))?;
    let [best_survival, other_survival] =
        [best_input, &other].map(|input| count_survived_inputs(mods, position, input, 0..TRIAL_GAMES) as f64);
    let is_lost_anyway = best_survival < 0.25 * (TRIAL_GAMES as usize * TRIAL_INPUTS) as f64;
    (!is_lost_anyway).then_some((other, 1.0 - other_survival / best_survival))
}

/// Returns the total number of inputs that the search survives after `first_input`, over all `seeds`.
fn count_survived_inputs(
    mods: &LuaRules,
    position: &Position,
    first_input: &Input,
    seeds: std::ops::Range<u64>,
) -> usize {
    let mut bot = Bot::new(BotStrategy::FixedDepth(2));
    let play_game = |seed| {
        let mut context = TurnContext::new(Position { rng: GameRng::new(seed), ..position.clone() });
        turn::play_input(mods, &mut context, first_input).unwrap();
        let previous_count = bot.inputs.len();
        bot.play_until(mods, &mut context, TRIAL_INPUTS, |_, _| Ok(false)).unwrap();
        bot.inputs.len() - previous_count
    };
    seeds.map(play_game).sum()
}
