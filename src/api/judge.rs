//! Runs a `judge` block, and answers its `solve(…)` calls.

use std::io::{BufRead, Write};

use serde::Serialize;

use super::Session;
use super::data::source_names;
use crate::compile::run_judge;
use crate::engine::MoveGenerator;
use crate::game::{Assumed, Error, ErrorKind, Kind, Result, Worth};
use crate::lang::{
    Attribute, Contest, Given, List, Oracle, Position, Program, Setting, Setup, Value,
};
use crate::partisan::Notation;
use crate::plan::{Best, Family, Grounds, Question, Source};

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
        if kind != family.program.kind {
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
