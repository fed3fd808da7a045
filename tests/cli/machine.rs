//! Limits that the system sets, and signals.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

use crate::support::{Folder, PROGRAM};

/// The exit code and standard error of a command under a `ulimit`.
fn under(limit: &str, folder: &Folder, arguments: &str) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit}; exec \"$0\" {arguments}"), PROGRAM]);
    let output = shell.current_dir(folder.path()).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_address_space_is_a_memory_cap() {
    let folder = Folder::with_rules("state row = [0] * 10**8\n");
    let (code, said) = under("-v 700000", &folder, "solve my.game");
    assert!(code == Some(3) && said.contains("ulimit -v"), "{code:?} {said}");
    let (code, said) = under("-v 1000000", &folder, "prove nim piles=1,2");
    assert_eq!(code, Some(0), "{said}");
}

#[test]
fn a_limit_on_file_size_is_a_write_error() {
    let folder = Folder::new();
    let (code, said) = under("-f 1", &folder, "solve tictactoe --save t.table");
    assert!(code == Some(2) && said.contains("t.table"), "{code:?} {said}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_signal_leaves_nothing_half_written() {
    let game = "solve connect4 width=4 height=5 --no-symmetry --threads 1";
    for (flags, signal) in [("--save t.table", 2), ("--all --scratch .", 2), ("--save t.table", 1)]
    {
        let folder = Folder::new();
        folder.text("solve nim --save t.table");
        let old = std::fs::read(folder.path().join("t.table")).unwrap();
        let drafts = || {
            let files = folder.path().read_dir().unwrap().flatten();
            let mut drafts = files.filter(|it| it.path().extension() == Some("partial".as_ref()));
            drafts.any(|draft| draft.metadata().is_ok_and(|it| it.len() > 0))
        };
        let mut command = folder.command(&format!("{game} {flags}"));
        // Under `nohup` the program would inherit that SIGHUP is to be ignored.
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe { command.pre_exec(move || Ok(_ = libc::signal(signal, libc::SIG_DFL))) };
        let mut child = command.spawn().unwrap();
        while !drafts() {
            assert!(child.try_wait().unwrap().is_none(), "{flags} ended early");
        }
        let kill = format!("kill -{signal} {}", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert!(!drafts() && std::fs::read(folder.path().join("t.table")).unwrap() == old);
    }
}

#[test]
fn a_table_that_is_truncated_in_use_is_an_error() {
    let folder = Folder::new();
    folder.text("solve connect4 width=4 height=4 --save t.table");
    let path = folder.path().join("t.table");
    let rules = mexer::Rules::open(&path, &[], &mexer::Options::default()).unwrap();
    std::fs::File::create(&path).unwrap();
    let error = rules.verify().unwrap_err();
    assert!(error.message().contains("t.table"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn rules_are_interpreted_where_memory_may_not_become_executable() {
    let folder = Folder::new();
    let mut command =
        folder.command("solve connect4 width=4 height=3 --all --no-symmetry --explain");
    // SAFETY: the call only sets a flag of the child process.
    unsafe {
        command.pre_exec(|| {
            match libc::prctl(libc::PR_SET_MDWE, libc::PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            }
        })
    };
    // Kernels before 6.3 have no such flag.
    let Ok(output) = command.output() else { return };
    let [printed, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let compiled = folder.text("solve connect4 width=4 height=3 --all --no-symmetry");
    assert!(printed == compiled && said.contains("were interpreted"), "{said}");
}
