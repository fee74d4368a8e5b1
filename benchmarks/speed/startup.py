"""`burnish --help` beside the help of a typer program that does nothing, taking turns."""

import argparse
import sys
import time
from statistics import median

from benchmarks.speed.rig import command_line, finished, row

TURNS = 11
EMPTY = "import typer; typer.run(lambda: None)"
HEAVY = {"anthropic", "openai", "scipy", "torch"}
LISTING = f"""
import atexit, sys, burnish.cli.main
atexit.register(lambda: print("Imported:", *sorted({HEAVY!r} & sys.modules.keys())))
burnish.cli.main.main()
"""


def seconds(command: list[str]) -> float:
    began = time.perf_counter()
    finished([*command, "--help"])
    return time.perf_counter() - began


def main() -> None:
    pairs = [
        (seconds(command_line()), seconds([sys.executable, "-c", EMPTY])) for _ in range(TURNS)
    ]
    ours, empty = map(median, zip(*pairs, strict=True))
    heavy = finished([sys.executable, "-c", LISTING, "--help"]).partition("Imported:")[2].strip()
    row(
        "`burnish --help` beside an empty typer program",
        "1.5 times, no SDK, scipy or torch",
        f"{ours / empty:.2f} times ({1000 * ours:.0f} and {1000 * empty:.0f} ms), "
        f"imports {heavy or 'none of them'}",
        ours / empty <= 1.5 and not heavy,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.parse_args()
    main()
