//! The positions that a proof speaks of: a set that no move leaves.

use super::model::Model;
use super::variables::{bounds_vary, size};
use crate::game::{Kind, Result};
use crate::lang::{Machine, Position, Setup, Value};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::run::varies;
use crate::text::counted;

/// How often a set may take in its children before it is given up.
const MOST_WIDENINGS: usize = 12;

/// How far the integers without declared bounds go, from 0.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Full,
    /// As far as their total fits, for moves that add to one what they take from another.
    Total,
    /// Leaves room for growth.
    Roomy,
    Unbounded,
}

#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub extent: Extent,
    /// Only positions that pass each `require` are taken as starts.
    pub obeys_requires: bool,
    /// Play leads on from the starts to more positions.
    pub is_widened: bool,
    /// The one list may have any length but 0.
    pub is_any_length: bool,
}

pub(super) struct Scope {
    pub outline: Outline,
    pub positions: Bit,
    /// No move leaves it.
    pub is_closed: bool,
}

impl Outline {
    /// What is tried first with decision diagrams.
    pub fn plain(kind: Kind) -> Self {
        Self::of(if kind == Kind::Outcome { Extent::Full } else { Extent::Roomy })
    }

    pub fn of(extent: Extent) -> Self {
        Self { extent, obeys_requires: true, is_widened: false, is_any_length: false }
    }

    pub fn of_heaps() -> Self {
        Self { obeys_requires: false, is_any_length: true, ..Self::of(Extent::Unbounded) }
    }

    fn top(self) -> Option<i64> {
        match self.extent {
            Extent::Full | Extent::Total => Some(i64::MAX),
            Extent::Roomy => Some(1 << 60),
            Extent::Unbounded => None,
        }
    }

    /// Whether a position is one of the starts, if its lists are of the right lengths.
    pub fn has(self, machine: &mut Machine, position: &Position) -> Result<bool> {
        let (setup, mut ints) = (machine.setup().clone(), Vec::new());
        let fields = position.fields.iter().enumerate();
        for (_, value) in fields.clone().filter(|(index, _)| setup.bounds(*index).is_none()) {
            integers(value, &mut ints);
        }
        if self.extent == Extent::Total {
            ints.push(ints.iter().sum());
        }
        let is_empty = |value: &Value| value.as_list().is_some_and(|list| list.is_empty());
        if !ints.iter().all(|n| (0..=self.top().map_or(i128::MAX, i128::from)).contains(n))
            || self.is_any_length && position.fields.iter().any(is_empty)
        {
            return Ok(false);
        }
        if !self.obeys_requires || setup.program.requires.iter().all(|it| it.fields_read.is_none())
        {
            return Ok(true);
        }
        let given: Vec<_> = fields.map(|(index, value)| (index, value.clone())).collect();
        Ok(machine.start_if_allowed(&given, position.player)?.is_some())
    }

    pub fn describe(self, setup: &Setup, shape: &Position, unknown: &[usize]) -> String {
        let program = &setup.program;
        let fields = program.fields.iter().zip(&shape.fields).enumerate();
        let bounds = fields.map(|(index, (field, value))| {
            let range = match (setup.bounds(index), self.extent) {
                _ if bounds_vary(setup, unknown, index) => "within its bounds".into(),
                (Some((low, high)), _) => format!("in {low}..{high}"),
                (None, Extent::Roomy) => "in 0..2**60".into(),
                (None, Extent::Unbounded) => ">= 0".into(),
                (None, _) => "in 0..2**63 - 1".into(),
            };
            let name = &field.name;
            match value.as_list() {
                Some(_) if self.is_any_length => {
                    format!("{name} with one or more integers {range}")
                }
                Some(_) => format!("{name} with {} {range}", counted(size(value), "integer")),
                None => format!("{name} {range}"),
            }
        });
        let has_requires = program.requires.iter().any(|require| require.fields_read.is_some());
        let remarks = [
            (program.has_player && !program.puzzle, "either player to move"),
            (self.extent == Extent::Total, "the unbounded ones adding up to less than 2**63"),
            (self.obeys_requires && has_requires, "as far as `require` allows"),
            (self.is_widened, "and wherever play leads from there"),
        ];
        let remarks = remarks.into_iter().filter(|remark| remark.0).map(|remark| remark.1.into());
        let values =
            program.params.iter().zip(&setup.params).enumerate().filter_map(|(at, (it, value))| {
                let is_derived = setup.given.iter().all(|it| it.0 != at)
                    && varies(setup, unknown, &it.value.expr);
                (!unknown.contains(&at) && !is_derived)
                    .then(|| format!("{}={}", it.name, it.sort.show(value).brief()))
            });
        let names: Vec<_> = unknown.iter().map(|&at| &*program.params[at].name).collect();
        let is_required =
            program.requires.iter().any(|it| varies(setup, unknown, &it.condition.expr));
        let limit = if is_required { " that `require` allows" } else { "" };
        let any = (!names.is_empty()).then(|| format!("for all {} >= 0{limit}", names.join(", ")));
        let functions = program.function_params.iter().map(|(name, text)| format!("{name}={text}"));
        let params = values.chain(functions).reduce(|all, param| all + " " + &param);
        bounds
            .chain(remarks)
            .chain(any)
            .chain(params.map(|params| format!("with {params}")))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn starts(self, model: &Model) -> Bit {
        let logic = &model.vars.logic;
        let slots = model.vars.slots.iter().filter(|slot| slot.declared.is_none());
        let ints: Vec<_> = slots.map(|slot| slot.now.clone()).collect();
        let fits = |n: &Int| match self.top() {
            Some(top) => n.is_between(&n.number(0), &n.number(top)),
            None => !n.is_negative(),
        };
        let total = (self.extent == Extent::Total).then(|| Int::sum(logic, &ints));
        let base = if self.obeys_requires { &model.allowed } else { &model.universe };
        base & logic.all(ints.iter().chain(&total).map(fits))
    }
}

fn integers(value: &Value, all: &mut Vec<i128>) {
    match value.as_list() {
        Some(list) => list.iter().for_each(|item| integers(&item, all)),
        None => all.extend(value.as_i128()),
    }
}

impl Scope {
    /// The first candidate that no move leaves; if there is none, the plain one.
    pub fn find(model: &Model) -> Result<Self> {
        let vars = &model.vars;
        let (plain, others) = match vars.logic.arithmetic() {
            Some(_) => (Outline::of(Extent::Unbounded), &[][..]),
            None => {
                (Outline::plain(model.variant.program().kind), &[Extent::Total, Extent::Roomy][..])
            }
        };
        let escapes = model.children().map(|(_, child)| child.leaves(vars, &model.universe));
        let escapes = vars.logic.any(escapes);
        let mut tried: Vec<Bit> = Vec::new();
        for obeys_requires in [true, false] {
            for &extent in [plain.extent].iter().chain(others) {
                let mut outline = Outline { obeys_requires, ..Outline::of(extent) };
                let mut positions = outline.starts(model);
                if tried.iter().any(|other| other.is_same(&positions)) {
                    continue;
                }
                tried.push(positions.clone());
                for _ in 0..MOST_WIDENINGS {
                    if positions.meets(&escapes)? {
                        break;
                    }
                    // On automata, seeing that no child is new is far easier than listing them.
                    let leaving = || model.children().map(|(_, it)| it.leaves(vars, &positions));
                    if others.is_empty() && !positions.meets(&vars.logic.any(leaving()))? {
                        return Ok(Self { outline, positions, is_closed: true });
                    }
                    let children = model.children().map(|(_, child)| child.image(vars, &positions));
                    let new = vars.logic.any(children) & !&positions;
                    if !new.is_possible()? {
                        return Ok(Self { outline, positions, is_closed: true });
                    }
                    (positions, outline.is_widened) = (positions | new, true);
                }
            }
        }
        Ok(Self { outline: plain, positions: plain.starts(model), is_closed: false })
    }
}
