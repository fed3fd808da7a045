//! `mexer play`.

use std::collections::HashSet;
use std::io::{self, BufRead, IsTerminal, Read};

use clap::Args;
use mexer::questions::{About, Advice, State, Step, Valuation};
use mexer::{Error, ErrorKind, Kind, Outcome, Player, Result, Session, Source, Value};
use serde::Serialize;

use crate::common::Common;
use crate::output::Output;
use crate::start::Start;
use crate::words::{counted, joined};

const MOVES_SHOWN: usize = 24;
const LONGEST_LINE: u64 = 1 << 16;
const HELP: &str = "Type a move, or just its arguments; or hint, undo or quit.";

#[derive(Args)]
pub(super) struct Arguments {
    /// Let mexer move first
    #[arg(long)]
    second: bool,
    /// Throw the same dice in every run with this number
    #[arg(long, value_name = "N", help_heading = "Chance")]
    seed: Option<u64>,
    /// Ask what real dice show, for both players
    #[arg(long, conflicts_with = "seed", help_heading = "Chance")]
    dice: bool,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    common: Common,
}

/// One game between a person and the program.
struct Contest<'a> {
    session: &'a mut Session,
    about: About,
    output: &'a mut Output,
    person: Player,
    state: State,
    /// Each move, with how things stood before it.
    history: Vec<(State, String)>,
    /// Those that the person has been told of.
    grounds_told: Vec<String>,
    /// `None` if the person throws real dice.
    random: Option<fastrand::Rng>,
}

#[derive(Serialize)]
struct Record {
    moves: Vec<String>,
    /// For the person, if the game was played out.
    #[serde(flatten)]
    result: Option<Valuation>,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    arguments.common.refuse_site(output)?;
    let mut options = arguments.common.options(output);
    // The time cap is on each of the program's moves, and not on the person's.
    options.limits.is_timeout_total = false;
    arguments.common.run_with(&options, output, |session, output| {
        let about = session.about();
        if arguments.second && about.is_puzzle {
            return Err(Error::new(ErrorKind::Input, "a one-player game has no --second player"));
        }
        let state = arguments.start.reach(session)?;
        let person = if arguments.second { state.to_move.other() } else { state.to_move };
        let (history, grounds_told) = Default::default();
        let random = (!arguments.dice)
            .then(|| arguments.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed));
        let mut contest =
            Contest { session, about, output, person, state, history, grounds_told, random };
        contest.introduce()?;
        let result = contest.play()?.map(Valuation::from);
        let moves = contest.history.into_iter().map(|(_, text)| text).collect();
        if output.json { output.object(&Record { moves, result }) } else { Ok(()) }
    })
}

impl Contest<'_> {
    /// With `--json`, standard output is kept for the record of the game.
    fn say(&mut self, line: &str) -> Result<()> {
        if self.output.json {
            self.output.remark(line);
            return Ok(());
        }
        self.output.line(line).and_then(|()| self.output.send())
    }

    fn introduce(&mut self) -> Result<()> {
        let aim = match (self.about.kind, self.person) {
            (Kind::Cost, Player::First) => "You want the total cost low.",
            (Kind::Cost, Player::Second) => "You want the total cost high.",
            _ => "",
        };
        let heading = self.session.heading(&self.state.position)?;
        let lines = [&heading, self.about.description.trim(), aim, HELP];
        self.say(&joined(lines.into_iter().filter(|line| !line.is_empty()), "\n"))
    }

    /// The result for the person, unless they leave first.
    fn play(&mut self) -> Result<Option<Value>> {
        #[expect(clippy::mutable_key_type, reason = "a position hashes only its fields")]
        let mut seen_this_turn = HashSet::new();
        loop {
            self.show()?;
            if let Some(result) = self.session.result(&self.state)? {
                return self.conclude(result).map(Some);
            }
            if self.state.to_move == self.person {
                seen_this_turn.clear();
                if !self.take_turn()? {
                    return Ok(None);
                }
            } else if seen_this_turn.insert(self.state.position.clone()) {
                let step = self.consult()?.step;
                self.say(&format!("mexer plays {}", step.text))?;
                if !step.falls.is_empty() {
                    seen_this_turn.clear();
                }
                if !self.advance(step)? {
                    return Ok(None);
                }
            } else {
                self.say("mexer can keep the turn for ever, so play is endless.")?;
                let result = self.session.endless_result(&self.state)?;
                return self.conclude(result).map(Some);
            }
        }
    }

    /// Plays a move, and lets it fall. False if the person leaves instead of throwing the dice.
    fn advance(&mut self, mut step: Step) -> Result<bool> {
        if let Some(random) = self.random.as_mut().filter(|_| !step.falls.is_empty()) {
            step = step.throw(random.f64());
            self.say(&format!("it falls as {}", step.text))?;
        }
        while !step.falls.is_empty() {
            let ways =
                step.falls.iter().take(MOVES_SHOWN).map(|it| &it.step.text[step.text.len() + 1..]);
            let more = (step.falls.len() > MOVES_SHOWN).then_some("…");
            self.say(&format!("what is drawn? {}", joined(ways.chain(more), " ")))?;
            let Some(line) = self.prompt()?.filter(|line| line != "quit") else { return Ok(false) };
            match self.session.step(&self.state, &format!("{}={line}", step.text)) {
                Ok(fallen) => step = fallen,
                Err(error) => self.say(error.message())?,
            }
        }
        self.history.push((std::mem::replace(&mut self.state, step.state), step.text));
        Ok(true)
    }

    fn show(&mut self) -> Result<()> {
        let (shown, banked) = (self.session.show(&self.state)?, self.state.banked);
        let tally = match self.about.kind {
            Kind::Score if self.about.is_puzzle => format!("\nscore so far: {banked}"),
            Kind::Score if self.state.to_move == self.person => {
                format!("\nyour lead so far: {banked}")
            }
            Kind::Score => format!("\nyour lead so far: {}", -banked),
            Kind::Cost => format!("\ncost so far: {banked}"),
            _ => String::new(),
        };
        self.say(&format!("\n{shown}{tally}"))
    }

    fn consult(&mut self) -> Result<Advice> {
        let advice = self.session.advise(&self.state)?;
        let grounds = crate::words::grounds(&advice.source, &advice.assumed);
        let is_notable =
            matches!(advice.source, Source::Theory { .. }) || !advice.assumed.is_empty();
        if is_notable && !self.grounds_told.contains(&grounds) {
            self.say(&format!("mexer relies on {grounds}."))?;
            self.grounds_told.push(grounds);
        }
        Ok(advice)
    }

    /// Asks until the position changes. False if the person leaves instead.
    fn take_turn(&mut self) -> Result<bool> {
        let list = self.session.moves(&self.state, MOVES_SHOWN)?;
        let labels = list.moves.iter().map(|step| step.text.as_str());
        let labels = joined(labels.chain(list.has_more.then_some("…")), " ");
        self.say(&format!("your moves: {labels}"))?;
        while let Some(line) = self.prompt()? {
            let outcome = match line.to_lowercase().as_str() {
                "" => Ok(false),
                "quit" => break,
                "help" | "?" => self.say(HELP).map(|()| false),
                "hint" => self.hint().map(|()| false),
                "undo" => self.undo(),
                _ => match self.session.step(&self.state, &line) {
                    Ok(step) => return self.advance(step),
                    Err(error) => Err(error),
                },
            };
            match outcome {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(error) if matches!(error.kind(), ErrorKind::Rules | ErrorKind::File) => {
                    return Err(error);
                }
                Err(error) => self.say(&format!("{}\n{HELP}", error.message()))?,
            }
        }
        Ok(false)
    }

    /// The next line, trimmed; `None` at the end of the input.
    fn prompt(&mut self) -> Result<Option<String>> {
        let (mut input, mut line) = (io::stdin().lock(), Vec::new());
        let (is_text, is_typed) = (!self.output.json, input.is_terminal());
        if is_typed {
            self.output.finish()?;
        }
        if is_text {
            self.output.text("> ").and_then(|()| self.output.send())?;
        }
        let failure = |cause| Error::new(ErrorKind::File, format!("cannot read a move: {cause}"));
        let length = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
        if length.map_err(failure)? as u64 == LONGEST_LINE {
            return Err(Error::new(ErrorKind::Input, "a line of the input is too long for a move"));
        }
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim();
        if is_text && (!is_typed || line.is_empty()) {
            self.output.line(text)?;
        }
        Ok((!line.is_empty()).then(|| text.into()))
    }

    fn hint(&mut self) -> Result<()> {
        let Advice { step, valuation, .. } = self.consult()?;
        let within = valuation.distance.flatten().map(|it| format!(" in {}", counted(it, "move")));
        let (label, within) = (step.text, within.unwrap_or_default());
        self.say(&match valuation.value {
            Value::Outcome(Outcome::Win) => format!("hint: {label} wins{within}"),
            Value::Outcome(Outcome::Draw) => format!("hint: {label} holds the draw"),
            Value::Outcome(_) if self.about.is_puzzle => {
                "hint: it cannot be solved from here".into()
            }
            Value::Outcome(_) if within.is_empty() => "hint: every move loses to best play".into(),
            Value::Outcome(_) => format!("hint: every move loses; {label} the slowest,{within}"),
            Value::Score(score) => format!("hint: {label} is worth {score:+} from here on"),
            Value::Expected(expected) => {
                format!("hint: {label} gives an expected value of {expected}")
            }
            cost => format!("hint: {label} makes the cost from here on {cost}"),
        })
    }

    /// Takes back the person's last move, and the replies to it.
    fn undo(&mut self) -> Result<bool> {
        let last = self.history.iter().rposition(|(before, _)| before.to_move == self.person);
        let Some((before, label)) = last.and_then(|last| self.history.drain(last..).next()) else {
            return self.say("There is no move of yours to take back.").map(|()| false);
        };
        self.state = before;
        self.say(&format!("{label} is taken back.")).map(|()| true)
    }

    /// Takes the result for the player to move, and announces the person's.
    fn conclude(&mut self, result: Value) -> Result<Value> {
        let result = match result {
            _ if self.state.to_move == self.person => result,
            Value::Outcome(Outcome::Win) => Value::Outcome(Outcome::Loss),
            Value::Outcome(Outcome::Loss) => Value::Outcome(Outcome::Win),
            Value::Score(score) => Value::Score(score.saturating_neg()),
            shared => shared,
        };
        let points = |score: i64| counted(score.unsigned_abs(), "point");
        self.say(&match (result, self.about.is_puzzle) {
            (Value::Outcome(Outcome::Win), true) => {
                format!("You solved it in {}.", counted(self.history.len() as u64, "move"))
            }
            (Value::Outcome(_) | Value::Cost(None), true) => "That is a dead end.".into(),
            (Value::Outcome(Outcome::Win), _) => "You win.".into(),
            (Value::Outcome(Outcome::Loss), _) => "mexer wins.".into(),
            (Value::Score(score), true) => format!("Your score is {score}."),
            (Value::Outcome(Outcome::Draw) | Value::Score(0), _) => "It is a draw.".into(),
            (Value::Score(score @ 1..), _) => format!("You win by {}.", points(score)),
            (Value::Score(score), _) => format!("mexer wins by {}.", points(score)),
            _ => format!("The total cost is {result}."),
        })?;
        Ok(result)
    }
}
