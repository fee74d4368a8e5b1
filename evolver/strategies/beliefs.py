"""What `auto` believes of each task's pass rate, and of what an edit did to it.

An edit leaves most tasks as they were, so attempts by earlier candidates still count. The answer
is a posterior, which does not depend on when or where we chose to look: a race may peek.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from burnish.core.scores import Scores

RATES = (0.03, 0.25, 0.5, 0.75, 0.95)
PRIOR = (0.3, 0.1, 0.1, 0.1, 0.4)  # most tasks are nearly always passed or failed
CHANGES = 0.1  # the chance that an edit moves a given task
NOTABLE = 0.15

Belief = tuple[float, ...]  # the chance of each of RATES


class Shift(NamedTuple):
    """In one task's pass rate."""

    mean: float
    variance: float
    belief: Belief  # about the new rate


@dataclass(frozen=True)
class Change:
    """From one candidate to the next, by task id."""

    shifts: dict[str, Shift]

    @classmethod
    def seen(cls, beliefs: dict[str, Belief], before: Scores, after: Scores) -> "Change":
        then, now = ({each.task.id: each.scores for each in s.tasks} for s in (before, after))
        shifts = {name: shift(b, now.get(name, ()), CHANGES) for name, b in beliefs.items()}
        # Over many tasks that went just as before, the prior's pull would add up to a change.
        steady = [n for n in then.keys() & now.keys() if len({*then[n], *now[n]}) == 1]
        return cls(shifts | {name: shifts[name]._replace(mean=0) for name in steady})

    @property
    def net(self) -> float:
        """In tasks."""
        return sum(each.mean for each in self.shifts.values())

    @property
    def noise(self) -> float:
        return math.sqrt(sum(each.variance for each in self.shifts.values()))

    @property
    def z(self) -> float:
        return self.net / self.noise if self.noise else 0

    @property
    def broken(self) -> list[str]:
        return [name for name, each in self.shifts.items() if each.mean < -NOTABLE]

    def __str__(self) -> str:
        size = f"{self.net:+.1f} tasks, give or take {self.noise:.1f}"
        return f"discounted for luck, its net effect is about {size}"

    @property
    def beliefs(self) -> dict[str, Belief]:
        return {name: each.belief for name, each in self.shifts.items()}


def first_beliefs(scores: Scores) -> dict[str, Belief]:
    return {scored.task.id: shift(PRIOR, scored.scores, 0).belief for scored in scores.tasks}


def is_failing(belief: Belief) -> bool:
    return rate(belief) < 0.6


def rate(belief: Belief) -> float:
    return sum(chance * value for chance, value in zip(belief, RATES, strict=True))


def shift(before: Belief, scores: Sequence[float], chance: float) -> Shift:
    """With that chance the rate was drawn anew, and otherwise it stayed."""
    return _shift(before, sum(scores), len(scores), chance)


@lru_cache(maxsize=4096)
def _shift(before: Belief, passes: float, attempts: int, chance: float) -> Shift:
    fits = [p**passes * (1 - p) ** (attempts - passes) for p in RATES]
    stayed = [(1 - chance) * b * fit for b, fit in zip(before, fits, strict=True)]
    moved = [chance * prior * fit for prior, fit in zip(PRIOR, fits, strict=True)]
    total = sum(stayed) + sum(moved)
    old, old_square = rate(before), sum(b * p * p for b, p in zip(before, RATES, strict=True))
    mean = sum(m * (p - old) for m, p in zip(moved, RATES, strict=True)) / total
    square = sum(m * (p * p - 2 * p * old + old_square) for m, p in zip(moved, RATES, strict=True))
    after = tuple((a + b) / total for a, b in zip(stayed, moved, strict=True))
    return Shift(mean, max(square / total - mean**2, 0), after)
