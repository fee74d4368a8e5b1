"""All that touches Ray: the connection, the list of nodes, and an actor on one of them."""

import asyncio
import contextlib
import logging
import os
import socket
from collections import Counter
from collections.abc import AsyncIterator, Callable
from typing import Any, NamedTuple

import ray
from ray.exceptions import AuthenticationError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from burnish.core.errors import BadInput
from burnish.core.settings import Settings, head_address
from burnish.core.text import one_line
from burnish.evolver.evaluate.executors.ray.bundle import fingerprint
from burnish.evolver.evaluate.executors.ray.link import GRACE, Handler, Link
from burnish.evolver.evaluate.executors.ray.node import NodeActor

_users = Counter[str]()  # of the one connection that a process can have, if Burnish made it


class NodeInfo(NamedTuple):
    id: str
    name: str
    cpus: float


def address_of(settings: Settings) -> str:
    """Always a cluster that the user named. Left to itself, Ray would guess one or start one."""
    if not (address := settings.ray_address or os.environ.get("RAY_ADDRESS")):
        raise BadInput("--executor ray needs the cluster's head: pass --ray-address HOST:PORT.")
    try:
        return head_address(address)
    except ValueError as error:
        raise BadInput(f"RAY_ADDRESS: {error}, or pass --ray-address.") from None


@contextlib.asynccontextmanager
async def connected(address: str) -> AsyncIterator[None]:
    if ray.is_initialized() and not _users[address]:
        if (theirs := ray.get_runtime_context().gcs_address) != address:
            raise BadInput(
                f"This process is already connected to Ray at {theirs}. Pass that as "
                "--ray-address, or call ray.shutdown()."
            )
        yield
        return
    if not _users[address]:
        _connect(address)
    _users[address] += 1
    try:
        yield
    finally:
        _users[address] -= 1
        if not _users[address]:
            ray.shutdown()


def _connect(address: str) -> None:
    host, _, port = address.rpartition(":")
    try:  # Ray itself would go on trying for minutes
        socket.create_connection((host.strip("[]"), int(port)), GRACE).close()
    except OSError as error:
        raise BadInput(
            f"No Ray cluster answers at {address} ({error}). Start it, correct --ray-address, "
            "or use --executor local."
        ) from None
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except AuthenticationError:
        raise BadInput(
            f"Ray at {address} wants its token. Set RAY_AUTH_MODE=token and RAY_AUTH_TOKEN."
        ) from None
    except (ConnectionError, RuntimeError) as error:
        ray.shutdown()
        raise BadInput(
            f"Ray at {address} cannot be joined: {one_line(str(error.__cause__ or error), 300)} "
            "Run Burnish on one of its machines, with the cluster's versions of Ray and Python."
        ) from None


async def list_nodes() -> list[NodeInfo]:
    """One with no processors, as a head often is, gets no work."""
    return [
        NodeInfo(node["NodeID"], f"{node['NodeName']} ({node['NodeID'][:8]})", cpus)
        for node in await asyncio.to_thread(ray.nodes)
        if node["Alive"] and (cpus := node["Resources"].get("CPU"))
    ]


class ActorClient:
    """Messages go in batches, one batch at a time each way, which keeps them cheap and in order."""

    def __init__(self, machine: NodeInfo, on_loss: Callable[[], None], *offered: Handler) -> None:
        self.machine, self._on_loss = machine, on_loss
        self.refusal: str | None = None  # why Burnish cannot run there
        self._outbox = asyncio.Queue[bytes]()
        self.link = Link(asyncio.get_running_loop(), self._outbox.put_nowait, *offered)
        # Ray restarts and retries nothing: only the driver knows what has been paid for.
        remote: Any = ray.remote(NodeActor)
        self._handle = remote.options(
            num_cpus=0,
            max_concurrency=2,
            max_restarts=0,
            enable_task_events=False,
            scheduling_strategy=NodeAffinitySchedulingStrategy(machine.id, soft=False),
        ).remote(fingerprint())
        self._pumps = [asyncio.create_task(self._pump(step)) for step in (self._send, self._hear)]

    async def close(self) -> None:
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self.link.call("close"), 3 * GRACE)
        self._end("it was closed")

    async def _send(self) -> None:
        batch = [await self._outbox.get()]
        batch += [self._outbox.get_nowait() for _ in range(self._outbox.qsize())]
        await self._handle.deliver.remote(batch)

    async def _hear(self) -> None:
        self.link.receive(await self._handle.collect.remote())

    async def _pump(self, step: Callable[[], Any]) -> None:
        try:
            while True:
                await step()
        except Exception as error:  # whatever it is, no answer would ever come
            cause = one_line(str(error).strip().rpartition("\n")[2], 300)
            if getattr(error, "actor_init_failed", False):
                self.refusal = cause.split(": ", 1)[-1]
            self._end(cause)
            self._on_loss()

    def _end(self, cause: str) -> None:
        """Nothing more is heard from it, even if it was only cut off for a while."""
        self.link.lose(cause)
        for pump in self._pumps:
            pump.cancel()
        ray.kill(self._handle)
