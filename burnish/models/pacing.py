"""How fast an endpoint can be called, learned from its answers. Time is passed in, in seconds."""

import math
from collections import deque
from dataclasses import dataclass, field

from burnish.core.retry import LONGEST_WAIT

SHORTEST_HOLD = 0.25  # long enough for the calls sent beside a refused one to be refused too
ROUNDING = 1  # Retry-After is rounded up to whole seconds
SLOWDOWN = 0.92
# An answer is a step, and the rate's logarithm grows as the square of the steps since the last
# refusal: it lingers near the limit that was found, and soon leaves one that has been lifted.
# Undoing one slowdown takes 41 steps, which bounds the share of calls that are refused.
GROWTH = 1e-4
STEPS_A_SECOND = 8  # at the most, since each refusal also costs a hold
HASTE = 0.03  # the growth for each answer, from a first guess until the next refusal
MEMORY = 300  # seconds for which a rate that the endpoint has kept up is believed
TIMER_SLACK = 0.02  # lost to a late wake-up, and made up afterwards

SMOOTHING = 1 / 8
HEADROOM = 2


@dataclass
class RateLimiter:
    """The time between calls. There is none until the endpoint refuses one as too many.

    A refusal holds every call back for a moment. The stretch from one hold to the next is a spell.
    """

    gap: float = 0
    _next: float = -math.inf
    _steps: float = 0
    _is_a_guess: bool = False
    _hold: float = 0  # the one under way, if there is one
    _backoff: float = SHORTEST_HOLD
    _refusing_since: float | None = None
    _spell_began: float = -math.inf
    _last_refusal: float = -math.inf  # the one that ended the spell before
    _refusal: float = -math.inf
    _taken: int = 0  # the spell's calls that have not been refused
    _kept_up: deque[tuple[float, float]] = field(default_factory=deque)  # when, and what gap

    def wait(self, now: float) -> float:
        return self._next - now

    def sent(self, now: float) -> None:
        if self._hold:
            self._learn(now)
            self._hold, self._taken, self._spell_began = 0, 0, now
        self._taken += 1
        self._next = max(self._next, now - TIMER_SLACK) + self.gap

    def answered(self) -> None:
        self._refusing_since, self._backoff = None, SHORTEST_HOLD
        step = min(self.gap * STEPS_A_SECOND, 1)
        self._steps += step
        self.gap *= math.exp(-HASTE if self._is_a_guess else -GROWTH * self._steps * step)

    def refused(self, sent: float, now: float, retry_after: float, patience: float) -> None:
        if self._refusing_since is None:
            self._refusing_since = now
        if sent < self._spell_began:
            return
        self._taken -= 1
        hold = max(retry_after - ROUNDING, self._backoff)
        if not self._hold and now + max(hold, retry_after) <= self._refusing_since + patience:
            self._hold, self._next = hold, max(self._next, now + hold)
            self._last_refusal, self._refusal = self._refusal, now

    def _learn(self, now: float) -> None:
        if not self._taken:  # an outage says nothing about the rate
            self._backoff = min(2 * self._backoff, LONGEST_WAIT)
            return
        # What was taken between two refusals came from no saved-up burst. Going slower than that
        # would only feed the endpoints that refuse a share of calls at any rate.
        while self._kept_up and self._kept_up[0][0] < now - MEMORY:
            self._kept_up.popleft()
        if self._taken > 1:
            self._kept_up.append((now, (self._refusal - self._last_refusal) / (self._taken - 1)))
        slowest = min([LONGEST_WAIT, *(gap for _, gap in self._kept_up)])
        self._is_a_guess, self._steps = not self.gap, 0
        # Spread over the calls that were taken, the hold would not have been needed.
        self.gap = min((self.gap + self._hold / self._taken) / SLOWDOWN, slowest)


@dataclass
class AdaptiveConcurrency:
    """How many calls may be under way: twice as many as the endpoint is seen to serve at once."""

    least: float = math.inf
    most: float = math.inf
    size: float = field(init=False)
    # Logarithms of the seconds for a token: of all recent calls, and of those in little company.
    _recent: float | None = None
    _unhindered: float | None = None

    def __post_init__(self) -> None:
        self.size = self.least

    def answered(self, seconds_a_token: float, company: int) -> None:
        """`company` counts the calls that were under way when this one was sent."""
        self._recent = _smoothed(self._recent, math.log(seconds_a_token))
        if company <= self.least or self._unhindered is None:
            self._unhindered = _smoothed(self._unhindered, math.log(seconds_a_token))
        slowdown = math.exp(self._recent - self._unhindered)
        wanted = HEADROOM * company / max(slowdown, 1)
        if self.size < wanted:
            self.size = min(self.size + 1, self.most)
        elif slowdown > HEADROOM:  # and not because there was little to do
            self.size = max(self.size - 1, self.least)

    def struggled(self) -> None:
        self.size = max(self.size / 2, self.least)


def _smoothed(mean: float | None, value: float) -> float:
    return value if mean is None else mean + SMOOTHING * (value - mean)
