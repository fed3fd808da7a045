//! The scheduler: which method works next, and for how long.
//!
//! Nobody can tell beforehand which method suits a game, so the methods take turns. The scheduler
//! knows nothing of them but their [bids](Bid). It counts *work*, never time, so a question is
//! planned alike on every machine. A unit of work is one move generated, or four loop steps of the
//! rules: 5 to 20 ns.

mod method;
mod precedent;
#[cfg(test)]
mod tests;

use method::LIST;
pub use method::Method;
pub(crate) use method::{Feature, Features};
pub(crate) use precedent::Precedent;

use crate::game::{Answered, Error, ErrorKind, Goal, Result, Traits, Unanswered, unless_declined};
use crate::text::counted;

/// The shortest turn.
pub(crate) const FIRST_TURN: u64 = 1 << 16;

/// A task has taken long after so much work, and a price is out of reach from so much on.
const LONG_WAIT: u64 = 1 << 24;
const OUT_OF_REACH: u64 = 1 << 31;

/// A question for the methods, about positions or their keys.
pub(crate) struct Task<'a, P> {
    /// One, unless the scope is everything.
    pub starts: &'a [P],
    pub goal: Goal,
    pub scope: Scope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// The start's worth or, given a bound, any whose [rank](Goal::rank) is on the same side of it.
    Start { bound: Option<i64> },
    /// Every position that can be reached.
    Everything,
}

impl<P> Task<'_, P> {
    pub fn wants_all(&self) -> bool {
        self.scope == Scope::Everything
    }

    pub fn features(&self, traits: &Traits) -> Features {
        Features::new(traits, self.goal).with_if(self.wants_all(), Feature::EveryPosition)
    }
}

/// The terms on which a method will work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bid {
    /// It can pause and carry on. It does one unit of work for every `one_in` on the clock.
    Share { one_in: u64 },
    /// It cannot pause, or needs much memory at once. It starts when the clock has advanced so far
    /// since its last answer, and holds back any later method on the list that names a price.
    Price(u64),
    /// It stands by until the clock has advanced so far since its last answer. Then it does `work`
    /// units for every `one_in` on the clock. With more than a full share it holds back prices, as
    /// an earlier price does.
    Later { after: u64, work: u64, one_in: u64 },
    /// It can serve, but should only if no other will. The reason is worded to follow "since".
    Standby(&'static str),
}

pub(crate) const FULL_SHARE: Bid = Bid::Share { one_in: 1 };

/// What a method is given, and what it reports.
pub(crate) struct Turn {
    /// The work after which it should pause.
    pub allowed: u64,
    /// How far the clock has advanced since the method's last answer.
    pub waited: u64,
    /// No other method is working on the task.
    pub is_alone: bool,
    pub spent: u64,
    /// It also did work whose amount depends on how threads were timed.
    pub has_uncounted: bool,
}

/// The methods, with a task in hand.
pub(crate) trait Portfolio {
    type Answer;

    fn bid(&mut self, method: Method) -> Answered<Bid>;

    /// `None` if it has paused, or has a new bid to make.
    fn run(&mut self, method: Method, turn: &mut Turn) -> Answered<Option<Self::Answer>>;

    /// Hears that a task has taken long, and that only searches are left to try.
    fn despair(&mut self) {}
}

/// Shares out the work on one game. Its accounts run on from task to task, so many small questions
/// together can earn a table that none of them would.
pub(crate) struct Scheduler {
    first_turn: u64,
    /// The work that a method with a full share has been given.
    clock: u64,
    /// A method that has the first turn, of this length, if it bids for a share.
    pub favourite: Option<(Method, u64)>,
    accounts: [Account; LIST.len()],
}

#[derive(Clone, Copy, Default)]
struct Account {
    /// The time on the clock that its work so far has used up.
    due: u64,
    answered_at: u64,
    answers: u64,
    work: u64,
    has_uncounted: bool,
    /// How things stood when it was last asked.
    status: Status,
}

impl Account {
    /// Whether it may yet end a task that searches cannot.
    fn has_prospects(&self) -> bool {
        match self.status {
            Status::Bid(Bid::Price(price)) => price < OUT_OF_REACH,
            Status::Bid(Bid::Later { work, one_in, .. }) => work > one_in,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Default)]
enum Status {
    #[default]
    Unasked,
    Declined(&'static str),
    Bid(Bid),
    Answered,
    Failed,
}

/// A method's place in the list, and its turn.
struct Next {
    place: usize,
    allowed: u64,
    rate: Rate,
    is_alone: bool,
}

/// So much work for every `one_in` on the clock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rate {
    work: u64,
    one_in: u64,
}

const FREE: Rate = Rate { work: 1, one_in: 0 };

/// Whether the method would keep to a turn.
fn is_shared(bid: Option<Bid>) -> bool {
    matches!(bid, Some(Bid::Share { .. }))
}

impl Scheduler {
    pub fn new(first_turn: u64) -> Self {
        Self { first_turn, clock: 0, accounts: Default::default(), favourite: None }
    }

    /// Gives turns to `methods` until one answers. `None` if all decline.
    pub fn solve<P: Portfolio>(
        &mut self,
        methods: &[Method],
        portfolio: &mut P,
    ) -> Result<Option<P::Answer>> {
        let began = self.clock;
        let mut has_given_up = [false; LIST.len()];
        loop {
            // Each round is as long as all those before it.
            let round = self.first_turn.max(self.clock - began);
            let mut bid = |method| portfolio.bid(method);
            let next = match self.favourite.take().filter(|it| methods.contains(&it.0)) {
                Some((method, allowed)) if is_shared(unless_declined(bid(method))?) => {
                    Some(Next { place: method.place(), allowed, rate: FREE, is_alone: false })
                }
                _ => self.next(methods, &has_given_up, round, &mut bid)?,
            };
            let Some(next) = next else { return Ok(None) };
            if self.clock - began >= LONG_WAIT && !self.accounts.iter().any(Account::has_prospects)
            {
                portfolio.despair();
            }
            let account = &mut self.accounts[next.place];
            let mut turn = Turn {
                allowed: next.allowed,
                waited: self.clock - account.answered_at,
                is_alone: next.is_alone,
                spent: 0,
                has_uncounted: false,
            };
            let result = portfolio.run(LIST[next.place], &mut turn);
            account.work = account.work.saturating_add(turn.spent);
            account.has_uncounted |= turn.has_uncounted;
            let used = turn.spent.max(1).saturating_mul(next.rate.one_in).div_ceil(next.rate.work);
            account.due = account.due.saturating_add(used);
            match result {
                Ok(None) => {}
                Ok(Some(answer)) => {
                    self.credit(LIST[next.place], 0);
                    return Ok(Some(answer));
                }
                Err(Unanswered::Declined(reason)) => {
                    account.status = Status::Declined(reason);
                    has_given_up[next.place] = true;
                }
                Err(Unanswered::Failed(error)) => {
                    account.status = Status::Failed;
                    return Err(error);
                }
            }
        }
    }

    /// Takes bids, and picks a method whose price is met, or else the one that is furthest behind.
    fn next(
        &mut self,
        methods: &[Method],
        has_given_up: &[bool],
        round: u64,
        bid: &mut dyn FnMut(Method) -> Answered<Bid>,
    ) -> Result<Option<Next>> {
        let to_the_end = |place, is_alone| Next { place, allowed: u64::MAX, rate: FREE, is_alone };
        let mut priced = None::<(usize, u64)>;
        let mut standby = None;
        let mut furthest_behind = None::<(u64, usize, Rate)>;
        let mut sharers = 0;
        let (mut latecomer, mut are_prices_held) = (None, false);
        for &method in methods {
            let place = method.place();
            if has_given_up[place] {
                continue;
            }
            let account = &mut self.accounts[place];
            let bid = match bid(method) {
                Ok(bid) => bid,
                Err(Unanswered::Failed(error)) => return Err(error),
                Err(Unanswered::Declined(reason)) => {
                    account.status = Status::Declined(reason);
                    continue;
                }
            };
            account.status = Status::Bid(bid);
            are_prices_held |= matches!(bid, Bid::Later { work, one_in, .. } if work > one_in);
            let rate = match bid {
                Bid::Price(_) if are_prices_held => continue,
                Bid::Share { one_in } => Rate { work: 1, one_in },
                Bid::Later { after, work, one_in } if self.clock - account.answered_at >= after => {
                    Rate { work, one_in }
                }
                Bid::Later { .. } => {
                    latecomer = Some(place);
                    continue;
                }
                Bid::Standby(_) => {
                    standby = standby.or(Some(place));
                    continue;
                }
                Bid::Price(price) => {
                    let starts_at = account.answered_at.saturating_add(price);
                    // A later method may have to set itself up before it can bid.
                    if priced.is_none() && starts_at <= self.clock {
                        return Ok(Some(to_the_end(place, methods.len() == 1)));
                    }
                    priced = priced.or(Some((place, starts_at)));
                    continue;
                }
            };
            account.due = account.due.max(self.clock);
            let own = (account.due, place, rate);
            furthest_behind = Some(furthest_behind.map_or(own, |other| own.min(other)));
            sharers += 1;
        }
        let Some((due, place, rate)) = furthest_behind else {
            if let Some((place, _)) = priced {
                return Ok(Some(to_the_end(place, true)));
            }
            return Ok(standby.or(latecomer).map(|place| to_the_end(place, true)));
        };
        self.clock = due;
        let span = match priced {
            Some((place, starts_at)) if starts_at <= due => {
                return Ok(Some(to_the_end(place, false)));
            }
            Some((_, starts_at)) => round.min(starts_at - due),
            None => round,
        };
        let is_alone = sharers == 1 && priced.is_none();
        let allowed = span.saturating_mul(rate.work).div_ceil(rate.one_in);
        Ok(Some(Next { place, allowed, rate, is_alone }))
    }

    pub fn work(&self) -> u64 {
        self.accounts.iter().map(|account| account.work).fold(0, u64::saturating_add)
    }

    /// Notes an answer, and any work on it that was done out of turn.
    pub fn credit(&mut self, method: Method, work: u64) {
        let account = &mut self.accounts[method.place()];
        account.answered_at = self.clock;
        account.answers += 1;
        account.work = account.work.saturating_add(work);
        account.status = Status::Answered;
    }

    /// The error for when each of the methods that `choice` allows has declined.
    pub fn refusal(&self, choice: Method, methods: &[Method]) -> Error {
        let message = match self.accounts[methods[methods.len() - 1].place()].status {
            Status::Declined(reason) => format!("--method {choice} cannot serve, since {reason}"),
            _ => format!("--method {choice} cannot serve"),
        };
        Error::new(ErrorKind::Unsupported, message).help("leave out --method")
    }

    /// A line for each method that was asked: what it spent, and what came of that.
    pub fn explain(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (method, account) in LIST.iter().zip(&self.accounts) {
            let mut facts = Vec::new();
            if account.work > 0 || account.has_uncounted {
                facts.push(format!("spent {} of work", counted(account.work, "unit")));
            }
            if account.has_uncounted {
                facts.push("went on uncounted, with every thread that it could use".into());
            }
            if account.answers > 0 {
                facts.push(format!("answered {}", counted(account.answers, "question")));
            }
            facts.extend(match account.status {
                Status::Unasked => continue,
                Status::Declined(reason) => Some(format!("declined, since {reason}")),
                Status::Failed => Some("was stopped by an error".into()),
                _ if account.answers > 0 => None,
                Status::Bid(Bid::Standby(reason)) => Some(format!("stood by, since {reason}")),
                Status::Bid(Bid::Share { .. } | Bid::Later { .. }) if account.work > 0 => {
                    Some("did not finish".into())
                }
                Status::Bid(Bid::Price(price @ 1..)) => {
                    Some(format!("was waiting for the others to spend {price}"))
                }
                Status::Bid(_) | Status::Answered => Some("was not needed".into()),
            });
            lines.push(format!("{method}: {}.", facts.join("; ")));
        }
        lines
    }
}
