//! Converts between mlua's errors and [`Error`]. This is the only code that interprets Luau's messages.

use mlua::Lua;

use crate::common::{Error, ErrorKind, SourceLocation, text};

/// The chunk name of `prelude.lua`. Its lines are omitted from errors, since they mean nothing to a mod's author.
pub const HOST_CHUNK_NAME: &str = "[host]";
pub const MAX_MEMORY_MB: usize = 64;
pub const MAX_MESSAGE_LENGTH: usize = 600;

const MAX_TRACE_DEPTH: usize = 12;
const READ_ONLY_HINT: &str = "tiles, `base` and globals cannot be changed; keep mutable data in `game.state`. \
    For a tile, change a `table.clone` of it and `game:set` that";

impl From<mlua::Error> for Error {
    fn from(error: mlua::Error) -> Self {
        convert_error(&error)
    }
}

impl From<Error> for mlua::Error {
    fn from(error: Error) -> Self {
        Self::external(error)
    }
}

/// Gives `error` the location and trace of the running Lua code, unless it has them.
pub fn attach_current_trace(lua: &Lua, error: Error) -> Error {
    attach_trace(error, capture_trace(lua).collect())
}

/// Returns the locations of the running functions of mods, innermost first.
pub fn capture_trace(lua: &Lua) -> impl Iterator<Item = SourceLocation> {
    let locate_frame = |level| {
        lua.inspect_stack(level, |frame| {
            let file = frame.source().short_src.filter(|file| file != HOST_CHUNK_NAME)?;
            Some(SourceLocation::from_line(file, frame.current_line()?))
        })
    };
    (0..MAX_TRACE_DEPTH).map_while(locate_frame).flatten()
}

fn convert_error(error: &mlua::Error) -> Error {
    match error {
        mlua::Error::SyntaxError { message, .. } => parse_message(message),
        mlua::Error::RuntimeError(message) => {
            let (message, traceback) = message.rsplit_once("\nstack traceback:").unwrap_or((message, ""));
            attach_trace(parse_message(message), parse_traceback(traceback))
        }
        mlua::Error::CallbackError { traceback, cause } => {
            attach_trace(convert_error(cause), parse_traceback(traceback))
        }
        // mlua returns `StackError` when it cannot allocate a larger stack.
        mlua::Error::MemoryError(_) | mlua::Error::StackError => {
            Error::new(format!("out of memory: mods may use {MAX_MEMORY_MB} MB"))
        }
        other => other.downcast_ref().cloned().unwrap_or_else(|| Error::new(other)),
    }
}

fn attach_trace(mut error: Error, trace: Vec<SourceLocation>) -> Error {
    if error.trace.is_empty() {
        error.trace = trace;
    }
    let innermost = error.trace.first().cloned();
    error.with_location(innermost)
}

fn parse_message(message: &str) -> Error {
    let after_host_location = message.strip_prefix(HOST_CHUNK_NAME).and_then(|rest| rest.split_once(": "));
    let message = after_host_location.map_or(message, |(_, rest)| rest);
    let (location, message) =
        split_location(message).map_or((None, message), |(location, rest)| (Some(location), rest));
    let error = Error::new(text::truncate(message, MAX_MESSAGE_LENGTH)).with_location(location);
    match message {
        "attempt to call a nil value" => error.with_kind(ErrorKind::NilCall),
        _ if message.starts_with("attempt to modify a readonly table") => {
            error.with_kind(ErrorKind::ReadOnlyTable).with_hint(READ_ONLY_HINT)
        }
        _ if message.starts_with("attempt to") && message.contains("nil") => error.with_kind(ErrorKind::NilOperand),
        _ => error,
    }
}

fn parse_traceback(traceback: &str) -> Vec<SourceLocation> {
    let locations = traceback.lines().filter_map(|line| Some(split_location(line.trim())?.0));
    locations.take(MAX_TRACE_DEPTH).collect()
}

/// Splits `mods/x.lua:12: rest` into the location and the rest.
fn split_location(text: &str) -> Option<(SourceLocation, &str)> {
    let colon = [".lua:", ".luau:"].iter().filter_map(|suffix| Some(text.find(suffix)? + suffix.len() - 1)).min()?;
    let (file, rest) = (&text[..colon], &text[colon + 1..]);
    let (line, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    Some((SourceLocation::from_line(file, line.parse().ok()?), rest.trim_start_matches([':', ' '])))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_failing_code(code: &str) -> Error {
        Lua::new().load(code).set_name("@mods/test.lua").exec().unwrap_err().into()
    }

    #[test]
    fn luau_messages_are_classified() {
        for (code, expected) in [
            ("missing()", ErrorKind::NilCall),
            ("return missing.field", ErrorKind::NilOperand),
            ("return missing + 1", ErrorKind::NilOperand),
            ("table.freeze({}).field = 1", ErrorKind::ReadOnlyTable),
            ("return {} + 1", ErrorKind::Other),
        ] {
            assert_eq!(run_failing_code(code).kind, expected, "{code}");
        }
    }

    #[test]
    fn runtime_error_has_its_location() {
        assert_eq!(run_failing_code("\nerror('failed')").to_string(), "mods/test.lua:2: failed");
    }
}
