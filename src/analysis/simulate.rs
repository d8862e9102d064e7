//! Plays many games in parallel and summarizes their results.

use std::fmt;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::{Bot, BotStrategy};
use crate::common::text::escape_control_characters;
use crate::common::{Error, Result};
use crate::engine::{GameRng, Input, Position, Rules, StartParameters, Tile, TurnContext};

/// A game is cut off if its position is unchanged after this many inputs.
const STALL_CHECK_INTERVAL: usize = 2000;

#[derive(Clone, Debug)]
pub struct SimulationConfig {
    pub strategy: BotStrategy,
    pub game_count: u64,
    pub seed: u64,
    pub stop_at_win: bool,
    /// A game is cut off after this many inputs.
    pub max_inputs: usize,
}

/// A mod error and the data to reproduce it. The last of `inputs` fails in `position`.
#[derive(Debug)]
pub struct PlayFailure {
    pub error: Error,
    pub start_parameters: StartParameters,
    pub inputs: Vec<Input>,
    pub position: Position,
}

/// Plays the games on all threads of the current rayon pool. Each thread calls `load_rules` once.
pub fn simulate<R: Rules>(
    config: &SimulationConfig,
    load_rules: impl Fn() -> Result<Rc<R>> + Sync,
    on_game: impl Fn() + Sync,
) -> Result<SimulationSummary, Box<PlayFailure>> {
    let start_time = Instant::now();
    let next_game_index = AtomicU64::new(0);
    let first_failure = AtomicU64::new(u64::MAX);
    let per_thread = rayon::broadcast(|_| {
        let rules = load_rules().map_err(|error| {
            (0, PlayFailure::boxed(error, StartParameters::default(), Vec::new(), Position::default()))
        })?;
        let mut bot = Bot::new(config.strategy);
        let mut context = TurnContext::default();
        let mut results = Vec::new();
        loop {
            // Games before a failed game still run, so that the reported failure does not depend on the thread count.
            let game_index = next_game_index.fetch_add(1, Ordering::Relaxed);
            if game_index >= config.game_count.min(first_failure.load(Ordering::Relaxed)) {
                return Ok(results);
            }
            let start_parameters = config.start_parameters(game_index);
            match config.play_game(&*rules, &mut bot, &mut context, &start_parameters) {
                Ok(result) => results.push(result),
                Err(error) => {
                    first_failure.fetch_min(game_index, Ordering::Relaxed);
                    return Err((
                        game_index,
                        PlayFailure::boxed(error, start_parameters, bot.inputs, context.position),
                    ));
                }
            }
            on_game();
        }
    });
    let mut results = Vec::new();
    let mut failures = Vec::new();
    for outcome in per_thread {
        match outcome {
            Ok(thread_results) => results.extend(thread_results),
            Err(failure) => failures.push(failure),
        }
    }
    match failures.into_iter().min_by_key(|(game_index, _)| *game_index) {
        Some((_, failure)) => Err(failure),
        None => Ok(SimulationSummary::from_results(results, start_time.elapsed())),
    }
}

impl PlayFailure {
    pub fn boxed(error: Error, start_parameters: StartParameters, inputs: Vec<Input>, position: Position) -> Box<Self> {
        Box::new(Self { error, start_parameters, inputs, position })
    }
}

impl SimulationConfig {
    fn start_parameters(&self, game_index: u64) -> StartParameters {
        StartParameters::from_seed(GameRng::new(self.seed).next_below(1 << 48) + game_index)
    }

    fn play_game(
        &self,
        rules: &impl Rules,
        bot: &mut Bot,
        context: &mut TurnContext,
        start_parameters: &StartParameters,
    ) -> Result<GameResult> {
        bot.start_game(rules, context, start_parameters)?;
        let is_done = |position: &Position| position.game_over.is_some() || (self.stop_at_win && position.is_won);
        let mut checkpoint = context.position.clone();
        let mut input_count = 0;
        bot.play_until(rules, context, self.max_inputs, |context, _| {
            let is_stalled = input_count > 0
                && input_count % STALL_CHECK_INTERVAL == 0
                && std::mem::replace(&mut checkpoint, context.position.clone()) == context.position;
            input_count += 1;
            Ok(is_stalled || is_done(&context.position))
        })?;
        let position = &context.position;
        Ok(GameResult {
            score: position.score.get(),
            move_count: position.move_count,
            input_counts: GameResult::count_inputs(&bot.inputs),
            is_won: position.is_won,
            is_cut_off: !is_done(position),
            best_tile: position.cells.find_max_tile(),
        })
    }
}

const PERCENTILES: [usize; 5] = [5, 25, 50, 75, 95];

const INPUT_KINDS: [&str; 5] = ["moves", "clicks", "actions", "choices", "ticks"];

struct GameResult {
    score: f64,
    move_count: u64,
    is_won: bool,
    /// The counts are in the order of [`INPUT_KINDS`].
    input_counts: [u64; INPUT_KINDS.len()],
    is_cut_off: bool,
    best_tile: Option<Tile>,
}

/// The statistics of a simulation. Only `seconds` depends on the order of the games. The field names are JSON keys.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct SimulationSummary {
    pub games: usize,
    pub moves: u64,
    /// The total number of inputs of all kinds.
    pub inputs: u64,
    #[serde(serialize_with = "serialize_as_object")]
    pub inputs_by_kind: Vec<(String, u64)>,
    pub seconds: f64,
    pub win_rate: f64,
    /// The 95% Wilson score interval.
    pub win_rate_interval: [f64; 2],
    pub mean_score: f64,
    pub mean_moves: f64,
    pub mean_inputs: f64,
    #[serde(serialize_with = "serialize_as_object")]
    pub score_percentiles: Vec<(String, f64)>,
    /// The number of games for each highest tile, in ascending order of value.
    #[serde(serialize_with = "serialize_as_object")]
    pub best_tiles: Vec<(String, usize)>,
    /// The number of games that were stopped before they ended.
    pub cut_off: usize,
}

impl GameResult {
    fn count_inputs(inputs: &[Input]) -> [u64; INPUT_KINDS.len()] {
        let mut counts = [0; INPUT_KINDS.len()];
        for input in inputs {
            let kind = match input {
                Input::Move(_) | Input::Slide(_) => 0,
                Input::Click(_) => 1,
                Input::Act(_) => 2,
                Input::Choose(_) => 3,
                Input::Tick | Input::SyncProfile(_) => 4,
            };
            counts[kind] += 1;
        }
        counts
    }
}

impl SimulationSummary {
    /// `results` must not be empty.
    fn from_results(mut results: Vec<GameResult>, elapsed: Duration) -> Self {
        results.sort_by(|a, b| a.score.total_cmp(&b.score));
        let games = results.len();
        let moves = results.iter().map(|result| result.move_count).sum();
        let count_kind =
            |kind: usize| (INPUT_KINDS[kind].to_owned(), results.iter().map(|result| result.input_counts[kind]).sum());
        let inputs_by_kind: Vec<(String, u64)> = (0..INPUT_KINDS.len()).map(count_kind).collect();
        let inputs = inputs_by_kind.iter().map(|(_, count)| count).sum();
        let win_rate = results.iter().filter(|result| result.is_won).count() as f64 / games as f64;

        let mut counts = HashMap::<_, usize>::default();
        results
            .iter()
            .filter_map(|result| result.best_tile.as_ref())
            .for_each(|tile| *counts.entry(tile).or_default() += 1);
        let mut best_tiles: Vec<_> =
            counts.into_iter().map(|(tile, count)| (tile.value(), tile.to_string(), count)).collect();
        best_tiles.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        Self {
            games,
            moves,
            inputs,
            inputs_by_kind,
            seconds: elapsed.as_secs_f64(),
            win_rate,
            win_rate_interval: compute_wilson_interval(win_rate, games as f64),
            mean_score: results.iter().map(|result| result.score).sum::<f64>() / games as f64,
            mean_moves: moves as f64 / games as f64,
            mean_inputs: inputs as f64 / games as f64,
            score_percentiles: PERCENTILES
                .map(|percentile| (percentile.to_string(), results[(games * percentile).div_ceil(100) - 1].score))
                .into(),
            best_tiles: best_tiles.into_iter().map(|(_, tile, count)| (tile, count)).collect(),
            cut_off: results.iter().filter(|result| result.is_cut_off).count(),
        }
    }
}

impl fmt::Display for SimulationSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const BAR_WIDTH: usize = 36;
        let [low, high] = self.win_rate_interval.map(|bound| bound * 100.0);
        let percentiles: Vec<_> =
            self.score_percentiles.iter().map(|(percentile, score)| format!("{percentile}%: {score}")).collect();
        writeln!(
            f,
            "Games    {} in {:.2} s, {:.0} inputs a second",
            self.games,
            self.seconds,
            self.inputs as f64 / self.seconds
        )?;
        if self.cut_off > 0 {
            writeln!(f, "Cut off  {} had not ended, and are counted with their last position", self.cut_off)?;
        }
        writeln!(f, "Won      {:.1}% (95% confidence: {low:.1}% to {high:.1}%)", self.win_rate * 100.0)?;
        let kinds = self.inputs_by_kind.iter().filter(|(_, count)| *count > 0);
        let kinds: Vec<_> =
            kinds.map(|(kind, count)| format!("{:.1} {kind}", *count as f64 / self.games as f64)).collect();
        writeln!(f, "Inputs   {} on average", if kinds.is_empty() { "none".to_owned() } else { kinds.join(", ") })?;
        writeln!(f, "Score    {:.1} on average; {}", self.mean_score, percentiles.join("  "))?;
        writeln!(f, "\nBest tile")?;
        let width = self.best_tiles.iter().map(|(tile, _)| tile.chars().count()).max().unwrap_or(0).min(40);
        let max_count = self.best_tiles.iter().map(|(_, count)| *count).max().unwrap_or(1);
        for (tile, count) in &self.best_tiles {
            let bar = "█".repeat((count * BAR_WIDTH).div_ceil(max_count));
            let percentage = 100.0 * *count as f64 / self.games as f64;
            writeln!(f, "  {:>width$}  {percentage:5.1}%  {bar} {count}", escape_control_characters(tile))?;
        }
        Ok(())
    }
}

fn compute_wilson_interval(rate: f64, games: f64) -> [f64; 2] {
    const Z: f64 = 1.96;
    let spread = Z * (rate * (1.0 - rate) / games + (Z / (2.0 * games)).powi(2)).sqrt();
    [-spread, spread].map(|offset| ((rate + Z * Z / (2.0 * games) + offset) / (1.0 + Z * Z / games)).clamp(0.0, 1.0))
}

fn serialize_as_object<S: serde::Serializer>(
    pairs: &[(String, impl serde::Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
