//! Supports a mod that is written as a class, whose hooks are declared as methods or inherited through a metatable.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Token, TokenKind};
use mlua::{Lua, Table, Value};

use crate::bail;
use crate::common::{ModStack, Result};
use crate::script::raw_stack::with_memory_limit_suspended;
use crate::script::sandbox::compile;

const MAX_INHERITANCE_DEPTH: usize = 16;
/// The number of lines that [`find_declarations`] tokenizes before it falls back to the whole file.
const MAX_HEADER_LINES: usize = 16;

/// Looks up `field` in `table` and its ancestors. The search stops at `base`, whose fields the loader inherits itself.
pub fn get_inherited_field(lua: &Lua, table: &Table, field: &str, base: &Table) -> Result<Value> {
    let mut owner = table.clone();
    for _ in 0..MAX_INHERITANCE_DEPTH {
        let value: Value = owner.raw_get(field)?;
        if !value.is_nil() {
            return Ok(value);
        }
        // `Table::metatable` panics if it reaches the memory limit.
        let Some(metatable) = with_memory_limit_suspended(lua, || Ok(owner.metatable()))? else { break };
        match metatable.raw_get("__index")? {
            Value::Table(parent) if parent != *base => owner = parent,
            _ => break,
        }
    }
    Ok(Value::Nil)
}

/// Wraps a method, such as `function M:merge(a, b)`, so that it gets `owner` as `self`. Other values are unchanged.
pub fn bind_self(lua: &Lua, stack: &ModStack, owner: &Table, field: &str, value: Value) -> Result<Value> {
    let Value::Function(hook) = &value else { return Ok(value) };
    let info = hook.info();
    let (Some(path), Some(line)) = (info.source.as_deref().and_then(|name| name.strip_prefix('@')), info.line_defined)
    else {
        return Ok(value);
    };
    let code = stack.find_lua_code(path).unwrap_or_default();
    if info.num_params == 0 || !is_method(&code, line, info.name.as_deref().unwrap_or(field))? {
        return Ok(value);
    }
    // The wrapper has the method's file, line and other parameters, since `Hook::new` inspects those.
    let mut parameters: Vec<_> = (1..info.num_params).map(|number| format!("p{number}")).collect();
    parameters.extend(info.is_vararg.then(|| "...".to_owned()));
    let arguments = [&["self".to_owned()], &parameters[..]].concat().join(", ");
    let wrapper = format!(
        "{}local hook, self = ... return function({}) return hook({arguments}) end",
        "\n".repeat(line.saturating_sub(1)),
        parameters.join(", ")
    );
    Ok(compile(lua, path, &wrapper, &lua.create_table()?)?.call((hook, owner))?)
}

/// Returns whether the function `name`, which starts on `line` of `code`, is declared with `self`.
fn is_method(code: &str, line: usize, name: &str) -> Result<bool> {
    let mut candidates = find_declarations(code, line);
    if candidates.iter().any(|candidate| candidate.name.as_deref() == Some(name)) {
        candidates.retain(|candidate| candidate.name.as_deref() == Some(name));
    } else if candidates.iter().any(|candidate| candidate.name.is_none()) {
        candidates.retain(|candidate| candidate.name.is_none());
    }
    let has_self = candidates.iter().any(|candidate| candidate.has_self);
    if candidates.iter().any(|candidate| candidate.has_self != has_self) {
        bail!(
            "cannot tell whether `{name}` takes `self`: line {line} declares several functions; put it on its own line"
        );
    }
    Ok(has_self)
}

struct Declaration {
    /// The last part of the function's name, or else the variable or field that it is assigned to.
    name: Option<String>,
    has_self: bool,
}

/// Returns the functions that start on the one-based `line`. The VM does not report parameter names.
///
/// Every load does this for every hook, so it tokenizes only the declaration and does not parse the file.
fn find_declarations(code: &str, line: usize) -> Vec<Declaration> {
    let excerpt: String = code.split_inclusive('\n').skip(line.saturating_sub(1)).take(MAX_HEADER_LINES).collect();
    // The excerpt is not enough if it starts inside a long string or comment, or ends inside a header.
    scan_line(&excerpt, 1).or_else(|| scan_line(code, line)).unwrap_or_default()
}

/// Returns `None` unless `line` has at least one declaration, and all of them are complete.
fn scan_line(code: &str, mut line: usize) -> Option<Vec<Declaration>> {
    let mut lexer = Lexer::new_lazy(code, LuaVersion::luau());
    let mut tokens = std::iter::from_fn(|| lexer.process_next())
        .filter_map(|result| match result {
            LexerResult::Ok(token) | LexerResult::Recovered(token, _) => Some(token),
            LexerResult::Fatal(_) => None,
        })
        .filter(|token| !token.token_type().is_trivia() && token.token_kind() != TokenKind::Eof);

    let mut declarations = Vec::new();
    let mut preceding = [String::new(), String::new()];
    let mut has_attribute = false;
    while let Some(token) = tokens.next() {
        let (text, token_line) = (token.to_string(), token.start_position().line());
        // For the VM, a function starts at its first attribute, such as `@native`.
        has_attribute |= text == "@" && token_line == line;
        if text == "function" && std::mem::take(&mut has_attribute) {
            line = token_line;
        }
        if token_line > line && !has_attribute {
            break;
        }
        if text == "function" && token_line == line {
            let assigned_name = (preceding[1] == "=").then(|| preceding[0].clone());
            declarations.push(read_header(&mut tokens, assigned_name)?);
        }
        preceding.swap(0, 1);
        preceding[1] = text;
    }
    (!declarations.is_empty()).then_some(declarations)
}

/// Reads from after the `function` keyword through the first parameter.
fn read_header(tokens: impl Iterator<Item = Token>, assigned_name: Option<String>) -> Option<Declaration> {
    let mut texts = tokens.map(|token| token.to_string());
    let header: Vec<_> = texts.by_ref().take_while(|text| text != "(").collect();
    let name_parts = header.split(|text| text == "<").next().unwrap_or_default();
    let has_self = texts.next()? == "self" || name_parts.iter().any(|text| text == ":");
    Some(Declaration { name: name_parts.last().cloned().or(assigned_name), has_self })
}
