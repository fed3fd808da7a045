//! Shows how long work is going: on a terminal as a spinner, and otherwise as log lines.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use mexer::{Options, Progress};

use crate::output::to_stderr;

/// Work that is done sooner shows no progress.
const QUIET_TIME: Duration = Duration::from_secs(1);
const LOG_EVERY: Duration = Duration::from_secs(5);

pub(super) fn watch(options: Options, bar: ProgressBar, verbose: bool) -> Options {
    let is_terminal = io::stderr().is_terminal();
    if !is_terminal && !verbose {
        return options;
    }
    let logged_at = Mutex::new(None::<Instant>);
    options.on_progress(move |progress| {
        if progress.elapsed < QUIET_TIME {
            return;
        }
        if is_terminal {
            spin(&bar, status(progress));
        } else if let Ok(mut logged_at) = logged_at.lock()
            && logged_at.is_none_or(|at| at.elapsed() >= LOG_EVERY)
        {
            *logged_at = Some(Instant::now());
            to_stderr(&status(progress));
        }
    })
}

/// Takes the spinner away until there is more progress.
pub(super) fn hide(bar: &ProgressBar) {
    if !bar.is_hidden() {
        bar.finish_and_clear();
        bar.set_draw_target(ProgressDrawTarget::hidden());
        bar.reset();
    }
}

fn spin(bar: &ProgressBar, status: String) {
    if bar.is_hidden()
        && let Ok(style) = ProgressStyle::with_template("{spinner} {wide_msg}")
    {
        bar.set_style(style);
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    bar.set_message(status);
    bar.tick();
}

fn status(Progress { elapsed, positions, memory, doing, .. }: &Progress) -> String {
    let (seconds, positions, memory) =
        (elapsed.as_secs(), HumanCount(*positions), HumanBytes(*memory));
    let gap = if doing.is_empty() { "" } else { "; " };
    format!("{seconds} s, {positions} positions visited, {memory} in use{gap}{doing}")
}
