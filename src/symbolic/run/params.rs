//! Params that are unknown, and division by them or by large constants.

use std::cell::RefCell;
use std::convert::Infallible;
use std::rc::Rc;

use hashbrown::HashSet;
use num_bigint::BigInt;
use num_traits::Signed;

use super::Run;
use crate::automata::Track;
use crate::game::Result;
use crate::lang::ir::visit::{Visitor, Walked, walk_expr};
use crate::lang::ir::{BinaryOp, Expr, ExprKind, Thunk};
use crate::lang::{Setup, Value};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::mixed::{Divisor, LARGEST_PLAIN_DIVISOR, Radix};
use crate::symbolic::symbol::{Symbol, beyond};

/// The tracks of params lie between those of positions and derived ones.
pub(crate) const PARAM_TRACKS: std::ops::Range<Track> = 1 << 16..1 << 20;

/// Where a first run, whose results mean nothing if it notes any, notes the divisors that need a radix.
pub(crate) type Noted = Rc<RefCell<Vec<Divisor>>>;

#[derive(Clone, Default)]
pub(crate) struct Params {
    /// By their indices.
    pub unknown: Vec<(usize, Int)>,
    /// The values that they may have together.
    pub allowed: Option<Bit>,
    /// From the highest down.
    pub radices: Vec<Rc<Radix>>,
    pub noted: Option<Noted>,
    /// Large constants, each with an unknown that can equal it.
    pub stand_ins: Vec<(BigInt, Int)>,
}

/// Whether an expression may depend on any of these params.
pub(crate) fn varies(setup: &Setup, unknown: &[usize], expr: &Expr) -> bool {
    let mut search = Dependence { setup, unknown, followed: HashSet::new(), is_found: false };
    if !unknown.is_empty() {
        let Ok(()) = search.expr(&mut expr.clone());
    }
    search.is_found
}

struct Dependence<'a> {
    setup: &'a Setup,
    unknown: &'a [usize],
    followed: HashSet<(u8, usize)>,
    is_found: bool,
}

impl Visitor for Dependence<'_> {
    type Error = Infallible;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        let Setup { program, given, .. } = self.setup;
        match expr.kind {
            ExprKind::Param(index) if self.unknown.contains(&index) => self.is_found = true,
            ExprKind::Param(index)
                if given.iter().all(|it| it.0 != index) && self.followed.insert((0, index)) =>
            {
                self.expr(&mut program.params[index].value.expr.clone())?;
            }
            ExprKind::Const(index) if self.followed.insert((1, index)) => {
                self.expr(&mut program.consts[index].value.expr.clone())?;
            }
            ExprKind::Call(index, _) if self.followed.insert((2, index)) => {
                self.stmts(&mut program.functions[index].body.stmts.clone())?;
            }
            _ => {}
        }
        walk_expr(self, expr)
    }
}

impl Run<'_> {
    pub fn varies(&self, expr: &Expr) -> bool {
        let unknown: Vec<_> = self.params.unknown.iter().map(|it| it.0).collect();
        varies(self.machine.setup(), &unknown, expr)
    }

    /// `expr` names the param.
    pub(super) fn param(&mut self, index: usize, expr: &Expr) -> Result<Symbol> {
        match self.params.unknown.iter().find(|it| it.0 == index) {
            Some((_, value)) => Ok(value.clone().into()),
            None if self.varies(expr) => self.derived(&self.program.params[index].value),
            None => Ok(Symbol::Known(self.machine.setup().params[index].clone())),
        }
    }

    pub(super) fn constant(&mut self, index: usize, expr: &Expr) -> Result<Symbol> {
        match self.varies(expr) {
            true => self.derived(&self.program.consts[index].value),
            false => self.machine.constant(index).map(Symbol::Known),
        }
    }

    /// A large number in terms of the stand-ins, if it is near a small combination of their constants.
    pub(super) fn generalised(&self, symbol: Symbol) -> Symbol {
        let stand_ins = &self.params.stand_ins;
        let is_large = |n: &i128| !stand_ins.is_empty() && n.unsigned_abs() > 32;
        let Some(n) = symbol.known().and_then(Value::as_i128).filter(is_large) else {
            return symbol;
        };
        let combination = |code: usize| {
            let times = |at: usize| BigInt::from([0, 1, -1, 2, -2, 3, -3, 4][code >> (3 * at) & 7]);
            let terms = || stand_ins.iter().enumerate();
            let rest = terms().fold(BigInt::from(n), |rest, (at, it)| rest - &it.0 * times(at));
            (rest.abs() <= 32.into()).then(|| {
                let rest = Int::constant(&self.logic, rest);
                terms().fold(rest, |sum, (at, it)| sum.plus(&it.1.times(&times(at))))
            })
        };
        (0..1 << (3 * stand_ins.len())).find_map(combination).map_or(symbol, Symbol::Int)
    }

    fn derived(&mut self, thunk: &Thunk) -> Result<Symbol> {
        self.tick()?;
        let frame = self.frame(&[], thunk.locals);
        let locals = std::mem::replace(&mut self.locals, frame);
        self.depth += 1;
        let value = self.value(&thunk.expr);
        (self.locals, self.depth) = (locals, self.depth - 1);
        value
    }

    /// A product with a modulus, or a quotient or a remainder by one.
    pub(super) fn by_radix(&mut self, op: BinaryOp, x: &Int, y: &Int) -> Result<Option<Int>> {
        match op {
            BinaryOp::Mul => Ok(self.times_modulus(x, y)?.or(self.times_modulus(y, x)?)),
            BinaryOp::FloorDiv | BinaryOp::Mod => {
                if self.note(y)? {
                    return Ok(Some(x.clone()));
                }
                let radix = self.radix_of(y)?.filter(|radix| x.depth() <= radix.depth);
                Ok(radix.map(|it| it.reduced(x)[usize::from(op == BinaryOp::Mod)].clone()))
            }
            _ => Ok(None),
        }
    }

    fn times_modulus(&self, x: &Int, y: &Int) -> Result<Option<Int>> {
        if x.depth() > 0 || x.as_constant().is_some() {
            return Ok(None);
        } else if let Some((noted, divisor)) = self.params.noted.as_ref().zip(as_divisor(y)) {
            return Ok(noted.borrow().contains(&divisor).then(|| x.clone()));
        }
        Ok(self.radix_of(y)?.map(|radix| radix.join(x.clone(), x.number(0))))
    }

    fn radix_of(&self, n: &Int) -> Result<Option<&Rc<Radix>>> {
        for radix in &self.params.radices {
            let is_it = match n.as_constant() {
                constant @ Some(_) => constant == radix.modulus.as_constant(),
                None => !self.path().meets(&!n.equals(&radix.modulus))?,
            };
            if is_it {
                return Ok(Some(radix));
            }
        }
        Ok(None)
    }

    /// Says whether this is a first run, and the divisor needs a radix.
    fn note(&self, n: &Int) -> Result<bool> {
        let Some((noted, divisor)) = self.params.noted.as_ref().zip(as_divisor(n)) else {
            return Ok(false);
        };
        let allowed = self.params.allowed.clone().unwrap_or_else(|| self.logic.constant(true));
        if allowed.meets(&n.is_less(&n.number(1)))? {
            noted.take();
            return Err(beyond("a divisor that no `require` keeps above 0"));
        } else if !noted.borrow().contains(&divisor) {
            noted.borrow_mut().push(divisor);
        }
        Ok(true)
    }
}

fn as_divisor(n: &Int) -> Option<Divisor> {
    n.pieces().ok()?.as_sum().filter(|(terms, constant)| match terms.is_empty() {
        true => *constant > LARGEST_PLAIN_DIVISOR.into(),
        false => terms.iter().all(|(track, _)| PARAM_TRACKS.contains(track)),
    })
}
