//! The text notation of tiles, boards and inputs, such as `2 2 . ./. He # {fuse=6,value=8}` and `move left`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::{CellId, Cells, FieldValue, FiniteF64, Input, Layout, RulesConfig, Tile};
use crate::bail;
use crate::common::{BoardSize, Error, Result, text};

pub const INPUT_VERBS: [&str; 6] = ["move", "slide", "tick", "click", "act", "choose"];

/// One cell in the text of a board.
#[derive(Clone, Debug, PartialEq)]
pub enum CellToken {
    Empty,
    Wall,
    Tile(Tile),
}

/// A line, its result after a slide to the left, and the points, written as `2 2 4 . -> 4 4 . . +4`.
#[derive(Debug, PartialEq)]
pub struct SlideExample {
    pub before: Vec<CellToken>,
    pub after: Vec<CellToken>,
    pub points: Option<FiniteF64>,
}

pub fn format_board(layout: &Layout, cells: &Cells) -> String {
    use fmt::Write;
    let mut output = String::with_capacity(cells.cell_count() * 3);
    for (cell, tile) in cells.iter() {
        let index = cell.index();
        if index > 0 {
            output.push(if index % layout.size.width == 0 { '/' } else { ' ' });
        }
        match tile {
            Some(tile) => write!(output, "{tile}").expect("writing to a String cannot fail"),
            None => output.push(if layout.is_wall(cell) { '#' } else { '.' }),
        }
    }
    output
}

/// Parses a board, which must have the size and the walls of `layout`.
pub fn parse_board(layout: &Layout, text: &str) -> Result<Cells> {
    let rows = parse_rows(text)?;
    let size = layout.size;
    if rows.len() != size.height {
        bail!("the board is {size}, so its text needs {} rows, not {}", size.height, rows.len());
    }
    if let Some(y) = rows.iter().position(|row| row.len() != size.width) {
        bail!("the board is {size}, so row {} needs {} cells, not {}", y + 1, size.width, rows[y].len());
    }
    let cells =
        rows.into_iter().flatten().zip((0..).map(CellId)).map(|(token, cell)| match (token, layout.is_wall(cell)) {
            (CellToken::Empty, false) | (CellToken::Wall, true) => Ok(None),
            (CellToken::Tile(tile), false) => Ok(Some(tile)),
            (CellToken::Wall, false) => bail!("cell {} is not a wall on this board", cell.number()),
            (_, true) => {
                Err(Error::new(format!("cell {} is a wall on this board", cell.number())).with_hint("write it as #"))
            }
        });
    cells.collect::<Result<Vec<_>>>().map(Cells::from)
}

pub fn format_input(layout: &Layout, input: &Input) -> String {
    match input {
        Input::Move(direction) => format!("move {}", layout.direction(*direction).name),
        Input::Slide(direction) => format!("slide {}", layout.direction(*direction).name),
        Input::Tick => "tick".to_owned(),
        Input::Click(cell) => format!("click {}", cell.number()),
        Input::Act(name) => format!("act {name}"),
        Input::Choose(number) => format!("choose {number}"),
        Input::SyncProfile(_) => "sync".to_owned(),
    }
}

/// Parses one of [`INPUT_VERBS`] and its argument.
pub fn parse_input(config: &RulesConfig, verb: &str, argument: &str) -> Result<Input> {
    let parse_integer = |target: &str| match argument.parse::<f64>() {
        Ok(number) if number.fract() == 0.0 => Ok(number),
        _ => Err(Error::new(format!("`{verb}` takes the number of {target}, not `{}`", text::truncate(argument, 40)))),
    };
    Ok(match verb {
        "move" => Input::Move(config.layout.resolve_direction(argument)?),
        "slide" => Input::Slide(config.layout.resolve_direction(argument)?),
        "tick" if argument.is_empty() => Input::Tick,
        "tick" => bail!("`tick` takes no argument"),
        // The layout can change during a game, so the turn checks whether the cell exists.
        "click" => match parse_integer("a cell")? {
            number if (1.0..=BoardSize::MAX_CELLS as f64).contains(&number) => Input::Click(CellId(number as u16 - 1)),
            number => bail!("there is no cell {number}"),
        },
        "choose" => Input::Choose(parse_integer("a choice")? as u8),
        "act" => Input::Act(config.actions[config.resolve_action(argument)?].name.clone()),
        _ => bail!("{}", text::format_unknown_name("command", verb, INPUT_VERBS)),
    })
}

fn parse_rows(text: &str) -> Result<Vec<Vec<CellToken>>> {
    let mut parser = Parser(text);
    let mut rows = Vec::new();
    loop {
        rows.push(parser.parse_row()?);
        if !(parser.consume("/") || parser.consume("\n")) {
            rows.retain(|row| !row.is_empty());
            return parser.expect_end(rows);
        }
    }
}

impl FromStr for Tile {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser(text);
        let tile = parser.parse_tile()?;
        parser.expect_end(tile)
    }
}

impl FromStr for SlideExample {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser(text);
        let before = parser.parse_row()?;
        if before.is_empty() || !parser.consume("->") {
            bail!("expected a line, `->`, the line after a slide to the left, and the points");
        }
        let after = before.iter().map(|_| parser.parse_cell()).collect::<Result<_>>();
        let after =
            after.map_err(|error| Error::new(format!("expected {} cells after `->`: {error}", before.len())))?;
        let points = if parser.is_at_end() {
            None
        } else if parser.consume("+") || parser.0.starts_with('-') {
            Some(parser.parse_number()?)
        } else {
            bail!("expected {} cells after `->`, then the points, such as +4", before.len());
        };
        parser.expect_end(Self { before, after, points })
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => write_string(f, text),
            Self::Table(fields) => {
                for (index, (key, field)) in fields.iter().enumerate() {
                    f.write_str(if index == 0 { "{" } else { "," })?;
                    write_string(f, key)?;
                    f.write_str("=")?;
                    match field {
                        FieldValue::Flag(flag) => flag.fmt(f),
                        FieldValue::Number(number) => number.fmt(f),
                        FieldValue::Text(text) => write_string(f, text),
                    }?;
                }
                f.write_str("}")
            }
        }
    }
}

fn write_string(f: &mut fmt::Formatter, text: &str) -> fmt::Result {
    if is_identifier(text) { f.write_str(text) } else { write!(f, "{}", serde_json::Value::from(text)) }
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
        && !matches!(text, "true" | "false")
}

/// A recursive-descent parser, which holds the remaining text.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn skip_spaces(&mut self) {
        self.0 = self.0.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    }

    fn is_at_end(&mut self) -> bool {
        self.skip_spaces();
        self.0.is_empty()
    }

    fn expect_end<T>(&mut self, value: T) -> Result<T> {
        if self.is_at_end() { Ok(value) } else { bail!("unexpected `{}`", text::truncate(self.0, 20)) }
    }

    fn consume(&mut self, prefix: &str) -> bool {
        self.skip_spaces();
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn read_word(&mut self) -> &'a str {
        self.skip_spaces();
        let end = self.0.find(|c: char| c.is_whitespace() || "/,={}\"".contains(c)).unwrap_or(self.0.len());
        let (word, rest) = self.0.split_at(end);
        self.0 = rest;
        word
    }

    fn parse_row(&mut self) -> Result<Vec<CellToken>> {
        let mut row = Vec::new();
        while !self.is_at_end() && !self.0.starts_with(['/', '\n']) && !self.0.starts_with("->") {
            row.push(self.parse_cell()?);
        }
        Ok(row)
    }

    fn parse_cell(&mut self) -> Result<CellToken> {
        let start = self.0;
        match self.read_word() {
            "." => Ok(CellToken::Empty),
            "#" => Ok(CellToken::Wall),
            _ => {
                self.0 = start;
                self.parse_tile().map(CellToken::Tile)
            }
        }
    }

    fn parse_tile(&mut self) -> Result<Tile> {
        if self.consume("{") {
            return self.parse_table();
        }
        match self.parse_field()? {
            FieldValue::Number(number) => Ok(Tile::Number(number)),
            FieldValue::Text(text) if !text.is_empty() => Ok(Tile::Text(Arc::new(text))),
            FieldValue::Text(_) => bail!("an empty string is not a tile"),
            FieldValue::Flag(flag) => {
                Err(Error::new(format!("`{flag}` is not a tile"))
                    .with_hint(format!("for the string, write \"{flag}\"")))
            }
        }
    }

    fn parse_table(&mut self) -> Result<Tile> {
        let syntax_error = || Error::new("invalid table tile: expected a form such as {fuse=6,value=8}");
        let mut fields = BTreeMap::new();
        loop {
            let (Ok(FieldValue::Text(key)), true) = (self.parse_field(), self.consume("=")) else {
                return Err(syntax_error());
            };
            if fields.insert(key.clone(), self.parse_field()?).is_some() {
                bail!("duplicate key `{}` in a table tile", text::truncate(&key, 20));
            }
            if !self.consume(",") {
                return if self.consume("}") { Ok(Tile::Table(Arc::new(fields.into()))) } else { Err(syntax_error()) };
            }
        }
    }

    fn parse_number(&mut self) -> Result<FiniteF64> {
        let FieldValue::Number(number) = self.parse_field()? else { bail!("expected a number") };
        Ok(number)
    }

    fn parse_field(&mut self) -> Result<FieldValue> {
        let word = self.read_word();
        if word.is_empty() && self.0.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.0).into_iter();
            let Some(Ok(text)) = strings.next() else { bail!("`{}` is not a JSON string", text::truncate(self.0, 20)) };
            self.0 = &self.0[strings.byte_offset()..];
            return Ok(FieldValue::Text(text));
        }
        match (word, word.parse().ok().and_then(FiniteF64::new)) {
            ("true" | "false", _) => Ok(FieldValue::Flag(word == "true")),
            (_, Some(number)) => Ok(FieldValue::Number(number)),
            _ if is_identifier(word) => Ok(FieldValue::Text(word.to_owned())),
            ("", _) if self.0.is_empty() => bail!("expected a tile, but the text ends"),
            ("", _) => bail!("unexpected `{}`", text::truncate(self.0, 20)),
            _ => Err(Error::new(format!("`{}` is not a tile", text::truncate(word, 20)))
                .with_hint("put text in double quotes")),
        }
    }
}
