//! Audio output, recorded from a private PulseAudio server.

use std::fs::{self, File};
use std::io::BufRead;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::test_display::{ProcessGuard, TestDisplay};
use crate::support::*;

const SAMPLE_RATE: f32 = 48_000.0;
const TONE_HZ: f32 = 3000.0;
const SOCKET: &str = "pulse-socket";

/// Returns the peak amplitude at `frequency_hz` over all 50 ms windows of `samples`, from 0 to 1.
fn measure_amplitude(samples: &[f32], frequency_hz: f32) -> f32 {
    const WINDOW_LENGTH: usize = 2400;
    let measure_window = |window: &[f32]| {
        let correlate = |wave: fn(f32) -> f32| -> f32 {
            let get_phase = |index: usize| std::f32::consts::TAU * frequency_hz * index as f32 / SAMPLE_RATE;
            window.iter().enumerate().map(|(index, sample)| sample * wave(get_phase(index))).sum()
        };
        2.0 * correlate(f32::sin).hypot(correlate(f32::cos)) / WINDOW_LENGTH as f32
    };
    // The windows overlap, so that a short sound is detected at any offset.
    samples.windows(WINDOW_LENGTH).step_by(WINDOW_LENGTH / 5).map(measure_window).fold(0.0, f32::max)
}

/// A PulseAudio server in the test directory, with a recorder on its only sink. Dropping it kills both.
struct SoundServer {
    directory: PathBuf,
    processes: Vec<ProcessGuard>,
}

impl SoundServer {
    fn start(home: &TestDirectory) -> Self {
        let mut server = Self { directory: home.path(""), processes: Vec::new() };
        let protocol = format!("module-native-protocol-unix auth-anonymous=1 socket={}", home.path(SOCKET).display());
        let mut daemon = server.create_command("pulseaudio");
        daemon.args(["-n", "--exit-idle-time=-1", "--use-pid-file=no", "-L", "module-null-sink", "-L", &protocol]);
        server.processes.push(ProcessGuard(daemon.spawn().unwrap()));
        wait_until("a sound server", || server.create_command("pactl").arg("info").output().unwrap().status.success());
        let mut recorder = server.create_command("parec");
        recorder.args([
            "-d",
            "null.monitor",
            "--format=float32le",
            "--channels=1",
            "--rate=48000",
            "--latency-msec=20",
        ]);
        recorder.stdout(File::create(home.path("recording")).unwrap());
        server.processes.push(ProcessGuard(recorder.spawn().unwrap()));
        wait_until("a recording", || !server.read_samples().is_empty());
        server
    }

    fn create_command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("HOME", &self.directory).env("XDG_RUNTIME_DIR", &self.directory).stderr(Stdio::null());
        command.env("PULSE_SERVER", self.directory.join(SOCKET));
        command
    }

    fn count_streams(&self) -> usize {
        self.create_command("pactl").args(["list", "short", "sink-inputs"]).output().unwrap().stdout.lines().count()
    }

    fn read_samples(&self) -> Vec<f32> {
        let bytes = fs::read(self.directory.join("recording")).unwrap();
        bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
    }
}

/// Starts a game in which Up is a blocked move, whose sound is a sine wave at `TONE_HZ`.
fn start_game_with_tone(display: &mut TestDisplay, is_sound_on: bool) {
    display.home.write("config.toml", format!("sound = {is_sound_on}\nvolume = 100\nsounds.blocked = 'tone.wav'"));
    display.home.write("tone.wav", encode_sine_wav(TONE_HZ));
    display.game_environment.push(("PULSE_SERVER", format!("unix:{}", display.home.path(SOCKET).display())));
    display.start_game(&["--board", &pad_board("32 32 . ."), "--seed", "1"]);
}

/// Presses Up at intervals shorter than the idle timeout, so that the device is not closed and reopened.
fn play_until_tone_is_recorded(display: &TestDisplay, server: &SoundServer) {
    wait_until("the tone", || {
        display.run_xdotool("key Up sleep 0.3");
        measure_amplitude(server.read_samples().rchunks(24_000).next().unwrap(), TONE_HZ) > 0.4
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool, pulseaudio and pulseaudio-utils"]
fn muted_game_opens_no_stream() {
    let mut display = TestDisplay::new();
    let server = SoundServer::start(&display.home);
    start_game_with_tone(&mut display, false);
    display.run_xdotool("key Up sleep 0.5");
    assert_eq!(server.count_streams(), 0);
    assert_eq!(measure_amplitude(&server.read_samples(), TONE_HZ), 0.0);
}

#[test]
#[ignore = "needs Xvfb, xdotool, pulseaudio and pulseaudio-utils"]
fn stream_stays_open_only_while_sounds_play() {
    let mut display = TestDisplay::new();
    let server = SoundServer::start(&display.home);
    start_game_with_tone(&mut display, false);
    display.run_xdotool("key ctrl+m sleep 0.5 key Up sleep 0.5 key Left");
    wait_until("the theme's sound", || measure_amplitude(&server.read_samples(), TONE_HZ) > 0.4);
    // The built-in merge sound is 261.6 Hz, raised by an octave for the sixth rank.
    wait_until("the merge sound", || measure_amplitude(&server.read_samples(), 523.2) > 0.1);
    wait_until("the stream closes", || server.count_streams() == 0);
}

#[test]
#[ignore = "needs Xvfb, xdotool, pulseaudio and pulseaudio-utils"]
fn sound_resumes_after_the_server_restarts() {
    let mut display = TestDisplay::new();
    let server = SoundServer::start(&display.home);
    start_game_with_tone(&mut display, true);
    play_until_tone_is_recorded(&display, &server);
    drop(server);
    display.run_xdotool("key Up");
    play_until_tone_is_recorded(&display, &SoundServer::start(&display.home));
}

#[test]
#[ignore = "needs Xvfb, xdotool, pulseaudio and pulseaudio-utils"]
fn sound_starts_when_the_server_starts_during_play() {
    let mut display = TestDisplay::new();
    start_game_with_tone(&mut display, true);
    display.run_xdotool("key Up sleep 0.5 key Up");
    play_until_tone_is_recorded(&display, &SoundServer::start(&display.home));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn game_runs_without_sound_server() {
    let mut display = TestDisplay::new();
    display.home.write("config.toml", "sound = true\nmoves_and_time = false");
    display.game_environment.push(("PULSE_SERVER", format!("unix:{}", display.home.path("nonexistent").display())));
    display.start_game(&["--seed", "1"]);
    display.run_xdotool("key Left Up sleep 0.5 key Right");
    display.assert_frame_matches(display.create_reference_app(1).press("left up right"));
}
