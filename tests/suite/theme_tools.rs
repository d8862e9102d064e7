//! The tools for theme authors: `new --theme`, the preview sheet and `check`.

use crate::support::*;

#[test]
fn a_new_theme_passes_check() {
    let home = TestDirectory::with_files(&[("elsewhere/far.toml", "name = 'Far'\ngap = 7")]);
    let external_theme = home.path("elsewhere/far.toml");
    for (name, parent, gap) in [
        ("a", None, 15.0),
        ("b", Some("neon"), 13.0),
        ("c", external_theme.to_str(), 7.0),
        ("neon", Some("neon"), 13.0),
    ] {
        let args: Vec<_> = ["new", name, "--theme"]
            .into_iter()
            .chain(parent.into_iter().flat_map(|parent| ["--from", parent]))
            .collect();
        assert_contains_all(home.run(&args).stdout, &[&format!("--theme {name}")]);
        assert_eq!(home.run(&["check", name]).stdout, "No problems.\n");
        home.write("config.toml", format!("theme = '{name}'"));
        assert_eq!(home.load_theme().gap, gap);
    }
}

#[test]
fn new_does_not_overwrite_a_user_theme() {
    let home = TestDirectory::with_files(&[("themes/a.toml", "")]);
    assert_contains_all(home.run(&["new", "A", "--theme"]).stderr, &["already exists"]);
}

#[test]
fn new_does_not_shadow_a_bundled_theme() {
    assert_contains_all(TestDirectory::new().run(&["new", "dark", "--theme"]).stderr, &["is a bundled theme"]);
}

fn create_directory_with_scheme() -> TestDirectory {
    let scheme: String =
        (0..16).map(|number| format!("base0{number:X}: '{}'\n", format!("{number:x}").repeat(6))).collect();
    TestDirectory::with_files(&[("themes/grey.yaml", &scheme)])
}

#[test]
fn a_theme_created_from_a_user_scheme_inherits_it_by_name() {
    let home = create_directory_with_scheme();
    home.run(&["new", "mine", "--theme", "--from", "grey"]);
    assert!(home.read("themes/mine.toml").starts_with("inherits = \"grey\"\n"));
}

#[test]
fn install_rejects_a_theme() {
    let home = create_directory_with_scheme();
    let file = home.path("themes/grey.yaml");
    assert_contains_all(home.run(&["install", file.to_str().unwrap()]).stderr, &["copy a theme into"]);
}

#[test]
fn the_sheet_shows_the_theme_metadata_with_sample_banners() {
    let home =
        TestDirectory::with_files(&[("config.toml", "theme = 't'"), ("themes/t.toml", "name = 'Mine'\nauthor = 'Me'")]);
    assert_contains_all(
        home.open_app().press("f9").get_accessible_labels().join("|"),
        &["Mine|by Me", "You win!", "Game over!"],
    );
}

#[test]
fn the_sheet_shows_every_color_of_a_reloaded_theme() {
    // Each of the 29 colors is identified by its red channel.
    let ramp: Vec<_> = (1..=20).map(|rank| format!("'rgb({rank} 1 2)'")).collect();
    let roles = ["button", "button_hover", "accent", "win", "lose", "notice", "error", "score"];
    let colors: String = roles.iter().zip(21..).map(|(role, red)| format!("{role} = 'rgb({red} 1 2)'\n")).collect();
    let home =
        TestDirectory::with_files(&[("config.toml", "theme = 't'"), ("themes/t.toml", "name = 'Mine'\nauthor = 'Me'")]);
    let mut app = home.open_app();
    app.press("f9");

    home.write("themes/t.toml", format!("ramp = [{}]\ntiles.rock = 'rgb(29 1 2)'\n[colors]\n{colors}", ramp.join(",")));
    let window_pixels = app.reload().app.draw().0.pixels().as_flattened().to_vec();
    assert_eq!(home.run(&["screenshot", "out.png", "--sheet"]).stderr, "");
    assert!(window_pixels == image::open(home.path("../out.png")).unwrap().into_bytes());
    let missing_color = (1..=29).find(|red| !window_pixels.chunks(4).any(|pixel| pixel == [*red, 1, 2, 255]));
    assert_eq!(missing_color, None);
}

/// Returns the output of `check` for `theme`, which must pass. A user mod defines the tile `bomb`.
#[track_caller]
fn check_theme(theme: &str) -> String {
    let home = TestDirectory::with_files(&[
        ("themes/t.toml", theme),
        ("mods/b.lua", "return { spawn = function() return 'bomb' end }"),
    ]);
    let output = home.run(&["check", "t"]);
    assert_eq!(output.exit_code, 0, "{}", output.stderr);
    output.stdout
}

#[test]
fn check_warns_of_low_contrast() {
    assert_contains_all(
        check_theme("[colors]\nbutton = '#eeeeee'\n[tiles]\n8 = { fill = 'navy', text = 'black' }"),
        &[
            "t.toml:2: `button_text` on `button` is hard to read",
            "t.toml:4: the text of the tile 8 is hard to read",
            "No problems, and 3 warnings.",
        ],
    );
}

#[test]
fn check_warns_of_misspelled_tiles() {
    assert_contains_all(
        check_theme("[tiles]\n2084 = 'red'\n1O24 = 'red'\nrokc = 'red'"),
        &[
            "t.toml:2: no installed mod has a tile `2084`; did you mean `2048`?",
            "`1O24`; did you mean `1024`?",
            "`rokc`; did you mean `rock`?",
            "No problems, and 3 warnings.",
        ],
    );
}

#[test]
fn check_accepts_plausible_tiles() {
    let theme = "[tiles]\n192 = 'red'\n2584 = 'red'\nrock = 'red'\n2048 = 'red'\nbomb = 'red'";
    assert_eq!(check_theme(theme), "No problems.\n");
}

#[test]
fn a_copy_of_a_bundled_theme_has_no_warnings() {
    let home = TestDirectory::new();
    let names = lua2048::content::ContentLoader::new(&home.path("")).list_theme_names();
    // `even-odds` keeps the low-contrast hover color of the game that it reproduces.
    for name in names.iter().filter(|name| *name != "even-odds") {
        home.run(&["new", &format!("my-{name}"), "--theme", "--from", name]);
        assert_eq!(home.run(&["check", &format!("my-{name}")]).stdout, "No problems.\n");
    }
}

#[test]
fn check_warns_of_an_unused_palette_name() {
    let stdout = check_theme("inherits = 'base'\n[palette]\npaper = 'white'\npapper = 'black'");
    assert_contains_all(&stdout, &["t.toml:4: no color", "`papper`"]);
    assert!(!stdout.contains("`paper`"), "{stdout}");
}

#[test]
fn check_warns_of_a_label_without_a_glyph() {
    assert_contains_all(check_theme("inherits = 'base'\nlabels = ['\u{10fffd}']"), &["can draw", "(U+10FFFD)"]);
}

#[test]
fn check_does_not_warn_about_a_bundled_theme() {
    assert_eq!(TestDirectory::new().run(&["check", "even-odds.toml"]).stdout, "No problems.\n");
}
