"""Waiting out an outage, the same way for models, graders and sandboxes."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from burnish.core.errors import Unavailable

T = TypeVar("T")

FIRST_WAIT = 0.5
LONGEST_WAIT = 8.0


async def with_retries(action: Callable[[], Awaitable[T]], patience: float) -> T:
    """Retry with backoff until `patience` seconds have passed since the first failure.

    Or since the service last served another caller, if the failure says that it is only busy.
    """
    failed_at = None
    backoff = FIRST_WAIT
    while True:
        try:
            return await action()
        except Unavailable as failure:
            failed_at = max(failed_at or time.monotonic(), failure.served_at)
            left = failed_at + patience - time.monotonic()
            if not failure.transient or left <= failure.retry_after:
                raise
            await asyncio.sleep(
                min(max(failure.retry_after, backoff * random.uniform(0.5, 1)), left)
            )
            backoff = min(2 * backoff, LONGEST_WAIT)
