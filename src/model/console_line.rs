//! Runs and completes a line of the console, and formats `game.state` for it.

use super::{GameController, Services};
use crate::common::Result;
use crate::common::text::compile_regex;
use crate::engine::notation::{self, INPUT_VERBS};
use crate::engine::{Position, Rules, StartParameters, StateKey, StateTable, StateValue, TurnContext};
use crate::script::DevTools;
use crate::session::{NavigationKind, TextCommand};

/// A table that is longer than this many characters gets one line for each entry.
const MAX_LINE_LENGTH: usize = 26;
const MAX_LINES_PER_VALUE: usize = 40;

/// Runs `line` as a command of `pipe` if it is one, and otherwise as Lua. Returns the output.
pub fn run_line(game: &mut GameController, line: &str, services: &mut Services) -> Result<String> {
    let (verb, argument) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    let argument = argument.trim();
    let parameters = game.session().next_start_parameters();
    match TextCommand::parse(game.rules().config(), verb, argument) {
        _ if argument.starts_with(['=', '(']) || argument.starts_with("+=") => {
            return game.evaluate_lua(line, services);
        }
        Err(error) if INPUT_VERBS.contains(&verb) => return Err(error),
        Err(_) | Ok(TextCommand::Board("")) => return game.evaluate_lua(line, services),
        Ok(TextCommand::Input(input)) => game.handle_input(input, services),
        Ok(TextCommand::Undo) => game.navigate(NavigationKind::Undo, services)?,
        Ok(TextCommand::Redo) => game.navigate(NavigationKind::Redo, services)?,
        Ok(TextCommand::Hint) => game.request_hint(services),
        Ok(TextCommand::NewGame { seed }) => {
            game.start_game(StartParameters { seed: seed.unwrap_or(parameters.seed), ..parameters }, services)?
        }
        Ok(TextCommand::Board(board_text)) => game.start_game(parameters.with_board(board_text), services)?,
        Ok(TextCommand::Show) => return Ok(notation::format_board(&game.view.layout, &game.position().cells)),
    }
    Ok(String::new())
}

/// Returns `line` extended by the common prefix of its completions, and those completions.
pub fn complete_line(game: &GameController, line: &str) -> (String, Vec<String>) {
    let captures =
        compile_regex(r"(?:([A-Za-z_][\w.]*)[.:])?(\w*)$").captures(line).expect("the pattern matches any text");
    let table_path = captures.get(1).map_or_default(|path| path.as_str());
    let prefix = &captures[2];
    let mut context = TurnContext::new(game.position().clone());
    let names = DevTools::new(game.rules()).list_member_names(&mut context, table_path).unwrap_or_default();
    let names: Vec<_> = names.into_iter().filter(|name| name.starts_with(prefix)).collect();
    // The names are sorted, so the common prefix of the first and the last is common to all.
    let character_pairs =
        names.first().zip(names.last()).into_iter().flat_map(|(first, last)| first.chars().zip(last.chars()));
    let common_prefix = character_pairs.map_while(|(first, last)| (first == last).then_some(first));
    (line.chars().chain(common_prefix.skip(prefix.chars().count())).collect(), names)
}

/// Formats the state and the profile of `position` as short lines.
pub fn format_state(position: &Position) -> Vec<String> {
    let mut lines = Vec::new();
    format_table(&position.state, 0, &mut lines);
    if position.profile != StateTable::default() {
        lines.push("game.profile".to_owned());
        format_table(&position.profile, 1, &mut lines);
    }
    lines
}

fn format_table(table: &StateTable, depth: usize, lines: &mut Vec<String>) {
    let indent = "  ".repeat(depth);
    for (key, value) in table.entries() {
        let name = if let StateKey::Index(index) = key { format!("[{index}]") } else { key.to_string() };
        let line: Vec<char> = format!("{name} = {}", value.to_json()).chars().collect();
        match value {
            StateValue::Table(inner) if line.len() > MAX_LINE_LENGTH => {
                lines.push(format!("{indent}{name}"));
                format_table(inner, depth + 1, lines);
            }
            _ => lines.extend(
                line.chunks(MAX_LINE_LENGTH)
                    .take(MAX_LINES_PER_VALUE)
                    .map(|part| indent.chars().chain(part.iter().copied()).collect::<String>()),
            ),
        }
    }
}
