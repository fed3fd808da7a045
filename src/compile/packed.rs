//! Rules over one layout, shared by all threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::expanded::ExpandedLog;
use super::layout::Layout;
use super::native::{Native, WORTH_COMPILING};
use super::orbit::Permutations;
use super::symmetry::Logging;
use super::translate::Entry;
use super::worker::Worker;
use super::{Guess, Variant, key_fields};
use crate::game::{
    Budget, Codec, Error, ErrorKind, Expander, FieldGroup, Key, KeyFields, Player, Result, Space,
    Traits,
};
use crate::lang::Position;
use crate::solve::WordInterner;
use crate::structure::{Domain, Proved};

/// A game whose keys are packed positions, or past 128 bits the numbers of interned ones.
#[derive(Clone)]
pub(crate) struct Packed(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub variant: Variant,
    pub layout: Layout,
    pub traits: Traits,
    pub budget: Budget,
    pub interner: Option<WordInterner>,
    pub expanded: ExpandedLog,
    /// An estimate of the images of all the positions that have been tested for symmetry.
    pub images_seen: AtomicU64,
    /// How many positions have been tested in full, for want of a proof of the symmetries.
    pub tested: AtomicU64,
    /// The fate of that proof. With none to prove, it has succeeded.
    symmetry_proof: OnceLock<Proved>,
    compiled: OnceLock<Option<Compiled>>,
    interpreted_steps: AtomicU64,
}

/// Native entries: the expansion, an image for each symmetry, any stage, and any claimed bounds.
pub(super) struct Compiled {
    pub native: Native,
    pub narrow_symmetries: Option<Permutations<u64>>,
    pub wide_symmetries: Option<Permutations<u128>>,
    pub field_symmetries: Option<FieldGroup>,
}

impl Packed {
    pub fn new(variant: &Variant, guess: &Guess, budget: &Budget) -> Result<Self> {
        let program = variant.program();
        let layout = guess.layout(program.has_player, budget)?;
        let interner = (layout.words > 2).then(|| WordInterner::new(layout.words));
        let key_bits = interner.is_none().then_some(layout.bits as u32);
        // A Grundy value needs every move, so their order does not matter.
        let has_prefer = program.prefer.is_some() && program.part.is_none();
        Ok(Self(Arc::new(Shared {
            traits: Traits {
                key_bits,
                has_prefer,
                has_plain_bits: interner.is_none(),
                reduces_apart: interner.is_none() && variant.symmetric,
                ..variant.traits_of_ends()
            },
            variant: variant.clone(),
            layout,
            budget: budget.clone(),
            interner,
            expanded: ExpandedLog::new(),
            images_seen: AtomicU64::new(0),
            tested: AtomicU64::new(0),
            symmetry_proof: if variant.assumed_symmetries().count() == variant.symmetries() {
                Ok(()).into()
            } else {
                OnceLock::new()
            },
            compiled: if variant.native && Native::suits(budget) {
                OnceLock::new()
            } else {
                None.into()
            },
            interpreted_steps: AtomicU64::new(0),
        })))
    }

    /// Whether its keys are `u128`, and not `u64`.
    pub fn is_wide(&self) -> bool {
        self.0.layout.words == 2
    }

    /// For work that is sure to pay for it.
    pub fn compile(&self) {
        self.0.count_steps(WORTH_COMPILING);
    }

    /// The key of a position that fits in one word, not reduced by symmetry.
    pub fn narrow_key(&self, position: &Position) -> Option<u64> {
        let mut key = [0];
        (self.0.layout.words == 1 && self.0.layout.pack(position, &mut key)).then_some(key[0])
    }

    pub fn codec(&self) -> Box<dyn Codec<Position>> {
        Box::new(Worker::new(self.0.clone()))
    }

    /// Whether the symmetries are proved or assumed, so that they need no test at each position.
    pub fn trusts_symmetries(&self) -> Result<bool> {
        self.0.trusts_symmetries()
    }

    /// Whether a proof of the symmetries has been tried in vain.
    pub fn has_unprovable_symmetries(&self) -> bool {
        matches!(self.0.symmetry_proof.get(), Some(Err(_)))
    }

    /// Sentences for `--explain`.
    pub fn explain(&self) -> Vec<String> {
        let Shared { layout, interner, variant, .. } = &*self.0;
        let storage =
            if interner.is_some() { ", too wide for a key, so positions are interned" } else { "" };
        let most = match layout.capacity() {
            few @ ..1e6 => format!("{few:.0}"),
            many @ ..1e300 => format!("about {many:.1e}"),
            _ => "over 1e300".into(),
        };
        let mut lines = vec![
            format!("A position packs into {} bits{storage}.", layout.bits),
            format!("The ranges of its fields allow {most} positions, reachable or not."),
        ];
        lines.push(
            match self.0.compiled.get() {
                None => "The rules were interpreted: the work was too small for compiling to pay.",
                Some(None) => {
                    "The rules were interpreted: they are too large to compile, --steps is low, or the system allows no native code."
                }
                Some(Some(_)) => "The rules were compiled to native code.",
            }
            .into(),
        );
        if let Some(Some(compiled)) = self.0.compiled.get().filter(|_| variant.symmetric) {
            let has_tables =
                compiled.narrow_symmetries.is_some() || compiled.wide_symmetries.is_some();
            lines.push(match has_tables {
                true => "The symmetries only move cells about, so they became table look-ups.",
                false if compiled.field_symmetries.is_some() => "The symmetries act field by field, so they became table look-ups.",
                false => "The symmetries do more than move the cells of a key about, so each orbit is searched.",
            }.into());
        }
        if variant.assumed_symmetries().count() < variant.symmetries() {
            lines.push(match self.0.symmetry_proof.get() {
                Some(Ok(())) => "The symmetries were proved.".into(),
                Some(Err(why)) => format!("The symmetries were not proved, since {why}. So they were tested at every position where they were used."),
                None => "The symmetries were tested at every position where they were used.".into(),
            });
        }
        lines
    }
}

impl Shared {
    /// Every position that a key can spell. An error says why a proof cannot speak of them all.
    pub fn domain(&self) -> std::result::Result<Domain, String> {
        let shapes = self.layout.fields.iter().map(|field| &field.shape);
        if shapes.clone().any(|shape| shape.fixed_cells().is_none()) {
            return Err("the prover cannot follow a list that changes its length".into());
        }
        Ok(Domain {
            shape: self.layout.unpack(&vec![0; self.layout.words]),
            ranges: shapes.map(|it| it.ints().map_or((0, 0), |it| (it.low, it.high))).collect(),
        })
    }

    #[inline]
    pub fn must_test_symmetries(&self) -> bool {
        !matches!(self.symmetry_proof.get(), Some(Ok(())))
    }

    /// Tries for a proof, the first time that it is asked.
    pub fn trusts_symmetries(&self) -> Result<bool> {
        if self.symmetry_proof.get().is_none() {
            let proved = match self.domain() {
                _ if self.traits.has_chance => Err("moves draw at random".into()),
                Ok(domain) => self.variant.premises.prove_symmetries(domain, &self.budget)?,
                Err(why) => Err(why),
            };
            self.symmetry_proof.get_or_init(|| proved);
        }
        Ok(!self.must_test_symmetries())
    }

    /// `Some(None)` once it is settled that the interpreter does all the work.
    #[inline]
    pub fn compiled(&self) -> Option<Option<&Compiled>> {
        self.compiled.get().map(Option::as_ref)
    }

    /// Native code that lists children. That of a game of chance writes other columns, for results.
    #[inline]
    pub fn compiled_children(&self) -> Option<&Compiled> {
        self.compiled()?.filter(|_| !self.traits.has_chance)
    }

    /// Counts interpreted steps, and compiles once there have been enough.
    pub fn count_steps(&self, steps: u64) {
        if self.interpreted_steps.fetch_add(steps, Relaxed) + steps >= WORTH_COMPILING {
            self.compiled.get_or_init(|| self.compile());
        }
    }

    fn compile(&self) -> Option<Compiled> {
        let (layout, symmetries) = (&self.layout, self.variant.symmetries());
        let mut entries = vec![Entry::Expand(layout)];
        entries.extend((0..symmetries).map(|symmetry| Entry::Image(layout, symmetry)));
        entries.extend(self.traits.has_stage.then_some(Entry::Stage(layout)));
        entries.extend(self.variant.guidance.as_deref().map(|it| Entry::Bounds(layout, it)));
        let native = Native::compile(&self.variant.setup, &entries, &self.budget)?;
        let generators: Option<Vec<_>> =
            native.images[1..=symmetries].iter().map(|it| it.permutation.as_deref()).collect();
        let fitting = |words| generators.as_deref().filter(|_| layout.words == words);
        let (narrow_symmetries, wide_symmetries) =
            (fitting(1).and_then(Permutations::new), fitting(2).and_then(Permutations::new));
        let field_symmetries = (symmetries > 0)
            .then(|| key_fields::group(&self.variant, layout, &native, &self.budget))
            .flatten();
        Some(Compiled { native, narrow_symmetries, wide_symmetries, field_symmetries })
    }

    /// If the position does not fit, it is the error's subject.
    pub fn pack(&self, position: &Position, key: &mut [u64]) -> Result<()> {
        if self.layout.pack(position, key) {
            return Ok(());
        }
        let error = Error::new(ErrorKind::Input, "a position is outside the solved range");
        Err(error.about(position.clone()))
    }

    /// The words of the position that a key stands for.
    #[inline]
    pub fn read(&self, key: u128, words: &mut [u64]) {
        match (&self.interner, words) {
            (Some(interner), words) => interner.read(key as u64, words),
            (None, [low, high]) => (*low, *high) = (key as u64, (key >> 64) as u64),
            (None, words) => words[0] = key as u64,
        }
    }

    pub fn key(&self, words: &[u64]) -> Result<u128> {
        match &self.interner {
            Some(interner) => interner.intern(words, &self.budget).map(u128::from),
            None => Ok(words.iter().rev().fold(0, |key, &word| key << 64 | u128::from(word))),
        }
    }

    pub fn unreduced_key(&self, position: &Position) -> Result<u128> {
        let mut words = vec![0; self.layout.words];
        self.pack(position, &mut words)?;
        self.key(&words)
    }

    pub fn position(&self, key: u128) -> Position {
        let mut words = vec![0; self.layout.words];
        self.read(key, &mut words);
        self.layout.unpack(&words)
    }
}

impl<K: Key> Space<K> for Packed {
    fn traits(&self) -> Traits {
        self.0.traits
    }

    fn expander(&self) -> Box<dyn Expander<K>> {
        assert_eq!(size_of::<K>() == 16, self.is_wide(), "native code writes whole keys");
        let worker = Worker::new(self.0.clone());
        if self.0.variant.symmetric { Box::new(Logging::new(worker)) } else { Box::new(worker) }
    }

    fn mover(&self, key: K) -> Player {
        match self.0.interner {
            Some(_) if self.0.layout.player.is_some() => self.0.position(key.widen()).player,
            _ => self.0.layout.mover(&[key.widen() as u64, (key.widen() >> 64) as u64]),
        }
    }

    fn trusts_symmetries(&self) -> Result<bool> {
        self.0.trusts_symmetries()
    }

    fn key_fields(&self) -> Option<KeyFields> {
        let (masks, turn) = key_fields::masks(&self.0.variant, &self.0.layout)?;
        if !self.0.variant.symmetric {
            return Some(KeyFields { masks, turn, group: None });
        }
        self.0.count_steps(WORTH_COMPILING);
        Some(KeyFields { masks, turn, group: Some(self.0.compiled()??.field_symmetries.clone()?) })
    }

    fn spelling(&self) -> Option<String> {
        let fields = self.0.layout.fields.iter().map(|field| (&field.shape, &field.slots));
        let alphabets = self.0.layout.fields.iter().filter_map(|field| field.alphabet.as_ref());
        let letters: String = alphabets.map(|it| format!("{:?}", it.letters)).collect();
        let slots = (fields.collect::<Vec<_>>(), self.0.layout.player);
        self.0.interner.is_none().then(|| format!("{slots:?}{letters}"))
    }

    fn describe(&self, key: K) -> String {
        self.0.variant.program().describe(&self.0.position(key.widen()))
    }
}
