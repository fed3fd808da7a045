"""The rows of a sweep, held as columns."""

from __future__ import annotations

import bisect
import json
import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from mexer import display
from mexer.results import Row

if TYPE_CHECKING:
    import numpy
    import pandas

_OUTCOMES = ("loss", "draw", "win")
_SOURCES = ("engine", "table", "theory")
_FORM_KEYS = ("value", "class", "temperature", "mean")
_INFINITE = 2**63 - 1
_ROWS_SHOWN = 40


def _integers(data: bytes) -> Sequence[int]:
    return memoryview(data).cast("q")


def _array(column: Sequence[Any]) -> numpy.ndarray[Any, Any]:
    import numpy

    array = numpy.array(column)
    # `longlong` is as wide as `int64`, but pandas does not take it for one.
    return array.view(numpy.int64) if array.dtype.char == "q" else array


class Sweep(Sequence[Row]):
    """A row for each start, the last sweep varying fastest. `names` are the swept settings."""

    def __init__(self, columns: dict[str, Any], lengths: dict[str, int]) -> None:
        self._arguments = columns, lengths
        self._kind: str = columns["kind"]
        self._at: dict[str, Sequence[Any]] = {
            name: [*_integers(head), *map(json.loads, tail)] if tail else _integers(head)
            for name, head, tail in columns["at"]
        }
        code: Any = {"outcome": "b", "expected": "d"}.get(self._kind, "q")
        self._numbers: dict[str, Sequence[Any]] = {
            self._kind: memoryview(columns["values"]).cast(code),
        }
        self._bounds: Sequence[float] = memoryview(columns["bounds"]).cast("d")
        self._exacts: list[str] = columns["exacts"]
        for key in ("distance", "grundy"):
            if columns[key] is not None:
                self._numbers[key] = _integers(columns[key])
        self._sources: bytes = columns["sources"]
        self._assumed: list[tuple[int, list[str]]] = columns["assumed"]
        #: The names of all that some row assumes.
        self.assumed = sorted({name for _, names in self._assumed for name in names})
        self._best_moves: list[str | None] | None = columns["best_move"]
        self._forms: list[str] | None = columns["forms"]
        self.names = tuple(self._at)
        shape = tuple(lengths.get(name, 0) for name in self.names)
        self._shape = shape if shape and math.prod(shape) == len(self) else (len(self),)

    def __reduce__(self) -> tuple[Any, ...]:
        # Its views of the columns cannot be pickled, and the columns can.
        return Sweep, self._arguments

    def __len__(self) -> int:
        return len(self._sources)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = operator.index(index)
        row: dict[str, Any] = {"at": {name: it[index] for name, it in self._at.items()}}
        row.update((key, column[index]) for key, column in self._numbers.items())
        if "outcome" in row:
            row["outcome"] = _OUTCOMES[row["outcome"] + 1]
        if row.get("cost") == _INFINITE:
            row["cost"] = "infinite"
        if row.get("expected") == math.inf:
            row["expected"] = "infinite"
        elif "expected" in row:
            row["bounds"] = [self._bounds[2 * index], self._bounds[2 * index + 1]]
        if index % len(self) < len(self._exacts):
            row.update(json.loads(self._exacts[index % len(self)]))
        if row.get("distance") == -1:
            row["distance"] = None
        if self._forms is not None:
            row.update(json.loads(self._forms[index]))
        if self._best_moves is not None:
            row["best_move"] = self._best_moves[index]
        row["source"] = _SOURCES[self._sources[index]]
        changes = bisect.bisect(self._assumed, index % len(self), key=operator.itemgetter(0))
        if changes and self._assumed[changes - 1][1]:
            row["assumed"] = self._assumed[changes - 1][1]
        return Row(row)

    def _column(self, key: str) -> numpy.ndarray[Any, Any]:
        import numpy

        if key not in self._numbers and key not in self._at:
            raise KeyError(f"{key!r} is not one of {[*self._at, *self._numbers]}")
        source = self._numbers[key] if key in self._numbers else self._at[key]
        if isinstance(source, list):
            return numpy.fromiter(source, dtype=object, count=len(source))
        column = _array(source)
        if key == self._kind == "cost" and (column == _INFINITE).any():
            return numpy.where(column == _INFINITE, numpy.inf, column)
        return column

    def to_numpy(self, column: str | None = None) -> numpy.ndarray[Any, Any]:
        """One column, by default the Grundy value or the distance if asked for, or else the value.

        A win is 1, a draw 0 and a loss -1; -1 also stands for no distance, or an infinite Grundy
        value. The array has an axis for each sweep if every combination has a row, or is flat.
        """
        return self._column(column or [*self._numbers][-1]).reshape(self._shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> numpy.ndarray[Any, Any]:
        array = self.to_numpy()
        return array if dtype is None else array.astype(dtype)

    def to_pandas(self) -> pandas.DataFrame:
        """A frame with a column for each swept setting and each value. Outcomes are categories."""
        import numpy
        import pandas

        columns: dict[str, Any] = {key: self._column(key) for key in self._numbers}
        if "outcome" in columns:
            outcomes = pandas.Index(_OUTCOMES)
            columns["outcome"] = pandas.Categorical.from_codes(columns["outcome"] + 1, outcomes)
        if "distance" in columns:
            distances = columns["distance"]
            columns["distance"] = pandas.arrays.IntegerArray(distances, distances < 0)
        if self._forms is not None:
            forms = [json.loads(form) for form in self._forms]
            columns.update((key, [form[key] for form in forms]) for key in _FORM_KEYS)
        for key in ("fraction", "residue") if self._exacts else ():
            if any(key in json.loads(exact) for exact in self._exacts):
                columns[key] = [getattr(row, key) for row in self]
        if self._best_moves is not None:
            columns["best_move"] = self._best_moves
        sources = numpy.frombuffer(self._sources, dtype=numpy.int8)
        columns["source"] = pandas.Categorical(_SOURCES).take(sources)
        swept = {
            f"at.{name}" if name in columns else name: it
            if isinstance(it, list)
            else _array(it)
            for name, it in self._at.items()
        }
        return pandas.DataFrame({**swept, **columns})

    def __repr__(self) -> str:
        return f"<Sweep of {len(self):,} rows over {', '.join(self.names) or 'nothing'}>"

    def _repr_html_(self) -> str:
        keys = [*self._numbers, *(_FORM_KEYS if self._forms is not None else ())]
        keys += ["best_move"] * (self._best_moves is not None) + ["source"]
        rows = ([*row.at.values(), *map(row.to_dict().get, keys)] for row in self[:_ROWS_SHOWN])
        caption = f"{min(len(self), _ROWS_SHOWN)} of {len(self):,} rows"
        return display.table([*self.names, *keys], rows, caption)
