//! Reads the page's questions, and keeps the game that they are about.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use mexer::{Detail, Error, ErrorKind, Options, Result, Session};
use serde::Deserialize;
use serde_json::{Value, json};

use super::values::{self, Depth};
use super::wording::{RULES, problem, reworded};
use super::{gallery, position, theories};
use crate::common::Common;
use crate::words::{borrowed, joined, setting_name};

/// Distances that take longer are found only when the user asks.
const QUICK: Duration = Duration::from_secs(1);

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Asked {
    ask: Option<Ask>,
    /// One from the gallery.
    game: Option<String>,
    #[serde(flatten)]
    subject: Subject,
    settings: Vec<String>,
    pub sum: Vec<String>,
    pub plus: Vec<String>,
    /// The start arose in play, so no `require` applies to it.
    pub reached: bool,
    pub moves: Vec<String>,
    /// The person's, in a game against the engine.
    pub side: String,
    detail: Depth,
    measure: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Ask {
    Game,
    Position,
    Values,
    Advice,
    Canonical,
    Map,
    Check,
    Guess,
    Prove,
}

/// What a session is opened with.
#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(default)]
struct Subject {
    /// `None` for the game that the command named.
    rules: Option<String>,
    claim: Option<String>,
    theory: Option<String>,
    proved: bool,
}

pub(super) struct Explorer<'a> {
    common: &'a Common,
    options: Options,
    latest: Option<(Subject, Session)>,
    warnings: Receiver<String>,
}

impl<'a> Explorer<'a> {
    pub fn new(common: &'a Common, options: Options) -> Self {
        let (sender, warnings) = channel();
        let mut options = options.on_warning(move |warning| _ = sender.send(warning.into()));
        options.limits.is_timeout_total = false;
        Self { common, options, latest: None, warnings }
    }

    pub fn answer(&mut self, question: &str) -> Value {
        let answer = serde_json::from_str(question).map_err(no_question);
        let answer = answer.and_then(|asked| self.consider(&asked));
        let warnings: Vec<_> = self.warnings.try_iter().map(|it| reworded(&it)).collect();
        match answer {
            Ok(mut answer) => {
                answer["warnings"] = warnings.into();
                answer
            }
            Err(error) => json!({ "errors": error.with_others().map(problem).collect::<Vec<_>>() }),
        }
    }

    fn consider(&mut self, asked: &Asked) -> Result<Value> {
        let reads_file = |it: &String| it.split('=').skip(1).any(|it| it.trim().starts_with('@'));
        let mut own = asked.settings.iter().filter(|it| !self.common.settings.contains(it));
        if own.any(reads_file) || asked.sum.iter().chain(&asked.plus).any(|it| it.contains('@')) {
            return Err(Error::new(ErrorKind::Input, "the page cannot read files"));
        }
        match asked.ask.ok_or_else(|| no_question("it has no `ask`"))? {
            Ask::Game => gallery::game(asked.game.as_deref(), self.common, &self.options),
            Ask::Position => position::look(self.session(asked)?, asked),
            Ask::Values => self.values(asked),
            Ask::Advice => values::advice(self.session(asked)?, asked),
            Ask::Canonical => values::canonical(self.session(asked)?, asked),
            Ask::Map => {
                let mut detail = Detail::NONE;
                detail.distance = asked.measure == "distance";
                detail.grundy = asked.measure == "grundy";
                let mut map = self.session(asked)?.map(detail)?;
                map.notes = vec![format!("From {}.", joined(&map.sources, ", and "))];
                if !map.assumed.is_empty() {
                    map.notes.push(format!("Some assume {}.", map.assumed));
                }
                Ok(json!(map))
            }
            Ask::Check => self.check(asked),
            Ask::Guess => theories::guess(self.session(asked)?, &asked.measure),
            Ask::Prove => theories::prove(self.session(asked)?),
        }
    }

    fn session(&mut self, asked: &Asked) -> Result<&mut Session> {
        let session = match self.latest.take().filter(|(known, _)| *known == asked.subject) {
            Some((_, mut session)) => session.set(&borrowed(&asked.settings)).map(|()| session)?,
            None => self.open(asked, self.options.clone())?,
        };
        Ok(&mut self.latest.insert((asked.subject.clone(), session)).1)
    }

    fn open(
        &self,
        Asked { subject, settings, .. }: &Asked,
        mut options: Options,
    ) -> Result<Session> {
        options.claim.clone_from(&subject.claim);
        options.theory = subject.theory.clone().or(options.theory);
        options.proved_only |= subject.proved;
        match &subject.rules {
            Some(text) => Session::parse(RULES, text, &borrowed(settings), &options),
            None => Session::open(&self.common.game, &borrowed(settings), &options),
        }
    }

    fn values(&mut self, asked: &Asked) -> Result<Value> {
        let table = self.session(asked)?.table();
        let depth = match asked.detail {
            Depth::Value => Depth::Value,
            _ if table.is_some_and(|it| it.values.contains(&"distance")) => Depth::Distances,
            depth => depth,
        };
        if depth == Depth::QuickDistances && values::has_distances(&self.session(asked)?.about()) {
            let mut options = self.options.clone();
            let cap = options.limits.timeout.map_or(QUICK, |cap| cap.min(QUICK));
            (options.limits.timeout, options.limits.is_timeout_total) = (Some(cap), true);
            options.engine_only = true;
            let hurried = self.open(asked, options);
            if let Ok(found) =
                hurried.and_then(|mut it| values::values(&mut it, asked, Depth::Distances))
            {
                return Ok(found);
            }
        }
        values::values(self.session(asked)?, asked, depth)
    }

    /// A theory's `check` lines choose its positions, so of the page's settings it takes the params.
    fn check(&mut self, asked: &Asked) -> Result<Value> {
        let mut asked = asked.clone();
        if asked.subject.claim.is_none() && !asked.settings.is_empty() {
            let settings = std::mem::take(&mut asked.settings);
            let params = self.session(&asked)?.start()?.position.params();
            let is_param =
                |it: &String| params.iter().any(|(name, _)| setting_name(name) == setting_name(it));
            asked.settings = settings.into_iter().filter(is_param).collect();
        }
        theories::check(self.session(&asked)?, &asked.settings, asked.subject.claim.is_some())
    }
}

fn no_question(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Input, format!("this is no question: {why}"))
}
