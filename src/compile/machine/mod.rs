//! Integer programs, and their way to native code. Nothing here knows the rule language.

mod arithmetic;
mod emit;
mod linear;
mod logic;
mod mir;
mod pairs;
mod provenance;
mod relations;
mod tidy;
mod words;

pub(crate) use arithmetic::{Flow, Stop, WIDEST};
pub(crate) use emit::Module;
pub(crate) use linear::Linear;
pub(crate) use mir::{Arith, BlockId, Callee, Count, Exit, Function, Op, Reg, Var};
pub(crate) use pairs::{PAIR, PairOp};
pub(crate) use relations::Facts;
pub(crate) use words::Cell;
