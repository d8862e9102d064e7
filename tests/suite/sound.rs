//! The sounds that the app requests. `window::audio` tests the audio output.

use lua2048::model::PlatformRequest;
use lua2048::presentation::SoundSource;

use crate::support::*;

/// Describes a built-in sound by its kind and rank, and a file by its length.
fn take_played_sounds(ui: &mut TestApp) -> Vec<String> {
    let describe_sound = |request| match request {
        PlatformRequest::PlaySound(sound) => Some(match sound.source {
            SoundSource::BuiltIn(kind) => format!("{kind:?} {}", sound.rank),
            SoundSource::File(clip) => format!("{} frames", clip.decode().unwrap().frames.len()),
        }),
        _ => None,
    };
    ui.app.take_output().requests.into_iter().filter_map(describe_sound).collect()
}

fn open_with_sound(board: &str) -> (TestDirectory, TestApp) {
    let home = TestDirectory::with_files(&[("config.toml", "sound = true")]);
    let ui = home.open_with_board(board);
    (home, ui)
}

#[test]
fn sound_is_off_by_default() {
    let home = TestDirectory::new();
    let mut ui = home.open_with_board("2 2 16 16");
    assert!(take_played_sounds(ui.press("left u")).is_empty());
    assert_eq!(ui.app.take_output().volume, None);
}

#[test]
fn enabling_sound_plays_a_sample() {
    let home = TestDirectory::new();
    assert_eq!(take_played_sounds(home.open_app().click("Sound")), ["Merge 1"]);
}

#[test]
fn enabled_sound_persists_across_restart() {
    let home = TestDirectory::new();
    home.open_app().click("Sound");
    assert_eq!(home.open_app().app.take_output().volume, Some(0.6));
}

#[test]
fn each_turn_outcome_has_its_sounds() {
    let cases: [(&str, &str, &[&str]); 4] = [
        ("2 2 16 16", "up", &["Blocked 1"]),
        ("2 2 16 16", "left", &["Move 1", "Merge 5"]),
        ("1024 1024 . .", "left", &["Move 1", "Win 1", "Merge 11"]),
        (". 64 128 256/8 16 32 64/16 32 64 128/32 64 128 256", "left", &["Move 1", "Lose 1"]),
    ];
    for (board, key, expected) in cases {
        let (_home, mut ui) = open_with_sound(board);
        assert_eq!(take_played_sounds(ui.press(key)), expected, "{key} on {board}");
    }
}

#[test]
fn theme_overrides_built_in_sounds() {
    let home = TestDirectory::with_files(&[
        ("config.toml", "sound = true\ntheme = 't'"),
        ("themes/t.toml", "[sounds]\nmove = ''\nmerge = 'pop.wav'"),
    ]);
    home.write("themes/pop.wav", encode_sine_wav(440.0));
    assert_eq!(take_played_sounds(home.open_with_board("2 2 . .").press("left")), ["11025 frames"]);
}

#[test]
fn mod_effects_play_sounds() {
    let code =
        "return { after_move = function(game) game:effect{ sound = 'own.wav' } game:effect{ sound = 'lose' } end }";
    let home = TestDirectory::with_files(&[("config.toml", "sound = true\nmods = 'm'"), ("mods/m/init.lua", code)]);
    home.write("mods/m/own.wav", encode_sine_wav(880.0));
    let mut ui = home.open_with_board(". . . 2");
    assert_eq!(take_played_sounds(ui.press("left")), ["Move 1", "11025 frames", "Lose 1"]);
}

#[test]
fn check_reports_invalid_sound_file() {
    for (bytes, expected_message) in [
        (&b"ID3 an mp3"[..], "`a.wav` is not a WAV or Ogg file"),
        (&encode_sine_wav(1.0)[..30], "cannot play the sound `a.wav`"),
    ] {
        let home = TestDirectory::with_files(&[("themes/t.toml", "sounds.win = 'a.wav'")]);
        home.write("themes/a.wav", bytes);
        assert_contains_all(home.run(&["check", "t"]).stderr, &[expected_message]);
    }
}

fn load_volume(value: &str) -> Option<f32> {
    TestDirectory::with_files(&[("config.toml", &format!("sound = true\nvolume = {value}"))])
        .open_app()
        .app
        .take_output()
        .volume
}

#[test]
fn float_volume_up_to_one_is_a_fraction() {
    assert_eq!(["0.9", "1.0"].map(load_volume), [Some(0.9), Some(1.0)]);
}

#[test]
fn other_volume_is_a_percentage() {
    assert_eq!(["1", "25", "50.0"].map(load_volume), [Some(0.01), Some(0.25), Some(0.5)]);
}
