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
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.graders.base import Grader
from burnish.graders.stored import StoredGrade

MOST_WORKERS = 8  # unless the user says otherwise; each takes some hundreds of megabytes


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
        judge = settings.judge_role.model_dump(include=BEHAVIOUR)
        return StoredGrade(settings.score_range, self.source(settings), judge, needs_judge=True)

    async def solver(
        self, cast: Cast, settings: Settings, workplace: Workplace, tasks: list[Task]
    ) -> Solver:
        source, owner = partial(self.source, settings), workplace.sandboxes.owner
        solver = FrameworkSolver(cast, settings, self.launch(settings), source, owner)
        await solver.warm_up(self.remedy)
        return solver
