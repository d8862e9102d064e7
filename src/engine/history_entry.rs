//! One undo step, and its stored form: a delta against the previous entry.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{
    CellId, Cells, EndMessage, FiniteF64, GameRng, Input, LayoutSpec, Position, StateKey, StateTable, StateValue, Tile,
};
use crate::common::{Error, Result};

/// Run-length encoded inputs: each input with its repeat count.
pub type RunLengthInputs = Vec<(Input, u32)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HistoryEntry {
    /// The inputs since the previous entry: one player input, followed by any ticks.
    pub inputs: RunLengthInputs,
    pub position: Position,
    pub revision: Arc<RulesRevision>,
}

/// One changed field of an entry. Saves store the variant index, so add new variants at the end.
#[derive(Serialize, Deserialize)]
enum EntryDelta {
    /// Clears the board and sets its cell count.
    CellCount(u16),
    Cells(CellEdits),
    Score(FiniteF64),
    MoveCount(u64),
    Rng(GameRng),
    State(StateEdits),
    Won(bool),
    GameOver(Option<EndMessage>),
    Revision(Arc<RulesRevision>),
    Profile(StateEdits),
    Layout(Option<LayoutSpec>),
}

#[derive(Default, Serialize, Deserialize)]
struct CellEdits {
    /// The distinct new values of the changed cells.
    tiles: Vec<Option<Tile>>,
    /// Runs of consecutive changed cells: the first cell, and an index into `tiles` for each cell.
    runs: Vec<(u16, Vec<u16>)>,
}

type StateEdits = Vec<(StateKey, StateEdit)>;

#[derive(Serialize, Deserialize)]
enum StateEdit {
    Set(Option<StateValue>),
    Nested(StateEdits),
}

impl HistoryEntry {
    pub(super) fn push_input(&mut self, input: Input) {
        match self.inputs.last_mut() {
            Some((last, count)) if *last == input => *count += 1,
            _ => self.inputs.push((input, 1)),
        }
    }

    /// Encodes the differences from `previous`. With a default `previous`, the result is the complete entry.
    pub fn encode_delta(&self, previous: &Self) -> Vec<u8> {
        let old = &previous.position;
        let new = &self.position;
        let mut deltas = Vec::new();
        if old.cells.cell_count() != new.cells.cell_count() {
            deltas.push(EntryDelta::CellCount(new.cells.cell_count() as u16));
            deltas.push(EntryDelta::Cells(CellEdits::from_diff(
                &Cells::with_cell_count(new.cells.cell_count()),
                &new.cells,
            )));
        } else if old.cells != new.cells {
            deltas.push(EntryDelta::Cells(CellEdits::from_diff(&old.cells, &new.cells)));
        }
        if old.score != new.score {
            deltas.push(EntryDelta::Score(new.score));
        }
        if old.move_count != new.move_count {
            deltas.push(EntryDelta::MoveCount(new.move_count));
        }
        if old.rng != new.rng {
            deltas.push(EntryDelta::Rng(new.rng.clone()));
        }
        if old.state != new.state {
            deltas.push(EntryDelta::State(diff_state(&old.state, &new.state)));
        }
        if old.profile != new.profile {
            deltas.push(EntryDelta::Profile(diff_state(&old.profile, &new.profile)));
        }
        if old.custom_layout != new.custom_layout {
            deltas.push(EntryDelta::Layout(new.custom_layout.as_deref().map(LayoutSpec::from_layout)));
        }
        if old.is_won != new.is_won {
            deltas.push(EntryDelta::Won(new.is_won));
        }
        if old.game_over != new.game_over {
            deltas.push(EntryDelta::GameOver(new.game_over.clone()));
        }
        if !Arc::ptr_eq(&previous.revision, &self.revision) && previous.revision != self.revision {
            deltas.push(EntryDelta::Revision(self.revision.clone()));
        }
        postcard::to_vec(&(&self.inputs, deltas)).expect("postcard can serialize every history entry")
    }

    /// Decodes only the inputs of an encoded entry.
    pub fn decode_inputs(bytes: &[u8]) -> Result<RunLengthInputs> {
        postcard::take_from_bytes(bytes).map(|(inputs, _)| inputs).map_err(|_| corrupt_entry_error())
    }

    /// Turns this entry into the next one. `bytes` must come from [`Self::encode_delta`] against this entry.
    pub fn apply_delta(&mut self, bytes: &[u8]) -> Result<()> {
        let (inputs, deltas): (RunLengthInputs, Vec<EntryDelta>) =
            postcard::from_bytes(bytes).map_err(|_| corrupt_entry_error())?;
        self.inputs = inputs;
        let position = &mut self.position;
        for delta in deltas {
            match delta {
                EntryDelta::CellCount(count) => position.cells = Cells::with_cell_count(count.into()),
                EntryDelta::Cells(edits) => edits.apply(&mut position.cells)?,
                EntryDelta::Score(score) => position.score = score,
                EntryDelta::MoveCount(move_count) => position.move_count = move_count,
                EntryDelta::Rng(rng) => position.rng = rng,
                EntryDelta::State(edits) => apply_state_edits(&mut position.state, edits),
                EntryDelta::Won(is_won) => position.is_won = is_won,
                EntryDelta::GameOver(game_over) => position.game_over = game_over,
                EntryDelta::Revision(revision) => self.revision = revision,
                EntryDelta::Profile(edits) => apply_state_edits(&mut position.profile, edits),
                EntryDelta::Layout(spec) => {
                    position.custom_layout = spec.map(LayoutSpec::build).transpose()?.map(Arc::new)
                }
            }
        }
        if position.custom_layout.as_ref().is_some_and(|layout| layout.cell_count() != position.cells.cell_count()) {
            return Err(corrupt_entry_error());
        }
        Ok(())
    }
}

/// Decodes run-length encoded inputs.
pub fn expand_inputs(inputs: &[(Input, u32)]) -> impl Iterator<Item = &Input> {
    inputs.iter().flat_map(|(input, count)| std::iter::repeat_n(input, *count as usize))
}

impl CellEdits {
    fn from_diff(old: &Cells, new: &Cells) -> Self {
        let mut edits = Self::default();
        let mut indexes = HashMap::default();
        for (cell, tile) in new.iter().filter(|(cell, tile)| old.get(*cell) != *tile) {
            let index = *indexes.entry(tile).or_insert_with_key(|tile| {
                edits.tiles.push(tile.clone());
                edits.tiles.len() as u16 - 1
            });
            match edits.runs.last_mut() {
                Some((first_cell, run)) if usize::from(*first_cell) + run.len() == cell.index() => run.push(index),
                _ => edits.runs.push((cell.0, vec![index])),
            }
        }
        edits
    }

    fn apply(self, cells: &mut Cells) -> Result<()> {
        for (first_cell, run) in self.runs {
            if usize::from(first_cell) + run.len() > cells.cell_count() {
                return Err(corrupt_entry_error());
            }
            for (index, cell) in run.into_iter().zip(first_cell..) {
                cells.set(CellId(cell), self.tiles.get(usize::from(index)).ok_or_else(corrupt_entry_error)?.clone());
            }
        }
        Ok(())
    }
}

fn diff_state(old: &StateTable, new: &StateTable) -> StateEdits {
    let removed = old.entries().filter(|(key, _)| new.get(key).is_none());
    let mut edits: StateEdits = removed.map(|(key, _)| (key.clone(), StateEdit::Set(None))).collect();
    for (key, value) in new.entries() {
        let edit = match (old.get(key), value) {
            (Some(old), new) if old == new => continue,
            (Some(StateValue::Table(old)), StateValue::Table(new)) => StateEdit::Nested(diff_state(old, new)),
            _ => StateEdit::Set(Some(value.clone())),
        };
        edits.push((key.clone(), edit));
    }
    edits
}

fn apply_state_edits(state: &mut StateTable, edits: StateEdits) {
    for (key, edit) in edits {
        match edit {
            StateEdit::Set(value) => state.set(key, value),
            StateEdit::Nested(edits) => {
                let mut inner = state.take_table(&key);
                apply_state_edits(&mut inner, edits);
                state.set(key, Some(StateValue::Table(inner)));
            }
        }
    }
}

fn corrupt_entry_error() -> Error {
    Error::new("a saved move is corrupt")
}

/// Identifies the rules under which an entry was made. A reload can change them in the middle of a game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RulesRevision {
    /// See [`RulesConfig::version`](super::RulesConfig::version).
    pub version: String,
    /// The keys that the `start` hook set in `game.state`, without their values.
    start_keys: StateTable,
}

impl RulesRevision {
    /// `initial_state` is `game.state` after the `start` hook.
    pub fn new(version: &str, initial_state: &StateTable) -> Self {
        Self { version: version.to_owned(), start_keys: collect_keys(initial_state) }
    }

    /// Returns `state` plus the keys of other rules' `initial_state` that this revision did not start with.
    ///
    /// A key that this revision did start with is not restored, because the rules removed it deliberately.
    pub(super) fn add_missing_keys(&self, state: &StateTable, initial_state: &StateTable) -> StateTable {
        add_missing_keys(state, initial_state, &self.start_keys)
    }
}

/// List items are data and not settings, so they are ignored unless they are tables.
fn is_list_item(key: &StateKey, value: &StateValue) -> bool {
    matches!(key, StateKey::Index(_)) && !matches!(value, StateValue::Table(_))
}

fn collect_keys(state: &StateTable) -> StateTable {
    let without_value = |(key, value): (&StateKey, &StateValue)| match value {
        StateValue::Table(inner) => (key.clone(), StateValue::Table(collect_keys(inner))),
        _ => (key.clone(), StateValue::Flag(true)),
    };
    state.entries().filter(|(key, value)| !is_list_item(key, value)).map(without_value).collect()
}

fn add_missing_keys(state: &StateTable, initial_state: &StateTable, known_keys: &StateTable) -> StateTable {
    let mut merged = state.clone();
    for (key, value) in initial_state.entries() {
        match (known_keys.get(key), state.get(key), value) {
            (None, None, _) if matches!(key, StateKey::Name(_)) => merged.set(key.clone(), Some(value.clone())),
            (Some(StateValue::Table(known_keys)), Some(StateValue::Table(inner)), StateValue::Table(initial_state)) => {
                merged.set(key.clone(), Some(StateValue::Table(add_missing_keys(inner, initial_state, known_keys))));
            }
            _ => {}
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::option;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::common::BoardSize;
    use crate::engine::{DirectionId, Layout};

    const TILES: [&str; 5] = ["2", "4", "-0.5", "rock", "{fuse=1,value=8}"];

    fn generate_tile() -> impl Strategy<Value = Tile> {
        select(&TILES[..]).prop_map(|text| text.parse().unwrap())
    }

    /// Keys come from a small set, so that two tables often share some.
    fn generate_state() -> impl Strategy<Value = StateTable> {
        let generate_table = |value: BoxedStrategy<StateValue>| {
            let key = prop_oneof![(1..3_i64).prop_map(StateKey::Index), Just(StateKey::Name(Arc::from(*b"name")))];
            vec((key, value), 0..4).prop_map(StateTable::from_iter)
        };
        let leaf = prop_oneof![any::<bool>().prop_map(StateValue::Flag), generate_tile().prop_map(StateValue::Tile)];
        generate_table(
            leaf.prop_recursive(3, 12, 3, move |inner| generate_table(inner).prop_map(StateValue::Table)).boxed(),
        )
    }

    fn create_layout(width: usize) -> Arc<Layout> {
        Layout::grid(BoardSize::new(width, 2).unwrap(), None, &["left", "up"]).unwrap().into()
    }

    prop_compose! {
        fn generate_position()(
            tiles in vec(option::of(generate_tile()), 6),
            width in 2..4_usize,
            has_custom_layout in any::<bool>(),
            score in select(&[0.0, 4.0, 0.25][..]),
            move_count in 0..2_u64,
            seed in 0..2_u64,
            state in generate_state(),
            profile in generate_state(),
            is_won in any::<bool>(),
            game_over in option::of(option::of(Just(Arc::from("Time is up")))),
        ) -> Position {
            Position {
                cells: tiles[..2 * width].to_vec().into(),
                score: FiniteF64::new(score).unwrap(),
                move_count,
                rng: GameRng::new(seed),
                state,
                profile,
                custom_layout: has_custom_layout.then(|| create_layout(width)),
                is_won,
                game_over: game_over.map(|message| EndMessage { message }),
            }
        }
    }

    prop_compose! {
        fn generate_entry()(
            position in generate_position(),
            tick_count in 1..3_u32,
            version in select(&["old", "new"][..]),
        ) -> HistoryEntry {
            let inputs = vec![(Input::Move(DirectionId(1)), 1), (Input::Tick, tick_count)];
            HistoryEntry { inputs, position, revision: RulesRevision::new(version, &StateTable::default()).into() }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 300,
            rng_seed: RngSeed::Fixed(2048),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_delta_round_trips(mut previous in generate_entry(), next in generate_entry()) {
            previous.apply_delta(&next.encode_delta(&previous)).unwrap();
            prop_assert_eq!(previous, next);
        }

        #[test]
        fn a_delta_against_the_default_entry_is_complete(entry in generate_entry()) {
            let mut decoded = HistoryEntry::default();
            decoded.apply_delta(&entry.encode_delta(&decoded)).unwrap();
            prop_assert_eq!(decoded, entry);
        }
    }

    fn create_full_entry(cell_count: usize) -> HistoryEntry {
        let tiles = Vec::from_fn(cell_count, |index| index.to_string().parse().ok());
        HistoryEntry { position: Position { cells: tiles.into(), ..Position::default() }, ..HistoryEntry::default() }
    }

    fn encode_with_last_cell_cleared(previous: &HistoryEntry) -> Vec<u8> {
        let mut next = previous.clone();
        next.position.cells.set(CellId(previous.position.cells.cell_count() as u16 - 1), None);
        next.encode_delta(previous)
    }

    #[test]
    fn the_delta_size_does_not_depend_on_unchanged_cells() {
        let [small, large] = [4, 100].map(|cell_count| encode_with_last_cell_cleared(&create_full_entry(cell_count)));
        assert_eq!(small.len(), large.len());
    }

    #[test]
    fn repeated_inputs_are_run_length_encoded() {
        let mut entry = HistoryEntry::default();
        [Input::Choose(1), Input::Tick, Input::Tick].into_iter().for_each(|input| entry.push_input(input));
        assert_eq!(entry.inputs, [(Input::Choose(1), 1), (Input::Tick, 2)]);
    }

    #[test]
    fn inputs_decode_without_the_previous_entry() {
        let entry = HistoryEntry { inputs: vec![(Input::Tick, 3)], ..create_full_entry(4) };
        assert_eq!(HistoryEntry::decode_inputs(&entry.encode_delta(&create_full_entry(9))), Ok(entry.inputs));
    }

    #[test]
    fn a_truncated_delta_is_corrupt() {
        let bytes = create_full_entry(4).encode_delta(&HistoryEntry::default());
        assert_eq!(HistoryEntry::default().apply_delta(&bytes[..bytes.len() - 1]), Err(corrupt_entry_error()));
    }

    #[test]
    fn a_delta_for_a_cell_outside_the_board_is_corrupt() {
        let bytes = encode_with_last_cell_cleared(&create_full_entry(9));
        assert_eq!(create_full_entry(4).apply_delta(&bytes), Err(corrupt_entry_error()));
    }

    #[test]
    fn a_layout_that_does_not_match_the_cell_count_is_corrupt() {
        let mut entry = create_full_entry(4);
        entry.position.custom_layout = Some(create_layout(3));
        let bytes = entry.encode_delta(&HistoryEntry::default());
        assert_eq!(HistoryEntry::default().apply_delta(&bytes), Err(corrupt_entry_error()));
    }
}
