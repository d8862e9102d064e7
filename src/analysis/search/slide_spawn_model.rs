//! Models a turn as a slide and one random spawn, which allows a much deeper search than full turns do.

use std::sync::Arc;

use foldhash::HashMap;

use super::SearchLimit;
use super::candidates::Candidate;
use super::expectimax::{Expectimax, TranspositionTable};
use super::line_table::{DEEP_WEIGHTS, LineTable, SHALLOW_WEIGHTS, TileId};
use crate::engine::{DirectionId, Input, Layout, Position, Rules, Spawn, Tile, TurnContext, slide};

/// The spawn probabilities are an exponential moving average over about this many samples.
const SPAWN_AVERAGE_WINDOW: f32 = 4000.0;
const INITIAL_SPAWN_SAMPLES: usize = 200;
const SPAWN_SAMPLES_PER_SEARCH: usize = 24;
const MAX_SPAWN_KINDS: usize = 6;

pub struct SlideSpawnModel {
    /// False after any real turn has differed from the model.
    pub is_valid: bool,
    pub lines: LineTable,
    /// The layout for which `lines` was built.
    layout: Arc<Layout>,
    transpositions: TranspositionTable,
    spawn_weights: Vec<(Tile, f32)>,
}

impl SlideSpawnModel {
    pub fn new(layout: &Arc<Layout>) -> Self {
        Self {
            is_valid: true,
            lines: LineTable::new(layout, &DEEP_WEIGHTS),
            layout: layout.clone(),
            transpositions: TranspositionTable::default(),
            spawn_weights: Vec::new(),
        }
    }

    /// Must be called before each search.
    pub fn prepare(&mut self, layout: &Arc<Layout>, position: &Position) {
        if self.layout != *layout {
            self.layout = layout.clone();
            self.lines = LineTable::new(layout, &SHALLOW_WEIGHTS);
            self.is_valid = false;
        }
        self.lines.prepare(position);
    }

    pub fn invalidate(&mut self, position: &Position) {
        if std::mem::take(&mut self.is_valid) {
            self.lines = LineTable::new(&self.layout, &SHALLOW_WEIGHTS);
            self.lines.prepare(position);
        }
    }

    /// Verifies the model against `legal_moves` and returns the best move. Invalidates the model and returns `None` on
    /// a mismatch.
    pub fn find_verified_move(
        &mut self,
        rules: &impl Rules,
        position: &Position,
        legal_moves: &[Candidate],
        limit: SearchLimit,
    ) -> Option<DirectionId> {
        let first_direction = legal_moves.iter().find_map(|candidate| candidate.inputs[0].direction())?;
        let has_samples = self.is_valid && self.sample_spawns(rules, position, first_direction).is_some();
        let best = if has_samples { self.find_best_move(rules, position, Some(legal_moves), limit) } else { None };
        if best.is_none() {
            self.invalidate(position);
        }
        best
    }

    /// Returns `None` if there is no legal move, the model is not usable, or it does not predict `legal_moves`.
    pub fn find_best_move(
        &mut self,
        rules: &impl Rules,
        position: &Position,
        legal_moves: Option<&[Candidate]>,
        limit: SearchLimit,
    ) -> Option<DirectionId> {
        let max_line_length =
            self.layout.directions.iter().flat_map(|direction| &direction.lines).map(Vec::len).max()?;
        match (
            self.is_valid && self.lines.is_exact && !self.spawn_weights.is_empty(),
            self.layout.cell_count(),
            max_line_length,
        ) {
            (true, ..=16, ..=4) => self.run_expectimax::<16, 4>(rules, position, legal_moves, limit),
            (true, ..=32, ..=5) => self.run_expectimax::<32, 5>(rules, position, legal_moves, limit),
            (true, ..=64, ..=8) => self.run_expectimax::<64, 8>(rules, position, legal_moves, limit),
            _ => None,
        }
    }

    fn run_expectimax<const N: usize, const L: usize>(
        &mut self,
        rules: &impl Rules,
        position: &Position,
        legal_moves: Option<&[Candidate]>,
        limit: SearchLimit,
    ) -> Option<DirectionId> {
        let total: f32 = self.spawn_weights.iter().map(|(_, weight)| weight).sum();
        let spawn_probabilities: Vec<(TileId, f32)> = self
            .spawn_weights
            .iter()
            .map(|(tile, weight)| (self.lines.intern_tile(Some(tile)), weight / total))
            .collect();
        let mut search =
            Expectimax::<_, N, L>::new(rules, &mut self.lines, &mut self.transpositions, &spawn_probabilities, limit);
        let mut predicts_move = |legal_moves: &[Candidate], direction| {
            let after = legal_moves
                .iter()
                .find(|candidate| candidate.inputs[0] == Input::Move(direction))
                .map(|candidate| &candidate.next_position);
            after.is_none_or(|after| after.custom_layout == position.custom_layout)
                && search.predicts_turn(
                    &position.cells,
                    direction,
                    after.map(|after| (&after.cells, after.game_over.is_some())),
                )
        };
        if legal_moves.is_some_and(|legal_moves| {
            !self.layout.direction_ids().all(|direction| predicts_move(legal_moves, direction))
        }) {
            return None;
        }
        search.find_best_move(&position.cells)
    }

    /// Updates `spawn_weights`. Returns `None` if `spawn` does anything but return one of a few tiles.
    fn sample_spawns(&mut self, rules: &impl Rules, position: &Position, direction: DirectionId) -> Option<()> {
        let mut context = TurnContext::new(position.clone());
        let slide_result = slide(rules, &mut context, direction).ok()?;
        let after_slide = context.position.clone();
        let mut sampled_tiles = HashMap::<_, f32>::default();
        let sample_count = if self.spawn_weights.is_empty() { INITIAL_SPAWN_SAMPLES } else { SPAWN_SAMPLES_PER_SEARCH };
        for _ in 0..sample_count {
            let Spawn { tile, cell: None } = rules.spawn(&mut context, Some(&slide_result)).ok()?? else { return None };
            *sampled_tiles.entry(tile).or_default() += 1.0;
        }
        for (tile, weight) in &mut self.spawn_weights {
            *weight = *weight * (1.0 - sample_count as f32 / SPAWN_AVERAGE_WINDOW)
                + sampled_tiles.remove(tile).unwrap_or_default();
        }
        self.spawn_weights.extend(sampled_tiles);
        self.spawn_weights.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.to_string().cmp(&b.0.to_string())));
        self.spawn_weights.retain(|(_, weight)| *weight > 0.5);
        (!context.position.differs_from(&after_slide) && self.spawn_weights.len() <= MAX_SPAWN_KINDS).then_some(())
    }
}
