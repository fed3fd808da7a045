//! `verify` against tables whose checksums hold and whose values do not.

use std::sync::Arc;

use super::write::write_feeds;
use super::{Destination, Examiner, Feed, Found, Plan, RustGame, SavedGame, Table, verify};
use crate::game::{Budget, Edge, Goal, Player, Result, Traits, Worth};

/// The children of each key. A position with none is lost.
#[derive(Clone)]
struct Listed(&'static [&'static [u64]]);

impl Examiner for Listed {
    fn is_position(&mut self, key: &[u64]) -> bool {
        key[0] < self.0.len() as u64
    }

    fn expand(&mut self, key: &[u64], keys: &mut Vec<u64>, edges: &mut Vec<Edge>) -> Result<Found> {
        keys.extend(self.0[key[0] as usize]);
        edges.resize(keys.len(), Edge::default());
        Ok(if keys.is_empty() { Found::End(-1) } else { Found::Moves })
    }

    fn mover(&mut self, _: &[u64]) -> Player {
        Player::First
    }

    fn describe(&mut self, key: &[u64]) -> String {
        key[0].to_string()
    }
}

/// What `verify` says of a table with these worths, for keys from 0.
fn verdict(game: &Listed, goal: Goal, worths: &[Worth]) -> String {
    let (folder, budget) = (tempfile::tempdir().unwrap(), Budget::default());
    let path = folder.path().join("t.table");
    let ends =
        game.0.iter().take(worths.len()).filter(|children| children.is_empty()).count() as u64;
    let stages = vec![Box::new((0u128..).zip(worths.iter().copied())) as _];
    let (positions, cyclic) = (worths.len() as u64, goal == Goal::Distance);
    let spell = &mut |key, to: &mut [u64]| {
        super::split_words(key, to);
        Ok(())
    };
    let game_kept = SavedGame::Rust(RustGame::default());
    let plan = Plan {
        words: 1,
        spell,
        keeps_order: true,
        weave: Vec::new(),
        game: game_kept,
        forms: Vec::new(),
        assumed: Vec::new(),
    };
    let feed = Feed { goal, positions, ends, cyclic, stages };
    write_feeds(&Destination::new(&path).unwrap(), vec![feed], true, plan, &budget).unwrap();
    let table = Arc::new(Table::open(&path).unwrap());
    let verified = verify(&table, Traits::default(), &|| Box::new(game.clone()), &budget);
    verified.map_or_else(|error| error.message().into(), |_| "verified".into())
}

#[test]
fn every_changed_entry_is_found() {
    let game = Listed(&[&[], &[0, 2], &[1], &[4, 1], &[3]]);
    let (at, draw) = (|value, distance| Worth { value, distance }, Worth::plain(0));
    let right = [at(-1, 0), at(1, 1), at(-1, 2), draw, draw];
    assert_eq!(verdict(&game, Goal::Distance, &right), "verified");
    let others =
        [at(-1, 0), at(1, 1), at(-1, 2), at(1, 3), at(0, 1), at(2, 1), draw, Worth::plain(1)];
    for (place, other) in (0..right.len()).flat_map(|place| others.map(|other| (place, other))) {
        let mut worths = right;
        worths[place] = other;
        assert_eq!(verdict(&game, Goal::Distance, &worths).contains("is wrong"), worths != right);
    }
    assert!(verdict(&game, Goal::Distance, &right[..4]).contains("does not hold"));
}

#[test]
fn values_cannot_rest_on_a_cycle() {
    let (game, worths) = (Listed(&[&[1], &[0]]), [Worth::plain(1), Worth::plain(-1)]);
    for goal in [Goal::Outcome, Goal::Distance] {
        assert!(verdict(&game, goal, &worths).contains("is wrong"));
    }
}
