//! Files, includes, settings and formulas.

use super::*;

#[test]
fn line_ends_spaces_and_names_from_anywhere_work() {
    for end in ["\n", "\r\n", "\r"] {
        let lines = [
            "\u{feff}# Stöcke",
            "state 石子\u{a0}= 2 ",
            "",
            "move nimm(ä in 1..石子):",
            "\t石子 -= \\",
            "ä",
        ];
        assert_eq!(exercise(&lines.join(end), &BUDGET).unwrap().len(), 2);
    }
}

#[test]
fn includes_are_read_once_and_flatten_to_the_same_rules() {
    let files = [
        (
            "top",
            "\"\"\"Top,\n   in two lines.\"\"\"\ninclude 'left'\ninclude 'base'\ntheory t: claim win = 1\nshow: print('top')",
        ),
        ("left", "judge: print('left')\ninclude 'base'\n@cache\ndef f(x):\n\treturn x # same\n"),
        (
            "base",
            "'Base.'\nstate n = 1; state m = 2\ntheory t: claim win = 0\nshow: print('base')\njudge: print('base')",
        ),
    ];
    let original = load_files(&files, &Extras::default()).unwrap();
    let flattened = original.flattened();
    assert_eq!(judged(&flattened, b"").unwrap(), "left\n");
    for program in [original, program(&flattened).unwrap()] {
        assert_eq!(
            (program.description.as_str(), program.theories.len()),
            ("Top,\nin two lines.", 1)
        );
        let (mut machine, start) = started(program, &BUDGET).unwrap();
        assert_eq!(machine.show(&start, Player::First).unwrap().unwrap(), "top\n");
        assert_eq!(machine.claims(0, &start).unwrap(), [(0, Claimed::Value(Value::Int(1)))]);
    }
}

#[test]
fn extras_replace_functions_and_add_a_claim() {
    let with = |function: &str, claim: &str| {
        let extras = Extras {
            functions: vec![function.into()],
            claim: Some(claim.into()),
            ..Extras::default()
        };
        load_files(&[("game", "param k = 3\nparam f(q) = 2 * q\nstate n = f(5)")], &extras)
    };
    let program = with("f(x)=x*x+k", "grundy = n + 1").unwrap();
    assert_eq!(program.function_params, [("f(x)".into(), "x*x+k".into())]);
    assert_eq!(program.theories[0].name, "claim");
    let (mut machine, start) = started(program, &BUDGET).unwrap();
    assert_eq!(machine.claims(0, &start).unwrap(), [(0, Claimed::Value(Value::Int(29)))]);

    for (function, claim, place) in [
        ("g(x)=x", "win = n", "setting:1:1"),
        ("f(x,y)=x", "win = n", "setting:1:1"),
        ("f(x)=y", "win = n", "setting:1:6"),
        ("f(x)=x", "win = m", "--claim:1:7"),
        ("f(x)=x", "n > 0", "--claim:1:1"),
        ("f(x)=x", "", "--claim:1:1"),
    ] {
        let error = with(function, claim).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Input);
        assert!(error.to_string().starts_with(place), "{error}");
    }
}

#[test]
fn settings_are_found_by_name_and_typed_by_use() {
    let program =
        program("param arcs = []\nstate pile = 0\nmove go(arc in arcs): pile = arc[1]").unwrap();
    let arcs = program.setting("arcs").unwrap();
    assert_eq!(program.setting_type(arcs).to_string(), "a list of lists of integers");
    assert_eq!(program.setting("player").unwrap(), Setting::Player);
    assert!(program.setting("piel").unwrap_err().to_string().contains("did you mean `pile`?"));
}

#[test]
fn formulas_read_their_names() {
    let names = [("x".into(), Sort::Int), ("y".into(), Sort::Int)];
    let formula = Formula::parse("total", "sum(i for i in 1..y)", &names).unwrap();
    assert_eq!((formula.reads(0), formula.reads(1)), (false, true));
    let mut evaluator = formula.evaluator(&BUDGET);
    for (y, sum) in [(3, 6), (4, 10)] {
        assert_eq!(evaluator.eval(&[Value::Int(0), Value::Int(y)]).unwrap(), Value::Int(sum));
    }
}

#[test]
fn formulas_take_what_people_type() {
    let value = |text| Formula::parse("n", text, &[])?.evaluator(&BUDGET).eval(&[]);
    for (text, expected) in [
        ("7,9, 12", "[7, 9, 12]"),
        ("1e8", "100000000"),
        ("2.5e3+1", "2501"),
        ("1..1e0", "[1]"),
        ("5,", "[5]"),
    ] {
        assert_eq!(value(text).unwrap().to_string(), expected);
    }
    for (text, says) in [
        ("10^9+7", "10**9"),
        ("1e-3", "whole"),
        ("1//0", "zero"),
        ("", "expected"),
        ("1 2", "found `2`"),
    ] {
        let error = value(text).unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(says), "{error}");
    }
}

#[test]
fn an_empty_list_fits_any_list_type() {
    let list = |item| Type::List(Arc::new(item));
    let types = [Type::Int, list(Type::Int), list(list(Type::Int)), list(list(list(Type::Int)))];
    let fits = |text| types.each_ref().map(|ty| Formula::parse("n", text, &[]).unwrap().fits(ty));
    assert_eq!(fits("[]"), [false, true, true, true]);
    assert_eq!(fits("[[]]"), [false, false, true, true]);
    assert_eq!(fits("[[], [1]]"), [false, false, true, false]);
}
