//! The screen that reviews a game and shows its mistakes.

use super::player::{LoadedReplay, ReplayPlayer};
use super::review_graph::ReviewGraph;
use crate::analysis::{MoveAnalysis, Review};
use crate::common::Result;
use crate::common::text::pluralize;
use crate::media::ColorRole;
use crate::model::{Job, Model, ReviewProgress, Services, start_review};
use crate::screens::components::play_message::{Node, PlayMessage};
use crate::screens::components::{BoardWidget, ButtonSpec, PlayArea, build_board_with_prompt};
use crate::screens::{DisplayedGame, Screen, Transition};
use crate::settings::{Command, KeyAction};
use crate::ui::widgets::ButtonVariant;
use crate::ui::{AccessibilityRole, AvailableSize};

/// Further mistakes are reachable with the Mistakes button and on the graph.
const MAX_MISTAKE_BUTTONS: usize = 3;
/// A press within this fraction of the timeline from a mistake seeks to that mistake.
const SNAP_DISTANCE: f64 = 0.012;

pub struct ReviewScreen {
    player: ReplayPlayer,
    review: Review,
    /// For each input index, the number of earlier inputs that the player made, which excludes ticks.
    move_counts: Vec<usize>,
    /// The number of inputs that are analyzed so far.
    analyzed_count: usize,
    /// It is `None` after the review has finished.
    review_job: Option<Job<ReviewProgress>>,
}

impl ReviewScreen {
    pub fn new(replay: LoadedReplay, services: &mut Services) -> Result<Self> {
        let review_job = Some(start_review(replay.stack.clone(), replay.timeline.clone(), services));
        let mut player = ReplayPlayer::new(replay, services)?;
        player.seek(player.input_count(), services)?;
        let mut move_counts = vec![0];
        for input in &player.replay.timeline.inputs {
            move_counts.push(move_counts[move_counts.len() - 1] + usize::from(input.is_from_player()));
        }
        Ok(Self { player, move_counts, review: Review::default(), analyzed_count: 0, review_job })
    }

    /// Returns the next input if it is a mistake, with its rank. Rank 0 is the most costly mistake.
    fn find_current_mistake(&self) -> Option<(usize, &MoveAnalysis)> {
        self.review
            .mistakes()
            .into_iter()
            .enumerate()
            .find(|(_, mistake)| mistake.input_number == self.player.input_index + 1)
    }

    fn seek(&mut self, input_index: usize, services: &mut Services) -> Result<()> {
        self.player.seek(input_index, services)?;
        let announcement = self
            .describe_mistake()
            .unwrap_or_else(|| format!("{}. {}", self.format_move_number(), self.player.view.narration));
        services.announce(announcement);
        Ok(())
    }

    /// Rank 0 is the most costly mistake, and `rank` wraps around.
    fn seek_to_mistake(&mut self, rank: isize, services: &mut Services) -> Result<()> {
        let mistakes = self.review.mistakes();
        let Some(rank) = rank.checked_rem_euclid(mistakes.len() as isize) else { return Ok(()) };
        self.seek(mistakes[rank as usize].input_number - 1, services)
    }

    fn format_move_number(&self) -> String {
        let move_count = self.move_counts[self.player.input_count()];
        match self.player.next_input() {
            Some(_) => {
                format!("Move {} of {}", (self.move_counts[self.player.input_index] + 1).min(move_count), move_count)
            }
            None => format!("After {}", pluralize(move_count, "move")),
        }
    }

    fn describe_mistake(&self) -> Option<String> {
        let (_, mistake) = self.find_current_mistake()?;
        let view = &self.player.view;
        let played_input = view.describe_input(&mistake.played_input);
        let better_input = view.describe_input(mistake.better_input.as_ref()?);
        Some(format!(
            "You played {played_input}, which cost {} of your chances. Better: {better_input}.",
            format_percent(mistake.cost)
        ))
    }

    fn format_summary(&self) -> String {
        match (&self.review_job, self.review.mistakes().len()) {
            (Some(_), _) => {
                format!(
                    "Weighing each move: {}",
                    format_percent(self.analyzed_count as f64 / self.player.input_count().max(1) as f64)
                )
            }
            (None, 0) => "No move cost you much. The graph shows your chances of going on.".to_owned(),
            (None, mistake_count) => {
                format!("{}. The graph shows your chances of going on.", pluralize(mistake_count, "mistake"))
            }
        }
    }

    /// The list is never empty, so that the board keeps its size while results arrive.
    fn list_mistake_buttons(&self) -> Vec<ButtonSpec> {
        let build_button = |(rank, mistake): (usize, &MoveAnalysis)| {
            let variant = if mistake.input_number == self.player.input_index + 1 {
                ButtonVariant::Active
            } else {
                ButtonVariant::Secondary
            };
            ButtonSpec::new(
                &format!("Move {}: −{}", self.move_counts[mistake.input_number], format_percent(mistake.cost)),
                KeyAction::ModAction(rank),
                variant,
            )
        };
        let buttons: Vec<_> =
            self.review.mistakes().into_iter().take(MAX_MISTAKE_BUTTONS).enumerate().map(build_button).collect();
        let empty_label = if self.review_job.is_some() { "No mistakes so far" } else { "No mistakes" };
        if buttons.is_empty() { vec![ButtonSpec::secondary(empty_label, Command::Down, false)] } else { buttons }
    }
}

impl Screen for ReviewScreen {
    type Message = PlayMessage;

    fn view(&self, model: &Model, available_size: AvailableSize, _: &dyn Fn(AvailableSize) -> Node) -> Node {
        let ReplayPlayer { rules, view, input_index, .. } = &self.player;
        let theme = &model.services.theme;
        let input_count = self.player.input_count();
        let mistake = self.find_current_mistake().map(|(_, mistake)| mistake);
        let better_input = mistake.and_then(|mistake| mistake.better_input.as_ref());
        let played_input = mistake.map(|mistake| mistake.played_input.clone());
        let board = BoardWidget { hint: better_input.cloned(), mistake: played_input, ..BoardWidget::new(view, theme) };
        let board = build_board_with_prompt(
            board.into_node(),
            view,
            model,
            available_size,
            better_input.or(self.player.next_input()),
        );
        let graph = Node::custom(ReviewGraph::new(&self.review, input_count, *input_index))
            .with_role(AccessibilityRole::Slider, "Chances")
            .with_description(self.format_move_number());
        let variant =
            if self.player.position.game_over.is_some() { ButtonVariant::Disabled } else { ButtonVariant::Primary };
        let area = PlayArea {
            second_box: (
                "Accuracy",
                if self.review.0.is_empty() { "–".to_owned() } else { format_percent(self.review.accuracy()) },
            ),
            summary: Some(self.format_move_number()),
            description: self.format_summary(),
            status: self.describe_mistake(),
            action_buttons: self.list_mistake_buttons(),
            timeline: Some(
                graph.height(if available_size.height < 480.0 { 36.0 } else { 64.0 }).fill(ColorRole::Panel),
            ),
            toolbar_buttons: vec![
                ButtonSpec::secondary("Prev", Command::Left, *input_index > 0),
                ButtonSpec::secondary("Next", Command::Right, *input_index < input_count),
                ButtonSpec::secondary("Mistakes", Command::Down, !self.review.mistakes().is_empty()),
                ButtonSpec::secondary("Close", Command::Back, true),
            ],
            ..PlayArea::new(rules, view, theme, board, ButtonSpec::new("Try from here", Command::NewGame, variant))
        };
        area.build(available_size)
    }

    fn update(&mut self, message: &PlayMessage, model: &mut Model) -> Result<Transition> {
        match message {
            PlayMessage::Seek(fraction) => {
                let input_index = self.player.get_seek_index(*fraction);
                let snap_range = (SNAP_DISTANCE * self.player.input_count() as f64) as usize;
                let mut mistake_indexes = self.review.mistakes().into_iter().map(|mistake| mistake.input_number - 1);
                let input_index =
                    mistake_indexes.find(|index| index.abs_diff(input_index) <= snap_range).unwrap_or(input_index);
                self.seek(input_index, &mut model.services)?;
            }
            PlayMessage::OpenMenu(menu) => return Ok(Transition::Open(Box::new(menu.clone()))),
            PlayMessage::ClickCell(_) | PlayMessage::SelectChoice(_) => {}
        }
        Ok(Transition::Consumed)
    }

    fn poll_jobs(&mut self, model: &mut Model) -> Result<Transition> {
        while let Some(progress) = Job::take_next(&mut self.review_job)? {
            match progress {
                ReviewProgress::Partial { analyses, input_count } => {
                    self.review.0.extend(analyses);
                    self.review.0.sort_by_key(|analysis| analysis.input_number);
                    self.analyzed_count = input_count;
                }
                ReviewProgress::Finished => {
                    self.review_job = None;
                    if self.player.input_index == self.player.input_count() {
                        self.seek_to_mistake(0, &mut model.services)?;
                    }
                    let accuracy = format_percent(self.review.accuracy());
                    let mistake_text = self.describe_mistake().unwrap_or_default();
                    model.services.announce(format!("Accuracy {accuracy}. {} {mistake_text}", self.format_summary()));
                }
            }
        }
        Ok(Transition::Consumed)
    }

    fn handle_key_action(&mut self, action: KeyAction, model: &mut Model) -> Result<Transition> {
        let services = &mut model.services;
        let rank = self.find_current_mistake().map(|(rank, _)| rank as isize);
        match action {
            KeyAction::ModAction(rank) => self.seek_to_mistake(rank as isize, services)?,
            KeyAction::Command(Command::Down | Command::Select) => {
                self.seek_to_mistake(rank.map_or(0, |rank| rank + 1), services)?
            }
            KeyAction::Command(Command::Up) => self.seek_to_mistake(rank.map_or(0, |rank| rank - 1), services)?,
            KeyAction::Command(command) if let Some(input_index) = self.player.get_index_after_command(command) => {
                self.seek(input_index, services)?
            }
            KeyAction::Command(Command::Export) => self.player.export_replay(services)?,
            KeyAction::Command(Command::Review) => return Ok(Transition::Close),
            KeyAction::Command(Command::NewGame) if self.player.position.game_over.is_none() => {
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

    fn is_animating(&self, model: &Model) -> bool {
        self.player.is_animating(&model.services)
    }

    fn displayed_game(&self) -> Option<DisplayedGame<'_>> {
        Some(self.player.displayed_game())
    }
}

fn format_percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}
