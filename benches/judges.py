"""Times each bundled judge on a seeded input of its contest's full size.

    python3 benches/judges.py target/release/mexer [GAME ...]

Prints the CPU time and the peak memory of the whole run, checks included, and fails if a judge
passes its limit. Needs a Unix.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import reduce
from operator import xor
from pathlib import Path
from random import Random


def line(numbers: Sequence[int]) -> str:
    return " ".join(map(str, numbers))


def counted(numbers: Sequence[int]) -> str:
    return f"{len(numbers)}\n{line(numbers)}"


def cases(bodies: Sequence[str]) -> str:
    return "\n".join([str(len(bodies)), *bodies])


def takeaway(random: Random) -> str:
    # The largest k has the longest base, and each new k is checked anew.
    return cases([f"{10**8 - random.randrange(1000)} {10**5 - i}" for i in range(20)])


def nim(random: Random) -> str:
    rows = [[random.randint(1, 9999) for _ in range(9999)] for _ in range(10)]
    return cases([counted([*row, reduce(xor, row) + i % 2]) for i, row in enumerate(rows)])


def subset_sum(random: Random) -> str:
    numbers = [random.randint(1, 10**9) for _ in range(5000)]
    half = sum(numbers) // 2
    return f"{len(numbers)} {half - 10**8} {half + 10**8}\n{line(numbers)}"


def end_nim(random: Random) -> str:
    return cases([counted([random.randint(1, 10**9) for _ in range(1000)]) for _ in range(10)])


def cannons(random: Random) -> str:
    rows = ["".join(random.choices("01", k=random.randint(1, 9))) for _ in range(10**5 - 2)]
    rows += ["10" * 2_500_000 + "0011" + "01" * 2_499_998, "01" * 4_700_000 + "0"]
    return cases([f"{len(row)}\n{row}" for row in rows])


def path_marking(random: Random) -> str:
    def tree(size: int, reach: int) -> str:
        edges = (f"{v} {random.randint(max(1, v - reach), v - 1)}" for v in range(2, size + 1))
        return "\n".join([str(size), *edges])

    small = [tree(random.randint(2, 30), 5) for _ in range(9997)]
    return cases([tree(500_000, 500_000), tree(499_999, 1), tree(340_000, 3), *small])


def carry_board(random: Random) -> str:
    return counted([random.randint(1, 10**18) for _ in range(500)])


def termites(random: Random) -> str:
    return counted([random.randint(1, 10**6) * (random.random() > 0.001) for _ in range(10**6)])


def distinct_numbers(random: Random) -> str:
    return counted(sorted(random.sample(range(10**9), 300_000)))


def bridge(random: Random) -> str:
    return cases([counted([random.randint(1, 100) for _ in range(1000)]) for _ in range(20)])


INPUTS: dict[str, Callable[[Random], str]] = {
    "bridge": bridge,
    "cannons": cannons,
    "carry-board": carry_board,
    "distinct-numbers": distinct_numbers,
    "end-nim": end_nim,
    "nim": nim,
    "path-marking": path_marking,
    "subset-sum": subset_sum,
    "takeaway": takeaway,
    "termites": termites,
}
# Seconds and megabytes. POJ 3922's are the contest's own.
USUAL_LIMITS = (2, 512)
LIMITS = {"takeaway": (1, 64)}


def write_input(game: str, path: Path) -> None:
    path.write_text(INPUTS[game](Random(1)) + "\n")


def measure(program: str, game: str, path: Path) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of one run."""
    # A child's peak starts from its parent's size, so the input is made in another process.
    writer = multiprocessing.Process(target=write_input, args=(game, path))
    writer.start()
    writer.join()
    with path.open() as source:
        child = subprocess.Popen([program, "judge", game], stdin=source, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"the judge of {game} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 2**20


def main() -> int:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= INPUTS.keys():
        sys.exit(f"{__doc__}\nGames: {' '.join(INPUTS)}")
    failed = False
    print(f"{'judge':18}{'CPU s':>7}{'MB':>7}")
    with tempfile.TemporaryDirectory() as folder:
        for game in sys.argv[2:] or INPUTS:
            seconds, megabytes = measure(sys.argv[1], game, Path(folder, "input"))
            most_seconds, most_megabytes = LIMITS.get(game, USUAL_LIMITS)
            is_over = seconds > most_seconds or megabytes > most_megabytes
            failed |= is_over
            remark = f"  over {most_seconds} s or {most_megabytes} MB" if is_over else ""
            print(f"{game:18}{seconds:7.2f}{megabytes:7.0f}{remark}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
