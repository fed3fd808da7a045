#!/usr/bin/env python3
"""Times the workloads that have no C++ baseline, and prints wall time and peak memory.

    cargo build --release && benches/workloads.py [GROUP...]

The groups are boards, search, partisan, heaps, tables, graphs, discovery and scale; and, only if
named, the two that take minutes: large and huge. Needs a Unix and GNU time, and for huge 15 GB of
disk.
"""

import contextlib
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

GAMES = Path(__file__).resolve().parent.parent / "tests/games"
PROGRAM = GAMES.parent.parent / "target/release/mexer"
BITS = "solve connect4-bits.game"
ALL = "--all --no-symmetry"


def run(*commands: str) -> None:
    """Runs these at once, and reports on the first."""
    start = time.perf_counter()
    children = [
        subprocess.Popen(
            ["time", "-f", "%M", PROGRAM, *command.split(), "--json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for command in commands
    ]
    results = [child.communicate() for child in children]
    seconds = time.perf_counter() - start
    if any(child.returncode for child in children):
        sys.exit(f"failed: {commands} {results}")
    answer, kilobytes = results[0]
    print(f"{seconds:8.3f} s {int(kilobytes) / 1024:6.0f} MB  {commands[0]}")
    print(f"{'':22}…{answer.strip()[-110:]}", flush=True)


def boards() -> None:
    run(f"{BITS} width=5 height=4 {ALL} --distance")
    run("solve quixo.game n=4 --all --distance")
    run(f"{BITS} width=6 height=5")
    run(f"{BITS} width=6 height=6")
    run("solve domineering rows=6 cols=6 --engine")


def search() -> None:
    run("solve connect4 width=7 height=6 --after 5,0,3,5")
    run("solve domineering rows=5 cols=6 --engine --distance")
    run("solve kalah pits=5 seeds=3")
    run("solve hex.game n=4 --distance")
    run("solve hex.game n=5 --after 12,7,8,11")
    run("solve in-a-row.game m=5 n=4 k=4")
    run("solve in-a-row.game m=6 n=6 k=4 --after 14,0 --distance")


def partisan() -> None:
    for rows, cols in [(5, 5), (4, 6)]:
        run(f"solve domineering rows={rows} cols={cols} --value")
    for gaps in [2, 3, 4]:
        run(f"solve toads-and-frogs row=TTTTT{'.' * gaps}FFFFF --value")


def heaps() -> None:
    for code in ["0.16", "0.6"]:
        run(f"tabulate octal:{code} heap=0..10**6 --only loss --count")
    for code in ["0.376", "0.354"]:
        run(f"period octal:{code} --up-to 3e7")


def tables() -> None:
    for height in [4, 5]:
        run(f"{BITS} width=5 height={height} --no-symmetry --distance --save t.table")
        run("info t.table")
    run("solve t.table --after 2,2,1,3 --distance --moves")


def graphs() -> None:
    random.seed(1)
    with open("g.edges", "w") as file:
        for _ in range(10**7):
            # A tenth of the nodes have no moves.
            file.write(f"{random.randrange(9 * 10**5)} {random.randrange(10**6)}\n")
    run("solve g.edges --all")


def discovery() -> None:
    run("guess takeaway k=3 pile=1..3000")
    run("guess nim piles=lists(0..7,3)")
    run("guess wythoff a=0..200 b=0..200")
    run("prove takeaway k=1 --theory lowest_bit")
    run("prove takeaway k=2 --theory zeckendorf")
    run("prove wythoff")
    run("prove nim")
    run("prove kayles")


def scale() -> None:
    game = f"{BITS} width=6 height=4 {ALL}"
    run(game)
    run(f"{game} --memory 150M --scratch stages")
    run(f"{game} --threads 1")
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        Path("hosts").write_text("".join(f"127.0.0.1:{it.getsockname()[1]}\n" for it in [a, b]))
    run(*(f"{game} --threads 1 --hosts hosts --rank {rank}" for rank in [0, 1]))


def large() -> None:
    run(f"{BITS} width=5 height=6 {ALL} --memory 8G")


def huge() -> None:
    run(f"{BITS} width=6 height=5 {ALL} --memory 2G --scratch stages")


def main() -> None:
    usual: list[Callable[[], None]] = [boards, search, partisan, heaps, tables]
    usual += [graphs, discovery, scale]
    groups = {group.__name__: group for group in [*usual, large, huge]}
    if not set(sys.argv[1:]) <= groups.keys():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for game in GAMES.iterdir():
            Path(game.name).symlink_to(game)
        for group in [groups[name] for name in sys.argv[1:]] or usual:
            group()


if __name__ == "__main__":
    main()
