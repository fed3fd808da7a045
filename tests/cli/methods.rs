//! The choice of method: each by name, the same plan in every run, and sweeps.

use mexer::Method;
use serde_json::{Value, json};

use crate::support::Folder;

/// Small games that between them have each feature that a method may or may not accept.
const GAMES: [&str; 15] = [
    "state row: 0..1 = [0] * 9\nregions row: wall = 1\n\
     move put(i in 0..7) if row[i] + row[i + 1] == 0: row[i], row[i + 1] = 1, 1",
    "players 1\nstate n = 11\nwin if n == 0\nmove go(d in [-3, 2]) if 0 <= n + d < 15: n += d\n\
     assume theory far:\n    check n in 0..14\n    claim distance >= n // 3",
    "state i = 0\nstate r = 0\nmove put(d in 0..2) if i < 6 and (r + d) % 5: i += 1; r = (3 * r + d) % 7",
    "state n = 30\nmove take(t in [1, 3, 4]) if t <= n: n -= t",
    "state a = 9\nstate b = 7\nmove one(t in 1..a): a -= t\nmove two(t in 1..min(2, b)): b -= t",
    "state n = 20\nstate cap = 3\nmove take(t in 1..min(n, cap)): n -= t; cap = 2 * t",
    "state n = 9\nmove cut(a in 1..n - 2): part n = a; part n = n - 1 - a",
    "state n = 12\nstate player = 0\nmove take(t in [1, 2 + player]) if t <= n: n -= t",
    "state n = 12\nmove take(t in 1..min(n, 3)):\n    n -= t\n    if n % 4 == 0: again",
    "state n = 9\nmove take(t in 1..min(n, 3)): n -= t; gain n * t % 5",
    "players 1\nstate n = 11\nend if n == 0\nmove take(t in [2, 5]) if t <= n: n -= t; cost t + 1",
    "players 1\nstate n = 11\nwin if n == 0\nmove go(d in [-3, 2]) if 0 <= n + d < 15: n += d",
    "state n = 7\nlose if n == 0\nmove go(d in [3, 4]): n = n * d % 11 - 1 if n % 2 else n // 2",
    "state n = 5\nstate player = 0\nwinner 1 if endless\nwinner 0 if n == 0\n\
     move go(d in [-2, 1]) if 0 <= n + d < 8: n += d",
    "state a = 3\nstate b = 4\nmove one(t in 1..a): a -= t\nmove two(t in 1..b): b -= t\n\
     symmetry swap: a, b = b, a",
];

const FLAGS: [&str; 12] = [
    "",
    "--distance",
    "--grundy",
    "--misere",
    "--moves",
    "--line --distance",
    "--misere --distance --moves",
    "--all",
    "--all --distance",
    "--all --grundy --no-symmetry",
    "--save t.table",
    "--plus ''",
];

/// An answer without its source, which names any theorem.
fn findings(json: &str) -> Value {
    let mut answer: Value = serde_json::from_str(json).unwrap();
    answer
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["source", "theory", "assumed"].contains(&&**key));
    answer
}

#[test]
fn each_method_gives_the_plain_answer_under_each_flag_or_says_why_not() {
    let mut answers = vec![0; Method::all().count()];
    for rules in GAMES {
        let folder = Folder::with_rules(rules);
        folder.text("solve my.game --method retrograde");
        for flags in FLAGS {
            let run =
                |method| folder.run(&format!("solve my.game {flags} --method {method} --json"));
            let plain = run(Method::Retrograde);
            for (method, answers) in Method::all().zip(&mut answers) {
                // Guessing is slow to give up, so it gets few questions where there are two fields.
                let is_slow = rules.matches("state").count() > 1 && flags != "--moves";
                if method == Method::Guess && is_slow {
                    continue;
                }
                let ran = run(method);
                let context = format!("{flags} --method {method} in\n{rules}\n{ran:?}");
                if ran.code == Some(0) {
                    assert_eq!(findings(&ran.stdout), findings(&plain.stdout), "{context}");
                    *answers += 1;
                } else if plain.code == Some(0) {
                    let refusal = format!("--method {method} cannot serve, since");
                    let says_why =
                        ran.stderr.contains(&refusal) || ran.stderr.contains("can cycle");
                    assert!(method != Method::Auto && ran.code == Some(2) && says_why, "{context}");
                }
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 0), "{answers:?}");
}

#[test]
fn the_plan_does_not_depend_on_threads() {
    let folder = Folder::with_rules(
        "state a = 300\nstate b = 400\nmove one(t in 1..min(a, 3)): a -= t; gain b % 7\n\
         move two(t in 1..min(b, 2)): b -= t; gain a % 5",
    );
    for command in [
        "solve my.game",
        "solve my.game --all",
        "solve connect4 width=5 height=5",
        "solve connect4 width=4 height=4 --all",
        "solve rook-mate --distance",
        "solve rook-mate n=7 --all --method retrograde",
        "guess wythoff a=0..20 b=0..20",
    ] {
        let [one, three] =
            [1, 3].map(|threads| folder.run(&format!("{command} --explain --threads {threads}")));
        assert_eq!(one.code, Some(0), "{one:?}");
        assert_eq!((one.stdout, one.stderr), (three.stdout, three.stderr), "{command}");
    }
}

#[test]
fn a_table_waits_while_a_search_needs_little_of_it() {
    // Only the sets that hold each member's parent can be reached: 1 in 1,000 of them.
    let folder = Folder::with_rules(
        "const UP = [0] + [(v - 1) // 2 for v in range(1, 25)]\nstate alive = 2**25 - 2\n\
         def under(v): return (1 << v) + sum(under(u) for u in range(v + 1, 25) if UP[u] == v)\n\
         const CUTS = [under(v) for v in range(25)]\n\
         move cut(v in 1..24) if alive >> v & 1: alive &= ~CUTS[v]",
    );
    let ran = folder.run("solve my.game --grundy --explain");
    assert!(ran.stderr.contains("dense: was waiting"), "{ran:?}");
}

#[test]
fn a_sweep_works_on_an_endless_graph() {
    // An odd number wins at once. From an even one, climbing loses and passing draws.
    let folder = Folder::with_rules(
        "state n = 0\nlose if n == 0\nmove climb: n = 3 * n + 1 if n % 2 == 0 else n + 1\n\
         move drop if n % 2: n = 0\nmove stay if n % 2 == 0: n += 0",
    );
    folder.expect("tabulate my.game n=0..200 --only draw --count", json!({"count": 100}));
    folder.expect("solve my.game n=6", json!({"outcome": "draw", "best_move": "stay"}));
}

#[test]
fn rows_that_are_finished_are_printed_at_a_cap() {
    let folder = Folder::with_rules(
        "state n = 0\ndef slow(n):\n    while n == 3: pass\n    return n - 1\nmove down if n: n = slow(n)",
    );
    let command = "tabulate my.game n=0..9 --steps 1000";
    let ran = folder.run(&format!("{command} --json"));
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.code, answer["rows"].as_array().unwrap().len()), (Some(3), 3), "{ran:?}");
    assert_eq!(answer["error"]["kind"], "limit");
    assert_eq!(folder.run(command).stdout.lines().count(), 4);
    assert_eq!(folder.run(&format!("{command} --only loss")).stdout, "0, 2\n");
}

#[test]
fn an_error_names_its_own_position() {
    let folder = Folder::with_rules(
        "state n = 0\nmove up if 0 < n < 100: n += 1\nmove fail if n < 0: n //= 0",
    );
    let ran = folder.run_with_input("solve my.game --batch -", "n=1\nn=-1\n");
    let error = ran.stdout.lines().nth(1).unwrap();
    assert!(error.contains("n=-1") && !error.contains("had reached"), "{error}");
}

#[test]
fn rules_alone_answer_at_vast_sizes_with_a_theorem_that_can_be_pasted() {
    const NIM: &str = "state ps = [1]\nmove take(i in range(len(ps)), t in 1..ps[i]): ps[i] -= t\n";
    // Lasker's Nim has the values 4k + 1, 4k + 2, 4k + 4, 4k + 3 (Winning Ways, chapter 4).
    let lasker = format!(
        "{NIM}move cut(i in range(len(ps)), a in 1..ps[i] - 1): ps[i] -= a; ps.append(a)\n"
    );
    let queen = "state x = 0\nstate y = 0\nmove a(t in 1..x): x -= t\nmove b(t in 1..y): y -= t\n\
                 move both(t in 1..min(x, y)): x -= t; y -= t\n";
    let cases = [
        (NIM, "ps=10**18,10**18+5,3", "best_move", json!("take(1, 2)")),
        (&lasker, "ps=10**18,3 --grundy", "grundy", json!((10_i64.pow(18) - 1) ^ 4)),
        // Wythoff's pairs are ⌊kφ⌋ and ⌊kφ⌋ + k, here for k = 10^17.
        (queen, "x=161803398874989484 y=10**18", "best_move", json!("b(738196601125010516)")),
    ];
    for (rules, settings, key, wanted) in cases {
        let answer = Folder::with_rules(rules).json(&format!("solve my.game {settings}"));
        assert_eq!(
            (&answer[key], &answer["theory"]["proved"]),
            (&wanted, &json!(true)),
            "{answer}"
        );
        let pasted = Folder::with_rules(&format!(
            "{rules}{}",
            answer["theory"]["theorem"].as_str().unwrap()
        ));
        assert!(pasted.text("prove my.game").contains("proved"), "{answer}");
    }
}

#[test]
fn a_hopeless_question_says_what_stood_in_the_way() {
    let folder = Folder::with_rules(
        "state ps = [1]\nlose if 0 in ps\nmove take(i in range(len(ps)), t in 1..ps[i]): ps[i] -= t",
    );
    let ran = folder.run("solve my.game ps=10**9,10**8,10**7 --memory 30M");
    assert!(ran.code == Some(3) && ran.stderr.contains("an end rule may stop the game"), "{ran:?}");
}
