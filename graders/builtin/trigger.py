"""The grader of `--trigger`: the skill was activated if, and only if, it should have been."""

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import as_text, normalize
from burnish.graders.base import Grader

WANTED = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Trigger(Grader):
    def __init__(self, skill: str) -> None:
        self._skill = skill
        self.key = f"trigger/1/{skill}"

    def lacks(self, task: Task) -> str | None:
        return None if _wanted(task) is not None else "a `should_trigger` of true or false"

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        wanted = _wanted(task)
        if (f"skills/{self._skill}/SKILL.md" in (attempt.used or ())) == wanted:
            return Grade(score=1)
        should = "should" if wanted else "should not"
        return Grade(score=0, feedback=f"{self._skill} {should} have been activated.")


def _wanted(task: Task) -> bool | None:
    return WANTED.get(normalize(as_text(task.expected)))
