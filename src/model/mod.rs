//! The state of the window that no single screen owns: the settings, the current game, jobs and messages.

mod app_model;
mod batch_loading;
pub mod console_line;
mod game_controller;
mod hints;
mod jobs;
mod log;
mod messages;
mod previews;
mod ranking;
mod reload;
mod review;
mod saves;
mod services;
mod settings_manager;
mod stack_switch;
mod statistics;
mod timers;

pub use app_model::{LaunchOptions, Model};
pub use batch_loading::load_mods_in_batches;
pub use game_controller::{DeleteRequest, GameController};
pub use hints::PlaybackSpeed;
pub use jobs::{Job, WakeCallback};
pub use log::LineKind;
pub use messages::{Message, MessageCategory, Messages};
pub use previews::{ModPreview, load_previews};
pub use review::{ReviewProgress, start_review};
pub use services::{PlatformRequest, Services};
pub use statistics::load_statistics;
pub use timers::TimerKind;
