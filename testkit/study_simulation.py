"""A simulation of `verify` and `ablate`: their own decision code, with a solver made of chance.

No model is called. Each attempt passes with a probability that the world sets.
"""

import random
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from burnish.core.candidates import Candidate
from burnish.core.records import Grade, Task
from burnish.core.scores import Scores, Trial
from burnish.core.text import digest
from burnish.core.tree import Tree, text_file
from burnish.evolver.studies import regression
from burnish.evolver.studies.parts import parts_of
from burnish.evolver.studies.pruning import Ablation

TASKS = 100
SECTIONS = 6
MARGIN = 0.05
MANIFEST = "skills/simulated/SKILL.md"
GRADES = (Grade(score=0), Grade(score=1))

Rates = list[float]


class Chance:
    """Stands where attempts are bought. Like the ledger, it never makes one twice."""

    def __init__(self, rng: random.Random, rates: Callable[[Candidate], Rates]) -> None:
        self.rng, self.rates = rng, rates
        self.made: set[tuple[str, str, int]] = set()
        self.luck: dict[tuple[str, str, int], float] = {}

    async def __call__(self, title, purpose, candidates, tasks, numbers) -> list[Scores]:
        return [self.scores(candidate, tasks, numbers) for candidate in candidates]

    def scores(self, candidate: Candidate, tasks: list[Task], numbers: range) -> Scores:
        rates, trials = self.rates(candidate), []
        for task in tasks:
            for number in numbers:
                # The tasks of a group share their luck, which is the worst case.
                luck = self.luck.setdefault((candidate.id, task.unit, number), self.rng.random())
                self.made.add((candidate.id, task.id, number))
                trials.append(Trial(task, number, None, GRADES[luck < rates[int(task.id)]]))
        return Scores(candidate.id, trials, pass_at=1)


def make_tasks(group: int = 1, count: int = TASKS) -> list[Task]:
    return [Task(id=str(n), input="", group=f"g{n // group}") for n in range(count)]


def save(files: Tree) -> Candidate:
    return Candidate(digest(repr(files)), files)


class Solver(NamedTuple):
    rate: Callable[[random.Random], float]
    group: int = 1


SOLVERS = {
    "every task 95%": Solver(lambda rng: 0.95),
    "every task 80%": Solver(lambda rng: 0.8),
    "every task 65%": Solver(lambda rng: 0.65),
    "every task 50%": Solver(lambda rng: 0.5),
    "tasks from 0% to 100%": Solver(lambda rng: rng.random()),
    "most sure or hopeless": Solver(lambda rng: rng.betavariate(0.6, 0.25)),
    "80%, in 20 groups of 5": Solver(lambda rng: 0.8, group=5),
}


def spread(rates: Rates) -> Rates:
    """15 points off the mean, with each task losing the same share."""
    return [rate * (1 - 0.15 / fmean(rates)) for rate in rates]


def concentrated(rates: Rates) -> Rates:
    """15 points off the mean, all from the first tasks."""
    left, after = 0.15 * len(rates), []
    for rate in rates:
        after.append(rate - (lost := min(rate, left)))
        left -= lost
    return after


def one_task(rates: Rates) -> Rates:
    best = rates.index(max(rates))
    return [0 if place == best else rate for place, rate in enumerate(rates)]


CHANGES = {"unchanged": list, "spread": spread, "concentrated": concentrated, "one task": one_task}


async def verify(solver: Solver, change: Callable[[Rates], Rates], seed: int) -> tuple[bool, float]:
    """With a new contract: whether the check failed, and its attempts for each task."""
    rng, tasks, skill = random.Random(seed), make_tasks(solver.group), save({})
    before = [solver.rate(rng) for _ in tasks]
    after, repeats = change(before), regression.REPEATS
    promises = await regression.record_promises(
        Chance(rng, lambda _: before), skill, tasks, repeats
    )
    promised = [(task, promises[task.id]) for task in tasks if task.id in promises]
    finding = await regression.check_promises(
        now := Chance(rng, lambda _: after), skill, promised, repeats
    )
    return finding.has_regressed, len(now.made) / len(promised)


async def verify_rates(solver: Solver, change: Callable, runs: int) -> tuple[float, float]:
    failed, attempts = zip(*[await verify(solver, change, s) for s in range(runs)], strict=True)
    return fmean(failed), fmean(attempts)


class Ablated(NamedTuple):
    found: bool  # the section that matters is said to help
    flagged: bool  # another is said to help or to harm
    offered: bool
    lost: float  # by the candidate that was offered


async def ablate(worth: float, idle: float, seed: int, count: int = TASKS) -> Ablated:
    """One section adds `worth` to the pass rate, and the others `idle` between them."""
    rng, tasks = random.Random(seed), make_tasks(count=count)
    best, key = [rng.betavariate(0.6, 0.25) for _ in tasks], rng.randrange(SECTIONS)
    text = "".join(f"## S{n}\n\nAdvice {n}.\n\n" for n in range(SECTIONS))
    whole = save({MANIFEST: text_file(text)})

    def loss(candidate: Candidate) -> float:
        held = candidate.files[MANIFEST].data.decode() if candidate.files else ""
        gone = [n for n in range(SECTIONS) if f"Advice {n}" not in held]
        return sum(worth if n == key else idle / (SECTIONS - 1) for n in gone)

    def rates(candidate: Candidate) -> Rates:
        share = 1 - loss(candidate) / fmean(best)
        return [share * rate for rate in best]

    study = Ablation(Chance(rng, rates), save, whole, tasks, repeats=3, margin=MARGIN)
    _, worths = await study.measure_parts(parts_of(whole.files, None, runs_code=False))
    _, pruned = await study.prune(worths)
    verdicts = [each.verdict for each in worths.values() if each.kind == "section"]
    found = verdicts.pop(key) == "helps"
    return Ablated(found, set(verdicts) != {"unclear"}, bool(pruned), loss(pruned) if pruned else 0)
