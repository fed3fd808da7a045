//! `NAME=VALUE` arguments: single values, and sweeps over many.

use std::path::Path;

use super::graph6;
use super::integer_file::read_integers;
use super::text_setting::{self, Reading};
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::{Evaluator, Formula, Given, List, Names, Program, Setting, Sort, Type, Value};
use crate::text::{closest, padded_number, plain_text};

/// The settings of a command, in the order given.
pub(crate) struct Settings {
    pub list: Vec<Assignment>,
}

pub(crate) struct Assignment {
    pub name: String,
    pub setting: Setting,
    /// What follows the `=`.
    pub text: String,
    /// Its value is a list of values to try.
    pub is_sweep: bool,
    pub value: Origin,
}

/// How an assignment gets its value.
pub(crate) enum Origin {
    Fixed(Value),
    /// From the assignments before it.
    Derived(Formula),
}

fn bad_input(message: String) -> Error {
    Error::new(ErrorKind::Input, message)
}

impl Settings {
    /// Whether an argument sets a function, as `f(q)=q*q` does. Those go into the rules themselves.
    pub fn sets_function(argument: &str) -> bool {
        argument.split_once('=').is_some_and(|(name, _)| name.contains('('))
    }

    /// Those of the arguments that set functions.
    pub fn functions(arguments: &[String]) -> Vec<String> {
        arguments.iter().filter(|argument| Self::sets_function(argument)).cloned().collect()
    }

    pub fn parse(program: &Program, arguments: &[String], budget: &Budget) -> Result<Self> {
        Self { list: Vec::new() }.reparse(program, arguments, budget)
    }

    /// Other settings for the same rules. A file that these have read is not read again.
    pub fn reparse(
        &self,
        program: &Program,
        arguments: &[String],
        budget: &Budget,
    ) -> Result<Self> {
        let mut settings = Self { list: Vec::new() };
        for argument in arguments.iter().filter(|argument| !Self::sets_function(argument)) {
            let Some((name, text)) =
                argument.split_once('=').filter(|(_, text)| !text.trim().is_empty())
            else {
                return Err(bad_input(format!("`{argument}` is not a setting"))
                    .help("write NAME=VALUE, with no spaces around the `=`"));
            };
            let (name, setting) = (name.trim().to_owned(), program.setting(name.trim())?);
            if settings.has(setting) {
                return Err(bad_input(format!("`{name}` is set twice")));
            }
            let known = self.list.iter().find(|it| it.setting == setting && it.text == text);
            let (value, is_sweep) = match known {
                Some(Assignment { value: Origin::Fixed(value), is_sweep, .. }) => {
                    (Origin::Fixed(value.clone()), *is_sweep)
                }
                _ => settings.value(program, setting, text, budget)?,
            };
            settings.list.push(Assignment { name, setting, text: text.into(), is_sweep, value });
        }
        Ok(settings)
    }

    fn has(&self, setting: Setting) -> bool {
        self.list.iter().any(|assignment| assignment.setting == setting)
    }

    /// The sweep over every node that a graph has, unless the settings choose some.
    pub fn sweep_of_nodes(&self, program: &Program) -> Option<Assignment> {
        let setting = Setting::Field(0);
        if program.names.is_none() || self.has(setting) {
            return None;
        }
        Some(Assignment {
            name: program.setting_name(setting).into(),
            setting,
            text: String::new(),
            is_sweep: true,
            value: Origin::Fixed(program.plain_consts().next()?.clone()),
        })
    }

    /// The name and type of each setting, as formulas see them.
    pub fn names(&self, program: &Program) -> Vec<(String, Sort)> {
        self.list
            .iter()
            .map(|earlier| (earlier.name.clone(), program.setting_sort(earlier.setting).clone()))
            .collect()
    }

    /// What a text sets, after these settings, and whether that is a sweep.
    fn value(
        &self,
        program: &Program,
        setting: Setting,
        text: &str,
        budget: &Budget,
    ) -> Result<(Origin, bool)> {
        let (name, ty) = (program.setting_name(setting), program.setting_type(setting));
        let (sort, origin) = (program.setting_sort(setting), format!("<{name}=>"));
        if !sort.is_plain() {
            return match text_setting::read(
                &origin,
                text,
                sort,
                &self.names(program),
                program.encoding,
                budget,
            )? {
                Reading::Value(value) => Ok((Origin::Fixed(value), false)),
                Reading::Lines(values) => Ok((Origin::Fixed(values), true)),
                Reading::Formula(formula, is_sweep) => {
                    Ok((self.origin(formula, budget)?, is_sweep))
                }
            };
        }
        let listed = match (&program.names, setting, text.strip_prefix('@')) {
            (Some(names), Setting::Field(_), _) => Some(named_nodes(names, text, budget)?),
            (_, _, Some(path)) if graph6::is_graph6(Path::new(path)) => {
                Some(graph6::read(Path::new(path), program, setting, budget)?)
            }
            (_, _, Some(path)) => {
                Some(read_integers(Path::new(path), program.encoding, &ty, budget)?)
            }
            _ => None,
        };
        if let Some((value, is_sweep)) = listed {
            return Ok((Origin::Fixed(value), is_sweep));
        }
        refuse_grouped_digits(name, text, &ty)?;
        let formula = Formula::parse(&origin, text, &self.names(program))?;
        let is_lone_integer = *formula.sort() == Sort::Int && ty == Type::List(Type::Int.into());
        let is_sweep = !is_lone_integer && !formula.fits(&ty);
        if is_sweep && !formula.fits(&Type::List(ty.clone().into())) {
            return Err(bad_input(format!("`{name}` is {ty}, but `{text}` is {}", formula.sort())));
        }
        Ok((self.origin(formula, budget)?, is_sweep))
    }

    fn origin(&self, formula: Formula, budget: &Budget) -> Result<Origin> {
        Ok(match (0..self.list.len()).any(|earlier| formula.reads(earlier)) {
            true => Origin::Derived(formula),
            false => Origin::Fixed(
                formula.evaluator(budget).eval(&vec![Value::Int(0); self.list.len()])?,
            ),
        })
    }

    pub fn sweeps(&self) -> impl Iterator<Item = (usize, &Assignment)> {
        self.list.iter().enumerate().filter(|(_, assignment)| assignment.is_sweep)
    }

    /// Whether the sweep may come back to params that it has left.
    pub fn revisits_params(&self) -> bool {
        let is_param = |setting| matches!(setting, Setting::Param(_));
        let first_of_fields = self.sweeps().find(|(_, sweep)| !is_param(sweep.setting));
        first_of_fields
            .is_some_and(|(place, _)| self.list[place..].iter().any(|it| is_param(it.setting)))
    }

    /// The one combination, for a command that takes no sweep.
    pub fn single(&self, program: &Program, budget: &Budget) -> Result<Given> {
        if let Some((_, Assignment { name, setting, .. })) = self.sweeps().next() {
            let message = format!(
                "`{name}` is {}, and this command takes just one value for it",
                program.setting_sort(*setting)
            );
            return Err(bad_input(message).help("`mexer tabulate` sweeps over many"));
        }
        let mut only = Given::default();
        self.for_each(program, budget, &mut |given, _| {
            only = given.clone();
            Ok(())
        })?;
        Ok(only)
    }

    /// Every combination, the last sweep varying fastest, with the value of each setting in order.
    pub fn for_each(
        &self,
        program: &Program,
        budget: &Budget,
        each: &mut dyn FnMut(&Given, &[Value]) -> Result<()>,
    ) -> Result<()> {
        self.for_each_line(program, budget, usize::MAX, each)
    }

    /// The place and the field of the innermost sweep, if it sets a field that no later setting
    /// reads, and every combination has the same params.
    pub fn line(&self) -> Option<(usize, usize)> {
        let (place, &Assignment { setting: Setting::Field(field), .. }) = self.sweeps().last()?
        else {
            return None;
        };
        let is_simple = |(at, assignment): (usize, &Assignment)| match (
            &assignment.value,
            assignment.setting,
        ) {
            (Origin::Derived(formula), Setting::Field(_)) => at <= place || !formula.reads(place),
            (Origin::Derived(_), _) => false,
            (Origin::Fixed(_), setting) => {
                !assignment.is_sweep || matches!(setting, Setting::Field(_))
            }
        };
        self.list.iter().enumerate().all(is_simple).then_some((place, field))
    }

    /// Like [`for_each`](Self::for_each), but the sweep at `line` is left as its list of values.
    pub fn for_each_line(
        &self,
        program: &Program,
        budget: &Budget,
        line: usize,
        each: &mut dyn FnMut(&Given, &[Value]) -> Result<()>,
    ) -> Result<()> {
        let evaluator = |assignment: &Assignment| match &assignment.value {
            Origin::Derived(formula) => Some(formula.evaluator(budget)),
            Origin::Fixed(_) => None,
        };
        let evaluators = self.list.iter().map(evaluator).collect();
        Walk {
            list: &self.list,
            program,
            budget,
            evaluators,
            given: Given::default(),
            values: Vec::new(),
            visits: 0,
            line,
            each,
        }
        .next()
    }
}

struct Walk<'a> {
    list: &'a [Assignment],
    program: &'a Program,
    budget: &'a Budget,
    evaluators: Vec<Option<Evaluator>>,
    given: Given,
    values: Vec<Value>,
    visits: u64,
    line: usize,
    each: &'a mut dyn FnMut(&Given, &[Value]) -> Result<()>,
}

impl Walk<'_> {
    fn next(&mut self) -> Result<()> {
        let depth = self.values.len();
        self.visits += 1;
        if self.visits.is_multiple_of(256) {
            self.budget.poll()?;
        }
        let Some(assignment) = self.list.get(depth) else {
            return (self.each)(&self.given, &self.values);
        };
        let value = match (&assignment.value, &mut self.evaluators[depth]) {
            (Origin::Fixed(value), _) => value.clone(),
            (_, evaluator) => evaluator
                .as_mut()
                .map_or(Ok(Value::Int(0)), |evaluator| evaluator.eval(&self.values))?,
        };
        match value.as_list().filter(|_| assignment.is_sweep && depth != self.line) {
            Some(values) => {
                values.iter().try_for_each(|value| self.choose(assignment.setting, value))
            }
            None => self.choose(assignment.setting, value),
        }
    }

    fn choose(&mut self, setting: Setting, value: Value) -> Result<()> {
        let value = self.given.set(self.program, setting, value)?;
        self.values.push(value);
        self.next()?;
        self.values.pop();
        Ok(())
    }
}

/// `1,000,000` would be three numbers, and `board=010` one, though neither is likely to be meant so.
fn refuse_grouped_digits(name: &str, text: &str, ty: &Type) -> Result<()> {
    let plain = plain_text(text);
    let is_group = |rest: &str| {
        let digits = rest.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        digits.len() == 3 && padded_number(digits)
    };
    let mut pieces = plain.split(',').zip(plain.split(',').skip(1));
    let help = if plain.contains('"') {
        return Ok(());
    } else if pieces.any(|(a, b)| a.ends_with(|c: char| c.is_ascii_digit()) && is_group(b)) {
        "write a large number as 1000000, 1_000_000 or 10**6, and a list's items with no leading zeros"
    } else if matches!(ty, Type::List(_)) && padded_number(plain.trim()) {
        "put commas between the items of a list"
    } else {
        return Ok(());
    };
    Err(bad_input(format!("in `{name}={text}`, the digits may be one number or several"))
        .help(help))
}

/// A node's name; or else a sweep over several names, or over numbers such as `1..9`. Says which.
fn named_nodes(names: &Names, text: &str, budget: &Budget) -> Result<(Value, bool)> {
    if let Some(node) = names.find(text).or_else(|| names.find(text.trim().trim_matches('"'))) {
        return Ok((node, false));
    }
    let find = |name: &str| {
        budget.poll()?;
        names.find(name).ok_or_else(|| {
            let error = bad_input(format!("the graph has no node named `{name}`"));
            let near = closest(name, names.0.iter().flatten().map(String::as_str));
            near.into_iter()
                .fold(error, |error, near| error.help(format!("did you mean `{near}`?")))
        })
    };
    let formula = Formula::parse_as("<node=>", text, &[], &Sort::Int.list());
    let nodes: Result<_> = match formula.and_then(|it| it.evaluator(budget).eval(&[])) {
        Ok(Value::List(numbers)) => numbers.iter().map(|it| find(&it.to_string())).collect(),
        _ => text.split(',').map(|name| find(name.trim())).collect(),
    };
    Ok((List::from_values(nodes?).into(), true))
}
