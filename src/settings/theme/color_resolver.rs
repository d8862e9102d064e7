//! Evaluates color expressions, which can refer to palette names and color roles in any layer of a theme.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use super::css;
use super::layer::ThemeLayer;
use crate::bail;
use crate::common::{Error, Result};
use crate::media::{Color, ColorRole, Fill};

const MAX_DEPTH: usize = 32;
/// Bounds the total work for a theme, because nested mixes can expand exponentially.
const MAX_PARSED_BYTES: usize = 8_000_000;
/// The fixed cost of evaluating an expression, which counts towards [`MAX_PARSED_BYTES`].
const EXPRESSION_OVERHEAD_BYTES: usize = 16;

/// A key of `[palette]` or of `[colors]`.
#[derive(Clone, Copy, PartialEq)]
pub enum ColorName<'a> {
    Palette(&'a str),
    Role(ColorRole),
}

impl ColorName<'_> {
    /// Returns the dotted path of the definition, such as `colors.text`.
    pub fn key_path(&self) -> String {
        format!("{}.{}", if matches!(self, Self::Palette(_)) { "palette" } else { "colors" }, self.as_str())
    }

    fn as_str(&self) -> &str {
        match self {
            Self::Palette(name) => name,
            Self::Role(role) => role.name(),
        }
    }
}

pub struct ColorResolver<'a> {
    /// The layers in order of decreasing precedence.
    layers: &'a [ThemeLayer],
    parsed_byte_count: Cell<usize>,
    /// The names that the expressions resolved so far refer to.
    used_names: RefCell<BTreeSet<String>>,
}

impl<'a> ColorResolver<'a> {
    pub fn new(layers: &'a [ThemeLayer]) -> Self {
        Self { layers, parsed_byte_count: Cell::new(0), used_names: RefCell::default() }
    }

    pub fn is_name_used(&self, name: &str) -> bool {
        self.used_names.borrow().contains(name)
    }

    /// Evaluates `expression`, which is the definition of `defined_name` if that is set.
    /// An error in a name that `expression` refers to has the location of that name's definition.
    pub fn resolve_fill(&self, expression: &str, defined_name: Option<ColorName>) -> Result<Fill> {
        self.resolve_recursively(expression, defined_name.as_slice(), 0)
    }

    /// `pending_names` holds the names whose definitions are being evaluated.
    fn resolve_recursively(&self, expression: &str, pending_names: &[ColorName], depth: usize) -> Result<Fill> {
        self.parsed_byte_count.update(|count| count + expression.len() + EXPRESSION_OVERHEAD_BYTES);
        if depth > MAX_DEPTH || self.parsed_byte_count.get() > MAX_PARSED_BYTES {
            bail!("color references are nested more than {MAX_DEPTH} levels deep, or expand to too many mixes");
        }
        let expression = css::strip_declaration(&expression.trim().to_lowercase()).to_owned();
        if let Some((name, layer, definition)) = self.find_definition(&expression, pending_names) {
            self.used_names.borrow_mut().insert(expression.clone());
            let result = self.resolve_recursively(definition, &[pending_names, &[name]].concat(), depth + 1);
            return result.map_err(|error| error.with_location(layer.source_map.locate(name.key_path())));
        }
        let resolve_argument = |argument: &str| self.resolve_recursively(argument, pending_names, depth + 1);
        if let Some(result) = css::evaluate_function(&expression, &resolve_argument) {
            return result;
        }
        let palette_names = self.layers.iter().flat_map(|layer| layer.style.palette.keys()).map(String::as_str);
        let theme_names = palette_names.chain(ColorRole::iter().map(|role| -> &str { role.name() }));
        Color::parse(&expression, theme_names).map(Fill::from).map_err(|error| {
            if pending_names.iter().any(|name| name.as_str() == expression) {
                Error::new(format!("the color `{expression}` refers to itself"))
                    .with_hint("define the colors that it is derived from in [palette]")
            } else {
                css::find_unsupported_feature(&expression).unwrap_or(error)
            }
        })
    }

    /// Looks up `expression` in `[palette]`, and then in `[colors]`.
    /// `pending_names` are skipped, so that `red = "red"` refers to the CSS color.
    fn find_definition<'n>(
        &self,
        expression: &'n str,
        pending_names: &[ColorName],
    ) -> Option<(ColorName<'n>, &'a ThemeLayer, &'a str)> {
        let candidates = [Some(ColorName::Palette(expression)), expression.parse().ok().map(ColorName::Role)];
        candidates.into_iter().flatten().filter(|name| !pending_names.contains(name)).find_map(|name| {
            self.layers.iter().find_map(|layer| {
                let definition = match name {
                    ColorName::Palette(name) => layer.style.palette.get(name),
                    ColorName::Role(role) => layer.style.colors.get(&role),
                };
                Some((name, layer, definition?.as_str()))
            })
        })
    }
}
