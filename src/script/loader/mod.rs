//! Runs the main files of a stack in order, and merges their fields into one set of rules.

mod actions;
mod load_order;
mod method_hooks;
mod mod_info;
mod options;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{Function, Table, Value};

use super::convert::{normalize_board_table, read_board};
use super::hooks::{HookKind, Hooks};
use super::sandbox::Sandbox;
use super::values::{
    find_unknown_key, read_delay, read_finite, read_function, read_list_with, read_string, read_string_or_number,
    read_usize, type_error,
};
use crate::bail;
use crate::common::{Error, ModSource, ModStack, Result, SourceLocation, text};
use crate::engine::{Layout, LayoutKind, RulesConfig, SlideKind};
pub use actions::ACTION_FIELDS;
use actions::read_actions;
pub use load_order::{find_dropped_hooks, find_order_warning};
use method_hooks::{bind_self, get_inherited_field};
pub use mod_info::ModInfo;
use mod_info::read_paragraphs;
use options::OptionCollector;
pub use options::{OPTION_FIELDS, OptionInfo};

const API_VERSION: usize = 2;
const DEFAULT_TICK_MS: f64 = 1000.0;

/// These fields describe one mod, and the mods above it do not inherit them.
const METADATA_FIELDS: [&str; 9] =
    ["name", "description", "modifier", "api", "examples", "help", "author", "version", "tests"];
const INHERITED_DATA_FIELDS: [&str; 7] =
    ["board", "slide", "free_moves", "permanent_profile", "tick_ms", "actions", "theme"];

pub fn list_mod_fields() -> Vec<&'static str> {
    METADATA_FIELDS.into_iter().chain(INHERITED_DATA_FIELDS).chain(HookKind::list_names()).collect()
}

/// What the development tools need of the last mod.
#[derive(Default)]
pub struct DevMetadata {
    pub globals: Option<Table>,
    pub tests: BTreeMap<String, Function>,
    pub hook_names: Vec<&'static str>,
    /// The console creates its globals on first use.
    pub console_globals: Cell<Option<Table>>,
}

pub struct LoadedStack {
    pub config: RulesConfig,
    pub hooks: Hooks,
    pub infos: Vec<ModInfo>,
    /// Whether the player may choose the board's size.
    pub is_resizable: bool,
    pub dev_metadata: DevMetadata,
}

pub fn load_stack(sandbox: &Sandbox, stack: &ModStack) -> Result<LoadedStack> {
    let is_in_stack = |name: &str| stack.mods.iter().any(|source| source.name.eq_ignore_ascii_case(name));
    if let Some(unknown) = stack.option_overrides.iter().find(|entry| !is_in_stack(&entry.mod_name)) {
        let message = format!("cannot set `{}.{}`: no mod `{0}` is in play", unknown.mod_name, unknown.key);
        return Err(Error::new(message).with_location(unknown.location.clone()));
    }
    let mut loader = Loader {
        sandbox,
        stack,
        fields: BTreeMap::new(),
        board: None,
        infos: Vec::new(),
        final_hooks: sandbox.lua.create_table()?,
        dev_metadata: DevMetadata::default(),
    };
    for source in &stack.mods {
        sandbox.host.budget.enter();
        let result = loader.add_mod(source);
        sandbox.host.budget.exit();
        result?;
    }
    loader.finish()
}

struct Loader<'a> {
    sandbox: &'a Sandbox,
    stack: &'a ModStack,
    /// The validated fields that the next mod inherits.
    fields: BTreeMap<&'static str, Value>,
    /// The current board, with the name of the mod that set it.
    board: Option<(Layout, &'a str)>,
    infos: Vec<ModInfo>,
    /// Gives each default `playable` access to the `targets` of the whole stack.
    final_hooks: Table,
    dev_metadata: DevMetadata,
}

impl<'a> Loader<'a> {
    fn add_mod(&mut self, source: &'a Arc<ModSource>) -> Result<()> {
        let base = self.create_base_table()?;
        let globals = self.sandbox.create_environment()?;
        globals.set("base", &base)?;
        let option_collector = OptionCollector::new(self.stack, source);
        globals.set("option", option_collector.create_function(&self.sandbox.lua)?)?;
        let result = self.sandbox.run_main_file(source, &globals);
        let result = result.map_err(|error| error.with_location(SourceLocation::from_file(&source.path)))?;
        let options = option_collector.finish(source)?;
        let table = validate_mod_table(source, &result)?;
        self.dev_metadata = DevMetadata { globals: Some(globals), ..DevMetadata::default() };
        self.infos.push(ModInfo {
            id: source.name.clone(),
            name: source.name.clone(),
            is_bundled: source.is_bundled,
            options,
            ..ModInfo::default()
        });
        for field in list_mod_fields() {
            let lua = &self.sandbox.lua;
            get_inherited_field(lua, table, field, &base)
                .and_then(|value| bind_self(lua, self.stack, table, field, value))
                .and_then(|value| self.set_field(source, field, value))
                .map_err(|error| error.with_location(source.locate_identifier(field)))?;
        }
        Ok(())
    }

    /// Validates a field of the current mod, and applies it. `false` removes an inherited field.
    fn set_field(&mut self, source: &'a ModSource, field: &'static str, mut value: Value) -> Result<()> {
        let info = self.infos.last_mut().expect("`add_mod` pushed an entry");
        if value.is_nil() {
            return Ok(());
        }
        info.fields.push(field);
        if value == Value::Boolean(false) {
            self.fields.remove(field);
            self.board.take_if(|_| field == "board");
            return Ok(());
        }
        let create_error = |expected: &str| type_error(format!("`{field}` is"), &value, expected);
        match field {
            "name" => info.name = read_string(&value).ok_or_else(|| create_error("a string"))?,
            "description" => info.description = read_string(&value).ok_or_else(|| create_error("a string"))?,
            "help" => {
                info.help = read_paragraphs(&value).ok_or_else(|| create_error("a string, or a list of paragraphs"))?
            }
            "author" => info.author = Some(read_string(&value).ok_or_else(|| create_error("a string"))?),
            "version" => info.version = Some(read_string_or_number(&value).ok_or_else(|| create_error("a string"))?),
            "theme" => info.theme = Some(read_string(&value).ok_or_else(|| create_error("the name of a theme"))?),
            "tests" => {
                self.dev_metadata.tests =
                    read_tests(&value).ok_or_else(|| create_error("a table of functions, by name"))?
            }
            "modifier" => info.is_modifier = value.as_boolean().ok_or_else(|| create_error("true or false"))?,
            "examples" => {
                info.examples = read_list_with(&value, read_string).ok_or_else(|| create_error("a list of strings"))?
            }
            "api" => {
                _ = read_usize(&value)
                    .filter(|api| *api > 0)
                    .ok_or_else(|| create_error("a version number, such as 1"))?
            }
            "slide" => _ = read_slide_kind(&value).ok_or_else(|| create_error("\"full\" or \"step\""))?,
            "free_moves" | "permanent_profile" => {
                _ = value.as_boolean().ok_or_else(|| create_error("true or false"))?
            }
            "tick_ms" => {
                _ = read_delay(&value).filter(|ms| !ms.is_zero()).ok_or_else(|| create_error("milliseconds above 0"))?
            }
            "actions" => _ = read_actions(&value)?,
            "board" => {
                let layout = read_board(&value, self.stack.size, &Layout::GRID_DIRECTIONS.map(|(name, _)| name)[..4])?;
                let table = value.as_table().expect("`read_board` accepts only tables");
                value = Value::Table(normalize_board_table(&self.sandbox.lua, table, &layout)?);
                self.board = Some((layout, &source.name));
            }
            _ if value.is_function() => self.dev_metadata.hook_names.push(field),
            _ => return Err(create_error("a function, or false to remove it")),
        }
        if !METADATA_FIELDS.contains(&field) {
            self.fields.insert(field, self.sandbox.get_helper::<Function>("create_frozen_copy")?.call(value)?);
        }
        Ok(())
    }

    /// Creates `base`: the fields of the mods so far, with a default for each absent field.
    fn create_base_table(&self) -> Result<Table> {
        let lua = &self.sandbox.lua;
        let get_helper = |name| self.sandbox.get_helper::<Function>(name);
        let base = lua.create_table()?;
        for hook_name in HookKind::list_names() {
            base.set(hook_name, get_helper("do_nothing")?)?;
        }
        let no_actions = lua.create_table()?;
        no_actions.set_readonly(true);
        let actions = self.fields.get("actions").cloned().unwrap_or(Value::Table(no_actions));
        base.set(
            HookKind::Playable.name(),
            get_helper("create_default_playable")?.call::<Function>((&actions, &self.final_hooks))?,
        )?;
        base.set("actions", actions)?;
        base.set(HookKind::Allow.name(), get_helper("return_true")?)?;
        base.set("api", API_VERSION)?;
        base.set("slide", "full")?;
        base.set("free_moves", false)?;
        base.set("permanent_profile", false)?;
        base.set("tick_ms", DEFAULT_TICK_MS)?;
        base.set("name", self.infos.last().map(|previous| previous.name.as_str()))?;
        base.set(
            "description",
            self.infos.last().map(|previous| previous.description.as_str()).filter(|text| !text.is_empty()),
        )?;
        for (field, value) in &self.fields {
            base.set(*field, value)?;
        }
        base.set_readonly(true);
        Ok(base)
    }

    fn finish(self) -> Result<LoadedStack> {
        let base = self.create_base_table()?;
        let Some((layout, mod_name)) = self.board else {
            let location = self.stack.mods.last().map(|source| source.locate_identifier("board"));
            return Err(
                Error::new("no mod sets a `board`; add `board = { width = 4, height = 4 }`").with_location(location)
            );
        };
        let is_resizable = layout.kind == LayoutKind::Rectangle;
        if let Some(size) = self.stack.size.filter(|_| self.stack.is_size_required && !is_resizable) {
            let kind = if layout.kind == LayoutKind::Map { "a map" } else { "a free layout" };
            bail!(
                "--size {size} needs a rectangular board, but the board of `{mod_name}` is {kind}; check whether the mod has a size option"
            );
        }
        let get_field = |name: &str| self.fields.get(name);
        let (actions, action_hooks) = get_field("actions").map(read_actions).transpose()?.unwrap_or_default();
        let targets = get_field(HookKind::Click.name()).and(get_field(HookKind::Targets.name()));
        self.final_hooks.set("targets", targets)?;
        let needs_default_playable = !actions.is_empty() || targets.is_some();
        let find_function = |kind: HookKind| match get_field(kind.name()) {
            Some(function) => read_function(function),
            None if kind == HookKind::Playable && needs_default_playable => base.get(kind.name()).ok(),
            None => None,
        };
        let hooks = Hooks::new(find_function, action_hooks);
        let tick_interval = read_delay(get_field("tick_ms").unwrap_or(&Value::Number(DEFAULT_TICK_MS)));
        let config = RulesConfig {
            version: self.stack.mods.iter().map(|source| source.hash()).collect(),
            layout: Arc::new(layout),
            slide_kind: get_field("slide").and_then(read_slide_kind).unwrap_or(SlideKind::Full),
            has_free_moves: get_field("free_moves").is_some(),
            has_permanent_profile: get_field("permanent_profile").is_some(),
            tick_interval: tick_interval.filter(|_| hooks.contains(HookKind::Tick)),
            has_clicks: hooks.contains(HookKind::Click),
            has_prompts: hooks.contains(HookKind::Prompt),
            has_goal: hooks.contains(HookKind::Win),
            has_rating: hooks.contains(HookKind::Rate),
            has_opponent: hooks.contains(HookKind::Opponent),
            has_fixed_tiles: hooks.contains(HookKind::Fixed),
            needs_slide_result: [HookKind::Spawn, HookKind::AfterMove, HookKind::AfterSpawn]
                .into_iter()
                .any(|kind| hooks.get(kind).is_some_and(|hook| hook.takes_move)),
            actions,
        };
        Ok(LoadedStack { config, hooks, infos: self.infos, is_resizable, dev_metadata: self.dev_metadata })
    }
}

/// Checks that a main file's `result` is a table with a supported API version and only known fields.
fn validate_mod_table<'v>(source: &ModSource, result: &'v Value) -> Result<&'v Table> {
    let Value::Table(table) = result else {
        let error = type_error("the file returned", result, "a table: end it with `return { ... }`");
        return Err(error.with_location(SourceLocation::from_line(&source.path, source.code.lines().count().max(1))));
    };
    // The version is checked first, since a newer API may have added fields.
    if let Some(version) = read_finite(&table.raw_get("api")?).filter(|version| *version > API_VERSION as f64) {
        let error =
            Error::new(format!("`{}` needs api {version}, but this lua2048 has api {API_VERSION}", source.name));
        return Err(error.with_hint("update the game").with_location(source.locate_identifier("api")));
    }
    let fields = list_mod_fields();
    if let Some(key) = find_unknown_key(table, &[&fields[..], &["__index"]].concat())? {
        let fields: Vec<_> = fields.into_iter().map(String::from).collect();
        let mut error = Error::new(text::format_unknown_name("field", &key, &fields));
        if text::find_closest_match(&key, &fields).is_none() {
            error = error.with_hint("keep your own helpers and data in `local` variables");
        }
        return Err(error.with_location(source.locate_identifier(&key)));
    }
    Ok(table)
}

fn read_tests(value: &Value) -> Option<BTreeMap<String, Function>> {
    let pairs = value.as_table()?.pairs::<Value, Value>().flatten();
    pairs.map(|(name, test)| Some((read_string_or_number(&name)?, read_function(&test)?))).collect()
}

fn read_slide_kind(value: &Value) -> Option<SlideKind> {
    match read_string(value)?.as_str() {
        "full" => Some(SlideKind::Full),
        "step" => Some(SlideKind::Step),
        _ => None,
    }
}
