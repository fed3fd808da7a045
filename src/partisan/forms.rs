//! The arena that holds each canonical form once, so that equal games have equal numbers.

use std::hash::{BuildHasher, Hash};
use std::ops::{Deref, Range};

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::atomic::Weight;
use super::thermograph::Thermograph;
use super::{Dyadic, LEFT, RIGHT};
use crate::game::{Budget, Error, ErrorKind, Player, Result};

/// Far more than a game that can be solved needs, and few enough to be no danger to memory.
const DEEPEST: usize = 200_000;

/// A canonical form in some [`Forms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Form(pub(super) u32);

/// A number, so many ups, and a nimber. These add and compare with no look at their options.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct NumberUpStar {
    pub number: Dyadic,
    pub ups: i64,
    pub star: u64,
}

#[derive(Clone)]
enum Shape {
    NumberUpStar {
        ups: i64,
        star: u64,
    },
    /// Where Left's options start, where Right's do, and where they stop.
    Options([u32; 3]),
}

struct Node {
    stops: [Dyadic; 2],
    shape: Shape,
}

/// One player's options in a form, which can be read while the arena grows.
pub(super) enum Options {
    Few([Form; 6], usize),
    Many(Vec<Form>),
}

impl Options {
    #[inline]
    fn of(forms: &[Form]) -> Self {
        if forms.len() > 6 {
            return Self::Many(forms.to_vec());
        }
        Self::Few(
            std::array::from_fn(|at| forms.get(at).copied().unwrap_or(Forms::ZERO)),
            forms.len(),
        )
    }
}

impl Deref for Options {
    type Target = [Form];

    #[inline]
    fn deref(&self) -> &[Form] {
        match self {
            Self::Few(forms, len) => &forms[..*len],
            Self::Many(forms) => forms,
        }
    }
}

/// Canonical forms, and what has been worked out about them.
pub(crate) struct Forms {
    pub(super) budget: Budget,
    nodes: Vec<Node>,
    options: Vec<Form>,
    hasher: DefaultHashBuilder,
    by_options: HashTable<Form>,
    by_parts: HashMap<NumberUpStar, Form>,
    pub(super) at_most: HashMap<(Form, Form), bool>,
    pub(super) sums: HashMap<(Form, Form), Form>,
    pub(super) negatives: HashMap<Form, Form>,
    pub(super) thermographs: HashMap<Form, Thermograph>,
    pub(super) atomic_weights: HashMap<Form, Weight>,
    depth: usize,
    pub(super) steps: u64,
}

/// Adds to a memo, within the memory cap.
pub(super) fn remember<K: Eq + Hash, V: Clone>(
    memo: &mut HashMap<K, V>,
    key: K,
    value: V,
    budget: &Budget,
) -> Result<V> {
    if memo.len() == memo.capacity() {
        budget.admit(2 * memo.allocation_size() as u64)?;
    }
    memo.insert(key, value.clone());
    Ok(value)
}

pub(super) fn too_large(what: &str) -> Error {
    Error::new(ErrorKind::Limit, format!("this value {what}"))
}

fn range(bounds: &[u32; 3], side: usize) -> Range<usize> {
    bounds[side] as usize..bounds[side + 1] as usize
}

impl Forms {
    pub const ZERO: Form = Form(0);

    pub fn new(budget: Budget) -> Self {
        let zero = NumberUpStar { number: Dyadic::ZERO, ups: 0, star: 0 };
        let shape = Shape::NumberUpStar { ups: 0, star: 0 };
        Self {
            budget,
            nodes: vec![Node { stops: [Dyadic::ZERO; 2], shape }],
            options: Vec::new(),
            hasher: DefaultHashBuilder::default(),
            by_options: HashTable::new(),
            by_parts: HashMap::from_iter([(zero, Self::ZERO)]),
            at_most: HashMap::new(),
            sums: HashMap::new(),
            negatives: HashMap::new(),
            thermographs: HashMap::new(),
            atomic_weights: HashMap::new(),
            depth: 0,
            steps: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// Does one level of a recursion, within the caps.
    #[inline]
    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.tick()?;
        if self.depth == DEEPEST {
            return Err(too_large("is nested too deeply to work with"));
        }
        self.depth += 1;
        let result = stacker::maybe_grow(64 << 10, 2 << 20, || work(self));
        self.depth -= 1;
        result
    }

    #[inline]
    pub(super) fn tick(&mut self) -> Result<()> {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(1024) {
            self.budget.spend(1024).and_then(|()| self.budget.poll())
        } else {
            Ok(())
        }
    }

    /// Where play stops, with Left moving first and with Right.
    #[inline]
    pub fn stops(&self, form: Form) -> &[Dyadic; 2] {
        &self.nodes[form.0 as usize].stops
    }

    /// Its ups and its nimber, if it is a [`NumberUpStar`].
    #[inline]
    pub(super) fn up_star(&self, form: Form) -> Option<(i64, u64)> {
        match self.nodes[form.0 as usize].shape {
            Shape::NumberUpStar { ups, star } => Some((ups, star)),
            Shape::Options(_) => None,
        }
    }

    pub(super) fn parts(&self, form: Form) -> Option<NumberUpStar> {
        let (ups, star) = self.up_star(form)?;
        Some(NumberUpStar { number: self.stops(form)[LEFT].clone(), ups, star })
    }

    #[inline]
    pub(super) fn is_number(&self, form: Form) -> bool {
        self.up_star(form) == Some((0, 0))
    }

    /// Whether it is a number, with perhaps ups and a nimber.
    pub fn adds_quickly(&self, form: Form) -> bool {
        self.up_star(form).is_some()
    }

    pub fn as_nimber(&self, form: Form) -> Option<u64> {
        self.parts(form).filter(|it| it.number == Dyadic::ZERO && it.ups == 0).map(|it| it.star)
    }

    /// A number's numerator, and the exponent of 2 that it is over, if those are small.
    pub fn as_fraction(&self, form: Form) -> Option<(i64, i64)> {
        let (top, exponent) = self.is_number(form).then(|| self.stops(form)[LEFT].parts())?;
        Some((top.try_into().ok()?, exponent.try_into().ok()?))
    }

    pub fn options_of(&mut self, form: Form, mover: Player) -> Result<Vec<Form>> {
        Ok(self.options(form, mover as usize)?.to_vec())
    }

    pub fn number(&mut self, number: Dyadic) -> Result<Form> {
        self.number_up_star(number, 0, 0)
    }

    pub fn nimber(&mut self, star: u64) -> Result<Form> {
        self.number_up_star(Dyadic::ZERO, 0, star)
    }

    pub(super) fn number_up_star(&mut self, number: Dyadic, ups: i64, star: u64) -> Result<Form> {
        let parts = NumberUpStar { number, ups, star };
        if let Some(&form) = self.by_parts.get(&parts) {
            return Ok(form);
        } else if ups.unsigned_abs() >= 1 << 62 || star >= 1 << 63 {
            return Err(too_large("has 2^62 ups or more, or a nimber of 2^63 or more"));
        }
        let stops = [parts.number.clone(), parts.number.clone()];
        let form = self.push(Node { stops, shape: Shape::NumberUpStar { ups, star } })?;
        remember(&mut self.by_parts, parts, form, &self.budget)
    }

    /// The form with just these options, which are canonical and not those of a [`NumberUpStar`].
    pub(super) fn intern(
        &mut self,
        [left, right]: &mut [Vec<Form>; 2],
        stops: [Dyadic; 2],
    ) -> Result<Form> {
        left.sort_unstable();
        right.sort_unstable();
        let wanted = [&left[..], &right[..]];
        let hash = self.hasher.hash_one(wanted);
        if let Some(&form) =
            self.by_options.find(hash, |&it| held(&self.nodes, &self.options, it) == wanted)
        {
            return Ok(form);
        }
        let first = self.options.len();
        let bounds = [first, first + left.len(), first + left.len() + right.len()];
        if bounds[2] > self.options.capacity() {
            self.budget.admit(size_of_val(&self.options[..]) as u64)?;
        }
        u32::try_from(bounds[2]).map_err(|_| too_large("needs over 2^32 options"))?;
        self.options.extend(left.iter().chain(&*right));
        let form = self.push(Node { stops, shape: Shape::Options(bounds.map(|at| at as u32)) })?;
        let Self { by_options, hasher, nodes, options, .. } = self;
        by_options.insert_unique(hash, form, |&it| hasher.hash_one(held(nodes, options, it)));
        Ok(form)
    }

    fn push(&mut self, node: Node) -> Result<Form> {
        if self.nodes.len() == self.nodes.capacity() {
            self.budget.admit(size_of_val(&self.nodes[..]) as u64)?;
        }
        let form = u32::try_from(self.nodes.len()).ok().filter(|&it| it < u32::MAX);
        self.nodes.push(node);
        form.map(Form).ok_or_else(|| too_large("needs over 2^32 forms"))
    }

    #[inline]
    pub(super) fn options(&mut self, form: Form, side: usize) -> Result<Options> {
        match &self.nodes[form.0 as usize].shape {
            Shape::Options(bounds) => Ok(Options::of(&self.options[range(bounds, side)])),
            &Shape::NumberUpStar { ups, star } => self.derived_options(form, ups, star, side),
        }
    }

    fn derived_options(&mut self, form: Form, ups: i64, star: u64, side: usize) -> Result<Options> {
        let (number, sign) = (self.stops(form)[LEFT].clone(), if side == RIGHT { -1 } else { 1 });
        Ok(match (ups * sign, star) {
            (0, 0) if number.exponent() == 0 && number.cmp(&Dyadic::ZERO) as i64 != sign => {
                Options::of(&[])
            }
            (0, 0) => {
                let unit = Dyadic::unit(number.exponent());
                Options::of(&[self.number(if side == LEFT {
                    &number - &unit
                } else {
                    &number + &unit
                })?])
            }
            (0, _) => {
                self.budget.admit(star.saturating_mul(128))?;
                let lower = (0..star).map(|lower| {
                    self.tick().and_then(|()| self.number_up_star(number.clone(), 0, lower))
                });
                Options::Many(lower.collect::<Result<_>>()?)
            }
            (1, 1) => {
                Options::of(&[self.number(number.clone())?, self.number_up_star(number, 0, 1)?])
            }
            (1.., _) => Options::of(&[self.number(number)?]),
            _ => Options::of(&[self.number_up_star(number, ups + sign, star ^ 1)?]),
        })
    }

    /// Whether this player wins by moving first.
    pub fn is_won_by(&mut self, form: Form, mover: Player) -> Result<bool> {
        Ok(!match mover {
            Player::First => self.is_at_most(form, Self::ZERO)?,
            Player::Second => self.is_at_most(Self::ZERO, form)?,
        })
    }
}

fn held<'a>(nodes: &[Node], options: &'a [Form], form: Form) -> [&'a [Form]; 2] {
    match &nodes[form.0 as usize].shape {
        Shape::Options(bounds) => [LEFT, RIGHT].map(|side| &options[range(bounds, side)]),
        Shape::NumberUpStar { .. } => [&[], &[]],
    }
}
