//! A running game and the parameters that it starts from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Cells, GameRng, History, HistoryEntry, Input, Layout, Position, Rules, RulesRevision, StateTable, TileEvent,
    TurnContext, TurnOutcome, notation, turn,
};
use crate::common::{Error, ModStack, Result};

/// One game with undo and redo. Methods take the rules as a parameter, because a reload can replace them.
pub struct Game {
    pub start_parameters: Arc<StartParameters>,
    pub history: History,
    /// The layout of the rules, against which stored entries are validated.
    base_layout: Arc<Layout>,
    context: TurnContext,
    current_entry: HistoryEntry,
    current_index: usize,
    /// Whether `history` has the position and the inputs of `current_entry`.
    is_written: bool,
    /// The last result of [`Self::compute_initial_state`].
    cached_initial_state: Option<(Arc<RulesRevision>, StateTable)>,
}

impl Game {
    pub fn start(rules: &impl Rules, mut start_parameters: StartParameters) -> Result<(Self, TurnOutcome)> {
        let mut context = TurnContext::with_event_log(Position::default());
        let outcome = start_parameters.start_game(rules, &mut context)?;
        if start_parameters.board_text.take().is_some() {
            start_parameters.board = Some(context.position.cells.clone());
        }
        let revision = Arc::new(RulesRevision::new(&rules.config().version, &context.position.state));
        let current_entry = HistoryEntry { inputs: Vec::new(), position: context.position.clone(), revision };
        let mut history = History::default();
        history.write_entry(0, &current_entry);
        let base_layout = rules.config().layout.clone();
        Ok((
            Self {
                start_parameters: start_parameters.into(),
                history,
                base_layout,
                context,
                current_entry,
                current_index: 0,
                is_written: true,
                cached_initial_state: None,
            },
            outcome,
        ))
    }

    /// Resumes the game at entry `index`, whose page must be loaded in `history`.
    pub fn resume(
        rules: &impl Rules,
        start_parameters: Arc<StartParameters>,
        mut history: History,
        index: usize,
    ) -> Result<Self> {
        let current_entry =
            history.read_entry(index)?.ok_or_else(|| Error::new(format!("saved move {index} is missing")))?;
        let base_layout = rules.config().layout.clone();
        current_entry.position.validate(&base_layout)?;
        let context = TurnContext::with_event_log(current_entry.position.clone());
        Ok(Self {
            start_parameters,
            history,
            base_layout,
            context,
            current_entry,
            current_index: index,
            is_written: true,
            cached_initial_state: None,
        })
    }

    pub fn current_entry(&self) -> &HistoryEntry {
        &self.current_entry
    }

    pub fn position(&self) -> &Position {
        &self.current_entry.position
    }

    /// Returns the board changes of the last turn.
    pub fn events(&self) -> &[TileEvent] {
        self.context.events.as_deref().unwrap_or_default()
    }

    /// Returns the index of the current entry, which is also the number of available undo steps.
    pub fn current_index(&self) -> usize {
        self.current_index
    }

    pub fn redo_count(&self) -> usize {
        self.history.entry_count() - self.current_index - 1
    }

    pub fn play(&mut self, rules: &impl Rules, input: Input) -> Result<TurnOutcome> {
        let outcome = turn::play_input(rules, &mut self.context, &input)?;
        // Undo can reach an entry with an outdated profile, and synchronizing that must not discard the redo entries.
        let is_visible =
            self.context.position.differs_from(&self.current_entry.position) && !matches!(input, Input::SyncProfile(_));
        if is_visible && input.is_from_player() {
            self.begin_entry();
        }
        // A tick, or an input that only advanced the RNG, is appended to the current entry.
        if self.context.position != self.current_entry.position {
            self.current_entry.push_input(input);
            self.commit_position(is_visible);
        }
        Ok(outcome)
    }

    /// Applies a change that is not an input, such as a console command, as a new undoable entry.
    pub fn apply_external_edit(
        &mut self,
        rules: &impl Rules,
        change: impl FnOnce(&mut TurnContext) -> Result<()>,
    ) -> Result<TurnOutcome> {
        let outcome = turn::apply_external_edit(rules, &mut self.context, change)?;
        if self.context.position != self.current_entry.position {
            self.begin_entry();
            self.commit_position(true);
        }
        Ok(outcome)
    }

    /// Replaces the current position without calling a hook or adding an entry.
    pub fn overwrite_position(&mut self, position: Position) {
        self.context.position = position;
        self.commit_position(true);
    }

    /// If the current entry was made under other rules, adds the state keys that are new in `rules` and reevaluates the
    /// end conditions.
    pub fn migrate_to_rules(&mut self, rules: &impl Rules) -> Result<TurnOutcome> {
        if self.current_entry.revision.version == rules.config().version {
            return Ok(TurnOutcome::default());
        }
        let (revision, initial_state) = self.compute_initial_state(rules)?;
        self.context.position.state =
            self.current_entry.revision.add_missing_keys(&self.current_entry.position.state, &initial_state);
        self.current_entry.revision = revision;
        let outcome = turn::apply_external_edit(rules, &mut self.context, |_| Ok(()));
        if self.context.position != self.current_entry.position {
            self.commit_position(false);
        }
        outcome
    }

    /// Returns the revision of `rules`, and the state with which they would have started this game.
    pub fn compute_initial_state(&mut self, rules: &impl Rules) -> Result<(Arc<RulesRevision>, StateTable)> {
        let version = &rules.config().version;
        if let Some(cached) = &self.cached_initial_state
            && cached.0.version == *version
        {
            return Ok(cached.clone());
        }
        let mut context = TurnContext::default();
        StartParameters { board: None, ..StartParameters::clone(&self.start_parameters) }
            .start_game(rules, &mut context)?;
        let initial_state = context.position.state;
        Ok(self
            .cached_initial_state
            .insert((Arc::new(RulesRevision::new(version, &initial_state)), initial_state))
            .clone())
    }

    /// Makes entry `index` current. Returns false and changes nothing if its page is not loaded.
    pub fn seek_to(&mut self, index: usize) -> Result<bool> {
        let Some(entry) = self.history.read_entry(index)? else { return Ok(false) };
        entry.position.validate(&self.base_layout)?;
        self.context = TurnContext::with_event_log(entry.position.clone());
        self.current_entry = entry;
        self.current_index = index;
        self.is_written = true;
        Ok(true)
    }

    fn begin_entry(&mut self) {
        if !self.is_written {
            self.write_current_entry();
        }
        self.current_index += 1;
        self.current_entry.inputs.clear();
    }

    /// Copies the context's position to the current entry. Writing it to the history discards the redo entries, so if
    /// there are any, the write is deferred unless `discards_redo` is set.
    fn commit_position(&mut self, discards_redo: bool) {
        self.current_entry.position.clone_from(&self.context.position);
        self.is_written = false;
        if discards_redo || self.redo_count() == 0 {
            self.write_current_entry();
        }
    }

    fn write_current_entry(&mut self) {
        self.history.write_entry(self.current_index, &self.current_entry);
        self.is_written = true;
    }
}

/// Everything but the rules that determines the first position of a game. Saves depend on the field order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StartParameters {
    pub seed: u64,
    /// Tiles that replace those placed by the `start` hook.
    pub board: Option<Cells>,
    /// `board` as text, which can only be parsed for the layout that `start` sets. [`Game::start`] converts it to
    /// `board`.
    #[serde(skip)]
    pub board_text: Option<String>,
    /// The initial value of `game.profile`.
    pub profile: StateTable,
}

impl StartParameters {
    pub fn from_seed(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Uses a random 32-bit seed, which is short enough to share.
    pub fn random() -> Self {
        Self::from_seed(rand::random::<u32>().into())
    }

    /// Derives the seed from the date for a daily game, and uses a random seed otherwise.
    pub fn for_first_game(stack: &ModStack) -> Self {
        let Some(date) = stack.daily_date else { return Self::random() };
        let digits = 10_000 * date.year() as u64 + 100 * date.month() as u64 + date.day() as u64;
        Self::from_seed(GameRng::new(digits).next_below(1 << 32))
    }

    /// Derives the next game's seed from this one, so that one seed determines a series of games.
    pub fn for_next_game(&self) -> Self {
        Self::from_seed(GameRng::new(!self.seed).next_below(1 << 48))
    }

    pub fn with_board(self, text: &str) -> Self {
        Self { board_text: Some(text.to_owned()), ..self }
    }

    /// Returns the board as text for [`Self::with_board`], or `None` if there is no custom board.
    pub fn format_board(&self, rules: &impl Rules) -> Option<String> {
        let mut context = TurnContext::default();
        if self.board.is_none() || self.start_game(rules, &mut context).is_err() {
            return self.board_text.clone();
        }
        Some(notation::format_board(&rules.config().layout_for(&context.position), &context.position.cells))
    }

    pub fn start_game(&self, rules: &impl Rules, context: &mut TurnContext) -> Result<TurnOutcome> {
        let seed_and_profile = (self.seed, &self.profile);
        match (&self.board, &self.board_text) {
            (Some(cells), _) => turn::start_game_with_tiles(rules, context, seed_and_profile, |_| Ok(cells.clone())),
            (None, Some(text)) => turn::start_game_with_tiles(rules, context, seed_and_profile, |layout| {
                notation::parse_board(layout, text)
            }),
            (None, None) => turn::start_game(rules, context, self.seed, &self.profile),
        }
    }
}
