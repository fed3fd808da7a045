//! A table as a game: its rules brought back to life.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::pieces;
use super::settings::{Origin, Settings};
use crate::compile::{TableKeys, Variant};
use crate::game::{Budget, Error, ErrorKind, Player, Result, SourceFile};
use crate::lang::{Extras, Given, Machine, Names, NoIncludes, Program, Setting, Setup, load};
use crate::table::{self, SavedGame, SavedGraph, SavedRules, Table};

/// The table of a rule file.
#[derive(Clone)]
pub(crate) struct Saved {
    pub table: Arc<Table>,
    pub keys: TableKeys,
    pub name: String,
    pub second_player_starts: bool,
    /// Its symmetries are assumed, or were proved or tested in full.
    is_vouched_for: Arc<AtomicBool>,
}

impl Saved {
    /// The rules come back with the table's params and start as their defaults.
    pub fn open(path: &Path, extras: &Extras, budget: &Budget) -> Result<Self> {
        let table = Arc::new(Table::open(path)?);
        let SavedGame::Rules(rules) = &table.header.game else {
            let message = format!("`{}` is the table of a game written in Rust", table.name);
            return Err(Error::new(ErrorKind::File, message)
                .help("it holds no rules, so open it from Rust, with `Solver::open`"));
        };
        let header = &table.header;
        let misfit = || table.damage("its header does not suit its rules");
        let restored = || {
            let root =
                SourceFile { name: table.name.clone(), text: migrated(&rules.text, header.format) };
            let own = Extras { functions: rules.functions.clone(), ..extras.clone() };
            let mut program = load(root, &mut NoIncludes, &own)?;
            refuse_other_functions(&program, &extras.functions, &table.name)?;
            for symmetry in &mut program.symmetries {
                let is_unvouched = header.format < 3 || header.assumed.contains(&symmetry.name);
                symmetry.is_assumed = is_unvouched && extras.assume.unwrap_or(header.format >= 3);
            }
            let is_restored = restore(&mut program, rules, budget).is_some();
            if let Some(start) = &mut program.start_player {
                start.saved = Some(Player::from_bit(rules.second_player_starts));
            }
            let suits = is_restored
                && match header.holds {
                    table::Holds::Expectations => program.draw.is_some(),
                    holds => program.draw.is_none() && program.kind == holds.kind(),
                };
            suits.then_some(program).ok_or_else(misfit)
        };
        let mut setup = Setup::new(Arc::new(restored()?), &[], budget)?;
        // A table saved after some moves may start where a `require` would not let a game start.
        let player = Player::from_bit(rules.second_player_starts);
        let start = Machine::new(setup.clone(), budget.clone()).start_if_allowed(&[], player);
        if let Ok(None) = start {
            let mut program = restored()?;
            program.requires.retain(|require| require.fields_read.is_none());
            setup = Setup::new(Arc::new(program), &[], budget)?;
        }
        let variant = Variant::new(setup, rules.misere, rules.symmetric)?;
        let keys = TableKeys::read(&variant, &rules.ranges, table.header.words, budget)?;
        let (keys, name) = (keys.ok_or_else(misfit)?, rules.name.clone());
        let unvouched = if header.format < 3 { variant.symmetries() } else { header.assumed.len() };
        let is_vouched_for = Arc::new((variant.assumed_symmetries().count() >= unvouched).into());
        let second_player_starts = rules.second_player_starts;
        Ok(Self { keys, name, second_player_starts, is_vouched_for, table })
    }

    /// Proves, or else tests at every entry, symmetries that the table took on trust and that are not
    /// assumed now. Formats 1 and 2 do not say how far theirs were tested.
    pub fn confirm_symmetries(&self, warn: &dyn Fn(String), budget: &Budget) -> Result<()> {
        const MANY_ENTRIES: u64 = 1 << 20;
        if !self.is_vouched_for.load(Relaxed) && !self.keys.trusts_symmetries()? {
            if self.table.header.positions > MANY_ENTRIES {
                warn(format!(
                    "the symmetries of `{}` are not proved, so they are being tested at every entry; \
                     to rely on them, pass --assume",
                    self.table.name
                ));
            }
            self.verify(budget)?;
        }
        self.is_vouched_for.store(true, Relaxed);
        Ok(())
    }

    pub fn setup(&self) -> &Arc<Setup> {
        &self.keys.variant().setup
    }

    /// Fails unless these are the table's own params.
    pub fn confirm_params(&self, setup: &Setup) -> Result<()> {
        let mut pairs = setup.params.iter().zip(&self.setup().params);
        match pairs.position(|(asked, own)| asked != own) {
            Some(param) => Err(self.other_param(param)),
            None => Ok(()),
        }
    }

    /// Fails if misère play is asked for, and the table is for normal play.
    pub fn confirm_misere(&self, misere: bool) -> Result<()> {
        if misere && !self.keys.variant().misere {
            return Err(other_game(&self.table.name, "without --misere"));
        }
        Ok(())
    }

    pub fn refuse_other_params(&self, settings: &Settings) -> Result<()> {
        let Setup { program, params, .. } = &**self.setup();
        for assignment in &settings.list {
            let Setting::Param(index) = assignment.setting else { continue };
            let is_own = |value| {
                Given::default()
                    .set(program, assignment.setting, value)
                    .is_ok_and(|it| it == params[index])
            };
            let agrees = match &assignment.value {
                Origin::Fixed(value) => match value.as_list().filter(|_| assignment.is_sweep) {
                    Some(values) => values.len() == 1 && is_own(values.get(0)),
                    None => is_own(value.clone()),
                },
                Origin::Derived(_) => false,
            };
            if !agrees {
                return Err(self.other_param(index));
            }
        }
        Ok(())
    }

    fn other_param(&self, index: usize) -> Error {
        let Setup { program, params, .. } = &**self.setup();
        let (name, own) =
            (&program.params[index].name, program.params[index].sort.show(&params[index]).brief());
        other_game(&self.table.name, format_args!("with {name}={own}, which cannot change"))
    }

    /// Gives the number of entries. A wrong or damaged table is an [`ErrorKind::File`].
    pub fn verify(&self, budget: &Budget) -> Result<u64> {
        let traits = self.keys.variant().traits();
        if traits.has_chance {
            return self.verify_expectations(budget);
        }
        table::verify(&self.table, traits, &|| Box::new(self.keys.clerk()), budget)
    }
}

/// Before format 3, a function with the name of a built-in for digits hid it even above its `def`.
/// Under another name it means the same everywhere.
fn migrated(text: &str, format: u32) -> String {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    let is_own = |name: &str| {
        format < 3
            && ["automaton", "digits", "from_digits", "lowest_term"].contains(&name)
            && text.contains(&format!("\ndef {name}("))
    };
    let mut renamed = String::new();
    for piece in text.split_inclusive(is_break) {
        let (word, rest) = piece.split_at(piece.trim_end_matches(is_break).len());
        let is_move = renamed.ends_with("move ") || renamed.ends_with("move = ");
        renamed.extend([word, if !is_move && is_own(word) { "_" } else { "" }, rest]);
    }
    renamed
}

/// The error for asking a table about another game than its own.
fn other_game(table: &str, saved_with: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Input, format!("the table `{table}` was saved {saved_with}"))
        .help("to solve another game, give its rules in place of the table")
}

fn refuse_other_functions(program: &Program, settings: &[String], table: &str) -> Result<()> {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let own = program.function_params.iter().map(|(name, text)| format!("{name}={text}"));
    let own: Vec<_> = own.collect();
    match settings.iter().find(|setting| own.iter().all(|own| bare(own) != bare(setting))) {
        Some(other) if own.is_empty() => Err(other_game(table, format_args!("without {other}"))),
        Some(other) => Err(other_game(table, format_args!("with {}, not {other}", own.join(" ")))),
        None => Ok(()),
    }
}

/// `None` if the values are not of the rules' types.
fn restore(program: &mut Program, rules: &SavedRules, budget: &Budget) -> Option<()> {
    let counts = (rules.params.len(), rules.fields.len());
    (counts == (program.params.len(), program.fields.len())).then_some(())?;
    let params = rules.params.iter().enumerate();
    let params = params.filter_map(|(at, value)| Some((Setting::Param(at), value.as_ref()?)));
    let fields = rules.fields.iter().enumerate();
    let fields = fields.filter_map(|(at, value)| Some((Setting::Field(at), value.as_ref()?)));
    for (setting, value) in params.chain(fields) {
        let value = pieces::join(value, &program.setting_type(setting), budget)?;
        program.set_default(setting, value);
    }
    if let Some(SavedGraph { names, consts }) = &rules.graph {
        (consts.len() == program.consts.len() && counts == (0, 1)).then_some(())?;
        for (index, value) in consts.iter().enumerate() {
            let value = pieces::join(value, &program.consts[index].value.expr.ty, budget)?;
            program.set_const(index, value);
        }
        program.names = Some(Arc::new(Names(names.clone())));
    }
    Some(())
}
