//! Builds `move` tables and cell lists. Each is a new table, which the hook that receives it may modify.

use std::sync::Arc;

use mlua::Table;

use super::tiles::TileInterner;
use crate::common::Result;
use crate::engine::{CellId, Layout, Merge, SlideResult, Tile};
use crate::script::raw_stack::ValueWriter;
use crate::script::sandbox::Sandbox;

pub struct MoveTableBuilder {
    base_layout: Arc<Layout>,
    move_template: Table,
    merge_template: Table,
}

impl MoveTableBuilder {
    pub fn new(sandbox: &Sandbox, base_layout: Arc<Layout>) -> Result<Self> {
        let move_template = sandbox.get_helper("move_template")?;
        let merge_template = sandbox.get_helper("merge_template")?;
        Ok(Self { base_layout, move_template, merge_template })
    }

    pub fn push_move(&self, writer: ValueWriter, tiles: &TileInterner, slide: &SlideResult) -> Result<()> {
        let direction = slide.custom_layout.as_ref().unwrap_or(&self.base_layout).direction(slide.direction);
        writer.push_table_copy(&self.move_template, |table| {
            table.set_field("direction", |writer| writer.push_string(direction.name.as_bytes()))?;
            table.set_field("points", |writer| writer.push_number(slide.points))?;
            table.set_field("merges", |writer| {
                writer.push_list(slide.merges.iter(), |writer, merge| self.push_merge(writer, tiles, merge))
            })?;
            table.set_field("lines", |writer| {
                writer.push_list(slide.changed_lines.iter(), |writer, &line| push_cells(writer, &direction.lines[line]))
            })
        })
    }

    fn push_merge(&self, writer: ValueWriter, tiles: &TileInterner, merge: &Merge) -> Result<()> {
        let push_tiles =
            |writer: ValueWriter, list: &[Tile]| writer.push_list(list.iter(), |writer, tile| tiles.push(writer, tile));
        writer.push_table_copy(&self.merge_template, |table| {
            table.set_field("cell", |writer| push_cell(writer, Some(merge.cell)))?;
            table.set_field("points", |writer| writer.push_number(merge.points))?;
            table.set_field("cells", |writer| push_cells(writer, &merge.source_cells))?;
            table.set_field("from", |writer| push_tiles(writer, &merge.source_tiles))?;
            table.set_field("into", |writer| push_tiles(writer, &merge.result_tiles))
        })
    }
}

#[inline]
pub fn push_cell(writer: ValueWriter, cell: Option<CellId>) -> Result<()> {
    match cell {
        Some(cell) => writer.push_number(cell.number() as f64),
        None => writer.push_nil(),
    }
}

#[inline]
pub fn push_cells(writer: ValueWriter, cells: &[CellId]) -> Result<()> {
    writer.push_number_list(cells.iter().map(|cell| cell.number() as f64))
}
