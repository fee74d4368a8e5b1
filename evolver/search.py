"""What a strategy may do. It is never handed the test split.

Every call is recorded under its round, so a strategy holds no checkpoint code: resuming is
running it again.
"""

import contextlib
from collections.abc import Iterator

from burnish.core.candidates import Candidate
from burnish.core.meter import Cost, DoesNotFit
from burnish.core.results import SearchScore
from burnish.core.scores import Scores
from burnish.core.text import percent
from burnish.evolver.allowance import Allowance
from burnish.evolver.audit.audit import Audit
from burnish.evolver.editing import Editing
from burnish.evolver.editors.base import Editor
from burnish.evolver.evaluation import Evaluator
from burnish.evolver.job import Job
from burnish.evolver.journal import Batch, scores_key


class Search:
    def __init__(
        self, job: Job, evaluator: Evaluator, editor: Editor, allowance: Allowance
    ) -> None:
        self.start = job.start
        self.kept = job.start  # what goes to the test if the search ends now
        self.rounds_done = 0
        self._job = job
        self._evaluator = evaluator
        self._editor = editor
        self._allowance = allowance
        self._audit = Audit(job)
        self._editing = Editing(job, evaluator, editor)
        self._means: dict[Candidate, float] = {}

    def rounds(self) -> Iterator[int]:
        """The round numbers. Raises `DoesNotFit` rather than begin one that cannot be finished."""
        for number in range(1, self._job.settings.rounds + 1):
            self._allowance.owe_later_searches(number, Cost(self._editor.expected_cost()))
            if not self._job.journal.has(f"round-{number}"):
                if cap := self._job.meter.exceeded_by(self.cost_to_go_on()):
                    raise DoesNotFit(cap)
                self._job.journal.mark(f"round-{number}")
            yield number
            self.rounds_done = number

    def cost_to_go_on(self) -> Cost:
        """One more round from the kept candidate, and then the test."""
        self._allowance.hold_back_for(self.kept)
        edit = Cost(self._editor.expected_cost())
        return self._allowance.round_cost(self.kept) + edit + self._job.meter.held_back

    async def evaluate(self, number: int, candidate: Candidate) -> Scores:
        """Attempt every training task."""
        job, train, repeats = self._job, self._job.inputs.split("train"), self._allowance.repeats
        recorded = job.journal.get(scores_key(number), Batch)
        self._allowance.hold_back_for(candidate)
        await self._evaluator.attempt(
            f"{job.title(number)}: solving",
            "first" if number == 1 and not recorded else "training",
            [candidate],
            train,
            repeats,
            given_up=set(recorded.missing if recorded else ()),
        )
        self._allowance.hold_back_for(candidate)
        scores = self._evaluator.recorded(candidate, train, repeats)
        scores = await self._audit.training(candidate, scores)
        self._means[candidate] = scores.mean or 0
        if not recorded:
            missing = [(trial.task.id, trial.repeat) for trial in scores.trials if not trial.grade]
            batch = Batch(
                candidate=candidate.id, score=scores.mean, flaky=scores.flaky, missing=missing
            )
            job.journal.add(scores_key(number), batch)
            job.warn_of_faults(f"Of the attempts in {job.title(number).lower()}", scores)
            flaky = f", {scores.flaky} of {len(train)} tasks flaky" if repeats > 1 else ""
            job.observer.say(f"{job.title(number)}: training score {percent(scores.mean)}{flaky}")
        return scores

    async def edit(self, number: int, parent: Candidate, scores: Scores) -> Candidate | None:
        """Have the evolver improve `parent`. None if it twice left nothing new and valid."""
        return await self._editing.edit(number, parent, scores)

    async def best_in_training(self) -> tuple[Candidate, SearchScore]:
        """With no test, the training score is all that there is to go by."""
        train, repeats = self._allowance.train, self._allowance.repeats
        with contextlib.suppress(DoesNotFit):
            await self._evaluator.attempt("Last candidate", "training", [self.kept], train, repeats)
            last = self._evaluator.recorded(self.kept, train, repeats)
            self._means[self.kept] = last.mean or 0
        best = max(self._means, key=self._means.__getitem__)
        return best, SearchScore(start=self._means[self.start], best=self._means[best])
