//! Argument errors, standard streams, and the commands that have no test file of their own.

use std::io::Write;
use std::process::Stdio;

use crate::support::*;

#[test]
fn an_invalid_argument_fails_with_its_cause() {
    let home = TestDirectory::new();
    home.write("mods/huge.lua", "-".repeat(2 << 20));
    for (args, expected_message) in [
        ("--mod fibonaci", "did you mean `fibonacci`"),
        ("--theme drak", "did you mean `dark`"),
        ("--mod hex --size 5", "rectangular"),
        ("--mod hex --set hex.radius=0", "from 1 to 4"),
        ("--board 2", "needs 4 rows"),
        ("--mod huge", "past the limit of 1 MB"),
        ("--mod hex pipe", "go after the command"),
        ("pipe --mod missing.lua", "missing.lua: cannot read"),
        ("pipe --size 0", "no cells"),
        ("pipe --size 100000", "exceeds the limit of 1024 cells"),
        ("pipe --set radius=1", "MOD.OPTION=VALUE"),
        ("screenshot out.png --scale 5000", "--scale 5000"),
        ("screenshot out.png --scale nan", "--scale NaN"),
        ("screenshot no/such/directory.png", "cannot write"),
        ("simulate --games 0", "--games"),
        ("simulate --think-ms=-1", "--think-ms"),
        ("replay home", "not a file"),
    ] {
        let output = home.run(&args.split(' ').collect::<Vec<_>>());
        assert_ne!(output.exit_code, 0, "{args}");
        assert_contains_all(output.stderr, &[expected_message]);
    }
}

#[test]
fn pipe_rejects_an_oversized_line() {
    assert_contains_all(
        TestDirectory::new().run_with_stdin(&["pipe"], "x".repeat(3 << 20)).stderr,
        &["line of input is past the limit"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_missing_display_suggests_headless_commands() {
    let output = TestDirectory::new().run(&[]);
    assert_eq!(output.exit_code, 1);
    assert!(!output.stderr.contains(".rs"), "{}", output.stderr);
    assert_contains_all(output.stderr, &["cannot open a window", "lua2048 pipe", "lua2048 screenshot"]);
}

#[test]
fn a_closed_stdout_is_not_an_error() {
    for args in [&["pipe"][..], &["list"], &["completions", "bash"], &["simulate", "--games", "1"]] {
        let home = TestDirectory::new();
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut child = home.command(args).stdin(Stdio::piped()).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(b"show\n");
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.stderr, b"", "{args:?}");
        assert_eq!(output.status.code(), Some(0), "{args:?}");
    }
}

#[test]
fn pipe_accepts_a_script_saved_on_windows() {
    let home = TestDirectory::new();
    let run_script = |script: &str| home.run_with_stdin(&["pipe", "--seed", "1"], script).stdout;
    assert_eq!(run_script("\u{feff}move left\r\n  MOVE   up \r\nshow"), run_script("move left\nmove up\nshow\n"));
}

#[test]
fn pipe_does_not_create_the_data_directory() {
    let home = TestDirectory::new();
    assert_eq!(home.run_with_stdin(&["pipe", "--seed", "1"], "move left\nmove up\n").exit_code, 0);
    assert!(!home.data_directory().exists());
}

#[test]
fn control_characters_from_a_mod_are_escaped() {
    let code = "local bad = '\\27]0;x\\7\\u{9b}' print(bad) return { name = bad, description = bad, spawn = function() return bad end, -- \u{1b}[2J
        examples = { bad }, tick = function() error(bad) end }";
    let home = TestDirectory::with_files(&[("mods/test.lua", code)]);
    for args in [
        "list",
        "check test",
        "pipe --mod test",
        "simulate --mod test --games 1 --max-moves 1",
        "simulate --mod test --games 1 --max-moves 1 --json",
    ] {
        let output = home.run_with_stdin(&args.split(' ').collect::<Vec<_>>(), "tick\n");
        let text = output.stdout + &output.stderr;
        assert!(text.contains("]0;x"), "{args}: {text:?}");
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{args}: {text:?}");
    }
}

const WINDOW_CONFIG: (&str, &str) = ("config.toml", "[window]\nwidth = 400\nheight = 600");
const SCREENSHOT_ROW: &str = "2 . . 4096";

fn take_screenshot(home: &TestDirectory, scale: &str) -> tiny_skia::Pixmap {
    let board = pad_board(SCREENSHOT_ROW);
    let output = home.run(&["screenshot", "out.png", "--seed", "1", "--board", &board, "--scale", scale]);
    assert_eq!(output.exit_code, 0, "{}", output.stderr);
    tiny_skia::Pixmap::load_png(home.path("../out.png")).unwrap()
}

#[test]
fn a_screenshot_equals_the_window_frame() {
    let home = TestDirectory::with_files(&[WINDOW_CONFIG]);
    assert_eq!(
        take_screenshot(&home, "1").data(),
        home.open_with_board(SCREENSHOT_ROW).resize([400, 600]).app.draw().0.pixels().as_flattened()
    );
}

#[test]
fn scale_multiplies_the_screenshot_size() {
    let home = TestDirectory::with_files(&[WINDOW_CONFIG]);
    assert_eq!(take_screenshot(&home, "2.5").width(), 1000);
    assert_eq!(take_screenshot(&home, "0.01").height(), 6);
}

#[test]
fn help_describes_the_usage() {
    assert_contains_all(TestDirectory::new().run(&["--help"]).stdout, &["Examples:", "--mod", "simulate"]);
}

#[test]
fn version_prints_the_package_version() {
    assert_contains_all(TestDirectory::new().run(&["--version"]).stdout, &[env!("CARGO_PKG_VERSION")]);
}

#[test]
fn completions_include_subcommand_flags() {
    assert_contains_all(TestDirectory::new().run(&["completions", "zsh"]).stdout, &["--think-ms"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_launcher_quotes_the_absolute_program_path() {
    let home = TestDirectory::new();
    let program = home.write("a \"$b\" 100%/lua2048", "");
    std::fs::copy(BINARY_PATH, &program).unwrap();
    // Execution fails with ETXTBSY while a process that another test has forked still has the copy open.
    wait_until("the copy of the program runs", || {
        let mut command = std::process::Command::new(&program);
        command
            .arg("launcher")
            .env("XDG_DATA_HOME", home.path("share"))
            .output()
            .is_ok_and(|output| output.status.success())
    });
    assert_contains_all(
        home.read("share/applications/lua2048.desktop"),
        &[r#"/a \\"\\$b\\" 100%%/lua2048""#, "Exec=\"/"],
    );
    assert_contains_all(home.read("share/icons/hicolor/scalable/apps/lua2048.svg"), &["<svg"]);
}
