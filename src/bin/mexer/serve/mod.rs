//! `mexer serve`, and the processes that it starts to answer the page.

mod explorer;
mod gallery;
mod position;
mod tally;
mod theories;
mod values;
mod wording;

use std::ffi::OsString;
use std::io::BufRead;
use std::time::Duration;

use clap::Args;
use mexer::{Error, ErrorKind, Result, Session};
use serde_json::json;

use crate::common::Common;
use crate::output::Output;
use crate::web::{Server, Workers};
use crate::words::borrowed;
use explorer::Explorer;

const USUAL_TIMEOUT: Duration = Duration::from_secs(60);
const USUAL_MEMORY: u64 = 2 << 30;
/// Marks a process as one that answers questions on its standard input.
const WORKER: &str = "MEXER_SERVE_WORKER";

#[derive(Args)]
#[command(
    mut_arg("game", |game| game.index(1).required(false).default_value("").hide_default_value(true)),
    mut_arg("settings", |settings| settings.index(2))
)]
pub(super) struct Arguments {
    /// The port to listen on, at 127.0.0.1; 0 picks a free one [default: 6397]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    common: Common,
}

/// A worker is started by the launcher, with the same words after it as this process had.
pub(super) fn run(
    Arguments { port, mut common }: Arguments,
    [launcher, words]: [&[OsString]; 2],
    output: &mut Output,
) -> Result<()> {
    common.caps.memory.get_or_insert(USUAL_MEMORY.min(mexer::free_memory() / 2));
    let timeout = *common.caps.timeout.get_or_insert(USUAL_TIMEOUT);
    if std::env::var_os(WORKER).is_some() {
        let mut explorer = Explorer::new(&common, common.options(output));
        let (sender, questions) = std::sync::mpsc::channel();
        // Once the server has gone, nobody wants the answer that is being worked on.
        std::thread::spawn(move || {
            let mut lines = std::io::stdin().lock().lines().map_while(std::io::Result::ok);
            _ = lines.try_for_each(|line| sender.send(line));
            std::process::exit(0)
        });
        for question in questions {
            let answer = explorer.answer(&question);
            output.line(answer).and_then(|()| output.send())?;
        }
        return Ok(());
    }
    if !common.game.is_empty() {
        Session::open(&common.game, &borrowed(&common.settings), &common.options(output))?;
    }
    let (program, before) = match launcher {
        [program, before @ ..] => (Ok(program.into()), before),
        [] => (std::env::current_exe(), launcher),
    };
    let program = program
        .map_err(|why| Error::new(ErrorKind::File, format!("cannot find this program: {why}")))?;
    let server = Server::bind(port)?;
    match (server.url()?, output.json) {
        (url, true) => output.object(&json!({ "url": url }))?,
        (url, false) => output.line(format_args!("serving at {url} (Ctrl-C stops)"))?,
    }
    output.send()?;
    server.run(Workers::new(program, [before, words].concat(), WORKER, timeout))
}
