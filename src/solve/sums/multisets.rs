//! A sum as one position of an ordinary game, which any solver can take on.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::game::{Budget, Children, Edge, Expanded, Expander, Key, Player, Result, Space, Traits};
use crate::solve::Interner;

/// Its keys number the sorted lists of components. Those without a move are left out.
#[derive(Clone)]
pub(super) struct Multisets<K: Key> {
    space: Arc<dyn Space<K>>,
    budget: Budget,
    sums: Arc<Interner<Vec<K>>>,
}

/// One thread's way to make and expand those keys.
pub(super) struct Mover<K: Key> {
    game: Multisets<K>,
    expander: Box<dyn Expander<K>>,
    /// What each component can become, once each, in move order.
    options: HashMap<K, Arc<[Vec<K>]>>,
    has_move: HashMap<K, bool>,
}

impl<K: Key> Multisets<K> {
    pub fn new(space: &Arc<dyn Space<K>>, budget: &Budget) -> Self {
        Self { space: space.clone(), budget: budget.clone(), sums: Arc::default() }
    }
}

impl<K: Key> Mover<K> {
    pub fn new(game: &Multisets<K>) -> Self {
        let (options, has_move) = Default::default();
        Self { game: game.clone(), expander: game.space.expander(), options, has_move }
    }

    pub fn key(&mut self, components: &[K]) -> Result<u64> {
        let live = self.live(components)?;
        self.game.sums.intern(&live, &self.game.budget)
    }

    /// Those that have a move, sorted.
    fn live(&mut self, components: &[K]) -> Result<Vec<K>> {
        let mut live = Vec::with_capacity(components.len());
        for &key in components {
            if !self.has_move.contains_key(&key) {
                // A limit could be reached by the parts of a move that is then skipped.
                let expanded = self.expander.expand(key, usize::MAX, &mut Children::default())?;
                self.has_move.insert(key, !matches!(expanded, Expanded::End(_)));
            }
            live.extend(self.has_move[&key].then_some(key));
        }
        live.sort_unstable();
        Ok(live)
    }

    fn options(&mut self, key: K) -> Result<Arc<[Vec<K>]>> {
        if let Some(options) = self.options.get(&key) {
            return Ok(options.clone());
        }
        let (mut children, mut seen) = (Children::default(), HashSet::new());
        self.expander.expand(key, usize::MAX, &mut children)?;
        let mut options = Vec::new();
        for parts in children.sums(0) {
            self.game.budget.poll()?;
            let live = self.live(parts)?;
            options.extend(seen.insert(live.clone()).then_some(live));
        }
        Ok(self.options.entry(key).or_insert(options.into()).clone())
    }
}

impl<K: Key> Space<u64> for Multisets<K> {
    fn traits(&self) -> Traits {
        Traits::default()
    }

    fn expander(&self) -> Box<dyn Expander<u64>> {
        Box::new(Mover::new(self))
    }

    fn mover(&self, _: u64) -> Player {
        Player::First
    }

    fn describe(&self, key: u64) -> String {
        let components = self.sums.get(key).into_iter().map(|key| self.space.describe(key));
        components.collect::<Vec<_>>().join(" + ")
    }
}

impl<K: Key> Expander<u64> for Mover<K> {
    fn expand(&mut self, key: u64, limit: usize, out: &mut Children<u64>) -> Result<Expanded> {
        let (sum, traits, start) = (self.game.sums.get(key), Traits::default(), out.len());
        if sum.is_empty() {
            return Ok(Expanded::End(if self.game.space.traits().misere { 1 } else { -1 }));
        }
        let mut child = Vec::new();
        for at in (0..sum.len()).filter(|&at| at == 0 || sum[at - 1] != sum[at]) {
            for parts in self.options(sum[at])?.iter() {
                if out.len() - start == limit {
                    return Ok(Expanded::Some);
                }
                child.clear();
                child.extend(sum[..at].iter().chain(&sum[at + 1..]).chain(parts));
                child.sort_unstable();
                self.game.budget.spend(1)?;
                out.reserve(&traits, 1, &self.game.budget)?;
                out.push(
                    &traits,
                    self.game.sums.intern(&child, &self.game.budget)?,
                    Edge::default(),
                    0,
                );
            }
        }
        Ok(Expanded::All)
    }
}
