"""Solves games from a short rule file, at native speed.

>>> import mexer
>>> mexer.load("takeaway", k=2).solve(pile=32).best_move
'take(3)'
"""

from mexer import notebook
from mexer._native import VERSION as __version__
from mexer.errors import (
    CapError,
    FileError,
    InputError,
    InternalError,
    LimitError,
    MemoryCapError,
    MexerError,
    MexerWarning,
    RefutedError,
    RulesError,
    TimeoutCapError,
    UnsupportedError,
)
from mexer.functions import FunctionGame, from_graph, from_moves
from mexer.game import Game, games, load, parse, value
from mexer.notebook import load_ipython_extension
from mexer.results import (
    Answer,
    Check,
    Counterexample,
    Findings,
    Guess,
    Guesses,
    Period,
    Plot,
    Proof,
    Row,
    Value,
)
from mexer.settings import Expression
from mexer.sweep import Sweep

__all__ = [
    "Answer",
    "CapError",
    "Check",
    "Counterexample",
    "Expression",
    "FileError",
    "Findings",
    "FunctionGame",
    "Game",
    "Guess",
    "Guesses",
    "InputError",
    "InternalError",
    "LimitError",
    "MemoryCapError",
    "MexerError",
    "MexerWarning",
    "Period",
    "Plot",
    "Proof",
    "RefutedError",
    "Row",
    "RulesError",
    "Sweep",
    "TimeoutCapError",
    "UnsupportedError",
    "Value",
    "__version__",
    "from_graph",
    "from_moves",
    "games",
    "load",
    "load_ipython_extension",
    "parse",
    "value",
]

notebook.register_if_running()
