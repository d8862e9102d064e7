//! Calls the display hooks of the mods for one position.

use std::sync::Arc;

use super::active_effect::format_effect_text;
use super::tile_visuals::{resolve_floor_visual, resolve_tile_visual};
use crate::common::{Error, Result, text};
use crate::engine::{CellId, Layout, Position, Prompt, Tile, TileEvent, TurnContext, turn};
use crate::render::TileVisual;
use crate::script::{HudEntry, HudValue, LuaRules};
use crate::session::PositionInfo;
use crate::settings::Theme;

/// The narration of a turn lists at most this many merges, spawns and effect texts each.
const MAX_NARRATED_ITEMS: usize = 6;

/// One box of the HUD. Consecutive tile entries with the same label share a box.
#[derive(Clone)]
pub struct HudBox {
    pub label: String,
    pub text: String,
    pub tiles: Vec<Arc<TileVisual>>,
}

#[derive(Clone, Copy)]
pub struct ActionState {
    pub is_enabled: bool,
    pub is_active: bool,
}

#[derive(Clone)]
pub struct PromptView {
    pub prompt: Prompt,
    /// The tile of each choice, if it has one.
    pub choice_tiles: Vec<Option<Arc<TileVisual>>>,
}

/// Calls display hooks. If one fails, it records the error and continues with a default value.
pub struct ViewBuilder<'a> {
    rules: &'a LuaRules,
    pub theme: &'a Theme,
    turn_context: TurnContext,
    pub first_error: Option<Error>,
}

impl<'a> ViewBuilder<'a> {
    pub fn new(rules: &'a LuaRules, theme: &'a Theme, position: &Position) -> Self {
        Self { rules, theme, turn_context: TurnContext::new(position.clone()), first_error: None }
    }

    pub fn build_tile_visual(&mut self, tile: &Tile, cell: Option<CellId>) -> Arc<TileVisual> {
        let appearance = self.rules.get_tile_appearance(&mut self.turn_context, tile, cell);
        let appearance = self.record_error_or_default(appearance);
        resolve_tile_visual(self.theme, tile, appearance)
    }

    pub fn build_floor_visual(&mut self, cell: CellId) -> Option<Arc<TileVisual>> {
        let appearance = self.rules.get_floor_appearance(&mut self.turn_context, cell);
        let appearance = self.record_error_or_default(appearance)?;
        Some(resolve_floor_visual(self.theme, appearance))
    }

    pub fn query_position_info(&mut self) -> PositionInfo {
        PositionInfo::query(self.rules, &mut self.turn_context)
    }

    pub fn build_prompt(&mut self, prompt: Result<Option<Prompt>>) -> Option<PromptView> {
        let prompt = self.record_error_or_default(prompt)?;
        let choice_tiles =
            prompt.choices.iter().map(|choice| Some(self.build_tile_visual(choice.tile.as_ref()?, None))).collect();
        Some(PromptView { prompt, choice_tiles })
    }

    pub fn query_action_state(&mut self, action: usize) -> ActionState {
        let is_enabled = turn::is_action_enabled(self.rules, &mut self.turn_context, action);
        let is_active = self.rules.is_action_active(&mut self.turn_context, action);
        ActionState {
            is_enabled: self.record_error_or_default(is_enabled),
            is_active: self.record_error_or_default(is_active),
        }
    }

    pub fn build_hud(&mut self, entries: Result<Vec<HudEntry>>) -> Vec<HudBox> {
        let mut boxes: Vec<HudBox> = Vec::new();
        for entry in self.record_error_or_default(entries) {
            match entry.value {
                HudValue::Text(text) => boxes.push(HudBox { label: entry.label, text, tiles: Vec::new() }),
                HudValue::Tile(tile) => {
                    let visual = self.build_tile_visual(&tile, None);
                    match boxes.last_mut() {
                        Some(last) if last.label == entry.label && !last.tiles.is_empty() => last.tiles.push(visual),
                        _ => boxes.push(HudBox { label: entry.label, text: String::new(), tiles: vec![visual] }),
                    }
                }
            }
        }
        boxes
    }

    /// Describes `events` for a screen reader, as in "Left. Made 8 at row 1, column 1. New 2 at row 3, column 4. "
    pub fn narrate_turn(&mut self, events: &[TileEvent], first_layout: &Layout) -> String {
        let mut direction = None;
        let mut merged_tiles = Vec::new();
        let mut spawned_tiles = Vec::new();
        let mut effect_texts = Vec::new();
        let mut layout = first_layout;
        for event in events {
            match event {
                TileEvent::Slide(slide) => {
                    direction.get_or_insert(slide.direction);
                    merged_tiles.extend(slide.created_tiles.iter().map(|(cell, tile)| (layout, *cell, tile)));
                }
                TileEvent::Place(cell, tile) => spawned_tiles.push((layout, *cell, tile)),
                TileEvent::MoveTiles(tile_moves) => merged_tiles.extend(
                    tile_moves.iter().filter_map(|tile_move| Some((layout, tile_move.to, tile_move.result.as_ref()?))),
                ),
                TileEvent::Reshape(new_layout, _) => layout = new_layout,
                TileEvent::Effect(effect) => effect_texts.push(format_effect_text(effect)),
                TileEvent::Set(..) => {}
            }
        }
        let mut narration = direction.map_or_default(|id| text::capitalize(&layout.direction(id).name) + ". ");
        for (verb, tiles) in [("Made", merged_tiles), ("New", spawned_tiles)] {
            for (tile_layout, cell, tile) in tiles.iter().take(MAX_NARRATED_ITEMS) {
                let current_cell = std::ptr::eq(*tile_layout, layout).then_some(*cell);
                let [row, column] = tile_layout.row_and_column(*cell);
                narration += &format!(
                    "{verb} {} at row {row}, column {column}. ",
                    self.build_tile_visual(tile, current_cell).accessible_name
                );
            }
            if tiles.len() > MAX_NARRATED_ITEMS {
                narration += &format!("And {} more. ", tiles.len() - MAX_NARRATED_ITEMS);
            }
        }
        for text in effect_texts.iter().filter(|text| !text.is_empty()).take(MAX_NARRATED_ITEMS) {
            narration += &format!("{text}. ");
        }
        narration
    }

    pub fn record_error_or_default<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.first_error.get_or_insert(error);
            T::default()
        })
    }
}
