//! The dependencies in the code are those that `docs/architecture.md` states, and they run one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::docs::{find_captures, list_files};
use crate::support::*;

/// Each library, with the only module that may name it.
const LIBRARY_OWNERS: [(&str, &str); 6] = [
    ("mlua", "script"),
    ("rusqlite", "store"),
    ("taffy", "ui"),
    ("winit", "platform"),
    ("pixels", "platform"),
    ("softbuffer", "platform"),
];

/// The path of a module from the crate root, such as `["store", "record"]`.
type ModulePath = Vec<String>;

/// Returns the code of each module of the library, without its unit tests.
fn read_modules() -> BTreeMap<ModulePath, String> {
    let root = Path::new(PROJECT_ROOT).join("src");
    let mut modules = BTreeMap::new();
    for file in list_files(&root, "rs") {
        let relative = file.strip_prefix(&root).unwrap().with_extension("");
        let path = relative.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod");
        let code = fs::read_to_string(&file).unwrap().split("#[cfg(test)]").next().unwrap().to_owned();
        if relative.iter().count() > 1 {
            modules.insert(path.collect(), code);
        }
    }
    modules
}

/// Returns the path of each item that the `use` statements of `code` name. `prefix` selects their visibility.
fn list_imports(code: &str, prefix: &str) -> Vec<Vec<String>> {
    let mut imports = Vec::new();
    for statement in find_captures(&format!(r"(?m)^{prefix}use ([^;]*);"), code) {
        let (parent, items) = statement.split_once('{').unwrap_or(("", &statement));
        for item in find_captures(r"(\w[\w:]*)", items) {
            imports.push(format!("{parent}{item}").split("::").map(String::from).collect());
        }
    }
    imports
}

/// Returns the module that defines `import` as `importer` names it, following the `exports` of each module.
fn resolve_import(
    exports: &BTreeMap<ModulePath, Vec<Vec<String>>>,
    importer: &ModulePath,
    import: &[String],
) -> ModulePath {
    let mut module = importer.clone();
    for segment in import {
        match segment.as_str() {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            _ if exports.contains_key(&[&module[..], std::slice::from_ref(segment)].concat()) => {
                module.push(segment.clone());
            }
            _ => {
                let mut module_exports = exports.get(&module).into_iter().flatten();
                let export = module_exports.find(|path| path.last() == Some(segment) && module != *importer);
                return export.map_or(module.clone(), |path| resolve_import(exports, &module, path));
            }
        }
    }
    module
}

#[test]
fn each_module_uses_only_the_modules_in_its_row() {
    let page = read_project_file("docs/architecture.md");
    let rows = find_captures(r"(?m)^\| (`[a-z]+` \|.*)\|", page.split("## Invariants").next().unwrap());
    for (path, code) in read_modules() {
        let row = rows.iter().find(|row| row.starts_with(&format!("`{}`", path[0]))).expect("each module has a row");
        let mut allowed = find_captures(r"`(\w+)`", row.rsplit('|').next().unwrap());
        allowed.extend([&path[0], "common", "bail"].map(String::from));
        assert_eq!(find_captures(r"\bcrate::(\w+)", &code).difference(&allowed).next(), None, "{path:?}");
    }
}

#[test]
fn the_module_table_lists_each_module_after_those_that_it_uses() {
    let page = read_project_file("docs/architecture.md");
    let mut listed = BTreeSet::new();
    for row in page.split("## Invariants").next().unwrap().lines().filter(|line| line.starts_with("| `")) {
        let used = find_captures(r"`(\w+)`", row.rsplit('|').nth(1).unwrap());
        assert_eq!(used.difference(&listed).next(), None, "{row}");
        listed.insert(row.split('`').nth(1).unwrap().to_owned());
    }
    assert_eq!(listed, find_captures(r"mod (\w+);", &read_project_file("src/lib.rs")));
}

#[test]
fn only_its_owner_names_a_wrapped_library() {
    for (path, code) in read_modules() {
        let names = find_captures(r"\b(\w+)::", &code);
        for (library, owner) in LIBRARY_OWNERS {
            assert!(owner == path[0] || !names.contains(library), "{path:?} names {library}");
        }
    }
}

/// A file may use the items of a parent's `mod.rs`, which in turn declares that file.
#[test]
fn imports_between_files_have_no_cycle() {
    let modules = read_modules();
    let exports = modules.iter().map(|(path, code)| (path.clone(), list_imports(code, r"pub(?:\(\w+\))? "))).collect();
    let list_dependencies = |path: &ModulePath| {
        let imports = list_imports(&modules[path], "");
        let dependencies = imports.iter().map(|import| resolve_import(&exports, path, import));
        dependencies.filter(|dependency| !path.starts_with(dependency)).collect::<BTreeSet<_>>()
    };
    let mut remaining: BTreeMap<_, _> = modules.keys().map(|path| (path.clone(), list_dependencies(path))).collect();
    assert!(remaining[&vec!["store".to_owned(), "statistics".to_owned()]].iter().any(|path| path[0] == "store"));
    // Whatever has no dependency or no dependent is in no cycle.
    loop {
        let graph = remaining.clone();
        remaining.retain(|path, dependencies| {
            dependencies.retain(|dependency| graph.contains_key(dependency));
            !dependencies.is_empty() && graph.values().any(|others| others.contains(path))
        });
        if remaining.len() == graph.len() {
            break;
        }
    }
    let edges: Vec<_> = remaining.iter().map(|(path, dependencies)| format!("{path:?} -> {dependencies:?}")).collect();
    assert!(edges.is_empty(), "{}", edges.join("\n"));
}
