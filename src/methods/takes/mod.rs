//! Games of one pile, in which the last take limits the next. A position is won exactly if it allows
//! the pile's *least winning take*, which comes from a base or else from a table.

mod base;
mod reader;
mod shape;
mod terms;

use std::sync::Arc;

use hashbrown::HashMap;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use self::base::{Base, LARGEST_PILE};
use self::reader::{Effect, Formulas};
use self::shape::Shape;
use self::terms::{Interval, Opaque, Ranges, Term, Unknown};
use super::{Advice, Aim, Context, Obstacle, PRICE_OF_A_LOOK, RuleMethod};
use crate::compile::Variant;
use crate::game::{Answered, Budget, Goal, Theorem, Worth, decline};
use crate::lang::ir::{Builtin, Expr, ExprKind};
use crate::lang::{Machine, Move, Position, Type, Value};
use crate::schedule::{Bid, Method, Task, Turn};

/// A smaller pile is left to a table, which needs no theorem.
const SMALLEST_PILE: u64 = 1 << 12;
const LARGEST_TABLE: u64 = 1 << 30;
/// Games are forgotten when there are so many.
const MOST_GAMES: usize = 64;
const NOT_TWO_INTEGERS: Obstacle = "a position is not a pile and a limit on takes";
const FAILS: Obstacle = "the limit on takes cannot be worked out";

const THEOREM: &str = "\
# One pile, and a take of q limits the next to some f(q) >= 1, where f(q + 1) >= f(q) - 1.
# Start a base at 1, and extend it by its least term whose f reaches its top term. Write the pile
# greedily as a sum of terms: the smallest is the least take that wins (Schwenk).
";

/// The rules, with a value for each field that no move changes.
struct Game {
    shape: Shape,
    base: Base,
    /// For the piles from 1 on, the least winning take; and for the takes from 1 on, f.
    least: Vec<u32>,
    limits: Vec<u32>,
}

/// A position that suits the method.
struct Start {
    game: usize,
    pile: u64,
    /// The greatest take that each rule allows.
    limits: Vec<u64>,
}

pub(super) struct Takes {
    /// `Base`, or `Thresholds` for a table.
    method: Method,
    variant: Variant,
    budget: Budget,
    machine: Machine,
    /// Found when first needed, with the fields that no move changes.
    formulas: Option<Result<(Formulas, Vec<usize>), Obstacle>>,
    games: Vec<Game>,
    places: HashMap<Vec<Value>, Result<usize, Obstacle>>,
    /// The last position that was solved, and its winning move.
    solved: Option<(Position, Option<Move>)>,
    theorem: Arc<Theorem>,
    was_used: bool,
    /// What kept a game of the right shape from an answer.
    near_miss: Option<String>,
}

fn run_opaque(machine: &mut Machine, function: &Opaque, args: &[BigInt]) -> Option<BigInt> {
    let expr = |kind| Expr { kind, ty: Type::Int, span: machine.setup().program.fields[0].span };
    let mut args: Vec<_> = args.iter().map(|n| expr(ExprKind::Literal(n.clone().into()))).collect();
    let call = match function {
        Opaque::Binary(op) => args.remove(0).binary(*op, args.remove(0)),
        Opaque::Builtin(builtin) => expr(ExprKind::Builtin(*builtin, args)),
        Opaque::Call(function) => expr(ExprKind::Call(*function, args)),
        Opaque::ItemOf(list) => expr(ExprKind::Literal(list.clone())).at(args.remove(0)),
    };
    match machine.closed_value(&call)? {
        Value::Big(number) => Some((*number).clone()),
        number => number.as_i64().map(BigInt::from),
    }
}

impl Takes {
    pub fn new(variant: &Variant, budget: &Budget, method: Method) -> Self {
        let fields = &variant.program().fields;
        let may_suit =
            (2..=8).contains(&fields.len()) && fields.iter().all(|it| it.ty == Type::Int);
        Self {
            method,
            variant: variant.clone(),
            budget: budget.clone(),
            machine: Machine::new(variant.setup.clone(), budget.clone()),
            formulas: (!may_suit).then_some(Err(NOT_TWO_INTEGERS)),
            games: Vec::new(),
            places: HashMap::new(),
            solved: None,
            theorem: Arc::new(Theorem {
                name: "smallest_term".into(),
                text: THEOREM.into(),
                formula: None,
            }),
            was_used: false,
            near_miss: None,
        }
    }

    fn read(&mut self) -> Result<(Formulas, Vec<usize>), Obstacle> {
        let program = self.variant.program();
        let formulas = reader::read(program, &mut self.machine)
            .ok_or("a move is not arithmetic on one argument from a range")?;
        let is_kept = |&field: &usize| {
            formulas
                .moves
                .iter()
                .all(|it| it.after.get(field) == Some(&Unknown::Field(field).into()))
        };
        let kept = (0..program.fields.len()).filter(is_kept).collect();
        Ok((formulas, kept))
    }

    fn game(&mut self, position: &Position) -> Answered<usize> {
        if self.formulas.is_none() {
            let formulas = self.read();
            // What a cap cut short must not be remembered as an obstacle.
            self.budget.poll()?;
            self.formulas = Some(formulas);
        }
        let (formulas, kept) = match self.formulas.as_ref().expect("they have been read") {
            Ok(read) => read,
            Err(obstacle) => return decline(obstacle),
        };
        let key: Vec<_> = kept.iter().map(|&field| position.fields[field].clone()).collect();
        if let Some(known) = self.places.get(&key) {
            return known.or_else(decline);
        } else if self.places.len() == MOST_GAMES {
            self.places.clear();
            self.games.clear();
        }
        let fixed = |term: &Term| {
            Ranges::default().substitute(term, &|unknown| match unknown {
                Unknown::Field(field) if kept.contains(&field) => {
                    Term::number(position.fields[field].as_i128().unwrap_or(0))
                }
                other => other.into(),
            })
        };
        let effect = |it: &Effect| Effect {
            legal: fixed(&it.legal),
            after: it.after.iter().map(fixed).collect(),
        };
        let formulas = Formulas {
            moves: formulas.moves.iter().map(effect).collect(),
            ends: formulas.ends.iter().map(|(test, is_loss)| (fixed(test), *is_loss)).collect(),
        };
        let place = shape::find(&formulas, position.fields.len()).map(|shape| {
            let base = Base::new(&shape.f, &self.budget);
            self.games.push(Game { shape, base, least: Vec::new(), limits: Vec::new() });
            self.games.len() - 1
        });
        if let Err(obstacle @ (shape::OTHER_END | shape::OTHER_MEMORY)) = place {
            self.near_miss = Some(obstacle.into());
        }
        self.places.insert(key, place);
        place.or_else(decline)
    }

    fn start(&mut self, position: &Position) -> Answered<Start> {
        let game = self.game(position)?;
        let (shape, machine) = (&self.games[game].shape, &mut self.machine);
        let field = |field: usize| position.fields[field].as_i128().map(BigInt::from);
        let size = field(shape.pile.field).map(|it| (it - &shape.pile.origin) * shape.pile.sign);
        let Some(pile @ 1..=LARGEST_PILE) = size.and_then(|size| size.to_u64()) else {
            return decline("the pile is empty, or too large");
        };
        let known = |unknown| match unknown {
            Unknown::Field(index) => field(index),
            _ => Some(pile.into()),
        };
        let mut value =
            |term: &Term| match term.value(&known, &mut |it, args| run_opaque(machine, it, args)) {
                Some(limit) => Ok(limit.max(BigInt::ZERO).to_u64().unwrap_or(u64::MAX)),
                None => decline(FAILS),
            };
        let mut limits = Vec::new();
        for opening in &shape.openings {
            let limit = value(&opening.limit)?;
            let loose = if opening.limit == opening.loose_limit {
                limit
            } else {
                value(&opening.loose_limit)?
            };
            if loose > pile && !(shape.may_overshoot && loose == limit) {
                return decline("a move here can take more than the pile");
            }
            limits.push(limit);
        }
        if !self.variant.program().ends.is_empty() && machine.ending(position)?.is_some() {
            return decline("the game is over");
        } else if !stays_in_bounds(&self.variant, shape, pile) {
            return decline("a field might leave its bounds");
        }
        Ok(Start { game, pile, limits })
    }

    /// Fills in the least winning take of each pile up to this one, and gives the work.
    fn extend_table(&mut self, game: usize, pile: usize) -> Answered<u64> {
        let Game { shape, least, limits, .. } = &mut self.games[game];
        let (mut work, mut charged) = (0, 0);
        self.budget.admit(8 * pile.saturating_sub(least.len()) as u64)?;
        for size in least.len() + 1..=pile {
            let mut take = 1;
            while take < size {
                if limits.len() < take {
                    let mut opaque =
                        |it: &Opaque, args: &[BigInt]| run_opaque(&mut self.machine, it, args);
                    let Some(limit) = shape.f.value(&|_| Some(take.into()), &mut opaque) else {
                        return self
                            .budget
                            .poll()
                            .map_or_else(|error| Err(error.into()), |()| decline(FAILS));
                    };
                    limits.push(limit.max(BigInt::ZERO).to_u32().unwrap_or(u32::MAX));
                    self.budget.charge(16)?;
                }
                if limits[take - 1] < least[size - take - 1] {
                    break;
                }
                take += 1;
            }
            least.push(take as u32);
            work += take as u64;
            if work - charged > 1 << 16 {
                self.budget.charge(work - std::mem::replace(&mut charged, work))?;
            }
        }
        Ok(work)
    }

    fn winning_move(&self, start: &Start, take: u64) -> Option<Move> {
        let rule = start.limits.iter().position(|&limit| take <= limit)?;
        let known = |unknown| Some(if unknown == Unknown::Take { take } else { start.pile }.into());
        let argument =
            self.games[start.game].shape.openings[rule].argument.value(&known, &mut |_, _| None)?;
        let name = self.variant.program().moves[rule].name.as_str().into();
        Some(Move::new(name, vec![argument.into()]))
    }

    /// Whether the least winning take is the first winning move in move order.
    fn counts_up(&self) -> bool {
        let program = self.variant.program();
        program.prefer.is_none()
            && matches!(&program.moves[..], [only] if is_ascending(&only.args[0].1))
            && self
                .games
                .iter()
                .flat_map(|game| &game.shape.openings)
                .all(|it| it.argument == Unknown::Take.into())
    }
}

fn is_ascending(range: &Expr) -> bool {
    match &range.kind {
        ExprKind::Builtin(Builtin::Range, args) => args[2].as_number() == Some(1),
        kind => matches!(kind, ExprKind::Through(..)),
    }
}

fn stays_in_bounds(variant: &Variant, shape: &Shape, pile: u64) -> bool {
    shape.after.iter().enumerate().all(|(field, after)| {
        variant.setup.bounds(field).is_none_or(|(low, high)| {
            let take = (Unknown::Last, Interval::new(1, pile));
            let ranges = Ranges(vec![take, (Unknown::Pile, Interval::new(0, pile - 1))]);
            !shape.may_overshoot
                && ranges
                    .interval(after)
                    .is_some_and(|it| it.low >= low.into() && it.high <= high.into())
        })
    })
}

impl RuleMethod<Position> for Takes {
    fn method(&self) -> Method {
        self.method
    }

    fn known(&mut self, position: &Position, goal: Goal) -> Option<Worth> {
        let (_, winner) =
            self.solved.as_ref().filter(|it| goal == Goal::Outcome && it.0 == *position)?;
        self.was_used = self.method == Method::Base;
        Some(Worth::plain(if winner.is_some() { 1 } else { -1 }))
    }

    fn shows_end(&mut self, position: &Position) -> bool {
        self.known(position, Goal::Outcome).is_some()
    }

    fn bid(&mut self, task: &Task<Position>) -> Answered<Bid> {
        let position = &task.starts[0];
        if self.formulas.is_none() && self.method == Method::Thresholds {
            return Ok(Bid::Price(PRICE_OF_A_LOOK));
        }
        let Start { game, pile, .. } = self.start(position)?;
        let Game { base, least, .. } = &self.games[game];
        match self.method {
            Method::Base if pile - 1 > base.last_take() => {
                let take = base.last_take();
                self.near_miss = Some(format!(
                    "the limit f on takes is not shown to be positive, and to fall by 1 at most, \
                     beyond a take of {take}"
                ));
                decline("the limit on takes is not shown to meet Schwenk's premise")
            }
            Method::Base if pile < SMALLEST_PILE => Ok(Bid::Standby("the pile is small")),
            Method::Base => Ok(Bid::Price(0)),
            _ if pile > LARGEST_TABLE => decline("the pile is too large for a table"),
            _ if pile <= least.len() as u64 => Ok(Bid::Price(0)),
            _ => Ok(Bid::Price((pile - least.len() as u64) / 8)),
        }
    }

    fn run(
        &mut self,
        task: &Task<Position>,
        turn: &mut Turn,
        _: Context<Position>,
    ) -> Answered<bool> {
        let position = &task.starts[0];
        if self.formulas.is_none() {
            return self.game(position).map(|_| false);
        }
        let start = self.start(position)?;
        let take = if self.method == Method::Base {
            let base = &mut self.games[start.game].base;
            let before = base.work();
            let take = base.least_winning_take(start.pile)?;
            turn.spent = base.work() - before;
            take
        } else {
            turn.spent = self.extend_table(start.game, start.pile as usize)?;
            self.games[start.game].least[start.pile as usize - 1].into()
        };
        self.solved = Some((position.clone(), self.winning_move(&start, take)));
        Ok(true)
    }

    fn advise(&mut self, position: &Position, aim: Aim) -> Answered<Advice> {
        let is_small = |own: &mut Self| own.start(position).is_ok_and(|it| it.pile < SMALLEST_PILE);
        if aim != Aim::Keep(Goal::Outcome)
            || self.known(position, Goal::Outcome).is_none()
            || !self.counts_up() && is_small(self)
        {
            return Ok(Advice::Unknown);
        }
        Ok(self.solved.as_ref().and_then(|it| it.1.clone()).map_or(Advice::NoMove, Advice::Move))
    }

    fn take_theorem(&mut self) -> Option<Arc<Theorem>> {
        std::mem::take(&mut self.was_used).then(|| self.theorem.clone())
    }

    fn near_miss(&self) -> Option<String> {
        self.near_miss.clone()
    }

    fn explain(&self) -> Vec<String> {
        let (Some(_), Some(game)) = (&self.solved, self.games.last()) else { return Vec::new() };
        let pile = &self.variant.program().fields[game.shape.pile.field].name;
        let source = match self.method {
            Method::Base => "the limit meets Schwenk's premise, so his base gave".into(),
            _ => format!("a table of {} piles gave", game.least.len()),
        };
        vec![format!(
            "`{pile}` counts a pile and each take limits the next; {source} the least winning take."
        )]
    }
}
