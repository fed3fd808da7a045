//! The moves that the page has played: where they lead, and what each player has got by them.

use std::collections::HashMap;

use mexer::questions::{About, State, Step};
use mexer::{Error, Kind, Outcome, Player, Result, Session, Value};

use super::explorer::Asked;
use crate::words::{borrowed, counted};

pub(super) struct Tally {
    pub about: About,
    pub start: State,
    pub state: State,
    /// Each move, and who made it.
    pub played: Vec<(String, Player)>,
    /// Who last made a move by clicking each name.
    pub clickers: HashMap<String, Player>,
    /// Why the next move asked for was not played.
    pub refusal: Option<Error>,
    /// The player to move has come round to a position without giving up the turn.
    pub is_circling: bool,
    /// What each player's moves have gained or cost.
    pub totals: [i128; 2],
}

pub(super) fn side(player: Player) -> &'static str {
    if player == Player::First { "first" } else { "second" }
}

impl Tally {
    pub fn of(session: &mut Session, asked: &Asked) -> Result<Self> {
        let start = match (&asked.sum[..], &asked.plus[..]) {
            ([], []) if asked.reached => session.resume()?,
            ([], []) => session.start()?,
            (sum, plus) => session.start_sum(&borrowed(sum), &borrowed(plus))?,
        };
        let (played, clickers, refusal, is_circling, totals) = Default::default();
        let (about, state) = (session.about(), start.clone());
        let mut tally =
            Self { about, start, state, played, clickers, refusal, is_circling, totals };
        let mut this_turn = Vec::new();
        for text in &asked.moves {
            match session.step(&tally.state, text) {
                Ok(step) => {
                    // The page keeps the text that comes back, which says how the dice fell.
                    let step = step.throw(fastrand::f64());
                    let names = session.clicks(&tally.state, &step).unwrap_or_default().concat();
                    tally
                        .clickers
                        .extend(names.into_iter().map(|name| (name, tally.state.to_move)));
                    this_turn.push(tally.state.position.clone());
                    if step.state.to_move != tally.state.to_move {
                        this_turn.clear();
                    }
                    tally.advance(step);
                }
                Err(error) => return Ok(Self { refusal: Some(error), ..tally }),
            }
        }
        Ok(Self {
            is_circling: !tally.about.has_chance && this_turn.contains(&tally.state.position),
            ..tally
        })
    }

    fn advance(&mut self, Step { text, state, .. }: Step) {
        let mover = self.state.to_move;
        let sign = if self.about.kind == Kind::Score && state.to_move != mover { -1 } else { 1 };
        self.totals[mover as usize] += sign * state.banked - self.state.banked;
        self.played.push((text, mover));
        self.state = state;
    }

    /// What has been gained or spent, as labels and amounts.
    pub fn so_far(&self) -> Vec<[String; 2]> {
        let row = |label: &str, amount: i128| [label.into(), amount.to_string()];
        let [first, second] = self.totals;
        match (self.about.kind, self.about.is_puzzle) {
            (Kind::Score, true) => vec![row("Score so far", self.state.banked)],
            (Kind::Cost, true) => vec![row("Cost so far", self.state.banked)],
            (Kind::Score, _) => vec![row("First player", first), row("Second player", second)],
            (Kind::Cost, _) => vec![
                row("First player's moves", first),
                row("Second player's moves", second),
                row("Cost so far", self.state.banked),
            ],
            _ => Vec::new(),
        }
    }

    /// What is still to come, and the total that it makes. `value` is the position's.
    pub fn outlook(&self, value: Value) -> Vec<[String; 2]> {
        let banked = self.state.banked;
        let amounts = match value {
            Value::Score(rest) => [rest.into(), banked + i128::from(rest)].map(|it| self.lead(it)),
            Value::Cost(Some(rest)) => [rest.to_string(), (banked + i128::from(rest)).to_string()],
            Value::Cost(None) => ["infinite".into(), "infinite".into()],
            Value::Expected(rest) if self.about.kind != Kind::Outcome => {
                return vec![["Still to come, on average".into(), rest.to_string()]];
            }
            _ => return Vec::new(),
        };
        let labels = ["Still to come", "Total with best play"];
        labels.into_iter().zip(amounts).map(|(label, amount)| [label.into(), amount]).collect()
    }

    /// What an end rule has added to the totals, if anything.
    pub fn at_the_end(&self, result: Value) -> Option<[String; 2]> {
        let (Value::Score(total) | Value::Cost(Some(total))) = result else { return None };
        let last = i128::from(total) - self.state.banked;
        let amount =
            if self.about.kind == Kind::Score { self.lead(last) } else { last.to_string() };
        (last != 0).then(|| ["At the end".into(), amount])
    }

    /// A score for the player to move, as one for whoever began, since the start's value is theirs.
    fn lead(&self, score: i128) -> String {
        let starter = self.start.to_move;
        let score = if self.state.to_move == starter { score } else { -score };
        let score = if score == 0 { "0".into() } else { format!("{score:+}") };
        if self.about.is_puzzle {
            score
        } else {
            format!("{score} for the {} player", side(starter))
        }
    }

    /// How the game has ended, in a sentence. `result` is for the player to move, and `own` is the
    /// person's side, if they play the engine.
    pub fn ending(&self, result: Value, own: &str) -> String {
        let (mover, moves) = (self.state.to_move, counted(self.played.len() as u64, "move"));
        let won = |winner| match own {
            "" => format!("The {} player wins after {moves}.", side(winner)),
            _ if own == side(winner) => format!("You win after {moves}."),
            _ => format!("mexer wins after {moves}."),
        };
        match (result, self.about.is_puzzle) {
            (Value::Outcome(Outcome::Win), true) => format!("Solved in {moves}."),
            (Value::Outcome(_) | Value::Cost(None), true) => "This is a dead end.".into(),
            (Value::Outcome(Outcome::Win), _) => won(mover),
            (Value::Outcome(Outcome::Loss), _) => won(mover.other()),
            (Value::Outcome(Outcome::Draw), _) => format!("It is a draw after {moves}."),
            (Value::Score(score), _) => format!("The final score is {}.", self.lead(score.into())),
            _ => format!("The total cost is {result}."),
        }
    }
}
