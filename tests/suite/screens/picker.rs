//! The selection of mods and options, and how a selection is written to the config.

use lua2048::app::Event;
use lua2048::model::LaunchOptions;
use lua2048::settings::Overrides;

use super::checks::*;
use crate::support::*;

const NUMBER_OPTION_MOD: &str = "option('ms', 900, { min = 100, max = 2500 }) return { board = { map = '...' } }";
const QUICK_WIN_MOD: &str = "return { name = 'Quick', win = function(game) return game.score > 0 end }";

fn get_title(ui: &TestApp) -> String {
    ui.mods().title()
}

fn select_hex_with_rocks(ui: &mut TestApp) {
    ui.click("Mods").click("Modifiers").click("Rocks").click("Games").click("Hex");
}

/// Opens the app as `--mod threes --size 5` would, with `theme` as the value of `--theme`.
fn open_with_flags(directory: &TestDirectory, theme: Option<&str>) -> TestApp {
    let overrides = Overrides {
        mods: Some(vec!["threes".into()]),
        size: Some(Some("5".parse().unwrap())),
        theme: theme.map(String::from),
        ..Overrides::default()
    };
    TestApp::new(LaunchOptions { overrides, ..directory.launch_options() })
}

#[test]
fn selecting_a_game_starts_it_with_the_selected_modifiers() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    select_hex_with_rocks(&mut ui);
    assert_eq!(get_title(&ui), "Hex + Rocks");
    assert_lacks_node(&mut ui, "Games");
}

#[test]
fn selections_are_written_to_the_config_with_its_comments_kept() {
    let directory = TestDirectory::with_files(&[("config.toml", "# Mine\nmods = [] # these\n")]);
    let mut ui = directory.open_app();
    select_hex_with_rocks(&mut ui);
    ui.click("Mods").click("Options").click("Raise radius").press("o").click("Themes").click("neon");
    assert_eq!(ui.position().cells.cell_count(), 37);
    assert_eq!(get_background_color(&mut ui), NEON_BACKGROUND);
    assert_eq!(
        directory.read("config.toml"),
        "# Mine\nmods = [\"hex\", \"rocks\"] # these\ntheme = \"neon\"\n\n[options.hex]\nradius = 3\n"
    );
}

#[test]
fn returning_to_a_stack_resumes_its_game() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    let classic_position = ui.press("left up right").position();
    select_hex_with_rocks(&mut ui);
    ui.click("Mods").click("Modifiers").click("Rocks").click("Games").click("2048");
    assert_eq!(ui.position(), classic_position);
}

#[test]
fn every_tab_is_operable_by_keyboard() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    assert_eq!(get_title(ui.press("m down down down enter")), "Cascade");
    assert_eq!(get_title(ui.press("m right down enter")), "Cascade + Diagonal");
    ui.press("right down right enter 6 enter escape");
    assert_contains_all(
        directory.read("config.toml"),
        &["mods = [\"cascade\", \"diagonal\"]", "size = \"6x4\"", "# The window reloads"],
    );
    assert_eq!(get_title(ui.press("m / t r i enter")), "Triples + Diagonal");
}

#[test]
fn list_scrolls_to_the_focused_card() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    ui.press("m").press(&["down"; BUNDLED_GAMES.len() + 1].join(" "));
    assert!(ui.find_rect("Versus").unwrap().bottom() < DEFAULT_WINDOW_SIZE[1] as i32);
}

#[test]
fn number_option_steps_through_round_values_within_its_range() {
    let directory = TestDirectory::with_mod(NUMBER_OPTION_MOD);
    let mut ui = directory.open_app();
    ui.click("Mods").click("Options");
    for (button, expected) in [
        ("Raise ms", "1000"),
        ("Raise ms", "2000"),
        ("Raise ms", "2500"),
        ("Lower ms", "2000"),
        ("Lower ms", "1000"),
        ("Lower ms", "900"),
        ("Lower ms", "800"),
        ("Reset ms", "900"),
    ] {
        assert_eq!(ui.click(button).mods().infos[1].options[0].value.to_string(), expected, "{button}");
    }
}

#[test]
fn typed_option_value_outside_the_range_is_rejected() {
    let directory = TestDirectory::with_mod(NUMBER_OPTION_MOD);
    let mut ui = directory.open_app();
    ui.click("Mods").click("Options").click("Ms: 900").type_line("7");
    assert_contains_all(ui.error_text(), &["`ms` cannot be 7; expected a number from 100 to 2500"]);
}

#[test]
fn flags_are_not_written_to_the_config() {
    let directory = TestDirectory::with_files(&[("config.toml", "mods = 'hex'\n")]);
    let mut ui = open_with_flags(&directory, Some("dark"));
    ui.click("Settings").click("Themes").click("ocean");
    assert_eq!(get_title(&ui), "Threes");
    assert_eq!(get_background_color(&mut ui), OCEAN_BACKGROUND);
    assert_eq!(directory.read("config.toml"), "mods = 'hex'\ntheme = \"ocean\"\n");
}

#[test]
fn selection_that_extends_a_flag_is_not_written_to_the_config() {
    let directory = TestDirectory::new();
    let mut ui = open_with_flags(&directory, None);
    ui.click("Mods").click("Modifiers").click("Rocks").click("Options").click("Raise width");
    assert_eq!(get_title(&ui), "Threes + Rocks");
    assert_eq!(ui.position().cells.cell_count(), 30);
    assert!(!directory.path("config.toml").exists());
}

/// Asserts that a mod, a theme and a key can be selected for this run, while the config stays unchanged.
#[track_caller]
fn assert_selections_apply_without_being_written(directory: &TestDirectory) {
    let config = directory.read("config.toml");
    let mut ui = directory.open_app();
    assert_eq!(get_title(ui.press("m").click("Cascade")), "Cascade");
    assert_eq!(directory.read("config.toml"), config);
    assert_contains_all(ui.notice_text(), &["lasts for this run"]);
    assert_eq!(get_background_color(ui.press("o").click("Themes").click("dark")), DARK_BACKGROUND);
    ui.click("Keys").click("Undo: U").press("b escape left up");
    assert_ne!(ui.position(), ui.press("b").position(), "the new Undo key has no effect");
}

#[test]
fn invalid_config_is_not_overwritten() {
    assert_selections_apply_without_being_written(&TestDirectory::with_files(&[("config.toml", "mdos = 1")]));
}

#[test]
fn read_only_config_is_not_overwritten() {
    let directory = TestDirectory::with_files(&[("config.toml", "size = 4")]);
    let mut permissions = directory.path("config.toml").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(directory.path("config.toml"), permissions).unwrap();
    assert_selections_apply_without_being_written(&directory);
}

#[test]
fn new_mod_file_appears_in_the_open_picker() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    ui.press("m");
    directory.write("mods/fresh.lua", "return { spwan = 1 }");
    ui.wait_until("the new mod is listed", |ui| ui.find_rect("fresh").is_some());
}

#[test]
fn selecting_an_invalid_mod_only_shows_its_error() {
    let directory = TestDirectory::with_files(&[("mods/fresh.lua", "return { spwan = 1 }")]);
    let mut ui = directory.open_app();
    assert_contains_all(ui.press("m").click("fresh").error_text(), &["fresh.lua:1: unknown field `spwan`"]);
    assert_eq!(get_title(&ui), "2048");
    assert!(!directory.path("config.toml").exists());
}

#[test]
fn dropped_mod_is_hot_reloaded_without_a_config_change() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    ui.send(Event::FileDropped(directory.write("elsewhere/gift.lua", "return { name = 'Gift' }")));
    assert_eq!(get_title(&ui), "Gift");
    directory.write("elsewhere/gift.lua", "return { name = 'Edited' }");
    ui.wait_until("the edit is loaded", |ui| get_title(ui) == "Edited");
    assert!(!directory.path("config.toml").exists());
}

#[test]
fn card_shows_the_best_score() {
    let directory = TestDirectory::with_mod(QUICK_WIN_MOD);
    let mut ui = directory.open_with_seed(1);
    let score = ui.press("left up right down").position().score;
    assert_has_node(ui.press("m"), &format!("✓ Won · Best {score}"));
}

#[test]
fn search_filters_by_description_until_escape() {
    let directory = TestDirectory::with_mod(QUICK_WIN_MOD);
    let mut ui = directory.open_app();
    ui.press("m ctrl+f").send(Event::Text("TILES fal".into()));
    assert_has_node(&mut ui, "Gravity");
    assert_lacks_node(&mut ui, "Quick");
    assert_has_node(ui.press("escape"), "Quick");
}

#[test]
fn theme_that_a_mod_suggests_is_offered() {
    let directory = TestDirectory::with_mod("return { theme = 'neon' }");
    let mut ui = directory.open_app();
    ui.press("m").click("Try the theme that this mod suggests: neon");
    assert_eq!(get_background_color(&mut ui), NEON_BACKGROUND);
}
