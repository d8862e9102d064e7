//! The methods of `game`.

use mlua::Value;
use smallvec::SmallVec;

use super::game_object::{GameMethodCall, GameObject};
use crate::common::{Error, Result};
use crate::engine::{CellId, DirectionId, Effect, FieldValue, FiniteF64, LayoutSpec, Spawn, TileMove};
use crate::media::{ColorRef, find_mod_sound};
use crate::script::convert::{push_cell, push_cells, read_board};
use crate::script::raw_stack::StackValue;
use crate::script::sandbox::BoardQuery;
use crate::script::values::{
    TableReader, find_unknown_key, is_falsy, read_finite, read_list, read_string, round_float_error, type_error,
};

pub const EFFECT_FIELDS: [&str; 6] = ["cell", "text", "color", "burst", "shake", "sound"];
const TILE_MOVE_FIELDS: [&str; 3] = ["from", "to", "result"];

pub static METHODS: [Method; 20] = [
    Method::query("get", &["cell"], get_tile),
    Method::query("has", &["tile"], has_tile),
    Method::query("max", &[], get_max_value),
    Method::query("empty", &[], list_empty_cells),
    Method::query("can_slide", &["direction"], can_slide),
    Method::query("tiles", &[], iterate_tiles),
    Method::query("cells", &[], list_open_cells),
    Method::query("cell", &["x", "y"], find_cell),
    Method::query("xy", &["cell"], get_coordinates),
    Method::query("neighbors", &["cell"], list_neighbors),
    Method::query("directions", &[], list_directions),
    Method::query("lines", &["direction"], list_lines),
    Method::mutator("set", &["cell", "tile"], set_tile),
    Method::mutator("place", &["tile", "cell"], place_tile),
    Method::mutator("spawn", &["move"], spawn_tile),
    Method::mutator("slide", &["direction"], slide_tiles),
    Method::mutator("move_tile", &["from", "to", "result"], move_tile),
    Method::mutator("move_tiles", &["list"], move_tiles),
    Method::mutator("set_board", &["board"], set_board),
    Method::mutator("effect", &["effect"], show_effect),
];

pub fn list_method_names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|method| method.name)
}

type MethodFunction = fn(&GameMethodCall) -> Result<()>;

pub struct Method {
    pub name: &'static str,
    parameters: &'static [&'static str],
    function: MethodFunction,
    is_mutator: bool,
}

impl Method {
    pub(in crate::script) const CELL_HINT: &str = "a cell is one number, not x and y; use `game:cell(x, y)`";

    const fn query(name: &'static str, parameters: &'static [&'static str], function: MethodFunction) -> Self {
        Self { name, parameters, function, is_mutator: false }
    }

    const fn mutator(name: &'static str, parameters: &'static [&'static str], function: MethodFunction) -> Self {
        Self { name, parameters, function, is_mutator: true }
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        METHODS.iter().find(|method| method.name == name)
    }

    /// Rejects extra arguments, which Lua would drop: `game:set(x, y, tile)` would set cell `x`. `argument_count`
    /// excludes `game`.
    #[inline]
    pub fn check_argument_count(&self, argument_count: usize) -> Result<()> {
        if argument_count <= self.parameters.len() { Ok(()) } else { Err(self.create_count_error(argument_count)) }
    }

    #[inline]
    pub(super) fn invoke(&self, call: &GameMethodCall) -> Result<()> {
        self.check_argument_count(call.frame.argument_count() - 1)?;
        if self.is_mutator {
            call.game.begin_write(format_args!("game:{}", self.name))?;
        }
        (self.function)(call)
    }

    #[cold]
    fn create_count_error(&self, argument_count: usize) -> Error {
        let Self { name, parameters, .. } = self;
        let error = Error::new(format!(
            "too many arguments for `game:{name}({})`: expected {}, got {argument_count}",
            parameters.join(", "),
            parameters.len()
        ));
        let takes_cell = parameters.contains(&"cell") || parameters.contains(&"from");
        if takes_cell { error.with_hint(Self::CELL_HINT) } else { error }
    }
}

fn get_tile(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    let cell = match call.get_argument(0) {
        StackValue::Number(number) => game.layout().find_cell(number),
        StackValue::Nil | StackValue::Bool(false) => None,
        _ => return Err(call.create_argument_error(0, "a cell's number")),
    };
    match cell.and_then(|cell| game.context().position.cells.get(cell)) {
        Some(tile) => game.tiles.push(call.add_result()?, &tile),
        None => call.add_result()?.push_nil(),
    }
}

fn has_tile(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    game.charge_scan()?;
    let tile = game.tiles.read_from_stack(call.get_argument(0), "`game:has` got")?;
    let has_tile = game.context().position.cells.contains(&tile);
    game.host_state.record_board_query(BoardQuery::Has(tile, has_tile));
    call.add_result()?.push_bool(has_tile)
}

fn get_max_value(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    game.charge_scan()?;
    let max_value = game.context().position.cells.max_value();
    game.host_state.record_board_query(BoardQuery::Max(max_value));
    call.add_result()?.push_number(max_value)
}

fn list_empty_cells(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    game.charge_per_cell(1)?;
    let cells: SmallVec<_, 64> = game.context().position.cells.empty_cells(&game.layout()).collect();
    push_cells(call.add_result()?, &cells)
}

fn can_slide(call: &GameMethodCall) -> Result<()> {
    let direction = read_direction_argument(call)?;
    call.game.charge_per_cell(1)?;
    let can_slide = call.game.reenter_engine(|context| call.host.can_slide(context, direction))?;
    call.add_result()?.push_bool(can_slide)
}

/// The iterator works on a snapshot, so the loop may change the board.
fn iterate_tiles(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    game.charge_per_cell(1)?;
    let cells = &game.context().position.cells;
    call.add_result()?.push_iterator(cells.cell_count(), |snapshot| {
        for (cell, tile) in cells.tiles() {
            snapshot.set_index(cell.number() as i64, |writer| game.tiles.push(writer, &tile))?;
        }
        Ok(())
    })
}

fn list_open_cells(call: &GameMethodCall) -> Result<()> {
    call.game.charge_per_cell(1)?;
    push_cells(call.add_result()?, call.game.layout().open_cells())
}

fn find_cell(call: &GameMethodCall) -> Result<()> {
    let layout = call.game.layout();
    let read_coordinate = |index, length: usize| match call.get_argument(index) {
        StackValue::Number(number) => {
            Ok((number.fract() == 0.0 && (1.0..=length as f64).contains(&number)).then(|| number as usize - 1))
        }
        _ => Err(call.create_argument_error(index, "two numbers, x and y")),
    };
    let coordinates = read_coordinate(0, layout.size.width)?.zip(read_coordinate(1, layout.size.height)?);
    let cell = coordinates.map(|(x, y)| CellId((y * layout.size.width + x) as u16));
    push_cell(call.add_result()?, cell.filter(|&cell| !layout.is_wall(cell)))
}

fn get_coordinates(call: &GameMethodCall) -> Result<()> {
    let index = read_cell_argument(call)?.index();
    let width = call.game.layout().size.width;
    call.add_result()?.push_number((index % width + 1) as f64)?;
    call.add_result()?.push_number((index / width + 1) as f64)
}

fn list_neighbors(call: &GameMethodCall) -> Result<()> {
    push_cells(call.add_result()?, call.game.layout().neighbors(read_cell_argument(call)?))
}

fn list_directions(call: &GameMethodCall) -> Result<()> {
    let directions = call.game.config.layout.directions.iter();
    call.add_result()?.push_list(directions, |writer, direction| writer.push_string(direction.name.as_bytes()))
}

fn list_lines(call: &GameMethodCall) -> Result<()> {
    call.game.charge_per_cell(1)?;
    let layout = call.game.layout();
    let lines = &layout.direction(read_direction_argument(call)?).lines;
    call.add_result()?.push_list(lines.iter(), |writer, line| push_cells(writer, line))
}

fn set_tile(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    let StackValue::Number(number) = call.get_argument(0) else {
        return Err(call.create_argument_error(0, "a cell's number"));
    };
    let cell = game.layout().resolve_open_cell(number)?;
    let tile = match call.get_argument(1) {
        StackValue::Nil | StackValue::Bool(false) => None,
        tile => Some(game.tiles.read_from_stack(tile, "`game:set` got")?),
    };
    game.context_mut().set_cell(cell, tile);
    Ok(())
}

fn place_tile(call: &GameMethodCall) -> Result<()> {
    let [tile, cell] = call.get_values()?;
    apply_spawn(call, call.game.read_spawn("`game:place` got", &tile, &cell)?)
}

fn spawn_tile(call: &GameMethodCall) -> Result<()> {
    let [argument] = call.get_values()?;
    // A table tile is rejected here, since `spawn` may ignore its argument.
    let is_move =
        argument.as_table().is_some_and(|table| table.is_empty() || table.contains_key("direction").unwrap_or(false));
    if !is_move && !is_falsy(&argument) {
        return Err(call.create_argument_error(0, "a move or nothing; `game:place` takes a tile"));
    }
    apply_spawn(call, call.game.reenter_engine(|context| call.host.call_spawn(context, argument.as_table()))?)
}

/// Places the tile, and returns its cell to Lua.
fn apply_spawn(call: &GameMethodCall, spawn: Option<Spawn>) -> Result<()> {
    let game = call.game;
    game.charge_scan()?;
    let cell = spawn.and_then(|Spawn { tile, cell }| game.context_mut().place_tile(&game.config.layout, tile, cell));
    push_cell(call.add_result()?, cell)
}

fn slide_tiles(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    let direction = read_direction_argument(call)?;
    game.charge_per_cell(8)?;
    let slide = game.reenter_engine(|context| call.host.slide(context, direction))?;
    if slide.has_changes() {
        game.move_builder.push_move(call.add_result()?, &game.tiles, &slide)?;
    } else {
        call.add_result()?.push_nil()?;
    }
    game.context_mut().recycle_slide(slide);
    Ok(())
}

fn move_tile(call: &GameMethodCall) -> Result<()> {
    apply_tile_moves(call.game, vec![read_tile_move(call.game, "`game:move_tile` got", call.get_values()?)?])
}

fn move_tiles(call: &GameMethodCall) -> Result<()> {
    const SUBJECT: &str = "`game:move_tiles` got";
    let create_error = |value| type_error(SUBJECT, value, "a list of { from, to, result }");
    let [list] = call.get_values()?;
    let entries = read_list(&list).ok_or_else(|| create_error(&list))?;
    let read_entry =
        |entry| read_tile_move(call.game, SUBJECT, read_tile_move_fields(entry).ok_or_else(|| create_error(entry))?);
    apply_tile_moves(call.game, entries.iter().map(read_entry).collect::<Result<_>>()?)
}

fn apply_tile_moves(game: &GameObject, moves: Vec<TileMove>) -> Result<()> {
    game.charge_scan()?;
    game.charge(32 * moves.len())?;
    game.context_mut().move_tiles(moves)
}

/// Accepts a table with named fields, or a list of them in order.
fn read_tile_move_fields(entry: &Value) -> Option<[Value; 3]> {
    let table = entry.as_table()?;
    if find_unknown_key(table, &TILE_MOVE_FIELDS).ok()?.is_none() {
        return Some(TILE_MOVE_FIELDS.map(|field| table.raw_get(field).unwrap_or(Value::Nil)));
    }
    let mut fields = read_list(entry).filter(|fields| fields.len() <= TILE_MOVE_FIELDS.len())?;
    fields.resize(TILE_MOVE_FIELDS.len(), Value::Nil);
    fields.try_into().ok()
}

fn read_tile_move(game: &GameObject, subject: &str, [from, to, result]: [Value; 3]) -> Result<TileMove> {
    Ok(TileMove {
        from: game.read_open_cell(subject, &from)?,
        to: game.read_open_cell(subject, &to)?,
        result: if is_falsy(&result) { None } else { Some(game.tiles.read(&result, subject)?) },
    })
}

fn set_board(call: &GameMethodCall) -> Result<()> {
    let game = call.game;
    let base_layout = &game.config.layout;
    let [board] = call.get_values()?;
    let mut spec = LayoutSpec::from_layout(&read_board(&board, None, &base_layout.direction_names())?);
    spec.align_directions(base_layout)?;
    let layout = spec.build()?;
    // Each layout is recorded for the animation, outside the VM's memory limit.
    game.charge(2000 + 32 * layout.cell_count() * layout.directions.len())?;
    game.context_mut().set_layout(base_layout, layout);
    Ok(())
}

fn show_effect(call: &GameMethodCall) -> Result<()> {
    let [value] = call.get_values()?;
    let effect = if value.is_nil() { Effect::default() } else { read_effect(call.game, &value)? };
    call.game.context_mut().show_effect(effect);
    Ok(())
}

fn read_effect(game: &GameObject, value: &Value) -> Result<Effect> {
    let table = TableReader::new(value, "an effect", &EFFECT_FIELDS)?;
    let read_text = |text: &Value| match read_finite(text) {
        Some(number) => FiniteF64::new(round_float_error(number)).map(FieldValue::Number),
        None => read_string(text).map(FieldValue::Text),
    };
    let effect = Effect {
        cell: table.get_raw("cell")?.map(|cell| game.read_open_cell("`cell` in an effect is", &cell)).transpose()?,
        text: table.get("text", "a string or a number", read_text)?,
        color: table.get("color", "a colour", read_string)?,
        burst: table.get_bool("burst")?,
        shake: table.get_bool("shake")?,
        sound: table.get("sound", "the name of a sound", read_string)?,
    };
    if let Some(color) = &effect.color {
        ColorRef::parse(color)?;
    }
    if let Some(sound) = &effect.sound {
        find_mod_sound(&game.stack, sound)?;
    }
    Ok(effect)
}

/// Reads the first argument as the name of a direction.
fn read_direction_argument(call: &GameMethodCall) -> Result<DirectionId> {
    let layout = &call.game.config.layout;
    // This lookup avoids decoding the name.
    if let StackValue::String(name) = call.get_argument(0)
        && let Some(direction) = layout.direction_ids().find(|id| layout.direction(*id).name.as_bytes() == name)
    {
        return Ok(direction);
    }
    let [name] = call.get_values()?;
    layout.resolve_direction(&read_string(&name).ok_or_else(|| call.create_argument_error(0, "a direction's name"))?)
}

/// Reads the first argument as a cell, which may be a wall.
fn read_cell_argument(call: &GameMethodCall) -> Result<CellId> {
    let layout = call.game.layout();
    match call.get_argument(0) {
        StackValue::Number(number) if let Some(cell) = layout.find_cell(number) => Ok(cell),
        _ => Err(call.create_argument_error(0, &format!("a cell from 1 to {}", layout.cell_count()))),
    }
}
