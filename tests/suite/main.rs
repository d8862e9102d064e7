//! One binary for all the tests that go through the library or the command line, since each binary links slowly.

mod analysis;
mod bundled_mods;
mod classic;
mod command_line;
mod docs;
mod habits;
mod interface;
mod keyboard;
mod layout;
mod menus;
mod navigation;
mod parsers;
mod play;
mod records;
mod reload;
mod replays;
mod reskin;
mod sandbox;
mod saves;
mod screen_reader;
mod settings;
mod sharing;
mod slide;
mod soak;
mod sound;
mod storage;
mod strangers;
mod support;
mod theme_colors;
mod theme_tools;
mod themes;
mod whole_games;
mod whole_games_window;
#[cfg(target_os = "linux")]
mod window;
mod workbench;
