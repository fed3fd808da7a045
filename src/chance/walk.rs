//! Depth-first search for strongly connected components (Tarjan), each solved as it is found. Moves are
//! kept only until then.

use hashbrown::HashMap;

use super::component::{self, Solved};
use super::merger::Merger;
use super::model::{Arc, Model};
use super::{Arithmetic, Fuel, Stakes};
use crate::game::{
    Answered, Branch, ChanceSpace, Error, ErrorKind, Kind, Odds, Player, Result, decline,
};
use crate::solve::{KeyMap, memory};

/// Marks of a position. Any other is its place in `open`.
const UNSEEN: u32 = u32::MAX - 1;
const SOLVED: u32 = u32::MAX;
/// So many keys are needed before their map may become an array.
const DENSE_FROM: usize = 1 << 12;

/// A position whose component is not complete.
struct Open {
    id: u32,
    /// The least place in `open` that it is known to reach.
    low: u32,
    /// Its results lie from `first` to `end`, and those from `next` on have not been followed.
    first: usize,
    next: usize,
    end: usize,
}

pub(crate) struct Walk<A: Arithmetic> {
    pub numbers: A,
    stakes: Stakes,
    /// One more than each key's id. Only one of the two is used.
    narrow: KeyMap<u64>,
    wide: KeyMap<u128>,
    is_wide: bool,
    /// One word for each id, or two.
    keys: Vec<u64>,
    marks: Vec<u32>,
    values: Vec<A::Number>,
    /// Those that are not 0.
    ranks: HashMap<u32, u64>,
    top_rank: u64,
    pub ends: u64,
    pub cyclic: bool,
    open: Vec<Open>,
    results: Vec<Branch<u32>>,
    /// Places in `open`: of the line being followed, and of the others in the order that they were left.
    line: Vec<u32>,
    left: Vec<u32>,
    listed: Vec<Branch<u128>>,
    merger: Merger,
}

impl<A: Arithmetic> Walk<A> {
    pub fn new(numbers: A, stakes: Stakes, is_wide: bool) -> Self {
        Self {
            numbers,
            stakes,
            narrow: KeyMap::new(DENSE_FROM),
            wide: KeyMap::new(usize::MAX),
            is_wide,
            keys: Vec::new(),
            marks: Vec::new(),
            values: Vec::new(),
            ranks: HashMap::new(),
            top_rank: 0,
            ends: 0,
            cyclic: false,
            open: Vec::new(),
            results: Vec::new(),
            line: Vec::new(),
            left: Vec::new(),
            listed: Vec::new(),
            merger: Merger::default(),
        }
    }

    /// Each key that has been solved, with its value and its rank.
    pub fn entries(&self) -> impl Iterator<Item = (u128, &A::Number, u64)> {
        let ids = (0..self.marks.len() as u32).filter(|&id| self.marks[id as usize] == SOLVED);
        ids.map(|id| (self.key(id), &self.values[id as usize], self.rank(id)))
    }

    /// Whether nearly all the ways in which moves fall have been repeats.
    pub fn merges_most(&self) -> bool {
        self.merger.has_shrunk(64)
    }

    pub fn has_ranks(&self) -> bool {
        !self.ranks.is_empty()
    }

    /// The value and the rank. If it fails, what has been solved is kept.
    pub fn solve<P>(
        &mut self,
        space: &mut dyn ChanceSpace<P>,
        key: u128,
        fuel: &mut Fuel,
    ) -> Answered<(A::Number, u64)> {
        let id = self.id(key, fuel)?;
        if self.marks[id as usize] != SOLVED {
            let searched = self.search(space, id, fuel);
            self.open.drain(..).for_each(|it| self.marks[it.id as usize] = UNSEEN);
            self.results.clear();
            self.line.clear();
            self.left.clear();
            searched?;
        }
        if self.numbers.has_failed() {
            return decline("these numbers do not serve");
        }
        Ok((self.values[id as usize].clone(), self.rank(id)))
    }

    fn rank(&self, id: u32) -> u64 {
        self.ranks.get(&id).copied().unwrap_or(0)
    }

    fn key(&self, id: u32) -> u128 {
        match self.is_wide {
            true => crate::table::join_words(&self.keys[2 * id as usize..][..2]),
            false => self.keys[id as usize].into(),
        }
    }

    #[inline(always)]
    fn id(&mut self, key: u128, fuel: &Fuel) -> Result<u32> {
        let budget = &fuel.budget;
        let entry = if self.is_wide {
            self.wide.entry(key, budget)?
        } else {
            self.narrow.entry(key as u64, budget)?
        };
        if *entry == 0 {
            if self.marks.len() >= 1 << 31 {
                return Err(memory::too_many_positions());
            }
            *entry = self.marks.len() as u32 + 1;
            memory::push(&mut self.marks, UNSEEN, budget)?;
            memory::push(&mut self.values, self.numbers.infinite(), budget)?;
            memory::push(&mut self.keys, key as u64, budget)?;
            self.keys.extend(self.is_wide.then_some((key >> 64) as u64));
        }
        Ok(*entry - 1)
    }

    fn search<P>(
        &mut self,
        space: &mut dyn ChanceSpace<P>,
        start: u32,
        fuel: &mut Fuel,
    ) -> Answered<()> {
        self.enter(space, start, fuel)?;
        while let Some(&place) = self.line.last() {
            let top = &mut self.open[place as usize];
            let mut unseen = None;
            while top.next < top.end && unseen.is_none() {
                let child = self.results[top.next].to;
                top.next += 1;
                match self.marks[child as usize] {
                    UNSEEN => unseen = Some(child),
                    mark => top.low = top.low.min(mark),
                }
            }
            if let Some(child) = unseen {
                self.enter(space, child, fuel)?;
                continue;
            }
            let low = top.low;
            self.line.pop();
            self.left.push(place);
            if low == place {
                self.complete(space, place as usize, fuel)?;
            } else if let Some(&parent) = self.line.last() {
                let parent = &mut self.open[parent as usize];
                parent.low = parent.low.min(low);
            }
        }
        Ok(())
    }

    fn enter<P>(
        &mut self,
        space: &mut dyn ChanceSpace<P>,
        id: u32,
        fuel: &mut Fuel,
    ) -> Answered<()> {
        let mut listed = std::mem::take(&mut self.listed);
        let end = space.expand(self.key(id), &mut listed)?;
        fuel.burn(4 + 2 * listed.len() as u64)?;
        self.merger.merge(&mut listed);
        if id.is_multiple_of(256) {
            fuel.budget.count_visited(256);
        }
        if let Some(end) = end {
            self.values[id as usize] = self.stakes.at_end(&self.numbers, end);
            self.marks[id as usize] = SOLVED;
            self.ends += 1;
        } else {
            for result in &listed {
                if self.is_wide {
                    self.wide.prefetch(result.to)
                } else {
                    self.narrow.prefetch(result.to as u64)
                }
            }
            let (first, place) = (self.results.len(), self.open.len() as u32);
            memory::reserve(&mut self.results, listed.len(), &fuel.budget)?;
            for result in &listed {
                let to = self.id(result.to, fuel)?;
                memory::prefetch(&self.marks, to as usize);
                memory::prefetch(&self.values, to as usize);
                self.results.push(result.leading_to(to));
            }
            let open = Open { id, low: place, first, next: first, end: self.results.len() };
            memory::push(&mut self.open, open, &fuel.budget)?;
            self.marks[id as usize] = place;
            self.line.push(place);
        }
        self.listed = listed;
        Ok(())
    }

    fn maximizes<P>(&self, space: &dyn ChanceSpace<P>, id: u32) -> bool {
        self.stakes.0.kind != Kind::Cost || self.stakes.maximizes(space.mover(self.key(id)))
    }

    /// Solves the positions from this place in `open` on.
    fn complete<P>(
        &mut self,
        space: &mut dyn ChanceSpace<P>,
        root: usize,
        fuel: &mut Fuel,
    ) -> Answered<()> {
        let Open { id, first, end, .. } = self.open[root];
        let count = self.open.len() - root;
        let has_loop = self.results[first..end].iter().any(|it| it.to == id);
        self.cyclic |= has_loop || count > 1;
        let alone =
            (count == 1).then(|| self.value_alone(id, first, self.maximizes(space, id), has_loop));
        match alone.flatten() {
            Some(value) => {
                fuel.burn((self.numbers.work(&value) - 1) * (end - first) as u64)?;
                self.values[id as usize] = value;
            }
            None => self.solve_cycles(space, root, fuel)?,
        }
        if self.numbers.has_failed() {
            return decline("these numbers do not serve");
        }
        self.open.drain(root..).for_each(|it| self.marks[it.id as usize] = SOLVED);
        self.left.truncate(self.left.len() - count);
        self.results.truncate(first);
        Ok(())
    }

    /// For a position that only its own moves lead back to. `None` if that can go on for ever.
    #[inline]
    fn value_alone(
        &self,
        id: u32,
        first: usize,
        maximizes: bool,
        has_loop: bool,
    ) -> Option<A::Number> {
        let Self { numbers, stakes, values, .. } = self;
        let zero = numbers.integer(0);
        let mut best = None;
        for results in Branch::moves(&self.results[first..]) {
            let value = |&to: &u32| if to == id { &zero } else { &values[to as usize] };
            let mut worth = numbers.of_move(*stakes, results, value);
            if has_loop && results.iter().any(|it| it.to == id) {
                // Here v = worth + (kept - passed) v, where the chances of all the results add up to 1.
                results.iter().find(|it| it.to != id)?;
                let mut divisor = zero.clone();
                for result in results {
                    let times = if result.to != id {
                        1
                    } else {
                        2 * usize::from(stakes.flips(result.again))
                    };
                    (0..times).for_each(|_| {
                        divisor = numbers.add(&divisor, &numbers.chance(result.odds))
                    });
                }
                worth = numbers.div(&worth, &divisor);
            }
            best = Some(match best {
                Some(best) => numbers.best(best, worth, maximizes),
                None => worth,
            });
        }
        best.filter(|best| !(has_loop && numbers.is_infinite(best)))
    }

    fn solve_cycles<P>(
        &mut self,
        space: &mut dyn ChanceSpace<P>,
        root: usize,
        fuel: &mut Fuel,
    ) -> Answered<()> {
        let places = &self.left[self.left.len() - (self.open.len() - root)..];
        let members: Vec<_> = places.iter().map(|&place| &self.open[place as usize]).collect();
        let results = self.results.len() - self.open[root].first;
        if results >= 1 << 31 {
            return Err(memory::too_many_positions().into());
        } else if results >= 1 << 16 {
            fuel.budget.admit(96 * results as u64)?;
        }
        members.iter().zip(0..).for_each(|(member, node)| self.marks[member.id as usize] = node);
        let mut model = Model::new(self.stakes.whole());
        model.arcs.reserve(results);
        model.moves.reserve(2 * members.len());
        for member in &members {
            Branch::moves(&self.results[member.first..member.end])
                .for_each(|it| self.add_move(&mut model, it));
            model.add_node(self.maximizes(space, member.id));
        }
        let ids: Vec<_> = members.iter().map(|member| member.id).collect();
        let mover =
            self.stakes.0.endless_winner.map_or(Player::First, |_| space.mover(self.key(ids[0])));
        match component::solve(&self.numbers, self.stakes, &model, mover, fuel)? {
            Solved::Values(values, ranks) => {
                ids.iter().zip(values).for_each(|(&id, value)| self.values[id as usize] = value);
                let ranked = ids.iter().zip(&ranks).filter(|it| *it.1 > 0);
                self.ranks.extend(ranked.map(|(&id, &rank)| (id, self.top_rank + u64::from(rank))));
                self.top_rank += u64::from(ranks.into_iter().max().unwrap_or(0));
                Ok(())
            }
            Solved::EndlessGain(node, place) => {
                let culprit = space.describe_move(self.key(ids[node]), place)?;
                let message =
                    format!("{culprit} can change the score for ever, so there is no final score");
                Err(Error::new(ErrorKind::Rules, message).into())
            }
        }
    }

    /// Members are marked with their nodes.
    #[inline]
    fn add_move(&self, model: &mut Model<A::Number>, results: &[Branch<u32>]) {
        let Self { numbers, stakes, .. } = self;
        let zero = numbers.integer(0);
        let (mut constant, mut exit, mut gains) = (zero.clone(), None, [false; 2]);
        for result in results {
            let Branch { to, gain, odds, again, .. } = *result;
            gains = [gains[0] || gain < 0, gains[1] || gain > 0];
            if self.marks[to as usize] != SOLVED {
                model.arcs.push(Arc {
                    to: self.marks[to as usize],
                    flips: stakes.flips(again),
                    odds,
                });
                if gain != 0 {
                    constant = numbers.add(
                        &constant,
                        &numbers.mul(&numbers.integer(gain), &numbers.chance(odds)),
                    );
                }
                continue;
            }
            constant = numbers
                .add(&constant, &numbers.of_result(*stakes, result, &self.values[to as usize]));
            let chance =
                if odds == Odds::CERTAIN { numbers.integer(1) } else { numbers.chance(odds) };
            exit = Some(numbers.add(exit.as_ref().unwrap_or(&zero), &chance));
        }
        model.add_move(constant, exit, gains);
    }
}
