//! The built-in functions that only compute.

use super::{
    Meter, arithmetic, combinatorics, digits, fault, list, mutation, numbers, ordered, reduction,
    sequence, text, text_methods,
};
use crate::game::Result;
use crate::lang::ir::Builtin;
use crate::lang::value::{Items, Progression};
use crate::lang::{List, Value};

pub fn call(builtin: Builtin, args: &[Value], meter: &mut Meter) -> Result<Value> {
    match (builtin, args) {
        (Builtin::Reduce(reduce), [items, default @ ..]) => {
            reduction::reduce(reduce, list(items)?, default.first(), meter)
        }
        (Builtin::Abs, [n]) => arithmetic::abs(n, meter),
        (Builtin::Len, [of]) => sequence::length(of).map(Value::from),
        (Builtin::Sorted, [items, reverse]) => {
            let mut sorted = list(items)?.written_out(meter)?;
            mutation::sort(&mut sorted, reverse.is_true(), meter)?;
            Ok(sorted.into())
        }
        (Builtin::Reversed, [items]) => {
            sequence::slice(items, [None, None, Some(&Value::Int(-1))], meter)
        }
        (Builtin::Range, [start, stop, step]) => sequence::range(start, stop, step),
        (Builtin::Enumerate, [items, first]) => {
            combinatorics::zip(&[counting_from(first)?, items.clone()], meter)
        }
        (Builtin::Zip, lists) => combinatorics::zip(lists, meter),
        (Builtin::Transpose, [rows]) => {
            let mut lists = Vec::new();
            meter.grow(&mut lists, list(rows)?.len())?;
            lists.extend(list(rows)?.iter());
            combinatorics::zip(&lists, meter)
        }
        (Builtin::Product, [rows]) => combinatorics::product(list(rows)?, meter),
        (Builtin::Gcd, [a, b]) => numbers::gcd(a, b, meter),
        (Builtin::Lcm, [a, b]) => numbers::lcm(a, b, meter),
        (Builtin::DivMod, [a, b]) => numbers::divmod(a, b, meter),
        (Builtin::Comb, [n, k]) => numbers::comb(n, k, meter),
        (Builtin::PowMod, [base, exponent, modulus]) => {
            numbers::power(base, exponent, modulus, meter)
        }
        (Builtin::Isqrt, [n]) => arithmetic::isqrt(n, meter),
        (Builtin::Combinations, [items, size]) => {
            combinatorics::combinations(list(items)?, size, meter)
        }
        (Builtin::Permutations, [items, size @ ..]) => {
            combinatorics::permutations(list(items)?, size.first(), meter)
        }
        (Builtin::Numeral(numeral), [_, _, ..]) => digits::call(numeral, args, meter),
        (Builtin::Fraction(op), [_, ..]) => super::fractions::call(op, args, meter),
        (Builtin::Mex, [items]) => mex(list(items)?, meter),
        (Builtin::Popcount, [n]) => arithmetic::popcount(n, meter),
        (Builtin::BitLength, [n]) => arithmetic::bit_length(n),
        (Builtin::Unique, [items]) => unique(list(items)?, meter).map(Value::from),
        (Builtin::IntSet, [items]) => ordered::int_set(unique(list(items)?, meter)?, meter),
        (Builtin::Members, [set]) => ordered::members(list(set)?, meter).map(Value::from),
        (Builtin::Combine(op), [a, b]) => ordered::combine(op, list(a)?, list(b)?, meter),
        (Builtin::Lists, [values, lengths]) => combinatorics::lists(list(values)?, lengths, meter),
        (Builtin::Count, [within, item]) => {
            sequence::count(within, item, meter).map(|count| Value::Int(count as i64))
        }
        (Builtin::IndexOf, [within, item, model @ ..]) => {
            sequence::find(within, item, meter)?.map(Value::from).ok_or_else(|| {
                let within = text::shown_like(within, model.first());
                let only = Value::from(List::from_values(vec![item.clone()]));
                sequence::missing(&text::shown_like(&only, model.first()).shown_items()[0], &within)
            })
        }
        (Builtin::Rank, [sorted, item]) => {
            let (Ok(at) | Err(at)) = ordered::search(list(sorted)?, item, meter)?;
            Ok(Value::Int(at as i64))
        }
        (Builtin::Has, [sorted, item]) => {
            Ok(Value::Int(ordered::search(list(sorted)?, item, meter)?.is_ok().into()))
        }
        (Builtin::Slot, [keys, key, model @ ..]) => {
            Ok(Value::Int(ordered::slot(list(keys)?, key, model.first(), meter)? as i64))
        }
        (Builtin::Order, [items, reverse]) => {
            Ok(List::from_ints(ordered::order(list(items)?, reverse.is_true(), meter)?).into())
        }
        (Builtin::LastOfEach, [items]) => {
            Ok(List::from_ints(ordered::last_of_each(list(items)?, meter)?).into())
        }
        (Builtin::Present, [tag]) if tag.is_true() => Ok(Value::Int(1)),
        (Builtin::Present, _) => Err(fault("this is `None`, where a value is needed").help(
            "test it with `is None` first; a variable or a result may be `None` if it starts so",
        )),
        (Builtin::Chars, [of]) => text::chars(of, meter),
        (Builtin::Text(method), [of, args @ ..]) => text_methods::call(method, of, args, meter),
        (Builtin::Str, [value, model]) => text::str(value, model, meter),
        (Builtin::Format, parts) => text::format(parts, meter),
        (Builtin::Digits, [n, Value::Int(radix), Value::Int(width)]) => {
            text::digits(n, *radix as u32, *width as usize, meter)
        }
        (Builtin::ParseInt, [of, radix]) => text::to_integer(of, radix, meter),
        (Builtin::Ord, [of]) => text::ord(of),
        (Builtin::Chr, [code]) => text::chr(code),
        (Builtin::Join, [separator, parts]) => text::join(separator, parts, meter),
        _ => Err(fault(format!("the built-in {builtin:?} cannot be called in this way"))),
    }
}

/// The numbers that `enumerate` hands out: more than anyone can use.
pub fn counting_from(first: &Value) -> Result<Value> {
    Ok(Progression { start: sequence::range_end(first)?, step: 1, len: 1 << 64 }.into())
}

fn mex(items: &List, meter: &mut Meter) -> Result<Value> {
    if let Items::Range(range) = items.items() {
        let least_missing = match range.position(0) {
            None => 0,
            Some(_) if range.step.abs() == 1 => range.start.max(range.last()) + 1,
            Some(_) => 1,
        };
        return Ok(least_missing.into());
    }
    let mut seen = Vec::new();
    meter.grow(&mut seen, items.len())?;
    seen.resize(items.len(), false);
    for n in items.iter().filter_map(|item| usize::try_from(item.as_i64()?).ok()) {
        if let Some(seen) = seen.get_mut(n) {
            *seen = true;
        }
    }
    Ok(Value::Int(seen.iter().take_while(|&&seen| seen).count() as i64))
}

fn unique(items: &List, meter: &mut Meter) -> Result<Items> {
    let mut sorted = items.written_out(meter)?;
    mutation::sort(&mut sorted, false, meter)?;
    match &mut sorted {
        Items::Ints(ints) => ints.dedup(),
        other => other.boxed(meter)?.dedup(),
    }
    Ok(sorted)
}
