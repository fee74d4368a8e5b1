"""What a source of tasks offers."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from burnish.adapters.tables.attachments import Keep
from burnish.adapters.tables.tasks import TaskSet
from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import RoleModels, Solver
from burnish.agents.solvers.choose import choose_solver
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.graders.base import Grader


class Format(ABC):
    name: str
    takes_columns = False  # whether --input-column and --expected-column mean anything to it

    def recognises(self, path: Path) -> bool:
        """A quick look that runs nothing and never raises. Otherwise --format must name it."""
        return False

    def implies(self, settings: Settings) -> dict[str, Any]:
        """Defaults for other settings. That of `grader` is `OWN`, unless this gives another."""
        return {}

    @abstractmethod
    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        """Tasks with their files kept. A feature that is not supported is named, never skipped."""

    def grader(self, settings: Settings) -> Grader | None:
        return None

    async def solver(
        self, models: RoleModels, settings: Settings, runtime: TaskRuntime, tasks: list[Task]
    ) -> Solver:
        """A framework that makes its own attempts has its own solver."""
        return await choose_solver(models, settings, runtime, tasks)
