//! A signal such as Ctrl-C ends the program at once, and takes unfinished files with it.

use mexer::abandon_unfinished_files;

/// If the system refuses, a signal still ends the program, and may leave a `.partial` file.
#[cfg(unix)]
pub(super) fn handle_signals(writes_files: bool) {
    use signal_hook::consts::*;
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::{emulate_default_handler, exit};

    // A write past `ulimit -f` then fails like any other, and the error names the file.
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(SIGXFSZ, libc::SIG_IGN) };

    // The first process of a container gets only the signals that it handles, and dies of none.
    let is_init = std::process::id() == 1;
    if !writes_files && !is_init {
        return;
    }
    // `nohup` and job schedulers ask for some of these to be ignored.
    let others = [SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
    let fatal = others.into_iter().filter(|&signal| !is_ignored(signal)).chain([SIGINT, SIGTERM]);

    // Signals are taken over only once there is a thread to act on them.
    let Ok(mut signals) = Signals::new([0; 0]) else { return };
    let handle = signals.handle();
    let watcher = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        for signal in signals.forever() {
            let _abandoned = abandon_unfinished_files();
            if is_init {
                exit(128 + signal);
            }
            // A shell leaves its loop only if the program dies of the signal itself.
            _ = emulate_default_handler(signal);
        }
    });
    if watcher.is_ok() {
        for signal in fatal {
            _ = handle.add_signal(signal);
        }
    }
}

#[cfg(unix)]
fn is_ignored(signal: std::ffi::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// If the system refuses, Ctrl-C still ends the program, and may leave a `.partial` file.
#[cfg(not(unix))]
pub(super) fn handle_signals(writes_files: bool) {
    if !writes_files {
        return;
    }
    _ = ctrlc::set_handler(|| {
        let _abandoned = abandon_unfinished_files();
        std::process::exit(130);
    });
}
