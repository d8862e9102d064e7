//! Static analysis of Lua source, which finds errors even in branches that no playtest reaches.

use std::collections::BTreeSet;

use crate::common::{Error, ModSource, SourceLocation, text};
use crate::media::Image;
use crate::media::find_mod_sound;
use crate::script::syntax::{BOARD_ASSIGNMENT_ERROR, FileIndex, MemberAccess, NameReference, Scope, Usage};
use crate::script::{DevTools, GAME_FIELDS, LuaRules, Method, error_hints, list_method_names, list_mod_fields};

/// The path and index of each file of a mod that parses. The main file is first.
pub struct ParsedMod(Vec<(String, FileIndex)>);

impl ParsedMod {
    pub fn parse(source: &ModSource) -> Self {
        Self(source.lua_files().filter_map(|(file, code)| Some((file, FileIndex::parse(&code)?))).collect())
    }

    /// `source` must be the last mod of `rules`.
    pub fn find_errors(&self, source: &ModSource, rules: &LuaRules) -> Vec<Error> {
        let assigned = self
            .iter_references()
            .filter(|(_, reference)| reference.usage == Usage::Assigned && reference.scope == Scope::Global);
        let globals: BTreeSet<_> = assigned
            .map(|(_, reference)| reference.name.clone())
            .chain(DevTools::new(rules).list_global_names())
            .collect();
        let mut errors = Vec::new();
        // A module that is never required is skipped, because it may be a script for another tool.
        for (file, index) in self.0.iter().filter(|(file, _)| *file == source.path || source.may_require(file)) {
            let mut messages: Vec<(usize, String)> = Vec::new();
            for reference in &index.references {
                let is_main_file = *file == source.path;
                let message = check_member_access(reference)
                    .or_else(|| check_global_name(reference, index, &globals, rules, is_main_file));
                messages.extend(message.map(|message| (reference.line, message)));
            }
            messages.extend(index.board_assignments.iter().map(|line| (*line, BOARD_ASSIGNMENT_ERROR.to_owned())));
            let comparison_message = "a table is never `==` to a table literal; compare its fields, or use `game:has`";
            messages.extend(index.table_comparisons.iter().map(|line| (*line, comparison_message.to_owned())));
            messages.extend(
                index
                    .asset_references
                    .iter()
                    .filter_map(|(line, key, path)| Some((*line, check_asset(key, path, rules)?))),
            );
            errors.extend(
                messages
                    .into_iter()
                    .map(|(line, message)| Error::new(message).with_location(SourceLocation::from_line(file, line))),
            );
        }
        errors
    }

    /// Returns the name and location of a global or file-level variable that a function modifies.
    pub fn find_mutated_variable(&self) -> Option<(&str, SourceLocation)> {
        let is_mutation = |reference: &NameReference| {
            matches!(reference.usage, Usage::Assigned | Usage::Mutated)
                && reference.is_in_function
                && reference.scope != Scope::Function
        };
        let (file, reference) = self.iter_references().find(|(_, reference)| is_mutation(reference))?;
        Some((&reference.name, SourceLocation::from_line(file, reference.line)))
    }

    /// Returns the table name and location of a loop without `pairs` over a table that is filled by indexed assignment.
    pub fn find_unordered_loop(&self) -> Option<(&str, SourceLocation)> {
        self.0.iter().find_map(|(file, index)| {
            let is_filled = |table: &str| {
                index.references.iter().any(|reference| {
                    reference.usage == Usage::Mutated && reference.member.is_none() && reference.name == table
                })
            };
            let (line, table) = index.loops_without_pairs.iter().find(|(_, table)| is_filled(table))?;
            Some((table.as_str(), SourceLocation::from_line(file, *line)))
        })
    }

    fn iter_references(&self) -> impl Iterator<Item = (&String, &NameReference)> {
        self.0.iter().flat_map(|(file, index)| index.references.iter().map(move |reference| (file, reference)))
    }
}

fn check_member_access(reference: &NameReference) -> Option<String> {
    let MemberAccess { name, has_colon, arguments } = reference.member.as_ref()?;
    if reference.name == "base" && reference.scope == Scope::Global {
        if !list_mod_fields().contains(&name.as_str()) {
            return Some(format!("in `base`: {}", text::format_unknown_name("field", name, list_mod_fields())));
        }
        return has_colon.then(|| format!("a hook of `base` is called with a dot: write `base.{name}(...)`"));
    }
    if reference.name != "game" || reference.scope != Scope::Function {
        return None;
    }
    let is_method = Method::find(name).is_some();
    let is_field = GAME_FIELDS.contains(&name.as_str());
    match (name.as_str(), has_colon, arguments.as_deref()) {
        _ if !is_method && !is_field => {
            let known_names = list_method_names().chain(GAME_FIELDS);
            Some(format!("in `game`: {}", text::format_unknown_name("field or method", name, known_names)))
        }
        (_, true, _) if is_field => Some(format!("`{name}` is a field: write `game.{name}`")),
        (_, true, Some(arguments)) => {
            Some(Method::find(name)?.check_argument_count(arguments.len()).err()?.format_message())
        }
        (_, false, Some(arguments)) if is_method && arguments.first().is_none_or(|first| first != "game") => Some(
            format!("`{name}` is a method, so call it with a colon: write `game:{name}(...)`, not `game.{name}(...)`"),
        ),
        _ => None,
    }
}

/// Most of these errors apply only to the main file: a portable library refers to globals that it does not need.
fn check_global_name(
    reference: &NameReference,
    index: &FileIndex,
    globals: &BTreeSet<String>,
    rules: &LuaRules,
    is_main_file: bool,
) -> Option<String> {
    if reference.scope != Scope::Global || reference.usage == Usage::Assigned {
        return None;
    }
    let name = &reference.name;
    let path = reference.member.as_ref().map_or(name.clone(), |member| format!("{name}.{}", member.name));
    let is_called = reference.member.as_ref().is_some_and(|member| member.arguments.is_some());
    if globals.contains(name) {
        let member = reference.member.as_ref()?;
        let library = DevTools::new(rules).list_library_members(name)?;
        let is_missing = is_called && is_main_file && !library.contains(&member.name);
        let format_unknown =
            || format!("in `{name}`: {}", text::format_unknown_name("function", &member.name, &library));
        return is_missing.then(|| error_hints::get_unavailable_hint(&path).unwrap_or_else(format_unknown));
    }
    if let Some(message) = error_hints::get_unavailable_hint(&path) {
        let is_feature_tested = index.references.iter().any(|other| other.name == *name && other.usage == Usage::Read);
        return (is_main_file && !is_feature_tested).then_some(message);
    }
    let locals = index.references.iter().filter(|other| other.scope != Scope::Global).map(|other| other.name.clone());
    let known_names: Vec<_> = locals.chain(globals.iter().cloned()).collect::<BTreeSet<_>>().into_iter().collect();
    match text::find_closest_match(name, &known_names) {
        Some(closest) if closest == name => {
            Some(format!("`{name}` is not in reach here: declare it above, or take it as a parameter"))
        }
        Some(closest) if is_main_file || reference.usage != Usage::Read => {
            Some(format!("unknown name `{name}`; did you mean `{closest}`?"))
        }
        _ => (is_main_file || reference.member.is_none() && reference.usage == Usage::CalledOrIndexed)
            .then(|| format!("unknown name `{name}`: it is never assigned")),
    }
}

fn check_asset(key: &str, path: &str, rules: &LuaRules) -> Option<String> {
    let stack = &rules.stack;
    let result = if key == "sound" {
        find_mod_sound(stack, path).and_then(|clip| clip.map_or(Ok(()), |clip| clip.decode().map(drop)))
    } else {
        let file = stack.mods[stack.find_mod_index_for_file(path)].find_file(path);
        let file =
            file.map_err(|error| Error::new(format!("cannot use the image `{path}`: {}", error.format_message())));
        file.and_then(|(_, bytes)| Image::from_mod_file(path, bytes.clone())?.0.decode_for_size([1, 1]))
    };
    result.err().filter(|_| path.contains('.')).map(|error| error.format_message())
}
