//! Finding, packing and installing mods.

mod discovery;
mod installing;
mod output_files;
mod packing;

use std::fs;
use std::io::{Cursor, Write};

use lua2048::app::Event;
use zip::write::SimpleFileOptions;

use crate::support::*;

/// A main script that takes its title, "Gift", from the module `words`.
const MODULAR_GIFT_MOD: &str = "return { name = require('words').name }";
const GIFT_MOD: &str = "return { name = 'Gift' }";

/// Writes the zip to the working directory of commands, and returns its path.
fn write_zip(home: &TestDirectory, name: &str, files: &[(&str, &str)]) -> String {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        writer.start_file(*path, SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    home.write(&format!("../{name}"), writer.finish().unwrap().into_inner()).display().to_string()
}

#[test]
fn a_packed_mod_works_in_another_config_directory() {
    let author = TestDirectory::with_files(&[
        ("mods/gift/init.lua", MODULAR_GIFT_MOD),
        ("mods/gift/words.lua", GIFT_MOD),
        ("mods/gift/LICENSE", "Free"),
        ("mods/gift/.git/config", "secret"),
        ("mods/gift/themes/wrapping.toml", "inherits = 'dark'"),
    ]);
    assert_contains_all(author.run(&["pack", "gift"]).stdout, &["gift.zip with 4 files"]);
    let path = author.path("../gift.zip").display().to_string();
    let recipient = TestDirectory::new();
    assert_eq!(recipient.run(&["check", &path]).exit_code, 0);
    assert_contains_all(recipient.run(&["install", &path]).stdout, &["--mod gift"]);
    assert_eq!(recipient.read("mods/gift/LICENSE"), "Free");
    assert_eq!(recipient.run(&["screenshot", "out.png", "--mod", "gift", "--theme", "wrapping"]).stderr, "");
}

#[test]
fn a_mod_that_fails_check_is_not_packed() {
    let home = TestDirectory::with_files(&[("mods/broken.lua", "return { examples = { '2 2 -> 8 .' } }")]);
    assert_eq!(home.run(&["pack", "broken"]).exit_code, 1);
    assert!(!home.path("../broken.zip").exists());
}

#[test]
fn common_zip_layouts_are_installed() {
    for (name, files) in [
        ("gift (1).zip", &[("init.lua", MODULAR_GIFT_MOD), ("words.lua", GIFT_MOD)][..]),
        (
            "x.zip",
            &[("gift-main/README.md", ""), ("gift-main/init.lua", MODULAR_GIFT_MOD), ("gift-main/words.lua", GIFT_MOD)],
        ),
        ("x.zip", &[("repo-1.2/mods/gift/init.lua", MODULAR_GIFT_MOD), ("repo-1.2/mods/gift/words.lua", GIFT_MOD)]),
        ("x.zip", &[("__MACOSX/gift/._init.lua", "\0"), ("gift/.DS_Store", ""), ("gift/init.lua", GIFT_MOD)]),
        ("x.zip", &[("gift\\init.lua", MODULAR_GIFT_MOD), ("gift\\words.lua", GIFT_MOD)]),
        ("x.zip", &[("gift.lua", GIFT_MOD)]),
    ] {
        let home = TestDirectory::with_files(&[("config.toml", "mods = 'gift'")]);
        assert_eq!(home.run(&["install", &write_zip(&home, name, files)]).stderr, "", "{files:?}");
        assert_eq!(home.open_app().mods().title(), "Gift");
    }
}

#[test]
fn one_invalid_entry_rejects_the_whole_zip() {
    let oversized_code = " ".repeat(2 << 20);
    for (file, expected_message) in [
        (("../evil.lua", ""), "points outside"),
        (("gift/a/../../../evil", ""), "points outside"),
        (("/tmp/evil", ""), "points outside"),
        (("C:\\evil", ""), "points outside"),
        (("gift/big.lua", &oversized_code), "past the limit"),
        (("gift/INIT.lua", ""), "twice"),
        (("other/init.lua", ""), "several mods"),
    ] {
        let home = TestDirectory::new();
        let output = home.run(&["install", &write_zip(&home, "x.zip", &[("gift/init.lua", GIFT_MOD), file])]);
        assert_contains_all(output.stderr, &["x.zip", expected_message]);
        assert_eq!(output.exit_code, 1);
        assert!(!home.path("mods").exists());
    }
}

#[test]
fn install_does_not_replace_a_mod_without_force() {
    let home = TestDirectory::with_files(&[("mods/gift.lua", "-- mine")]);
    for file_name in ["gift.lua", "hex.lua"] {
        home.write(&format!("../{file_name}"), GIFT_MOD);
        assert_contains_all(home.run(&["install", file_name]).stderr, &["already", "--force"]);
    }
    assert_eq!(fs::read_dir(home.path("mods")).unwrap().count(), 1);
    assert_eq!(home.read("mods/gift.lua"), "-- mine");
}

#[test]
fn a_forced_install_backs_up_the_replaced_mod() {
    let home = TestDirectory::with_files(&[("mods/gift.lua", "-- mine"), ("../gift.lua", GIFT_MOD)]);
    home.run(&["install", "gift.lua", "--force"]);
    assert_eq!(home.read("mods/gift.lua"), GIFT_MOD);
    assert_eq!(home.read("replaced/1/gift.lua"), "-- mine");
}

fn drop_gift_zip(home: &TestDirectory) -> TestApp {
    let path = write_zip(home, "gift.zip", &[("init.lua", MODULAR_GIFT_MOD), ("words.lua", GIFT_MOD)]);
    let mut app = home.open_app();
    app.send(Event::FileDropped(path.into()));
    app
}

#[test]
fn a_dropped_zip_can_be_played_without_installing() {
    let home = TestDirectory::new();
    assert_eq!(drop_gift_zip(&home).click("Just play").mods().title(), "Gift");
    assert!(!home.path("mods").exists());
}

#[test]
fn a_dropped_zip_can_be_installed_after_playing() {
    let home = TestDirectory::new();
    let mut app = drop_gift_zip(&home);
    app.click("Just play").send(Event::FileDropped(home.path("../gift.zip")));
    app.click("Keep it");
    drop(app);
    assert_eq!(home.open_app().mods().title(), "Gift");
}

#[test]
fn a_luau_file_in_mods_is_played() {
    let home = TestDirectory::with_files(&[("mods/gift.luau", GIFT_MOD), ("config.toml", "mods = 'gift'")]);
    assert_eq!(home.open_app().mods().title(), "Gift");
}

#[test]
fn a_dropped_luau_file_is_played() {
    let home = TestDirectory::new();
    let mut app = home.open_app();
    app.send(Event::FileDropped(home.write("../gift.luau", GIFT_MOD)));
    assert_eq!(app.mods().title(), "Gift");
}

#[test]
fn an_installed_luau_file_keeps_its_extension() {
    let home = TestDirectory::new();
    home.write("../gift.luau", GIFT_MOD);
    home.run(&["install", "gift.luau"]);
    assert_eq!(home.read("mods/gift.luau"), GIFT_MOD);
}

#[test]
fn init_luau_stays_the_main_file_of_a_packed_mod() {
    let author =
        TestDirectory::with_files(&[("mods/gift/init.luau", MODULAR_GIFT_MOD), ("mods/gift/words.lua", GIFT_MOD)]);
    author.run(&["pack", "gift"]);
    let home = TestDirectory::with_files(&[("config.toml", "mods = 'gift'")]);
    home.run(&["install", &author.path("../gift.zip").display().to_string()]);
    assert_eq!(home.read("mods/gift/init.luau"), MODULAR_GIFT_MOD);
    assert_eq!(home.open_app().mods().title(), "Gift");
}

fn hash_mod_with_file(path: &str) -> String {
    let home =
        TestDirectory::with_files(&[("mods/gift/init.lua", GIFT_MOD), (&format!("mods/gift/{path}"), "return 1")]);
    lua2048::content::ContentLoader::new(&home.path("")).load_mod_by_name("gift").unwrap().hash()
}

#[test]
fn a_luau_module_changes_the_hash() {
    assert_ne!(hash_mod_with_file("util.luau"), hash_mod_with_file("README"));
}

#[test]
fn a_luau_definition_file_does_not_change_the_hash() {
    assert_eq!(hash_mod_with_file("types.d.luau"), hash_mod_with_file("README"));
}
