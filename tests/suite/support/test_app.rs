use std::sync::Arc;
use std::time::Duration;

use accesskit::Role;
use lua2048::app::{App, Event};
use lua2048::engine::{Position, Rules, notation};
use lua2048::input::KeyPress;
use lua2048::model::{LaunchOptions, PlatformRequest};
use lua2048::render::Rect;
use lua2048::script::{LuaRules, discard_prints};
use lua2048::session::StackKey;
use lua2048::store::Statistics;
use lua2048::ui::AccessibilityRole;

use super::wait_until;

pub const DEFAULT_WINDOW_SIZE: [u32; 2] = [540, 720];

/// A headless `App` with a clock that the test advances.
pub struct TestApp {
    pub app: App,
    pub now: Duration,
    pub size: [u32; 2],
}

pub fn key_event(name: &str) -> Event {
    Event::Key(KeyPress::from_chord(&name.parse().unwrap()))
}

impl TestApp {
    pub fn new(options: LaunchOptions) -> Self {
        let app = App::new(options, Arc::new(|| ()), discard_prints());
        let mut test_app = Self { app, now: Duration::ZERO, size: DEFAULT_WINDOW_SIZE };
        test_app.resize(DEFAULT_WINDOW_SIZE);
        test_app
    }

    pub fn send(&mut self, event: Event) {
        self.app.handle_event(event, self.now);
        self.advance_ms(0);
    }

    pub fn resize(&mut self, size: [u32; 2]) -> &mut Self {
        self.size = size;
        self.send(Event::Resized(size, 1.0));
        self
    }

    /// Reloads all files, as the watcher does after a change.
    pub fn reload(&mut self) -> &mut Self {
        self.app.reload();
        self.advance_ms(0);
        self
    }

    /// Advances the clock, waits for all jobs, and draws a frame. Returns the repainted regions.
    pub fn advance_ms(&mut self, ms: u64) -> Vec<Rect> {
        self.now += Duration::from_millis(ms);
        self.app.update(self.now);
        self.app.wait_until_idle();
        self.app.draw().1
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        keys.split(' ').for_each(|name| self.send(key_event(name)));
        self
    }

    /// Like [`Self::press`], but draws no frame and waits for no job between the keys.
    pub fn press_without_waiting(&mut self, keys: &str) -> &mut Self {
        keys.split(' ').for_each(|name| self.app.handle_event(key_event(name), self.now));
        self
    }

    pub fn type_line(&mut self, line: &str) {
        line.chars().for_each(|c| self.send(Event::Key(KeyPress { text: Some(c.into()), ..KeyPress::default() })));
        self.press("enter");
    }

    pub fn drag(&mut self, from: [f32; 2], to: [f32; 2]) {
        [Event::PointerMoved(from), Event::PointerDown, Event::PointerMoved(to), Event::PointerUp]
            .into_iter()
            .for_each(|event| self.send(event));
    }

    /// Returns the bounds of the first node labeled `name`, preferring one that has an action.
    pub fn find_rect(&mut self, name: &str) -> Option<Rect> {
        let nodes = &self.app.tree().nodes;
        let matching_nodes = || {
            nodes.iter().filter(|layout_node| {
                layout_node.node.label == name && layout_node.node.role != AccessibilityRole::Window
            })
        };
        matching_nodes()
            .find(|layout_node| layout_node.node.action.is_some())
            .or(matching_nodes().next())
            .map(|layout_node| layout_node.rect)
    }

    /// Clicks the node labeled `button`, after scrolling to it if it is below the window.
    #[track_caller]
    pub fn click(&mut self, button: &str) -> &mut Self {
        let mut rect = self
            .find_rect(button)
            .unwrap_or_else(|| panic!("no button `{button}` in {:?}", self.get_accessible_labels()));
        if rect.bottom() > self.size[1] as i32 {
            self.send(Event::ScrollPixels((rect.bottom() - self.size[1] as i32) as f32));
            rect = self.find_rect(button).unwrap();
        }
        self.drag(rect.center(), rect.center());
        self
    }

    /// Returns the label or value of each node in the accessibility tree, in order.
    pub fn get_accessible_labels(&mut self) -> Vec<String> {
        let nodes = self.app.build_accessibility_tree().nodes;
        nodes.iter().filter_map(|(_, node)| node.label().or(node.value())).map(String::from).collect()
    }

    /// Joins the accessible labels with `|`.
    pub fn accessible_text(&mut self) -> String {
        self.get_accessible_labels().join("|")
    }

    /// `number` counts the cells of the accessibility tree from 1, row by row.
    pub fn get_cell_rect(&mut self, number: usize) -> Rect {
        let nodes = self.app.build_accessibility_tree().nodes;
        let (_, cell) = nodes.iter().filter(|(_, node)| node.role() == Role::GridCell).nth(number - 1).unwrap();
        let bounds = cell.bounds().unwrap();
        Rect::new(bounds.x0 as i32, bounds.y0 as i32, bounds.width() as i32, bounds.height() as i32)
    }

    pub fn mods(&self) -> &LuaRules {
        self.app.displayed_game().unwrap().0
    }

    pub fn board(&self) -> String {
        notation::format_board(&self.mods().config().layout_for(&self.position()), &self.position().cells)
    }

    pub fn position(&self) -> Position {
        self.app.displayed_game().unwrap().1.clone()
    }

    pub fn state_json(&self) -> String {
        self.position().state.to_json().to_string()
    }

    pub fn best_score(&self) -> f64 {
        self.app.model().game.as_ref().unwrap().ranking().best_score()
    }

    /// Returns the statistics of the current stack. Games that have not been verified yet are not ranked.
    pub fn statistics(&self) -> Statistics {
        let records = self.app.model().services.store.read_records(StackKey::from_mods(self.mods()).to_matcher());
        Statistics::from_records(records, &self.mods().config().version)
    }

    pub fn error_text(&self) -> String {
        self.app.errors().iter().map(|error| error.to_string()).collect::<Vec<_>>().join("\n")
    }

    /// Returns an empty string if there is no notice.
    pub fn notice_text(&self) -> String {
        let notice = self.app.model().services.messages.current_notice();
        notice.map_or_default(|notice| notice.error.format_message())
    }

    /// Returns the text of the last clipboard request, and discards all pending output.
    pub fn take_copied_text(&mut self) -> String {
        let get_copied_text = |request| if let PlatformRequest::CopyText(text) = request { Some(text) } else { None };
        self.app.take_output().requests.into_iter().rev().find_map(get_copied_text).unwrap()
    }

    /// Exports the current game, and returns the path that the notice names.
    pub fn export_replay(&mut self) -> String {
        self.press("ctrl+e").notice_text().split_once(" as ").unwrap().1.to_owned()
    }

    /// Cycles through the directions until the game is over, and waits for the game-over panel.
    pub fn play_until_game_over(&mut self) -> &mut Self {
        while self.position().game_over.is_none() {
            self.press_without_waiting(&["left down right up"; 10].join(" ")).advance_ms(0);
        }
        self.advance_ms(3000);
        self
    }

    pub fn get_pixel_hex(&mut self, x: i32, y: i32) -> String {
        let [r, g, b, _] = self.app.draw().0.pixels()[(y * self.size[0] as i32 + x) as usize];
        format!("{r:02x}{g:02x}{b:02x}")
    }

    pub fn get_background_hex(&mut self) -> String {
        self.get_pixel_hex(2, 2)
    }

    /// Returns the fill color of the tile in `cell`, after all animations have ended.
    pub fn get_tile_color_hex(&mut self, cell: usize) -> String {
        self.advance_ms(2000);
        let rect = self.get_cell_rect(cell);
        self.get_pixel_hex(rect.x + rect.width / 2, rect.y + rect.height / 16)
    }

    /// Polls `condition` in real time, for events from the watcher or the storage thread.
    #[track_caller]
    pub fn wait_until(&mut self, description: &str, condition: impl Fn(&mut Self) -> bool) {
        wait_until(description, || {
            self.advance_ms(0);
            condition(self)
        });
    }
}
