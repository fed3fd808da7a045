//! A warning for changes that a move with `part` drops, since it leads only to the parts it emits.

use super::Checker;
use super::copies::root_name;
use super::scope::Meaning;
use crate::lang::syntax::ast::{self, ExprKind, Stmt, StmtKind};

pub(super) fn has_part(stmts: &[Stmt]) -> bool {
    let mut found = false;
    ast::walk(stmts, &mut |stmt| found |= matches!(stmt.kind, StmtKind::Part(_)));
    found
}

impl Checker<'_> {
    /// Whether a `part` may run in or after these statements, given whether one may after them.
    pub(super) fn warn_of_dropped_changes(&mut self, stmts: &[Stmt], mut follows: bool) -> bool {
        for stmt in stmts.iter().rev() {
            match &stmt.kind {
                StmtKind::Part(_) => follows = true,
                StmtKind::Return(_) => follows = false,
                StmtKind::If(arms, otherwise) => {
                    let (after, bodies) = (follows, arms.iter().map(|(_, body)| body));
                    follows = false;
                    for body in bodies.chain([otherwise]) {
                        follows |= self.warn_of_dropped_changes(body, after);
                    }
                }
                StmtKind::For(_, _, body, otherwise) | StmtKind::While(_, body, otherwise) => {
                    follows |= self.warn_of_dropped_changes(otherwise, follows);
                    follows |= has_part(body);
                    self.warn_of_dropped_changes(body, follows);
                }
                _ if follows => {}
                StmtKind::Assign(targets, _) => {
                    targets.iter().for_each(|it| self.warn_if_field(it))
                }
                StmtKind::Update(target, ..) => self.warn_if_field(target),
                _ => {}
            }
        }
        follows
    }

    fn warn_if_field(&mut self, target: &ast::Expr) {
        if let ExprKind::List(targets, _) = &target.kind {
            targets.iter().for_each(|target| self.warn_if_field(target));
        } else if let Some(name) = root_name(target)
            && matches!(self.visible(name), Some(Meaning::Field(_)))
        {
            let message = format!(
                "this change is lost: a move with `part` leads only to the parts that it emits; \
                 to keep a component, write `part {name} = …`"
            );
            self.warn(target.span, message);
        }
    }
}
