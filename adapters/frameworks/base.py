"""What the formats of such frameworks share."""

import os
from abc import abstractmethod
from functools import partial
from typing import Any

from burnish.adapters.format import Format
from burnish.adapters.frameworks.solver import FrameworkSolver
from burnish.adapters.frameworks.worker import Launch
from burnish.agents.solvers.base import BEHAVIOUR, Cast, Solver
from burnish.agents.workplace import Workplace
from burnish.core.errors import BadInput
from burnish.core.records import Attempt, Grade, Task
from burnish.core.settings import Settings
from burnish.core.text import digest
from burnish.graders.base import Grader

MOST_WORKERS = 8  # unless the user says otherwise; each takes some hundreds of megabytes


class StoredGrade(Grader):
    """The framework has graded the attempt already."""

    needs_judge = True

    def __init__(self, source: str, settings: Settings) -> None:
        self._range = settings.score_range
        self.key = digest(source, self._range, settings.judge_role.model_dump(include=BEHAVIOUR))

    async def grade(self, task: Task, attempt: Attempt, workplace: Workplace) -> Grade:
        grade, (worst, best) = attempt.grade, self._range
        if grade is None or grade.error:
            return grade or Grade(score=0)
        score = (grade.score - worst) / (best - worst)
        if not 0 <= score <= 1:
            error = f"it gave {grade.score:g}, outside {worst:g} to {best:g}; see --score-range"
            return Grade(score=0, error=error, usd=grade.usd)
        return grade.model_copy(update={"score": abs(score)})


class Framework(Format):
    """Each task has a column `content`, by which the driver knows that it has the same one."""

    remedy: str  # for when it cannot be loaded

    @abstractmethod
    def launch(self, settings: Settings) -> Launch: ...

    @abstractmethod
    def source(self, settings: Settings) -> str:
        """Changes whenever the code that attempts and grades does."""

    def implies(self, settings: Settings) -> dict[str, Any]:
        if settings.solver != "chat" or settings.trigger:
            raise BadInput(
                f"{settings.tasks} brings its own solver. Drop --solver, --harness and --trigger."
            )
        return {"concurrency": min(2 * (os.cpu_count() or 1), MOST_WORKERS)}

    def grader(self, settings: Settings) -> Grader:
        return StoredGrade(self.source(settings), settings)

    async def solver(
        self, cast: Cast, settings: Settings, workplace: Workplace, tasks: list[Task]
    ) -> Solver:
        source, owner = partial(self.source, settings), workplace.sandboxes.owner
        solver = FrameworkSolver(cast, settings, self.launch(settings), source, owner)
        await solver.warm_up(self.remedy)
        return solver
