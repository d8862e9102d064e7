//! Tests that corrupt data causes an error and never a panic. `PROPTEST_CASES` runs more cases.

use std::fs;
use std::path::Path;

use image::ImageFormat;
use lua2048::common::{BoardSize, date};
use lua2048::content::ContentLoader;
use lua2048::engine::{
    CellId, Cells, DirectionId, Game, History, HistoryEntry, Input, Layout, Position, StartParameters,
};
use lua2048::media::{AudioClip, Image};
use lua2048::session::StackKey;
use lua2048::session::replays::ReplayFile;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::*;

const BASE16_SCHEME: &str = "system: base16\nname: \"Any\"\npalette:\n  base00: \"#101010\"\n  base01: '202020'\n  base02: 303030\n  \
    base03: \"404040\"\n  base04: \"b0b0b0\"\n  base05: \"d0d0d0\"\n  base06: \"e0e0e0\"\n  base07: \"f0f0f0\"\n  base08: \"a04040\"\n  \
    base09: \"d09050\"\n  base0A: \"f0c080\"\n  base0B: \"a0b060\"\n  base0C: \"80c0b0\"\n  base0D: \"70a0c0\"\n  base0E: \"b080a0\"\n  \
    base0F: \"a06040\"\n";
const SPECIAL_BYTES: [&[u8]; 16] = [
    b"\0",
    b"\xff\xff\xff\x7f",
    b"\0\0\0\0",
    b"\xff",
    b"\n",
    b"(",
    b")",
    b",",
    b"%",
    b"-",
    b"1e40",
    b"nan",
    b"0",
    b"\xc3\xa9",
    b"&a [*a]",
    b"../",
];

/// An offset, the number of bytes to remove there, and the bytes to insert.
type Mutation = (Index, usize, Vec<u8>);

fn generate_mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let bytes = prop_oneof![select(&SPECIAL_BYTES[..]).prop_map(Vec::from), prop::collection::vec(any::<u8>(), 0..4)];
    // Half of the mutations keep the length, which preserves the offsets in a binary file.
    let mutation = (any::<Index>(), prop::option::of(0..6_usize), bytes);
    prop::collection::vec(
        mutation.prop_map(|(offset, removed_count, bytes)| (offset, removed_count.unwrap_or(bytes.len()), bytes)),
        1..4,
    )
}

fn apply_mutations(original: impl Into<Vec<u8>>, mutations: &[Mutation]) -> Vec<u8> {
    let mut bytes = original.into();
    for (offset, removed_count, inserted) in mutations {
        let offset = offset.index(bytes.len() + 1);
        bytes.splice(offset..(offset + removed_count).min(bytes.len()), inserted.iter().copied());
    }
    bytes
}

#[track_caller]
fn assert_error_has_message<T>(result: lua2048::common::Result<T>) {
    assert!(result.err().is_none_or(|error| !error.message.is_empty()));
}

proptest! {
    #![proptest_config(create_proptest_config(150))]

    #[test]
    fn corrupt_image(format in select(&[ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Gif][..]), mutations in generate_mutations()) {
        let file = apply_mutations(encode_solid_image([200, 100, 0], format), &mutations);
        assert_error_has_message(Image::from_mod_file("x", file.into()).and_then(|(image, _)| image.decode_for_size([32, 32])));
    }

    #[test]
    fn corrupt_sound(is_ogg in any::<bool>(), mutations in generate_mutations()) {
        let original = if is_ogg { fs::read(format!("{PROJECT_ROOT}/tests/fixtures/tone.ogg")).unwrap() } else { encode_sine_wav(440.0)[..120].to_vec() };
        assert_error_has_message(AudioClip::from_bytes("x", apply_mutations(original, &mutations).into()).and_then(|clip| clip.decode()));
    }

    #[test]
    fn corrupt_theme(name in select(&["toybox", "dawn", "base", "arcade", ""][..]), mutations in generate_mutations()) {
        let directory = TestDirectory::with_files(&[("config.toml", "theme = 'x'")]);
        match name {
            "" => directory.write("themes/x.yaml", apply_mutations(BASE16_SCHEME, &mutations)),
            _ => directory.write("themes/x.toml", apply_mutations(read_project_file(&format!("themes/{name}.toml")), &mutations)),
        };
        let (settings, errors) = directory.load_settings();
        prop_assert!(errors.iter().all(|error| !error.is_empty()));
        prop_assert!(settings.light_theme.gap.is_finite());
    }

    #[test]
    fn corrupt_zip(mutations in generate_mutations()) {
        let directory = TestDirectory::with_files(&[("mods/good/init.lua", "return require('rest')"), ("mods/good/rest.lua", "return {}")]);
        let loader = ContentLoader::new(&directory.path(""));
        let zip = directory.write("x.zip", apply_mutations(lua2048::content::pack_mod(&loader, "good").unwrap().to_zip().unwrap(), &mutations));
        assert_error_has_message(loader.load_mod(zip.to_str().unwrap(), Path::new("")));
    }

    #[test]
    fn corrupt_replay(mutations in generate_mutations()) {
        let directory = TestDirectory::new();
        let path = directory.write("x.replay", apply_mutations(read_project_file("tests/fixtures/format-2.replay"), &mutations));
        assert_error_has_message(ReplayFile::read(&ContentLoader::new(&directory.path("")), &path, &[]).and_then(|file| file.play()));
    }

    #[test]
    fn corrupt_history_entry(name in select(&["rogue", "fe26", "puzzles"][..]), mutations in generate_mutations()) {
        let (game, _) = Game::start(&*load_mod_stack(&[name]), StartParameters::from_seed(1)).unwrap();
        let bytes = apply_mutations(game.current_entry().encode_delta(&HistoryEntry::default()), &mutations);
        assert_error_has_message(HistoryEntry::default().apply_delta(&bytes));
    }

    #[test]
    fn corrupt_stack_key(name in select(&["rogue", "fe26", "puzzles"][..]), mutations in generate_mutations()) {
        let bytes = apply_mutations(StackKey::from_mods(&load_mod_stack(&[name])).to_json(), &mutations);
        prop_assert!(StackKey::format_title(&String::from_utf8_lossy(&bytes)).len() < 1000);
    }

    #[test]
    fn corrupt_date(mutations in generate_mutations()) {
        assert_error_has_message(date::parse_date(&String::from_utf8_lossy(&apply_mutations("2027-01-31", &mutations))));
    }
}

/// Starts a game of `mod_code` with one move, corrupts its first history entry, and returns the error of undo.
fn undo_to_corrupt_entry(mod_code: &str, corrupt: impl FnOnce(&mut Position)) -> String {
    let mods = load_mod_stack(&[mod_code]);
    let (game, _) = Game::start(&*mods, StartParameters::from_seed(1)).unwrap();
    let mut first_entry = game.current_entry().clone();
    corrupt(&mut first_entry.position);
    let mut history = History::default();
    history.write_entry(0, &first_entry);
    history.write_entry(1, game.current_entry());
    Game::resume(&*mods, game.start_parameters.clone(), history, 1).unwrap().seek_to(0).unwrap_err().to_string()
}

#[test]
fn undo_rejects_a_corrupt_cell_count() {
    assert_contains_all(
        undo_to_corrupt_entry("return {}", |position| position.cells = Cells::with_cell_count(3)),
        &["corrupt"],
    );
}

#[test]
fn undo_rejects_a_tile_on_a_wall() {
    let place_on_wall = |position: &mut Position| position.cells.set(CellId(0), "2".parse().ok());
    assert_contains_all(undo_to_corrupt_entry("return { board = { map = '#...' } }", place_on_wall), &["corrupt"]);
}

#[test]
fn undo_rejects_a_board_with_missing_directions() {
    let layout = Layout::grid(BoardSize::new(4, 4).unwrap(), None, &["left"]).unwrap();
    assert_contains_all(
        undo_to_corrupt_entry("return {}", |position| position.custom_layout = Some(layout.into())),
        &["corrupt"],
    );
}

#[test]
fn a_corrupt_direction_index_is_an_error() {
    let mods = load_mod_stack(&[]);
    let (mut game, _) = Game::start(&*mods, StartParameters::from_seed(1)).unwrap();
    for input in [Input::Move(DirectionId(4)), Input::Slide(DirectionId(255))] {
        assert_contains_all(game.play(&*mods, input).unwrap_err(), &["invalid direction index"]);
    }
}

#[test]
fn undo_passes_a_saved_move_with_a_corrupt_direction() {
    let directory = TestDirectory::new();
    let mut ui = directory.open_app();
    let start = ui.position();
    ui.press("left up right down");
    drop(ui);
    // An encoded entry starts with its input count, the variant of the first input, and then the direction index.
    let sql = "UPDATE steps SET step = unhex('0100C8' || hex(substr(step, 4))) WHERE number > 0";
    assert!(rusqlite::Connection::open(directory.database_path()).unwrap().execute(sql, ()).unwrap() > 0);
    assert_eq!(directory.open_app().press("u u u u").position(), start);
}
