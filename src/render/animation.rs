//! Converts the events of a turn to tile animations. The game state never waits for an animation.

use std::sync::Arc;
use std::time::Duration;

use super::TileVisual;
use crate::engine::{CellId, Effect, Layout, SlideResult, Tile, TileEvent, TileMove};
use crate::settings::{AnimationConfig, Easing};

const POP_ZOOM: f32 = 1.2;
/// A longer sequence of slides is sped up to take the time of this many slides.
const MAX_DURATION_IN_SLIDES: f32 = 12.0;
/// A turn that exceeds either of these limits is not animated.
const MAX_ANIMATED_EVENTS: usize = 8192;
const MAX_ANIMATED_SLIDES: usize = 128;
/// The duration of a change of the board layout, as a multiple of the slide duration.
const LAYOUT_TRANSITION_IN_SLIDES: f32 = 3.0;

/// The tiles of a board, indexed by cell.
pub type TileVisuals = [Option<Arc<TileVisual>>];

/// A point on the board, in cell widths.
pub type BoardPoint = [f32; 2];

/// The animation of all tiles during one turn. Each `f32` time is in seconds from its start, before `speed` applies.
#[derive(Clone)]
pub struct TurnAnimation {
    tracks: Vec<TileTrack>,
    slide_seconds: f32,
    pop_seconds: f32,
    easing: Easing,
    /// The time at which the last slide ends.
    slide_end_time: f32,
    speed: f32,
    /// The time at which the layout starts to change, and the previous layout.
    layout_change: Option<(f32, Arc<Layout>)>,
    effects: Vec<(f32, Option<BoardPoint>, Effect)>,
}

/// The state of one tile in one frame.
pub struct TileTransform<'a> {
    pub visual: &'a Arc<TileVisual>,
    pub position: BoardPoint,
    pub zoom: f32,
    pub opacity: f32,
}

/// The keyframes of one tile.
#[derive(Clone)]
struct TileTrack {
    visual: Arc<TileVisual>,
    start_position: BoardPoint,
    /// The start time and the destination of each slide.
    slides: Vec<(f32, BoardPoint)>,
    entrance_time: f32,
    entrance: TileTransition,
    exit: Option<(f32, TileTransition)>,
}

#[derive(Clone, Copy, PartialEq)]
enum TileTransition {
    Instant,
    /// The tile grows from zero size, or shrinks to it.
    Scale,
    /// The tile briefly grows to [`POP_ZOOM`].
    Pop,
}

impl TurnAnimation {
    pub fn from_static_board(layout: &Layout, tiles: &TileVisuals) -> Self {
        let create_track = |(cell, visual): (u16, &Option<Arc<TileVisual>>)| {
            Some(TileTrack::new(visual.clone()?, layout.center(CellId(cell)), f32::MIN, TileTransition::Instant))
        };
        Self {
            tracks: (0..).zip(tiles).filter_map(create_track).collect(),
            slide_seconds: 0.0,
            pop_seconds: 0.0,
            easing: Easing::default(),
            slide_end_time: 0.0,
            speed: 1.0,
            layout_change: None,
            effects: Vec::new(),
        }
    }

    /// Animates `events` from the old board to the new one. `resolve_visual` is called for each created tile.
    pub fn new(
        (old_layout, old_tiles): (&Arc<Layout>, &TileVisuals),
        (new_layout, new_tiles): (&Layout, &TileVisuals),
        events: &[TileEvent],
        config: AnimationConfig,
        resolve_visual: impl FnMut(&Tile, CellId) -> Arc<TileVisual>,
    ) -> Self {
        let slide_count =
            events.iter().filter(|event| matches!(event, TileEvent::Slide(_) | TileEvent::Reshape(..))).count();
        if events.is_empty() || events.len() > MAX_ANIMATED_EVENTS || slide_count > MAX_ANIMATED_SLIDES {
            return Self::from_static_board(new_layout, new_tiles);
        }
        let animation = Self {
            slide_seconds: config.slide.as_secs_f32(),
            pop_seconds: config.pop.as_secs_f32(),
            easing: config.easing,
            ..Self::from_static_board(old_layout, old_tiles)
        };
        let mut track_by_cell = vec![None; old_layout.cell_count()];
        let occupied_cells = old_tiles.iter().enumerate().filter(|(_, visual)| visual.is_some());
        for (track_index, (cell_index, _)) in occupied_cells.enumerate() {
            track_by_cell[cell_index] = Some(track_index);
        }
        let mut builder = AnimationBuilder {
            animation,
            layout: old_layout.clone(),
            track_by_cell,
            next_slide_delay: 0.0,
            tile_move_start_time: None,
            resolve_visual,
        };
        events.iter().for_each(|event| builder.add_event(event));
        builder.finish(new_tiles)
    }

    pub fn duration(&self) -> Duration {
        self.to_elapsed_time(self.slide_end_time + self.pop_seconds)
    }

    /// Returns the visible tiles in back-to-front order.
    pub fn tile_transforms(&self, elapsed: Duration) -> impl Iterator<Item = TileTransform<'_>> {
        let time = self.to_animation_time(elapsed);
        self.tracks.iter().filter_map(move |track| track.get_transform(self, time))
    }

    /// Returns the previous layout and the progress from 0 to 1, or `None` if no layout change is pending or running.
    pub fn layout_transition(&self, elapsed: Duration) -> Option<(&Layout, f32)> {
        let (start_time, old_layout) = self.layout_change.as_ref()?;
        let duration = LAYOUT_TRANSITION_IN_SLIDES * self.slide_seconds;
        let progress = compute_progress(self.to_animation_time(elapsed) - start_time, duration);
        (progress < 1.0).then_some((old_layout, Easing::EaseInOut.evaluate(progress)))
    }

    /// Returns each effect with its delay and its position. The position is `None` for an effect on the whole board.
    pub fn effects(&self) -> impl Iterator<Item = (Duration, Option<BoardPoint>, &Effect)> {
        self.effects.iter().map(|(time, position, effect)| (self.to_elapsed_time(*time), *position, effect))
    }

    /// Returns each tile that results from a merge, with the delay until it appears.
    pub fn merged_tiles(&self) -> impl Iterator<Item = (Duration, &TileVisual)> {
        let tracks = self.tracks.iter().filter(|track| track.entrance == TileTransition::Pop);
        tracks.map(|track| (self.to_elapsed_time(track.entrance_time), &*track.visual))
    }

    fn to_animation_time(&self, elapsed: Duration) -> f32 {
        if elapsed >= self.duration() { f32::INFINITY } else { elapsed.as_secs_f32() * self.speed }
    }

    fn to_elapsed_time(&self, animation_time: f32) -> Duration {
        Duration::from_secs_f32(animation_time / self.speed)
    }
}

/// Returns `elapsed / duration`, clamped from 0 to 1. A `duration` of zero completes immediately.
pub fn compute_progress(elapsed: f32, duration: f32) -> f32 {
    if elapsed >= duration { 1.0 } else { (elapsed / duration).max(0.0) }
}

pub fn ease_out(progress: f32) -> f32 {
    Easing::EaseOut.evaluate(progress)
}

impl TileTrack {
    fn new(visual: Arc<TileVisual>, start_position: BoardPoint, entrance_time: f32, entrance: TileTransition) -> Self {
        Self { visual, start_position, slides: Vec::new(), entrance_time, entrance, exit: None }
    }

    /// Returns `None` if the tile is not visible at `time`.
    fn get_transform(&self, animation: &TurnAnimation, time: f32) -> Option<TileTransform<'_>> {
        if time < self.entrance_time {
            return None;
        }
        let progress = compute_progress(time - self.entrance_time, animation.pop_seconds);
        let (mut zoom, mut opacity) = match self.entrance {
            TileTransition::Instant => (1.0, 1.0),
            TileTransition::Scale => (ease_out(progress), ease_out(progress)),
            TileTransition::Pop => (1.0 + (POP_ZOOM - 1.0) * ease_out(1.0 - (2.0 * progress - 1.0).abs()), 1.0),
        };
        if let Some((exit_time, exit)) = self.exit.filter(|(exit_time, _)| time >= *exit_time) {
            let duration = if exit == TileTransition::Instant { 0.0 } else { animation.pop_seconds };
            let remaining = 1.0 - compute_progress(time - exit_time, duration);
            zoom *= ease_out(remaining);
            opacity *= remaining;
        }
        let position = self.slides.iter().fold(self.start_position, |from, &(start_time, to)| {
            let progress = animation.easing.evaluate(compute_progress(time - start_time, animation.slide_seconds));
            [0, 1].map(|axis| from[axis] * (1.0 - progress) + to[axis] * progress)
        });
        (opacity > 0.0).then_some(TileTransform { visual: &self.visual, position, zoom, opacity })
    }
}

struct AnimationBuilder<F> {
    animation: TurnAnimation,
    layout: Arc<Layout>,
    /// The index in `animation.tracks` of the tile in each cell.
    track_by_cell: Vec<Option<usize>>,
    /// The next slide is delayed by this time, so that a preceding merge or spawn is visible.
    next_slide_delay: f32,
    /// Consecutive `MoveTiles` events share this start time, so that their tiles move together.
    tile_move_start_time: Option<f32>,
    resolve_visual: F,
}

impl<F: FnMut(&Tile, CellId) -> Arc<TileVisual>> AnimationBuilder<F> {
    fn add_event(&mut self, event: &TileEvent) {
        if !matches!(event, TileEvent::MoveTiles(_) | TileEvent::Effect(_)) {
            self.tile_move_start_time = None;
        }
        match event {
            TileEvent::Slide(slide) => self.add_slide(slide),
            TileEvent::Place(cell, tile) => self.add_tile_change(*cell, Some(tile)),
            TileEvent::Set(cell, tile) => self.add_tile_change(*cell, tile.as_ref()),
            TileEvent::MoveTiles(tile_moves) => self.add_tile_moves(tile_moves),
            TileEvent::Reshape(layout, cell_mapping) => self.add_layout_change(layout, cell_mapping),
            TileEvent::Effect(effect) => {
                let position = effect.cell.map(|cell| self.layout.center(cell));
                self.animation.effects.push((self.animation.slide_end_time, position, Effect::clone(effect)));
            }
        }
    }

    /// Makes the animation end on `final_tiles`, whose visuals may differ from those resolved during the turn.
    fn finish(mut self, final_tiles: &TileVisuals) -> TurnAnimation {
        for (cell, visual) in (0..).map(CellId).zip(final_tiles) {
            let Some(visual) = visual.clone() else { continue };
            match self.track_by_cell[cell.index()] {
                Some(index) => self.animation.tracks[index].visual = visual,
                None => self.add_track(visual, cell, TileTransition::Scale),
            }
        }
        let animation = self.animation;
        let max_duration = MAX_DURATION_IN_SLIDES * animation.slide_seconds.max(animation.pop_seconds / 2.0);
        TurnAnimation { speed: (animation.slide_end_time / max_duration).max(1.0), ..animation }
    }

    fn add_tile_moves(&mut self, tile_moves: &[TileMove]) {
        let start_time =
            *self.tile_move_start_time.get_or_insert(self.animation.slide_end_time + self.next_slide_delay);
        self.animation.slide_end_time = start_time + self.animation.slide_seconds;
        self.next_slide_delay = 0.0;
        let moving_tracks: Vec<_> =
            tile_moves.iter().map(|tile_move| self.track_by_cell[tile_move.from.index()].take()).collect();
        for (tile_move, moving_track) in tile_moves.iter().zip(moving_tracks) {
            if let Some(index) = moving_track {
                self.animation.tracks[index].slides.push((start_time, self.layout.center(tile_move.to)));
            }
            let covered_track = std::mem::replace(&mut self.track_by_cell[tile_move.to.index()], moving_track);
            for index in covered_track.into_iter().chain(moving_track.filter(|_| tile_move.result.is_some())) {
                self.animation.tracks[index].exit = Some((self.animation.slide_end_time, TileTransition::Instant));
            }
            if let Some(result) = &tile_move.result {
                let visual = (self.resolve_visual)(result, tile_move.to);
                self.add_track(visual, tile_move.to, TileTransition::Pop);
                self.next_slide_delay = self.animation.pop_seconds * 0.4;
            }
        }
    }

    /// `cell_mapping` gives the new cell for each old cell, or `None` if `layout` does not have it.
    fn add_layout_change(&mut self, layout: &Arc<Layout>, cell_mapping: &[Option<CellId>]) {
        let start_time = self.animation.slide_end_time + self.next_slide_delay;
        let old_layout = std::mem::replace(&mut self.layout, layout.clone());
        self.animation.layout_change.get_or_insert((start_time, old_layout));
        self.animation.slide_end_time = start_time + LAYOUT_TRANSITION_IN_SLIDES * self.animation.slide_seconds;
        self.next_slide_delay = 0.0;
        let old_track_by_cell = std::mem::replace(&mut self.track_by_cell, vec![None; layout.cell_count()]);
        for (index, new_cell) in old_track_by_cell.into_iter().zip(cell_mapping) {
            let Some(index) = index else { continue };
            let track = &mut self.animation.tracks[index];
            match new_cell {
                Some(new_cell) => {
                    track.slides.push((start_time, layout.center(*new_cell)));
                    self.track_by_cell[new_cell.index()] = Some(index);
                }
                None => track.exit = Some((start_time, TileTransition::Scale)),
            }
        }
    }

    fn add_slide(&mut self, slide: &SlideResult) {
        let start_time = self.animation.slide_end_time + self.next_slide_delay;
        self.animation.slide_end_time = start_time + self.animation.slide_seconds;
        self.next_slide_delay = if slide.merges.is_empty() { 0.0 } else { self.animation.pop_seconds * 0.4 };
        let moving_tracks: Vec<_> =
            slide.shifts.iter().map(|shift| self.track_by_cell[shift.from.index()].take()).collect();
        for (cell, tile) in &slide.created_tiles {
            let visual = (self.resolve_visual)(tile, *cell);
            self.add_track(visual, *cell, TileTransition::Pop);
        }
        for (shift, index) in slide.shifts.iter().zip(moving_tracks) {
            let Some(index) = index else { continue };
            let track = &mut self.animation.tracks[index];
            track.slides.push((start_time, self.layout.center(shift.to)));
            let destination = &mut self.track_by_cell[shift.to.index()];
            if shift.is_consumed {
                let exit = if destination.is_some() { TileTransition::Instant } else { TileTransition::Scale };
                track.exit = Some((self.animation.slide_end_time, exit));
            } else {
                *destination = Some(index);
            }
        }
    }

    /// A `tile` of `None` clears `cell`.
    fn add_tile_change(&mut self, cell: CellId, tile: Option<&Tile>) {
        let time = self.animation.slide_end_time;
        let visual = tile.map(|tile| (self.resolve_visual)(tile, cell));
        let old_track = self.track_by_cell[cell.index()].take().map(|index| &mut self.animation.tracks[index]);
        let entrance = match (&old_track, &visual) {
            (None, _) => TileTransition::Scale,
            (Some(old), _) if old.entrance_time == time => old.entrance,
            // A change that keeps the fill and the label, such as a countdown in the badge, is not animated.
            (Some(old), Some(new)) if old.visual.fill == new.fill && old.visual.label == new.label => {
                TileTransition::Instant
            }
            _ => TileTransition::Pop,
        };
        if let Some(old_track) = old_track {
            old_track.exit =
                Some((time, if visual.is_some() { TileTransition::Instant } else { TileTransition::Scale }));
        }
        if entrance != TileTransition::Instant {
            self.next_slide_delay = self.animation.pop_seconds * 0.6;
        }
        if let Some(visual) = visual {
            self.add_track(visual, cell, entrance);
        }
    }

    fn add_track(&mut self, visual: Arc<TileVisual>, cell: CellId, entrance: TileTransition) {
        self.track_by_cell[cell.index()] = Some(self.animation.tracks.len());
        let track = TileTrack::new(visual, self.layout.center(cell), self.animation.slide_end_time, entrance);
        self.animation.tracks.push(track);
    }
}
