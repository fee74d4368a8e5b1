"""How often the verdict credits nothing, and its interval holds, in a simulation with no model.

python -m benchmarks.verdict_simulation [RUNS]
"""

import argparse

from testkit.verdict_simulation import SIZES, WORLDS, simulate, worst_rare_losses

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("runs", nargs="?", type=int, default=100_000)
    runs = parser.parse_args().runs
    print("| World | True gain |", " | ".join(f"{size} tasks" for size in SIZES), "|")
    print("|---" * (len(SIZES) + 2) + "|")
    for world in WORLDS:
        cells = (simulate(world, size, runs) for size in SIZES)
        shown = " | ".join(f"{improved:.2%} / {covered:.1%}" for improved, covered in cells)
        print(f"| {world.name} | {world.gain:g} | {shown} |", flush=True)
    for size in SIZES:
        share, rate = worst_rare_losses(size)
        print(f"{size} tasks: `improved` at worst {share:.1%}, with {rate:.0%} total losses")
