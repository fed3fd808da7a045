#!/usr/bin/env python3
"""Times the Python package beside the command.

pip install '.[numpy]' && benches/package.py
"""

import subprocess
import sys
import time
import timeit
from collections.abc import Callable

import mexer

SUBTRACTION = "state pile = 9\nmove take(t in [1, 3, 4]) if t <= pile: pile -= t"


def per_call(name: str, call: Callable[[], object]) -> None:
    call()
    seconds = min(timeit.repeat(call, number=5000, repeat=5)) / 5000
    print(f"{seconds * 1e6:8.1f} µs  {name}")


def solves() -> None:
    takeaway, board = mexer.load("takeaway", k=2), mexer.load("tictactoe")
    per_call("takeaway pile=32, again", lambda: takeaway.solve(pile=32).outcome)
    per_call("tictactoe, again", lambda: board.solve().outcome)
    sticks = mexer.parse(SUBTRACTION)
    sticks.solve(pile=10**6)
    piles = iter(range(10**6))
    per_call("a new pile of a solved game", lambda: sticks.solve(pile=next(piles)).outcome)
    per_call("the same, best=False", lambda: sticks.solve(pile=next(piles), best=False).outcome)


def sweep(game: str, **ranges: range) -> None:
    start = time.perf_counter()
    cells = mexer.load(game, engine=True).tabulate(ranges).to_numpy().size
    own = time.perf_counter() - start
    settings = [f"{name}={values}" for name, values in ranges.items()]
    command = [sys.executable, "-m", "mexer", "tabulate", game, *settings, "--engine"]
    print(f"{own:8.2f} s   {game}, {cells:,} cells into NumPy")
    for form in [["--csv"], ["--total", next(iter(ranges))]]:
        start = time.perf_counter()
        subprocess.run([*command, *form], stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
        print(f"{seconds:8.2f} s   the command with {form[0]}; ratio {own / seconds:.2f}")


if __name__ == "__main__":
    solves()
    sweep("takeaway", pile=range(1, 10**7 + 1))
    sweep("wythoff", a=range(3163), b=range(3163))
