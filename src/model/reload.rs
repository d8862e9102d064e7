//! The part of a reload that reads and parses files. It needs no Lua state, so it can run off the UI thread.

use crate::common::{Error, ModStack, Result};
use crate::content::ContentLoader;
use crate::settings::{Overrides, Settings};

pub struct Reload {
    pub settings: Settings,
    pub errors: Vec<Error>,
    pub stack: Result<ModStack>,
    /// Knows which paths were read, and so which to watch.
    pub files: ContentLoader,
    /// The number of pending edits that were in the config file when it was read.
    pub read_back_count: usize,
}

impl Reload {
    pub fn read(
        files: ContentLoader,
        (mut settings, overrides, read_back_count): (Settings, Overrides, usize),
    ) -> Self {
        let errors = settings.reload(&files, &overrides);
        Self { stack: settings.load_mod_stack(&files, &overrides), settings, errors, files, read_back_count }
    }
}
