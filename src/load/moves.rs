//! Moves as a user types them, played from a start.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use crate::engine::{MoveGenerator, RuleMoves, StepOf};
use crate::game::{Error, ErrorKind, Kind, Player, Result};
use crate::lang::{Formula, Move, Position, Sort, Value};
use crate::text::{closest, padded_number};

/// How many legal moves an error lists.
const MOVES_SHOWN: usize = 8;

/// A game under way.
#[derive(Clone)]
pub(crate) struct Underway {
    pub position: Position,
    pub to_move: Player,
    /// The cost so far, or the lead of the player to move.
    pub banked: i128,
}

/// Splits at separators that are outside all brackets and quotes.
pub(super) fn split_outside(
    text: &str,
    is_separator: impl Fn(char) -> bool,
) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote, mut last) = (0i64, None, ' ');
    let parts = text.split(move |c| {
        match quote {
            Some(open) => quote = Some(open).filter(|_| c != open || last == '\\'),
            // Elsewhere a quote may be part of a name.
            None if "'\"".contains(c) && " ([{,=".contains(last) => quote = Some(c),
            None => depth += i64::from("([{".contains(c)) - i64::from(")]}".contains(c)),
        }
        last = c;
        depth == 0 && quote.is_none() && is_separator(c)
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

impl Underway {
    /// Plays moves such as `take(3) take(1)`, or `3 1`; in a sum, `0:take(3)`.
    pub fn play_all(&mut self, generator: &mut RuleMoves, moves: &str) -> Result<()> {
        for (index, text) in
            split_outside(moves, |c| c.is_whitespace() || c == ',' || c == ';').enumerate()
        {
            let step = self
                .find(generator, text)
                .map_err(|error| error.note(format!("it is move {} of those given", index + 1)))?;
            self.advance(generator.traits().kind, step);
        }
        Ok(())
    }

    pub fn advance(&mut self, kind: Kind, step: StepOf<RuleMoves>) {
        self.banked += i128::from(step.edge.weight);
        if !step.edge.again {
            self.to_move = self.to_move.other();
            self.banked *= if kind == Kind::Score { -1 } else { 1 };
        }
        self.position = step.child;
    }

    /// The one move on a line, which may lack its brackets or its name: `take 0 3`, or `0, 3`.
    pub fn find_loosely(
        &self,
        generator: &mut RuleMoves,
        line: &str,
    ) -> Result<Vec<StepOf<RuleMoves>>> {
        let error = match self.results(generator, line) {
            Err(error) if error.kind() == ErrorKind::Input => error,
            found => return found,
        };
        let prefix = line.split_once(':').filter(|(at, _)| at.trim().parse::<usize>().is_ok());
        let (prefix, rest) =
            prefix.map_or((String::new(), line), |(at, rest)| (format!("{}:", at.trim()), rest));
        let words: Vec<_> = split_outside(rest, |c| c.is_whitespace() || c == ',').collect();
        let rules = &generator.variant.program().moves;
        let is_named = rules.iter().any(|rule| words.first() == Some(&rule.name.as_str()));
        if words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) && !is_named {
            return Err(error);
        }
        let args = &words[usize::from(is_named)..];
        let rules = rules
            .iter()
            .filter(|rule| (!is_named || rule.name == words[0]) && rule.args.len() == args.len());
        let texts: BTreeSet<_> =
            rules.map(|rule| format!("{prefix}{}({})", rule.name, args.join(", "))).collect();
        let mut found: Vec<_> = texts.iter().map(|text| self.results(generator, text)).collect();
        if found.len() > 1 {
            found.retain(Result::is_ok);
        }
        match &found[..] {
            [Ok(first), Ok(second), ..] => Err(ambiguous(line, &first[0], &second[0])),
            _ => found.pop().unwrap_or(Err(error)),
        }
    }

    /// The one result of a move.
    pub fn find(&self, generator: &mut RuleMoves, text: &str) -> Result<StepOf<RuleMoves>> {
        let mut results = self.results(generator, text)?;
        if results.len() > 1 {
            let error = Error::new(ErrorKind::Input, format!("`{text}` can fall in several ways"));
            return Err(
                error.help(format!("say what is drawn, as in `{}`", result_text(&results[0])))
            );
        }
        Ok(results.remove(0))
    }

    /// Each result of a move; or if it says what is drawn, as `throw=4` does, that one.
    fn results(&self, generator: &mut RuleMoves, text: &str) -> Result<Vec<StepOf<RuleMoves>>> {
        let parts: Vec<_> = split_outside(text, |c| c == '=').collect();
        if let (Some(_), &[chosen, draws]) = (generator.variant.program().draw, &parts[..]) {
            let bare = |text: &str| text.split_whitespace().collect::<String>();
            let results = self.results(generator, chosen)?;
            let ways: Vec<_> = results.iter().take(MOVES_SHOWN).map(result_text).collect();
            let is_drawn = |step: &StepOf<RuleMoves>| {
                step.luck.as_ref().is_some_and(|it| bare(&it.draws) == bare(draws))
            };
            return results.into_iter().find(is_drawn).map(|step| vec![step]).ok_or_else(|| {
                Error::new(ErrorKind::Input, format!("`{chosen}` cannot draw {draws}"))
                    .help(format!("it can be {}", ways.join(" ")))
            });
        }
        let mut legal = Vec::new();
        let prefixed = text.split_once(':').and_then(|(at, rest)| Some((at.parse().ok()?, rest)));
        let (component, bare) = prefixed.map_or((None, text), |(at, rest)| (Some(at), rest));
        for label in readings(generator, bare)? {
            legal.extend(generator.play(&self.position, &Move { component, ..label })?);
        }
        if let Some(second) = legal.iter().skip(1).find(|step| step.starts_move()) {
            return Err(ambiguous(text, &legal[0], second));
        }
        if legal.is_empty() { Err(self.illegal(generator, text)?) } else { Ok(legal) }
    }

    fn illegal(&self, generator: &mut RuleMoves, text: &str) -> Result<Error> {
        let mut legal = Vec::new();
        generator.moves(&self.position, &mut |step| {
            if !step.starts_move() {
                return ControlFlow::Continue(());
            }
            legal.push(if legal.len() < MOVES_SHOWN {
                step.label.to_string()
            } else {
                "…".into()
            });
            if legal.len() > MOVES_SHOWN {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        let error = Error::new(ErrorKind::Input, format!("`{text}` is not a legal move"));
        let error = error.note(format!("in the position {}", generator.describe(&self.position)));
        Ok(error.help(if legal.is_empty() {
            "the game is over".into()
        } else {
            format!("the legal moves are {}", legal.join(" "))
        }))
    }
}

/// A move with what it has drawn, as it can be typed.
pub(crate) fn result_text(step: &StepOf<RuleMoves>) -> String {
    step.luck
        .as_ref()
        .map_or(step.label.to_string(), |luck| format!("{}={}", step.label, luck.draws))
}

fn ambiguous(text: &str, first: &StepOf<RuleMoves>, second: &StepOf<RuleMoves>) -> Error {
    Error::new(ErrorKind::Input, format!("`{text}` could be {} or {}", first.label, second.label))
}

/// The moves that a text could mean: one by name, or each that takes it as its only argument.
fn readings(generator: &RuleMoves, text: &str) -> Result<Vec<Move>> {
    let rules = &generator.variant.program().moves;
    if let Some(names) = &generator.variant.program().names {
        let inner = text.strip_prefix("to(").and_then(|rest| rest.strip_suffix(')'));
        let name = inner.unwrap_or(text);
        let name = names.find(name).map_or_else(|| Value::text(name), |it| names.text(&it));
        return Ok(vec![Move::new("to".into(), vec![name])]);
    }
    let takes_text = rules.iter().any(|rule| rule.sorts == [Sort::Text]);
    if padded_number(text) && !takes_text {
        let spaced: Vec<_> = text.chars().map(String::from).collect();
        return Err(Error::new(ErrorKind::Input, format!("`{text}` may be one move or several"))
            .help(format!("put spaces between moves, as in '{}'", spaced.join(" "))));
    }
    let (name, args) = match text.split_once('(').map(|(name, rest)| (name, rest.strip_suffix(')')))
    {
        _ if !text.starts_with(|c: char| c.is_alphabetic() || c == '_') => (None, vec![text]),
        Some((name, Some(args))) => (Some(name), split_outside(args, |c| c == ',').collect()),
        _ if takes_text && rules.iter().all(|rule| rule.name != text) => (None, vec![text]),
        _ => (Some(text), Vec::new()),
    };
    if let Some(name) = name.filter(|name| rules.iter().all(|rule| rule.name != *name)) {
        let error = Error::new(ErrorKind::Input, format!("`{text}` is not a move of this game"));
        let near = closest(name, rules.iter().map(|rule| rule.name.as_str()));
        return Err(near
            .into_iter()
            .fold(error, |error, near| error.help(format!("did you mean `{near}`?"))));
    }
    let (mut readings, mut unreadable) = (Vec::<Move>::new(), None);
    for rule in rules
        .iter()
        .filter(|rule| name.is_none_or(|name| rule.name == name) && rule.args.len() == args.len())
    {
        let values =
            args.iter().zip(&rule.sorts).map(|(text, sort)| argument(generator, text, sort));
        match values.collect::<Result<Option<Vec<_>>>>() {
            Ok(values) => {
                let label = values.map(|values| rule.label(rule.name.as_str().into(), &values));
                readings.extend(label.filter(|label| !readings.contains(label)));
            }
            Err(error) => unreadable = Some(error),
        }
    }
    unreadable.filter(|_| readings.is_empty()).map_or(Ok(readings), Err)
}

/// An argument as it is typed, if it is of this sort. Text needs no quotes.
fn argument(generator: &RuleMoves, text: &str, sort: &Sort) -> Result<Option<Value>> {
    if *sort == Sort::Text && !text.starts_with(['"', '\'']) {
        return Ok(Some(Value::codes(text)));
    }
    Formula::parse("<--after>", text, &[])?;
    let formula = Formula::parse_as("<--after>", text, &[], sort).ok();
    formula.map(|formula| formula.evaluator(generator.budget()).eval(&[])).transpose()
}
