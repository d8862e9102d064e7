//! The stored metadata of a game, and whether the game is ranked.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::common::{Date, date};
use crate::engine::{HistoryPage, Layout, RunLengthInputs, StartParameters};

/// Ids are random, so that a game has one before it is saved and two windows need no coordination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GameId(pub i64);

/// Everything that is stored about a game, except its start parameters and its steps.
///
/// A missing JSON field gets its default, so changing a stored name would silently reset that field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GameRecord {
    #[serde(skip)]
    pub id: GameId,
    /// Identifies the mods, options and layout. Best scores and statistics are grouped by this key.
    #[serde(skip)]
    pub stack_key: String,
    /// False once another game has replaced this one.
    #[serde(skip)]
    pub is_open: bool,
    /// The game that undo returns to from step 0.
    #[serde(rename = "previous")]
    pub previous_game: Option<GameId>,
    /// The step from which redo switches to another game, and that game. Any change to this game clears it.
    #[serde(rename = "next")]
    pub next_game: Option<(usize, GameId)>,
    /// Whether the game comes from `--seed`, a second window or a replay, and so does not replace the saved game.
    #[serde(rename = "aside")]
    pub is_secondary: bool,
    /// Whether the player has used undo or a hint.
    #[serde(rename = "assisted")]
    pub is_assisted: bool,
    /// The first step that autoplay made. It is 0 for a game with a custom board, a console edit or a replay's inputs.
    #[serde(rename = "tampered_from")]
    pub first_unranked_step: Option<usize>,
    /// The result of the most recent verification.
    #[serde(rename = "standing")]
    pub verification: Option<Verification>,
    /// The verification that covered the most steps before a change of the rules invalidated some of them.
    #[serde(skip_serializing_if = "Option::is_none", rename = "earlier")]
    pub earlier_verification: Option<Verification>,
    /// The best scores, by rules version, that exceed that of the `earlier_verification` which replaced theirs.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub older_best_scores: BTreeMap<String, f64>,
    #[serde(rename = "peak")]
    pub best_score_path: Option<BestScorePath>,
    /// The steps whose changes undo has removed from the player's profile. Redo applies only these again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reverted_steps: Option<Range<usize>>,
    /// Whether the mods chose the layout, and not the player's `size`.
    pub has_default_layout: bool,
    /// Orders saves independently of the system clock. The storage thread assigns it.
    pub revision: u64,
    /// `None` unless this game is the first attempt at a daily game.
    #[serde(rename = "daily")]
    pub daily_attempt: Option<DailyAttempt>,
    /// The index of the current step.
    #[serde(rename = "index")]
    pub step_index: usize,
    #[serde(rename = "length")]
    pub step_count: usize,
    /// Both timestamps are in Unix time.
    #[serde(rename = "started")]
    pub started_at_ms: i64,
    #[serde(rename = "touched")]
    pub modified_at_ms: i64,
    /// The time spent on inputs, including undone ones.
    #[serde(rename = "play_ms")]
    pub play_time_ms: u64,
    /// `None` if the game is not won, or was won in a release that did not store this field.
    #[serde(rename = "win")]
    pub win_stats: Option<WinStats>,

    // The remaining fields describe the current step.
    pub score: f64,
    pub moves: u64,
    pub best_tile: String,
    #[serde(rename = "best_value")]
    pub best_tile_value: f64,
    pub won: bool,
    pub over: bool,
}

/// The result of replaying a game's inputs under one version of the rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    #[serde(rename = "version")]
    pub rules_version: String,
    /// The number of steps, from the start, whose stored positions the replay reproduced.
    #[serde(rename = "steps")]
    pub valid_step_count: usize,
    /// The highest ranked score of the game under these rules.
    #[serde(rename = "best")]
    pub best_score: Option<f64>,
}

/// The highest score that a game had while it was ranked, and the inputs that reach it. They may have been undone since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BestScorePath {
    pub score: f64,
    /// The path consists of this many steps of the game's history, followed by `inputs`.
    #[serde(rename = "steps")]
    pub shared_step_count: usize,
    /// `None` in a game from format 1, which did not store the inputs.
    pub inputs: Option<RunLengthInputs>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DailyAttempt {
    pub day: Date,
    /// Set once the game is won or over, and updated until the game becomes assisted.
    pub result: Option<DailyResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DailyResult {
    pub score: f64,
    pub won: bool,
    /// Whether the game began or ended on its date, and so extends a streak.
    pub is_on_time: bool,
}

/// The move count and play time at the moment of the win.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WinStats {
    pub moves: u64,
    #[serde(rename = "play_ms")]
    pub play_time_ms: u64,
}

/// A game, or the changed part of one, as it is passed to or from the storage thread.
#[derive(Clone)]
pub struct GameData {
    pub record: GameRecord,
    pub start_parameters: Arc<StartParameters>,
    /// The base layout, if the database may not have it yet.
    pub layout: Option<Arc<Layout>>,
    /// Sorted by step index.
    pub pages: Vec<Arc<HistoryPage>>,
    /// The first step that the database lacks. If it is set, `pages` covers every step from there to the last.
    pub first_unsaved_step: Option<usize>,
}

impl GameRecord {
    pub fn is_played(&self) -> bool {
        self.step_count > 1
    }

    /// Whether the game has neither ended nor been replaced.
    pub fn is_in_progress(&self) -> bool {
        self.is_open && !self.over
    }

    /// Returns the number of slides, or of clicks and actions in a game with no slides.
    pub fn displayed_move_count(&self) -> u64 {
        if self.moves > 0 { self.moves } else { self.step_index as u64 }
    }

    /// Returns `None` unless the most recent verification was under `rules_version`.
    pub fn get_verification(&self, rules_version: &str) -> Option<&Verification> {
        self.verification.as_ref().filter(|verification| verification.rules_version == rules_version)
    }

    /// Returns a sort key that increases with each save. Games of format 2 all have revision 0, and are ordered by time.
    pub fn save_order(&self) -> (u64, i64) {
        (self.revision, self.modified_at_ms)
    }

    /// Classifies the game, at its current step, under `rules_version`.
    pub fn eligibility(&self, rules_version: &str) -> Eligibility {
        let covers_current_step = |verification: &Verification| verification.valid_step_count > self.step_index;
        match (self.first_unranked_step, self.get_verification(rules_version)) {
            (Some(0), _) => Eligibility::Modified,
            (Some(first_index), _) if first_index <= self.step_index => Eligibility::Autoplayed,
            (_, None) => Eligibility::Unverified,
            (_, Some(current)) if covers_current_step(current) && self.is_assisted => Eligibility::Assisted,
            (_, Some(current)) if covers_current_step(current) => Eligibility::Unaided,
            _ if self.earlier_verification.as_ref().is_some_and(covers_current_step) => Eligibility::EarlierRules,
            _ => Eligibility::MixedRules,
        }
    }

    /// Replaces the verification. One that covered more steps is retained in `earlier_verification`.
    pub fn set_verification(&mut self, verification: Verification) {
        self.retire_verification();
        self.earlier_verification.take_if(|earlier| {
            let is_covered = earlier.valid_step_count <= verification.valid_step_count
                && earlier.best_score <= verification.best_score;
            is_covered || earlier.rules_version == verification.rules_version
        });
        self.older_best_scores.remove(&verification.rules_version);
        self.verification = Some(verification);
    }

    /// Moves the verification to `earlier_verification`, unless that one covers more steps.
    pub fn retire_verification(&mut self) {
        let Some(latest) = self.verification.take() else { return };
        let (retained, dropped) = match self.earlier_verification.take() {
            Some(earlier) if earlier.valid_step_count > latest.valid_step_count => (earlier, Some(latest)),
            earlier => (latest, earlier),
        };
        if let Some(Verification { rules_version, best_score: Some(score), .. }) = dropped
            && Some(score) > retained.best_score
        {
            self.older_best_scores.insert(rules_version, score);
        }
        self.earlier_verification = Some(retained);
    }

    /// Returns the best score under any earlier rules, once the game has been verified under `rules_version`.
    pub fn get_earlier_best_score(&self, rules_version: &str) -> Option<f64> {
        self.get_verification(rules_version)?;
        self.earlier_best_scores().filter_map(|(_, score)| score).max_by(f64::total_cmp)
    }

    /// Returns each earlier rules version that the game has a result under, with its best score there.
    pub(super) fn earlier_best_scores(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        let earlier = self.earlier_verification.iter().map(|earlier| (&*earlier.rules_version, earlier.best_score));
        earlier.chain(self.older_best_scores.iter().map(|(rules_version, score)| (&**rules_version, Some(*score))))
    }

    /// False if the mod defines no order among its tiles.
    pub fn has_best_tile(&self) -> bool {
        !self.best_tile.is_empty()
    }

    /// Whether this game of the daily game of `day` was started before that day, and was not finished on it.
    pub fn is_preview_of(&self, day: Date) -> bool {
        let result = self.daily_attempt.and_then(|attempt| attempt.result);
        date::to_local_datetime(self.started_at_ms).date() < day && !result.is_some_and(|result| result.is_on_time)
    }

    /// Whether this game of the daily game of `day` has used up the first attempt.
    pub fn is_attempt_at(&self, day: Date) -> bool {
        let has_begun = self.is_played() || self.is_assisted || (self.daily_attempt.is_some() && !self.is_open);
        has_begun && !self.is_preview_of(day)
    }

    /// Whether this is a first attempt at a daily game that has no result yet, and that undo or a hint would forfeit.
    pub fn is_daily_attempt_pending(&self) -> bool {
        !self.is_assisted && self.daily_attempt.is_some_and(|attempt| attempt.result.is_none())
    }

    /// Returns `None` unless autoplay made one of the steps up to the current one.
    pub fn last_step_before_autoplay(&self) -> Option<usize> {
        self.first_unranked_step.filter(|first_index| *first_index <= self.step_index)?.checked_sub(1)
    }

    /// A best score stays valid even if the game became unranked afterwards.
    pub fn get_best_score(&self, rules_version: &str) -> Option<f64> {
        self.get_verification(rules_version)?.best_score
    }
}

/// Whether a game is ranked. The header, the statistics and the daily game all derive that from this type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Eligibility {
    /// Played with no undo and no hint.
    Unaided,
    Assisted,
    /// Not yet verified against the current rules.
    Unverified,
    /// Valid under rules that have since changed. It is ranked among the other games of those rules.
    EarlierRules,
    /// The rules changed during the game, so its inputs are valid under no single version of them.
    MixedRules,
    /// Autoplay made one of the steps up to the current one.
    Autoplayed,
    /// Started from `--board`, taken over from a replay, or changed in the console.
    Modified,
}

impl Eligibility {
    /// Whether the game can set a best score and is part of the totals.
    pub fn is_ranked(self) -> bool {
        matches!(self, Self::Unaided | Self::Assisted)
    }

    /// Like [`Self::is_ranked`], but true during verification, so that the window does not flicker after a reload.
    pub fn may_be_ranked(self) -> bool {
        self.is_ranked() || self == Self::Unverified
    }

    /// The tag that the player sees beside the game.
    pub fn label(self) -> Option<&'static str> {
        match self {
            Self::Unaided | Self::Unverified => None,
            Self::Assisted => Some("with help"),
            Self::EarlierRules => Some("earlier rules"),
            Self::MixedRules | Self::Autoplayed | Self::Modified => Some("not counted"),
        }
    }
}
