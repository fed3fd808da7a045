//! One thread's way to run packed rules: natively where it can, and else in the interpreter.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::native::{WORTH_COMPILING, cap_reached};
use super::orbit::Orbit;
use super::packed::{Compiled, Shared};
use super::runtime::Context;
use super::symmetry::Comparison;
use super::translate::Status;
use crate::game::{
    Children, ClaimedBounds, Codec, Edge, Error, ErrorKind, Expanded, Expander, FieldGroup, Key,
    Result, Traits,
};
use crate::lang::{Machine, Played, Position};
use crate::table::compare_keys;

/// Searching an orbit of this size takes long enough to look at the clock.
const LARGE_ORBIT: usize = 64;

const FIRST_ROOM: usize = 64;

pub(super) struct Worker {
    pub shared: Arc<Shared>,
    /// Whether children are reduced by symmetry.
    pub reduces: bool,
    runner: Runner,
    /// How many children to make room for; it grows to fit the game.
    room: usize,
    words: Vec<u64>,
    /// Children that are still to be interned.
    wide_children: Vec<u64>,
    orbit: Orbit,
    pub comparison: Comparison,
    /// The work that comparing positions with their images has taken.
    pub work_in_tests: u64,
    /// Native steps that are not counted as work.
    waived_steps: u64,
}

struct Runner {
    machine: Machine,
    context: Context,
}

impl Runner {
    /// Runs the interpreter. `None` if that was so slow that there is native code to try now.
    fn interpret<T>(
        &mut self,
        shared: &Shared,
        work: impl FnOnce(&mut Machine) -> Result<T>,
    ) -> Result<Option<T>> {
        let (before, may_compile) = (self.machine.steps_run(), shared.compiled().is_none());
        let result = self.machine.within(may_compile.then_some(WORTH_COMPILING), work);
        if may_compile {
            shared.count_steps(self.machine.steps_run() - before + shared.layout.words as u64);
        }
        if let Ok(None) = result {
            shared.count_steps(WORTH_COMPILING);
        }
        result
    }

    /// Runs an entry that reads a key and writes at most one, or else its interpreted twin.
    fn run(
        &mut self,
        shared: &Shared,
        entry: usize,
        (from, to): (&[u64], &mut [u64]),
        twin: impl Fn(&mut Machine, &Position, &mut [u64]) -> Result<i64>,
    ) -> Result<i64> {
        loop {
            if let Some(Some(compiled)) = shared.compiled() {
                // SAFETY: no call is running.
                unsafe { self.context.reset() };
                self.context.registers.keys = to.as_mut_ptr().expose_provenance();
                // SAFETY: both keys have the layout's length.
                let called =
                    unsafe { compiled.native.call(entry, &mut self.context, from.as_ptr()) };
                if let Some(result) = called {
                    return Ok(result);
                }
            }
            let mut work =
                |machine: &mut Machine| twin(machine, &shared.layout.unpack(from), &mut *to);
            cap_reached(&mut self.context, &shared.variant.setup, |machine| {
                work(machine).map(drop)
            })?;
            if let Some(result) = self.interpret(shared, work)? {
                return Ok(result);
            }
        }
    }

    fn image(
        &mut self,
        shared: &Shared,
        symmetry: usize,
        from: &[u64],
        to: &mut [u64],
    ) -> Result<()> {
        let twin = |machine: &mut Machine, position: &Position, to: &mut [u64]| {
            shared.pack(&machine.image(symmetry, position)?, to).map(|()| 0)
        };
        self.run(shared, 1 + symmetry, (from, to), twin).map(drop)
    }
}

impl Worker {
    pub fn new(shared: Arc<Shared>) -> Self {
        let (machine, context) = (
            Machine::new(shared.variant.setup.clone(), shared.budget.clone()),
            Context::new(shared.budget.clone()),
        );
        let (words, runner) = (vec![0; shared.layout.words], Runner { machine, context });
        Self {
            reduces: shared.variant.symmetric,
            shared,
            runner,
            room: FIRST_ROOM,
            words,
            wide_children: Vec::new(),
            orbit: Orbit::default(),
            comparison: Comparison::default(),
            work_in_tests: 0,
            waived_steps: 0,
        }
    }

    #[cfg(any(test, fuzzing))]
    pub fn interpreted_steps(&self) -> u64 {
        self.runner.machine.steps_run()
    }

    /// The key of one symmetry's image, not reduced.
    pub fn image(&mut self, symmetry: usize, key: u128) -> Result<u128> {
        let mut image = self.words.clone();
        self.shared.read(key, &mut self.words);
        self.runner.image(&self.shared, symmetry, &self.words, &mut image)?;
        self.shared.key(&image)
    }

    /// The keys of a position's other images, not reduced.
    pub fn other_images(&mut self, key: u128, keys: &mut Vec<u128>) -> Result<()> {
        let Self { shared, runner, words, orbit, .. } = self;
        shared.read(key, words);
        let images = orbit.of(words, shared.variant.symmetries(), |symmetry, from, to| {
            runner.image(shared, symmetry, from, to)
        })?;
        keys.clear();
        for image in images.skip(1) {
            keys.push(shared.key(image)?);
        }
        Ok(())
    }

    /// The key that stands for the position in `words`.
    fn reduced_key(&mut self) -> Result<u128> {
        let Self { shared, runner, words, orbit, reduces, .. } = self;
        if !*reduces {
            return shared.key(words);
        }
        let images = orbit.of(words, shared.variant.symmetries(), |symmetry, from, to| {
            runner.image(shared, symmetry, from, to)
        })?;
        if images.len() > LARGE_ORBIT {
            shared.budget.poll()?;
        }
        let count = images.len();
        let least = images.min_by(|a, b| compare_keys(a, b)).unwrap_or(words);
        let (key, is_own) = (shared.key(least)?, least == words);
        if !is_own && shared.must_test_symmetries() {
            self.require_way_back(key, count)?;
        }
        Ok(key)
    }

    /// Reduces freshly made keys by symmetry.
    #[inline]
    pub fn reduce<K: Key>(&mut self, keys: &mut [K]) -> Result<()> {
        match self.shared.compiled() {
            Some(Some(Compiled { narrow_symmetries: Some(tables), .. })) => {
                keys.iter_mut()
                    .for_each(|key| *key = K::narrow(tables.least(key.widen() as u64).into()));
            }
            Some(Some(Compiled { wide_symmetries: Some(tables), .. })) => {
                keys.iter_mut().for_each(|key| *key = K::narrow(tables.least(key.widen())));
            }
            Some(Some(Compiled { field_symmetries: Some(group), .. })) => least_images(group, keys),
            _ => {
                for key in keys {
                    self.shared.read(key.widen(), &mut self.words);
                    *key = K::narrow(self.reduced_key()?);
                }
            }
        }
        Ok(())
    }

    /// Expands the position in `words`. `None` if native code bails, or there is none.
    #[inline]
    fn expand_natively<K: Key>(
        &mut self,
        limit: usize,
        out: &mut Children<K>,
    ) -> Result<Option<Expanded>> {
        let Self { shared, runner: Runner { context, .. }, words, wide_children, .. } = self;
        let Some(compiled) = shared.compiled_children() else { return Ok(None) };
        let (traits, start) = (&shared.traits, out.len());
        loop {
            let room = self.room.min(limit);
            out.reserve(traits, room, &shared.budget)?;
            // SAFETY: no call is running.
            unsafe { context.reset() };
            let registers = &mut context.registers;
            registers.children = room;
            registers.keys = spare(&mut out.keys);
            (registers.weights, registers.again, registers.prefers) =
                (spare(&mut out.weights), spare(&mut out.again), spare(&mut out.prefers));
            if shared.interner.is_some() {
                make_room(wide_children, room.saturating_mul(words.len()), shared)?;
                registers.keys = wide_children.as_mut_ptr().expose_provenance();
            }
            // SAFETY: every column that the rules use has room for `room` more children.
            let Some(status) = (unsafe { compiled.native.call(0, context, words.as_ptr()) }) else {
                return Ok(None);
            };
            let count = context.registers.children;
            if status == Status::End as i64 {
                return Ok(Some(Expanded::End(
                    shared.variant.end_value(Some(context.registers.value)),
                )));
            } else if status == Status::All as i64 && count == 0 {
                return Ok(Some(Expanded::End(shared.variant.end_value(None))));
            } else if status == Status::Full as i64 && room < limit {
                self.room *= 4;
                continue;
            }
            if shared.interner.is_some() {
                out.keys.resize(start + count, K::default());
            }
            // SAFETY: native code has written `count` children to those columns.
            unsafe { set_len(out, traits, start + count) };
            if shared.interner.is_some() {
                out.keys.truncate(start);
            }
            return Ok(Some(if status == Status::All as i64 {
                Expanded::All
            } else {
                Expanded::Some
            }));
        }
    }

    #[cold]
    fn expand_in_interpreter<K: Key>(
        &mut self,
        limit: usize,
        out: &mut Children<K>,
    ) -> Result<Option<Expanded>> {
        let Self { shared, runner, words, wide_children, .. } = self;
        let (position, start) = (shared.layout.unpack(words), out.len());
        cap_reached(&mut runner.context, &shared.variant.setup, |machine| {
            expand_position(shared, machine, &position, limit, &mut |_| Ok(())).map(drop)
        })?;
        let (mut child, cells) = (
            words.clone(),
            shared.layout.fields.iter().map(|field| field.slots.len() as u64).sum::<u64>(),
        );
        wide_children.clear();
        let mut add = |played: Played| {
            shared.budget.spend(1 + cells / 4)?;
            shared.pack(&played.position, &mut child)?;
            out.reserve(&shared.traits, 1, &shared.budget)?;
            let key = if shared.interner.is_some() {
                let end = wide_children.len();
                make_room(wide_children, end + child.len(), shared)?;
                wide_children[end..].copy_from_slice(&child);
                0
            } else {
                shared.key(&child)?
            };
            out.push(&shared.traits, K::narrow(key), played.edge, played.prefer);
            Ok(())
        };
        let expanded = runner.interpret(shared, |machine| {
            expand_position(shared, machine, &position, limit, &mut add)
        });
        runner.context.registers.children = out.len() - start;
        if !matches!(expanded, Ok(Some(_))) {
            out.truncate(start);
        } else if shared.interner.is_some() {
            out.keys.truncate(start);
        }
        expanded
    }

    fn intern_children<K: Key>(&mut self, out: &mut Children<K>) -> Result<()> {
        let words = self.words.len();
        for child in 0..self.runner.context.registers.children {
            self.words.copy_from_slice(&self.wide_children[child * words..][..words]);
            out.keys.push(K::narrow(self.reduced_key()?));
        }
        Ok(())
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn least_images<K: Key>(group: &FieldGroup, keys: &mut [K]) {
    for key in keys {
        *key = K::narrow(group.least(key.widen() as u32).into());
    }
}

/// The address just past a column's last item.
#[inline]
fn spare<T>(column: &mut Vec<T>) -> usize {
    column.spare_capacity_mut().as_mut_ptr().expose_provenance()
}

fn make_room(words: &mut Vec<u64>, len: usize, shared: &Shared) -> Result<()> {
    if len > words.capacity() {
        shared.budget.admit((len as u64).saturating_mul(16))?;
    }
    words.resize(len.max(words.len()), 0);
    Ok(())
}

/// What native expansion must equal.
fn expand_position(
    shared: &Shared,
    machine: &mut Machine,
    position: &Position,
    limit: usize,
    add: &mut dyn FnMut(Played) -> Result<()>,
) -> Result<Expanded> {
    let variant = &shared.variant;
    if let Some(result) = machine.ending(position)? {
        return Ok(Expanded::End(variant.end_value(Some(result))));
    }
    let (mut count, mut added, mut staged) = (0, Ok(()), Vec::new());
    if limit > 0 {
        let mut visit = |played: Played| {
            staged.extend(shared.traits.has_stage.then(|| played.position.clone()));
            (count, added) = (count + 1, add(played));
            if added.is_ok() && count < limit {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        machine.children(position, &mut |played| match shared.traits.has_parts {
            true => each_part(position, &played).try_for_each(&mut visit),
            false => visit(played),
        })?;
    }
    added?;
    check_stages(machine, position, &staged)?;
    Ok(match count {
        _ if count == limit => Expanded::Some,
        0 => Expanded::End(variant.end_value(None)),
        _ => Expanded::All,
    })
}

/// A move in a game with parts, as [`Children::sums`] reads it.
fn each_part<'a>(parent: &'a Position, played: &'a Played) -> impl Iterator<Item = Played> {
    let parts = played.position.components();
    let keyed = parts.iter().chain(parts.is_empty().then_some(parent));
    keyed.enumerate().map(|(index, part)| {
        let edge = Edge { weight: if index == 0 { parts.len() as i64 } else { 0 }, again: false };
        Played { position: part.clone(), edge, prefer: 0, luck: None }
    })
}

fn check_stages(machine: &mut Machine, position: &Position, children: &[Position]) -> Result<()> {
    let program = machine.setup().program.clone();
    let Some(stage) = program.stage.as_ref().filter(|_| !children.is_empty()) else {
        return Ok(());
    };
    let before = machine.stage(position)?;
    for child in children {
        let after = machine.stage(child)?;
        if after < before {
            let mut culprit = String::new();
            machine.moves(position, &mut |label, played| {
                culprit = label.to_string();
                if played.position == *child {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
            let error = Error::new(
                ErrorKind::Rules,
                format!("the move {culprit} lowers the stage from {before} to {after}"),
            );
            let error = error
                .at(program.sources.locate(stage.expr.span))
                .note(format!("at the position {}", program.describe(position)));
            return Err(error.help("a stage is a number that no move lowers"));
        }
    }
    Ok(())
}

/// # Safety
/// Each column that these traits use must hold `len` children.
#[inline]
unsafe fn set_len<K: Key>(out: &mut Children<K>, traits: &Traits, len: usize) {
    // SAFETY: as the caller promises.
    unsafe {
        out.keys.set_len(len);
        out.weights.set_len(if traits.has_weights() { len } else { 0 });
        out.again.set_len(if traits.has_again { len } else { 0 });
        out.prefers.set_len(if traits.has_prefer { len } else { 0 });
    }
}

impl<K: Key> Expander<K> for Worker {
    #[inline]
    fn expand(&mut self, key: K, limit: usize, out: &mut Children<K>) -> Result<Expanded> {
        let start = out.len();
        let expanded = self.expand_plain(key, limit, out)?;
        if self.reduces && self.shared.interner.is_none() {
            self.reduce(&mut out.keys[start..])?;
        }
        Ok(expanded)
    }

    #[inline]
    fn expand_plain(&mut self, key: K, limit: usize, out: &mut Children<K>) -> Result<Expanded> {
        self.shared.read(key.widen(), &mut self.words);
        let expanded = loop {
            if let Some(expanded) = self.expand_natively(limit, out)? {
                break expanded;
            }
            if let Some(expanded) = self.expand_in_interpreter(limit, out)? {
                break expanded;
            }
        };
        if self.shared.interner.is_some() && expanded.end().is_none() {
            self.intern_children(out)?;
        }
        Ok(expanded)
    }

    fn ends_in_sight(&mut self, keys: &[K], ends: &mut Vec<Option<i64>>) -> Result<()> {
        ends.clear();
        let Self { shared, runner: Runner { context, .. }, .. } = self;
        if let (Some(compiled), None) = (shared.compiled_children(), &shared.interner) {
            for key in keys {
                // SAFETY: no call is running.
                unsafe { context.reset() };
                context.registers.children = 0;
                let words = [key.widen() as u64, (key.widen() >> 64) as u64];
                // SAFETY: with no room, no child is written.
                let called = unsafe { compiled.native.call(0, context, words.as_ptr()) };
                let Some(status) = called else { break };
                let value = || shared.variant.end_value(Some(context.registers.value));
                ends.push((status == Status::End as i64).then(value));
            }
        }
        for &key in &keys[ends.len()..] {
            ends.push(self.expand_plain(key, 0, &mut Children::default())?.end());
        }
        Ok(())
    }

    fn expand_run(
        &mut self,
        keys: &[K],
        enough: usize,
        out: &mut Children<K>,
        done: &mut Vec<(usize, Option<i64>)>,
    ) -> Result<()> {
        let start = out.len();
        self.expand_plain_run(keys, enough, out, done)?;
        if self.reduces { self.reduce(&mut out.keys[start..]) } else { Ok(()) }
    }

    fn expand_plain_run(
        &mut self,
        keys: &[K],
        enough: usize,
        out: &mut Children<K>,
        done: &mut Vec<(usize, Option<i64>)>,
    ) -> Result<()> {
        let Self { shared, runner: Runner { context, .. }, room, .. } = self;
        let (Some(compiled), None) = (shared.compiled_children(), &shared.interner) else {
            return Ok(());
        };
        let (traits, start, stuck) = (&shared.traits, out.len(), shared.variant.end_value(None));
        out.reserve(traits, enough + *room, &shared.budget)?;
        let columns = [
            spare(&mut out.keys),
            spare(&mut out.weights),
            spare(&mut out.again),
            spare(&mut out.prefers),
        ];
        let mut count = 0;
        for key in keys {
            // SAFETY: no call is running.
            unsafe { context.reset() };
            let (registers, words) =
                (&mut context.registers, [key.widen() as u64, (key.widen() >> 64) as u64]);
            (registers.children, registers.keys) = (*room, columns[0] + count * size_of::<K>());
            (registers.weights, registers.again, registers.prefers) =
                (columns[1] + 8 * count, columns[2] + count, columns[3] + 8 * count);
            // SAFETY: fewer than `enough` children are written, so each column has room for `room` more.
            let end = match unsafe { compiled.native.call(0, context, words.as_ptr()) } {
                Some(status) if status == Status::All as i64 => {
                    count += context.registers.children;
                    (context.registers.children == 0).then_some(stuck)
                }
                Some(status) if status == Status::End as i64 => {
                    Some(shared.variant.end_value(Some(context.registers.value)))
                }
                // `expand` will meet the same trouble, and deal with it.
                _ => break,
            };
            done.push((start + count, end));
            if count >= enough {
                break;
            }
        }
        // SAFETY: native code has written `count` children to the columns in use.
        unsafe { set_len(out, traits, start + count) };
        Ok(())
    }

    /// An interpreted step takes several times as long as a native one.
    #[inline]
    fn work_in_rules(&self) -> u64 {
        (self.runner.context.steps_run() - self.waived_steps) / 4 + self.runner.machine.steps_run()
    }

    fn claimed(&mut self, key: K) -> Result<ClaimedBounds> {
        let Self { shared, runner, words, .. } = self;
        let Some(guidance) = &shared.variant.guidance else { return Ok(ClaimedBounds::NONE) };
        shared.read(key.widen(), words);
        let entry = 1 + shared.variant.symmetries() + usize::from(shared.traits.has_stage);
        let mut bounds = [0; 3];
        let steps_before = runner.context.steps_run();
        runner.run(shared, entry, (words, &mut bounds), |machine, position, bounds| {
            let claimed = super::guidance::interpreted(machine, guidance, position)?;
            bounds.copy_from_slice(&claimed.0.map(i64::cast_unsigned));
            Ok(0)
        })?;
        // A claim's steps touch no table, and so take far less time than a search's.
        self.waived_steps += (runner.context.steps_run() - steps_before) * 7 / 8;
        Ok(ClaimedBounds(bounds.map(u64::cast_signed)))
    }

    fn stage(&mut self, key: K) -> Result<i64> {
        let Self { shared, runner, words, .. } = self;
        if !shared.traits.has_stage {
            return Ok(0);
        }
        shared.read(key.widen(), words);
        let entry = 1 + shared.variant.symmetries();
        runner.run(shared, entry, (words, &mut []), |machine, position, _| machine.stage(position))
    }
}

impl Codec<Position> for Worker {
    fn key(&mut self, position: &Position) -> Result<u128> {
        self.shared.pack(position, &mut self.words)?;
        self.reduced_key()
    }

    fn plain_key(&mut self, position: &Position) -> Result<u128> {
        if self.shared.interner.is_some() {
            self.key(position)
        } else {
            self.shared.unreduced_key(position)
        }
    }

    fn position(&self, key: u128) -> Position {
        self.shared.position(key)
    }

    fn images(&mut self, key: u128) -> Result<Vec<Position>> {
        let Self { shared, runner, words, orbit, .. } = self;
        shared.read(key, words);
        let images = orbit.of(words, shared.variant.symmetries(), |symmetry, from, to| {
            runner.image(shared, symmetry, from, to)
        })?;
        Ok(images.map(|image| shared.layout.unpack(image)).collect())
    }

    fn reached_image(&mut self, starts: &[Position], key: u128) -> Result<Option<Position>> {
        Ok(self.first_image_reached(starts, key)?.map(|image| self.shared.position(image)))
    }

    fn test_symmetries(&mut self, key: u128) -> Result<()> {
        self.test_orbit(key, usize::MAX).map(drop)
    }
}
