//! The errors that `check` finds in mods and in the config.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::*;

#[test]
fn each_error_is_reported_with_its_source_line() {
    for (line, expected_message) in [
        ("merge = = 1,", "Expected"),
        ("pallete = print,", "did you mean `palette`"),
        ("lose = function(game) return game.moves < 0 and game:hsa(2) end,", "did you mean `has`"),
        ("lose = function(game) return game.moves < 0 and game.has(2) end,", "write `game:has(...)`"),
        ("lose = function(game) return game.moves < 0 and game.scoer > 1 end,", "did you mean `score`"),
        ("lose = function(game) return game.moves < 0 and base.lost(game) end,", "did you mean `lose`"),
        ("start = function(game) game.state.n = 0 end,", "no game can be played"),
        ("after_move = function(game) game:set(1, 1, 2) end,", "`game:cell(x, y)`"),
        ("lose = function(game) return game.moves < 0 and os.time() > 0 end,", "no clock"),
        ("fixed = function(tile) return tile == { ice = 1 } end,", "never `==`"),
        ("merge = function(a, b) return a == b end,", "`merge` returned true"),
        ("palette = function(tile) return { fill = tile == 64 and 'purpel' or 'red' } end,", "did you mean `purple`"),
        (
            "palette = function(tile) return tile == 1e9 and { image = 'x.png' } or {} end,",
            "cannot use the image `x.png`",
        ),
        ("hud = function() return { label = 'x', text = 'y' } end,", "`hud` returned a table; expected a list"),
        ("examples = { '2 2 2 -> 2 4 . +4' },", "the actual result is `4 2 . +4`"),
        ("examples = { '2 2 => 4 .' },", "the example"),
        ("tick = function(game) game:set(0, 2) end,", "no cell 0"),
        ("click = function(game, cell) game:set(cell, game:get(cell) * 2) end,", "arithmetic"),
        ("actions = { { name = 'x', run = function(game) game.state.f = print end } },", "game.state.f"),
        ("after_move = function(game) count = count + 1 game.score = count end,", "Move `count` into `game.state`"),
        (
            "start = function(game) count = 0 base.start(game) end, spawn = function() count = count + 1 return count % 3 == 0 and 4 or 2 end,",
            "outside `game.state`",
        ),
        ("modifier = true, after_spawn = function() end,", "never calls it; add `base.after_spawn(game, move)`"),
    ] {
        let output =
            TestDirectory::with_files(&[("mods/test.lua", &format!("local count = 0\nreturn {{\n  {line}\n}}"))])
                .run(&["check", "test"]);
        assert_eq!(output.exit_code, 1, "{line}");
        assert_contains_all(output.stderr, &["test.lua:3:", expected_message, &format!("3 |   {}", &line[..9])]);
    }
}

#[test]
fn a_valid_mod_has_no_false_positives() {
    let code = "local cache, base_points = {}, 1 -- game.has(2), game:nothing()
        local function double(n) cache[n] = cache[n] or 2 * n return cache[n] end
        return { description = 'game:over', examples = { '2 # 2 2 -> 2 # 4 .' },
          merge = function(a, b) if a == b then return double(a), base_points end end,
          after_move = function(game) game.state.last = { game.has(game, 2), game:max() } end,
          start = function(game) game:place(2) end }";
    let output = TestDirectory::with_files(&[("mods/test.lua", code)]).run(&["check", "isotopic", "test"]);
    assert_eq!(output.stderr, "");
    assert_eq!(output.exit_code, 0);
}

#[test]
fn a_missing_base_call_is_an_error_only_in_a_stack() {
    let home = TestDirectory::with_files(&[("mods/test.lua", "return { after_move = function() end }")]);
    assert_eq!(home.run(&["check", "test"]).exit_code, 0);
    assert_contains_all(home.run(&["check", "isotopic", "test"]).stderr, &["`after_move` replaces that of `isotopic`"]);
}

#[test]
fn an_error_in_a_lower_mod_names_the_caller() {
    let home = TestDirectory::with_files(&[("mods/test.lua", "return { spawn = function() return base.spawn() end }")]);
    assert_contains_all(home.run(&["check", "threes", "test"]).stderr, &["threes.lua:", "called from", "test.lua:1"]);
}

/// Neither the theme nor the mod is selected.
const INVALID_UNUSED_SETTINGS: [(&str, &str); 2] =
    [("themes/unused.toml", "gpa = 1"), ("config.toml", "[options.hex]\nradius = 9")];

#[test]
fn named_settings_files_are_checked() {
    let home = TestDirectory::with_files(&INVALID_UNUSED_SETTINGS);
    assert_contains_all(home.run(&["check", "unused", "config.toml"]).stdout, &["2 problems."]);
}

#[test]
fn unused_settings_are_checked_by_default() {
    let home = TestDirectory::with_files(&INVALID_UNUSED_SETTINGS);
    // Games that end after four moves make the check of every bundled mod fast.
    home.write(
        "mods/classic.lua",
        read_project_file("mods/classic.lua")
            .replace("  board =", "  lose = function(game) return game.moves > 3 end,\n  board ="),
    );
    assert_contains_all(
        home.run(&["check"]).stderr,
        &["unused.toml:1", "did you mean `gap`", "config.toml:2", "cannot be 9"],
    );
}

#[test]
fn an_error_that_two_checks_find_is_reported_once() {
    for line in [
        "lose = function(game) return game:hsa(2) end",
        "after_move = function(game) game:set(1, 1, 2) end",
        "lose = function(game) return os.time() > 0 end",
    ] {
        let home = TestDirectory::with_files(&[("mods/test.lua", &format!("return {{ {line} }}"))]);
        assert_contains_all(home.run(&["check", "test"]).stdout, &["1 problem."]);
    }
}

#[test]
fn a_runtime_error_is_saved_as_a_replay_that_reproduces_it() {
    let home = TestDirectory::with_files(&[(
        "mods/test.lua",
        "return { merge = function(a, b)\n  if a == b then return a < 64 and a + b or a.x end end }",
    )]);
    for command in [&["check", "test"][..], &["simulate", "--mod", "test", "--player", "search"]] {
        let output = home.run(command);
        assert_eq!(output.exit_code, 1);
        let replay = output.stderr.split(" replay ").nth(1).unwrap().lines().next().unwrap();
        let path = shlex::split(replay).unwrap().remove(0);
        assert_contains_all(home.run(&["replay", &path, "--verify"]).stderr, &["test.lua:2: attempt to index number"]);
    }
}

#[test]
fn watch_checks_again_after_a_save() {
    let home = TestDirectory::with_files(&[("mods/test.lua", "return {")]);
    let mut child =
        home.command(&["check", "test", "--watch"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut summary_lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.contains("problem"));
    assert_eq!(summary_lines.next().unwrap(), "1 problem.");
    home.write("mods/test.lua", "return {}");
    assert_eq!(summary_lines.next().unwrap(), "No problems.");
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn an_action_that_overrides_a_default_key_is_a_note() {
    let code = "return { actions = { { name = 'dig', key = 'd', run = function() end } } }";
    let output = TestDirectory::with_files(&[("mods/test.lua", code)]).run(&["check", "test"]);
    assert_contains_all(output.stdout, &["`dig` takes D from Right"]);
    assert_eq!(output.exit_code, 0);
}
