//! What moves, end rules and the other declarations do.

use super::*;
use crate::game::Kind;

/// Each move from the start, with all that it leads to.
fn moves(source: &str) -> Vec<String> {
    let (mut machine, start) = game(source);
    let program = machine.setup().program.clone();
    let mut lines = Vec::new();
    let mut visit = |label, Played { position, edge, prefer, .. }| {
        let mut line = format!("{label}: {}", program.describe(&position));
        line.extend((edge.weight != 0).then(|| format!(" for {}", edge.weight)));
        line.extend(edge.again.then_some(" again"));
        line.extend((prefer != 0).then(|| format!(" prefer {prefer}")));
        lines.push(line);
        ControlFlow::Continue(())
    };
    machine.moves(&start, &mut visit).unwrap();
    lines
}

#[test]
fn moves_come_in_order_and_leave_no_trace() {
    let source = "state row: sorted = [2, 1]\nmove take(i in 0..1, t in 1..row[i]):\n row[i] -= t\n \
                  if t == i: skip\n i, t = 9, 9\nmove wait:\n return\n row = []\nmove pair(p in [[4, 3]]): row = p";
    assert_eq!(
        moves(source),
        [
            "take(0, 1): row=[0, 2]",
            "take(1, 2): row=[0, 1]",
            "wait: row=[1, 2]",
            "pair([4, 3]): row=[3, 4]"
        ]
    );
}

#[test]
fn moves_carry_gains_turns_and_preferences() {
    let source = "state n = 0\nmove a:\n n = player; gain 2 ** 70; gain -2 ** 70 - 1; prefer 1; prefer (2)\nmove b: again";
    assert_eq!(moves(source), ["a: n=0 player=1 for -1 prefer 2", "b: n=0 player=0 again"]);
    assert_eq!(moves("players 1\nstate n = 0\nmove a: cost [3, 4][n]"), ["a: n=0 for 3 again"]);
}

#[test]
fn parts_are_the_position_as_it_is_when_they_are_emitted() {
    let source = "state a = 5\nstate b = 0\nmove cut(k in 0..1):\n for _ in 1..k:\n  part a = 1\n  b = 7\n  part a = a - 1";
    assert_eq!(moves(source), ["cut(0): nothing", "cut(1): a=1 b=0 + a=4 b=7"]);
    assert!(program(source).unwrap().impartial);
}

#[test]
fn fields_hold_plain_lists_and_unsigned_words() {
    let (_, start) = game("state rows = [1..2, 3..3]\nstate bits: 0..2 ** 64 - 1 = 2 ** 64 - 1");
    let row = start.fields[0].as_list().unwrap().get(0);
    assert_eq!(row.as_list().unwrap().as_ints(), Some(&[1, 2][..]));
    assert_eq!(start.fields[1].as_i128(), Some(u64::MAX.into()));
}

#[test]
fn a_move_is_played_without_searching_for_it() {
    let (mut machine, start) = game(
        "state n = 10 ** 18\nmove take(t in 1..n) if t != 5: n -= t\n\
         move take(t in 1..2): n -= 1\nmove take(t in [[1]]): n = 0",
    );
    let mut results = |t| {
        let take = Move::new("take".into(), vec![Value::Int(t)]);
        machine.play(&start, &take).unwrap().len()
    };
    assert_eq!([0, 1, 2, 5, 10i64.pow(18)].map(&mut results), [0, 1, 2, 0, 1]);
}

#[test]
fn the_first_end_rule_that_holds_decides() {
    let ending = |rules: &str| {
        let (mut machine, start) = game(&format!("state n = 4\n{rules}"));
        machine.ending(&start).unwrap()
    };
    assert_eq!(ending("lose if n == 0"), None);
    assert_eq!(ending("lose if n == 0\ndraw if n\nwin if n"), Some(0));
    assert_eq!(ending("winner n - 3 if n"), Some(-1));
    assert_eq!(ending("score 1 if n < 0 else n if (1 if n else 0)"), Some(4));
    assert_eq!(ending("win if stuck\nmove a: skip"), Some(1));
    assert_eq!(ending("win if stuck or n != 4\nmove a(t in 1..10 ** 18): n = t"), None);
    assert_eq!(ending("players 1\ndraw if n"), Some(-1));
}

#[test]
fn the_player_is_stored_only_if_it_matters() {
    let facts = |source| program(source).map(|p| (p.kind, p.has_player)).unwrap();
    assert_eq!(facts("def f(): return player\nshow: print(f())"), (Kind::Outcome, false));
    assert_eq!(facts("def f(): return player\nlose if f()"), (Kind::Outcome, true));
    assert_eq!(facts("winner 1 if endless"), (Kind::Outcome, true));
    assert_eq!(facts("move a: gain 1"), (Kind::Score, false));
    assert_eq!(facts("move a: cost 1"), (Kind::Cost, true));
    assert_eq!(facts("players 1\nmove a: cost 1"), (Kind::Cost, false));

    let (mut machine, start) = game("show: print(player)");
    assert_eq!(machine.show(&start, Player::Second).unwrap().unwrap(), "1\n");
    assert_eq!(machine.start(&[], Player::Second).unwrap().player, Player::First);
}

#[test]
fn functions_know_what_they_reach() {
    let source = "state n = 1\ndef a(x): return b(x)\ndef b(x): return x and a(x - n)\n\
                  def c(): return a(1)\ndef d(): return 1\nlose if c() + d()";
    let program = program(source).unwrap();
    let facts = program.functions.iter().map(|f| (f.name.as_str(), f.recursive, f.reads_position));
    let expected = [("c", false, true), ("a", true, true), ("b", true, true), ("d", false, false)];
    assert_eq!(facts.collect::<Vec<_>>(), expected);
}

#[test]
fn settings_flow_into_later_defaults() {
    let source = "param a = 1\nparam b = a + 1\nstate x: 0..b = a\nstate y = x + b\nrequire x != 7";
    let setup =
        Setup::new(Arc::new(program(source).unwrap()), &[(0, Value::Int(5))], &BUDGET).unwrap();
    assert_eq!(setup.bounds(0), Some((0, 6)));
    let mut machine = Machine::new(setup, BUDGET.clone());
    let mut start = |x| machine.start_if_allowed(&[(0, Value::Int(x))], Player::First);
    assert_eq!(start(2).unwrap().unwrap().fields, [2, 8].map(Value::Int));
    assert_eq!(start(7).unwrap(), None);
    assert_eq!(start(8).unwrap_err().kind(), ErrorKind::Input);
}

#[test]
fn symmetries_stages_and_theories_look_at_a_position() {
    let (mut machine, start) = game(
        "state xs: sorted = [1, 2]\nstate n = 0\nstage sum(xs)\nsymmetry negate: xs = [-x for x in xs]\n\
         move take(t in xs): pass\ntheory t:\n 'About.'\n check xs in [[3]], n in 0..xs[0]\n \
         if n: claim grundy = 0\n claim win = xs\n claim move = take(xs[1])",
    );
    let program = machine.setup().program.clone();
    assert_eq!(program.describe(&machine.image(0, &start).unwrap()), "xs=[-2, -1] n=0");
    assert_eq!(machine.stage(&start).unwrap(), 3);
    let take = Move::new("take".into(), vec![Value::Int(2)]);
    assert_eq!(
        machine.claims(0, &start).unwrap(),
        [(1, Claimed::Value(Value::Int(1))), (2, Claimed::Move(take))]
    );
    let theory = &program.theories[0];
    assert_eq!(theory.description, "About.");
    assert_eq!(
        machine.evaluate(&theory.checks[0].sweeps[1].1, &start).unwrap().to_string(),
        "[0, 1]"
    );
}
