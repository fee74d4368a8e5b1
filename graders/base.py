"""What a grader is, to the rest of Burnish."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from burnish.agents.runtime import TaskRuntime
from burnish.core.atif import as_atif
from burnish.core.records import Attempt, Grade, Task
from burnish.models.metered import MeteredModel

LONGEST_FEEDBACK = 4000


class Grader(ABC):
    key: str  # changes whenever its grades could
    # Stored data: the name that some graders hash into `key`. Each such class states its own, and
    # never changes it, or the runs that used it could not be resumed.
    stored_name: ClassVar[str]
    needs_expected = False
    needs_sandbox = False
    needs_judge = False
    opens_files = False  # so an answer may be a path, in place of what the file holds
    judge: MeteredModel  # appointed before any grading, if it needs one
    files: Sequence[str] = ()  # its source, which no model may read
    unsealed: str | None = None  # why the seal rests on good conduct
    unmetered: str | None = None  # spending that Burnish cannot see

    @abstractmethod
    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        """A grader's own failure is a zero with an `error`. An outage raises `Unavailable`."""

    def appoint(self, judge: MeteredModel) -> None:
        self.judge = judge

    async def prepare(self, tasks: list[Task], runtime: TaskRuntime) -> None:
        """Before anything is spent. It may refuse."""
        if self.needs_sandbox:
            await runtime.prepare(tasks)

    def lacks(self, task: Task) -> str | None:
        """What it needs of a task, if this one does not have it."""
        return None

    def close(self) -> None:  # noqa: B027  (most graders hold nothing)
        """End its processes."""


def grader_input(task: Task, attempt: Attempt, workspace: str | None) -> dict[str, Any]:
    return {
        "output": attempt.output,
        "expected": task.expected,
        "input": task.input,
        "task": task.content,
        "workspace": workspace,
        "trajectory": as_atif(task, attempt),
    }
