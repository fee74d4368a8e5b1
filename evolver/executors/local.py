"""The seam, and the executor that makes attempts in this process. A cluster's nodes use it too."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from typing import NamedTuple

from burnish.adapters.formats import format_of
from burnish.adapters.harness_source import read_requirements
from burnish.agents.solvers.base import Cast, Solver
from burnish.agents.workplace import Workplace
from burnish.core.candidates import Repository
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.graders.base import Grader
from burnish.sandbox.choose import Say
from burnish.sandbox.environment import Environment
from burnish.sandbox.pool import Sandboxes


class Order(NamedTuple):
    """What an executor is given."""

    settings: Settings
    tasks: list[Task]
    cast: Cast
    grader: Grader
    workplace: Workplace


class Crew(NamedTuple):
    """What it gives back. Whoever uses these cannot tell where they work."""

    solver: Solver
    grader: Grader
    settings: Settings  # with the concurrency that suits it


@asynccontextmanager
async def here(order: Order) -> AsyncIterator[Crew]:
    settings, tasks, cast, grader, workplace = order
    solver = await format_of(settings).solver(cast, settings, workplace, tasks)
    try:
        if cast.judge:
            grader.appoint(cast.judge)
        await grader.prepare(tasks, workplace)
        yield Crew(solver, grader, settings)
    finally:
        await solver.close()


@contextmanager
def open_workplace(
    repository: Repository, owner: str, settings: Settings, say: Say
) -> Iterator[Workplace]:
    packages = (read_requirements(settings.requirements),) if settings.requirements else ()
    environment = Environment(settings.image, packages=packages)
    sandboxes = Sandboxes(
        settings.sandbox, owner, say, settings.patience, most_idle=2 * settings.in_flight
    )
    with closing(sandboxes):
        yield Workplace(sandboxes, repository, environment)
