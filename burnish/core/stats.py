"""Intervals and verdicts, as plain functions of per-task numbers."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from burnish.core.results import Verdict

# For planning only: the share of tasks whose outcome flips with no change to the skill.
ASSUMED_NOISE = 0.2
POWER = 0.8


class Estimate(NamedTuple):
    """A 95% interval for a mean, and its p-value."""

    low: float
    high: float
    p: float  # two-sided, against a true mean of zero


def estimate(values: Sequence[float], floor: float = -1) -> Estimate:
    """Return a 95% t interval for the mean of values in [floor, 1], padded with both extremes.

    The padding stands for the rare large outcomes that a small sample tends to miss. Without
    it, equal differences give an interval of no width, and rare wins are badly under-covered.
    """
    from scipy.special import stdtr

    if len(values) < 2:
        return Estimate(floor, 1, 1)
    padded = [*values, floor, 1]
    centre = fmean(padded)
    variance = math.fsum((value - centre) ** 2 for value in padded) / (len(padded) - 1)
    error = math.sqrt(variance / len(padded))
    margin = _critical_t(len(values)) * error
    p = 2 * float(stdtr(len(values) - 1, -abs(centre) / error))
    return Estimate(max(centre - margin, floor), min(centre + margin, 1), p)


def estimate_between(worst: Sequence[float], best: Sequence[float]) -> Estimate:
    """Return the interval when each difference is only known to lie between two values."""
    pessimistic = estimate(worst)
    optimistic = estimate(best)
    if fmean(worst) > 0:
        p = pessimistic.p
    elif fmean(best) < 0:
        p = optimistic.p
    else:
        p = 1
    return Estimate(pessimistic.low, optimistic.high, p)


def verdict(low: float, high: float) -> Verdict:
    """Return the verdict that an interval for the gain supports."""
    if low > 0:
        return "improved"
    return "worse" if high < 0 else "inconclusive"


def can_show_a_gain(units: int) -> bool:
    """Return whether winning every one of this many units would be called `improved`."""
    return units > 20 or estimate([1] * units).low > 0  # the shortcut saves importing scipy


def detectable_gain(units: int) -> float | None:
    """Return the smallest true gain in pass rate that is called `improved` four times in five.

    It is None if there are too few units to show any gain.
    """
    if not can_show_a_gain(units):
        return None
    needed = _critical_t(units) + NormalDist().inv_cdf(POWER)
    for gain in (step / 200 for step in range(1, 201)):
        centre = gain * units / (units + 2)
        squares = units * min(gain + ASSUMED_NOISE, 1) + 2
        variance = (squares - (units + 2) * centre**2) / (units + 1)
        if centre >= needed * math.sqrt(variance / (units + 2)):
            return gain
    return 1


def _critical_t(units: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(units - 1, 0.975))
