//! One description for the values that a variable has on several paths.

use super::symbol::{HeapList, Packing, Sym};
use super::{Path, Translator};
use crate::compile::machine::{Exit, Flow, Reg, Stop, Var, WIDEST};
use crate::compile::shape::{Interval, Shape};

/// With fewer cells than this, separate registers beat a packed word.
const FEWEST_PACKED_CELLS: usize = 6;

/// How a value crosses a join.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    /// It is the same on every path.
    Same(Sym),
    Int(Interval),
    Items(Vec<Form>),
    Packed(Packing),
    Range {
        start: Interval,
        step: i64,
        len: Interval,
        items: Interval,
    },
    Heap {
        shape: Shape,
        frozen: bool,
    },
}

/// A range that covers `old` and `new`, and that can grow only a few more times.
fn widened(old: Interval, new: Interval) -> Interval {
    let highs = [i64::MAX.into(), u64::MAX.into(), WIDEST.high];
    let lows = [0, i64::MIN.into(), WIDEST.low];
    let high = highs.into_iter().find(|&high| new.high <= high).filter(|_| new.high > old.high);
    let low = lows.into_iter().find(|&low| new.low >= low).filter(|_| new.low < old.low);
    Interval::new(low.unwrap_or(old.low), high.unwrap_or(old.high))
}

fn widened_length(old: Interval, new: Interval) -> Interval {
    if new.within(old) { old } else { Interval::LENGTH }
}

/// Packing such a value would read memory. A join must not: a list is a null address on any path
/// that has not assigned it.
fn is_partly_in_memory(value: &Sym) -> bool {
    match value {
        Sym::Items(items) => items.iter().any(is_partly_in_memory),
        other => matches!(other, Sym::Heap(_)),
    }
}

impl Translator<'_, '_> {
    /// A form that also covers `value`. `hasty` overshoots, so that loops settle.
    pub(super) fn cover(&mut self, form: &Form, value: &Sym, hasty: bool) -> Flow<Form> {
        let ints: &dyn Fn(_, _) -> _ = if hasty { &widened } else { &Interval::hull };
        let lengths: &dyn Fn(_, _) -> _ = if hasty { &widened_length } else { &Interval::hull };
        Ok(match (form, value) {
            (Form::Same(same), _) if same == value => form.clone(),
            (Form::Same(Sym::Unset), _) => self.loosen(value)?,
            (Form::Same(Sym::Items(items)), Sym::Items(others)) if items.len() == others.len() => {
                let changed = items.iter().zip(others.iter()).filter(|(a, b)| a != b).count();
                let shape = self.shape(&Sym::Items(items.clone()))?.combine(
                    &self.shape(value)?,
                    ints,
                    lengths,
                );
                let cells = shape.fixed_cells().unwrap_or(0) * changed / items.len();
                let packs = cells >= FEWEST_PACKED_CELLS
                    && !items.iter().chain(others.iter()).any(is_partly_in_memory);
                match Packing::of(&shape).filter(|_| packs) {
                    Some(packing) => Form::Packed(packing),
                    None => self.cover(
                        &Form::Items(items.iter().cloned().map(Form::Same).collect()),
                        value,
                        hasty,
                    )?,
                }
            }
            (Form::Same(same @ (Sym::Const(_) | Sym::Range { .. })), Sym::Items(_))
                if self.short_len(same) == self.short_len(value) =>
            {
                let items = self.items(same)?.ok_or(Stop::Dead)?;
                self.cover(&Form::Same(Sym::Items(items)), value, hasty)?
            }
            (Form::Same(same), _) => {
                let loose = self.loosen(same)?;
                self.cover(&loose, value, hasty)?
            }
            (_, Sym::Unset) if !matches!(form, Form::Items(_)) => form.clone(),
            (Form::Items(forms), Sym::Unset) => Form::Items(
                forms.iter().map(|form| self.cover(form, value, hasty)).collect::<Flow<_>>()?,
            ),
            (Form::Int(range), Sym::Int(reg)) => Form::Int(ints(*range, self.code.range(*reg))),
            (
                Form::Range { start, step, len, items },
                Sym::Range { start: s, step: other, len: l, items: i },
            ) if step == other => {
                let (start, len) =
                    (ints(*start, self.code.range(*s)), ints(*len, self.code.range(*l)));
                Form::Range { start, step: *step, len, items: ints(*items, *i) }
            }
            (Form::Items(forms), Sym::Items(_) | Sym::Const(_))
                if self.short_len(value) == Some(forms.len()) =>
            {
                let items = self.items(value)?.ok_or(Stop::Dead)?;
                let covered = forms
                    .iter()
                    .zip(items.iter())
                    .map(|(form, item)| self.cover(form, item, hasty));
                Form::Items(covered.collect::<Flow<_>>()?)
            }
            _ => {
                let shape = self.form_shape(form)?.combine(&self.shape(value)?, ints, lengths);
                let stays_packed = matches!(form, Form::Packed(_)) && !is_partly_in_memory(value);
                let is_frozen =
                    matches!(value, Sym::Const(_) | Sym::Heap(HeapList { frozen: true, .. }));
                match Packing::of(&shape).filter(|_| stays_packed) {
                    Some(packing) => Form::Packed(packing),
                    None => Form::Heap {
                        shape,
                        frozen: is_frozen && matches!(form, Form::Heap { frozen: true, .. }),
                    },
                }
            }
        })
    }

    /// The narrowest form in which the value can vary.
    fn loosen(&mut self, value: &Sym) -> Flow<Form> {
        Ok(match value {
            Sym::Unset => Form::Same(Sym::Unset),
            Sym::Int(reg) => Form::Int(self.code.range(*reg)),
            Sym::Items(items) => {
                Form::Items(items.iter().map(|item| self.loosen(item)).collect::<Flow<_>>()?)
            }
            &Sym::Range { start, step, len, items } => Form::Range {
                start: self.code.range(start),
                step,
                len: self.code.range(len),
                items,
            },
            Sym::Const(_) => Form::Heap { shape: self.shape(value)?, frozen: true },
            Sym::Heap(list) => Form::Heap { shape: self.shape(value)?, frozen: list.frozen },
        })
    }

    fn form_shape(&mut self, form: &Form) -> Flow<Shape> {
        Ok(match form {
            Form::Same(value) => self.shape(value)?,
            Form::Int(range) => Shape::Int(*range),
            Form::Items(forms) => {
                let item = forms
                    .iter()
                    .try_fold(Shape::Never, |all, f| Ok(all.hull(&self.form_shape(f)?)))?;
                Shape::list(Interval::exactly(forms.len() as i128), item)
            }
            Form::Range { len, items, .. } => Shape::list(*len, Shape::Int(*items)),
            Form::Packed(Packing { shape, .. }) | Form::Heap { shape, .. } => shape.clone(),
        })
    }

    /// The value after the join, read from new variables that are added to `vars`.
    pub(super) fn receive(&mut self, form: &Form, vars: &mut Vec<Var>) -> Flow<Sym> {
        let mut word = |t: &mut Self, range| {
            vars.push(t.code.var(range));
            t.code.get(vars[vars.len() - 1])
        };
        Ok(match form {
            Form::Same(value) => value.clone(),
            Form::Int(range) => Sym::Int(word(self, *range)),
            Form::Packed(packing) => {
                let bits = packing.bits();
                let word = word(
                    self,
                    if bits < 64 { Interval::new(0, (1 << bits) - 1) } else { Interval::WORD },
                );
                self.unpack(word, 0, packing)
            }
            &Form::Range { start, step, len, items } => {
                Sym::Range { start: word(self, start), step, len: word(self, len), items }
            }
            Form::Heap { shape, frozen } => {
                Sym::from_word(word(self, Interval::WORD), shape, *frozen)?
            }
            Form::Items(forms) => {
                Sym::list(forms.iter().map(|f| self.receive(f, vars)).collect::<Flow<_>>()?)
            }
        })
    }

    /// The words that carry a value across, in the order that `receive` takes them.
    fn send(&mut self, form: &Form, value: &Sym, words: &mut Vec<Reg>) -> Flow {
        match (form, value) {
            (Form::Same(_), _) => {}
            (Form::Items(forms), Sym::Unset) => {
                forms.iter().try_for_each(|f| self.send(f, value, words))?
            }
            (Form::Items(forms), _) => {
                let items = self.items(value)?.ok_or(Stop::Dead)?;
                forms
                    .iter()
                    .zip(items.iter())
                    .try_for_each(|(form, item)| self.send(form, item, words))?;
            }
            (Form::Range { .. }, Sym::Range { start, len, .. }) => words.extend([*start, *len]),
            (Form::Range { .. }, _) => words.extend([self.code.int(0); 2]),
            (Form::Int(_), Sym::Int(reg)) => words.push(*reg),
            (Form::Packed(packing), Sym::Items(_) | Sym::Const(_) | Sym::Range { .. }) => {
                words.push(self.pack(value, packing)?);
            }
            _ => words.push(self.word(value)?),
        }
        Ok(())
    }

    /// Ends a path with a jump to `target`, which receives these forms in `vars`.
    pub(super) fn arrive(
        &mut self,
        path: &Path,
        forms: &[Form],
        vars: &[Var],
        target: usize,
    ) -> Flow {
        self.code.current = path.block;
        let mut words = Vec::new();
        match forms
            .iter()
            .zip(&path.slots)
            .try_for_each(|(form, value)| self.send(form, value, &mut words))
        {
            Ok(()) => {
                vars.iter().zip(words).for_each(|(&var, word)| self.code.set(var, word));
                self.code.end(Exit::Jump(target));
                Ok(())
            }
            Err(Stop::Dead) => Ok(()),
            Err(stop) => Err(stop),
        }
    }

    /// Carries on from where these paths meet, with their first `slots` slots.
    pub(super) fn join(&mut self, mut paths: Vec<Path>, slots: usize) -> Flow {
        paths.iter_mut().for_each(|path| path.slots.truncate(slots));
        if paths.len() <= 1 {
            let Path { block, slots } = paths.pop().ok_or(Stop::Dead)?;
            (self.code.current, self.slots) = (block, slots);
            return Ok(());
        }
        self.effort += paths.len() * slots / 4;
        let mut forms: Vec<_> = paths[0].slots.iter().cloned().map(Form::Same).collect();
        for path in &paths[1..] {
            for (form, value) in forms.iter_mut().zip(&path.slots) {
                *form = self.cover(form, value, false)?;
            }
        }
        let (target, mut vars) =
            (self.code.block_after(paths.iter().map(|path| path.block)), Vec::new());
        self.code.current = target;
        self.slots = forms.iter().map(|form| self.receive(form, &mut vars)).collect::<Flow<_>>()?;
        paths.iter().try_for_each(|path| self.arrive(path, &forms, &vars, target))?;
        self.code.current = target;
        Ok(())
    }

    /// The value that is `yes` or `no` as `condition` says, if that needs no branch.
    pub(super) fn blend(&mut self, condition: Reg, yes: &Sym, no: &Sym) -> Option<Sym> {
        match (yes, no) {
            _ if yes == no => Some(yes.clone()),
            // Its other slot says that it has no value.
            (Sym::Unset, value) | (value, Sym::Unset) => Some(value.clone()),
            (Sym::Int(yes), Sym::Int(no)) => Some(Sym::Int(self.code.select(condition, *yes, *no))),
            (Sym::Heap(_), _) | (_, Sym::Heap(_)) => None,
            _ if self.short_len(yes)? == self.short_len(no)? => {
                let (yes, no) = (self.items(yes).ok()??, self.items(no).ok()??);
                let items =
                    yes.iter().zip(no.iter()).map(|(yes, no)| self.blend(condition, yes, no));
                items.collect::<Option<_>>().map(Sym::list)
            }
            _ => None,
        }
    }
}
