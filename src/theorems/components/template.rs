//! The rules of one kind of component, and where a whole position keeps its fields.

use std::sync::Arc;

use crate::lang::build;
use crate::lang::ir::{Expr, ExprKind, Field, Global, Program, Span, Thunk, Type, Variable};
use crate::lang::{Move, Sort, Value};

/// Why a position does not come apart, worded to follow "since".
pub(super) type Reason = String;

pub(super) struct Template {
    pub program: Arc<Program>,
    pub fields: Vec<Source>,
    /// What a component reads and never changes. These are its params, after the game's own.
    pub context: Vec<Source>,
    /// If each item of a list is such a component, how each rule picks its item.
    pub selectors: Option<Vec<Selector>>,
}

/// An expression on the whole position.
#[derive(Clone)]
pub(super) struct Source {
    pub thunk: Thunk,
    /// It gives a list, with an entry for each component.
    pub is_per_item: bool,
}

/// The argument by which a move picks an item.
pub(super) struct Selector {
    pub slot: usize,
    pub naming: Naming,
    /// Its range, unless that is sure to pick every item.
    pub doubtful_range: Option<Thunk>,
    /// It goes from the first item to the last.
    pub ascends: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    /// The item's place, counted from this.
    Index(i64),
    /// That and the item, as `enumerate` gives them.
    Pair(i64),
    Item,
}

impl Source {
    pub fn new(expr: Expr, is_per_item: bool) -> Self {
        Self { thunk: Thunk { expr, locals: 0 }, is_per_item }
    }
}

impl Template {
    /// A move in the component at this place, as the user's rules name it.
    pub fn whole_move(&self, mut label: Move, place: usize, item: &Value) -> Move {
        let rules = self.program.moves.iter().zip(self.selectors.iter().flatten());
        let mut rules =
            rules.filter(|(it, _)| *it.name == *label.name && it.args.len() == label.args.len());
        if let Some((_, &Selector { slot, naming, .. })) = rules.next() {
            let index = |first: i64| Value::Int(first + place as i64);
            match naming {
                Naming::Index(first) => label.args[slot] = index(first),
                Naming::Pair(first) => {
                    let pair = vec![index(first), item.clone()];
                    label.args[slot] = crate::lang::List::from_values(pair).into();
                }
                Naming::Item => {}
            }
        }
        label
    }
}

/// The rules without their fields, moves and ends, and without all that speaks of whole positions.
pub(super) fn bare(whole: &Program) -> Program {
    Program {
        sources: whole.sources.clone(),
        params: whole.params.clone(),
        function_params: whole.function_params.clone(),
        consts: whole.consts.clone(),
        functions: whole.functions.clone(),
        kind: whole.kind,
        impartial: !whole.has_player,
        has_player: whole.has_player,
        prefer: whole.prefer,
        ..Program::default()
    }
}

/// Adds a param, and gives what reads it.
pub(super) fn add_param(program: &mut Program, name: &str, ty: &Type, span: Span) -> ExprKind {
    let value = Thunk { expr: build::blank(ty.clone(), span), locals: 0 };
    program.params.push(Global { name: name.into(), sort: plain_sort(ty), value });
    ExprKind::Param(program.params.len() - 1)
}

pub(super) fn field_expr(program: &Program, field: usize) -> Expr {
    let Field { ty, span, .. } = &program.fields[field];
    Expr { kind: ExprKind::Variable(Variable::Field(field)), ty: ty.clone(), span: *span }
}

/// A field that holds one item of a list field.
pub(super) fn item_field(list: &Field, name: String) -> Option<Field> {
    let Type::List(ty) = &list.ty else { return None };
    let sort = if let Sort::List(item) = &list.sort { (**item).clone() } else { plain_sort(ty) };
    let start = Thunk { expr: build::blank((**ty).clone(), list.span), locals: 0 };
    Some(Field { name, ty: (**ty).clone(), sort, sorted: false, start, ..list.clone() })
}

fn plain_sort(ty: &Type) -> Sort {
    if let Type::List(item) = ty { plain_sort(item).list() } else { Sort::Int }
}
