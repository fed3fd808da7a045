//! `mexer judge`.

use std::io::{self, IsTerminal};

use mexer::Result;

use crate::common::Common;
use crate::output::Output;
use crate::words::joined;

pub(super) fn run(arguments: &Common, output: &mut Output) -> Result<()> {
    let mut input = io::BufReader::with_capacity(1 << 16, io::stdin().lock());
    arguments.run(output, |session, output| {
        let judged = session.judge(&mut input, (!output.json).then_some(&mut *output as _))?;
        if output.json {
            output.object(&judged)?;
        }
        output.finish()?;
        if !judged.sources.is_empty() && (arguments.explain || io::stderr().is_terminal()) {
            output.remark(&format!(
                "note: answers are from {}",
                joined(&judged.sources, " and from ")
            ));
            output.credit("answers", &[], &judged.assumed);
        } else if !output.json {
            output.credit("answers", &judged.sources, &judged.assumed);
        }
        Ok(())
    })
}
