"""Everything that touches Ray: the connection, the list of nodes, and the actor on each."""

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
from burnish.core.setting_types import check_ray_address
from burnish.core.settings import Settings
from burnish.core.text import one_line
from burnish.evolver.evaluate.executors.ray.bundle import fingerprint
from burnish.evolver.evaluate.executors.ray.link import GRACE, Handlers, Link
from burnish.evolver.evaluate.executors.ray.node import NodeActor

# A process can have only one connection. If Burnish made it, this counts its users, by address.
_connection_users = Counter[str]()


class NodeInfo(NamedTuple):
    """A live node of the cluster."""

    id: str
    name: str
    cpus: float


def ray_address(settings: Settings) -> str:
    """Return the address that the user named. Left to itself, Ray would guess or start one."""
    if not (address := settings.ray_address or os.environ.get("RAY_ADDRESS")):
        raise BadInput("--executor ray needs the cluster's head: pass --ray-address HOST:PORT.")
    try:
        return check_ray_address(address)
    except ValueError as error:
        raise BadInput(f"RAY_ADDRESS: {error}, or pass --ray-address.") from None


@contextlib.asynccontextmanager
async def connect_to_ray(address: str) -> AsyncIterator[None]:
    """Stay connected for the block. A connection that the user's own program made is left open."""
    if ray.is_initialized() and not _connection_users[address]:
        if (current := ray.get_runtime_context().gcs_address) != address:
            raise BadInput(
                f"This process is already connected to Ray at {current}. Pass that as "
                "--ray-address, or call ray.shutdown()."
            )
        yield
        return
    if not _connection_users[address]:
        _init_ray(address)
    _connection_users[address] += 1
    try:
        yield
    finally:
        _connection_users[address] -= 1
        if not _connection_users[address]:
            ray.shutdown()


def _init_ray(address: str) -> None:
    """Connect to the cluster, or say why that cannot be done."""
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
    """List the live nodes that have processors. A head often has none, and then gets no work."""
    return [
        NodeInfo(node["NodeID"], f"{node['NodeName']} ({node['NodeID'][:8]})", cpus)
        for node in await asyncio.to_thread(ray.nodes)
        if node["Alive"] and (cpus := node["Resources"].get("CPU"))
    ]


class ActorClient:
    """The driver's end of one node's actor: it starts the actor and carries the link's messages.

    Messages go in batches, one batch at a time each way, which keeps them cheap and in order.
    """

    def __init__(self, node: NodeInfo, on_loss: Callable[[], None], handlers: Handlers) -> None:
        self.node = node
        self._on_loss = on_loss
        self.refusal: str | None = None  # why Burnish cannot run there
        self._outbox = asyncio.Queue[bytes]()
        self.link = Link(asyncio.get_running_loop(), self._outbox.put_nowait, handlers)
        # Ray restarts and retries nothing: only the driver knows what has been paid for.
        remote: Any = ray.remote(NodeActor)
        self._handle = remote.options(
            num_cpus=0,
            max_concurrency=2,
            max_restarts=0,
            enable_task_events=False,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node.id, soft=False),
        ).remote(fingerprint())
        self._pumps = [
            asyncio.create_task(self._pump(step)) for step in (self._send, self._receive)
        ]

    async def close(self) -> None:
        """Ask the node to clean up, and then kill its actor."""
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self.link.call("close"), 3 * GRACE)
        self._end("it was closed")

    async def _send(self) -> None:
        batch = [await self._outbox.get()]
        batch += [self._outbox.get_nowait() for _ in range(self._outbox.qsize())]
        await self._handle.deliver.remote(batch)

    async def _receive(self) -> None:
        self.link.receive(await self._handle.collect.remote())

    async def _pump(self, step: Callable[[], Any]) -> None:
        """Repeat `step` until it fails, which means that the node is lost."""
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
        """Drop the link and kill the actor, even if the node was only cut off for a while."""
        self.link.lose(cause)
        for pump in self._pumps:
            pump.cancel()
        ray.kill(self._handle)
