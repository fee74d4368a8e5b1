"""A model as one role uses it: under the cap, and patient in an outage."""

import time
from dataclasses import dataclass

from burnish.agents.models.base import Model, ReplyLost, Request
from burnish.agents.prices import Price
from burnish.core.errors import BurnishError
from burnish.core.meter import Cost, Meter
from burnish.core.records import Message
from burnish.core.retry import patiently
from burnish.core.settings import Role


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
        return await patiently(lambda: self._once(request, timeout, worst), self.patience)

    async def _once(self, request: Request, timeout: float, worst: Cost) -> Message:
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
