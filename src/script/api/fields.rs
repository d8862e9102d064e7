//! The fields of `game`, which its metamethods provide.

use super::game_object::{GameMethodCall, GameObject};
use super::methods::list_method_names;
use crate::bail;
use crate::common::{Error, Result, text};
use crate::script::convert::{create_board_table, push_cell};
use crate::script::errors::capture_trace;
use crate::script::raw_stack::{StackValue, ValueWriter};
use crate::script::syntax::{BOARD_ASSIGNMENT_ERROR, FileIndex};
use crate::script::values::{read_number, read_string, type_error};

pub const GAME_FIELDS: [&str; 8] = ["score", "moves", "width", "height", "state", "profile", "board", "sliding"];

/// Implements `__index`.
pub fn get_field(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    let writer = call.add_result()?;
    match get_key(call) {
        b"state" if game.can_write_state() => game.state.push_writable(writer),
        b"state" => game.state.push_frozen(writer),
        b"profile" if game.can_write_profile() => game.profile.push_writable(writer),
        b"profile" => game.profile.push_frozen(writer),
        b"score" => writer.push_number(game.context().position.score.get()),
        b"moves" => writer.push_number(game.context().position.move_count as f64),
        b"width" => writer.push_number(game.layout().size.width as f64),
        b"height" => writer.push_number(game.layout().size.height as f64),
        b"board" => push_board(game, writer),
        b"sliding" => push_slide_cursor(game, writer),
        _ => {
            let [key] = call.get_values()?;
            let name =
                read_string(&key).ok_or_else(|| type_error("`game` was indexed with", &key, "a field's name"))?;
            let known_names = list_method_names().chain(GAME_FIELDS);
            bail!("in `game`: {}", text::format_unknown_name("field or method", &name, known_names))
        }
    }
}

/// Implements `__newindex`.
pub fn set_field(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    let value = call.get_argument(1).to_value(&game.lua)?;
    let read_table = |subject| value.as_table().cloned().ok_or_else(|| type_error(subject, &value, "a table"));
    match get_key(call) {
        b"score" => {
            game.begin_write("game.score =")?;
            let score = read_number(&value).ok_or_else(|| type_error("`game.score` got", &value, "a finite number"))?;
            game.context_mut().position.set_score(score)?;
        }
        b"state" => {
            game.begin_write("game.state =")?;
            game.state.replace(read_table("`game.state` got")?);
        }
        b"profile" => {
            if !game.can_write_profile() {
                game.begin_write("game.profile =")?;
            }
            game.profile.replace(read_table("`game.profile` got")?);
        }
        _ => {
            let [key] = call.get_values()?;
            let name = read_string(&key).unwrap_or_default();
            game.begin_write(format_args!("game.{name} ="))?;
            let hint = match name.as_str() {
                "board" => "call `game:set_board(board)`",
                _ => "only `score`, `state` and `profile` can be set; keep your data in `game.state`",
            };
            return Err(Error::new(format!("cannot set `game.{name}`")).with_hint(hint));
        }
    }
    Ok(())
}

/// A key that is not a string yields the empty name.
fn get_key<'a>(call: &GameMethodCall<'a>) -> &'a [u8] {
    if let StackValue::String(name) = call.get_argument(0) { name } else { &[] }
}

fn push_board(game: &GameObject, writer: ValueWriter) -> Result<()> {
    game.charge_per_cell(4 * game.config.layout.directions.len())?;
    reject_board_assignment(game)?;
    let board = create_board_table(&game.lua, &game.layout(), &game.config.layout)?;
    board.set_metatable(Some(game.board_metatable.clone()))?;
    writer.push_table(&board)
}

/// `game.board` is a copy that a mod may edit for `set_board`, so only the source shows an assignment that is lost.
fn reject_board_assignment(game: &GameObject) -> Result<()> {
    let Some(location) = capture_trace(&game.lua).next() else { return Ok(()) };
    let mut assignments = game.board_assignments.borrow_mut();
    let lines = assignments.entry(location.file).or_insert_with_key(|file| {
        let index = game.stack.find_lua_code(file).and_then(|code| FileIndex::parse(&code));
        index.map_or_default(|index| index.board_assignments)
    });
    if location.line.is_some_and(|line| lines.contains(&line)) {
        bail!("{BOARD_ASSIGNMENT_ERROR}");
    }
    Ok(())
}

fn push_slide_cursor(game: &GameObject, writer: ValueWriter) -> Result<()> {
    let Some((direction, cell)) = game.context().slide_cursor else { return writer.push_nil() };
    writer.push_new_table(0, |table| {
        table.set_field("direction", |writer| {
            writer.push_string(game.config.layout.direction(direction).name.as_bytes())
        })?;
        table.set_field("cell", |writer| push_cell(writer, Some(cell)))
    })
}
