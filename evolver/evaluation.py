"""Buying and grading attempts, concurrently, and never twice."""

import asyncio
from collections import deque
from collections.abc import Callable, Collection, Coroutine, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from burnish.agents.solvers.base import Solver
from burnish.agents.workplace import Workplace
from burnish.core.candidates import Candidate
from burnish.core.errors import BurnishError, OutOfBudget, Unavailable, Waiting
from burnish.core.ledger import Ledger
from burnish.core.meter import Meter
from burnish.core.observer import Observer
from burnish.core.records import Grade, Task
from burnish.core.scores import Scores, Trial
from burnish.core.settings import Settings
from burnish.core.text import digest
from burnish.evolver.tally import Purpose, Tally
from burnish.graders.base import Grader


class Slot(NamedTuple):
    candidate: Candidate
    task: Task
    repeat: int
    key: str


@dataclass
class Evaluator:
    solver: Solver
    grader: Grader
    workplace: Workplace
    ledger: Ledger
    meter: Meter
    settings: Settings
    observer: Observer

    def recorded(self, candidate: Candidate, tasks: list[Task], repeats: int | range) -> Scores:
        """What the ledger holds. This buys nothing."""
        slots = (self._slot(candidate, task, n) for task in tasks for n in _numbers(repeats))
        return Scores(candidate.id, list(map(self._trial, slots)), self.settings.pass_at)

    async def attempt(
        self,
        title: str,
        purpose: Purpose,
        candidates: list[Candidate] | Callable[[Task], list[Candidate]],
        tasks: list[Task],
        repeats: int | range,
        given_up: Collection[tuple[str, int]] = (),
    ) -> None:
        """Attempt and grade whatever the ledger lacks."""
        of_task = candidates if callable(candidates) else lambda task: candidates
        slots = [
            self._slot(candidate, task, repeat)
            for repeat in _numbers(repeats)
            # Shuffled, so that the first results are a fair sample of a sorted file.
            for place, task in enumerate(sorted(tasks, key=lambda task: digest(task.id)))
            # Side by side and taking turns to go first, so that a drifting service hits all alike.
            for candidate in of_task(task)[:: -1 if place % 2 else 1]
            if (task.id, repeat) not in given_up
        ]
        tally = Tally(purpose, [slot.key for slot in slots], self.settings)
        queue = self._outstanding(slots, tally)
        if queue:
            self.observer.begin(title, len(queue))
        workers = min(self.settings.in_flight, len(queue))

        async def work() -> None:
            # On a stop, calls in flight still finish, since they are paid for.
            while queue and tally.should_go_on(workers):
                await self._fill(queue.popleft(), tally)

        await _all_or_none(work() for _ in range(workers))
        self._close(tally)

    def _slot(self, candidate: Candidate, task: Task, repeat: int) -> Slot:
        key = digest(candidate.id, task.identity, self.solver.key, repeat)
        return Slot(candidate, task, repeat, key)

    def _trial(self, slot: Slot) -> Trial:
        attempt = self.ledger.attempt(slot.key)
        grade = self.ledger.grade(slot.key, self.grader.key) if attempt else None
        return Trial(slot.task, slot.repeat, attempt, grade)

    def _outstanding(self, slots: list[Slot], tally: Tally) -> deque[Slot]:
        """Those that failed before come last, so that they cannot hold up the rest again."""
        queue, passed_over = deque[Slot](), 0
        for slot in slots:
            if (trial := self._trial(slot)).grade:
                tally.count(slot.key, trial)
                passed_over = len(queue)
            else:
                queue.append(slot)
        queue.rotate(-passed_over)
        return queue

    async def _fill(self, slot: Slot, tally: Tally) -> None:
        candidate, task, repeat, key = slot
        try:
            if not (attempt := self.ledger.attempt(key)):
                attempt = await self.solver.attempt(candidate, task)
                self.ledger.add_attempt(key, candidate.id, task.id, repeat, attempt)
            grade = Grade(score=0)
            if attempt.output.strip() or attempt.files or attempt.verified:
                grade = await self.grader.grade(task, attempt, self.workplace)
        except Waiting as waiting:
            tally.waiting = waiting
            self.observer.advance(self.meter.spent)
        except Unavailable as failure:
            tally.count_missing(task, failure)
        except BurnishError as error:
            # The cap ends a search for good, so any other reason to stop comes before it.
            if tally.stop is None or isinstance(tally.stop, OutOfBudget):
                tally.stop = error
        else:
            if grade.error:
                # Kept back until the grader is known not to be broken: its repair may not show
                # in its source, as when a package was missing.
                tally.grader_errors[key] = grade
            else:
                self.ledger.add_grade(key, self.grader.key, grade)
            tally.count(key, Trial(task, repeat, attempt, grade))
            self.observer.advance(
                self.meter.spent, None if tally.purpose == "test" else grade.score
            )

    def _close(self, tally: Tally) -> None:
        if tally.void:
            self.ledger.void(key for key, fault in tally.faults.items() if fault == tally.void)
        tally.raise_if_incomplete()
        for key, grade in tally.grader_errors.items():
            self.ledger.add_grade(key, self.grader.key, grade)
        if tally.missing:
            self.observer.warn(
                f"{tally.missing} attempts are missing, and not scored: {tally.outage}."
            )


def _numbers(repeats: int | range) -> range:
    return range(repeats) if isinstance(repeats, int) else repeats


async def _all_or_none(jobs: Iterable[Coroutine[None, None, None]]) -> None:
    """Like a task group, but a failure comes out as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
