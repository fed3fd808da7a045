//! Runs a `judge` block, and answers its `solve(…)` calls.

use std::io::{BufRead, Write};

use num_bigint::BigInt;
use serde::Serialize;

use super::Session;
use super::data::source_names;
use crate::chance::Fraction;
use crate::compile::run_judge;
use crate::engine::{Expected, MoveGenerator};
use crate::game::{Assumed, Error, ErrorKind, Kind, Result, Worth};
use crate::lang::{
    Attribute, Contest, Given, List, Oracle, Position, Program, Setting, Setup, Value,
};
use crate::partisan::Notation;
use crate::plan::{Best, Exactness, Family, Grounds, Question, Source};

/// What a judge did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Judged {
    /// What it printed, unless that went to a writer.
    pub output: String,
    /// Each source that some answer came from.
    #[serde(serialize_with = "source_names")]
    pub sources: Vec<Source>,
    /// What some answer assumes.
    #[serde(skip_serializing_if = "Assumed::is_empty")]
    pub assumed: Assumed,
}

struct Answers<'a> {
    family: &'a mut Family,
    /// The session's own settings, which each call may override.
    base: &'a Given,
    given: Given,
    grounds: Grounds,
    games_seen: usize,
    /// A judge often reads several things off one answer, and a long sum takes long to build.
    last_sum: Option<(Vec<(Setting, Value)>, Position)>,
}

impl Session {
    /// Runs the rules' `judge:` block. What it prints goes to `output`, or else into the result.
    ///
    /// # Errors
    /// If there is no such block, or the input is not what it reads.
    pub fn judge(
        &mut self,
        input: &mut dyn BufRead,
        output: Option<&mut dyn Write>,
    ) -> Result<Judged> {
        self.call(|own| {
            let (base, family) = (&own.given()?, &mut own.family);
            if family.program.judge.is_none() {
                return Err(Error::new(ErrorKind::Input, "this game has no `judge:` block")
                    .help("add one that reads the input, calls solve(…) and prints the answer"));
            }
            let setup = Setup::new(family.program.clone(), &base.params, &family.budget)?;
            let budget = family.budget.clone();
            let mut answers = Answers {
                family,
                base,
                given: base.clone(),
                grounds: Grounds::default(),
                games_seen: 0,
                last_sum: None,
            };
            let mut printed = Vec::new();
            let output: &mut dyn Write = match output {
                Some(output) => output,
                None => &mut printed,
            };
            let mut contest =
                Contest::new(input, setup.program.encoding, output, &mut answers, &budget);
            run_judge(&setup, &mut contest, &budget)?;
            drop(contest);
            Ok(Judged {
                output: String::from_utf8_lossy(&printed).into(),
                sources: answers.grounds.sources,
                assumed: answers.grounds.assumed,
            })
        })
    }
}

impl Oracle for Answers<'_> {
    fn attribute(
        &mut self,
        settings: &[(Setting, Value)],
        summed: usize,
        attribute: Attribute,
    ) -> Result<Value> {
        let family = &mut *self.family;
        // A call may be quick, or poll only under allowances of its own.
        family.budget.poll()?;
        let kind = match attribute {
            Attribute::Score => Kind::Score,
            Attribute::Cost => Kind::Cost,
            Attribute::Move => family.program.kind,
            _ => Kind::Outcome,
        };
        let is_of_chance = matches!(
            attribute,
            Attribute::Expected(_) | Attribute::Fraction | Attribute::Residue(_)
        );
        if attribute != Attribute::Move && is_of_chance != family.program.draw.is_some() {
            let (which, help) = match is_of_chance {
                true => {
                    ("without", "only moves that call `randint` or `choice` give an expected value")
                }
                false => ("of", "read `.expected`, `.fraction` or `.residue(p)`"),
            };
            return Err(Error::new(
                ErrorKind::Rules,
                format!("a game {which} chance has no such value"),
            )
            .help(help));
        } else if kind != family.program.kind && !is_of_chance {
            let (noun, help) = match family.program.kind {
                Kind::Outcome => ("an outcome", "read `.win` or `.outcome`"),
                Kind::Score => ("a score", "read `.score`"),
                Kind::Cost => ("a cost", "read `.cost`, which is `INFINITE` if play never ends"),
            };
            let message = format!("{noun} game has no such value");
            return Err(Error::new(ErrorKind::Rules, message).help(help));
        }
        if std::mem::replace(&mut self.games_seen, family.game_count()) < family.game_count() {
            family.make_room();
        }
        self.given.reset_to(self.base);
        for (setting, value) in &settings[summed..] {
            self.given.set(&family.program, *setting, value.clone())?;
        }
        let (game, start) = match settings[..summed].first() {
            Some(_)
                if let Some((_, sum)) = self.last_sum.as_ref().filter(|it| it.0 == settings) =>
            {
                (family.game(&self.given)?, sum.clone())
            }
            Some(_) => {
                let (program, lists) = (family.program.clone(), &settings[..summed]);
                let (game, sum) = family.start_sum(
                    &self.given,
                    components(&program, lists)?,
                    |index, start| {
                        lists.iter().try_for_each(|(field, values)| {
                            let value = values.as_list().map(|values| values.get(index));
                            start.set(&program, *field, value.unwrap_or_default()).map(drop)
                        })
                    },
                )?;
                self.last_sum = Some((settings.to_vec(), sum.clone()));
                (game, sum)
            }
            None => family.start(&self.given)?,
        };
        let best = if attribute == Attribute::Move { Best::Required } else { Best::NotWanted };
        let question = Question {
            distance: attribute == Attribute::Distance,
            grundy: attribute == Attribute::Grundy,
            best,
            exactness: is_of_chance
                .then(|| exactness(family.options.exactness, attribute))
                .transpose()?,
            ..Question::default()
        };
        let planner = family.planner(game);
        if attribute == Attribute::Value {
            let (reply, mut form) = planner.answer_with_form(&start, question)?;
            self.grounds.add(&reply);
            return Ok(Value::codes(&form.text(Notation::Short)?));
        }
        let reply = planner.answer(&start, question)?;
        self.grounds.add(&reply);
        Ok(Value::Int(match attribute {
            Attribute::Expected(_) | Attribute::Fraction | Attribute::Residue(_) => {
                return expected_value(&reply.expected.expect("it is a game of chance"), attribute);
            }
            Attribute::Win => (reply.worth.value > 0).into(),
            Attribute::Outcome | Attribute::Score | Attribute::Cost | Attribute::Value => {
                reply.worth.value
            }
            Attribute::Distance => {
                reply.distance.map_or(Worth::INFINITE, |distance| distance as i64)
            }
            Attribute::Grundy => reply.grundy.unwrap_or(0),
            Attribute::Move => {
                return reply
                    .best_move
                    .map(|best| {
                        let component = best.component.map(|index| Value::Int(index as i64));
                        let args = best.args.iter().map(|arg| arg.held().clone());
                        List::from_values(component.into_iter().chain(args).collect()).into()
                    })
                    .ok_or_else(|| {
                        let error = Error::new(
                            ErrorKind::Rules,
                            "there is no best move: the position is lost, or the game is over",
                        );
                        error.note(format!(
                            "in the position {}",
                            planner.generator().describe(&start)
                        ))
                    });
            }
        }))
    }
}

fn exactness(usual: Exactness, attribute: Attribute) -> Result<Exactness> {
    let wanted = match attribute {
        Attribute::Residue(modulus) => {
            Exactness { modulus: Some(modulus.max(0) as u64), without_bounds: true, ..usual }
        }
        Attribute::Expected(places) => Exactness { places, modulus: None, ..usual },
        _ => Exactness { is_exact: true, modulus: None, ..usual },
    };
    wanted.validate(true).map(|()| wanted)
}

/// A residue, or a fraction as the rules hold one.
fn expected_value(expected: &Expected, attribute: Attribute) -> Result<Value> {
    let close = match attribute {
        Attribute::Residue(_) => {
            let infinite = || {
                Error::new(ErrorKind::Rules, "the expected cost is infinite, so it has no residue")
            };
            return expected.residue.map(|it| Value::Int(it as i64)).ok_or_else(infinite);
        }
        Attribute::Expected(None) => Fraction::of_decimal(expected.expectation.value()),
        _ => expected
            .fraction
            .clone()
            .unwrap_or(Fraction::of_float(expected.bounds[0].midpoint(expected.bounds[1]))),
    };
    let text =
        if close == Fraction::Infinite { Worth::INFINITE.to_string() } else { close.to_string() };
    let (top, bottom) = text.split_once('/').unwrap_or((&text, "1"));
    let [top, bottom] = [top, bottom].map(|it| it.parse::<BigInt>().unwrap_or_default().into());
    Ok(List::from_values(vec![top, bottom, Value::Int((attribute != Attribute::Fraction).into())])
        .into())
}

/// How many components a sum has, given each summed field's list of values.
fn components(program: &Program, lists: &[(Setting, Value)]) -> Result<usize> {
    let len = |(_, values): &(Setting, Value)| values.as_list().map_or(0, List::len);
    let Some(other) = lists.iter().find(|other| len(other) != len(&lists[0])) else {
        return Ok(len(&lists[0]));
    };
    let [a, b] =
        [&lists[0], other].map(|it| format!("`{}` has {}", program.setting_name(it.0), len(it)));
    Err(Error::new(
        ErrorKind::Rules,
        format!("a sum's lists must be equally long, but {a} and {b}"),
    ))
}
