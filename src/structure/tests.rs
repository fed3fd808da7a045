//! The proofs against a look at every position, on true claims and near misses.

use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::*;
use crate::game::Player;
use crate::lang::{Machine, Setup, load_text};

fn game(rules: &str) -> (Machine, Position) {
    let budget = Budget::default();
    let program = load_text(rules).unwrap_or_else(|error| panic!("{rules}\n{error}"));
    let mut machine = Machine::new(Setup::new(Arc::new(program), &[], &budget).unwrap(), budget);
    let start = machine.start(&[], Player::First).unwrap();
    (machine, start)
}

fn domain(machine: &Machine, start: &Position) -> Domain {
    let ranges = (0..start.fields.len()).map(|field| machine.setup().bounds(field).unwrap());
    Domain { shape: start.clone(), ranges: ranges.collect() }
}

fn children(machine: &mut Machine, position: &Position) -> HashSet<Position> {
    let mut children = HashSet::new();
    if machine.ending(position).unwrap().is_none() {
        let mut add = |played: crate::lang::Played| {
            children.insert(played.position);
            ControlFlow::Continue(())
        };
        machine.children(position, &mut add).unwrap();
    }
    children
}

fn has_cycle(machine: &mut Machine, at: &Position, is_open: &mut HashMap<Position, bool>) -> bool {
    if let Some(&is_open) = is_open.get(at) {
        return is_open;
    }
    is_open.insert(at.clone(), true);
    let found = children(machine, at).iter().any(|child| has_cycle(machine, child, is_open));
    is_open.insert(at.clone(), false);
    found
}

fn is_proved_to_end(rules: &str) -> bool {
    let (machine, start) = game(rules);
    Ending::new(machine.setup()).is_proved_from(&start, &Budget::default()).unwrap()
}

fn are_regions_proved(rules: &str, is_diagonal: bool) -> bool {
    let (machine, start) = game(rules);
    let domain = domain(&machine, &start);
    prove_regions(machine.setup(), &domain, 0, (1, is_diagonal), &Budget::default())
        .unwrap()
        .is_ok()
}

#[test]
fn moves_that_add_or_remove_pieces_are_proved_to_end() {
    for rules in [
        "state b = [[0] * 6] * 7\nmove drop(x in 0..6) if not b[x][-1]: b[x][b[x].index(0)] = 1 + player",
        "state b = [0] * 25\nmove put(i in 0..24) if b[i] == 0:\n b[i] = 1\n b = [-x for x in b]",
        "state p = [1] * 20\nmove jump(i in 0..17) if p[i] and p[i + 1] and not p[i + 2]: p[i], p[i + 1], p[i + 2] = 0, 0, 1\n\
         move back(i in 0..17) if p[i + 2] and p[i + 1] and not p[i]: p[i], p[i + 1], p[i + 2] = 1, 0, 0",
        "state used = 0\nmove pick(i in 0..29) if not used >> i & 1: used |= 1 << i",
        "state mine: 0..2**40 - 1 = 0\nstate theirs: 0..2**40 - 1 = 0\n\
         move put(i in 0..39) if not (mine | theirs) >> i & 1: mine, theirs = theirs, mine | 1 << i",
        "state piles: sorted = [10**18, 5, 7]\nmove take(i in 0..2, t in 1..piles[i]): piles[i] -= t",
        "state n = 10**9\nstate cap = 9\nmove take(t in 1..min(n, cap)):\n n -= t\n cap = t * t",
        "state n = 10**9\nmove take(t in 1..n) if t * t <= n: n -= t * t",
        "state n = 10**9\nmove divide(d in 2..n) if n % d == 0: n //= d",
        "state n = 0\nlose if n >= 1000\nmove add(t in 1..9): n += t",
        "state s = 'abbabaabbbab'\nmove cut(i in range(len(s) - 1)) if s[i] == s[i + 1]: s = s[:i] + s[i + 2:]",
        "state rows = [9] * 8\nmove bite(y in range(len(rows)), x in range(rows[y])) if x or y:\n \
         for i in y..len(rows) - 1: rows[i] = min(rows[i], x)\n while rows[-1] == 0: rows.pop()",
        "state p = [3, 4, 5]\nmove take(i in range(len(p)), t in 1..p[i]):\n p[i] -= t\n p = [x for x in p if x]",
        "state row = [3, 1, 4, 1, 5, 9]\nmove take(x in row): row.remove(x)",
        "state row = 'TT..FF'\nmove toad(i in 0..4) if row[i:i + 2] == 'T.': row = row[:i] + '.T' + row[i + 2:]\n\
         move frog(i in 0..4) if row[i:i + 2] == '.F': row = row[:i] + 'F.' + row[i + 2:]",
        "state b = [0] * 9\ndef fits(i): return len({x for x in b}) > i % 2\nmove put(i in 0..8) if not b[i] and fits(i): b[i] = 1",
    ] {
        assert!(is_proved_to_end(rules), "{rules}");
    }
}

#[test]
fn play_that_can_go_on_is_never_proved_to_end() {
    for rules in [
        "state at = 0\nmove step: at = (at + 1) % 10**15",
        "state n = 0\nmove up: n += 1",
        "state n = 9\nmove down: n -= 1",
        "state n = 2\nmove double: n *= 2",
        "state n = 10**13\nmove take if n: n -= 1\nmove back if n == 10**12: n += 1",
        "state n = 10**9\nmove take(t in 0..n) if t * t <= n: n -= t * t",
        "state n = 10**9\nmove divide(d in 1..n): n //= d",
        "state n = 10**9\nstate m = 10**6\nmove reduce if m: n %= m",
        "state b = [0, 0]\nmove put if not b[0]: b[0] = 1\nmove wait if b[0] and player: pass",
        "state s = [1]\nmove add if len(s) < 3: s.append(0)\nmove cut if len(s) == 3: s.pop()",
        "state s = [1]\nmove add: s.append(0)",
        "state p: sorted = [1, 2]\nmove shift if p[1] > p[0]: p[0], p[1] = p[0] + 1, p[1] - 1",
    ] {
        assert!(!is_proved_to_end(rules), "{rules}");
    }
}

/// A rule on two small fields, and its mirror image.
fn random_rule(random: &mut fastrand::Rng) -> [String; 2] {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let guard = pick(&["A > B", "A == 3", "A", "A % 2 and B", "A + B < 9", "A * B == 6", "t > B"]);
    let change =
        pick(&["A - t", "A // (t + 1)", "A + t", "B", "A - 1", "A * B", "A ^ t", "A % (B + 1)"]);
    let other = pick(&["B", "B", "B", "B + 1", "B - t", "A"]);
    let rule = format!(
        "(t in 1..{}) if ({guard}) and 0 <= {change} <= 7 and 0 <= {other} <= 7: A, B = {change}, {other}\n",
        pick(&["2", "A", "B"])
    );
    [("a", "b"), ("b", "a")].map(|(a, b)| rule.replace('A', a).replace('B', b))
}

#[test]
fn proofs_agree_with_every_position_of_random_rules() {
    let (mut symmetric, mut ending) = (0, 0);
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rules =
            "state a: 0..7 = 7\nstate b: 0..7 = 6\nsymmetry swap: a, b = b, a\n".to_owned();
        for number in 0..random.u8(1..3) {
            let [own, mirrored] = random_rule(&mut random);
            rules += &format!("move own{number}{own}");
            if random.u8(..4) > 0 {
                rules += &format!("move mirrored{number}{mirrored}");
            }
        }
        let (mut machine, start) = game(&rules);
        let is_true = (0..64).all(|cell| {
            let position =
                Position::new(vec![(cell / 8i64).into(), (cell % 8).into()], Player::First);
            let (own, image) =
                (children(&mut machine, &position), machine.image(0, &position).unwrap());
            let images: HashSet<_> = own.iter().map(|it| machine.image(0, it).unwrap()).collect();
            images == children(&mut machine, &image)
        });
        let domain = domain(&machine, &start);
        let proved = prove_symmetries(machine.setup(), &domain, &[0], &Budget::default()).unwrap();
        assert_eq!(proved.is_ok(), is_true, "{rules}");
        symmetric += u32::from(is_true);
        if is_proved_to_end(&rules) {
            assert!(!has_cycle(&mut machine, &start, &mut HashMap::new()), "{rules}");
            ending += 1;
        }
    }
    assert!((100..280).contains(&symmetric) && ending > 40, "{symmetric} {ending}");
}

#[test]
fn a_symmetry_must_keep_ends_gains_and_turns() {
    let base = "state x: 0..2000 = 9\nstate y: 0..2000 = 9\nsymmetry swap: x, y = y, x\n";
    let moves =
        |extra: &str| format!("move left if x:\n x -= 1\n {extra}\nmove down if y:\n y -= 1\n");
    for (rules, is_true) in [
        (moves("pass") + "win if x == 0\nwin if y == 0", true),
        (moves("pass") + "win if x == 0\nlose if y == 0", false),
        (moves("pass") + "draw if (x, y) == (900, 1000)", false),
        (moves("pass") + "score x + y if stuck", true),
        (moves("pass") + "score x if x + y == 5", false),
        (moves("gain int(x == 1234)"), false),
        (moves("if y == 1234: again"), false),
        (moves("assert x != 1234"), false),
    ] {
        let (machine, start) = game(&(base.to_owned() + &rules));
        let domain = domain(&machine, &start);
        let proved = prove_symmetries(machine.setup(), &domain, &[0], &Budget::default()).unwrap();
        assert_eq!(proved.is_ok(), is_true, "{rules}");
    }
}

#[test]
fn regions_are_proved_only_if_every_move_is_local_and_can_be_moved() {
    let dominoes = "state b: 0..1 = [[0] * 5] * 4\nstate n: 0..1 = 0\n\
        move place(r in 0..2 + player, c in 0..4 - player) if not b[r][c] and not b[r + 1 - player][c + player]:\n \
        b[r][c], b[r + 1 - player][c + player] = 1, 1\n";
    assert!(are_regions_proved(dominoes, false));
    let anywhere = |guard: &str, change: &str| {
        format!("{dominoes}move odd(r in 0..2, c in 0..2) if not b[r][c] and {guard}: {change}\n")
    };
    let diagonal = anywhere("not b[r + 1][c + 1]", "b[r][c], b[r + 1][c + 1] = 1, 1");
    assert!(!are_regions_proved(&diagonal, false));
    for rules in [
        anywhere("b[r][c + 1] and not b[r][c + 2]", "b[r][c], b[r][c + 2] = 1, 1"),
        anywhere("True", "b[r][c], b[r][c + 1] = 1, 0"),
        anywhere("(r, c) == (1, 1)", "b[r][c] = 1"),
        format!("{dominoes}move one(r in 0..3, c in 0..4) if not b[r][c]: b[r][c], n = 1, 1"),
        format!(
            "{dominoes}move one(r in 0..3, c in 0..4) if not b[r][c] and sum(b[r]) == 2: b[r][c] = 1"
        ),
        format!("{dominoes}lose if sum(b[0]) == 4"),
    ] {
        assert!(!are_regions_proved(&rules, false), "{rules}");
    }
    let corners = format!(
        "{dominoes}move slant(r in 0..2, c in 0..3) if not b[r][c] + b[r + 1][c + 1]: b[r][c] = 1"
    );
    assert!(are_regions_proved(&corners, true) && !are_regions_proved(&corners, false));
}
