//! A block: the gaps between its keys as one column, and its values as another.
//!
//! A column lists its distinct rows once, commonest first, and then gives each entry a code of one
//! or two bytes. Positions that share their high slots tend to repeat whole runs of codes, which
//! zstd finds; and codes of one size decode without a branch.

use std::hash::BuildHasher;
use std::io;

use hashbrown::{DefaultHashBuilder, HashTable};
use zstd::bulk::{Compressor, Decompressor};

use super::Entry;

/// Higher levels save a few percent, and take several times as long.
const LEVEL: i32 = 6;
const LONGEST_VARINT: usize = 10;

pub(super) struct Encoder {
    compressor: Compressor<'static>,
    gaps: Vec<u64>,
}

impl Encoder {
    pub fn new() -> io::Result<Self> {
        Ok(Self { compressor: Compressor::new(LEVEL)?, gaps: Vec::new() })
    }

    /// Each of `rows` is a key of `words` words, and then an entry.
    pub fn encode(&mut self, rows: &[u64], words: usize) -> io::Result<Vec<u8>> {
        let rows = rows.chunks_exact(words + Entry::WORDS);
        self.gaps.clear();
        for (before, row) in rows.clone().zip(rows.clone().skip(1)) {
            self.gaps.extend((0..words).map(|word| row[word].wrapping_sub(before[word])));
        }
        let gaps = self.compressor.compress(&column(self.gaps.chunks_exact(words)))?;
        let values = self.compressor.compress(&column(rows.map(|row| &row[words..])))?;
        let mut bytes = Vec::new();
        put_varint(&mut bytes, gaps.len() as u64);
        Ok([bytes, gaps, values].concat())
    }
}

fn column<'a>(rows: impl Iterator<Item = &'a [u64]>) -> Vec<u8> {
    let (hasher, mut places) = (DefaultHashBuilder::default(), HashTable::<u16>::new());
    let hash = |row: &[u64]| {
        hasher.hash_one(row.iter().fold(0u64, |all, &word| all.rotate_left(29) ^ word))
    };
    let mut distinct = Vec::<(&[u64], u32)>::new();
    let mut place_of = |row: &'a [u64]| {
        let row_at = |place: &u16| distinct[usize::from(*place)].0;
        let entry = places.entry(hash(row), |at| row_at(at).iter().eq(row), |at| hash(row_at(at)));
        let place = usize::from(*entry.or_insert(distinct.len() as u16).get());
        distinct.extend((place == distinct.len()).then_some((row, 0)));
        distinct[place].1 += 1;
        place as u16
    };
    let firsts: Vec<_> = rows.map(&mut place_of).collect();

    let mut order: Vec<_> = (0..distinct.len()).collect();
    order.sort_by_key(|&place| std::cmp::Reverse(distinct[place].1));
    let (mut bytes, mut codes, mut before) = (Vec::new(), vec![0u16; order.len()], &[][..]);
    put_varint(&mut bytes, order.len() as u64);
    for (code, &place) in order.iter().enumerate() {
        let row = distinct[place].0;
        for (index, word) in row.iter().enumerate() {
            let step = word.wrapping_sub(before.get(index).copied().unwrap_or(0)) as i64;
            put_varint(&mut bytes, (step << 1 ^ step >> 63) as u64);
        }
        (codes[place], before) = (code as u16, row);
    }
    for shift in [0, 8].into_iter().take(code_bytes(order.len())) {
        bytes.extend(firsts.iter().map(|&place| (codes[usize::from(place)] >> shift) as u8));
    }
    bytes
}

fn code_bytes(distinct: usize) -> usize {
    if distinct > 256 { 2 } else { 1 }
}

fn put_varint(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

#[derive(Default)]
struct Column {
    distinct: Vec<u64>,
    /// Each is the index of a row of `distinct`.
    codes: Vec<u16>,
}

impl Column {
    fn read(&mut self, mut bytes: &[u8], len: usize, words: usize) -> Option<()> {
        let count = take_varint(&mut bytes).filter(|&count| count <= len as u64)? as usize;
        self.distinct.clear();
        for at in 0..count * words {
            let step = take_varint(&mut bytes)?;
            let before = at.checked_sub(words).map_or(0, |at| self.distinct[at]);
            self.distinct.push(before.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg()));
        }
        let (low, high) = (bytes.len() == len * code_bytes(count)).then(|| bytes.split_at(len))?;
        self.codes.clear();
        self.codes.extend(low.iter().copied().map(u16::from));
        self.codes.iter_mut().zip(high).for_each(|(code, &high)| *code |= u16::from(high) << 8);
        let greatest = self.codes.iter().copied().fold(0, u16::max);
        (len == 0 || usize::from(greatest) < count).then_some(())
    }
}

/// A decoded block.
#[derive(Default)]
pub(super) struct Block {
    pub keys: Vec<u64>,
    values: Column,
}

impl Block {
    #[inline]
    pub fn entry(&self, index: usize) -> Entry {
        let code = usize::from(self.values.codes[index]);
        Entry::from_words(self.values.distinct.as_chunks().0[code])
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        8 * (self.keys.capacity() + self.values.distinct.capacity())
            + 2 * self.values.codes.capacity()
    }
}

#[derive(Default)]
pub(super) struct Decoder {
    decompressor: Decompressor<'static>,
    plain: Vec<u8>,
    gaps: Column,
}

impl Decoder {
    /// Overwrites `block` with `len` entries, at least one. `None` if the bytes are not such a block.
    pub fn decode(
        &mut self,
        mut bytes: &[u8],
        first: &[u64],
        len: usize,
        block: &mut Block,
    ) -> Option<()> {
        let Self { decompressor, plain, gaps } = self;
        let (words, split) = (first.len(), take_varint(&mut bytes)?);
        let frames = bytes.split_at_checked(split.try_into().ok()?)?;
        for (frame, column, len, words) in [
            (frames.0, &mut *gaps, len - 1, words),
            (frames.1, &mut block.values, len, Entry::WORDS),
        ] {
            // A frame that claims more than this room fails, whatever size it states.
            plain.clear();
            plain.reserve(LONGEST_VARINT * (1 + len * words) + 2 * len);
            decompressor.decompress_to_buffer(frame, plain).ok()?;
            column.read(plain, len, words)?;
        }
        let keys = &mut block.keys;
        keys.clear();
        keys.reserve_exact(len * words);
        keys.extend_from_slice(first);
        let codes = gaps.codes.iter().copied().map(usize::from);
        if let &[mut key] = first {
            keys.extend(codes.map(|code| {
                key = key.wrapping_add(gaps.distinct[code]);
                key
            }));
        } else {
            for gap in codes.flat_map(|code| &gaps.distinct[code * words..][..words]) {
                keys.push(keys[keys.len() - words].wrapping_add(*gap));
            }
        }
        Some(())
    }
}
