//! The processes that answer the page's questions, a line for a line.
//!
//! A process has a memory cap to itself, and can be stopped at any moment with nothing left behind.
//! One that has answered is kept for like questions, since it remembers what it solved.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::{Mutex, Semaphore};

const MOST_BUSY: usize = 8;
const MOST_IDLE: usize = 4;
/// How long a worker has, past its time cap, to report that itself.
const GRACE: Duration = Duration::from_secs(3);

pub(crate) struct Workers {
    program: PathBuf,
    arguments: Vec<OsString>,
    mark: &'static str,
    timeout: Duration,
    busy: Semaphore,
    /// The one used last is last.
    idle: Mutex<Vec<Worker>>,
}

struct Worker {
    /// The sort of question that it answers, and the rules that it has loaded.
    speciality: [Value; 2],
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
    /// Killed when dropped.
    _process: Child,
}

impl Workers {
    /// Each will run `program` with these arguments, and with `mark` set in its environment.
    pub fn new(
        program: PathBuf,
        arguments: Vec<OsString>,
        mark: &'static str,
        timeout: Duration,
    ) -> Self {
        let timeout = timeout.saturating_add(GRACE);
        Self {
            program,
            arguments,
            mark,
            timeout,
            busy: Semaphore::new(MOST_BUSY),
            idle: Mutex::default(),
        }
    }

    /// The answer, or why there is none.
    pub(super) async fn ask(&self, question: &Value) -> Result<String, String> {
        let busy = |_| format!("{MOST_BUSY} solves are under way already: cancel one");
        let _place = self.busy.try_acquire().map_err(busy)?;
        let speciality = [question["ask"].clone(), question["rules"].clone()];
        let mut worker = match self.take_idle(&speciality).await {
            Some(worker) => worker,
            None => self.start(speciality).map_err(|why| format!("cannot start a solve: {why}"))?,
        };
        let answer = tokio::time::timeout(self.timeout, worker.answer(question))
            .await
            .map_err(|_| "the time limit ran out: raise --timeout, or try a smaller game")?
            .map_err(|_| "the solve was stopped from outside, perhaps for want of memory")?;
        // After a failure it may be holding all the memory that it is allowed.
        if !answer.starts_with(r#"{"errors""#) {
            let mut idle = self.idle.lock().await;
            idle.push(worker);
            let surplus = idle.len().saturating_sub(MOST_IDLE);
            idle.drain(..surplus);
        }
        Ok(answer)
    }

    async fn take_idle(&self, speciality: &[Value; 2]) -> Option<Worker> {
        let mut idle = self.idle.lock().await;
        // A page that has just been loaded should see the game's files as they are now.
        if speciality[0] == "game" {
            idle.clear();
        }
        let place = idle.iter().rposition(|worker| worker.speciality == *speciality)?;
        Some(idle.remove(place))
    }

    fn start(&self, speciality: [Value; 2]) -> io::Result<Worker> {
        let mut process = Command::new(&self.program)
            .args(&self.arguments)
            .env(self.mark, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (questions, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Worker { speciality, questions, answers: BufReader::new(answers), _process: process })
    }
}

impl Worker {
    async fn answer(&mut self, question: &Value) -> io::Result<String> {
        self.questions.write_all(format!("{question}\n").as_bytes()).await?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer).await?;
        if answer.ends_with('\n') { Ok(answer) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}
