//! Every method equals the reference on random games.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;

use super::random::{Game, Keyed, SHAPES, Shape};
use super::{METHODS, budget, reference};
use crate::game::{Error, ErrorKind, Goal, Key, Kind, Worth};
use crate::schedule::Method;
use crate::solve::alpha_beta::Retreat;
use crate::solve::note::Note;
use crate::solve::tuning::Tuning;
use crate::solve::{Solution, Solver};

const BY_NAME: [Method; 5] =
    [Method::Memo, Method::AlphaBeta, Method::Stages, Method::Indexed, Method::Frontier];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn random_tuning(rng: &mut Rng) -> Tuning {
    if rng.u8(..8) == 0 {
        return Tuning::default();
    }
    Tuning {
        parallel_from: pick(rng, &[0, 8, 1000]),
        dense_from: pick(rng, &[0, 20, 1000]),
        first_limit: rng.usize(1..4),
        probe_children: pick(rng, &[0, 0, 30, 10_000]),
        block_bits: rng.u32(0..5),
        edge_bytes: pick(rng, &[0, 200, u64::MAX]),
        long_probe_children: 1 << 12,
        parent_bytes: pick(rng, &[0, u64::MAX, u64::MAX]),
        keep_from: pick(rng, &[0, 10, 1000]),
        part_moves: pick(rng, &[1, 5, 1000]),
        pile_bytes: pick(rng, &[1, 100, 1 << 20]),
        index_bytes: pick(rng, &[1, 200, u64::MAX]),
        patience: pick(rng, &[0, 0, 5, 1000]),
        first_turn: pick(rng, &[1, 20, 1 << 16]),
        solo_nodes: pick(rng, &[0, 10, 1 << 15]),
        indexed_from_bits: pick(rng, &[0, 0, 33]),
        sweep_from: pick(rng, &[2, 64]),
        first_table_bytes: pick(rng, &[64, 1 << 12]),
        most_table_bytes: pick(rng, &[64, 1 << 10, 1 << 20]),
        check_every: pick(rng, &[4, 16]),
    }
}

fn goals(kind: Kind) -> &'static [Goal] {
    match kind {
        Kind::Outcome => &[Goal::Outcome, Goal::Outcome, Goal::Distance, Goal::Grundy],
        Kind::Score => &[Goal::Score],
        Kind::Cost => &[Goal::Cost],
    }
}

/// Asks one solver a random series of questions, and returns how it says it answered them.
fn interrogate<K: Key>(
    rng: &mut Rng,
    game: &Game,
    key_bits: Option<u32>,
    method: Method,
) -> Vec<String> {
    let space = Keyed::<K>::new(rng, game, key_bits);
    let keys = space.keys.clone();
    // Starting threads for every tiny step is slow on a busy machine, so few small games do.
    let threads = if keys.len() > 1000 || rng.u8(..6) == 0 { rng.usize(2..4) } else { 1 };
    let (space, budget, tuning) = (Arc::new(space), budget(threads), random_tuning(rng));
    let fresh = || Solver::tuned(space.clone(), method, budget.clone(), tuning);
    let goals = goals(game.traits.kind);
    let truths: Vec<_> = goals.iter().map(|&goal| (goal, reference::solve(game, goal))).collect();
    let everywhere: Vec<_> = (0..keys.len()).collect();
    let mut solver = fresh();
    let mut expected = Vec::new();
    for _ in 0..12 {
        let (goal, truth) = &truths[rng.usize(..truths.len())];
        let among = pick(rng, &[keys.len(), keys.len().div_ceil(10)]);
        let starts: Vec<_> = (0..pick(rng, &[1, 1, 5])).map(|_| rng.usize(..among)).collect();
        let start_keys: Vec<_> = starts.iter().map(|&start| keys[start]).collect();
        let (key, wanted) = (start_keys[0], truth[starts[0]]);
        // A pruned search may settle a score without meeting the cycle that leaves it undefined.
        let unchecked = wanted.is_none() && *goal == Goal::Score;
        let answered = match rng.u8(..8) {
            0 => {
                solver.expect(start_keys);
                expected = starts;
                continue;
            }
            1 | 2 => solver.solve_all(&start_keys, *goal).map(|solution| {
                assert_eq!(solution.goal(), *goal);
                check_solution(&*solution, game, &keys, &starts, truth);
            }),
            3 | 4 => {
                let near =
                    wanted.map_or(0, |worth| goal.rank(worth)).saturating_add(rng.i64(-1..=1));
                let bound = pick(rng, &[near, near, near, 0, i64::MIN, i64::MAX]);
                solver.reaches(key, *goal, bound).map(|reached| {
                    assert!(wanted.is_none_or(|worth| reached == (goal.rank(worth) >= bound)));
                })
            }
            _ => solver.worth(key, *goal).map(|worth| {
                let worth = comparable(*goal, worth);
                assert!(unchecked || Some(worth) == wanted, "{goal:?} {worth:?} {wanted:?}");
            }),
        };
        assert!(!solver.cyclic() || reference::cyclic(game, &everywhere));
        if let Err(error) = answered {
            // A method may have taken on the starts that were expected, too.
            let starts = [starts, std::mem::take(&mut expected)].concat();
            let defined = starts.iter().all(|&start| truth[start].is_some());
            check_refusal(&error, game, &starts, *goal, method, defined);
            solver = fresh();
        }
    }
    solver.explain()
}

/// A score on a cycle has a distance, which only keeps best play from going round.
fn comparable(goal: Goal, worth: Worth) -> Worth {
    if goal == Goal::Score { Worth::plain(worth.value) } else { worth }
}

fn check_refusal(
    error: &Error,
    game: &Game,
    starts: &[usize],
    goal: Goal,
    method: Method,
    defined: bool,
) {
    if !method.is_general() && error.message().contains("cannot serve, since") {
        return;
    }
    let (kind, word) = match goal {
        Goal::Grundy => (ErrorKind::Unsupported, "Grundy"),
        Goal::Score if error.kind() == ErrorKind::Rules => (ErrorKind::Rules, "gain points"),
        _ => (ErrorKind::Unsupported, "--method retrograde"),
    };
    let text = error.to_string();
    assert!(error.kind() == kind && text.contains(word), "{text}");
    match goal {
        _ if goal == Goal::Grundy || kind == ErrorKind::Rules => assert!(!defined, "{text}"),
        _ => {
            let searches = matches!(method, Method::Search | Method::Memo);
            assert!(searches && reference::cyclic(game, starts), "{text}");
        }
    }
    if let Some(cycle) = text.lines().find_map(|line| line.strip_prefix("the cycle: ")) {
        let shown: Vec<Option<usize>> = cycle.split(" -> ").map(|at| at.parse().ok()).collect();
        assert_eq!(shown.first(), shown.last());
        for pair in shown.windows(2) {
            if let [Some(from), Some(to)] = *pair {
                assert!(game.nodes[from].moves.iter().any(|&(child, _)| child == to), "{text}");
            }
        }
    }
}

fn check_solution<K: Key>(
    solution: &dyn Solution<K>,
    game: &Game,
    keys: &[K],
    starts: &[usize],
    truth: &[Option<Worth>],
) {
    let reachable = reference::reachable(game, starts);
    for (at, &key) in keys.iter().enumerate() {
        let worth = solution.get(key).map(|worth| comparable(solution.goal(), worth));
        assert_eq!(worth, truth[at].filter(|_| reachable.contains(&at)));
    }
    let ends = reachable.iter().filter(|&&at| game.nodes[at].moves.is_empty()).count();
    assert_eq!((solution.positions(), solution.ends()), (reachable.len() as u64, ends as u64));
    assert_eq!(solution.cyclic(), reference::cyclic(game, starts));

    let mut wanted: Vec<_> =
        reachable.iter().map(|&at| (keys[at], solution.get(keys[at]).unwrap())).collect();
    let runs: Vec<Vec<_>> = solution
        .runs(&crate::game::Budget::default())
        .unwrap()
        .into_iter()
        .map(Iterator::collect)
        .collect();
    assert!(runs.iter().all(|run| run.is_sorted_by_key(|&(key, _)| key)));
    let mut listed = runs.concat();
    listed.sort_by_key(|&(key, _)| key);
    wanted.sort_by_key(|&(key, _)| key);
    assert_eq!(listed, wanted);

    wanted.sort_by_key(|&(_, worth)| (worth.value, worth.distance));
    let alike = wanted.chunk_by(|a, b| a.1 == b.1).map(|alike| (alike[0].1, alike.len() as u64));
    assert_eq!(solution.census(), alike.collect::<Vec<_>>());
}

/// Checks that each of `paths` was taken, too: a method and a colon, or words of an explanation.
fn agree(seeds: u64, paths: &[&str], make: impl Fn(&mut Rng) -> Game) {
    let mut taken = BTreeSet::new();
    for seed in 0..seeds {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let game = make(rng);
        let snug = (2 * game.nodes.len()).ilog2() + 1;
        for method in METHODS.into_iter().chain([pick(rng, &BY_NAME)]) {
            taken.extend(
                match pick(rng, &[None, Some(snug), Some(33), Some(64), Some(70), Some(128)]) {
                    bits @ Some(65..) => interrogate::<u128>(rng, &game, bits, method),
                    bits => interrogate::<u64>(rng, &game, bits, method),
                },
            );
        }
    }
    for path in paths {
        let has_answered = |line: &String| line.starts_with(path) && line.contains("answered");
        let is_taken =
            |line: &String| has_answered(line) || line.contains(path) && !path.ends_with(':');
        assert!(taken.iter().any(is_taken), "no game led to {path:?}");
    }
}

fn small(kind: Kind) -> impl Fn(&mut Rng) -> Game {
    move |rng| {
        let shape = pick(rng, &SHAPES);
        Game::random(rng, shape, kind)
    }
}

#[test]
fn outcomes_distances_and_grundy_values_equal_the_reference() {
    let paths = [
        "alpha-beta:",
        "retrograde:",
        Note::ByDepth.sentence(),
        Note::ByHint.sentence(),
        Note::ShortOfMemory.sentence(),
        "frontier:",
        "indexed:",
    ];
    agree(1500, &paths, small(Kind::Outcome));
}

#[test]
fn scores_equal_the_reference() {
    let paths = ["alpha-beta:", Retreat::LargeScores.reason(), Note::ByDepth.sentence()];
    agree(500, &paths, small(Kind::Score));
}

#[test]
fn costs_equal_the_reference() {
    agree(
        500,
        &["memo:", "retrograde:", Note::ByDepth.sentence(), Note::ByHint.sentence()],
        small(Kind::Cost),
    );
}

/// These last long enough for threads to get in each other's way.
#[test]
fn larger_games_equal_the_reference() {
    agree(20, &["alpha-beta:", Note::ByDepth.sentence(), Note::ByHint.sentence()], |rng| {
        let shape = pick(rng, &[Shape::Graded, Shape::Graded, Shape::Staged, Shape::Cyclic]);
        let kind = pick(rng, &[Kind::Outcome, Kind::Outcome, Kind::Score]);
        Game::sized(rng, shape, kind, (10, 400), usize::from(shape == Shape::Graded) * 3..=6)
    });
}

#[test]
fn small_games_are_known_to_cycle_under_every_method() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let shape = pick(rng, &SHAPES);
        let game = Game::random(rng, shape, Kind::Outcome);
        let space = Arc::new(Keyed::<u64>::new(rng, &game, None));
        for method in METHODS {
            let mut solver = Solver::new(space.clone(), method, budget(1));
            let refused = solver.worth(space.keys[0], Goal::Outcome).is_err();
            assert_eq!(refused || solver.cyclic(), reference::cyclic(&game, &[0]), "seed {seed}");
        }
    }
}

/// If B is an option of A and every option of B is an option of A, then A is a win, or with cycles
/// at least not a loss.
#[test]
fn a_position_that_can_steal_a_strategy_is_not_lost() {
    let mut draws = 0;
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let shape = pick(rng, &[Shape::Acyclic, Shape::Cyclic]);
        let mut game = Game::random(rng, shape, Kind::Outcome);
        if game.traits.puzzle || game.traits.has_again {
            continue;
        }
        game.traits.endless_winner = None;
        game.nodes.iter_mut().for_each(|node| node.end = -1);
        let thief = rng.usize(..game.nodes.len());
        let Some(&(victim, _)) = game.nodes[thief].moves.first() else { continue };
        let stolen = game.nodes[victim].moves.clone();
        game.nodes[thief].moves.extend(stolen);

        let space = Arc::new(Keyed::<u64>::new(rng, &game, Some(40)));
        let method = pick(rng, &[Method::Auto, Method::Retrograde]);
        let mut solver = Solver::tuned(space.clone(), method, budget(2), random_tuning(rng));
        let value = solver.worth(space.keys[thief], Goal::Outcome).unwrap().value;
        assert!(value >= i64::from(shape == Shape::Acyclic), "seed {seed}");
        draws += u32::from(value == 0);
    }
    assert!(draws > 0, "the weaker form was never needed");
}
