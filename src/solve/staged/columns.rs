//! Sorted keys and their worths in a few bytes each.
//!
//! Numbers are little-endian and of any whole number of bytes. They are read and written a full
//! word at a time, so every buffer ends in padding.

use std::ops::Deref;
use std::sync::Arc;

use bincode::de::Decoder;
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};

use crate::game::{Key, Worth};

pub(super) const PADDING: usize = 16;
/// One key in this many is also kept whole, so that a search can start there.
const ANCHOR_EVERY: usize = 64;

/// The number in the `width` bytes at `at`, for a width of at least one.
#[inline(always)]
pub(super) fn read<K: Key>(bytes: &[u8], at: usize, width: usize) -> K {
    let mut word = [0; 16];
    word[..size_of::<K>()].copy_from_slice(&bytes[at..at + size_of::<K>()]);
    K::narrow(u128::from_le_bytes(word) & MASKS[width % 32])
}

const MASKS: [u128; 32] = {
    let (mut masks, mut width) = ([0; 32], 1);
    while width <= 16 {
        masks[width] = u128::MAX >> (128 - 8 * width);
        width += 1;
    }
    masks
};

/// Overwrites a full word, so neighbours must be written in order.
#[inline(always)]
pub(super) fn write<K: Key>(bytes: &mut [u8], at: usize, number: K) {
    bytes[at..at + size_of::<K>()].copy_from_slice(&number.widen().to_le_bytes()[..size_of::<K>()]);
}

/// The bytes that `number` needs; at least one.
#[inline(always)]
pub(super) fn width_of<K: Key>(number: K) -> usize {
    (number.widen() | 1).ilog2() as usize / 8 + 1
}

/// Increasing keys, as differences.
#[derive(Default)]
pub(super) struct KeyColumn<K> {
    len: usize,
    last: K,
    gaps: Vec<u8>,
    /// Four bits for each gap: its width less one.
    widths: Vec<u8>,
    /// A key, and where the gap after it starts.
    anchors: Vec<(K, usize)>,
}

impl<K: Key> KeyColumn<K> {
    /// `scratch` saves an allocation.
    pub fn new(keys: &[K], scratch: &mut Vec<u8>) -> Self {
        scratch.resize(scratch.len().max(size_of_val(keys) + PADDING), 0);
        let mut widths = vec![0; keys.len().div_ceil(2)];
        let mut anchors = Vec::with_capacity(keys.len().div_ceil(ANCHOR_EVERY));
        let (mut last, mut at) = (K::default(), 0);
        for (index, &key) in keys.iter().enumerate() {
            let gap = K::narrow(key.widen() - last.widen());
            write(scratch, at, gap);
            widths[index / 2] |= (width_of(gap) as u8 - 1) << (index % 2 * 4);
            (last, at) = (key, at + width_of(gap));
            if index % ANCHOR_EVERY == 0 {
                anchors.push((key, at));
            }
        }
        Self { len: keys.len(), last, gaps: scratch[..at + PADDING].to_vec(), widths, anchors }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.gaps.len() + self.widths.len() + size_of_val(&self.anchors[..])
    }

    /// The least key, of a column that has one.
    pub fn first(&self) -> K {
        self.anchors[0].0
    }

    pub fn last(&self) -> K {
        self.last
    }

    /// The length of the [`sample`](Self::sample) of so many keys.
    pub fn sample_len(len: usize) -> usize {
        len.div_ceil(ANCHOR_EVERY)
    }

    /// Evenly spaced keys.
    pub fn sample(&self) -> impl Iterator<Item = K> {
        self.anchors.iter().map(|&(key, _)| key)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = K> + Send {
        resume(self, 0, K::default(), 0)
    }

    pub fn into_keys(self: Arc<Self>) -> impl Iterator<Item = K> + Send {
        resume(self, 0, K::default(), 0)
    }

    /// The keys from `least` on, with their indices.
    pub fn iter_from(&self, least: K) -> impl Iterator<Item = (usize, K)> {
        let (index, (key, at)) = match self.anchors.partition_point(|&(key, _)| key < least) {
            0 => (0, (K::default(), 0)),
            after => ((after - 1) * ANCHOR_EVERY + 1, self.anchors[after - 1]),
        };
        (index..).zip(resume(self, index, key, at)).skip_while(move |&(_, key)| key < least)
    }
}

/// The keys from `index` on, given the one before and where the gap after it starts.
#[inline]
fn resume<K: Key>(
    column: impl Deref<Target = KeyColumn<K>>,
    index: usize,
    mut key: K,
    mut at: usize,
) -> impl ExactSizeIterator<Item = K> {
    (index..column.len).map(move |index| {
        let width = usize::from(column.widths[index / 2] >> (index % 2 * 4) & 15) + 1;
        key = K::narrow(key.widen() + read::<K>(&column.gaps, at, width).widen());
        at += width;
        key
    })
}

impl<K: Key> Encode for KeyColumn<K> {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        let anchors: Vec<_> = self.anchors.iter().map(|&(key, at)| (key.widen(), at)).collect();
        (self.len, self.last.widen(), &self.gaps, &self.widths, anchors).encode(encoder)
    }
}

impl<K: Key> Decode<()> for KeyColumn<K> {
    fn decode<D: Decoder<Context = ()>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let (len, last, gaps, widths, anchors): (_, _, _, _, Vec<_>) = Decode::decode(decoder)?;
        let anchors = anchors.into_iter().map(|(key, at)| (K::narrow(key), at)).collect();
        Ok(Self { len, last: K::narrow(last), gaps, widths, anchors })
    }
}

/// The widths of a stored worth: a signed value, then one more than the distance. No distance wraps
/// round to zero, and so takes no room.
#[derive(Clone, Copy, PartialEq, Encode, Decode)]
pub(super) struct Layout {
    value: usize,
    distance: usize,
}

impl Default for Layout {
    fn default() -> Self {
        Self { value: 1, distance: 0 }
    }
}

impl Layout {
    fn fitting(worths: &[Worth]) -> Self {
        let (values, distances) = worths.iter().fold((0, 0), |(values, distances), worth| {
            (values | worth.value ^ worth.value >> 63, distances | worth.distance.wrapping_add(1))
        });
        let distance = if distances == 0 { 0 } else { width_of(u64::from(distances)) };
        Self { value: width_of((values as u64) << 1), distance }
    }

    pub fn union(self, other: Self) -> Self {
        Self { value: self.value.max(other.value), distance: self.distance.max(other.distance) }
    }

    #[inline(always)]
    pub fn width(self) -> usize {
        self.value + self.distance
    }

    #[inline(always)]
    pub fn read(self, bytes: &[u8], at: usize) -> Worth {
        let unused = 64 - 8 * self.value;
        let value = (read::<u64>(bytes, at, 8) << unused) as i64 >> unused;
        if self.distance == 0 {
            return Worth::plain(value);
        }
        let distance = read::<u64>(bytes, at + self.value, self.distance) as u32;
        Worth { value, distance: distance.wrapping_sub(1) }
    }

    #[inline(always)]
    pub fn write(self, bytes: &mut [u8], at: usize, worth: Worth) {
        write(bytes, at, worth.value as u64);
        if self.distance > 0 {
            write(bytes, at + self.value, u64::from(worth.distance.wrapping_add(1)));
        }
    }
}

/// Worths, each as wide as the widest of them needs.
#[derive(Default, Encode, Decode)]
pub(super) struct WorthColumn {
    pub layout: Layout,
    bytes: Vec<u8>,
}

impl WorthColumn {
    pub fn new(worths: &[Worth]) -> Self {
        let layout = Layout::fitting(worths);
        let mut bytes = vec![0; worths.len() * layout.width() + PADDING];
        for (index, &worth) in worths.iter().enumerate() {
            layout.write(&mut bytes, index * layout.width(), worth);
        }
        Self { layout, bytes }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Worth {
        self.layout.read(&self.bytes, index * self.layout.width())
    }

    /// Writes a worth out in another layout, which is at least as wide.
    #[inline(always)]
    pub fn copy(&self, index: usize, layout: Layout, bytes: &mut [u8], at: usize) {
        if layout == self.layout && layout.width() <= 8 {
            write(bytes, at, read::<u64>(&self.bytes, index * layout.width(), 8));
        } else {
            layout.write(bytes, at, self.get(index));
        }
    }

    /// Worths with counts that add up to the column; a worth may come more than once.
    pub fn counts(&self) -> Vec<(Worth, u64)> {
        let bytes = &self.bytes[..self.bytes.len().saturating_sub(PADDING)];
        let len = bytes.len() / self.layout.width();
        let outcomes = self.layout.value == 1
            && self.layout.distance <= 1
            && bytes.iter().step_by(self.layout.width()).all(|value| value.wrapping_add(1) <= 2);
        if !outcomes || len < 1 << 6 {
            return (0..len).map(|index| (self.get(index), 1)).collect();
        }
        let mut counts = [[0; 256]; 4];
        for worth in bytes.chunks_exact(self.layout.width()) {
            let distance = worth.get(1).copied().unwrap_or(0);
            counts[usize::from(worth[0].wrapping_add(1) % 4)][usize::from(distance)] += 1;
        }
        let by_value = (-1..).zip(counts).flat_map(|(value, counts)| {
            let worth = move |stored: u32| Worth { value, distance: stored.wrapping_sub(1) };
            (0..256).map(worth).zip(counts)
        });
        by_value.filter(|&(_, count)| count > 0).collect()
    }
}
