//! `lua2048 screenshot`: renders the window to a PNG file without a display.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::args::DisplayArgs;
use super::directories::{DirectoryArgs, path_parser};
use super::terminal::{self, AlreadyReported};
use crate::analysis::{Bot, BotStrategy};
use crate::app::{App, Event};
use crate::content::{has_extension, write_atomically};
use crate::engine::{Input, Rules, TurnContext};
use crate::input::{KeyChord, KeyPress};
use crate::settings::Command;

const MAX_IMAGE_SIDE: f64 = 8192.0;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// Every animation has ended after this much simulated time.
const AFTER_ANIMATIONS: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "OUT.png", value_parser = path_parser())]
    out: PathBuf,
    #[command(flatten)]
    display: DisplayArgs,
    /// Pixels for each pixel of the window, as on a dense screen
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Let the computer play this many inputs first
    #[arg(long, value_name = "N", default_value_t = 0)]
    autoplay: u32,
    /// Then press these keys, such as "left up f1"
    #[arg(long, value_delimiter = ' ')]
    keys: Vec<KeyChord>,
    /// Draw all of the theme: its ranks, buttons, notices and endings
    #[arg(long)]
    sheet: bool,
    /// Draw the frame this long after the last key, and not after the animations end
    #[arg(long, value_name = "MS")]
    at: Option<u32>,
}

pub fn run(args: Args, directories: &DirectoryArgs) -> Result<()> {
    verify_output_path(&args.out)?;
    let mut app =
        App::new(args.display.into_launch_options(directories)?, Arc::new(|| ()), terminal::create_print_callback());
    // The game's tick timer is paused while the window is unfocused.
    app.handle_event(Event::FocusChanged(false), Duration::ZERO);
    app.wait_until_idle();
    ensure!(!app.has_file_errors(), AlreadyReported);

    let window = app.window_config();
    let [width, height] = [window.width, window.height].map(|side| (f64::from(side) * args.scale).round());
    let is_size_valid = [width, height].iter().all(|side| (1.0..=MAX_IMAGE_SIDE).contains(side));
    ensure!(
        is_size_valid,
        "--scale {} produces an image of {width}x{height}, but the limit for each side is 1 to {MAX_IMAGE_SIDE}",
        args.scale
    );

    app.handle_event(Event::Resized([width as u32, height as u32], args.scale as f32), Duration::ZERO);
    generate_bot_inputs(&app, args.autoplay).into_iter().for_each(|input| app.play_input(input));
    app.wait_until_idle();
    for chord in &args.keys {
        app.handle_event(Event::Key(KeyPress::from_chord(chord)), AFTER_ANIMATIONS);
        app.wait_until_idle();
    }
    if args.sheet {
        app.run_command(Command::Sheet);
    }
    app.update(AFTER_ANIMATIONS + args.at.map_or(AFTER_ANIMATIONS, |ms| Duration::from_millis(ms.into())));
    let png = app.draw().0.to_png()?;
    // Images are decoded lazily, so a corrupt one is detected only by drawing.
    ensure!(!app.has_image_errors(), AlreadyReported);
    // A pipe or a device such as /dev/stdout cannot be replaced.
    let is_stream = args.out.exists() && !args.out.is_file();
    let result = if is_stream { std::fs::write(&args.out, png) } else { write_atomically(&args.out, &png) };
    result.with_context(|| format!("cannot write {}", args.out.display()))
}

/// Rejects a path that was probably meant as an input, such as that of a mod.
fn verify_output_path(path: &Path) -> Result<()> {
    let name = path.display();
    if path.is_file() {
        let mut header = Vec::new();
        let result =
            std::fs::File::open(path).and_then(|file| file.take(PNG_SIGNATURE.len() as u64).read_to_end(&mut header));
        result.with_context(|| format!("cannot read {name}"))?;
        let is_png = header == PNG_SIGNATURE || (header.is_empty() && !has_other_extension(path));
        ensure!(is_png, "the output file {name} exists and is not a PNG; to draw a mod or theme, use --mod or --theme");
    } else if !path.exists() {
        ensure!(!has_other_extension(path), "the output file {name} must have the extension .png");
    }
    Ok(())
}

fn has_other_extension(path: &Path) -> bool {
    path.extension().is_some() && !has_extension(path, &["png"])
}

/// Omits an input that would end the game, so that the screenshot shows a game in progress.
fn generate_bot_inputs(app: &App, count: u32) -> Vec<Input> {
    let Some((rules, position)) = app.displayed_game().filter(|_| count > 0) else { return Vec::new() };
    let mut bot = Bot::new(BotStrategy::FixedDepth(3));
    let mut context = TurnContext::new(position.clone());
    bot.reset(rules.config(), 0);
    _ = bot.play_until(rules, &mut context, count as usize, |_, _| Ok(false));
    if context.position.game_over.is_some() {
        bot.inputs.pop();
    }
    bot.inputs
}
