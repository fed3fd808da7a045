//! `mexer solve --batch`: a line of answer for each line of settings.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use mexer::questions::Solution;
use mexer::{Error, ErrorKind, Result, Session, Source};

use crate::Verdict;
use crate::output::Output;
use crate::solve::{Arguments, Wanted};
use crate::start::Start;
use crate::words::{grundy_text, joined, setting_name};

const LONGEST_LINE: u64 = 16 << 20;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Line {
    settings: Vec<String>,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    wanted: Wanted,
}

pub(super) fn run(
    path: &Path,
    arguments: &Arguments,
    session: &mut Session,
    output: &mut Output,
) -> Result<Verdict> {
    let unreadable =
        |why| Error::new(ErrorKind::File, format!("cannot read `{}`: {why}", path.display()));
    let file: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path).map_err(unreadable)?),
    };
    let label = arguments.common.file.encoding.as_deref().unwrap_or("utf-8");
    let encoding = Encoding::for_label(label.as_bytes());
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder.encoding(encoding).bom_override(true).strip_bom(true).build(file);
    let (mut input, mut syntax, mut worst) = (BufReader::new(text), Line::command(), None);
    for number in 1u64.. {
        let mut line = Vec::new();
        let len =
            input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(unreadable)?;
        let text = String::from_utf8_lossy(&line);
        let text = text.trim();
        let answer = if len == 0 {
            break;
        } else if len as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
            Err(Error::new(ErrorKind::Input, "the line is too long")
                .help("write a list as NAME=@FILE"))
        } else if text.contains(['\u{fffd}', '\0']) && !text.starts_with('#') {
            Err(Error::new(ErrorKind::File, "the line has bytes that do not decode")
                .help("save it as UTF-8, or name its encoding with --encoding"))
        } else {
            match parse(&mut syntax, text).transpose() {
                Some(line) => line.and_then(|line| solve(line, arguments, session)),
                None => continue,
            }
        };
        match answer {
            Ok(solution) if output.json => output.object(&solution)?,
            Ok(solution) => output.line(row(&solution))?,
            Err(error) => {
                let error = error.note(format!("in line {number} of the batch"));
                if output.json {
                    output.object(&serde_json::json!({ "error": error }))?;
                } else {
                    output
                        .line(format_args!("error\t{}", joined(error.to_string().lines(), "; ")))?;
                }
                // Answers that may be wrong outweigh bad input, and that outweighs a cap.
                worst = worst.into_iter().chain([Verdict::of_error(&error)]).min();
            }
        }
        output.finish()?;
    }
    Ok(worst.unwrap_or(Verdict::Answered))
}

/// `None` for a blank line or a comment.
fn parse(syntax: &mut clap::Command, line: &str) -> Result<Option<Line>> {
    let unclosed = || Error::new(ErrorKind::Input, "a quotation is not closed");
    let words = shlex::split(line).ok_or_else(unclosed)?;
    if words.is_empty() {
        return Ok(None);
    }
    let parsed = syntax.try_get_matches_from_mut(words).and_then(|it| Line::from_arg_matches(&it));
    parsed.map(Some).map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Error::new(ErrorKind::Input, cause).help(
            "a line holds settings, and perhaps --after, --plus, --sum, --distance, --grundy, --value, \
             --moves or --line",
        )
    })
}

fn solve(line: Line, arguments: &Arguments, session: &mut Session) -> Result<Solution> {
    let is_replaced =
        |own: &&String| line.settings.iter().any(|it| setting_name(it) == setting_name(own));
    // The line's settings go where the first that they replace was, since later ones may read it.
    let own = &arguments.common.settings;
    let (before, after) = own.split_at(own.iter().take_while(|it| !is_replaced(it)).count());
    let settings =
        before.iter().chain(&line.settings).chain(after.iter().filter(|it| !is_replaced(it)));
    session.set(&settings.map(String::as_str).collect::<Vec<_>>())?;
    let mut solve = line.wanted.added_to(arguments.wanted.added_to(Default::default()));
    let start = arguments.start.then(line.start);
    solve.plus = start.addends();
    let state = start.reach_own(session)?;
    session.solve(&state, &solve)
}

/// The value, and then `name=value` for each other thing that is known, with tabs between.
fn row(solution: &Solution) -> String {
    let Solution { valuation, best_move, best_moves, line, source, assumed, .. } = solution;
    let distance = valuation.distance.map(|it| it.map_or("none".into(), |it| it.to_string()));
    let cells = [
        ("best_move", best_move.clone()),
        ("distance", distance),
        ("grundy", grundy_text(valuation, &solution.exact)),
        ("value", solution.canonical.as_ref().map(|it| it.value.clone())),
        ("best_moves", best_moves.as_ref().map(|moves| moves.join(" "))),
        ("line", line.as_ref().map(|moves| moves.join(" "))),
        ("source", (*source != Source::Engine).then(|| source.name().into())),
        ("assumed", (!assumed.is_empty()).then(|| assumed.join(" "))),
    ];
    let cells = cells.into_iter().filter_map(|(name, text)| Some(format!("{name}={}", text?)));
    // A node's name may hold a tab or a line end.
    let cells = cells.map(|cell| cell.replace(['\t', '\r', '\n'], " "));
    joined([valuation.value.to_string()].into_iter().chain(cells), "\t")
}
