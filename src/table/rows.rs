//! Keys of any width, laid end to end.

use std::cmp::Ordering;

/// Orders keys as the numbers they are, low word first.
#[inline]
pub(crate) fn compare_keys(a: &[u64], b: &[u64]) -> Ordering {
    a.iter().rev().cmp(b.iter().rev())
}

/// The index of the last of these ascending keys that is at most `key`.
#[inline]
pub(super) fn last_up_to(keys: &[u64], key: &[u64]) -> Option<usize> {
    if let &[key] = key {
        return keys.partition_point(|&other| other <= key).checked_sub(1);
    }
    let (mut low, mut high) = (0, keys.len() / key.len());
    while low < high {
        let middle = low.midpoint(high);
        match compare_keys(&keys[middle * key.len()..][..key.len()], key) {
            Ordering::Greater => high = middle,
            _ => low = middle + 1,
        }
    }
    low.checked_sub(1)
}

/// A key of one or two words as a number.
#[inline]
pub(crate) fn join_words(key: &[u64]) -> u128 {
    key.iter().rev().fold(0, |all, &word| all << 64 | u128::from(word))
}

/// The reverse of [`join_words`].
#[inline]
pub(crate) fn split_words(number: u128, key: &mut [u64]) {
    key.iter_mut().zip([number as u64, (number >> 64) as u64]).for_each(|(to, word)| *to = word);
}
