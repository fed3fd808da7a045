//! Truth values that depend on the bits of a position, as binary decision diagrams.

use std::cell::{Cell, OnceCell};
use std::ops::{BitAnd, BitOr, BitXor, Not};
use std::rc::Rc;

use oxidd::bcdd::{BCDDFunction as Node, BCDDManagerRef};
use oxidd::util::AllocResult;
use oxidd::{
    BooleanFunction, BooleanFunctionQuant, BooleanOperator, Function, FunctionSubst, Manager,
    ManagerRef, Subst,
};

use crate::game::{Budget, Error, ErrorKind, Result};

const POLL_EVERY: u32 = 64;

/// The diagrams of one proof.
pub(super) struct Logic {
    manager: BCDDManagerRef,
    truth: Node,
    most_nodes: usize,
    budget: Budget,
    operations: Cell<u32>,
    /// The cap that was passed. From then on every result is missing.
    failure: OnceCell<Error>,
}

/// A truth value for each choice of the variables, or a set of such choices.
///
/// Operators cannot fail: past a cap they give a missing value, which spreads, and which makes any
/// question about it an error. So a cap can never pass for an answer.
#[derive(Clone)]
pub(super) struct Bit {
    node: Option<Node>,
    logic: Rc<Logic>,
}

/// Variables, each with the one that takes its place.
pub(super) struct Renaming(Subst<Node>);

impl Logic {
    /// Lower-numbered variables are nearer the root.
    pub fn new(variables: u32, most_nodes: usize, budget: &Budget) -> Rc<Self> {
        // With too small a cache, an operation redoes its work exponentially often.
        let cache = (most_nodes / 8).max(most_nodes.min(1 << 19) / 2);
        let manager = oxidd::bcdd::new_manager(most_nodes, cache, 1);
        let truth = manager.with_manager_exclusive(|manager| {
            manager.add_vars(variables);
            Node::t(manager)
        });
        let (operations, failure) = Default::default();
        Rc::new(Self { manager, truth, most_nodes, budget: budget.clone(), operations, failure })
    }

    pub fn constant(self: &Rc<Self>, value: bool) -> Bit {
        let node = if value { Some(self.truth.clone()) } else { self.truth.not().ok() };
        Bit { node, logic: self.clone() }
    }

    pub fn variable(self: &Rc<Self>, number: u32) -> Bit {
        self.make(|| Some(self.manager.with_manager_shared(|manager| Node::var(manager, number))))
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

    /// `operation` gives `None` if an operand is missing.
    fn make(self: &Rc<Self>, operation: impl Fn() -> Option<AllocResult<Node>>) -> Bit {
        let count = self.operations.replace(self.operations.get().wrapping_add(1));
        if count.is_multiple_of(POLL_EVERY)
            && let Err(error) = self.budget.poll()
        {
            _ = self.failure.set(error);
        }
        let node = match self.failure.get() {
            None => operation().and_then(|made| made.ok().or_else(|| self.retry(&operation))),
            Some(_) => None,
        };
        if node.is_none() {
            self.failure.get_or_init(|| self.too_large());
        }
        Bit { node, logic: self.clone() }
    }

    /// Tries again without the garbage, unless so little goes that it would soon be back.
    fn retry(&self, operation: impl Fn() -> Option<AllocResult<Node>>) -> Option<Node> {
        let kept = self.manager.with_manager_exclusive(|manager| {
            manager.gc();
            manager.num_inner_nodes()
        });
        (kept < self.most_nodes / 2).then(operation)??.ok()
    }

    fn too_large(&self) -> Error {
        let message = format!("the argument needs more than {} diagram nodes", self.most_nodes);
        Error::new(ErrorKind::Limit, message)
    }
}

impl Renaming {
    pub fn new<'a>(pairs: impl Iterator<Item = (&'a Bit, &'a Bit)>) -> Result<Self> {
        let number = |variable: &Node| {
            variable.with_manager_shared(|manager, edge| {
                manager.level_to_var(manager.get_node(edge).level())
            })
        };
        let nodes = pairs.map(|(old, new)| Ok((number(old.node()?), new.node()?.clone())));
        let (old, new): (Vec<_>, Vec<_>) = nodes.collect::<Result<_>>()?;
        Ok(Self(Subst::new(old, new)))
    }
}

impl Bit {
    pub fn logic(&self) -> &Rc<Logic> {
        &self.logic
    }

    fn node(&self) -> Result<&Node> {
        let Self { node, logic } = self;
        node.as_ref().ok_or_else(|| logic.failure.get_or_init(|| logic.too_large()).clone())
    }

    /// Whether it is true for some choice of the variables.
    pub fn is_possible(&self) -> Result<bool> {
        self.node().map(Node::satisfiable)
    }

    pub fn meets(&self, other: &Self) -> Result<bool> {
        (self & other).is_possible()
    }

    pub fn as_constant(&self) -> Option<bool> {
        let node = self.node.as_ref()?;
        if *node == self.logic.truth { Some(true) } else { (!node.satisfiable()).then_some(false) }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.node.is_some() && self.node == other.node
    }

    pub fn choose(&self, yes: &Self, no: &Self) -> Self {
        self.logic.make(|| Some(self.node.as_ref()?.ite(yes.node.as_ref()?, no.node.as_ref()?)))
    }

    /// True where some values of `variables`, a conjunction of them, make it true.
    pub fn for_some(&self, variables: &Self) -> Self {
        self.join(variables, Node::exists)
    }

    /// `(self & other).for_some(variables)`, without the large step between.
    pub fn meets_for_some(&self, other: &Self, variables: &Self) -> Self {
        self.logic.make(|| {
            let (other, variables) = (other.node.as_ref()?, variables.node.as_ref()?);
            Some(self.node.as_ref()?.apply_exists(BooleanOperator::And, other, variables))
        })
    }

    pub fn renamed(&self, renaming: &Renaming) -> Self {
        self.logic.make(|| Some(self.node.as_ref()?.substitute(&renaming.0)))
    }

    fn join(&self, other: &Self, operation: fn(&Node, &Node) -> AllocResult<Node>) -> Self {
        self.logic.make(|| Some(operation(self.node.as_ref()?, other.node.as_ref()?)))
    }
}

/// Defines an operator for both owned and borrowed operands.
macro_rules! operator {
    ($trait:ident, $method:ident, $operation:path) => {
        operator!($trait, $method, $operation, Bit, Bit);
        operator!($trait, $method, $operation, Bit, &Bit);
        operator!($trait, $method, $operation, &Bit, Bit);
        operator!($trait, $method, $operation, &Bit, &Bit);
    };
    ($trait:ident, $method:ident, $operation:path, $left:ty, $right:ty) => {
        impl $trait<$right> for $left {
            type Output = Bit;
            fn $method(self, other: $right) -> Bit {
                self.join(&other, $operation)
            }
        }
    };
}

operator!(BitAnd, bitand, Node::and);
operator!(BitOr, bitor, Node::or);
operator!(BitXor, bitxor, Node::xor);

impl Not for &Bit {
    type Output = Bit;
    fn not(self) -> Bit {
        self.logic.make(|| Some(self.node.as_ref()?.not()))
    }
}

impl Not for Bit {
    type Output = Bit;
    fn not(self) -> Bit {
        !&self
    }
}
