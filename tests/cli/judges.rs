//! Judges that ask much: what one call keeps for the next must never change an answer.

use std::io::{BufRead, Read};

use fastrand::Rng;
use mexer::{Cancel, ErrorKind, Options, Session};

use crate::support::Folder;

#[test]
fn games_that_share_a_graph_have_the_outcomes_of_retrograde_analysis() {
    let mut random = Rng::with_seed(3);
    let edges: String = (0..30_000)
        .map(|_| format!("{} {}\n", random.u32(..10_000), random.u32(..10_000)))
        .collect();
    let questions: String =
        (0..40).map(|_| format!("{} {}\n", random.u32(..10_000), random.u32(1..40))).collect();
    // The goal decides an end, or else a move.
    for (rule, is_shared) in [("", true), (" if w % 97 != goal", false)] {
        let folder = Folder::with_rules(&format!(
            "param adj = [[0]]\nparam goal = 1\nstate v = 0\n\
             win if v % 500 == goal\ndraw if v % 700 == goal\nlose if v % 900 == goal\n\
             move go(w in adj[v]){rule}: v = w\n\
             judge:\n    g = [[] for _ in range(10000)]\n    for _ in range(30000): g[read()].append(read())\n    \
             for _ in range(40): print(solve(adj=g, v=read(), goal=read()).outcome)\n    \
             print(solve(adj=g, v=5, goal=41).outcome)\n"
        ));
        let input = edges.clone() + &questions;
        let [fast, plain] = ["--explain", "--method retrograde"]
            .map(|flag| folder.run_with_input(&format!("judge my.game {flag}"), &input));
        assert!(fast.code == Some(0) && fast.stdout == plain.stdout, "{fast:?} {plain:?}");
        assert_eq!(fast.stderr.contains("was used again"), is_shared, "{}", fast.stderr);
    }
}

#[test]
fn a_list_that_changes_between_calls_is_read_anew() {
    let folder = Folder::with_rules(
        "param adj = [[0]]\nstate v = 0\nmove go(w in adj[v]): v = w\n\
         judge:\n    for _ in range(400000): pass\n    g = [[] for _ in range(40)]\n    \
         for n in range(39):\n        before = solve(adj=g)\n        g[n].append(n + 1)\n        \
         print(before.win, solve(adj=g).win, sep='', end='')\n",
    );
    assert_eq!(folder.run_with_input("judge my.game", "").stdout, "0110".repeat(19) + "01");
}

#[test]
fn a_sum_that_changes_a_little_has_the_values_of_a_fresh_one() {
    let folder = Folder::with_rules(
        "impartial\nstate n = 0\nmove take(t in [1, 3, 4]) if t <= n: n -= t\n\
         judge:\n    a = [7 * i % 31 for i in range(20)]\n    for k in range(300):\n        \
         if k % 7 == 3: a.pop(k % len(a))\n        elif k % 7 == 5: a.insert(k % len(a), k)\n        \
         else: a[k * k % len(a)] = k % 23\n        \
         assert solve_sum(n=a).grundy == xor([0, 1, 0, 1, 2, 3, 2][n % 7] for n in a)\n    print('done')\n",
    );
    assert_eq!(folder.run_with_input("judge my.game", "").stdout, "done\n");
}

/// Gives a number at a time, and cancels the judge that reads it at one of them.
struct Canceller {
    cancel: Cancel,
    at: usize,
    given: usize,
    line: &'static [u8],
}

impl Read for Canceller {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        self.fill_buf()?;
        self.line.read(out)
    }
}

impl BufRead for Canceller {
    fn fill_buf(&mut self) -> std::io::Result<&[u8]> {
        if self.line.is_empty() {
            (self.line, self.given) = (b"7\n", self.given + 1);
            if self.given == self.at {
                self.cancel.cancel();
            }
        }
        Ok(self.line)
    }

    fn consume(&mut self, count: usize) {
        self.line = &self.line[count..];
    }
}

#[test]
fn a_judge_stops_at_the_first_call_after_it_is_cancelled() {
    let text =
        "state n = 0\nmove take if n: n -= 1\njudge:\n    while True: _ = solve(n=read()).win\n";
    // The later one falls in native code.
    for at in [10, 200_000] {
        let mut options = Options::default();
        let cancel = Cancel::default();
        options.limits.cancel = cancel.clone();
        let mut session = Session::parse("my", text, &[], &options).unwrap();
        let mut input = Canceller { cancel, at, given: 0, line: b"" };
        assert_eq!(session.judge(&mut input, None).unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(input.given <= at + 1, "{}", input.given);
    }
}
