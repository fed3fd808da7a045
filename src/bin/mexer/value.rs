//! `mexer value`, and the words for a canonical form.

use std::io::{self, Read};

use clap::Args;
use encoding_rs_io::DecodeReaderBytes;
use mexer::questions::{Canonical, evaluate_changed};
use mexer::{Error, ErrorKind, Result};

use crate::common::Caps;
use crate::output::Output;

const LONGEST_INPUT: u64 = 64 << 20;

#[derive(Args)]
pub(super) struct Arguments {
    /// Values in CGSuite's notation, with + and - and perhaps a comparison; or `-` for standard input
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// Cool it by this number, which is above -1
    #[arg(long, value_name = "T", allow_hyphen_values = true, conflicts_with = "heat")]
    cool: Option<String>,
    /// Heat it by this value
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    heat: Option<String>,
    #[command(flatten)]
    caps: Caps,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let mut expression = arguments.expression.clone();
    if expression == "-" {
        let unreadable = |why: String| {
            Error::new(ErrorKind::Input, format!("cannot read the expression: {why}"))
        };
        let mut input = DecodeReaderBytes::new(io::stdin()).take(LONGEST_INPUT);
        expression.clear();
        input.read_to_string(&mut expression).map_err(|why| unreadable(why.to_string()))?;
        if input.limit() == 0 {
            return Err(unreadable("it is over 64 MB long".into()));
        }
    }
    let (cool, heat) = (arguments.cool.as_deref(), arguments.heat.as_deref());
    let evaluated =
        evaluate_changed(&expression, cool, heat, &output.watch(arguments.caps.options(), false))?;
    if output.json {
        return output.object(&evaluated);
    }
    if let Some((holds, relation)) = evaluated.holds.zip(evaluated.relation) {
        let words = match relation {
            "<" => "less than",
            ">" => "greater than",
            "==" => "equal to",
            _ => "confused with",
        };
        output.line(format_args!(
            "{holds}: the first is {words} the second, and their difference has"
        ))?;
    }
    output.line(lines(&evaluated.canonical).join("\n"))
}

pub(super) fn lines(canonical: &Canonical) -> Vec<String> {
    let Canonical { value, class, temperature, mean, left_stop, right_stop, .. } = canonical;
    let winner = match class {
        'L' => "Left, the first player, wins whoever starts",
        'R' => "Right, the second player, wins whoever starts",
        'N' => "whoever starts wins",
        _ => "whoever starts loses",
    };
    let mut lines = vec![
        format!("value: {value}"),
        format!("class: {class} ({winner})"),
        format!("temperature: {temperature}"),
        format!("mean: {mean}"),
        format!("stops: {left_stop} if Left starts, and {right_stop} if Right does"),
    ];
    lines.extend(canonical.atomic_weight.iter().map(|weight| format!("atomic weight: {weight}")));
    lines
}
