"""What a grader is, to the rest of Burnish."""

from typing import Any, Protocol

from burnish.agents.workplace import Workplace
from burnish.core.records import Attempt, Grade, Task
from burnish.core.trajectory import as_atif

LONGEST_FEEDBACK = 4000


class Grader(Protocol):
    key: str  # changes whenever its grades could
    needs_expected: bool
    needs_sandbox: bool
    files: list[str]  # its source, which no model may read

    async def grade(self, task: Task, attempt: Attempt, workplace: Workplace) -> Grade:
        """A grader's own failure is a zero with an `error`. An outage raises `Unavailable`."""

    def close(self) -> None: ...


def grader_input(task: Task, attempt: Attempt, workspace: str | None) -> dict[str, Any]:
    return {
        "output": attempt.output,
        "expected": task.expected,
        "input": task.input,
        "task": task.content,
        "workspace": workspace,
        "trajectory": as_atif(task, attempt),
    }
