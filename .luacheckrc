std = "lua51"
read_globals = { "base", "option", "value", "bit32", "utf8", table = { fields = { "clone", "find" } } }
max_line_length = 120

-- The prelude modifies the standard library.
files["src/script/sandbox/prelude.lua"] = { globals = { "string", "table", "math" } }
files["types"] = { globals = { "base", "option", "value", "bit32", "utf8", "table", "math", "string" }, unused = false }
