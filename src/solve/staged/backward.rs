//! From one solved level to the level before it: expand again, and look the children up.
//!
//! If the solved level's index would not fit in memory, it is built for a slice of the level at a
//! time. Each part of parents is then visited once for every slice that it has children in.

use std::ops::RangeInclusive;

use super::columns::{Layout, WorthColumn};
use super::index::{Index, Shape};
use super::scratch::Extent;
use super::site::{Site, seal};
use super::store::{Reach, Slot, Stage, gather};
use super::{BATCH, agreed_room};
use crate::game::{Children, Error, ErrorKind, Goal, Key, Result, Worth};
use crate::solve::crew::{Crew, Worker};
use crate::solve::{backup, memory};

/// Stands for the worth of a position none of whose moves has been valued. No move is worth this.
const UNSEEN: Worth = Worth { value: 0, distance: 0 };

/// What a solved level's file says of each part: its first key, its layout and where its worths are.
type Record = Vec<(u128, Layout, Option<Extent>)>;

/// Solves `levels`, each of which holds the children of the one before. `name` names their files.
pub(super) fn solve<K: Key>(
    crew: &mut Crew<K>,
    site: &Site,
    goal: Goal,
    levels: &mut [Stage<K>],
    name: &dyn Fn(usize) -> String,
) -> Result<()> {
    let mut index = Index::new(levels.iter().map(Stage::len).max().unwrap_or(0));
    let mut hands: Vec<_> = (0..crew.budget.threads()).map(|_| Hand::default()).collect();
    let beyond = Stage::new(Vec::new());
    for depth in (0..levels.len()).rev() {
        let (earlier, later) = levels.split_at_mut(depth + 1);
        let (level, name) = (&mut earlier[depth], name(depth));
        if !recall(site, &name, level)? {
            crew.budget.announce(format!("solving the {} positions at depth {depth}", level.len()));
            let hands = &mut hands[..crew.threads_for(level.len())];
            step(
                crew,
                site,
                (goal, &name),
                level,
                later.first().unwrap_or(&beyond),
                (&mut index, hands),
            )?;
        }
    }
    Ok(())
}

/// Whether an earlier run left the level's worths in this file.
fn recall<K: Key>(site: &Site, name: &str, level: &mut Stage<K>) -> Result<bool> {
    let recalled = site.reopen(name, |shelf, record: Record| {
        record
            .iter()
            .map(|it| it.0)
            .eq(level.parts.iter().map(|part| part.outline.first))
            .then_some(())?;
        let worths = |(_, layout, extent)| Some((layout, Slot::reopen(shelf, extent)?));
        record.into_iter().map(worths).collect::<Option<Vec<_>>>()
    })?;
    for (part, found) in level.parts.iter_mut().zip(recalled.iter().flatten()) {
        (part.outline.layout, part.worths) = found.clone();
    }
    Ok(recalled.is_some())
}

fn step<K: Key>(
    crew: &mut Crew<K>,
    site: &Site,
    (goal, name): (Goal, &str),
    level: &mut Stage<K>,
    children: &Stage<K>,
    (index, hands): (&mut Index<K>, &mut [Hand<K>]),
) -> Result<()> {
    // Besides the index there must be room for new worths, and for parts that are passed around.
    let spare = site.share(index.bytes() as u64)?.into_iter().min().unwrap_or(0);
    let room = ((agreed_room(crew, site)? + spare) / 3 * 2).min(crew.tuning.index_bytes);
    let (shape, copies) = (Shape::of(&children.parts), if site.ranks() > 1 { 3 } else { 0 });
    let slices = children
        .slices(room, |part| shape.least_bytes(part.len) + copies * (part.bytes + part.len));
    let reaches: Vec<_> =
        slices.iter().map(|parts| Reach::of(parts.iter().map(|it| it.outline.range))).collect();
    let (shelf, spill) =
        (site.begin(name)?, if slices.len() > 1 { site.temporary()? } else { None });
    for (number, slice) in slices.iter().enumerate() {
        index.load(crew, &gather(site, slice)?, shape, room)?;
        let bounds = slice.first().zip(slice.last()).filter(|_| slices.len() > 1);
        let keys = bounds
            .map(|(first, last)| K::narrow(first.outline.first)..=K::narrow(last.outline.last));
        let last_visit = |reach: Reach| reaches.iter().rposition(|it| it.meets(reach)).unwrap_or(0);
        let mut parts = level.own_mut();
        parts.retain(|part| part.reach.meets(reaches[number]) || last_visit(part.reach) == number);
        let pass = Pass { goal, index, keys };
        crew.map_with(hands, parts.into_iter(), |worker, hand, part| {
            let is_last = last_visit(part.reach) == number;
            let so_far = part.worths.is_here().then(|| part.worths.load()).transpose()?;
            if part.outline.len > hand.worths.capacity() {
                memory::admit::<(K, Worth)>(part.outline.len, &worker.budget)?;
            }
            hand.take(part.keys.load()?.iter(), so_far.as_deref(), goal);
            let worths = hand.solve(worker, &pass, is_last)?;
            part.outline.layout = worths.layout;
            part.worths = Slot::new(worths, if is_last { shelf.as_ref() } else { spill.as_ref() })?;
            Ok(())
        })?;
    }
    let own = level.parts.iter().enumerate().filter(|(_, part)| part.keys.is_here());
    let layouts: Vec<_> = own.map(|(place, part)| (place, part.outline.layout)).collect();
    for (place, layout) in site.share(layouts)?.into_iter().flatten() {
        level.parts[place].outline.layout = layout;
    }
    let record =
        level.parts.iter().map(|it| (it.outline.first, it.outline.layout, it.worths.extent()));
    seal(shelf.as_deref(), record.collect::<Record>())
}

/// The children that can be looked up.
struct Pass<'a, K> {
    goal: Goal,
    index: &'a Index<K>,
    /// `None` if that is all of them.
    keys: Option<RangeInclusive<K>>,
}

/// One thread's buffers.
#[derive(Default)]
#[repr(align(128))] // Neighbours in a list must not share a cache line.
struct Hand<K> {
    /// The positions that are not settled yet, and the index of each in its part.
    keys: Vec<K>,
    places: Vec<usize>,
    /// Between slices, the best so far; or for Grundy values a bit for each value so far.
    worths: Vec<Worth>,
    children: Children<K>,
    done: Vec<(usize, Option<i64>)>,
    /// The children in the slice, and the index of each among all.
    picked: Vec<K>,
    picks: Vec<usize>,
    found: Vec<Worth>,
    values: Vec<u64>,
}

impl<K: Key> Hand<K> {
    fn take(
        &mut self,
        keys: impl ExactSizeIterator<Item = K>,
        so_far: Option<&WorthColumn>,
        goal: Goal,
    ) {
        let len = keys.len();
        self.keys.clear();
        self.places.clear();
        self.worths.clear();
        self.keys.extend(keys);
        let Some(so_far) = so_far else {
            self.places.extend(0..len);
            return self.worths.resize(len, UNSEEN);
        };
        self.worths.extend((0..len).map(|at| so_far.get(at)));
        self.places
            .extend((0..len).filter(|&at| goal != Goal::Outcome || self.worths[at].value < 1));
        (0..self.places.len()).for_each(|open| self.keys[open] = self.keys[self.places[open]]);
        self.keys.truncate(self.places.len());
    }

    fn solve(
        &mut self,
        worker: &mut Worker<K>,
        pass: &Pass<K>,
        is_last: bool,
    ) -> Result<WorthColumn> {
        let mut next = 0;
        while next < self.keys.len() {
            worker.expand_run(&self.keys[next..], BATCH, &mut self.children, &mut self.done)?;
            memory::admit::<Worth>(self.children.len(), &worker.budget)?;
            match &pass.keys {
                None => self.solve_batch(worker, pass, next)?,
                Some(keys) => self.improve_batch(worker, pass, keys, next, is_last)?,
            }
            next += self.done.len();
        }
        Ok(WorthColumn::new(&self.worths))
    }

    /// Values the positions from `next` on, which have just been expanded.
    #[inline(never)]
    fn solve_batch(
        &mut self,
        worker: &Worker<K>,
        &Pass { goal, index, .. }: &Pass<K>,
        next: usize,
    ) -> Result<()> {
        let Self { keys, worths, children, done, found, values, .. } = self;
        index.get_all(&children.keys, found)?;
        let (mut first, traits) = (0, &worker.traits);
        let is_plain = goal == Goal::Outcome && !traits.has_again && !traits.puzzle;
        for ((&key, worth), &(end, ending)) in
            keys[next..].iter().zip(&mut worths[next..]).zip(&*done)
        {
            let found = found[first..end].iter().copied();
            *worth = if is_plain {
                Worth::plain(
                    ending.unwrap_or(-found.fold(1, |least, child| least.min(child.value))),
                )
            } else if let Some(value) = ending {
                backup::at_end(goal, value)?
            } else {
                let edges = (first..end).map(|child| children.edge(child, traits));
                backup::combine(goal, worker.mover(goal, key), edges.zip(found), values)?
            };
            first = end;
        }
        Ok(())
    }

    /// The same for just the moves into a slice.
    #[inline(never)]
    fn improve_batch(
        &mut self,
        worker: &Worker<K>,
        pass: &Pass<K>,
        slice: &RangeInclusive<K>,
        next: usize,
        is_last: bool,
    ) -> Result<()> {
        let (Self { keys, places, worths, children, done, picked, picks, found, .. }, goal) =
            (self, pass.goal);
        picked.resize(children.len(), K::default());
        picks.resize(children.len(), 0);
        let mut count = 0;
        for (child, &key) in children.keys.iter().enumerate() {
            (picked[count], picks[count]) = (key, child);
            count += usize::from((key >= *slice.start()) & (key <= *slice.end()));
        }
        pass.index.get_all(&picked[..count], found)?;
        let mut moves = picks[..count].iter().zip(&*found).peekable();
        for ((&key, &at), &(end, ending)) in keys[next..].iter().zip(&places[next..]).zip(&*done) {
            let best = &mut worths[at];
            while let Some((&child, &worth)) = moves.next_if(|&(&child, _)| child < end) {
                let worth = backup::through(goal, children.edge(child, &worker.traits), worth)?;
                *best = match goal {
                    Goal::Grundy => Worth::plain(best.value | 1 << worth.value.min(63)),
                    _ if *best == UNSEEN => worth,
                    _ => backup::better(goal, worker.mover(goal, key), *best, worth),
                };
            }
            match (ending, goal) {
                (Some(value), _) => *best = backup::at_end(goal, value)?,
                _ if !is_last => {}
                _ if *best == UNSEEN => return Err(backup::fickle_moves()),
                (_, Goal::Grundy) if best.value.trailing_ones() >= 63 => {
                    let message = "a Grundy value passes 62 in a stage that does not fit in memory";
                    return Err(Error::new(ErrorKind::Memory, message).help("raise --memory"));
                }
                (_, Goal::Grundy) => *best = Worth::plain(best.value.trailing_ones().into()),
                _ => {}
            }
        }
        Ok(())
    }
}
