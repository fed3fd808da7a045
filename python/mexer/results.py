"""What questions answer. Each attribute is a key of the command's `--json`."""

import json
import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, Generic, Literal, TypeVar

from mexer import display

Outcome = Literal["win", "draw", "loss"]


class Result:
    """An attribute that was not asked for, or does not apply, is None."""

    __slots__ = ("_data",)

    def __init__(self, data: str | dict[str, Any]) -> None:
        self._data = data

    def to_dict(self) -> dict[str, Any]:
        """The result as the command's JSON has it."""
        if isinstance(self._data, str):
            self._data = dict(json.loads(self._data))
        return self._data

    def __getattr__(self, name: str) -> Any:
        if name != "_data":
            data, key = self.to_dict(), name.rstrip("_")
            if key in data:
                if key in ("cost", "expected", "fraction", "grundy") and data[key] == "infinite":
                    return math.inf
                return Fraction(data[key]) if key == "fraction" else data[key]
            if any(name in getattr(cls, "__annotations__", ()) for cls in type(self).__mro__):
                return None
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        items = ", ".join(f"{key}={it!r}" for key, it in self.to_dict().items())
        return f"{type(self).__name__}({items})"

    def _repr_html_(self) -> str:
        return display.record(item for item in self.to_dict().items() if item[1] != {})


class _Canonical(Result):
    __slots__ = ()
    value: str | None
    cgscript: str | None
    class_: Literal["L", "R", "N", "P"] | None
    temperature: str | None
    mean: str | None
    left_stop: str | None
    right_stop: str | None
    atomic_weight: str | None


class Value(_Canonical):
    """A canonical form, or for a comparison that of the difference."""

    __slots__ = ()
    holds: bool | None
    relation: Literal["<", ">", "==", "<>"] | None


class _Valued(_Canonical):
    __slots__ = ()
    outcome: Outcome | None
    score: int | None
    cost: int | float | None
    expected: float | None
    bounds: list[float] | None
    fraction: Fraction | float | None
    residue: int | None
    distance: int | None
    grundy: int | float | None
    exits: list[int] | None
    best_move: Any
    source: Literal["engine", "table", "theory"]
    assumed: list[str] | None


class Row(_Valued, Mapping[str, Any]):
    """One start of a sweep, with its swept settings in `at`.

    As a mapping it is flat, so `pandas.DataFrame(sweep)` has a column for each setting and value.
    """

    __slots__ = ()
    at: dict[str, Any]

    def _flat(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in self.to_dict() if key != "at"}
        return {f"at.{name}" if name in own else name: it for name, it in self.at.items()} | own

    def __getitem__(self, key: str) -> Any:
        return self._flat()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._flat())

    def __len__(self) -> int:
        return len(self._flat())


class Answer(_Valued):
    """What a position is worth to the player to move, and how to play it."""

    __slots__ = ()
    game: str
    params: dict[str, Any]
    misere: bool | None
    position: Any
    components: list[dict[str, Any]] | None
    plus: list[str] | None
    to_move: int | None
    banked: int | None
    theory: dict[str, Any] | None
    best_move_unknown: bool | None
    wins_at_once: str | None
    moves: list[dict[str, Any]] | None
    best_moves: list[str] | None
    line: list[str] | None
    positions: int | None
    wins: int | None
    draws: int | None
    losses: int | None
    ends: int | None
    longest: int | None
    longest_at: dict[str, Any] | None
    by_distance: list[int] | None


class Counterexample(Result):
    """The smallest position at which a claim is wrong."""

    __slots__ = ()
    params: dict[str, Any]
    position: dict[str, Any]
    claim: str
    claimed: Any
    actual: Any
    place: str | None
    line: list[str] | None


class _Finding(Result):
    __slots__ = ("_text",)
    name: str

    def __init__(self, data: dict[str, Any], text: str) -> None:
        super().__init__(data)
        self._text = text

    @property
    def counterexample(self) -> Counterexample | None:
        """Where it is wrong, if it was found to be."""
        found = self.to_dict()["counterexample"]
        return Counterexample(found) if found else None

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return display.preformatted(self._text)


class Check(_Finding):
    """A claim, compared with the engine. It is true if it holds."""

    __slots__ = ()
    holds: bool
    positions: int
    unreached: list[str] | None

    def __bool__(self) -> bool:
        return self.holds


class Proof(_Finding):
    """An attempt at a proof. It is true if it succeeded."""

    __slots__ = ()
    at: dict[str, Any] | None
    status: Literal["proved", "refuted", "unknown"]
    scope: str
    unbounded: bool
    any_length: bool
    reason: str | None

    def __bool__(self) -> bool:
        return self.status == "proved"


_Each = TypeVar("_Each", bound=_Finding)


class Findings(list[_Each], Generic[_Each]):
    """A check or a proof for each theory. It is true if they all are."""

    @property
    def holds(self) -> bool:
        """Whether every check holds, or every theory is proved."""
        return all(self)

    @property
    def counterexample(self) -> Counterexample | None:
        """That of the first which has one."""
        return next((it.counterexample for it in self if it.counterexample), None)

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return "\n".join(map(repr, self))

    def _repr_html_(self) -> str:
        return display.preformatted(repr(self))


class Guess(Result):
    """A closed form: in words as its `summary`, and as a `theory` block to add to the rules."""

    __slots__ = ()
    kind: str
    summary: str
    theory: str
    proved: bool | None
    unbounded: bool | None
    scope: str | None
    walnut: str | None
    fails_at: str | None


class Guesses(list[Guess]):
    """The forms that survived, best first. If there is none, see `near_misses` and `sequence`."""

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(map(Guess, data["guesses"]))
        self.near_misses = [Guess(miss) for miss in data["near_misses"]]
        self.sequence: list[int] | None = data["sequence"]
        self.fitted: int = data["fitted"]
        self.tested: int = data["tested"]

    def _repr_html_(self) -> str:
        rows = ((it.summary, it.scope or "not proved", it.theory) for it in self)
        return display.table(["form", "proved for", "theory"], rows, f"tested on {self.tested:,}")


class Period(Result):
    """From heap `preperiod` on, each Grundy value comes again `period` later, plus `saltus`."""

    __slots__ = ()
    at: dict[str, Any] | None
    period: int | None
    preperiod: int | None
    saltus: int | None
    classes: str | None
    proved: bool
    up_to: int


class Plot:
    """A picture, which a notebook shows. `data` is the content of its file."""

    def __init__(self, data: bytes, is_svg: bool) -> None:
        self.data = data
        self._is_svg = is_svg

    def _repr_png_(self) -> bytes | None:
        return None if self._is_svg else self.data

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self._is_svg else None

    def __repr__(self) -> str:
        return f"<Plot, {len(self.data):,} bytes of {'SVG' if self._is_svg else 'PNG'}>"
