//! Rules of many spellings, with exceptions planted near and far, against retrograde analysis.

use std::sync::Arc;

use fastrand::Rng;

use crate::game::{Budget, ErrorKind};
use crate::lang::{Given, load_text};
use crate::load::Settings;
use crate::plan::{Best, Family, FamilyOptions, Question};
use crate::schedule::Method;

/// Replaces each `‹a¦b¦…›` by one of its choices, from the inside out.
fn spell(pattern: &str, random: &mut Rng) -> String {
    let mut text = pattern.to_owned();
    while let Some(open) = text.rfind('‹') {
        let close = open + text[open..].find('›').unwrap();
        let choices: Vec<_> = text[open + '‹'.len_utf8()..close].split('¦').collect();
        let choice = choices[random.usize(..choices.len())].to_owned();
        text.replace_range(open..close + '›'.len_utf8(), &choice);
    }
    text
}

/// How many of the games the method answers. It must agree wherever both do.
fn served(method: Method, pattern: &str, starts: &str, games: u64) -> u64 {
    let is_served = |seed: &u64| {
        let random = &mut Rng::with_seed(*seed);
        let text = spell(pattern, random);
        let program = Arc::new(load_text(&text).unwrap_or_else(|error| panic!("{error}\n{text}")));
        let budget = Budget::default();
        let [mut fast, mut plain] = [method, Method::Retrograde].map(|method| {
            let options =
                FamilyOptions { method, ..crate::Options::default().for_family(Arc::new(drop)) };
            Family::new(program.clone(), None, options, budget.clone()).unwrap()
        });
        let mut has_answered = false;
        for _ in 0..3 {
            let words: Vec<_> = spell(starts, random).split(' ').map(String::from).collect();
            let given: Given = Settings::parse(&program, &words, &budget)
                .unwrap()
                .single(&program, &budget)
                .unwrap();
            let grundy = random.bool()
                && !program.has_player
                && method != Method::Base
                && method != Method::Thresholds;
            let answer = |family: &mut Family| {
                let (game, start) = family.start(&given)?;
                let question = Question { grundy, best: Best::Required, ..Question::default() };
                let reply = family.planner(game).answer(&start, question)?;
                Ok::<_, crate::Error>((reply.worth, reply.grundy, reply.best_move))
            };
            match (answer(&mut fast), answer(&mut plain)) {
                (Ok(fast), Ok(plain)) => {
                    assert_eq!(fast, plain, "at {words:?} in\n{text}");
                    has_answered = true;
                }
                (Err(error), Ok(_)) => {
                    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}\n{text}")
                }
                (_, Err(_)) => {}
            }
        }
        has_answered
    };
    (0..games).filter(is_served).count() as u64
}

const LIST_ENDS: &str = "‹¦¦¦¦lose if stuck¦lose if sum(ps) == 0¦lose if not ps¦lose if not any(ps)¦\
    lose if all(x ‹==¦<=› ‹0¦0¦1› for x in ps)¦lose if max(ps + [0]) == 0¦lose if ps == [0] * 3¦\
    lose if len(ps) ‹== 0¦<= 1›¦lose if sum(ps) <= ‹1¦2›¦lose if 0 in ps¦win if stuck¦\
    lose if sum(x - 1 for x in ps) == 0¦lose if ps and max(ps) == ‹0¦1¦4›¦lose if ps[:1] == [0]›\n";
const LISTS: &str = "ps=[‹0¦1¦2¦3¦4›,‹1¦2¦4¦5›‹¦,0¦,2¦,3¦,4›]";

#[test]
fn items_picked_by_place_add_up() {
    let pattern = format!(
        "param ks = [2, 1, 3, 2]\nstate ps‹¦¦: sorted› = [1]\n{LIST_ENDS}\
         def size(j): return ‹ps[j]¦ps[j]¦ps[j]¦min(ps[j], ks[j % 4])¦min(ps[j], ps[0])›\n\
         move a(i in ‹range(len(ps))¦range(len(ps))¦0..len(ps) - 1¦range(‹2¦3›)¦range(1, len(ps))¦\
         reversed(range(len(ps)))›, t in 1..‹ps[i]¦size(i)¦min(2, ps[i])¦min(ks[i], ps[i])›)\
         ‹¦¦¦¦ if t != 2¦ if t <= i + 1¦ if t <= len(ps)¦ if t != ps[i - 1]¦ if t != 1 + player¦ if sum(ps) != 7›:\n    \
         ‹¦¦¦prefer t % 3\n    ›\
         ‹ps[i] -= t¦ps[i] -= t¦ps[i] = ps[i] - t¦x = ps.pop(i)\n    if x > t: ps.append(x - t)¦\
         ps[i:i + 1] = [ps[i] - t, t - 1]¦ps = ps[:i] + [ps[i] - t] + ps[i + ‹1¦1¦1¦2›:]¦\
         rest = ps[:i] + ps[i + 1:]\n    ‹¦ps.append(t - 1)\n    ›ps = sorted(rest + [ps[i] - t])¦\
         x = ps[i]\n    ps.remove(x)\n    ps += [x - t]¦ps[i] -= t\n    ps.insert(‹0¦i¦i + 1›, t // 2)›\
         ‹¦¦¦\n    ps = [x for x in ps if x > ‹0¦0¦1›]¦\n    ps.sort()¦\n    if i < len(ps) and ps[i] == 0: del ps[i]¦\
         \n    if ps[i] == ‹0¦1›: ps.pop(i)¦\n    ps.sort()\n    if ps[i] == 1: ps[i] = 0¦\n    if t == 4: ps[0] = 0›\n\
         ‹¦¦¦move b(i in 1..len(ps)) if ps[i - 1] % 2 == 0 < ps[i - 1]: ps[i - 1] //= 2¦\
         move b if ps[:2] == [4, 5]: ps[0], ps[1] = 0, 0›\n"
    );
    let served = served(Method::Components, &pattern, LISTS, 3000);
    assert!((200..1500).contains(&served), "{served}");
}

#[test]
fn items_picked_by_value_add_up() {
    let pattern = format!(
        "state ps‹¦: sorted› = [1]\n{LIST_ENDS}\
         ‹move a(p in ‹ps¦set(ps)¦unique(ps)¦sorted(ps)¦ps[1:]›, t in 1..p)‹¦¦ if ps.count(p) == 1¦ if t != 3›:\n    \
         ‹ps.remove(p)\n    ps.append(p - t)¦ps[ps.index(p)] -= t¦i = ps.index(p)\n    ps[i] = p - t‹¦ if i else 0›¦\
         ps.remove(p)\n    for x in [p - t, t - 1]:\n        if x: ps.append(x)›\
         ‹¦¦¦\n    if p in ps: ps.remove(p)¦\n    if t == 2: ps[ps.index(p - t)] = 0›¦\
         move a((i, p) in enumerate(ps), t in 1..p)‹¦ if t != 2¦ if t != i›:\n    \
         ‹ps[i] -= t¦ps[i] = p - t¦ps[i] -= t\n    if p > 3: ps.append(1)¦ps[i] -= t\n    i = 0\n    ps[i] //= 2››\n"
    );
    let served = served(Method::Components, &pattern, LISTS, 800);
    assert!((150..500).contains(&served), "{served}");
}

#[test]
fn separate_fields_add_up() {
    let pattern = "state a = 1\nstate b = 1\nstate k = 2\nstate c = [1, 1]\n\
        ‹¦¦¦lose if a == b == 0 and not any(c)¦lose if a + b + sum(c) == 0¦lose if a == 0 and b == 0¦\
        lose if max(a, b, c[0], c[1]) <= ‹0¦1›¦lose if a - b == 0¦lose if a == 0 or stuck¦\
        lose if a + (b - 1) + sum(c) == 0¦lose if k == 3›\n\
        def room(): return min(a, ‹k¦k¦2¦b + 1›)\n\
        ‹move x(t in 1..room()): a -= t\nmove y(t in [1, 3]) if t <= b‹¦ and t != 1 + 2 * player¦ and a != 4›: b -= t¦\
        move x(‹w in 0..1, t in 1..(b if w else room())¦t in 1..3, w in [1, 0]›) if t <= [a, b][w]:\n    \
        if w == 0‹¦¦ or t == 3 <= a›: a -= t\n    else: b -= t›\n\
        ‹move z(i in range(len(c)), t in 1..c[i]): c[i] -= t¦move z if c[0]: c = [c[0] - 1, c[1]]¦\
        move z(t in 1..min(c)):\n    p, q = c\n    c = (p - t, q - t)¦move z if c[-1]: c[1] -= 1‹¦; k = 1¦; a //= 2››\n\
        ‹¦¦¦move jump if a == 5 and b == 4: a, b = 0, 0›\n";
    let starts = "a=‹0¦2¦4¦5› b=‹0¦1¦4› k=‹1¦2¦3› c=[‹0¦1¦2›,‹0¦1¦3›]";
    let served = served(Method::Components, pattern, starts, 800);
    assert!((300..750).contains(&served), "{served}");
}

#[test]
fn the_least_winning_take_is_that_of_the_rules() {
    let pattern = "def f(q): return ‹‹1¦2¦3› * q¦q + q // 2 + ‹0¦3›¦q * q¦min(2 * q, 7)¦max(q - 2, 3)¦q + 1¦\
        max(12 - q, 1)¦max(12 - 2 * q, 1)¦q - 1¦q % 5 + 1¦4›‹¦¦¦ if q != ‹2¦5¦13› else ‹0¦1¦40››\n\
        state n = 9\n\
        ‹state cap = n - 1\n‹¦¦¦lose if n == ‹0¦0¦1›\n¦win if n == 0\n›\
        move take(t in ‹1..min(cap, n))¦1..n) if t <= cap¦range(1, cap + 1)) if n >= t¦2..min(cap, n))¦1..n) if t <= cap and t != 4›:\n    \
        n -= t\n    cap = ‹f(t)¦f(t)¦min(f(t), n)¦max(f(t), cap // 2)¦f(t) + (n == 8)›¦\
        state last = 0\n‹move take(t in 1..n) if (t < n if last == 0 else t <= f(last)):\n    n -= t; last = t¦\
        move take(t in 1..(min(n, f(last)) if last else n - 1)):\n    n, last = n - t, t›¦\
        state cap = n - 1\nstate said = 0\nmove say(t in 1..cap) if said + t <= n: said += t; cap = f(t)›\n\
        ‹¦¦¦¦¦move leap if n == 21: n = 0›\n";
    let starts = "n=‹‹1¦2¦3›‹0¦1¦2¦3¦4¦5¦6¦7¦8¦9›¦5¦8¦13¦21¦34›";
    let [by_base, by_table] =
        [Method::Base, Method::Thresholds].map(|it| served(it, pattern, starts, 700));
    assert!((150..by_table).contains(&by_base) && by_table < 600, "{by_base} {by_table}");
}

#[test]
fn a_guess_answers_only_where_it_is_right() {
    let pattern = "state n = 9\n‹¦¦win if stuck\n›\
        move take(t in ‹1..‹2¦3›¦[1, 3, 4]¦[2, 5]¦[1, n // 2 + 1]›) if t <= n‹¦¦ and n != ‹6¦700¦2999››: n -= t\n\
        ‹¦¦move leap if n == ‹12¦1500¦3000›: n = ‹0¦2››\n";
    let served = served(Method::Guess, pattern, "n=‹3000¦3001¦3002¦1500¦700›", 12);
    assert!(served >= 4, "{served}");
}
