//! Games whose params differ only in what the end rules read have the same moves. Those are listed and
//! reversed once, and each game then costs one pass over its ends and one back from them.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::{HashMap, HashSet};

use crate::compile::{Guess, Packed, Variant};
use crate::game::{Budget, Children, Error, Expanded, Kind, Result, Space};
use crate::lang::ir::visit::{Visitor, Walked, walk_expr};
use crate::lang::ir::{Expr, ExprKind, Program};
use crate::lang::{Position, Setup};

/// A graph may have so many times more moves than an average game has taken work.
const MOST_EXCESS: u64 = 8;
const UNKNOWN: i8 = 2;

/// Notes each param that some code reads, through functions and constants too.
struct ParamsRead<'a> {
    program: &'a Program,
    params: Vec<bool>,
    /// Whether each is a function or a constant, and its number.
    followed: HashSet<(bool, usize)>,
}

impl Visitor for ParamsRead<'_> {
    type Error = Infallible;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        match expr.kind {
            ExprKind::Param(param) => self.params[param] = true,
            ExprKind::Const(index) if self.followed.insert((false, index)) => {
                self.expr(&mut self.program.consts[index].value.expr.clone())?;
            }
            ExprKind::Call(index, _) if self.followed.insert((true, index)) => {
                self.stmts(&mut self.program.functions[index].body.stmts.clone())?;
            }
            _ => {}
        }
        walk_expr(self, expr)
    }
}

/// What a run of games with the same moves have in common.
pub(crate) struct SharedGraph {
    /// One of them.
    setup: Arc<Setup>,
    /// For each param, whether the moves depend on it.
    is_read: Vec<bool>,
    games: u64,
    work: u64,
    /// How many games the graph has served.
    uses: usize,
    graph: Option<Arc<Graph>>,
    has_failed: bool,
}

struct Graph {
    guess: Guess,
    starts: Vec<Position>,
    keys: Vec<u64>,
    numbers: HashMap<u64, u32>,
    move_counts: Vec<u32>,
    /// The parents of position `n` lie between `rows[n]` and `rows[n + 1]`.
    rows: Vec<u32>,
    parents: Vec<u32>,
}

impl SharedGraph {
    /// Games that take less work than this, on average, are not worth a graph.
    pub const LEAST_WORK: u64 = 1 << 14;

    /// `None` unless the players take turns, and an outcome follows from the early end rules alone.
    pub fn new(setup: &Arc<Setup>) -> Option<Self> {
        let program = &*setup.program;
        let is_plain = program.kind == Kind::Outcome
            && !program.puzzle
            && program.again.or(program.part).is_none()
            && program.endless_winner.is_none()
            && program.stage.is_none()
            && program.ends_around_moves().1.is_empty();
        let params = is_plain.then(|| vec![false; program.params.len()])?;
        let mut read = ParamsRead { program, params, followed: HashSet::new() };
        let Ok(()) = program.moves.iter().try_for_each(|rule| read.rule(&mut rule.clone()));
        for (low, high) in program.fields.iter().filter_map(|field| field.bounds.clone()) {
            let Ok(()) = read.exprs(&mut [low.expr, high.expr]);
        }
        let (setup, is_read) = (setup.clone(), read.params);
        Some(Self { setup, is_read, games: 0, work: 0, uses: 0, graph: None, has_failed: false })
    }

    /// Notes the work that other methods have done on the last game, and says whether the next has the
    /// same moves.
    pub fn goes_on(&mut self, work: u64, next: &Setup) -> bool {
        if self.graph.is_none() {
            (self.games, self.work) = (self.games + 1, self.work.saturating_add(work));
        }
        let pairs = self.setup.params.iter().zip(&next.params);
        pairs.zip(&self.is_read).all(|((own, other), is_read)| !is_read || own == other)
    }

    /// A graph that has this position, if one is worth its price.
    fn reaching(&mut self, start: &Position, budget: &Budget) -> Result<Option<Arc<Graph>>> {
        let average = self.work / self.games.max(1);
        if self.has_failed || average < Self::LEAST_WORK || self.games < 2 {
            return Ok(None);
        }
        let program = Program { ends: Vec::new(), ..(*self.setup.program).clone() };
        let setup = Setup::new(Arc::new(program), &self.setup.given, budget)?;
        let variant = Variant::new(setup, false, false)?;
        let (mut guess, mut starts) = match self.graph.take() {
            Some(graph) => (graph.guess.clone(), graph.starts.clone()),
            None => (Guess::new(&variant), Vec::new()),
        };
        guess.include(&variant, start);
        starts.push(start.clone());
        self.graph = loop {
            let listed = Graph::list(&variant, &guess, &starts, MOST_EXCESS * average, budget);
            budget.poll()?;
            match listed.as_ref().err().and_then(Error::subject::<Position>) {
                Some(escaped) => guess.widen(&variant, escaped, budget),
                // Past the ends, the rules need not make sense.
                None => break listed.unwrap_or_default().map(Arc::new),
            }
        };
        // Each start that lies outside has the graph listed again.
        self.has_failed = self.graph.is_none() || starts.len() > 8 + self.uses / 8;
        Ok(self.graph.clone())
    }
}

impl Graph {
    /// `None` if it is too large.
    fn list(
        variant: &Variant,
        guess: &Guess,
        starts: &[Position],
        most_moves: u64,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let packed = Packed::new(variant, guess, budget)?;
        if Space::<u64>::traits(&packed).key_bits.is_none() || packed.is_wide() {
            return Ok(None);
        }
        let (mut codec, mut expander) = (packed.codec(), Space::<u64>::expander(&packed));
        let (mut keys, mut numbers, mut children) = (Vec::new(), HashMap::new(), Vec::new());
        let mut number = |key: u64, keys: &mut Vec<u64>| {
            *numbers.entry(key).or_insert_with(|| {
                keys.push(key);
                keys.len() as u32 - 1
            })
        };
        for start in starts {
            number(codec.key(start)? as u64, &mut keys);
        }
        let (mut move_counts, mut found) = (Vec::new(), Children::default());
        while let Some(&key) = keys.get(move_counts.len()) {
            let room = (most_moves.min(1 << 30) as usize).saturating_sub(children.len());
            found.truncate(0);
            if matches!(expander.expand(key, room, &mut found)?, Expanded::Some) {
                return Ok(None);
            } else if move_counts.len() % 1024 == 0 {
                budget.poll()?;
            }
            children.extend(found.keys.iter().map(|&child| number(child, &mut keys)));
            move_counts.push(found.len() as u32);
        }
        budget.admit(4 * (children.len() + keys.len()) as u64)?;
        let (mut rows, mut parents) = (vec![0; keys.len() + 1], vec![0; children.len()]);
        children.iter().for_each(|&child| rows[child as usize] += 1);
        (1..rows.len()).for_each(|row| rows[row] += rows[row - 1]);
        let movers = (0..).zip(&move_counts).flat_map(|(n, &count)| (0..count).map(move |_| n));
        for (parent, child) in movers.zip(children) {
            rows[child as usize] -= 1;
            parents[rows[child as usize] as usize] = parent;
        }
        let (guess, starts) = (guess.clone(), starts.to_vec());
        Ok(Some(Self { guess, starts, keys, numbers, move_counts, rows, parents }))
    }

    fn outcomes(&self, variant: &Variant, packed: &Packed, budget: &Budget) -> Result<Vec<i8>> {
        let (mut expander, mut ends) = (Space::<u64>::expander(packed), Vec::new());
        let (mut outcomes, mut decided) = (Vec::with_capacity(self.keys.len()), Vec::new());
        for keys in self.keys.chunks(1 << 12) {
            budget.poll()?;
            expander.ends_in_sight(keys, &mut ends)?;
            for end in &ends {
                let is_stuck = self.move_counts[outcomes.len()] == 0;
                let end = end.or(is_stuck.then(|| variant.end_value(None)));
                decided.extend(end.filter(|&it| it != 0).map(|_| outcomes.len()));
                outcomes.push(end.map_or(UNKNOWN, |it| it as i8));
            }
        }
        let mut open_moves = self.move_counts.clone();
        while let Some(child) = decided.pop() {
            for &parent in &self.parents[self.rows[child] as usize..self.rows[child + 1] as usize] {
                let parent = parent as usize;
                open_moves[parent] -= 1;
                if outcomes[parent] == UNKNOWN && (outcomes[child] < 0 || open_moves[parent] == 0) {
                    outcomes[parent] = -outcomes[child];
                    decided.push(parent);
                }
            }
        }
        Ok(outcomes)
    }
}

/// One game's outcomes, from the graph that it shares.
pub(crate) trait SharedOutcomes<P>: Send {
    fn outcome(&mut self, position: &P) -> Result<Option<i64>>;

    fn explain(&self) -> Option<String>;
}

pub(crate) struct Sharer {
    shared: Arc<Mutex<SharedGraph>>,
    variant: Variant,
    budget: Budget,
    solved: Option<(Arc<Graph>, Packed, Vec<i8>)>,
}

impl Sharer {
    pub fn new(shared: &Arc<Mutex<SharedGraph>>, variant: &Variant, budget: &Budget) -> Self {
        let variant = Variant { symmetric: false, ..variant.clone() };
        Self { shared: shared.clone(), variant, budget: budget.clone(), solved: None }
    }

    fn look_up(&self, position: &Position) -> Option<i64> {
        let (graph, packed, outcomes) = self.solved.as_ref()?;
        let key = packed.narrow_key(position)?;
        Some((outcomes[*graph.numbers.get(&key)? as usize] % UNKNOWN).into())
    }
}

impl SharedOutcomes<Position> for Sharer {
    fn outcome(&mut self, position: &Position) -> Result<Option<i64>> {
        if self.solved.is_some() {
            return Ok(self.look_up(position));
        }
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let keys = |graph: &Graph| Packed::new(&self.variant, &graph.guess, &self.budget);
        let has_it = |graph: &Arc<Graph>| {
            let key = keys(graph).ok().and_then(|packed| packed.narrow_key(position));
            key.is_some_and(|key| graph.numbers.contains_key(&key))
        };
        let graph = match shared.graph.clone().filter(has_it) {
            None => shared.reaching(position, &self.budget)?,
            known => known,
        };
        let Some(graph) = graph else { return Ok(None) };
        shared.uses += 1;
        let packed = keys(&graph)?;
        packed.compile();
        match graph.outcomes(&self.variant, &packed, &self.budget) {
            Ok(outcomes) => self.solved = Some((graph, packed, outcomes)),
            Err(_) => {
                (shared.graph, shared.has_failed) = (None, self.budget.poll().map(|()| true)?)
            }
        }
        drop(shared);
        Ok(self.look_up(position))
    }

    fn explain(&self) -> Option<String> {
        let (graph, ..) = self.solved.as_ref()?;
        let count = crate::text::counted(graph.keys.len(), "position");
        Some(format!(
            "Only the end rules differ from earlier games, so their graph of {count} was used again."
        ))
    }
}
