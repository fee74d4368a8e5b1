"""A simulation of the verdict: how often it credits nothing, and how often its interval holds.

No model is called. Each world draws one difference per task from a known distribution.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from burnish.core.stats import estimate, verdict

SIZES = (20, 50, 200)

Draw = Callable[[np.random.Generator, tuple[int, int]], np.ndarray]


class World(NamedTuple):
    name: str
    gain: float
    draw: Draw
    is_skewed: bool = False


def binary(repeats: int, share_fixed: float) -> World:
    """Tasks differ in how often they pass. The edit closes a share of what each one lacks."""

    def draw(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        before = rng.beta(0.5, 0.5, shape)
        after = before + share_fixed * (1 - before)
        return (rng.binomial(repeats, after) - rng.binomial(repeats, before)) / repeats

    return World(f"pass or fail, {repeats} per task", share_fixed / 2, draw)


def partial(share_fixed: float) -> World:
    def draw(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
        after = rng.uniform(size=shape)
        return after + share_fixed * (1 - after) - rng.uniform(size=shape)

    return World("partial scores", share_fixed / 2, draw)


def mixture(name: str, odds: dict[float, float], is_skewed: bool = False) -> World:
    gain = round(sum(value * share for value, share in odds.items()), 9)
    return World(
        name, gain, lambda rng, n: rng.choice(list(odds), n, p=[*odds.values()]), is_skewed
    )


def rare_losses(rate: float, gain: float = 0) -> World:
    small = (gain + rate) / (1 - rate)
    return mixture(f"small gains, {rate:.0%} total losses", {small: 1 - rate, -1: rate}, True)


WORLDS = [
    *(binary(repeats, fixed) for repeats in (1, 3) for fixed in (0, 0.3)),
    *(partial(fixed) for fixed in (0, 0.3)),
    *(mixture("all differences equal", {value: 1}) for value in (0, 0.05, 1)),
    mixture("rare wins and losses", {1: 0.05, -1: 0.05, 0: 0.9}),
    *(mixture("rare wins", {1: rate, 0: 1 - rate}, True) for rate in (0.02, 0.05, 0.1)),
    *(rare_losses(rate) for rate in (0.02, 0.05, 0.1, 0.2)),
    rare_losses(0.05, gain=0.1),
]


def simulate(world: World, tasks: int, runs: int) -> tuple[float, float]:
    """The share of runs called `improved`, and the share whose interval holds the true gain."""
    differences = world.draw(np.random.default_rng([0, tasks]), (runs, tasks))

    # Most worlds draw the same few sets of values again and again, and order does not matter.
    @cache
    def interval(values: bytes) -> tuple[float, float]:
        return estimate(np.frombuffer(values).tolist())[:2]

    intervals = [interval(row.tobytes()) for row in np.sort(differences.astype(float))]
    improved = sum(verdict(low, high) == "improved" for low, high in intervals)
    covered = sum(low <= world.gain <= high for low, high in intervals)
    return improved / runs, covered / runs


def worst_rare_losses(tasks: int) -> tuple[float, float]:
    """Exactly, over loss rates of 1% to 50% and no true gain: the most `improved`, and its rate."""

    def improved(rate: float) -> float:
        small = rate / (1 - rate)
        return sum(
            binom.pmf(losses, tasks, rate)
            for losses in range(tasks + 1)
            if estimate([-1] * losses + [small] * (tasks - losses)).low > 0
        )

    return max((improved(percent / 100), percent / 100) for percent in range(1, 51))
