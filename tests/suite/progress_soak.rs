//! Over random window actions, restarts, second windows and mod updates, progress and records never decrease.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;
use lua2048::app::Event;
use lua2048::common::date::WallClock;
use lua2048::model::LaunchOptions;
use lua2048::session::StackKey;
use lua2048::store::{DailyResults, DailyStatus};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

#[derive(Clone, Debug)]
enum Action {
    Keys(&'static str),
    /// Presses the keys that open a screen, and then the button, if the screen has it.
    Button(&'static str, &'static str),
    Autoplay,
    Restart {
        seed: Option<u64>,
    },
    /// Continues in the other of two windows, which gets the focus event only if the flag is set.
    SwitchWindow(bool),
    Config(&'static str),
    Update {
        bonus: u32,
        map: &'static str,
    },
    FinishDailyGame,
    ShiftClock {
        hours: i64,
    },
}

const KEYS: [&str; 6] = ["left up right down", "down left", "right up", "n", "u u", "ctrl+y ctrl+y"];
const BUTTONS: [(&str, &str); 4] = [("t", "Continue"), ("t", "Open"), ("t", "Watch"), ("v left left", "Try from here")];
const CONFIGS: [&str; 4] =
    ["mods = 'test'", "mods = 'test'\nsize = 5", "mods = ['test', 'rocks']", "mods = ['test', 'double', 'rocks']"];
const MAPS: [&str; 3] = ["", "board = { map = '#.../..../..../....' },", "board = { map = '...#/..../..../....' },"];

/// Each move earns a unique badge, so a lost one cannot be hidden by a later one.
fn build_mod(bonus: u32, map: &str) -> String {
    format!(
        "return {{ modifier = false, permanent_profile = true, {map} after_move = function(game)
           game.profile['badge' .. math.random(1e9)] = true
           if game.moves > 3 then game.score += {bonus} end end }}"
    )
}

fn generate_action() -> impl Strategy<Value = Action> {
    prop_oneof![
        12 => select(&KEYS[..]).prop_map(Action::Keys),
        4 => select(&BUTTONS[..]).prop_map(|(keys, label)| Action::Button(keys, label)),
        1 => Just(Action::Autoplay),
        2 => prop::option::of(0..3_u64).prop_map(|seed| Action::Restart { seed }),
        3 => any::<bool>().prop_map(Action::SwitchWindow),
        2 => select(&CONFIGS[..]).prop_map(Action::Config),
        2 => (0..3_u32, select(&MAPS[..])).prop_map(|(bonus, map)| Action::Update { bonus, map }),
        1 => Just(Action::FinishDailyGame),
        1 => select(&[-30, 30][..]).prop_map(|hours| Action::ShiftClock { hours }),
    ]
}

fn get_badges(window: &TestApp) -> BTreeSet<String> {
    window.position().profile.entries().map(|(key, _)| key.to_string()).collect()
}

/// Returns the highest score that each saved game is credited with, under any rules.
fn get_best_scores(window: &TestApp) -> BTreeMap<i64, f64> {
    let records = window.app.model().services.store.read_records(|_| true);
    let best_scores = records.iter().filter_map(|record| {
        let verifications = record.verification.iter().chain(&record.earlier_verification);
        let scores = verifications.filter_map(|verification| verification.best_score);
        Some((record.id.0, scores.chain(record.older_best_scores.values().copied()).max_by(f64::total_cmp)?))
    });
    best_scores.collect()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_time: 60_000, ..create_proptest_config(10) })]

    #[test]
    fn random_actions_never_lose_saved_results(actions in prop::collection::vec(generate_action(), 1..70)) {
        let directory = TestDirectory::with_mod(&build_mod(0, ""));
        let clock = WallClock::default();
        let open_window = |seed| TestApp::new(LaunchOptions { hot_reload: false, seed, clock: clock.clone(), ..directory.launch_options() });
        let (mut window, mut other_window) = (open_window(None), open_window(None));
        let mut earned_badges = BTreeSet::new();
        let mut best_scores = BTreeMap::new();
        let mut daily_results = DailyResults::default();
        for action in actions {
            let mut has_all_badges = false;
            match action {
                Action::Keys(keys) => _ = window.press(keys),
                Action::Button(keys, label) => {
                    if window.press(keys).find_rect(label).is_some() {
                        window.click(label);
                    }
                    window.press("escape escape");
                }
                Action::Autoplay => {
                    window.press("ctrl+p enter");
                    (0..3).for_each(|_| _ = window.advance_ms(300));
                    window.press("escape escape");
                    prop_assert!(window.position().game_over.is_some() || get_badges(&window).is_subset(&earned_badges));
                }
                Action::Restart { seed } => {
                    drop(window);
                    window = open_window(seed);
                    has_all_badges = true;
                }
                Action::SwitchWindow(gets_focus) => {
                    std::mem::swap(&mut window, &mut other_window);
                    if gets_focus {
                        window.send(Event::FocusChanged(true));
                    }
                    has_all_badges = gets_focus;
                }
                Action::Config(config) => {
                    directory.write("config.toml", config);
                    window.reload();
                }
                Action::Update { bonus, map } => {
                    directory.write("mods/test.lua", build_mod(bonus, map));
                    window.reload();
                }
                Action::FinishDailyGame => {
                    let mut options = LaunchOptions { clock: clock.clone(), ..directory.launch_options() };
                    // The daily game of this date is Threes, which ends quickly.
                    options.overrides.daily_date = Some(jiff::civil::date(2027, 1, 1));
                    TestApp::new(options).play_until_game_over().press("n").play_until_game_over();
                }
                Action::ShiftClock { hours } => clock.shift(SignedDuration::from_hours(hours)),
            }

            // A game that is over keeps the profile that it ended with.
            if window.position().game_over.is_none() {
                prop_assert!(!has_all_badges || get_badges(&window).is_superset(&earned_badges));
                earned_badges.extend(get_badges(&window));
            }
            let store = &window.app.model().services.store;
            let stored = store.read_profile("test".to_owned()).unwrap_or_default().current;
            prop_assert!(BTreeSet::from_iter(stored.entries().map(|(key, _)| key.to_string())).is_superset(&earned_badges));
            earned_badges.extend(stored.entries().map(|(key, _)| key.to_string()));

            let previous_scores = std::mem::replace(&mut best_scores, get_best_scores(&window));
            for (id, previous_score) in previous_scores {
                prop_assert!(best_scores.get(&id).is_some_and(|score| *score >= previous_score), "game {id} had {previous_score}");
            }
            let previous_results = std::mem::replace(&mut daily_results, DailyResults::from_records(&store.read_records(StackKey::is_daily)));
            for (day, status) in previous_results.0.into_iter().filter(|(_, status)| matches!(status, DailyStatus::Finished(_))) {
                prop_assert_eq!(daily_results.0.get(&day), Some(&status));
            }
        }
    }
}
