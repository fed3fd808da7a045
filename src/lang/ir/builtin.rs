//! The built-in functions, as the checker leaves them.

use super::{BinaryOp, Reduce};
#[cfg(doc)]
use crate::lang::Value;

/// Keyword arguments are already positional: each variant lists what it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    /// A list; for `Min` and `Max` perhaps a default too. `min(a, b)` arrives as `min([a, b])`.
    /// Never `Reduce::List`.
    Reduce(Reduce),
    Abs,
    Len,
    /// A list, and whether to reverse.
    Sorted,
    Reversed,
    /// Start, stop and step.
    Range,
    /// A list of integers, and the first number.
    Enumerate,
    /// Lists of one type.
    Zip,
    /// A list of lists, which are zipped.
    Transpose,
    /// A list of lists. Gives each way to take one item from each.
    Product,
    /// Two integers.
    Gcd,
    Lcm,
    DivMod,
    Comb,
    /// A base, an exponent and a modulus.
    PowMod,
    Isqrt,
    /// A list and a size.
    Combinations,
    /// A list and perhaps a size.
    Permutations,
    /// Its first argument, a base or the name of a system, and the numbers that an automaton reads.
    Numeral(Numeral),
    Mex,
    Popcount,
    BitLength,
    Unique,
    /// The values, and a length or a list of lengths.
    Lists,
    /// The receiver and an item.
    Count,
    /// The receiver, an item, and perhaps the receiver's [sort](Value::Shown) for a message.
    IndexOf,
    /// A sorted list and an item. Gives how many items are less.
    Rank,
    /// A sorted list and an item. Gives whether that is in it.
    Has,
    /// A dict's keys, a key, and the key's [sort](Value::Shown). Gives the key's index.
    Slot,
    /// A list, and whether to reverse. Gives the indices in the order of a stable sort.
    Order,
    /// A list. Gives the last index of each distinct item, in the order of the items.
    LastOfEach,
    /// A list of integers. Gives their set.
    IntSet,
    /// A set of integers. Gives their sorted list.
    Members,
    /// Two sets of integers.
    Combine(BinaryOp),
    /// The tag of an optional value. Gives 1, and fails for `None`.
    Present,
    /// The characters of a text.
    Chars,
    /// A method of text: the receiver, then the arguments.
    Text(TextMethod),
    /// A value and its [sort](Value::Shown). Gives the text that `str` does.
    Str,
    /// An integer, a radix, and a width to fill with zeros.
    Digits,
    /// A text and a radix.
    ParseInt,
    Ord,
    Chr,
    /// The separator and a list of texts.
    Join,
    /// Integers and texts, which are written one after another.
    Format,
    /// A list, the [sort](Value::Shown) of its items, and perhaps their weights. Gives an item at random.
    Draw,
    Fraction(FractionOp),
    /// Sets the modulus of the next [residue](super::Attribute::Residue).
    Modulus,
    /// The separator, the end, then the integers and texts to print.
    Print,
    Flush,
    Read,
    Word,
    Line,
    Eof,
}

/// Each takes two fractions, but for the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FractionOp {
    Binary(BinaryOp),
    Divide,
    /// Gives the sign of their difference.
    Compare,
    /// A fraction, and perhaps a number of decimal places.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextMethod {
    /// `part in text`.
    Contains,
    Count,
    Find,
    RFind,
    Index,
    RIndex,
    StartsWith,
    EndsWith,
    Split,
    Strip,
    LStrip,
    RStrip,
    Replace,
    Upper,
    Lower,
    ZFill,
    IsDigit,
    IsAlpha,
    IsUpper,
    IsLower,
    IsSpace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numeral {
    Digits,
    /// `from_digits`.
    Value,
    LowestTerm,
    Automaton,
}

impl Builtin {
    /// Whether it prints, reads, or speaks to the solver.
    #[inline]
    pub fn is_console(self) -> bool {
        matches!(
            self,
            Self::Print
                | Self::Flush
                | Self::Read
                | Self::Word
                | Self::Line
                | Self::Eof
                | Self::Modulus
        )
    }
}
