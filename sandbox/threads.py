"""The threads in which sandboxes' blocking calls run."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# Not asyncio's pool, which is too small for an attempt each. And these threads last, which
# matters because bubblewrap dies with the thread that started it.
_THREADS = ThreadPoolExecutor(4096, thread_name_prefix="sandbox")


async def run_blocking(function: Callable[..., T], *arguments: object) -> T:
    """Call a blocking function in one of the sandbox threads, and await its result."""
    return await asyncio.get_running_loop().run_in_executor(_THREADS, function, *arguments)
