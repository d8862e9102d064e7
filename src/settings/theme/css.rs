//! Evaluates the CSS functions whose arguments are colors, such as `color-mix` and `linear-gradient`.

use strum::VariantNames;

use super::gradient::{self, ColorStop};
use crate::bail;
use crate::common::{Error, Result, text};
use crate::media::{Color, ColorSpace, Fill, GradientDirection};

const MAX_GRADIENT_STOPS: usize = 32;
const SUPPORTED_FUNCTIONS: [&str; 17] = [
    "color-mix",
    "contrast-color",
    "min-contrast",
    "linear-gradient",
    "rgb",
    "rgba",
    "hsl",
    "hsla",
    "hwb",
    "hwba",
    "hsv",
    "hsva",
    "lab",
    "lch",
    "oklab",
    "oklch",
    "color",
];
const UNSUPPORTED_KEYWORDS: [&str; 7] =
    ["currentcolor", "inherit", "initial", "unset", "revert", "canvas", "canvastext"];

/// Evaluates a color argument, which can be a name from the theme or another function call.
pub type ResolveArgument<'a> = &'a dyn Fn(&str) -> Result<Fill>;

/// Returns the value of a pasted declaration such as `background: red;`.
pub fn strip_declaration(text: &str) -> &str {
    let value = match text.split_once(':') {
        Some((property, value)) if property.starts_with("background") || property.trim() == "color" => value,
        _ => text,
    };
    value.trim().trim_end_matches(';').trim_end()
}

/// Evaluates the lowercase `expression`. Returns `None` if it does not call a function with color arguments.
pub fn evaluate_function(expression: &str, resolve: ResolveArgument) -> Option<Result<Fill>> {
    let (name, argument_text) = expression.strip_suffix(')')?.split_once('(')?;
    if split_at_commas(expression).len() > 1 {
        let error = Error::new("multiple background layers are not supported");
        return Some(Err(error.with_hint("write one color or gradient")));
    }
    Some(match name.trim() {
        "color-mix" => parse_color_mix(&split_at_commas(argument_text), resolve).map(Fill::from),
        "contrast-color" => {
            resolve(argument_text).map(|fill| fill.color.pick_text_color(Color::BLACK, Color::WHITE).into())
        }
        "min-contrast" => parse_min_contrast(&split_at_commas(argument_text), resolve).map(Fill::from),
        "linear-gradient" => parse_gradient(&split_at_commas(argument_text), resolve),
        _ => {
            // The origin of a relative color can be a name from the theme, which the CSS parser cannot resolve.
            let words = split_top_level(argument_text, char::is_whitespace);
            let ["from", origin, channels @ ..] = &words[..] else { return None };
            resolve(origin).and_then(|origin| {
                let origin = u32::from_be_bytes(origin.color.0);
                Color::parse(&format!("{name}(from #{origin:08x} {})", channels.join(" ")), []).map(Fill::from)
            })
        }
    })
}

/// Returns an error that names the unsupported CSS feature in `expression`, which did not parse as a color.
pub fn find_unsupported_feature(expression: &str) -> Option<Error> {
    let function_pattern = text::compile_regex(r"([a-z-]+)\(");
    let mut function_names = function_pattern.captures_iter(expression).map(|captures| captures.extract::<1>().1[0]);
    let Some(name) = function_names.find(|name| !SUPPORTED_FUNCTIONS.contains(name)) else {
        return match expression {
            "none" => Some(Error::new("`none` is not a color").with_hint("write `transparent`")),
            keyword if UNSUPPORTED_KEYWORDS.contains(&keyword) => Some(
                Error::new(format!("the CSS keyword `{keyword}` is not supported"))
                    .with_hint("write a color, or a key of [colors] such as `text`"),
            ),
            _ => None,
        };
    };
    let hint = match name {
        "var" => "define the color in [palette] and write its name",
        "url" => "write the path in `background_image` or a tile's `image`",
        "light-dark" => "set `theme = { light =, dark = }` in the config",
        "calc" | "min" | "max" | "clamp" => "write a number",
        _ if name.ends_with("-gradient") => "the only gradient is `linear-gradient`",
        _ => return Some(Error::new(text::format_unknown_name("color function", name, SUPPORTED_FUNCTIONS))),
    };
    Some(Error::new(format!("`{}()` is not supported", text::truncate(name, 60))).with_hint(hint))
}

fn parse_color_mix(arguments: &[&str], resolve: ResolveArgument) -> Result<Color> {
    let (space, first, second) = match *arguments {
        [method, first, second] if let Some(space) = method.strip_prefix("in ") => {
            (parse_color_space(space)?, first, second)
        }
        [first, second] if !first.starts_with("in ") => (ColorSpace::Oklab, first, second),
        _ => {
            let error = Error::new("`color-mix` expects an optional color space and two colors");
            return Err(error.with_hint("write a mix like color-mix(in srgb, red 20%, white)"));
        }
    };
    let (first_color, first_weights) = parse_color_with_percentages(first, resolve)?;
    let (second_color, second_weights) = parse_color_with_percentages(second, resolve)?;
    let weights = match (&first_weights[..], &second_weights[..]) {
        (&[first], &[second]) => [first, second],
        (&[first], []) => [first, 1.0 - first],
        ([], &[second]) => [1.0 - second, second],
        ([], []) => [0.5, 0.5],
        _ => bail!("each color in `color-mix` takes one percentage at most"),
    };
    let total_weight = weights[0] + weights[1];
    if total_weight == 0.0 || weights.iter().any(|weight| !(0.0..=1.0).contains(weight)) {
        bail!("the percentages in `color-mix` must be from 0% to 100%, and not both 0%");
    }
    // As in CSS, a total below 100% reduces the opacity.
    Ok(first_color.mix(second_color, weights[1] / total_weight, space).with_opacity(total_weight.min(1.0)))
}

fn parse_min_contrast(arguments: &[&str], resolve: ResolveArgument) -> Result<Color> {
    if let [color, background, ratio] = arguments
        && let Some(ratio @ 1.0..=21.0) = parse_number(ratio)
    {
        return Ok(resolve(color)?.color.with_min_contrast(resolve(background)?.color, ratio));
    }
    bail!("expected a color, a background and a ratio from 1 to 21, as in min-contrast(ink, paper, 4.5)")
}

/// Parses the text after `in`: a color space and an optional hue interpolation method.
fn parse_color_space(method: &str) -> Result<ColorSpace> {
    let (name, hue_method) = method.trim().split_once(' ').unwrap_or((method.trim(), "shorter hue"));
    if hue_method.trim() != "shorter hue" {
        let error = Error::new(format!("`{}` is not supported", text::truncate(hue_method, 60)));
        return Err(error.with_hint("the only hue interpolation is `shorter hue`"));
    }
    name.parse().map_err(|_| {
        let is_css_space = text::compile_regex("^(lab|lch|hwb|xyz.*|display-p3.*|.*-rgb|rec2020)$").is_match(name);
        Error::new(if is_css_space {
            let name = text::truncate(name, 60);
            format!("interpolation in `{name}` is not supported; expected one of: {}", ColorSpace::VARIANTS.join(", "))
        } else {
            text::format_unknown_name("color space", name, ColorSpace::VARIANTS)
        })
    })
}

fn parse_gradient(arguments: &[&str], resolve: ResolveArgument) -> Result<Fill> {
    let (direction, space) = parse_gradient_options(arguments.first().unwrap_or(&""))?;
    let arguments = &arguments[usize::from(direction.is_some() || space.is_some())..];
    if !(2..=MAX_GRADIENT_STOPS).contains(&arguments.len()) {
        let message = format!("`linear-gradient` expects 2 to {MAX_GRADIENT_STOPS} colors, got {}", arguments.len());
        return Err(Error::new(message).with_hint("write a gradient like linear-gradient(to right, red, gold)"));
    }
    let mut stops = Vec::new();
    let mut hint = None;
    for (index, argument) in arguments.iter().enumerate() {
        if let Some(position) = parse_position(argument)? {
            if hint.replace(position).is_some() || index == 0 || index == arguments.len() - 1 {
                bail!("the position `{argument}` must follow a color, or be between two colors");
            }
            continue;
        }
        let (color, positions) = parse_color_with_percentages(argument, resolve)?;
        stops.push(ColorStop { color, position: positions.first().copied(), hint: hint.take() });
        stops.extend(positions.get(1).map(|position| ColorStop { color, position: Some(*position), hint: None }));
    }
    let stops = gradient::flatten_stops(&stops, space.unwrap_or(ColorSpace::Srgb));
    Ok(Fill::from_gradient(direction.unwrap_or(GradientDirection::Towards([0, 1])), stops))
}

/// Parses a gradient's first argument, such as `to right in oklab`. Both results are `None` if it is a color stop.
fn parse_gradient_options(argument: &str) -> Result<(Option<GradientDirection>, Option<ColorSpace>)> {
    // Without this check, `135` would parse as the color #135.
    if argument.len() <= 3 && !argument.starts_with('0') && parse_number(argument).is_some_and(|angle| angle <= 360.0) {
        let error = Error::new(format!("`{argument}` is ambiguous"));
        return Err(error.with_hint(format!("write the angle `{argument}deg`, or a color with `#`")));
    }
    let mut words = split_top_level(argument, char::is_whitespace);
    let space = match words.iter().position(|word| *word == "in") {
        Some(index) => {
            let word_count = if words.get(index + 3) == Some(&"hue") { 4 } else { 2 };
            let method: Vec<_> = words.drain(index..words.len().min(index + word_count)).skip(1).collect();
            Some(parse_color_space(&method.join(" "))?)
        }
        None => None,
    };
    let direction_text = words.join(" ");
    let direction = parse_direction(&direction_text)?;
    if space.is_some() && direction.is_none() && !direction_text.is_empty() {
        bail!("invalid direction `{}`; expected one like `to right` or `45deg`", text::truncate(&direction_text, 60));
    }
    Ok((direction, space))
}

/// Parses `to <sides>` or an angle. Returns `None` if `argument` is neither.
fn parse_direction(argument: &str) -> Result<Option<GradientDirection>> {
    if let Some(sides) = argument.strip_prefix("to ") {
        let mut vector = [0, 0];
        for side in sides.split_whitespace() {
            match side {
                "left" => vector[0] = -1,
                "right" => vector[0] = 1,
                "top" => vector[1] = -1,
                "bottom" => vector[1] = 1,
                _ => bail!("{}", text::format_unknown_name("side", side, ["left", "right", "top", "bottom"])),
            }
        }
        return Ok(Some(GradientDirection::Towards(vector)));
    }
    let degrees_per_unit = [("deg", 1.0), ("turn", 360.0), ("grad", 0.9), ("rad", 1f32.to_degrees())];
    let degrees = degrees_per_unit
        .iter()
        .find_map(|(unit, factor)| Some(parse_number(argument.strip_suffix(unit)?)? * factor))
        .or((argument == "0").then_some(0.0));
    Ok(degrees.map(|degrees| GradientDirection::Angle((degrees % 360.0).into())))
}

/// Parses a color with up to two percentages, which are returned as fractions.
fn parse_color_with_percentages(argument: &str, resolve: ResolveArgument) -> Result<(Color, Vec<f32>)> {
    let mut color_words = Vec::new();
    let mut fractions = Vec::new();
    for word in split_top_level(argument, char::is_whitespace) {
        match parse_position(word)? {
            Some(fraction) => fractions.push(fraction),
            None => color_words.push(word),
        }
    }
    if color_words.is_empty() || fractions.len() > 2 {
        let argument = text::truncate(argument, 60);
        bail!("invalid argument `{argument}`; expected a color and its percentage, as in `red 20%`");
    }
    Ok((resolve(&color_words.join(" "))?.color, fractions))
}

/// Parses a percentage as a fraction. Returns `None` if `word` is neither a percentage nor a length.
fn parse_position(word: &str) -> Result<Option<f32>> {
    let digits = word.trim_end_matches(|character: char| character.is_ascii_alphabetic() || character == '%');
    match (parse_number(digits), &word[digits.len()..]) {
        (Some(percent), "%") => Ok(Some(percent / 100.0)),
        (Some(_), "" | "px") if digits == "0" => Ok(Some(0.0)),
        (Some(_), "px" | "em" | "rem" | "vw" | "vh" | "vmin" | "vmax" | "pt" | "cm" | "mm" | "in" | "ch" | "ex") => {
            let message = format!("the length `{}` is not supported as a position", text::truncate(word, 60));
            Err(Error::new(message).with_hint("write a percentage"))
        }
        _ => Ok(None),
    }
}

/// Returns `None` for NaN and for magnitudes of a million or more, so that later arithmetic stays finite.
fn parse_number(text: &str) -> Option<f32> {
    text.parse().ok().filter(|number: &f32| number.abs() < 1e6)
}

fn split_at_commas(text: &str) -> Vec<&str> {
    split_top_level(text, |character| character == ',')
}

/// Splits `text` at the separators outside parentheses. The parts are trimmed, and empty parts are dropped.
fn split_top_level(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let mut depth = 0;
    let is_top_level_separator = |character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0 && is_separator(character)
    };
    text.split(is_top_level_separator).map(str::trim).filter(|part| !part.is_empty()).collect()
}
