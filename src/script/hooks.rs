//! The functions of a mod that the host calls.

use std::cell::Cell;

use mlua::Function;
use strum::{EnumCount, VariantArray};

use crate::common::{Error, ErrorKind, SourceLocation};

/// The hooks that are fields of a mod. A variant's name in snake case is the field's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum HookKind {
    Start,
    Spawn,
    Merge,
    MergeRun,
    Fixed,
    Allow,
    AfterMove,
    AfterSpawn,
    Win,
    Lose,
    Playable,
    Palette,
    Hud,
    Tick,
    Click,
    Targets,
    Prompt,
    Choose,
    Finish,
    AfterSync,
    Floor,
    Status,
    Rate,
    Opponent,
}

impl HookKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn list_names() -> impl Iterator<Item = &'static str> {
        Self::VARIANTS.iter().map(|kind| kind.name())
    }

    fn access(self) -> Access {
        use HookKind::*;
        match self {
            Start | Spawn | AfterMove | AfterSpawn | Tick | Click | Choose | AfterSync => Access::Write,
            Finish => Access::WriteProfile,
            _ => Access::Read,
        }
    }
}

/// What a hook may do to the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    WriteProfile,
}

impl Access {
    /// Creates the error for a write, described by `operation`, that this access level forbids in `hook_name`.
    pub fn create_denied_error(self, hook_name: &str, operation: &str) -> Error {
        let restriction =
            if self == Self::WriteProfile { "may change only `game.profile`" } else { "only reads the game" };
        Error::new(format!("cannot {operation}: `{hook_name}` {restriction}"))
            .with_hint("make changes in `after_move`, `after_spawn`, `tick`, `click`, `choose` or an action")
    }
}

pub struct Hook {
    pub name: &'static str,
    pub access: Access,
    pub function: Function,
    /// Whether the function declares a second parameter. A `move` is costly to build, and most hooks ignore it.
    pub takes_move: bool,
    location: Option<SourceLocation>,
}

impl Hook {
    pub fn new(name: &'static str, access: Access, function: Function) -> Self {
        let info = function.info();
        // The chunk names of host functions are in brackets.
        let definition = info.short_src.zip(info.line_defined).filter(|(file, _)| !file.starts_with('['));
        let location = definition.map(|(file, line)| SourceLocation::from_line(file, line));
        Self { name, access, function, takes_move: info.num_params >= 2 || info.is_vararg, location }
    }

    /// Attributes an error that has no location to this hook.
    pub fn attach_location(&self, mut error: Error) -> Error {
        // The message for an invalid value already says where the value came from.
        if error.location.is_none() && error.kind != ErrorKind::InvalidLuaValue {
            error = error.wrap_message(|cause| format!("in `{}`: {cause}", self.name));
        }
        error.with_location(self.location.clone())
    }
}

pub struct ActionHooks {
    pub enabled: Option<Hook>,
    pub active: Option<Hook>,
    pub run: Hook,
    pub has_run: Cell<bool>,
}

/// The hooks of a whole stack.
pub struct Hooks {
    by_kind: [Option<Hook>; HookKind::COUNT],
    pub actions: Vec<ActionHooks>,
}

impl Hooks {
    pub fn new(find_function: impl Fn(HookKind) -> Option<Function>, actions: Vec<ActionHooks>) -> Self {
        let create_hook = |kind: HookKind| Some(Hook::new(kind.name(), kind.access(), find_function(kind)?));
        Self { by_kind: std::array::from_fn(|index| create_hook(HookKind::VARIANTS[index])), actions }
    }

    #[inline]
    pub fn get(&self, kind: HookKind) -> Option<&Hook> {
        self.by_kind[kind as usize].as_ref()
    }

    pub fn contains(&self, kind: HookKind) -> bool {
        self.get(kind).is_some()
    }
}
