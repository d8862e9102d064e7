//! Hints for Luau's terse errors about `nil`, and for names that only other Lua implementations have.

use crate::common::text::compile_regex;
use crate::common::{Error, ErrorKind, ModStack};

const NO_CLOCK: &str = "a mod has no clock, so that its games can be replayed; count calls of `tick`";
const NO_FILES: &str =
    "a mod has no files; use `require` for data, `print` for output and `game.profile` for persistent values";
const NO_DYNAMIC_CODE: &str =
    "a mod cannot run text as code; put it in a file in the mod's directory and `require` that";

/// Each name that the sandbox lacks, with the alternative to it.
const UNAVAILABLE_NAMES: [(&str, &str); 25] = [
    ("os.time", NO_CLOCK),
    ("os.clock", NO_CLOCK),
    ("os.date", NO_CLOCK),
    ("os", NO_FILES),
    ("io", NO_FILES),
    ("load", NO_DYNAMIC_CODE),
    ("loadstring", NO_DYNAMIC_CODE),
    ("loadfile", NO_DYNAMIC_CODE),
    ("dofile", NO_DYNAMIC_CODE),
    ("debug", "use `print`, and the console at F12"),
    ("coroutine", "keep the progress in `game.state`, so that it can be saved and undone"),
    ("collectgarbage", "memory is freed automatically, so remove this call"),
    ("setfenv", "pass a table instead"),
    ("getfenv", "use `_G`"),
    ("_ENV", "use `_G`"),
    ("module", "end the file with `return` and a table"),
    ("package", "`require` searches from the mod's directory, so remove this and write `require(\"lib.name\")`"),
    ("warn", "use `print`"),
    ("bit", "use `bit32`"),
    ("math.type", "all numbers have one type; test for an integer with `x % 1 == 0`"),
    ("math.tointeger", "use `math.floor`"),
    ("math.maxinteger", "use `math.huge`"),
    ("math.mininteger", "use `-math.huge`"),
    ("math.mod", "use `%`"),
    ("string.gfind", "use `string.gmatch`"),
];

const RANDOM_SEED_MESSAGE: &str = "`math.randomseed` and `os.time` are not available: the game seeds `math.random` \
    itself, so delete this line. To choose a seed, play with --seed";

/// The keywords that can precede a parenthesis, and so resemble a call.
const KEYWORDS: &str = "function and or not if elseif then else while until do return in";

/// Returns the alternative to `name`, such as `io` or `os.time`, if only other Lua implementations have it.
pub fn get_unavailable_hint(name: &str) -> Option<String> {
    let is_match =
        |prefix: &str| name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let (unavailable_name, alternative) = UNAVAILABLE_NAMES.into_iter().find(|(prefix, _)| is_match(prefix))?;
    Some(format!("`{unavailable_name}` is not available: {alternative}"))
}

/// Adds the likely cause to an error about `nil`, based on the source line where it occurred.
pub(super) fn add_nil_hint(stack: &ModStack, mut error: Error) -> Error {
    let kind = error.kind;
    if !matches!(kind, ErrorKind::NilCall | ErrorKind::NilOperand) {
        return error;
    }
    // The error passes through every enclosing hook, and only the first should add a hint.
    error.kind = ErrorKind::Other;
    let source = error.location.as_ref().and_then(|location| stack.find_lua_code(&location.file).zip(location.line));
    let Some((code, line_number)) = source else { return error };
    let line = code.lines().nth(line_number.saturating_sub(1)).unwrap_or_default();
    let line = line.split("--").next().unwrap_or_default();
    let line = compile_regex(r#""[^"]*"|'[^']*'"#).replace_all(line, "\"\"");
    match find_unavailable_hint(&code, &line) {
        Some(_) if line.contains("randomseed") => error.message = RANDOM_SEED_MESSAGE.to_owned(),
        Some(message) => error.message = message,
        None if kind == ErrorKind::NilCall => error.hint = format_callee_hint(&line),
        None => {}
    }
    error
}

/// Finds the first unavailable name in `line` that `code` does not declare.
fn find_unavailable_hint(code: &str, line: &str) -> Option<String> {
    compile_regex(r"[A-Za-z_][\w.:]*").find_iter(line).find_map(|path| {
        let hint = get_unavailable_hint(path.as_str())?;
        let variable = path.as_str().split(['.', ':']).next()?;
        let declaration = compile_regex(&format!(r"\b(?:local|function|for)\b[\w, (]*\b{variable}\b *[=,()]"));
        (!declaration.is_match(code)).then_some(hint)
    })
}

/// Names the functions that `line` calls. Those that the host provides are omitted, unless there are no others.
fn format_callee_hint(line: &str) -> Option<String> {
    let mut names: Vec<_> = compile_regex(r#"(function\s+)?([A-Za-z_][\w.:\[\]]*)\s*[({"]"#)
        .captures_iter(line)
        .filter(|call| call.get(1).is_none() && !KEYWORDS.split(' ').any(|keyword| *keyword == call[2]))
        .map(|call| call[2].to_owned())
        .collect();
    let provided_function = compile_regex(
        r"^(?:game:\w+|base\.\w+|value|print|i?pairs|type|tostring|tonumber|assert|math\.(?:random|floor|max|min))$",
    );
    if !names.iter().all(|name| provided_function.is_match(name)) {
        names.retain(|name| !provided_function.is_match(name));
    }
    names.dedup();
    (!names.is_empty())
        .then(|| format!("`{}` is nil. Is it misspelled, or a `local` that is declared later?", names.join("` or `")))
}
