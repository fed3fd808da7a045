//! A reordering of a key's bits. Bitboards sort far more regularly when they are interleaved, since
//! then all the bits of one cell are neighbours.

use super::rows::{join_words, split_words};

/// For each byte of a key and each value of that byte, where its bits go.
pub(super) struct Weave(Vec<[u128; 256]>);

impl Weave {
    /// From the source of each bit. `None` unless that is a permutation of a key of one or two words.
    pub fn new(sources: &[u8], words: usize) -> Option<Self> {
        let mut sorted = sources.to_vec();
        sorted.sort_unstable();
        (words <= 2 && sorted.into_iter().eq(0..64 * words as u8)).then_some(())?;
        let mut tables = vec![[0; 256]; 8 * words];
        for (target, &source) in sources.iter().enumerate() {
            let images = tables[usize::from(source / 8)].iter_mut().enumerate();
            let images = images.filter(|(value, _)| value >> (source % 8) & 1 == 1);
            images.for_each(|(_, image)| *image |= 1 << target);
        }
        Some(Self(tables))
    }

    /// The weave that undoes the one with these sources.
    pub fn inverse(sources: &[u8], words: usize) -> Option<Self> {
        let mut targets: Vec<_> = (0..=u8::MAX).take(sources.len()).collect();
        targets.sort_by_key(|&target| sources[usize::from(target)]);
        Self::new(&targets, words)
    }

    #[inline]
    pub fn apply(&self, key: &mut [u64]) {
        let images = self.0.iter().zip(join_words(key).to_le_bytes());
        split_words(images.fold(0, |all, (table, byte)| all | table[usize::from(byte)]), key);
    }
}
