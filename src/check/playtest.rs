//! Plays seeded games. At each step it tries every input except clicks, and calls every display hook.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::analysis::{Bot, BotStrategy, PlayFailure, legal_inputs};
use crate::common::{Error, Result, text::pluralize};
use crate::engine::{CellId, Input, Position, Rules, StartParameters, StateTable, Tile, TurnContext, turn};
use crate::script::{Appearance, HudValue, LuaRules};
use crate::session::PositionInfo;

/// The strategy and input count of each round. Random play covers clicks and actions; the search reaches high tiles.
const ROUNDS: [(BotStrategy, usize); 2] = [(BotStrategy::Random, 1200), (BotStrategy::FixedDepth(3), 3000)];
const MAX_GAMES_PER_ROUND: usize = 12;
/// Only a slow mod, or one with many directions, reaches this limit.
const ROUND_TIME_LIMIT: Duration = Duration::from_millis(1200);

#[derive(Default)]
pub struct PlaytestResult {
    /// The number of games and turns, and the best tile, formatted for display.
    pub summary: String,
    /// The non-ASCII characters that the mod displayed.
    pub characters: BTreeSet<char>,
}

pub fn run_playtest(rules: &LuaRules) -> Result<PlaytestResult, Box<PlayFailure>> {
    play_rounds(rules, &ROUNDS, ROUND_TIME_LIMIT)
}

pub fn run_short_playtest(rules: &LuaRules) -> Result<PlaytestResult, Box<PlayFailure>> {
    play_rounds(rules, &[(BotStrategy::Random, 300)], ROUND_TIME_LIMIT / 8)
}

fn play_rounds(
    rules: &LuaRules,
    rounds: &[(BotStrategy, usize)],
    time_limit: Duration,
) -> Result<PlaytestResult, Box<PlayFailure>> {
    let mut characters = BTreeSet::new();
    let mut profile = StateTable::default();
    let mut game_count = 0;
    let mut input_count = 0;
    let mut best_tile = None::<Tile>;
    let mut has_played_input = false;
    for &(strategy, mut remaining_inputs) in rounds {
        let mut bot = Bot::new(strategy);
        let deadline = Instant::now() + time_limit;
        for _ in 0..MAX_GAMES_PER_ROUND {
            let start_parameters = StartParameters { profile, ..StartParameters::from_seed(game_count) };
            let mut context = TurnContext::default();
            if let Err(error) = play_game(
                rules,
                &mut bot,
                &mut context,
                &start_parameters,
                (remaining_inputs, deadline),
                &mut characters,
            ) {
                return Err(PlayFailure::boxed(error, start_parameters, bot.inputs, context.position));
            }
            game_count += 1;
            input_count += bot.inputs.len();
            profile = context.position.profile.clone();
            best_tile = best_tile
                .into_iter()
                .chain(context.position.cells.find_max_tile())
                .max_by(|a, b| a.value().total_cmp(&b.value()));
            has_played_input |= !bot.inputs.is_empty();
            remaining_inputs = remaining_inputs.saturating_sub(bot.inputs.len());
            if remaining_inputs == 0 || Instant::now() > deadline {
                break;
            }
        }
    }
    if !has_played_input {
        let message = "no game can be played: each one ends or has no legal input before its first move. \
            Does `start` place tiles, or call `base.start(game)`? Does `lose` return true immediately?";
        let source = super::get_last_mod(&rules.stack);
        let location = ["start", "lose", "allow", "return"]
            .iter()
            .map(|identifier| source.locate_identifier(identifier))
            .find(|location| location.line.is_some());
        return Err(PlayFailure::boxed(
            Error::new(message).with_location(location),
            StartParameters::default(),
            Vec::new(),
            Position::default(),
        ));
    }
    let best_tile = best_tile.map_or_default(|tile| format!(", best tile {tile}"));
    Ok(PlaytestResult {
        summary: format!("{}, {}{best_tile}", pluralize(game_count, "game"), pluralize(input_count, "turn")),
        characters,
    })
}

fn play_game(
    rules: &LuaRules,
    bot: &mut Bot,
    context: &mut TurnContext,
    start_parameters: &StartParameters,
    (max_inputs, deadline): (usize, Instant),
    characters: &mut BTreeSet<char>,
) -> Result<()> {
    bot.start_game(rules, context, start_parameters)?;
    let mut failure = None;
    bot.play_until(rules, context, max_inputs, |context, _| {
        rules.with_shared_budget(|| call_display_hooks(rules, context, characters))?;
        if context.position.game_over.is_some() || Instant::now() > deadline {
            return Ok(true);
        }
        failure = find_failing_input(rules, context);
        Ok(failure.is_some())
    })?;
    let Some((input, error)) = failure else { return Ok(()) };
    bot.inputs.push(input);
    Err(error)
}

/// Tries every input, because a search avoids those that raise errors. Clicks are skipped, as there are too many.
fn find_failing_input(rules: &LuaRules, context: &mut TurnContext) -> Option<(Input, Error)> {
    let mut inputs =
        legal_inputs::list_inputs(rules, context).ok()?.into_iter().filter(|input| !matches!(input, Input::Click(_)));
    inputs.find_map(|input| {
        turn::play_input(rules, &mut TurnContext::new(context.position.clone()), &input)
            .err()
            .map(|error| (input, error))
    })
}

fn call_display_hooks(rules: &LuaRules, context: &mut TurnContext, characters: &mut BTreeSet<char>) -> Result<()> {
    let mut tiles: Vec<(Option<CellId>, Tile)> =
        context.position.cells.tiles().map(|(cell, tile)| (Some(cell), tile)).collect();
    let info = PositionInfo::query(rules, context);
    let (hud, status, prompt) = (info.hud?, info.status?, info.prompt?);
    info.targets?;
    let mut texts = Vec::from_iter(status);
    for entry in hud {
        texts.push(entry.label);
        match entry.value {
            HudValue::Tile(tile) => tiles.push((None, tile)),
            HudValue::Text(text) => texts.push(text),
        }
    }
    for choice in prompt.into_iter().flat_map(|prompt| prompt.choices) {
        texts.extend([choice.label].into_iter().chain(choice.text));
        tiles.extend(choice.tile.map(|tile| (None, tile)));
    }
    let mut appearances = Vec::new();
    for (cell, tile) in tiles {
        let appearance = rules.get_tile_appearance(context, &tile, cell)?;
        appearances.push(Appearance { label: appearance.label.clone().or_else(|| Some(tile.label())), ..appearance });
    }
    for &cell in rules.config().layout_for(&context.position).open_cells() {
        appearances.extend(rules.get_floor_appearance(context, cell)?);
    }
    texts.extend(
        appearances
            .into_iter()
            .flat_map(|appearance| [appearance.label, appearance.caption, appearance.badge])
            .flatten(),
    );
    characters.extend(texts.iter().flat_map(|text| text.chars()).filter(|c| !c.is_ascii()));

    context.with_saved_rng(|context| rules.rate(context))?;
    context.with_saved_rng(|context| rules.opponent(context))?;
    (0..rules.config().actions.len()).try_for_each(|action| rules.is_action_active(context, action).map(drop))
}
