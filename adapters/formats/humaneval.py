"""HumanEval: Python functions to complete, each with a hidden `check`."""

from pathlib import Path

from burnish.adapters.base import Format, StoreFiles, TaskSet
from burnish.adapters.benchmarks.published import (
    MarkableRow,
    has_fields,
    read_validated,
    task_set_of,
)
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.graders.base import Grader
from burnish.graders.sandboxed.humaneval import HumanEvalGrader
from burnish.skills import prompt


class HumanEvalProblem(MarkableRow):
    """A row of HumanEval."""

    task_id: str
    prompt: str
    entry_point: str
    canonical_solution: str
    test: str

    @property
    def solution(self) -> str:
        return (self.prompt + self.canonical_solution).strip()


class HumanEval(Format):
    """HumanEval's JSONL file, graded by running each problem's tests."""

    name = "humaneval"

    def recognises(self, path: Path) -> bool:
        # Its translations into other languages have the same fields, and a `declaration`.
        return has_fields(path, *HumanEvalProblem.model_fields) and not has_fields(
            path, "declaration"
        )

    def read(self, settings: Settings, grader: Grader, store_files: StoreFiles) -> TaskSet:
        tasks = [
            problem.with_marks(
                Task(
                    id=problem.task_id,
                    input=prompt("benchmarks/humaneval", stub=problem.prompt.strip()),
                    expected=f"```python\n{problem.solution}\n```",
                    columns=problem.model_dump(),
                    origin=origin,
                )
            )
            for origin, problem in read_validated(settings.tasks, HumanEvalProblem)
        ]
        return task_set_of(tasks, settings)

    def grader(self, settings: Settings) -> Grader:
        return HumanEvalGrader(settings)


FORMAT = HumanEval()
