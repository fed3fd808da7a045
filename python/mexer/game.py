"""A game from a rule file, a table or a graph file."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sized
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from mexer import _native, display
from mexer.errors import MexerError
from mexer.results import Answer, Check, Findings, Guesses, Outcome, Period, Plot, Proof, Value
from mexer.settings import OPTIONS, assignments, flags, prefer_settings, take_settings
from mexer.sweep import Sweep

Settings = Mapping[str, Any] | None
Moves = str | Iterable[Any] | None
Components = Settings | Iterable[Mapping[str, Any]]
FilePath = str | os.PathLike[str]

_CLAIMS = ("win", "outcome", "grundy", "distance", "score", "cost")
_QUESTIONS = "solve save tabulate check prove guess period plot show judge".split()
#: Each choice of flags holds what it has solved, so only the latest few are kept.
_MOST_SESSIONS = 8


def _start(after: Moves, sum: Components, plus: Components) -> Any:
    if after is None and sum is None and plus is None:
        return None

    def texts(given: Components) -> list[str]:
        each = [given] if isinstance(given, Mapping) else given or []
        return [" ".join(assignments(fields)) for fields in each]

    moves = after if isinstance(after, str) else " ".join(map(str, () if after is None else after))
    return moves, texts(sum), texts(plus)


class Game:
    """A game that is open for questions. It keeps what it has solved, so questions share work.

    Each question takes settings as keywords, as the command takes `NAME=VALUE`: params, the fields
    of the start, and `player`. It also takes the flags in `mexer.settings.OPTIONS`. If the game
    has a setting with a flag's name, only `True` and `False` mean the flag.
    """

    def __init__(
        self, path: FilePath, text: str | None, settings: Settings, keywords: dict[str, Any]
    ) -> None:
        # Flags that are given later open the file again, perhaps from another folder.
        self._path = os.path.abspath(path) if text is None and os.path.isfile(path) else path
        self._text = text
        self._options = {key: keywords[key] for key in OPTIONS.keys() & keywords.keys()}
        self._session = self._load()
        own = {key: it for key, it in keywords.items() if key not in self._options}
        self._settings = {**(settings or {}), **own}
        self._others: dict[str, _native.Session] = {}
        about = json.loads(self._session.about(assignments(self._settings)))
        for question in _QUESTIONS:
            prefer_settings(self, question, about["settings"])
        #: Its short name, the text that opens its rules, and the rules themselves.
        self.name: str = about["name"]
        self.description: str = about["description"]
        self.rules: str = about["rules"]
        #: `outcome`, `score` or `cost`.
        self.kind: str = about["kind"]
        self.theories: list[str] = about["theories"]

    def _load(self) -> _native.Session:
        """Opens the game, and drops from the flags those that turn out to be its settings."""
        failure = None
        try:
            session = _native.Session(self._path, self._text, flags(self._options))
        except (MexerError, TypeError) as error:
            if not self._options:
                raise
            failure = error
            try:
                session = _native.Session(self._path, self._text, flags({}))
            except MexerError:
                raise error from None
        if take_settings(self._options, json.loads(session.about([]))["settings"]):
            return self._load()
        if failure:
            raise failure
        return session

    def _open(
        self, settings: Settings, keywords: dict[str, Any], **options: Any
    ) -> tuple[_native.Session, list[str]]:
        session = self._session
        if options or not OPTIONS.keys().isdisjoint(keywords):
            given = {key: keywords.pop(key) for key in OPTIONS.keys() & keywords.keys()}
            chosen = flags({**self._options, **given, **options})
            key = repr(chosen)
            known = self._others.pop(key, None)
            session = known or _native.Session(self._path, self._text, chosen)
            self._others = {**dict([*self._others.items()][-_MOST_SESSIONS:]), key: session}
        if settings or self._settings:
            keywords = {**self._settings, **(settings or {}), **keywords}
        return session, assignments(keywords)

    def solve(
        self,
        settings: Settings = None,
        /,
        *,
        after: Moves = None,
        sum: Components = None,
        plus: Components | str | Iterable[str | Mapping[str, Any]] = None,
        distance: bool = False,
        grundy: bool = False,
        value: bool = False,
        moves: bool = False,
        line: bool = False,
        best: bool = True,
        all: bool = False,
        **keywords: Any,
    ) -> Answer:
        """Finds the value of a position and, unless `best` is false, a best move.

        `after` plays moves first: `"take(3) take(1)"` or `[3, 1]`. `sum={"heap": [5, 7]}` takes a
        component for each value, and `plus={"heap": 5}` adds one. A text in `plus` is a value, such
        as `"*2"`, or another game with its settings. `all` solves and counts every position that
        can be reached. The other flags add what they name to the answer.
        """
        session, given = self._open(settings, keywords)
        wanted = (distance, grundy, value, moves, line, best, all)
        added: list[Any] = [plus] if isinstance(plus, str | Mapping) else [*(plus or ())]
        addends = [it for it in added if isinstance(it, str)]
        start = _start(after, sum, [it for it in added if not isinstance(it, str)] or None)
        return Answer(session.solve(given, start, addends, wanted, None))

    def save(
        self,
        path: FilePath,
        settings: Settings = None,
        /,
        *,
        after: Moves = None,
        distance: bool = False,
        grundy: bool = False,
        value: bool = False,
        **keywords: Any,
    ) -> Answer:
        """Writes a table of all that can be reached from the start, or from a sweep of starts."""
        session, given = self._open(settings, keywords)
        wanted = (distance, grundy, value, False, False, True, False)
        return Answer(session.solve(given, _start(after, None, None), [], wanted, path))

    def tabulate(
        self,
        settings: Settings = None,
        /,
        *,
        distance: bool = False,
        grundy: bool = False,
        value: bool = False,
        best: bool = False,
        only: Outcome | None = None,
        **keywords: Any,
    ) -> Sweep:
        """Solves many starts. A list or a range of values for a setting sweeps it."""
        swept = {**self._settings, **(settings or {}), **keywords}
        session, given = self._open(settings, keywords)
        columns = session.tabulate(given, (distance, grundy, value, best), only)
        sized = {name: swept.get(name) for name, _, _ in columns["at"]}
        return Sweep(
            columns, {name: len(it) for name, it in sized.items() if isinstance(it, Sized)}
        )

    def check(
        self, settings: Settings = None, /, *, claim: str | None = None, **keywords: Any
    ) -> Findings[Check]:
        """Compares claims with the engine, and finds the smallest position where one is wrong.

        A claim is a function given as `win`, `outcome`, `grundy`, `distance`, `score` or `cost`. It
        gets each position that can be reached from the starts, with its params and fields as
        attributes, and may return None to claim nothing there. `claim` is instead a line of the
        rule language. With neither, the rules' own theories are checked.
        """
        functions = {kind: keywords.pop(kind) for kind in _CLAIMS if callable(keywords.get(kind))}
        if functions and claim is not None:
            raise TypeError("give functions or a `claim`, and not both")
        if functions:
            # An exception comes back only from the calling thread.
            return Findings([_check(*self._open(settings, keywords, threads=1), functions)])
        session, given = self._open(settings, keywords, **({"claim": claim} if claim else {}))
        found, texts = session.check(given)
        return Findings(map(Check, json.loads(found), texts))

    def prove(
        self,
        settings: Settings = None,
        /,
        *,
        claim: str | None = None,
        for_all: str | Iterable[str] = (),
        **keywords: Any,
    ) -> Findings[Proof]:
        """Tries to prove each theory, or a `claim` such as `"win = pile % 4 != 0"`.

        The params that `for_all` names may be any natural numbers.
        """
        session, given = self._open(settings, keywords, **({"claim": claim} if claim else {}))
        found, texts = session.prove(given, [for_all] if isinstance(for_all, str) else [*for_all])
        return Findings(map(Proof, json.loads(found), texts))

    def guess(
        self,
        settings: Settings = None,
        /,
        *,
        grundy: bool = False,
        distance: bool = False,
        value: bool = False,
        **keywords: Any,
    ) -> Guesses:
        """Proposes closed forms for a sweep's values, and proves those that it can."""
        session, given = self._open(settings, keywords)
        return Guesses(json.loads(session.guess(given, (grundy, distance, value))))

    def period(
        self, settings: Settings = None, /, *, up_to: int | None = None, **keywords: Any
    ) -> Any:
        """The `Period` of a one-heap game's values or classes; or a list, if a param is swept."""
        session, given = self._open(settings, keywords)
        periods = [Period(row) for row in json.loads(session.period(given, up_to))]
        return periods[0] if len(periods) == 1 and not periods[0].at else periods

    def plot(
        self,
        path: FilePath | None = None,
        settings: Settings = None,
        /,
        *,
        distance: bool = False,
        grundy: bool = False,
        thermograph: bool = False,
        **keywords: Any,
    ) -> Plot:
        """Draws one or two sweeps, or a thermograph, and writes any `.png` or `.svg` named."""
        session, given = self._open(settings, keywords)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(path or Path(folder, "plot.png"))
            session.plot(given, None, (distance, grundy, thermograph), file)
            return Plot(file.read_bytes(), file.suffix.lower() == ".svg")

    def show(self, settings: Settings = None, /, *, after: Moves = None, **keywords: Any) -> str:
        """A position, as the rules' `show` block draws it."""
        session, given = self._open(settings, keywords)
        return session.show(given, _start(after, None, None))

    def judge(self, input: str, settings: Settings = None, /, **keywords: Any) -> str:
        """Runs the rules' `judge` block on a contest's input, and gives its output."""
        session, given = self._open(settings, keywords)
        return session.judge(given, input)

    def verify(self) -> int:
        """Derives each entry of a table from the rules, and gives their number."""
        return self._session.verify()

    def __repr__(self) -> str:
        return f"<Game {' '.join([self.name, *assignments(self._settings)]):.200}>"

    def _repr_html_(self) -> str:
        return display.preformatted(f"{self!r}\n{self.rules:.4000}")


def _check(
    session: _native.Session, given: list[str], functions: dict[str, Callable[[Any], Any]]
) -> Check:
    params: dict[str, Any] = {}

    def claims(new_params: str | None, fields: str) -> list[tuple[str, Any]]:
        if new_params is not None:
            params.update(json.loads(new_params))
        # Each function gets its own copy, which it may sort or change.
        made = (
            (kind, function(SimpleNamespace(**params, **json.loads(fields))))
            for kind, function in functions.items()
        )
        return [(kind, claimed) for kind, claimed in made if claimed is not None]

    report, its_params = json.loads(session.check_function(given, claims))
    report["name"] = report.pop("theory")
    if found := report["counterexample"]:
        found["params"] = its_params
        where = " ".join(assignments({**its_params, **found["position"]}))
        text = f"refuted at {where}: claimed {found['claimed']}, actual {found['actual']}"
    elif report["holds"]:
        text = f"holds on {report['positions']:,} positions"
    else:
        text = "fails, since it claims nothing at any position"
    return Check(report, text)


def load(game: FilePath, settings: Settings = None, /, **keywords: Any) -> Game:
    """Opens a bundled game, a rule file, a table, a graph file or `octal:CODE`.

    Settings and flags given here are the defaults of every question.
    """
    return Game(game, None, settings, keywords)


def parse(rules: str, settings: Settings = None, /, **keywords: Any) -> Game:
    """The same as `load`, for the text of a rule file."""
    return Game("rules", rules, settings, keywords)


def games() -> dict[str, str]:
    """The description of each bundled game, by name."""
    return {game["name"]: game["description"] for game in json.loads(_native.bundled_games())}


def value(
    expression: str,
    *,
    cool: object = None,
    heat: object = None,
    memory: int | None = None,
    timeout: float | None = None,
) -> Value:
    """Works out a sum of partisan values, or compares two: `"{3|1} + ^* > 2"`.

    A sum is cooled by `cool` and then heated by `heat`, which are numbers or text.
    """
    tax, bounty = (None if it is None else str(it) for it in (cool, heat))
    caps = flags({"memory": memory, "timeout": timeout})
    return Value(_native.evaluate(expression, tax, bounty, caps))
