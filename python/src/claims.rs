//! A Python function as the claim of a check.

use std::sync::Mutex;

use mexer::questions::Fields;
use mexer::{Outcome, Result, Session};
use pyo3::prelude::*;

use crate::call::{hold, json};
use crate::options::one_of;

/// The function takes the params, if they have changed, and the fields, both as JSON. It gives a list
/// of claims, each a kind and a value.
pub(crate) fn check(session: &mut Session, function: &Py<PyAny>) -> Result<String> {
    let outcomes = [("win", Outcome::Win), ("draw", Outcome::Draw), ("loss", Outcome::Loss)];
    let latest = Mutex::new(None::<Fields>);
    let report = session.check_function(|position, claims| {
        let params = position.params();
        let is_new = latest
            .lock()
            .is_ok_and(|mut latest| latest.replace(params.clone()).as_ref() != Some(&params));
        let arguments = (is_new.then(|| json(&params)).transpose()?, json(position)?);
        let claimed = Python::attach(|py| {
            for (kind, value) in
                function.bind(py).call1(arguments)?.extract::<Vec<(String, Bound<PyAny>)>>()?
            {
                match &*kind {
                    "win" => claims.win(value.is_truthy()?),
                    "outcome" => {
                        claims.outcome(one_of("outcome", &value.str()?.to_cow()?, &outcomes)?)
                    }
                    "grundy" => claims.grundy(value.extract()?),
                    "distance" => claims.distance(value.extract()?),
                    "score" => claims.score(value.extract()?),
                    _ => claims.cost(if value.eq(f64::INFINITY)? {
                        None
                    } else {
                        Some(value.extract()?)
                    }),
                }
            }
            Ok(())
        });
        claimed.map_err(hold)
    })?;
    let params = report.counterexample.as_ref().map(|found| found.position.params());
    json(&(report, params))
}
