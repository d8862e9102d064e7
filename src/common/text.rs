//! Decodes text from files, and formats text for display.

use std::borrow::Cow;

use regex_lite::Regex;

/// Compiles a hard-coded `pattern`. Panics if it is invalid.
pub fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a hard-coded pattern is valid")
}

/// Decodes `bytes` as UTF-8, or as UTF-16 if a byte order mark says so. Invalid sequences become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Escapes all control characters except tab, so that `text` cannot inject terminal escape sequences.
pub fn escape_control_characters(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\t' {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Escapes the control characters that JSON serializers leave unescaped, such as U+009B.
pub fn escape_json_control_characters(json: &str) -> Cow<'_, str> {
    if !json.contains(char::is_control) {
        return json.into();
    }
    let escape = |character: char| {
        if character.is_control() { format!("\\u{:04x}", character as u32) } else { character.to_string() }
    };
    json.chars().map(escape).collect()
}

/// Replaces line breaks and tabs by spaces, and escapes other control characters.
/// The text shaper panics on more than one paragraph.
pub fn to_single_line(text: &str) -> String {
    escape_control_characters(&text.replace(['\n', '\t', '\u{2028}', '\u{2029}'], " "))
}

/// Converts an identifier to a label: `swap_tiles` becomes "Swap tiles".
pub fn capitalize(name: &str) -> String {
    let mut characters = name.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect::<String>().replace('_', " ")
}

/// Formats `number` with at most two decimals, or in exponent notation from 1e15.
pub fn format_rounded(number: f64) -> String {
    match number.abs() {
        1e15.. => format!("{number:.3e}"),
        // Adding 0.0 converts -0.0 to 0.0.
        _ => ((number * 100.0).round() / 100.0 + 0.0).to_string(),
    }
}

/// Formats `count` with a regular English `noun`: "1 move", "2 moves".
pub fn pluralize(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Formats a duration as "4:07", or as "1:04:07" from one hour.
pub fn format_duration(milliseconds: u64) -> String {
    let seconds = milliseconds / 1000;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

/// Limits `text` to `max_length` characters. A truncated result ends with an ellipsis.
pub fn truncate(text: &str, max_length: usize) -> String {
    match text.chars().nth(max_length) {
        Some(_) => text.chars().take(max_length - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// Formats a message such as "unknown field `spwan`; did you mean `spawn`?".
/// If no valid name is similar to `name`, the message lists `valid_names`, unless there are too many.
pub fn format_unknown_name<S: AsRef<str>>(kind: &str, name: &str, valid_names: impl IntoIterator<Item = S>) -> String {
    const MAX_LISTED_NAMES: usize = 26;
    let name = truncate(name, 60);
    let valid_names: Vec<String> = valid_names.into_iter().map(|valid_name| valid_name.as_ref().to_owned()).collect();
    match find_closest_match(&name, &valid_names) {
        Some(suggestion) => format!("unknown {kind} `{name}`; did you mean `{suggestion}`?"),
        None if (1..=MAX_LISTED_NAMES).contains(&valid_names.len()) => {
            format!("unknown {kind} `{name}`; expected one of: {}", valid_names.join(", "))
        }
        None => format!("unknown {kind} `{name}`"),
    }
}

/// Returns the candidate that `name` is most likely a misspelling of, or `None` if none is similar enough.
pub fn find_closest_match<'a>(name: &str, candidates: &'a [String]) -> Option<&'a String> {
    const MIN_SIMILARITY: f64 = 0.6;
    let lowercase_name = name.to_lowercase();
    let measure_similarity = |candidate: &String| {
        let candidate = candidate.to_lowercase();
        let edit_similarity = strsim::normalized_damerau_levenshtein(&lowercase_name, &candidate);
        (edit_similarity + strsim::jaro_winkler(&lowercase_name, &candidate)) / 2.0
    };
    let is_within_one_edit = |candidate: &String| strsim::damerau_levenshtein(name, candidate) <= 1;
    candidates.iter().filter(|candidate| measure_similarity(candidate) >= MIN_SIMILARITY).max_by(|a, b| {
        is_within_one_edit(a).cmp(&is_within_one_edit(b)).then(measure_similarity(a).total_cmp(&measure_similarity(b)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_name_suggests_a_similar_name() {
        let message = format_unknown_name("field", "spwan", ["start", "spawn"]);
        assert_eq!(message, "unknown field `spwan`; did you mean `spawn`?");
    }

    #[test]
    fn unknown_name_without_a_match_lists_the_valid_names() {
        let message = format_unknown_name("field", "zzz", ["start", "spawn"]);
        assert_eq!(message, "unknown field `zzz`; expected one of: start, spawn");
    }

    #[test]
    fn terminal_escape_sequences_are_escaped() {
        assert_eq!(escape_control_characters("a\u{1b}[2J\r\u{9b}é"), "a\\u{1b}[2J\\r\\u{9b}é");
    }
}
