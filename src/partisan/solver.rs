//! The canonical form of a position, from those of both players' options.

use hashbrown::HashMap;

use super::forms::remember;
use super::{Form, Forms};
use crate::game::{Error, ErrorKind, Player, Result};

/// Marks a position that is being solved. No form has this number.
const OPEN: Form = Form(u32::MAX);

/// Options, each the sum of some positions.
#[derive(Default)]
pub(crate) struct Sums {
    pub keys: Vec<u128>,
    /// How many keys each has.
    pub lens: Vec<usize>,
}

/// A game in which either player can be asked to move. Its keys do not say whose turn it is.
pub(crate) trait TwoSided: Send {
    /// Appends this player's options.
    fn options(&mut self, key: u128, player: Player, out: &mut Sums) -> Result<()>;

    /// Appends positions whose sum is this one, each in a standard form.
    fn simplify(&mut self, key: u128, out: &mut Vec<u128>) -> Result<()>;

    /// A measure that tells which positions are worth valuing.
    fn size(&mut self, key: u128) -> u32;

    /// How many moves this player has.
    fn mobility(&mut self, key: u128, player: Player) -> Result<usize>;

    fn describe(&self, key: u128) -> String;
}

/// Drop it after an error.
pub(crate) struct ValueSolver<G> {
    pub game: G,
    values: HashMap<u128, Form>,
    /// The options of each position that is being solved, one after another.
    pending: Sums,
    /// Each position whose options were listed, after all of those.
    pub solved: Vec<(u128, Form)>,
}

impl<G: TwoSided> ValueSolver<G> {
    pub fn new(game: G) -> Self {
        Self { game, values: HashMap::new(), pending: Sums::default(), solved: Vec::new() }
    }

    pub fn value(&mut self, forms: &mut Forms, key: u128) -> Result<Form> {
        if let Some(known) = self.known(key) {
            return known;
        }
        let first = self.pending.keys.len();
        self.game.simplify(key, &mut self.pending.keys)?;
        let (mut value, is_simple) = (Forms::ZERO, self.pending.keys[first..] == [key]);
        for at in first..self.pending.keys.len() {
            let part = self.pending.keys[at];
            let term = match self.known(part) {
                Some(known) => known?,
                // Play may be millions of moves long.
                None => stacker::maybe_grow(128 << 10, 4 << 20, || self.solve(forms, part))?,
            };
            value = forms.add(value, term)?;
        }
        self.pending.keys.truncate(first);
        if is_simple { Ok(value) } else { remember(&mut self.values, key, value, &forms.budget) }
    }

    pub fn is_new(&self, key: u128) -> bool {
        !self.values.contains_key(&key)
    }

    fn known(&self, key: u128) -> Option<Result<Form>> {
        self.values
            .get(&key)
            .map(|&form| if form == OPEN { Err(self.cycle(key)) } else { Ok(form) })
    }

    #[cold]
    fn cycle(&self, key: u128) -> Error {
        Error::new(ErrorKind::Unsupported, "this game has no canonical form: play can cycle")
            .note(format!("{} can come round again", self.game.describe(key)))
            .note("in a sum, one player may move here several times running")
    }

    fn solve(&mut self, forms: &mut Forms, key: u128) -> Result<Form> {
        remember(&mut self.values, key, OPEN, &forms.budget)?;
        if self.values.len().is_multiple_of(16) {
            forms.budget.poll()?;
        }
        forms.budget.count_visited(1);
        let (first_key, first_option) = (self.pending.keys.len(), self.pending.lens.len());
        let mut options = [Vec::new(), Vec::new()];
        for player in [Player::First, Player::Second] {
            self.game.options(key, player, &mut self.pending)?;
            let mut next = first_key;
            for option in first_option..self.pending.lens.len() {
                let mut sum = Forms::ZERO;
                for _ in 0..self.pending.lens[option] {
                    forms.tick()?;
                    let term = self.value(forms, self.pending.keys[next])?;
                    sum = forms.add(sum, term)?;
                    next += 1;
                }
                options[player as usize].push(sum);
            }
            self.pending.keys.truncate(first_key);
            self.pending.lens.truncate(first_option);
        }
        let value = forms.canonical(&mut options)?;
        if self.solved.len() == self.solved.capacity() {
            forms.budget.admit(size_of_val(&self.solved[..]) as u64)?;
        }
        self.solved.push((key, value));
        remember(&mut self.values, key, value, &forms.budget)
    }
}
