//! What sampled moves show: how far play goes, and in which directions.

use hashbrown::HashSet;

use crate::compile::table::{Axis, Bound, Form, Grid, apply};

/// With more coordinates, only neighbours are related.
const MOST_PAIRED: usize = 4;
/// A shorter innermost axis is taken together with the ones before it, up to the second length.
const SHORTEST_AXIS: i64 = 16;
const SHORTEST_LINE: i64 = 256;
const MOST_CELLS: i64 = 1 << 38;

/// The range of some forms: first each coordinate, and then sums and differences.
#[derive(Clone)]
pub(super) struct Hull {
    forms: Vec<Form>,
    limits: Vec<(i64, i64)>,
    ranges: Vec<(i64, i64)>,
    /// For each kind of move, a bit for each form that it raises, and for each that it lowers.
    changes: HashSet<(u128, u128)>,
    /// The most that a move changes each form by, unless it clears the position: a ring keeps that cell.
    reach: Vec<i64>,
}

/// For each axis, the number of its form, and that form as it is to fall in play.
pub(super) type Order = Vec<(usize, Form)>;

impl Hull {
    /// `limits` are those of the coordinates, of which the first `numbers` are not a player.
    pub fn new(limits: Vec<(i64, i64)>, numbers: usize) -> Self {
        let mut forms: Vec<Form> = (0..limits.len()).map(|it| vec![(it, 1)]).collect();
        for (a, b) in (0..numbers).flat_map(|b| (0..b).map(move |a| (a, b))) {
            if numbers <= MOST_PAIRED {
                forms.push(vec![(a, 1), (b, 1)]);
            }
            if numbers <= MOST_PAIRED || a + 1 == b {
                forms.push(vec![(a, 1), (b, -1)]);
            }
        }
        if numbers > 2 {
            forms.push((0..numbers).map(|it| (it, 1)).collect());
        }
        let (ranges, reach) = (vec![(i64::MAX, i64::MIN); forms.len()], vec![0; forms.len()]);
        Self { forms, limits, ranges, changes: HashSet::new(), reach }
    }

    pub fn forms(&self) -> &[Form] {
        &self.forms
    }

    pub fn limits(&self) -> &[(i64, i64)] {
        &self.limits
    }

    pub fn contains(&self, point: &[i64]) -> bool {
        let mut forms = self.forms.iter().zip(&self.ranges);
        forms.all(|(form, &(low, high))| (low..=high).contains(&apply(form, point)))
    }

    pub fn add_point(&mut self, point: &[i64]) {
        for (form, (low, high)) in self.forms.iter().zip(&mut self.ranges) {
            let value = apply(form, point);
            (*low, *high) = (value.min(*low), value.max(*high));
        }
    }

    pub fn add_move(&mut self, from: &[i64], to: &[i64]) {
        self.add_point(to);
        let (mut raised, mut lowered) = (0, 0);
        let clears = to.iter().all(|&it| it == 0);
        for (at, form) in self.forms.iter().enumerate() {
            let change = apply(form, to) - apply(form, from);
            raised |= u128::from(change > 0) << at;
            lowered |= u128::from(change < 0) << at;
            self.reach[at] = self.reach[at].max(if clears { 0 } else { change.abs() });
        }
        self.changes.insert((raised, lowered));
    }

    /// Moves each bound that `before` had, and that has had to give way, on by so many quarters of
    /// its range. A bound that did so once is likely to do so again.
    pub fn overshoot(&mut self, before: &Self, quarters: i64) {
        for (at, (low, high)) in self.ranges.iter_mut().enumerate() {
            let (old, more) = (before.ranges[at], (*high - *low) * quarters / 4);
            let (least, most) = self.limits.get(at).copied().unwrap_or((i64::MIN, i64::MAX));
            if *low < old.0 {
                *low = (*low - more).max(least).max(if *low >= 0 && at < self.limits.len() {
                    0
                } else {
                    i64::MIN
                });
            }
            if *high > old.1 {
                *high = (*high + more).min(most);
            }
        }
    }

    /// Adds a little to each long range, since the games played may have just missed its ends.
    pub fn add_margins(&mut self) {
        let (raised, lowered) =
            self.changes.iter().fold((0, 0), |all, it| (all.0 | it.0, all.1 | it.1));
        for (at, (low, high)) in self.ranges.iter_mut().enumerate() {
            let (margin, limits) = ((*high - *low) / 64, self.limits.get(at));
            let (least, most) = limits.copied().unwrap_or((i64::MIN, i64::MAX));
            if lowered >> at & 1 == 1 {
                *low = (*low - margin).max(least).max(if *low >= 0 && limits.is_some() {
                    0
                } else {
                    i64::MIN
                });
            }
            // A full set of bits has nowhere to go.
            if raised >> at & 1 == 1 && (*high + 1).count_ones() != 1 {
                *high = (*high + margin).min(most);
            }
        }
    }

    /// Forgets how coordinates are related, since starts may be anywhere in the box.
    pub fn fill_box(&mut self) {
        for at in self.limits.len()..self.forms.len() {
            self.ranges[at] = self.extremes(&self.forms[at]);
        }
    }

    /// The least and the greatest value of a form in the box.
    fn extremes(&self, form: &Form) -> (i64, i64) {
        form.iter().fold((0, 0), |(least, most), &(coordinate, factor)| {
            let (low, high) = self.ranges[coordinate];
            let (a, b) = (factor * low, factor * high);
            (least + a.min(b), most + a.max(b))
        })
    }

    fn len(&self, form: usize) -> i64 {
        self.ranges[form].1 - self.ranges[form].0 + 1
    }

    /// The number of cells in the box.
    pub fn volume(&self) -> f64 {
        (0..self.limits.len()).map(|it| self.len(it) as f64).product()
    }

    pub fn is_too_large(&self) -> bool {
        self.volume() > MOST_CELLS as f64
    }

    /// How far a point could go along a coordinate, either way, and stay inside.
    pub fn slack(&self, point: &[i64], coordinate: usize) -> (i64, i64) {
        let (mut down, mut up) = (i64::MAX, i64::MAX);
        for (form, &(low, high)) in self.forms.iter().zip(&self.ranges) {
            let Some(&(_, factor)) = form.iter().find(|term| term.0 == coordinate) else {
                continue;
            };
            let (below, above) = (apply(form, point) - low, high - apply(form, point));
            let (below, above) = if factor > 0 { (below, above) } else { (above, below) };
            (down, up) = (down.min(below), up.min(above));
        }
        (down, up)
    }

    pub fn random_point(&self, random: &mut fastrand::Rng) -> Vec<i64> {
        self.ranges[..self.limits.len()].iter().map(|&(low, high)| random.i64(low..=high)).collect()
    }

    /// Axes under which every move leads to an earlier cell. One form of several terms may lead them.
    pub fn order(&self) -> Option<Order> {
        let coordinates = self.limits.len();
        let leads = (coordinates..self.forms.len()).flat_map(|form| {
            let mut terms = self.forms[form].clone();
            terms.sort_by_key(|term| -self.len(term.0));
            terms.into_iter().take(MOST_PAIRED).map(move |term| Some((form, term.0)))
        });
        [None].into_iter().chain(leads).find_map(|lead| self.order_after(lead))
    }

    /// `lead` is a form, and the coordinate whose axis it takes the place of.
    fn order_after(&self, lead: Option<(usize, usize)>) -> Option<Order> {
        let (mut changes, mut order): (Vec<_>, Order) =
            (self.changes.iter().copied().collect(), vec![]);
        let is_free = |&it: &usize| self.len(it) > 1 && lead.is_none_or(|lead| lead.1 != it);
        let mut free: Vec<_> = (0..self.limits.len()).filter(is_free).collect();
        while !changes.is_empty() {
            let (raised, lowered) =
                changes.iter().fold((0, 0), |all, it| (all.0 | it.0, all.1 | it.1));
            let is_monotone = |form: &usize| (raised ^ lowered) >> form & 1 == 1;
            // The less of its range a move can cross, the fewer cells must be kept.
            let crossed = |&form: &usize| (self.reach[form] << 20) / self.len(form);
            let (form, own) = match lead.filter(|_| order.is_empty()) {
                Some(lead) => is_monotone(&lead.0).then_some(lead)?,
                None => free
                    .iter()
                    .copied()
                    .filter(is_monotone)
                    .min_by_key(crossed)
                    .map(|it| (it, it))?,
            };
            let sign = if raised >> form & 1 == 1 { -1 } else { 1 };
            let mut terms: Form =
                self.forms[form].iter().map(|&(it, factor)| (it, sign * factor)).collect();
            terms.sort_by_key(|term| term.0 != own);
            order.push((form, terms));
            free.retain(|&it| it != own);
            changes.retain(|it| (it.0 | it.1) >> form & 1 == 0);
        }
        free.sort_by_key(|&it| self.len(it));
        order.extend(free.into_iter().map(|it| (it, vec![(it, 1)])));
        Some(order)
    }

    /// The grid, and how many cells back a move may lead in it. `None` if it is too large.
    pub fn grid(&self, order: &Order) -> Option<(Grid, i64)> {
        let (mut axes, mut cells, mut window) = (Vec::new(), 1i64, 0);
        for (number, form) in order.iter().rev() {
            let ((low, high), len) = (self.ranges[*number], self.len(*number));
            let is_negated = !self.forms[*number].contains(&form[0]);
            axes.insert(
                0,
                Axis {
                    form: form.clone(),
                    low: if is_negated { -high } else { low },
                    len,
                    stride: cells,
                },
            );
            window = cells.checked_mul(self.reach[*number] + 1)?;
            cells = cells.checked_mul(len).filter(|&cells| cells <= MOST_CELLS)?;
        }
        let outer = match axes.last() {
            Some(last) if last.len >= SHORTEST_AXIS => axes.len() - 1,
            _ => axes.iter().rposition(|axis| axis.len * axis.stride >= SHORTEST_LINE).unwrap_or(0),
        };
        let ranges =
            self.ranges[..self.limits.len()].iter().map(|&(low, high)| low..=high).collect();
        let mut grid = Grid { ranges, axes, outer, bounds: Vec::new(), ring: None };
        grid.bounds = self.bounds(&grid);
        Some((grid, window))
    }

    /// The ranges in terms of digits, where they cut into the grid.
    fn bounds(&self, grid: &Grid) -> Vec<Bound> {
        let axes = grid.axes.len();
        let at_unit =
            |axis| grid.coordinates(&Vec::from_iter((0..axes).map(|it| i64::from(it == axis))));
        let (origin, units): (_, Vec<_>) = (at_unit(axes), (0..axes).map(at_unit).collect());
        let mut bounds = Vec::new();
        for (form, &(low, high)) in self.forms.iter().zip(&self.ranges) {
            for (sign, most) in [(1, high), (-1, -low)] {
                let base = sign * apply(form, &origin);
                let factors = units.iter().map(|unit| sign * apply(form, unit) - base);
                let form: Form = factors.enumerate().filter(|term| term.1 != 0).collect();
                let top =
                    form.iter().map(|&(axis, factor)| factor.max(0) * (grid.axes[axis].len - 1));
                if top.sum::<i64>() > most - base {
                    bounds.push(Bound { form, most: most - base });
                }
            }
        }
        bounds
    }
}
