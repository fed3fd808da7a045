//! Rewrites a move on a list as a move on one item, which may vanish or leave new items as parts.
//! It fails at anything that looks at another item, so to succeed is to prove them independent.

use super::ends;
use super::template::{self, Source, field_expr};
use crate::lang::build;
use crate::lang::ir::visit::{Mentions, Substitute, Visitor, Walked, walk_expr, walk_stmt};
use crate::lang::ir::{
    BinaryOp, Builtin, Clause, Expr, ExprKind, Fold, Lane, MoveRule, Mutation, Place, Program,
    Reduce, SliceBounds, Span, Stmt, StmtKind, Target, Type, UnaryOp, Variable,
};

const MOST_COPIED_FUNCTIONS: usize = 64;

/// What the rules for one item have come to so far.
#[derive(Clone)]
pub(super) struct Shared<'a> {
    pub whole: &'a Program,
    /// The fields that change. Their items are the fields of `own`.
    pub lists: &'a [usize],
    pub own: Program,
    pub context: Vec<(Fixed, Source)>,
    pub reads_length: bool,
    pub reorders: bool,
    pub resizes: bool,
}

/// Something that no move changes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fixed {
    Field(usize),
    Length,
    Place,
    /// The entry at the item's place in a param, a constant or a field.
    Entry(u8, usize),
}

impl<'a> Shared<'a> {
    pub fn new(whole: &'a Program, lists: &'a [usize], own: Program) -> Self {
        let (context, reads_length, reorders, resizes) = Default::default();
        Self { whole, lists, own, context, reads_length, reorders, resizes }
    }

    fn list(&self, variable: Variable) -> Option<usize> {
        self.lists.iter().position(|&list| variable == Variable::Field(list))
    }

    /// Which of the lists this is.
    pub fn list_in(&self, expr: &Expr) -> Option<usize> {
        if let ExprKind::Variable(variable) = expr.kind { self.list(variable) } else { None }
    }

    pub fn is_length(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Builtin(Builtin::Len, args) if self.list_in(&args[0]).is_some())
    }

    /// The param that holds something fixed, of this type.
    fn param(&mut self, fixed: Fixed, source: Source, ty: &Type) -> ExprKind {
        if let Some(at) = self.context.iter().position(|(known, _)| *known == fixed) {
            return ExprKind::Param(self.whole.params.len() + at);
        }
        let span = source.thunk.expr.span;
        let name = match fixed {
            Fixed::Field(field) => self.whole.fields[field].name.clone(),
            Fixed::Length => "length".into(),
            Fixed::Place => "place".into(),
            Fixed::Entry(..) => format!("{}[place]", self.whole.sources.text(span)),
        };
        self.context.push((fixed, source));
        template::add_param(&mut self.own, &name, ty, span)
    }
}

/// The number that an expression adds to a certain term.
pub(super) fn linear(expr: &Expr, is_term: &dyn Fn(&Expr) -> bool) -> Option<i64> {
    let small = |it: &Expr| it.as_number().filter(|n| n.abs() < 1 << 32);
    match &expr.kind {
        _ if is_term(expr) => Some(0),
        ExprKind::Binary(BinaryOp::Add, a, b) if let Some(n) = small(a) => {
            Some(n + linear(b, is_term)?)
        }
        ExprKind::Binary(BinaryOp::Add, a, b) => Some(small(b)? + linear(a, is_term)?),
        ExprKind::Binary(BinaryOp::Sub, a, b) => Some(-small(b)? + linear(a, is_term)?),
        _ => None,
    }
}

/// A list, up to order: how often it has the items before the one in hand, that one and those after,
/// and what else it has.
#[derive(Clone, Default)]
struct Bag {
    counts: [usize; 3],
    added: Vec<Expr>,
}

/// What is known at one point of a move.
#[derive(Clone, Default)]
struct Knowledge {
    /// A local that holds the item's place, counted from some number.
    index: Option<(usize, i64)>,
    /// Locals that are equal to the item.
    copies: Vec<usize>,
    /// Locals that hold the other items.
    rests: Vec<(usize, Bag)>,
}

impl Knowledge {
    fn meet(&mut self, other: &Self) {
        self.index.take_if(|own| other.index != Some(*own));
        self.copies.retain(|slot| other.copies.contains(slot));
        self.rests.retain(|(slot, _)| other.rests.iter().any(|it| it.0 == *slot));
    }
}

pub(super) struct Rewriter<'s, 'a> {
    shared: &'s mut Shared<'a>,
    known: Knowledge,
    /// Locals that have no value in the new rules, except as `known` says.
    hidden: Vec<usize>,
    /// Locals that one statement sets.
    steady: Vec<usize>,
    /// The size of the frame. The move's last local says whether the item is kept.
    locals: usize,
    kept: usize,
    has_parts: bool,
    /// How many loops are around this point.
    loops: usize,
}

fn local(slot: usize, ty: Type, span: Span) -> (Target, Expr) {
    let variable = Variable::Local(slot);
    let place = Place { variable, indices: Vec::new(), ty: ty.clone(), span };
    (Target::Place(place), Expr { kind: ExprKind::Variable(variable), ty, span })
}

fn require(condition: bool) -> Result<(), ()> {
    condition.then_some(()).ok_or(())
}

impl<'s, 'a> Rewriter<'s, 'a> {
    pub fn at_index(shared: &'s mut Shared<'a>, slot: usize, first: i64) -> Self {
        let known = Knowledge { index: Some((slot, first)), ..Knowledge::default() };
        Self { hidden: vec![slot], ..Self::new(shared, known) }
    }

    pub fn at_item(shared: &'s mut Shared<'a>, slot: usize) -> Self {
        Self::new(shared, Knowledge { copies: vec![slot], ..Knowledge::default() })
    }

    fn new(shared: &'s mut Shared<'a>, known: Knowledge) -> Self {
        let (hidden, steady, locals, kept, has_parts, loops) = Default::default();
        Self { shared, known, hidden, steady, locals, kept, has_parts, loops }
    }

    pub fn rewrite(&mut self, rule: &mut MoveRule) -> Walked<Self> {
        let mentions = Mentions::of_rule(self.shared.whole, rule);
        let slots = rule.args.len()..rule.body.locals;
        self.steady = slots.filter(|&slot| mentions.writes(Variable::Local(slot)) == 1).collect();
        (self.kept, self.locals) = (rule.body.locals, rule.body.locals + 1);
        self.rule(rule)?;
        if self.has_parts {
            let span = rule.span;
            let (kept, is_kept) = local(self.kept, Type::Int, span);
            let itself = Stmt { kind: StmtKind::Part(Vec::new()), span };
            rule.body.stmts.insert(0, build::assign(kept, build::int(1, span)));
            rule.body.stmts.push(build::when(is_kept, vec![itself]));
            (rule.body.locals, rule.has_part) = (self.locals, true);
            self.shared.own.part.get_or_insert(span);
        }
        Ok(())
    }

    /// How far after the item's place an index is.
    fn offset(&self, index: &Expr) -> Option<i64> {
        let is_found = |it: &Expr| match &it.kind {
            ExprKind::Builtin(Builtin::IndexOf, args) => {
                self.shared.list_in(&args[0]).is_some() && self.is_item(&args[1])
            }
            _ => false,
        };
        // An equal item may come first, which is as good where places do not matter.
        if self.known.index.is_none() {
            return linear(index, &is_found).filter(|_| self.shared.lists.len() == 1);
        }
        let (slot, first) = self.known.index?;
        Some(linear(index, &|it| it.is(Variable::Local(slot)))? + first)
    }

    fn is_item(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Variable(Variable::Local(slot)) => self.known.copies.contains(slot),
            ExprKind::Index(list, index) => {
                self.shared.list_in(list) == Some(0) && self.offset(index) == Some(0)
            }
            _ => false,
        }
    }

    /// After this, nothing says where the item is.
    fn lose_place(&mut self) -> Walked<Self> {
        self.shared.reorders = true;
        self.known = Knowledge::default();
        require(self.loops == 0)
    }

    fn resize(&mut self) {
        (self.has_parts, self.shared.resizes, self.shared.reorders) = (true, true, true);
        self.known.rests.clear();
    }

    fn drop_item(&mut self, span: Span) -> Result<Stmt, ()> {
        self.resize();
        self.lose_place()?;
        Ok(build::assign(local(self.kept, Type::Int, span).0, build::int(0, span)))
    }

    /// Makes a part of each item of a list, which is in the new rules' terms.
    fn add_items(&mut self, list: Expr, out: &mut Vec<Stmt>) {
        let span = list.span;
        let part = |item| Stmt { kind: StmtKind::Part(vec![(0, item)]), span };
        self.resize();
        if let ExprKind::List(items) = list.kind {
            return out.extend(items.into_iter().map(part));
        }
        let (target, item) = local(self.locals, self.shared.own.fields[0].ty.clone(), span);
        self.locals += 1;
        let each = StmtKind::For(vec![Lane::Items(target, list)], vec![part(item)]);
        out.push(Stmt { kind: each, span });
    }

    /// Which of the three stretches of the list a slice takes.
    fn stretches(&self, bounds: &SliceBounds) -> Option<[usize; 3]> {
        let cut = |bound: &Option<Expr>, missing| match bound {
            None => Some(missing),
            Some(index) => self.offset(index).filter(|it| (0..=1).contains(it)).map(|it| it + 1),
        };
        let span = cut(&bounds.start, 0)?..cut(&bounds.stop, 3)?;
        bounds.step.is_none().then(|| [0, 1, 2].map(|it| span.contains(&it).into()))
    }

    fn bag(&mut self, list: &Expr) -> Result<Bag, ()> {
        let of = |counts| Ok(Bag { counts, added: Vec::new() });
        match &list.kind {
            _ if self.shared.list_in(list).is_some() => return of([1; 3]),
            ExprKind::Variable(Variable::Local(slot))
                if let Some((_, rest)) = self.known.rests.iter().find(|it| it.0 == *slot) =>
            {
                return Ok(rest.clone());
            }
            ExprKind::Slice(whole, bounds) if self.shared.list_in(whole).is_some() => {
                return of(self.stretches(bounds).ok_or(())?);
            }
            ExprKind::Binary(BinaryOp::Add, a, b) => {
                let (a, b) = (self.bag(a)?, self.bag(b)?);
                let counts = [0, 1, 2].map(|it| a.counts[it] + b.counts[it]);
                return Ok(Bag { counts, added: [a.added, b.added].concat() });
            }
            ExprKind::Builtin(Builtin::Sorted | Builtin::Reversed, args)
                if args[1..].iter().all(|it| it.as_number().is_some()) =>
            {
                return self.bag(&args[0]);
            }
            ExprKind::Fold(fold) if let Some((inner, keeps)) = self.filter(fold) => {
                let bag = self.bag(inner)?;
                if bag.counts != [0; 3] {
                    // To drop an item that has no move changes nothing.
                    self.shared.own.ends.push(ends::stuck_if(keeps.unary(UnaryOp::Not), 0));
                    self.shared.resizes = true;
                    return Ok(bag);
                }
            }
            _ => {}
        }
        let mut added = list.clone();
        require(
            Mentions::of(self.shared.whole, list)
                .uses
                .iter()
                .all(|it| !it.is_write || matches!(it.variable, Variable::Local(_))),
        )?;
        self.expr(&mut added)?;
        Ok(Bag { counts: [0; 3], added: vec![added] })
    }

    /// The list and the test of `[x for x in list if test]`, with the item for `x`.
    fn filter<'e>(&self, fold: &'e Fold) -> Option<(&'e Expr, Expr)> {
        let [Clause::For(lanes), Clause::If(test)] = &fold.clauses[..] else { return None };
        let [Lane::Items(Target::Place(place), list)] = &lanes[..] else { return None };
        let Variable::Local(slot) = place.variable else { return None };
        let (mentions, mut test) = (Mentions::of(self.shared.whole, test), test.clone());
        let Ok(()) = Substitute(slot, &field_expr(&self.shared.own, 0)).expr(&mut test);
        (fold.reduce == Reduce::List
            && fold.item.is(place.variable)
            && !mentions.reads_turn
            && mentions.uses.iter().all(|it| it.variable == place.variable && !it.is_write))
        .then_some((list, test))
    }

    /// Makes the list hold a bag, which must have each other item once.
    fn replace(&mut self, bag: Bag, span: Span, out: &mut Vec<Stmt>) -> Walked<Self> {
        require(matches!(bag.counts, [1, 0 | 1, 1]))?;
        bag.added.into_iter().for_each(|list| self.add_items(list, out));
        if bag.counts[1] == 0 {
            out.push(self.drop_item(span)?);
        }
        self.lose_place()
    }

    fn is_list(&self, place: &Place) -> bool {
        place.indices.is_empty() && self.shared.list(place.variable).is_some()
    }

    /// A method of the list.
    fn mutation(
        &mut self,
        mutation: Mutation,
        args: &[Expr],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Walked<Self> {
        let mut add = |own: &mut Self, list: Expr| {
            let bag = own.bag(&list)?;
            bag.added.into_iter().for_each(|list| own.add_items(list, out));
            require(bag.counts == [0; 3])
        };
        match (mutation, args) {
            (Mutation::Append, [item]) => add(self, item.clone().in_list()),
            (Mutation::Extend, [items]) => add(self, items.clone()),
            (Mutation::Insert, [index, item]) => {
                let offset = self.offset(index);
                require(offset.is_some() || index.as_number().is_some())?;
                add(self, item.clone().in_list())?;
                if offset == Some(1) { Ok(()) } else { self.lose_place() }
            }
            (Mutation::Pop, [index]) if self.offset(index) == Some(0) => {
                self.drop_item(span).map(|stmt| out.push(stmt))
            }
            (Mutation::Remove, [item, ..]) if self.is_item(item) => {
                self.drop_item(span).map(|stmt| out.push(stmt))
            }
            (Mutation::Sort | Mutation::Reverse, _) => {
                require(args.iter().all(|it| it.as_number().is_some()))?;
                self.lose_place()
            }
            _ => Err(()),
        }
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) -> Walked<Self> {
        let span = stmt.span;
        match &mut stmt.kind {
            StmtKind::Eval(Expr { kind: ExprKind::Mutate(mutation, list, args), .. })
                if self.is_list(list) =>
            {
                return self.mutation(*mutation, args, span, out);
            }
            StmtKind::Update(list, BinaryOp::Add, more) if self.is_list(list) => {
                return self.mutation(Mutation::Extend, std::slice::from_ref(more), span, out);
            }
            StmtKind::Assign(Target::Place(list), value) if self.is_list(list) => {
                let bag = self.bag(value)?;
                return self.replace(bag, span, out);
            }
            StmtKind::Assign(Target::Slice(list, bounds), value) if self.is_list(list) => {
                let (replaced, mut bag) = (self.stretches(bounds).ok_or(())?, self.bag(value)?);
                (0..3).for_each(|it| bag.counts[it] += 1 - replaced[it]);
                return self.replace(bag, span, out);
            }
            StmtKind::Assign(
                Target::Place(Place { variable: Variable::Local(slot), .. }),
                value,
            ) if self.steady.contains(slot) && self.loops == 0 => {
                let (slot, is_item) = (*slot, self.is_item(value));
                if self.known.index.is_none() && self.offset(value) == Some(0) {
                    self.known.index = Some((slot, 0));
                    self.hidden.push(slot);
                    return Ok(());
                } else if let Some(rest) = self.rest(value) {
                    self.known.rests.push((slot, rest));
                    self.hidden.push(slot);
                    return Ok(());
                }
                let mut popped = Vec::new();
                match &value.kind {
                    ExprKind::Mutate(Mutation::Pop, list, args) if self.is_list(list) => {
                        self.mutation(Mutation::Pop, args, span, &mut popped)?;
                        *value = field_expr(&self.shared.own, 0);
                    }
                    _ => walk_stmt(self, &mut stmt)?,
                }
                self.known.copies.extend(is_item.then_some(slot));
                out.append(&mut popped);
            }
            StmtKind::If(arms, otherwise) => {
                let mut ends = Vec::new();
                for (test, body) in arms {
                    self.expr(test)?;
                    let before = self.known.clone();
                    self.stmts(body)?;
                    ends.push(std::mem::replace(&mut self.known, before));
                }
                self.stmts(otherwise)?;
                ends.iter().for_each(|end| self.known.meet(end));
            }
            StmtKind::For(..) | StmtKind::While(..) => {
                self.repeated(|own| walk_stmt(own, &mut stmt))?
            }
            // The item would not be kept.
            StmtKind::Return(None) if self.kept > 0 => return Err(()),
            _ => walk_stmt(self, &mut stmt)?,
        }
        out.push(stmt);
        Ok(())
    }

    /// Code that may run again, after its own changes.
    fn repeated(&mut self, walk: impl FnOnce(&mut Self) -> Walked<Self>) -> Walked<Self> {
        self.loops += 1;
        let before = self.known.clone();
        (self.known.copies, self.known.rests) = Default::default();
        walk(self)?;
        self.loops -= 1;
        self.known.meet(&before);
        Ok(())
    }

    /// The bag, if this is some of the other items and no more.
    fn rest(&mut self, list: &Expr) -> Option<Bag> {
        let mut shared = self.shared.clone();
        let mut trial = Rewriter::new(&mut shared, self.known.clone());
        let is_rest = |bag: &Bag| bag.added.is_empty() && bag.counts[1] == 0;
        trial.bag(list).ok().filter(is_rest).and_then(|_| self.bag(list).ok())
    }

    /// A copy of a function, for the item whose place or whose list it is given.
    fn copy_function(&mut self, index: usize, args: &mut [Expr]) -> Result<usize, ()> {
        let mut function = self.shared.whole.functions[index].clone();
        let mentions = Mentions::of_stmts(self.shared.whole, &function.body.stmts);
        let given = args.iter().enumerate().find_map(|(slot, arg)| {
            let is_steady = mentions.writes(Variable::Local(slot)) == 0;
            self.offset(arg).filter(|_| is_steady).map(|offset| (slot, offset))
        });
        let functions = self.shared.own.functions.len() - self.shared.whole.functions.len();
        require(!function.recursive && functions < MOST_COPIED_FUNCTIONS)?;
        let mut inner = match given {
            Some((slot, offset)) => {
                args[slot] = build::int(0, args[slot].span);
                Rewriter::at_index(self.shared, slot, offset)
            }
            None => Rewriter::new(self.shared, Knowledge::default()),
        };
        inner.stmts(&mut function.body.stmts)?;
        self.shared.own.functions.push(function);
        Ok(self.shared.own.functions.len() - 1)
    }
}

impl Visitor for Rewriter<'_, '_> {
    type Error = ();

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        let (whole, span) = (self.shared.whole, expr.span);
        let list = field_expr(whole, self.shared.lists[0]);
        let length = build::builtin(Builtin::Len, vec![list], Type::Int, span);
        expr.kind = match &mut expr.kind {
            ExprKind::Index(list, index) if self.offset(index) == Some(0) => {
                let fixed = match list.kind {
                    _ if let Some(field) = self.shared.list_in(list) => {
                        expr.kind = ExprKind::Variable(Variable::Field(field));
                        return Ok(());
                    }
                    ExprKind::Param(param) => Fixed::Entry(0, param),
                    ExprKind::Const(constant) => Fixed::Entry(1, constant),
                    ExprKind::Variable(Variable::Field(field)) => Fixed::Entry(2, field),
                    _ => return walk_expr(self, expr),
                };
                self.shared.param(fixed, Source::new((**list).clone(), true), &expr.ty)
            }
            ExprKind::Builtin(Builtin::Len, args) if self.shared.list_in(&args[0]).is_some() => {
                self.shared.reads_length = true;
                self.shared.param(Fixed::Length, Source::new(length, false), &Type::Int)
            }
            ExprKind::Variable(Variable::Local(slot)) if self.hidden.contains(slot) => {
                let (_, first) = self.known.index.filter(|it| it.0 == *slot).ok_or(())?;
                let args = vec![build::int(0, span), length, build::int(1, span)];
                let places = build::builtin(Builtin::Range, args, build::list_of(Type::Int), span);
                let kind = self.shared.param(Fixed::Place, Source::new(places, true), &Type::Int);
                Expr { kind, ty: Type::Int, span }
                    .binary(BinaryOp::Add, build::int(first, span))
                    .kind
            }
            ExprKind::Variable(Variable::Field(field)) => {
                require(!self.shared.lists.contains(field))?;
                let source = Source::new(field_expr(whole, *field), false);
                self.shared.param(Fixed::Field(*field), source, &expr.ty)
            }
            ExprKind::Call(function, args) if whole.functions[*function].reads_position => {
                // The arguments come first, and might move the item.
                let changes = |arg| Mentions::of(whole, arg).uses.iter().any(|it| it.is_write);
                require(!args.iter().any(changes))?;
                *function = self.copy_function(*function, args)?;
                return self.exprs(args);
            }
            ExprKind::Fold(_) => {
                // It changes no field, so all that is known still holds after it.
                let mentions = Mentions::of(whole, expr);
                let is_field = |variable| matches!(variable, Variable::Field(_));
                require(!mentions.uses.iter().any(|it| it.is_write && is_field(it.variable)))?;
                self.loops += 1;
                walk_expr(self, expr)?;
                self.loops -= 1;
                return Ok(());
            }
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Choose(..) | ExprKind::Compare(..) => {
                // What a part that may not run has learnt is not known after it.
                let before = self.known.clone();
                walk_expr(self, expr)?;
                self.known.meet(&before);
                return Ok(());
            }
            _ => return walk_expr(self, expr),
        };
        Ok(())
    }

    fn place(&mut self, place: &mut Place) -> Walked<Self> {
        if let Some(field) = self.shared.list(place.variable) {
            require(place.indices.first().and_then(|it| self.offset(it)) == Some(0))?;
            place.indices.remove(0);
            place.variable = Variable::Field(field);
            self.known.copies.clear();
        }
        self.exprs(&mut place.indices)
    }

    fn stmts(&mut self, stmts: &mut Vec<Stmt>) -> Walked<Self> {
        std::mem::take(stmts).into_iter().try_for_each(|stmt| self.stmt(stmt, stmts))
    }
}
