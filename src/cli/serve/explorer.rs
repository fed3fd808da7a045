//! Reads the page's questions, and keeps the game that they are about.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::position::Detail;
use super::{map, position};
use crate::cli::check;
use crate::cli::common::Common;
use crate::cli::json::Named;
use crate::cli::output::Output;
use crate::game::{Budget, Error, ErrorKind, Result, SourceFile};
use crate::lang::{Extras, Given};
use crate::query::{Session, Settings, load_source};
use crate::theory::check_theory;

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
    pub detail: Detail,
    #[serde(default)]
    pub measure: String,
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

/// The rules, the function settings and the claim that a session was made for.
type Subject = (Option<String>, Vec<String>, Option<String>);

pub(super) struct Explorer<'a> {
    common: &'a Common,
    budget: Budget,
    latest: Option<(Subject, Session)>,
}

impl<'a> Explorer<'a> {
    pub fn new(common: &'a Common) -> Self {
        Self { common, budget: common.caps.budget(), latest: None }
    }

    pub fn answer(&mut self, question: &str, output: &Output) -> Value {
        self.budget.restart_clock();
        let asked = serde_json::from_str(question)
            .map_err(|why| Error::new(ErrorKind::Input, format!("this is no question: {why}")));
        asked.and_then(|asked| self.consider(&asked, output)).unwrap_or_else(
            |error| json!({ "errors": error.with_others().map(problem).collect::<Vec<_>>() }),
        )
    }

    fn consider(&mut self, asked: &Asked, output: &Output) -> Result<Value> {
        let reads_file =
            |it: &&String| it.split_once('=').is_some_and(|(_, value)| value.starts_with('@'));
        if asked.settings.iter().filter(reads_file).any(|it| !self.common.settings.contains(it)) {
            return Err(Error::new(ErrorKind::Input, "the page cannot read files"));
        }
        if let Ask::Game = asked.ask {
            return self.game(output);
        }
        let subject =
            (asked.rules.clone(), Settings::functions(&asked.settings), asked.claim.clone());
        let session = match self.latest.take().filter(|(known, _)| *known == subject) {
            Some((_, session)) => session,
            None => self.open(asked, output)?,
        };
        let session = &mut self.latest.insert((subject, session)).1;
        session.make_room();
        let settings = session.settings(&asked.settings)?;
        match asked.ask {
            Ask::Game | Ask::Position => position::look(session, &settings, asked),
            Ask::Values => position::values(session, &settings, asked),
            Ask::Map => map::map(session, &settings, asked),
            Ask::Check => findings(session, &settings, asked),
        }
    }

    fn open(&self, asked: &Asked, output: &Output) -> Result<Session> {
        let (functions, claim) = (Settings::functions(&asked.settings), asked.claim.clone());
        let Some(text) = asked.rules.clone() else {
            let loaded = self.common.open(&functions, claim, self.budget.clone(), output)?;
            return Ok(ManuallyDrop::into_inner(loaded.session));
        };
        let program =
            load_source(SourceFile { name: RULES.into(), text }, &Extras { functions, claim })?;
        Session::new(Arc::new(program), self.common.options(output), self.budget.clone())
    }

    fn game(&self, output: &Output) -> Result<Value> {
        let given = &self.common.settings;
        let loaded = self.common.open(given, None, self.budget.clone(), output)?;
        let (program, is_table) = (&loaded.session.program, loaded.session.saved.is_some());
        let swept: Vec<_> = loaded.settings.sweeps().map(|(_, it)| &it.name).collect();
        let is_swept = |setting: &&String| {
            swept.iter().any(|name| setting.split('=').next().map(str::trim) == Some(name))
        };
        let (sweep, settings): (Vec<_>, Vec<_>) = given.iter().partition(is_swept);
        Ok(json!({
            "name": loaded.name,
            "rules": program.names.is_none().then(|| program.flattened().replace("\r\n", "\n")),
            "is_rule_file": program.names.is_none() && !program.is_octal && !is_table,
            "settings": settings,
            "sweep": sweep,
        }))
    }
}

pub(super) fn problem(error: &Error) -> Value {
    let spot = error.location().filter(|place| place.file.name == RULES).map(|place| {
        let ((line, column), text) =
            (place.line_and_column(), &place.file.text[place.bytes.clone()]);
        let length = text.lines().next().map_or(1, |line| line.chars().count().max(1));
        json!({"line": line, "column": column, "length": length})
    });
    json!({"message": error.message(), "advice": error.advice().collect::<Vec<_>>(), "spot": spot})
}

fn findings(session: &Session, settings: &Settings, asked: &Asked) -> Result<Value> {
    let Session { program, budget, options, .. } = session;
    let finding = |&theory: &usize| {
        let mut rows = |each: &mut dyn FnMut(&Given) -> Result<()>| {
            settings.for_each(program, budget, &mut |row, _| each(row))
        };
        let comparison =
            check_theory(program, theory, &mut rows, &Given::default(), options.play(budget))?;
        let counterexample = comparison.counterexample.as_ref().map(|found| {
            let named = [
                Named::params(&found.referee.variant.setup),
                Named::position(program, &found.position),
            ];
            let settings = named.into_iter().flat_map(|named| named.0);
            settings.map(|(name, value)| format!("{name}={}", value.source())).collect::<Vec<_>>()
        });
        let text = check::text(program, &program.theories[theory], &comparison);
        Ok(json!({"holds": comparison.holds(), "text": text, "counterexample": counterexample}))
    };
    let theories = session.theories_to_test(asked.claim.is_some())?;
    let findings = theories.iter().map(finding);
    Ok(json!({ "findings": findings.collect::<Result<Vec<_>>>()? }))
}
