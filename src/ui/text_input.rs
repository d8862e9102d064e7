//! Editing and layout of a single-line text input.

use std::cell::{Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

use unicode_segmentation::UnicodeSegmentation;

use super::{Scale, TextStyle};
use crate::common::text;
use crate::input::KeyPress;
use crate::media::Color;
use crate::render::{Fonts, Rect, TextRun};

/// The maximum length of the text, in characters.
const MAX_TEXT_LENGTH: usize = 2000;
const HORIZONTAL_PADDING: f32 = 8.0;

/// A shared handle to the text, held by the screen that reads it and by the node that displays it.
#[derive(Clone, Default)]
pub struct TextInput(Rc<RefCell<TextInputState>>);

#[derive(Default)]
pub struct TextInputState {
    pub text: String,
    /// The byte offset of the cursor.
    pub cursor: usize,
    /// The byte offset of the other end of the selection. It equals `cursor` if nothing is selected.
    pub anchor: usize,
    /// The uncommitted text of an input method, which is displayed at the cursor.
    pub preedit: String,
}

/// The effect of a key press on a [`TextInput`].
#[derive(Debug, PartialEq)]
pub enum EditResult {
    /// The key has no editing function.
    Ignored,
    Edited,
    Copy(String),
    PasteRequested,
}

/// The on-screen positions of the characters of a [`TextInput`].
pub struct TextInputLayout {
    /// The text with the preedit text inserted.
    pub text_run: TextRun,
    /// The x coordinate at which the text starts. It is left of `content_rect` if the text is scrolled.
    pub text_x: i32,
    pub content_rect: Rect,
    /// The byte offset of each caret position, and its distance from `text_x`.
    carets: Vec<(usize, f32)>,
}

impl TextInput {
    /// All of `text` is selected, so that typing replaces it.
    pub fn with_selected_text(text: &str) -> Self {
        let input = Self::default();
        input.set_text(text);
        input.0.borrow_mut().anchor = 0;
        input
    }

    pub fn text(&self) -> String {
        self.0.borrow().text.clone()
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().text.is_empty()
    }

    pub fn set_text(&self, text: &str) {
        self.0.take();
        self.insert_text(text);
    }

    /// Replaces the selection with `text`.
    pub fn insert_text(&self, text: &str) {
        self.0.borrow_mut().replace_selection(text);
    }

    pub fn set_preedit(&self, text: &str) {
        self.0.borrow_mut().preedit = text::to_single_line(text);
    }

    pub fn handle_key(&self, key: &KeyPress) -> EditResult {
        self.0.borrow_mut().handle_key(key)
    }

    pub(super) fn state(&self) -> Ref<'_, TextInputState> {
        self.0.borrow()
    }

    pub(super) fn set_cursor(&self, byte_offset: usize, extends_selection: bool) {
        let mut state = self.0.borrow_mut();
        let byte_offset = state.text.floor_char_boundary(byte_offset);
        state.move_cursor(byte_offset, extends_selection);
    }
}

impl TextInputState {
    fn selection(&self) -> Range<usize> {
        self.cursor.min(self.anchor)..self.cursor.max(self.anchor)
    }

    fn handle_key(&mut self, key: &KeyPress) -> EditResult {
        let ctrl = key.modifiers.ctrl;
        let alt = key.modifiers.alt;
        let shift = key.modifiers.shift;
        let is_by_word = ctrl || alt;
        // On a keyboard layout without Latin letters, shortcuts use the physical key.
        let is_non_latin = key.logical_key.as_ref().is_some_and(|name| !name.is_ascii());
        let key_name = if ctrl && is_non_latin { &key.physical_key } else { &key.logical_key };
        let has_selection = !self.selection().is_empty();
        match (key_name.as_deref().unwrap_or_default(), ctrl && !alt) {
            // An empty input ignores these keys, so that they reach the screen.
            ("left" | "right" | "home" | "end", _) if self.text.is_empty() => return EditResult::Ignored,
            ("left", _) if has_selection && !shift => self.move_cursor(self.selection().start, false),
            ("right", _) if has_selection && !shift => self.move_cursor(self.selection().end, false),
            ("left", _) => self.move_cursor(self.find_previous_boundary(is_by_word), shift),
            ("right", _) => self.move_cursor(self.find_next_boundary(is_by_word), shift),
            ("home", _) => self.move_cursor(0, shift),
            ("end", _) => self.move_cursor(self.text.len(), shift),
            ("backspace" | "delete", _) if has_selection => self.replace_selection(""),
            ("backspace", _) => self.delete_to(self.find_previous_boundary(is_by_word)),
            ("delete", _) => self.delete_to(self.find_next_boundary(is_by_word)),
            ("a", true) => {
                self.anchor = 0;
                self.cursor = self.text.len();
            }
            ("v", true) => return EditResult::PasteRequested,
            ("insert", _) if shift => return EditResult::PasteRequested,
            (key_name @ ("c" | "x"), true) if has_selection => {
                let selected_text = self.text[self.selection()].to_owned();
                if key_name == "x" {
                    self.replace_selection("");
                }
                return EditResult::Copy(selected_text);
            }
            _ => return self.insert_typed_text(key),
        }
        EditResult::Edited
    }

    fn insert_typed_text(&mut self, key: &KeyPress) -> EditResult {
        // AltGr is reported as Ctrl and Alt together.
        let is_shortcut = key.modifiers.ctrl != key.modifiers.alt || key.modifiers.logo;
        match &key.text {
            Some(text) if !is_shortcut && !text.contains(char::is_control) => self.replace_selection(text),
            _ => return EditResult::Ignored,
        }
        EditResult::Edited
    }

    fn replace_selection(&mut self, text: &str) {
        let selection = self.selection();
        self.text.replace_range(selection.clone(), "");
        let remaining_capacity = MAX_TEXT_LENGTH.saturating_sub(self.text.chars().count());
        let characters = text.trim_end_matches(['\r', '\n']).chars().filter(|character| *character != '\r');
        let text = text::to_single_line(&characters.take(remaining_capacity).collect::<String>());
        self.text.insert_str(selection.start, &text);
        self.preedit.clear();
        self.move_cursor(selection.start + text.len(), false);
    }

    fn delete_to(&mut self, byte_offset: usize) {
        self.anchor = byte_offset;
        self.replace_selection("");
    }

    fn move_cursor(&mut self, byte_offset: usize, extends_selection: bool) {
        self.cursor = byte_offset;
        if !extends_selection {
            self.anchor = byte_offset;
        }
    }

    /// Returns the byte offset of the start of the word or grapheme before the cursor.
    fn find_previous_boundary(&self, is_by_word: bool) -> usize {
        let before = &self.text[..self.cursor];
        let segment = if is_by_word {
            before.unicode_word_indices().next_back()
        } else {
            before.grapheme_indices(true).next_back()
        };
        segment.map_or(0, |(start, _)| start)
    }

    /// Returns the byte offset of the end of the word or grapheme after the cursor.
    fn find_next_boundary(&self, is_by_word: bool) -> usize {
        let after = &self.text[self.cursor..];
        let segment =
            if is_by_word { after.unicode_word_indices().next() } else { after.grapheme_indices(true).next() };
        self.cursor + segment.map_or(after.len(), |(start, segment)| start + segment.len())
    }
}

impl TextInputLayout {
    /// Lays out `input` in `rect`, scrolled horizontally so that the cursor is visible.
    pub fn new(input: &TextInput, style: TextStyle, rect: Rect, scale: Scale, fonts: &mut Fonts) -> Self {
        let state = input.state();
        let (before, after) = state.text.split_at(state.cursor);
        let text_run = style.to_text_run(&format!("{before}{}{after}", state.preedit), scale, Color::default());
        let content_rect = rect.inset(scale.to_pixels(HORIZONTAL_PADDING), 0);
        let carets = fonts.compute_caret_positions(&text_run);
        let mut layout = Self { text_run, text_x: content_rect.x, content_rect, carets };
        // The text scrolls in steps of half the width, so that it does not keep moving under a selecting pointer.
        let overflow = (layout.get_caret_x(state.cursor + state.preedit.len()) - content_rect.right()).max(0);
        let step = (content_rect.width / 2).max(1);
        layout.text_x -= (overflow + step - 1) / step * step;
        layout
    }

    pub fn get_caret_x(&self, byte_offset: usize) -> i32 {
        let caret = self.carets.iter().find(|(caret_offset, _)| *caret_offset == byte_offset);
        self.text_x + caret.map_or(0, |(_, x)| x.round() as i32)
    }

    /// Returns the byte offset of the caret position that is nearest to `x`.
    pub fn find_byte_offset_at(&self, x: f32) -> usize {
        let get_distance = |caret: &&(usize, f32)| (self.text_x as f32 + caret.1 - x).abs();
        let nearest = self.carets.iter().min_by(|a, b| get_distance(a).total_cmp(&get_distance(b)));
        nearest.map_or(0, |(byte_offset, _)| *byte_offset)
    }
}
