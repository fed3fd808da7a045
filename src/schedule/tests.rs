//! The bound on bad luck, with methods that only count.

use super::*;
use crate::game::decline;

/// Each method's bid, and the work that it still needs.
struct Counters {
    methods: Vec<(Method, Bid, u64)>,
    spent: u64,
}

impl Portfolio for Counters {
    type Answer = Method;

    fn bid(&mut self, method: Method) -> Answered<Bid> {
        let found = self.methods.iter().find(|it| it.0 == method);
        found.map_or(decline("it is absent"), |it| Ok(it.1))
    }

    fn run(&mut self, method: Method, turn: &mut Turn) -> Answered<Option<Method>> {
        let (_, _, needed) = self.methods.iter_mut().find(|it| it.0 == method).unwrap();
        turn.spent = turn.allowed.min(*needed);
        *needed -= turn.spent;
        self.spent += turn.spent;
        Ok((*needed == 0).then_some(method))
    }
}

fn solve(scheduler: &mut Scheduler, methods: &[(Method, Bid, u64)]) -> (Option<Method>, u64) {
    let mut counters = Counters { methods: methods.to_vec(), spent: 0 };
    (scheduler.solve(&LIST, &mut counters).unwrap(), counters.spent)
}

#[test]
fn two_rivals_take_at_most_three_times_the_work_of_the_better() {
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| {
            let bits = random.u32(1..40);
            random.u64(1..1 << bits)
        });
        let search = (Method::Memo, FULL_SHARE, a);
        for rival in [(Method::Retrograde, FULL_SHARE, b), (Method::Dense, Bid::Price(b / 2), b)] {
            let (_, spent) = solve(&mut Scheduler::new(16), &[search, rival]);
            assert!(spent <= 3 * a.min(b) + 16, "{spent} for {a} and {b}");
        }
    }
}

#[test]
fn small_questions_add_up_to_a_price() {
    let methods = [(Method::Dense, Bid::Price(1000), 5000), (Method::Memo, FULL_SHARE, 100)];
    let mut scheduler = Scheduler::new(FIRST_TURN);
    let winners: Vec<_> = (0..12).filter_map(|_| solve(&mut scheduler, &methods).0).collect();
    assert_eq!(winners.iter().position(|&winner| winner == Method::Dense), Some(10));
    assert_eq!(winners[11], Method::Memo);
}

#[test]
fn a_standby_works_only_when_nobody_else_will() {
    let standby = (Method::Stages, Bid::Standby("it is slow"), 1);
    let mut scheduler = Scheduler::new(16);
    let with_rival = solve(&mut scheduler, &[standby, (Method::Memo, FULL_SHARE, 1 << 30)]);
    assert_eq!(with_rival, (Some(Method::Memo), 1 << 30));
    assert_eq!(solve(&mut scheduler, &[standby]), (Some(Method::Stages), 1));
    assert_eq!(solve(&mut scheduler, &[]), (None, 0));
}
