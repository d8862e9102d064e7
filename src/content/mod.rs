//! Finds, reads, packs, installs and watches mods and themes, both the user's and the bundled ones.

mod archive;
mod bundled;
mod ignored;
mod install;
mod loader;
mod names;
mod pack;
mod paths;
mod reader;
mod watcher;
mod write;
mod zip_entries;

pub use archive::ModArchive;
pub use bundled::{BASE_MOD, EmbeddedAssets, build_daily_stack, is_bundled_mod};
pub use install::install_archive;
pub use loader::{ContentLoader, ThemeSource};
pub use names::{
    SCHEME_EXTENSIONS, THEME_EXTENSIONS, has_extension, is_archive, is_loadable_file, is_lua_file, is_path,
    refers_to_mod,
};
pub use pack::{pack_directory, pack_mod};
pub use paths::{display_path, find_config_directory, find_data_directory, resolve_path};
pub use reader::FileReader;
pub use watcher::FileWatcher;
pub use write::{edit_text_file, write_atomically};
