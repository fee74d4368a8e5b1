"""One model at one address, which all the roles that call it take turns at."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import NamedTuple

from burnish.core.records import Message
from burnish.core.settings import Role, Settings
from burnish.models.base import Request
from burnish.models.pacing import AdaptiveConcurrency, RateLimiter
from burnish.models.prices import BYTES_PER_TOKEN

SHORTEST_CACHED = 512 * BYTES_PER_TOKEN  # no provider caches a shorter prefix
CACHE_LIFE = 300
LONGEST_WARMING = 5  # a prefix is cached once the reply begins, which is not seen from here
SAFE_SHARE = 0.25  # of its timeout, beyond which a call must not be slowed by more company


class Sent(NamedTuple):
    at: float
    company: int


@dataclass
class Endpoint:
    window: AdaptiveConcurrency = field(default_factory=AdaptiveConcurrency)
    has_cache: bool = False
    pace: RateLimiter = field(default_factory=RateLimiter)
    answered_at: float = 0
    _under_way: int = 0
    _waiting: int = 0
    _for_room: asyncio.Lock = field(default_factory=asyncio.Lock)  # these two keep the order
    _for_pace: asyncio.Lock = field(default_factory=asyncio.Lock)
    _freed: asyncio.Event = field(default_factory=asyncio.Event)
    _cleared: asyncio.Event = field(default_factory=asyncio.Event)
    # By prefix, the least recently used first: when that was, and the end of its first call.
    _prefixes: dict[int, tuple[float, asyncio.Event]] = field(default_factory=dict)

    async def without_a_queue(self) -> None:
        """Work that is begun only now does not lie waiting, with its clock running."""
        while self._waiting:
            self._cleared.clear()
            await self._cleared.wait()

    @contextlib.asynccontextmanager
    async def place(self, request: Request) -> AsyncIterator[None]:
        """Kept through the retries of a call, so that an outage draws no more of them in."""
        warming = await self._once_cached(request) if self.has_cache else None
        try:
            await self._take_place()
            try:
                yield
            finally:
                self._under_way -= 1
                self._freed.set()
        finally:
            if warming:
                warming.set()

    async def turn(self) -> Sent:
        """Wait until a call may be sent."""
        if self._for_pace.locked() or self.pace.wait(time.monotonic()) > 0:
            async with self._queueing(), self._for_pace:
                while (wait := self.pace.wait(time.monotonic())) > 0:
                    await asyncio.sleep(wait)
        self.pace.sent(now := time.monotonic())
        return Sent(now, self._under_way)

    def answered(self, sent: Sent, reply: Message, timeout: float) -> None:
        seconds, self.answered_at = reply.seconds, time.monotonic()
        self.pace.answered()
        if seconds > SAFE_SHARE * timeout:
            self.window.struggled()
        elif seconds and reply.usage and reply.usage.output:
            self.window.answered(seconds / reply.usage.output, sent.company)

    async def _take_place(self) -> None:
        if self._for_room.locked() or self._under_way >= self.window.size:
            async with self._queueing(), self._for_room:
                while self._under_way >= self.window.size:
                    self._freed.clear()
                    await self._freed.wait()
        self._under_way += 1

    async def _once_cached(self, request: Request) -> asyncio.Event | None:
        """Calls sent beside the first with a prefix would each pay for it, so they wait for that.

        The first is given the event that it must set.
        """
        texts = (request.system, *(message.text for message in request.examples))
        if sum(map(len, texts)) < SHORTEST_CACHED:
            return None
        now, key = time.monotonic(), hash(texts)
        self._forget_unused(since=now - CACHE_LIFE)
        is_first = key not in self._prefixes
        cached = asyncio.Event() if is_first else self._prefixes.pop(key)[1]
        self._prefixes[key] = now, cached
        if is_first:
            asyncio.get_running_loop().call_later(LONGEST_WARMING, cached.set)
            return cached
        if not cached.is_set():
            async with self._queueing():
                await cached.wait()
        return None

    def _forget_unused(self, since: float) -> None:
        prefixes = self._prefixes
        while prefixes and prefixes[oldest := next(iter(prefixes))][0] < since:
            del prefixes[oldest]

    @contextlib.asynccontextmanager
    async def _queueing(self) -> AsyncIterator[None]:
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1
            self._cleared.set()


class Endpoints:
    """Providers set their limits by model and by key."""

    def __init__(self) -> None:
        self._known: dict[object, Endpoint] = {}

    def of(self, role: Role, settings: Settings) -> Endpoint:
        least, most = settings.in_flight, settings.max_in_flight
        new = Endpoint()  # a local model forms its own batches, and shares their prefix
        if not role.is_local:
            new = Endpoint(
                AdaptiveConcurrency(least, most) if least < most else AdaptiveConcurrency(),
                has_cache=True,
            )
        return self._known.setdefault((role.model, role.base_url, role.key_name), new)
