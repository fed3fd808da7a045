//! Finds a rule whose moves lead to evenly spaced cells of a table, such as a row or a diagonal.

use super::Translator;
use super::symbol::Sym;
use super::table::Filling;
use crate::compile::machine::{Flow, Linear, Reg, Stop};
use crate::compile::runtime::Call;
use crate::compile::shape::Interval;
use crate::compile::table::rays;
use crate::game::Goal;
use crate::lang::ir::{MoveRule, Variable};

const SHORTEST_RAY: i128 = 16;

/// The moves of one rule. Each has the same weight, and the same player moves after each.
struct Ray {
    /// The cell that the first leads to, and how far on each next one is.
    first: Linear,
    step: i128,
    weight: i128,
    again: bool,
}

impl Translator<'_, '_> {
    /// Folds the moves for all these `choices` of a rule's last argument at once, if they make a ray.
    /// Says whether they do.
    pub(super) fn fold_ray(
        &mut self,
        filling: &Filling,
        rule: &MoveRule,
        choices: &Sym,
    ) -> Flow<bool> {
        let (&Sym::Range { len, .. }, true) = (choices, filling.plan.allows_rays && !rule.has_part)
        else {
            return Ok(false);
        };
        if self.code.range(len).high < SHORTEST_RAY {
            return Ok(false);
        }
        let Some(ray) = self.find_ray(filling, rule, choices, len)? else { return Ok(false) };
        let (site, has_moves) = (filling.plan.rays.get(), self.code.truth(len));
        filling.plan.rays.set(site + 1);
        self.when(has_moves, |t| t.look_along(filling, site, ray, len)).map(|()| true)
    }

    /// Plays the move with any one of its arguments, and takes back the code for that.
    fn find_ray(
        &mut self,
        filling: &Filling,
        rule: &MoveRule,
        choices: &Sym,
        len: Reg,
    ) -> Flow<Option<Ray>> {
        let (start, most) = (self.checkpoint(), self.code.range(len).high);
        let any = self.code.var(Interval::new(0, most - 1));
        let index = self.code.get(any);
        let is_chosen = self.code.less(index, len);
        self.code.learn(self.code.current, is_chosen, true);
        let ray = std::cell::Cell::new(None);
        let played = self.item(choices, index).and_then(|argument| {
            self.write(Variable::Local(rule.args.len() - 1), &[], argument)?;
            for (condition, _) in rule.conditions() {
                let holds = self.condition(condition)?;
                self.code.guard(holds)?;
            }
            self.play_body(rule, &|t| {
                let [weight, again, _] = t.complete_move(filling.stage)?;
                let mut first = t.child_index(filling)?.0;
                let step = first.remove(index);
                let is_even =
                    first.terms.iter().all(|term| !t.code.depends_on_pinned(term.0, index));
                if let (Some(weight), Some(again)) = (t.code.known(weight), t.code.known(again))
                    && is_even
                    && step != 0
                    && t.is_straight_since(&start)
                {
                    ray.set(Some(Ray { first, step, weight, again: again != 0 }));
                }
                Ok(())
            })
        });
        self.go_back(&start);
        if played == Err(Stop::TooBig) { Err(Stop::TooBig) } else { Ok(ray.take()) }
    }

    fn look_along(&mut self, filling: &Filling, site: usize, mut ray: Ray, len: Reg) -> Flow {
        let coding = filling.plan.coding;
        // A ray is known by the end that is filled first.
        if ray.step < 0 {
            ray.first.add_term(len, ray.step);
            ray.first.constant -= ray.step;
        }
        let (anchor, step) = (self.code.evaluate(&ray.first), self.code.int(ray.step.abs()));
        let args = [filling.run, self.count(site), anchor, step, len];
        let (weight, again) = (self.code.int(ray.weight), self.code.int(ray.again));
        if coding.goal == Goal::Grundy {
            self.fallible_helper(Call::of5(rays::add_values, args), Interval::WORD)?;
            self.note_move(filling);
            return if ray.again { Err(Stop::Dead) } else { Ok(()) };
        }
        let wants_greatest = if coding.goal == Goal::Cost { filling.maximizes } else { again };
        let child = self.either(
            wants_greatest,
            |t| t.fallible_helper(Call::of5(rays::greatest, args), coding.values()).map(Sym::Int),
            |t| t.fallible_helper(Call::of5(rays::least, args), coding.values()).map(Sym::Int),
        )?;
        self.fold_value(filling, child.int()?, weight, again)
    }
}
