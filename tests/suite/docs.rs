//! The docs and the editor types agree with the code.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use lua2048::script::{CLASS_FIELDS, GAME_FIELDS, list_mod_fields};
use regex_lite::Regex;

use crate::support::*;

pub fn list_files(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let list_matches = |path: PathBuf| {
        if path.is_dir() {
            list_files(&path, extension)
        } else {
            Vec::from_iter(path.extension().is_some_and(|other| other == extension).then_some(path))
        }
    };
    paths.flat_map(list_matches).collect()
}

fn read_pages() -> Vec<(PathBuf, String)> {
    let paths = list_files(&Path::new(PROJECT_ROOT).join("docs"), "md")
        .into_iter()
        .chain([Path::new(PROJECT_ROOT).join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap().replace("\r\n", "\n"))).collect()
}

/// Returns the first capture group of each match of `pattern` in `text`.
pub fn find_captures(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|captures| captures[1].to_owned()).collect()
}

fn read_samples(language: &str) -> Vec<String> {
    read_pages().iter().flat_map(|(_, text)| find_captures(&format!("(?s)```{language}\n(.*?)```"), text)).collect()
}

fn to_set(names: impl IntoIterator<Item = impl ToString>) -> BTreeSet<String> {
    names.into_iter().map(|name| name.to_string()).collect()
}

#[test]
fn every_lua_sample_is_a_mod_that_passes_check() {
    let samples = read_samples("lua");
    assert!(samples.len() > 10);
    for sample in samples {
        let output = TestDirectory::with_files(&[("mods/sample.lua", &sample)]).run(&["check", "sample"]);
        assert_eq!(output.stderr, "", "{sample}");
        assert_eq!(output.exit_code, 0, "{sample}");
    }
}

#[test]
fn every_toml_sample_is_accepted() {
    for sample in read_samples("toml") {
        let directory = TestDirectory::new();
        let output = if sample.starts_with("format") {
            directory.run(&["replay", "--verify", directory.write("x.replay", &sample).to_str().unwrap()])
        } else if sample.starts_with("inherits") {
            directory.run(&["screenshot", "out.png", "--theme", directory.write("x.toml", &sample).to_str().unwrap()])
        } else {
            directory.write("config.toml", &sample);
            directory.run(&["screenshot", "out.png"])
        };
        assert_eq!(output.exit_code, 0, "{sample}{}", output.stderr);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_python_sample_plays_a_whole_game() {
    let (directory, bot) =
        (TestDirectory::new(), read_samples("python").remove(0).replace("\"lua2048\"", &format!("{BINARY_PATH:?}")));
    let output = std::process::Command::new("python3")
        .args(["-c", &bot])
        .env("LUA2048_HOME", directory.path(""))
        .output()
        .unwrap();
    let score: u32 = String::from_utf8(output.stdout).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(score > 1000, "{score}");
}

#[test]
fn the_documented_interface_is_that_of_the_host() {
    let (types, reference) = (
        read_project_file("types/lua2048.lua").replace("\r\n", "\n"),
        ["docs/mod-api.md", "docs/hooks.md", "docs/games.md"].map(read_project_file).concat(),
    );
    let list_documented_fields = |class: &str| {
        find_captures(
            r"---@field (\w+)",
            find_captures(&format!(r"(?s)---@class (?:\(exact\) )?{class}\n(.*?)\n\n"), &types).first().unwrap(),
        )
    };
    let methods = to_set(lua2048::script::list_method_names());
    let list_lua_keys = |table: &str| {
        let code = format!(
            "return {{ after_move = function(game, move) for key in pairs({table}) do game.state[key] = true end end }}"
        );
        to_set(PipeProcess::with_mod(&code).run_on_board("2 2 . .", "move left")["state"].as_object().unwrap().keys())
    };
    let classes = [
        ("Mod", to_set(list_mod_fields())),
        ("Game", to_set(GAME_FIELDS)),
        ("Base", list_lua_keys("base")),
        ("Move", list_lua_keys("move")),
        ("Merge", list_lua_keys("move.merges[1]")),
    ];
    let in_code = find_captures("`([^`\n]+)`", &reference).into_iter().collect::<Vec<_>>().join(" ");
    let mentioned = find_captures(r"(\w+)", &in_code);
    for (class, actual) in classes.into_iter().chain(CLASS_FIELDS.map(|(class, fields)| (class, to_set(fields)))) {
        assert_eq!(list_documented_fields(class), actual, "{class}");
        assert_eq!(actual.difference(&mentioned).next(), None, "{class}");
    }
    assert_eq!(find_captures(r"function game:(\w+)", &types), methods);
    assert_eq!(find_captures(r"game:(\w+)", &reference), methods);
}

#[test]
fn every_config_key_is_documented() {
    let schema = lua2048::settings::generate_config_schema();
    let keys = find_captures(r#"(?m)^ {4}(?: {4})?"([a-z_]+)": \{"#, &schema);
    let mentioned =
        find_captures(r"`\[?(\w+)", &(read_project_file("docs/config.md") + &read_project_file("docs/themes.md")));
    assert!(keys.len() > 80);
    assert_eq!(keys.difference(&mentioned).find(|key| !["light", "dark", "properties"].contains(&key.as_str())), None);
}

#[test]
fn every_bundled_mod_is_documented() {
    assert_eq!(
        find_captures(r"(?m)^\| `([a-z0-9-]+)` \|", &read_project_file("docs/playing.md")),
        to_set(BUNDLED_GAMES.iter().chain(&BUNDLED_MODIFIERS))
    );
}

#[test]
fn every_command_is_documented() {
    let commands = find_captures(
        r"(?m)^  ([a-z]+)  ",
        TestDirectory::new().run(&["--help"]).stdout.split("Options:").next().unwrap(),
    );
    assert_eq!(
        commands.difference(&find_captures(r"`(\w+)", &read_project_file("docs/commands.md"))).collect::<Vec<_>>(),
        ["help"]
    );
}

#[test]
fn every_link_has_a_target() {
    for (page, text) in read_pages() {
        for link in find_captures(r#"(?:\]\(|src=")([^)":]+)[)"]"#, &text) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let headings = find_captures(r"(?m)^#+ (.*)", &fs::read_to_string(&target).unwrap_or_default());
            let has_anchor = anchor.is_empty()
                || headings.iter().any(|heading| heading.trim().to_lowercase().replace(' ', "-") == anchor);
            assert!(target.exists() && has_anchor, "{}: {link}", page.display());
        }
    }
}
