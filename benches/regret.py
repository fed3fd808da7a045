#!/usr/bin/env python3
"""Times `--method auto` beside each single method, and prints how much it loses to the best.

    cargo build --release && benches/regret.py [FILE]

The regret is auto's time, less 50 ms, over the best method's. A value is also asked for under
--no-symmetry, which counts as one more rival. Every answer must be the same. FILE has other
commands, one to a line, to run in its folder. Exits 1 if any regret is over 3.
"""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "target/release/mexer"
METHODS = [
    *["base", "components", "heaps", "sieve", "thresholds", "dense", "stages", "indexed"],
    *["parts", "memo", "alpha-beta", "retrograde", "frontier", "regions", "a-star"],
]
SLACK = 0.05
BOUND = 3
# A best move may differ, where several are as good.
COMPARED = ["outcome", "score", "cost", "grundy", "distance", "positions", "count"]

# Each command, with the settings for a smaller game and a larger.
WORKLOADS = [
    ("solve amazons {}", "", "--distance"),
    ("solve beads.game {}", "", "--all"),
    ("solve bishop-knight {}", "", "--all --distance"),
    ("solve bridge times=1..{}", "10", "18"),
    ("solve cat-and-mouse.game {}", "", "--all"),
    ("solve chomp {}", "", "rows=[9]*8"),
    ("solve clobber {}", "", "--distance"),
    ("solve col {}", "", "--all"),
    ("solve connect4 width=5 {}", "height=4", "height=5"),
    ("solve connect4-bits.game --all {}", "width=4 height=4", "width=5 height=4"),
    ("solve cram --grundy {}", "rows=4 cols=4", "rows=4 cols=6"),
    ("solve cutting.game --grundy {}", "w=100 h=99", "w=600 h=599"),
    ("solve dawson {}", "heap=1000", "heap=10**6"),
    ("solve domineering {}", "rows=5 cols=5", "rows=5 cols=6 --distance"),
    ("solve grundys-game {}", "heap=2000", "heap=10**5"),
    ("solve hackenbush {}", "", "--all"),
    ("solve hands-mod-five.game {}", "", "--all"),
    ("solve hex.game {}", "n=3", "n=4 --distance"),
    ("solve in-a-row.game {}", "m=4 n=4 k=3", "m=5 n=4 k=4"),
    ("solve jugs.game {}", "", "--all"),
    ("solve kalah {}", "pits=3 seeds=3", "pits=5 seeds=3"),
    ("solve kayles {}", "pins=1000", "pins=10**6"),
    ("solve l-game.game {}", "", "--all --distance"),
    ("solve nim --grundy {}", "piles=9,10,11", "piles=20,21,22,23"),
    ("solve prime-powers.game {}", "", "--all"),
    ("solve queen-mate.game {}", "", "--all --distance"),
    ("solve quixo.game n=3 {}", "", "--all --distance"),
    ("solve rook-mate {}", "--distance", "n=10 --all --distance"),
    ("solve snort {}", "", "--all"),
    ("solve subtract-square.game {}", "pile=10**4", "pile=10**7"),
    ("solve takeaway {}", "pile=10**4", "pile=10**7"),
    ("solve three-piles.game {}", "x=30 y=40 z=50", "x=300 y=400 z=500"),
    ("solve tictactoe {}", "", "--all"),
    ("solve toads-and-frogs {}", "row=TTT..FFF", "row=TTTTT....FFFFF"),
    ("solve wythoff --grundy {}", "a=100 b=99", "a=700 b=699"),
    ("tabulate takeaway --only loss --count {}", "pile=1..1000", "pile=1..10**6"),
    ("tabulate wythoff --grundy --count {}", "a=0..40 b=0..40", "a=0..400 b=0..400"),
]


def run(command: str, folder: Path, limit: float) -> tuple[float, dict[str, object]] | None:
    """The least of two times, and the answer. None if it is refused, or takes over the limit."""
    arguments = [str(PROGRAM), *shlex.split(command), "--engine", "--json", "--memory", "4G"]
    times = []
    for _ in range(2):
        start = time.perf_counter()
        try:
            done = subprocess.run(
                arguments, cwd=folder, capture_output=True, timeout=limit, check=True
            )
        except subprocess.SubprocessError:
            return None
        times.append(time.perf_counter() - start)
    answer = json.loads(done.stdout)
    return min(times), {key: answer[key] for key in COMPARED if key in answer}


def regret(command: str, folder: Path) -> float:
    auto = run(command, folder, 60)
    if auto is None:
        sys.exit(f"failed: {command}")
    seconds, answer = auto
    best, best_flag = seconds, "auto"
    flags = [f"--method {method}" for method in METHODS]
    if "--all" not in command:
        flags.append("--no-symmetry")
    for flag in flags:
        found = run(f"{command} {flag}", folder, best + SLACK)
        if found is None:
            continue
        if found[1] != answer:
            sys.exit(f"{command}: {answer}, but {found[1]} with {flag}")
        if found[0] < best:
            best, best_flag = found[0], flag
    ratio = max(seconds - SLACK, 0) / best
    print(f"{ratio:6.2f}  {seconds:6.3f} s  {best:6.3f} s  {best_flag:20}{command}", flush=True)
    return ratio


def main() -> None:
    folder = ROOT / "tests/games"
    commands = [command.format(size) for command, *sizes in WORKLOADS for size in sizes]
    if sys.argv[1:]:
        folder = Path(sys.argv[1]).resolve().parent
        commands = Path(sys.argv[1]).read_text().splitlines()
    print("regret      auto      best")
    worst, command = max((regret(command, folder), command) for command in commands)
    print(f"The worst of {len(commands)} is {worst:.2f}: {command}")
    sys.exit(worst > BOUND)


if __name__ == "__main__":
    main()
