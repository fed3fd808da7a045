//! Values of the rule language, as a table's header holds them.

use crate::game::Budget;
use crate::lang::{Formula, List, Type, Value};
use crate::table::Piece;

/// A longer range is kept as its text, since it may have 10^18 items.
const LONGEST_RANGE: usize = 1 << 20;

pub(crate) fn split(value: &Value) -> Vec<Piece> {
    let is_held = |list: &&List| {
        list.len() <= LONGEST_RANGE || list.as_ints().is_some() || list.get(0).as_list().is_some()
    };
    let Some(list) = value.as_list().filter(is_held) else {
        return vec![Piece::Text(value.source())];
    };
    match list.iter().map(|item| item.as_i64()).collect() {
        Some(ints) => vec![Piece::Ints(ints)],
        None => {
            let items = list.iter().flat_map(|item| split(&item));
            [Piece::List(list.len())].into_iter().chain(items).collect()
        }
    }
}

/// `None` unless the pieces make one value of this type.
pub(super) fn join(mut pieces: &[Piece], ty: &Type, budget: &Budget) -> Option<Value> {
    take(&mut pieces, ty, budget).filter(|_| pieces.is_empty())
}

fn take(pieces: &mut &[Piece], ty: &Type, budget: &Budget) -> Option<Value> {
    match (pieces.split_off_first()?, ty) {
        (Piece::Text(text), _) => {
            let formula = Formula::parse("<table>", text, &[]).ok().filter(|it| it.fits(ty))?;
            formula.evaluator(budget).eval(&[]).ok()
        }
        (Piece::Ints(ints), Type::List(item)) if ints.is_empty() || **item == Type::Int => {
            Some(List::from_ints(ints.clone()).into())
        }
        (&Piece::List(len), Type::List(item)) if len <= pieces.len() => {
            let items = (0..len).map(|_| take(pieces, item, budget));
            Some(List::from_values(items.collect::<Option<_>>()?).into())
        }
        _ => None,
    }
}
