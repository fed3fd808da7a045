//! Tables of games written in Rust. A key is a position's serde form, padded with zeros.

use std::path::Path;
use std::sync::Arc;

use bincode::config::{Config, standard};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::save::solve_for_table;
use super::tables::no_table;
use crate::engine::{MoveGenerator, RustMoves};
use crate::game::{Edge, Error, ErrorKind, Game, Player, Result};
use crate::plan::{Lookup, Planner, Question};
use crate::table::{
    self, Destination, Examiner, Feed, Found, Plan, RustGame, SavedGame, Speller, Table,
};

/// So that nearby numbers have nearby keys.
fn form() -> impl Config {
    standard().with_big_endian().with_limit::<{ 1 << 26 }>()
}

struct Keys<G: Game> {
    generator: RustMoves<G>,
    bytes: Vec<u8>,
}

impl<G: Game<Position: Serialize + DeserializeOwned>> Keys<G> {
    fn new(generator: &RustMoves<G>) -> Self {
        Self { generator: generator.with_budget(generator.budget().clone()), bytes: Vec::new() }
    }

    /// Gives the number of words that it takes.
    fn serialize(&mut self, position: &G::Position) -> Result<usize> {
        self.bytes.clear();
        let len = bincode::serde::encode_into_std_write(position, &mut self.bytes, form());
        let failure =
            |why| Error::new(ErrorKind::Rules, format!("cannot serialize {position:?}: {why}"));
        Ok(len.map_err(failure)?.div_ceil(8))
    }

    /// Like [`Speller::spell`], for a position that stands for itself.
    fn spell_as_it_is(&mut self, position: &G::Position, key: &mut [u64]) -> Result<bool> {
        let fits = self.serialize(position)? <= key.len();
        self.bytes.resize(8 * key.len(), 0);
        let words = self.bytes.as_chunks().0.iter().copied().map(u64::from_be_bytes);
        key.iter_mut().rev().zip(words).for_each(|(to, word)| *to = word);
        Ok(fits)
    }

    fn position(&self, key: &[u64]) -> Option<G::Position> {
        let bytes: Vec<_> = key.iter().rev().flat_map(|word| word.to_be_bytes()).collect();
        Some(bincode::serde::decode_from_slice(&bytes, form()).ok()?.0)
    }
}

impl<G: Game<Position: Serialize + DeserializeOwned>> Speller<G::Position> for Keys<G> {
    fn spell(&mut self, position: &G::Position, key: &mut [u64]) -> Result<bool> {
        self.spell_as_it_is(&self.generator.canonical(position.clone()), key)
    }
}

impl<G: Game<Position: Serialize + DeserializeOwned>> Examiner for Keys<G> {
    fn is_position(&mut self, key: &[u64]) -> bool {
        let mut again = key.to_vec();
        let fits = self.position(key).map(|position| self.spell_as_it_is(&position, &mut again));
        matches!(fits, Some(Ok(true))) && again == key
    }

    fn expand(&mut self, key: &[u64], keys: &mut Vec<u64>, edges: &mut Vec<Edge>) -> Result<Found> {
        let Some(position) = self.position(key) else { return Ok(Found::Stray) };
        if let Some(value) = self.generator.ending(&position)? {
            return Ok(Found::End(value));
        }
        for step in self.generator.all_moves(&position)? {
            let start = keys.len();
            keys.resize(start + key.len(), 0);
            if !self.spell(&step.child, &mut keys[start..])? {
                return Ok(Found::Stray);
            }
            edges.push(step.edge);
        }
        Ok(Found::Moves)
    }

    fn mover(&mut self, key: &[u64]) -> Player {
        self.position(key).map_or(Player::First, |position| self.generator.mover(&position))
    }

    fn describe(&mut self, key: &[u64]) -> String {
        self.position(key).map(|position| self.generator.describe(&position)).unwrap_or_default()
    }
}

fn identity<G: Game>(RustMoves { game, misere, symmetric, .. }: &RustMoves<G>) -> RustGame {
    RustGame { label: game.label(), misere: *misere, symmetric: *symmetric }
}

/// Gives the number of positions.
pub(super) fn save<G: Game<Position: Serialize + DeserializeOwned>>(
    planner: &mut Planner<RustMoves<G>>,
    start: &G::Position,
    question: Question,
    destination: &Destination,
) -> Result<u64> {
    let (solved, generator) =
        (solve_for_table(planner, std::slice::from_ref(start), question)?, planner.generator());
    let (budget, game) = (generator.budget(), SavedGame::Rust(identity(generator)));
    let (codec, mut keys, mut words) = (solved.codec(), Keys::new(generator), 1);
    for entry in Feed::of(&*solved.solutions[0], budget)?.unordered(budget) {
        words = words.max(keys.serialize(&codec.position(entry?.0))?);
    }
    let spell = &mut |key, to: &mut [u64]| keys.spell_as_it_is(&codec.position(key), to).map(drop);
    let plan = Plan {
        forms: Vec::new(),
        assumed: Vec::new(),
        words,
        spell,
        keeps_order: false,
        weave: Vec::new(),
        game,
    };
    table::write(destination, &solved.solutions, question.distance, plan, budget)?;
    Ok(solved.solutions[0].positions())
}

pub(super) fn open<G: Game<Position: Serialize + DeserializeOwned>>(
    planner: &mut Planner<RustMoves<G>>,
    path: &Path,
) -> Result<()> {
    let (table, generator) = (Arc::new(Table::open(path)?), planner.generator());
    let own = identity(generator);
    let difference = match &table.header.game {
        SavedGame::Rules(_) => Some("a rule file".into()),
        SavedGame::Rust(saved) if saved.label != own.label => {
            Some(format!("the game labelled {:?}", saved.label))
        }
        SavedGame::Rust(saved) if *saved != own => {
            Some("other options for misère play or symmetry".into())
        }
        _ if table.header.holds.kind() != generator.traits().kind => Some("another game".into()),
        _ => None,
    };
    if let Some(other) = difference {
        let message = format!("`{}` is the table of {other}", table.name);
        return Err(Error::new(ErrorKind::File, message));
    }
    let (keys, budget) = (|| Box::new(Keys::new(generator)) as _, generator.budget());
    // Without a label, nothing else tells it from the table of a game that differs in one position.
    let verified = match own.label.is_empty() {
        true => table::verify(&table, generator.traits(), &keys, budget).map(drop),
        false => table::verify_sample(&table, generator.traits(), keys(), budget),
    };
    verified.map_err(|error| error.help("it may be for another game"))?;
    planner.set_table(Lookup::new(table, Keys::new(generator), budget));
    Ok(())
}

pub(super) fn verify<G: Game<Position: Serialize + DeserializeOwned>>(
    planner: &Planner<RustMoves<G>>,
) -> Result<u64> {
    let (table, generator) =
        (&planner.table().ok_or_else(no_table)?.reader.table, planner.generator());
    table::verify(table, generator.traits(), &|| Box::new(Keys::new(generator)), generator.budget())
}
