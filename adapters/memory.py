"""Long histories that questions are asked about. Each session is stored once, as a task's file."""

from collections.abc import Iterable
from dataclasses import replace

from burnish.adapters.format import Format
from burnish.agents.models.base import Request
from burnish.agents.solvers.base import Cast, Solver
from burnish.agents.solvers.chat import ChatSolver
from burnish.agents.workplace import Workplace
from burnish.core.candidates import Candidate
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import well_formed
from burnish.core.tree import Tree, text_file
from burnish.skills import prompt


def as_files(sessions: Iterable[tuple[str, list[str]]]) -> Tree:
    """From each session's date and turns. Only its place names it, since an id may give a hint."""
    return {
        f"memory/{number:04}.txt": text_file(well_formed("\n".join([f"Date: {date}", *turns, ""])))
        for number, (date, turns) in enumerate(sessions, 1)
    }


class Remembering(ChatSolver):
    """With no workspace to search, the model is shown every session."""

    def __init__(self, cast: Cast, settings: Settings, workplace: Workplace) -> None:
        super().__init__(cast, settings, prompt("benchmarks/memory", sessions=[""]))
        self._workplace = workplace

    def _first_request(self, candidate: Candidate, task: Task) -> Request:
        request = super()._first_request(candidate, task)
        files = sorted(self._workplace.load(task.files).items())
        memory = prompt("benchmarks/memory", sessions=[f.data.decode().strip() for _, f in files])
        # First, so that a provider's cache can serve it to every question and every candidate.
        return replace(request, system=f"{memory}\n\n{request.system}".strip())


class WithMemory(Format):
    async def solver(
        self, cast: Cast, settings: Settings, workplace: Workplace, tasks: list[Task]
    ) -> Solver:
        if settings.solver == "chat" and not settings.trigger:
            return Remembering(cast, settings, workplace)
        return await super().solver(cast, settings, workplace, tasks)
