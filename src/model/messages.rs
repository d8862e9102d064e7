//! The errors and notices that are shown to the player.

use std::time::Duration;

use super::log::ConsoleLog;
use crate::common::Error;

const NOTICE_DURATION: Duration = Duration::from_secs(8);

/// Errors are shown in the order of their categories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MessageCategory {
    /// The last action of the player failed.
    ActionError,
    /// A file is invalid. The message stays until the file is fixed.
    FileError,
    /// An image of the theme could not be decoded.
    ImageError,
    /// A hook of the displayed game or replay failed.
    GameError,
    /// The database cannot be written. This is shown like a notice, but stays until saving works again.
    SaveFailure,
    /// Notices are shown one at a time, each for a fixed duration.
    Notice,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub category: MessageCategory,
    pub error: Error,
    is_dismissed: bool,
}

pub struct Messages {
    messages: Vec<Message>,
    /// When the current notice expires.
    notice_expiry: Option<Duration>,
    log: ConsoleLog,
}

impl MessageCategory {
    fn is_error(self) -> bool {
        self < Self::SaveFailure
    }
}

impl Messages {
    pub fn new(log: ConsoleLog) -> Self {
        Self { messages: Vec::new(), notice_expiry: None, log }
    }

    /// Replaces the messages of `category`. One that was already present is not logged or shown again.
    pub fn set(&mut self, category: MessageCategory, errors: impl IntoIterator<Item = Error>) {
        let earlier: Vec<_> = self.messages.extract_if(.., |message| message.category == category).collect();
        for error in errors {
            match earlier.iter().find(|message| message.error == error) {
                Some(existing) => self.messages.push(existing.clone()),
                None => self.add(category, error),
            }
        }
        self.messages.sort_by_key(|message| message.category);
    }

    pub fn notify(&mut self, text: impl ToString) {
        let notice = Error::new(text.to_string());
        if self.messages.iter().all(|message| message.error != notice) {
            self.add(MessageCategory::Notice, notice);
        }
    }

    /// Returns all errors, including dismissed ones.
    pub fn errors(&self) -> impl Iterator<Item = &Message> {
        self.messages.iter().filter(|message| message.category.is_error())
    }

    pub fn visible_errors(&self) -> Vec<&Error> {
        self.errors().filter(|message| !message.is_dismissed).map(|message| &message.error).collect()
    }

    /// A temporary notice takes precedence over a save failure.
    pub fn current_notice(&self) -> Option<&Message> {
        let first =
            |category| self.messages.iter().find(|message| message.category == category && !message.is_dismissed);
        first(MessageCategory::Notice).or(first(MessageCategory::SaveFailure))
    }

    pub fn dismiss_errors(&mut self) {
        for message in self.messages.iter_mut().filter(|message| message.category.is_error()) {
            message.is_dismissed = true;
        }
    }

    pub fn dismiss_notice(&mut self) {
        self.notice_expiry = None;
        if let Some(index) = self.messages.iter().position(|message| message.category == MessageCategory::Notice) {
            self.messages.remove(index);
        } else if let Some(message) =
            self.messages.iter_mut().find(|message| message.category == MessageCategory::SaveFailure)
        {
            message.is_dismissed = true;
        }
    }

    /// Returns when the current notice expires. Its duration starts at the first call.
    pub fn schedule_notice_expiry(&mut self, now: Duration) -> Option<Duration> {
        self.current_notice().filter(|notice| notice.category == MessageCategory::Notice)?;
        Some(*self.notice_expiry.get_or_insert(now + NOTICE_DURATION))
    }

    fn add(&mut self, category: MessageCategory, error: Error) {
        if category.is_error() {
            self.log.write_error(&error);
            self.log.echo(&format!("error: {error}"));
        } else {
            self.log.echo(&error.format_message());
        }
        self.messages.push(Message { category, error, is_dismissed: false });
    }
}
