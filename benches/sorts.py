#!/usr/bin/env python3
"""Times games written with text or sets beside the same games in integers and bit masks.

cargo build --release && benches/sorts.py
"""

import subprocess
import tempfile
import time
from pathlib import Path

MEXER = Path(__file__).parent.parent / "target/release/mexer"

WALK = """
state r = 0
state c = 0
move down if r < n - 1:
    r += 1
    gain 1 if grid[r][c] == PLUS else -1
move right if c < n - 1:
    c += 1
    gain 1 if grid[r][c] == PLUS else -1
"""
CELLS = "(r * r + 3 * c * r + c) % 7 % 2"
TOADS = """
move go(i in range(len(row))) if row[i] == SIDES[player]:
    d = 1 - 2 * player
    j = i + d
    if 0 <= j < len(row) and row[j] == SIDES[1 - player]: j += d
    if not 0 <= j < len(row) or row[j] != EMPTY: skip
"""
PICKS = "const worth = [i * i % 17 for i in range(20)]\n"

# A name, the flags, the rules in integers, and the rules in the other type.
PAIRS = [
    (
        "a grid of text in a constant",
        "",
        f"param n = 4000\nconst PLUS = 1\n"
        f"const row = [[{CELLS} for c in range(n)] for r in range(7)]\n"
        f"const grid = [row[r % 7] for r in range(n)]{WALK}",
        f"param n = 4000\nconst PLUS = '+'\n"
        f"const row = [''.join('-+'[{CELLS}] for c in range(n)) for r in range(7)]\n"
        f"const grid = [row[r % 7] for r in range(n)]{WALK}",
    ),
    (
        "a row of text in a field",
        "--all",
        f"const SIDES = [1, 2]\nconst EMPTY = 0\nstate row = [1] * 6 + [0] * 5 + [2] * 6{TOADS}"
        "    row[i], row[j] = EMPTY, row[i]\n",
        f"const SIDES = 'TF'\nconst EMPTY = '.'\nstate row = 'T' * 6 + '.' * 5 + 'F' * 6{TOADS}"
        "    cells = list(row)\n    cells[i], cells[j] = EMPTY, row[i]\n    row = ''.join(cells)\n",
    ),
    (
        "a set of small integers in a field",
        "",
        f"{PICKS}state used = 0\nmove pick(i in range(20)) if not used >> i & 1:\n"
        "    gain worth[i] * (popcount(used) % 3)\n    used |= 1 << i\n",
        f"{PICKS}state used = set()\nmove pick(i in range(20)) if i not in used:\n"
        "    gain worth[i] * (len(used) % 3)\n    used.add(i)\n",
    ),
]


def solve(rules: str, flags: str) -> tuple[float, str]:
    """The best time of three, and the line that gives the value."""
    with tempfile.NamedTemporaryFile("w", suffix=".game") as file:
        file.write(rules)
        file.flush()
        times = []
        for _ in range(3):
            start = time.perf_counter()
            command = [str(MEXER), "solve", file.name, *flags.split()]
            output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            times.append(time.perf_counter() - start)
    return min(times), output.split("\n\n")[1].splitlines()[0]


def main() -> None:
    for name, flags, plain, other in PAIRS:
        (base, wanted), (seconds, value) = solve(plain, flags), solve(other, flags)
        if value != wanted:
            raise SystemExit(f"{name}: `{value}`, and in integers `{wanted}`")
        print(f"{seconds / base:6.2f}x  {name}: {seconds:.2f} s against {base:.2f} s")


if __name__ == "__main__":
    main()
