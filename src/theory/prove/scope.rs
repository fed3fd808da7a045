//! The positions that a proof speaks of: a set that no move leaves.

use super::integer::Int;
use super::logic::Bit;
use super::model::Model;
use super::variables::size;
use crate::game::{Kind, Result};
use crate::lang::{Position, Setup};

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
}

#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub extent: Extent,
    /// Only positions that pass each `require` are taken as starts.
    pub obeys_requires: bool,
    /// Play leads on from the starts to more positions.
    pub is_widened: bool,
}

pub(super) struct Scope {
    pub outline: Outline,
    pub positions: Bit,
    /// No move leaves it.
    pub is_closed: bool,
}

impl Outline {
    /// What is tried first.
    pub fn plain(kind: Kind) -> Self {
        let extent = if kind == Kind::Outcome { Extent::Full } else { Extent::Roomy };
        Self { extent, obeys_requires: true, is_widened: false }
    }

    pub fn describe(self, setup: &Setup, shape: &Position) -> String {
        let program = &setup.program;
        let fields = program.fields.iter().zip(&shape.fields).enumerate();
        let bounds = fields.map(|(index, (field, value))| {
            let range = match (setup.bounds(index), self.extent) {
                (Some((low, high)), _) => format!("{low}..{high}"),
                (None, Extent::Roomy) => "0..2**60".into(),
                (None, _) => "0..2**63 - 1".into(),
            };
            match value.as_list() {
                Some(_) => format!("{} with {} integers in {range}", field.name, size(value)),
                None => format!("{} in {range}", field.name),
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
        let values = program
            .params
            .iter()
            .zip(&setup.params)
            .map(|(it, value)| format!("{}={}", it.name, it.sort.show(value).brief()));
        let functions = program.function_params.iter().map(|(name, text)| format!("{name}={text}"));
        let params = values.chain(functions).reduce(|all, param| all + " " + &param);
        bounds
            .chain(remarks)
            .chain(params.map(|params| format!("with {params}")))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn starts(self, model: &Model) -> Bit {
        let logic = &model.vars.logic;
        let slots = model.vars.slots.iter().filter(|slot| slot.declared.is_none());
        let ints: Vec<_> = slots.map(|slot| slot.now.clone()).collect();
        let top = if self.extent == Extent::Roomy { 1 << 60 } else { i64::MAX };
        let fits = |n: &Int| n.is_between(&n.number(0), &n.number(top));
        let total = (self.extent == Extent::Total).then(|| Int::sum(logic, &ints));
        let base = if self.obeys_requires { &model.allowed } else { &model.universe };
        base & logic.all(ints.iter().chain(&total).map(fits))
    }
}

impl Scope {
    /// The first candidate that no move leaves; if there is none, the plain one.
    pub fn find(model: &Model) -> Result<Self> {
        let (plain, vars) = (Outline::plain(model.variant.program().kind), &model.vars);
        let escapes = model.children().map(|(_, child)| model.leaves(child, &model.universe));
        let escapes = vars.logic.any(escapes);
        let mut tried: Vec<Bit> = Vec::new();
        for obeys_requires in [true, false] {
            for extent in [plain.extent, Extent::Total, Extent::Roomy] {
                let mut outline = Outline { extent, obeys_requires, is_widened: false };
                let mut positions = outline.starts(model);
                if tried.iter().any(|other| other.is_same(&positions)) {
                    continue;
                }
                tried.push(positions.clone());
                for _ in 0..MOST_WIDENINGS {
                    if positions.meets(&escapes)? {
                        break;
                    }
                    let parents = &vars.now & &vars.spares;
                    let children = model.children().map(|(_, child)| {
                        child.link.meets_for_some(&positions, &parents).renamed(&vars.to_now)
                    });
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
