"""A run's search: each call is made once, under a key that its place in the round gives it."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from burnish.core.candidates import Candidate, short
from burnish.core.meter import Cost, DoesNotFit
from burnish.core.records import Task
from burnish.core.results import Decision, SearchScore
from burnish.core.scores import Scores
from burnish.core.text import percent
from burnish.core.tree import Tree
from burnish.evolver.audit.audit import Audit
from burnish.evolver.context.context import Job
from burnish.evolver.context.journal import Batch, Exchange, Kept, Number, scores_key
from burnish.evolver.edit.answers import read_answer
from burnish.evolver.edit.editors.base import Editor
from burnish.evolver.edit.merging import merged
from burnish.evolver.edit.session import EditSession
from burnish.evolver.evaluate.budget import BudgetPlanner
from burnish.evolver.evaluate.evaluator import Evaluator
from burnish.evolver.search.warm_start import warm_start
from burnish.evolver.strategies.interface import USUAL, Answer, Brief, Search
from burnish.skills import prompt

MERGE_REPAIRS = 4


class RecordedSearch(Search):
    def __init__(self, job: Job, editor: Editor, allowance: BudgetPlanner) -> None:
        settings, (root, lessons) = job.settings, warm_start(job)
        super().__init__(root, allowance.train, allowance.repeats, settings.rounds, settings.seed)
        self.validation = job.inputs.split("val")
        self.rounds_done = 0
        self._job = job
        self._editor = editor
        self._allowance = allowance
        self._evaluator = allowance.evaluator
        self._teacher: Evaluator | None = None
        self._audit = Audit(job)
        self._editing = EditSession(job, allowance.evaluator, self._audit, editor, lessons)
        self._calls = Counter[tuple[int, str]]()
        self._latest: dict[str, Exchange] = {}  # by role
        self._means: dict[Candidate, float] = {}
        self._attempted: set[tuple[str, str, int]] = set()
        self.keep(root)

    def rounds(self) -> Iterator[int]:
        for number in super().rounds():
            self.begin_round()
            yield number
            self.rounds_done = number

    def begin_round(self) -> None:
        """Raises `DoesNotFit` rather than begin one that cannot be finished."""
        self._allowance.owe_later_searches(self.round, Cost(self._editor.expected_cost()))
        if not self._job.journal.has(f"round-{self.round}"):
            self._require_room(self.cost_to_go_on())
            self._job.journal.mark(f"round-{self.round}")

    def cost_to_go_on(self) -> Cost:
        """The least that one more round takes, and then the test."""
        self._allowance.hold_back_for(self.kept)
        edit = Cost(self._editor.expected_cost())
        return self._allowance.round_cost(self.kept) + edit + self._job.meter.held_back

    def keep(self, candidate: Candidate) -> None:
        super().keep(candidate)
        self._job.journal.add(f"kept/{self._next('kept')}", Kept(candidate=candidate.id))

    def allowance(self, shares: int = 1) -> int:
        key, journal = f"allowances/{self._next('allowance')}", self._job.journal
        usual = self.most_rounds * len(self.tasks) * self.repeats - len(self._attempted)
        if not (left := journal.get(key, Number)):
            edits = Cost(self._editor.expected_cost() * (self.most_rounds - self.round + 1))
            affordable = self._allowance.affordable_attempts(self.kept, beside=edits)
            left = journal.add(key, Number(value=max(min(usual, affordable), 0) // shares))
        return int(left.value)

    async def evaluate(
        self,
        candidate: Candidate,
        tasks: Sequence[Task] | None = None,
        repeats: int | range | None = None,
    ) -> Scores:
        chosen = self.tasks if tasks is None else list(tasks)
        numbers = repeats if isinstance(repeats, range) else range(repeats or self.repeats)
        scores = await self._batch(self._evaluator, candidate, chosen, numbers)
        self._attempted |= {(candidate.id, t.task.id, t.repeat) for t in scores.trials}
        if chosen == self.tasks:
            self._means[candidate] = scores.mean or 0
        return scores

    async def demonstrate(self, candidate: Candidate, task: Task) -> Scores | None:
        if "teacher" not in self._job.roles:
            return None
        self._teacher = self._teacher or await self._job.evaluator(self.tasks, "teacher")
        return await self._batch(self._teacher, candidate, [task], range(self.repeats))

    async def edit(
        self, parent: Candidate, scores: Scores, brief: Brief = USUAL
    ) -> Candidate | None:
        exchange = self._open("edit", parent, scores, brief)
        return self._adopt(*await self._editing.edit(exchange, parent, scores, brief), parent)

    def declared(self, kind: type[Answer]) -> Answer | None:
        with contextlib.suppress(ValueError):
            return read_answer(kind, self._editing.last_answer)
        return None

    async def ask(
        self, kind: type[Answer], about: Candidate, scores: Scores, brief: Brief
    ) -> Answer | None:
        if not self._editor.can_answer:
            return None
        exchange = self._open("answer", about, scores, brief)
        return await self._editing.ask(kind, exchange, about, scores, brief)

    async def offer(self, parent: Candidate, files: Tree, explanation: str) -> Candidate | None:
        exchange = self._open("edit", parent, None, Brief(role="strategy"))
        edit = await self._editing.judge(exchange, 0, parent, files, explanation)
        child = self._job.folder.repository.load(edit.candidate) if edit.candidate else None
        return self._adopt(child, explanation, parent)

    async def merge(self, one: Candidate, other: Candidate, scores: Scores) -> Candidate | None:
        draft = merged(self._common_ancestor(one, other).files, one.files, other.files)
        if draft in (one.files, other.files):
            return None
        said = f"Merged {short(one.id)} and {short(other.id)}."
        exchange = self._open("edit", one, scores, Brief(mode="merge"), other)
        edit = await self._editing.judge(exchange, 0, one, draft, said)
        child = self._job.folder.repository.load(edit.candidate) if edit.candidate else None
        if not child and self._editor.can_answer:
            brief = Brief(prompt("mend-merge", problems=edit.problems), donor=other)
            child, said = await self._editing.edit(
                exchange, one, scores, brief, draft, tries=MERGE_REPAIRS
            )
        return self._adopt(child, said, one, other)

    def decide(
        self,
        candidate: Candidate,
        gate: str,
        accepted: bool,
        reason: str,
        cell: str | None = None,
        **numbers: float,
    ) -> bool:
        job, key = self._job, f"decisions/{self._next('decision')}"
        decision = Decision(
            round=self.round,
            candidate=candidate.id,
            gate=gate,
            accepted=accepted,
            reason=reason,
            cell=cell,
            numbers={name: value for name, value in numbers.items() if math.isfinite(value)},
        )
        if not job.journal.has(key):
            job.journal.add(key, decision)
            job.observer.say(f"{job.title(self.round)}: {decision}")
        self._editing.workspace.note(f"round {self.round}: {decision}")
        return accepted

    def reward(self, role: str, value: float) -> None:
        if exchange := self._latest.pop(role, None):
            self._job.journal.add(f"rewards/{exchange.label}", Number(value=value))

    async def best_in_training(self) -> tuple[Candidate, SearchScore]:
        """With no test, the training score is all that there is to go by."""
        for candidate in (self._job.start, self.kept):
            with contextlib.suppress(DoesNotFit):
                await self._evaluator.attempt(
                    "Last candidate", "training", [candidate], self.tasks, self.repeats
                )
                last = self._evaluator.recorded(candidate, self.tasks, self.repeats)
                self._means[candidate] = (await self._audit.training(candidate, last)).mean or 0
        if self.kept not in self._means:
            self._job.warn(
                f"The cap left no room to score the last candidate, {short(self.kept.id)}, so it "
                "could not be chosen. `burnish diff` and `apply` take it with --candidate."
            )
        best = max(self._means, key=self._means.__getitem__)
        start = self._means.get(self._job.start, 0)
        return best, SearchScore(start=start, best=self._means[best])

    async def _batch(
        self, evaluator: Evaluator, candidate: Candidate, tasks: list[Task], numbers: range
    ) -> Scores:
        job, label, title = self._job, self._next("scores"), self._job.title(self.round)
        batch = Batch(
            round=self.round,
            candidate=candidate.id,
            tasks=None if tasks == self.tasks else [task.id for task in tasks],
            repeats=list(numbers),
            by_teacher=evaluator is self._teacher,
        )
        recorded = job.journal.replayed(scores_key(label), batch, Batch.ASKED)
        self._allowance.hold_back_for(candidate)
        if not recorded:
            needed = self._allowance.unbought([candidate], tasks, numbers)
            self._require_room(needed + job.meter.held_back if needed.attempts else Cost())
        await evaluator.attempt(
            f"{title}: solving",
            "first" if label == "1" and not recorded else "training",
            [candidate],
            tasks,
            numbers,
            given_up=set(recorded.missing if recorded else ()),
        )
        self._allowance.hold_back_for(candidate)
        graded = evaluator.recorded(candidate, tasks, numbers)
        if recorded:
            return await self._audit.training(candidate, graded.without(recorded.missing))
        scores = await self._audit.training(candidate, graded)
        job.journal.add(scores_key(label), batch.ended(scores, job.meter.spent))
        job.warn_of_faults(f"Of the attempts in {title.lower()}", scores)
        if batch.tasks is None and needed.attempts:
            flaky = f", {scores.flaky} of {len(tasks)} tasks flaky" if len(numbers) > 1 else ""
            job.observer.say(
                f"{title}: training score {percent(scores.mean)} for {short(candidate.id)}{flaky}"
            )
        return scores

    def _open(
        self,
        kind: str,
        parent: Candidate,
        scores: Scores | None,
        brief: Brief,
        other: Candidate | None = None,
    ) -> Exchange:
        job, label = self._job, self._next("exchange")
        if scores and (hidden := {s.task.id for s in scores.tasks} - {t.id for t in self.tasks}):
            raise ValueError(f"The evolver may see training tasks only, and not {min(hidden)}.")
        own = f"{job.journal.prefix}{brief.role}/{label}"
        exchange = Exchange(
            label=label,
            round=self.round,
            kind=kind,
            role=brief.role,
            mode=brief.mode,
            conversation=own if brief.alone else job.evolver_role,
            parent=parent.id,
            other=other and other.id,
            train_score=scores and scores.mean,
            flaky=scores.flaky if scores else 0,
        )
        if not job.journal.replayed(f"exchanges/{label}", exchange, Exchange.ASKED):
            job.journal.add(f"exchanges/{label}", exchange)
        self._latest[brief.role] = exchange
        return exchange

    def _next(self, kind: str) -> str:
        """A round's first call of a kind is "3", and its second "3.2"."""
        self._calls[self.round, kind] += 1
        place = self._calls[self.round, kind]
        return f"{self.round}.{place}" if place > 1 else str(self.round)

    def _require_room(self, cost: Cost) -> None:
        if cost != Cost() and (cap := self._job.meter.exceeded_by(cost)):
            raise DoesNotFit(cap)
