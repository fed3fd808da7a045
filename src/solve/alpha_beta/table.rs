//! Bounds on values, under exact keys, shared by all threads.
//!
//! A bucket is one cache line of eight words:
//!
//! ```text
//! 64-bit keys    k0 k1 k2 k3 k4    | n0 n1 | n2 n3 | n4 version
//! 128-bit keys   k0 k0 k1 k1 k2 k2         | n0 n1 | n2 version
//! a note n       lower (13 bits), upper (13 bits), effort (6 bits, 0 if the way is empty)
//! ```
//!
//! The version is a sequence lock. It is odd during a write, and a reader that sees it change
//! reports a miss, so no key is ever paired with another's bounds.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use crate::game::{Budget, Key, Result};
use crate::solve::memory;

/// No value in the table is further from zero than this.
pub(super) const LARGEST: i32 = (1 << 12) - 1;
const VERSION: u64 = 1 << 32;

/// What is known of a value. An end of the range that is at [`LARGEST`] says nothing.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub lower: i32,
    pub upper: i32,
}

impl Bounds {
    /// The bound that shows the value to reach the target, or to fall short of it.
    #[inline]
    pub fn settles(self, target: i32) -> Option<i32> {
        if self.lower >= target && self.lower != -LARGEST {
            return Some(self.lower);
        }
        (self.upper < target && self.upper != LARGEST).then_some(self.upper)
    }
}

#[derive(Clone, Copy)]
struct Note(u32);

impl Note {
    fn new(bounds: Bounds, effort: u32) -> Self {
        Self((bounds.lower as u32) << 19 | (bounds.upper as u32 & 0x1fff) << 6 | effort)
    }

    fn bounds(self) -> Bounds {
        Bounds { lower: self.0 as i32 >> 19, upper: (self.0 << 13) as i32 >> 19 }
    }

    fn effort(self) -> u32 {
        self.0 & 63
    }
}

#[derive(Default)]
#[repr(align(64))]
struct Bucket([AtomicU64; 8]);

const _: () = assert!(size_of::<Bucket>() == 64);

pub(super) struct Table<K> {
    buckets: Vec<Bucket>,
    keys: PhantomData<K>,
}

impl<K: Key> Table<K> {
    const KEY_WORDS: usize = size_of::<K>() / 8;
    const WAYS: usize = 60 / (size_of::<K>() + 4);

    pub fn new(bytes: usize, budget: &Budget) -> Result<Self> {
        Ok(Self { buckets: memory::default_table((bytes / 64).max(1), budget)?, keys: PhantomData })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.buckets[..])
    }

    /// How many positions to record before growing. It is more than fit, since the cheapest
    /// entries cost less to lose than fresh memory costs to clear and to reach.
    pub fn comfortable_load(&self) -> usize {
        self.buckets.len() * Self::WAYS * 3 / 2
    }

    /// A table of another size with the same contents.
    pub fn resized(&self, bytes: usize, budget: &Budget) -> Result<Self> {
        let resized = Self::new(bytes, budget)?;
        for buckets in self.buckets.chunks(1 << 12) {
            budget.poll()?;
            for bucket in buckets {
                for way in 0..Self::WAYS {
                    let note = Self::note(bucket, way);
                    if note.effort() > 0 {
                        resized.put(Self::key(bucket, way), note.bounds(), note.effort());
                    }
                }
            }
        }
        Ok(resized)
    }

    #[inline]
    pub fn prefetch(&self, key: K) {
        memory::prefetch(&self.buckets, memory::home(key, self.buckets.len()));
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<Bounds> {
        let bucket = &self.buckets[memory::home(key, self.buckets.len())];
        let before = bucket.0[7].load(Acquire);
        let note = Self::note(bucket, Self::find(bucket, key)?);
        fence(Acquire);
        let steady = before & VERSION == 0 && bucket.0[7].load(Relaxed) == before;
        (steady && note.effort() > 0).then(|| note.bounds())
    }

    /// Records bounds that took `nodes` positions to find, in place of the cheapest entry if need
    /// be. Returns whether the key was there already.
    #[inline]
    pub fn record(&self, key: K, bounds: Bounds, nodes: u64) -> bool {
        self.put(key, bounds, (nodes | 1).ilog2().min(62) + 1)
    }

    #[inline]
    fn put(&self, key: K, mut bounds: Bounds, mut effort: u32) -> bool {
        let bucket = &self.buckets[memory::home(key, self.buckets.len())];
        let last = &bucket.0[7];
        while last.fetch_or(VERSION, Acquire) & VERSION != 0 {
            std::thread::yield_now();
        }
        fence(Release);
        let held = Self::find(bucket, key).filter(|&way| Self::note(bucket, way).effort() > 0);
        if let Some(old) = held.map(|way| Self::note(bucket, way)) {
            bounds.lower = bounds.lower.max(old.bounds().lower);
            bounds.upper = bounds.upper.min(old.bounds().upper);
            effort = effort.max(old.effort());
        }
        let way = held.unwrap_or_else(|| {
            let ranked =
                (0..Self::WAYS).map(|way| (Self::note(bucket, way).effort() as usize) << 3 | way);
            ranked.fold(usize::MAX, usize::min) & 7
        });
        for word in 0..Self::KEY_WORDS {
            bucket.0[way * Self::KEY_WORDS + word]
                .store((key.widen() >> (64 * word)) as u64, Relaxed);
        }
        let (word, shift) = Self::note_place(bucket, way);
        let others = word.load(Relaxed) & !(u64::from(u32::MAX) << shift);
        word.store(others | u64::from(Note::new(bounds, effort).0) << shift, Relaxed);
        last.store(last.load(Relaxed).wrapping_add(VERSION), Release);
        held.is_some()
    }

    /// The first way with this key. Ways fill in order, so an empty one never hides a real key 0.
    #[inline(always)]
    fn find(bucket: &Bucket, key: K) -> Option<usize> {
        let matches = (0..Self::WAYS).map(|way| u32::from(Self::key(bucket, way) == key) << way);
        let matches = matches.fold(0, |all, one| all | one);
        (matches != 0).then(|| matches.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn key(bucket: &Bucket, way: usize) -> K {
        let word = |word: usize| u128::from(bucket.0[way * Self::KEY_WORDS + word].load(Relaxed));
        K::narrow((0..Self::KEY_WORDS).fold(0, |key, at| key | word(at) << (64 * at)))
    }

    #[inline(always)]
    fn note(bucket: &Bucket, way: usize) -> Note {
        let (word, shift) = Self::note_place(bucket, way);
        Note((word.load(Relaxed) >> shift) as u32)
    }

    #[inline(always)]
    fn note_place(bucket: &Bucket, way: usize) -> (&AtomicU64, usize) {
        (&bucket.0[(Self::WAYS * Self::KEY_WORDS + way / 2) % 8], way % 2 * 32)
    }
}
