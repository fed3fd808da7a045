//! A small integer-only program form, between typed rules and Cranelift.
//!
//! Every value carries the interval it lies in, which decides its width (64 bits, or 128 if it
//! must) and removes most overflow and bounds checks. Pure operations belong to no block and are
//! shared, so equal expressions are the same [`Reg`]. Whatever native code cannot do exactly, it
//! *bails* on: the interpreter then redoes that position, and reports any error.

use hashbrown::HashMap;

use super::pairs::PairOp;
use super::relations::{Fact, Facts};
use crate::compile::shape::Interval;

/// The result of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Reg(pub u32);

/// A mutable cell, which carries a value across a join or round a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Var(pub u32);

pub(crate) type BlockId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arith {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    /// Shifts zeros into a 64-bit pattern.
    ShrUnsigned,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Count {
    Ones,
    LeadingZeros,
    TrailingZeros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    /// The address of an `extern "C"` function over words.
    Helper(usize),
    /// Another function of the same module.
    Function(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    // Pure: these are computed wherever they are needed.
    Const(i128),
    Arg(usize),
    /// Wraps at the width of its result.
    Binary(Arith, Reg, Reg),
    Equal(Reg, Reg),
    Less(Reg, Reg),
    Not(Reg),
    Select(Reg, Reg, Reg),
    Count(Count, Reg),
    /// The unsigned number in some bits of a word.
    Bits {
        word: Reg,
        shift: u32,
        width: u32,
    },
    /// `word & mask == pattern`.
    Matches {
        word: Reg,
        mask: u64,
        pattern: u64,
    },
    /// The bits of two floating-point numbers.
    Floats([u64; 2]),
    Pair(PairOp, Reg, Reg),

    // Pinned to their place in a block, and dropped if unused.
    Get(Var),
    /// Its operand, known from here on to lie in a smaller interval.
    Assume(Reg),
    Load(Reg, i32),
    /// Reads so many bytes, fewer than 8, as an unsigned number.
    LoadNarrow(Reg, i32, u8),
    /// Bails if the result overflows 64 bits.
    Checked(Arith, Reg, Reg),
    /// Rounds towards zero. The divisor was guarded.
    Divide(Reg, Reg),
    Set(Var, Reg),

    // Pinned, and always kept.
    Call(Callee, Vec<Reg>),
    Store {
        address: Reg,
        offset: i32,
        value: Reg,
        bytes: u8,
    },
    /// Bails unless the operand is true.
    Guard(Reg),
}

impl Op {
    pub fn operands(&self) -> Vec<Reg> {
        match *self {
            Self::Const(_) | Self::Arg(_) | Self::Get(_) | Self::Floats(_) => vec![],
            Self::Not(a) | Self::Count(_, a) | Self::Assume(a) | Self::Load(a, _) => vec![a],
            Self::Set(_, a) | Self::Guard(a) | Self::LoadNarrow(a, ..) => vec![a],
            Self::Bits { word, .. } | Self::Matches { word, .. } => vec![word],
            Self::Binary(_, a, b) | Self::Checked(_, a, b) | Self::Divide(a, b) => vec![a, b],
            Self::Equal(a, b) | Self::Less(a, b) | Self::Pair(_, a, b) => vec![a, b],
            Self::Store { address, value, .. } => vec![address, value],
            Self::Select(condition, a, b) => vec![condition, a, b],
            Self::Call(_, ref args) => args.clone(),
        }
    }

    pub fn is_pure(&self) -> bool {
        use Op::*;
        matches!(self, Const(_) | Arg(_) | Binary(..) | Equal(..) | Less(..) | Not(_))
            || matches!(
                self,
                Select(..) | Count(..) | Bits { .. } | Matches { .. } | Floats(_) | Pair(..)
            )
    }

    pub fn has_effect(&self) -> bool {
        matches!(self, Self::Call(..) | Self::Store { .. } | Self::Guard(_))
    }
}

/// How a block ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Exit {
    #[default]
    Bail,
    Jump(BlockId),
    /// The condition, where to go if it is true, and where if not.
    Branch(Reg, BlockId, BlockId),
    Return(Reg),
}

impl Exit {
    pub fn targets(self) -> Vec<BlockId> {
        match self {
            Self::Jump(to) => vec![to],
            Self::Branch(_, yes, no) => vec![yes, no],
            Self::Bail | Self::Return(_) => vec![],
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Block {
    pub pinned: Vec<Reg>,
    pub exit: Exit,
    /// Seldom run, so laid out apart.
    pub cold: bool,
    /// What is known at its end, as far as it is written.
    pub facts: Facts,
}

/// A function that takes words, the first of them the run-time context, and returns one.
/// It starts at block 0.
#[derive(Debug)]
pub(crate) struct Function {
    pub args: usize,
    pub blocks: Vec<Block>,
    /// The block being written.
    pub current: BlockId,
    /// Whether results past 64 bits take 128, as 64-square bitboards need, or bail on overflow.
    pub prefers_wide: bool,
    /// How many more comparisons may be settled from facts. That is slow, and pays in tight loops.
    pub proofs_left: usize,
    pub(super) facts: Vec<Fact>,
    pub(super) ops: Vec<(Op, Interval)>,
    pub(super) vars: Vec<Interval>,
    shared: HashMap<(Op, Interval), Reg>,
}

impl Function {
    pub fn new(args: usize, prefers_wide: bool) -> Self {
        let (proofs_left, facts, ops, vars, shared) = Default::default();
        let blocks = vec![Block::default()];
        Self { args, blocks, current: 0, prefers_wide, proofs_left, facts, ops, vars, shared }
    }

    /// How much has been written so far, abandoned attempts included.
    pub fn size(&self) -> usize {
        self.ops.len() + self.blocks.len()
    }

    pub fn op(&self, reg: Reg) -> &Op {
        &self.ops[reg.0 as usize].0
    }

    pub fn range(&self, reg: Reg) -> Interval {
        self.ops[reg.0 as usize].1
    }

    pub fn is_wide(&self, reg: Reg) -> bool {
        !self.range(reg).within(Interval::WORD)
    }

    pub fn known(&self, reg: Reg) -> Option<i128> {
        self.range(reg).single()
    }

    pub fn int(&mut self, value: impl Into<i128>) -> Reg {
        let value = value.into();
        self.pure(Op::Const(value), Interval::exactly(value))
    }

    pub fn arg(&mut self, index: usize) -> Reg {
        self.pure(Op::Arg(index), Interval::WORD)
    }

    /// A pure operation. `range` must hold wherever its operands are defined.
    pub fn pure(&mut self, op: Op, range: Interval) -> Reg {
        let op = range.single().map_or(op, Op::Const);
        let ops = &mut self.ops;
        *self.shared.entry((op, range)).or_insert_with_key(|def| {
            ops.push(def.clone());
            Reg(ops.len() as u32 - 1)
        })
    }

    /// Adds an operation to the current block. `range` need only hold there.
    pub fn pin(&mut self, op: Op, range: Interval) -> Reg {
        if let Some(value) = range.single().filter(|_| !op.has_effect()) {
            return self.int(value);
        }
        self.ops.push((op, range));
        let reg = Reg(self.ops.len() as u32 - 1);
        self.blocks[self.current].pinned.push(reg);
        reg
    }

    pub fn var(&mut self, range: Interval) -> Var {
        self.vars.push(range);
        Var(self.vars.len() as u32 - 1)
    }

    pub fn get(&mut self, var: Var) -> Reg {
        self.pin(Op::Get(var), self.vars[var.0 as usize])
    }

    pub fn set(&mut self, var: Var, value: Reg) {
        self.pin(Op::Set(var, value), Interval::WORD);
    }

    /// Has these variables start at zero.
    pub fn clear_at_start(&mut self, vars: impl Iterator<Item = Var>) {
        let (zero, current) = (self.int(0), std::mem::take(&mut self.current));
        for var in vars {
            self.set(var, zero);
            self.blocks[0].pinned.rotate_right(1);
        }
        self.current = current;
    }

    pub fn load(&mut self, address: Reg, offset: usize, range: Interval) -> Reg {
        self.pin(Op::Load(address, offset as i32), range)
    }

    pub fn store(&mut self, address: Reg, offset: usize, value: Reg) {
        self.pin(Op::Store { address, offset: offset as i32, value, bytes: 8 }, Interval::WORD);
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    /// Ends the current block.
    pub fn end(&mut self, exit: Exit) {
        self.blocks[self.current].exit = match exit {
            Exit::Branch(condition, yes, no) => match *self.op(condition) {
                Op::Not(opposite) => Exit::Branch(opposite, no, yes),
                _ => exit,
            },
            _ => exit,
        };
    }
}
