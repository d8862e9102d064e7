//! Upgrades a database of format 2, which kept each profile only inside the saved games.

use std::collections::{BTreeMap, HashMap};

use rusqlite::{Connection, Result};
use serde::de::IgnoredAny;

use super::{GameRecord, StoredProfile, Verification, merge_profiles, queries};
use crate::engine::{HistoryEntry, StateTable};

/// A stack key as format 2 wrote it: the mods, each with its name first, the layout, and the day of a daily game.
#[derive(serde::Deserialize)]
struct StackKeyV2(Vec<ModV2>, IgnoredAny, #[serde(default)] Option<IgnoredAny>);

#[derive(serde::Deserialize)]
struct ModV2(String, IgnoredAny, #[serde(default)] IgnoredAny);

/// A game, with the profile that it began with and the one at its current step.
struct ProfileSpan {
    record: GameRecord,
    initial: StateTable,
    latest: StateTable,
}

/// Adds the tables of format 3 and fills in the profiles. The steps of the games stay as they are.
pub fn upgrade_database(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction()?;
    queries::create_tables(&transaction)?;
    let mut profiles = BTreeMap::<String, StateTable>::new();
    for key in queries::read_keys(&transaction)? {
        let records: Vec<_> = queries::read_records(&transaction, &key, false)?.into_iter().flatten().collect();
        for record in &records {
            restore_earlier_verification(&transaction, record)?;
        }
        let Ok(StackKeyV2(mods, _, None)) = serde_json::from_str(&key) else { continue };
        let furthest_profile = find_furthest_profile(&transaction, records)?;
        // The key does not say which mod is the game, so each mod above the base one gets the profile.
        for ModV2(name, ..) in mods.iter().skip(usize::from(mods.len() > 1)) {
            let profile = profiles.entry(name.to_lowercase()).or_default();
            *profile = merge_profiles(&StateTable::default(), &furthest_profile, profile);
        }
    }
    for (game_mod, current) in profiles.into_iter().filter(|(_, profile)| *profile != StateTable::default()) {
        queries::write_profile(&transaction, &game_mod, &StoredProfile { current, archived: Vec::new() })?;
    }
    transaction.commit()
}

/// Format 2 overwrote a game's verification when the rules changed. Each step still has its rules version.
fn restore_earlier_verification(connection: &Connection, record: &GameRecord) -> Result<()> {
    let is_valid =
        record.verification.as_ref().is_some_and(|verification| verification.valid_step_count == record.step_count);
    let Some(best_path) = record.best_score_path.as_ref().filter(|_| !is_valid) else { return Ok(()) };
    let read_version = |index| {
        Ok::<_, rusqlite::Error>(read_step(connection, record, index)?.map(|step| step.revision.version.clone()))
    };
    let Some(rules_version) = read_version(0)? else { return Ok(()) };
    // A reload can give the last step the new version, so the one before it is compared.
    let is_single_version = read_version(record.step_count.saturating_sub(2))?.as_ref() == Some(&rules_version);
    let valid_step_count =
        if is_single_version { record.step_count } else { record.step_count.min(best_path.shared_step_count + 1) };
    let earlier_verification =
        Some(Verification { rules_version, valid_step_count, best_score: Some(best_path.score) });
    queries::write_verification(connection, &GameRecord { verification: None, earlier_verification, ..record.clone() })
}

fn read_step(connection: &Connection, record: &GameRecord, index: usize) -> Result<Option<HistoryEntry>> {
    Ok(queries::read_page(connection, record.id, index, index + 1)?.and_then(|page| page.read_entry(index).ok()))
}

/// Merges the profiles of all games of one stack, except those that a later game has continued from.
/// Including those would restore values that the mod has since lowered, such as spent coins.
fn find_furthest_profile(connection: &Connection, records: Vec<GameRecord>) -> Result<StateTable> {
    let mut spans = Vec::new();
    for record in records {
        let initial = queries::read_start_parameters(connection, record.id)?.unwrap_or_default().profile.clone();
        if let Some(step) = read_step(connection, &record, record.step_index)? {
            spans.push(ProfileSpan { record, initial, latest: step.position.profile });
        }
    }
    spans.sort_by_key(|span| span.record.modified_at_ms);
    let mut last_continued_at_ms = HashMap::new();
    for span in spans.iter().filter(|span| span.initial != span.latest) {
        let started_at_ms = last_continued_at_ms.entry(&span.initial).or_insert(i64::MIN);
        *started_at_ms = span.record.started_at_ms.max(*started_at_ms);
    }
    let is_superseded = |span: &ProfileSpan| {
        !span.record.is_open
            && last_continued_at_ms
                .get(&span.latest)
                .is_some_and(|started_at_ms| *started_at_ms > span.record.started_at_ms)
    };
    let profiles = spans.iter().filter(|span| !is_superseded(span)).map(|span| &span.latest);
    Ok(profiles.fold(StateTable::default(), |merged, newer| merge_profiles(&StateTable::default(), newer, &merged)))
}
