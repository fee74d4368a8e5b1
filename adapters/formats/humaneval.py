"""HumanEval: Python functions to complete, each with a hidden `check`."""

from pathlib import Path

from burnish.adapters.base import Format
from burnish.adapters.benchmarks.published import Markable, entries, has_fields, reading_of
from burnish.adapters.tables.attachments import Keep
from burnish.adapters.tables.tasks import TaskSet
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.graders.base import Grader
from burnish.graders.sandboxed.humaneval import FunctionTests
from burnish.skills import prompt


class Problem(Markable):
    task_id: str
    prompt: str
    entry_point: str
    canonical_solution: str
    test: str

    @property
    def solution(self) -> str:
        return (self.prompt + self.canonical_solution).strip()


class HumanEval(Format):
    name = "humaneval"

    def recognises(self, path: Path) -> bool:
        # Its translations into other languages have the same fields, and a `declaration`.
        return has_fields(path, *Problem.model_fields) and not has_fields(path, "declaration")

    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        tasks = [
            problem.mark(
                Task(
                    id=problem.task_id,
                    input=prompt("benchmarks/humaneval", stub=problem.prompt.strip()),
                    expected=f"```python\n{problem.solution}\n```",
                    columns=problem.model_dump(),
                    origin=origin,
                )
            )
            for origin, problem in entries(settings.tasks, Problem)
        ]
        return reading_of(tasks, settings)

    def grader(self, settings: Settings) -> Grader:
        return FunctionTests(settings)


FORMAT = HumanEval()
