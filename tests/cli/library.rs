//! The Rust library, as another crate sees it.

use mexer::petgraph::graph::DiGraph;
use mexer::{
    Detail, ErrorKind, Extent, Game, Kind, Moves, Options, Outcome, Result, Rules, Solver, Source,
    Value,
};

use crate::support::Folder;

/// Nim in which a move takes at most this many stones.
struct Capped(u8);

impl Game for Capped {
    type Position = Vec<u8>;

    fn expand(&self, piles: &Vec<u8>, moves: &mut Moves<Vec<u8>>) -> Result<()> {
        for (index, &pile) in piles.iter().enumerate() {
            for taken in 1..=pile.min(self.0) {
                let mut child = piles.clone();
                child[index] -= taken;
                moves.push(child)?;
            }
        }
        Ok(())
    }

    fn label(&self) -> String {
        format!("capped at {}", self.0)
    }

    fn canonical(&self, mut piles: Vec<u8>) -> Vec<u8> {
        piles.retain(|&pile| pile > 0);
        piles.sort_unstable();
        piles
    }
}

#[test]
fn a_rust_game_has_tables() -> Result<()> {
    let (folder, start) = (Folder::new(), vec![1, 1, 1, 1, 2, 2, 3, 5, 9]);
    let path = folder.path().join("t.table");
    let saved = Solver::new(Capped(3)).save(&start, Detail::GRUNDY, &path)?;
    let mut solver = Solver::new(Capped(3));
    solver.open(&path)?;
    assert_eq!(solver.verify()?, saved);
    assert_eq!(solver.grundy(&vec![9, 0, 2])?, (9 % 4) ^ 2);
    assert_eq!(solver.solve(&start)?.source, Source::Table);
    assert_eq!(solver.solve(&vec![10])?.source, Source::Engine);
    assert_eq!(Solver::new(Capped(2)).open(&path).unwrap_err().kind(), ErrorKind::File);
    let mut options = Options::default();
    options.misere = true;
    let error = Solver::with_options(Capped(3), &options).open(&path).unwrap_err();
    assert!(error.message().contains("misère"), "{error}");
    folder.expect_failure("solve t.table", 2, &["written in Rust"]);

    solver.open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tables/format-1/rust.table"))?;
    assert_eq!((solver.verify()?, solver.solve(&start)?.source), (saved, Source::Table));
    Ok(())
}

/// A game for two at a cost, which ends at once in one way or another.
struct Careless(fn(&mut Moves<()>));

impl Game for Careless {
    type Position = ();

    fn expand(&self, (): &(), moves: &mut Moves<()>) -> Result<()> {
        self.0(moves);
        Ok(())
    }

    fn kind(&self) -> Kind {
        Kind::Cost
    }
}

#[test]
fn mistakes_in_a_rust_game_are_errors() {
    let message = |end| Solver::new(Careless(end)).value(&()).unwrap_err().to_string();
    assert!(message(|moves| moves.end(Outcome::Win)).contains("ends with an outcome"));
    assert!(message(|moves| moves.end_with(1)).contains("`Game::player`"));
}

#[test]
fn solvers_move_between_threads_and_each_call_has_its_own_time() -> Result<()> {
    fn sendable(_: &(impl Send + std::fmt::Debug)) {}
    let mut options = Options::default();
    options.limits.timeout = Some(std::time::Duration::from_secs(2));
    let (mut solver, mut game) =
        (Solver::with_options(Capped(3), &options), Rules::open("kayles", &[], &options)?);
    std::thread::sleep(std::time::Duration::from_millis(2100));
    assert_eq!(solver.grundy(&vec![30, 41])?, 2 ^ 1);
    let start = game.position(&["pins=5"])?;
    let sum = game.play(&start, "bowl(1, 1)")?;
    let pins: Vec<_> = sum.components().iter().map(|part| part.field("pins")).collect();
    assert_eq!((sum.field("pins"), pins), (None, vec![Some(vec![1]), Some(vec![3])]));
    sendable(&(solver, game, sum));
    Ok(())
}

#[test]
fn a_rust_game_can_be_misere() -> Result<()> {
    let mut options = Options::default();
    options.misere = true;
    let mut solver = Solver::with_options(Capped(9), &options);
    assert_eq!(solver.value(&vec![1, 1, 1])?, Value::Outcome(Outcome::Loss));
    assert_eq!(solver.value(&vec![1, 1])?, Value::Outcome(Outcome::Win));
    Ok(())
}

#[test]
fn no_cut_or_flipped_table_gives_an_answer() -> Result<()> {
    let (folder, options) = (Folder::new(), Options::default());
    let path = folder.path().join("t.table");
    let mut game =
        Rules::parse("g", "state n = 99\nmove t(k in [1, 4]) if k <= n:\n n -= k", &[], &options)?;
    let start = game.position(&[])?;
    game.save(&start, Detail::DISTANCE, &path)?;
    let whole = std::fs::read(&path).unwrap();
    let ask = |bytes: &[u8]| {
        folder.write("t.table", bytes);
        let mut table = Rules::open(&path, &[], &options)?;
        let start = table.position(&[])?;
        table.distance(&start)
    };
    assert_eq!(ask(&whole)?, game.distance(&start)?);
    let cuts = (0..whole.len()).map(|len| whole[..len].to_vec());
    let flips = (0..8 * whole.len()).map(|bit| {
        let mut flipped = whole.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    });
    for damaged in cuts.chain(flips).chain([[&whole[..], b"\n"].concat()]) {
        let error = ask(&damaged).unwrap_err();
        assert!(error.kind() == ErrorKind::File && error.message().contains("t.table"), "{error}");
    }
    Ok(())
}

#[test]
fn a_graph_file_and_a_petgraph_graph_agree() -> Result<()> {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(4));
    for _ in 0..20 {
        let edges: Vec<_> = (0..30).map(|_| (random.u32(..20), random.u32(..20))).collect();
        folder
            .write("g.csv", edges.iter().map(|(a, b)| format!("n{a},n{b}\n")).collect::<String>());
        let mut file = Rules::open(folder.path().join("g.csv"), &[], &Options::default())?;
        let mut graph = Solver::new(DiGraph::<(), ()>::from_edges(&edges));
        for (node, _) in edges {
            let position = file.position(&[&format!("node=n{node}")])?;
            assert_eq!(file.distance(&position)?, graph.distance(&node.into())?);
            let best =
                graph.solve(&node.into())?.best_move.map(|to| format!("to(n{})", to.index()));
            assert_eq!(file.solve(&position)?.best_move.is_some(), best.is_some());
        }
    }
    Ok(())
}

#[test]
fn a_solved_graph_is_the_same_game() -> Result<()> {
    let mut game = Rules::open("wythoff", &[], &Options::default())?;
    let start = game.position(&["a=4", "b=6"])?;
    let graph = game.graph(&start, Detail::GRUNDY, Extent::default())?;
    assert_eq!((graph.node_count(), start.field("b")), (35, Some(vec![6])));
    let mut again = Solver::new(graph.clone());
    for node in graph.node_indices() {
        assert_eq!(graph[node].grundy, Some(again.grundy(&node)?));
    }
    let mut small = Extent::default();
    small.positions = 34;
    assert_eq!(game.graph(&start, Detail::NONE, small).unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn rules_check_their_theories() -> Result<()> {
    let text = "state n = 9\nmove t(k in 1..min(n, 2)):\n n -= k\ntheory odd:\n check n in 0..9\n claim win = n % 2";
    let reports = Rules::parse("g", text, &[], &Options::default())?.check()?;
    let found = reports[0].counterexample.as_ref().map(|it| it.position.to_string());
    assert_eq!((reports[0].theory.as_str(), found.as_deref()), ("odd", Some("n=2")));
    assert!(Rules::parse("g", "state n = 1", &[], &Options::default())?.check().is_err());
    Ok(())
}
