//! Generates the type definitions for luau-lsp from the annotations for lua-language-server (LuaLS).

use regex_lite::Captures;

use crate::common::text::compile_regex;

const GLOBALS: &str = "declare base: Base
declare function option(key: string, default: any, limits: OptionLimits?): any
declare function value(tile: Tile): number
";

pub fn generate_definitions(annotations: &str) -> String {
    let annotations = annotations.replace("\r\n", "\n");
    let mut output =
        "-- The mod interface of lua2048. List this file in luau-lsp's `types.definitionFiles`.\n\n".to_owned();
    for alias in compile_regex(r"(?m)^---@alias (\w+) (.*)").captures_iter(&annotations) {
        output += &format!("export type {} = {}\n", &alias[1], convert_type(&alias[2]));
    }
    for class in
        compile_regex(r"(?m)^---@class (?:\(exact\) )?(\w+)\n((?:---@field .*\n)*)").captures_iter(&annotations)
    {
        output += &format!("\nexport type {} = {{\n", &class[1]);
        for field in compile_regex(&format!(r"---@field (\w+)(\??) {TYPE_PATTERN}")).captures_iter(&class[2]) {
            output += &format!("  {}: ({}){},\n", &field[1], convert_type(&field[3]), &field[2]);
        }
        output += &convert_methods(&annotations, &class[1]);
        output += "}\n";
    }
    output + "\n" + GLOBALS
}

/// Matches a LuaLS type, without the description that follows it.
const TYPE_PATTERN: &str = r"((?:\{[^}]*\}|<[^>]*>|\([^)]*\)(?:: )?|[^\s,])+)";

/// The methods of a class are declared on its name in lower case, as in `function game:get`.
fn convert_methods(annotations: &str, class: &str) -> String {
    let convert_method = |method: Captures| {
        let parameter_pattern = compile_regex(&format!(r"@param (\w+) {TYPE_PATTERN}"));
        let result_pattern = compile_regex(r"@return ([^#\n]*)");
        let parameters = parameter_pattern
            .captures_iter(&method[1])
            .map(|captures| format!(", {}: {}", &captures[1], convert_type(&captures[2])));
        // The optional name after each result type is removed.
        let results = result_pattern
            .captures(&method[1])
            .map(|captures| convert_type(&compile_regex(r"(\w) [a-z]+").replace_all(captures[1].trim(), "$1")));
        format!(
            "  {}: (self: {class}{}) -> ({}),\n",
            &method[2],
            parameters.collect::<String>(),
            results.unwrap_or_default()
        )
    };
    let method_pattern = compile_regex(&format!(r"((?:---.*\n)*)function {}:(\w+)", class.to_lowercase()));
    method_pattern.captures_iter(annotations).map(convert_method).collect()
}

fn convert_type(lua_type: &str) -> String {
    let mut lua_type = lua_type.replace("integer", "number");
    for (pattern, replacement) in [
        // A hook may return nothing, which Luau distinguishes from returning `nil`.
        (r"^fun(\([^)]*\)).*", "$1 -> ...any"),
        (r"table<([^,]*), ([^>]*)>", "{ [$1]: $2 }"),
        (r"(\w+)\[\]\[\]", "{ { $1 } }"),
        (r"(\w+|\{[^}]*\}|\([^)]*\))\[\]", "{ $1 }"),
    ] {
        lua_type = compile_regex(pattern).replace_all(&lua_type, replacement).into_owned();
    }
    lua_type
}
