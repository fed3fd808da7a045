//! Reads the page's questions, and keeps the game that they are about.

use std::time::Duration;

use mexer::questions::Check;
use mexer::{Detail, Error, ErrorKind, Options, Result, Session};
use serde::Deserialize;
use serde_json::{Value, json};

use super::position::{self, Depth};
use crate::common::Common;
use crate::words::{borrowed, setting_name};

/// Distances that take longer are found only when the user asks.
const QUICK: Duration = Duration::from_secs(1);
/// What messages call the rules in the page's editor.
const RULES: &str = "rules";

#[derive(Deserialize)]
pub(super) struct Asked {
    ask: Ask,
    /// `None` for the game that the command named.
    rules: Option<String>,
    #[serde(default)]
    settings: Vec<String>,
    /// The start arose in play, so no `require` applies to it.
    #[serde(default)]
    pub reached: bool,
    #[serde(default)]
    pub moves: Vec<String>,
    #[serde(default)]
    pub detail: Depth,
    #[serde(default)]
    measure: String,
    claim: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Ask {
    Game,
    Position,
    Values,
    Map,
    Check,
}

/// The rules and the claim that a session was opened with.
type Subject = (Option<String>, Option<String>);

pub(super) struct Explorer<'a> {
    common: &'a Common,
    options: Options,
    latest: Option<(Subject, Session)>,
}

impl<'a> Explorer<'a> {
    pub fn new(common: &'a Common, mut options: Options) -> Self {
        options.limits.is_timeout_total = false;
        Self { common, options, latest: None }
    }

    pub fn answer(&mut self, question: &str) -> Value {
        let asked = serde_json::from_str(question)
            .map_err(|why| Error::new(ErrorKind::Input, format!("this is no question: {why}")));
        asked.and_then(|asked| self.consider(&asked)).unwrap_or_else(
            |error| json!({ "errors": error.with_others().map(problem).collect::<Vec<_>>() }),
        )
    }

    fn consider(&mut self, asked: &Asked) -> Result<Value> {
        let reads_file =
            |it: &&String| it.split_once('=').is_some_and(|(_, value)| value.starts_with('@'));
        if asked.settings.iter().filter(reads_file).any(|it| !self.common.settings.contains(it)) {
            return Err(Error::new(ErrorKind::Input, "the page cannot read files"));
        }
        match asked.ask {
            Ask::Game => self.game(),
            Ask::Position => position::look(self.session(asked)?, asked),
            Ask::Values => self.values(asked),
            Ask::Map => {
                let mut detail = Detail::NONE;
                detail.distance = asked.measure == "distance";
                detail.grundy = asked.measure == "grundy";
                Ok(json!(self.session(asked)?.map(detail)?))
            }
            Ask::Check => {
                let checks = self.session(asked)?.check(|_| Ok(()))?.theories;
                Ok(json!({ "findings": checks.iter().map(finding).collect::<Vec<_>>() }))
            }
        }
    }

    fn session(&mut self, asked: &Asked) -> Result<&mut Session> {
        let subject = (asked.rules.clone(), asked.claim.clone());
        let session = match self.latest.take().filter(|(known, _)| *known == subject) {
            Some((_, mut session)) => session.set(&borrowed(&asked.settings)).map(|()| session)?,
            None => self.open(asked, self.options.clone())?,
        };
        Ok(&mut self.latest.insert((subject, session)).1)
    }

    fn open(&self, asked: &Asked, mut options: Options) -> Result<Session> {
        options.claim.clone_from(&asked.claim);
        match &asked.rules {
            Some(text) => Session::parse(RULES, text, &borrowed(&asked.settings), &options),
            None => Session::open(&self.common.game, &borrowed(&asked.settings), &options),
        }
    }

    fn values(&mut self, asked: &Asked) -> Result<Value> {
        let table = self.session(asked)?.table();
        let depth = match asked.detail {
            Depth::Value => Depth::Value,
            _ if table.is_some_and(|it| it.values.contains(&"distance")) => Depth::Distances,
            depth => depth,
        };
        if depth == Depth::QuickDistances
            && self.session(asked)?.about().kind == mexer::Kind::Outcome
        {
            let mut options = self.options.clone();
            options.limits.timeout = options.limits.timeout.min(Some(QUICK));
            (options.limits.is_timeout_total, options.engine_only) = (true, true);
            let hurried = self.open(asked, options);
            if let Ok(found) =
                hurried.and_then(|mut it| position::values(&mut it, asked, Depth::Distances))
            {
                return Ok(found);
            }
        }
        position::values(self.session(asked)?, asked, depth)
    }

    fn game(&self) -> Result<Value> {
        let given = &self.common.settings;
        let session = Session::open(&self.common.game, &borrowed(given), &self.options)?;
        let about = session.about();
        let is_swept =
            |setting: &&String| about.sweeps.iter().any(|it| it == setting_name(setting));
        let (sweep, settings): (Vec<_>, Vec<_>) = given.iter().partition(is_swept);
        Ok(json!({
            "name": about.name,
            "rules": (!about.is_graph).then(|| session.rules().replace("\r\n", "\n")),
            "is_rule_file": about.is_rule_file,
            "settings": settings,
            "sweep": sweep,
        }))
    }
}

pub(super) fn problem(error: &Error) -> Value {
    let spot = error.place().filter(|place| place.file == RULES).map(|place| {
        let length = place.text.chars().count().max(1);
        json!({"line": place.line, "column": place.column, "length": length})
    });
    json!({"message": error.message(), "advice": error.advice().collect::<Vec<_>>(), "spot": spot})
}

fn finding(check: &Check) -> Value {
    let counterexample = check.counterexample.as_ref().map(|found| {
        // Functions are as the page has them already.
        let params = found.params.iter().filter(|(name, _)| !name.contains('('));
        let fields = found.position.fields();
        let settings = params.chain(fields.iter()).map(|(name, value)| format!("{name}={value:#}"));
        settings.collect::<Vec<_>>()
    });
    json!({"holds": check.holds, "text": check.to_string(), "counterexample": counterexample})
}
