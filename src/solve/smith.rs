//! Grundy values where play can cycle (Smith; Fraenkel and Yesha).
//!
//! A position has the finite value g if its moves give every lesser value and not g, and from each
//! child that has no lesser value some move comes back to g. The others are infinite.

use crate::game::{Budget, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Grundy {
    /// With its place in the order of finding. Whoever keeps that low makes progress.
    Finite { value: u64, order: u64 },
    /// With the finite values that its moves give, in order.
    Infinite(Vec<u64>),
}

impl Grundy {
    pub const ZERO: Self = Self::Finite { value: 0, order: 0 };

    pub fn finite(&self) -> Option<u64> {
        if let Self::Finite { value, .. } = self { Some(*value) } else { None }
    }

    /// That of a sum. Beside a second infinite game there is no way out.
    pub fn plus(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Finite { value, order }, Self::Finite { value: more, order: later }) => {
                Self::Finite { value: value ^ more, order: order + later }
            }
            (Self::Finite { value, .. }, Self::Infinite(exits))
            | (Self::Infinite(exits), Self::Finite { value, .. }) => {
                let mut exits: Vec<_> = exits.iter().map(|exit| exit ^ value).collect();
                exits.sort_unstable();
                Self::Infinite(exits)
            }
            _ => Self::Infinite(Vec::new()),
        }
    }

    /// For the player to move: 1, 0 or -1.
    pub fn outcome(&self) -> i64 {
        match self {
            Self::Finite { value: 0, .. } => -1,
            Self::Finite { .. } => 1,
            Self::Infinite(exits) => (exits.first() == Some(&0)).into(),
        }
    }
}

/// The values of some new positions, given their children. They are numbered after the `known` ones.
pub(crate) fn solve(
    known: &[Grundy],
    children: &[Vec<u32>],
    budget: &Budget,
) -> Result<Vec<Grundy>> {
    let (first, count) = (known.len(), children.len());
    let new = |id: u32| (id as usize).checked_sub(first);
    budget.admit(children.iter().map(|row| 64 + 4 * row.len() as u64).sum())?;
    let mut parents = vec![Vec::new(); count];
    for (parent, row) in (0u32..).zip(children) {
        row.iter().filter_map(|&id| new(id)).for_each(|child| parents[child].push(parent));
    }
    let (mut found, mut order) = (vec![None::<Grundy>; count], first as u64);
    let finite = |found: &[Option<Grundy>], id: u32| match new(id) {
        Some(at) => found[at].as_ref().and_then(Grundy::finite),
        None => known[id as usize].finite(),
    };
    // Those that may yet be finite: their moves give each value that has been done.
    let mut is_open = vec![true; count];
    for value in 0.. {
        budget.poll()?;
        if !is_open.contains(&true) {
            break;
        }
        let gives = |row: &Vec<u32>| row.iter().any(|&id| finite(&found, id) == Some(value));
        let mut has_move: Vec<_> = children.iter().map(gives).collect();
        let is_unanswered = |&&id: &&u32| match (new(id), known.get(id as usize)) {
            (Some(at), _) => found[at].is_none() && !has_move[at],
            (_, Some(Grundy::Infinite(exits))) => exits.binary_search(&value).is_err(),
            _ => false,
        };
        let mut unanswered: Vec<_> =
            children.iter().map(|row| row.iter().filter(is_unanswered).count()).collect();
        let mut ready: Vec<_> = (0..count).filter(|&at| unanswered[at] == 0).collect();
        while let Some(at) = ready.pop() {
            if !is_open[at] || has_move[at] {
                continue;
            }
            (found[at], is_open[at]) = (Some(Grundy::Finite { value, order }), false);
            order += 1;
            for parent in parents[at].iter().map(|&it| it as usize) {
                if std::mem::replace(&mut has_move[parent], true) || found[parent].is_some() {
                    continue;
                }
                for above in parents[parent].iter().map(|&it| it as usize) {
                    unanswered[above] -= 1;
                    ready.extend((unanswered[above] == 0).then_some(above));
                }
            }
        }
        is_open.iter_mut().zip(has_move).for_each(|(is_open, has_move)| *is_open &= has_move);
    }
    let infinite = |row: &Vec<u32>| {
        let mut exits: Vec<_> = row.iter().filter_map(|&id| finite(&found, id)).collect();
        exits.sort_unstable();
        exits.dedup();
        Grundy::Infinite(exits)
    };
    Ok(found
        .iter()
        .zip(children)
        .map(|(it, row)| it.clone().unwrap_or_else(|| infinite(row)))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Outcomes of a token at each pair of positions, by plain iteration.
    fn outcomes_of_pairs(children: &[Vec<u32>]) -> Vec<Vec<i64>> {
        let mut table = vec![vec![0; children.len()]; children.len()];
        for _ in 0..children.len().pow(2) {
            for (a, b) in (0..children.len()).flat_map(|a| (0..children.len()).map(move |b| (a, b)))
            {
                let first = children[a].iter().map(|&to| -table[to as usize][b]);
                let second = children[b].iter().map(|&to| -table[a][to as usize]);
                table[a][b] = first.chain(second).max().unwrap_or(-1);
            }
        }
        table
    }

    #[test]
    fn sums_of_values_give_the_outcomes_of_sums() {
        let (mut random, mut infinite) = (fastrand::Rng::with_seed(5), 0);
        for _ in 0..400 {
            // The first positions lead only to each other, and are solved apart.
            let (early, count) = (random.u32(1..5), random.u32(5..10));
            let mut row = |at| {
                let limit = if at < early { early } else { count };
                (0..random.usize(0..4)).map(|_| random.u32(0..limit)).collect()
            };
            let children: Vec<Vec<u32>> = (0..count).map(&mut row).collect();
            let (old, new) = children.split_at(early as usize);
            let mut values = solve(&[], old, &Budget::default()).unwrap();
            values.extend(solve(&values, new, &Budget::default()).unwrap());
            infinite += values.iter().filter(|it| it.finite().is_none()).count();
            for (a, outcomes) in values.iter().zip(outcomes_of_pairs(&children)) {
                let added: Vec<_> = values.iter().map(|b| a.plus(b).outcome()).collect();
                assert_eq!(added, outcomes, "{children:?}");
            }
        }
        assert!(infinite > 400);
    }
}
