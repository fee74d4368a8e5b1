"""A model as one role uses it: under the cap, and patient in an outage."""

import time
from dataclasses import dataclass

from burnish.agents.models.base import Model, ReplyLost, Request
from burnish.agents.prices import Price
from burnish.core.errors import BurnishError, OutOfBudget, Paused
from burnish.core.meter import Cost, Meter
from burnish.core.records import Message
from burnish.core.retry import patiently
from burnish.core.settings import Role

WAITS_AFTER_A_LOSS = (0.5, 3, 9, 24)  # longer than the usual backoff, since each try is charged


@dataclass(frozen=True)
class MeteredModel:
    name: str  # of the role
    role: Role
    model: Model
    price: Price
    meter: Meter
    patience: float

    def worst_case(self, request: Request) -> float:
        return self.price.at_most(request, self.role.token_limit)

    async def complete(self, request: Request, timeout: float, attempts: int = 0) -> Message:
        """`attempts` is what the call counts for under --max-attempts."""
        worst = Cost(self.worst_case(request), attempts)
        losses: list[ReplyLost] = []

        async def once() -> Message:
            try:
                return await self._charged(request, timeout, worst)
            except ReplyLost as loss:
                losses.append(loss)
                loss.retry_after = WAITS_AFTER_A_LOSS[: len(losses)][-1] if worst.usd else 0
                raise

        try:
            return await patiently(once, self.patience)
        except OutOfBudget:
            if not losses:
                raise
            # An outage must not be what ends the search.
            raise Paused(
                f"{losses[-1]}. Lost replies may have been billed, so they stay charged, and "
                "they have used up the cap. Resume once that is mended, with a higher --budget."
            ) from None

    async def _charged(self, request: Request, timeout: float, worst: Cost) -> Message:
        async with self.meter.reserve(self.name, worst) as charge:
            began = time.monotonic()
            try:
                reply = await self.model.complete(request, timeout)
            except BurnishError as failure:
                charge.cost = Cost(charge.cost.usd if isinstance(failure, ReplyLost) else 0)
                raise
            if reply.usage:
                charge.cost = Cost(self.price.of(reply.usage), worst.attempts)
                charge.usage = reply.usage
        seconds = round(time.monotonic() - began, 3)
        return reply.model_copy(update={"usd": charge.cost.usd, "seconds": seconds})
