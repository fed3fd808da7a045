//! Type inference. A type is some depth of lists around a base, so most unify in one step.

use std::rc::Rc;

use crate::lang::ir::Type;
use crate::lang::{Form, Sort};

/// Values are dropped and compared by recursion, which this keeps shallow.
const DEEPEST: u32 = crate::lang::syntax::DEEPEST as u32;
/// Types share their parts, so a short file could make one of vast size. No walk visits more.
const MOST_PARTS: u32 = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ty {
    pub depth: u32,
    pub base: Base,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Base {
    Int,
    Text,
    Answer,
    Fraction,
    #[default]
    Nothing,
    /// A set, a dict, a mixed tuple or an optional value.
    Compound(u32),
    /// Not known yet.
    Open(u32),
}

impl Ty {
    pub const INT: Self = Self { depth: 0, base: Base::Int };
    pub const INTS: Self = Self::INT.list();
    pub const TEXT: Self = Self { depth: 0, base: Base::Text };
    pub const ANSWER: Self = Self { depth: 0, base: Base::Answer };
    pub const FRACTION: Self = Self { depth: 0, base: Base::Fraction };
    pub const NOTHING: Self = Self { depth: 0, base: Base::Nothing };

    /// A list of these.
    pub const fn list(self) -> Self {
        self.deeper(1)
    }

    pub const fn deeper(self, levels: u32) -> Self {
        Self { depth: self.depth.saturating_add(levels), base: self.base }
    }

    /// What is inside so many of its lists.
    pub const fn inner(self, levels: u32) -> Self {
        Self { depth: self.depth - levels, base: self.base }
    }

    pub fn is_unknown(self) -> bool {
        matches!(self, Self { depth: 0, base: Base::Open(_) })
    }

    pub fn is_sequence(self) -> bool {
        self.depth > 0 || self == Self::TEXT
    }
}

#[derive(Clone, Default)]
struct Table {
    bindings: Vec<Option<Ty>>,
    compounds: Vec<(Form, Rc<[Ty]>)>,
}

#[derive(Default)]
pub struct Types {
    table: Table,
    /// On a second run, the table that the first ended with.
    solution: Option<Table>,
    /// A type was written into the rules while it was still open.
    guessed: bool,
    /// Integers in so many lists, for nodes to share.
    written: Vec<Type>,
}

impl Types {
    pub fn fresh(&mut self) -> Ty {
        self.table.bindings.push(None);
        Ty { depth: 0, base: Base::Open(self.table.bindings.len() as u32 - 1) }
    }

    pub fn compound(&mut self, form: Form, parts: &[Ty]) -> Ty {
        self.table.compounds.push((form, parts.into()));
        Ty { depth: 0, base: Base::Compound(self.table.compounds.len() as u32 - 1) }
    }

    /// A tuple of these, which is a list if they are already alike.
    pub fn tuple(&mut self, parts: &[Ty]) -> Ty {
        match parts {
            [first, rest @ ..] if rest.iter().all(|&it| self.is_same(*first, it)) => first.list(),
            _ => self.compound(Form::Tuple, parts),
        }
    }

    /// This type or `None`.
    pub fn optional(&mut self, ty: Ty) -> Ty {
        if self.part(ty, Form::Optional).is_some() {
            ty
        } else {
            self.compound(Form::Optional, &[ty])
        }
    }

    pub fn of(&mut self, sort: &Sort) -> Ty {
        match sort {
            Sort::Int => Ty::INT,
            Sort::Text | Sort::Name => Ty::TEXT,
            Sort::Answer => Ty::ANSWER,
            Sort::Fraction => Ty::FRACTION,
            Sort::Nothing => Ty::NOTHING,
            Sort::List(item) => self.of(item).list(),
            Sort::Of(form, parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.of(part)).collect();
                self.compound(*form, &parts)
            }
        }
    }

    pub fn resolve(&mut self, ty: Ty) -> Ty {
        self.table.resolve(ty)
    }

    /// How a compound type is built, as far as is known now.
    pub fn form(&mut self, ty: Ty) -> Option<(Form, Rc<[Ty]>)> {
        let ty = self.resolve(ty);
        self.table.form(ty).filter(|_| ty.depth == 0)
    }

    /// The first part, if the type has this form.
    pub fn part(&mut self, ty: Ty, form: Form) -> Option<Ty> {
        self.form(ty).filter(|found| found.0 == form).map(|(_, parts)| parts[0])
    }

    pub fn can_unify(&mut self, a: Ty, b: Ty) -> bool {
        let (can, bound) = self.attempt(a, b);
        self.undo(bound);
        can
    }

    /// Whether they are equal already.
    pub fn is_same(&mut self, a: Ty, b: Ty) -> bool {
        let (can, bound) = self.attempt(a, b);
        let is_same = can && bound.is_empty();
        self.undo(bound);
        is_same
    }

    /// Makes the types equal, or changes nothing.
    pub fn unify(&mut self, a: Ty, b: Ty) -> bool {
        let (can, bound) = self.attempt(a, b);
        if !can {
            self.undo(bound);
        }
        can
    }

    /// Whether they unify, and the open types that were bound in trying.
    fn attempt(&mut self, a: Ty, b: Ty) -> (bool, Vec<u32>) {
        let (a, b, mut bound) = (self.resolve(a), self.resolve(b), Vec::new());
        (self.table.unify(a, b, &mut bound, &mut { 4 * MOST_PARTS }), bound)
    }

    fn undo(&mut self, bound: Vec<u32>) {
        bound.into_iter().for_each(|open| self.table.bindings[open as usize] = None);
    }

    /// What a list holds. A type that is not known yet becomes a list.
    pub fn item(&mut self, list: Ty) -> Option<Ty> {
        let item = self.fresh();
        self.unify(list, item.list()).then_some(item)
    }

    /// Whether it has a part, at any depth, with this base or this form.
    pub fn holds(&mut self, ty: Ty, is_wanted: impl Fn(Base, Option<Form>) -> bool) -> bool {
        let ty = self.resolve(ty);
        self.table.any(ty, &is_wanted, &mut { MOST_PARTS })
    }

    /// The sort that the type ends with, or what is wrong with it. How a value is held may rest on
    /// this, but no decision about types may, since both runs must take the same ones.
    pub fn settle(&mut self, ty: Ty) -> Result<Sort, String> {
        let table = self.solution.as_mut().unwrap_or(&mut self.table);
        let sort = table.sort(ty, &mut { MOST_PARTS }, &mut self.guessed)?;
        if sort.depth() > DEEPEST { Err(too_deep()) } else { Ok(sort) }
    }

    /// The same, as it is held.
    pub fn erased(&mut self, ty: Ty) -> Result<Type, String> {
        let ty = self.solution.as_mut().unwrap_or(&mut self.table).resolve(ty);
        if !matches!(ty.base, Base::Int | Base::Open(_)) || ty.depth > DEEPEST {
            return self.settle(ty).map(|sort| sort.erased());
        }
        self.guessed |= ty.base != Base::Int;
        while self.written.len() <= ty.depth as usize {
            self.written
                .push(self.written.last().map_or(Type::Int, |t| Type::List(t.clone().into())));
        }
        Ok(self.written[ty.depth as usize].clone())
    }

    pub fn describe(&mut self, ty: Ty) -> String {
        let ty = self.resolve(ty);
        let is_blank = |table: &mut Table, parts: &[Ty]| {
            parts.iter().all(|&part| table.resolve(part).is_unknown())
        };
        match (ty, self.form(ty)) {
            (Ty { depth: 0, base: Base::Open(_) }, _) => "a value".into(),
            (Ty { depth: depth @ ..=4, base: Base::Open(_) }, _) => {
                format!("a list{}", " of lists".repeat(depth as usize - 1))
            }
            (_, Some((Form::Optional, parts))) if is_blank(&mut self.table, &parts) => {
                "`None`".into()
            }
            (_, Some((Form::Set, parts))) if is_blank(&mut self.table, &parts) => "a set".into(),
            (_, Some((Form::Dict, parts))) if is_blank(&mut self.table, &parts) => "a dict".into(),
            (Ty { depth: ..=4, .. }, _) => {
                let sort = self.table.sort(ty, &mut { MOST_PARTS }, &mut false);
                sort.map_or_else(|_| "a value".into(), |sort| sort.to_string())
            }
            (Ty { depth, .. }, _) => format!("a list nested {depth} deep"),
        }
    }

    /// The state to start a second run from, if the first had to guess.
    pub fn replay(&self) -> Option<Self> {
        self.guessed.then(|| Self { solution: Some(self.table.clone()), ..Self::default() })
    }
}

fn too_deep() -> String {
    format!("lists are nested more than {DEEPEST} deep here")
}

impl Table {
    fn bound(&self, ty: Ty) -> Option<(usize, Ty)> {
        let Base::Open(open) = ty.base else { return None };
        Some((open as usize, (*self.bindings.get(open as usize)?)?))
    }

    fn resolve(&mut self, mut ty: Ty) -> Ty {
        while let Some((open, mut next)) = self.bound(ty) {
            // Skipping a link each time keeps chains short.
            if let Some((_, after)) = self.bound(next) {
                next = after.deeper(next.depth);
                self.bindings[open] = Some(next);
            }
            ty = next.deeper(ty.depth);
        }
        ty
    }

    /// Resolves without skipping links, which may yet be undone.
    fn peek(&self, mut ty: Ty) -> Ty {
        while let Some((_, next)) = self.bound(ty) {
            ty = next.deeper(ty.depth);
        }
        ty
    }

    fn form(&self, ty: Ty) -> Option<(Form, Rc<[Ty]>)> {
        let Base::Compound(index) = ty.base else { return None };
        self.compounds.get(index as usize).cloned()
    }

    /// Also true if the fuel runs out.
    fn any(&self, ty: Ty, is_wanted: &dyn Fn(Base, Option<Form>) -> bool, fuel: &mut u32) -> bool {
        *fuel = fuel.saturating_sub(1);
        let ty = self.peek(ty);
        let (form, parts) = self.form(ty).unzip();
        *fuel == 0
            || is_wanted(ty.base, form)
            || parts.is_some_and(|parts| parts.iter().any(|&part| self.any(part, is_wanted, fuel)))
    }

    fn unify(&mut self, a: Ty, b: Ty, bound: &mut Vec<u32>, fuel: &mut u32) -> bool {
        *fuel = fuel.saturating_sub(1);
        let (a, b) = (self.peek(a), self.peek(b));
        if a == b || *fuel == 0 {
            return a == b;
        }
        let common = a.depth.min(b.depth);
        let sides = [(a.inner(common), b.inner(common)), (b.inner(common), a.inner(common))];
        for (one, other) in sides {
            if let Ty { depth: 0, base: base @ Base::Open(open) } = one {
                let is_circular = self.any(other, &|found, _| found == base, fuel);
                if !is_circular {
                    self.bindings[open as usize] = Some(other);
                    bound.push(open);
                }
                return !is_circular;
            }
        }
        for (one, other) in sides {
            let Some((form, parts)) = self.form(one).filter(|_| one.depth == 0) else { continue };
            if other.depth > 0 {
                // A tuple whose components prove alike is a list.
                return form == Form::Tuple
                    && parts.iter().all(|&part| self.unify(part, other.inner(1), bound, fuel));
            }
            return self.form(other).is_some_and(|(other_form, others)| {
                (form, parts.len()) == (other_form, others.len())
                    && parts.iter().zip(&*others).all(|(&a, &b)| self.unify(a, b, bound, fuel))
            });
        }
        false
    }

    fn sort(&mut self, ty: Ty, fuel: &mut u32, guessed: &mut bool) -> Result<Sort, String> {
        let ty = self.resolve(ty);
        if ty.depth > DEEPEST {
            return Err(too_deep());
        }
        *fuel = fuel.checked_sub(1 + ty.depth).ok_or("this value's type has too many parts")?;
        let base = match (ty.base, self.form(ty)) {
            (_, Some((form, parts))) => {
                let parts = parts.iter().map(|&part| self.sort(part, fuel, guessed));
                let parts: Vec<_> = parts.collect::<Result<_, _>>()?;
                match (form, parts[0].form()) {
                    (Form::Optional, Some(Form::Optional)) => {
                        return Err(
                            "this could be `None` in two ways; test it with `is None` first".into(),
                        );
                    }
                    (Form::Tuple, _) if parts.iter().all(|part| *part == parts[0]) => {
                        parts[0].clone().list()
                    }
                    _ => Sort::Of(form, parts.into()),
                }
            }
            (Base::Text, _) => Sort::Text,
            (Base::Answer, _) => Sort::Answer,
            (Base::Fraction, _) => Sort::Fraction,
            (Base::Nothing, _) => Sort::Nothing,
            (base, _) => {
                *guessed |= base != Base::Int;
                Sort::Int
            }
        };
        Ok((0..ty.depth).fold(base, |item, _| item.list()))
    }
}
