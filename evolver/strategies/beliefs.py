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
CHANGE_CHANCE = 0.1  # the chance that an edit moves a given task
BROKEN_DROP = 0.15  # a task whose pass rate falls by more than this counts as broken

Belief = tuple[float, ...]  # the chance of each of RATES


class RateShift(NamedTuple):
    """The posterior change in one task's pass rate."""

    mean: float
    variance: float
    belief: Belief  # about the new rate


@dataclass(frozen=True)
class EditEffect:
    """The effect of an edit: how each task's pass rate shifted, by task id."""

    shifts: dict[str, RateShift]

    @classmethod
    def seen(cls, beliefs: dict[str, Belief], before: Scores, after: Scores) -> "EditEffect":
        """Estimate the effect from the scores before and after, given the parent's `beliefs`."""
        old = {scored.task.id: scored.scores for scored in before.tasks}
        new = {scored.task.id: scored.scores for scored in after.tasks}
        shifts = {
            task_id: shift(belief, new.get(task_id, ()), CHANGE_CHANCE)
            for task_id, belief in beliefs.items()
        }
        # Over many tasks that went just as before, the prior's pull would add up to a change.
        for task_id in old.keys() & new.keys():
            if len({*old[task_id], *new[task_id]}) == 1:
                shifts[task_id] = shifts[task_id]._replace(mean=0)
        return cls(shifts)

    @property
    def net(self) -> float:
        """The expected number of tasks gained, less those lost."""
        return sum(each.mean for each in self.shifts.values())

    @property
    def noise(self) -> float:
        """The standard deviation of `net`."""
        return math.sqrt(sum(each.variance for each in self.shifts.values()))

    @property
    def z(self) -> float:
        return self.net / self.noise if self.noise else 0

    @property
    def broken(self) -> list[str]:
        """The ids of the tasks that the edit seems to have broken."""
        return [task_id for task_id, each in self.shifts.items() if each.mean < -BROKEN_DROP]

    def __str__(self) -> str:
        size = f"{self.net:+.1f} tasks, give or take {self.noise:.1f}"
        return f"discounted for luck, its net effect is about {size}"

    @property
    def beliefs(self) -> dict[str, Belief]:
        return {task_id: each.belief for task_id, each in self.shifts.items()}


def first_beliefs(scores: Scores) -> dict[str, Belief]:
    """Return the belief about each task after the start's attempts."""
    return {scored.task.id: shift(PRIOR, scored.scores, 0).belief for scored in scores.tasks}


def is_failing(belief: Belief) -> bool:
    return expected_rate(belief) < 0.6


def expected_rate(belief: Belief) -> float:
    return sum(chance * value for chance, value in zip(belief, RATES, strict=True))


def shift(before: Belief, scores: Sequence[float], chance: float) -> RateShift:
    """Update a belief with a new candidate's scores on the task.

    With probability `chance` the edit drew the rate anew from the prior, and otherwise the rate
    stayed.
    """
    return _shift(before, sum(scores), len(scores), chance)


@lru_cache(maxsize=4096)
def _shift(before: Belief, passes: float, attempts: int, chance: float) -> RateShift:
    likelihoods = [p**passes * (1 - p) ** (attempts - passes) for p in RATES]
    stayed = [
        (1 - chance) * b * likelihood for b, likelihood in zip(before, likelihoods, strict=True)
    ]
    moved = [
        chance * prior * likelihood for prior, likelihood in zip(PRIOR, likelihoods, strict=True)
    ]
    total = sum(stayed) + sum(moved)
    old_mean = expected_rate(before)
    old_square = sum(b * p * p for b, p in zip(before, RATES, strict=True))
    mean = sum(m * (p - old_mean) for m, p in zip(moved, RATES, strict=True)) / total
    square = sum(
        m * (p * p - 2 * p * old_mean + old_square) for m, p in zip(moved, RATES, strict=True)
    )
    after = tuple((a + b) / total for a, b in zip(stayed, moved, strict=True))
    return RateShift(mean, max(square / total - mean**2, 0), after)
