"""Long histories that questions are asked about. Each session is stored once, as a task's file."""

from collections.abc import Iterable
from dataclasses import replace

from burnish.adapters.base import Format
from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import RoleModels, Solver
from burnish.agents.solvers.chat import ChatSolver
from burnish.core.candidates import Candidate
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import well_formed
from burnish.core.tree import Tree, text_file
from burnish.models.base import Request
from burnish.skills import prompt


def as_files(sessions: Iterable[tuple[str, list[str]]]) -> Tree:
    """From each session's date and turns. Only its place names it, since an id may give a hint."""
    return {
        f"memory/{number:04}.txt": text_file(well_formed("\n".join([f"Date: {date}", *turns, ""])))
        for number, (date, turns) in enumerate(sessions, 1)
    }


class Remembering(ChatSolver):
    """With no workspace to search, the model is shown every session."""

    def __init__(self, models: RoleModels, settings: Settings, runtime: TaskRuntime) -> None:
        super().__init__(models, settings, prompt("benchmarks/memory", sessions=[""]))
        self._runtime = runtime

    def _first_request(self, candidate: Candidate, task: Task) -> Request:
        request = super()._first_request(candidate, task)
        files = sorted(self._runtime.load(task.files).items())
        memory = prompt("benchmarks/memory", sessions=[f.data.decode().strip() for _, f in files])
        # First, so that a provider's cache can serve it to every question and every candidate.
        return replace(request, system=f"{memory}\n\n{request.system}".strip())


class WithMemory(Format):
    async def solver(
        self, models: RoleModels, settings: Settings, runtime: TaskRuntime, tasks: list[Task]
    ) -> Solver:
        if settings.solver == "chat" and not settings.trigger:
            return Remembering(models, settings, runtime)
        return await super().solver(models, settings, runtime, tasks)
