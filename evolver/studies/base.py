"""What `eval` and the studies share: buying batches under the cap, and ending in a result."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Paused, Waiting
from burnish.core.meter import Cap, Cost, DoesNotFit, total_spent
from burnish.core.records import Task
from burnish.core.results import Outcome, Status
from burnish.core.scores import Scores
from burnish.evolver.context.context import INTERRUPTED, Job, pausing_on_faults
from burnish.evolver.evaluate.budget import BudgetPlanner
from burnish.evolver.evaluate.evaluator import Evaluator
from burnish.evolver.evaluate.monitor import Purpose

R = TypeVar("R", bound=Outcome)
Fields = dict[str, Any]

# The one thing that a decision needs from outside, so that a simulation can drive it.
Buy = Callable[[str, Purpose, list[Candidate], list[Task], range], Awaitable[list[Scores]]]


@dataclass(frozen=True)
class Buyer:
    job: Job
    evaluator: Evaluator
    planned: int = 0  # attempts in the whole study, for naming the cap that would finish it

    async def __call__(
        self,
        title: str,
        purpose: Purpose,
        candidates: list[Candidate],
        tasks: list[Task],
        numbers: range,
    ) -> list[Scores]:
        """Each candidate's attempts with these numbers, made side by side."""
        distinct = list(dict.fromkeys(candidates))
        try:
            await self.evaluator.attempt(title, purpose, distinct, tasks, numbers)
        except DoesNotFit as short_of:
            needed = self._needed(short_of.cap, distinct, tasks, numbers)
            raise Paused(f"The cap ran out. The rest needs about {needed}.") from None
        return [self.evaluator.recorded(each, tasks, numbers) for each in candidates]

    def _needed(self, cap: Cap, batch: list[Candidate], tasks: list[Task], numbers: range) -> str:
        allowance = BudgetPlanner(self.evaluator, self.job.start, tasks, [], len(numbers))
        for candidate in batch:
            allowance.measure(candidate, tasks, numbers)
        here = allowance.unbought(batch, tasks, numbers).attempts
        count = max(here, self.planned - self.job.meter.spent.attempts)
        # Later batches are priced like this one.
        usd = allowance.unbought(batch, tasks, numbers, margin=count / max(here, 1)).usd
        return allowance.cap_for(cap, Cost(usd, count))


async def conduct(
    job: Job,
    kind: type[R],
    work: Callable[[], Awaitable[Fields]],
    so_far: Callable[[], Fields] = dict,
) -> R:
    """`work` gives the result's own fields. However it ends, the folder says so."""

    def publish(status: Status, fields: Fields, reason: str | None = None) -> R:
        result = kind(
            **job.folder.standing(status, "judge"),
            **fields,
            reason=reason,
            spent=total_spent(job.folder.ledger, job.journal.remarks("unmetered")),
            warnings=list(dict.fromkeys(job.inputs.warnings + job.journal.remarks("warning"))),
            opened=job.settings.opened,
        )
        job.folder.save_result(result)
        return result

    try:
        with pausing_on_faults():
            publish("running", so_far())
            return publish("finished", await work())
    except Waiting:
        return publish("waiting", so_far())
    except Paused as pause:
        return publish("paused", so_far(), str(pause))
    except (BadInput, asyncio.CancelledError) as stop:
        publish("paused", so_far(), str(stop) or INTERRUPTED)
        raise


def chosen_tasks(job: Job) -> list[Task]:
    split = job.settings.split
    if tasks := job.inputs.split(split) if split else job.inputs.tasks:
        return tasks
    raise BadInput(f"No task is in the {split} split. Choose another --split.")
