//! Converts a database of format 1, in which each step is a complete position.

use std::sync::Arc;

use rusqlite::{Connection, Result, Row};
use serde::Deserialize;

use super::{BestScorePath, GameData, GameId, GameRecord, Verification, queries};
use crate::engine::{
    Cells, EndMessage, FiniteF64, GameRng, History, HistoryEntry, Position, RulesRevision, RunLengthInputs,
    StartParameters, StateTable,
};

/// Writing in batches keeps a long game from being in memory all at once.
const STEPS_PER_WRITE: usize = 4096;

#[derive(Deserialize)]
struct StepV1 {
    inputs: RunLengthInputs,
    cells: Cells,
    score: FiniteF64,
    move_count: u64,
    rng: GameRng,
    state: StateTable,
    is_won: bool,
    game_over: Option<EndMessage>,
}

/// Returns a copy of `source` in the current format, in a temporary file.
pub fn convert_database(source: &Connection) -> Result<Connection> {
    let mut destination = Connection::open("")?;
    queries::set_page_size(&destination)?;
    let transaction = destination.transaction()?;
    queries::create_tables(&transaction)?;
    let mut select = source.prepare("SELECT * FROM games")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        // A corrupt row is skipped, since the release that wrote it could not open it either.
        if let Ok(game) = read_game(row) {
            copy_game(source, &transaction, game)?;
        }
    }
    transaction.commit()?;
    Ok(destination)
}

fn copy_game(source: &Connection, destination: &Connection, mut game: GameData) -> Result<()> {
    let id = game.record.id.0;
    let mut flush_history = |history: &mut History| {
        let (first_index, pages) = history.take_dirty_pages().unwrap_or((history.entry_count(), Vec::new()));
        game.first_unsaved_step = Some(first_index);
        game.pages = pages;
        history.evict_distant_pages(history.entry_count().saturating_sub(1));
        queries::write_game(destination, &game)
    };
    let mut select = source.prepare_cached("SELECT number, step FROM steps WHERE game = ? ORDER BY number")?;
    let mut rows = select.query([id])?;
    let mut history = History::default();
    let mut revision = None;
    while let Some(row) = rows.next()? {
        let index = row.get::<_, u32>(0)? as usize;
        // A corrupt step is skipped. The next step begins a new page, so it stays readable.
        let Ok(step) = postcard::from_bytes::<StepV1>(row.get_ref(1)?.as_blob()?) else { continue };
        let StepV1 { inputs, cells, score, move_count, rng, state, is_won, game_over } = step;
        // Format 1 has no rules version. An empty one migrates each step to the current rules when it is reached.
        let revision = revision.get_or_insert_with(|| Arc::new(RulesRevision::new("", &state))).clone();
        let position = Position { cells, score, move_count, rng, state, is_won, game_over, ..Position::default() };
        history.write_entry(index, &HistoryEntry { inputs, position, revision });
        if index.is_multiple_of(STEPS_PER_WRITE) {
            flush_history(&mut history)?;
        }
    }
    flush_history(&mut history)
}

fn read_game(row: &Row) -> Result<GameData> {
    let read_count = |column| row.get::<_, u32>(column).map(|count| count as usize);
    let (step_count, best_score): (usize, Option<f64>) = (read_count("steps")?, row.get("peak")?);
    let next_game = match row.get::<_, Option<i64>>("next")? {
        Some(id) => Some((read_count("next_step")?, GameId(id))),
        None => None,
    };
    let verified_version: Option<String> = row.get("proven_under")?;
    let record = GameRecord {
        id: GameId(row.get("id")?),
        stack_key: row.get("key")?,
        is_open: row.get("open")?,
        previous_game: row.get::<_, Option<i64>>("previous")?.map(GameId),
        next_game,
        is_secondary: row.get("aside")?,
        is_assisted: row.get("assisted")?,
        first_unranked_step: row.get::<_, Option<u32>>("tampered_from")?.map(|step| step as usize),
        verification: verified_version.map(|rules_version| Verification {
            rules_version,
            valid_step_count: step_count,
            best_score,
        }),
        best_score_path: best_score.map(|score| BestScorePath { score, shared_step_count: 0, inputs: None }),
        step_index: read_count("step")?,
        step_count,
        started_at_ms: row.get("started")?,
        modified_at_ms: row.get("touched")?,
        score: row.get("score")?,
        moves: row.get::<_, i64>("moves")?.cast_unsigned(),
        best_tile: row.get("best_tile")?,
        best_tile_value: row.get("best_value")?,
        won: row.get("won")?,
        over: row.get("over")?,
        ..GameRecord::default()
    };
    // A game with a custom board is never ranked, so a corrupt board only prevents replaying it.
    let board = row.get::<_, Option<Vec<u8>>>("board")?.and_then(|bytes| postcard::from_bytes(&bytes).ok());
    let start_parameters =
        StartParameters { board, ..StartParameters::from_seed(row.get::<_, i64>("seed")?.cast_unsigned()) };
    Ok(GameData {
        record,
        start_parameters: start_parameters.into(),
        layout: None,
        pages: Vec::new(),
        first_unsaved_step: None,
    })
}
