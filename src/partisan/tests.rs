//! Forms against game trees that are compared by playing them out, and against published values.

use std::rc::Rc;

use fastrand::Rng;

use super::{Dyadic, Form, Forms, LEFT, Notation, RIGHT, parse};
use crate::game::Budget;

struct Tree([Vec<Rc<Tree>>; 2]);

fn random_tree(random: &mut Rng, depth: usize, is_all_small: bool) -> Rc<Tree> {
    let is_leaf = depth == 0 || random.u8(..5) == 0;
    let mut side = || {
        let count = if is_leaf { 0 } else { random.usize(usize::from(is_all_small)..=2) };
        (0..count).map(|_| random_tree(random, depth - 1, is_all_small)).collect()
    };
    Rc::new(Tree([side(), side()]))
}

fn is_at_most(a: &Tree, b: &Tree) -> bool {
    !a.0[LEFT].iter().any(|option| is_at_most(b, option))
        && !b.0[RIGHT].iter().any(|option| is_at_most(option, a))
}

fn tree_sum(a: &Rc<Tree>, b: &Rc<Tree>) -> Rc<Tree> {
    let side = |side: usize| {
        let in_a = a.0[side].iter().map(|option| tree_sum(option, b));
        in_a.chain(b.0[side].iter().map(|option| tree_sum(a, option))).collect()
    };
    Rc::new(Tree([side(LEFT), side(RIGHT)]))
}

fn form_of(forms: &mut Forms, tree: &Tree) -> Form {
    let mut options =
        tree.0.each_ref().map(|side| side.iter().map(|it| form_of(forms, it)).collect());
    forms.canonical(&mut options).unwrap()
}

fn tree_of(forms: &mut Forms, form: Form) -> Rc<Tree> {
    let mut side =
        |side| forms.options(form, side).unwrap().iter().map(|&it| tree_of(forms, it)).collect();
    Rc::new(Tree([side(LEFT), side(RIGHT)]))
}

fn read(forms: &mut Forms, text: &str) -> Form {
    parse(forms, text).unwrap_or_else(|error| panic!("{text}: {error}")).0
}

fn arena() -> Forms {
    Forms::new(Budget::default())
}

#[test]
fn forms_compare_and_add_as_their_trees_do() {
    let (forms, random) = (&mut arena(), &mut Rng::with_seed(1));
    for round in 0..4000 {
        let [a, b] = [4, 3].map(|depth| random_tree(random, depth - round % 2, round % 3 == 0));
        let (of_a, of_b) = (form_of(forms, &a), form_of(forms, &b));
        let canonical = tree_of(forms, of_a);
        assert!(is_at_most(&a, &canonical) && is_at_most(&canonical, &a), "{round}");
        assert_eq!(form_of(forms, &canonical), of_a, "{round}");
        assert_eq!(forms.is_at_most(of_a, of_b).unwrap(), is_at_most(&a, &b), "{round}");
        assert_eq!(of_a == of_b, is_at_most(&a, &b) && is_at_most(&b, &a), "{round}");
        let (sum, negative) = (forms.add(of_a, of_b).unwrap(), forms.negative(of_a).unwrap());
        assert_eq!(forms.add(sum, negative).unwrap(), of_b, "{round}");
        assert_eq!(forms.add(of_a, negative).unwrap(), Forms::ZERO, "{round}");
        if round % 2 == 1 {
            assert_eq!(form_of(forms, &tree_sum(&a, &b)), sum, "{round}");
        }
    }
}

/// A sum of some named games, which have more ups, stars and heat than small trees do.
fn random_sum(forms: &mut Forms, random: &mut Rng) -> Form {
    let terms = [
        "^", "v", "*", "*2", "1/2", "-3/4", "2", "+-1", "{2|-1/2}", "Tiny(1)", "{3||2|0}", "^<2>",
        "{0|-3}", "v3*",
    ];
    let terms: Vec<_> =
        (0..random.usize(1..4)).map(|_| read(forms, terms[random.usize(..terms.len())])).collect();
    let sum = forms.sum(&terms).unwrap();
    if random.u8(..3) > 0 {
        return sum;
    }
    let other = random_sum(forms, random);
    forms.canonical(&mut [vec![sum], vec![other]]).unwrap()
}

#[test]
fn what_is_printed_reads_back() {
    let (forms, random) = (&mut arena(), &mut Rng::with_seed(2));
    for round in 0..2000 {
        let tree = random_tree(random, 5, round % 4 == 0);
        let mut form =
            if round % 2 == 0 { form_of(forms, &tree) } else { random_sum(forms, random) };
        if round % 5 == 0 {
            let negative = forms.negative(form).unwrap();
            form = forms.canonical(&mut [vec![form], vec![negative]]).unwrap();
        }
        for notation in [Notation::Short, Notation::Script] {
            let text = forms.text(form, notation).unwrap();
            assert_eq!(read(forms, &text), form, "{text}");
            let fresh = &mut arena();
            let again = read(fresh, &text);
            assert_eq!(fresh.text(again, notation).unwrap(), text);
        }
    }
}

/// Cooling by its definition.
fn cooled(forms: &mut Forms, form: Form, by: &Dyadic) -> Form {
    let thermograph = forms.thermograph(form).unwrap();
    if thermograph.temperature < *by {
        return forms.number(thermograph.mean).unwrap();
    }
    let mut options = [(LEFT, -by), (RIGHT, by.clone())].map(|(side, tax)| {
        let (tax, options) = (forms.number(tax).unwrap(), forms.options(form, side).unwrap());
        let cooled = options.iter().map(|&option| {
            let option = cooled(forms, option, by);
            forms.add(option, tax).unwrap()
        });
        cooled.collect()
    });
    forms.canonical(&mut options).unwrap()
}

#[test]
fn a_game_freezes_at_its_temperature_and_means_add() {
    let (forms, random) = (&mut arena(), &mut Rng::with_seed(3));
    for _ in 0..500 {
        let (a, b) = (random_sum(forms, random), random_sum(forms, random));
        let sum = forms.add(a, b).unwrap();
        let [of_a, of_b, of_sum] = [a, b, sum].map(|form| forms.thermograph(form).unwrap());
        assert_eq!(of_sum.mean, &of_a.mean + &of_b.mean);
        assert!(of_sum.temperature <= of_a.temperature.clone().max(of_b.temperature));
        if of_a.temperature > Dyadic::ZERO {
            let frozen = cooled(forms, a, &of_a.temperature);
            assert!(
                !forms.is_number(frozen) && *forms.stops(frozen) == [of_a.mean.clone(), of_a.mean]
            );
            let warm = cooled(forms, a, &(&of_a.temperature - &Dyadic::unit(12)));
            assert!(forms.stops(warm)[LEFT] > forms.stops(warm)[RIGHT]);
        }
    }
}

#[test]
fn atomic_weights_add_and_two_ahead_wins() {
    let (forms, random) = (&mut arena(), &mut Rng::with_seed(4));
    let two = read(forms, "2");
    for _ in 0..1000 {
        let [a, b] = [5, 4].map(|depth| form_of(forms, &random_tree(random, depth, true)));
        let sum = forms.add(a, b).unwrap();
        let [of_a, of_b, of_sum] =
            [a, b, sum].map(|form| forms.atomic_weight(form).unwrap().unwrap());
        assert_eq!(forms.add(of_a, of_b).unwrap(), of_sum);
        assert!(
            !forms.is_at_most(two, of_sum).unwrap() || forms.is_at_most(Forms::ZERO, sum).unwrap()
        );
    }
}

#[test]
fn cooling_adds_and_undoes_heating() {
    let (forms, random) = (&mut arena(), &mut Rng::with_seed(9));
    for _ in 0..300 {
        let [a, b] = [4, 3].map(|depth| form_of(forms, &random_tree(random, depth, false)));
        let (sum, tax) = (forms.add(a, b).unwrap(), Dyadic::new(random.i32(0..9).into(), 2));
        let number = forms.number(tax.clone()).unwrap();
        let [of_a, of_b, of_sum] = [a, b, sum].map(|form| forms.cooled(form, number).unwrap());
        assert_eq!(forms.add(of_a, of_b).unwrap(), of_sum);
        let heated = forms.heated(a, number).unwrap();
        assert_eq!(forms.cooled(heated, number).unwrap(), a);
    }
}

/// A weight of two or more wins against any nimber, and weights add, beyond all-small games too.
#[test]
fn other_infinitesimals_have_weights_that_keep_the_laws() {
    let (forms, random, mut weighed) = (&mut arena(), &mut Rng::with_seed(10), [0; 2]);
    let (up, two) = (read(forms, "{1|^^||^}"), read(forms, "2"));
    assert_eq!(forms.atomic_weight(up).unwrap(), Some(two));
    for _ in 0..3000 {
        let hot = form_of(forms, &random_tree(random, 4, false));
        let mean = forms.thermograph(hot).unwrap().mean;
        let form = forms.number(mean).and_then(|mean| forms.subtract(hot, mean)).unwrap();
        let weight = forms.atomic_weight(form).unwrap();
        weighed[usize::from(weight.is_some())] += 1;
        let Some(weight) = weight else { continue };
        let sum = forms.add(form, up).unwrap();
        let of_sum = forms.add(weight, two).unwrap();
        assert_eq!(forms.atomic_weight(sum).unwrap(), Some(of_sum));
        assert!(
            !forms.is_at_most(two, of_sum).unwrap() || forms.is_at_most(Forms::ZERO, sum).unwrap()
        );
    }
    assert!(weighed.iter().all(|&count| count > 50), "{weighed:?}");
}

/// From Berlekamp, Conway and Guy, Winning Ways, chapters 2, 3, 6 and 8.
#[test]
fn values_from_the_book() {
    let forms = &mut arena();
    for (text, value, temperature, mean, weight) in [
        ("{1/4|1}", "1/2", "-1/2", "1/2", None),
        ("{-5/2|}", "0", "-1", "0", Some("0")),
        ("{|-5/2}", "-3", "-1", "-3", None),
        ("1^-1^", "0", "-1", "0", Some("0")),
        ("0-1^ - -1v", "0", "-1", "0", Some("0")),
        ("{0|*}", "^", "0", "0", Some("1")),
        ("{0|^}", "^^*", "0", "0", Some("2")),
        ("{0,*|0}", "^*", "0", "0", Some("1")),
        ("{^|v}", "*", "0", "0", Some("0")),
        ("{0,*,*3|0,*,*3}", "*2", "0", "0", Some("0")),
        ("{^^|vv}", "+-^^", "0", "0", Some("*")),
        ("{0||0|-2}", "Tiny(2)", "0", "0", Some("0")),
        ("{2|-1/2}", "{2|-1/2}", "5/4", "3/4", None),
        ("{{2|1}|-1}", "{2|1||-1}", "5/4", "1/4", None),
        (
            "1/18446744073709551616 - 1/2 + 1/2",
            "1/18446744073709551616",
            "-1/18446744073709551616",
            "1/18446744073709551616",
            None,
        ),
    ] {
        let form = read(forms, text);
        let thermograph = forms.thermograph(form).unwrap();
        assert_eq!(forms.text(form, Notation::Short).unwrap(), value);
        assert_eq!(
            [thermograph.temperature, thermograph.mean].map(|it| it.to_string()),
            [temperature, mean]
        );
        let weight = weight.map(|it| read(forms, it));
        assert_eq!(forms.atomic_weight(form).unwrap(), weight, "{text}");
    }
}

#[test]
fn bad_expressions_are_refused_with_their_place() {
    let deep = "(".repeat(100_000);
    for (text, column, cause) in [
        ("{1|", 4, "`}`"),
        ("{1}", 3, "`|`"),
        ("{2|1|0}", 5, "ambiguous"),
        ("1 + 1/3", 5, "power of two"),
        ("1/0", 1, "power of two"),
        ("0.5", 1, "fraction"),
        ("1 = 1", 3, "=="),
        ("", 1, "a value"),
        ("*99999999999999999999", 2, "too large"),
        (&deep, 10_001, "nested"),
    ] {
        let Err(error) = parse(&mut arena(), text) else { panic!("{text}") };
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.place().unwrap().column, column, "{error}");
    }
}
