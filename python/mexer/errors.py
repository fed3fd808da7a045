"""What can go wrong."""

import warnings


class MexerError(Exception):
    """Any failure. Its text quotes the rules, with a caret, if the cause has a place in them."""

    file: str | None = None
    line: int | None = None
    column: int | None = None


class RulesError(MexerError):
    """The rules are wrong, as written or when run."""


class InputError(MexerError, ValueError):
    """A setting, a position, a move or an expression is wrong."""


class FileError(MexerError, OSError):
    """A file cannot be read or written, or is damaged."""


class UnsupportedError(MexerError):
    """The game has no such value, or the chosen method cannot find it."""


class RefutedError(MexerError):
    """A theory was found wrong after it had answered, so those answers may be wrong."""


class CapError(MexerError):
    """The work was cut short, and is not wrong."""


class MemoryCapError(CapError):
    """The cap that `memory` sets was reached."""


class TimeoutCapError(CapError):
    """The cap that `timeout` sets was reached."""


class LimitError(CapError):
    """A limit on loop steps, call depth or size was reached."""


class InternalError(MexerError):
    """A fault in mexer itself. The game is opened again for the next question."""


class MexerWarning(UserWarning):
    """Something doubtful, such as a theory that failed its check and was not used."""


_CLASSES = {
    "Rules": RulesError,
    "Input": InputError,
    "File": FileError,
    "Unsupported": UnsupportedError,
    "Refuted": RefutedError,
    "Memory": MemoryCapError,
    "Timeout": TimeoutCapError,
    "Limit": LimitError,
    "Internal": InternalError,
}


def _exception(kind: str, text: str, place: tuple[str, int, int] | None) -> MexerError:
    error = _CLASSES.get(kind, MexerError)(text)
    if place:
        error.file, error.line, error.column = place
    return error


def _warn(text: str) -> None:
    warnings.warn(text, MexerWarning, stacklevel=3)
