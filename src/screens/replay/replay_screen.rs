//! The screen that plays back a replay.

use std::time::Duration;

use super::player::{LoadedReplay, ReplayPlayer, ViewerMode};
use super::review_screen::ReviewScreen;
use crate::common::Result;
use crate::common::text::{format_rounded, pluralize};
use crate::media::ColorRole;
use crate::model::{Model, PlaybackSpeed, Services};
use crate::render::Rect;
use crate::screens::components::play_message::{Node, PlayMessage};
use crate::screens::components::{BoardWidget, ButtonSpec, PlayArea, build_board_with_prompt};
use crate::screens::{DisplayedGame, Screen, Transition};
use crate::settings::{Command, KeyAction};
use crate::ui::widgets::ButtonVariant;
use crate::ui::{AccessibilityRole, Action, AvailableSize, CustomWidget, IntoAction, Painter};

pub struct ReplayScreen {
    player: ReplayPlayer,
    speed: PlaybackSpeed,
    /// The time at which the next input is played. It is `None` while paused.
    next_input_time: Option<Duration>,
}

/// Opens the replay screen or the review screen, depending on `replay.mode`.
pub fn open_replay_screen(replay: LoadedReplay, services: &mut Services) -> Result<Transition> {
    Ok(Transition::Open(match replay.mode {
        ViewerMode::Replay => Box::new(ReplayScreen::new(replay, services)?),
        ViewerMode::Review => Box::new(ReviewScreen::new(replay, services)?),
    }))
}

impl ReplayScreen {
    pub fn new(replay: LoadedReplay, services: &mut Services) -> Result<Self> {
        let player = ReplayPlayer::new(replay, services)?;
        let speed = PlaybackSpeed::default();
        let next_input_time = (player.input_count() > 0).then(|| services.now + speed.interval());
        Ok(Self { player, speed, next_input_time })
    }

    fn toggle_playback(&mut self, services: &mut Services) -> Result<()> {
        if self.player.input_index == self.player.input_count() {
            self.player.seek(0, services)?;
        }
        self.next_input_time = if self.next_input_time.is_some() { None } else { Some(services.now) };
        Ok(())
    }

    fn pause_at(&mut self, input_index: usize, services: &mut Services) -> Result<()> {
        self.next_input_time = None;
        self.player.seek(input_index, services)?;
        services.announce(format!("Move {}. {}", self.player.position.move_count, self.player.view.narration));
        Ok(())
    }

    fn list_toolbar_buttons(&self) -> Vec<ButtonSpec> {
        let is_replayable = self.player.replay.check_replayable().is_ok();
        vec![
            ButtonSpec::secondary("Prev", Command::Left, self.player.input_index > 0),
            ButtonSpec::new(
                if self.next_input_time.is_some() { "Pause" } else { "Play" },
                Command::Autoplay,
                ButtonVariant::Primary,
            ),
            ButtonSpec::secondary("Next", Command::Right, self.player.input_index < self.player.input_count()),
            ButtonSpec::slower(self.speed),
            ButtonSpec::faster(self.speed),
            ButtonSpec::secondary("Review", Command::Review, is_replayable),
            ButtonSpec::secondary("Export", Command::Export, is_replayable),
            ButtonSpec::secondary("Close", Command::Back, true),
        ]
    }
}

impl Screen for ReplayScreen {
    type Message = PlayMessage;

    fn view(&self, model: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let end = &self.player.replay.timeline.final_position;
        let timeline =
            Node::custom(TimelineSlider(self.player.input_index as f32 / self.player.input_count().max(1) as f32));
        let timeline = timeline
            .with_role(AccessibilityRole::Slider, "Timeline")
            .with_description(format!("Move {} of {}", self.player.position.move_count, end.move_count));
        let theme = &model.services.theme;
        let next_input = self.player.next_input();
        let board = build_board_with_prompt(
            BoardWidget::new(&self.player.view, theme).into_node(),
            &self.player.view,
            model,
            available_size,
            next_input,
        );
        let variant = if self.player.replay.check_replayable().is_ok() {
            ButtonVariant::Primary
        } else {
            ButtonVariant::Disabled
        };
        let area = PlayArea {
            second_box: ("Move", self.player.position.move_count.to_string()),
            description: format!(
                "A replay of {} that ends with {}, at {}.",
                pluralize(end.move_count, "move"),
                pluralize(format_rounded(end.score.get()), "point"),
                self.speed
            ),
            timeline: Some(timeline.height(22.0)),
            toolbar_buttons: self.list_toolbar_buttons(),
            ..PlayArea::new(
                &self.player.rules,
                &self.player.view,
                theme,
                board,
                ButtonSpec::new("Take over", Command::NewGame, variant),
            )
        };
        area.build(available_size)
    }

    fn update(&mut self, message: &PlayMessage, model: &mut Model) -> Result<Transition> {
        match message {
            PlayMessage::Seek(fraction) => self.pause_at(self.player.get_seek_index(*fraction), &mut model.services)?,
            PlayMessage::OpenMenu(menu) => return Ok(Transition::Open(Box::new(menu.clone()))),
            PlayMessage::ClickCell(_) | PlayMessage::SelectChoice(_) => {}
        }
        Ok(Transition::Consumed)
    }

    fn handle_key_action(&mut self, action: KeyAction, model: &mut Model) -> Result<Transition> {
        let KeyAction::Command(command) = action else { return Ok(Transition::Ignored) };
        let services = &mut model.services;
        match command {
            Command::Select | Command::Autoplay => self.toggle_playback(services)?,
            Command::Faster | Command::Up => self.speed = self.speed.faster(),
            Command::Slower | Command::Down => self.speed = self.speed.slower(),
            _ if let Some(index) = self.player.get_index_after_command(command) => self.pause_at(index, services)?,
            Command::Export => self.player.export_replay(services)?,
            Command::Review => {
                self.player.replay.check_replayable()?;
                return Ok(Transition::Open(Box::new(ReviewScreen::new(self.player.replay.clone(), services)?)));
            }
            Command::NewGame => {
                self.player.continue_from_here(model)?;
                return Ok(Transition::CloseAll);
            }
            _ => return Ok(Transition::Ignored),
        }
        Ok(Transition::Consumed)
    }

    fn refresh(&mut self, model: &mut Model) {
        self.player.rebuild_view(&model.services);
    }

    fn timer_deadline(&self) -> Option<Duration> {
        self.next_input_time
    }

    fn handle_timer(&mut self, model: &mut Model) -> Result<()> {
        let (Some(deadline), now) = (self.next_input_time.take(), model.services.now) else { return Ok(()) };
        // The delay is capped, so that playback does not jump ahead after a stall.
        let delay = now.saturating_sub(deadline).min(Duration::from_millis(100));
        let step_count = 1 + delay.div_duration_f32(self.speed.interval()) as u32;
        self.player.seek(self.player.input_index + step_count as usize, &mut model.services)?;
        self.next_input_time = (self.player.input_index < self.player.input_count())
            .then(|| now - delay + self.speed.interval() * step_count);
        Ok(())
    }

    fn is_animating(&self, model: &Model) -> bool {
        self.player.is_animating(&model.services)
    }

    fn displayed_game(&self) -> Option<DisplayedGame<'_>> {
        Some(self.player.displayed_game())
    }
}

/// The field is the played fraction of the replay.
struct TimelineSlider(f32);

impl TimelineSlider {
    /// The track is inset, so that the knob fits at both ends.
    fn get_track_rect(rect: Rect) -> Rect {
        rect.inset(rect.height / 3, 0)
    }
}

impl CustomWidget for TimelineSlider {
    fn paint(&self, painter: &mut Painter, rect: Rect) {
        let track = Self::get_track_rect(rect).centered(Self::get_track_rect(rect).width, painter.to_pixels(6.0));
        let played_width = (track.width as f32 * self.0) as i32;
        painter.fill_rect(track, 3.0, ColorRole::PanelHover);
        painter.fill_rect(Rect { width: played_width, ..track }, 3.0, ColorRole::Accent);
        let knob = Rect { x: track.x + played_width, width: 0, ..track }
            .centered(painter.to_pixels(16.0), painter.to_pixels(16.0));
        painter.fill_rect(knob, 8.0, ColorRole::Accent);
    }

    fn handle_drag(&self, rect: Rect, [x, _]: [f32; 2]) -> Option<Action> {
        let track = Self::get_track_rect(rect);
        Some(PlayMessage::Seek(((x - track.x as f32) / track.width.max(1) as f32).clamp(0.0, 1.0)).into_action())
    }
}
