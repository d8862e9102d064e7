use mlua::Value;

use super::options::OptionInfo;
use crate::common::text;
use crate::script::values::{read_list_with, read_string};

const MAX_HELP_LENGTH: usize = 20_000;

/// The metadata of one mod.
#[derive(Clone, Debug, Default)]
pub struct ModInfo {
    /// The name of the mod's file or directory.
    pub id: String,
    pub name: String,
    pub description: String,
    /// Whether the mod is meant to be stacked on a game.
    pub is_modifier: bool,
    pub options: Vec<OptionInfo>,
    pub examples: Vec<String>,
    /// The paragraphs of the full rules.
    pub help: Vec<String>,
    pub author: Option<String>,
    pub version: Option<String>,
    pub theme: Option<String>,
    /// The fields that the mod sets or removes.
    pub fields: Vec<&'static str>,
    pub is_bundled: bool,
}

impl ModInfo {
    /// Formats the version and the author, as in "1.2, by Ada". Either may be absent.
    pub fn format_byline(&self) -> Option<String> {
        let parts: Vec<_> =
            self.version.clone().into_iter().chain(self.author.iter().map(|name| format!("by {name}"))).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// Returns whether the mod is a complete game. Without a `modifier` field, a user's mod is one if it replaces the
    /// board or the merge rule.
    pub fn is_game(&self) -> bool {
        !self.is_modifier
            && (self.is_bundled
                || ["modifier", "board", "merge", "merge_run"].iter().any(|field| self.fields.contains(field)))
    }

    /// Returns whether the mod can be stacked on a game. A user's mod without a `modifier` field always can.
    pub fn can_stack(&self) -> bool {
        self.is_modifier || !(self.is_bundled || self.fields.contains(&"modifier"))
    }
}

/// Reads a list of paragraphs, or a string with blank lines between its paragraphs.
pub fn read_paragraphs(help: &Value) -> Option<Vec<String>> {
    let help_text = match help.as_string() {
        Some(string) => string.to_string_lossy(),
        None => read_list_with(help, read_string)?.join("\n\n"),
    };
    let help_text = text::truncate(&help_text, MAX_HELP_LENGTH);
    let lines: Vec<_> = help_text.lines().map(str::trim).collect();
    // Consecutive lines form one paragraph, except that each list item starts a new one.
    let blocks = lines.chunk_by(|line, next| !line.is_empty() && !next.is_empty() && !next.starts_with("- "));
    let join_lines = |block: &[&str]| match block.join(" ") {
        item if item.starts_with("- ") => item.replacen('-', "•", 1),
        paragraph => paragraph,
    };
    Some(blocks.map(join_lines).filter(|paragraph| !paragraph.is_empty()).collect())
}
