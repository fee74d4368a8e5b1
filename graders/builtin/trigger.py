"""The grader of `--trigger`."""

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import as_text, normalize
from burnish.graders.base import Grader

BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class TriggerGrader(Grader):
    """Scores 1 if the skill was activated when it should have been, and only then."""

    def __init__(self, skill: str) -> None:
        self._skill = skill
        self.key = f"trigger/1/{skill}"

    def unmet_requirement(self, task: Task) -> str | None:
        return None if _should_trigger(task) is not None else "a `should_trigger` of true or false"

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        should_trigger = _should_trigger(task)
        was_activated = f"skills/{self._skill}/SKILL.md" in (attempt.used or ())
        if was_activated == should_trigger:
            return Grade(score=1)
        should = "should" if should_trigger else "should not"
        return Grade(score=0, feedback=f"{self._skill} {should} have been activated.")


def _should_trigger(task: Task) -> bool | None:
    return BOOLEANS.get(normalize(as_text(task.expected)))
