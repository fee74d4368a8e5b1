"""The nodes that a run works on, as they come and go. A lost node's work restarts elsewhere."""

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
from burnish.evolver.evaluate.executors.ray.link import Handlers, LinkLost
from burnish.evolver.evaluate.executors.ray.node import SolverInfo
from burnish.evolver.evaluate.executors.ray.relay import ModelRelay

MAX_TRIES = 5  # nodes that may die under one attempt, before it is missing
POLL_INTERVAL = 2  # seconds between looks for nodes that have joined

_cluster_serials = itertools.count()  # a run may open several, each with its own sandboxes


@dataclass(order=True, frozen=True)
class NodeSlot:
    """Room on a node for one attempt or grading. The emptiest node's slot is taken first."""

    fullness: float
    actor: ActorClient = field(compare=False)


@dataclass
class Cluster:
    """Starts an actor on each node, and sends each call to one that has a free slot."""

    bundle: NodeBundle
    variables: dict[str, str] = field(repr=False)
    relay: ModelRelay
    load: Callable[[str], Tree]
    owner: str
    observer: Observer
    slots_per_cpu: float  # fixed, so that the nodes that are left are never crowded into timeouts
    _actors: dict[str, ActorClient] = field(default_factory=dict)  # by node id, ready or not
    _ready: set[ActorClient] = field(default_factory=set)
    _slots: asyncio.PriorityQueue[NodeSlot] = field(default_factory=asyncio.PriorityQueue)
    _background: set[asyncio.Task[None]] = field(default_factory=set)
    _announced: set[str] = field(default_factory=set)
    _serial: int = field(default_factory=_cluster_serials.__next__)

    async def open(self, nodes: list[NodeInfo]) -> SolverInfo:
        """Start on every node, and begin to watch for new ones.

        If any node refuses, the whole run is refused, since nothing has been spent yet.
        """
        outcomes = await asyncio.gather(*map(self._join, nodes), return_exceptions=True)
        for outcome in outcomes:
            if isinstance(outcome, BaseException) and not isinstance(outcome, LinkLost):
                raise outcome
        infos = [outcome for outcome in outcomes if isinstance(outcome, SolverInfo)]
        if not infos:
            raise BadInput(
                f"No node of the Ray cluster could start ({outcomes[0]}). See Ray's logs."
            )
        self._background.add(asyncio.create_task(self._watch()))
        return infos[0]

    async def close(self) -> None:
        for task in self._background:
            task.cancel()
        self._ready.clear()
        await asyncio.gather(*(actor.close() for actor in self._actors.values()))

    async def call(self, method: str, *arguments: object) -> Any:
        """Call a `NodeWorker` handler on some node, and on another if that one is lost."""
        async with self.relay.call_log() as log:
            for _ in range(MAX_TRIES):
                slot = await with_retries(self._take_slot, self.bundle.settings.patience)
                try:
                    return await slot.actor.link.call(method, log.number, *arguments)
                except LinkLost:
                    log.start_again()
                finally:
                    self._slots.put_nowait(slot)
        raise Unavailable(f"{MAX_TRIES} Ray nodes were lost under one attempt", transient=False)

    async def load_tree(self, name: str) -> Tree:
        return self.load(name)

    async def say(self, text: str) -> None:
        if text not in self._announced:  # every node builds the same image
            self._announced.add(text)
            self.observer.say(text)

    async def _take_slot(self) -> NodeSlot:
        """Wait for a free slot on a live node. The slots of lost nodes are dropped."""
        while self._ready:
            slot = await self._slots.get()
            if slot.actor in self._ready:
                return slot
            if not self._ready:
                self._slots.put_nowait(slot)  # so that the next waiter wakes, and fails too
        raise Unavailable("the Ray cluster has no node left that can work")

    async def _join(self, node: NodeInfo) -> SolverInfo:
        """Start an actor on the node, send it the bundle, and add its slots."""
        handlers: Handlers = {
            "complete": self.relay.complete,
            "load_tree": self.load_tree,
            "say": self.say,
        }
        actor = ActorClient(node, partial(self._lose, node), handlers)
        self._actors[node.id] = actor
        owner = digest(self.owner, node.id, self._serial)[:12]
        slots = math.ceil(self.slots_per_cpu * node.cpus)
        try:
            # Secrets go in a message of their own, since Ray may spill a large one to disk.
            await actor.link.call("set_variables", self.variables)
            info: SolverInfo = await actor.link.call("open", self.bundle, owner, slots)
        except BadInput as refusal:
            raise BadInput(f"On the Ray node {node.name}: {refusal}") from None
        except LinkLost:
            if not actor.refusal:
                raise
            raise BadInput(
                f"The Ray node {node.name} cannot run Burnish ({actor.refusal}). Install the "
                "driver's Burnish on every node."
            ) from None
        if actor.link.lost:
            raise actor.link.lost
        self._ready.add(actor)
        for taken in range(slots):
            self._slots.put_nowait(NodeSlot(taken / slots, actor))
        return info

    def _lose(self, node: NodeInfo) -> None:
        """Stop using a node. If only its actor died, `_watch` finds it again and starts another."""
        actor = self._actors[node.id]
        if not actor.refusal:  # a node that refused stays listed, and so is not tried again
            del self._actors[node.id]
        if actor in self._ready:
            self._ready.remove(actor)
            self.observer.warn(f"The Ray node {node.name} was lost. Its work starts again.")

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(POLL_INTERVAL)
            for node in await list_nodes():
                if node.id not in self._actors:
                    self._background.add(asyncio.create_task(self._join_late(node)))

    async def _join_late(self, node: NodeInfo) -> None:
        """Join a node that appeared during the run. Its failure does not stop the run."""
        try:
            await self._join(node)
        except LinkLost:
            pass  # Ray lists a dead node as alive for some seconds
        except BadInput as refusal:
            self.observer.warn(f"A new node gets no work. {refusal}")
        except Exception as fault:  # the fault may pass, so the node is left to be found again
            await self.say(f"The Ray node {node.name} is not ready ({fault}).")
            if actor := self._actors.get(node.id):
                await actor.close()
                if self._actors.get(node.id) is actor:
                    del self._actors[node.id]
        else:
            self.observer.say(f"The Ray node {node.name} has joined.")
