//! The statistics screen and its tabs.

mod all_games;
mod calendar;
mod confirm_delete;
mod history;
mod message;
mod plots;
mod screen;

pub use screen::StatsScreen;
