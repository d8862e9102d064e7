//! `lua2048 simulate`: plays many games with a bot, and prints statistics.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::args::GameArgs;
use super::directories::DirectoryArgs;
use super::terminal::{self, AlreadyReported};
use super::variants::{self, Variant};
use crate::analysis::{BotStrategy, SimulationConfig, simulate};
use crate::common::text;
use crate::script::{LuaRules, discard_prints};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// How many to play [default: 1000, or 20 for the search player]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000_000))]
    games: Option<u64>,
    #[arg(long, default_value = "random", ignore_case = true)]
    player: PlayerKind,
    /// The search player's time for each input
    #[arg(long, value_name = "MS", default_value_t = 1.0)]
    think_ms: f64,
    /// End a game once it is won
    #[arg(long)]
    stop_at_win: bool,
    /// Cut a game off after this many moves, clicks, actions and ticks
    #[arg(long, value_name = "N", default_value = "100000")]
    max_moves: NonZeroU64,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print one JSON object in place of the report
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum PlayerKind {
    /// Any legal move
    Random,
    /// The move that scores most at once
    Greedy,
    /// Looks ahead, as hints do
    Search,
}

pub fn run(args: &Args, directories: &DirectoryArgs) -> Result<()> {
    ensure!((0.01..=60_000.0).contains(&args.think_ms), "--think-ms is {}; expected 0.01 to 60000", args.think_ms);
    let stack = args.game.load_stack(directories)?;
    let variants = variants::expand_variants(&stack)?;
    let titles = variants
        .iter()
        .map(|variant| Ok(LuaRules::load(variant.stack.clone(), terminal::create_print_callback())?.title()));
    let title = titles.collect::<Result<Vec<_>>>()?.swap_remove(0);
    let (strategy, player_name, default_game_count) = match args.player {
        PlayerKind::Random => (BotStrategy::Random, "random", 1000),
        PlayerKind::Greedy => (BotStrategy::Greedy, "greedy", 1000),
        PlayerKind::Search => (BotStrategy::TimedSearch(Duration::from_secs_f64(args.think_ms / 1000.0)), "search", 20),
    };
    let game_count = args.games.unwrap_or(default_game_count);
    let seed = args.game.get_start_parameters(&stack).seed;
    let config = SimulationConfig {
        strategy,
        game_count,
        seed,
        stop_at_win: args.stop_at_win,
        max_inputs: args.max_moves.get() as usize,
    };

    let progress_bar = terminal::create_progress_bar(game_count * variants.len() as u64, "games")?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from)).build()?;
    let mut summaries = Vec::new();
    for Variant { stack, .. } in &variants {
        match pool
            .install(|| simulate(&config, || LuaRules::load(stack.clone(), discard_prints()), || progress_bar.inc(1)))
        {
            Ok(summary) => summaries.push(summary),
            Err(failure) => {
                progress_bar.finish_and_clear();
                terminal::report_failure(&failure, stack, directories);
                return Err(AlreadyReported.into());
            }
        }
    }
    progress_bar.finish_and_clear();

    let report = match (args.json, summaries.as_slice()) {
        (true, [summary]) => text::escape_json_control_characters(&serde_json::to_string(summary)?).into_owned() + "\n",
        (true, _) => {
            text::escape_json_control_characters(&variants::format_json(&variants, &summaries).to_string()).into_owned()
                + "\n"
        }
        (false, [summary]) => summary.to_string(),
        (false, _) => variants::format_table(&variants, &summaries),
    };
    let heading = format!("{}, {player_name} player, seed {seed}\n\n", text::escape_control_characters(&title));
    Ok(write!(io::stdout(), "{}{report}", if args.json { "" } else { &heading })?)
}
