"""python -m benchmarks.faults [--seed N] [--strategy NAME]... [--fault NAME]... [--defects]

It needs Linux and bubblewrap, and root for `full_disk` and `stopped_engine`.
"""

import argparse
import sys
from contextlib import nullcontext
from random import Random

from burnish.kinds.strategies import STRATEGIES
from testkit.faults.checks import Broken
from testkit.faults.defects import DEFECTS, caught_by
from testkit.faults.machine import private_engine
from testkit.faults.scenarios import SCENARIOS, Trial


def survives(fault: str, strategies: list[str], seed: int, kills: int) -> bool:
    struck = []
    with private_engine() if fault == "stopped_engine" else nullcontext() as engine:
        for name in strategies:
            trial = Trial(name, Random(f"{seed}/{fault}/{name}"), kills, engine=engine)
            try:
                struck.append(SCENARIOS[fault](trial))
            except Broken as broken:
                print(f"FAILED {fault}, {name}. {broken}", file=sys.stderr, flush=True)
    print(f"| `{fault}` | {sum(struck)} | {len(struck)} of {len(strategies)} |", flush=True)
    return len(struck) == len(strategies)


def is_caught(name: str, seed: int) -> bool:
    defect, found = DEFECTS[name], caught_by(name, Trial("evoskill", Random(seed), kills=8))
    print(f"| `{name}` | `{defect.fault}` | {found or 'NONE'} |", flush=True)
    return found == defect.check


parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--strategy", action="append", choices=STRATEGIES)
parser.add_argument("--fault", action="append", choices=SCENARIOS)
parser.add_argument("--kills", type=int, default=20, help="for each strategy")
parser.add_argument("--defects", action="store_true", help="show that the checks can fail")
given = parser.parse_args()

if given.defects:
    print("| Planted defect | Fault | The check that failed |\n|---|---|---|")
    passed = [is_caught(name, given.seed) for name in DEFECTS]
else:
    print("| Fault | Times it struck | Strategies that passed |\n|---|---|---|")
    chosen = given.strategy or list(STRATEGIES)
    passed = [survives(name, chosen, given.seed, given.kills) for name in given.fault or SCENARIOS]
sys.exit(not all(passed))
