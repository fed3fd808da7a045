//! Runs a `view` block and `clicks` lines.

use super::console::Console;
use crate::game::{Error, ErrorKind, Result};
use crate::lang::ir::Builtin;
use crate::lang::ops::{Meter, fault};
use crate::lang::{Seen, Value};

const MOST_SHAPES: usize = 2500;
/// Of one name or label.
const MOST_BYTES: usize = 1 << 16;
const COLOURS: [&str; 8] = ["", "first", "second", "clicker", "green", "gold", "grey", "dark"];

/// The arguments of each call.
#[derive(Default)]
pub(super) struct Sketch(pub Vec<Vec<Value>>);

impl Console for Sketch {
    fn call(&mut self, _: Builtin, printed: &[Value], _: &mut Meter) -> Result<Value> {
        let mut args: Vec<Value> = Vec::new();
        for value in printed {
            match (value, args.last_mut()) {
                (Value::Shown(model), Some(name)) => *name = model.sort.show(name),
                _ => args.push(value.clone()),
            }
        }
        let is_large = |it: &Value| {
            it.bytes() > MOST_BYTES || it.held().as_list().is_some_and(|it| it.len() > MOST_BYTES)
        };
        if self.0.len() == MOST_SHAPES || args.iter().any(is_large) {
            return Err(Error::new(ErrorKind::Limit, "this position is too large to draw"));
        }
        for pair in args[1..].chunks(2) {
            let colour =
                ["colour", "piece"].contains(&&*pair[0].letters()).then(|| pair[1].letters());
            if let Some(colour) = colour.filter(|it| !COLOURS.contains(&it.as_str())) {
                let help =
                    format!("the colours are {}, and \"\" for none", COLOURS[1..].join(", "));
                return Err(fault(format!("`{colour:.40}` is not a colour")).help(help));
            }
        }
        self.0.push(args);
        Ok(Value::Nothing)
    }
}

/// A name as its integers and texts with commas between, so that a list and a tuple are alike.
pub(crate) fn flat_name(name: &Value) -> String {
    let items = match name {
        Value::Shown(shown) if let Seen::Text(text) = shown.seen() => return text,
        Value::Shown(_) | Value::List(_) => name.shown_items(),
        number => return number.to_string(),
    };
    items.iter().map(flat_name).collect::<Vec<_>>().join(",")
}
