"""What a grader is, to the rest of Burnish."""

from typing import Any, Protocol

from burnish.core.records import Attempt, Grade, Task


class Grader(Protocol):
    key: str  # changes whenever its grades could
    needs_expected: bool
    files: list[str]  # its source, which no model may read

    async def grade(self, task: Task, attempt: Attempt) -> Grade:
        """A grader's own failure is a zero with an `error`. An outage raises `Unavailable`."""

    def close(self) -> None: ...


def trajectory(task: Task, attempt: Attempt) -> dict[str, Any]:
    """An attempt in ATIF, the Agent Trajectory Interchange Format."""
    reply: dict[str, Any] = {"step_id": 2, "source": "agent", "message": attempt.output}
    if attempt.reasoning:
        reply["reasoning_content"] = attempt.reasoning
    if attempt.usage:
        reply["metrics"] = {
            "prompt_tokens": attempt.usage.input,
            "completion_tokens": attempt.usage.output,
            "cached_tokens": attempt.usage.cache_read,
            "cost_usd": attempt.usd,
        }
    return {
        "schema_version": "ATIF-v1.8",
        "agent": {"name": "burnish-chat", "version": "1"},
        "steps": [{"step_id": 1, "source": "user", "message": task.input}, reply],
    }
