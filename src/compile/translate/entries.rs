//! The functions that the rest of the program calls. Each takes the context and one address.

use std::mem::offset_of;

use super::draws::{TOTAL, WEIGHT};
use super::parts::Outlet;
use super::symbol::Sym;
use super::{ThresholdPlan, Translator};
use crate::compile::Guidance;
use crate::compile::layout::Layout;
use crate::compile::machine::{Arith, Exit, Flow, Op, Reg, Stop, Var};
use crate::compile::runtime::Registers;
use crate::compile::shape::{Interval, Shape};
use crate::compile::table::TablePlan;
use crate::game::{ClaimedBounds, Kind};
use crate::lang::ir::{Body, EndResult, EndRule, Thunk};

#[derive(Clone, Copy)]
pub(crate) enum Entry<'a> {
    /// From a key, its children or its end value. Gives a [`Status`].
    Expand(&'a Layout),
    /// From a key, its image under a symmetry, written as one child.
    Image(&'a Layout, usize),
    /// From a key, its stage.
    Stage(&'a Layout),
    /// From the fields and `player` as words, a theory's claims.
    Claims(usize),
    /// From the fields as words, a run of cells in a table of thresholds.
    Fill(&'a ThresholdPlan),
    /// From the fields as words, the losses in a run of starts: see `list_losses`.
    Losses(&'a ThresholdPlan, &'a [bool], Option<usize>),
    /// From a [`Run`](crate::compile::table::Run), those cells of a dense table.
    Table(&'a TablePlan),
    /// From a key, the words of its [`ClaimedBounds`], where `keys` points.
    Bounds(&'a Layout, &'a Guidance),
    /// From nothing, the judge's body.
    Judge,
}

/// What [`Entry::Expand`] found.
#[derive(Clone, Copy)]
pub(crate) enum Status {
    /// Every child was written; there may be none.
    All,
    /// There was no room for more.
    Full,
    /// An end rule holds.
    End,
}

/// What the code of an [`Entry::Image`] shows about it.
#[derive(Default)]
pub(crate) struct ImageFacts {
    /// If it only moves a key's bits about, the source of each.
    pub permutation: Option<Vec<usize>>,
    /// The bits of a one-word key that are read by each cell of the image, and each step that can fail.
    pub reads: Option<Vec<u64>>,
}

impl Entry<'_> {
    pub(super) fn is_wide(&self) -> bool {
        let (Self::Expand(layout)
        | Self::Image(layout, _)
        | Self::Stage(layout)
        | Self::Bounds(layout, _)) = self
        else {
            return false;
        };
        layout
            .fields
            .iter()
            .filter_map(|field| field.shape.ints())
            .any(|ints| !ints.within(Interval::WORD))
    }
}

/// What every move of one expansion needs.
struct Expansion<'a> {
    layout: &'a Layout,
    count: Var,
    room: Reg,
    /// The addresses of the keys, the weights, `again` and `prefer`.
    columns: [Reg; 4],
    stage: Option<Reg>,
    /// The label to leave by when there is no more room.
    full: usize,
}

impl Translator<'_, '_> {
    pub(super) fn entry(&mut self, entry: &Entry) -> Flow<ImageFacts> {
        let (input, mut facts) = (self.code.arg(1), ImageFacts::default());
        let result = match *entry {
            Entry::Expand(layout) => {
                self.read_key(layout, input)?;
                // A copy for each player makes `player` a constant.
                let slot = self.player_slot();
                let as_player = |player: i128| {
                    move |t: &mut Self| {
                        t.slots[slot] = Sym::Int(t.code.int(player));
                        t.expand(layout)
                    }
                };
                let is_second = self.truth(&self.slots[slot].clone())?;
                return self.branch(is_second, as_player(1), as_player(0)).map(|()| facts);
            }
            Entry::Image(layout, symmetry) => {
                let before = self.read_key(layout, input)?;
                let (key, start) = (self.register(offset_of!(Registers, keys)), self.checkpoint());
                self.body(&self.program.symmetries[symmetry].body)?;
                self.sort_fields()?;
                let cannot_fail = self.is_pure_since(&start);
                let is_fixed = layout.fields.iter().all(super::positions::is_inline);
                if let (&[word], true) = (&before[..], is_fixed && layout.bits <= 32) {
                    let (here, mut cells) = (self.checkpoint(), Vec::new());
                    let position = self.slots[..=self.player_slot()].to_vec();
                    if position.iter().all(|value| self.cells(value, &mut cells).is_ok()) {
                        facts.reads = self.code.bits_read(word, key, &cells);
                    }
                    self.go_back(&here);
                }
                let pinned = self.code.blocks[0].pinned.len();
                let after = self.write_key(layout, key)?;
                if cannot_fail && self.code.blocks[0].pinned.len() == pinned + layout.words {
                    facts.permutation = self.code.permutation(&before, &after, layout.bits);
                }
                self.code.int(0)
            }
            Entry::Stage(layout) => {
                self.read_key(layout, input)?;
                self.stage()?.ok_or(Stop::Dead)?
            }
            Entry::Bounds(layout, guidance) => {
                self.read_key(layout, input)?;
                let bounds = ClaimedBounds::NONE.0.map(|none| {
                    let (bound, none) = (self.code.var(Interval::WORD), self.code.int(none));
                    self.code.set(bound, none);
                    bound
                });
                for (theory, are_used) in guidance {
                    let theory = &self.program.theories[*theory];
                    let kinds = theory.claims.iter().zip(are_used);
                    self.bounds = Some((
                        bounds,
                        kinds.map(|(it, is_used)| is_used.then_some(it.0)).collect(),
                    ));
                    self.body(&theory.body)?;
                }
                let out = self.register(offset_of!(Registers, keys));
                for (at, bound) in bounds.into_iter().enumerate() {
                    let bound = self.code.get(bound);
                    self.code.store(out, 8 * at, bound);
                }
                self.code.int(0)
            }
            Entry::Fill(plan) => self.fill_thresholds(plan, input).map(|()| self.code.int(0))?,
            Entry::Losses(plan, is_given, field) => {
                self.list_losses(plan, is_given, field, input)?
            }
            Entry::Table(plan) => self.fill_run(plan, input).map(|()| self.code.int(0))?,
            Entry::Judge => self
                .body(self.program.judge.as_ref().ok_or(Stop::Dead)?)
                .map(|()| self.code.int(0))?,
            Entry::Claims(theory) => {
                let shapes = self.program.fields.iter().map(|field| Shape::any(&field.ty));
                for (at, shape) in shapes.chain([Shape::Int(Interval::WORD)]).enumerate() {
                    let word = self.code.load(input, 8 * at, Interval::WORD);
                    self.slots.push(Sym::from_word(word, &shape, false)?);
                }
                self.body(&self.program.theories[theory].body)?;
                self.code.int(0)
            }
        };
        self.code.end(Exit::Return(result));
        Ok(facts)
    }

    fn register(&mut self, offset: usize) -> Reg {
        self.code.load(self.context, offset, Interval::WORD)
    }

    fn body(&mut self, body: &Body) -> Flow {
        self.labelled(|t, returned| {
            t.frame.on_return = returned;
            t.with_locals(body.locals, |t| t.run(&body.stmts))
        })
    }

    pub(super) fn thunk(&mut self, thunk: &Thunk) -> Flow<Sym> {
        self.with_locals(thunk.locals, |t| t.value(&thunk.expr))
    }

    pub(super) fn stage(&mut self) -> Flow<Option<Reg>> {
        let (Some(stage), None) = (&self.program.stage, self.program.part.or(self.program.draw))
        else {
            return Ok(None);
        };
        let stage = self.thunk(stage)?.int()?;
        self.code.narrow(stage).map(Some)
    }

    pub(super) fn finish(&mut self, status: Reg) -> Flow {
        self.code.end(Exit::Return(status));
        Err(Stop::Dead)
    }

    fn expand(&mut self, layout: &Layout) -> Flow {
        let (early, late) = self.program.ends_around_moves();
        early.iter().try_for_each(|end| self.end_rule(end))?;

        let most = Interval::LENGTH;
        let room = self.code.load(self.context, offset_of!(Registers, children), most);
        let (zero, full) = (self.code.int(0), self.code.int(Status::Full as i64));
        let has_no_room = self.code.equal(room, zero);
        self.when(has_no_room, |t| t.finish(full))?;

        let offsets = [
            offset_of!(Registers, keys),
            offset_of!(Registers, weights),
            offset_of!(Registers, again),
            offset_of!(Registers, prefers),
        ];
        let (columns, count) = (offsets.map(|offset| self.register(offset)), self.code.var(most));
        self.code.set(count, zero);
        self.frame.outlet = Some(Outlet { count, room, keys: columns[0], weights: columns[1] });
        let stage = self.for_every_move(Self::stage)?;
        self.discarding_changes(|t, full| {
            let expansion = Expansion { layout, count, room, columns, stage, full };
            t.program.moves.iter().try_for_each(|rule| {
                t.play_rule(rule, &|t| match t.program.part {
                    Some(_) => t.close_sum(layout, rule.has_part, full),
                    None => t.add_child(&expansion),
                })
            })
        })?;

        let count = self.code.get(count);
        self.code.store(self.context, offset_of!(Registers, children), count);
        let stuck = self.player_slot() + 1;
        self.slots[stuck] = Sym::Int(self.code.equal(count, zero));
        late.iter().try_for_each(|end| self.end_rule(end))?;
        let (is_full, all) = (self.code.equal(count, room), self.code.int(Status::All as i64));
        let status = self.code.select(is_full, full, all);
        self.finish(status)
    }

    /// Like `labelled`, but however the body ends, the slots are as they were.
    pub(super) fn discarding_changes(
        &mut self,
        body: impl FnOnce(&mut Self, usize) -> Flow,
    ) -> Flow {
        let before = self.slots.clone();
        self.labelled(|t, label| {
            t.labels[label].slots = 0;
            body(t, label)
        })?;
        self.slots = before;
        Ok(())
    }

    fn end_rule(&mut self, end: &EndRule) -> Flow {
        self.discarding_changes(|t, _| {
            let holds = t.thunk(&end.condition)?;
            let holds = t.truth(&holds)?;
            t.when(holds, |t| {
                let value = t.end_value(&end.result)?;
                t.code.store(t.context, offset_of!(Registers, value), value);
                let status = t.code.int(Status::End as i64);
                t.finish(status)
            })
        })
    }

    pub(super) fn end_value(&mut self, result: &EndResult) -> Flow<Reg> {
        let (win, loss) = (self.code.int(1), self.code.int(-1));
        Ok(match result {
            EndResult::Win => win,
            EndResult::Lose => loss,
            EndResult::Draw | EndResult::End => self.code.int(0),
            EndResult::Winner(winner) => {
                let winner = self.thunk(winner)?.int()?;
                let winner = self.code.confine(winner, Interval::BOOL)?;
                let is_mover = self.code.equal(winner, self.int_slot(self.player_slot())?);
                self.code.select(is_mover, win, loss)
            }
            EndResult::Score(score) => {
                let score = self.thunk(score)?.int()?;
                self.code.narrow(score)?
            }
        })
    }

    fn add_child(&mut self, expansion: &Expansion) -> Flow {
        let program = self.program;
        let [weight, again, prefer] = self.complete_move(expansion.stage)?;
        let count = self.code.get(expansion.count);
        let place = |t: &mut Self, column: usize, bytes: usize| {
            t.entry_at(expansion.columns[column], count, bytes)
        };
        let key = place(self, 0, 8 * expansion.layout.words);
        self.write_key(expansion.layout, key)?;
        if program.kind != Kind::Outcome {
            let weight =
                self.code.confine(weight, Interval::new(i64::MIN.into(), (i64::MAX - 1).into()))?;
            let address = place(self, 1, 8);
            self.code.store(address, 0, weight);
        }
        if let Some(is_first) = self.drawing.as_ref().map(|it| it.is_first) {
            let (first, no) = (self.code.get(is_first), self.code.int(0));
            self.code.set(is_first, no);
            let first = self.code.mul_int(first, 2)?;
            let (address, flags) = (place(self, 2, 1), self.code.add(first, again)?);
            self.code.pin(Op::Store { address, offset: 0, value: flags, bytes: 1 }, Interval::WORD);
            let address = place(self, 3, 16);
            for (offset, slot) in [(0, WEIGHT), (8, TOTAL)] {
                self.code.store(address, offset, self.int_slot(self.frame.effects + slot)?);
            }
        } else if program.again.is_some() {
            let address = place(self, 2, 1);
            self.code.pin(Op::Store { address, offset: 0, value: again, bytes: 1 }, Interval::WORD);
        }
        if program.prefer.is_some() && program.draw.is_none() {
            let address = place(self, 3, 8);
            self.code.store(address, 0, prefer);
        }
        let count = self.code.wrapping_int(Arith::Add, count, 1);
        self.code.set(expansion.count, count);
        let is_full = self.code.equal(count, expansion.room);
        self.leave_if(is_full, expansion.full)
    }
}
