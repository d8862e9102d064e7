//! Converts between a mod's `board` table and a [`Layout`].

use mlua::{Lua, Table, Value};
use serde_json::json;

use crate::bail;
use crate::common::{BoardSize, Result};
use crate::engine::{CellId, Direction, Layout, LayoutKind, Shape};
use crate::input::KeyChord;
use crate::script::values::{
    TableReader, convert_json, read_finite, read_list, read_list_with, read_string, read_usize,
};

pub const BOARD_FIELDS: [&str; 6] = ["width", "height", "map", "directions", "shape", "cells"];

pub const DIRECTION_FIELDS: [&str; 3] = ["name", "key", "lines"];

/// `size_override` applies only to a rectangular board. A grid that lists no directions gets `default_directions`.
pub fn read_board(value: &Value, size_override: Option<BoardSize>, default_directions: &[&str]) -> Result<Layout> {
    let board = TableReader::new(value, "`board`", &BOARD_FIELDS)?;
    let has_field = |field| board.get_raw(field).map(|value| value.is_some());
    let create_grid = |size: BoardSize, walls: Option<&[usize]>| {
        let expected = "a list of names, such as { \"left\", \"right\" }";
        match board.get("directions", expected, |names| read_list_with(names, read_string))? {
            Some(names) => Layout::grid(size, walls, &names),
            None => Layout::grid(size, walls, default_directions),
        }
    };
    match (has_field("width")? || has_field("height")?, has_field("map")?, has_field("cells")?) {
        (_, _, false) if has_field("shape")? => bail!("`shape` is for a board that lists its `cells`"),
        (true, false, false) => {
            let read_length = |field| board.get_required(field, "a whole number", read_usize);
            let declared_size = BoardSize::new(read_length("width")?, read_length("height")?)?;
            create_grid(size_override.unwrap_or(declared_size), None)
        }
        (false, true, false) => {
            let map = board.get_required("map", "a string", |map| map.as_string().cloned())?;
            let (size, walls) = read_map(&map.to_string_lossy())?;
            create_grid(size, Some(&walls))
        }
        (false, false, true) => read_free_layout(&board),
        _ => bail!("`board` needs exactly one of these: `width` and `height`, a `map`, or `cells`"),
    }
}

/// Creates `base.board`: a copy of `original` with the effective size and an explicit list of directions.
pub fn normalize_board_table(lua: &Lua, original: &Table, layout: &Layout) -> Result<Table> {
    let table = lua.create_table_from(original.pairs::<Value, Value>().flatten())?;
    if layout.kind == LayoutKind::Rectangle {
        table.set("width", layout.size.width)?;
        table.set("height", layout.size.height)?;
    }
    if !matches!(layout.kind, LayoutKind::Free(_)) {
        table.set("directions", layout.direction_names())?;
    }
    Ok(table)
}

/// Creates `game.board` for `layout`. The key bindings of directions always come from `base_layout`.
pub fn create_board_table(lua: &Lua, layout: &Layout, base_layout: &Layout) -> Result<Table> {
    let BoardSize { width, height } = layout.size;
    let names = layout.direction_names();
    let board = match &layout.kind {
        LayoutKind::Rectangle => json!({ "width": width, "height": height, "directions": names }),
        LayoutKind::Map => {
            let get_symbol = |cell: &CellId| if layout.is_wall(*cell) { '#' } else { '.' };
            let rows: Vec<String> = layout.rows().iter().map(|row| row.iter().map(get_symbol).collect()).collect();
            json!({ "map": rows.join("\n"), "directions": names })
        }
        LayoutKind::Free(centers) => {
            let convert_direction = |(direction, base_direction): (&Direction, &Direction)| {
                let convert_line = |line: &Vec<CellId>| line.iter().map(|cell| cell.number()).collect::<Vec<_>>();
                let lines: Vec<_> = direction.lines.iter().map(convert_line).collect();
                let keys: Vec<_> = base_direction.keys.iter().map(KeyChord::to_config_string).collect();
                json!({ "name": direction.name, "key": (!keys.is_empty()).then_some(keys), "lines": lines })
            };
            json!({
                "shape": if layout.shape == Shape::Hex { "hex" } else { "square" },
                "cells": centers.iter().map(|[x, y]| json!({ "x": x, "y": y })).collect::<Vec<_>>(),
                "directions": layout.directions.iter().zip(&base_layout.directions).map(convert_direction).collect::<Vec<_>>(),
            })
        }
    };
    Ok(convert_json(lua, &board)?.as_table().expect("a JSON object converts to a table").clone())
}

/// Returns the size and the indexes of the walls.
fn read_map(map: &str) -> Result<(BoardSize, Vec<usize>)> {
    let rows = || map.split(['\n', '/']).filter(|row| !row.trim().is_empty());
    let count_cells = |row: &str| row.chars().filter(|c| !c.is_whitespace()).count();
    let size = BoardSize::new(rows().next().map_or(0, count_cells), rows().count())?;
    if let Some((y, row)) = rows().enumerate().find(|(_, row)| count_cells(row) != size.width) {
        bail!("row {} of the `map` has {} cells, but the first has {}", y + 1, count_cells(row), size.width);
    }
    let mut walls = Vec::new();
    for (index, symbol) in rows().flat_map(str::chars).filter(|c| !c.is_whitespace()).enumerate() {
        match symbol {
            '#' => walls.push(index),
            '.' => {}
            other => bail!("the `map` has `{other}`; expected `.` for a cell and `#` for a wall"),
        }
    }
    Ok((size, walls))
}

fn read_free_layout(board: &TableReader) -> Result<Layout> {
    const MAX_COORDINATE: f64 = 10_000.0;
    let shape = board.get("shape", "\"square\" or \"hex\"", |shape| match read_string(shape)?.as_str() {
        "square" => Some(Shape::Square),
        "hex" => Some(Shape::Hex),
        _ => None,
    })?;
    let cells = board.get_required(
        "cells",
        &format!("a list of {{ x =, y = }}, up to the limit of {}", BoardSize::MAX_CELLS),
        read_list,
    )?;
    let read_center = |cell| {
        let cell = TableReader::new(cell, "a cell of `board`", &["x", "y"])?;
        let read_coordinate = |value: &Value| read_finite(value).filter(|number| number.abs() <= MAX_COORDINATE);
        let get_coordinate = |field| cell.get_required(field, "a number from -10000 to 10000", read_coordinate);
        Ok([get_coordinate("x")?, get_coordinate("y")?])
    };
    let centers: Vec<_> = cells.iter().map(read_center).collect::<Result<_>>()?;

    let directions = board.get_required("directions", "a list of { name =, key =, lines = }", read_list)?;
    if directions.len() > Layout::MAX_DIRECTIONS {
        bail!("{} directions are past the limit of {}", directions.len(), Layout::MAX_DIRECTIONS);
    }
    let directions = directions.iter().map(read_direction).collect::<Result<_>>()?;
    Layout::free(shape.unwrap_or(Shape::Square), centers, directions)
}

fn read_direction(value: &Value) -> Result<Direction> {
    let direction = TableReader::new(value, "a direction of `board`", &DIRECTION_FIELDS)?;
    let read_cell = |cell: &Value| u16::try_from(read_usize(cell)?.checked_sub(1)?).ok().map(CellId);
    let read_lines = |lines: &Value| read_list_with(lines, |line| read_list_with(line, read_cell));
    Ok(Direction {
        name: direction.get_required("name", "a string", read_string)?,
        keys: direction.get_key_chords()?,
        lines: direction.get_required("lines", "a list of lists of cell numbers, counted from 1", read_lines)?,
    })
}
