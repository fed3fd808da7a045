//! What names mean where, and who may assign them.

use std::collections::{HashMap, HashSet};

use super::copies::Unread;
use super::effects::Unit;
use super::optional::GivenNone;
use super::retyping::Retyping;
use super::types::Ty;
use super::volatile::Volatile;
use super::{Checker, Typed, builtins};
use crate::lang::Form;
use crate::lang::ir::{ClaimKind, ExprKind, Span, Target, Variable};
use crate::lang::syntax::ast;
use crate::text::{closest, shortened};

/// The kind of text being checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Context {
    #[default]
    Formula,
    Param,
    Const,
    Bounds,
    /// A field's start value, a `require` or the `stage`.
    Rule,
    /// What a failed `require` says.
    Message,
    EndRule,
    /// A move's ranges and condition.
    MoveHeader,
    Move,
    Symmetry,
    Function,
    Show,
    View,
    Clicks,
    CheckLine,
    Theory,
    Judge,
}

#[derive(Clone, Copy)]
pub struct Global {
    pub meaning: Meaning,
    /// Which declaration it is.
    pub order: usize,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Param(usize),
    Const(usize),
    Field(usize),
    Function(usize),
}

impl Meaning {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Param(_) => "a param",
            Self::Const(_) => "a constant",
            Self::Field(_) => "a field",
            Self::Function(_) => "a function",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Local {
    pub ty: Ty,
    /// The block in which it was first assigned.
    pub block: usize,
    /// It holds an item of a loop's list.
    pub is_loop_item: bool,
    /// Only a comprehension sees it.
    pub is_private: bool,
}

/// One frame: a body, or an expression that stands alone.
#[derive(Default)]
pub struct Scope<'a> {
    pub context: Context,
    /// Declarations from this one on are not visible.
    pub order: usize,
    pub unit: usize,
    /// The function instance being checked.
    pub instance: Option<usize>,
    /// In a function that a judge defines.
    pub is_closure: bool,
    pub nonlocals: HashSet<&'a str>,
    pub locals: Vec<Local>,
    pub names: HashMap<&'a str, usize>,
    /// Every name that the body assigns anywhere.
    pub assigned: HashSet<&'a str>,
    read: HashSet<&'a str>,
    /// Each plain `name = …` to a local.
    pub plain_assignments: Vec<(&'a str, Span)>,
    pub loops: usize,
    pub block: usize,
    pub blocks: usize,
    /// The flag that a `break` clears, in a loop with an `else`.
    pub unbroken: Option<Target>,
    /// A `:=` has been met.
    pub binds_in_expression: bool,
    pub given_none: GivenNone<'a>,
    /// Within an expression or an assignment, what it changes on the way.
    pub volatile: Option<Volatile<'a>>,
    pub reads_stuck: bool,
    pub claims: Vec<(ClaimKind, Span)>,
    pub retyping: Retyping<'a>,
    pub unread_changes: Unread<'a>,
    /// Each local that is changed in place, and how often each is read other than to recurse.
    pub changed: Unread<'a>,
    pub reads: HashMap<&'a str, isize>,
}

/// How a name comes to be assigned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Statement,
    Loop,
    Comprehension,
    MoveArgument,
}

pub const NAMED_VALUES: [(&str, i64); 4] =
    [("WIN", 1), ("DRAW", 0), ("LOSS", -1), ("INFINITE", i64::MAX)];

impl<'a> Scope<'a> {
    pub fn new(context: Context, order: usize, unit: usize) -> Self {
        Self { context, order, unit, ..Self::default() }
    }

    pub fn temporary(&mut self, ty: Ty) -> usize {
        self.locals.push(Local { ty, block: self.block, is_loop_item: false, is_private: false });
        self.locals.len() - 1
    }

    pub fn bind(&mut self, name: &'a str, ty: Ty) -> usize {
        let slot = self.temporary(ty);
        self.names.insert(name, slot);
        slot
    }

    pub fn is_in_judge(&self) -> bool {
        self.context == Context::Judge || self.is_closure
    }

    /// A function uses this variable.
    pub fn note_shared(&mut self, name: &'a str) {
        self.read.insert(name);
        self.unread_changes.remove(name);
    }

    pub fn was_read(&self, name: &str) -> bool {
        self.read.contains(name)
    }

    pub fn note_assignments(&mut self, body: &'a [ast::Stmt]) {
        ast::walk(body, &mut |stmt| match &stmt.kind {
            ast::StmtKind::Assign(targets, _) => {
                targets.iter().for_each(|target| names_in(target, &mut self.assigned));
            }
            ast::StmtKind::For(target, ..) => names_in(target, &mut self.assigned),
            _ => {}
        });
    }
}

/// The names that assigning to `target` binds.
pub fn names_in<'a>(target: &'a ast::Expr, names: &mut impl Extend<&'a str>) {
    match &target.kind {
        ast::ExprKind::Name(name) => names.extend([name.as_str()]),
        ast::ExprKind::Starred(target) => names_in(target, names),
        ast::ExprKind::List(targets, _) => {
            targets.iter().for_each(|target| names_in(target, names))
        }
        _ => {}
    }
}

impl<'a> Checker<'a> {
    /// Starts a new frame, in a new unit.
    pub(super) fn enter(&mut self, context: Context, order: usize, span: Span) {
        self.scope = Scope::new(context, order, self.units.len());
        self.units.push(Unit::new(context, span));
    }

    /// The declaration that a name means here, if no local hides it.
    pub(super) fn visible(&self, name: &str) -> Option<Meaning> {
        let &Global { meaning, order, .. } = self.globals.get(name)?;
        // A function is checked when it is first called, which may be above what it reads.
        let is_ready = match meaning {
            Meaning::Param(index) => index < self.params.len(),
            Meaning::Const(index) => index < self.consts.len(),
            Meaning::Field(index) => index < self.fields.len() && !self.scope.is_in_judge(),
            Meaning::Function(_) if self.scope.context == Context::Function => {
                return Some(meaning);
            }
            Meaning::Function(_) => true,
        };
        (is_ready && order < self.scope.order).then_some(meaning)
    }

    /// The local that a read of `name` sees, which a later line of the same loop may assign.
    pub(super) fn local(&mut self, name: &'a str) -> Option<usize> {
        let slot = match self.scope.names.get(name) {
            Some(&slot) => slot,
            None if self.scope.loops > 0
                && self.scope.assigned.contains(name)
                && self.visible(name).is_none_or(|found| matches!(found, Meaning::Function(_)))
                && name != "player" =>
            {
                let slot = self.scope.bind(name, self.types.fresh());
                self.scope.locals[slot].block = usize::MAX;
                slot
            }
            None => return None,
        };
        if !self.scope.locals[slot].is_private {
            self.scope.read.insert(name);
        }
        Some(slot)
    }

    pub(super) fn name(&mut self, name: &'a str, span: Span) -> Typed {
        if self.scope.names.get(name).is_none_or(|&slot| !self.scope.locals[slot].is_private) {
            self.note_read(name);
        }
        if let Some(slot) = self.settled_local(name, span) {
            let ty = self.scope.locals[slot].ty;
            return self.node(ExprKind::Variable(Variable::Local(slot)), ty, span);
        }
        if let Some((variable, ty)) = self.shared(name, span) {
            return self.node(ExprKind::Variable(variable), ty, span);
        }
        let (kind, ty) = match (self.visible(name), name) {
            (Some(Meaning::Param(index)), _) => {
                self.note_param(index);
                (ExprKind::Param(index), self.params[index])
            }
            (Some(Meaning::Const(index)), _) => {
                self.note_use(self.consts[index].1);
                (ExprKind::Const(index), self.consts[index].0)
            }
            (Some(Meaning::Field(index)), _) => {
                self.note_field(index, span);
                (ExprKind::Variable(Variable::Field(index)), self.fields[index])
            }
            (None, "player") if self.scope.context != Context::Formula => {
                self.note_player(span);
                (ExprKind::Player, Ty::INT)
            }
            (None, "None") => return self.none(span),
            (None, "stuck") if self.scope.context == Context::EndRule => {
                self.scope.reads_stuck = true;
                (ExprKind::Stuck, Ty::INT)
            }
            (found, _) => match NAMED_VALUES.iter().find(|(known, _)| *known == name) {
                Some(&(_, n)) if found.is_none() => (ExprKind::Literal(n.into()), Ty::INT),
                _ => {
                    self.unknown_name(name, span);
                    return self.unknown(span);
                }
            },
        };
        self.node(kind, ty, span)
    }

    /// Explains why a name means nothing here. The search for a likely spelling is slow.
    pub(super) fn unknown_name(&mut self, name: &str, span: Span) {
        if self.mistakes.is_full() {
            return;
        }
        let shown = shortened(name);
        if self.user_function(name).is_some() {
            return self.advise(
                span,
                format!("`{shown}` is a function"),
                format!("call it: `{shown}(…)`"),
            );
        }
        if let Some(&Global { meaning, order, span: declared }) = self.globals.get(name) {
            let place = self.program.sources.locate(declared);
            let error = if matches!(meaning, Meaning::Field(_)) && self.scope.is_in_judge() {
                self.error(span, format!("a judge cannot see the field `{shown}`"))
                    .help(format!("set it for one question with `solve({shown}=…)`"))
            } else if order < self.scope.order {
                let message =
                    format!("`{shown}` is not known yet when this function is first called");
                self.note_call(self.error(span, message).note(format!("it is declared at {place}")))
            } else if order == self.scope.order {
                self.error(span, format!("`{shown}` is used in its own declaration"))
            } else {
                self.error(span, format!("`{shown}` is used before it is declared"))
                    .help(format!("move its declaration, at {place}, above this line"))
            };
            return self.report(error);
        }
        if self.scope.assigned.contains(name) {
            return self.refuse(span, format!("`{shown}` is read before it is assigned"));
        }
        let error = self.error(span, format!("unknown name `{shown}`"));
        let help = match name {
            "stuck" => Some("`stuck` is only for end rules, such as `draw if stuck`".into()),
            "endless" => Some("`endless` is only for `winner 0 if endless` or `winner 1 …`".into()),
            "null" | "nil" => Some("did you mean `None`?".into()),
            "sys" | "stdin" => {
                Some("a judge reads with `read()`, `word()` and `input()`, until `eof()`".into())
            }
            "inf" | "infinity" => Some("did you mean `INFINITE`?".into()),
            "math" | "itertools" | "functools" => {
                Some("call built-ins by their names alone".into())
            }
            _ if self.statement_help(name).is_some() => self.statement_help(name),
            _ if builtins::names().any(|known| known == name) => {
                Some(format!("call it: `{name}(…)`"))
            }
            _ => {
                let globals = self.globals.keys().copied().filter(|n| self.visible(n).is_some());
                let fixed = NAMED_VALUES.map(|(name, _)| name).into_iter();
                let fixed = fixed.chain(["True", "False", "player"]);
                let known = self.scope.names.keys().copied().chain(globals).chain(fixed);
                closest(name, known).map(|meant| format!("did you mean `{meant}`?"))
            }
        };
        self.report(help.into_iter().fold(error, |error, help| error.help(help)));
    }

    /// The variable that gets a whole new value of type `ty`, made now if need be.
    pub(super) fn assignee(
        &mut self,
        name: &'a str,
        span: Span,
        ty: Ty,
        how: Binding,
    ) -> (Variable, Ty) {
        let existing = self.scope.names.get(name).copied();
        if how != Binding::Comprehension
            && self.scope.nonlocals.contains(name)
            && let Some(found) = self.shared(name, span)
        {
            return found;
        } else if existing.is_none() && how != Binding::Statement {
            self.refuse_field_name(name, span, how);
        } else if existing.is_none()
            && !self.scope.is_in_judge()
            && let Some(found) = self.global_variable(name, span)
        {
            return found;
        }
        let is_statement = matches!(how, Binding::Statement | Binding::Loop);
        let kept = existing.filter(|&slot| {
            let local = self.scope.locals[slot];
            // A name may start afresh with another type where no read can see both.
            let may_retype = !(self.scope.context == Context::Judge
                && self.closures.shared.contains_key(name))
                && (how == Binding::Loop
                    || local.block == self.scope.block
                    || local.is_loop_item
                    || name == "_");
            is_statement
                && !self.scope.retyping.is_unsettled(slot)
                && (self.types.unify(local.ty, ty)
                    || self.types.holds(local.ty, |_, form| form == Some(Form::Optional))
                        && self.fits(ty, local.ty)
                    || !may_retype)
        });
        if is_statement {
            self.note_binding(name, span, how, existing, kept.is_none());
        }
        let slot = kept.unwrap_or_else(|| {
            let depth = self.scope.given_none.get(name).copied().filter(|_| is_statement);
            let ty = self.allowing_none(ty, depth);
            self.scope.bind(name, ty)
        });
        let local = &mut self.scope.locals[slot];
        local.is_loop_item = matches!(how, Binding::Loop | Binding::Comprehension);
        local.is_private = how == Binding::Comprehension;
        (Variable::Local(slot), local.ty)
    }

    pub(super) fn refuse_field_name(&mut self, name: &str, span: Span, how: Binding) {
        if matches!(self.visible(name), Some(Meaning::Field(_))) {
            let role = if how == Binding::MoveArgument { "an argument" } else { "a loop variable" };
            let message = format!("{role} cannot be named like the field `{name}`");
            self.advise(span, message, "give it another name");
        }
    }

    /// The variable whose value is changed in place.
    pub(super) fn changed(&mut self, name: &'a str, span: Span) -> (Variable, Ty) {
        if let Some(slot) = self.settled_local(name, span) {
            return (Variable::Local(slot), self.scope.locals[slot].ty);
        }
        self.shared(name, span).or_else(|| self.global_variable(name, span)).unwrap_or_else(|| {
            self.unknown_name(name, span);
            self.scratch_variable()
        })
    }

    /// The field that assigning `name` changes. `None` if the name is free to be a local.
    fn global_variable(&mut self, name: &str, span: Span) -> Option<(Variable, Ty)> {
        let context = self.scope.context;
        let changes_fields = matches!(context, Context::Move | Context::Symmetry);
        match self.visible(name) {
            Some(Meaning::Field(index)) => {
                if !changes_fields {
                    let help = match context {
                        Context::Function => "return the new value, and assign it in the move",
                        _ => "copy it to another name and change that",
                    };
                    let message =
                        format!("only the body of a move or a symmetry can change `{name}`");
                    self.advise(span, message, help);
                }
                self.note_field(index, span);
                return Some((Variable::Field(index), self.fields[index]));
            }
            Some(meaning @ (Meaning::Param(_) | Meaning::Const(_))) => self.advise(
                span,
                format!("`{name}` is {}, so it cannot be changed", meaning.noun()),
                "what changes during a game is declared with `state`",
            ),
            None if name == "player" && context != Context::Judge => self.advise(
                span,
                "`player` cannot be changed",
                "the turn passes by itself after each move, unless the move says `again`",
            ),
            None if changes_fields
                && matches!(
                    self.globals.get(name),
                    Some(Global { meaning: Meaning::Field(_), .. })
                ) =>
            {
                self.unknown_name(name, span);
            }
            _ => return None,
        }
        Some(self.scratch_variable())
    }

    /// Stands in for a variable whose mistake has been reported.
    pub(super) fn scratch_variable(&mut self) -> (Variable, Ty) {
        let ty = self.types.fresh();
        (Variable::Local(self.scope.temporary(ty)), ty)
    }

    /// For a statement's word that is used as a variable.
    fn statement_help(&self, name: &str) -> Option<String> {
        let form = match (self.scope.context, name) {
            (Context::Move, "gain" | "score") => "gain …".into(),
            (Context::Move, "cost" | "prefer") => format!("{name} …"),
            (Context::Move, "again" | "skip") => name.into(),
            (
                Context::Theory,
                "win" | "outcome" | "grundy" | "score" | "cost" | "distance" | "move",
            ) => format!("claim {name} = …"),
            _ => return None,
        };
        Some(format!("did you mean the statement `{form}`?"))
    }

    /// An assignment that nothing reads is nearly always a misspelt field.
    pub(super) fn check_unread(&mut self) {
        for (name, span) in std::mem::take(&mut self.scope.plain_assignments) {
            if name.starts_with('_') || !self.scope.read.insert(name) || self.mistakes.is_full() {
                continue;
            }
            let is_field = |name: &&str| matches!(self.visible(name), Some(Meaning::Field(_)));
            let help = match closest(name, self.globals.keys().copied().filter(is_field)) {
                Some(field) => format!("did you mean the field `{field}`?"),
                None => self.statement_help(name).unwrap_or_else(|| {
                    format!("if that is intended, call it `_{}`", shortened(name))
                }),
            };
            self.advise(span, format!("`{}` is assigned but never read", shortened(name)), help);
        }
    }
}
