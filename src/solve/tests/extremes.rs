//! Long lines, countless moves, huge numbers, faults and caps.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::{METHODS, budget};
use crate::game::{
    Budget, Children, Edge, Error, ErrorKind, Expanded, Expander, Goal, Kind, Limits, Player,
    Result, Space, Traits, Worth,
};
use crate::schedule::Method;
use crate::solve::Solver;
use crate::solve::alpha_beta::Retreat;
use crate::solve::tuning::Tuning;

/// A game given by functions. A position without moves is lost, or adds nothing.
#[derive(Clone)]
struct Formula {
    traits: Traits,
    moves: fn(u64) -> Result<u64>,
    /// The child and the weight of a position's move with some index.
    play: fn(u64, u64) -> (u64, i64),
    stage: fn(u64) -> i64,
    generated: Arc<AtomicU64>,
}

impl Formula {
    fn new(kind: Kind, moves: fn(u64) -> Result<u64>, play: fn(u64, u64) -> (u64, i64)) -> Self {
        let traits = Traits { kind, key_bits: Some(64), ..Traits::default() };
        Self { traits, moves, play, stage: |_| 0, generated: Arc::default() }
    }

    fn solver(&self, method: Method) -> Solver<u64> {
        Solver::new(Arc::new(self.clone()), method, budget(2))
    }
}

impl Space<u64> for Formula {
    fn traits(&self) -> Traits {
        self.traits
    }

    fn expander(&self) -> Box<dyn Expander<u64>> {
        Box::new(self.clone())
    }

    fn mover(&self, _key: u64) -> Player {
        Player::First
    }

    fn describe(&self, key: u64) -> String {
        key.to_string()
    }
}

impl Expander<u64> for Formula {
    fn expand(&mut self, key: u64, limit: usize, out: &mut Children<u64>) -> Result<Expanded> {
        let count = (self.moves)(key)?;
        let given = count.min(limit as u64);
        self.generated.fetch_add(given, Relaxed);
        for (child, weight) in (0..given).map(|index| (self.play)(key, index)) {
            out.push(&self.traits, child, Edge { weight, again: false }, 0);
        }
        Ok(match count {
            0 => Expanded::End(-i64::from(self.traits.kind == Kind::Outcome)),
            _ if given == count => Expanded::All,
            _ => Expanded::Some,
        })
    }

    fn stage(&mut self, key: u64) -> Result<i64> {
        Ok((self.stage)(key))
    }
}

fn chain() -> Formula {
    Formula::new(Kind::Outcome, |key| Ok(key.min(1)), |key, _| (key - 1, 0))
}

fn said(solver: &Solver<u64>, words: &str) -> bool {
    solver.explain().iter().any(|sentence| sentence.contains(words))
}

#[test]
fn a_long_chain_overflows_no_stack() {
    const LENGTH: u32 = 1_000_001;
    let won = Worth { value: 1, distance: LENGTH };
    for method in METHODS {
        let worth = |goal| chain().solver(method).worth(LENGTH.into(), goal).unwrap();
        assert_eq!((worth(Goal::Outcome), worth(Goal::Distance)), (Worth::plain(1), won));
    }
    let all = chain().solver(Method::Auto).solve_all(&[LENGTH.into()], Goal::Distance).unwrap();
    assert_eq!((all.positions(), all.get(LENGTH.into())), (u64::from(LENGTH) + 1, Some(won)));
}

#[test]
fn a_long_cycle_is_noticed_when_it_is_met() {
    let ring = Formula::new(Kind::Outcome, |_| Ok(1), |key, _| ((key + 1) % 100_000, 0));
    let mut solver = ring.solver(Method::Auto);
    assert_eq!(solver.worth(0, Goal::Outcome).unwrap(), Worth::plain(0));
    assert!(solver.cyclic());
    let error = ring.solver(Method::Search).worth(0, Goal::Outcome).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[test]
fn a_cycle_behind_many_winning_moves_is_noticed() {
    let play = |_, index| (u64::from(index == 499), 0);
    let mut solver = Formula::new(Kind::Outcome, |key| Ok(500 * key), play).solver(Method::Auto);
    assert_eq!(solver.worth(1, Goal::Outcome).unwrap(), Worth::plain(1));
    assert!(solver.cyclic());
}

#[test]
fn countless_moves_are_searched_a_few_at_a_time() {
    const START: u64 = 1_000_000_000_000_000_000;
    // Only the move with index 5000 leads to a lost position.
    let play = |key, index| (u64::from(key == START && index != 5000), 0);
    let game = Formula::new(Kind::Outcome, Ok, play);
    assert_eq!(game.solver(Method::Auto).worth(START, Goal::Outcome).unwrap(), Worth::plain(1));
    assert!(game.generated.load(Relaxed) < 100_000);

    let limits = Limits { memory: Some(32 << 20), ..Limits::default() };
    let mut solver = Solver::new(Arc::new(game), Method::Auto, Budget::new(&limits));
    let error = solver.solve_all(&[START], Goal::Outcome).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Memory);
}

#[test]
fn a_sweep_prunes_and_shares_its_work() {
    const PILES: u64 = 15_000;
    // Fibonacci nim, with the pile in the high half and the most that may be taken in the low.
    let play = |key: u64, index: u64| {
        let pile = (key >> 32) - index - 1;
        (pile << 32 | pile.min(2 * index + 2), 0)
    };
    let game = Formula::new(Kind::Outcome, |key| Ok(key & 0xffff_ffff), play);
    let starts: Vec<_> = (1..=PILES).map(|pile| pile << 32 | (pile - 1)).collect();
    let mut solver = game.solver(Method::Auto);
    solver.expect(starts.clone());
    let lost = |key: &&u64| !solver.reaches(**key, Goal::Outcome, 1).unwrap();
    let lost: Vec<_> = starts.iter().filter(lost).map(|key| key >> 32).collect();
    assert_eq!((lost.len(), &lost[..2]), (20, &[1, 2][..]));
    assert!(lost.windows(3).all(|three| three[0] + three[1] == three[2]));
    assert!(game.generated.load(Relaxed) < PILES * PILES / 20);
}

#[test]
fn alpha_beta_hands_back_games_that_do_not_suit_it() {
    let heap = Formula::new(Kind::Outcome, Ok, |key, index| (key - index - 1, 0));
    // Take either end of a row of numbers, which runs from the key's high half to its low.
    let ends = Formula::new(
        Kind::Score,
        |key| Ok(if key >> 32 == key & 0xffff_ffff { 0 } else { 2 }),
        |key, index| {
            let (child, taken) =
                [(key + (1 << 32), key >> 32), (key - 1, key as u32 as u64 - 1)][index as usize];
            (child, (taken * taken % 61) as i64)
        },
    );
    let cases = [
        (chain(), Retreat::TooDeep, 1000),
        (heap, Retreat::TooWide, 1000),
        (ends, Retreat::Repetitive, 300),
    ];
    for (game, retreat, start) in cases {
        let goal = Goal::of(game.traits.kind);
        let wanted = game.solver(Method::Retrograde).worth(start, goal).unwrap();
        let tuning = Tuning { patience: 0, ..Tuning::default() };
        let mut solver = Solver::tuned(Arc::new(game), Method::Auto, budget(1), tuning);
        assert_eq!(solver.worth(start, goal).unwrap(), wanted);
        assert!(said(&solver, retreat.reason()), "{retreat:?}");
    }
}

#[test]
fn a_draw_in_an_endless_graph_is_found_if_each_side_can_keep_to_a_finite_part() {
    // 0 is lost. From an odd number one may move to it, or climb; from an even one climb, or pass.
    let play = |key: u64, index| ([key + 1, if key % 2 == 1 { 0 } else { key }][index as usize], 0);
    let ladder = Formula::new(Kind::Outcome, |key| Ok(2 * key.min(1)), play);
    let mut solver = ladder.solver(Method::Auto);
    assert_eq!(solver.worth(2, Goal::Distance).unwrap(), Worth::plain(0));
    assert_eq!(solver.worth(7, Goal::Distance).unwrap(), Worth { value: 1, distance: 1 });
}

#[test]
fn a_fault_far_out_counts_only_if_the_value_rests_on_it() {
    fn moves(key: u64) -> Result<u64> {
        if key > 1000 { Err(Error::new(ErrorKind::Rules, "overflow")) } else { Ok(2 * key.min(1)) }
    }
    // The probe must not see the whole game, or it would be listed.
    let tuning = Tuning { probe_children: 40, ..Tuning::default() };
    let worth = |play| {
        let game = Arc::new(Formula::new(Kind::Outcome, moves, play));
        Solver::tuned(game, Method::Auto, budget(1), tuning).worth(2, Goal::Outcome)
    };
    let ladder = |key, index| ([key + 1, if key % 2 == 1 { 0 } else { key }][index as usize], 0);
    assert_eq!(worth(ladder).unwrap(), Worth::plain(0));
    let doomed = |key: u64, index| (if index == 0 || key % 2 == 1 { key + 1 } else { 1 }, 0);
    assert_eq!(worth(doomed).unwrap_err().message(), "overflow");
}

#[test]
fn totals_are_exact_or_an_error() {
    let moves = |key: u64| Ok(key.min(1));
    let least =
        Formula::new(Kind::Score, moves, |key, _| (key - 1, if key == 1 { i64::MIN } else { 0 }));
    let dear = Formula::new(Kind::Cost, moves, |key, _| (key - 1, i64::MAX - 1));
    for (game, value) in [(least, i64::MIN), (dear, i64::MAX - 1)] {
        let goal = Goal::of(game.traits.kind);
        for method in METHODS {
            let all = |start| game.solver(method).solve_all(&[start], goal);
            assert_eq!(game.solver(method).worth(1, goal).unwrap().value, value);
            assert_eq!(all(1).unwrap().get(1).unwrap().value, value);
            assert!(game.solver(method).reaches(1, goal, value).unwrap());
            assert!(!game.solver(method).reaches(1, goal, value + 1).unwrap());
            for error in [game.solver(method).worth(2, goal).err(), all(2).err()] {
                assert!(error.unwrap().message().contains("64 bits"));
            }
        }
    }
}

#[test]
fn the_fault_reported_does_not_depend_on_threads() {
    let moves = |key: u64| match key {
        20_000.. if key % 1000 == 7 => Err(Error::new(ErrorKind::Rules, key.to_string())),
        _ => Ok(if key < 1 << 16 { 2 } else { 0 }),
    };
    let tree = Formula::new(Kind::Outcome, moves, |key, index| (2 * key + index, 0));
    let tuning = Tuning { parallel_from: 0, part_moves: 256, block_bits: 6, ..Tuning::default() };
    for (method, threads) in METHODS.into_iter().flat_map(|method| [(method, 1), (method, 4)]) {
        let mut solver = Solver::tuned(Arc::new(tree.clone()), method, budget(threads), tuning);
        assert_eq!(solver.solve_all(&[1], Goal::Outcome).err().unwrap().message(), "20007");
    }
}

#[test]
fn the_look_for_cycles_passes_on_a_position_out_of_range_but_not_faults() {
    // From 3, the first move wins after two more, and the second leads to the trouble at 9.
    let play = |key, index| (if index == 0 { key - 1 } else { 9 }, 0);
    fn moves(key: u64, trouble: Error) -> Result<u64> {
        [0, 1, 1, 2].get(key as usize).copied().ok_or(trouble)
    }
    let fault = |key| moves(key, Error::new(ErrorKind::Rules, "fault"));
    let misfit = |key| moves(key, Error::new(ErrorKind::Input, "out of range"));
    let worth = |moves| {
        Formula::new(Kind::Outcome, moves, play).solver(Method::Auto).worth(3, Goal::Outcome)
    };
    assert_eq!(worth(fault).unwrap(), Worth::plain(1));
    assert_eq!(worth(misfit).unwrap_err().kind(), ErrorKind::Input);
}

#[test]
fn a_stage_that_falls_is_an_error() {
    let mut game = chain();
    (game.traits.has_stage, game.stage) = (true, |key| (key as i64 - 3).abs().min(2));
    let error = game.solver(Method::Auto).solve_all(&[9], Goal::Outcome).err().unwrap();
    assert_eq!(error.to_string(), "a move lowers the stage from 2 to 1\nit leads to 4");
}

#[test]
fn every_method_heeds_the_clock() {
    let endless = Formula::new(Kind::Outcome, |_| Ok(2), |key, index| (key + 1 + index, 0));
    let limits = Limits { timeout: Some(Duration::ZERO), ..Limits::default() };
    for method in METHODS {
        let solver = || Solver::new(Arc::new(endless.clone()), method, Budget::new(&limits));
        let errors =
            [solver().worth(0, Goal::Outcome).err(), solver().solve_all(&[0], Goal::Outcome).err()];
        assert_eq!(errors.map(|error| error.unwrap().kind()), [ErrorKind::Timeout; 2]);
    }
}
