"""`EditEffect`: what `auto` makes of an edit, and the `Beliefs` that it comes from."""

import math
from collections.abc import Set
from dataclasses import dataclass
from typing import Protocol

from burnish.core.scores import Scores

BROKEN_DROP = 0.15  # a task whose mean score falls by more than this counts as broken
FAILING_BELOW = 0.6


class Beliefs(Protocol):
    """What is believed of each task's mean score under one candidate."""

    @property
    def failing(self) -> set[str]:
        """The ids of the tasks that it mostly fails."""

    def effect(self, before: Scores, after: Scores, quoted: Set[str]) -> "EditEffect":
        """Estimate an edit's effect. The results of `quoted` tasks are no evidence."""


@dataclass(frozen=True)
class EditEffect:
    """The change that an edit made to the sum of the training tasks' mean scores."""

    shifts: dict[str, float]  # the expected change, by task
    doubts: dict[str, float]  # its variance, for the tasks at which another attempt would tell
    noise: float  # the standard deviation of `net`
    beliefs: Beliefs  # under the edited candidate
    if_undone: Beliefs  # under its parent, of which its attempts also tell something
    broken: list[str]  # the ids of the tasks that the edit seems to have broken
    luck: float | None = None  # the tasks that would flip each way if nothing had changed
    to_repeat: tuple[str, ...] = ()  # tasks that would show whether the solver repeats itself

    @property
    def net(self) -> float:
        """The expected number of tasks gained, less those lost."""
        return sum(self.shifts.values())

    @property
    def z(self) -> float:
        if self.noise:
            return self.net / self.noise
        return math.copysign(math.inf, self.net) if round(self.net, 9) else 0

    def explained(self, before: Scores, after: Scores, quoted: Set[str]) -> str:
        """Say what the edit fixed and broke, what luck could explain, and its likely effect."""
        was = {each.task.id: each for each in before.tasks if each.task.id not in quoted}
        pairs = [(was[now.task.id], now) for now in after.tasks if now.task.id in was]
        fixed = sum(then.failed and now.solved for then, now in pairs)
        broken = sum(then.solved and now.failed for then, now in pairs)
        text = f"of {len(pairs)} tasks it fixed {fixed} and broke {broken}"
        text += f", besides {len(quoted)} that are quoted" if quoted else ""
        if self.luck == 0:
            text += ", and none by luck, since the solver repeats itself"
        elif self.luck:
            text += f", where luck could flip about {math.ceil(self.luck)} each way"
        if not self.noise:
            return f"{text}; its net effect is {self.net:+z.1f} tasks"
        low, high = self.net - 2 * self.noise, self.net + 2 * self.noise
        net = f"about {self.net:+z.1f} tasks ({low:+z.1f} to {high:+z.1f})"
        return f"{text}; allowing for luck, its net effect is {net}"
