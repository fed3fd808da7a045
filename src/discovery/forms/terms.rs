//! Small integer expressions over some columns.

use num_integer::Integer;

use super::Column;

/// Values stay below this, so that no operation on two of them overflows.
const LARGEST: i64 = 1 << 31;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Op {
    Add,
    Sub,
    Xor,
    Mod,
    Div,
    Mul,
    And,
    Or,
    Min,
    Max,
    Apart,
    Gcd,
    Popcount,
    BitLength,
    LowBit,
    Isqrt,
    PowerOfTwo,
}

use Op::*;

impl Op {
    pub const BINARY: [Self; 12] = [Add, Sub, Xor, Mod, Div, Mul, And, Or, Min, Max, Apart, Gcd];
    pub const UNARY: [Self; 5] = [Popcount, BitLength, LowBit, Isqrt, PowerOfTwo];

    pub fn is_symmetric(self) -> bool {
        !matches!(self, Sub | Mod | Div)
    }

    /// `None` where the rule language would fail, or the result is large. A unary one ignores `b`.
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let natural = (a >= 0).then_some(a);
        let result = match self {
            Add => a + b,
            Sub => a - b,
            Xor => a ^ b,
            Mod => (b > 0).then(|| a.rem_euclid(b))?,
            Div => (b > 0).then(|| a.div_euclid(b))?,
            Mul => a * b,
            And => a & b,
            Or => a | b,
            Min => a.min(b),
            Max => a.max(b),
            Apart => (a - b).abs(),
            Gcd => a.gcd(&b),
            Popcount => natural?.count_ones().into(),
            BitLength => (64 - natural?.leading_zeros()).into(),
            LowBit => a & -a,
            Isqrt => natural?.isqrt(),
            PowerOfTwo => 1 << natural.filter(|&it| it < 32)?,
        };
        is_small(result).then_some(result)
    }
}

pub(super) fn is_small(number: i64) -> bool {
    number.unsigned_abs() < LARGEST as u64
}

/// Operands are places in a list of terms.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Column(usize),
    Number(i64),
    Apply(Op, usize, usize),
}

impl Term {
    pub fn at(self, row: usize, terms: &[Term], columns: &[Column]) -> Option<i64> {
        match self {
            Self::Column(index) => Some(columns[index].values[row]),
            Self::Number(number) => Some(number),
            Self::Apply(op, a, b) => {
                op.apply(terms[a].at(row, terms, columns)?, terms[b].at(row, terms, columns)?)
            }
        }
    }

    /// In brackets, unless it could be an operand without them.
    pub fn operand(self, terms: &[Term], columns: &[Column]) -> String {
        let text = self.text(terms, columns);
        match self {
            Self::Apply(Add | Sub | Xor | Mod | Div | Mul | And | Or | LowBit | PowerOfTwo, ..) => {
                format!("({text})")
            }
            _ => text,
        }
    }

    pub fn text(self, terms: &[Term], columns: &[Column]) -> String {
        let (op, operands) = match self {
            Self::Column(index) => return columns[index].text.clone(),
            Self::Number(number) => return number.to_string(),
            Self::Apply(op, a, b) => (op, [terms[a], terms[b]]),
        };
        let [a, b] = operands.map(|term| term.text(terms, columns));
        let [x, y] = operands.map(|term| term.operand(terms, columns));
        // These are associative, so the same one on the left needs no brackets.
        let left = match operands[0] {
            Self::Apply(inner, ..) if inner == op && op.is_symmetric() => &a,
            Self::Apply(Add, one, other) if one == other && matches!(op, Add | Sub) => &a,
            _ => &x,
        };
        let infix = |sign: &str| format!("{left} {sign} {y}");
        match op {
            Add if a == b => format!("2 * {x}"),
            Add => infix("+"),
            Sub => infix("-"),
            Xor => infix("^"),
            Mod => infix("%"),
            Div => infix("//"),
            Mul => infix("*"),
            And => infix("&"),
            Or => infix("|"),
            Min => format!("min({a}, {b})"),
            Max => format!("max({a}, {b})"),
            Apart => format!("abs({x} - {y})"),
            Gcd => format!("gcd({a}, {b})"),
            Popcount => format!("popcount({a})"),
            BitLength => format!("bit_length({a})"),
            LowBit => format!("{x} & -{x}"),
            Isqrt => format!("isqrt({a})"),
            PowerOfTwo => format!("2**{x}"),
        }
    }
}
