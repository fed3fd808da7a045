//! What the targets in `fuzz/` run. Each takes any bytes, and panics on a fault in mexer.

#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::Duration;

use crate::compile::differential::{Coverage, Generator, compare};
use crate::game::{Budget, Error, Limits, Result, SourceFile};
use crate::lang::Extras;
use crate::load::{Settings, load_source};
use crate::table::forge::mend_checksums;
use crate::{Method, Options, Rules};

/// A game with a setting of every type, for [`settings`].
const EVERY_SETTING: &str = "\
param k = 2
param f(q) = 2 * q
param row = [1, 2]
state n: 0..1000 = 3
state piles: sorted = [1, 2]
state grid = [[1], [2]]
move take(t in 1..min(n, f(k), 5)) if player or row: n -= t
";

/// Caps tight enough that an input which runs long has escaped them.
fn options(milliseconds: u64) -> Options {
    let timeout = Some(Duration::from_millis(milliseconds));
    let limits = Limits { memory: Some(200 << 20), timeout, threads: Some(1), ..Limits::default() };
    Options { limits, ..Options::default() }
}

/// Errors are fine, so long as they can be shown.
fn attempt<T>(work: impl FnOnce() -> Result<T>) -> Option<T> {
    work().map_err(|error: Error| assert!(error.report(false).starts_with("error"))).ok()
}

fn with_file(name: &str, contents: &[u8], work: impl FnOnce(&Path) -> Result<()>) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join(name);
    std::fs::write(&path, contents).expect("a temporary file");
    attempt(|| work(&path));
}

fn solve_start(game: &mut Rules) -> Result<()> {
    let start = game.position(&[])?;
    if let Some(best) = game.solve(&start)?.best_move {
        game.play(&start, &best)?;
    }
    Ok(())
}

/// A rule file, through the parser and the checker, and then solved and checked for a moment.
pub fn rules(bytes: &[u8]) {
    attempt(|| {
        let mut game = Rules::parse("fuzz", &String::from_utf8_lossy(bytes), &[], &options(10))?;
        solve_start(&mut game).and(game.check())
    });
}

/// `NAME=VALUE` arguments, one to a line. The last line is also tried as moves, and as an `@FILE`.
pub fn settings(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    // An input does not get to name files.
    let arguments: Vec<_> = text.replace('@', "").lines().map(String::from).collect();
    let sweep = |arguments: &[String]| {
        let extras = Extras { functions: Settings::functions(arguments), ..Extras::default() };
        let source = SourceFile { name: "fuzz".into(), text: EVERY_SETTING.into() };
        let (program, budget) = (load_source(source, &extras)?, Budget::new(&options(10).limits));
        Settings::parse(&program, arguments, &budget)?
            .for_each(&program, &budget, &mut |_, _| Ok(()))
    };
    attempt(|| sweep(&arguments));
    attempt(|| {
        let mut game = Rules::parse("fuzz", EVERY_SETTING, &[], &options(10))?;
        let start = game.position(&[])?;
        game.play(&start, text.lines().last().unwrap_or_default())
    });
    with_file("list", bytes, |path| {
        sweep(&["n", "piles", "grid"].map(|name| format!("{name}=@{}", path.display())))
    });
}

/// A saved table, whose checksums are made to hold.
pub fn table(bytes: &[u8]) {
    let mut bytes = bytes.to_vec();
    mend_checksums(&mut bytes);
    with_file("fuzz.table", &bytes, |path| {
        let mut game = Rules::open(path, &[], &options(30))?;
        let verified = game.verify();
        solve_start(&mut game).and(verified.map(drop))
    });
}

/// A graph file, as DOT, as an edge list and as a contest's edge list.
pub fn graph(bytes: &[u8]) {
    for name in ["fuzz.dot", "fuzz.csv"] {
        with_file(name, bytes, |path| solve_start(&mut Rules::open(path, &[], &options(10))?));
    }
    with_file("fuzz.txt", bytes, |path| {
        let mut options = options(10);
        options.file.counted = true;
        Rules::open(path, &[], &options).map(drop)
    });
}

/// A rule file, whose native code must equal the interpreter, and whose methods must agree.
pub fn native(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let source = SourceFile { name: "fuzz".into(), text: text.clone().into() };
    let Ok(program) = load_source(source, &Extras::default()) else { return };
    // A false symmetry is looked for only on a sample, and changes answers.
    let no_symmetry = true;
    attempt(|| compare(program, 8, &Budget::new(&options(300).limits), &mut Coverage::default()));
    let value = |method| {
        let options = Options { method, no_symmetry, engine_only: true, ..options(20) };
        let mut game = Rules::parse("fuzz", &text, &[], &options).ok()?;
        let start = game.position(&[]).ok()?;
        game.value(&start).ok()
    };
    if let Some(plain) = value(Method::Retrograde) {
        for other in [Method::Auto, Method::Search].into_iter().filter_map(value) {
            assert_eq!(other, plain);
        }
    }
}

/// A rule file that uses the whole language and type-checks, for the fuzzer to start from.
pub fn random_rules(seed: u64) -> String {
    Generator::rules(seed)
}
