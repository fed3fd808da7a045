//! Which families of closed forms are tried on a sweep, and with what.

use super::region::{Axis, Extent, Region};
use super::{Row, Target};
use crate::discovery::forms::{
    Column, Effort, Fit, PLAIN, Sequence, beatty_pairs, by_cases, by_splits, in_varying_base,
    search,
};
use crate::engine::{MoveGenerator, RuleMoves, Values};
use crate::game::{Budget, Goal, Pace, Result};
use crate::lang::{Formula, Given, List, Position, Setting, Sort, Value};
use crate::plan::Family;
use crate::schedule::Method;

/// The Grundy values of one heap alone are fitted on so many.
const HEAPS_FITTED: i64 = 240;
const HEAP_EFFORT: u64 = 2_000_000;

/// Measures of a list `@`, with their sizes as terms. `#` is any swept integer.
const MEASURES: [(usize, &str); 27] = [
    (1, "xor(@)"),
    (1, "sum(@)"),
    (1, "min(@)"),
    (1, "max(@)"),
    (2, "len(@)"),
    (2, "@[0]"),
    (2, "@[-1]"),
    (2, "xor(@[::2])"),
    (2, "xor(@[1::2])"),
    (3, "xor(@[::-2])"),
    (3, "xor(@[-2::-2])"),
    (3, "sum(@[::2])"),
    (3, "sum(@[1::2])"),
    (3, "@.count(0)"),
    (3, "@.count(1)"),
    (3, "@.count(min(@))"),
    (3, "@.count(max(@))"),
    (3, "sum(¤x¤ > 0 for ¤x¤ in @)"),
    (3, "sum(¤x¤ % 2 for ¤x¤ in @)"),
    (3, "sorted(@)[len(@) // 2]"),
    (4, "xor(¤x¤ % 3 for ¤x¤ in @)"),
    (4, "xor(¤x¤ % 4 for ¤x¤ in @)"),
    (4, "xor(¤x¤ % (# + 1) for ¤x¤ in @)"),
    (4, "sum(¤x¤ * ¤y¤ for ¤x¤, ¤y¤ in enumerate(@))"),
    (4, "xor(¤x¤ for ¤x¤, ¤y¤ in enumerate(@) if ¤y¤ % 2)"),
    (4, "xor(¤x¤ - ¤y¤ for ¤x¤, ¤y¤ in zip(@[::-2], @[-2::-2] + [0]))"),
    (4, "xor(¤x¤ - ¤y¤ - 1 for ¤x¤, ¤y¤ in zip(@[::-2], @[-2::-2] + [0]))"),
];

pub(super) fn fits(
    family: &mut Family,
    region: &Region,
    rows: &[Row],
    target: Target,
) -> Result<Vec<Fit>> {
    let (is_truth, targets) = (target == Target::Win, targets(rows, target));
    let columns = columns(family, region, rows)?;
    let mut fits =
        Vec::from_iter(search(&columns, &targets, is_truth, Effort::Full, &family.budget)?);
    let is_integer = |axis: &&Axis| *family.program.setting_sort(axis.setting) == Sort::Int;
    let variables = region.swept().filter(is_integer).count().min(columns.len());
    if fits.is_empty() && columns.len() > 1 {
        fits = by_cases(&columns, variables, &targets, is_truth, &family.budget)?;
    }
    fits.extend(of_sequence(&columns, &targets, is_truth));
    if let ([a, b], true) = (&columns[..], is_truth) {
        let lost = (0..rows.len()).filter(|&row| targets[row] == 0);
        let losses: Vec<_> = lost.map(|row| (a.values[row], b.values[row])).collect();
        fits.extend(beatty_pairs(&losses, [&a.text, &b.text]));
        let is_param =
            |it: &Column| family.program.params.iter().any(|param| param.name == it.text);
        let pairs = [(a, b), (b, a)].into_iter().filter(|(_, base)| is_param(base));
        fits.extend(pairs.filter_map(|(number, base)| in_varying_base(number, base, &targets)));
    }
    // A period's exceptions may be the first few of endlessly many.
    if fits.iter().all(|fit| {
        fit.size() > PLAIN || fit.summary.as_ref().is_some_and(|it| it.contains("exception"))
    }) {
        fits.extend(by_splits(&columns, variables, &targets, is_truth, &family.budget)?);
    }
    if columns.len() > 1 && matches!(target, Target::Win | Target::Grundy) {
        fits.extend(heap_by_heap(family, region, &rows[0], is_truth)?);
    }
    Ok(fits)
}

/// Only those that need no search, for one integer that counts up.
pub(super) fn sequences(
    family: &Family,
    region: &Region,
    rows: &[Row],
    target: Target,
) -> Result<Vec<Fit>> {
    Ok(of_sequence(&columns(family, region, rows)?, &targets(rows, target), target == Target::Win))
}

fn targets(rows: &[Row], target: Target) -> Vec<i64> {
    let of = |row: &Row| if target == Target::Win { (row.outcome > 0).into() } else { row.value };
    rows.iter().map(of).collect()
}

fn of_sequence(columns: &[Column], targets: &[i64], is_truth: bool) -> Vec<Fit> {
    match columns {
        [Column { text, values, .. }] if values.windows(2).all(|pair| pair[0] + 1 == pair[1]) => {
            let sequence = Sequence { first: values[0], values: targets, is_truth };
            sequence.fits().into_iter().map(|fit| fit.of(text)).collect()
        }
        _ => Vec::new(),
    }
}

/// Each swept integer, and each measure of each swept list.
fn columns(family: &Family, region: &Region, rows: &[Row]) -> Result<Vec<Column>> {
    let (axes, program) = (region.swept().collect::<Vec<_>>(), &family.program);
    let names: Vec<_> = axes
        .iter()
        .map(|axis| (axis.name.clone(), program.setting_sort(axis.setting).clone()))
        .collect();
    let ints = || names.iter().filter(|(_, ty)| *ty == Sort::Int).map(|(name, _)| name);
    let mut texts: Vec<_> = ints().map(|name| (1, name.clone())).collect();
    for (list, _) in names.iter().filter(|(_, ty)| *ty == Sort::Int.list()) {
        for (size, measure) in MEASURES.map(|(size, measure)| (size, measure.replace('@', list))) {
            match measure.contains('#') {
                true => texts.extend(ints().map(|int| (size, measure.replace('#', int)))),
                false => texts.push((size, measure)),
            }
        }
    }
    let values: Vec<Vec<_>> =
        rows.iter().map(|row| axes.iter().map(|axis| axis.value(row)).collect()).collect();
    let column = |(size, text): (usize, String)| {
        let formula = Formula::parse("<guess>", &text.replace('¤', "__"), &names).ok()?;
        let mut evaluator = formula.evaluator(&family.budget);
        let values = values.iter().map(|values| {
            evaluator.eval(values).ok()?.as_i64().filter(|n| n.unsigned_abs() < 1 << 62)
        });
        Some(Column { text, size, values: values.collect::<Option<_>>()? })
    };
    let columns = texts.into_iter().filter_map(column).collect();
    family.budget.poll().map(|()| columns)
}

/// The XOR of one function of each heap, which is fitted on the Grundy values of a heap alone.
fn heap_by_heap(
    family: &mut Family,
    region: &Region,
    first: &Row,
    is_truth: bool,
) -> Result<Vec<Fit>> {
    let axes: Vec<_> = region.swept().collect();
    let heaps = match axes[..] {
        [Axis { name, extent: Extent::Lists { .. }, .. }] => {
            ["", "[::2]", "[1::2]"].map(|slice| format!("{name}{slice}")).to_vec()
        }
        _ if axes.iter().all(|axis| matches!(axis.extent, Extent::Ints { .. })) => {
            vec![format!(
                "[{}]",
                axes.iter().map(|axis| axis.name.as_str()).collect::<Vec<_>>().join(", ")
            )]
        }
        _ => return Ok(Vec::new()),
    };
    let params = first.setup.params.iter().cloned().enumerate().collect();
    let (game, budget) = (family.game(&Given::of_params(params))?, family.budget.clone());
    let mut fits = Vec::new();
    // Where only alternate heaps count, either the first or the second does.
    for place in 0..heaps.len().min(2) {
        let generator =
            family.planner(game).generator().with_budget(budget.with_effort(HEAP_EFFORT));
        let mut engine = generator.engine(Method::Auto, Pace::Quick);
        let alone = |size| {
            let position = lone_heap(&axes, &first.position, place, size)?;
            Some(Values::<RuleMoves>::worth(&mut engine, &position, Goal::Grundy).ok()?.value)
        };
        let values: Vec<_> = (0..HEAPS_FITTED).map_while(alone).collect();
        for (fit, heaps) in functions(&values, &budget)?
            .iter()
            .flat_map(|fit| heaps.iter().map(move |it| (fit, it)))
        {
            let test = if is_truth { " != 0" } else { "" };
            let each = if fit.expression.contains(" if ") {
                format!("({})", fit.expression)
            } else {
                fit.expression.clone()
            };
            let expression = format!("xor({each} for ¤x¤ in {heaps}){test}");
            let summary = fit.summary.as_ref().map(|it| {
                format!("XOR over {heaps} of the Grundy value of one heap, for which {it}")
            });
            fits.push(Fit { summary, helpers: fit.helpers.clone(), ..Fit::new("xor", expression) });
        }
    }
    Ok(fits)
}

fn functions(values: &[i64], budget: &Budget) -> Result<Vec<Fit>> {
    let heaps =
        Column { text: "¤x¤".into(), size: 1, values: (0..values.len() as i64).collect() };
    // The plain XOR is among the measures.
    if values == heaps.values {
        return Ok(Vec::new());
    }
    let fits = Sequence { first: 0, values, is_truth: false }.fits();
    let fits: Vec<_> = fits.into_iter().map(|fit| fit.of(&heaps.text)).collect();
    Ok(if fits.is_empty() {
        Vec::from_iter(search(&[heaps], values, false, Effort::Full, budget)?)
    } else {
        fits
    })
}

/// A position whose swept heaps are empty, but for one.
fn lone_heap(axes: &[&Axis], like: &Position, place: usize, size: i64) -> Option<Position> {
    let mut position = like.clone();
    for (index, axis) in axes.iter().enumerate() {
        let Setting::Field(field) = axis.setting else { return None };
        let size_at = |at: usize| if at == place { size } else { 0 };
        position.fields[field] = match axis.extent {
            Extent::Lists { .. } => {
                List::from_ints((0..axis.longest()).rev().map(size_at).collect()).into()
            }
            _ => Value::Int(size_at(index)),
        };
    }
    Some(position)
}
