"""`--executor ray`: a solver and a grader whose work is done on a cluster."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from burnish.adapters.formats import format_of
from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import AttemptState, Solver
from burnish.agents.solvers.chat import ChatSolver
from burnish.agents.solvers.sandboxed import passed_variables
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput
from burnish.core.observer import Observer
from burnish.core.records import Attempt, Grade, Task
from burnish.core.tree import Tree
from burnish.evolver.evaluate.executors.local import Executor, ExecutorSpec
from burnish.evolver.evaluate.executors.ray.actors import address_of, connected, list_nodes
from burnish.evolver.evaluate.executors.ray.bundle import ONLY_SOURCE, NodeBundle
from burnish.evolver.evaluate.executors.ray.cluster import Cluster
from burnish.evolver.evaluate.executors.ray.node import SolverInfo
from burnish.evolver.evaluate.executors.ray.relay import ModelRelay
from burnish.graders.base import Grader
from burnish.models.base import Request

SANDBOXES_PER_CPU = 2
CHAT_SEATS = 1024  # a chat attempt only waits, so the model sets its pace and not the nodes


@asynccontextmanager
async def ray_executor(order: ExecutorSpec, observer: Observer) -> AsyncIterator[Executor]:
    settings, runtime, relay = order.settings, order.runtime, ModelRelay(order.models)
    kit, variables = NodeBundle.of(order, relay.likenesses), passed_variables(settings)
    async with connected(address := address_of(settings)):
        if not (found := await list_nodes()):
            raise BadInput(f"The Ray cluster at {address} has no node with a processor. Add one.")
        cpus = sum(machine.cpus for machine in found)
        if settings.solver != "chat" and not settings.concurrency:
            most = math.ceil(SANDBOXES_PER_CPU * cpus)
            settings = settings.model_copy(update={"concurrency": most})
        owner, per_cpu = runtime.sandboxes.owner, (settings.concurrency or CHAT_SEATS) / cpus
        cluster = Cluster(kit, variables, relay, runtime.load, owner, observer, per_cpu)
        try:
            observer.begin(f"Starting on Ray (nodes: {len(found)}, processors: {cpus:g})")
            facts = await cluster.open(found)
            solver = RemoteSolver(order, cluster, facts, await _for_estimates(order))
            yield Executor(solver, RemoteGrader(order, cluster), settings)
        finally:
            await cluster.close()


async def _for_estimates(order: ExecutorSpec) -> Solver:
    """One that asks what the nodes' will, and needs no sandbox here."""
    settings, tasks, models, _, runtime = order
    if settings.solver != "chat":
        return ChatSolver(models, settings)
    return await format_of(settings).solver(models, settings, runtime, tasks)


class RemoteSolver(Solver):
    def __init__(
        self, order: ExecutorSpec, cluster: Cluster, facts: SolverInfo, alike: Solver
    ) -> None:
        super().__init__(order.models, order.settings)
        self.key, self.kind, self.unsealed, self._makes_one_call = facts
        self._cluster, self._repository = cluster, order.runtime.repository
        self._alike = alike
        self._kept: set[str] = set()

    async def attempt(self, candidate: Candidate, task: Task) -> Attempt:
        name = self._lend(candidate)
        async with self.models.solver.meter.attempt():
            made: tuple[Attempt, Tree] = await self._cluster.call("attempt", name, task)
        attempt, left = made
        if attempt.files:
            self._repository.keep(left)
        return attempt

    async def _solve(self, candidate: Candidate, task: Task, state: AttemptState) -> Attempt:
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
    def __init__(self, order: ExecutorSpec, cluster: Cluster) -> None:
        self._own = grader = order.grader
        if order.models.judge:
            grader.appoint(order.models.judge)
        self.key, self.files, self._cluster = grader.key, grader.files, cluster
        self.needs_sandbox, self.needs_judge = grader.needs_sandbox, grader.needs_judge

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        grade: Grade = await self._cluster.call("grade", task, attempt)
        if not (grade.error and self.files):
            return grade
        if self.needs_sandbox:
            return grade.model_copy(update={"error": f"{grade.error}. {ONLY_SOURCE}"})
        # The node may lack something that the user's code needs, which is no fault of the attempt.
        again = await self._own.grade(task, attempt, runtime)
        return again.model_copy(update={"usd": again.usd + grade.usd})
