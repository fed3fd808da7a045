"""Games that are given as a Python function, or as a graph."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

from mexer import _native
from mexer.errors import InputError
from mexer.results import Answer
from mexer.settings import flags

Position = TypeVar("Position", bound=Hashable)


class _Numbering(Generic[Position]):
    """Numbers positions for the solver, and asks for each one's moves once."""

    def __init__(self, moves: Callable[[Position], Iterable[Position]]) -> None:
        self.positions: list[Position] = []
        self._moves = moves
        self._numbers: dict[Position, int] = {}
        self._children: dict[int, list[int]] = {}

    def number(self, position: Position) -> int:
        if position not in self._numbers:
            self.positions.append(position)
            self._numbers[position] = len(self.positions) - 1
        return self._numbers[position]

    def children(self, number: int) -> list[int]:
        if number not in self._children:
            self._children[number] = [*map(self.number, self._moves(self.positions[number]))]
        return self._children[number]

    def describe(self, number: int) -> str:
        return repr(self.positions[number])


class FunctionGame(Generic[Position]):
    """A game in which whoever cannot move loses, and endless play is a draw."""

    def __init__(
        self, moves: Callable[[Position], Iterable[Position]], options: dict[str, Any]
    ) -> None:
        self._numbering = _Numbering(moves)
        self._solver = _native.FunctionGame(self._numbering, flags(options))

    def solve(self, position: Position, *, distance: bool = False, grundy: bool = False) -> Answer:
        """Finds the outcome. The `best_move` is the position to move to."""
        number = self._numbering.number(position)
        outcome, best, moves, nimber = self._solver.solve(number, distance, grundy)
        answer: dict[str, Any] = {"position": position, "outcome": outcome}
        if distance:
            answer["distance"] = moves
        if grundy:
            answer["grundy"] = nimber
        answer["best_move"] = None if best is None else self._numbering.positions[best]
        return Answer({**answer, "source": "engine"})


def from_moves(
    moves: Callable[[Position], Iterable[Position]],
    *,
    misere: bool = False,
    memory: int | None = None,
    timeout: float | None = None,
) -> FunctionGame[Position]:
    """The game in which `moves(position)` gives the positions that can come next.

    Positions are any hashable values, and play may cycle. The function is called once for each
    position that is needed. If it raises an exception, so does `solve`.
    """
    return FunctionGame(moves, {"misere": misere, "memory": memory, "timeout": timeout})


def from_graph(
    graph: Any, *, misere: bool = False, memory: int | None = None, timeout: float | None = None
) -> FunctionGame[Any]:
    """A token moves along the edges that a networkx graph has now: either way, if undirected."""
    neighbours = {node: list(graph[node]) for node in graph}

    def moves(node: Hashable) -> list[Hashable]:
        if node not in neighbours:
            raise InputError(f"the graph has no node {node!r}")
        return neighbours[node]

    return from_moves(moves, misere=misere, memory=memory, timeout=timeout)
