//! Compiles Lua source code to a function.

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, Table};

use super::safepoints::{SAFEPOINT_INTERVAL, insert_safepoints};
use crate::common::{Error, Result, SourceLocation, text};
use crate::script::errors::MAX_MESSAGE_LENGTH;

/// Luau's compiler recurses as deep as an expression nests, which only the length of the source bounds. The worst known
/// source needs 450 bytes of stack per byte. Unused stack takes no physical memory.
const STACK_SIZE_PER_SOURCE_BYTE: usize = 1024;
const MIN_STACK_SIZE: usize = 4 << 20;

pub fn compile(lua: &Lua, path: &str, code: &str, environment: &Table) -> Result<Function> {
    // Luau would treat a NUL as the end of the file.
    if code.starts_with(|c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r')) || code.contains('\0') {
        let message = "the file is bytecode or other binary data; a mod must be Lua source text";
        return Err(Error::new(message).with_location(SourceLocation::from_file(path)));
    }
    let bytecode = std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(MIN_STACK_SIZE + STACK_SIZE_PER_SOURCE_BYTE * code.len());
        let compiler_thread = builder.spawn_scoped(scope, || compile_to_bytecode(path, code)).map_err(Error::new)?;
        compiler_thread.join().expect("the compiler returns errors and does not panic")
    })?;
    let chunk = lua.load(bytecode).set_name(format!("@{path}")).set_mode(ChunkMode::Binary);
    Ok(chunk.set_environment(environment.clone()).into_function()?)
}

fn compile_to_bytecode(path: &str, code: &str) -> Result<Vec<u8>> {
    // Luau would otherwise inline its own versions of these functions, and bypass those of `prelude.lua`.
    let compiler = Compiler::new().set_mutable_globals(["pcall", "xpcall"]);
    let bytecode = compiler.compile(code).map_err(|error| match error {
        mlua::Error::SyntaxError { message, .. } => convert_syntax_error(path, code, &message),
        other => Error::new(other),
    })?;
    insert_safepoints(&bytecode, SAFEPOINT_INTERVAL)
        .map_err(|error| error.with_location(SourceLocation::from_file(path)))
}

/// Luau's `message` has the form `LINE: DESCRIPTION`.
fn convert_syntax_error(path: &str, code: &str, message: &str) -> Error {
    const NEWER_LUA_TOKENS: [&str; 9] = ["goto", "::", "<<", ">>", "&", "|", " ~ ", "<const>", "<close>"];
    let (line, description) = message.trim_start_matches(':').split_once(": ").unwrap_or(("", message));
    let line: Option<usize> = line.parse().ok();
    let location = SourceLocation { file: path.to_owned(), line };
    let error = Error::new(text::truncate(description, MAX_MESSAGE_LENGTH)).with_location(location);
    let source_line = line.and_then(|line| code.lines().nth(line.checked_sub(1)?)).unwrap_or_default();
    if NEWER_LUA_TOKENS.iter().any(|token| source_line.contains(token)) {
        error.with_hint("mods are Luau, based on Lua 5.1: use `continue` for `goto`, and `bit32` for bit operators")
    } else {
        error
    }
}
