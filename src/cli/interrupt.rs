//! Ctrl-C ends the program at once, and takes unfinished files with it.

use crate::draft::abandon_all;

/// If the system refuses, Ctrl-C still ends the program, and may leave a `.partial` file.
#[cfg(unix)]
pub(super) fn clean_up_on_interrupt() {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let _abandoned = abandon_all();
            // A shell leaves its loop only if the program dies of the signal itself.
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// If the system refuses, Ctrl-C still ends the program, and may leave a `.partial` file.
#[cfg(not(unix))]
pub(super) fn clean_up_on_interrupt() {
    _ = ctrlc::set_handler(|| {
        let _abandoned = abandon_all();
        std::process::exit(130);
    });
}
