"""Search strategies. Each is a plain async function over a `Search`."""

import inspect
import runpy
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from burnish.core.errors import BadInput
from burnish.core.settings import Settings
from burnish.evolver.search import Search
from burnish.evolver.strategies.auto import auto
from burnish.evolver.strategies.chain import chain
from burnish.evolver.strategies.darwinx import darwinx
from burnish.evolver.strategies.evo2 import evo2
from burnish.evolver.strategies.evoskill import evoskill, fresh
from burnish.evolver.strategies.gsme import gsme
from burnish.evolver.strategies.trees import dgm, gea, hgm, sica


class Strategy(NamedTuple):
    """Its function, and what the plan and the cap need to know of it."""

    search: Callable[[Search], Awaitable[None]]
    passes: int = 1  # over the training tasks, in a full round
    turns: int = 1  # of the evolver's
    is_exact: bool = False  # whether `passes` is a bound, and not a guess
    validates: bool = False
    opening_repeats: int | None = None

    @property
    def more_passes(self) -> int:
        """In the first round, after the start's."""
        return 0 if self.is_exact else self.passes


STRATEGIES = {
    "auto": Strategy(auto, opening_repeats=1),
    "evoskill": Strategy(evoskill, is_exact=True),
    "gsme": Strategy(gsme, passes=7, turns=7),
    "darwinx": Strategy(darwinx, passes=3, turns=2),
    "evo2": Strategy(evo2, passes=2, turns=3),
    "sica": Strategy(sica),
    "dgm": Strategy(dgm),
    "hgm": Strategy(hgm, opening_repeats=1),
    "gea": Strategy(gea, passes=2, turns=2),
    "fresh": Strategy(fresh, is_exact=True),
    "chain": Strategy(chain, validates=True),
}


def strategy_for(settings: Settings) -> Strategy:
    if known := STRATEGIES.get(settings.strategy):
        return known
    file, _, name = settings.strategy.rpartition(":")
    path = Path(file)
    if not path.is_file():
        raise BadInput(f"--strategy: {path} does not exist. Check the path.")
    return _load(path, name, path.read_bytes())


@cache
def _load(path: Path, name: str, source: bytes) -> Strategy:
    try:
        function = runpy.run_path(str(path)).get(name)
    except Exception as error:
        raise BadInput(f"--strategy: {path} does not load: {error!r}. Repair it.") from None
    if not inspect.iscoroutinefunction(function):
        raise BadInput(f"--strategy: {path} must define `async def {name}(search)`.")
    return Strategy(function, validates=True)
