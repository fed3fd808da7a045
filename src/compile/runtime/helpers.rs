//! Operations that native code calls out for. One that gives a list gives null when it cannot;
//! others set `failed`.

use std::cmp::Ordering;

use super::{Context, FUEL, Handle, Owned};
use crate::compile::layout::{FieldLayout, Slot, item_slots};
use crate::compile::shape::{Interval, Shape};
use crate::lang::ir::{Builtin, Span};
use crate::lang::{Value, ops};

/// Recursion that would leave less stack than this goes to the interpreter, which can grow it.
const STACK_RESERVE: usize = 256 << 10;

/// What a helper that takes arguments of any type needs to know about one call.
pub(crate) struct CallSite {
    pub purpose: Purpose,
    /// How many lists deep each argument is, and the result.
    pub depths: Vec<usize>,
    pub result_depth: usize,
}

pub(crate) enum Purpose {
    Builtin(Builtin),
    /// `str`, with its argument's sort.
    Str(Value),
    Claim(usize),
    Cache,
    Contest(super::contest::Request),
}

impl CallSite {
    fn values(&self, args: Handle) -> Vec<Value> {
        args.items()
            .iter()
            .zip(&self.depths)
            // SAFETY: the translator gave each word its depth.
            .map(|(&word, &depth)| unsafe { Handle::export(word, depth) })
            .collect()
    }
}

impl Context {
    #[inline]
    pub(super) fn list(&mut self, len: usize) -> Option<Owned> {
        let list = self.arena.list(len, &self.budget)?;
        self.registers.fuel -= len as i64;
        Some(list)
    }

    /// A list of the items of these runs.
    #[inline]
    pub(super) fn joined(&mut self, runs: &[&[i64]]) -> Option<Owned> {
        let mut list = self.arena.joined(runs, &self.budget)?;
        self.registers.fuel -= list.items().len() as i64;
        Some(list)
    }

    pub(in crate::compile) fn or_fail(&mut self, result: Option<i64>) -> i64 {
        self.registers.failed |= i64::from(result.is_none());
        result.unwrap_or(0)
    }
}

/// Marks the lists in a list, once something else holds them too.
fn share_items(list: Handle, depth: usize) -> Option<Handle> {
    if depth > 1 {
        // SAFETY: the depth says that the items are lists.
        list.items().iter().for_each(|&item| unsafe { Handle::from_word(item) }.share());
    }
    Some(list)
}

fn order(a: i64, b: i64, depth: usize) -> Ordering {
    if depth == 0 {
        return a.cmp(&b);
    }
    // SAFETY: the depth says that both are lists.
    let (a, b) = unsafe { (Handle::from_word(a), Handle::from_word(b)) };
    if depth == 1 {
        return a.items().cmp(b.items());
    }
    let mut pairs = a.items().iter().zip(b.items()).map(|(&x, &y)| order(x, y, depth - 1));
    pairs.find(|order| order.is_ne()).unwrap_or(a.items().len().cmp(&b.items().len()))
}

/// Called when the fuel runs out in the loop at `start..end`. Gives 0 if the call must stop.
pub(crate) extern "C" fn refuel(context: &mut Context, start: i64, end: i64) -> i64 {
    let burnt = (FUEL - std::mem::replace(&mut context.registers.fuel, FUEL)) as u64;
    context.registers.spent += burnt;
    context.spent_in_call += burnt;
    context.burnt += burnt;
    context.error = context.budget.charge(burnt / 4).err();
    // The first tank may have been partly burnt by earlier moves.
    let limit = context.budget.steps().saturating_add(FUEL as u64);
    if context.registers.spent > limit {
        context.runaway = Some(Span { start: start as u32, end: end as u32 });
    }
    // Loops over a move's arguments outlive `spent`; the interpreter counts those exactly.
    let carry_on = context.spent_in_call / 4 <= limit;
    i64::from(carry_on && context.error.is_none() && context.runaway.is_none())
}

pub(crate) extern "C" fn has_stack(_: &mut Context) -> i64 {
    i64::from(stacker::remaining_stack().is_some_and(|left| left > STACK_RESERVE))
}

pub(crate) extern "C" fn new_list(context: &mut Context, len: usize) -> Option<Handle> {
    context.list(len).map(Owned::finish)
}

pub(crate) extern "C" fn progression(
    context: &mut Context,
    start: i64,
    step: i64,
    len: usize,
) -> Option<Handle> {
    let mut list = context.list(len)?;
    for (index, item) in list.items().iter_mut().enumerate() {
        *item = start.wrapping_add(step.wrapping_mul(index as i64));
    }
    Some(list.finish())
}

pub(crate) extern "C" fn copy(
    context: &mut Context,
    source: Handle,
    depth: usize,
) -> Option<Handle> {
    share_items(context.joined(&[source.items()])?.finish(), depth)
}

pub(crate) extern "C" fn repeat(
    context: &mut Context,
    source: Handle,
    times: usize,
    depth: usize,
) -> Option<Handle> {
    let mut list = context.list(source.items().len().checked_mul(times)?)?;
    match source.items() {
        [] => {}
        [only] => list.items().fill(*only),
        items => list.items().chunks_mut(items.len()).for_each(|run| run.copy_from_slice(items)),
    }
    share_items(list.finish(), depth)
}

pub(crate) extern "C" fn concatenate(
    context: &mut Context,
    a: Handle,
    b: Handle,
    depth: usize,
) -> Option<Handle> {
    share_items(context.joined(&[a.items(), b.items()])?.finish(), depth)
}

pub(crate) extern "C" fn slice(
    context: &mut Context,
    source: Handle,
    start: i64,
    step: i64,
    len: usize,
    depth: usize,
) -> Option<Handle> {
    let list = match step {
        _ if len == 0 => context.list(0)?,
        1 => context.joined(&[&source.items()[start as usize..][..len]])?,
        -1 => {
            let mut list = context.joined(&[&source.items()[start as usize + 1 - len..][..len]])?;
            list.items().reverse();
            list
        }
        _ => {
            let mut list = context.list(len)?;
            for (index, item) in list.items().iter_mut().enumerate() {
                *item = source.items()[(start + step * index as i64) as usize];
            }
            list
        }
    };
    share_items(list.finish(), depth)
}

/// Makes room in an owned list for one more item.
pub(crate) extern "C" fn grow(context: &mut Context, mut list: Owned) -> Option<Handle> {
    let len = list.items().len();
    context.arena.resize(&mut list, len + 1, &context.budget)?;
    context.arena.resize(&mut list, len, &context.budget)?;
    Some(list.finish())
}

/// Replaces `start..stop` of an owned list with the items of another.
pub(crate) extern "C" fn splice(
    context: &mut Context,
    mut list: Owned,
    start: usize,
    stop: usize,
    mut source: Handle,
    depth: usize,
) -> Option<Handle> {
    if source.word() == list.word() {
        source = copy(context, source, depth)?;
    }
    let (old, added) = (list.items().len(), source.items().len());
    let new = old - (stop - start) + added;
    context.registers.fuel -= (added + (old - stop) / 16) as i64;
    context.arena.resize(&mut list, old.max(new), &context.budget)?;
    list.items().copy_within(stop..old, start + added);
    list.items()[start..start + added].copy_from_slice(source.items());
    context.arena.resize(&mut list, new, &context.budget)?;
    share_items(source, depth).and(Some(list.finish()))
}

/// Sorts an owned list, and drops repeats if `unique` is not 0.
pub(crate) extern "C" fn sort(
    context: &mut Context,
    mut list: Owned,
    unique: i64,
    depth: usize,
) -> Option<Handle> {
    let items = list.items();
    context.registers.fuel -= items.len() as i64;
    match depth {
        1 => items.sort_unstable(),
        _ => items.sort_unstable_by(|&a, &b| order(a, b, depth - 1)),
    }
    if unique != 0 && !items.is_empty() {
        let mut kept = 1;
        for index in 1..items.len() {
            if order(items[kept - 1], items[index], depth - 1).is_ne() {
                items[kept] = items[index];
                kept += 1;
            }
        }
        context.arena.resize(&mut list, kept, &context.budget)?;
    }
    Some(list.finish())
}

/// -1, 0 or 1.
pub(crate) extern "C" fn compare(context: &mut Context, a: Handle, b: Handle, depth: usize) -> i64 {
    context.registers.fuel -= (a.items().len().min(b.items().len()) / 16) as i64;
    order(a.word(), b.word(), depth) as i64
}

/// How many items of a sorted list are less than `item`, which is `depth` lists deep.
pub(crate) extern "C" fn rank(_: &mut Context, sorted: Handle, item: i64, depth: usize) -> i64 {
    match depth {
        0 => sorted.items().partition_point(|&other| other < item) as i64,
        _ => sorted.items().partition_point(|&other| order(other, item, depth).is_lt()) as i64,
    }
}

/// The places of a mask's one bits.
pub(crate) extern "C" fn bits(context: &mut Context, mut mask: i64) -> Option<Handle> {
    let mut list = context.list(mask.count_ones() as usize)?;
    for item in list.items() {
        *item = mask.trailing_zeros().into();
        mask &= mask.wrapping_sub(1);
    }
    Some(list.finish())
}

pub(crate) extern "C" fn mex(context: &mut Context, list: Handle) -> i64 {
    let found = context.list(list.items().len() + 1).and_then(|mut seen| {
        for &item in list.items() {
            if let Some(flag) = seen.items().get_mut(item as usize) {
                *flag = 1;
            }
        }
        seen.items().iter().position(|&flag| flag == 0)
    });
    context.or_fail(found.map(|mex| mex as i64))
}

pub(crate) extern "C" fn gcd(context: &mut Context, a: i64, b: i64) -> i64 {
    context.or_fail(num_integer::gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().ok())
}

pub(crate) extern "C" fn isqrt(context: &mut Context, n: i64) -> i64 {
    context.or_fail(n.checked_isqrt())
}

pub(crate) extern "C" fn power(context: &mut Context, base: i64, exponent: i64) -> i64 {
    context.or_fail(exponent.try_into().ok().and_then(|exponent| base.checked_pow(exponent)))
}

/// Does what the site says with these arguments. For a cache, gives whether there was an entry,
/// and leaves it in the `value` register.
pub(crate) extern "C" fn apply(context: &mut Context, site: &CallSite, args: Handle) -> i64 {
    if let Some(word) = super::text::shortcut(context, site, args.items()) {
        return word;
    }
    let values = match &site.purpose {
        Purpose::Contest(request) => request.values(context, args, &site.depths),
        _ => site.values(args),
    };
    if !matches!(site.purpose, Purpose::Cache) {
        // SAFETY: the list of arguments is made for this call, and only a cache reads it again.
        unsafe { context.arena.release(args) };
    }
    let result = match site.purpose {
        Purpose::Str(ref model) => {
            let args = [values.into_iter().next().unwrap_or_default(), model.clone()];
            let text = ops::builtin(Builtin::Str, &args, &context.budget).ok();
            text.and_then(|text| context.import(&text))
        }
        Purpose::Builtin(builtin) => {
            ops::builtin(builtin, &values, &context.budget).ok().and_then(|value| {
                context.registers.fuel -=
                    value.as_list().map_or(0, |list| list.len().min(1 << 30) as i64);
                context.import(&value)
            })
        }
        Purpose::Contest(ref request) => request.serve(context, values),
        Purpose::Claim(index) => {
            context.claims.push((index, values));
            Some(0)
        }
        Purpose::Cache => match context.cache.get(&(std::ptr::from_ref(site).addr(), values)) {
            Some(value) => context.arena.import(value, false, &context.budget).map(|word| {
                context.registers.value = word;
                1
            }),
            None => Some(0),
        },
    };
    context.or_fail(result)
}

pub(crate) extern "C" fn remember(
    context: &mut Context,
    site: &CallSite,
    args: Handle,
    result: i64,
) -> i64 {
    let cache = &mut context.cache;
    let growth = if cache.len() == cache.capacity() { 2 * cache.allocation_size() } else { 0 };
    let admitted = context.budget.admit(growth as u64).ok().map(|()| {
        let key = (std::ptr::from_ref(site).addr(), site.values(args));
        // SAFETY: the translator gave the result its depth.
        cache.insert(key, unsafe { Handle::export(result, site.result_depth) });
        0
    });
    context.or_fail(admitted)
}

/// A list field of the key at `key`, shared since every move starts from it.
pub(crate) extern "C" fn unpack(
    context: &mut Context,
    field: &FieldLayout,
    key: *const u64,
    words: usize,
) -> Option<Handle> {
    fn read(
        context: &mut Context,
        field: &FieldLayout,
        (shape, slots): (&Shape, &[Slot]),
        key: &[u64],
    ) -> Option<i64> {
        let (length, item) = match shape {
            Shape::Never => return None,
            Shape::Int(range) => return slots[0].read(key, *range).try_into().ok(),
            Shape::List(length, item) => (slots[0].read(key, *length) as usize, item),
        };
        let mut list = context.list(length)?;
        match **item {
            Shape::Int(range) if range.within(Interval::WORD) => {
                field.read_run(range, &slots[1..], key, list.items());
            }
            _ => {
                for (word, slots) in list.items().iter_mut().zip(item_slots(item, slots)) {
                    *word = read(context, field, (item, slots), key)?;
                }
            }
        }
        let list = list.finish();
        list.share();
        Some(list.word())
    }
    // SAFETY: the key is `words` long, and this field is a list.
    unsafe {
        let key = std::slice::from_raw_parts(key, words);
        read(context, field, (&field.shape, &field.slots), key).map(|word| Handle::from_word(word))
    }
}

/// Adds a list field to the key at `key`. Gives whether it fits.
pub(crate) extern "C" fn pack(
    _: &mut Context,
    field: &FieldLayout,
    list: i64,
    key: *mut u64,
    words: usize,
) -> i64 {
    fn write(
        field: &FieldLayout,
        shape: &Shape,
        slots: &[Slot],
        word: i64,
        key: &mut [u64],
    ) -> bool {
        let Shape::List(length, item) = shape else { return false };
        // SAFETY: the word has the field's type.
        let list = unsafe { Handle::from_word(word) };
        slots[0].write(key, *length, list.items().len() as i128)
            && match **item {
                Shape::Int(range) => field.write_run(range, &slots[1..], list.items(), key),
                _ => (list.items().iter().zip(item_slots(item, slots)))
                    .all(|(&word, slots)| write(field, item, slots, word, key)),
            }
    }
    // SAFETY: the key is `words` long, and nothing else refers to it during the call.
    let key = unsafe { std::slice::from_raw_parts_mut(key, words) };
    write(field, &field.shape, &field.slots, list, key).into()
}
