//! Drives the whole app at random, and checks its invariants after each step.

use lua2048::app::Event;
use lua2048::engine::{Position, Rules};
use lua2048::model::LaunchOptions;
use lua2048::session::StackKey;
use proptest::prelude::*;
use proptest::sample::select;
use rusqlite::Connection;

use crate::support::*;

#[derive(Clone, Debug)]
enum Step {
    Key(&'static str),
    /// Keys, a click and a reload with no frame and no wait for jobs between them.
    Burst(Vec<&'static str>, [f32; 2]),
    Drag([f32; 2], [f32; 2]),
    Click([f32; 2]),
    Scroll(f32),
    Resize([u32; 2]),
    Wait(u64),
    Focus(bool),
    Config(&'static str),
    Mod(&'static str),
    /// Another program acquires or releases the lock on the database.
    Lock(bool),
    DeleteData,
    Restart,
}

const KEYS: &str = "left right up down left right up down q e z c u u ctrl+y n m t f1 f12 escape enter enter tab \
    shift+left 1 2 i ctrl+p + ctrl+e f11 pagedown v o p / ctrl+u ctrl+c";
const CONFIGS: [&str; 12] = [
    "mods = 'test'",
    "mods = ['test', 'powerups']\nsize = '3x2'",
    "mods = ['hex', 'test']\ntheme = 'neon'",
    "mods = ['falling', 'rocks']\ntheme = 'cascade'",
    "mods = ['cube', 'gravity', 'survival']",
    "mods = ['pictures', 'versus']\ngap = 0\nradius = 999",
    "mods = ['rogue', 'terrain']",
    "mods = ['puzzles', 'test']",
    "mods = ['town', 'powerups']",
    "mods = 'nothing'",
    "theme = = 1",
    "",
];
const HIGH_SCORE_MOD: &str = "return { merge = function(a, b) if a == b then return a + b, 1e6 end end }";
/// This mod fails in any position that lacks the state that its `start` creates.
const LIVES_MOD: &str = "return { start = function(game) base.start(game) game.state.lives = { left = 3 } end,
    after_move = function(game) game.state.lives.left = game.state.lives.left + 1 end }";
const MODS: [&str; 12] = [
    "return {}",
    HIGH_SCORE_MOD,
    LIVES_MOD,
    crate::lua_api_v2::SHOP,
    "return { after_move = function(game) game:effect({ cell = 1, text = 1, burst = true, shake = true })
        game:set_board({ width = math.random(2, 6), height = math.random(2, 5) }) end }",
    "return { win = function(game) return game.moves > 2 and 'A long message, in which the winner is told all about it' end }",
    "return { board = { map = '.#.\\n...' } }",
    "return { after_spawn = function(game) assert(game.moves % 3 > 0) end, palette = function(tile) return tile == 4 and 4 or {} end }",
    "return { start = function(game) base.start(game) game.state.n = 1 end, hud = function(game) return { { label = 'n', text = game.state.n + 1 } } end }",
    "return { start = false, free_moves = true }",
    "return { start = error }",
    "return {",
];

fn generate_step() -> impl Strategy<Value = Step> {
    let generate_point = || [0.0..1.0_f32, 0.0..1.0_f32];
    let generate_side = || prop_oneof![0..12_u32, 12..700_u32, 400..700_u32];
    let generate_key = || select(KEYS.split(' ').collect::<Vec<_>>());
    prop_oneof![
        24 => generate_key().prop_map(Step::Key),
        4 => (prop::collection::vec(generate_key(), 2..12), generate_point()).prop_map(|(keys, point)| Step::Burst(keys, point)),
        6 => generate_point().prop_map(Step::Click),
        2 => (generate_point(), generate_point()).prop_map(|(from, to)| Step::Drag(from, to)),
        1 => (-9.0..9.0_f32).prop_map(Step::Scroll),
        2 => [generate_side(), generate_side()].prop_map(Step::Resize),
        5 => select(&[1, 16, 60, 150, 2500][..]).prop_map(Step::Wait),
        1 => any::<bool>().prop_map(Step::Focus),
        2 => select(&CONFIGS[..]).prop_map(Step::Config),
        4 => select(&MODS[..]).prop_map(Step::Mod),
        1 => any::<bool>().prop_map(Step::Lock),
        1 => Just(Step::DeleteData),
        2 => Just(Step::Restart),
    ]
}

/// Returns the current position, if a restart must resume exactly that game.
fn get_position_to_resume(window: &TestApp) -> Option<Position> {
    let model = window.app.model();
    let game = model.game.as_ref().filter(|_| !window.app.has_file_errors())?;
    let record = game.session().record();
    let is_configured = model.settings.overrides().mods.is_none()
        && model.settings.overrides().daily_date.is_none()
        && model.settings.overrides().size.is_none()
        && StackKey::from_mods(game.rules()).matches(&record.stack_key);
    (is_configured && record.is_played() && !record.is_secondary).then(|| game.position().clone())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_time: 60_000, ..create_proptest_config(8) })]

    #[test]
    fn random_input_preserves_app_invariants(steps in prop::collection::vec(generate_step(), 120)) {
        let directory = TestDirectory::with_files(&[("config.toml", CONFIGS[0]), ("mods/test.lua", MODS[0])]);
        // Only the test triggers reloads, so that a failure is reproducible.
        let create_options = || LaunchOptions { hot_reload: false, ..directory.launch_options() };
        let mut window = TestApp::new(create_options());
        let mut incremental_frame = window.app.draw().0.clone();
        let mut lock = None;
        let mut was_data_deleted = false;
        for step in steps {
            let previous_position = window.app.displayed_game().map(|(_, position)| position.clone());
            let window_size = window.size.map(|side| side as f32);
            let to_pixels = |[x, y]: [f32; 2]| [x * window_size[0], y * window_size[1]];
            match &step {
                Step::Key(key) => _ = window.press(key),
                Step::Burst(keys, point) => {
                    window.press_without_waiting(&keys.join(" "));
                    for event in [Event::PointerMoved(to_pixels(*point)), Event::PointerDown, Event::PointerUp] {
                        window.app.handle_event(event, window.now);
                    }
                    window.reload();
                }
                Step::Drag(from, to) => window.drag(to_pixels(*from), to_pixels(*to)),
                Step::Click(point) => window.drag(to_pixels(*point), to_pixels(*point)),
                Step::Scroll(lines) => window.send(Event::ScrollLines(*lines)),
                Step::Resize(size) => _ = window.resize(*size),
                Step::Wait(ms) => _ = window.advance_ms(*ms),
                Step::Focus(has_focus) => window.send(Event::FocusChanged(*has_focus)),
                Step::Config(text) | Step::Mod(text) => {
                    directory.write(if matches!(step, Step::Mod(_)) { "mods/test.lua" } else { "config.toml" }, text);
                    window.reload();
                    if ["return {", "theme = = 1"].contains(text) && previous_position.is_some() && window.app.has_file_errors() {
                        prop_assert_eq!(Some(window.position()), previous_position.clone(), "an invalid file must not change the game");
                    }
                }
                Step::Lock(is_locked) => {
                    lock = None;
                    if *is_locked && !was_data_deleted {
                        lock = Connection::open(directory.database_path()).ok().filter(|other| other.execute_batch("BEGIN IMMEDIATE").is_ok());
                    }
                }
                // Windows does not allow an open file to be deleted.
                Step::DeleteData if lock.is_none() && cfg!(unix) => {
                    _ = std::fs::remove_dir_all(directory.data_directory());
                    was_data_deleted = true;
                }
                Step::DeleteData => {}
                Step::Restart => {
                    lock = None;
                    let saved = get_position_to_resume(&window);
                    let was_undone = window.app.model().game.as_ref().is_some_and(|game| game.session().game().redo_count() > 0);
                    prop_assert_eq!(window.app.close(), Ok(()));
                    window = TestApp::new(create_options());
                    prop_assert_eq!(window.notice_text(), "", "the database must open without a notice");
                    if let Some(saved) = saved {
                        // A state key or a win that an edit added at an undone step is not stored, so it can be missing.
                        let resumed = window.position();
                        prop_assert!(resumed.state.matches_on_shared_keys(&saved.state));
                        let is_won = saved.is_won && (resumed.is_won || !was_undone);
                        prop_assert_eq!(&resumed, &Position { state: resumed.state.clone(), is_won, ..saved });
                    }
                }
            }
            if let Some((rules, position)) = window.app.displayed_game() {
                let layout = rules.config().layout_for(position);
                prop_assert_eq!(position.cells.cell_count(), layout.cell_count());
                prop_assert!(position.cells.tiles().all(|(cell, _)| !layout.is_wall(cell)));
            } else {
                prop_assert!(window.app.has_file_errors() && (previous_position.is_none() || matches!(step, Step::Restart)));
            }
            prop_assert!(!window.error_text().contains("lives"), "{}", window.error_text());
            prop_assert!(was_data_deleted || !window.error_text().contains("save"), "{}", window.error_text());
            if let Some(game) = &window.app.model().game {
                let has_high_score_mod = game.rules().stack.mods.iter().any(|source| source.code == HIGH_SCORE_MOD);
                let is_from_this_game = game.session().record().earlier_verification.is_some();
                prop_assert!(has_high_score_mod || is_from_this_game || game.ranking().best_score() < 1e6, "a best score from other rules");
            }

            // A frame built from repainted regions must equal a full repaint.
            incremental_frame.clone_from(window.app.draw().0);
            window.app.invalidate_frame();
            prop_assert!(*window.app.draw().0 == incremental_frame);
        }
    }
}
