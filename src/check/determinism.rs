//! Detects state outside `game.state`: the same input on the same position then has different results.

use std::time::{Duration, Instant};

use super::lint::ParsedMod;
use crate::analysis::{Bot, BotStrategy};
use crate::common::{Error, ModStack, Result};
use crate::engine::{Input, Position, StartParameters, TurnContext, turn};
use crate::script::{HudEntry, LuaRules, discard_prints};

const MAX_STEPS: usize = 1000;
const GAME_TIME_LIMIT: Duration = Duration::from_millis(50);

type Observation = (Position, Vec<HudEntry>);

pub fn find_hidden_state(stack: &ModStack, parsed_mod: &ParsedMod) -> Option<Error> {
    const SYMPTOM: &str = "the same input on the same position gave two results";
    const CONSEQUENCE: &str = "or undo, saves and replays will be incorrect";
    // The playtest reports runtime errors.
    if [BotStrategy::Random, BotStrategy::FixedDepth(2)]
        .into_iter()
        .all(|strategy| is_deterministic(stack, strategy).unwrap_or(true))
    {
        return None;
    }
    let mutated_variable = parsed_mod.find_mutated_variable();
    if let Some((table, location)) = parsed_mod.find_unordered_loop() {
        let alternative = mutated_variable
            .map_or_default(|(name, _)| format!(". If that is not the cause, move `{name}` into `game.state`"));
        let message = format!(
            "{SYMPTOM}: the order of this loop differs between runs if its keys are tiles or tables. \
             Write `pairs({table})`, {CONSEQUENCE}{alternative}"
        );
        return Some(Error::new(message).with_location(location));
    }
    let (subject, location) = match mutated_variable {
        Some((name, location)) => (format!("`{name}`"), location),
        None => ("it".to_owned(), super::get_last_mod(stack).locate_identifier("return")),
    };
    Some(
        Error::new(format!(
            "state is kept outside `game.state`: {SYMPTOM}. Move {subject} into `game.state`, {CONSEQUENCE}"
        ))
        .with_location(location),
    )
}

fn is_deterministic(stack: &ModStack, strategy: BotStrategy) -> Result<bool> {
    let load = || LuaRules::load(stack.clone(), discard_prints()).inspect(|rules| rules.disable_caches());
    let rules = load()?;
    let mut bot = Bot::new(strategy);
    let mut context = TurnContext::default();
    bot.start_game(&*rules, &mut context, &StartParameters::from_seed(0))?;
    let mut steps = Vec::new();
    let mut before = Position::default();
    let start_time = Instant::now();
    bot.play_until(&*rules, &mut context, usize::MAX, |context, inputs| {
        if let Some(input) = inputs.get(steps.len()) {
            steps.push((before.clone(), input.clone(), observe_state(&rules, context)?));
        }
        before.clone_from(&context.position);
        Ok(steps.len() >= MAX_STEPS || start_time.elapsed() >= GAME_TIME_LIMIT)
    })?;
    // The steps are replayed in reverse, as undo does: on the original Lua state, and on a new one as after a restart.
    let reproduces_steps = |rules: &LuaRules| {
        steps
            .iter()
            .rev()
            .all(|(before, input, expected)| replay_input(rules, before, input).is_ok_and(|actual| actual == *expected))
    };
    Ok(reproduces_steps(&rules) && reproduces_steps(&*load()?))
}

fn replay_input(rules: &LuaRules, before: &Position, input: &Input) -> Result<Observation> {
    let mut context = TurnContext::new(before.clone());
    turn::play_input(rules, &mut context, input)?;
    observe_state(rules, &mut context)
}

fn observe_state(rules: &LuaRules, context: &mut TurnContext) -> Result<Observation> {
    Ok((context.position.clone(), rules.get_hud(context)?))
}
