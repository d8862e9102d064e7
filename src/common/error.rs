use std::fmt;
use std::ops::{Deref, DerefMut};

use super::text::escape_control_characters;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error that is shown to the user. The data is boxed, so that the `Result` of a hook stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<ErrorData>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ErrorData {
    pub kind: ErrorKind,
    pub message: String,
    /// The remedy, which is shown after the message.
    pub hint: Option<String>,
    pub location: Option<SourceLocation>,
    /// The Lua call stack, innermost call first.
    pub trace: Vec<SourceLocation>,
    /// The message and hint from before each call of [`Error::wrap_message`].
    causes: Vec<String>,
}

/// Lets a caller handle an error without reading its message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A mod exceeded its step or CPU time limit.
    BudgetExceeded,
    /// A mod passed an invalid value to the host. The message says where the value came from.
    InvalidLuaValue,
    /// Lua code called `nil`.
    NilCall,
    /// Lua code used `nil` in another operation, such as indexing.
    NilOperand,
    /// Lua code modified a frozen table.
    ReadOnlyTable,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    pub file: String,
    /// The 1-based line number.
    pub line: Option<usize>,
}

impl Error {
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(ErrorData {
            kind: ErrorKind::Other,
            message: message.to_string(),
            hint: None,
            location: None,
            trace: Vec::new(),
            causes: Vec::new(),
        }))
    }

    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.kind = kind;
        self
    }

    /// Adds context by replacing the message with `wrap(message)`.
    pub fn wrap_message(mut self, wrap: impl FnOnce(&str) -> String) -> Self {
        let cause = self.format_message();
        self.causes.push(cause);
        self.message = wrap(&self.message);
        self
    }

    /// Whether both errors are the same, or one is the other with added context.
    pub fn is_duplicate_of(&self, other: &Self) -> bool {
        let (text, other_text) = (self.format_message(), other.format_message());
        self.location == other.location
            && (text == other_text || self.causes.contains(&other_text) || other.causes.contains(&text))
    }

    pub fn with_hint(mut self, hint: impl fmt::Display) -> Self {
        self.hint = Some(hint.to_string());
        self
    }

    /// Returns the message and the hint, without the location.
    pub fn format_message(&self) -> String {
        self.hint.as_ref().map_or_else(|| self.message.clone(), |hint| format!("{}; {hint}", self.message))
    }

    /// Sets the location only if the error has none, because the innermost location is the most precise.
    pub fn with_location(mut self, location: impl Into<Option<SourceLocation>>) -> Self {
        self.location = self.location.take().or(location.into());
        self
    }
}

impl SourceLocation {
    pub fn from_file(file: impl fmt::Display) -> Self {
        Self { file: file.to_string(), line: None }
    }

    pub fn from_line(file: impl fmt::Display, line: usize) -> Self {
        Self { file: file.to_string(), line: Some(line) }
    }
}

/// Returns early with an [`Error`], whose message is formatted as by `format!`.
#[macro_export]
macro_rules! bail {
    ($($format:tt)*) => {
        return Err($crate::common::Error::new(format_args!($($format)*)).into())
    };
}

impl Deref for Error {
    type Target = ErrorData;

    fn deref(&self) -> &ErrorData {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut ErrorData {
        &mut self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        f.write_str(&escape_control_characters(&self.format_message()))
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&escape_control_characters(&self.file))?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

impl std::error::Error for Error {}
