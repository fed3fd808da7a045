//! Two floating-point numbers in one register, for the bounds on an expected value.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F64, F64X2, I8X16, I64, I64X2};
use cranelift_codegen::ir::{ConstantData, Endianness, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::FunctionBuilder;

use super::mir::{Function, Op, Reg};
use crate::compile::shape::Interval;

/// The range that marks a value as a pair. No integer has it.
pub(crate) const PAIR: Interval = Interval::new(i128::MIN, i128::MAX);

/// One that takes a single operand gets it twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PairOp {
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    Abs,
    Swap,
    OfInteger,
    /// Whether the bits of both are more than 1, as they are not in an empty cell.
    IsFilled,
}

impl Function {
    pub fn floats(&mut self, pair: [f64; 2]) -> Reg {
        self.pure(Op::Floats(pair.map(f64::to_bits)), PAIR)
    }

    pub fn float(&mut self, integer: Reg) -> Reg {
        match self.known(integer) {
            Some(known) => self.floats([known as f64; 2]),
            None => self.pure(Op::Pair(PairOp::OfInteger, integer, integer), PAIR),
        }
    }

    pub fn pair(&mut self, op: PairOp, a: Reg, b: Reg) -> Reg {
        let known = [a, b].map(|reg| match self.op(reg) {
            Op::Floats(bits) => Some(bits.map(f64::from_bits)),
            _ => None,
        });
        match (op, known) {
            (PairOp::Add, [_, Some([0.0, 0.0])])
            | (PairOp::Mul | PairOp::Div, [_, Some([1.0, 1.0])]) => a,
            (PairOp::Add, [Some([0.0, 0.0]), _]) | (PairOp::Mul, [Some([1.0, 1.0]), _]) => b,
            (PairOp::Abs, [Some(a), _]) => self.floats(a.map(f64::abs)),
            (PairOp::Div, [Some(a), Some(b)]) => self.floats([a[0] / b[0], a[1] / b[1]]),
            (PairOp::Mul, [Some(a), Some(b)]) => self.floats([a[0] * b[0], a[1] * b[1]]),
            _ => self.pure(Op::Pair(op, a, b), PAIR),
        }
    }
}

pub(super) fn emit_floats(b: &mut FunctionBuilder, bits: [u64; 2]) -> Value {
    let constant = b.func.dfg.constants.insert(bits.map(u64::to_le_bytes).concat().into());
    b.ins().vconst(F64X2, constant)
}

/// For [`PairOp::OfInteger`], `x` has 64 bits.
pub(super) fn emit(b: &mut FunctionBuilder, op: PairOp, x: Value, y: Value) -> Value {
    let lanes = MemFlagsData::new().with_endianness(Endianness::Little);
    match op {
        PairOp::Add => b.ins().fadd(x, y),
        PairOp::Sub => b.ins().fsub(x, y),
        PairOp::Mul => b.ins().fmul(x, y),
        PairOp::Div => b.ins().fdiv(x, y),
        PairOp::Abs => b.ins().fabs(x),
        // Cranelift makes one instruction of each of these, and a long sequence of `fmax`.
        PairOp::Max | PairOp::Min => {
            let (lesser, greater) = if op == PairOp::Max { (x, y) } else { (y, x) };
            let takes_second = b.ins().fcmp(FloatCC::LessThan, lesser, greater);
            let mask = b.ins().bitcast(F64X2, lanes, takes_second);
            b.ins().bitselect(mask, y, x)
        }
        PairOp::Swap => {
            let order = b.func.dfg.immediates.push(ConstantData::from_iter((8..16).chain(0..8)));
            let bytes = b.ins().bitcast(I8X16, lanes, x);
            let swapped = b.ins().shuffle(bytes, bytes, order);
            b.ins().bitcast(F64X2, lanes, swapped)
        }
        PairOp::OfInteger => {
            let number = b.ins().fcvt_from_sint(F64, x);
            b.ins().splat(F64X2, number)
        }
        PairOp::IsFilled => {
            let (bits, one) = (b.ins().bitcast(I64X2, lanes, x), b.ins().iconst(I64, 1));
            let above_one = b.ins().ushr(bits, one);
            b.ins().vall_true(above_one)
        }
    }
}
