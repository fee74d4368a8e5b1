"""A job's nodes, as they come and go. Work that one was doing starts again on another."""

import asyncio
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from burnish.core.errors import BadInput, Unavailable
from burnish.core.observer import Observer
from burnish.core.retry import with_retries
from burnish.core.text import digest
from burnish.core.tree import Tree
from burnish.evolver.evaluate.executors.ray.actors import ActorClient, NodeInfo, list_nodes
from burnish.evolver.evaluate.executors.ray.bundle import NodeBundle
from burnish.evolver.evaluate.executors.ray.link import LinkLost
from burnish.evolver.evaluate.executors.ray.node import SolverInfo
from burnish.evolver.evaluate.executors.ray.relay import ModelRelay

MAX_TRIES = 5  # nodes that may die under one attempt, before it is missing
LOOK_EVERY = 2  # seconds, for nodes that have joined

_crews = itertools.count()  # a job may have several crews, each with its own sandboxes


@dataclass(order=True, frozen=True)
class NodeSlot:
    """Room for one attempt or grading. The emptiest node's is taken first."""

    fullness: float
    actor: ActorClient = field(compare=False)


@dataclass
class Cluster:
    kit: NodeBundle
    variables: dict[str, str] = field(repr=False)
    relay: ModelRelay
    load: Callable[[str], Tree]
    owner: str
    observer: Observer
    per_cpu: float  # seats. Fixed, so that the nodes that are left are never crowded into timeouts
    _actors: dict[str, ActorClient] = field(default_factory=dict)  # by machine, also those starting
    _ready: set[ActorClient] = field(default_factory=set)
    _seats: asyncio.PriorityQueue[NodeSlot] = field(default_factory=asyncio.PriorityQueue)
    _chores: set[asyncio.Task[None]] = field(default_factory=set)
    _said: set[str] = field(default_factory=set)
    _serial: int = field(default_factory=_crews.__next__)

    async def open(self, found: list[NodeInfo]) -> SolverInfo:
        """Any node's refusal is the job's, since nothing has been spent yet."""
        joined = await asyncio.gather(*map(self._join, found), return_exceptions=True)
        for outcome in joined:
            if isinstance(outcome, BaseException) and not isinstance(outcome, LinkLost):
                raise outcome
        if not (facts := [outcome for outcome in joined if isinstance(outcome, SolverInfo)]):
            raise BadInput(f"No node of the Ray cluster could start ({joined[0]}). See Ray's logs.")
        self._chores.add(asyncio.create_task(self._watch()))
        return facts[0]

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        self._ready.clear()
        await asyncio.gather(*(actor.close() for actor in self._actors.values()))

    async def call(self, method: str, *arguments: object) -> Any:
        async with self.relay.ticket() as ticket:
            for _ in range(MAX_TRIES):
                seat = await with_retries(self._seat, self.kit.settings.patience)
                try:
                    return await seat.actor.link.call(method, ticket.number, *arguments)
                except LinkLost:
                    ticket.start_again()
                finally:
                    self._seats.put_nowait(seat)
        raise Unavailable(f"{MAX_TRIES} Ray nodes were lost under one attempt", transient=False)

    async def tree(self, name: str) -> Tree:
        return self.load(name)

    async def say(self, text: str) -> None:
        if text not in self._said:  # every node builds the same image
            self._said.add(text)
            self.observer.say(text)

    async def _seat(self) -> NodeSlot:
        while self._ready:
            seat = await self._seats.get()
            if seat.actor in self._ready:
                return seat
            if not self._ready:
                self._seats.put_nowait(seat)  # to wake the next who waits
        raise Unavailable("the Ray cluster has no node left that can work")

    async def _join(self, machine: NodeInfo) -> SolverInfo:
        offered = (self.relay.complete, self.tree, self.say)
        actor = self._actors[machine.id] = ActorClient(
            machine, partial(self._lose, machine), *offered
        )
        owner = digest(self.owner, machine.id, self._serial)[:12]
        seats = math.ceil(self.per_cpu * machine.cpus)
        try:
            # By themselves, since Ray may spill a large message to disk.
            await actor.link.call("export", self.variables)
            facts: SolverInfo = await actor.link.call("open", self.kit, owner, seats)
        except BadInput as refusal:
            raise BadInput(f"On the Ray node {machine.name}: {refusal}") from None
        except LinkLost:
            if not actor.refusal:
                raise
            raise BadInput(
                f"The Ray node {machine.name} cannot run Burnish ({actor.refusal}). Install the "
                "driver's Burnish on every node."
            ) from None
        if actor.link.lost:
            raise actor.link.lost
        self._ready.add(actor)
        for taken in range(seats):
            self._seats.put_nowait(NodeSlot(taken / seats, actor))
        return facts

    def _lose(self, machine: NodeInfo) -> None:
        """If only the actor died, its machine will be found again, and given a new one."""
        if not (actor := self._actors[machine.id]).refusal:
            del self._actors[machine.id]
        if actor in self._ready:
            self._ready.remove(actor)
            self.observer.warn(f"The Ray node {machine.name} was lost. Its work starts again.")

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(LOOK_EVERY)
            for machine in await list_nodes():
                if machine.id not in self._actors:
                    self._chores.add(asyncio.create_task(self._join_late(machine)))

    async def _join_late(self, machine: NodeInfo) -> None:
        try:
            await self._join(machine)
        except LinkLost:
            pass  # Ray lists a dead node as alive for some seconds
        except BadInput as refusal:
            self.observer.warn(f"A new node gets no work. {refusal}")
        except Exception as fault:  # it may pass, so the machine is left to be found again
            await self.say(f"The Ray node {machine.name} is not ready ({fault}).")
            if actor := self._actors.get(machine.id):
                await actor.close()
                if self._actors.get(machine.id) is actor:
                    del self._actors[machine.id]
        else:
            self.observer.say(f"The Ray node {machine.name} has joined.")
