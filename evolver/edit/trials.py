"""The evolver's trials: its draft on a few training tasks, before it hands in.

It asks by leaving a file and ending its turn, which every kind of evolver can do.
"""

import contextlib
from dataclasses import dataclass
from functools import partial

from burnish.core.candidates import Candidate
from burnish.core.errors import some_of
from burnish.core.meter import DoesNotFit
from burnish.core.records import Record, Task
from burnish.core.tree import inside
from burnish.evolver.audit.audit import Audit
from burnish.evolver.context.context import Job
from burnish.evolver.context.journal import Exchange
from burnish.evolver.edit.validation import problems_with
from burnish.evolver.edit.workspace import Workspace
from burnish.evolver.evaluate.evaluator import Evaluator
from burnish.skills import prompt

REQUEST = "notes/try.txt"
MAX_TRIALS = 3  # in one edit; each is another turn of the evolver's


class TrialPlan(Record):
    tasks: list[str] = []
    problems: list[str] = []


class TrialResult(Record):
    graded: list[str]


@dataclass
class Trials:
    """One edit's."""

    job: Job
    evaluator: Evaluator
    audit: Audit
    workspace: Workspace
    exchange: Exchange
    parent: Candidate
    made: int = 0
    attempts: int = 0

    @property
    def attempts_left(self) -> int:
        left = self.job.settings.trial_attempts - self.attempts
        return max(left, 0) if self.made < MAX_TRIALS else 0

    async def run(self, request: bytes) -> str:
        """Returns the evolver's next brief."""
        job, journal = self.job, self.job.journal
        draft = job.folder.repository.save(inside("candidate", self.workspace.writable))
        key = f"round-{self.exchange.label}/trial-{self.made + 1}"
        plan = journal.get(key, TrialPlan) or journal.add(key, await self._plan(draft, request))
        self.made += 1
        self.attempts += len(plan.tasks)

        def among(ids: list[str]) -> list[Task]:
            return [task for task in job.inputs.split("train") if task.id in ids]

        # Repeats of its own, so that an attempt which the evolver liked is never a round's score.
        repeats = range(-self.made, 1 - self.made)
        done = journal.get(f"{key}/done", TrialResult) or journal.add(
            f"{key}/done", await self._attempt(draft, among(plan.tasks), repeats)
        )
        tell = partial(prompt, "after-trial", number=self.exchange.label, left=self.attempts_left)
        if not done.graded:
            return tell(problems=plan.problems or [prompt("trial-unaffordable")])
        graded = self.evaluator.recorded(draft, among(done.graded), repeats)
        scores = self.workspace.shown(await self.audit.training(draft, graded))
        folder = self.workspace.add_trial(self.exchange.label, self.made, scores, draft)
        return tell(problems=[], folder=folder, tasks=scores.tasks)

    async def _plan(self, draft: Candidate, request: bytes) -> TrialPlan:
        train = self.job.inputs.split("train")
        known = {task.id for task in train}
        lines = filter(None, map(str.strip, request.decode(errors="replace").splitlines()))
        ids = [name for line in lines for name in ([line] if line in known else line.split())]
        if not ids or not known.issuperset(ids):
            unknown = some_of(name[:40] for name in ids if name not in known)
            return TrialPlan(problems=[prompt("trial-unknown", unknown=unknown)])
        solver = self.evaluator.solver
        if draft != self.parent and (
            found := await problems_with(draft, self.parent, solver, train)
        ):
            return TrialPlan(problems=found)
        return TrialPlan(tasks=list(dict.fromkeys(ids))[: self.attempts_left])

    async def _attempt(self, draft: Candidate, tasks: list[Task], repeats: range) -> TrialResult:
        title = f"{self.job.title(self.exchange.round)}: the evolver's trial"
        with contextlib.suppress(DoesNotFit):  # the evolver can still hand in
            await self.evaluator.attempt(title, "training", [draft], tasks, repeats)
        trials = self.evaluator.recorded(draft, tasks, repeats).trials
        return TrialResult(graded=[trial.task.id for trial in trials if trial.grade])
