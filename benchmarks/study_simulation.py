"""How often `verify` and `ablate` decide rightly, in a simulation that calls no model.

python -m benchmarks.study_simulation [RUNS]
"""

import argparse
import asyncio
from statistics import fmean

from testkit.study_simulation import CHANGES, MARGIN, SOLVERS, ablate, verify_rates


async def main(runs: int) -> None:
    print("| Solver |", " | ".join(CHANGES), "| attempts a task, unchanged |")
    for name, solver in SOLVERS.items():
        cells = [await verify_rates(solver, change, runs) for change in CHANGES.values()]
        shown = " | ".join(f"{failed:.1%}" for failed, _ in cells)
        print(f"| {name} | {shown} | {cells[0][1]:.1f} |", flush=True)
    print(
        "\n| Tasks | The one | The rest | Found | Another flagged | Offered | Offered, too weak |"
    )
    for count, worth, idle in ((100, 0.2, 0), (100, 0.1, 0), (200, 0.1, 0), (200, 0.2, 0.06)):
        each = [await ablate(worth, idle, seed, count) for seed in range(runs // 2)]
        columns = zip(*((*one[:3], one.lost >= MARGIN) for one in each), strict=True)
        shown = " | ".join(f"{fmean(column):.1%}" for column in columns)
        print(f"| {count} | {100 * worth:g} | {100 * idle:g} | {shown} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("runs", nargs="?", type=int, default=500)
    asyncio.run(main(parser.parse_args().runs))
