//! Random access to the positions of a recorded game.

use std::sync::Arc;

use super::{HistoryEntry, HistoryPage, Input, Layout, Position, Rules, StartParameters, TurnContext, turn};
use crate::common::{Error, Result};

/// A position is cached after every this many inputs, which bounds the turns that a seek must replay.
const CHECKPOINT_INTERVAL: usize = 256;

/// A game reconstructed from its inputs or from its stored history.
pub struct ReplayTimeline {
    pub start_parameters: StartParameters,
    /// The inputs before the first one that failed.
    pub inputs: Vec<Input>,
    pub final_position: Position,
    /// The error that ended the replay early.
    pub error: Option<Error>,
    checkpoints: Vec<Position>,
    /// If not empty, positions are read from these and not computed from the inputs.
    stored_pages: Vec<Arc<HistoryPage>>,
}

impl ReplayTimeline {
    pub fn from_inputs(rules: &impl Rules, start_parameters: StartParameters, mut inputs: Vec<Input>) -> Result<Self> {
        let mut context = TurnContext::default();
        start_parameters.start_game(rules, &mut context)?;
        let mut checkpoints = vec![context.position.clone()];
        let mut first_error = None;
        let mut played_count = 0;
        for input in &inputs {
            if let Err(error) = turn::play_input(rules, &mut context, input) {
                first_error = Some(error);
                break;
            }
            played_count += 1;
            if played_count % CHECKPOINT_INTERVAL == 0 {
                checkpoints.push(context.position.clone());
            }
        }
        inputs.truncate(played_count);
        Ok(Self {
            start_parameters,
            inputs,
            final_position: context.position,
            error: first_error,
            checkpoints,
            stored_pages: Vec::new(),
        })
    }

    /// Builds a timeline with one input for each stored entry up to `last_index`, for a game that the rules cannot
    /// replay.
    pub fn from_pages(
        start_parameters: StartParameters,
        pages: Vec<Arc<HistoryPage>>,
        last_index: usize,
        layout: &Layout,
    ) -> Result<Self> {
        let mut inputs = Vec::new();
        let mut entry = HistoryEntry::default();
        for page in &pages {
            entry = HistoryEntry::default();
            for (index, bytes) in (page.first_index..=last_index).zip(&page.entries) {
                entry.apply_delta(bytes)?;
                entry.position.validate(layout)?;
                // An entry made by a console command has no input, so a tick is its placeholder.
                inputs
                    .extend((index > 0).then(|| entry.inputs.first().map_or(Input::Tick, |(input, _)| input.clone())));
            }
        }
        Ok(Self {
            start_parameters,
            inputs,
            final_position: entry.position,
            error: None,
            checkpoints: Vec::new(),
            stored_pages: pages,
        })
    }

    /// Returns `None` unless the timeline was built by [`Self::from_pages`].
    pub fn read_stored_entry(&self, index: usize) -> Option<Result<HistoryEntry>> {
        self.stored_pages.iter().rfind(|page| page.contains(index)).map(|page| page.read_entry(index))
    }

    /// Returns the position after the first `input_count` inputs.
    pub fn position_after(&self, rules: &impl Rules, input_count: usize) -> Result<Position> {
        if let Some(entry) = self.read_stored_entry(input_count) {
            return Ok(entry?.position);
        }
        let checkpoint_index = input_count / CHECKPOINT_INTERVAL;
        let mut context = TurnContext::new(self.checkpoints[checkpoint_index].clone());
        for input in &self.inputs[checkpoint_index * CHECKPOINT_INTERVAL..input_count] {
            turn::play_input(rules, &mut context, input)?;
        }
        Ok(context.position)
    }
}
