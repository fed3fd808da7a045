//! The arguments that every command about a game takes.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mexer::{Error, ErrorKind, Method, Options, Result, Session};

use crate::file_flags::FileFlags;
use crate::output::Output;
use crate::words::borrowed;

#[derive(Args)]
pub(super) struct Common {
    /// A rule file, a bundled game's name, a saved table, a graph file or octal:CODE
    pub game: String,
    /// Params and start values, such as pile=10**18, piles=3,5,7 or row=@FILE
    #[arg(value_name = "NAME=VALUE")]
    pub settings: Vec<String>,
    /// Swap win and loss at every end
    #[arg(long, help_heading = "Solving")]
    misere: bool,
    /// Ignore `symmetry` blocks
    #[arg(long, help_heading = "Solving")]
    no_symmetry: bool,
    /// Never use a theory
    #[arg(long, help_heading = "Solving")]
    engine: bool,
    /// Assume every theory, symmetry and `regions` in the rules, without a proof
    #[arg(long, conflicts_with = "proved", help_heading = "Solving")]
    assume: bool,
    /// Set all assumptions aside
    #[arg(long, help_heading = "Solving")]
    proved: bool,
    /// Use, or check, only this theory
    #[arg(long, value_name = "NAME", help_heading = "Solving")]
    theory: Option<String>,
    /// How to solve
    #[arg(long, value_parser = method_parser(), default_value = "auto", help_heading = "Solving")]
    method: Method,
    /// Say which methods ran, and what work each spent
    #[arg(long, help_heading = "Solving")]
    pub explain: bool,
    /// Log progress even without a terminal
    #[arg(long, help_heading = "Solving")]
    verbose: bool,
    /// Also give each expected value as a fraction
    #[arg(long, help_heading = "Chance")]
    pub exact: bool,
    /// Also give it modulo this prime
    #[arg(long = "mod", value_name = "P", help_heading = "Chance")]
    pub modulus: Option<u64>,
    /// The relative width of its bounds, at most [default: 1e-9]
    #[arg(long, value_name = "WIDTH", help_heading = "Chance")]
    precision: Option<f64>,
    #[command(flatten)]
    pub file: FileFlags,
    #[command(flatten)]
    pub caps: Caps,
    #[command(flatten)]
    pub site: SiteFlags,
}

#[derive(Args)]
pub(super) struct Caps {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Limits")]
    threads: Option<u16>,
    /// Stop at this much memory, such as 500M or 2G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    pub memory: Option<u64>,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = "Limits")]
    pub timeout: Option<Duration>,
    /// Loop steps allowed in one move, end rule, constant or claim [default: 1e9]
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Limits")]
    steps: Option<u64>,
}

#[derive(Args)]
pub(super) struct SiteFlags {
    /// Keep stages in this folder, so that they need not fit in memory and a rerun carries on
    #[arg(long, value_name = "DIR", help_heading = "Large games")]
    pub scratch: Option<PathBuf>,
    /// Share the work among the processes in this file, one host:port a line; implies --all
    #[arg(long, value_name = "FILE", requires = "rank", help_heading = "Large games")]
    pub hosts: Option<PathBuf>,
    /// Which of those this process is, from 0; rank 0 gives the answer
    #[arg(long, value_name = "I", requires = "hosts", help_heading = "Large games")]
    pub rank: Option<usize>,
}

impl Caps {
    /// The time cap is on the whole command.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        let limits = &mut options.limits;
        (limits.memory, limits.timeout, limits.steps) = (self.memory, self.timeout, self.steps);
        (limits.threads, limits.is_timeout_total) = (self.threads.map(usize::from), true);
        options
    }
}

fn method_parser() -> impl TypedValueParser<Value = Method> {
    let named = |name: String| Method::all().find(|it| it.name() == name).unwrap_or_default();
    PossibleValuesParser::new(Method::all().map(Method::name)).map(named)
}

impl Common {
    pub fn options(&self, output: &Output) -> Options {
        let mut options = output.watch(self.caps.options(), self.verbose);
        (options.misere, options.no_symmetry) = (self.misere, self.no_symmetry);
        (options.engine_only, options.theory) = (self.engine, self.theory.clone());
        (options.assume, options.proved_only) = (self.assume, self.proved);
        options.file = self.file.options();
        options.method = self.method;
        (options.exact, options.modulus, options.precision) =
            (self.exact, self.modulus, self.precision);
        options.on_warning(output.warner())
    }

    /// Runs a command that works in this process's memory, with the usual options.
    pub fn run<T>(
        &self,
        output: &mut Output,
        command: impl FnOnce(&mut Session, &mut Output) -> Result<T>,
    ) -> Result<T> {
        self.refuse_site(output)?;
        self.run_with(&self.options(output), output, command)
    }

    /// Opens the game for a command, and then says how the work was done, if that was asked for.
    pub fn run_with<T>(
        &self,
        options: &Options,
        output: &mut Output,
        command: impl FnOnce(&mut Session, &mut Output) -> Result<T>,
    ) -> Result<T> {
        // Freeing a large solution takes a while, and the process is about to end.
        let mut session =
            ManuallyDrop::new(Session::open(&self.game, &borrowed(&self.settings), options)?);
        let result = command(&mut session, output);
        if self.explain {
            session.explain().iter().for_each(|line| output.remark(line));
        }
        result
    }

    pub fn refuse_site(&self, output: &Output) -> Result<()> {
        if self.site.hosts.is_some() {
            let message = "only `solve` can share its work among --hosts";
            return Err(Error::new(ErrorKind::Input, message));
        } else if self.site.scratch.is_some() {
            output.remark("warning: only `solve` keeps stages in --scratch");
        }
        Ok(())
    }
}

fn parse_positive(text: &str) -> Option<f64> {
    text.trim()
        .replace('_', "")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let upper = text.to_ascii_uppercase();
    let (number, unit) =
        upper.split_at(upper.find(['K', 'M', 'G', 'T', 'B']).unwrap_or(upper.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|&name| name == unit.trim_end_matches('B').trim_end_matches('I'));
    let bytes = parse_positive(number)
        .zip(power)
        .map(|(number, power)| (number * 1024f64.powi(power as i32)) as u64);
    bytes.filter(|&bytes| bytes >= 1 << 20).ok_or("write a size of at least 1M, such as 500M or 2G")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = parse_positive(text.strip_suffix('s').unwrap_or(text));
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("write a positive number of seconds")
}

pub(super) fn parse_count(text: &str) -> Result<u64, &'static str> {
    let count = match text.split_once("**") {
        Some((base, power)) => {
            parse_positive(base).zip(parse_positive(power)).map(|(base, power)| base.powf(power))
        }
        None => parse_positive(text),
    };
    count
        .filter(|count| count.fract() == 0.0)
        .map(|count| count as u64)
        .ok_or("write a whole number, such as 5000 or 1e10")
}
