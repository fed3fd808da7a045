//! `mexer play`.

use std::io::{self, BufRead, IsTerminal, Read};

use clap::Args;
use hashbrown::HashSet;
use serde::Serialize;

use super::common::{Common, Loaded};
use super::json::ValueKeys;
use super::output::Output;
use super::start::Start;
use super::words::{self, joined};
use crate::engine::{Referee, RuleReferee, StepOf};
use crate::game::{Error, ErrorKind, Kind, Outcome, Player, Result, Value};
use crate::lang::Move;
use crate::query::{Adviser, Listing, Progress, Reply, Source};
use crate::text::counted;

const MOVES_SHOWN: usize = 24;
const LONGEST_LINE: u64 = 1 << 16;
const HELP: &str = "Type a move, or just its arguments; or hint, undo or quit.";

#[derive(Args)]
pub(super) struct Arguments {
    /// Let mexer move first
    #[arg(long)]
    second: bool,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    common: Common,
}

/// One game between a person and the program.
struct Contest<'a> {
    adviser: &'a mut Adviser<RuleReferee>,
    output: &'a mut Output,
    person: Player,
    progress: Progress,
    /// Each move, with how things stood before it.
    history: Vec<(Progress, Move)>,
    /// Those that the person has been told of.
    theories: Vec<Source>,
}

#[derive(Serialize)]
struct Record {
    moves: Vec<String>,
    /// For the person, if the game was played out.
    #[serde(flatten)]
    result: Option<ValueKeys>,
}

pub(super) fn run(arguments: &Arguments, output: &mut Output) -> Result<()> {
    let Loaded { name, mut session, settings } = arguments.common.load(None, output)?;
    if arguments.second && session.program.puzzle {
        return Err(Error::new(ErrorKind::Input, "a one-player game has no --second player"));
    }
    let (game, progress) = arguments.start.reach(&mut session, &settings)?;
    let person = if arguments.second { progress.to_move.other() } else { progress.to_move };
    let (adviser, history, theories) = (session.adviser(game), Vec::new(), Vec::new());
    let mut contest = Contest { adviser, output, person, progress, history, theories };
    contest.introduce(&name)?;
    let result = contest.play()?.map(|value| ValueKeys { value, distance: None, grundy: None });
    let moves = contest.history.iter().map(|(_, label)| label.to_string()).collect();
    if output.json {
        output.object(&Record { moves, result })?;
    }
    arguments.common.explain(&session, output);
    Ok(())
}

impl Contest<'_> {
    fn kind(&self) -> Kind {
        self.adviser.referee.traits().kind
    }

    fn is_puzzle(&self) -> bool {
        self.adviser.referee.traits().puzzle
    }

    /// With `--json`, standard output is kept for the record of the game.
    fn say(&mut self, line: &str) -> Result<()> {
        if self.output.json {
            self.output.remark(line);
            return Ok(());
        }
        self.output.line(line).and_then(|()| self.output.send())
    }

    fn introduce(&mut self, name: &str) -> Result<()> {
        let variant = &self.adviser.referee.variant;
        let aim = match (self.kind(), self.person) {
            (Kind::Cost, Player::First) => "You want the total cost low.",
            (Kind::Cost, Player::Second) => "You want the total cost high.",
            _ => "",
        };
        let lines =
            [&words::heading(name, variant), variant.program().description.trim(), aim, HELP];
        self.say(&joined(lines.into_iter().filter(|line| !line.is_empty()), "\n"))
    }

    /// The result for the person, unless they leave first.
    fn play(&mut self) -> Result<Option<Value>> {
        let mut seen_this_turn = HashSet::new();
        loop {
            self.show()?;
            if let Some(ending) = self.adviser.referee.ending(&self.progress.position)? {
                return self.conclude(ending).map(Some);
            }
            if self.progress.to_move == self.person {
                seen_this_turn.clear();
                if !self.take_turn()? {
                    return Ok(None);
                }
            } else if seen_this_turn.insert(self.progress.position.clone()) {
                let (step, _) = self.consult()?;
                self.say(&format!("mexer plays {}", step.label))?;
                self.advance(step);
            } else {
                self.say("mexer can keep the turn for ever, so play is endless.")?;
                return self.conclude_endless().map(Some);
            }
        }
    }

    fn advance(&mut self, step: StepOf<RuleReferee>) {
        self.history.push((self.progress.clone(), step.label.clone()));
        self.progress.advance(self.kind(), step);
    }

    /// A lead of the player to move, as the person's.
    fn for_person(&self, lead: i128) -> i128 {
        if self.progress.to_move == self.person { lead } else { -lead }
    }

    fn show(&mut self) -> Result<()> {
        let Progress { position, to_move, banked } = &self.progress;
        let shown = words::shown(&mut self.adviser.referee, position, *to_move)?;
        let tally = match self.kind() {
            Kind::Outcome => String::new(),
            Kind::Score if self.is_puzzle() => format!("\nscore so far: {banked}"),
            Kind::Score => format!("\nyour lead so far: {}", self.for_person(*banked)),
            Kind::Cost => format!("\ncost so far: {banked}"),
        };
        self.say(&format!("\n{shown}{tally}"))
    }

    fn consult(&mut self) -> Result<(StepOf<RuleReferee>, Reply<Move>)> {
        let advice = self.adviser.advise(&self.progress.position)?;
        if matches!(advice.source, Source::Theory { .. }) && !self.theories.contains(&advice.source)
        {
            self.theories.push(advice.source.clone());
            self.say(&format!("mexer relies on {}.", words::source(&advice.source)))?;
        }
        Ok((self.adviser.follow(&self.progress.position, &advice)?, advice))
    }

    /// Asks until the position changes. False if the person leaves instead.
    fn take_turn(&mut self) -> Result<bool> {
        let Listing { steps, has_more } =
            Listing::of(&self.adviser.referee, &self.progress.position, MOVES_SHOWN)?;
        let labels = steps.iter().map(|step| step.label.to_string());
        let labels = joined(labels.chain(has_more.then(|| "…".into())), " ");
        self.say(&format!("your moves: {labels}"))?;
        while let Some(line) = self.prompt()? {
            let outcome = match line.to_lowercase().as_str() {
                "" => Ok(false),
                "quit" => break,
                "help" | "?" => self.say(HELP).map(|()| false),
                "hint" => self.hint().map(|()| false),
                "undo" => self.undo(),
                _ => self.progress.find_loosely(&mut self.adviser.referee, &line).map(|step| {
                    self.advance(step);
                    true
                }),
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
        // The time cap is on each of the program's moves, and not on the person's.
        let budget = self.adviser.referee.budget();
        budget.restart_clock();
        if is_typed {
            self.output.watch(budget, false);
        }
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim();
        if is_text && (!is_typed || line.is_empty()) {
            self.output.line(text)?;
        }
        Ok((!line.is_empty()).then(|| text.into()))
    }

    fn hint(&mut self) -> Result<()> {
        let (step, advice) = self.consult()?;
        let within = advice.distance.map(|moves| format!(" in {}", counted(moves, "move")));
        let (label, within) = (step.label, within.unwrap_or_default());
        self.say(&match Value::new(self.kind(), advice.worth.value) {
            Value::Outcome(Outcome::Win) => format!("hint: {label} wins{within}"),
            Value::Outcome(Outcome::Draw) => format!("hint: {label} holds the draw"),
            Value::Outcome(_) if self.is_puzzle() => "hint: it cannot be solved from here".into(),
            Value::Outcome(_) if within.is_empty() => "hint: every move loses to best play".into(),
            Value::Outcome(_) => format!("hint: every move loses; {label} the slowest,{within}"),
            Value::Score(score) => format!("hint: {label} is worth {score:+} from here on"),
            cost => format!("hint: {label} makes the cost from here on {cost}"),
        })
    }

    /// Takes back the person's last move, and the replies to it.
    fn undo(&mut self) -> Result<bool> {
        let last = self.history.iter().rposition(|(before, _)| before.to_move == self.person);
        let Some((before, label)) = last.and_then(|last| self.history.drain(last..).next()) else {
            return self.say("There is no move of yours to take back.").map(|()| false);
        };
        self.progress = before;
        self.say(&format!("{label} is taken back.")).map(|()| true)
    }

    fn conclude(&mut self, ending: i64) -> Result<Value> {
        let total = self.progress.banked + i128::from(ending);
        let narrow = |total| {
            i64::try_from(total)
                .map_err(|_| Error::new(ErrorKind::Rules, "a total does not fit in 64 bits"))
        };
        let result = match Value::new(self.kind(), ending) {
            Value::Cost(None) => Value::Cost(None),
            Value::Cost(_) => Value::Cost(Some(narrow(total)?)),
            _ => Value::new(self.kind(), narrow(self.for_person(total))?),
        };
        self.announce(result)
    }

    fn conclude_endless(&mut self) -> Result<Value> {
        self.announce(match (self.kind(), self.adviser.referee.traits().endless_winner) {
            (Kind::Cost, _) => Value::Cost(None),
            (_, None) => Value::Outcome(Outcome::Draw),
            (_, Some(winner)) => {
                Value::Outcome(if winner == self.person { Outcome::Win } else { Outcome::Loss })
            }
        })
    }

    fn announce(&mut self, result: Value) -> Result<Value> {
        let points = |score: i64| counted(score.unsigned_abs(), "point");
        self.say(&match (result, self.is_puzzle()) {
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
            (Value::Cost(_), _) => format!("The total cost is {result}."),
        })?;
        Ok(result)
    }
}
