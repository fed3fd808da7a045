//! Advice for what people bring along from Python, C and word processors.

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
        '{' | '}' => (
            "there are no dicts, sets or braces",
            "use a list (`unique(xs)` drops repeats); a block is a colon and indented lines",
        ),
        '\\' => ("a backslash must be last on its line", "lines also continue inside brackets"),
        '\0' => ("this is not a UTF-8 text file", "save it as UTF-8"),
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

fn plain_form(c: char) -> Option<String> {
    /// From a full-width form down to its ASCII original.
    const FULL_WIDTH_SHIFT: u32 = 0xfee0;
    let plain = match c {
        '！'..='～' => return char::from_u32(u32::from(c) - FULL_WIDTH_SHIFT).map(String::from),
        '“' | '”' | '„' | '«' | '»' => "\"",
        '‘' | '’' | '`' | '´' => "'",
        '−' | '–' | '—' | '‐' | '‑' => "-",
        '×' | '·' | '⋅' | '∗' => "*",
        '÷' => "//",
        '≤' | '⩽' => "<=",
        '≥' | '⩾' => ">=",
        '≠' => "!=",
        '…' | '‥' => "..",
        '、' => ",",
        '。' => ".",
        '【' => "[",
        '】' => "]",
        '⊕' => "^",
        '∈' => "in",
        '²' => "** 2",
        '³' => "** 3",
        _ => return None,
    };
    Some(plain.into())
}

/// Help for a token that the parser did not expect.
pub fn unexpected(token: &str) -> Option<&'static str> {
    Some(match token {
        "=" => "to compare, write `==`",
        "//" => "a comment starts with `#`",
        "*" | "**" => {
            "there is no `*` unpacking; print a list with `\" \".join(str(x) for x in xs)`"
        }
        "is" => "compare with `==` or `!=`",
        "lambda" => "there are no lambdas; write a comprehension, or a `def` at the top level",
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
        "global" | "nonlocal" => "a function cannot change anything outside it; return the value",
        "del" => "use `xs.pop(i)`, or assign `[]` to a slice",
        "raise" | "throw" => "use `assert condition, \"message\"`",
        "yield" => "collect the items in a list and return it",
        "class" | "struct" => {
            "there are no classes; use lists, and `state` for a position's fields"
        }
        "try" | "except" | "finally" => "errors cannot be caught; test with `if` first",
        "match" | "switch" | "case" => "use `if` and `elif`",
        "elseif" | "elsif" => "write `elif`",
        "let" | "var" | "int" | "long" | "auto" => {
            "variables are not declared; write `name = value`"
        }
        "fn" | "func" | "function" => "a function starts with `def`",
        _ => return None,
    })
}
