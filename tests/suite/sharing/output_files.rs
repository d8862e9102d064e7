//! No command replaces a file that is not its own earlier output.

use super::*;

#[test]
fn screenshot_does_not_replace_a_mod() {
    let home = TestDirectory::with_files(&[("mods/gift.lua", GIFT_MOD)]);
    assert_contains_all(home.run(&["screenshot", "home/mods/gift.lua"]).stderr, &["is not a PNG", "--mod"]);
    assert_eq!(home.read("mods/gift.lua"), GIFT_MOD);
}

#[test]
fn screenshot_does_not_create_a_file_with_another_extension() {
    let home = TestDirectory::new();
    assert_contains_all(home.run(&["screenshot", "gift.lua"]).stderr, &["must have the extension .png"]);
    assert!(!home.path("../gift.lua").exists());
}

#[test]
fn screenshot_replaces_a_png() {
    let home = TestDirectory::new();
    let previous_png = encode_solid_image([0; 3], image::ImageFormat::Png);
    let path = home.write("../out.png", &previous_png);
    assert_eq!(home.run(&["screenshot", "out.png"]).stderr, "");
    assert_ne!(fs::read(path).unwrap(), previous_png);
}

#[test]
fn pack_does_not_replace_its_input() {
    let home = TestDirectory::new();
    let path = write_zip(&home, "gift.zip", &[("gift/init.lua", GIFT_MOD), ("gift/README", "text")]);
    let original = fs::read(&path).unwrap();
    assert_contains_all(home.run(&["pack", "gift.zip"]).stderr, &["both the input and the output"]);
    assert_eq!(fs::read(path).unwrap(), original);
}

#[test]
fn pack_does_not_replace_an_unrelated_zip() {
    let home = TestDirectory::with_files(&[("mods/photos.lua", GIFT_MOD)]);
    let path = write_zip(&home, "photos.zip", &[("photos/1.jpg", "")]);
    let original = fs::read(&path).unwrap();
    assert_contains_all(home.run(&["pack", "photos"]).stderr, &["not an earlier pack"]);
    assert_eq!(fs::read(path).unwrap(), original);
}

#[test]
fn pack_replaces_its_earlier_output() {
    let home = TestDirectory::with_files(&[("mods/gift.lua", GIFT_MOD)]);
    write_zip(&home, "gift.zip", &[("gift/init.lua", "return {}")]);
    home.run(&["pack", "gift"]);
    home.run(&["install", "gift.zip", "--home", "other"]);
    assert_eq!(home.read("../other/mods/gift.lua"), GIFT_MOD);
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_leaves_the_earlier_zip_intact() {
    let home = TestDirectory::with_files(&[("mods/gift.lua", GIFT_MOD)]);
    let path = write_zip(&home, "gift.zip", &[("gift/init.lua", "return {}")]);
    let original = fs::read(&path).unwrap();
    let output = std::process::Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" pack gift --home home --data data", BINARY_PATH])
        .current_dir(home.path(".."))
        .output()
        .unwrap();
    assert_contains_all(String::from_utf8(output.stderr).unwrap(), &["cannot write gift.zip"]);
    assert_eq!(fs::read(path).unwrap(), original);
}

#[test]
fn a_failed_forced_install_leaves_the_old_mod_in_place() {
    let home = TestDirectory::with_files(&[("mods/gift.lua", "-- mine"), ("mods/gift/notes.txt", "")]);
    let path = write_zip(&home, "gift.zip", &[("init.lua", MODULAR_GIFT_MOD), ("words.lua", GIFT_MOD)]);
    assert_contains_all(home.run(&["install", &path, "--force"]).stderr, &["already exists"]);
    assert_eq!(home.read("mods/gift.lua"), "-- mine");
}

#[test]
fn a_forced_install_is_not_shadowed_by_a_second_old_mod() {
    let home = TestDirectory::with_files(&[("mods/gift.lua", "return {}"), ("mods/gift/init.lua", "return {}")]);
    home.write("config.toml", "mods = 'gift'");
    home.write("../gift.luau", GIFT_MOD);
    home.run(&["install", "gift.luau", "--force"]);
    assert_eq!(home.open_app().mods().title(), "Gift");
}
