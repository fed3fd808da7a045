//! Random statements over text, sets, dicts, tuples and `None`, in forms that Python runs too.

use std::io::Write;
use std::process::{Command, Stdio};

use super::judged;

/// Each variable, and its first value.
pub(crate) const VARIABLES: [(&str, &str); 9] = [
    ("n", "3"),
    ("s", "'ab,c'"),
    ("xs", "[2, 0, 2]"),
    ("ws", "['b', 'ab', '']"),
    ("a", "{1, 4}"),
    ("d", "{'a': 1, 'b': 2}"),
    ("g", "{1: {2}}"),
    ("o", "None"),
    ("t", "('a', 1)"),
];

/// For each sort of hole, the forms that fill it. The first three need no deeper holes.
#[rustfmt::skip]
const FORMS: [(char, &[&str]); 8] = [
    ('#', &[
        "n", "1", "2", "0", "-1", "t[1]", "(# + #) % 9", "len($)", "len(§)", "len(£)", "$.find($)",
        "$.rfind($, #)", "$.count($)", "int($ in $)", "int(# in §)", "int($ not in £)",
        "int($ < $)", "int($ == $)", "int(§ <= §)", "int(§ > §)", "int(§ == §)", "int(£ == £)",
        "int(¿ is None)", "int(¿ is not None)", "int(¿ == #)", "int(¿ in @)", "(¿ or 0)",
        "£.get($, #)", "d.get($, 0)", "sum(§)", "sum(£.values())", "max(§, default=#)",
        "min(@, key=lambda x: (x * #) % 3, default=0)", "max(#, #, key=abs)", "ord(($ + 'q')[0])",
        "int($.startswith($, #))", "int($.endswith($))", "int($.isdigit())", "int($.isalpha())",
        "int($.islower())", "int(bin(#), 2)", "int(str(#))", "int(§.isdisjoint(@))",
        "int(§.issubset(@))", "int(not £)", "len(§ or a)", "int(len($) ** 0.5)", "int(# + 61 in §)",
        "int(bool(¿))", "len(g.get(#, set()))",
        "next((x for x in @ if x > #), -1)", "int(# < # in §)", "sum(v for k, v in £.items() if k < $)",
        "(# if ¿ else #)", "pick(#, by=#)", "pick(*[#, #])", "pick(#)", "int(($, #) < t)",
        "int(any([¿, ¿]))", "(z + z if (z := n + 1) > 2 else 0)",
    ]),
    ('$', &[
        "s", "'a'", "t[0]", "'b'", "''", "' 1é'", "','", "($ + $)[:6]", "$[#:]", "$[::-1]", "($ + 'abc')[# % 3]",
        "($ + s).upper()", "(s + $).lower()", "$.strip()", "$.lstrip($)", "$.rstrip('c')", "$.replace($, $)[:8]",
        "$.join(€)[:8]", "''.join(reversed($))", "str(#)", "str(¿)", "bin(#)", "f'{#}:{n:3}{s:>5}'",
        "str(#).zfill(3)", "max(€, default='z')", "min(€ + ['m'], key=len)", "($ or $)",
        "($ if # else $)", "chr(97 + # % 3)", "($ * (# % 3))[:6]", "str(t)", "str(n < #).lower()",
        "str(€)[:9]",
    ]),
    ('@', &[
        "list(xs)", "[1, 2]", "[n]", "sorted(§)", "[#, *@][:4]", "list(map(len, €))",
        "sorted(@, key=lambda x: x % 2, reverse=# > 0)", "sorted(£.values())",
        "list(filter(lambda x: x != #, @))", "[ord(c) % 5 for c in $]",
        "list(map(lambda x, y: x - y, @, @))", "[i for i, w in list(enumerate(€)) if w]",
        "[p[1] for p in sorted(zip(€, @))]", "[x for x in [¿, ¿] if x is not None and x < 9 for x in [x + 0]]",
    ]),
    ('€', &[
        "list(ws)", "['a']", "s.split(',')", "list($)", "$.split()", "sorted(£)", "sorted(set($))",
        "sorted(€, key=len)", "[$, $]", "[p + q for p, q in ['ab', 'cd']]", "list(map(str, @))",
        "[w for _, w in sorted(zip(@, €))]",
    ]),
    ('§', &[
        "a.copy()", "{1}", "{0, 2, n}", "set(@)", "{#, #}", "(§ | §)", "(§ & §)", "(§ - §)", "(§ ^ §)",
        "{x % 3 for x in §}", "§.union(@)", "§.difference(§)", "set(range(# % 3 * 12))", "set(g)",
        "{62, # + 61}", "{x * 20 - 1 for x in @}",
    ]),
    ('£', &[
        "d.copy()", "{'a': n}", "{s: 0, 'a': 5}", "{$: #, $: #}", "{w: len(w) for w in €}", "(£ | £)",
        "dict(zip(€, @))", "dict(£)", "{k: v + 1 for k, v in £.items() if v}",
    ]),
    ('¿', &["o", "d.get(s)", "d.get('a')", "£.get($)", "(# if # else None)", "half(#)", "max(@, default=None)"]),
    ('¶', &[
        "n = #", "s = $", "a.add(#)", "xs = @", "ws = €", "a = §", "d = £", "o = ¿", "o = #",
        "o = None", "t = ($, #)", "s, n = t", "s, o = t", "a.discard(#)", "a.remove(#)", "a |= §",
        "a.add(# + 61)", "a.discard(max(a, default=0))", "a.discard(min(a, default=0))",
        "a -= §", "a.update(@)", "a.clear()", "d[$] = #", "d[$] += 1", "n = d[$]", "del d[$]",
        "n = d.pop($, 7)", "o = d.pop($, None)", "n = d.setdefault($, #)", "d.update(£)",
        "g.setdefault(#, set()).add(#)", "g[#] = §", "g[1].discard(#)", "s += ($)[:1]; s = s[-6:]",
        "ws.append($); del ws[:-3]", "ws.remove($)", "n = ws.index($)", "n = s.index($)",
        "xs.sort(key=lambda x: -x)", "n, *xs = @", "*ws, s = $", "del xs[#]", "o += 1",
        "n = o + 1", "if #:\n ¶\nelse:\n ¶", "if o is None:\n ¶", "for c in $:\n s = (s + c)[-4:]",
        "for x in @:\n if x == #: break\nelse:\n ¶", "for k, v in sorted(£.items()):\n d[k] = v + n",
        "for x in sorted(§):\n n = (n + x) % 7", "if (y := n % 2):\n n = y + #",
    ]),
];

pub(crate) const FUNCTIONS: &str = "def pick(x, by=2):\n return x * 3 % 5 + by\n\
                                    def half(x):\n if x % 2: return None\n if x > 0: return x // 2\n";

fn fill(hole: char, depth: u32, rng: &mut fastrand::Rng) -> String {
    let Some((_, forms)) = FORMS.iter().find(|(own, _)| *own == hole) else { return hole.into() };
    let form = forms[rng.usize(..if depth == 0 { 3 } else { forms.len() })];
    // Python refuses `:=` in a comprehension's list, and quotes inside an f-string's own.
    let form = if form.contains(":=") && depth < 2 { forms[0] } else { form };
    let depth = if form.starts_with("f'") { 0 } else { depth.saturating_sub(1) };
    let part = |c| match fill(c, depth, rng) {
        block if c == '¶' => block.replace('\n', "\n "),
        other => other,
    };
    form.chars().map(part).collect()
}

/// Some statements on the [`VARIABLES`], indented by one space.
pub(crate) fn statements(count: usize, rng: &mut fastrand::Rng) -> String {
    (0..count).map(|_| format!(" {}\n", fill('¶', 3, rng).replace('\n', "\n "))).collect()
}

/// Runs each program, and writes what it printed, then `!` if it failed, then a zero byte.
const RUNNER: &str = "import sys
for program in sys.stdin.read().split('\\0'):
    try: exec(program, {})
    except SyntaxError: print('?', end='')
    except Exception: print('!', end='')
    print(end='\\0')";

/// `MEXER_SEEDS=5000..9000` runs other seeds.
#[test]
#[ignore = "needs Python 3.9 or later"]
fn python_agrees_on_random_statements() {
    let seeds = std::env::var("MEXER_SEEDS").unwrap_or("0..2000".into());
    let (first, last) = seeds.split_once("..").unwrap();
    let starts = VARIABLES.map(|(name, value)| format!(" {name} = {value}\n")).concat();
    let shown = " print(n, [s], xs, ws, sorted(a), [[k, str(d[k])] for k in sorted(d)], o, t, \
                 [[k] + sorted(g[k]) for k in sorted(g)])\n";
    let body = |seed| starts.clone() + &statements(4, &mut fastrand::Rng::with_seed(seed)) + shown;
    let bodies: Vec<_> = (first.parse::<u64>().unwrap()..last.parse().unwrap()).map(body).collect();
    let programs = bodies.iter().map(|body| format!("{FUNCTIONS}def main():\n{body}main()"));
    let mut python = Command::new("python3");
    python.args(["-X", "utf8", "-c", RUNNER]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut python = python.spawn().unwrap();
    let input = programs.collect::<Vec<_>>().join("\0");
    python.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let printed = String::from_utf8(python.wait_with_output().unwrap().stdout).unwrap();
    let mut finished = 0;
    for (body, expected) in bodies.iter().zip(printed.split('\0')).filter(|(_, it)| *it != "?") {
        let source = format!("{FUNCTIONS}judge:\n{body}");
        let refusal = super::program(&source).err().map(|error| error.report(false));
        assert_eq!(refusal, None, "in\n{body}");
        let ours = judged(&source, b"");
        assert_eq!(ours.as_deref().unwrap_or("!"), expected, "{ours:?} from\n{body}");
        finished += usize::from(ours.is_ok());
    }
    assert!(finished * 2 > bodies.len(), "only {finished} ran to their end");
}
