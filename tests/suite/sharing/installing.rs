//! Installs archives in the layouts and encodings that other tools produce.

use super::*;

const UNRELATED_SCRIPT: &str = "return { name = 'Wrong' }";

/// Returns the title of the installed mod `gift`.
#[track_caller]
fn install_gift(home: &TestDirectory, path: &str) -> String {
    assert_eq!(home.run(&["install", path]).stderr, "", "{path}");
    home.write("config.toml", "mods = 'gift'");
    home.open_app().mods().title()
}

#[track_caller]
fn install_zip(file_name: &str, files: &[(&str, &str)]) -> String {
    let home = TestDirectory::new();
    install_gift(&home, &write_zip(&home, file_name, files))
}

/// Sets the compression method in the local header and in the central directory of a zip with one file.
fn create_zip_with_method(home: &TestDirectory, method: u8) -> String {
    let path = write_zip(home, "gift.zip", &[("init.lua", GIFT_MOD)]);
    let mut bytes = fs::read(&path).unwrap();
    let central_offset = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[8] = method;
    bytes[central_offset + 10] = method;
    fs::write(&path, bytes).unwrap();
    path
}

#[test]
fn a_version_is_not_part_of_the_name() {
    for name in ["gift_1.1.0", "gift v1.2", "gift-2.0.0-beta.1", "gift_v2", "gift_1.0 (1)", "gift-2027-01-08"] {
        assert_eq!(install_zip(&format!("{name}.zip"), &[("init.lua", GIFT_MOD)]), "Gift");
    }
}

#[test]
fn a_plain_number_is_part_of_the_name() {
    let home = TestDirectory::new();
    assert_contains_all(
        home.run(&["install", &write_zip(&home, "gift_2.zip", &[("init.lua", GIFT_MOD)])]).stdout,
        &["--mod gift_2"],
    );
}

#[test]
fn src_is_preferred_to_a_script_beside_it() {
    for script in ["build.lua", "publish.lua", "tests/init.lua"] {
        let files = [(&*format!("gift-main/{script}"), UNRELATED_SCRIPT), ("gift-main/src/init.lua", GIFT_MOD)];
        assert_eq!(install_zip("x.zip", &files), "Gift");
    }
}

#[test]
fn a_build_script_is_not_the_mod() {
    assert_eq!(install_zip("x.zip", &[("repo/build.lua", UNRELATED_SCRIPT), ("repo/mods/gift.lua", GIFT_MOD)]), "Gift");
}

#[test]
fn a_script_that_requires_src_is_the_mod() {
    assert_eq!(install_zip("x.zip", &[("gift.lua", "return require('src')"), ("src/init.lua", GIFT_MOD)]), "Gift");
}

#[test]
fn a_cp437_file_name_is_found() {
    let home = TestDirectory::new();
    let path = write_zip(&home, "gift.zip", &[("init.lua", "return require('café')"), ("caf_.lua", GIFT_MOD)]);
    let mut bytes = fs::read(&path).unwrap();
    while let Some(offset) = bytes.windows(4).position(|window| window == b"caf_") {
        bytes[offset + 3] = 0x82;
    }
    fs::write(&path, bytes).unwrap();
    assert_eq!(install_gift(&home, &path), "Gift");
}

#[test]
fn a_decomposed_file_name_is_installed_composed() {
    let home = TestDirectory::new();
    install_gift(&home, &write_zip(&home, "gift.zip", &[("init.lua", GIFT_MOD), ("cafe\u{301}.txt", "text")]));
    assert_eq!(home.read("mods/gift/café.txt"), "text");
}

#[test]
fn deflate64_is_read() {
    let home = TestDirectory::new();
    // A Deflate stream with no match of the maximum length is also valid Deflate64.
    assert_eq!(install_gift(&home, &create_zip_with_method(&home, 9)), "Gift");
}

#[test]
fn an_unsupported_compression_method_is_named() {
    let home = TestDirectory::new();
    assert_contains_all(home.run(&["install", &create_zip_with_method(&home, 14)]).stderr, &["LZMA", "extract it"]);
}

#[test]
fn a_7z_archive_is_named() {
    let home = TestDirectory::new();
    let path = home.write("../gift.7z", b"7z\xbc\xaf\x27\x1c\0\x04");
    assert_contains_all(home.run(&["install", "gift.7z"]).stderr, &["7z archive", "extract it"]);
    let mut app = home.open_app();
    app.send(Event::FileDropped(path));
    assert_contains_all(app.error_text(), &["7z archive"]);
}

#[test]
fn a_truncated_zip_is_named() {
    let home = TestDirectory::new();
    let path = write_zip(&home, "gift.zip", &[("init.lua", GIFT_MOD)]);
    fs::write(&path, &fs::read(&path).unwrap()[..40]).unwrap();
    assert_contains_all(home.run(&["install", &path]).stderr, &["incomplete"]);
}

#[test]
fn a_directory_is_installed() {
    let home =
        TestDirectory::with_files(&[("../gift-1.0/init.lua", MODULAR_GIFT_MOD), ("../gift-1.0/words.lua", GIFT_MOD)]);
    assert_eq!(install_gift(&home, "gift-1.0"), "Gift");
}

#[test]
fn a_mod_that_loads_only_on_another_game_is_installed() {
    let home = TestDirectory::with_files(&[("mods/game.lua", "return { tick_ms = 900, tick = function() end }")]);
    home.write("../gift.lua", "return { tick_ms = base.tick_ms / 2 }");
    assert_eq!(home.run(&["install", "gift.lua"]).stderr, "");
}
