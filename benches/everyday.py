#!/usr/bin/env python3
"""Times everyday contest games, each in several spellings, beside the plain C++ table for each.

    cargo build --release && benches/everyday.py [TEXT]

TEXT picks the games whose name contains it. A file in `benches/everyday` holds a game's common
lines, and then the rest of its rules after each `# Spelling:`.
"""

import sys
import tempfile
from pathlib import Path

from compare import ROOT, compare

# A game, its size, and the key of the answer.
GAMES = [
    ("either-end", 1500, "score"),
    ("three-stones", 10**8, "score"),
    ("grid-walk", 10_000, "score"),
    ("coin-stack", 1500, "score"),
    ("digits", 5 * 10**7, "cost"),
    ("tour", 22, "cost"),
    ("knapsack", 2000, "score"),
    ("three-heaps", 130, "grundy"),
    ("strip", 40_000, "grundy"),
    ("queen", 800, "distance"),
    ("two-hands", 5000, "distance"),
]


def main() -> None:
    wanted = " ".join(sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        for name, size, key in GAMES:
            text = (ROOT / f"benches/everyday/{name}.txt").read_text()
            common, *spellings = text.split("# Spelling:\n")
            flag = f"--{key}" if key in ("grundy", "distance") else ""
            for number, spelling in enumerate(spellings if wanted in name else [], 1):
                rules = Path(folder) / f"{name}-{number}.game"
                rules.write_text(common + spelling)
                arguments = f"solve {rules} n={size} {flag}"
                compare(f"everyday {name} {size}", arguments, key, Path(folder))


if __name__ == "__main__":
    main()
