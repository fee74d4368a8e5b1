"""How fast an endpoint can be called, learned from its answers. Time is passed in, in seconds."""

import math
from dataclasses import dataclass, field

from burnish.core.retry import LONGEST_WAIT

SHORTEST_HOLD = 0.25  # long enough for the calls sent beside a refused one to be refused too
SLOWDOWN = 0.9
# An answer is a step, and the rate's logarithm grows as the square of the steps since the last
# refusal: it lingers near the limit that was found, and soon leaves one that has been lifted.
# Undoing one slowdown takes 45 steps, which bounds the share of calls that are refused.
GROWTH = 1e-4
STEPS_A_SECOND = 5  # at the most, since each refusal also costs a hold
TIMER_SLACK = 0.02  # lost to a late wake-up, and made up afterwards

SMOOTHING = 1 / 16
CROWDED = math.log(1.5)


@dataclass
class Pace:
    """The time between calls. There is none until the endpoint refuses one as too many."""

    gap: float = 0
    _next: float = -math.inf
    _held_until: float = -math.inf
    _hold: float = 0  # the one that is under way, and has not been learned from yet
    _longest_hold: float = 0
    _resumed: float = -math.inf  # when the last one ended
    _taken: int = 0  # calls since then that have not been refused
    _steps: float = 0
    _backoff: float = SHORTEST_HOLD
    _refusing_since: float | None = None

    def wait(self, now: float) -> float:
        return max(self._next, self._held_until) - now

    def sent(self, now: float) -> None:
        if self._hold:
            self._resume(now)
        self._taken += 1
        self._next = max(self._next, now - TIMER_SLACK) + self.gap

    def answered(self) -> None:
        self._refusing_since, self._backoff = None, SHORTEST_HOLD
        step = min(self.gap * STEPS_A_SECOND, 1)
        self._steps += step
        self.gap *= math.exp(-GROWTH * self._steps * step)

    def refused(self, sent: float, now: float, retry_after: float, patience: float) -> None:
        """Hold every call back, unless the wait is longer than any would put up with."""
        if self._refusing_since is None:
            self._refusing_since = now
        if sent < self._resumed:
            return
        self._taken -= 1
        hold = max(retry_after, self._backoff)
        if now + hold <= self._refusing_since + patience:
            self._hold = max(self._hold, hold)
            self._held_until = max(self._held_until, now + hold)

    def _resume(self, now: float) -> None:
        self._longest_hold = max(self._longest_hold, self._hold)
        if self._taken:
            # Spread over the calls that were taken, the hold would not have been needed. The
            # limit is for an endpoint that refuses a share of calls, however slowly they come.
            self.gap = min((self.gap + self._hold / self._taken) / SLOWDOWN, self._longest_hold)
            self._steps = 0
        else:  # an outage says nothing about the rate
            self._backoff = min(2 * self._backoff, LONGEST_WAIT)
        self._hold, self._taken, self._resumed = 0, 0, now


@dataclass
class Window:
    """How many calls may be under way: more, until that only makes each of them slower."""

    least: float = math.inf
    most: float = math.inf
    size: float = field(init=False)
    _recent: float | None = None  # the logarithm of the seconds for a token, smoothed
    _best: float = math.inf

    def __post_init__(self) -> None:
        self.size = self.least

    def answered(self, seconds_a_token: float, under_way: int) -> None:
        now = math.log(seconds_a_token)
        before = now if self._recent is None else self._recent
        self._recent = before + SMOOTHING * (now - before)
        # If the smallest window is slow too, it is the work that has changed.
        self._best = self._recent if self.size == self.least else min(self._best, self._recent)
        if self._recent > self._best + CROWDED:
            self.size = max(self.size - 0.5, self.least)
        elif 2 * under_way > self.size:  # an unused window has proved nothing
            self.size = min(self.size + 1, self.most)

    def struggled(self) -> None:
        self.size = max(self.size / 2, self.least)
