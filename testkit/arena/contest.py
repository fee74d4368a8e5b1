"""Play one strategy in one world, with a fixed allowance of attempts and turns."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple
from unittest.mock import patch

from burnish.evolver.strategies import auto
from testkit.arena.simulated import REPEATS, TASKS, SimulatedSearch, Spent
from testkit.arena.worlds import WORLDS

PER_TURN = len(TASKS) * REPEATS  # the attempts that evoskill needs


class Entrant(NamedTuple):
    search: Callable[[Any], Awaitable[None]]
    share: float = 1  # of the attempts
    repeats: int | None = None
    constants: tuple[tuple[str, float], ...] = ()  # of auto's, to leave a part out


async def play(entrant: Entrant, world: str, seed: int, turns: int) -> tuple[float, int]:
    """The true gain in points, and the attempts that it took."""
    search = SimulatedSearch(WORLDS[world], seed, int(entrant.share * PER_TURN * turns), turns)
    search.repeats = entrant.repeats or search.repeats
    with contextlib.suppress(Spent), patch.dict(vars(auto), entrant.constants):
        await entrant.search(search)
    return 100 * search.true_gain(search.kept), len(search.made)
