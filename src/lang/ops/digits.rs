//! Digits in a numeration system, and automata that read them.

use std::cell::RefCell;
use std::rc::Rc;

use super::arithmetic::big;
use super::{Meter, Tally, fault, list, misfit, text};
use crate::automata::{Numeration, Table};
use crate::game::{Budget, Result};
use crate::lang::ir::Numeral;
use crate::lang::{List, Value};

thread_local! {
    /// Rules name one system over and over, and its terms take far longer than a number's digits.
    static LATEST: RefCell<Option<(Value, Rc<Numeration>)>> = const { RefCell::new(None) };
}

/// The system that a base or a text names.
pub fn system(name: &Value, budget: &Budget) -> Result<Rc<Numeration>> {
    LATEST.with_borrow_mut(|latest| {
        if let Some((_, system)) = latest.as_ref().filter(|(known, _)| known == name) {
            return Ok(system.clone());
        }
        let text = text::decode(name, &mut Meter::new(budget, Tally::default()))?;
        let system = Rc::new(Numeration::parse(&text)?);
        *latest = Some((name.clone(), system.clone()));
        Ok(system)
    })
}

fn digits_in(n: &Value, system: &Numeration, meter: &mut Meter) -> Result<Vec<i64>> {
    let digits = match n {
        &Value::Int(word @ 0..) => system.digits_of_word(word as u64),
        _ => system.digits(big(n)?.as_ref())?,
    };
    meter.charge(digits.len()).map(|()| digits)
}

pub(super) fn call(numeral: Numeral, args: &[Value], meter: &mut Meter) -> Result<Value> {
    let (first, name) = (&args[0], &args[1]);
    match numeral {
        Numeral::Digits => digits(first, name, meter),
        Numeral::Value => from_digits(first, name, meter),
        Numeral::LowestTerm => lowest_term(first, name, meter),
        Numeral::Automaton => automaton(first, name, &args[2..], meter),
    }
}

fn digits(n: &Value, name: &Value, meter: &mut Meter) -> Result<Value> {
    Ok(List::from_ints(digits_in(n, &*system(name, meter.budget)?, meter)?).into())
}

fn words(digits: &Value, meter: &mut Meter) -> Result<Vec<i64>> {
    let (digits, mut words) = (list(digits)?, Vec::new());
    meter.grow(&mut words, digits.len())?;
    for digit in digits.iter() {
        words.push(digit.as_i64().ok_or_else(|| misfit("a digit", &digit))?);
    }
    meter.charge(words.len()).map(|()| words)
}

fn from_digits(digits: &Value, name: &Value, meter: &mut Meter) -> Result<Value> {
    system(name, meter.budget)?.value(&words(digits, meter)?).map(Value::from)
}

fn lowest_term(n: &Value, name: &Value, meter: &mut Meter) -> Result<Value> {
    let system = system(name, meter.budget)?;
    let mut digits = digits_in(n, &system, meter)?;
    let Some(last) = digits.iter().rposition(|&digit| digit != 0) else { return Ok(Value::Int(0)) };
    digits[last] = 1;
    system.value(&digits[last..]).map(Value::from)
}

/// One state of an automaton: its output, and its dict's keys and values.
struct State(i64, List, List);

impl State {
    /// A state is a tuple of an integer and a dict, each padded to the same depth.
    fn of(states: &List, number: i64) -> Result<Self> {
        let at = usize::try_from(number).ok().filter(|&at| at < states.len());
        let at = at.ok_or_else(|| fault(format!("the automaton has no state {number}")))?;
        let state = states.get(at);
        let (mut output, steps) = (list(&state)?.get(0), list(&state)?.get(1));
        while let Some(inner) = output.as_list() {
            output = inner.get(0);
        }
        let (keys, mut targets) = (list(&steps)?.get(0), list(&steps)?.get(1));
        let first = list(&targets)?.iter().next();
        if let Some(padded @ Value::List(_)) = first {
            targets = padded;
        }
        let output = output.as_i64().ok_or_else(|| misfit("an output of 64 bits", &output))?;
        Ok(Self(output, list(&keys)?.clone(), list(&targets)?.clone()))
    }

    /// Where the step at this place in the dict leads, if its key is for so many numbers.
    fn step(&self, at: usize, count: usize) -> Result<(Value, i64)> {
        let (key, target) = (self.1.get(at), self.2.get(at));
        if key.as_list().map_or(1, List::len) != count {
            return Err(fault(format!("the key {} needs a digit for each number", key.brief())));
        }
        Ok((key, target.as_i64().ok_or_else(|| misfit("a state", &target))?))
    }
}

fn automaton(states: &Value, name: &Value, numbers: &[Value], meter: &mut Meter) -> Result<Value> {
    let (states, system) = (list(states)?, system(name, meter.budget)?);
    let words = numbers.iter().map(|n| digits_in(n, &system, meter));
    let words = words.collect::<Result<Vec<_>>>()?;
    let len = words.iter().map(Vec::len).max().unwrap_or(0).next_multiple_of(system.period());
    let (mut state, mut digits) = (State::of(states, 0)?, Vec::new());
    'places: for place in (1..=len).rev() {
        digits.clear();
        digits.extend(words.iter().map(|it| it.len().checked_sub(place).map_or(0, |at| it[at])));
        for at in 0..state.1.len() {
            meter.tick()?;
            let (key, target) = state.step(at, digits.len())?;
            let is_it = match &key {
                Value::List(key) => key.iter().eq(digits.iter().map(|&it| Value::Int(it))),
                _ => key == Value::Int(digits[0]),
            };
            if is_it {
                state = State::of(states, target)?;
                continue 'places;
            }
        }
        return Ok(Value::Int(0));
    }
    Ok(state.0.into())
}

/// The whole of an automaton that reads so many numbers. Fails if any run of it could.
pub fn table(states: &Value, count: usize, budget: &Budget) -> Result<Table> {
    let (states, meter) = (list(states)?, &mut Meter::new(budget, Tally::default()));
    let mut table = Table::default();
    for number in 0..states.len().max(1) {
        let (state, mut steps) = (State::of(states, number as i64)?, Vec::new());
        for at in 0..state.1.len() {
            let (key, target) = state.step(at, count)?;
            State::of(states, target)?;
            let key =
                if key.as_list().is_some() { key } else { List::from_values(vec![key]).into() };
            steps.push((words(&key, meter)?, target as usize));
        }
        table.0.push((state.0, steps));
    }
    Ok(table)
}
