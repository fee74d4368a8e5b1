"""`--executor ray`: a solver and a grader whose work is done on a cluster."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from burnish.adapters.formats import format_of
from burnish.agents.models.base import Request
from burnish.agents.solvers.base import Sitting, Solver
from burnish.agents.solvers.chat import ChatSolver
from burnish.agents.solvers.sandboxed import passed_variables
from burnish.agents.workplace import Workplace
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput
from burnish.core.observer import Observer
from burnish.core.records import Attempt, Grade, Task
from burnish.core.tree import Tree
from burnish.evolver.executors.actors import address_of, connected, machines
from burnish.evolver.executors.cluster import Cluster
from burnish.evolver.executors.kit import ONLY_SOURCE, Kit
from burnish.evolver.executors.local import Crew, Order
from burnish.evolver.executors.node import Facts
from burnish.evolver.executors.relay import Relay
from burnish.graders.base import Grader

SANDBOXES_PER_CPU = 2
CHAT_SEATS = 1024  # a chat attempt only waits, so the model sets its pace and not the nodes


@asynccontextmanager
async def on_ray(order: Order, observer: Observer) -> AsyncIterator[Crew]:
    settings, workplace, relay = order.settings, order.workplace, Relay(order.cast)
    kit, variables = Kit.of(order, relay.likenesses), passed_variables(settings)
    async with connected(address := address_of(settings)):
        if not (found := await machines()):
            raise BadInput(f"The Ray cluster at {address} has no node with a processor. Add one.")
        cpus = sum(machine.cpus for machine in found)
        if settings.solver != "chat" and not settings.concurrency:
            most = math.ceil(SANDBOXES_PER_CPU * cpus)
            settings = settings.model_copy(update={"concurrency": most})
        owner, per_cpu = workplace.sandboxes.owner, (settings.concurrency or CHAT_SEATS) / cpus
        cluster = Cluster(kit, variables, relay, workplace.load, owner, observer, per_cpu)
        try:
            observer.begin(f"Starting on Ray (nodes: {len(found)}, processors: {cpus:g})")
            facts = await cluster.open(found)
            solver = RemoteSolver(order, cluster, facts, await _for_estimates(order))
            yield Crew(solver, RemoteGrader(order, cluster), settings)
        finally:
            await cluster.close()


async def _for_estimates(order: Order) -> Solver:
    """One that asks what the nodes' will, and needs no sandbox here."""
    settings, tasks, cast, _, workplace = order
    if settings.solver != "chat":
        return ChatSolver(cast, settings)
    return await format_of(settings).solver(cast, settings, workplace, tasks)


class RemoteSolver(Solver):
    def __init__(self, order: Order, cluster: Cluster, facts: Facts, alike: Solver) -> None:
        super().__init__(order.cast, order.settings)
        self.key, self.kind, self.unsealed, self._makes_one_call = facts
        self._cluster, self._repository = cluster, order.workplace.repository
        self._alike = alike
        self._kept: set[str] = set()

    async def attempt(self, candidate: Candidate, task: Task) -> Attempt:
        name = self._lend(candidate)
        async with self.cast.solver.meter.attempt():
            made: tuple[Attempt, Tree] = await self._cluster.call("attempt", name, task)
        attempt, left = made
        if attempt.files:
            self._repository.keep(left)
        return attempt

    async def _solve(self, candidate: Candidate, task: Task, sitting: Sitting) -> Attempt:
        raise NotImplementedError("the sitting is on the node")

    @property
    def makes_one_call(self) -> bool:
        return self._makes_one_call

    async def why_it_cannot_start(
        self, candidate: Candidate, tasks: list[Task], must_run: bool
    ) -> str | None:
        why: str | None = await self._cluster.call("check", self._lend(candidate), tasks, must_run)
        return why

    def _first_request(self, candidate: Candidate, task: Task) -> Request:
        return self._alike._first_request(candidate, task)

    def _lend(self, candidate: Candidate) -> str:
        """A node asks for it by this name."""
        if candidate.id not in self._kept:
            self._kept.add(self._repository.keep(candidate.files))
        return candidate.id


class RemoteGrader(Grader):
    def __init__(self, order: Order, cluster: Cluster) -> None:
        self._own = grader = order.grader
        if order.cast.judge:
            grader.appoint(order.cast.judge)
        self.key, self.files, self._cluster = grader.key, grader.files, cluster
        self.needs_sandbox, self.needs_judge = grader.needs_sandbox, grader.needs_judge

    async def grade(self, task: Task, attempt: Attempt, workplace: Workplace) -> Grade:
        grade: Grade = await self._cluster.call("grade", task, attempt)
        if not (grade.error and self.files):
            return grade
        if self.needs_sandbox:
            return grade.model_copy(update={"error": f"{grade.error}. {ONLY_SOURCE}"})
        # The node may lack something that the user's code needs, which is no fault of the attempt.
        again = await self._own.grade(task, attempt, workplace)
        return again.model_copy(update={"usd": again.usd + grade.usd})
