//! `lua2048 review`: prints the accuracy and the mistakes of a replay.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::directories::{DirectoryArgs, path_parser};
use super::terminal;
use crate::analysis::{MoveAnalysis, review_game};
use crate::common::text::{escape_control_characters, escape_json_control_characters, pluralize};
use crate::engine::{Input, Rules, notation};
use crate::script::{LuaRules, discard_prints};
use crate::session::replays::ReplayFile;

const MAX_LISTED_MISTAKES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A replay
    #[arg(value_parser = path_parser())]
    file: PathBuf,
    /// The path of a mod that it needs and that is not in your mods directory
    #[arg(long = "mod", value_name = "PATH")]
    mods: Vec<String>,
    /// Print one JSON object in place of the report
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, directories: &DirectoryArgs) -> Result<()> {
    let file = ReplayFile::read(&directories.create_loader()?, &args.file, &args.mods)?;
    let timeline = file.play()?;
    file.format_changed_mods_notice().iter().for_each(|notice| terminal::print_to_stderr(notice));
    let load_rules = || LuaRules::load(file.stack.clone(), discard_prints());
    let progress_bar = terminal::create_progress_bar(timeline.inputs.len() as u64, "inputs")?;
    let review = review_game(&timeline, load_rules, |_| {
        progress_bar.inc(1);
        true
    });
    progress_bar.finish_and_clear();

    let review = review?;
    let rules = load_rules()?;
    let mut stdout = io::stdout().lock();
    let format_command = |input: &Input| notation::format_input(&rules.config().layout, input);
    let format_better_input = |mistake: &MoveAnalysis| mistake.better_input.as_ref().map_or_default(format_command);
    let mistakes = review.mistakes();
    if args.json {
        let mistake_objects = mistakes.iter().map(|mistake| {
            json!({
                "move": mistake.input_number,
                "played": format_command(&mistake.played_input),
                "better": format_better_input(mistake),
                "cost": mistake.cost,
            })
        });
        let success_estimates = review
            .0
            .iter()
            .map(|analysis| json!([analysis.input_number, (analysis.success_estimate * 1000.0).round() / 1000.0]));
        let report = json!({
            "accuracy": review.accuracy(),
            "inputs": review.0.len(),
            "mistakes": mistake_objects.collect::<Vec<_>>(),
            "prospects": success_estimates.collect::<Vec<_>>(),
        });
        return Ok(writeln!(stdout, "{}", escape_json_control_characters(&report.to_string()))?);
    }
    writeln!(
        stdout,
        "{}, {} in {}\n",
        escape_control_characters(&rules.title()),
        pluralize(timeline.final_position.score, "point"),
        pluralize(review.0.len(), "input")
    )?;
    writeln!(stdout, "Accuracy  {:.0}%\nMistakes  {}", 100.0 * review.accuracy(), mistakes.len())?;
    if !mistakes.is_empty() {
        writeln!(stdout, "\n{:>7}  {:>4}  {:16}  Better", "Move", "Cost", "Played")?;
    }
    for mistake in mistakes.iter().take(MAX_LISTED_MISTAKES) {
        let played = escape_control_characters(&format_command(&mistake.played_input));
        let better = escape_control_characters(&format_better_input(mistake));
        writeln!(stdout, "{:>7}  {:>3.0}%  {played:16}  {better}", mistake.input_number, 100.0 * mistake.cost)?;
    }
    Ok(())
}
