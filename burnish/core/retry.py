"""Waiting out an outage, the same way for models, graders and sandboxes."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from burnish.core.errors import Unavailable

T = TypeVar("T")

FIRST_BACKOFF = 0.5  # seconds
MAX_BACKOFF = 8.0


async def with_retries(action: Callable[[], Awaitable[T]], patience: float) -> T:
    """Run the action, retrying a transient `Unavailable` with backoff for `patience` seconds.

    The time counts from the first failure or, if the service is only busy, from when it last served
    another caller.
    """
    failed_at = None
    backoff = FIRST_BACKOFF
    while True:
        try:
            return await action()
        except Unavailable as failure:
            failed_at = max(failed_at or time.monotonic(), failure.served_at)
            time_left = failed_at + patience - time.monotonic()
            if not failure.transient or time_left <= failure.retry_after:
                raise
            wait = max(failure.retry_after, backoff * random.uniform(0.5, 1))
            await asyncio.sleep(min(wait, time_left))
            backoff = min(2 * backoff, MAX_BACKOFF)
