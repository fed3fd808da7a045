"""The `mexer` command."""

import signal
import sys

from mexer._native import run_command


def main() -> None:
    """Runs the command with this process's arguments, and exits."""
    # Python's own handler would wait for the command to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(run_command(["mexer", *sys.argv[1:]], [sys.executable, __file__]))


if __name__ == "__main__":
    main()
