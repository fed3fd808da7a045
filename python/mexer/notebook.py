"""The `%%mexer` cell of IPython and Jupyter."""

import sys
from typing import Any

from mexer.errors import InputError
from mexer.game import Game


def load_ipython_extension(shell: Any) -> None:
    """Adds the cell magic `%%mexer NAME`, which makes NAME, or else `game`, from the cell's rules."""

    def define(line: str, cell: str) -> None:
        name = line.strip() or "game"
        if not name.isidentifier():
            raise InputError(f"`%%mexer` takes the name of a variable, and not {name!r}")
        # The blank line stands for the magic's own, so that errors count lines as the cell does.
        shell.user_ns[name] = Game(name, f"\n{cell}", None, {})

    shell.register_magic_function(define, "cell", "mexer")


def register_if_running() -> None:
    """Adds the magic if this is IPython, so that importing the package is enough."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell is not None:
        load_ipython_extension(shell)
