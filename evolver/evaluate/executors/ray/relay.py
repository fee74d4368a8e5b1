"""A node's model calls are made by the driver, which alone has the keys, the cap and the ledger."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

from burnish.agents.solvers.base import RoleModels
from burnish.core.meter import Meter
from burnish.core.records import Message
from burnish.core.settings import Role
from burnish.core.text import digest
from burnish.evolver.evaluate.executors.ray.link import Link, outcome_of, value_of
from burnish.models.base import Model, Request
from burnish.models.metered import AttemptUsage, MeteredModel
from burnish.models.prices import Price, prompt_tokens

TICKET = ContextVar("ticket", default=-1)  # of the attempt or grading that a node's task is on


class CallResult(NamedTuple):
    outcome: object
    queued: float
    outage: str | None


class Ticket:
    """The calls of one attempt or grading. If it starts again elsewhere, they are not rebought."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.calls: list[tuple[str, asyncio.Task[CallResult]]] = []
        self._earlier: list[tuple[str, asyncio.Task[CallResult]]] = []

    def start_again(self) -> None:
        self._earlier = list(self.calls)

    def earlier(self, mark: str) -> asyncio.Task[CallResult] | None:
        """The same request's call, unless that failed. Each serves once."""
        for place, (made_as, call) in enumerate(self._earlier):
            if made_as == mark and not _has_failed(call):
                return self._earlier.pop(place)[1]
        return None


def _has_failed(call: asyncio.Task[CallResult]) -> bool:
    return call.done() and (call.cancelled() or not isinstance(call.result().outcome, Message))


class ModelRelay:
    """The driver's end."""

    def __init__(self, models: RoleModels) -> None:
        self._models = [models.solver, models.user, models.judge, *models.others]
        self._numbers = itertools.count()
        self._tickets: dict[int, Ticket] = {}

    @property
    def likenesses(self) -> list["ModelInfo | None"]:
        return [ModelInfo.of(model) if model else None for model in self._models]

    @asynccontextmanager
    async def ticket(self) -> AsyncIterator[Ticket]:
        ticket = Ticket(next(self._numbers))
        self._tickets[ticket.number] = ticket
        try:
            yield ticket
        finally:
            del self._tickets[ticket.number]
            if abandoned := [call for _, call in ticket.calls if call.cancel()]:
                await asyncio.wait(abandoned)

    async def complete(
        self, number: int, place: int, mark: str, request: Request, timeout: float
    ) -> CallResult:
        ticket, model = self._tickets[number], self._models[place]
        assert model
        if not (call := ticket.earlier(mark)):
            call = asyncio.create_task(
                _told(replace(model, attempt_usage=AttemptUsage()), request, timeout)
            )
            ticket.calls.append((mark, call))
        return await call


async def _told(model: MeteredModel, request: Request, timeout: float) -> CallResult:
    outcome = await outcome_of(model.complete(request, timeout))
    return CallResult(outcome, model.attempt_usage.queued, model.attempt_usage.outage)


class ModelInfo(NamedTuple):
    """All that a node learns of a model. It stands in for the client and the meter there."""

    name: str
    role: Role
    price: Price
    apis: tuple[str, ...]
    calls_tools: bool

    @classmethod
    def of(cls, model: MeteredModel) -> "ModelInfo":
        client = model.model
        return cls(model.name, model.role, model.price, client.apis, client.can_call_tools())

    def can_call_tools(self) -> bool:
        return self.calls_tools

    @asynccontextmanager
    async def attempt(self) -> AsyncIterator[None]:
        yield  # the driver counts it, once, however many nodes it takes


@dataclass(frozen=True, kw_only=True)
class RelayedModel(MeteredModel):
    """The node's end. The attempt's own limits are kept here."""

    link: Link
    place: int
    # Read anew by `replace`, when an attempt takes its own copy. A gateway's tasks have no context.
    ticket: int = field(init=False, default_factory=TICKET.get)

    async def complete(self, request: Request, timeout: float) -> Message:
        estimate = prompt_tokens(request)
        limit = self.attempt_usage.admit(estimate, request.token_limit(self.role))
        request = replace(request, max_tokens=limit)
        mark = digest(self.place, _as_sent(request))
        asked = self.link.ask("complete", self.ticket, self.place, mark, request, timeout)
        try:
            told: CallResult = value_of(await self.link.wait(asked))
        finally:  # also when cancelled: a harness that gave up in an outage is not to blame
            if asked.done() and isinstance(heard := asked.result(), CallResult):
                self.attempt_usage.queued += heard.queued
                self.attempt_usage.outage = heard.outage or self.attempt_usage.outage
        reply: Message = value_of(told.outcome)
        self.attempt_usage.add(reply, estimate)
        return reply


def _as_sent(request: Request) -> list[str]:
    """Without how long each tool took, which the model is not told."""
    messages = (message.model_dump(exclude={"seconds"}) for message in request.messages)
    return [repr(replace(request, messages=[])), *map(repr, messages)]


def relayed_models(likenesses: list[ModelInfo | None], link: Link) -> RoleModels:
    def relayed(place: int, like: ModelInfo) -> Any:
        client, meter = cast(Model, like), cast(Meter, like)
        return RelayedModel(
            like.name, like.role, client, like.price, meter, 0, link=link, place=place
        )

    solver, user, judge, *others = (m and relayed(n, m) for n, m in enumerate(likenesses))
    assert solver
    return RoleModels(solver, list(filter(None, others)), user, judge)
