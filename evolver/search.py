"""What a strategy may do. It is never handed the test split.

Every call is recorded under its round, so a strategy holds no checkpoint code: resuming is
running it again.
"""

from collections.abc import Iterator

from burnish.core.candidates import Candidate, short
from burnish.core.meter import Cost, DoesNotFit
from burnish.core.records import Edit
from burnish.core.scores import Scores
from burnish.core.skill import problems_in
from burnish.core.text import one_line, percent
from burnish.core.tree import inside
from burnish.evolver.allowance import Allowance
from burnish.evolver.editors.base import Assignment, Editor
from burnish.evolver.evaluation import Evaluator
from burnish.evolver.evidence import headline, pass_fail_only
from burnish.evolver.job import Job
from burnish.evolver.journal import TRIES, Batch, edit_key, scores_key
from burnish.evolver.workspace import Workspace
from burnish.skills import prompt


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
        self._workspace = Workspace(job.folder.workspace, job.start, job.inputs.reference)

    def rounds(self) -> Iterator[int]:
        """The round numbers. Raises `DoesNotFit` rather than begin one that cannot be finished."""
        for number in range(1, self._job.settings.rounds + 1):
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
            f"{self._title(number)}: solving",
            "first" if number == 1 and not recorded else "training",
            [candidate],
            train,
            repeats,
            given_up=set(recorded.missing if recorded else ()),
        )
        self._allowance.hold_back_for(candidate)
        scores = self._evaluator.recorded(candidate, train, repeats)
        if not recorded:
            missing = [(trial.task.id, trial.repeat) for trial in scores.trials if not trial.grade]
            batch = Batch(
                candidate=candidate.id, score=scores.mean, flaky=scores.flaky, missing=missing
            )
            job.journal.add(scores_key(number), batch)
            job.warn_of_faults(f"Of round {number}'s attempts", scores)
            flaky = f", {scores.flaky} of {len(train)} tasks flaky" if repeats > 1 else ""
            job.observer.say(f"{self._title(number)}: training score {percent(scores.mean)}{flaky}")
        return scores

    async def edit(self, number: int, parent: Candidate, scores: Scores) -> Candidate | None:
        """Have the evolver improve `parent`. None if it twice left nothing new and valid."""
        job, workspace = self._job, self._workspace
        shown = scores if job.settings.feedback == "full" else pass_fail_only(scores)
        workspace.begin_round(number, parent, shown)
        brief = self._brief(number, parent, shown)
        for attempt in TRIES if self._editor.can_try_again else TRIES[:1]:
            assignment = Assignment(edit_key(number, attempt), number, brief, shown, workspace)
            edit = job.journal.get(assignment.step, Edit) or await self._ask(assignment, parent)
            workspace.writable = job.folder.repository.load(edit.files).files
            if edit.candidate:
                child = job.folder.repository.load(edit.candidate)
                workspace.end_round(number, parent, child, edit.explanation)
                return child
            brief = prompt("sent-back", number=number, problems=edit.problems)
        return None

    async def _ask(self, assignment: Assignment, parent: Candidate) -> Edit:
        job, title = self._job, self._title(assignment.round)
        job.observer.begin(f"{title}: evolving")
        if self._editor.unsealed:
            job.journal.remark("unsealed", self._editor.unsealed)
        if self._editor.unmetered:
            job.journal.remark("unmetered", self._editor.unmetered)
        files, explanation = await self._editor.edit(assignment)

        child = job.folder.repository.save(inside("candidate", files))
        problems = _problems(parent, child)
        if not problems:
            job.folder.repository.commit(child, parent, f"{title}\n\n{explanation}\n")
        edit = Edit(
            parent=parent.id,
            candidate=None if problems else child.id,
            problems=problems,
            explanation=explanation,
            files=job.folder.repository.save(files).id,
        )
        job.journal.add(assignment.step, edit)
        assignment.workspace.writable = files
        assignment.workspace.write()
        outcome = f"no candidate. {problems[0]}" if problems else f"candidate {short(child.id)}."
        outcome = "no change." if child == parent else outcome
        job.observer.say(f"{title}: {outcome} {one_line(explanation, 120)}".rstrip())
        return edit

    def _brief(self, number: int, parent: Candidate, scores: Scores) -> str:
        settings = self._job.settings
        return prompt(
            "brief",
            number=number,
            rounds=settings.rounds,
            has_skill=bool(parent.files),
            model=settings.roles.solver.public_name,
            max_tokens=settings.roles.solver.token_limit,
            full_feedback=settings.feedback == "full",
            wishes=settings.brief,
            headline=headline(scores),
        )

    def _title(self, number: int) -> str:
        return f"Round {number}/{self._job.settings.rounds}"


def _problems(parent: Candidate, child: Candidate) -> list[str]:
    if child == parent:
        return [prompt("unchanged")]
    if not child.files:
        return [prompt("emptied")]
    # The evolver does not answer for the flaws that it was given.
    inherited = problems_in(parent.files)
    return [problem for problem in problems_in(child.files) if problem not in inherited]
