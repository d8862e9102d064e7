//! Writes errors and progress to stderr, with control characters escaped.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Files as _, SimpleFile};
use codespan_reporting::term::{self, Chars, Config};
use indicatif::{ProgressBar, ProgressStyle};

use super::directories::DirectoryArgs;
use crate::analysis::PlayFailure;
use crate::common::{Error, ModSource, ModStack, text};
use crate::content::FileReader;
use crate::script::{LuaRules, PrintCallback, discard_prints};
use crate::session::replays;

/// The error of a command that has already printed its diagnostics. It only sets the exit code.
#[derive(Debug)]
pub struct AlreadyReported;

impl fmt::Display for AlreadyReported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("see above")
    }
}

impl std::error::Error for AlreadyReported {}

pub fn print_to_stderr(line: &str) {
    // A failure to write to stderr cannot be reported anywhere.
    _ = writeln!(io::stderr(), "{}", text::escape_control_characters(line));
}

pub fn create_print_callback() -> PrintCallback {
    Rc::new(print_to_stderr)
}

/// The bar is hidden unless stderr is a terminal.
pub fn create_progress_bar(total: u64, unit: &str) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{elapsed}} so far"))?;
    let progress_bar = ProgressBar::new(total).with_style(style);
    progress_bar.enable_steady_tick(Duration::from_millis(250));
    Ok(progress_bar)
}

/// Prints `error` with an excerpt of its source, if that is in `stack` or on disk.
pub fn report_error(error: &Error, stack: Option<&ModStack>, mut notes: Vec<String>) {
    notes.splice(..0, error.trace.iter().skip(1).map(|location| format!("called from {location}")));
    match format_excerpt(error, stack, &notes) {
        Some(excerpt) => excerpt.lines().for_each(print_to_stderr),
        None => {
            print_to_stderr(&format!("error: {error}"));
            notes.iter().for_each(|note| print_to_stderr(&format!("  = {note}")));
        }
    }
}

/// Reports an error from a playtest or a simulation, and saves a replay that reproduces it.
pub fn report_failure(failure: &PlayFailure, stack: &ModStack, directories: &DirectoryArgs) {
    let mut notes = Vec::new();
    if !failure.inputs.is_empty() {
        let move_count = text::pluralize(failure.position.move_count, "move");
        notes.push(format!("this happens after {move_count} with --seed {}", failure.start_parameters.seed));
        notes.push(match save_failure_replay(failure, stack, directories) {
            Ok(command) => format!("to reproduce it: {command}"),
            Err(error) => error.to_string(),
        });
    }
    report_error(&failure.error, Some(stack), notes);
}

/// Returns the shell command that shows the saved replay.
fn save_failure_replay(failure: &PlayFailure, stack: &ModStack, directories: &DirectoryArgs) -> anyhow::Result<String> {
    let rules = LuaRules::load(stack.clone(), discard_prints())?;
    let replay = replays::build_replay(&rules, &failure.start_parameters, &failure.inputs, &failure.position);
    let file_stem = format!("{}-error", replays::format_file_stem(&rules));
    let path = replay.save(&directories.find_data_directory()?.join("replays"), &file_stem)?;
    let loader = directories.create_loader()?;
    let is_installed = |source: &ModSource| loader.load_mod_by_name(&source.name).is_ok_and(|found| found == *source);
    let mod_flags: String = stack
        .mods
        .iter()
        .filter(|source| !is_installed(source))
        .map(|source| format!(" --mod {}", quote_for_shell(source.external_path.as_ref().unwrap_or(&source.path))))
        .collect();
    let program = format_program_command(directories);
    Ok(format!("{program} replay {}{mod_flags}", quote_for_shell(&path.display().to_string())))
}

/// Returns the program name, followed by `--home` if this invocation has one.
pub fn format_program_command(directories: &DirectoryArgs) -> String {
    let home =
        directories.home.as_ref().map(|home| format!(" --home {}", quote_for_shell(&home.display().to_string())));
    format!("{}{}", env!("CARGO_PKG_NAME"), home.unwrap_or_default())
}

fn quote_for_shell(argument: &str) -> String {
    if cfg!(windows) {
        // On Windows a backslash needs no escaping, and a path cannot contain a quote.
        let needs_no_quotes = argument.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c));
        return if needs_no_quotes {
            argument.to_owned()
        } else {
            format!("\"{}\"", text::escape_control_characters(argument))
        };
    }
    shlex::try_quote(argument).map_or_else(|_| text::escape_control_characters(argument), Into::into)
}

fn format_excerpt(error: &Error, stack: Option<&ModStack>, notes: &[String]) -> Option<String> {
    let location = error.location.as_ref()?;
    let loaded_code = stack.and_then(|stack| stack.find_lua_code(&location.file));
    let source = loaded_code.or_else(|| FileReader::default().read_text(Path::new(&location.file)).ok())?;
    let lines: Vec<_> =
        source.lines().map(|line| text::escape_control_characters(&text::truncate(line, 160))).collect();
    let file = SimpleFile::new(text::escape_control_characters(&location.file), lines.join("\n"));
    // An error at the end of the file has the line number after the last line.
    let index = location.line?.min(lines.len()).checked_sub(1)?;
    let start = file.line_range((), index).ok()?.start;
    let line = &lines[index];
    let indent = line.len() - line.trim_start().len();
    let span = start + indent..start + line.trim_end().len().max(indent);
    let diagnostic = Diagnostic::error()
        .with_message(text::escape_control_characters(&error.format_message()))
        .with_label(Label::primary((), span))
        .with_notes(notes.to_vec());
    term::emit_into_string(&Config { chars: Chars::ascii(), ..Config::default() }, &file, &diagnostic).ok()
}
