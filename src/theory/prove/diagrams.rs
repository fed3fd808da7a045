//! Binary decision diagrams, within a cap on their nodes.

pub(super) use oxidd::bcdd::BCDDFunction as Node;
use oxidd::bcdd::BCDDManagerRef;
use oxidd::util::AllocResult;
use oxidd::{BooleanFunction, Function, Manager, ManagerRef};

use crate::game::{Error, ErrorKind, Result};

pub(super) struct Diagrams {
    manager: BCDDManagerRef,
    pub truth: Node,
    most_nodes: usize,
}

impl Diagrams {
    /// Lower-numbered variables are nearer the root.
    pub fn new(variables: u32, most_nodes: usize) -> Self {
        // With too small a cache, an operation redoes its work exponentially often.
        let cache = (most_nodes / 8).max(most_nodes.min(1 << 19) / 2);
        let manager = oxidd::bcdd::new_manager(most_nodes, cache, 1);
        let truth = manager.with_manager_exclusive(|manager| {
            manager.add_vars(variables);
            Node::t(manager)
        });
        Self { manager, truth, most_nodes }
    }

    pub fn variable(&self, number: u32) -> AllocResult<Node> {
        self.manager.with_manager_shared(|manager| Node::var(manager, number))
    }

    /// Out of room, it tries again without the garbage, unless so little goes that it would soon
    /// be back.
    pub fn make(&self, operation: impl Fn() -> AllocResult<Node>) -> Result<Node> {
        let again = || {
            let kept = self.manager.with_manager_exclusive(|manager| {
                manager.gc();
                manager.num_inner_nodes()
            });
            (kept < self.most_nodes / 2).then(&operation)?.ok()
        };
        operation().ok().or_else(again).ok_or_else(|| {
            let message = format!("the argument needs more than {} diagram nodes", self.most_nodes);
            Error::new(ErrorKind::Limit, message)
        })
    }
}

/// The number of the variable that a node is.
pub(super) fn number(variable: &Node) -> u32 {
    variable
        .with_manager_shared(|manager, edge| manager.level_to_var(manager.get_node(edge).level()))
}
