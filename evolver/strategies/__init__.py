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
from burnish.evolver.strategies import auto, chain, darwinx, evo2, evoskill, gsme, trees


class Strategy(NamedTuple):
    """Its function, and what the plan and the cap need to know of it."""

    search: Callable[[Search], Awaitable[None]]
    passes: int = 1  # over the training tasks, in a full round
    turns: int = 1  # of the evolver's
    is_exact: bool = False  # whether `passes` is a bound, and not a guess
    validates: bool = False
    opening_repeats: int | None = None


STRATEGIES = {
    "auto": Strategy(auto.auto, opening_repeats=1),
    "evoskill": Strategy(evoskill.evoskill, is_exact=True),
    "gsme": Strategy(gsme.gsme, passes=7, turns=7),
    "darwinx": Strategy(darwinx.darwinx, passes=3, turns=2),
    "evo2": Strategy(evo2.evo2, passes=2, turns=3),
    "sica": Strategy(trees.sica),
    "dgm": Strategy(trees.dgm),
    "hgm": Strategy(trees.hgm, opening_repeats=1),
    "gea": Strategy(trees.gea, passes=2, turns=2),
    "fresh": Strategy(evoskill.fresh, is_exact=True),
    "chain": Strategy(chain.chain, validates=True),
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
