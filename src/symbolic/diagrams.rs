//! Binary decision diagrams with complemented edges.
//!
//! Every step is counted against the budget, so a proof has the same fate on every machine, and can
//! be stopped in the middle of an operation.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet, HashTable};

use crate::game::{Budget, Error, ErrorKind, Result};

/// Twice the index of a vertex, plus 1 for its negation.
type Edge = u32;
const TRUE: Edge = 0;
const FALSE: Edge = 1;

/// Lower-numbered variables are nearer the root. The constant comes after them all.
pub(crate) type Variable = u32;
const NO_VARIABLE: Variable = u32::MAX;

/// In a cache entry, these stand in for a third operand, or mark the first.
const AND: u32 = u32::MAX;
const SUBSTITUTE: u32 = u32::MAX - 1;
const AND_EXISTS: u32 = 1 << 31;
const EMPTY_ENTRY: [u32; 4] = [u32::MAX; 4];

const STEPS_A_POLL: u64 = 1 << 10;
const FIRST_COLLECTION: usize = 1 << 20;
const CACHE_ENTRIES: std::ops::RangeInclusive<usize> = 1 << 10..=1 << 22;

/// A Boolean function. While one is held, its vertices are not collected.
#[derive(Clone, PartialEq)]
pub(crate) struct Node(Rc<Edge>);

impl Node {
    pub fn as_constant(&self) -> Option<bool> {
        (*self.0 <= FALSE).then_some(*self.0 == TRUE)
    }
}

/// Variables, each with the function that takes its place.
pub(crate) struct Substitution {
    number: u32,
    functions: HashMap<Variable, Node>,
    last: Variable,
}

/// `high` is never negated, so each function has one form.
#[derive(Clone, Copy, PartialEq)]
struct Vertex {
    variable: Variable,
    low: Edge,
    high: Edge,
}

/// An operation was given up. [`Store::failure`] says why, unless there was just no room.
struct Halt;

type Step = std::result::Result<Edge, Halt>;

pub(crate) struct Diagrams(RefCell<Store>);

struct Store {
    vertices: Vec<Vertex>,
    /// The indices of the vertices in use, and of the others.
    unique: HashTable<u32>,
    free: Vec<u32>,
    /// Three operands and their result.
    cache: Vec<[u32; 4]>,
    /// Every node that has been handed out. One that only this list holds is garbage.
    handles: Vec<Node>,
    constants: [Node; 2],
    most_nodes: usize,
    next_collection: usize,
    substitutions: u32,
    steps: u64,
    budget: Budget,
    failure: Option<Error>,
}

fn hash([a, b, c]: [u32; 3]) -> u64 {
    let mixed = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 29 ^ u64::from(c)).wrapping_mul(0xd134_2543_de82_ef95);
    mixed ^ mixed >> 32
}

impl Vertex {
    fn hash(self) -> u64 {
        hash([self.low, self.high, self.variable])
    }
}

impl Diagrams {
    pub fn new(most_nodes: usize, budget: &Budget) -> Self {
        Self(RefCell::new(Store {
            vertices: vec![Vertex { variable: NO_VARIABLE, low: TRUE, high: TRUE }],
            unique: HashTable::new(),
            free: Vec::new(),
            cache: vec![EMPTY_ENTRY; *CACHE_ENTRIES.start()],
            handles: Vec::new(),
            constants: [TRUE, FALSE].map(|edge| Node(edge.into())),
            most_nodes,
            next_collection: FIRST_COLLECTION,
            substitutions: 0,
            steps: 0,
            budget: budget.clone(),
            failure: None,
        }))
    }

    pub fn constant(&self, value: bool) -> Node {
        self.0.borrow().constants[usize::from(!value)].clone()
    }

    pub fn variable(&self, variable: Variable) -> Result<Node> {
        self.make(&[], |store| store.vertex(variable, FALSE, TRUE))
    }

    pub fn not(&self, f: &Node) -> Result<Node> {
        self.make(&[], |_| Ok(*f.0 ^ 1))
    }

    pub fn and(&self, f: &Node, g: &Node) -> Result<Node> {
        self.make(&[f, g], |store| store.and(*f.0, *g.0))
    }

    pub fn or(&self, f: &Node, g: &Node) -> Result<Node> {
        self.make(&[f, g], |store| store.or(*f.0, *g.0))
    }

    pub fn xor(&self, f: &Node, g: &Node) -> Result<Node> {
        self.make(&[f, g], |store| store.choose(*f.0, *g.0 ^ 1, *g.0))
    }

    pub fn choose(&self, test: &Node, yes: &Node, no: &Node) -> Result<Node> {
        self.make(&[test, yes, no], |store| store.choose(*test.0, *yes.0, *no.0))
    }

    /// Where both are true for some values of the variables whose conjunction is `bound`.
    pub fn and_exists(&self, f: &Node, g: &Node, bound: &Node) -> Result<Node> {
        self.make(&[f, g], |store| store.and_exists(*f.0, *g.0, *bound.0))
    }

    /// The first of each pair is a variable.
    pub fn substitution(&self, pairs: Vec<(Node, Node)>) -> Substitution {
        let store = &mut *self.0.borrow_mut();
        let functions: HashMap<_, _> =
            pairs.into_iter().map(|(old, new)| (store.top(*old.0), new)).collect();
        store.substitutions += 1;
        let last = functions.keys().copied().max().unwrap_or(0);
        Substitution { number: store.substitutions, functions, last }
    }

    pub fn substitute(&self, f: &Node, substitution: &Substitution) -> Result<Node> {
        self.make(&[f], |store| store.substitute(*f.0, substitution))
    }

    /// Adds the variables that a function depends on.
    pub fn support(&self, f: &Node, variables: &mut HashSet<Variable>) -> Result<()> {
        let store = self.0.borrow();
        let (mut pending, mut seen) = (vec![*f.0 >> 1], HashSet::new());
        while let Some(index) = pending.pop() {
            if index != 0 && seen.insert(index) {
                let Vertex { variable, low, high } = store.vertices[index as usize];
                variables.insert(variable);
                pending.extend([low >> 1, high >> 1]);
            }
        }
        store.budget.spend(seen.len() as u64)
    }

    /// Out of room, it tries again without the garbage, unless so little goes that it would soon
    /// be back.
    fn make(&self, operands: &[&Node], operation: impl Fn(&mut Store) -> Step) -> Result<Node> {
        let store = &mut *self.0.borrow_mut();
        if store.unique.len() >= store.next_collection {
            store.collect();
        }
        let mut made = store.step().and_then(|()| operation(store));
        if made.is_err() && store.failure.is_none() {
            store.collect();
            if store.unique.len() < store.most_nodes / 2 {
                made = operation(store);
            }
        }
        let Ok(edge) = made else {
            let message =
                format!("the argument needs more than {} diagram nodes", store.most_nodes);
            return Err(store.failure.take().unwrap_or(Error::new(ErrorKind::Limit, message)));
        };
        let mut held = operands.iter().copied().chain(&store.constants);
        if let Some(node) = held.find(|node| *node.0 == edge) {
            return Ok(node.clone());
        }
        if store.handles.len() == store.handles.capacity() {
            store.drop_dead_handles();
            store.handles.reserve(store.handles.len() + 256);
        }
        let node = Node(edge.into());
        store.handles.push(node.clone());
        Ok(node)
    }
}

impl Store {
    #[inline]
    fn step(&mut self) -> std::result::Result<(), Halt> {
        self.steps += 1;
        if !self.steps.is_multiple_of(STEPS_A_POLL) {
            return Ok(());
        }
        let allowed = self.budget.spend(STEPS_A_POLL).and_then(|()| self.budget.poll());
        self.halt_on(allowed)
    }

    fn halt_on(&mut self, result: Result<()>) -> std::result::Result<(), Halt> {
        self.failure = result.err();
        if self.failure.is_some() { Err(Halt) } else { Ok(()) }
    }

    #[inline]
    fn top(&self, f: Edge) -> Variable {
        self.vertices[(f >> 1) as usize].variable
    }

    /// The function where a variable, which is not below its top, is false and where it is true.
    #[inline]
    fn branches(&self, f: Edge, variable: Variable) -> (Edge, Edge) {
        let vertex = self.vertices[(f >> 1) as usize];
        if vertex.variable == variable {
            (vertex.low ^ (f & 1), vertex.high ^ (f & 1))
        } else {
            (f, f)
        }
    }

    fn vertex(&mut self, variable: Variable, low: Edge, high: Edge) -> Step {
        if low == high {
            return Ok(low);
        }
        let negation = high & 1;
        let vertex = Vertex { variable, low: low ^ negation, high: high ^ negation };
        if let Some(index) =
            self.unique.find(vertex.hash(), |&it| self.vertices[it as usize] == vertex)
        {
            return Ok(index << 1 | negation);
        } else if self.unique.len() >= self.most_nodes {
            return Err(Halt);
        }
        let index = match self.free.pop() {
            Some(index) => index,
            None => self.new_index()?,
        };
        self.vertices[index as usize] = vertex;
        self.unique.insert_unique(vertex.hash(), index, |&it| self.vertices[it as usize].hash());
        Ok(index << 1 | negation)
    }

    fn new_index(&mut self) -> Step {
        let count = self.vertices.len();
        if count.is_power_of_two() {
            let room = self.budget.admit(4 * size_of_val(&self.vertices[..]) as u64);
            self.halt_on(room)?;
            // With too small a cache, an operation redoes its work exponentially often.
            if CACHE_ENTRIES.contains(&(2 * count)) && 2 * count > self.cache.len() {
                self.cache = vec![EMPTY_ENTRY; 2 * count];
            }
        }
        self.vertices.push(self.vertices[0]);
        Ok(count as u32)
    }

    #[inline]
    fn cached(&mut self, key: [u32; 3], work: impl FnOnce(&mut Self) -> Step) -> Step {
        let hash = hash(key) as usize;
        let entry = self.cache[hash & (self.cache.len() - 1)];
        if entry[..3] == key {
            return Ok(entry[3]);
        }
        self.step()?;
        let result = work(self)?;
        let place = hash & (self.cache.len() - 1);
        self.cache[place] = [key[0], key[1], key[2], result];
        Ok(result)
    }

    fn and(&mut self, f: Edge, g: Edge) -> Step {
        let (f, g) = (f.min(g), f.max(g));
        if f == TRUE || f == g {
            return Ok(g);
        } else if f == FALSE || f == g ^ 1 {
            return Ok(FALSE);
        }
        self.cached([f, g, AND], |store| {
            let top = store.top(f).min(store.top(g));
            let ((f0, f1), (g0, g1)) = (store.branches(f, top), store.branches(g, top));
            let (low, high) = (store.and(f0, g0)?, store.and(f1, g1)?);
            store.vertex(top, low, high)
        })
    }

    fn or(&mut self, f: Edge, g: Edge) -> Step {
        Ok(self.and(f ^ 1, g ^ 1)? ^ 1)
    }

    fn choose(&mut self, f: Edge, g: Edge, h: Edge) -> Step {
        if f == TRUE || g == h {
            return Ok(g);
        } else if f & 1 == 1 {
            return self.choose(f ^ 1, h, g);
        } else if g & 1 == 1 {
            return Ok(self.choose(f, g ^ 1, h ^ 1)? ^ 1);
        } else if g == TRUE || g == f {
            return self.or(f, h);
        } else if h == FALSE || h == f {
            return self.and(f, g);
        } else if h == TRUE || h == f ^ 1 {
            return self.or(f ^ 1, g);
        }
        self.cached([f, g, h], |store| {
            let top = store.top(f).min(store.top(g)).min(store.top(h));
            let [(f0, f1), (g0, g1), (h0, h1)] = [f, g, h].map(|it| store.branches(it, top));
            let (low, high) = (store.choose(f0, g0, h0)?, store.choose(f1, g1, h1)?);
            store.vertex(top, low, high)
        })
    }

    fn and_exists(&mut self, f: Edge, g: Edge, mut bound: Edge) -> Step {
        let (f, g) = if f == g { (TRUE, g) } else { (f.min(g), f.max(g)) };
        if f == FALSE || f == g ^ 1 || g <= FALSE {
            return self.and(f, g);
        }
        let top = self.top(f).min(self.top(g));
        while self.top(bound) < top {
            bound = self.branches(bound, self.top(bound)).1;
        }
        if bound == TRUE {
            return self.and(f, g);
        }
        self.cached([f | AND_EXISTS, g, bound], |store| {
            let ((f0, f1), (g0, g1)) = (store.branches(f, top), store.branches(g, top));
            let (is_bound, low) = (store.top(bound) == top, store.and_exists(f0, g0, bound)?);
            if is_bound && low == TRUE {
                return Ok(TRUE);
            }
            let high = store.and_exists(f1, g1, bound)?;
            if is_bound { store.or(low, high) } else { store.vertex(top, low, high) }
        })
    }

    fn substitute(&mut self, f: Edge, substitution: &Substitution) -> Step {
        let top = self.top(f);
        if top > substitution.last {
            return Ok(f);
        }
        let result = self.cached([f & !1, substitution.number, SUBSTITUTE], |store| {
            let (low, high) = store.branches(f & !1, top);
            let low = store.substitute(low, substitution)?;
            let high = store.substitute(high, substitution)?;
            let test = match substitution.functions.get(&top) {
                Some(function) => *function.0,
                None => store.vertex(top, FALSE, TRUE)?,
            };
            store.choose(test, high, low)
        });
        Ok(result? ^ (f & 1))
    }

    fn drop_dead_handles(&mut self) {
        self.handles.retain(|node| Rc::strong_count(&node.0) > 1);
    }

    /// Frees the vertices that no held node reaches.
    fn collect(&mut self) {
        self.drop_dead_handles();
        let mut is_live = vec![false; self.vertices.len()];
        let mut pending: Vec<_> = self.handles.iter().map(|node| *node.0 >> 1).collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_live[index as usize], true) {
                let Vertex { low, high, .. } = self.vertices[index as usize];
                pending.extend([low >> 1, high >> 1]);
            }
        }
        self.unique.retain(|index| is_live[*index as usize]);
        self.free = (1..is_live.len() as u32).filter(|&index| !is_live[index as usize]).collect();
        self.cache.fill(EMPTY_ENTRY);
        self.next_collection =
            (3 * self.unique.len()).max(self.vertices.len()).max(FIRST_COLLECTION);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A function of six variables, with a bit for each choice of them.
    type Both = (Node, u64);

    fn table_of(variable: u32) -> u64 {
        (0..64).map(|row: u64| (row >> variable & 1) << row).sum()
    }

    fn fixed(table: u64, variable: u32, value: u64) -> u64 {
        let row_with = |row: u64| row & !(1 << variable) | value << variable;
        (0..64).map(|row| (table >> row_with(row) & 1) << row).sum()
    }

    #[test]
    fn nodes_are_equal_exactly_when_their_truth_tables_are() -> Result<()> {
        // So few nodes that garbage is collected again and again.
        let diagrams = Diagrams::new(2_000, &Budget::default());
        let mut random = fastrand::Rng::with_seed(1);
        let variable = |number| Ok((diagrams.variable(number)?, table_of(number)));
        let mut held: Vec<Both> = (0..24).map(|at| variable(at % 6)).collect::<Result<_>>()?;
        for _ in 0..20_000 {
            let [(f, a), (g, b), (h, c)] = [(); 3].map(|()| held[random.usize(..24)].clone());
            let number = random.u32(..6);
            let x = held[number as usize].0.clone();
            let made = match random.u8(..7) {
                0 => (diagrams.and(&f, &g)?, a & b),
                1 => (diagrams.or(&f, &diagrams.not(&g)?)?, a | !b),
                2 => (diagrams.choose(&f, &g, &h)?, a & b | !a & c),
                3 => {
                    let either = fixed(a & b, number, 0) | fixed(a & b, number, 1);
                    (diagrams.and_exists(&f, &g, &x)?, either)
                }
                4 => {
                    let substitution = diagrams.substitution(vec![(x, g)]);
                    let table = b & fixed(a, number, 1) | !b & fixed(a, number, 0);
                    (diagrams.substitute(&f, &substitution)?, table)
                }
                _ => (diagrams.xor(&f, &g)?, a ^ b),
            };
            assert!(held.iter().all(|(node, table)| (*node == made.0) == (*table == made.1)));
            let mut support = HashSet::new();
            diagrams.support(&made.0, &mut support)?;
            assert_eq!(support.contains(&number), fixed(made.1, number, 0) != made.1);
            held[random.usize(6..24)] = made;
        }
        Ok(())
    }

    #[test]
    fn one_operation_stops_when_its_allowance_is_spent() {
        let diagrams = Diagrams::new(1 << 24, &Budget::default().with_effort(100_000));
        let mut all = Ok(diagrams.constant(true));
        // Variables that are paired from afar make a diagram of 2^40 nodes.
        for number in 0..40 {
            all = all.and_then(|all| {
                let differ =
                    diagrams.xor(&diagrams.variable(number)?, &diagrams.variable(number + 40)?)?;
                diagrams.and(&all, &differ)
            });
        }
        assert_eq!(all.err().map(|error| error.kind()), Some(ErrorKind::Limit));
    }
}
