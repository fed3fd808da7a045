//! Advice for what people bring along from Python, C and word processors.

use crate::text::plain_form;

/// Symbols that the language lacks: each with the message and the help. Longer ones come first.
const FOREIGN_SYMBOLS: &[(&str, &str, &str)] = &[
    ("/*", "there are no block comments", "start each comment line with `#`"),
    ("/=", "`/=` would give a fraction", "use `//=`, which rounds down"),
    ("&&", "`&&` is not an operator", "write `and`"),
    ("||", "`||` is not an operator", "write `or`"),
    ("===", "`===` is not an operator", "write `==`"),
    ("!==", "`!==` is not an operator", "write `!=`"),
    ("<>", "`<>` is not an operator", "write `!=`"),
    ("=>", "`=>` is not an operator", "for \"at least\" write `>=`"),
    ("=<", "`=<` is not an operator", "for \"at most\" write `<=`"),
    ("->", "types are not written", "leave it out: types are inferred"),
    ("...", "a range has two dots", "`a..b` includes both ends"),
    ("..=", "a range is written `a..b`", "`a..b` includes both ends"),
    ("..<", "a range is written `a..b`", "to leave out the end, write `range(a, b)`"),
];

pub struct Advice {
    /// How many bytes are at fault.
    pub len: usize,
    pub message: String,
    pub help: Option<String>,
}

/// Advice if `rest` starts with a symbol from another language.
pub fn foreign_symbol(rest: &str) -> Option<Advice> {
    let first = rest.as_bytes().first()?;
    let (symbol, message, help) = FOREIGN_SYMBOLS
        .iter()
        .find(|(symbol, ..)| symbol.as_bytes()[0] == *first && rest.starts_with(symbol))?;
    Some(Advice { len: symbol.len(), message: (*message).into(), help: Some((*help).into()) })
}

/// Advice for a character that starts no token.
pub fn stray_character(c: char) -> Advice {
    let advice =
        |message: String, help: Option<String>| Advice { len: c.len_utf8(), message, help };
    let (message, help) = match c {
        '/' => ("`/` would give a fraction", "use `//`, which rounds down"),
        '!' => ("`!` is not an operator", "write `not`"),
        '?' => ("`?` is not an operator", "write `a if condition else b`"),
        '\\' => ("a backslash must be last on its line", "lines also continue inside brackets"),
        _ => {
            let shown = if c.is_control() { c.escape_default().to_string() } else { c.into() };
            let message = format!("unexpected character `{shown}` (U+{:04X})", u32::from(c));
            return advice(
                message,
                plain_form(c).map(|plain| format!("write the plain `{plain}`")),
            );
        }
    };
    advice(message.into(), Some(help.into()))
}

/// Help for a token that the parser did not expect.
pub fn unexpected(token: &str) -> Option<&'static str> {
    Some(match token {
        "=" => "to compare, write `==`",
        "//" => "a comment starts with `#`",
        "**" => "`**` is only a power; give arguments one by one",
        ":=" => "only a plain name can stand before `:=`",
        "{" => "a block is a colon and indented lines",
        "then" | "do" => "a block is a colon and indented lines",
        "mod" => "the remainder is `%`",
        "div" => "whole division is `//`",
        "xor" => "exclusive or is `^`",
        "to" => "a range is written `a..b`",
        _ => return None,
    })
}

/// Help for a line that starts with a word of another language.
pub fn foreign_statement(word: &str) -> Option<&'static str> {
    Some(match word {
        "import" | "from" => {
            "the built-ins need no import; `include \"name\"` takes in another game"
        }
        "raise" | "throw" => "use `assert condition, \"message\"`",
        "yield" => "collect the items in a list and return it",
        "class" | "struct" => {
            "there are no classes; use lists, and `state` for a position's fields"
        }
        "try" | "except" | "finally" => {
            "errors cannot be caught; test with `if` first, or for the input's end with `eof()`"
        }
        "match" | "switch" | "case" => "use `if` and `elif`",
        "elseif" | "elsif" => "write `elif`",
        "let" | "var" | "int" | "long" | "auto" => {
            "variables are not declared; write `name = value`"
        }
        "fn" | "func" | "function" => "a function starts with `def`",
        _ => return None,
    })
}

/// What to write for a function of Python's that is missing.
pub fn missing_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "defaultdict" => "use a dict, with `d.get(k, 0)` or `d.setdefault(k, [])`",
        "Counter" => "write `{x: xs.count(x) for x in set(xs)}`",
        "reduce" | "accumulate" => "write a loop; `sum` and `xor` are built in",
        "heappush" | "heappop" | "heapify" => "use a set, whose `pop` takes its least item",
        "isinstance" | "type" => "a value's type is fixed when the rules are checked",
        "hex" => "write f\"0x{n:x}\"",
        "format" | "repr" => "build text with f\"…{x}…\"",
        "sqrt" => "`isqrt(n)` is the square root, rounded down",
        "float" => "there are only integers; for infinity, write `INFINITE`",
        "bisect" | "bisect_left" | "bisect_right" => {
            "count, as in `sum(x < v for x in xs)`, or search in a `def`"
        }
        "deque" => "use a list, and an index for the front",
        "round" | "floor" | "ceil" => "there are only integers; `//` rounds down",
        "log" | "log2" => "`bit_length(n) - 1` is the binary logarithm, rounded down",
        "scanf" | "open" => "a judge reads with `read()`, `word()` and `input()`, until `eof()`",
        "copy" | "deepcopy" => "assigning a list already copies it",
        _ => return None,
    })
}
