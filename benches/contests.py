#!/usr/bin/env python3
"""Times first drafts of contest judges, at full size, beside a contestant's C++.

    cargo build --release && benches/contests.py [NAME]

Both must print the same. Exits 1 if any takes over three times as long as the C++, plus 0.2 s.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path
from random import Random
from string import ascii_lowercase as letters

HERE = Path(__file__).resolve().parent
PROGRAM = HERE.parent / "target/release/mexer"
RUNS = 3


def words(r: Random, count: int, length: int, alphabet: str) -> list[str]:
    return ["".join(r.choices(alphabet, k=length)) for _ in range(count)]


# The words of each input.
INPUTS: dict[str, Callable[[Random], Iterable[object]]] = {
    "madmax": lambda r: [100, 4950]
    + [f"{a} {b} {r.choice(letters)}" for a, b in combinations(range(1, 101), 2)],
    "prefixes": lambda r: [5000, 7, *words(r, 5000, 20, letters)],
    "permutation": lambda r: [10**5, *r.sample(range(1, 10**5 + 1), 10**5)],
    "word-chain": lambda r: [16, *words(r, 16, 10, "ab")],
    "remove-pairs": lambda r: [18, *r.choices([10**9, 5, 77, 123456, 9], k=36)],
    "no-repeats": lambda r: [10**6, *r.choices(range(1, 61), k=10**6)],
    "many-nims": lambda r: [10**5]
    + [f"2 {r.randint(1, 10**9)} {r.randint(1, 10**9)}" for _ in range(10**5)],
    "flip": lambda _: ["+" * 29],
    "smart-boy": lambda r: [30, *words(r, 30, 30, letters)],
    "exchange": lambda r: [4, 4, 4, *r.sample(range(1, 10**9), 12)],
}


def timed(command: list[str | Path], source: Path) -> tuple[float, bytes]:
    with source.open() as stdin:
        start = time.perf_counter()
        printed = subprocess.run(command, stdin=stdin, capture_output=True, check=True).stdout
    return time.perf_counter() - start, printed


def main(names: list[str]) -> bool:
    are_met = True
    with tempfile.TemporaryDirectory() as folder:
        built, source = Path(folder) / "contests", Path(folder) / "input"
        subprocess.run(["c++", "-O2", "-o", built, HERE / "baselines/contests.cpp"], check=True)
        for name in names or INPUTS:
            source.write_text("\n".join(map(str, INPUTS[name](Random(1)))) + "\n")
            theirs, wanted = min(timed([built, name], source) for _ in range(RUNS))
            judge: list[str | Path] = [PROGRAM, "judge", HERE / f"contests/{name}.game"]
            ours, printed = max(timed(judge, source) for _ in range(RUNS))
            if printed != wanted:
                sys.exit(f"{name}: the answers differ")
            is_met = ours <= 3 * theirs + 0.2
            are_met &= is_met
            print(f"{name:14} {ours:6.2f} s   C++ {theirs:.3f} s{'' if is_met else '   SLOW'}")
    return are_met


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
