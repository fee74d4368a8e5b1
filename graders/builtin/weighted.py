"""Several graders as one: the weighted mean of their scores."""

import math

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import clip, digest
from burnish.graders.base import LONGEST_FEEDBACK, Grader
from burnish.models.metered import MeteredModel


class Weighted(Grader):
    def __init__(self, parts: list[tuple[float, str, Grader]]) -> None:
        # A judge comes last, so that it is not paid again when another part must be retried.
        self._parts = sorted(parts, key=lambda part: part[2].needs_judge)
        self._graders = graders = [grader for *_, grader in self._parts]
        self.key = digest([(weight, grader.key) for weight, _, grader in parts])
        self.needs_expected = any(grader.needs_expected for grader in graders)
        self.needs_sandbox = any(grader.needs_sandbox for grader in graders)
        self.needs_judge = any(grader.needs_judge for grader in graders)
        self.opens_files = any(grader.opens_files for grader in graders)
        self.files = [file for grader in graders for file in grader.files]
        self.unsealed = next(filter(None, (grader.unsealed for grader in graders)), None)
        self.unmetered = next(filter(None, (grader.unmetered for grader in graders)), None)

    def appoint(self, judge: MeteredModel) -> None:
        for grader in self._graders:
            grader.appoint(judge)

    async def prepare(self, tasks: list[Task], runtime: TaskRuntime) -> None:
        for grader in self._graders:
            await grader.prepare(tasks, runtime)

    def lacks(self, task: Task) -> str | None:
        return next(filter(None, (grader.lacks(task) for grader in self._graders)), None)

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        graded = [(w, name, await g.grade(task, attempt, runtime)) for w, name, g in self._parts]
        errors = [f"{name}: {grade.error}" for _, name, grade in graded if grade.error]
        told = [f"{name} {g.score:.2g}: {g.feedback}" for _, name, g in graded if g.score < 1]
        total = math.fsum(weight for weight, *_ in graded)
        return Grade(
            score=0 if errors else math.fsum(w * grade.score for w, _, grade in graded) / total,
            feedback=clip("\n".join(told), LONGEST_FEEDBACK),
            error="; ".join(errors) or None,
            usd=sum(grade.usd for *_, grade in graded),
            agreement=graded[-1][2].agreement,
        )

    def close(self) -> None:
        for grader in self._graders:
            grader.close()
