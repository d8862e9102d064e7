//! Benchmarks of each feature through its public interface, at small and large sizes.

#[path = "../src/bundled.rs"]
mod bundled;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use divan::Bencher;
use lua2048::analysis::{Bot, BotStrategy};
use lua2048::app::{App, Event};
use lua2048::common::{BoardSize, ModStack};
use lua2048::content::ContentLoader;
use lua2048::engine::{DirectionId, Input, Rules, StartParameters, TurnContext, turn};
use lua2048::input::KeyPress;
use lua2048::model::LaunchOptions;
use lua2048::render::Rect;
use lua2048::script::{LuaRules, discard_prints};
use lua2048::session::replays;
use tempfile::TempDir;

const BINARY_PATH: &str = env!("CARGO_BIN_EXE_lua2048");
const WINDOW_SIZE: [u32; 2] = [540, 720];

fn main() {
    bundled::register_bundled_assets();
    divan::main();
}

fn create_loader() -> ContentLoader {
    ContentLoader::new(Path::new("no-such-home"))
}

fn list_bundled_mods() -> Vec<String> {
    create_loader().list_mod_names()
}

/// Measures one random input, over consecutive games. The warm-up fills the caches, and partly fills a large board.
fn bench_random_play(bencher: Bencher, stack: ModStack, warm_up_inputs: usize) {
    let (mods, mut bot, mut context, mut seed) =
        (LuaRules::load(stack, discard_prints()).unwrap(), Bot::new(BotStrategy::Random), TurnContext::default(), 0);
    let mut play_input = || {
        if seed == 0 || context.position.game_over.is_some() {
            seed += 1;
            StartParameters::from_seed(seed).start_game(&*mods, &mut context).unwrap();
            bot.reset(mods.config(), seed);
        }
        bot.play_next_input(&*mods, &mut context).unwrap()
    };
    (0..warm_up_inputs).for_each(|_| _ = play_input());
    bencher.bench_local(play_input);
}

#[divan::bench(args = list_bundled_mods(), sample_size = 1000, sample_count = 20)]
fn turn(bencher: Bencher, name: &str) {
    bench_random_play(bencher, create_loader().load_stack_with_base_mod(name).unwrap(), 20_000);
}

/// A mod with a free layout ignores the size.
#[divan::bench(args = list_bundled_mods(), sample_size = 50, sample_count = 10)]
fn turn_32x32(bencher: Bencher, name: &str) {
    bench_random_play(
        bencher,
        ModStack {
            size: Some(BoardSize::new(32, 32).unwrap()),
            ..create_loader().load_stack_with_base_mod(name).unwrap()
        },
        3000,
    );
}

#[divan::bench(args = ["classic", "fe26", "hex", "pictures"])]
fn load(name: &str) {
    LuaRules::load(create_loader().load_stack_with_base_mod(name).unwrap(), discard_prints()).unwrap();
}

#[divan::bench(args = ["4x4", "32x32"], sample_size = 100, sample_count = 20)]
fn pipe_round_trip(bencher: Bencher, size: &str) {
    let mut command = Command::new(BINARY_PATH);
    command.args(["pipe", "--home", "no-such-home", "--seed", "1", "--size", size]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (mut moves, mut response) =
        (["move left\n", "move up\n", "move right\n", "move down\n"].into_iter().cycle(), String::new());
    bencher.bench_local(|| {
        input
            .write_all(if response.contains("\"over\":true") { "new\n" } else { moves.next().unwrap() }.as_bytes())
            .unwrap();
        response.clear();
        output.read_line(&mut response).unwrap()
    });
    drop(input);
    child.wait().unwrap();
}

/// Measures a complete run of the program.
#[divan::bench(args = ["pipe", "list", "screenshot out.png", "screenshot out.png --scale 4", "screenshot out.png --size 32", "screenshot out.png --mod pictures"], sample_count = 10)]
fn command(bencher: Bencher, args: &str) {
    let directory = TempDir::new().unwrap();
    bencher.bench_local(|| {
        let output = Command::new(BINARY_PATH)
            .args(args.split(' '))
            .args(["--home", "."])
            .current_dir(&directory)
            .output()
            .unwrap();
        assert!(output.status.success());
    });
}

/// An app without a window, with saving enabled.
struct HeadlessApp {
    app: App,
    now: Duration,
    directory: TempDir,
}

impl HeadlessApp {
    fn new(config: &str, size: [u32; 2]) -> Self {
        let directory = TempDir::new().unwrap();
        fs::create_dir(directory.path().join("mods")).unwrap();
        fs::write(directory.path().join("config.toml"), config).unwrap();
        let mut harness = Self { app: Self::open(directory.path(), Some(1)), now: Duration::ZERO, directory };
        harness.resize(size);
        harness
    }

    fn open(directory: &Path, seed: Option<u64>) -> App {
        let launch = LaunchOptions {
            config_directory: directory.to_owned(),
            data_directory: Some(directory.join("data")),
            seed,
            ..LaunchOptions::default()
        };
        let mut app = App::new(launch, Arc::new(|| ()), discard_prints());
        app.wait_for_game(Duration::from_secs(10));
        app
    }

    fn resize(&mut self, size: [u32; 2]) {
        self.app.handle_event(Event::Resized(size, 1.0), self.now);
    }

    fn find_timeline_rect(&mut self) -> Rect {
        self.app.tree().nodes.iter().find(|laid_out| laid_out.node.label == "Timeline").unwrap().rect
    }

    /// Opens a classic game of `move_count` moves, on a board that is too large to fill.
    fn with_long_game(move_count: u64) -> Self {
        let mut harness = Self::new("size = 8", WINDOW_SIZE);
        // Continuing a replay is much faster than playing the moves, which computes the appearance of every tile.
        let (mods, start_parameters, mut context) =
            (harness.app.displayed_game().unwrap().0, StartParameters::from_seed(1), TurnContext::default());
        let inputs: Vec<_> = [0, 2, 1, 3]
            .into_iter()
            .cycle()
            .take(move_count as usize)
            .map(|index| Input::Move(DirectionId(index)))
            .collect();
        start_parameters.start_game(mods, &mut context).unwrap();
        inputs.iter().for_each(|input| _ = turn::play_input(mods, &mut context, input).unwrap());
        let replay = replays::build_replay(mods, &start_parameters, &inputs, &context.position)
            .save(harness.directory.path(), "long")
            .unwrap();
        harness.app.handle_event(Event::FileDropped(replay), harness.now);
        harness.app.wait_until_idle();
        ["shift+right"; 21].into_iter().chain(["n"]).for_each(|key| harness.press(key));
        harness.app.wait_until_idle();
        assert_eq!(harness.app.displayed_game().unwrap().1.move_count, move_count);
        harness
    }

    fn play_until_move(&mut self, move_count: u64) {
        let directions =
            self.app.displayed_game().unwrap().0.config().layout.direction_ids().collect::<Vec<DirectionId>>();
        for direction in [0, 2, 1, 3, 4, 5].into_iter().filter_map(|index| directions.get(index)).cycle() {
            if self
                .app
                .displayed_game()
                .is_some_and(|(_, position)| position.move_count >= move_count || position.game_over.is_some())
            {
                break;
            }
            self.app.play_input(Input::Move(*direction));
        }
        self.press("escape");
        self.app.wait_until_idle();
    }

    fn press(&mut self, key: &str) {
        self.app.handle_event(Event::Key(KeyPress::from_chord(&key.parse().unwrap())), self.now);
    }

    /// Draws frames until the images are decoded. Each frame requests one image, as in the window.
    fn finish_decoding(&mut self) {
        for _ in 0..20 {
            self.app.draw_within_budget();
            self.app.wait_until_idle();
        }
    }

    fn draw_frame(&mut self) -> usize {
        self.now += Duration::from_micros(16_667);
        self.app.update(self.now);
        self.app.draw().1.len()
    }
}

const SCENES: [&str; 11] = [
    "classic 540x720",
    "classic 1920x1080",
    "classic 3840x2160",
    "32x32 540x720",
    "32x32 1920x1080",
    "32x32 3840x2160",
    "hex 1920x1080",
    "pictures 1920x1080",
    "pictures 3840x2160",
    "photos 1920x1080",
    "photos 3840x2160",
];

/// Returns a config with shadows, gradients, and a 12-megapixel photo for each tile rank.
fn create_photo_config(directory: &Path) -> String {
    let photo = image::RgbImage::from_fn(4032, 3024, |x, y| image::Rgb([x as u8, y as u8, (x ^ y) as u8]));
    photo.save(directory.join("1.jpg")).unwrap();
    (2..=11).for_each(|rank| _ = fs::copy(directory.join("1.jpg"), directory.join(format!("{rank}.jpg"))).unwrap());
    format!("theme = 'dawn'\nnumber_badge = true\nimages = '{}'", directory.display())
}

/// Measures one frame of play, with a key press in every twelfth frame. The relevant result is the maximum.
#[divan::bench(args = SCENES, sample_size = 1, sample_count = 480)]
fn frame(bencher: Bencher, scene: &str) {
    let (game, window) = scene.split_once(' ').unwrap();
    let (width, height) = window.split_once('x').unwrap();
    let photos = TempDir::new().unwrap();
    let config = match game {
        "32x32" => "size = 32".to_owned(),
        "photos" => create_photo_config(photos.path()),
        _ => format!("mods = '{game}'"),
    };
    let mut harness = HeadlessApp::new(&config, [width.parse().unwrap(), height.parse().unwrap()]);
    harness.play_until_move(80);
    if game == "32x32" {
        // The console fills the board, because moves would take days to do so.
        harness.press("f12");
        let fill_board_code = "for cell = 1, 1024 do game:set(cell, cell % 3 > 0 and 2 ^ math.random(40) or nil) end";
        harness.app.handle_event(
            Event::Key(KeyPress { text: Some(fill_board_code.into()), ..KeyPress::default() }),
            harness.now,
        );
        ["enter", "f12", "escape"].into_iter().for_each(|key| harness.press(key));
    }
    harness.finish_decoding();
    let (mut keys, mut frames) = (["a", "w", "d", "z", "s"].into_iter().cycle(), 0..);
    bencher.bench_local(|| {
        if frames.next().unwrap() % 12 == 0 {
            let is_over = harness.app.displayed_game().unwrap().1.game_over.is_some();
            harness.press(if is_over { "n" } else { keys.next().unwrap() });
        }
        harness.draw_frame()
    });
}

/// Measures the time from a file change to the new frame, excluding the watcher's debounce delay.
#[divan::bench(args = ["mods/classic.lua", "config.toml"], sample_count = 40)]
fn reload(bencher: Bencher, file: &str) {
    let mut harness = HeadlessApp::new("", WINDOW_SIZE);
    harness.play_until_move(50);
    let (classic, mut colors) = (create_loader().load_mod_by_name("classic").unwrap().code, 100_000..);
    bencher.bench_local(|| {
        let color = colors.next().unwrap().to_string();
        let text = if file == "config.toml" {
            format!("colors.background = '#{color}'")
        } else {
            classic.replace("eee4da", &color)
        };
        fs::write(harness.directory.path().join(file), text).unwrap();
        harness.app.reload();
        harness.draw_frame()
    });
}

/// Measures the time from the key press to the complete list, with no cached previews.
#[divan::bench(args = [0, 200], sample_count = 5, sample_size = 1)]
fn open_picker(bencher: Bencher, user_mod_count: usize) {
    bencher.with_inputs(|| open_with_user_mods(user_mod_count)).bench_local_refs(|harness| {
        harness.press("m");
        harness.app.wait_until_idle();
        harness.draw_frame()
    });
}

#[divan::bench(sample_count = 300, sample_size = 1)]
fn scroll_picker_of_200(bencher: Bencher) {
    let mut harness = open_with_user_mods(200);
    harness.resize([1920, 1080]);
    harness.press("m");
    harness.app.wait_until_idle();
    harness.draw_frame();
    bencher.bench_local(|| {
        harness.app.handle_event(Event::ScrollLines(0.5), harness.now);
        harness.draw_frame()
    });
}

fn open_with_user_mods(count: usize) -> HeadlessApp {
    let harness = HeadlessApp::new("", WINDOW_SIZE);
    let sources: Vec<_> =
        list_bundled_mods().iter().map(|name| create_loader().load_mod_by_name(name).unwrap().code).collect();
    for (index, code) in sources.iter().cycle().take(count).enumerate() {
        fs::write(harness.directory.path().join(format!("mods/own-{index}.lua")), code).unwrap();
    }
    harness
}

#[divan::bench_group(sample_count = 10)]
mod long_game {
    use super::*;

    const MOVE_COUNTS: [u64; 3] = [100, 120_000, 1_200_000];

    /// Measures the time from startup to the first frame.
    #[divan::bench(args = MOVE_COUNTS)]
    fn resume(bencher: Bencher, move_count: u64) {
        let HeadlessApp { app, directory, .. } = HeadlessApp::with_long_game(move_count);
        drop(app);
        bencher.bench_local(|| {
            let mut app = HeadlessApp::open(directory.path(), None);
            app.draw();
            assert_eq!(app.displayed_game().unwrap().1.move_count, move_count);
        });
    }

    /// Measures an undo and a move, until both are saved.
    #[divan::bench(args = MOVE_COUNTS, sample_size = 100)]
    fn undo_and_move(bencher: Bencher, move_count: u64) {
        let mut harness = HeadlessApp::with_long_game(move_count);
        bencher.bench_local(|| {
            harness.press("u");
            harness.play_until_move(move_count);
        });
    }

    #[divan::bench(args = MOVE_COUNTS, sample_count = 3, sample_size = 1)]
    fn open_replay(bencher: Bencher, move_count: u64) {
        let mut harness = HeadlessApp::with_long_game(move_count);
        bencher.bench_local(|| open_replay_screen(&mut harness));
    }

    #[divan::bench(args = MOVE_COUNTS, sample_size = 20)]
    fn scrub(bencher: Bencher, move_count: u64) {
        let mut harness = HeadlessApp::with_long_game(move_count);
        open_replay_screen(&mut harness);
        let (timeline, mut steps) = (harness.find_timeline_rect(), 0..);
        let [_, y] = timeline.center();
        harness.app.handle_event(Event::PointerMoved(timeline.center()), harness.now);
        harness.app.handle_event(Event::PointerDown, harness.now);
        bencher.bench_local(|| {
            harness.app.handle_event(
                Event::PointerMoved([(timeline.x + steps.next().unwrap() * 37 % timeline.width) as f32, y]),
                harness.now,
            );
            harness.draw_frame()
        });
    }

    fn open_replay_screen(harness: &mut HeadlessApp) {
        for key in ["t", "down", "down", "enter"] {
            harness.press(key);
            harness.app.wait_until_idle();
            harness.draw_frame();
        }
        harness.find_timeline_rect();
    }
}
