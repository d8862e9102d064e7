//! The files that `init` and `new` create.

use crate::support::*;

#[test]
fn init_keeps_an_existing_config() {
    let home = TestDirectory::with_files(&[("config.toml", "# mine")]);
    let stdout = home.run(&["init"]).stdout;
    let actions: Vec<_> = stdout.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(actions, ["kept", "wrote", "wrote", "wrote", "wrote", "wrote"]);
    assert_eq!(home.read("config.toml"), "# mine");
}

#[test]
fn init_writes_the_type_definitions() {
    let home = TestDirectory::new();
    home.run(&["init"]);
    assert_eq!(home.read("types/lua2048.lua"), read_project_file("types/lua2048.lua"));
}

#[test]
fn a_new_mod_passes_check() {
    let home = TestDirectory::new();
    assert_contains_all(home.run(&["new", "mine"]).stdout, &["mine.lua", " --mod mine"]);
    assert_eq!(home.run(&["check", "mine"]).exit_code, 0);
}

#[test]
fn a_renamed_copy_of_a_directory_mod_passes_check() {
    let home = TestDirectory::new();
    home.run(&["new", "album", "--from", "pictures"]);
    assert_contains_all(home.read("mods/album/init.lua"), &["name = \"album\""]);
    assert_eq!(home.run(&["check", "album"]).exit_code, 0);
}

#[test]
fn list_includes_new_mods() {
    let home = TestDirectory::new();
    home.run(&["new", "mine"]);
    home.run(&["new", "album", "--from", "pictures"]);
    assert_contains_all(
        home.run(&["list"]).stdout,
        &["--set mine.goal=512", "album", "Modifiers", "high-contrast", "Folders"],
    );
}

#[test]
fn new_rejects_invalid_arguments_without_overwriting() {
    let home = TestDirectory::with_files(&[("mods/mine.lua", "-- edited")]);
    for (args, expected_message) in [
        (&["new", "Mine"][..], "already exists"),
        (&["new", "classic"], "bundled mod"),
        (&["new", "../x"], "invalid mod name"),
        (&["new", "x", "--from", "hxe"], "`hex`"),
    ] {
        let output = home.run(args);
        assert_eq!(output.exit_code, 1, "{args:?}");
        assert_contains_all(output.stderr, &[expected_message]);
    }
    assert_eq!(home.read("mods/mine.lua"), "-- edited");
}
