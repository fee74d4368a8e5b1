"""Buying and grading attempts. This is where each failure gets its owner."""

import asyncio
from collections import Counter, deque
from collections.abc import Collection, Coroutine, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from burnish.agents.chat_solver import EMPTY, ONLY_REASONING, ChatSolver
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, BurnishError, Paused, Unavailable
from burnish.core.ledger import Ledger
from burnish.core.meter import Meter
from burnish.core.observer import Observer
from burnish.core.records import Grade, Task
from burnish.core.scores import Scores, Trial
from burnish.core.settings import Settings
from burnish.core.text import digest
from burnish.graders.base import Grader

MOST_MISSING = 0.2  # of a batch; more than that is an outage, and not a few bad requests
EARLY_EVIDENCE = 16  # if this many attempts all fail alike, the rest are not worth buying


class Outage(Paused):
    def __init__(self, missing: int, cause: str) -> None:
        super().__init__(
            f"{missing} attempts are missing, and none was scored as wrong: {cause}. "
            "Resume once that is mended, or with --allow-missing to go on without them."
        )


class Slot(NamedTuple):
    candidate: Candidate
    task: Task
    repeat: int
    key: str


@dataclass
class Tally:
    """How a batch is going."""

    total: int
    done: int = 0
    faults: Counter[str | None] = field(default_factory=Counter)
    grader_errors: dict[str, Grade] = field(default_factory=dict)
    missing_in_a_row: int = 0
    outage: str = ""
    stop: BurnishError | None = None

    def count(self, trial: Trial) -> None:
        assert trial.attempt and trial.grade
        self.done += 1
        self.missing_in_a_row = 0
        cause = EMPTY if trial.attempt.cause == ONLY_REASONING else trial.attempt.cause
        self.faults["grader" if trial.grade.error else cause] += 1

    def is_mostly(self, fault: str) -> bool:
        count = self.faults[fault]
        return 2 * count > self.total or count == self.done >= EARLY_EVIDENCE


@dataclass
class Evaluator:
    solver: ChatSolver
    grader: Grader
    ledger: Ledger
    meter: Meter
    settings: Settings
    observer: Observer

    def recorded(self, candidate: Candidate, tasks: list[Task], repeats: int) -> Scores:
        """What the ledger holds. This buys nothing."""
        slots = (self._slot(candidate, task, n) for task in tasks for n in range(repeats))
        return Scores(candidate.id, list(map(self._trial, slots)), self.settings.pass_at)

    async def attempt(
        self,
        phase: str,
        candidates: list[Candidate],
        tasks: list[Task],
        repeats: int,
        *,
        is_first: bool = False,
        is_test: bool = False,
        given_up: Collection[tuple[str, int]] = (),
    ) -> None:
        """Attempt and grade whatever the ledger lacks."""
        slots = [
            self._slot(candidate, task, repeat)
            for repeat in range(repeats)
            # Shuffled, so that the first results are a fair sample of a sorted file.
            for place, task in enumerate(sorted(tasks, key=lambda task: digest(task.id)))
            # Side by side and taking turns to go first, so that a drifting service hits all alike.
            for candidate in candidates[:: -1 if place % 2 else 1]
            if (task.id, repeat) not in given_up
        ]
        tally, queue = Tally(len(slots)), deque[Slot]()
        for slot in slots:
            if (trial := self._trial(slot)).grade:
                tally.count(trial)
            else:
                queue.append(slot)
        tally.stop = self._misconfigured(tally) if is_first else None
        if queue:
            self.observer.begin(phase, len(queue))
        workers = min(self.settings.in_flight, len(queue))

        async def work() -> None:
            # On a stop, calls in flight still finish, since they are paid for.
            while queue and not tally.stop and tally.missing_in_a_row < max(workers, 2):
                slot = queue.popleft()
                try:
                    trial = await self._complete(slot, tally)
                except Unavailable as failure:
                    tally.missing_in_a_row += 1
                    tally.outage = str(failure)
                except BurnishError as error:
                    tally.stop = tally.stop or error
                else:
                    tally.count(trial)
                    if is_first:
                        tally.stop = self._misconfigured(tally) or tally.stop
                    score = trial.grade.score if trial.grade and not is_test else None
                    self.observer.advance(self.meter.spent, score)

        await _all_or_none(work() for _ in range(workers))
        self._close(tally, tolerated=0 if is_test else MOST_MISSING)

    def _slot(self, candidate: Candidate, task: Task, repeat: int) -> Slot:
        key = digest(candidate.id, task.content, self.solver.key, repeat)
        return Slot(candidate, task, repeat, key)

    def _trial(self, slot: Slot) -> Trial:
        attempt = self.ledger.attempt(slot.key)
        grade = self.ledger.grade(slot.key, self.grader.key) if attempt else None
        return Trial(slot.task, slot.repeat, attempt, grade)

    async def _complete(self, slot: Slot, tally: Tally) -> Trial:
        candidate, task, repeat, key = slot
        if not (attempt := self.ledger.attempt(key)):
            attempt = await self.solver.attempt(candidate, task.input)
            self.ledger.add_attempt(key, candidate.id, task.id, repeat, attempt)
        grade = await self.grader.grade(task, attempt) if attempt.output.strip() else Grade(score=0)
        if grade.error:
            # Kept back until the grader is known not to be broken: its repair may not show in
            # its source, as when a package was missing.
            tally.grader_errors[key] = grade
        else:
            self.ledger.add_grade(key, self.grader.key, grade)
        return Trial(task, repeat, attempt, grade)

    def _misconfigured(self, tally: Tally) -> BadInput | None:
        """Failures of most attempts in the first batch are the set-up's, and not the skill's."""
        limit = self.settings.roles.solver.token_limit
        if tally.grader_errors and tally.is_mostly("grader"):
            ((cause, _),) = Counter(g.error for g in tally.grader_errors.values()).most_common(1)
            return BadInput(
                f"The grader {self.settings.grader} is broken: it failed on most attempts ({cause}). "
                "Repair it and resume; the attempts are kept, and will not be bought again."
            )
        if tally.is_mostly(EMPTY):
            return BadInput(
                "Most replies were empty or held only reasoning. Raise the token limit from "
                f"{limit} with --max-tokens, or lower `roles.solver.reasoning_effort`."
            )
        if tally.is_mostly("prompt too long"):
            return BadInput(
                f"Most prompts do not fit the model's context beside a reply of {limit} tokens. "
                "Lower --max-tokens, or use a model with a longer context."
            )
        return None

    def _close(self, tally: Tally, tolerated: float) -> None:
        if isinstance(tally.stop, BadInput):
            raise tally.stop
        for key, grade in tally.grader_errors.items():
            self.ledger.add_grade(key, self.grader.key, grade)
        if tally.stop:
            raise tally.stop
        missing = tally.total - tally.done
        is_allowed = self.settings.allow_missing and tally.done
        if missing > tolerated * tally.total and not is_allowed:
            raise Outage(missing, tally.outage)
        if missing:
            self.observer.warn(f"{missing} attempts are missing, and not scored: {tally.outage}.")


async def _all_or_none(jobs: Iterable[Coroutine[None, None, None]]) -> None:
    """Like a task group, but a failure comes out as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
