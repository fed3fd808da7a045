//! The ways in which moves change a key's fields, as a relation that runs in both directions.

use hashbrown::HashSet;

use crate::game::FieldGroup;

/// Every position tries each kind of change, which is a set of fields, and a kind has an index.
const MOST_KINDS: usize = 24;
const MOST_BITS: u32 = 18;
const MOST_CHANGES: usize = 1 << 17;
const CACHE_BITS: u32 = 14;

/// Some fields had these bits, and a move flipped those.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Change {
    fields: u32,
    again: bool,
    from: u32,
    flipped: u32,
}

/// A function of a word that is the union of what it gives for each byte.
#[derive(Clone)]
struct ByBytes(Box<[[u32; 256]; 4]>);

impl ByBytes {
    fn new(of: impl Fn(u32) -> u32) -> Self {
        let table = |byte| std::array::from_fn(|value| of((value as u32) << (8 * byte)));
        Self(Box::new(std::array::from_fn(table)))
    }

    #[inline(always)]
    fn of(&self, word: u32) -> u32 {
        let [a, b, c, d] = word.to_le_bytes().map(usize::from);
        self.0[0][a] | self.0[1][b] | self.0[2][c] | self.0[3][d]
    }
}

/// The changes that one thread has seen.
#[derive(Clone)]
pub(super) struct Learner {
    masks: Vec<u32>,
    /// It is part of every change, since it says whose moves those are.
    turn: u32,
    /// Recent changes, as `from` and `flipped`, each with the position that last made it. The low
    /// bit of a slot's number is `again`.
    cache: Box<[[u32; 3]; 1 << CACHE_BITS]>,
    froms: Vec<u32>,
    changes: HashSet<Change>,
    kinds: HashSet<(u32, bool)>,
    /// The moves change too much for a relation to pay.
    pub has_given_up: bool,
}

/// Some moves, in columns. Those of one parent are neighbours.
#[derive(Default)]
pub(super) struct Moves {
    pub parents: Vec<u32>,
    pub children: Vec<u32>,
    pub again: Vec<bool>,
}

impl Moves {
    /// How many different ones a parent has. Parents come in increasing order.
    #[cold]
    pub fn distinct(&self, parent: u32) -> usize {
        let own = self.parents.partition_point(|&it| it < parent)
            ..self.parents.partition_point(|&it| it <= parent);
        let step = |at: usize| (self.children[at], self.again[at]);
        own.clone().filter(|&at| (own.start..at).all(|earlier| step(earlier) != step(at))).count()
    }
}

impl Learner {
    pub fn new(masks: &[u32], turn: u32) -> Self {
        Self {
            masks: masks.to_vec(),
            turn,
            // A change that flips nothing has no field but the turn, so none matches this.
            cache: Box::new([[u32::MAX, 0, 0]; 1 << CACHE_BITS]),
            froms: Vec::new(),
            changes: HashSet::new(),
            kinds: HashSet::new(),
            has_given_up: false,
        }
    }

    /// Notes these moves, and hands over each parent that may have the same one twice.
    #[inline(always)]
    pub fn learn(&mut self, moves: &Moves, group: Option<&FieldGroup>, mut doubt: impl FnMut(u32)) {
        let pairs = || moves.parents.iter().zip(&moves.children);
        let mut froms = std::mem::take(&mut self.froms);
        froms.clear();
        froms.extend(moves.parents.iter().map(|parent| parent & self.turn));
        for &mask in self.masks.iter().filter(|&&mask| mask != self.turn) {
            for (from, (parent, child)) in froms.iter_mut().zip(pairs()) {
                *from |= if (parent ^ child) & mask != 0 { parent & mask } else { 0 };
            }
        }
        for ((&from, &again), (&parent, &child)) in froms.iter().zip(&moves.again).zip(pairs()) {
            let flipped = parent ^ child;
            let hash =
                from.wrapping_mul(0x9e37_79b1).wrapping_add(flipped.wrapping_mul(0x85eb_ca6b));
            let slot =
                &mut self.cache[(hash >> (33 - CACHE_BITS)) as usize * 2 + usize::from(again)];
            // An earlier copy has left this parent in the slot, or else a move that displaced it has.
            if std::mem::replace(&mut slot[2], parent) == parent {
                doubt(parent);
            }
            if slot[0] != from || slot[1] != flipped {
                *slot = [from, flipped, parent];
                self.insert(parent, child, again, group);
            }
        }
        self.froms = froms;
    }

    #[cold]
    fn insert(&mut self, parent: u32, child: u32, again: bool, group: Option<&FieldGroup>) {
        if self.has_given_up || !self.add(parent, child, again) {
            return;
        }
        // The images of a move are moves too, though their positions are never expanded.
        for (parent, child) in group.iter().flat_map(|it| it.images(parent).zip(it.images(child))) {
            self.add(parent, child, again);
        }
    }

    fn add(&mut self, parent: u32, child: u32, again: bool) -> bool {
        let flipped = parent ^ child;
        let changed = self.masks.iter().filter(|&mask| mask & flipped != 0);
        let fields = changed.fold(self.turn, |all, mask| all | mask);
        if !self.changes.insert(Change { fields, again, from: parent & fields, flipped }) {
            return false;
        }
        self.kinds.insert((fields, again));
        self.has_given_up |= fields.count_ones() > MOST_BITS
            || self.kinds.len() > MOST_KINDS
            || self.changes.len() > MOST_CHANGES;
        true
    }
}

/// The changes to one set of fields.
pub(super) struct Kind {
    pub again: bool,
    /// From a key to those fields' bits, side by side.
    index: ByBytes,
    moves: Lists,
    unmoves: Lists,
}

/// For each index, the bits that each change flips.
struct Lists {
    starts: Vec<u32>,
    flips: Vec<u32>,
}

impl Lists {
    fn new(bits: u32, entries: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable();
        let start = |index| entries.partition_point(|entry| entry.0 < index) as u32;
        Self {
            starts: (0..=1 << bits).map(start).collect(),
            flips: entries.iter().map(|it| it.1).collect(),
        }
    }

    #[inline(always)]
    fn at(&self, index: u32) -> &[u32] {
        &self.flips[self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize]
    }
}

impl Kind {
    /// All that these threads have seen. `None` if that is too much.
    pub fn all<'a>(learners: impl Iterator<Item = &'a Learner>) -> Option<Vec<Self>> {
        let mut changes: Vec<_> = learners.flat_map(|it| it.changes.iter().copied()).collect();
        changes.sort_unstable();
        changes.dedup();
        let kinds = changes.chunk_by(|a, b| (a.fields, a.again) == (b.fields, b.again));
        let suits = kinds.clone().count() <= MOST_KINDS && changes.len() <= MOST_CHANGES;
        suits.then(|| kinds.map(Self::new).collect())
    }

    fn new(changes: &[Change]) -> Self {
        let Change { fields, again, .. } = changes[0];
        let places = (0..32).filter(|bit| fields >> bit & 1 == 1);
        let index = ByBytes::new(|key| {
            places.clone().zip(0..).map(|(bit, at)| (key >> bit & 1) << at).sum()
        });
        let lists = |end: fn(&Change) -> u32| {
            Lists::new(
                fields.count_ones(),
                changes.iter().map(|it| (index.of(end(it)), it.flipped)),
            )
        };
        Self { again, moves: lists(|it| it.from), unmoves: lists(|it| it.from ^ it.flipped), index }
    }

    /// What to flip in a key, to get each position that it may have a move to.
    #[inline(always)]
    pub fn moves(&self, key: u32) -> &[u32] {
        self.moves.at(self.index.of(key))
    }

    /// The same for each that may have a move to it.
    #[inline(always)]
    pub fn unmoves(&self, key: u32) -> &[u32] {
        self.unmoves.at(self.index.of(key))
    }
}
