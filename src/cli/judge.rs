//! `mexer judge`.

use std::io::{self, IsTerminal};

use super::common::{Common, Loaded};
use super::json::source_names;
use super::output::Output;
use super::words;
use crate::game::Result;

pub(super) fn run(arguments: &Common, output: &mut Output) -> Result<()> {
    let Loaded { mut session, settings, .. } = arguments.load(None, output)?;
    let given = settings.single(&session.program, &session.budget)?;
    let mut input = io::BufReader::with_capacity(1 << 16, io::stdin().lock());
    let sources = if output.json {
        let mut printed = Vec::new();
        let sources = session.judge(&given, &mut input, &mut printed)?;
        let (printed, names) = (String::from_utf8_lossy(&printed), source_names(&sources));
        output.object(&serde_json::json!({ "output": printed, "sources": names }))?;
        sources
    } else {
        session.judge(&given, &mut input, output)?
    };
    output.finish()?;
    if !sources.is_empty() && (arguments.explain || io::stderr().is_terminal()) {
        let sources = words::joined(sources.iter().map(words::source), " and from ");
        output.remark(&format!("note: answers are from {sources}"));
    } else if !output.json {
        output.credit_theories("answers", &sources);
    }
    arguments.explain(&session, output);
    Ok(())
}
