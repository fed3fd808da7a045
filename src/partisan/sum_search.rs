//! Who wins a sum of partisan games, without valuing its large components.
//!
//! A small component is replaced by its canonical form. Forms are added while their sum stays simple,
//! and opposites cancel. Only what is left is searched. "Small" grows as the search goes, so that
//! valuing takes a steady share of the work.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::forms::remember;
use super::nimbers::{DEEPEST, Halt, TOO_DEEP};
use super::{Form, Forms, LEFT, RIGHT, Sums, TwoSided, ValueSolver};
use crate::game::{Player, Result};

/// Components of up to so many cells are valued from the start.
const SMALL: u32 = 9;
/// Two forms are added if the product of their weights is at most this.
const LIGHT: u64 = 256;

/// A sum in a standard order.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Sum {
    /// A number, with perhaps ups and a nimber.
    simple: Form,
    forms: SmallVec<[Form; 4]>,
    large: SmallVec<[u128; 2]>,
}

#[derive(Default)]
pub(crate) struct SumSearch {
    /// Whether each player wins by moving first, if that is known. The key is [`Sum::spell`].
    known: HashMap<SmallVec<[u32; 8]>, [Option<bool>; 2]>,
    spelling: Vec<u32>,
    /// How many positions each form has, as a tree.
    weights: HashMap<Form, u32>,
    /// How far "small" has grown from [`SMALL`].
    growth: u32,
    searched: u64,
    /// What had been searched when it last grew.
    grown_at: u64,
    nodes: u64,
    /// It pauses once the [work](Self::work) passes this.
    pub until: u64,
}

/// What the search works with.
pub(crate) type Tools<'a, G> = (&'a mut ValueSolver<G>, &'a mut Forms);

impl Sum {
    fn spell(&self, words: &mut Vec<u32>) {
        words.clear();
        words.extend([self.simple.0, self.forms.len() as u32]);
        words.extend(self.forms.iter().map(|form| form.0));
        words.extend(
            self.large.iter().flat_map(|key| [0, 32, 64, 96].map(|shift| (key >> shift) as u32)),
        );
    }
}

impl SumSearch {
    pub fn work<G>(&self, (values, forms): &Tools<G>) -> u64 {
        self.searched + Self::work_on_values(values, forms)
    }

    fn work_on_values<G>(values: &ValueSolver<G>, forms: &Forms) -> u64 {
        64 * values.solved.len() as u64 + 2 * forms.steps
    }

    pub fn explain(&self) -> String {
        format!(
            "A search of sums settled {} of them, and valued regions of up to {} cells.",
            self.known.len(),
            SMALL + self.growth
        )
    }

    pub fn is_won<G: TwoSided>(
        &mut self,
        tools: &mut Tools<G>,
        key: u128,
        mover: Player,
    ) -> Result<bool, Halt> {
        let mut sum = Sum { simple: Forms::ZERO, forms: SmallVec::new(), large: SmallVec::new() };
        self.add_position(tools, &mut sum, key, &mut Vec::new())?;
        match self.settled(tools.1, &sum, mover)? {
            Some(is_won) => Ok(is_won),
            None => self.search(tools, &sum, mover, 0),
        }
    }

    fn add_position<G: TwoSided>(
        &mut self,
        (values, forms): &mut Tools<G>,
        sum: &mut Sum,
        key: u128,
        parts: &mut Vec<u128>,
    ) -> Result<()> {
        parts.clear();
        values.game.simplify(key, parts)?;
        for &part in &*parts {
            if values.game.size(part) > SMALL + self.growth {
                sum.large.insert(sum.large.partition_point(|&it| it < part), part);
            } else {
                let form = values.value(forms, part)?;
                self.add_form(forms, sum, form)?;
            }
        }
        Ok(())
    }

    fn add_form(&mut self, forms: &mut Forms, sum: &mut Sum, form: Form) -> Result<()> {
        if forms.adds_quickly(form) {
            sum.simple = forms.add(sum.simple, form)?;
            return Ok(());
        }
        for at in 0..sum.forms.len() {
            let other = sum.forms[at];
            if forms.negative(other)? == form {
                sum.forms.remove(at);
                return Ok(());
            }
        }
        for at in 0..sum.forms.len() {
            let weights = [self.weight(forms, form)?, self.weight(forms, sum.forms[at])?];
            if u64::from(weights[0]) * u64::from(weights[1]) <= LIGHT {
                let both = forms.add(sum.forms.remove(at), form)?;
                return self.add_form(forms, sum, both);
            }
        }
        sum.forms.insert(sum.forms.partition_point(|&it| it < form), form);
        Ok(())
    }

    fn weight(&mut self, forms: &mut Forms, form: Form) -> Result<u32> {
        if forms.adds_quickly(form) {
            return Ok(1);
        } else if let Some(&weight) = self.weights.get(&form) {
            return Ok(weight);
        }
        let mut weight = 1u32;
        for side in [LEFT, RIGHT] {
            for &option in forms.options(form, side)?.iter() {
                weight = weight.saturating_add(forms.deeper(|forms| self.weight(forms, option))?);
            }
        }
        remember(&mut self.weights, form, weight, &forms.budget)
    }

    /// Whether the mover wins, if that needs no search.
    fn settled(&mut self, forms: &mut Forms, sum: &Sum, mover: Player) -> Result<Option<bool>> {
        if let ([], [] | [_]) = (&sum.large[..], &sum.forms[..]) {
            let (own, owed) =
                (sum.forms.first().copied().unwrap_or(Forms::ZERO), forms.negative(sum.simple)?);
            let (low, high) = if mover == Player::First { (own, owed) } else { (owed, own) };
            return Ok(Some(!forms.is_at_most(low, high)?));
        } else if sum.large.is_empty() {
            // Whoever starts, play in a sum stops between the sums of its components' stops.
            let stop = |side: usize| {
                sum.forms.iter().fold(forms.stops(sum.simple)[side].clone(), |all, &it| {
                    &all + &forms.stops(it)[side]
                })
            };
            if stop(RIGHT) > super::Dyadic::ZERO || stop(LEFT) < super::Dyadic::ZERO {
                return Ok(Some((stop(RIGHT) > super::Dyadic::ZERO) == (mover == Player::First)));
            }
        }
        sum.spell(&mut self.spelling);
        Ok(self.known.get(&self.spelling[..]).and_then(|known| known[mover as usize]))
    }

    /// Each sum that the mover can leave. Moves in a number come last.
    fn options<G: TwoSided>(
        &mut self,
        tools: &mut Tools<G>,
        sum: &Sum,
        mover: Player,
    ) -> Result<Vec<Sum>> {
        let (mut all, mut options, mut parts) = (Vec::new(), Sums::default(), Vec::new());
        for (at, &key) in
            sum.large.iter().enumerate().filter(|(at, key)| !sum.large[..*at].contains(key))
        {
            let mut rest = sum.clone();
            rest.large.remove(at);
            options.keys.clear();
            tools.0.game.options(key, mover, &mut options)?;
            for &child in &options.keys {
                let mut option = rest.clone();
                self.add_position(tools, &mut option, child, &mut parts)?;
                all.push(option);
            }
        }
        for (at, &form) in sum.forms.iter().chain([&sum.simple]).enumerate() {
            let mut rest = sum.clone();
            if at < rest.forms.len() {
                _ = rest.forms.remove(at)
            } else {
                rest.simple = Forms::ZERO
            }
            for &child in tools.1.options(form, mover as usize)?.iter() {
                let mut option = rest.clone();
                self.add_form(tools.1, &mut option, child)?;
                all.push(option);
            }
        }
        Ok(all)
    }

    /// How good a sum is to leave, in spare moves. Of two that are as good, the one with less play is first.
    fn merit<G: TwoSided>((values, forms): &mut Tools<G>, sum: &Sum, mover: Player) -> Result<i64> {
        let mut lead = 0.;
        let mut moves = 0;
        for &key in &sum.large {
            let left = values.game.mobility(key, Player::First)? as i64;
            let right = values.game.mobility(key, Player::Second)? as i64;
            lead += (left - right) as f64 / 2.;
            moves += left + right;
        }
        for &form in sum.forms.iter().chain([&sum.simple]) {
            let [left, right] = forms.stops(form);
            lead += (left.to_f64() + right.to_f64()) / 2.;
            lead += forms.up_star(form).map_or(0., |(ups, _)| ups as f64 / 2.);
        }
        Ok((128. * if mover == Player::First { lead } else { -lead }) as i64 - moves)
    }

    fn search<G: TwoSided>(
        &mut self,
        tools: &mut Tools<G>,
        sum: &Sum,
        mover: Player,
        depth: usize,
    ) -> Result<bool, Halt> {
        if self.work(tools) >= self.until {
            return Err(Halt::Paused);
        } else if depth == DEEPEST {
            return Err(TOO_DEEP);
        }
        self.nodes += 1;
        tools.1.budget.count_visited(1);
        if self.nodes.is_multiple_of(64) {
            tools.1.budget.charge(1 << 12)?;
        }
        if self.searched > 2 * self.grown_at + (1 << 16)
            && self.searched > 2 * Self::work_on_values(tools.0, tools.1)
        {
            self.growth += 1;
            self.grown_at = self.searched;
        }
        let options = self.options(tools, sum, mover)?;
        self.searched += 16 * (1 + options.len() as u64);
        let (mut open, mut is_won) = (Vec::new(), false);
        for option in options {
            match self.settled(tools.1, &option, mover.other())? {
                Some(true) => {}
                Some(false) => {
                    is_won = true;
                    break;
                }
                None => open.push((0, option)),
            }
        }
        if !is_won {
            for (merit, option) in &mut open {
                *merit = Self::merit(tools, option, mover)?;
            }
            open.sort_by_key(|(merit, _)| -merit);
            for (_, option) in &open {
                let reply_wins = match self.settled(tools.1, option, mover.other())? {
                    Some(known) => known,
                    None => stacker::maybe_grow(64 << 10, 1 << 20, || {
                        self.search(tools, option, mover.other(), depth + 1)
                    })?,
                };
                if !reply_wins {
                    is_won = true;
                    break;
                }
            }
        }
        if self.known.len() == self.known.capacity() {
            tools.1.budget.admit(2 * self.known.allocation_size() as u64)?;
        }
        sum.spell(&mut self.spelling);
        self.known.entry(self.spelling[..].into()).or_default()[mover as usize] = Some(is_won);
        Ok(is_won)
    }
}
