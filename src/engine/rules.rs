use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use smallvec::SmallVec;

use super::{
    CellId, DirectionId, EndMessage, Layout, LineCache, Position, Prompt, SlideResult, Tile, TurnContext, TurnOutcome,
};
use crate::common::{Error, Result, text};
use crate::input::KeyChord;

/// The rules of a game. Most methods are the mod hooks of the same name.
///
/// A hook may call back into the engine, so each method takes `&self` and borrows the context for its call.
pub trait Rules {
    fn config(&self) -> &RulesConfig;

    /// Makes all hooks that `work` calls share one budget. Outside of it, each hook call has its own budget.
    fn with_shared_budget<T>(&self, work: impl FnOnce() -> T) -> T;

    /// Counts the times that a hook has used anything but its tile arguments. A result is cacheable if the count is
    /// unchanged.
    fn side_effect_count(&self) -> u64;

    /// Returns `None` if caching is disabled.
    fn line_cache(&self) -> Option<&LineCache>;

    fn start(&self, context: &mut TurnContext) -> Result<()>;
    fn spawn(&self, context: &mut TurnContext, slide_result: Option<&SlideResult>) -> Result<Option<Spawn>>;
    /// Returns the merge at the front of `tiles`, which has at least two items, or `None` if they do not merge.
    fn merge(&self, context: &mut TurnContext, tiles: &[Tile]) -> Result<Option<MergeResult>>;
    fn fixed(&self, context: &mut TurnContext, tile: &Tile) -> Result<bool>;
    fn allow(&self, context: &mut TurnContext, direction: DirectionId) -> Result<bool>;
    fn after_move(&self, context: &mut TurnContext, slide_result: Option<&SlideResult>) -> Result<()>;
    fn after_spawn(&self, context: &mut TurnContext, slide_result: Option<&SlideResult>) -> Result<()>;
    fn check_win(&self, context: &mut TurnContext) -> Result<Option<EndMessage>>;
    fn check_loss(&self, context: &mut TurnContext) -> Result<Option<EndMessage>>;
    fn playable(&self, context: &mut TurnContext) -> Result<bool>;
    /// Returns the delay until the next tick, or `None` for the default interval.
    fn tick(&self, context: &mut TurnContext) -> Result<Option<Duration>>;
    fn click(&self, context: &mut TurnContext, cell: CellId) -> Result<()>;
    /// `action_index` is an index into [`RulesConfig::actions`].
    fn is_action_enabled(&self, context: &mut TurnContext, action: usize) -> Result<bool>;
    fn run_action(&self, context: &mut TurnContext, action: usize) -> Result<()>;
    fn prompt(&self, context: &mut TurnContext) -> Result<Option<Prompt>>;
    /// `number` is the 1-based number of an enabled choice in the prompt.
    fn choose(&self, context: &mut TurnContext, number: u8) -> Result<()>;
    /// Returns the clickable cells in ascending order, or `None` if every cell is clickable.
    fn targets(&self, context: &mut TurnContext) -> Result<Option<Vec<CellId>>>;
    fn finish(&self, context: &mut TurnContext) -> Result<()>;
    fn after_sync(&self, context: &mut TurnContext) -> Result<()>;
    fn rate(&self, context: &mut TurnContext) -> Result<Option<f64>>;
    /// Returns whether the next input belongs to an opponent, who tries to make the player lose.
    fn opponent(&self, context: &mut TurnContext) -> Result<bool>;
}

/// The part of the rules that is static data.
#[derive(Clone, Debug)]
pub struct RulesConfig {
    /// An identifier that changes with every edit of the rules. Saves contain it.
    pub version: String,
    /// The layout on which each game starts. Any later layout has the same directions.
    pub layout: Arc<Layout>,
    pub slide_kind: SlideKind,
    pub has_free_moves: bool,
    /// Whether undo leaves the player's profile unchanged.
    pub has_permanent_profile: bool,
    /// The default delay between ticks, or `None` if the game has no ticks.
    pub tick_interval: Option<Duration>,
    pub has_clicks: bool,
    pub has_prompts: bool,
    pub has_goal: bool,
    pub has_rating: bool,
    pub has_opponent: bool,
    pub has_fixed_tiles: bool,
    /// If false, no [`SlideResult`] is built for the hooks, which allows cached slides.
    pub needs_slide_result: bool,
    pub actions: Vec<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlideKind {
    /// Tiles move as far as they can.
    Full,
    /// Each segment of a line closes one gap or makes one merge.
    Step,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: Arc<str>,
    pub keys: Vec<KeyChord>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spawn {
    pub tile: Tile,
    pub cell: Option<CellId>,
}

/// The first `consumed_count` tiles are replaced by `result_tiles`, which must differ from them and not outnumber them.
#[derive(Clone, Debug, PartialEq)]
pub struct MergeResult {
    pub consumed_count: usize,
    pub result_tiles: SmallVec<Tile, 1>,
    pub points: f64,
}

impl RulesConfig {
    /// Returns the layout of `position` without borrowing `position`. Only a custom layout costs a reference count.
    #[inline]
    pub fn layout_for(&self, position: &Position) -> Cow<'_, Arc<Layout>> {
        position.custom_layout.clone().map_or(Cow::Borrowed(&self.layout), Cow::Owned)
    }

    /// Returns the delay until the next tick, or `None` if the game has no ticks.
    pub fn next_tick_delay(&self, last_outcome: Option<&TurnOutcome>) -> Option<Duration> {
        const MIN_TICK_DELAY: Duration = Duration::from_millis(10);
        Some(
            last_outcome
                .and_then(|last_outcome| last_outcome.next_tick_delay)
                .unwrap_or(self.tick_interval?)
                .max(MIN_TICK_DELAY),
        )
    }

    pub fn resolve_action(&self, name: &str) -> Result<usize> {
        let names = self.actions.iter().map(|action| &action.name);
        let index = self.actions.iter().position(|action| *action.name == *name);
        index.ok_or_else(|| Error::new(text::format_unknown_name("action", name, names)))
    }
}
