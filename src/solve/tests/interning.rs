//! Interners give equal values equal ids, whichever thread asks first.

use std::collections::BTreeSet;
use std::thread;

use super::budget;
use crate::solve::{Interner, WordInterner};

const VALUES: u64 = 20_000;

/// The id of each value, after several threads have raced to intern them all.
fn race(intern: impl Fn(u64) -> u64 + Sync) -> Vec<u64> {
    let all = || (0..VALUES).map(&intern).collect::<Vec<_>>();
    let [ids, others @ ..] = thread::scope(|scope| {
        [scope.spawn(all), scope.spawn(all), scope.spawn(all)].map(|ids| ids.join().unwrap())
    });
    assert!(others.iter().all(|other| *other == ids));
    assert_eq!(ids.iter().collect::<BTreeSet<_>>().len(), ids.len());
    assert!(ids.iter().all(|&id| id < 2 * VALUES));
    ids
}

#[test]
fn values_come_back() {
    let (interner, budget) = (Interner::default(), budget(1));
    let ids = race(|value| interner.intern(&value.to_string(), &budget).unwrap());
    assert!((0..).zip(ids).all(|(value, id)| interner.get(id) == u64::to_string(&value)));
}

#[test]
fn words_come_back() {
    let (interner, budget) = (WordInterner::new(3), budget(1));
    let words = |value: u64| [value % 7, u64::MAX, value / 7];
    for (value, id) in (0..).zip(race(|value| interner.intern(&words(value), &budget).unwrap())) {
        let mut read = [0; 3];
        interner.read(id, &mut read);
        assert_eq!(read, words(value));
    }
}
