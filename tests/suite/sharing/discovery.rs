//! Which files are found, and how the ignored ones are reported.

use super::*;

const HEIC_HEADER: &str = "\0\0\0\x18ftypheic\0\0\0\0mif1heic";

#[test]
fn list_names_the_remedy_for_an_ignored_entry() {
    let cases = [
        ("mods/a.zip", "a.zip: a zip is not loaded from mods/; drop it on the window or run `lua2048 install`"),
        ("mods/b/b/init.lua", "move the contents of `b` up"),
        ("mods/c/init.lua.txt", "rename `init.lua.txt` to `init.lua`"),
        ("mods/d.lua.txt", "rename it to `d.lua`"),
        ("mods/e.toml", "move it to themes/"),
        ("mods/duplicate.lua", "duplicate has the same name and is loaded instead"),
        ("themes/f.toml.txt", "rename it to `f.toml`"),
    ];
    let home = TestDirectory::with_files(&cases.map(|(path, _)| (path, GIFT_MOD)));
    home.write("mods/duplicate/init.lua", GIFT_MOD);
    assert_contains_all(home.run(&["list"]).stdout, &cases.map(|(_, expected)| expected));
}

#[test]
fn a_readme_in_mods_is_not_reported() {
    assert_eq!(
        lua2048::content::ContentLoader::new(&TestDirectory::with_files(&[("mods/README.txt", "")]).path(""))
            .list_ignored_mods(),
        []
    );
}

#[cfg(target_os = "linux")]
#[test]
fn choosing_an_ignored_mod_names_the_remedy() {
    let home = TestDirectory::with_files(&[("mods/gift/Init.lua", GIFT_MOD), ("config.toml", "mods = 'gift'")]);
    assert_contains_all(home.open_app().error_text(), &["rename `Init.lua` to `init.lua`"]);
}

#[test]
fn the_picker_names_an_ignored_entry() {
    let home = TestDirectory::with_files(&[("mods/gift.lua.txt", GIFT_MOD)]);
    assert_contains_all(home.open_app().press("m").get_accessible_labels().join("|"), &["rename it to `gift.lua`"]);
}

#[test]
fn the_picker_shows_the_last_batch_of_many_mods() {
    let home = TestDirectory::new();
    for index in 0..30 {
        home.write(&format!("mods/m{index}.lua"), format!("return {{ name = 'Title {index}' }}"));
    }
    let names = home.open_app().press("m").get_accessible_labels();
    assert_eq!((0..30).filter(|index| names.contains(&format!("Title {index}"))).count(), 30);
}

#[test]
fn a_decomposed_module_name_on_disk_is_found() {
    let home = TestDirectory::with_files(&[
        ("mods/gift/init.lua", "return require('café')"),
        ("mods/gift/cafe\u{301}.lua", GIFT_MOD),
    ]);
    home.write("config.toml", "mods = 'gift'");
    assert_eq!(home.open_app().mods().title(), "Gift");
}

#[test]
fn init_lua_in_mods_is_a_single_file() {
    let home = TestDirectory::with_files(&[("mods/init.lua", GIFT_MOD), ("mods/other.lua", GIFT_MOD)]);
    assert_eq!(
        lua2048::content::ContentLoader::new(&home.path("")).load_mod_by_name("init").unwrap().directory_files,
        None
    );
}

#[test]
fn dropping_heic_names_the_format() {
    let home = TestDirectory::with_files(&[("photos/a.HEIC", HEIC_HEADER)]);
    for path in ["photos", "photos/a.HEIC"] {
        let mut app = home.open_app();
        app.send(Event::FileDropped(home.path(path)));
        assert_contains_all(app.error_text(), &["a.HEIC", "HEIC format is not supported"]);
    }
}

fn create_theme_with_images(heic_name: &str) -> TestDirectory {
    let home =
        TestDirectory::with_files(&[("themes/mine.toml", "images = 'photos'"), ("config.toml", "theme = 'mine'")]);
    home.write("themes/photos/a.png", encode_solid_image([0; 3], image::ImageFormat::Png));
    home.write(&format!("themes/photos/{heic_name}"), HEIC_HEADER);
    home
}

#[test]
fn the_window_warns_of_a_skipped_heic() {
    assert_contains_all(
        create_theme_with_images("b.heic").open_app().notice_text(),
        &["b.heic", "HEIC format is not supported"],
    );
}

#[test]
fn check_warns_of_a_skipped_heic() {
    assert_contains_all(
        create_theme_with_images("b.heic").run(&["check", "mine"]).stdout,
        &["warning", "b.heic", "No problems"],
    );
}

#[test]
fn a_converted_heic_is_not_reported() {
    assert_eq!(create_theme_with_images("a.heic").open_app().notice_text(), "");
}

#[test]
fn a_heic_in_a_mod_names_the_format() {
    let home = TestDirectory::with_files(&[("mods/gift/a.heic", HEIC_HEADER), ("config.toml", "mods = 'gift'")]);
    home.write("mods/gift/init.lua", "return { palette = function() return { image = 'a.heic' } end }");
    assert_contains_all(home.open_app().error_text(), &["HEIC format is not supported"]);
}

#[test]
fn an_image_directory_with_no_images_is_an_error() {
    let home = TestDirectory::with_files(&[("themes/mine.toml", "images = 'photos'"), ("themes/photos/notes.txt", "")]);
    assert_contains_all(home.run(&["check", "mine"]).stderr, &["has no PNG, JPEG, WebP or GIF"]);
}
