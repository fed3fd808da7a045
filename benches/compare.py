#!/usr/bin/env python3
"""Times mexer beside game-specific C++ solvers, and prints the ratio of the best wall times.

    cargo build --release && benches/compare.py [TEXT]

TEXT picks the workloads whose baseline contains it, such as `plain` or `connect4`. A baseline has
one thread and knows its game; mexer has every core, and only the rules. Needs a Unix and `c++`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "target/release/mexer"
ROUNDS = 3
ALL = "--all --no-symmetry"
LOSSES = "--only loss --count"
BITS = "tests/games/connect4-bits.game"
PILES = "tests/games/three-piles.game"
SQUARES = "tests/games/subtract-square.game"

# A baseline's arguments, mexer's, and the key of mexer's answer that the baseline prints.
WORKLOADS = [
    ("takeaway plain 15000 2", f"tabulate takeaway pile=1..15000 {LOSSES}", "count"),
    ("connect4 plain 5 4", f"solve {BITS} width=5 height=4 {ALL}", "positions"),
    ("connect4 plain 5 4", f"solve connect4 width=5 height=4 {ALL}", "positions"),
    ("rook-mate plain 10", "solve rook-mate n=10 --all --distance", "longest"),
    ("rook-mate plain 12", "solve rook-mate n=12 --all --distance", "longest"),
    ("takeaway tuned 100000000 2", f"tabulate takeaway pile=1..10**8 {LOSSES}", "count"),
    ("three-piles tuned 1000", f"tabulate {PILES} x=0..1000 y=0..1000 z=0..1000 {LOSSES}", "count"),
    ("subtract-square tuned 30000000", f"tabulate {SQUARES} pile=0..3*10**7 {LOSSES}", "count"),
    ("connect4 tuned 5 5", f"solve {BITS} width=5 height=5 {ALL}", "positions"),
    ("connect4 tuned 5 5", f"solve connect4 width=5 height=5 {ALL}", "positions"),
    ("bishop-knight tuned", "solve bishop-knight --all --distance", "longest"),
    ("bishop-knight tuned", f"solve bishop-knight {ALL} --distance", "longest"),
    ("grundys-game tuned 1000000", f"tabulate grundys-game heap=0..10**6 {LOSSES}", "count"),
]


@dataclass(order=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def timed(command: list[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(time.perf_counter() - start, usage.ru_maxrss * unit / 2**20, output)


def built(name: str, folder: Path) -> str:
    program, source = folder / name, ROOT / f"benches/baselines/{name}.cpp"
    if not program.exists():
        flags = ["-std=c++17", "-O3", "-march=native"]
        subprocess.run(["c++", *flags, "-o", program, source], check=True)
    return str(program)


def compare(baseline: str, arguments: str, key: str, folder: Path) -> None:
    name, *rest = baseline.split()
    commands = [built(name, folder), *rest], [str(PROGRAM), *arguments.split(), "--engine", "--json"]
    # Turn by turn, so that a noisy moment slows both.
    rounds = [[timed(command) for command in commands] for _ in range(ROUNDS)]
    theirs, ours = (min(runs) for runs in zip(*rounds))
    if json.loads(ours.output)[key] != int(theirs.output):
        sys.exit(f"the answers differ: {baseline}")
    figures = [f"{run.seconds:6.2f} s {run.megabytes:5.0f} MB" for run in (ours, theirs)]
    game = Path(arguments.split()[1]).stem
    ratio = theirs.seconds / ours.seconds
    print(f"{ratio:6.2f}x  {game:16} {figures[0]}   {baseline:31} {figures[1]}", flush=True)


def main() -> None:
    wanted = " ".join(sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        for baseline, arguments, key in WORKLOADS:
            if wanted in baseline:
                compare(baseline, arguments, key, Path(folder))


if __name__ == "__main__":
    main()
