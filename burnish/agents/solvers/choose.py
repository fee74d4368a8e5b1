"""From the `--solver` value to a solver that is ready to attempt these tasks."""

from contextlib import closing

from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.agent import AgentSolver
from burnish.agents.solvers.base import RoleModels, Solver
from burnish.agents.solvers.chat import ChatSolver
from burnish.agents.solvers.coding_agent import CodingAgentSolver
from burnish.agents.solvers.harness import HarnessSolver
from burnish.agents.solvers.sandboxed import SandboxedSolver
from burnish.agents.solvers.trigger import TriggerSolver
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.sandbox.choose import PROBE, Backend
from burnish.sandbox.packages import Target
from burnish.sandbox.threads import blocking

SANDBOXED: dict[str, type[SandboxedSolver]] = {"agent": AgentSolver, "harness": HarnessSolver}


async def choose_solver(
    models: RoleModels, settings: Settings, runtime: TaskRuntime, tasks: list[Task]
) -> Solver:
    if settings.solver == "chat":
        return TriggerSolver(models, settings) if settings.trigger else ChatSolver(models, settings)
    solver = SANDBOXED.get(settings.solver, CodingAgentSolver)(models, settings, runtime)
    for backend in await solver.runtime.prepare(tasks):
        if settings.solver != "agent" or settings.allow_host or settings.pass_env:
            await blocking(_require_python, backend)
    return solver


def _require_python(backend: Backend) -> None:
    with closing(backend.start(PROBE)) as sandbox:
        Target.of(sandbox, "the gateway's relay")
