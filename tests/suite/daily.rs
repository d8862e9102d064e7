//! The daily game: its date, its first attempt, and streaks.

use jiff::SignedDuration;
use lua2048::common::Date;
use lua2048::common::date::WallClock;
use lua2048::content::build_daily_stack;
use lua2048::model::LaunchOptions;
use lua2048::script::{LuaRules, discard_prints};
use lua2048::session::StackKey;
use lua2048::settings::Overrides;
use lua2048::store::{DailyResult, DailyResults, DailyStatus};
use serde_json::Value;

use crate::support::*;

/// The daily game of this date is Threes.
const DAY: Date = Date::constant(2027, 1, 1);

fn open_daily_game(directory: &TestDirectory, day: Date) -> TestApp {
    TestApp::new(LaunchOptions {
        overrides: Overrides { daily_date: Some(day), ..Overrides::default() },
        ..directory.launch_options()
    })
}

/// Returns a clock that shows noon on `day`.
fn create_clock(day: Date) -> WallClock {
    let clock = WallClock::default();
    let now = lua2048::common::date::to_local_datetime(clock.now_ms()).datetime();
    clock.shift(day.at(12, 0, 0, 0).duration_since(now));
    clock
}

fn open_with_clock(directory: &TestDirectory, day: Date, clock: &WallClock) -> TestApp {
    let overrides = Overrides { daily_date: Some(day), ..Overrides::default() };
    TestApp::new(LaunchOptions { overrides, clock: clock.clone(), ..directory.launch_options() })
}

fn get_score(window: &TestApp) -> Option<f64> {
    read_daily_results(window).get_result(DAY).map(|result| result.score)
}

fn read_daily_results(window: &TestApp) -> DailyResults {
    DailyResults::from_records(&window.app.model().services.store.read_records(StackKey::is_daily))
}

#[test]
fn the_game_depends_only_on_the_date() {
    let customized_directory = TestDirectory::with_files(&[
        ("config.toml", "mods = 'hex'\nsize = 6\n[options.rocks]\ncount = 5"),
        ("mods/classic.lua", "return {}"),
        ("mods/rocks.lua", "return {}"),
    ]);
    let mut snapshot = String::new();
    for day in DAY.series(jiff::Span::new().days(1)).take(14) {
        let [board, customized_board] = [&TestDirectory::new(), &customized_directory].map(|directory| {
            let stdout =
                directory.run_with_stdin(&["pipe", "--daily", &day.to_string()], "move left\nnew\nmove left").stdout;
            let responses: Vec<Value> = stdout.lines().map(|line| line.parse().unwrap()).collect();
            assert_eq!(responses[0], responses[2], "a second attempt must be the same game");
            responses[0]["board"].to_string()
        });
        assert_eq!(board, customized_board);
        snapshot +=
            &format!("{day} {} {board}\n", LuaRules::load(build_daily_stack(day), discard_prints()).unwrap().title());
    }
    expect_test::expect_file!["../snapshots/daily.txt"].assert_eq(&snapshot);
}

fn run_pipe_show(flags: &str) -> CommandOutput {
    TestDirectory::new().run_with_stdin(&format!("pipe {flags}").split(' ').collect::<Vec<_>>(), "show")
}

#[test]
fn the_flag_defaults_to_today() {
    let expected = run_pipe_show(&format!("--daily {}", WallClock::default().today())).stdout;
    assert_eq!(run_pipe_show("--daily").stdout, expected);
}

#[test]
fn the_flag_accepts_a_date_with_slashes() {
    assert_eq!(run_pipe_show("--daily 2027/1/2").stdout, run_pipe_show("--daily=2027-01-02").stdout);
}

#[test]
fn the_flag_rejects_an_invalid_date() {
    for date in ["2027-02-30", "04-01-27", "soon"] {
        assert_contains_all(run_pipe_show(&format!("--daily {date}")).stderr, &["is not a date"]);
    }
}

#[test]
fn the_flag_conflicts_with_flags_that_change_the_game() {
    for flag in ["--seed 1", "--mod hex", "--size 5", "--set a.b=1"] {
        assert_contains_all(run_pipe_show(&format!("--daily {flag}")).stderr, &["cannot be used with"]);
    }
}

#[test]
fn a_daily_game_is_saved_separately_from_a_game_of_the_same_mod() {
    let directory = TestDirectory::with_config("mods = 'threes'");
    let regular_game = directory.open_app().press("left up right").position();
    let daily_game = open_daily_game(&directory, DAY).press("down right").position();
    assert_eq!(directory.open_app().position(), regular_game);
    assert_eq!(open_daily_game(&directory, DAY).position(), daily_game);
}

#[test]
fn the_first_card_of_the_picker_opens_today_without_changing_the_config() {
    let directory = TestDirectory::with_config("mods = 'threes'");
    let mut window = directory.open_app();
    let regular_game = window.press("left up right").position();
    assert_eq!(window.press("m down enter").mods().stack.daily_date, Some(WallClock::default().today()));
    assert_eq!(window.press("m").click("Threes").position(), regular_game);
    assert!(!directory.read("config.toml").contains("daily"));
}

#[test]
fn forfeiting_the_first_attempt_needs_confirmation() {
    let directory = TestDirectory::new();
    let mut window = open_daily_game(&directory, DAY);
    let expected = window.press("n left up").position();
    for (key, question) in [("u", "Undo that move?"), ("n", "Start again?"), ("i", "Take a hint?")] {
        assert!(window.press(key).find_rect(question).is_some(), "{question}");
        assert_eq!(window.press("escape").position(), expected, "{question}");
    }
    let score = window.play_until_game_over().position().score.get();
    assert_eq!(get_score(&window), Some(score));
}

#[test]
fn a_confirmed_undo_hint_or_restart_forfeits_the_first_attempt() {
    for keys in ["u u", "i i", "n n u"] {
        let directory = TestDirectory::new();
        let results =
            read_daily_results(open_daily_game(&directory, DAY).press("left up").press(keys).play_until_game_over());
        assert_eq!(results.0[&DAY], DailyStatus::Forfeited, "{keys}");
    }
}

#[test]
fn the_shared_result_names_the_date() {
    let directory = TestDirectory::new();
    let text = open_daily_game(&directory, DAY).play_until_game_over().click("Share").take_copied_text();
    assert_contains_all(text, &["lua2048 daily 2027-01-01: Threes"]);
}

#[test]
fn a_second_attempt_does_not_count() {
    let directory = TestDirectory::new();
    let mut window = open_daily_game(&directory, DAY);
    let score = window.press("left up").play_until_game_over().position().score.get();
    window.press("u n").play_until_game_over();
    assert_contains_all(window.accessible_text(), &["only the first try with no help counts"]);
    assert_eq!(read_daily_results(&window).results().map(|result| result.score).collect::<Vec<_>>(), [score]);
    assert!(window.press("t").find_rect("Days played: 1").is_some());
}

fn create_march_date(day: i8) -> Date {
    Date::constant(2027, 3, day)
}

/// Returns results for March 1 to 6, of which that of March 4 was played late.
fn create_march_results() -> DailyResults {
    let create_status = |is_on_time| DailyStatus::Finished(DailyResult { score: 1.0, won: false, is_on_time });
    DailyResults((1..=6).map(|day| (create_march_date(day), create_status(day != 4))).collect())
}

#[test]
fn the_current_streak_lasts_until_a_day_is_missed() {
    for (today, expected) in [(6, 2), (7, 2), (8, 0)] {
        assert_eq!(create_march_results().current_streak(create_march_date(today)), expected, "March {today}");
    }
}

#[test]
fn a_late_result_breaks_the_longest_streak() {
    assert_eq!(create_march_results().longest_streak(), 3);
}

#[test]
fn a_game_finished_in_a_second_window_counts_if_the_first_is_unplayed() {
    let directory = TestDirectory::new();
    let mut first = open_daily_game(&directory, DAY);
    let score = open_daily_game(&directory, DAY).play_until_game_over().position().score.get();
    first.press("up up left").play_until_game_over();
    assert_eq!(get_score(&first), Some(score));
    assert_eq!(first.app.model().game.as_ref().unwrap().ranking().label(), Some("another try"));
}

#[test]
fn a_second_window_does_not_hide_a_first_attempt_in_progress() {
    let directory = TestDirectory::new();
    let mut first = open_daily_game(&directory, DAY);
    let in_progress = first.press("left up").position();
    let mut second = open_daily_game(&directory, DAY);
    assert_contains_all(second.notice_text(), &["open in another window"]);
    second.play_until_game_over();
    drop((first, second));
    assert_eq!(open_daily_game(&directory, DAY).position(), in_progress);
}

#[test]
fn deleting_its_game_keeps_the_result() {
    let directory = TestDirectory::new();
    let mut window = open_daily_game(&directory, DAY);
    let score = window.play_until_game_over().position().score.get();
    window.press("t").click("This game").click("Delete this game").click("Delete");
    assert!(window.statistics().games.is_empty());
    window.press("escape up up left").play_until_game_over();
    assert_eq!(get_score(&window), Some(score));
}

#[test]
fn a_preview_of_tomorrow_leaves_the_first_attempt_for_that_day() {
    let directory = TestDirectory::new();
    let clock = create_clock(DAY.yesterday().unwrap());
    assert_eq!(get_score(open_with_clock(&directory, DAY, &clock).play_until_game_over()), None);
    clock.shift(SignedDuration::from_hours(24));
    let mut window = open_with_clock(&directory, DAY, &clock);
    assert_eq!(window.position().move_count, 0);
    assert_eq!(read_daily_results(window.play_until_game_over()).current_streak(DAY), 1);
}

#[test]
fn new_game_after_midnight_opens_the_new_day() {
    let directory = TestDirectory::new();
    let clock = create_clock(DAY);
    let mut window = open_with_clock(&directory, DAY, &clock);
    window.press("left up");
    clock.shift(SignedDuration::from_hours(24));
    assert_eq!(window.press("n").mods().stack.daily_date, DAY.tomorrow().ok());
    assert!(matches!(read_daily_results(&window).0[&DAY], DailyStatus::InProgress { .. }));
}

#[test]
fn the_picker_shows_an_attempt_in_progress_after_a_restart() {
    let directory = TestDirectory::new();
    let clock = create_clock(DAY);
    open_with_clock(&directory, DAY, &clock).press("left up");
    let mut window = TestApp::new(LaunchOptions { clock, ..directory.launch_options() });
    let card =
        window.press("m").app.tree().nodes.iter().find(|layout_node| layout_node.node.label == "Daily game").unwrap();
    assert_contains_all(&card.node.description, &["in progress"]);
}
