//! Finds out whether a function only moves bits about, or which it reads, however its source was spelt.

use hashbrown::HashMap;

use super::mir::{Arith, Function, Op, Reg};

/// Where one bit of a value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bit {
    Known(bool),
    /// This bit of the input.
    Input(usize),
    Unknown,
}

type Word = [Bit; 64];

const ZERO: Bit = Bit::Known(false);

impl Function {
    /// For each of the first `bits` bits of `outputs`, the bit of `inputs` that it copies; `None`
    /// unless that is a permutation.
    pub fn permutation(&self, inputs: &[Reg], outputs: &[Reg], bits: usize) -> Option<Vec<usize>> {
        let mut words = HashMap::new();
        for (index, &input) in inputs.iter().enumerate() {
            let range = self.range(input);
            let unused = |i: usize| range.low >= 0 && range.high >> i == 0;
            let bit = |i| if unused(i) { ZERO } else { Bit::Input(64 * index + i) };
            words.insert(input, std::array::from_fn(bit));
        }
        // Operands come before their users, so one pass in order needs no recursion.
        for reg in (0..self.ops.len() as u32).map(Reg) {
            if !words.contains_key(&reg)
                && let Some(word) = self.trace(reg, &words)
            {
                words.insert(reg, word);
            }
        }
        let mut sources = Vec::new();
        for at in 0..bits {
            sources.push(match words.get(&outputs[at / 64])?[at % 64] {
                Bit::Input(source) => source,
                ZERO if words[&inputs[at / 64]][at % 64] == ZERO => at,
                _ => return None,
            });
        }
        let mut sorted = sources.clone();
        sorted.sort_unstable();
        sorted.into_iter().eq(0..bits).then_some(sources)
    }

    /// The bits of `input` that each of `outputs` depends on, and each step so far that can fail.
    /// `None` if there was a branch, or memory that is not constant. `unrelated` is not such a step.
    pub fn bits_read(&self, input: Reg, unrelated: Reg, outputs: &[Reg]) -> Option<Vec<u64>> {
        let pinned = &self.blocks[0].pinned;
        let is_plain =
            |&reg: &Reg| !matches!(self.op(reg), Op::Call(..) | Op::Store { .. } | Op::Get(_));
        (self.current == 0 && pinned.iter().all(is_plain)).then_some(())?;
        let mut read = Vec::<u64>::new();
        for reg in (0..self.ops.len() as u32).map(Reg) {
            read.push(match *self.op(reg) {
                _ if reg == input => u64::MAX,
                Op::Bits { word, shift, width } if word == input => {
                    u64::MAX >> (64 - width) << shift
                }
                Op::Matches { word, mask, .. } if word == input => mask,
                Op::Arg(_) => u64::MAX,
                ref op => {
                    op.operands().iter().fold(0, |all, operand| all | read[operand.0 as usize])
                }
            });
        }
        let steps = pinned.iter().filter(|&&reg| reg != input && reg != unrelated);
        Some(steps.chain(outputs).map(|reg| read[reg.0 as usize]).collect())
    }

    /// The low 64 bits of `reg`, given those of its operands.
    fn trace(&self, reg: Reg, words: &HashMap<Reg, Word>) -> Option<Word> {
        let shifted = |word: &Word, by: i128, fill: Bit| -> Word {
            std::array::from_fn(|i| match i as i128 + by {
                ..0 => ZERO,
                at => word.get(at as usize).copied().unwrap_or(fill),
            })
        };
        Some(match *self.op(reg) {
            Op::Const(value) => std::array::from_fn(|i| Bit::Known(value >> i & 1 == 1)),
            Op::Bits { word, shift, width } => {
                let mut bits = shifted(words.get(&word)?, shift.into(), ZERO);
                bits[width as usize..].fill(ZERO);
                bits
            }
            Op::Binary(op, a, b) => {
                let (x, y) = (words.get(&a)?, words.get(&b)?);
                match (op, self.known(b)) {
                    (Arith::Shl, Some(by)) => shifted(x, -by, ZERO),
                    (Arith::Mul, Some(n)) if n.count_ones() == 1 => {
                        shifted(x, -i128::from(n.trailing_zeros()), ZERO)
                    }
                    (Arith::ShrUnsigned, Some(by)) => shifted(x, by, ZERO),
                    (Arith::Shr, Some(by)) => shifted(x, by, Bit::Unknown),
                    (Arith::And, _) => std::array::from_fn(|i| match (x[i], y[i]) {
                        (ZERO, _) | (_, ZERO) => ZERO,
                        (Bit::Known(true), bit) | (bit, Bit::Known(true)) => bit,
                        _ => Bit::Unknown,
                    }),
                    (Arith::Add | Arith::Or | Arith::Xor, _)
                        if (0..64).all(|i| x[i] == ZERO || y[i] == ZERO) =>
                    {
                        std::array::from_fn(|i| if x[i] == ZERO { y[i] } else { x[i] })
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}
