"""What an executor takes and gives, and the executor that makes attempts in this process.

Each node of a Ray cluster runs the local executor too.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from typing import NamedTuple

from burnish.adapters.formats import format_of
from burnish.adapters.start.harness import read_requirements
from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import RoleModels, Solver
from burnish.core.candidates import Repository
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.graders.base import Grader
from burnish.sandbox.choose import Say
from burnish.sandbox.pool import SandboxPool
from burnish.sandbox.software import Software


class ExecutorSpec(NamedTuple):
    """Everything that an executor needs in order to start."""

    settings: Settings
    tasks: list[Task]
    models: RoleModels
    grader: Grader
    runtime: TaskRuntime


class Executor(NamedTuple):
    """A solver and a grader that are ready for use. Their callers cannot tell where they run."""

    solver: Solver
    grader: Grader
    settings: Settings  # with the concurrency that suits it


@asynccontextmanager
async def local_executor(spec: ExecutorSpec) -> AsyncIterator[Executor]:
    """Build the solver and prepare the grader, and close the solver afterwards."""
    settings, tasks, models, grader, runtime = spec
    solver = await format_of(settings).solver(models, settings, runtime, tasks)
    try:
        if models.judge:
            grader.appoint(models.judge)
        await grader.prepare(tasks, runtime)
        yield Executor(solver, grader, settings)
    finally:
        await solver.close()


@contextmanager
def open_runtime(
    repository: Repository, owner: str, settings: Settings, say: Say
) -> Iterator[TaskRuntime]:
    """Open this machine's sandbox pool, and yield the runtime that tasks use it through."""
    packages = (read_requirements(settings.requirements),) if settings.requirements else ()
    software = Software(settings.image, packages=packages)
    sandboxes = SandboxPool(
        settings.sandbox, owner, say, settings.patience, max_idle=2 * settings.in_flight
    )
    with closing(sandboxes):
        yield TaskRuntime(sandboxes, repository, software)
