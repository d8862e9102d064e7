//! Totals and rankings, computed from game records.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Eligibility, GameRecord};

/// The totals of one stack's games, under the current rules and under each earlier version.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics {
    /// Every game with a move in it, oldest first.
    pub games: Vec<GameRecord>,
    /// The totals of the ranked games.
    pub ranked_totals: Totals,
    /// The totals of the ranked games with no undo and no hints.
    pub unaided_totals: Totals,
    /// Each best tile as text, with the number of games that ended on it. Lowest first.
    pub best_tile_counts: Vec<(String, usize)>,
    /// Sorted by the start of each group's latest game, newest first.
    pub earlier_rules: Vec<EarlierRulesGroup>,
}

/// The games that were played under one earlier version of the rules.
#[derive(Clone, Debug, PartialEq)]
pub struct EarlierRulesGroup {
    pub games: Vec<GameRecord>,
    /// The best score includes games that were still in progress when the rules changed.
    pub totals: Totals,
    pub last_started_ms: i64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    pub game_count: usize,
    pub win_count: usize,
    pub best_score: Option<f64>,
    pub best_tile: Option<String>,
}

impl Statistics {
    pub fn from_records(mut games: Vec<GameRecord>, rules_version: &str) -> Self {
        // A game has a best score but no moves if every move was undone and a tick then discarded the redo history.
        games.retain(|game| game.is_played() || game.best_score_path.is_some());
        let is_ranked = |game: &&GameRecord| game.is_played() && game.eligibility(rules_version).is_ranked();
        let ranked: Vec<_> = games.iter().filter(is_ranked).collect();
        let unaided: Vec<_> = ranked.iter().copied().filter(|game| !game.is_assisted).collect();
        let get_best_score = |game: &GameRecord| game.get_best_score(rules_version);
        let unaided_scores = games.iter().filter(|game| !game.is_assisted).filter_map(get_best_score);
        Self {
            best_tile_counts: count_best_tiles(&ranked),
            ranked_totals: Totals::new(&ranked, games.iter().filter_map(get_best_score)),
            unaided_totals: Totals::new(&unaided, unaided_scores),
            earlier_rules: group_by_earlier_rules(&games, rules_version),
            games: games.into_iter().filter(GameRecord::is_played).collect(),
        }
    }
}

fn count_best_tiles(games: &[&GameRecord]) -> Vec<(String, usize)> {
    let mut finished: Vec<_> = games.iter().filter(|game| !game.is_in_progress() && game.has_best_tile()).collect();
    finished.sort_by(|a, b| a.best_tile_value.total_cmp(&b.best_tile_value));
    let groups = finished.chunk_by(|a, b| a.best_tile_value == b.best_tile_value);
    groups.map(|group| (group[0].best_tile.clone(), group.len())).collect()
}

fn group_by_earlier_rules(games: &[GameRecord], current_version: &str) -> Vec<EarlierRulesGroup> {
    let mut results_by_version = HashMap::<&str, Vec<(&GameRecord, Option<f64>)>>::new();
    // A game that has not been verified yet may still be valid under the current rules.
    for game in games.iter().filter(|game| game.get_verification(current_version).is_some()) {
        for (version, best_score) in game.earlier_best_scores() {
            results_by_version.entry(version).or_default().push((game, best_score));
        }
    }
    let mut groups = Vec::new();
    for (version, results) in results_by_version {
        let is_ranked = |game: &&GameRecord| {
            game.is_played()
                && game.eligibility(current_version) == Eligibility::EarlierRules
                && game.earlier_verification.as_ref().is_some_and(|earlier| earlier.rules_version == version)
        };
        let ranked: Vec<_> = results.iter().map(|(game, _)| *game).filter(is_ranked).collect();
        groups.push(EarlierRulesGroup {
            totals: Totals::new(&ranked, results.iter().filter_map(|(_, best_score)| *best_score)),
            last_started_ms: results.iter().map(|(game, _)| game.started_at_ms).max().unwrap_or_default(),
            games: ranked.into_iter().cloned().collect(),
        });
    }
    groups.retain(|group| group.totals.best_score.is_some() || !group.games.is_empty());
    groups.sort_by_key(|group| Reverse(group.last_started_ms));
    groups
}

impl Totals {
    /// `best_scores` is separate because a score stays valid even if its game has since stopped being ranked.
    fn new(games: &[&GameRecord], best_scores: impl Iterator<Item = f64>) -> Self {
        let with_best_tile = games.iter().filter(|game| game.has_best_tile());
        Self {
            game_count: games.len(),
            win_count: games.iter().filter(|game| game.won).count(),
            best_score: best_scores.max_by(f64::total_cmp),
            best_tile: with_best_tile
                .max_by(|a, b| a.best_tile_value.total_cmp(&b.best_tile_value))
                .map(|game| game.best_tile.clone()),
        }
    }
}
