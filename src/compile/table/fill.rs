//! Fills a table, on as many threads as the dependences between its cells keep busy.
//!
//! Threads take chunks of cells in order. One that needs a cell of an earlier chunk that is still
//! being filled waits for it, so it trails that chunk's thread by as little as the moves allow.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::coding::UNKNOWN;
use super::rays::Rays;
use super::{Coding, DenseTable, Grid, MOST_COORDINATES, Prober, Run, TablePlan};
use crate::compile::native::Native;
use crate::compile::runtime::Context;
use crate::compile::translate::Entry;
use crate::game::{Budget, Error, Goal, Result, pool};

/// Between two polls.
const MOVES_A_POLL: i64 = 1 << 18;
/// One call's lists all stay in the arena.
const LONGEST_RUN: i64 = 1 << 13;
/// How far ahead a thread that is waited for should get.
const LEAD_BYTES: i64 = 256;
/// A helper that has run this long leaves, if it has spent much of that time waiting.
const PROBATION: Duration = Duration::from_millis(30);

/// How to go about it.
#[derive(Clone, Copy)]
pub(crate) struct Work {
    /// In an average cell.
    pub moves: i64,
    /// At least, in a chunk that is a line or a box of them. Part of a line has 16 times as many.
    pub moves_a_chunk: i64,
    /// Loop steps in all, after which it gives up.
    pub most_steps: u64,
    pub threads: usize,
    pub allows_rays: bool,
}

/// How it came out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filled {
    Whole { has_rays: bool },
    NeedsWiderCells,
    NeedsNoRays,
    NotCompiled,
    OutOfSteps,
}

enum Halt {
    Early(Filled),
    Failed(Error),
}

struct Filler<'a> {
    table: &'a DenseTable,
    native: Native,
    budget: &'a Budget,
    rays: usize,
    moves: i64,
    chunk: i64,
    /// The first cell that no thread has taken.
    next: Mutex<i64>,
    /// The first cell of each thread's chunk.
    chunks: Vec<AtomicI64>,
    has_halted: AtomicBool,
    most_steps: u64,
    steps: AtomicU64,
}

struct Worker<'a> {
    filler: &'a Filler<'a>,
    number: usize,
    context: Context,
    run: Run<'a>,
    waited: Duration,
    unpolled_cells: i64,
    reported_steps: u64,
}

impl Work {
    pub fn has_long_loops(self) -> bool {
        self.moves >= 16
    }

    /// The cells that a thread takes at a time.
    pub fn chunk(self, grid: &Grid) -> i64 {
        let is_enough = |cells: &i64| cells * self.moves >= self.moves_a_chunk;
        let mut boxes = grid.axes[..grid.outer].iter().rev().map(|axis| axis.stride);
        // Moves that set or clear a bit lead from one aligned piece to the same place in another.
        let piece = |unit: i64| {
            let units = (16 * self.moves_a_chunk / self.moves / unit).max(1);
            unit * (units as u64).next_power_of_two() as i64
        };
        match boxes.find(is_enough) {
            Some(cells) if cells <= 1 << 20 => cells,
            _ => piece(grid.axes.iter().map(|it| it.stride).find(|it| !is_enough(it)).unwrap_or(1)),
        }
    }
}

pub(crate) fn fill(
    table: &mut DenseTable,
    prober: &Prober,
    work: Work,
    budget: &Budget,
) -> Result<Filled> {
    let plan = TablePlan {
        grid: table.grid.clone(),
        coding: table.coding,
        traits: prober.variant.traits(),
        shapes: prober.layout.fields.iter().map(|field| field.shape.clone()).collect(),
        has_long_loops: work.has_long_loops(),
        has_mirror: table.has_mirror,
        allows_rays: work.allows_rays
            && table.grid.ring.is_none()
            && table.coding.bytes != Coding::BOUNDS,
        rays: Default::default(),
    };
    let Some(native) = Native::compile(&prober.variant.setup, &[Entry::Table(&plan)], budget)
    else {
        return budget.poll().map(|()| Filled::NotCompiled);
    };
    // Each cell of a ray extends the fold of the one before.
    let (has_rays, chunk) = (plan.rays.get() > 0, work.chunk(&table.grid));
    let threads = if has_rays { 1 } else { work.threads };
    assert!(table.grid.ring.is_none_or(|ring| ring.window + chunk <= ring.cells));
    let filler = Filler {
        table,
        native,
        budget,
        rays: plan.rays.get(),
        moves: if has_rays { work.moves.min(32) } else { work.moves },
        chunk,
        next: Mutex::new(0),
        chunks: (0..threads).map(|_| AtomicI64::new(i64::MAX)).collect(),
        has_halted: AtomicBool::new(false),
        most_steps: work.most_steps,
        steps: AtomicU64::new(0),
    };
    let worked = filler.fill_first().and_then(|()| {
        pool::map(&mut vec![(); threads], 0..threads, |(), number| {
            let worked = Worker::new(&filler, number).work();
            worked.inspect_err(|_| filler.has_halted.store(true, Relaxed))
        })
    });
    match worked {
        Ok(_) => Ok(Filled::Whole { has_rays }),
        Err(Halt::Early(filled)) => Ok(filled),
        Err(Halt::Failed(error)) => Err(error),
    }
}

impl Filler<'_> {
    /// Fills the first cell of a ring, and keeps it.
    fn fill_first(&self) -> Result<(), Halt> {
        if let Some(ring) = self.table.grid.ring {
            Worker::new(self, 0).fill_line(0, 0..1, 0)?;
            // SAFETY: no thread has started.
            unsafe { self.table.keep_first(ring) };
        }
        Ok(())
    }

    /// Every cell before this one is final.
    fn settled(&self) -> i64 {
        self.chunks.iter().map(|first| first.load(Acquire)).min().unwrap_or(i64::MAX)
    }
}

impl<'a> Worker<'a> {
    fn new(filler: &'a Filler, number: usize) -> Self {
        let coding = filler.table.coding;
        let values = if coding.goal == Goal::Grundy { coding.codes().high as usize + 2 } else { 0 };
        let mut marks = vec![-1; values];
        let run = Run {
            digits: [0; MOST_COORDINATES],
            at: 0,
            end: 0,
            missing: 0,
            has_overflowed: 0,
            cells: filler.table.address,
            seen: marks.as_mut_ptr().expose_provenance(),
            marks,
            rays: Rays::new(filler.table, filler.rays),
        };
        let context =
            Context::new(filler.budget.with_steps(filler.budget.steps().min(filler.most_steps)));
        Self {
            filler,
            number,
            context,
            run,
            waited: Duration::ZERO,
            unpolled_cells: 0,
            reported_steps: 0,
        }
    }

    fn work(mut self) -> Result<(), Halt> {
        let (began, grid) = (Instant::now(), &self.filler.table.grid);
        let line = grid.line_len();
        while let Some(chunk) = self.take_chunk() {
            for start in (chunk.start / line * line..chunk.end).step_by(line as usize) {
                grid.write_digits(start, &mut self.run.digits[..grid.outer]);
                let places = grid.clip(&self.run.digits);
                let (first, end) =
                    (places.start.max(chunk.start - start), places.end.min(chunk.end - start));
                self.fill_line(start, first..end, chunk.start)?;
                self.count(0, 8)?;
            }
            // On a chain of chunks that cannot overlap, two threads each wait half the time.
            if self.number > 0
                && self.waited > PROBATION / 3
                && self.waited * 5 > began.elapsed() * 2
            {
                break;
            }
        }
        Ok(())
    }

    fn take_chunk(&mut self) -> Option<Range<i64>> {
        let Filler { table, chunks, .. } = self.filler;
        chunks[self.number].store(i64::MAX, Release);
        while !self.filler.has_halted.load(Relaxed) {
            let mut next = self.filler.next.lock().unwrap_or_else(PoisonError::into_inner);
            let chunk = *next..table.end.min(*next + self.filler.chunk);
            if chunk.is_empty() {
                break;
            }
            let settled = self.filler.settled();
            if table.grid.ring.is_none_or(|ring| chunk.end - ring.cells + ring.window <= settled) {
                // SAFETY: the cells that had these places are beyond the window of any being filled,
                // and no later chunk is taken while the lock is held.
                unsafe { table.clear(chunk.clone()) };
                chunks[self.number].store(chunk.start, Release);
                *next = chunk.end;
                return Some(chunk);
            }
            drop(next);
            self.wait(u32::MAX);
        }
        None
    }

    fn fill_line(&mut self, start: i64, mut places: Range<i64>, chunk: i64) -> Result<(), Halt> {
        let (filler, mut tries) = (self.filler, 0);
        let longest = (MOVES_A_POLL / filler.moves).clamp(1, LONGEST_RUN);
        while !places.is_empty() && !filler.has_halted.load(Relaxed) {
            let (settled, run) = (filler.settled(), &mut self.run);
            (run.at, run.end, run.missing) =
                (places.start, places.end.min(places.start + longest), -1);
            run.rays.union.clear();
            // SAFETY: no call is running. The run lies in a line of the table, which outlives the code,
            // and the code keeps every cell that it reads in the table too.
            let is_done = unsafe {
                self.context.reset();
                filler.native.call(0, &mut self.context, std::ptr::from_mut(run).cast()).is_some()
            };
            let filled = run.at - std::mem::replace(&mut places.start, run.at);
            if is_done {
                tries = 0;
            } else if let Some(error) = self.context.error.take() {
                return Err(Halt::Failed(error));
            } else if run.has_overflowed != 0 {
                return Err(Halt::Early(Filled::NeedsWiderCells));
            } else if run.rays.are_useless {
                return Err(Halt::Early(Filled::NeedsNoRays));
            } else if (settled..chunk).contains(&run.missing)
                && filler.table.code(run.missing) != i64::from(UNKNOWN)
            {
                tries = if filled > 0 { 0 } else { tries + 1 };
                // Close behind, the two threads would fight over each cache line.
                let ahead = (run.missing + LEAD_BYTES / i64::from(filler.table.coding.bytes))
                    .min(chunk - 1);
                for _ in 0..16 {
                    self.wait(tries);
                    if filler.table.code(ahead) != 0 || filler.settled() > ahead {
                        break;
                    }
                }
            } else {
                filler.table.set_code(start + places.start, UNKNOWN);
                places.start += 1;
            }
            self.count(filled, 1)?;
        }
        Ok(())
    }

    /// Counts cells that were filled, and other work as if it were so many cells. Polls now and then.
    fn count(&mut self, cells: i64, other: i64) -> Result<(), Halt> {
        let steps = self.context.steps_run() - self.reported_steps;
        if steps >= MOVES_A_POLL as u64 {
            self.reported_steps += steps;
            if self.filler.steps.fetch_add(steps, Relaxed) + steps > self.filler.most_steps {
                return Err(Halt::Early(Filled::OutOfSteps));
            }
        }
        self.unpolled_cells += cells + other;
        if self.unpolled_cells * self.filler.moves >= MOVES_A_POLL {
            self.filler.budget.count_visited(std::mem::take(&mut self.unpolled_cells) as u64);
            self.filler.budget.poll().map_err(Halt::Failed)?;
        }
        Ok(())
    }

    fn wait(&mut self, tries: u32) {
        let began = Instant::now();
        if tries > 1 {
            std::thread::yield_now();
        }
        while began.elapsed() < Duration::from_micros(2) {
            std::hint::spin_loop();
        }
        self.waited += began.elapsed();
    }
}

/// However a thread ends, the others must not wait for it.
impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.filler.chunks[self.number].store(i64::MAX, Release);
    }
}
