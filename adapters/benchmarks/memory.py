"""What memory benchmarks share: questions about a long history of chat sessions.

Each session is stored once, as one of a task's files.
"""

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


def session_files(sessions: Iterable[tuple[str, list[str]]]) -> Tree:
    """Return a file for each session, given its date and turns.

    Files are named by position alone, since a session's id may hint at the answer.
    """
    return {
        f"memory/{number:04}.txt": text_file(well_formed("\n".join([f"Date: {date}", *turns, ""])))
        for number, (date, turns) in enumerate(sessions, 1)
    }


class MemoryChatSolver(ChatSolver):
    """A chat solver whose system prompt holds every session, as it has no workspace to search."""

    def __init__(self, models: RoleModels, settings: Settings, runtime: TaskRuntime) -> None:
        super().__init__(models, settings, prompt("benchmarks/memory", sessions=[""]))
        self._runtime = runtime

    def _first_request(self, candidate: Candidate, task: Task) -> Request:
        request = super()._first_request(candidate, task)
        files = sorted(self._runtime.load(task.files).items())
        memory = prompt("benchmarks/memory", sessions=[f.data.decode().strip() for _, f in files])
        # The memory goes first, so that a provider can cache it across questions and candidates.
        return replace(request, system=f"{memory}\n\n{request.system}".strip())


class MemoryFormat(Format):
    """A format whose tasks' files are the sessions to be remembered."""

    async def solver(
        self, models: RoleModels, settings: Settings, runtime: TaskRuntime, tasks: list[Task]
    ) -> Solver:
        if not settings.solver_kind.runs_code and not settings.trigger:
            return MemoryChatSolver(models, settings, runtime)
        return await super().solver(models, settings, runtime, tasks)
