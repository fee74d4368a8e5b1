"""Burnish on one node of a cluster: the local executor, with its models and files at the driver."""

import asyncio
import os
import queue
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack, closing
from pathlib import Path
from typing import NamedTuple

from burnish.core.candidates import Candidate, Repository
from burnish.core.errors import BadInput
from burnish.core.records import Attempt, Grade, Task
from burnish.core.scratch import remove_scratch, scratch_folder
from burnish.core.tree import Tree
from burnish.evolver.evaluate.executors.local import ExecutorSpec, local_executor, open_runtime
from burnish.evolver.evaluate.executors.ray.bundle import NodeBundle, fingerprint
from burnish.evolver.evaluate.executors.ray.link import Link, value_of
from burnish.evolver.evaluate.executors.ray.relay import TICKET, relayed_models
from burnish.sandbox.threads import blocking


class SolverInfo(NamedTuple):
    """Of the solver, which only a node can make."""

    key: str
    kind: str | None
    unsealed: str | None
    makes_one_call: bool


class FetchingRepository(Repository):
    """It asks the driver for each tree that it lacks, once."""

    def __init__(self, path: Path, link: Link) -> None:
        super().__init__(path)
        self._link = link
        self._held: set[str] = set()

    def keep(self, files: Tree) -> str:
        self._held.add(name := super().keep(files))
        return name

    def load(self, name: str) -> Candidate:
        if name in self._held:
            return super().load(name)
        return self.save(value_of(self._link.ask("tree", name).result()))


class NodeActor:
    """The Ray actor. Ray's threads only carry messages; the work has a loop of its own."""

    def __init__(self, drivers_code: str) -> None:
        if fingerprint() != drivers_code:
            raise BadInput("its Burnish differs from the driver's")
        loop = asyncio.new_event_loop()
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._link = NodeWorker(loop, self._outbox.put).link
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def deliver(self, messages: list[bytes]) -> None:
        self._link.receive(messages)

    def collect(self) -> list[bytes]:
        first = self._outbox.get()
        return [first, *(self._outbox.get() for _ in range(self._outbox.qsize()))]


class NodeWorker:
    """What the driver may ask of a node."""

    def __init__(self, loop: asyncio.AbstractEventLoop, post: Callable[[bytes], None]) -> None:
        offered = (self.export, self.open, self.attempt, self.grade, self.check, self.close)
        self.link = Link(loop, post, *offered)
        self._resources = AsyncExitStack()

    async def export(self, variables: dict[str, str]) -> None:
        os.environ.update(variables)

    async def open(self, kit: NodeBundle, owner: str, in_flight: int) -> SolverInfo:
        enter = self._resources.enter_context
        remove_scratch(owner)
        root = Path(enter(scratch_folder(owner)))
        settings, grader = await blocking(kit.unpack, root / "files", self._resources)
        settings = settings.model_copy(update={"concurrency": in_flight})
        self._repository = enter(closing(FetchingRepository(root / "trees", self.link)))
        self._runtime = enter(open_runtime(self._repository, owner, settings, self._say))
        models = relayed_models(kit.models, self.link)
        crew = local_executor(ExecutorSpec(settings, kit.tasks, models, grader, self._runtime))
        solver, self._grader, _ = await self._resources.enter_async_context(crew)
        self._solver = solver
        return SolverInfo(solver.key, solver.kind, solver.unsealed, solver.makes_one_call)

    async def attempt(self, ticket: int, candidate: str, task: Task) -> tuple[Attempt, Tree]:
        """The files that it left come along, so that they do not depend on this node's life."""
        TICKET.set(ticket)
        attempt = await self._solver.attempt(self._repository.load(candidate), task)
        return attempt, self._runtime.load(attempt.files)

    async def grade(self, ticket: int, task: Task, attempt: Attempt) -> Grade:
        TICKET.set(ticket)
        return await self._grader.grade(task, attempt, self._runtime)

    async def check(self, _: int, candidate: str, tasks: list[Task], must_run: bool) -> str | None:
        loaded = self._repository.load(candidate)
        return await self._solver.why_it_cannot_start(loaded, tasks, must_run)

    async def close(self) -> None:
        await self._resources.aclose()

    def _say(self, text: str) -> None:
        self.link.ask("say", text)
