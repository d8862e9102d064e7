//! Computer players for simulations, checks, previews and screenshots.

use std::time::Duration;

use super::legal_inputs::pick_random_input;
use super::search::INPUT_INTERVAL;
use super::{Search, SearchLimit};
use crate::common::Result;
use crate::engine::{DirectionId, GameRng, Input, Rules, RulesConfig, StartParameters, TurnContext, turn};

/// The random strategy clicks or runs an action, if the mod has either, on average once in this many inputs.
const RANDOM_ACTION_PERIOD: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BotStrategy {
    /// Plays a random legal move.
    Random,
    /// Plays the move with the highest immediate score.
    Greedy,
    /// Searches for this duration before each input.
    TimedSearch(Duration),
    /// Searches for this many iterations with no time limit, so that the result is the same on every machine.
    FixedDepth(usize),
}

/// Plays whole games. It uses its [`BotStrategy`], a random input where the strategy finds none, and ticks when they
/// are due.
pub struct Bot {
    /// The inputs played since the last reset, including one that failed.
    pub inputs: Vec<Input>,
    strategy: BotStrategy,
    shares_budget: bool,
    rng: GameRng,
    search: Option<Search>,
    time_until_tick: Option<Duration>,
    scratch_context: TurnContext,
}

impl Bot {
    pub fn new(strategy: BotStrategy) -> Self {
        Self {
            inputs: Vec::new(),
            strategy,
            shares_budget: false,
            rng: GameRng::default(),
            search: None,
            time_until_tick: None,
            scratch_context: TurnContext::default(),
        }
    }

    /// Makes all turns that [`Self::play_until`] tries for one input share one budget, which bounds the time per input.
    pub fn with_shared_budget(self) -> Self {
        Self { shares_budget: true, ..self }
    }

    /// Resets the bot and starts a new game in `context`.
    pub fn start_game(
        &mut self,
        rules: &impl Rules,
        context: &mut TurnContext,
        parameters: &StartParameters,
    ) -> Result<()> {
        self.reset(rules.config(), parameters.seed);
        parameters.start_game(rules, context).map(drop)
    }

    /// Plays at most `max_inputs` inputs, until the game is over, the bot finds no input, or `should_stop` returns true.
    ///
    /// `should_stop` is called for every position, including the first and the last, with the inputs that led to it.
    pub fn play_until(
        &mut self,
        rules: &impl Rules,
        context: &mut TurnContext,
        max_inputs: usize,
        mut should_stop: impl FnMut(&mut TurnContext, &[Input]) -> Result<bool>,
    ) -> Result<()> {
        let mut input_count = 0;
        while !should_stop(context, &self.inputs)? && context.position.game_over.is_none() && input_count < max_inputs {
            let has_played = if self.shares_budget {
                rules.with_shared_budget(|| self.play_next_input(rules, context))?
            } else {
                self.play_next_input(rules, context)?
            };
            if !has_played {
                break;
            }
            input_count += 1;
        }
        Ok(())
    }

    /// Prepares the bot for a game that started from `seed`.
    pub fn reset(&mut self, config: &RulesConfig, seed: u64) {
        self.inputs.clear();
        // The seed must differ from the game's, or the bot's choices would correlate with the spawns.
        self.rng = GameRng::new(seed ^ 0x5851_f42d_4c95_7f2d);
        self.time_until_tick = config.next_tick_delay(None);
    }

    /// Plays at most one input. Returns false if the bot cannot continue.
    pub fn play_next_input(&mut self, rules: &impl Rules, context: &mut TurnContext) -> Result<bool> {
        let config = rules.config();
        let has_prompt = turn::query_prompt(rules, context)?.is_some();
        if let Some(remaining) = self.time_until_tick.as_mut().filter(|_| !has_prompt) {
            if *remaining < INPUT_INTERVAL {
                return self.play_input(rules, context, Input::Tick);
            }
            *remaining -= INPUT_INTERVAL;
        }
        let has_non_moves = config.has_clicks || !config.actions.is_empty();
        let skips_move =
            has_non_moves && self.strategy == BotStrategy::Random && self.rng.next_below(RANDOM_ACTION_PERIOD) == 0;
        if !skips_move && self.make_move(rules, context)? {
            return Ok(true);
        }
        match pick_random_input(rules, context, &mut self.rng)? {
            Some(input) => self.play_input(rules, context, input),
            None => Ok(skips_move || self.time_until_tick.is_some()),
        }
    }

    fn make_move(&mut self, rules: &impl Rules, context: &mut TurnContext) -> Result<bool> {
        let limit = match self.strategy {
            BotStrategy::Random => {
                return self.play_random_move(
                    rules,
                    context,
                    u32::MAX >> (32 - rules.config().layout.directions.len()),
                );
            }
            BotStrategy::Greedy => {
                let best_moves = self.find_highest_scoring_moves(rules, context);
                return self.play_random_move(rules, context, best_moves);
            }
            BotStrategy::TimedSearch(duration) => SearchLimit::from_duration(duration),
            BotStrategy::FixedDepth(iterations) => SearchLimit::from_iterations(iterations),
        };
        let search = self.search.get_or_insert_with(|| Search::new(&rules.config().layout));
        search
            .find_best_input(rules, &context.position, limit)?
            .best_input
            .map_or(Ok(false), |input| self.play_input(rules, context, input))
    }

    /// Plays a random legal move from the bit set `directions`. Attempting a move is cheaper than testing its legality
    /// first.
    fn play_random_move(&mut self, rules: &impl Rules, context: &mut TurnContext, mut directions: u32) -> Result<bool> {
        while directions != 0 {
            let skip_count = self.rng.next_below(directions.count_ones().into());
            let direction = (0..skip_count).fold(directions, |rest, _| rest & (rest - 1)).trailing_zeros();
            if self.play_input(rules, context, Input::Move(DirectionId(direction as u8)))? {
                return Ok(true);
            }
            directions &= !(1 << direction);
        }
        Ok(false)
    }

    /// Returns the legal moves with the highest score as a bit set. A move that fails ranks highest, so that its error
    /// is reported.
    fn find_highest_scoring_moves(&mut self, rules: &impl Rules, context: &TurnContext) -> u32 {
        let mut best_moves = 0;
        let mut best_score = f64::NEG_INFINITY;
        for direction in rules.config().layout.direction_ids() {
            self.scratch_context.position.clone_from(&context.position);
            self.scratch_context.position.rng = GameRng::new(self.rng.next_below(u64::MAX));
            let score = match turn::play_input(rules, &mut self.scratch_context, &Input::Move(direction)) {
                Ok(outcome) if !outcome.is_accepted => continue,
                Ok(_) => self.scratch_context.position.score.get(),
                Err(_) => f64::INFINITY,
            };
            if score > best_score {
                best_moves = 0;
                best_score = score;
            }
            best_moves |= u32::from(score == best_score) << direction.0;
        }
        best_moves
    }

    #[inline]
    fn play_input(&mut self, rules: &impl Rules, context: &mut TurnContext, input: Input) -> Result<bool> {
        let outcome = turn::play_input(rules, context, &input);
        if let (Input::Tick, Some(remaining), Ok(outcome)) = (&input, &mut self.time_until_tick, &outcome) {
            *remaining =
                (*remaining).min(INPUT_INTERVAL) + rules.config().next_tick_delay(Some(outcome)).unwrap_or_default();
        }
        if !outcome.as_ref().is_ok_and(|outcome| !outcome.is_accepted) {
            self.inputs.push(input);
        }
        Ok(outcome?.is_accepted)
    }
}
