"""A model as one role uses it: under the cap, at its endpoint's pace, and patient in an outage."""

import math
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace

from burnish.core.errors import BurnishError, OutOfBudget, Paused, Unavailable
from burnish.core.meter import Cost, Meter
from burnish.core.records import Message, Usage
from burnish.core.retry import with_retries
from burnish.core.settings import Role
from burnish.models.base import Model, ReplyLost, Request, Throttled
from burnish.models.endpoint import Endpoint
from burnish.models.prices import Price, prompt_tokens

WAITS_AFTER_A_LOSS = (0.5, 3, 9, 24)  # longer than the usual backoff, since each try is charged
QUEUED = (
    "calls waited too long for room under --budget or the model's rate limit; raise that, or "
    "lower --concurrency"
)


class LimitReached(Exception):
    """An attempt has used what one attempt may. That is the solver's doing."""


@dataclass
class AttemptUsage:
    """What one attempt has used, and may use."""

    max_calls: float = math.inf
    max_total_tokens: float = math.inf
    calls: int = 0
    tokens: int = 0  # calls in flight count at an estimate
    usage: Usage | None = None
    usd: float = 0
    queued: float = 0  # seconds spent waiting for room under the cap, or for the endpoint
    outage: str | None = None  # the last one that a call had to wait out

    def admit(self, prompt: int, token_limit: int) -> int:
        """The longest reply that is left room for."""
        if self.calls >= self.max_calls:
            raise LimitReached("out of calls")
        if self.tokens + prompt >= self.max_total_tokens:
            raise LimitReached("out of tokens")
        self.calls += 1
        self.tokens += prompt
        return int(min(token_limit, self.max_total_tokens - self.tokens))

    def excuse(self, timeout: float) -> str | None:
        """Why it would not be the solver's doing, if the attempt ran out of time."""
        return QUEUED if self.queued > timeout / 10 else self.outage

    def add(self, reply: Message, estimate: int) -> None:
        self.usd += reply.usd
        if usage := reply.usage:
            self.tokens += usage.input + usage.output - estimate
            self.usage = usage + self.usage if self.usage else usage


@dataclass(frozen=True)
class MeteredModel:
    name: str  # of the role
    role: Role
    model: Model
    price: Price
    meter: Meter
    patience: float
    endpoint: Endpoint = field(default_factory=Endpoint)
    attempt_usage: AttemptUsage = field(default_factory=AttemptUsage)

    def worst_case(self, request: Request) -> float:
        return self.price.at_most(request, request.token_limit(self.role))

    async def complete(self, request: Request, timeout: float) -> Message:
        estimate = prompt_tokens(request)
        limit = self.attempt_usage.admit(estimate, request.token_limit(self.role))
        reply = await self._patiently(replace(request, max_tokens=limit), timeout)
        self.attempt_usage.add(reply, estimate)
        return reply

    async def _patiently(self, request: Request, timeout: float) -> Message:
        worst = Cost(self.worst_case(request))
        losses: list[ReplyLost] = []

        async def once() -> Message:
            try:
                return await self._paced(request, timeout, worst)
            except Unavailable as failure:
                self.attempt_usage.outage = (
                    str(failure) if failure.transient else self.attempt_usage.outage
                )
                if isinstance(failure, ReplyLost):
                    losses.append(failure)
                    failure.retry_after = WAITS_AFTER_A_LOSS[: len(losses)][-1] if worst.usd else 0
                raise

        try:
            began = time.monotonic()
            async with self.endpoint.place(request):
                self.attempt_usage.queued += time.monotonic() - began
                return await with_retries(once, self.patience)
        except OutOfBudget:
            if not losses:
                raise
            # An outage must not be what ends the search.
            raise Paused(
                f"{losses[-1]}. Lost replies may have been billed, so they stay charged, and "
                "they have used up the cap. Resume once that is mended, with a higher --budget."
            ) from None

    async def _paced(self, request: Request, timeout: float, worst: Cost) -> Message:
        endpoint, began = self.endpoint, time.monotonic()
        try:
            sent = await endpoint.turn()
        finally:
            self.attempt_usage.queued += time.monotonic() - began
        try:
            reply = await self._charged(request, timeout, worst)
        except Throttled as refusal:
            endpoint.pace.refused(sent.at, time.monotonic(), refusal.retry_after, self.patience)
            refusal.served_at = endpoint.answered_at
            raise
        except Unavailable as failure:
            if failure.transient:
                endpoint.window.struggled()
            raise
        endpoint.answered(sent, reply, timeout)
        return reply

    async def _charged(self, request: Request, timeout: float, worst: Cost) -> Message:
        async with AsyncExitStack() as reserved:
            began = time.monotonic()
            try:
                charge = await reserved.enter_async_context(self.meter.reserve(self.name, worst))
            finally:
                self.attempt_usage.queued += time.monotonic() - began
            began = time.monotonic()
            try:
                reply = await self.model.complete(request, timeout)
            except BurnishError as failure:
                charge.cost = Cost(charge.cost.usd if isinstance(failure, ReplyLost) else 0)
                raise
            if reply.usage:
                charge.cost = Cost(self.price.of(reply.usage))
                charge.usage = reply.usage
        seconds = round(time.monotonic() - began, 3)
        return reply.model_copy(update={"usd": charge.cost.usd, "seconds": seconds})
