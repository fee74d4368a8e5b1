"""The grader for attempts that a framework, or their own container, has already graded."""

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import digest
from burnish.graders.base import Grader


class PassThroughGrader(Grader):
    """Rescales the grade that came with the attempt from `score_range` to between 0 and 1.

    `source` is whatever identifies the code that gave the grade, for the key.
    """

    def __init__(
        self, score_range: tuple[float, float], *source: object, needs_judge: bool
    ) -> None:
        self._range = score_range
        self.needs_judge = needs_judge
        self.key = digest(score_range, source)

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        grade = attempt.grade
        worst, best = self._range
        if grade is None or grade.error:
            return grade or Grade(score=0)
        score = (grade.score - worst) / (best - worst)
        if not 0 <= score <= 1:
            error = f"it gave {grade.score:g}, outside --score-range {worst:g},{best:g}"
            return Grade(score=0, error=error, usd=grade.usd)
        return grade.model_copy(update={"score": abs(score)})  # never -0.0
