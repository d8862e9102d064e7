//! A private X server that runs the game, and compares its frame buffer with a headless reference app.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};

use lua2048::model::LaunchOptions;

use crate::support::*;

const SCREEN_WIDTH: usize = 1200;
const SCREEN_HEIGHT: usize = 1600;
/// Xvfb stores blue, green, red and a padding byte.
const BYTES_PER_PIXEL: usize = 4;
/// The bottom rows contain only background and, under weston, the tip of the cursor.
const IGNORED_ROW_COUNT: usize = 8;

/// Kills the process when it is dropped.
pub struct ProcessGuard(pub Child);

impl Drop for ProcessGuard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Spawns `command` with piped standard input, and waits for its first line of output.
pub fn spawn_and_read_line(command: &mut Command) -> (ProcessGuard, String) {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut process = ProcessGuard(child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")));
    let line = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (process, line)
}

pub struct TestDisplay {
    game: Option<ProcessGuard>,
    /// The value of `DISPLAY`.
    pub name: String,
    window_id: String,
    pub home: TestDirectory,
    pub server: ProcessGuard,
    pub game_environment: Vec<(&'static str, String)>,
}

impl TestDisplay {
    pub fn new() -> Self {
        // The play time is hidden, because the reference app has a simulated clock.
        let home = TestDirectory::with_files(&[("config.toml", "moves_and_time = false")]);
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor"]).stderr(Stdio::null());
        xvfb.args(["-screen", "0", &format!("{SCREEN_WIDTH}x{SCREEN_HEIGHT}x24"), "-fbdir"]).arg(home.path(""));
        let (server, number) = spawn_and_read_line(&mut xvfb);
        let name = format!(":{number}");
        Self { game: None, name, window_id: String::new(), home, server, game_environment: Vec::new() }
    }

    /// Starts the game with seed 1 and `args`, and returns a reference app in the same state.
    pub fn start_seeded_game(&mut self, args: &[&str]) -> TestApp {
        self.start_game(&[&["--seed", "1"], args].concat());
        self.create_reference_app(1)
    }

    pub fn start_game(&mut self, args: &[&str]) {
        self.start_game_with_scale(args, 1);
    }

    /// Kills the previous game process, if there is one.
    pub fn start_game_with_scale(&mut self, args: &[&str], scale_factor: u32) {
        self.game = None;
        wait_until("the previous window closes", || self.run_command("xdotool", "search --class lua2048").is_empty());
        let mut game = self.home.command(args);
        game.stderr(File::create(self.home.path("stderr")).unwrap());
        game.env("XDG_RUNTIME_DIR", self.home.path("")).envs(self.game_environment.clone());
        game.env("DISPLAY", &self.name).env("WINIT_X11_SCALE_FACTOR", scale_factor.to_string());
        self.game = Some(ProcessGuard(game.spawn().unwrap()));
        wait_until("the window is visible", || {
            self.window_id = self.run_command("xdotool", "search --onlyvisible --class lua2048");
            !self.window_id.is_empty()
        });
        self.focus_window();
    }

    /// Returns after the game has handled the focus event, because it ignores keys that are down at that time.
    pub fn focus_window(&self) {
        let is_corner_drawn = || self.read_frame_buffer()[..3] != [0; 3];
        self.run_xdotool(&format!("windowmove WINDOW 0 0 mousemove {} {}", SCREEN_WIDTH - 1, SCREEN_HEIGHT - 1));
        wait_until("the first frame is drawn", is_corner_drawn);
        // Moving the corner off the screen discards it, and its expose event is queued after the focus event.
        self.run_xdotool("windowmove -- WINDOW -100 -100 windowfocus --sync WINDOW windowmove --sync WINDOW 0 0");
        wait_until("the corner is redrawn", is_corner_drawn);
    }

    pub fn send_signal(&self, signal: &str) {
        self.run_command("kill", &format!("-{signal} {}", self.game.as_ref().unwrap().0.id()));
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        let game = &mut self.game.as_mut().unwrap().0;
        wait_until("the game exits", || game.try_wait().unwrap().is_some());
        game.wait().unwrap()
    }

    /// Returns `WIDTHxHEIGHT`.
    pub fn get_window_size(&self) -> String {
        let geometry = self.run_command("xdotool", &format!("getwindowgeometry {}", self.window_id));
        geometry.rsplit(' ').next().unwrap().to_owned()
    }

    /// Runs an X client on this display, and returns its trimmed output.
    pub fn run_command(&self, program: &str, args: &str) -> String {
        let output = Command::new(program).args(args.split(' ')).env("DISPLAY", &self.name).output().expect(program);
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// `WINDOW` in `args` is replaced by the ID of the game's window.
    pub fn run_xdotool(&self, args: &str) {
        self.run_command("xdotool", &args.replace("WINDOW", &self.window_id));
    }

    /// Waits until the screen matches the frame that `reference` draws after its animations end.
    #[track_caller]
    pub fn assert_frame_matches(&self, reference: &mut TestApp) {
        reference.advance_ms(5000);
        let [width, height] = reference.size.map(|length| length as usize);
        let expected = reference.app.draw().0;
        let is_same_color =
            |(bgr, rgb): (&[u8], &[u8; 4])| (0..3).all(|channel| bgr[2 - channel].abs_diff(rgb[channel]) <= 1);
        wait_until("the screen matches the reference frame", || {
            self.read_frame_buffer()
                .chunks(SCREEN_WIDTH * BYTES_PER_PIXEL)
                .take(height - IGNORED_ROW_COUNT)
                .zip(expected.pixels().chunks(width))
                .all(|(actual, expected)| actual.chunks(BYTES_PER_PIXEL).zip(expected).all(is_same_color))
        });
    }

    /// Creates a headless app with the same config and no saved games.
    pub fn create_reference_app(&self, seed: u64) -> TestApp {
        TestApp::new(LaunchOptions {
            config_directory: self.home.path(""),
            seed: Some(seed),
            ..LaunchOptions::default()
        })
    }

    fn read_frame_buffer(&self) -> Vec<u8> {
        let mut xwd = fs::read(self.home.path("Xvfb_screen0")).unwrap();
        xwd.split_off(xwd.len() - SCREEN_WIDTH * SCREEN_HEIGHT * BYTES_PER_PIXEL)
    }
}
