"""From the `--solver` value to a solver that is ready to attempt these tasks."""

from contextlib import closing

from burnish.agents.solvers.agent import AgentSolver
from burnish.agents.solvers.base import Cast, Solver
from burnish.agents.solvers.chat import ChatSolver
from burnish.agents.solvers.harness import HarnessSolver
from burnish.agents.workplace import Workplace
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.sandbox.choose import PROBE, Backend
from burnish.sandbox.environment import python_target
from burnish.sandbox.threads import blocking


async def choose_solver(
    cast: Cast, settings: Settings, workplace: Workplace, tasks: list[Task]
) -> Solver:
    if settings.solver == "chat":
        return ChatSolver(cast, settings)
    kind = AgentSolver if settings.solver == "agent" else HarnessSolver
    solver = kind(cast, settings, workplace)
    for backend in await workplace.prepare(tasks):
        if kind is HarnessSolver or settings.allow_host or settings.pass_env:
            await blocking(_require_python, backend)
    return solver


def _require_python(backend: Backend) -> None:
    with closing(backend.start(PROBE)) as sandbox:
        python_target(sandbox, "the gateway's relay")
