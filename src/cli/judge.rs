//! `mexer judge`.

use std::io::{self, IsTerminal};

use super::common::{Common, Loaded};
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
        output.object(&serde_json::json!({ "output": String::from_utf8_lossy(&printed) }))?;
        sources
    } else {
        session.judge(&given, &mut input, output)?
    };
    output.finish()?;
    // Standard output is the contest's, and a stress test should not fill a log.
    if !sources.is_empty() && (arguments.explain || io::stderr().is_terminal()) {
        output.remark(&format!(
            "note: answers are from {}",
            words::joined(sources.iter().map(words::source), " and from ")
        ));
    }
    arguments.explain(&session, output);
    Ok(())
}
