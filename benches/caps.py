#!/usr/bin/env python3
"""Holds each method to --memory, --timeout and Ctrl-C, and exits with 1 if one overshoots.

    cargo build --release && benches/caps.py [WORD]

WORD picks the workloads whose names have it. Memory is the peak less that of an idle run. Needs a Unix,
and GNU time and timeout.
"""

import contextlib
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GAMES = Path(__file__).resolve().parent.parent / "tests/games"
PROGRAM = GAMES.parent.parent / "target/release/mexer"
CAPS_IN_MB = [40, 100, 250]
MOST_OVERSHOOT = 1.2
MOST_DELAY = 1.0
GRID = """state x: 0..9000 = 2000
state y: 0..9000 = 2000
move a(t in 1..min(2, x)): x -= t
move b(t in 1..min(2, y)): y -= t
"""
FILES = {
    "grid.game": GRID,
    "costs.game": GRID.replace("-= t", "-= t; cost t + x % 3") + "move up if x == 9: x += 1",
    "hinted.game": GRID + "stage -(y // 1000)\nmove up if x == 9: x += 1",
    "wide.game": "state r = [2**40] * 9\nmove m(i in 0..8) if r[i] > 2**40 - 9: r[i] -= 1",
    "line.game": "state n = 10**9\nmove m if n: n -= 1; gain n % 3",
    "orbits.game": """state p: 0..15 = [9, 10, 11, 12, 13, 14, 15]
move take(i in 0..6, t in 1..p[i]): p[i] -= t
symmetry swap: p[0], p[1] = p[1], p[0]
symmetry turn: p = p[1:] + p[:1]""",
    "cache.game": """@cache
def f(n): return n % 7
judge:
    xs = []
    for n in 1..10**12: xs.append([f(n)])""",
    "proof.game": """state a = 1
state b = 1
state c = 1
move m(t in 1..a) if (t + b) % 61 != c % 59: a -= t
theory t: claim win = (a * 1021 + b * 509 + c) % 1019 != 0""",
}
WORKLOADS = {
    "memoized search": "solve line.game",
    "alpha-beta": "solve connect4-bits.game width=7 height=6",
    "alpha-beta, 256 threads": "solve connect4-bits.game width=7 height=6 --threads 256",
    "stages by depth": "solve connect4-bits.game width=6 height=5 --all",
    "stages on disk": "solve connect4-bits.game width=6 height=5 --all --scratch stages",
    "declared stages": "solve hinted.game --all --distance",
    "retrograde": "solve grid.game --method retrograde --distance --save t.table",
    "retrograde, costs": "solve costs.game --all",
    "retrograde, cycles": "solve quixo.game n=4 --all --distance",
    "direct index": "solve rook-mate n=24 --all --distance",
    "saving stages": "solve connect4-bits.game width=5 height=5 --save t.table",
    "interned keys": "solve wide.game --all",
    "frontier": "solve line.game --method frontier",
    "orbits": "solve orbits.game",
    "sieve": "solve wythoff a=340000 b=340000 --engine",
    "thresholds": "tabulate takeaway pile=1..10**8 --engine --only loss --count",
    "sparse space": "period octal:0.6 --up-to 1e9",
    "parts": "solve cram rows=6 cols=7 --engine",
    "misere sums": "solve kayles pins=200 --misere",
    "check": "check nim piles=[90,90,90,90,90]",
    "prove": "prove proof.game",
    "guess": "guess wythoff a=0..2000 b=0..2000 --grundy",
    "judge": "judge cache.game",
    "grid": "tabulate wythoff a=0..20000 b=a..a",
    "plot": "plot wythoff a=0..4000 b=0..4000 -o w.png",
    "edge list": "solve g.edges --all",
    "verify": "verify whole.table",
}


def peak_in_mb(command: str) -> float:
    words = ["time", "-f", "%M", "timeout", "60", str(PROGRAM), *command.split()]
    ran = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if ran.returncode not in (0, 1, 3):
        sys.exit(f"failed: {command}\n{ran.stderr}")
    return int(ran.stderr.split()[-1]) / 1024


def delay(command: str, interrupts: bool) -> float:
    """How long after one second the program ends."""
    words = [str(PROGRAM), *command.split(), "--memory", "2G"]
    words += [] if interrupts else ["--timeout", "1"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(1)
        start = time.perf_counter()
        if interrupts:
            child.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(5 * MOST_DELAY)
        child.kill()
    return time.perf_counter() - start


def prepare() -> None:
    for game in GAMES.iterdir():
        Path(game.name).symlink_to(game)
    for name, text in FILES.items():
        Path(name).write_text(text)
    random.seed(1)
    edges = (f"{random.randrange(10**6)} n{random.randrange(10**6)}\n" for _ in range(15 * 10**5))
    Path("g.edges").write_text("".join(edges))
    peak_in_mb("solve connect4-bits.game width=6 height=4 --distance --save whole.table")


def main() -> None:
    # A job in the background ignores Ctrl-C, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    is_within = True
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        prepare()
        idle = peak_in_mb("solve takeaway pile=32")
        print(f"{'':26}peak ÷ cap at {CAPS_IN_MB} MB; seconds past --timeout, and Ctrl-C")
        for name, command in WORKLOADS.items():
            if not all(word in name for word in sys.argv[1:]):
                continue
            capped = (peak_in_mb(f"{command} --memory {cap}M --timeout 15") for cap in CAPS_IN_MB)
            ratios = [(peak - idle) / cap for peak, cap in zip(capped, CAPS_IN_MB)]
            delays = [delay(command, interrupts) for interrupts in (False, True)]
            is_tidy = not any(Path().rglob("*.partial"))
            holds = max(ratios) <= MOST_OVERSHOOT and max(delays) <= MOST_DELAY and is_tidy
            is_within &= holds
            figures = "".join(f"{figure:7.2f}" for figure in ratios + delays)
            print(f"{name:26}{figures}{'' if holds else '  OVER'}", flush=True)
    sys.exit(not is_within)


if __name__ == "__main__":
    main()
