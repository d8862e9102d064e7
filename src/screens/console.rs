//! The Lua console for mod authors, which is shown beside the game.

use std::cmp::Reverse;

use super::{Screen, Transition};
use crate::common::Result;
use crate::common::text::truncate;
use crate::input::KeyPress;
use crate::media::ColorRole;
use crate::model::{LineKind, Model, console_line};
use crate::script::LuaRules;
use crate::settings::{Command, KeyAction};
use crate::ui::{self, AccessibilityRole, AvailableSize, Message, Paint, TextInput, TextStyle};

const TEXT_SIZE: f32 = 12.5;

type Node = ui::Node<SubmitLine>;

pub struct ConsoleScreen {
    input: TextInput,
    /// The number of history entries back that `input` shows. It is 0 for a new line.
    history_depth: usize,
}

pub struct SubmitLine;

impl ConsoleScreen {
    pub fn new(model: &mut Model) -> Self {
        let mut screen = Self { input: TextInput::default(), history_depth: 0 };
        screen.refresh(model);
        screen
    }

    fn run_line(&mut self, model: &mut Model) {
        let line = self.input.text();
        let services = &mut model.services;
        self.input.set_text("");
        self.history_depth = 0;
        services.log.write_line(LineKind::Input, &line);
        let Some(game) = &mut model.game else { return };
        match console_line::run_line(game, &line, services) {
            Ok(output) if output.is_empty() => {}
            Ok(output) => services.log.write_line(LineKind::Output, &output),
            Err(error) => services.log.write_error(&error),
        }
    }

    /// Inserts the common prefix of all completions, and lists them if there are several.
    fn complete_line(&mut self, model: &Model) {
        let Some(game) = &model.game else { return };
        let (completed_line, names) = console_line::complete_line(game, &self.input.text());
        self.input.set_text(&completed_line);
        if names.len() > 1 {
            model.services.log.write_line(LineKind::Output, &names.join("  "));
        }
    }

    /// A positive `depth_change` selects an older line.
    fn navigate_history(&mut self, depth_change: isize, model: &Model) {
        let log = model.services.log.lines();
        let history: Vec<_> = log.iter().rev().filter(|(kind, _)| *kind == LineKind::Input).collect();
        self.history_depth = self.history_depth.saturating_add_signed(depth_change).min(history.len());
        self.input.set_text(self.history_depth.checked_sub(1).map_or("", |index| &history[index].1));
    }
}

impl Message for SubmitLine {}

impl Screen for ConsoleScreen {
    type Message = SubmitLine;

    fn view(&self, model: &Model, available_size: AvailableSize, view_below: &dyn Fn(AvailableSize) -> Node) -> Node {
        let placeholder = "Lua, or a command such as move left. Tab completes.";
        let input = Node::input(&self.input, TextStyle::new(13.5, ColorRole::Text), "Console", placeholder);
        let input = input.key("console").default_focus().on_press(SubmitLine).height(30.0).fill(ColorRole::Background);
        let (state, timings) = model
            .game
            .as_ref()
            .map_or_default(|game| (console_line::format_state(game.position()), format_hook_timings(game.rules())));
        // A fixed row height avoids measuring the text of every row.
        let build_row = |line: &String| Node::text(line, TextStyle::new(TEXT_SIZE, ColorRole::NoticeText)).height(19.0);
        let [state, timings] = [("game.state", state), ("Hooks: mean time, calls", timings)].map(|(title, lines)| {
            build_section(title, Node::column(lines.iter().map(build_row)).key(title).scrollable())
        });
        let lines = model.services.log.lines();
        let log = Node::column(lines.iter().map(|(kind, line)| build_log_line(*kind, line)));
        let log = build_section("Output", log.key("log").scrollable_from_end());
        let build_panel = |content: Node| {
            Node::column([content.gap(12.0).flex_fill(), input])
                .gap(6.0)
                .padding(12.0, 10.0)
                .fill(ColorRole::Notice)
                .radius(0.0)
        };

        if available_size.width > 1.1 * available_size.height {
            let width = (available_size.width * 0.42).round();
            let inspector = Node::row([state, timings]).gap(12.0).height(available_size.height * 0.35);
            let game = view_below(AvailableSize { width: available_size.width - width, ..available_size });
            Node::row([Node::column([game]).flex_fill(), build_panel(Node::column([inspector, log])).width(width)])
                .flex_fill()
        } else {
            let height = (available_size.height * 0.4).round();
            let inspector = Node::column([state])
                .with_children((height > 200.0).then_some(timings))
                .gap(6.0)
                .width(available_size.width * 0.38);
            let game = view_below(AvailableSize { height: available_size.height - height, ..available_size });
            Node::column([Node::column([game]).flex_fill(), build_panel(Node::row([log, inspector])).height(height)])
                .flex_fill()
        }
    }

    fn update(&mut self, _: &SubmitLine, model: &mut Model) -> Result<Transition> {
        if !self.input.text().trim().is_empty() {
            self.run_line(model);
        }
        Ok(Transition::Consumed)
    }

    fn handle_key_action(&mut self, action: KeyAction, _: &mut Model) -> Result<Transition> {
        if action == KeyAction::Command(Command::Back) && !self.input.is_empty() {
            self.input.set_text("");
            self.history_depth = 0;
            return Ok(Transition::Consumed);
        }
        Ok(Transition::Ignored)
    }

    /// If the input is empty, Up and Down without Ctrl go to the game as moves.
    fn intercept_key(&mut self, key: &KeyPress, model: &mut Model) -> bool {
        let is_history_key = key.modifiers.ctrl || !self.input.is_empty();
        match key.logical_key.as_deref() {
            Some("up") if is_history_key => self.navigate_history(1, model),
            Some("down") if is_history_key => self.navigate_history(-1, model),
            Some("tab") if !self.input.is_empty() => self.complete_line(model),
            _ => return false,
        }
        true
    }

    fn refresh(&mut self, model: &mut Model) {
        if let Some(game) = &model.game {
            game.rules().enable_profiling();
        }
    }

    fn shows_game(&self) -> bool {
        true
    }

    fn has_text_input(&self) -> bool {
        true
    }

    fn pauses_clock(&self) -> bool {
        !self.input.is_empty()
    }
}

/// The hooks are sorted by total time, highest first.
fn format_hook_timings(rules: &LuaRules) -> Vec<String> {
    let mut timings: Vec<_> = rules.timings().into_iter().collect();
    timings.sort_by_key(|(_, (_, total))| Reverse(*total));
    timings.into_iter().map(|(hook, (calls, total))| format!("{hook}  {:.1?}  ×{calls}", total / calls)).collect()
}

fn build_section(title: &str, lines: Node) -> Node {
    let heading = Node::text(title, TextStyle::new(TEXT_SIZE, ColorRole::NoticeText).bold())
        .with_role(AccessibilityRole::Heading, title);
    Node::column([heading, lines.flex_fill()]).gap(2.0).flex_fill()
}

fn build_log_line(kind: LineKind, line: &str) -> Node {
    let build_text = |line: &str, text_color: Paint| {
        Node::text(truncate(line, 1000), TextStyle::new(TEXT_SIZE, text_color).wrapped())
    };
    match kind {
        LineKind::Output => build_text(line, ColorRole::NoticeText.into()),
        LineKind::Input => build_text(&format!("> {line}"), Paint::Translucent(ColorRole::NoticeText, 0.7)),
        LineKind::Error => Node::column([build_text(line, ColorRole::ErrorText.into())])
            .padding(4.0, 0.0)
            .fill(ColorRole::Error)
            .radius(0.0),
    }
}
