//! Loads a played game and seeks in it, for the replay and review screens.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use crate::common::{Error, ModStack, Result};
use crate::engine::{Input, Layout, Position, ReplayTimeline, Rules, TurnContext, turn};
use crate::model::{Job, Model, Services};
use crate::presentation::GameView;
use crate::screens::DisplayedGame;
use crate::script::{LuaRules, discard_prints};
use crate::session::GameSnapshot;
use crate::session::replays::ReplayFile;
use crate::settings::{Command, Overrides};
use crate::store::GameRecord;

pub struct ReplayPlayer {
    pub rules: Rc<LuaRules>,
    pub replay: LoadedReplay,
    pub view: Rc<GameView>,
    pub position: Position,
    /// The number of inputs that lead to `position`.
    pub input_index: usize,
}

/// A game with all its inputs replayed. A job builds it, because that is too slow for the UI thread.
#[derive(Clone)]
pub struct LoadedReplay {
    pub mode: ViewerMode,
    pub stack: ModStack,
    pub timeline: Arc<ReplayTimeline>,
    /// The overrides that select `stack`.
    overrides: Overrides,
    notice: Option<String>,
    /// Set if the inputs do not reproduce the game. `timeline` then has stored positions and can only be watched.
    replay_error: Option<Error>,
    /// Set if the game was played on a layout that the mods no longer have.
    earlier_layout: Option<Layout>,
}

#[derive(Clone, Copy)]
pub enum ViewerMode {
    Replay,
    Review,
}

impl LoadedReplay {
    pub fn from_file(file: ReplayFile) -> Result<Self> {
        let timeline = file.play()?.into();
        let notice = file.format_changed_mods_notice();
        Ok(Self {
            mode: ViewerMode::Replay,
            timeline,
            notice,
            stack: file.stack,
            overrides: file.overrides,
            replay_error: None,
            earlier_layout: None,
        })
    }

    pub fn start_reading_file(path: &Path, model: &mut Model) -> Job<Self> {
        let files = model.settings.files();
        let path = path.to_owned();
        model.services.jobs.spawn(move |_| Self::from_file(ReplayFile::read(&files, &path, &[])?))
    }

    /// Fails if the game can only be watched.
    pub fn check_replayable(&self) -> Result<()> {
        self.replay_error.clone().map_or(Ok(()), Err)
    }

    /// `record` must belong to the current mod stack.
    pub fn start_loading_game(record: &GameRecord, mode: ViewerMode, model: &mut Model) -> Option<Job<Self>> {
        let session = model.game.as_ref()?.session();
        let store = &model.services.store;
        let snapshot = if record.id == session.record().id {
            GameSnapshot::from_session(store, session)
        } else {
            GameSnapshot::from_record(store, record)
        };
        let stack = session.rules.stack.clone();
        let overrides = Overrides {
            daily_date: stack.daily_date,
            mods: Some(model.settings.selected_mods()),
            option_overrides: stack.option_overrides.clone(),
            size: Some(stack.size),
            ..Overrides::default()
        };
        Some(model.services.jobs.spawn(move |_| -> Result<Self> {
            let rules = LuaRules::load(stack.clone(), discard_prints())?;
            let earlier_layout = snapshot.read_earlier_layout(&rules);
            let replayed = match earlier_layout {
                Some(_) => {
                    Err(Error::new("This game cannot be reviewed, exported or taken over: the board has changed."))
                }
                None => snapshot.replay_inputs(&rules),
            };
            let (timeline, replay_error) = match (replayed, mode) {
                (Ok(timeline), _) => (timeline, None),
                (Err(error), ViewerMode::Review) => return Err(error),
                (Err(error), ViewerMode::Replay) => (
                    snapshot.read_stored_timeline(earlier_layout.as_ref().unwrap_or(&rules.config().layout))?,
                    Some(error),
                ),
            };
            Ok(Self { mode, stack, timeline: timeline.into(), overrides, notice: None, replay_error, earlier_layout })
        }))
    }
}

impl ReplayPlayer {
    pub fn new(mut replay: LoadedReplay, services: &mut Services) -> Result<Self> {
        let rules = match replay.earlier_layout.clone() {
            Some(layout) => LuaRules::load_with_layout(replay.stack.clone(), layout)?,
            None => LuaRules::load(replay.stack.clone(), discard_prints())?,
        };
        let position = replay.timeline.position_after(&*rules, 0)?;
        let view = Rc::new(GameView::from_position(&rules, &services.theme, &position));
        if let Some(notice) = replay.notice.take() {
            services.messages.notify(notice);
        }
        Ok(Self { rules, replay, view, position, input_index: 0 })
    }

    pub fn input_count(&self) -> usize {
        self.replay.timeline.inputs.len()
    }

    pub fn next_input(&self) -> Option<&Input> {
        self.replay.timeline.inputs.get(self.input_index)
    }

    /// Returns the input index at `fraction` of the timeline.
    pub fn get_seek_index(&self, fraction: f32) -> usize {
        (f64::from(fraction) * self.input_count() as f64).round() as usize
    }

    /// Returns the input index that `command` seeks to, or `None` if it is not a seek command.
    pub fn get_index_after_command(&self, command: Command) -> Option<usize> {
        let large_step = (self.input_count() / 20).max(10);
        match command {
            Command::Left | Command::Undo => Some(self.input_index.saturating_sub(1)),
            Command::Right | Command::Redo => Some(self.input_index + 1),
            Command::CursorLeft => Some(self.input_index.saturating_sub(large_step)),
            Command::CursorRight => Some(self.input_index + large_step),
            _ => None,
        }
    }

    /// Only a step forward by one input is animated.
    pub fn seek(&mut self, input_index: usize, services: &mut Services) -> Result<()> {
        let input_index = input_index.min(self.input_count());
        let timeline = &self.replay.timeline;
        let view = if input_index == self.input_index + 1
            && let Some(entry) = timeline.read_stored_entry(input_index).transpose()?
        {
            let previous = std::mem::replace(&mut self.position, entry.position.clone());
            self.view.after_redo(&self.rules, &services.theme, &previous, &entry, services.now)
        } else if input_index == self.input_index + 1 {
            let mut context = TurnContext::with_event_log(self.position.clone());
            turn::play_input(&*self.rules, &mut context, &timeline.inputs[self.input_index])?;
            self.position = context.position;
            let events = context.events.unwrap_or_default();
            self.view.after_turn(&self.rules, &services.theme, &self.position, &events, services.now)
        } else {
            self.position = timeline.position_after(&*self.rules, input_index)?;
            GameView::from_position(&self.rules, &services.theme, &self.position)
        };
        self.view = Rc::new(view);
        self.input_index = input_index;
        Ok(())
    }

    pub fn rebuild_view(&mut self, services: &Services) {
        self.view = Rc::new(GameView::from_position(&self.rules, &services.theme, &self.position));
    }

    pub fn export_replay(&self, services: &mut Services) -> Result<()> {
        self.replay.check_replayable()?;
        let timeline = self.replay.timeline.clone();
        services.export_replay(self.replay.stack.clone(), move |_| Ok(timeline))
    }

    /// Starts a game from the displayed position.
    pub fn continue_from_here(&self, model: &mut Model) -> Result<()> {
        self.replay.check_replayable()?;
        let LoadedReplay { timeline, overrides, .. } = &self.replay;
        model.continue_from_replay(
            &self.rules,
            overrides,
            timeline.start_parameters.clone(),
            timeline.inputs[..self.input_index].to_vec(),
        )
    }

    pub fn is_animating(&self, services: &Services) -> bool {
        self.view.is_animating(services.theme.animation, false, services.now)
    }

    pub fn displayed_game(&self) -> DisplayedGame<'_> {
        // If the replay ends in an error of the mod, that error is shown at the last position.
        let mod_error = self.replay.timeline.error.as_ref().filter(|_| self.input_index == self.input_count());
        // A display error is expected if the position was stored under other rules, so it is not shown.
        let display_error = self.view.error.as_ref().filter(|_| self.replay.replay_error.is_none());
        DisplayedGame { rules: &self.rules, position: &self.position, error: mod_error.or(display_error) }
    }
}
