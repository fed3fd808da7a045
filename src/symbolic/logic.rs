//! Truth values that depend on a position: decision diagrams on its bits, or automata on its digits.

use std::cell::{Cell, OnceCell};
use std::ops::{BitAnd, BitOr, BitXor, Not};
use std::rc::Rc;

use hashbrown::HashSet;

use super::diagrams::{Diagrams, Node, Substitution, Variable};
use super::pieces::Arithmetic;
use super::symbol::beyond;
use crate::automata::{Connective, Dfa, Numeration, Track};
use crate::game::{Budget, Error, Result};

const POLL_EVERY: u32 = 64;

pub(crate) enum Form {
    Diagrams(Box<Diagrams>),
    Automata(Box<Arithmetic>),
}

/// The sets of one proof.
pub(crate) struct Logic {
    form: Form,
    budget: Budget,
    operations: Cell<u32>,
    /// The cap that was passed. From then on every result is missing.
    failure: OnceCell<Error>,
    /// The first system in which the rules or the theory ask for the digits of an unknown.
    pub named: Rc<OnceCell<Numeration>>,
}

#[derive(Clone)]
enum Set {
    Diagram(Node),
    Automaton(Rc<Dfa>),
    Missing,
}

/// A truth value for each choice of the variables, or a set of such choices.
///
/// Operators cannot fail: past a cap they give a missing value, and any question after that is an
/// error. So a cap can never pass for an answer.
#[derive(Clone)]
pub(crate) struct Bit {
    set: Set,
    logic: Rc<Logic>,
}

/// Some of the variables.
pub(crate) enum Group {
    /// Their conjunction.
    Bits(Bit),
    Tracks(Vec<Track>),
}

/// Variables, each with the one that takes its place.
pub(crate) enum Renaming {
    Bits(Substitution),
    /// It keeps their order.
    Tracks(Vec<(Track, Track)>),
}

impl Logic {
    pub fn new(form: Form, named: &Rc<OnceCell<Numeration>>, budget: &Budget) -> Rc<Self> {
        let (operations, failure) = Default::default();
        Rc::new(Self { form, budget: budget.clone(), operations, failure, named: named.clone() })
    }

    pub fn arithmetic(&self) -> Option<&Arithmetic> {
        if let Form::Automata(arithmetic) = &self.form { Some(arithmetic) } else { None }
    }

    /// Fails unless integers are written in this system.
    pub fn use_system(&self, system: &Numeration) -> Result<()> {
        self.named.get_or_init(|| system.clone());
        match self.arithmetic() {
            Some(arithmetic) if arithmetic.automata.system == *system => Ok(()),
            Some(_) => Err(beyond("digits in two systems")),
            None => Err(beyond("digits")),
        }
    }

    pub fn constant(self: &Rc<Self>, value: bool) -> Bit {
        let set = match &self.form {
            Form::Diagrams(diagrams) => Set::Diagram(diagrams.constant(value)),
            Form::Automata(_) => Set::Automaton(Dfa::constant(value)),
        };
        Bit { set, logic: self.clone() }
    }

    /// One bit, in a diagram.
    pub fn variable(self: &Rc<Self>, number: Variable) -> Bit {
        self.diagram(|diagrams| diagrams.variable(number))
    }

    pub fn all(self: &Rc<Self>, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(self.constant(true), |all, bit| all & bit)
    }

    pub fn any(self: &Rc<Self>, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(self.constant(false), |any, bit| any | bit)
    }

    /// Lets a long loop stop once its results are missing.
    pub fn within_caps(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Does some work, unless any has failed.
    fn attempt<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        let count = self.operations.replace(self.operations.get().wrapping_add(1));
        let poll = || if count.is_multiple_of(POLL_EVERY) { self.budget.poll() } else { Ok(()) };
        let result = self.within_caps().and_then(|()| poll()).and_then(|()| work());
        result.map_err(|error| self.failure.set(error)).ok()
    }

    fn diagram(self: &Rc<Self>, operation: impl FnOnce(&Diagrams) -> Result<Node>) -> Bit {
        let Form::Diagrams(diagrams) = &self.form else { return self.missing() };
        // Diagrams poll for themselves.
        let node = self.within_caps().and_then(|()| operation(diagrams));
        let node = node.map_err(|error| self.failure.set(error)).ok();
        Bit { set: node.map_or(Set::Missing, Set::Diagram), logic: self.clone() }
    }

    /// Does some work on automata, unless any has failed.
    pub fn reckon<T>(&self, work: impl FnOnce(&Arithmetic) -> Result<T>) -> Option<T> {
        self.attempt(|| work(self.arithmetic().ok_or_else(|| beyond("digits"))?))
    }

    pub fn automaton(self: &Rc<Self>, work: impl FnOnce(&Arithmetic) -> Result<Rc<Dfa>>) -> Bit {
        Bit { set: self.reckon(work).map_or(Set::Missing, Set::Automaton), logic: self.clone() }
    }

    fn missing(self: &Rc<Self>) -> Bit {
        Bit { set: Set::Missing, logic: self.clone() }
    }

    /// Makes every later result missing.
    pub fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    pub fn failure(&self) -> Error {
        self.failure.get_or_init(|| beyond("this")).clone()
    }
}

impl Renaming {
    /// The first of each pair is a variable, and the second any function.
    pub fn of_bits<'a>(
        logic: &Logic,
        pairs: impl Iterator<Item = (&'a Bit, &'a Bit)>,
    ) -> Result<Self> {
        let nodes = pairs.map(|(old, new)| match (&old.set, &new.set) {
            (Set::Diagram(old), Set::Diagram(new)) => Ok((old.clone(), new.clone())),
            _ => Err(logic.failure()),
        });
        let Form::Diagrams(diagrams) = &logic.form else { return Err(beyond("bits")) };
        Ok(Self::Bits(diagrams.substitution(nodes.collect::<Result<_>>()?)))
    }
}

impl Bit {
    pub fn logic(&self) -> &Rc<Logic> {
        &self.logic
    }

    pub fn dfa(&self) -> Result<&Rc<Dfa>> {
        if let Set::Automaton(dfa) = &self.set { Ok(dfa) } else { Err(self.logic.failure()) }
    }

    /// Whether it is true for some choice of the variables.
    pub fn is_possible(&self) -> Result<bool> {
        self.logic.within_caps()?;
        match &self.set {
            Set::Missing => Err(self.logic.failure()),
            _ => Ok(self.as_constant() != Some(false)),
        }
    }

    pub fn meets(&self, other: &Self) -> Result<bool> {
        (self & other).is_possible()
    }

    pub fn as_constant(&self) -> Option<bool> {
        match &self.set {
            Set::Diagram(node) => node.as_constant(),
            Set::Automaton(dfa) => dfa.as_constant(),
            Set::Missing => None,
        }
    }

    /// Adds the variables that a diagram depends on.
    pub fn support(&self, variables: &mut HashSet<Variable>) -> Result<()> {
        match (&self.set, &self.logic.form) {
            (Set::Diagram(node), Form::Diagrams(diagrams)) => diagrams.support(node, variables),
            _ => Err(self.logic.failure()),
        }
    }

    /// It may miss equal automata, if one has a track that makes no difference.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.set, &other.set) {
            (Set::Diagram(a), Set::Diagram(b)) => a == b,
            (Set::Automaton(a), Set::Automaton(b)) => a == b,
            _ => false,
        }
    }

    pub fn choose(&self, yes: &Self, no: &Self) -> Self {
        match (&self.set, &yes.set, &no.set) {
            (Set::Diagram(test), Set::Diagram(yes), Set::Diagram(no)) => {
                self.logic.diagram(|it| it.choose(test, yes, no))
            }
            _ => (self & yes) | (!self & no),
        }
    }

    /// True where some values of these variables make it true.
    pub fn for_some(&self, variables: &Group) -> Self {
        match (&self.set, variables) {
            (Set::Diagram(node), Group::Bits(Bit { set: Set::Diagram(bound), .. })) => {
                self.logic.diagram(|it| it.and_exists(node, node, bound))
            }
            (Set::Automaton(dfa), Group::Tracks(bound)) => {
                self.logic.automaton(|it| it.automata.exists(dfa, |track| bound.contains(&track)))
            }
            _ => self.logic.missing(),
        }
    }

    /// `(self & other).for_some(variables)`, which diagrams do without the large step between.
    pub fn meets_for_some(&self, other: &Self, variables: &Group) -> Self {
        match (&self.set, &other.set, variables) {
            (
                Set::Diagram(a),
                Set::Diagram(b),
                Group::Bits(Bit { set: Set::Diagram(bound), .. }),
            ) => self.logic.diagram(|it| it.and_exists(a, b, bound)),
            _ => (self & other).for_some(variables),
        }
    }

    pub fn renamed(&self, renaming: &Renaming) -> Self {
        match (&self.set, renaming) {
            (Set::Diagram(node), Renaming::Bits(pairs)) => {
                self.logic.diagram(|it| it.substitute(node, pairs))
            }
            (Set::Automaton(dfa), Renaming::Tracks(pairs)) => {
                let new =
                    |old: &Track| pairs.iter().find(|it| it.0 == *old).map_or(*old, |it| it.1);
                self.logic.automaton(|_| Ok(dfa.renamed(dfa.tracks().iter().map(new).collect())))
            }
            _ => self.logic.missing(),
        }
    }

    pub fn join(&self, connective: Connective, other: &Self) -> Self {
        match (&self.set, &other.set) {
            (Set::Diagram(a), Set::Diagram(b)) => self.logic.diagram(|it| match connective {
                Connective::And => it.and(a, b),
                Connective::Or => it.or(a, b),
                Connective::Xor => it.xor(a, b),
            }),
            (Set::Automaton(a), Set::Automaton(b)) => {
                self.logic.automaton(|it| it.automata.join(connective, a, b))
            }
            _ => self.logic.missing(),
        }
    }
}

/// Defines an operator for both owned and borrowed operands.
macro_rules! operator {
    ($trait:ident, $method:ident, $connective:path) => {
        operator!($trait, $method, $connective, Bit, Bit);
        operator!($trait, $method, $connective, Bit, &Bit);
        operator!($trait, $method, $connective, &Bit, Bit);
        operator!($trait, $method, $connective, &Bit, &Bit);
    };
    ($trait:ident, $method:ident, $connective:path, $left:ty, $right:ty) => {
        impl $trait<$right> for $left {
            type Output = Bit;
            fn $method(self, other: $right) -> Bit {
                self.join($connective, &other)
            }
        }
    };
}

operator!(BitAnd, bitand, Connective::And);
operator!(BitOr, bitor, Connective::Or);
operator!(BitXor, bitxor, Connective::Xor);

impl Not for &Bit {
    type Output = Bit;
    fn not(self) -> Bit {
        match &self.set {
            Set::Diagram(node) => self.logic.diagram(|it| it.not(node)),
            _ => self ^ self.logic.constant(true),
        }
    }
}

impl Not for Bit {
    type Output = Bit;
    fn not(self) -> Bit {
        !&self
    }
}
