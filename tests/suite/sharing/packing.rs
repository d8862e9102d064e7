//! Which files `pack` includes.

use super::*;

fn list_packed_files(home: &TestDirectory, name_or_path: &str) -> Vec<String> {
    assert_eq!(home.run(&["pack", name_or_path]).stderr, "");
    let mut archive = zip::ZipArchive::new(fs::File::open(home.path("../gift.zip")).unwrap()).unwrap();
    (0..archive.len()).map(|index| archive.by_index(index).unwrap().name().unwrap().into_owned()).collect()
}

#[test]
fn a_bare_init_file_does_not_pack_its_directory() {
    let home = TestDirectory::with_files(&[("../Downloads/init.lua", GIFT_MOD), ("../Downloads/taxes.pdf", "")]);
    assert_contains_all(home.run(&["pack", "Downloads/init.lua"]).stderr, &["every file in", "rename"]);
    assert!(!home.path("../Downloads.zip").exists());
}

#[test]
fn editor_backups_are_excluded() {
    let home = TestDirectory::with_files(&[("mods/gift/init.lua", GIFT_MOD)]);
    for name in ["init.lua~", "#init.lua#", "init.lua.bak", "init.lua.orig", "Thumbs.db"] {
        home.write(&format!("mods/gift/{name}"), "");
    }
    assert_eq!(list_packed_files(&home, "gift"), ["gift/init.lua"]);
}

#[test]
fn files_that_the_enclosing_repository_ignores_are_excluded() {
    let home = TestDirectory::with_files(&[
        (".git/HEAD", ""),
        (".gitignore", "*.env"),
        ("mods/gift/init.lua", GIFT_MOD),
        ("mods/gift/secret.env", ""),
    ]);
    assert_eq!(list_packed_files(&home, "gift"), ["gift/init.lua"]);
}

#[test]
fn a_repository_that_ignores_the_whole_mod_excludes_nothing() {
    let home = TestDirectory::with_files(&[
        (".git/HEAD", ""),
        (".gitignore", "*"),
        ("mods/gift/init.lua", GIFT_MOD),
        ("mods/gift/LICENSE", ""),
    ]);
    assert_eq!(list_packed_files(&home, "gift"), ["gift/LICENSE", "gift/init.lua"]);
}

#[test]
fn a_mod_that_needs_an_ignored_file_is_not_packed() {
    let home = TestDirectory::with_files(&[
        ("mods/gift/.gitignore", "words.lua"),
        ("mods/gift/init.lua", MODULAR_GIFT_MOD),
        ("mods/gift/words.lua", GIFT_MOD),
    ]);
    assert_contains_all(home.run(&["pack", "gift"]).stderr, &["needs a file that Git ignores"]);
    assert!(!home.path("../gift.zip").exists());
}

#[test]
fn the_output_names_every_file() {
    let home = TestDirectory::with_files(&[
        ("mods/gift/init.lua", GIFT_MOD),
        ("mods/gift/LICENSE", ""),
        ("mods/gift/init.lua~", ""),
    ]);
    assert_contains_all(
        home.run(&["pack", "gift"]).stdout,
        &["Excluded:\n  init.lua~\nPacked:\n  LICENSE\n  init.lua\n"],
    );
}

#[test]
fn repacking_a_zip_keeps_every_file() {
    let home = TestDirectory::new();
    let path = write_zip(&home, "gift-1.0.zip", &[("init.lua", GIFT_MOD), ("README", "")]);
    assert_eq!(list_packed_files(&home, &path), ["gift/README", "gift/init.lua"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_zip_that_install_would_reject_is_not_written() {
    for (name, expected) in [("license", "twice"), ("notes: old", "Windows"), ("a\\b", "rename it")] {
        let home = TestDirectory::with_files(&[("mods/gift/init.lua", GIFT_MOD), ("mods/gift/LICENSE", "")]);
        home.write(&format!("mods/gift/{name}"), "");
        assert_contains_all(home.run(&["pack", "gift"]).stderr, &["`install` would refuse it", expected]);
        assert!(!home.path("../gift.zip").exists());
    }
}
