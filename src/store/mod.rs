//! Saved games, profiles, statistics and replay files. No other module uses SQLite.

mod connection;
mod daily_results;
mod database_file;
mod game_lock;
mod handle;
mod migrate_v1;
mod migrate_v2;
mod profile;
mod queries;
mod record;
mod recovery;
mod replay;
mod statistics;
mod worker;

pub use connection::StoreEvent;
pub use daily_results::{DailyResults, DailyStatus};
pub use handle::{LatestGameLookup, LoadedGame, OpenGameGuard, Store};
pub use profile::{ProfileChange, StoredProfile, merge_profiles};
pub use record::{
    BestScorePath, DailyAttempt, DailyResult, Eligibility, GameData, GameId, GameRecord, Verification, WinStats,
};
pub use replay::{Replay, ReplayMod};
pub use statistics::{EarlierRulesGroup, Statistics, Totals};
