"""Buying and grading attempts, concurrently, and never twice."""

import asyncio
from collections import deque
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from statistics import fmean
from typing import NamedTuple

from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import Solver
from burnish.core.candidates import Candidate
from burnish.core.errors import BurnishError, OutOfBudget, Unavailable, Waiting
from burnish.core.ledger import Ledger
from burnish.core.meter import Meter
from burnish.core.observer import Observer
from burnish.core.records import Attempt, Grade, Task
from burnish.core.scores import Scores, Trial
from burnish.core.settings import Settings
from burnish.core.text import digest
from burnish.evolver.evaluate.monitor import BatchMonitor, Purpose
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
    runtime: TaskRuntime
    ledger: Ledger
    meter: Meter
    settings: Settings
    observer: Observer
    _seconds: dict[str, float] = field(default_factory=dict)  # that each task has lately taken
    _done_without: set[str] = field(default_factory=set)
    _last_read: dict[str, tuple[Attempt | None, Grade | None]] = field(default_factory=dict)
    _digests: dict[str, tuple[Task, str]] = field(default_factory=dict)

    def recorded(self, candidate: Candidate, tasks: list[Task], repeats: int | range) -> Scores:
        """What the ledger holds. This buys nothing."""
        numbers = _numbers(repeats)
        if any(self.ledger.has_attempted(candidate.id, n) for n in numbers):
            trials = self._trials([self._slot(candidate, t, n) for t in tasks for n in numbers])
        else:  # as the cap asks of the test, before every batch
            trials = [Trial(task, n, None, None) for task in tasks for n in numbers]
        return Scores(candidate.id, trials, self.settings.pass_at)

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
        # Shuffled, so that the first results are a fair sample of a sorted file.
        order = sorted(tasks, key=lambda task: digest(task.id))
        slots = [
            self._slot(candidate, task, repeat)
            for repeat in _numbers(repeats)
            for place, task in enumerate(order)
            # Side by side and taking turns to go first, so that a drifting service hits all alike.
            for candidate in of_task(task)[:: -1 if place % 2 else 1]
            if (task.id, repeat) not in given_up
        ]
        if purpose == "training" and self._seconds:
            # The longest first, so that the batch does not end with one of them running alone.
            usual = fmean(self._seconds.values())
            slots.sort(key=lambda slot: -self._seconds.get(slot.task.id, usual))
        tally = await self._pass_over(title, purpose, slots)
        if tally.is_worth_another_pass:
            with suppress(OutOfBudget):
                await self._rule_out_an_outage(slots, tally)
                tally = await self._pass_over(title, purpose, slots)
        self._done_without |= {task for task, _ in given_up}
        self._done_without |= {slot.task.id for slot in slots if slot.key not in tally.faults}
        if tally.missing:
            self.observer.warn(
                f"{tally.missing} attempts are missing, and not scored: {tally.outage}."
            )

    async def _pass_over(self, title: str, purpose: Purpose, slots: list[Slot]) -> BatchMonitor:
        tally = BatchMonitor(
            purpose, [slot.key for slot in slots], self.settings, self._done_without
        )
        if queue := self._outstanding(slots, tally):
            self.observer.begin(title, len(queue))
            try:
                await self._work_through(queue, tally)
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None
        self._close(tally)
        return tally

    async def _rule_out_an_outage(self, slots: list[Slot], tally: BatchMonitor) -> None:
        """One that began near the batch's end looks like a few bad requests.

        So whichever step failed is tried on a task that it has served, and raises in an outage.
        """
        served = next(slot for slot in slots if slot.key in tally.faults)
        made = [self.ledger.attempt(slot.key) for slot in slots if slot.key not in tally.faults]
        if not all(made):
            await self.solver.attempt(served.candidate, served.task)
        if any(made) and (attempt := self.ledger.attempt(served.key)):
            await self.grader.grade(served.task, attempt, self.runtime)

    @cached_property
    def _solving(self) -> asyncio.Semaphore:
        return asyncio.Semaphore(self.settings.max_in_flight)

    @cached_property
    def _grading(self) -> asyncio.Semaphore:
        settings, has_sandboxes = self.settings, self.grader.needs_sandbox
        return asyncio.Semaphore(settings.in_flight if has_sandboxes else settings.max_in_flight)

    async def _work_through(self, queue: deque[Slot], tally: BatchMonitor) -> None:
        """On a stop, calls in flight still finish, since they are paid for."""
        endpoint, width = (
            self.solver.models.solver.endpoint,
            min(self.settings.in_flight, len(queue)),
        )
        async with asyncio.TaskGroup() as group:
            while queue:
                with ExitStack() as seat:
                    await self._solving.acquire()
                    seat.callback(self._solving.release)
                    await endpoint.without_a_queue()
                    if not tally.should_go_on(width):
                        break
                    group.create_task(self._fill(queue.popleft(), tally, seat.pop_all()))
                await asyncio.sleep(0)  # for its call to reach the endpoint, and maybe queue there

    def _slot(self, candidate: Candidate, task: Task, repeat: int) -> Slot:
        known, content = self._digests.get(task.id, (None, ""))
        if known is not task:
            self._digests[task.id] = task, (content := digest(task.identity))
        return Slot(candidate, task, repeat, _key(candidate.id, content, self.solver.key, repeat))

    def _trials(self, slots: list[Slot]) -> list[Trial]:
        """A batch is read several times in a row, so the last one's grades are kept at hand."""
        unread = [slot.key for slot in slots if slot.key not in self._last_read]
        read = dict(zip(unread, self.ledger.graded(unread, self.grader.key), strict=True))
        held = [read.get(slot.key) or self._last_read[slot.key] for slot in slots]
        self._last_read = {slot.key: its for slot, its in zip(slots, held, strict=True) if its[1]}
        return [Trial(slot.task, slot.repeat, *its) for slot, its in zip(slots, held, strict=True)]

    def _outstanding(self, slots: list[Slot], tally: BatchMonitor) -> deque[Slot]:
        """Those that failed before come last, so that they cannot hold up the rest again."""
        queue, passed_over = deque[Slot](), 0
        for slot, trial in zip(slots, self._trials(slots), strict=True):
            if trial.grade:
                self._count(slot.key, trial, tally)
                passed_over = len(queue)
            else:
                queue.append(slot)
        queue.rotate(-passed_over)
        return queue

    async def _fill(self, slot: Slot, tally: BatchMonitor, seat: ExitStack) -> None:
        candidate, task, repeat, key = slot
        try:
            with seat:
                if not (attempt := self.ledger.attempt(key)):
                    attempt = await self.solver.attempt(candidate, task)
                    self.ledger.add_attempt(key, candidate.id, task.id, repeat, attempt)
                # The next attempt may begin once this one's grading can, so none pile up ungraded.
                await self._grading.acquire()
            try:
                grade = Grade(score=0)
                if attempt.output.strip() or attempt.files or attempt.grade:
                    grade = await self.grader.grade(task, attempt, self.runtime)
            finally:
                self._grading.release()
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
            self._count(key, Trial(task, repeat, attempt, grade), tally)
            self.observer.advance(
                self.meter.spent, None if tally.purpose == "test" else grade.score
            )

    def _count(self, key: str, trial: Trial, tally: BatchMonitor) -> None:
        assert trial.attempt
        tally.count(key, trial)
        seconds = trial.attempt.seconds
        self._seconds[trial.task.id] = (self._seconds.get(trial.task.id, seconds) + seconds) / 2

    def _close(self, tally: BatchMonitor) -> None:
        if tally.void:
            self._last_read = {}
            self.ledger.void(key for key, fault in tally.faults.items() if fault == tally.void)
        tally.raise_if_incomplete()
        for key, grade in tally.grader_errors.items():
            self.ledger.add_grade(key, self.grader.key, grade)


def _key(candidate: str, task: str, solver: str, repeat: int) -> str:
    return sha256(f"{candidate} {task} {solver} {repeat}".encode()).hexdigest()[:32]


def _numbers(repeats: int | range) -> range:
    return range(repeats) if isinstance(repeats, int) else repeats
