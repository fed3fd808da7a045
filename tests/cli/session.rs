//! `Session`, as another crate sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use mexer::questions::{Drawing, Solve, Tabulate};
use mexer::{Detail, ErrorKind, Options, Outcome, Result, Session, Value};
use serde_json::json;

use crate::support::Folder;

fn open(game: &str, settings: &[&str]) -> Session {
    Session::open(game, settings, &Options::default()).unwrap()
}

#[test]
fn a_result_serializes_as_its_command_prints() -> Result<()> {
    let folder = Folder::new();
    let mut nim = open("nim", &["piles=1,2,4"]);
    let start = nim.start()?;
    assert_eq!(json!(nim.solve(&start, &Solve::default())?), folder.json("solve nim piles=1,2,4"));
    assert_eq!(
        json!(nim.graph(&start, &Drawing::default())?),
        folder.json("graph nim piles=1,2,4")
    );
    assert_eq!(json!(nim.check(|_| Ok(()))?), folder.json("check nim piles=1,2,4"));
    let count = open("takeaway", &["pile=1..50"]).count(&Tabulate::default())?;
    assert_eq!(json!(count), folder.json("tabulate takeaway pile=1..50 --count"));
    let periods = open("octal:0.77", &[]).period(None, |_| Ok(()))?;
    assert_eq!(json!(periods.rows[0]), folder.json("period octal:0.77"));
    Ok(())
}

#[test]
fn a_position_keeps_its_params_when_the_settings_change() -> Result<()> {
    let mut session = open("takeaway", &["k=3", "pile=15"]);
    let start = session.start()?;
    // More games than a session keeps.
    session.set(&["k=1..600", "pile=4"])?;
    assert_eq!(session.count(&Tabulate::default())?.count, 600);
    assert_eq!(session.set(&["piel=3"]).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(session.about().sweeps, ["k"]);
    let solution = session.solve(&start, &Solve::default())?;
    assert_eq!(solution.valuation.value, Value::Outcome(Outcome::Loss));
    let foreign = open("takeaway", &[]).solve(&start, &Solve::default());
    assert_eq!(foreign.unwrap_err().kind(), ErrorKind::Input);
    Ok(())
}

#[test]
fn a_session_goes_on_after_a_solve_on_disk() -> Result<()> {
    let (folder, mut solve) = (Folder::new(), Solve::default());
    let mut session = open("tictactoe", &[]);
    let start = session.start()?;
    (solve.all, solve.scratch) = (true, Some(folder.path().join("stages")));
    assert_eq!(session.solve(&start, &solve)?.census.unwrap().positions, 765);
    solve.scratch = None;
    let again = session.solve(&start, &solve)?;
    assert_eq!((again.census.unwrap().positions, again.resumed), (765, None));
    Ok(())
}

/// None of these would end within the hour. Each is cancelled at its first report of progress.
#[test]
fn every_long_call_reports_progress_and_can_be_cancelled() {
    type Call = fn(&mut Session) -> Result<()>;
    fn solve(session: &mut Session, all: bool) -> Result<()> {
        let (start, mut solve) = (session.start()?, Solve::default());
        solve.all = all;
        session.solve(&start, &solve).map(drop)
    }
    let board = &["width=8", "height=7"][..];
    let calls: [(&str, &[&str], Call); 8] = [
        ("connect4", board, |it| solve(it, false)),
        ("connect4", board, |it| solve(it, true)),
        ("connect4", board, |it| it.start().and_then(|start| it.advise(&start)).map(drop)),
        ("connect4", &["width=8..9", "height=7"], |it| it.map(Detail::NONE).map(drop)),
        ("connect4", &["width=8..9", "height=7"], |it| it.guess(false).map(drop)),
        ("takeaway", &["pile=1..10**15"], |it| it.total(&Tabulate::default(), "pile").map(drop)),
        ("takeaway", &["k=1..10**9"], |it| it.check(|_| Ok(())).map(drop)),
        ("octal:0.007", &[], |it| it.period(Some(1 << 26), |_| Ok(())).map(drop)),
    ];
    for (index, (game, settings, call)) in calls.into_iter().enumerate() {
        let (options, is_armed) = (Options::default(), Arc::new(AtomicBool::new(false)));
        let (cancel, armed) = (options.limits.cancel.clone(), is_armed.clone());
        let options = options.on_progress(move |_| {
            if armed.swap(false, Relaxed) {
                cancel.cancel();
            }
        });
        let mut session = Session::open(game, settings, &options).unwrap();
        is_armed.store(true, Relaxed);
        assert_eq!(
            call(&mut session).map_err(|it| it.kind()),
            Err(ErrorKind::Cancelled),
            "{index}"
        );
        let small: &[_] = if game == "connect4" { &["width=3", "height=3"] } else { &[] };
        session.set(small).unwrap();
        solve(&mut session, false).unwrap();
    }
}
