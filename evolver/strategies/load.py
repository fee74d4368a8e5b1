"""Loading the function that a `--strategy` value names."""

import inspect
import runpy
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from burnish.core.errors import BadInput
from burnish.evolver.strategies.interface import Search
from burnish.kinds.strategies import STRATEGIES

Strategy = Callable[[Search], Awaitable[None]]


def load_strategy(value: str) -> Strategy:
    """Return a built-in strategy by its name, or the user's own from FILE.py:FUNCTION."""
    if value in STRATEGIES:
        return cast(Strategy, resolve_name(STRATEGIES[value].implementation))
    file, _, name = value.rpartition(":")
    path = Path(file)
    if not path.is_file():
        raise BadInput(f"--strategy: {path} does not exist. Check the path.")
    return _from_file(path, name, path.read_bytes())


@cache
def _from_file(path: Path, name: str, source: bytes) -> Strategy:
    """Run the file. `source` is in the cache's key, so that an edited file is run again."""
    try:
        function = runpy.run_path(str(path)).get(name)
    except Exception as error:
        raise BadInput(f"--strategy: {path} does not load: {error!r}. Repair it.") from None
    if not inspect.iscoroutinefunction(function):
        raise BadInput(f"--strategy: {path} must define `async def {name}(search)`.")
    return function
