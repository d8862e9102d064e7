//! Reads a theme file and its ancestors.

use std::path::Path;

use super::base16::{self, BASE_THEME};
use super::layer::ThemeLayer;
use crate::bail;
use crate::common::{Error, Result, SourceLocation};
use crate::content::{ContentLoader, SCHEME_EXTENSIONS, ThemeSource, has_extension};
use crate::settings::source_map::SourceMap;

/// The root of every inheritance chain. It sets every key.
pub const DEFAULT_THEME: &str = "classic";
const MAX_CHAIN_LENGTH: usize = 32;

/// The files of a theme, from the theme itself to its most distant ancestor.
pub struct InheritanceChain<'a> {
    content: &'a ContentLoader,
    errors: &'a mut Vec<Error>,
    pub sources: Vec<ThemeSource>,
    /// The parsed file of each entry of `sources`.
    pub layers: Vec<ThemeLayer>,
}

impl<'a> InheritanceChain<'a> {
    /// Reads the theme `name_or_path`, which is relative to `directory` and is referenced at `location`.
    /// The chain always includes [`DEFAULT_THEME`], even after an error.
    pub fn load(
        content: &'a ContentLoader,
        name_or_path: &str,
        directory: &Path,
        location: Option<SourceLocation>,
        errors: &'a mut Vec<Error>,
    ) -> Self {
        let mut chain = Self { content, errors, sources: Vec::new(), layers: Vec::new() };
        if let Err(error) = chain.push_with_ancestors(name_or_path, directory, location) {
            chain.errors.push(error);
        }
        let default_theme = ThemeSource::Bundled(DEFAULT_THEME.to_owned());
        if !chain.sources.contains(&default_theme) {
            chain.read_and_push(default_theme).expect("a bundled theme is readable");
        }
        chain
    }

    fn push_with_ancestors(
        &mut self,
        name_or_path: &str,
        directory: &Path,
        location: Option<SourceLocation>,
    ) -> Result<()> {
        self.find_and_push(name_or_path, directory).map_err(|error| error.with_location(location))?;
        let child = self.layers.last().expect("`find_and_push` pushed a layer");
        let Some(parent) = child.metadata.inherits.clone() else { return Ok(()) };
        let directory = child.directory.clone();
        let location = child.source_map.locate("inherits");
        self.push_with_ancestors(&parent, &directory, Some(location))
    }

    fn find_and_push(&mut self, name_or_path: &str, directory: &Path) -> Result<()> {
        let mut source = self.content.find_theme(name_or_path, directory)?;
        // A file that shadows a bundled theme inherits from that theme by naming itself.
        if self.sources.last() == Some(&source) {
            source = ThemeSource::find_bundled(&source.name()).unwrap_or(source);
        }
        if self.sources.contains(&source) || self.sources.len() == MAX_CHAIN_LENGTH {
            let names: Vec<_> = self.sources.iter().chain([&source]).map(ThemeSource::name).collect();
            bail!("themes inherit in a loop: {}", names.join(" -> "));
        }
        self.read_and_push(source)
    }

    fn read_and_push(&mut self, source: ThemeSource) -> Result<()> {
        let (display_path, text) = source.read(self.content)?;
        let (directory, is_base16) = match &source {
            ThemeSource::File(path) => (path.with_file_name(""), has_extension(path, &SCHEME_EXTENSIONS)),
            ThemeSource::Bundled(_) => (self.content.config_directory.join("themes"), false),
        };
        let (metadata, style, source_map) = if is_base16 {
            let (metadata, style) = base16::parse_scheme(&display_path, &text)?;
            (metadata, style, SourceMap::without_lines(&display_path))
        } else {
            SourceMap::parse(&display_path, &text, self.errors)
        };
        self.layers.push(ThemeLayer { metadata, style, source_map, directory });
        self.sources.push(source);
        if is_base16 {
            self.read_and_push(ThemeSource::Bundled(BASE_THEME.to_owned()))?;
        }
        Ok(())
    }
}
