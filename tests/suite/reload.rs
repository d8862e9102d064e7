//! Hot reloading, with real files and the real file watcher.

use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use lua2048::content::{ContentLoader, FileWatcher};
use lua2048::settings::{Overrides, Settings};

use crate::support::*;

const CLASSIC_PATH: &str = "mods/classic.lua";
const TRIPLING_MOD: &str = "return { merge = function(a, b) if a == b then return 3 * a end end }";

/// Returns the classic mod with `color` as the color of the tile 2.
fn recolor_classic(color: &str) -> String {
    read_project_file(CLASSIC_PATH).replace("eee4da", color)
}

fn create_classic_directory() -> TestDirectory {
    TestDirectory::with_files(&[(CLASSIC_PATH, &recolor_classic("000000"))])
}

/// Calls `save` with two versions of the classic mod, and asserts that each is applied to the game in progress.
#[track_caller]
fn assert_saves_reload(directory: &TestDirectory, save: impl Fn(String)) {
    let mut ui = directory.open_with_board("2 64 . .");
    let position = ui.position();
    for color in ["112233", "445566"] {
        save(recolor_classic(color));
        ui.wait_until(color, |ui| ui.get_tile_color_hex(1) == color);
    }
    assert_eq!(ui.position(), position);
    assert_eq!(ui.error_text(), "");
}

#[test]
fn a_file_written_in_place_reloads() {
    let directory = create_classic_directory();
    assert_saves_reload(&directory, |code| _ = directory.write(CLASSIC_PATH, code));
}

#[test]
fn a_file_replaced_by_a_rename_reloads() {
    let directory = create_classic_directory();
    assert_saves_reload(&directory, |code| {
        fs::rename(directory.write("mods/.classic.tmp", code), directory.path(CLASSIC_PATH)).unwrap()
    });
}

#[test]
fn a_file_rewritten_after_a_backup_reloads() {
    let directory = create_classic_directory();
    assert_saves_reload(&directory, |code| {
        fs::rename(directory.path(CLASSIC_PATH), directory.path("mods/classic.lua~")).unwrap();
        directory.write(CLASSIC_PATH, code);
    });
}

#[test]
fn a_file_recreated_after_a_delay_reloads() {
    let directory = create_classic_directory();
    assert_saves_reload(&directory, |code| {
        fs::remove_file(directory.path(CLASSIC_PATH)).unwrap();
        std::thread::sleep(Duration::from_millis(60));
        directory.write(CLASSIC_PATH, code);
    });
}

#[test]
fn a_file_saved_by_a_windows_editor_reloads() {
    let directory = create_classic_directory();
    assert_saves_reload(&directory, |code| {
        directory.write(CLASSIC_PATH, format!("\u{feff}{}", code.replace('\n', "\r\n")));
    });
}

#[cfg_attr(windows, ignore = "under Wine, removing a watched directory never returns")]
#[test]
fn a_recreated_config_directory_reloads() {
    let directory = create_classic_directory();
    assert_saves_reload(&directory, |code| {
        fs::remove_dir_all(directory.path("")).unwrap();
        directory.write(CLASSIC_PATH, code);
    });
}

#[test]
fn a_file_created_after_launch_reloads() {
    let directory = TestDirectory::new();
    assert_saves_reload(&directory, |code| _ = directory.write(CLASSIC_PATH, code));
}

#[cfg(unix)]
#[test]
fn a_file_behind_a_symlink_reloads() {
    for (link, target) in [(CLASSIC_PATH, "../dotfiles/classic.lua"), ("mods", "dotfiles")] {
        let directory = TestDirectory::with_files(&[("dotfiles/classic.lua", &recolor_classic("000000"))]);
        fs::create_dir_all(directory.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, directory.path(link)).unwrap();
        assert_saves_reload(&directory, |code| {
            fs::rename(directory.write("dotfiles/.new", code), directory.path("dotfiles/classic.lua")).unwrap()
        });
    }
}

#[test]
fn a_module_of_a_directory_mod_reloads() {
    let directory = TestDirectory::with_files(&[
        ("mods/test/init.lua", "return require('./lib/rules')"),
        ("mods/test/lib/rules.lua", "return {}"),
        ("config.toml", "mods = 'test'"),
    ]);
    assert_saves_reload(&directory, |code| _ = directory.write("mods/test/lib/rules.lua", code));
}

#[test]
fn the_watcher_reports_only_writes_to_relevant_files() {
    let directory = create_classic_directory();
    directory.write("config.toml", "");
    let loader = ContentLoader::new(&directory.path(""));
    let overrides = Overrides::default();
    let read_files = || Settings::load(&loader, &overrides).0.load_mod_stack(&loader, &overrides).unwrap();
    read_files();
    let (sender, changes) = mpsc::channel();
    let mut watcher = FileWatcher::new(move || sender.send(()).unwrap());
    watcher.watch(&loader.get_accessed_paths()).unwrap();

    read_files();
    for unrelated_path in ["mods/.classic.lua.swp", "mods/notes.md", "saves.sqlite"] {
        directory.write(unrelated_path, "x");
    }
    assert!(changes.recv_timeout(Duration::from_millis(300)).is_err());

    directory.write("config.toml", "size = 5");
    assert!(changes.recv_timeout(Duration::from_secs(20)).is_ok());
}

#[test]
fn an_invalid_save_keeps_the_last_valid_rules() {
    for (invalid_code, expected_error) in [
        ("return {\n  merge = = 1 }", "test.lua:2: "),
        ("return { spawn = function()\n\nwhile true do end end }", "test.lua:3: the code ran too long"),
    ] {
        let directory = TestDirectory::with_mod(TRIPLING_MOD);
        let mut ui = directory.open_with_board("2 2 . .");
        directory.write("mods/test.lua", invalid_code);
        ui.wait_until(expected_error, |ui| ui.error_text().contains(expected_error));
        assert_eq!(ui.get_pixel_hex(12, 20), "b3362b", "the error banner");
        assert_eq!(ui.press("left").position().score.get(), 6.0);
        assert_contains_all(ui.press("u").error_text(), &[expected_error]);
    }
}

#[test]
fn a_valid_save_clears_the_error() {
    let directory = TestDirectory::with_mod(TRIPLING_MOD);
    let mut ui = directory.open_with_board("2 2 . .");
    directory.write("mods/test.lua", "return {");
    ui.wait_until("the error is shown", |ui| !ui.error_text().is_empty());
    directory.write("mods/test.lua", "return {}");
    ui.wait_until("the error is cleared", |ui| ui.error_text().is_empty());
    assert_eq!(ui.press("left").position().score.get(), 4.0);
}

#[test]
fn a_mod_that_is_invalid_at_launch_starts_when_it_is_fixed() {
    let directory = TestDirectory::with_files(&[(CLASSIC_PATH, "return {")]);
    let mut ui = directory.open_with_board("2 2 . .");
    assert_contains_all(ui.press("left u n").error_text(), &["classic.lua:1: "]);
    assert!(ui.app.displayed_game().is_none());
    directory.write(CLASSIC_PATH, recolor_classic("000000"));
    ui.wait_until("the game starts", |ui| ui.app.displayed_game().is_some());
    assert_eq!(ui.board(), pad_board("2 2 . ."));
}

#[test]
fn new_rules_evaluate_the_current_position() {
    let directory = TestDirectory::with_mod("return {}");
    let mut ui = directory.open_with_board("2 2 . .");
    assert!(!ui.press("left").position().is_won);
    directory.write("mods/test.lua", "return { win = function(game) return game:has(4) end }");
    assert!(ui.reload().position().is_won);
}

#[test]
fn new_rules_add_only_the_state_keys_that_are_new() {
    let format_mod = |extra_statement: &str| {
        format!(
            "return {{
                start = function(game) base.start(game) game.state.first = true {extra_statement} end,
                after_move = function(game) game.state.first = nil end,
            }}"
        )
    };
    let directory = TestDirectory::with_mod(&format_mod(""));
    let mut ui = directory.open_with_board("2 2 . .");
    ui.press("left");
    directory.write("mods/test.lua", format_mod("game.state.lives = 3"));
    assert_eq!(ui.reload().state_json(), r#"{"lives":3}"#);
    assert_eq!(ui.press("u").state_json(), r#"{"first":true,"lives":3}"#);
}

#[test]
fn restoring_the_board_size_resumes_the_game_of_that_size() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    let original_position = ui.press("left up right").position();
    directory.write("config.toml", "size = '3x5'");
    ui.wait_until("the board is 3x5", |ui| ui.position().cells.cell_count() == 15);
    directory.write("config.toml", "");
    ui.wait_until("the original game resumes", |ui| ui.position() == original_position);
}

fn create_child_theme_directory(parent_theme: &str) -> TestDirectory {
    TestDirectory::with_files(&[
        ("config.toml", "theme = 'child'\n[keys]\nleft = 'x'"),
        ("themes/child.toml", "inherits = 'parent'"),
        ("themes/parent.toml", parent_theme),
    ])
}

#[test]
fn a_parent_theme_reloads() {
    let directory = create_child_theme_directory("");
    let mut ui = directory.open_app();
    directory.write("themes/parent.toml", "colors.background = 'navy'");
    ui.wait_until("the background is navy", |ui| ui.get_background_hex() == "000080");
}

/// Returns the bundled font with `units_per_em` replaced, which scales every glyph.
fn create_font(units_per_em: u16) -> Vec<u8> {
    const UNITS_PER_EM_OFFSET: usize = 18;
    let mut font = include_bytes!("../../assets/InterVariable.ttf").to_vec();
    // A table record holds a tag, a checksum, an offset and a length, of 4 bytes each.
    let record = font.windows(4).position(|tag| tag == b"head").unwrap();
    let table = u32::from_be_bytes(*font[record + 8..].first_chunk().unwrap()) as usize;
    font[table + UNITS_PER_EM_OFFSET..][..2].copy_from_slice(&units_per_em.to_be_bytes());
    font
}

#[test]
fn a_font_file_reloads() {
    let directory = create_child_theme_directory("");
    let mut ui = directory.open_app();
    directory.write("themes/parent.toml", "font = 'face.ttf'\n[colors]\nbackground = 'navy'");
    ui.wait_until("the font is reported missing", |ui| ui.error_text().contains("parent.toml:1: the font"));
    directory.write("themes/face.ttf", create_font(2048));
    ui.wait_until("the theme is applied", |ui| ui.get_background_hex() == "000080");
    ui.advance_ms(2000);
    let first_frame = ui.app.draw().0.clone();
    directory.write("themes/face.ttf", create_font(3000));
    ui.wait_until("the text changes", |ui| *ui.app.draw().0 != first_frame);
}

#[test]
fn a_config_error_keeps_the_previous_settings() {
    let directory = create_child_theme_directory("colors.background = 'navy'");
    let mut ui = directory.open_with_board(". . 2 2");
    directory.write("config.toml", "thme = 'dark'");
    let expected_error = "config.toml:1: unknown key `thme`; did you mean `theme`?";
    ui.wait_until(expected_error, |ui| ui.error_text().contains(expected_error));
    assert_eq!(ui.get_background_hex(), "000080");
    assert_eq!(ui.press("x").position().score.get(), 4.0);
}

#[test]
fn rules_that_fail_only_on_saved_tiles_work_in_a_new_game() {
    let directory = TestDirectory::with_mod("return {}");
    directory.open_app().press("left up");
    let table_tile_mod = "return { spawn = function() return { n = 1 } end, \
        lose = function(game) for _, tile in game:tiles() do assert(tile.n) end end }";
    directory.write("mods/test.lua", table_tile_mod);
    let mut ui = directory.open_app();
    assert_contains_all(ui.error_text(), &["test.lua:1: ", "New Game starts one"]);
    assert_contains_all(ui.press("n").board(), &["{n=1}"]);
    assert_eq!(ui.error_text(), "");
}

#[test]
fn redo_after_a_reload_applies_the_new_end_condition() {
    let directory = TestDirectory::with_mod("return { lose = function(game) return game.moves == 3 end }");
    let mut ui = directory.open_with_seed(1);
    let lost_position = ui.press("left up right").position();
    assert!(lost_position.game_over.is_some());
    ui.press("u u");
    directory.write("mods/test.lua", "return { start = function(game) base.start(game) game.state.k = 1 end }");
    let redone_position = ui.reload().press("ctrl+y ctrl+y").position();
    assert_eq!(redone_position.cells, lost_position.cells);
    assert_eq!(redone_position.game_over, None);
}

#[test]
fn an_invalid_key_binding_does_not_block_the_theme() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    directory.write("config.toml", "theme = 'dark'\nkeys.undo = 'nokey'");
    ui.wait_until("the theme is dark", |ui| ui.get_background_hex() == "1b1a19");
    assert_eq!(ui.app.errors().len(), 1);
}

#[test]
fn options_of_an_absent_mod_are_not_an_error() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    directory.write("config.toml", "options.zebra.stripes = 1");
    assert_eq!(ui.reload().error_text(), "");
}
