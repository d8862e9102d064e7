use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use super::{Cells, FiniteF64, Layout, StateTable};
use crate::bail;
use crate::common::Result;

/// A complete snapshot of a game, which undo, saves, reloads and rollback all use.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub cells: Cells,
    pub score: FiniteF64,
    pub move_count: u64,
    pub rng: GameRng,
    pub state: StateTable,
    /// A table like `state` that persists across games.
    pub profile: StateTable,
    /// The layout that a hook has set, or `None` for the layout of the rules.
    pub custom_layout: Option<Arc<Layout>>,
    pub is_won: bool,
    pub game_over: Option<EndMessage>,
}

/// A win or a game over, with the mod's message if it returned one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EndMessage {
    pub message: Option<Arc<str>>,
}

/// The game's RNG. It converts bits to numbers itself, because replays would break if `rand` changed its conversion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameRng(Xoshiro256PlusPlus);

impl Position {
    pub fn empty(layout: &Layout, seed: u64) -> Self {
        Self { cells: Cells::new(layout), rng: GameRng::new(seed), ..Self::default() }
    }

    /// Fails unless the cells and directions of this stored position are valid indexes for its board.
    pub(super) fn validate(&self, base_layout: &Layout) -> Result<()> {
        let layout = self.custom_layout.as_deref().unwrap_or(base_layout);
        if self.cells.cell_count() != layout.cell_count()
            || self.cells.tiles().any(|(cell, _)| layout.is_wall(cell))
            || layout.directions.len() != base_layout.directions.len()
        {
            bail!("a saved position is corrupt: it does not fit its board");
        }
        Ok(())
    }

    /// Returns whether the cells, score, move count, state, profile or layout differ.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.cells != other.cells
            || self.score != other.score
            || self.move_count != other.move_count
            || self.state != other.state
            || self.profile != other.profile
            || self.custom_layout != other.custom_layout
    }

    /// Returns whether the positions are equal apart from `state`, `profile`, `rng` and the end message.
    pub fn is_visibly_equal(&self, other: &Self) -> bool {
        let visible_fields =
            |position: &Self| (position.score, position.move_count, position.is_won, position.game_over.is_some());
        self.cells == other.cells
            && self.custom_layout == other.custom_layout
            && visible_fields(self) == visible_fields(other)
    }

    pub fn set_score(&mut self, score: f64) -> Result<()> {
        let Some(finite) = FiniteF64::new(score) else { bail!("the score must be a finite number, not {score}") };
        self.score = finite;
        Ok(())
    }

    /// Returns a clone that reuses the allocation of `cells`.
    pub(super) fn clone_with_buffer(&self, mut cells: Cells) -> Self {
        cells.clone_from(&self.cells);
        Self {
            cells,
            rng: self.rng.clone(),
            state: self.state.clone(),
            profile: self.profile.clone(),
            custom_layout: self.custom_layout.clone(),
            game_over: self.game_over.clone(),
            ..*self
        }
    }
}

impl Clone for Position {
    fn clone(&self) -> Self {
        self.clone_with_buffer(Cells::default())
    }

    /// Reuses the cell buffers, because a search copies a position for every turn.
    fn clone_from(&mut self, source: &Self) {
        *self = source.clone_with_buffer(std::mem::take(&mut self.cells));
    }
}

impl GameRng {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Returns an independent RNG for each `key`.
    pub(super) fn fork(&self, key: &[u8]) -> Self {
        let mix = |mut rng: Self, byte: &u8| Self::new(rng.0.next_u64() ^ u64::from(*byte));
        key.iter().fold(self.clone(), mix)
    }

    /// Returns a number in `0.0..1.0`.
    pub fn next_f64(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Returns an integer in `0..bound`.
    pub fn next_below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u64
    }
}

impl Default for GameRng {
    fn default() -> Self {
        Self::new(0)
    }
}
