//! The displayed form of a position, with the animation that led to it.

use std::sync::Arc;
use std::time::Duration;

use super::active_effect::ActiveEffect;
use super::view_builder::{ActionState, HudBox, PromptView, ViewBuilder};
use crate::common::{Error, text};
use crate::engine::{
    CellId, DirectionId, FiniteF64, HistoryEntry, Input, Layout, Position, Rules, Tile, TileEvent, TurnContext, turn,
};
use crate::render::{TileTransform, TileVisual, TileVisuals, TurnAnimation};
use crate::script::LuaRules;
use crate::settings::{AnimationConfig, Theme};

/// Animations start at this offset, so that the first frame after an input already shows movement.
const ANIMATION_START_OFFSET: Duration = Duration::from_millis(16);
const UNDO_SPEED: f32 = 1.5;
const NUDGE_DURATION_IN_SLIDES: f32 = 1.8;

#[derive(Clone)]
pub struct GameView {
    pub layout: Arc<Layout>,
    pub tiles: Vec<Option<Arc<TileVisual>>>,
    /// The cells that have a floor appearance.
    pub floors: Vec<(CellId, Arc<TileVisual>)>,
    /// The floors of the previous turn, which are shown during a layout transition.
    pub previous_floors: Vec<(CellId, Arc<TileVisual>)>,
    /// The clickable cells. It is `None` if every cell is clickable.
    pub targets: Option<Vec<CellId>>,
    pub prompt: Option<PromptView>,
    pub status: Option<String>,
    pub hud: Vec<HudBox>,
    pub actions: Vec<ActionState>,
    pub score: FiniteF64,
    /// The most recent change of the score, and its time.
    pub score_change: Option<(f64, Duration)>,
    pub animation: TurnAnimation,
    /// The animation of an undone turn, which plays in reverse, and the time at which it ends.
    undo_animation: Option<(TurnAnimation, Duration)>,
    /// The direction of a blocked move, and the start time and the duration of its animation.
    nudge: Option<(DirectionId, Duration, Duration)>,
    /// The visible and the scheduled effects, including those of earlier turns.
    pub effects: Vec<ActiveEffect>,
    /// The time of the last turn. It is `None` for a position that is shown without animation.
    animation_start: Option<Duration>,
    /// The description of the last turn for screen readers.
    pub narration: String,
    /// The first error of a display hook.
    pub error: Option<Error>,
}

impl GameView {
    pub fn from_position(rules: &LuaRules, theme: &Theme, position: &Position) -> Self {
        Self::build(rules, theme, position, |_, _| ())
    }

    /// Animates the initial tiles of a new game onto an empty board.
    pub fn from_new_game(
        rules: &LuaRules,
        theme: &Theme,
        position: &Position,
        events: &[TileEvent],
        now: Duration,
    ) -> Self {
        let final_layout_events =
            events.rsplit(|event| matches!(event, TileEvent::Reshape(..))).next().unwrap_or_default();
        Self::build(rules, theme, position, |view, builder| {
            view.start_animation(builder, (&view.layout.clone(), &[]), final_layout_events, now);
        })
    }

    /// Returns the view of `position`, animated by `events`. An unfinished animation skips to its end.
    pub fn after_turn(
        &self,
        rules: &LuaRules,
        theme: &Theme,
        position: &Position,
        events: &[TileEvent],
        now: Duration,
    ) -> Self {
        let mut next = Self::build(rules, theme, position, |view, builder| {
            view.previous_floors = self.floors.clone();
            view.effects.extend(self.effects.iter().filter(|effect| effect.end > now).cloned());
            view.start_animation(builder, (&self.layout, &self.tiles), events, now);
        });
        let points = next.score.get() - self.score.get();
        next.score_change = if points == 0.0 { self.score_change } else { Some((points, now)) };
        if points != 0.0 {
            next.narration += &format!("Score {}. ", text::format_rounded(next.score.get()));
        }
        if let Some(status) = next.status.as_ref().filter(|_| next.status != self.status) {
            next.narration += &format!("{status} ");
        }
        if let Some(PromptView { prompt, .. }) = &next.prompt {
            next.narration += &format!("{}. {}", prompt.title, prompt.text.as_deref().unwrap_or_default());
        }
        // The previous animation continues through a turn that changes no tile, such as an idle tick.
        if events.is_empty() && self.tiles == next.tiles && position.game_over.is_none() {
            next.animation = self.animation.clone();
            next.animation_start = self.animation_start;
            next.previous_floors = self.previous_floors.clone();
        }
        next
    }

    /// Returns the view of `position`, and animates `undone_entry` in reverse.
    pub fn after_undo(
        &self,
        rules: &LuaRules,
        theme: &Theme,
        position: &Position,
        undone_entry: &HistoryEntry,
        now: Duration,
    ) -> Self {
        let events = replay_events(rules, position, undone_entry).filter(|events| !has_layout_change(events));
        Self::build(rules, theme, position, |view, builder| {
            let Some(events) = events else { return };
            let resolve_visual = |tile: &Tile, cell| builder.build_tile_visual(tile, Some(cell));
            let before = (&view.layout, &view.tiles[..]);
            let after = (&*self.layout, &self.tiles[..]);
            let animation = TurnAnimation::new(before, after, &events, theme.animation, resolve_visual);
            let end = now + animation.duration().div_f32(UNDO_SPEED).saturating_sub(ANIMATION_START_OFFSET);
            view.undo_animation = Some((animation, end));
        })
    }

    /// Returns the view of `entry`, animated from the `previous` position.
    pub fn after_redo(
        &self,
        rules: &LuaRules,
        theme: &Theme,
        previous: &Position,
        entry: &HistoryEntry,
        now: Duration,
    ) -> Self {
        match replay_events(rules, previous, entry) {
            Some(events) => self.after_turn(rules, theme, &entry.position, &events, now),
            None => Self::from_position(rules, theme, &entry.position),
        }
    }

    /// Animates a blocked move. A repeated key does not restart a running nudge in the same direction.
    pub fn with_nudge(&self, direction: DirectionId, config: AnimationConfig, now: Duration) -> Self {
        let unfinished = self.nudge.filter(|&(nudge_direction, start_time, duration)| {
            nudge_direction == direction && now < start_time + duration
        });
        let nudge =
            (direction, now.saturating_sub(ANIMATION_START_OFFSET), config.slide.mul_f32(NUDGE_DURATION_IN_SLIDES));
        Self { nudge: unfinished.or(Some(nudge)), ..self.clone() }
    }

    /// Returns the direction of the running nudge, and its progress from 0 to 1.
    pub fn nudge_progress(&self, now: Duration) -> Option<(DirectionId, f32)> {
        let (direction, start_time, duration) = self.nudge?;
        (start_time..start_time + duration)
            .contains(&now)
            .then(|| (direction, (now - start_time).div_duration_f32(duration)))
    }

    /// Returns the visible tiles in back-to-front order.
    pub fn tile_transforms(&self, now: Duration) -> Vec<TileTransform<'_>> {
        match &self.undo_animation {
            Some((animation, end)) if now < *end => {
                animation.tile_transforms((*end - now).mul_f32(UNDO_SPEED)).collect()
            }
            _ => self.animation.tile_transforms(self.elapsed(now)).collect(),
        }
    }

    /// Returns the text that a hint shows for `input`.
    pub fn describe_input(&self, input: &Input) -> String {
        match input {
            Input::Move(direction) | Input::Slide(direction) => self.layout.direction(*direction).name.clone(),
            Input::Tick | Input::SyncProfile(_) => "wait".to_owned(),
            Input::Act(name) => name.to_string(),
            Input::Click(cell) => {
                let [row, column] = self.layout.row_and_column(*cell);
                format!("row {row}, column {column}")
            }
            Input::Choose(number) => {
                let choice = self.prompt.as_ref().and_then(|view| view.prompt.choices.get(usize::from(*number) - 1));
                choice.map_or_default(|choice| choice.label.clone())
            }
        }
    }

    /// Returns the time since the start of the animation.
    pub fn elapsed(&self, now: Duration) -> Duration {
        self.animation_start.map_or(Duration::MAX, |start_time| now.saturating_sub(start_time) + ANIMATION_START_OFFSET)
    }

    /// Returns the time at which the tiles stop moving, or `None` for a view without animation.
    pub fn animation_end(&self) -> Option<Duration> {
        Some((self.animation_start? + self.animation.duration()).saturating_sub(ANIMATION_START_OFFSET))
    }

    /// If `has_end_message` is true, the fade-in of that message counts as animation.
    pub fn is_animating(&self, config: AnimationConfig, has_end_message: bool, now: Duration) -> bool {
        let fade = if has_end_message || self.prompt.is_some() { config.fade } else { Duration::ZERO };
        self.animation_end().is_some_and(|end_time| now < end_time + fade)
            || self.undo_animation.as_ref().is_some_and(|(_, end)| now < *end)
            || self.nudge_progress(now).is_some()
            || self.effects.iter().any(|effect| now < effect.end)
            || self.score_change.is_some_and(|(_, start_time)| now < start_time + config.points)
    }

    fn build(
        rules: &LuaRules,
        theme: &Theme,
        position: &Position,
        customize: impl FnOnce(&mut Self, &mut ViewBuilder),
    ) -> Self {
        rules.with_shared_budget(|| {
            let mut builder = ViewBuilder::new(rules, theme, position);
            let layout = rules.config().layout_for(position).into_owned();
            let tiles: Vec<_> =
                position.cells.iter().map(|(cell, tile)| Some(builder.build_tile_visual(&tile?, Some(cell)))).collect();
            let floors = layout
                .open_cells()
                .iter()
                .filter_map(|&cell| Some((cell, builder.build_floor_visual(cell)?)))
                .collect();
            let mut actions = Vec::from_fn(rules.config().actions.len(), |action| builder.query_action_state(action));
            let info = builder.query_position_info();
            actions.iter_mut().for_each(|action| action.is_enabled &= info.accepts_moves);
            let mut view = Self {
                floors,
                actions,
                hud: builder.build_hud(info.hud),
                status: builder.record_error_or_default(info.status),
                prompt: builder.build_prompt(info.prompt),
                targets: builder.record_error_or_default(info.targets),
                score: position.score,
                score_change: None,
                animation: TurnAnimation::from_static_board(&layout, &tiles),
                undo_animation: None,
                nudge: None,
                effects: Vec::new(),
                previous_floors: Vec::new(),
                animation_start: None,
                narration: String::new(),
                error: None,
                layout,
                tiles,
            };
            customize(&mut view, &mut builder);
            Self { error: builder.first_error, ..view }
        })
    }

    fn start_animation(
        &mut self,
        builder: &mut ViewBuilder,
        before: (&Arc<Layout>, &TileVisuals),
        events: &[TileEvent],
        now: Duration,
    ) {
        let theme = builder.theme;
        // After a layout change, a cell ID in `events` may not exist in the current layout.
        let is_same_board = !has_layout_change(events);
        let resolve_visual = |tile: &Tile, cell| builder.build_tile_visual(tile, is_same_board.then_some(cell));
        self.animation =
            TurnAnimation::new(before, (&self.layout, &self.tiles), events, theme.animation, resolve_visual);
        for (delay, position, effect) in self.animation.effects() {
            ActiveEffect::schedule(&mut self.effects, effect, position, now + delay, theme);
        }
        self.narration = builder.narrate_turn(events, before.0);
        self.animation_start = Some(now);
    }
}

/// Recomputes the events of `entry`, which are not stored. Returns `None` if its input now gives other tiles.
fn replay_events(rules: &LuaRules, before: &Position, entry: &HistoryEntry) -> Option<Vec<TileEvent>> {
    let (input, _) = entry.inputs.first()?;
    let mut context = TurnContext::with_event_log(before.clone());
    rules.with_print_muted(|| turn::play_input(rules, &mut context, input)).ok()?;
    context.events.filter(|_| context.position.cells == entry.position.cells)
}

fn has_layout_change(events: &[TileEvent]) -> bool {
    events.iter().any(|event| matches!(event, TileEvent::Reshape(..)))
}
