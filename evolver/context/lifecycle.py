"""How a command ends: finished, waiting or paused, and always with a result in its folder."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from burnish.core.errors import BadInput, HostRole, Paused, Unavailable, Waiting
from burnish.core.full_disk import pausing_on_a_full_disk
from burnish.core.results import Status

R = TypeVar("R")

INTERRUPTED = "Interrupted. Everything that had finished is kept."


class RunState(NamedTuple):
    """Where a command stands."""

    status: Status
    reason: str | None = None  # for a pause
    waiting_for: HostRole | None = None


async def run_to_result(
    work: Callable[[], Awaitable[None]], publish: Callable[[RunState], R], is_done: bool = False
) -> R:
    """Do the work unless it `is_done`, and `publish` the state before it and however it ends.

    Waiting and pausing are results. Bad input and Ctrl-C are published as a pause, and raised.
    """
    try:
        with pausing_on_faults():
            if not is_done:
                publish(RunState("running"))
                await work()
            return publish(RunState("finished"))
    except Waiting as waiting:
        return publish(RunState("waiting", waiting_for=waiting.role))
    except Paused as pause:
        return publish(RunState("paused", str(pause)))
    except (BadInput, asyncio.CancelledError) as stop:
        publish(RunState("paused", str(stop) or INTERRUPTED))
        raise


@contextmanager
def pausing_on_faults() -> Iterator[None]:
    """Turn a failure of the machine or a service into a pause. The ledger has lost nothing."""
    try:
        with pausing_on_a_full_disk():
            yield
    except Unavailable as failure:
        raise Paused(f"{failure}. Resume once that is mended.") from None
    except (OSError, sqlite3.OperationalError) as error:
        raise Paused(f"A file could not be used: {error}. Check the disk, then resume.") from error
