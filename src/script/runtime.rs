//! Calls the hooks of a loaded stack, and validates their results.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{mem, slice};

use mlua::{FromLuaMulti, IntoLuaMulti, Table, Value};
use smallvec::SmallVec;

use super::api::{self, GameHost, GameObject, Method};
use super::cache::HookCaches;
use super::convert::{Appearance, HudEntry, ImageCache, read_appearance, read_hud, read_prompt};
use super::error_hints::add_nil_hint;
use super::errors::MAX_MEMORY_MB;
use super::hooks::{Access, Hook, HookKind, Hooks};
use super::loader::{self, DevMetadata, LoadedStack, ModInfo};
use super::raw_stack::build_table;
use super::sandbox::{DEFAULT_TIME_LIMIT, HostState, PrintCallback, Sandbox, discard_prints};
use super::values::{
    is_falsy, read_delay, read_finite, read_list, read_number, read_string, read_string_or_number, read_usize,
    type_error, value_error,
};
use crate::bail;
use crate::common::{Error, ErrorKind, ModStack, Result};
use crate::engine::{
    self, CellId, DirectionId, EndMessage, Layout, LineCache, MergeResult, Prompt, Rules, RulesConfig, SlideResult,
    Spawn, Tile, TurnContext,
};

const MAX_HOOK_DEPTH: usize = 16;

/// For each hook name: the number of calls, and their total duration including nested hooks.
pub type HookTimings = BTreeMap<&'static str, (u32, Duration)>;

/// A loaded stack of mods, with its own Lua VM.
pub struct LuaRules {
    pub stack: ModStack,
    /// The metadata of each mod, in the order of the stack.
    pub infos: Vec<ModInfo>,
    /// Whether the player may choose the board's size.
    pub is_resizable: bool,
    pub(super) sandbox: Sandbox,
    pub(super) hooks: Hooks,
    pub(super) game: GameObject,
    pub(super) dev_metadata: DevMetadata,
    /// The tiles that replace the results of `spawn` in a mod's test, with the next one last.
    pub(super) stubbed_spawns: RefCell<Option<Vec<Tile>>>,
    caches: HookCaches,
    images: ImageCache,
    /// The warning for a modifier that is below a game.
    order_warning: Option<String>,
    hook_depth: Cell<usize>,
    /// This is `None` until call counting is enabled.
    timings: RefCell<Option<HookTimings>>,
    is_cancelled: OnceCell<Box<dyn Fn() -> bool>>,
}

impl LuaRules {
    pub fn load(stack: ModStack, on_print: PrintCallback) -> Result<Rc<Self>> {
        Self::build(stack, Sandbox::new(on_print, DEFAULT_TIME_LIMIT)?, None)
    }

    /// Loads `stack` with `layout` instead of the board that its mods define.
    pub fn load_with_layout(stack: ModStack, layout: Layout) -> Result<Rc<Self>> {
        Self::build(stack, Sandbox::new(discard_prints(), DEFAULT_TIME_LIMIT)?, Some(layout))
    }

    /// Loads `stack` with a lower time limit for each file and each turn, for listing many mods.
    pub fn load_with_time_limit(stack: ModStack, time_limit: Duration) -> Result<Rc<Self>> {
        Self::build(stack, Sandbox::new(discard_prints(), time_limit.min(DEFAULT_TIME_LIMIT))?, None)
    }

    fn build(stack: ModStack, sandbox: Sandbox, layout: Option<Layout>) -> Result<Rc<Self>> {
        let LoadedStack { mut config, hooks, infos, is_resizable, dev_metadata } =
            loader::load_stack(&sandbox, &stack).map_err(|error| add_nil_hint(&stack, error))?;
        if let Some(layout) = layout {
            config.layout = layout.into();
        }
        let order_warning = loader::find_order_warning(&stack, &infos);
        if let Some(warning) = &order_warning {
            sandbox.host.add_warning(Error::new(warning));
        }
        let rules = Rc::new(Self {
            game: GameObject::new(&sandbox, stack.clone(), config)?,
            stack,
            infos,
            is_resizable,
            sandbox,
            hooks,
            dev_metadata,
            stubbed_spawns: RefCell::default(),
            caches: HookCaches::default(),
            images: ImageCache::default(),
            order_warning,
            hook_depth: Cell::default(),
            timings: RefCell::default(),
            is_cancelled: OnceCell::new(),
        });
        api::install(&rules.game, &(Rc::downgrade(&rules) as _))?;
        Ok(rules)
    }

    /// Returns the mods above the base mod, or the base mod if there are no others.
    pub fn selected_mods(&self) -> &[ModInfo] {
        &self.infos[usize::from(self.infos.len() > 1)..]
    }

    /// Returns the theme of the last mod that sets or removes one.
    pub fn suggested_theme(&self) -> Option<&str> {
        self.infos.iter().rfind(|info| info.fields.contains(&"theme"))?.theme.as_deref()
    }

    pub fn title(&self) -> String {
        self.selected_mods().iter().map(|info| info.name.as_str()).collect::<Vec<_>>().join(" + ")
    }

    /// Returns the reports so far of code that runs, but probably not as its author expects.
    pub fn warnings(&self) -> Vec<Error> {
        self.host().warnings.borrow().clone()
    }

    /// Returns whether the mods retain so much memory that they should be reloaded after an error.
    pub fn is_memory_high(&self) -> bool {
        self.sandbox.lua.used_memory() > (MAX_MEMORY_MB << 20) / 4
    }

    /// Returns the fraction of the current budget's steps that are used, from 0 to 1.
    pub fn used_step_fraction(&self) -> f64 {
        self.host().budget.used_step_fraction()
    }

    /// Makes every hook run on each call. This changes the speed of a game, but not its outcome.
    pub fn disable_caches(&self) {
        self.host().is_cache_disabled.set(true);
    }

    /// Starts recording [`Self::timings`].
    pub fn enable_call_counting(&self) {
        self.timings.borrow_mut().get_or_insert_default();
    }

    /// Starts recording [`Self::timings`], and disables the caches so that they hide no calls.
    pub fn enable_profiling(&self) {
        self.disable_caches();
        self.enable_call_counting();
    }

    pub fn timings(&self) -> HookTimings {
        self.timings.borrow().clone().unwrap_or_default()
    }

    /// Once `is_cancelled` returns true, every hook fails without running. Only the first check that is set applies.
    pub fn set_cancellation_check(&self, is_cancelled: impl Fn() -> bool + 'static) {
        _ = self.is_cancelled.set(Box::new(is_cancelled));
    }

    pub fn with_print_muted<T>(&self, operation: impl FnOnce() -> T) -> T {
        self.host().is_print_muted.set(true);
        let result = operation();
        self.host().is_print_muted.set(false);
        result
    }

    /// Calls `palette`. `cell` is `None` for a tile in the HUD or a prompt. The calls for a whole board should share
    /// one budget.
    pub fn get_tile_appearance(
        &self,
        context: &mut TurnContext,
        tile: &Tile,
        cell: Option<CellId>,
    ) -> Result<Appearance> {
        let Some(hook) = self.hooks.get(HookKind::Palette) else { return Ok(Appearance::default()) };
        let arguments = (self.game.tiles.to_lua(tile)?, &self.game.table, cell.map(CellId::number));
        let rng_key = cell.map_or_else(|| tile.to_string(), |cell| cell.number().to_string());
        self.call_appearance_hook(hook, context, &rng_key, arguments)
    }

    pub fn get_floor_appearance(&self, context: &mut TurnContext, cell: CellId) -> Result<Option<Appearance>> {
        let Some(hook) = self.hooks.get(HookKind::Floor) else { return Ok(None) };
        let arguments = (&self.game.table, cell.number());
        let appearance = self.call_appearance_hook(hook, context, &cell.number().to_string(), arguments)?;
        Ok((appearance != Appearance::default()).then_some(appearance))
    }

    pub fn get_status(&self, context: &mut TurnContext) -> Result<Option<String>> {
        context.with_saved_rng(|context| {
            self.call_optional_query(HookKind::Status, context, "a string or nothing", read_string_or_number)
        })
    }

    pub fn get_hud(&self, context: &mut TurnContext) -> Result<Vec<HudEntry>> {
        let Some(hook) = self.hooks.get(HookKind::Hud) else { return Ok(Vec::new()) };
        let read_result = |hud: Value| read_hud(&self.game.tiles, &hud);
        context.with_saved_rng(|context| self.call_hook(hook, context, &self.game.table, read_result))
    }

    /// Returns whether the button of the action at `action_index` is shown as pressed.
    pub fn is_action_active(&self, context: &mut TurnContext, action_index: usize) -> Result<bool> {
        let Some(hook) = &self.hooks.actions[action_index].active else { return Ok(false) };
        context.with_saved_rng(|context| self.call_predicate(hook, context, &self.game.table))
    }

    fn host(&self) -> &HostState {
        &self.sandbox.host
    }

    /// Calls `hook` with `context` moved into the [`HostState`], and converts its results with `read_result`.
    #[inline]
    pub(super) fn call_hook<R: FromLuaMulti, T>(
        &self,
        hook: &Hook,
        context: &mut TurnContext,
        arguments: impl IntoLuaMulti,
        read_result: impl FnOnce(R) -> Result<T>,
    ) -> Result<T> {
        if self.is_cancelled.get().is_some_and(|is_cancelled| is_cancelled()) {
            bail!("the job was cancelled");
        }
        let depth = self.hook_depth.get();
        if depth == MAX_HOOK_DEPTH {
            bail!("`{}` was called inside {MAX_HOOK_DEPTH} other hooks, the limit; does it call itself?", hook.name);
        }
        let host = self.host();
        mem::swap(context, &mut host.context.borrow_mut());
        self.hook_depth.set(depth + 1);
        let restriction = (hook.access != Access::Write).then_some((hook.name, hook.access));
        let outer_restriction = self.game.restriction.replace(restriction);
        let start_time = self.timings.borrow().is_some().then(Instant::now);
        let warning_count = host.warnings.borrow().len();

        let result = self.with_shared_budget(|| {
            let value = read_result(hook.function.call(arguments)?)?;
            if depth == 0 {
                self.game.commit_state()?;
            }
            Ok(value)
        });

        for warning in &mut host.warnings.borrow_mut()[warning_count..] {
            *warning = hook.attach_location(warning.clone());
        }
        if let Some(start_time) = start_time {
            self.record_timing(hook, start_time.elapsed());
        }
        self.game.restriction.set(outer_restriction);
        self.hook_depth.set(depth);
        mem::swap(context, &mut host.context.borrow_mut());
        result.map_err(|error| self.handle_hook_error(hook, error))
    }

    #[cold]
    fn record_timing(&self, hook: &Hook, duration: Duration) {
        if let Some(timings) = &mut *self.timings.borrow_mut() {
            let (call_count, total_duration) = timings.entry(hook.name).or_default();
            *call_count = call_count.saturating_add(1);
            *total_duration += duration;
        }
    }

    /// Adds context to `error`. After the outermost hook, this also releases what the failed turn allocated.
    #[cold]
    fn handle_hook_error(&self, hook: &Hook, mut error: Error) -> Error {
        if error.kind == ErrorKind::ReadOnlyTable && hook.access != Access::Write {
            let mut denied_error = hook.access.create_denied_error(hook.name, "change this table");
            denied_error.trace = mem::take(&mut error.trace);
            error = denied_error.with_location(error.location.take());
        }
        error = add_nil_hint(&self.stack, error);
        if self.hook_depth.get() > 0 {
            return hook.attach_location(error);
        }

        self.game.clear_tiles();
        // Luau does not collect garbage when an allocation fails, so the next turn would fail too.
        _ = self.sandbox.lua.gc_collect();

        // The cause may be in another mod, which called the code that failed.
        let file = error.location.as_ref().map(|location| &location.file);
        if let Some(caller) = error.trace.iter().find(|location| Some(&location.file) != file).cloned() {
            error = error.wrap_message(|cause| format!("{cause} (called from {caller})"));
        }
        error = hook.attach_location(error);
        if let Some(order_warning) = &self.order_warning {
            error = error.wrap_message(|cause| format!("{order_warning} ({cause})"));
        }
        error
    }

    /// Calls a hook that takes only `game` and returns nothing.
    fn call_event_hook(&self, kind: HookKind, context: &mut TurnContext) -> Result<()> {
        self.hooks.get(kind).map_or(Ok(()), |hook| self.call_hook(hook, context, &self.game.table, Ok))
    }

    fn call_move_hook(&self, kind: HookKind, context: &mut TurnContext, slide: Option<&SlideResult>) -> Result<()> {
        let Some(hook) = self.hooks.get(kind) else { return Ok(()) };
        self.call_hook(hook, context, (&self.game.table, self.build_move_table(hook, slide)?), Ok)
    }

    /// Returns `None` if `hook` does not take a `move`.
    fn build_move_table(&self, hook: &Hook, slide: Option<&SlideResult>) -> Result<Option<Table>> {
        let Some(slide) = slide.filter(|_| hook.takes_move) else { return Ok(None) };
        build_table(&self.sandbox.lua, |writer| self.game.move_builder.push_move(writer, &self.game.tiles, slide))
            .map(Some)
    }

    fn call_predicate(&self, hook: &Hook, context: &mut TurnContext, arguments: impl IntoLuaMulti) -> Result<bool> {
        self.call_hook(hook, context, arguments, |result: Value| match result {
            Value::Nil => Ok(false),
            Value::Boolean(result) => Ok(result),
            other => Err(create_result_error(hook, &other, "true, false or nothing")),
        })
    }

    /// Calls a hook that takes only `game`, and returns either nothing or a value that `read` accepts.
    fn call_optional_query<T>(
        &self,
        kind: HookKind,
        context: &mut TurnContext,
        expected: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(hook) = self.hooks.get(kind) else { return Ok(None) };
        self.call_hook(hook, context, &self.game.table, |result: Value| match read(&result) {
            None if !is_falsy(&result) => Err(create_result_error(hook, &result, expected)),
            value => Ok(value),
        })
    }

    fn call_end_condition(&self, hook: &Hook, context: &mut TurnContext) -> Result<Option<EndMessage>> {
        self.call_hook(hook, context, &self.game.table, |result: Value| match result {
            Value::Nil | Value::Boolean(false) => Ok(None),
            Value::Boolean(true) | Value::String(_) => {
                Ok(Some(EndMessage { message: read_string(&result).map(Into::into) }))
            }
            other => Err(create_result_error(hook, &other, "true, a message, false or nothing")),
        })
    }

    /// `rng_key` seeds `math.random`, so that each cell gets its own reproducible numbers.
    fn call_appearance_hook(
        &self,
        hook: &Hook,
        context: &mut TurnContext,
        rng_key: &str,
        arguments: impl IntoLuaMulti,
    ) -> Result<Appearance> {
        let load_image = |path: &str| self.images.load(&self.stack, path, &self.host().budget);
        let read_result =
            |result: Value| read_appearance(&result, &format!("what `{}` returned", hook.name), load_image);
        context.with_forked_rng(rng_key.as_bytes(), |context| self.call_hook(hook, context, arguments, read_result))
    }

    fn call_merge_run(&self, context: &mut TurnContext, run: &[Tile]) -> Result<Option<MergeResult>> {
        let Some(hook) = self.hooks.get(HookKind::MergeRun) else { return Ok(None) };
        self.caches.merge_run.get_or_compute(self.host(), run, || {
            let tiles = run.iter().map(|tile| self.game.tiles.to_lua(tile)).collect::<Result<Vec<_>>>()?;
            self.call_hook(
                hook,
                context,
                (tiles, &self.game.table),
                |(count, result, points): (Value, Value, Value)| {
                    if is_falsy(&count) {
                        return Ok(None);
                    }
                    let Some(consumed_count) = read_usize(&count).filter(|count| (2..=run.len()).contains(count))
                    else {
                        let expected = format!("nothing, or a count from 2 to {} and then the result", run.len());
                        return Err(create_result_error(hook, &count, &expected));
                    };
                    self.read_merge("`merge_run` returned", &run[..consumed_count], &result, &points)
                },
            )
        })
    }

    fn call_merge(&self, context: &mut TurnContext, pair: &[Tile]) -> Result<Option<MergeResult>> {
        let Some(hook) = self.hooks.get(HookKind::Merge) else { return Ok(None) };
        self.caches.merge.get_or_compute(self.host(), pair, || {
            let arguments = (self.game.tiles.to_lua(&pair[0])?, self.game.tiles.to_lua(&pair[1])?, &self.game.table);
            self.call_hook(hook, context, arguments, |(result, points): (Value, Value)| {
                if is_falsy(&result) { Ok(None) } else { self.read_merge("`merge` returned", pair, &result, &points) }
            })
        })
    }

    /// Returns `None` if the result equals the `consumed` tiles.
    fn read_merge(
        &self,
        subject: &str,
        consumed: &[Tile],
        result: &Value,
        points: &Value,
    ) -> Result<Option<MergeResult>> {
        let consumed_count = consumed.len();
        let result_tiles: SmallVec<Tile, 1> = match read_list(result) {
            Some(tiles) if tiles.len() > consumed_count => {
                let message =
                    format!("{subject} {} tiles; expected no more than the {consumed_count} consumed", tiles.len());
                return Err(value_error(message));
            }
            Some(tiles) => tiles.iter().map(|tile| self.game.tiles.read(tile, subject)).collect::<Result<_>>()?,
            None => SmallVec::from([self.game.tiles.read(result, subject)?]),
        };
        let points = match read_finite(points) {
            Some(points) => points,
            None if is_falsy(points) => result_tiles.iter().map(Tile::value).sum(),
            None => return Err(type_error(format!("{subject} as points"), points, "a finite number or nothing")),
        };
        Ok((*result_tiles != *consumed).then_some(MergeResult { consumed_count, result_tiles, points }))
    }
}

#[cold]
fn create_result_error(hook: &Hook, result: &Value, expected: &str) -> Error {
    type_error(format!("`{}` returned", hook.name), result, expected)
}

impl GameHost for LuaRules {
    fn game(&self) -> &GameObject {
        &self.game
    }

    fn can_slide(&self, context: &mut TurnContext, direction: DirectionId) -> Result<bool> {
        engine::can_slide(self, context, direction)
    }

    fn slide(&self, context: &mut TurnContext, direction: DirectionId) -> Result<SlideResult> {
        engine::slide(self, context, direction)
    }

    fn call_spawn(&self, context: &mut TurnContext, move_table: Option<&Table>) -> Result<Option<Spawn>> {
        if let Some(stubbed_spawns) = &mut *self.stubbed_spawns.borrow_mut() {
            let cell = context.position.cells.empty_cells(&self.config().layout_for(&context.position)).next();
            return Ok(stubbed_spawns.pop().map(|tile| Spawn { tile, cell }));
        }
        let Some(hook) = self.hooks.get(HookKind::Spawn) else { return Ok(None) };
        self.call_hook(hook, context, (&self.game.table, move_table), |(tile, cell, extra): (Value, Value, Value)| {
            if read_number(&extra).is_some() {
                let error = value_error("`spawn` returned 3 values; expected a tile and a cell");
                return Err(error.with_hint(Method::CELL_HINT));
            }
            self.game.read_spawn("`spawn` returned", &tile, &cell)
        })
    }
}

impl Rules for LuaRules {
    fn config(&self) -> &RulesConfig {
        &self.game.config
    }

    #[inline]
    fn with_shared_budget<T>(&self, operation: impl FnOnce() -> T) -> T {
        let budget = &self.host().budget;
        budget.enter();
        let result = operation();
        if budget.exit() && self.game.tiles.is_over_capacity() {
            self.game.clear_tiles();
        }
        result
    }

    fn side_effect_count(&self) -> u64 {
        self.host().side_effect_count.get()
    }

    fn line_cache(&self) -> Option<&LineCache> {
        (!self.host().is_cache_disabled.get()).then_some(&self.caches.lines)
    }

    fn start(&self, context: &mut TurnContext) -> Result<()> {
        self.call_event_hook(HookKind::Start, context)
    }

    fn spawn(&self, context: &mut TurnContext, slide: Option<&SlideResult>) -> Result<Option<Spawn>> {
        let move_table = self.hooks.get(HookKind::Spawn).map_or(Ok(None), |hook| self.build_move_table(hook, slide))?;
        self.call_spawn(context, move_table.as_ref())
    }

    #[inline]
    fn merge(&self, context: &mut TurnContext, run: &[Tile]) -> Result<Option<MergeResult>> {
        let pair = &run[..2];
        if self.caches.non_merging_pairs.contains(pair) && !self.host().is_cache_disabled.get() {
            return Ok(None);
        }
        if let Some(result) = self.call_merge_run(context, run)? {
            return Ok(Some(result));
        }
        let side_effects_before = self.side_effect_count();
        let result = self.call_merge(context, pair)?;
        if result.is_none()
            && self.side_effect_count() == side_effects_before
            && !self.hooks.contains(HookKind::MergeRun)
        {
            self.caches.non_merging_pairs.insert(pair);
        }
        Ok(result)
    }

    fn fixed(&self, context: &mut TurnContext, tile: &Tile) -> Result<bool> {
        let Some(hook) = self.hooks.get(HookKind::Fixed) else { return Ok(false) };
        self.caches.fixed.get_or_compute(self.host(), slice::from_ref(tile), || {
            self.call_predicate(hook, context, (self.game.tiles.to_lua(tile)?, &self.game.table))
        })
    }

    fn allow(&self, context: &mut TurnContext, direction: DirectionId) -> Result<bool> {
        let Some(hook) = self.hooks.get(HookKind::Allow) else { return Ok(true) };
        self.call_predicate(hook, context, (&self.game.table, self.config().layout.direction(direction).name.as_str()))
    }

    fn after_move(&self, context: &mut TurnContext, slide: Option<&SlideResult>) -> Result<()> {
        self.call_move_hook(HookKind::AfterMove, context, slide)
    }

    fn after_spawn(&self, context: &mut TurnContext, slide: Option<&SlideResult>) -> Result<()> {
        self.call_move_hook(HookKind::AfterSpawn, context, slide)
    }

    fn check_win(&self, context: &mut TurnContext) -> Result<Option<EndMessage>> {
        let Some(hook) = self.hooks.get(HookKind::Win) else { return Ok(None) };
        self.caches.win.get_or_compute(self.host(), context, |context| self.call_end_condition(hook, context))
    }

    fn check_loss(&self, context: &mut TurnContext) -> Result<Option<EndMessage>> {
        let Some(hook) = self.hooks.get(HookKind::Lose) else { return Ok(None) };
        self.caches.lose.get_or_compute(self.host(), context, |context| self.call_end_condition(hook, context))
    }

    fn playable(&self, context: &mut TurnContext) -> Result<bool> {
        let Some(hook) = self.hooks.get(HookKind::Playable) else { return Ok(false) };
        self.call_predicate(hook, context, &self.game.table)
    }

    fn tick(&self, context: &mut TurnContext) -> Result<Option<Duration>> {
        self.call_optional_query(HookKind::Tick, context, "nothing, or the next delay in ms", read_delay)
    }

    fn click(&self, context: &mut TurnContext, cell: CellId) -> Result<()> {
        let Some(hook) = self.hooks.get(HookKind::Click) else { return Ok(()) };
        self.call_hook(hook, context, (&self.game.table, cell.number()), Ok)
    }

    fn is_action_enabled(&self, context: &mut TurnContext, action_index: usize) -> Result<bool> {
        let Some(hook) = &self.hooks.actions[action_index].enabled else { return Ok(true) };
        self.call_predicate(hook, context, &self.game.table)
    }

    fn run_action(&self, context: &mut TurnContext, action_index: usize) -> Result<()> {
        let action = &self.hooks.actions[action_index];
        action.has_run.set(true);
        self.call_hook(&action.run, context, &self.game.table, Ok)
    }

    fn prompt(&self, context: &mut TurnContext) -> Result<Option<Prompt>> {
        let Some(hook) = self.hooks.get(HookKind::Prompt) else { return Ok(None) };
        self.call_hook(hook, context, &self.game.table, |prompt: Value| read_prompt(&self.game.tiles, &prompt))
    }

    fn choose(&self, context: &mut TurnContext, number: u8) -> Result<()> {
        let Some((prompt_hook, hook)) = self.hooks.get(HookKind::Prompt).zip(self.hooks.get(HookKind::Choose)) else {
            return Ok(());
        };
        let get_choice = |prompt: Table| Ok(prompt.raw_get::<Table>("choices")?.raw_get::<Table>(number)?);
        let choice =
            context.with_saved_rng(|context| self.call_hook(prompt_hook, context, &self.game.table, get_choice))?;
        self.call_hook(hook, context, (&self.game.table, number, choice), Ok)
    }

    fn targets(&self, context: &mut TurnContext) -> Result<Option<Vec<CellId>>> {
        let Some(hook) = self.hooks.get(HookKind::Targets) else { return Ok(None) };
        self.call_hook(hook, context, &self.game.table, |result: Value| {
            if is_falsy(&result) {
                return Ok(None);
            }
            let entries = read_list(&result).ok_or_else(|| create_result_error(hook, &result, "a list of cells"))?;
            let cells = entries.iter().map(|cell| self.game.read_open_cell("`targets` listed", cell));
            Ok(Some(cells.collect::<Result<BTreeSet<_>>>()?.into_iter().collect()))
        })
    }

    fn finish(&self, context: &mut TurnContext) -> Result<()> {
        self.call_event_hook(HookKind::Finish, context)
    }

    fn after_sync(&self, context: &mut TurnContext) -> Result<()> {
        self.call_event_hook(HookKind::AfterSync, context)
    }

    fn opponent(&self, context: &mut TurnContext) -> Result<bool> {
        let Some(hook) = self.hooks.get(HookKind::Opponent) else { return Ok(false) };
        self.call_predicate(hook, context, &self.game.table)
    }

    fn rate(&self, context: &mut TurnContext) -> Result<Option<f64>> {
        let read_rating = |rating: &Value| read_number(rating).filter(|rating| !rating.is_nan());
        self.call_optional_query(HookKind::Rate, context, "a number or nothing", read_rating)
    }
}
