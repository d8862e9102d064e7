//! Implements `require` within a mod's directory. Names follow Lua's conventions, and relative paths follow Luau's.
//!
//! mlua's `Require` trait is not used, since it passes no `...` to a module and does not detect cycles.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Table, Value};

use super::compile::compile;
use super::host_state::HostState;
use crate::bail;
use crate::common::{LUA_EXTENSIONS, ModFile, ModSource, Result, text};
use crate::script::values::{read_string, type_error};

const LIBRARIES: [&str; 5] = ["math", "string", "table", "utf8", "bit32"];

struct ModuleLoader {
    source: Arc<ModSource>,
    environment: Table,
    host: Rc<HostState>,
    /// The result of each required file, or `None` while the file is running.
    loaded: RefCell<HashMap<String, Option<Value>>>,
}

pub fn install(lua: &Lua, host: &Rc<HostState>, source: &Arc<ModSource>, environment: &Table) -> Result<()> {
    let loader = ModuleLoader {
        source: source.clone(),
        environment: environment.clone(),
        host: host.clone(),
        loaded: RefCell::default(),
    };
    Ok(environment.set("require", lua.create_function(move |lua, name| Ok(loader.require(lua, &name)?))?)?)
}

impl ModuleLoader {
    /// Runs each file once, even if it is required under several names.
    fn require(&self, lua: &Lua, name: &Value) -> Result<Value> {
        let name =
            read_string(name).ok_or_else(|| type_error("`require` got", name, "a name such as \"lib.rules\""))?;
        let (file, bytes) = match self.resolve(lua, &name) {
            Err(_) if LIBRARIES.contains(&name.as_str()) => return Ok(self.environment.raw_get(name)?),
            found => found?,
        };
        match self.loaded.borrow().get(file) {
            Some(Some(value)) => return Ok(value.clone()),
            Some(None) => bail!("`{file}` requires itself, directly or through another module"),
            None => {}
        }
        // The compiler runs on another thread, whose CPU time the budget does not measure.
        self.host.budget.charge(4 * bytes.len())?;
        self.loaded.borrow_mut().insert(file.to_owned(), None);
        let result = compile(lua, &self.source.get_display_path(file), &text::decode(bytes), &self.environment)
            .and_then(|module| Ok(module.call::<Value>((name.as_str(), file))?))
            .map(|value| if value.is_nil() { Value::Boolean(true) } else { value });
        match &result {
            Ok(value) => self.loaded.borrow_mut().insert(file.to_owned(), Some(value.clone())),
            Err(_) => self.loaded.borrow_mut().remove(file),
        };
        result
    }

    /// Returns the module whose code calls `require`, or `None` for the main file and the console.
    fn find_requirer(&self, lua: &Lua) -> Option<String> {
        let get_chunk_name = |level| lua.inspect_stack(level, |frame| frame.source().source.map(String::from));
        // Host frames such as `pcall` have no `@`.
        let path =
            (0..).map_while(get_chunk_name).flatten().find_map(|name| name.strip_prefix('@').map(String::from))?;
        self.loaded.borrow().keys().find(|file| self.source.get_display_path(file) == path).cloned()
    }

    fn resolve(&self, lua: &Lua, name: &str) -> Result<ModFile<'_>> {
        let path = name.replace('\\', "/");
        if ["./", "../", "@"].iter().any(|prefix| path.starts_with(prefix)) {
            self.resolve_relative(&path, self.find_requirer(lua).as_deref())
        } else {
            self.resolve_from_root(&path)
        }
    }

    /// Luau's rules: `@self` is the requiring module, and `./` is its parent. The module of `lib/init.lua` is `lib`.
    /// The main file has no parent, so there both are the mod's directory.
    fn resolve_relative(&self, path: &str, requirer: Option<&str>) -> Result<ModFile<'_>> {
        let stem = requirer.map_or("", |file| split_extension(file).0);
        let module = stem.strip_suffix("/init").unwrap_or(stem);
        let parent = module.rsplit_once('/').map_or("", |(parent, _)| parent);
        let (first_part, rest) = path.split_once('/').unwrap_or((path, ""));
        let resolved = match first_part {
            "." | ".." => format!("./{parent}/{path}"),
            alias if alias.eq_ignore_ascii_case("@self") => format!("./{module}/{rest}"),
            alias => bail!(
                "unknown alias `{alias}` in `require`: only `@self` is defined; use a path that starts with `./` or `../`"
            ),
        };
        if let Some(found) = self.find_module(&resolved)? {
            return Ok(found);
        }
        // Many published libraries use Luau's earlier rule, by which an init file's `./` is its own directory.
        let is_init_file = module != stem;
        if is_init_file
            && !path.starts_with('@')
            && let Some(found) = self.find_module(&format!("./{module}/{path}"))?
        {
            return Ok(found);
        }
        if first_part == "."
            && let Some((file, _)) = self.find_module(path)?
        {
            bail!(
                "no module `{path}`: `./` is relative to the requiring file. For `{file}`, write `require(\"{rest}\")`"
            );
        }
        self.report_missing(&resolved)
    }

    /// A name is tried as a path, then with its dots as slashes, and then without the mod's own name before it.
    fn resolve_from_root(&self, name: &str) -> Result<ModFile<'_>> {
        let (stem, extension) = split_extension(name);
        let slash_path = if stem.contains('/') { name.to_owned() } else { stem.replace('.', "/") + extension };
        let unprefixed = slash_path
            .strip_prefix(&format!("{}/", self.source.name))
            .or(slash_path.strip_prefix('/').filter(|_| name.starts_with('.')));
        for path in [name, &slash_path].into_iter().chain(unprefixed) {
            if let Some(found) = self.find_module(path)? {
                return Ok(found);
            }
        }
        self.report_missing(&slash_path)
    }

    /// Returns the file that `path` names, with or without its extension, or else the init file of that directory.
    fn find_module(&self, path: &str) -> Result<Option<ModFile<'_>>> {
        let (stem, extension) = split_extension(path);
        if !extension.is_empty()
            && let Some(found) = self.source.try_find_file(path)
        {
            return found.map(Some);
        }
        for stem in [stem.to_owned(), format!("{stem}/init")] {
            match LUA_EXTENSIONS.map(|extension| self.source.try_find_file(&format!("{stem}.{extension}"))) {
                [Some(first), Some(second)] => {
                    bail!("ambiguous `require`: both `{}` and `{}` exist; delete one", first?.0, second?.0)
                }
                [Some(found), None] | [None, Some(found)] => return found.map(Some),
                [None, None] => {}
            }
        }
        Ok(None)
    }

    /// Fails with the reason why `path` is not a module.
    fn report_missing(&self, path: &str) -> Result<ModFile<'_>> {
        let stem = split_extension(path).0.replace("//", "/");
        self.source.find_file(&format!("{}.lua", stem.trim_start_matches("./")))
    }
}

/// Splits off `.lua` or `.luau`, with its dot. The extension is empty for any other path.
fn split_extension(path: &str) -> (&str, &str) {
    let stem = path.rsplit_once('.').filter(|(_, extension)| LUA_EXTENSIONS.contains(extension));
    path.split_at(stem.map_or(path.len(), |(stem, _)| stem.len()))
}
