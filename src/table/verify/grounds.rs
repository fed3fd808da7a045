//! Checks that values without distances rest on finished games, and not on one another.

use std::cmp::Ordering;

use hashbrown::HashMap;

use super::Audit;
use crate::game::{Goal, Result};
use crate::table::Holds;

/// The simple measures of a key that every move so far has raised, or has lowered: its size and its
/// count of one bits, both without the turn. Any one of them shows that play cannot cycle.
#[derive(Clone, Copy)]
pub(super) struct Trends(u8);

impl Trends {
    pub const ALL: Self = Self(0b1111);
    pub const NONE: Self = Self(0);

    pub fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn rule_out_cycles(self) -> bool {
        self.0 != 0
    }

    pub fn follow(&mut self, key: &[u64], children: &[u64], turn_bit: Option<usize>) {
        fn words(key: &[u64], turn_bit: Option<usize>) -> impl Iterator<Item = u64> {
            let turn =
                move |at| turn_bit.filter(|bit| bit / 64 == at).map_or(0, |bit| 1 << (bit % 64));
            key.iter().enumerate().rev().map(move |(at, word)| word & !turn(at))
        }
        let ones = |key| words(key, turn_bit).map(u64::count_ones).sum::<u32>();
        let trend = |change: Ordering| u8::from(change.is_gt()) | u8::from(change.is_lt()) << 1;
        for child in children.chunks_exact(key.len()) {
            let size = words(child, turn_bit).cmp(words(key, turn_bit));
            self.0 &= trend(size) | trend(ones(child).cmp(&ones(key))) << 2;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    OnTheLine,
    Done,
}

impl Audit<'_> {
    /// Walks every line, depth first.
    pub(super) fn check_no_cycle(&mut self) -> Result<()> {
        let positions = self.table.header.positions;
        self.budget.admit(positions)?;
        let (mut marks, mut stack) = (vec![Mark::Unseen; positions as usize], Vec::new());
        for root in 0..positions {
            stack.push((root, Mark::OnTheLine));
            while let Some((place, next)) = stack.pop() {
                match (marks[place as usize], next) {
                    (Mark::Done, _) => continue,
                    (Mark::OnTheLine, Mark::OnTheLine) => {
                        self.visit(place)?;
                        return Err(self.fault("it takes play to end, and play can cycle"));
                    }
                    (Mark::Unseen, _) => {
                        self.visit(place)?;
                        stack.push((place, Mark::Done));
                        stack.extend(self.children.iter().map(|&(at, _)| (at, Mark::OnTheLine)));
                        if self.table.header.holds == Holds::Values {
                            self.twin().and_then(|twin| self.visit(twin))?;
                            stack
                                .extend(self.children.iter().map(|&(at, _)| (at, Mark::OnTheLine)));
                        }
                    }
                    (Mark::OnTheLine, _) => {}
                }
                marks[place as usize] = next;
            }
        }
        Ok(())
    }

    /// Where endless play has a winner, the other player must be able to force each draw to an end.
    pub(super) fn check_forced_draws(&mut self) -> Result<()> {
        let has_draws = self.table.header.holds.goal() == Goal::Distance && !self.traits.puzzle;
        let Some(winner) = self.traits.endless_winner.filter(|_| has_draws) else { return Ok(()) };
        // For each draw, how many more of its drawn children must be shown to end.
        let (mut needs, mut moves, mut ended) = (HashMap::new(), Vec::new(), Vec::new());
        for place in 0..self.table.header.positions {
            if self.reader.at(place, &mut self.key)?.worth.value != 0 {
                continue;
            } else if self.visit(place)?.1.is_some() {
                ended.push(place);
                continue;
            }
            let before = moves.len();
            let draws = self.children.iter().filter(|(_, child)| child.worth.value == 0);
            moves.extend(draws.map(|&(child, _)| (child, place)));
            let is_winner = self.examiner.mover(&self.key) == winner;
            needs.insert(place, if is_winner { moves.len() - before } else { 1 });
        }
        moves.sort_unstable();
        while let Some(child) = ended.pop() {
            let from = moves.partition_point(|&(to, _)| to < child);
            for (_, parent) in moves[from..].iter().take_while(|&&(to, _)| to == child) {
                match needs.get_mut(parent) {
                    Some(1) => ended.extend(needs.remove_entry(parent).map(|(place, _)| place)),
                    Some(need) => *need -= 1,
                    None => {}
                }
            }
        }
        let Some(&place) = needs.keys().min() else { return Ok(()) };
        self.visit(place)?;
        Err(self.fault("it has a draw, and the winner of endless play can keep the game going"))
    }
}
