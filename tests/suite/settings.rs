//! Loading `config.toml`: defaults, schemas, tolerated spellings, errors and paths.

use std::collections::BTreeSet;

use lua2048::app::Event;
use lua2048::content::ContentLoader;
use lua2048::media::{Color, ColorRole};
use lua2048::settings::{BoolSetting, Command, Overrides, Theme, generate_config_schema, generate_theme_schema};
use serde_json::Value;

use crate::support::*;

const RED_HEX: &str = "ff0000";
const NAVY_HEX: &str = "000080";

const CANONICAL_CONFIG: &str = "mods = ['gravity']
size = '5x5'
theme = 'dark'
[options.gravity]
direction = 'up'
[window]
presenter = 'gpu'
[colors]
board = 'darkred'
[tiles]
2 = { fill = '#aabbcc' }
[keys]
undo = ['ctrl+z']
up_left = ['f2']
";

/// Loads `config`, which must be valid, and formats every setting that it determines, without source locations.
fn snapshot_settings(config: impl AsRef<[u8]>) -> String {
    let directory = TestDirectory::new();
    directory.write("config.toml", config);
    let (settings, errors) = directory.load_settings();
    assert_eq!(errors, [""; 0]);
    let overrides = Overrides::default();
    let stack = settings.load_mod_stack(&ContentLoader::new(&directory.path("")), &overrides).unwrap();
    let mods: Vec<_> = stack.mods.iter().map(|source| &source.name).collect();
    let options: Vec<_> =
        stack.option_overrides.iter().map(|option| (&option.mod_name, &option.key, &option.value)).collect();
    let theme = Theme { locations: Default::default(), ..Theme::clone(&settings.light_theme) };
    let volume = settings.volume(&overrides);
    let bool_settings = [BoolSetting::Sound, BoolSetting::ReduceMotion, BoolSetting::MovesAndTime]
        .map(|setting| settings.is_enabled(setting, &overrides));
    format!(
        "{mods:?} {options:?} {:?} {:?} {:?} {theme:?} {volume} {bool_settings:?}",
        stack.size, settings.window, settings.keymap
    )
}

/// Returns the bundled config with its commented-out keys enabled.
fn read_uncommented_config() -> String {
    let is_key = |line: &&str| line.split_once(" = ").is_some_and(|(key, _)| !key.contains(' '));
    let config = read_project_file("config.toml");
    config.lines().map(|line| line.strip_prefix("# ").filter(is_key).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

fn create_with_config(config: &str) -> TestDirectory {
    TestDirectory::with_files(&[("config.toml", config)])
}

fn get_key_labels(config: &str, command: Command) -> Vec<String> {
    let (settings, _) = create_with_config(config).load_settings();
    settings.keymap.get_command_keys(command).iter().map(|chord| chord.to_string()).collect()
}

fn capture_stdout(command: &mut std::process::Command) -> String {
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

#[test]
fn bundled_config_has_the_default_values() {
    assert_eq!(snapshot_settings(read_project_file("config.toml")), snapshot_settings(""));
}

#[test]
fn commented_keys_of_the_bundled_config_have_the_default_values() {
    assert_eq!(snapshot_settings(read_uncommented_config()), snapshot_settings(""));
}

#[test]
fn bundled_config_lists_every_key() {
    let schema: Value = generate_config_schema().parse().unwrap();
    let config: toml::Table = read_uncommented_config().parse().unwrap();
    let get_table = |name: &str| config[name].as_table().unwrap();
    for (table, table_schema) in [
        (&config, &schema),
        (get_table("window"), &schema["definitions"]["WindowConfig"]),
        (get_table("animation"), &schema["definitions"]["AnimationTable"]),
        (get_table("colors"), &schema["properties"]["colors"]),
        (get_table("keys"), &schema["properties"]["keys"]),
    ] {
        let expected_keys = BTreeSet::from_iter(table_schema["properties"].as_object().unwrap().keys());
        assert_eq!(BTreeSet::from_iter(table.keys()), expected_keys);
    }
}

#[test]
fn committed_schemas_match_the_types() {
    for (path, expected) in
        [("schema/config.json", generate_config_schema()), ("schema/theme.json", generate_theme_schema())]
    {
        let is_current = read_project_file(path).replace("\r\n", "\n") == expected;
        assert!(is_current, "{path} is out of date: delete schema/, and run `cargo run -- init --home .`");
    }
}

#[test]
fn encoding_does_not_affect_the_settings() {
    let text = format!("\u{feff}{CANONICAL_CONFIG}");
    let expected = snapshot_settings(CANONICAL_CONFIG);
    for (encoding, bytes) in [
        ("UTF-8 with a byte order mark", text.as_bytes().to_vec()),
        ("UTF-16BE", text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("UTF-16LE", text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ] {
        assert_eq!(snapshot_settings(bytes), expected, "{encoding}");
    }
}

#[test]
fn alternative_spelling_does_not_affect_the_settings() {
    let expected = snapshot_settings(CANONICAL_CONFIG);
    for (canonical, alternative) in [
        ("\n", "\r\n"),
        ("'5x5'", "'5X5'"),
        ("'5x5'", "'5 × 5'"),
        ("'5x5'", "5"),
        ("'5x5'", "'5'"),
        ("['gravity']", "'Gravity'"),
        ("'dark'", "'Dark'"),
        ("'darkred'", "' DarkRed'"),
        ("{ fill = '#aabbcc' }", "'#ABC'"),
        ("fill", "Fill"),
        ("['ctrl+z']", "'Ctrl + Z'"),
        ("'gpu'", "'GPU'"),
        ("[colors]\nboard", "[Colors]\nBoard"),
        ("options.gravity]\ndirection", "options.Gravity]\nDirection"),
        ("up_left", "up-left"),
    ] {
        assert!(CANONICAL_CONFIG.contains(canonical), "{canonical:?}");
        assert_eq!(snapshot_settings(CANONICAL_CONFIG.replace(canonical, alternative)), expected, "{alternative:?}");
    }
}

#[test]
fn config_error_is_explained() {
    for (config, expected_message) in [
        ("\nthem = 'dark'", "config.toml:2: unknown key `them`; did you mean `theme`?"),
        ("theme = 'drak'", "config.toml:1: unknown theme `drak`; did you mean `dark`?"),
        ("mods = [\n'hex',\n'gravty']", "config.toml:3: unknown mod `gravty`; did you mean `gravity`?"),
        ("[options.gravty]\ndirection = 'up'", "config.toml:1: unknown mod `gravty`; did you mean `gravity`?"),
        (
            "mods = 'hex'\n[options.hex]\nradus = 1",
            "config.toml:3: for the mod `hex`: unknown option `radus`; did you mean `radius`?",
        ),
        (
            "mods = 'hex'\n[options.hex]\nradius = 2.5",
            "config.toml:3: `hex.radius` cannot be 2.5; expected a whole number from 1 to 4",
        ),
        ("[keys]\ntheme = 'dark'", "config.toml:2: `theme` belongs at the top of the file"),
        ("slide_ms = 0", "config.toml:1: `slide_ms` belongs under [animation]"),
        ("[colours]", "config.toml:1: unknown key `colours`; did you mean `colors`?"),
        ("[colors]\nbackgroud = 'red'", "config.toml:2: unknown key `backgroud`; did you mean `background`?"),
        (
            "[palette]\ninky = '#123'\n[colors]\ntext = 'inkyy'",
            "config.toml:4: unknown color `inkyy`; did you mean `inky`?",
        ),
        ("[colors]\ntext = '#12345'", "config.toml:2: `#12345` is not a color"),
        ("[colors]\ntext = #123456", "config.toml:2: a color needs quotes"),
        ("theme = dark", "a string needs quotes: \"dark\""),
        ("theme\u{a0}= 'dark'", "no-break space"),
        ("[palette]\nradius = 10", "`radius` belongs at the top of the file"),
        ("[tiles]\nramp = ['red']", "`ramp` belongs at the top of the file"),
        ("images = \"C:\\Users\\me\"", "write / for each"),
        ("ramp = ['rde']", "did you mean `red`?"),
        ("mods = 'neon'", "unknown mod `neon`; that is a theme"),
        ("gap = '9'", "expected a number"),
        ("theme = “dark”", "straight quotes"),
        ("[tiles]\n2 = { fil = 'red' }", "config.toml:2: unknown key `fil`; did you mean `fill`?"),
        ("ramp = [\n'red',\n'blu']", "config.toml:3: unknown color `blu`; did you mean `blue`?"),
        ("size = 100000", "config.toml:1: `size`: a size of 100000x100000 exceeds the limit"),
        ("gap = -1", "config.toml:1: `gap` is -1; expected a number from 0 to 50"),
        ("[animation]\nslide_ms = 'fast'", "config.toml:2: `slide_ms`: invalid type"),
        ("[window]\npresenter = 'sofware'", "did you mean `software`?"),
        ("[keys]\nudno = 'x'", "config.toml:2: unknown key `udno`; did you mean `undo`?"),
        (
            "[keys]\nundo = 'x'\nhelp = ['f2', 'X']",
            "config.toml:3: the key `X` is bound twice: to `keys.undo` and to `keys.help`",
        ),
        ("font = 'No Such Family'", "config.toml:1: unknown font"),
        ("theme = 'a'", "b.toml:1: themes inherit in a loop: a -> b -> a"),
    ] {
        let directory = TestDirectory::with_files(&[
            ("config.toml", config),
            ("themes/a.toml", "inherits = 'b'"),
            ("themes/b.toml", "inherits = 'a'"),
        ]);
        assert_contains_all(directory.open_app().error_text(), &[expected_message]);
        assert_contains_all(directory.run(&["pipe"]).stderr, &[expected_message]);
        assert_eq!(directory.run(&["screenshot", "out.png"]).exit_code, 1, "{config}");
    }
}

#[test]
fn unknown_value_is_not_reported_as_an_unknown_key() {
    let (_, errors) = create_with_config("tile_weight = 'blod'").load_settings();
    assert_contains_all(&errors[0], &["`tile_weight`: unknown weight `blod`; did you mean `bold`?"]);
}

#[test]
fn invalid_keys_do_not_affect_valid_keys_at_launch() {
    let directory =
        create_with_config("size = 5\nmdos = 1\n[colors]\nbackground = 'navy'\nboard = 'rde'\nbord = 'red'");
    let mut app = directory.open_app();
    assert_eq!(app.app.errors().len(), 3);
    assert_eq!(app.position().cells.cell_count(), 5 * 5);
    assert_eq!(app.get_background_hex(), NAVY_HEX);
}

#[test]
fn configured_key_replaces_the_default_keys_of_its_command() {
    assert_eq!(get_key_labels("[keys]\nundo = 'r'", Command::Undo), ["R"]);
}

#[test]
fn configured_key_is_removed_from_the_defaults_of_other_commands() {
    assert_eq!(get_key_labels("[keys]\nundo = 'r'", Command::NewGame), ["N"]);
}

#[test]
fn empty_key_list_unbinds_a_command() {
    assert_eq!(get_key_labels("[keys]\nhelp = []", Command::Help), [""; 0]);
}

#[test]
fn color_names_are_resolved_after_layers_are_merged() {
    const RED: Color = Color([255, 0, 0, 255]);
    const BUNDLED_DARK_BOARD: Color = Color([0x2c, 0x2a, 0x27, 255]);
    let directory = TestDirectory::with_files(&[
        ("config.toml", "theme = 'dark'\n[palette]\nred = 'red'\nmain = 'red'"),
        ("themes/dark.toml", "inherits = 'dark'\n[palette]\nmain = 'blue'\n[colors]\nbackground = 'main'"),
    ]);
    let theme = directory.load_theme();
    assert_eq!(theme[ColorRole::Background], RED);
    assert_eq!(theme[ColorRole::AccentText], RED);
    assert_eq!(theme[ColorRole::Board], BUNDLED_DARK_BOARD);
}

#[test]
fn home_flag_overrides_the_environment_variable() {
    let directory = create_with_config("");
    assert_contains_all(capture_stdout(&mut directory.command(&["list", "--home", "flag"])), &["flag  (config.toml"]);
}

#[test]
fn current_directory_with_a_config_is_the_config_directory() {
    let directory = TestDirectory::with_files(&[("config.toml", ""), ("mods/x.lua", "return {}")]);
    let stdout =
        capture_stdout(directory.command(&["list"]).env_remove("LUA2048_HOME").current_dir(directory.path("")));
    assert_contains_all(stdout, &["home  (config.toml"]);
}

#[test]
fn config_directory_defaults_to_that_of_the_platform() {
    let directory = create_with_config("");
    let stdout = capture_stdout(directory.command(&["list"]).env_remove("LUA2048_HOME"));
    assert_contains_all(stdout, &["lua2048  (config.toml"]);
}

#[test]
fn tilde_expands_in_every_path() {
    let directory = TestDirectory::with_files(&[
        ("me/game/config.toml", "mods = '~/mine.lua'\ntheme = '~/child.toml'"),
        ("me/mine.lua", "return {}"),
        ("me/child.toml", "inherits = '~/parent.toml'"),
        ("me/parent.toml", ""),
    ]);
    let mut command = directory.command(&["screenshot", "~/out.png", "--home=~/game"]);
    let output = command.env("HOME", directory.path("me")).env("USERPROFILE", directory.path("me")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(directory.path("me/out.png").exists());
}

#[test]
fn dropped_mod_with_an_uppercase_extension_is_loaded() {
    let directory = TestDirectory::new();
    let mut app = directory.open_app();
    app.send(Event::FileDropped(directory.write("LOUD.LUA", "return { name = 'Loud' }")));
    assert_eq!(app.mods().title(), "Loud");
}

#[test]
fn dropped_theme_with_an_uppercase_extension_is_loaded() {
    let directory = TestDirectory::new();
    let mut app = directory.open_app();
    app.send(Event::FileDropped(directory.write("RED.TOML", "colors.background = 'red'")));
    assert_eq!(app.get_pixel_hex(1, 1), RED_HEX);
}
