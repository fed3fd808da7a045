//! Derives from the rules what the moves from any large heap are.

use super::affine::{Flow, Form, Run, Stop, Symbol, Walker};
use super::values::{HeapMoves, Part, Split};
use crate::lang::ir::{EndResult, MoveRule};
use crate::lang::{Machine, Program};
use crate::methods::Obstacle;

/// The parts that a move leaves, for each value in a span of its argument, if it has one.
type Family = (Vec<Form>, Option<(Form, Form)>);

pub(super) fn find(program: &Program, machine: &mut Machine) -> Result<HeapMoves, Obstacle> {
    const INTRICATE: Obstacle = "a rule is not linear in the heap and one argument";
    const IRREGULAR: Obstacle =
        "a move does more than take a fixed number and split the rest in two";
    let (mut moves, mut splits) = (HeapMoves::default(), [Vec::new(), Vec::new()]);
    for parity in [0, 1] {
        let heap = Form { constant: parity as i64, halves: 2, along: 0 };
        let (locals, parts, span, least_half, steps, depth) = Default::default();
        let mut walker =
            Walker { program, machine, heap, locals, parts, span, least_half, steps, depth };
        for (parts, span) in families(&mut walker).map_err(|_| INTRICATE)? {
            match span {
                Some(span) => {
                    splits[parity].push(split(&mut walker, &parts, span).map_err(|_| IRREGULAR)?)
                }
                None => {
                    let part = |form: &Form| Part { halves: form.halves, offset: form.constant };
                    let mut parts: Vec<_> = parts.iter().map(part).collect();
                    parts.sort_unstable();
                    moves.others[parity].push(parts);
                }
            }
        }
        moves.others[parity].sort_unstable();
        moves.others[parity].dedup();
        let mut merged = Vec::<Split>::new();
        splits[parity].sort_unstable();
        for split in splits[parity].drain(..) {
            // Beyond this, any two of the spans overlap.
            let room = split.taken + split.least + split.gap + merged.last().map_or(0, |it| it.gap);
            walker.least_half = walker.least_half.max(room as i64);
            match merged.last_mut().filter(|last| last.taken == split.taken) {
                Some(last) => last.gap = last.gap.min(split.gap),
                None => merged.push(split),
            }
        }
        absorb(&mut merged, &mut moves.others[parity], heap, &mut walker.least_half);
        splits[parity] = merged;
        moves.regular_from = moves.regular_from.max(2 * walker.least_half as usize + 1);
    }
    // The difference between two parts has the parity of their sum, so one gap serves both.
    let [even, odd] = splits;
    let join = |(even, odd): (&Split, &Split)| {
        let is_same = Split { gap: odd.gap, ..*even } == *odd && even.gap.abs_diff(odd.gap) == 1;
        is_same.then_some(*even.min(odd))
    };
    let joined: Option<_> = even.iter().zip(&odd).map(join).collect();
    moves.splits =
        joined.filter(|_| even.len() == odd.len()).ok_or("odd and even heaps split differently")?;
    Ok(moves)
}

/// Lets each split take in the single moves near its middle, which cutting a span leaves behind.
fn absorb(splits: &mut [Split], others: &mut Vec<Vec<Part>>, heap: Form, least_half: &mut i64) {
    let halving = |parts: &[Part]| match *parts {
        [Part { halves: 1, offset: low }, Part { halves: 1, offset: high }] => Some((low, high)),
        _ => None,
    };
    others.sort_by_key(|parts| halving(parts));
    others.retain(|parts| {
        let Some((low, high)) = halving(parts) else { return true };
        let (taken, gap) = ((heap.constant - low - high) as usize, (high - low) as usize);
        let split = splits.iter_mut().find(|split| split.taken == taken && split.gap <= gap + 2);
        let Some(split) = split else { return true };
        split.gap = split.gap.min(gap);
        *least_half = (*least_half).max(split.least as i64 - low);
        false
    });
}

fn families(walker: &mut Walker) -> Run<Vec<Family>> {
    let (program, mut found) = (walker.program, Vec::new());
    let blank = |count| vec![Symbol::Unset; count];
    for end in &program.ends {
        walker.locals = blank(end.condition.locals);
        if !matches!(end.result, EndResult::Lose) || walker.test(&end.condition.expr)? {
            return Err(Stop::Unfit);
        }
    }
    for rule in &program.moves {
        walker.locals = blank(rule.body.locals);
        arguments(walker, rule, 0, &mut found)?;
    }
    Ok(found)
}

/// Goes through the values of a rule's arguments from `index` on.
fn arguments(
    walker: &mut Walker,
    rule: &MoveRule,
    index: usize,
    found: &mut Vec<Family>,
) -> Run<()> {
    let Some((_, range)) = rule.args.get(index) else { return play(walker, rule, found) };
    let mut pieces = vec![walker.value(range)?];
    while let Some(piece) = pieces.pop() {
        if let Some(items) = walker.items(&piece)? {
            for item in items.iter() {
                walker.locals[index] = item.clone();
                arguments(walker, rule, index + 1, found)?;
            }
            continue;
        }
        let (Symbol::Through(first, last), None) = (piece, walker.span) else {
            return Err(Stop::Unfit);
        };
        let before = found.len();
        walker.span = Some((first, last));
        walker.locals[index] = Symbol::Int(Form { along: 1, ..Form::default() });
        let played = arguments(walker, rule, index + 1, found);
        walker.span = None;
        let Err(Stop::Cut(cut)) = played else {
            played?;
            continue;
        };
        found.truncate(before);
        pieces.extend([Symbol::Through(cut, last), Symbol::Through(first, cut.shifted(-1)?)]);
    }
    Ok(())
}

fn play(walker: &mut Walker, rule: &MoveRule, found: &mut Vec<Family>) -> Run<()> {
    if !rule.guard.as_ref().map_or(Ok(true), |guard| walker.test(guard))? {
        return Ok(());
    }
    let (heap, locals) = (walker.heap, walker.locals.clone());
    let flow = walker.run(&rule.body.stmts);
    let (left, parts) =
        (std::mem::replace(&mut walker.heap, heap), std::mem::take(&mut walker.parts));
    walker.locals = locals;
    if !matches!(flow?, Flow::Skip) {
        let parts = if rule.has_part { parts } else { vec![left] };
        for &part in &parts {
            if !walker.is_natural(part)? || walker.at_most(heap, part)? {
                return Err(Stop::Unfit);
            }
        }
        let is_moving = parts.iter().any(|part| part.along != 0);
        found.push((parts, walker.span.filter(|_| is_moving)));
    }
    Ok(())
}

/// The split that two parts make as the argument runs through its span.
fn split(walker: &mut Walker, parts: &[Form], (first, last): (Form, Form)) -> Run<Split> {
    let &[a, b] = parts else { return Err(Stop::Unfit) };
    let (rising, falling) = if a.along > 0 { (a, b) } else { (b, a) };
    let rest = rising.plus(1, falling)?;
    let taken = walker.heap.plus(-1, rest)?.as_known()?;
    // How far the span stops short of each extreme, and of the middle.
    let (low, high) = (rising.at(first)?, falling.at(last)?);
    let gaps = [falling.at(first)?.plus(-1, low)?, rising.at(last)?.plus(-1, high)?];
    let short_of_middle =
        |beyond: Form| beyond.as_known().map(|by| if by > 0 { by % 2 } else { -by });
    let (least, gap) = match (low.as_known(), high.as_known()) {
        (Ok(low), Ok(high)) => (low.min(high), rest.constant.rem_euclid(2)),
        (Ok(low), _) => (low, short_of_middle(gaps[1])?),
        (_, high) => (high?, short_of_middle(gaps[0])?),
    };
    if rising.along != 1 || taken < 0 {
        return Err(Stop::Unfit);
    }
    // What lies past the middle must mirror a part of what lies before it.
    walker.least_half = walker.least_half.max(taken + low.constant.abs() + high.constant.abs() + 1);
    Ok(Split { taken: taken as usize, least: least as usize, gap: gap as usize })
}
