//! Re-derives every entry from its children and the rules, using no solver.
//!
//! Entries that agree with their children are right as long as no value rests on itself. Distances
//! rule that out where the table has them, and [`grounds`] does where it has not.

mod grounds;
mod values;

use std::fmt::Display;
use std::sync::Arc;

use self::grounds::Trends;
use self::values::ValueCheck;
use super::{Entry, Examiner, Found, Holds, Reader, Table};
use crate::game::{Budget, Edge, Error, ErrorKind, Goal, Kind, Result, Traits, Value, Worth, pool};

/// More decoded blocks than this do not help one thread.
const MOST_KEPT: u64 = 1 << 30;
const SAMPLED: u64 = 32;

/// Gives the number of entries. A wrong or damaged table is an [`ErrorKind::File`].
pub(crate) fn verify(
    table: &Arc<Table>,
    traits: Traits,
    examiner: &(dyn Fn() -> Box<dyn Examiner> + Sync),
    budget: &Budget,
) -> Result<u64> {
    (0..table.blocks()).try_for_each(|block| table.checked_block(block).and(budget.poll()))?;
    let (positions, step) = (table.header.positions, table.header.block_len() as u64);
    let threads = budget.threads().min(table.blocks());
    let room = MOST_KEPT.min(budget.memory_left() / 2 / threads as u64);
    let mut audits: Vec<_> =
        (0..threads.max(1)).map(|_| Audit::new(table, traits, examiner(), room, budget)).collect();
    pool::map(&mut audits, (0..positions).step_by(step as usize), |audit, start| {
        budget.count_visited(step.min(positions - start));
        (start..positions.min(start + step)).try_for_each(|at| audit.check(at))
    })?;
    let ends: u64 = audits.iter().map(|audit| audit.ends).sum();
    let trends = audits.into_iter().fold(Trends::ALL, |all, audit| all.common(audit.trends));
    if ends != table.header.ends {
        let stated = table.header.ends;
        return Err(wrong(table, format_args!("it has {ends} finished games, and says {stated}")));
    }
    let room = MOST_KEPT.min(budget.memory_left() / 2);
    let mut audit = Audit::new(table, traits, examiner(), room, budget);
    match table.header.cyclic {
        _ if trends.rule_out_cycles() => {}
        true if matches!(table.header.holds.goal(), Goal::Distance | Goal::Cost)
            && !table.header.holds.answers(Goal::Grundy) =>
        {
            audit.check_forced_draws()?;
        }
        _ => audit.check_no_cycle()?,
    }
    Ok(positions)
}

/// Checks a few entries, which is enough to tell most tables of other games.
pub(crate) fn verify_sample(
    table: &Arc<Table>,
    traits: Traits,
    examiner: Box<dyn Examiner>,
    budget: &Budget,
) -> Result<()> {
    let (mut audit, positions) =
        (Audit::new(table, traits, examiner, 1 << 20, budget), table.header.positions);
    (0..positions)
        .step_by(positions.div_ceil(SAMPLED) as usize)
        .try_for_each(|place| audit.check(place))
}

fn wrong(table: &Table, why: impl Display) -> Error {
    Error::new(ErrorKind::File, format!("the table `{}` is wrong: {why}", table.name))
}

/// One thread's checking.
struct Audit<'a> {
    table: &'a Table,
    traits: Traits,
    budget: &'a Budget,
    reader: Reader,
    examiner: Box<dyn Examiner>,
    /// The position in hand, and its moves.
    key: Vec<u64>,
    child_keys: Vec<u64>,
    edges: Vec<Edge>,
    /// Each child's place and entry.
    children: Vec<(u64, Entry)>,
    /// In a game with parts, the Grundy value that each move leads to.
    sums: Vec<u32>,
    /// How many of the children each move leads to.
    lens: Vec<usize>,
    values: Option<ValueCheck>,
    work: usize,
    ends: u64,
    trends: Trends,
}

impl<'a> Audit<'a> {
    fn new(
        table: &'a Arc<Table>,
        traits: Traits,
        examiner: Box<dyn Examiner>,
        room: u64,
        budget: &'a Budget,
    ) -> Self {
        Self {
            table,
            traits,
            budget,
            reader: Reader::new(table.clone(), room),
            examiner,
            key: vec![0; table.header.words],
            child_keys: Vec::new(),
            edges: Vec::new(),
            children: Vec::new(),
            sums: Vec::new(),
            lens: Vec::new(),
            values: None,
            work: 0,
            ends: 0,
            trends: Trends::ALL,
        }
    }

    fn fault(&mut self, why: impl Display) -> Error {
        let position = self.examiner.describe(&self.key);
        wrong(self.table, why).note(format!("at the position {position}"))
    }

    /// Takes a position in hand. Gives its entry and, if the game is over, its value by the rules.
    fn visit(&mut self, place: u64) -> Result<(Entry, Option<i64>)> {
        let entry = self.reader.at(place, &mut self.key)?;
        if !self.examiner.is_position(&self.key) {
            return Err(wrong(
                self.table,
                format_args!("entry {place} is no position of the game"),
            ));
        }
        self.child_keys.clear();
        self.edges.clear();
        self.children.clear();
        self.sums.clear();
        self.lens.clear();
        let found = self.examiner.expand(&self.key, &mut self.child_keys, &mut self.edges)?;
        for child in self.child_keys.chunks_exact(self.key.len()) {
            self.children.extend(self.reader.find(child)?);
        }
        self.work += 1 + self.edges.len();
        if self.work >= 1024 {
            self.work = 0;
            self.budget.poll()?;
        }
        match found {
            Found::End(value) => Ok((entry, Some(value))),
            Found::Moves if self.children.len() == self.edges.len() => {
                if self.traits.has_parts {
                    self.add_up_parts();
                } else {
                    self.lens.resize(self.children.len(), 1);
                }
                Ok((entry, None))
            }
            _ => Err(self.fault("a move leads to a position that it does not hold")),
        }
    }

    /// Finds each move's Grundy value, and leaves only real parts among the children.
    fn add_up_parts(&mut self) {
        let (all, mut first) = (std::mem::take(&mut self.children), 0);
        while let Some(&Edge { weight, .. }) = self.edges.get(first) {
            let parts = &all[first..first + weight as usize];
            self.sums.push(parts.iter().fold(0, |sum, (_, part)| sum ^ part.grundy));
            self.children.extend(parts);
            self.lens.push(parts.len());
            first += parts.len().max(1);
        }
        self.trends = Trends::NONE;
    }

    fn check(&mut self, place: u64) -> Result<()> {
        let (entry, end) = self.visit(place)?;
        if self.reader.find(&self.key)? != Some((place, entry)) {
            return Err(wrong(self.table, format_args!("entry {place} is out of order")));
        }
        self.ends += u64::from(end.is_some());
        self.trends.follow(&self.key, &self.child_keys, self.examiner.turn_bit());
        let holds = self.table.header.holds;
        if holds == Holds::Values {
            // A form rests on both players' moves, so every line of those must end.
            self.trends = Trends::NONE;
            return self.check_form(place);
        }
        let has_grundy = holds.answers(Goal::Grundy);
        if has_grundy && (end.is_some_and(|end| end != -1) || self.edges.iter().any(|e| e.again)) {
            return Err(self.fault("it has Grundy values, and the game has none"));
        }
        let worth = match end {
            Some(value) => Some(holds.goal().at_end(value)),
            None if self.traits.has_parts => {
                has_grundy.then(|| Worth::plain(self.mex().into()).outcome_of_grundy())
            }
            None => self.best_of_children(),
        };
        let derived =
            worth.map(|worth| Entry { worth, grundy: if has_grundy { self.mex() } else { 0 } });
        if derived == Some(entry) && self.suits_endless_play(entry.worth) {
            return Ok(());
        }
        let derived = match derived.filter(|&derived| derived != entry) {
            Some(derived) => format!("the rules give {}", self.in_words(derived)),
            None => "the rules do not".into(),
        };
        Err(self.fault(format_args!("it has {}, and {derived}", self.in_words(entry))))
    }

    /// `None` if a child's value is out of range.
    fn best_of_children(&mut self) -> Option<Worth> {
        let (goal, mover) = (self.table.header.holds.goal(), self.examiner.mover(&self.key));
        let mut best = None;
        for (&edge, (_, child)) in self.edges.iter().zip(&self.children) {
            let is_outcome = matches!(goal, Goal::Outcome | Goal::Distance);
            (!is_outcome || (-1..=1).contains(&child.worth.value)).then_some(())?;
            let worth = goal.through(edge, child.worth).ok()?;
            best = best.filter(|&best| goal.compare(mover, best, worth).is_ge()).or(Some(worth));
        }
        best
    }

    fn mex(&self) -> u32 {
        let whole = self.children.iter().filter(|_| !self.traits.has_parts);
        let mut is_taken = vec![false; self.edges.len()];
        for grundy in whole.map(|(_, child)| child.grundy).chain(self.sums.iter().copied()) {
            if let Some(taken) = is_taken.get_mut(grundy as usize) {
                *taken = true;
            }
        }
        is_taken.iter().take_while(|&&taken| taken).count() as u32
    }

    /// A cycle agrees with itself whatever it is worth, so a value with no distance must be the one
    /// that the rules give to endless play.
    fn suits_endless_play(&mut self, Worth { value, distance }: Worth) -> bool {
        let is_endless = distance == Worth::NO_DISTANCE;
        match self.table.header.holds.goal() {
            Goal::Cost => is_endless == (value == Worth::INFINITE),
            Goal::Distance if !is_endless => value != 0,
            Goal::Distance if self.traits.puzzle => value == -1,
            Goal::Distance => {
                let wins = |winner| if self.examiner.mover(&self.key) == winner { 1 } else { -1 };
                value == 0 || Some(value) == self.traits.endless_winner.map(wins)
            }
            _ => is_endless,
        }
    }

    fn in_words(&self, Entry { worth, grundy }: Entry) -> String {
        let kind = self.table.header.holds.kind();
        let noun = match kind {
            Kind::Outcome => "a",
            Kind::Score => "the score",
            Kind::Cost => "the cost",
        };
        let distance = worth.finite_distance().map(|distance| format!(" in {distance}"));
        let grundy = (grundy > 0).then(|| format!(" with Grundy value {grundy}"));
        let [distance, grundy] = [distance, grundy].map(Option::unwrap_or_default);
        format!("{noun} {}{distance}{grundy}", Value::new(kind, worth.value))
    }
}
