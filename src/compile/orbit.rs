//! The positions that symmetries make of one, and the least of them, which stands for all.

use hashbrown::HashSet;

use crate::game::{Error, ErrorKind, Key, Result};

const MOST_IMAGES: usize = 10_000;
/// Beyond this many images, a hash set beats a scan.
const MOST_SCANNED: usize = 32;
/// Tables for larger groups would not stay in the cache.
const MOST_TABULATED: usize = 64;

/// Room for one orbit at a time.
#[derive(Default)]
pub(super) struct Orbit {
    keys: Vec<u64>,
    seen: HashSet<Vec<u64>>,
}

impl Orbit {
    /// Every key that the generators reach from `key`, itself first, one after another.
    /// `apply(generator, from, to)` writes an image.
    pub fn of(
        &mut self,
        key: &[u64],
        generators: usize,
        mut apply: impl FnMut(usize, &[u64], &mut [u64]) -> Result<()>,
    ) -> Result<std::slice::ChunksExact<'_, u64>> {
        let words = key.len();
        self.keys.clear();
        self.keys.extend_from_slice(key);
        self.seen.clear();
        let mut next = 0;
        while next < self.keys.len() {
            for generator in 0..generators {
                let end = self.keys.len();
                self.keys.resize(end + words, 0);
                let (known, image) = self.keys.split_at_mut(end);
                apply(generator, &known[next..next + words], image)?;
                let mut scanned = known.chunks_exact(words).take(MOST_SCANNED);
                if scanned.any(|old| old[0] == image[0] && (words == 1 || old == image))
                    || end / words >= MOST_SCANNED && !self.seen.insert(image.to_vec())
                {
                    self.keys.truncate(end);
                } else if end / words >= MOST_IMAGES {
                    let message =
                        format!("the symmetries give one position over {MOST_IMAGES} images");
                    let help =
                        "where the order of a list does not matter, declare the field `sorted`";
                    return Err(Error::new(ErrorKind::Limit, message).help(help));
                }
            }
            next += words;
        }
        Ok(self.keys.chunks_exact(words))
    }
}

/// Symmetries that only move a key's bits about, as tables: an image is a look-up for each byte.
pub(super) struct Permutations<K> {
    /// For each few members of the group, each byte of the key and each value of that byte, where
    /// those members send it.
    tables: Vec<Vec<[[K; LANES]; 256]>>,
    /// The same for a group with just one member besides the identity.
    mirror: Vec<[K; 256]>,
}

const LANES: usize = 4;

impl<K: Key + std::ops::BitOr<Output = K>> Permutations<K> {
    /// From each generator's source for each bit. `None` unless they make a small group.
    pub fn new(generators: &[&[usize]]) -> Option<Self> {
        let bits = generators.first()?.len();
        let is_one_to_one = |sources: &&[usize]| (0..bits).all(|bit| sources.contains(&bit));
        generators.iter().all(is_one_to_one).then_some(())?;
        let mut group: Vec<Vec<usize>> = vec![(0..bits).collect()];
        let mut next = 0;
        while let Some(member) = group.get(next).cloned() {
            for generator in generators {
                let product: Vec<_> = generator.iter().map(|&source| member[source]).collect();
                if !group.contains(&product) {
                    group.push(product);
                }
            }
            next += 1;
            (group.len() <= MOST_TABULATED).then_some(())?;
        }
        let image = |member: &[usize], byte: usize, value: usize| {
            let is_set = |source: usize| source / 8 == byte && value >> (source % 8) & 1 == 1;
            K::narrow(
                member
                    .iter()
                    .enumerate()
                    .map(|(bit, &source)| u128::from(is_set(source)) << bit)
                    .sum(),
            )
        };
        let bytes = || 0..bits.div_ceil(8);
        if let [_, only] = &group[..] {
            let mirror =
                bytes().map(|byte| std::array::from_fn(|value| image(only, byte, value))).collect();
            return Some(Self { tables: Vec::new(), mirror });
        }
        let table = |members: &[Vec<usize>]| {
            let entry = |byte, value| {
                std::array::from_fn(|lane| image(&members[lane % members.len()], byte, value))
            };
            bytes().map(|byte| std::array::from_fn(|value| entry(byte, value))).collect()
        };
        Some(Self { tables: group[1..].chunks(LANES).map(table).collect(), mirror: Vec::new() })
    }

    #[inline]
    pub fn least(&self, key: K) -> K {
        self.fold_images(key, key, K::min)
    }

    /// Goes through the other images, some perhaps more than once.
    #[inline(always)]
    pub fn fold_images<T>(&self, key: K, start: T, mut add: impl FnMut(T, K) -> T) -> T {
        let bytes = key.widen().to_le_bytes().map(usize::from);
        if !self.mirror.is_empty() {
            let tables = self.mirror.iter().zip(bytes);
            return add(start, tables.fold(K::default(), |all, (table, byte)| all | table[byte]));
        }
        self.tables.iter().fold(start, |so_far, table| {
            let mut images = [K::default(); LANES];
            for (table, byte) in table.iter().zip(bytes) {
                images = std::array::from_fn(|lane| images[lane] | table[byte][lane]);
            }
            images.into_iter().fold(so_far, &mut add)
        })
    }
}
