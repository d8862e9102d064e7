#[path = "../../../src/bundled.rs"]
mod bundled;
mod media;
mod pipe_process;
mod test_app;
mod test_directory;

use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lua2048::common::{ModSource, ModStack};
use lua2048::content::ContentLoader;
use lua2048::script::{LuaRules, discard_prints};
pub use media::*;
pub use pipe_process::*;
use proptest::test_runner::{Config, RngSeed};
pub use test_app::*;
pub use test_directory::*;

pub const BINARY_PATH: &str = env!("CARGO_BIN_EXE_lua2048");
pub const PROJECT_ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub const EIGHT_MOVES: &str = "left up right down left up right down";

pub const BUNDLED_GAMES: [&str; 16] = [
    "classic",
    "cascade",
    "even-odds",
    "threes",
    "fibonacci",
    "triples",
    "isotopic",
    "fe26",
    "pictures",
    "hex",
    "cube",
    "falling",
    "versus",
    "rogue",
    "puzzles",
    "town",
];
pub const BUNDLED_MODIFIERS: [&str; 8] =
    ["evil", "gravity", "survival", "rocks", "double", "diagonal", "powerups", "terrain"];

/// Uses a fixed seed, unless `PROPTEST_CASES` is set, which also overrides `case_count`.
pub fn create_proptest_config(case_count: u32) -> Config {
    let default = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_some() {
        default
    } else {
        Config { cases: case_count, rng_seed: RngSeed::Fixed(2048), ..default }
    }
}

/// Appends empty rows to `top_rows` to make the text of a 4x4 board.
pub fn pad_board(top_rows: &str) -> String {
    let row_count = top_rows.split('/').count();
    [top_rows].into_iter().chain(std::iter::repeat_n(". . . .", 4 - row_count)).collect::<Vec<_>>().join("/")
}

pub fn read_project_file(path: &str) -> String {
    fs::read_to_string(Path::new(PROJECT_ROOT).join(path)).unwrap()
}

#[track_caller]
pub fn assert_contains_all(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "expected `{part}` in: {text}");
    }
}

/// Stacks `mods` on `classic`. Each is the name of a bundled mod, or Lua source if it contains a space.
pub fn build_mod_stack(mods: &[&str]) -> ModStack {
    bundled::register_bundled_assets();
    let loader = ContentLoader::new(Path::new("no-such-home"));
    let load_source = |name_or_code: &&str| {
        if name_or_code.contains(' ') {
            ModSource::from_code("test", "test.lua", name_or_code)
        } else {
            loader.load_mod_by_name(name_or_code).unwrap()
        }
    };
    ModStack { mods: ["classic"].iter().chain(mods).map(load_source).map(Arc::new).collect(), ..ModStack::default() }
}

pub fn load_mod_stack(mods: &[&str]) -> Rc<LuaRules> {
    LuaRules::load(build_mod_stack(mods), discard_prints()).unwrap()
}

#[track_caller]
pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) {
    let start_time = Instant::now();
    while !condition() {
        assert!(start_time.elapsed() < Duration::from_secs(20), "timed out waiting until: {description}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
