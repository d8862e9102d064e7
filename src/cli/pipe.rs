//! `lua2048 pipe`: reads one command from each line of stdin, and writes one line of JSON for each.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use anyhow::Result;

use super::args::GameArgs;
use super::directories::DirectoryArgs;
use super::terminal;
use crate::common::text;
use crate::script::LuaRules;
use crate::session::PipeSession;

const MAX_LINE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: &Args, directories: &DirectoryArgs) -> Result<()> {
    let rules = LuaRules::load(args.game.load_stack(directories)?, terminal::create_print_callback())?;
    let start_parameters = args.game.get_start_parameters(&rules.stack);
    let mut session = PipeSession::new(rules, start_parameters, terminal::create_print_callback())?;
    let mut warning_count = 0;
    let mut input = BufReader::new(io::stdin());
    let mut output = BufWriter::new(io::stdout().lock());
    let mut line = Vec::new();
    while input.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? > 0 {
        anyhow::ensure!(line.len() as u64 <= MAX_LINE_BYTES, "a line of input is past the limit of 1 MB");
        let response = serde_json::to_string(&session.handle_line(&text::decode(&line)))?;
        writeln!(output, "{}", text::escape_json_control_characters(&response))?;
        for warning in session.mods().warnings().into_iter().skip(warning_count) {
            terminal::print_to_stderr(&format!("warning: {warning}"));
            warning_count += 1;
        }
        // The client is waiting for this response, unless its next command is already buffered.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
        line.clear();
    }
    Ok(output.flush()?)
}
