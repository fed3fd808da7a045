//! Type inference. A type is some depth of lists around a base, so unifying takes one step.

use std::sync::Arc;

use crate::lang::ir::Type;

/// Values are dropped and compared by recursion, which this keeps shallow.
pub const DEEPEST: u32 = crate::lang::syntax::DEEPEST as u32;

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
    #[default]
    Nothing,
    /// Not known yet.
    Open(u32),
}

impl Ty {
    pub const INT: Self = Self { depth: 0, base: Base::Int };
    pub const INTS: Self = Self::INT.list();
    pub const TEXT: Self = Self { depth: 0, base: Base::Text };
    pub const ANSWER: Self = Self { depth: 0, base: Base::Answer };
    pub const NOTHING: Self = Self { depth: 0, base: Base::Nothing };

    pub fn of(ty: &Type) -> Self {
        let (depth, inner) = ty.peeled();
        let base = match inner {
            Type::Int => Base::Int,
            Type::Text => Base::Text,
            Type::Answer => Base::Answer,
            Type::Nothing | Type::List(_) => Base::Nothing,
        };
        Self { depth, base }
    }

    /// A list of these.
    pub const fn list(self) -> Self {
        self.deeper(1)
    }

    const fn deeper(self, levels: u32) -> Self {
        Self { depth: self.depth.saturating_add(levels), base: self.base }
    }

    pub fn is_unknown(self) -> bool {
        matches!(self, Self { depth: 0, base: Base::Open(_) })
    }

    pub fn is_sequence(self) -> bool {
        self.depth > 0 || self == Self::TEXT
    }
}

#[derive(Default)]
pub struct Types {
    bindings: Vec<Option<Ty>>,
    /// On a second run, the bindings that the first ended with.
    solution: Option<Vec<Option<Ty>>>,
    /// A type was written into the rules while it was still open.
    guessed: bool,
    /// Every type written so far, by base and then depth, so that nodes share them.
    written: [Vec<Type>; 4],
}

impl Types {
    pub fn fresh(&mut self) -> Ty {
        self.bindings.push(None);
        Ty { depth: 0, base: Base::Open(self.bindings.len() as u32 - 1) }
    }

    pub fn resolve(&mut self, ty: Ty) -> Ty {
        resolve(&mut self.bindings, ty)
    }

    pub fn can_unify(&mut self, a: Ty, b: Ty) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        a == b || binding(a, b).is_some()
    }

    /// Makes the types equal, or changes nothing.
    pub fn unify(&mut self, a: Ty, b: Ty) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let Some((open, ty)) = binding(a, b) else { return a == b };
        self.bindings[open as usize] = Some(ty);
        true
    }

    /// What a list holds. A type that is not known yet becomes a list.
    pub fn item(&mut self, list: Ty) -> Option<Ty> {
        let item = self.fresh();
        self.unify(list, item.list()).then_some(item)
    }

    /// The type as the rules record it, unless it is too deep.
    pub fn settle(&mut self, ty: Ty) -> Option<Type> {
        let ty = resolve(self.solution.as_mut().unwrap_or(&mut self.bindings), ty);
        self.guessed |= matches!(ty.base, Base::Open(_));
        (ty.depth <= DEEPEST).then(|| self.write(ty))
    }

    fn write(&mut self, ty: Ty) -> Type {
        let (row, base) = match ty.base {
            Base::Int | Base::Open(_) => (0, Type::Int),
            Base::Text => (1, Type::Text),
            Base::Answer => (2, Type::Answer),
            Base::Nothing => (3, Type::Nothing),
        };
        let written = &mut self.written[row];
        while written.len() <= ty.depth as usize {
            written.push(written.last().map_or(base.clone(), |t| Type::List(Arc::new(t.clone()))));
        }
        written[ty.depth as usize].clone()
    }

    pub fn describe(&mut self, ty: Ty) -> String {
        match self.resolve(ty) {
            Ty { depth: 0, base: Base::Open(_) } => "a value".into(),
            Ty { depth: depth @ ..=4, base: Base::Open(_) } => {
                format!("a list{}", " of lists".repeat(depth as usize - 1))
            }
            ty @ Ty { depth: ..=4, .. } => self.write(ty).to_string(),
            Ty { depth, .. } => format!("a list nested {depth} deep"),
        }
    }

    /// The state to start a second run from, if the first had to guess.
    pub fn replay(&self) -> Option<Self> {
        self.guessed.then(|| Self { solution: Some(self.bindings.clone()), ..Self::default() })
    }
}

fn resolve(bindings: &mut [Option<Ty>], mut ty: Ty) -> Ty {
    let bound = |bindings: &[Option<Ty>], ty: Ty| match ty.base {
        Base::Open(open) => Some((open as usize, (*bindings.get(open as usize)?)?)),
        _ => None,
    };
    while let Some((open, mut next)) = bound(bindings, ty) {
        // Skipping a link each time keeps chains short.
        if let Some((_, after)) = bound(bindings, next) {
            next = after.deeper(next.depth);
            bindings[open] = Some(next);
        }
        ty = next.deeper(ty.depth);
    }
    ty
}

/// What an open type must stand for to make two different resolved types equal.
fn binding(a: Ty, b: Ty) -> Option<(u32, Ty)> {
    [(a, b), (b, a)].into_iter().find_map(|(open, other)| match open.base {
        Base::Open(id) if other.base != open.base => {
            Some((id, Ty { depth: other.depth.checked_sub(open.depth)?, base: other.base }))
        }
        _ => None,
    })
}
