"""A run: search on the training tasks, fix the final candidate, then open the test once."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Paused, Waiting
from burnish.core.meter import Cost, DoesNotFit
from burnish.core.observer import Observer
from burnish.core.records import Task
from burnish.core.results import RunResult
from burnish.core.scores import Scores, no_difference
from burnish.core.settings import Settings
from burnish.evolver.audit.closing import close_audit
from burnish.evolver.audit.openings import count_opening
from burnish.evolver.context.context import INTERRUPTED, Job, pausing_on_faults
from burnish.evolver.context.journal import Conclusion
from burnish.evolver.context.opening import open_job
from burnish.evolver.edit.editors.choose import choose_editor
from burnish.evolver.plan import run_plan
from burnish.evolver.result import publish
from burnish.evolver.search.driver import Found, search_all
from burnish.evolver.strategies.load import load_strategy


async def run(
    settings: Settings,
    observer: Observer,
    regrade: bool = False,
    at_the_end: Callable[[Path, Observer], None] | None = None,
) -> RunResult:
    """`at_the_end` is called however it stops, before anyone who waits for the folder is let in."""
    async with open_job("run", settings, observer, regrade) as job:
        if at_the_end:
            job.resources.callback(at_the_end, job.folder.path, observer)
        try:
            with pausing_on_faults():
                if not job.journal.conclusion:
                    publish(job.folder, "running")
                    await _work(job)
                return publish(job.folder, "finished")
        except Waiting as waiting:
            return publish(job.folder, "waiting", waiting_for=waiting.role)
        except Paused as pause:
            return publish(job.folder, "paused", str(pause))
        except (BadInput, asyncio.CancelledError) as stop:
            publish(job.folder, "paused", str(stop) or INTERRUPTED)
            raise


async def plan(settings: Settings, observer: Observer) -> str:
    """Everything is checked and prepared as for a run, and no model is called."""
    async with open_job("run", settings, observer) as job:
        evaluator = await job.evaluator(job.inputs.tasks)
        with closing(await choose_editor(job)) as editor:
            return run_plan(job, evaluator.solver, editor)


async def _work(job: Job) -> None:
    test = _test_tasks(job)
    load_strategy(job.settings.strategy)
    val = job.inputs.split("val") if job.settings.strategy_kind.uses_validation else []
    evaluator = await job.evaluator(job.inputs.split("train") + val + test)

    found = await search_all(job, evaluator, test)
    graded = await _test(job, found) if test and found.final != job.start else None
    clean, audit = await close_audit(job, found.allowance, found.final, found.finals, graded)

    comparison = clean or (no_difference(test) if test else None)
    job.journal.add("conclusion", Conclusion(test=comparison, audit=audit))


def _test_tasks(job: Job) -> list[Task]:
    *folds, last = job.searches()
    tested = [] if job.settings.no_holdout else folds or [last]
    return [task for search in tested for task in search.inputs.split("test")]


async def _test(job: Job, found: Found) -> tuple[Scores, Scores]:
    """Fresh attempts of the start and of the final candidate, side by side."""
    _, finals, repeats, allowance = found
    evaluator, tasks, numbers = allowance.evaluator, allowance.test, allowance.test_numbers(repeats)

    def rivals(task: Task) -> list[Candidate]:
        return list(dict.fromkeys([job.start, finals[task.id]]))

    count_opening(job, tasks)
    job.meter.held_back = Cost()
    try:
        await evaluator.attempt("Test", "test", rivals, tasks, numbers)
    except DoesNotFit as short_of:
        if not job.settings.allow_missing:
            final = finals[tasks[-1].id]
            for candidate in (job.start, final):
                allowance.measure(candidate, tasks, numbers)
            needed = allowance.cap_for(short_of.cap, allowance.test_cost(final, repeats))
            raise Paused(f"The cap ran out during the test. Resume with {needed}.") from None
    before = evaluator.recorded(job.start, tasks, numbers)
    each = (evaluator.recorded(finals[task.id], [task], numbers) for task in tasks)
    after = replace(before, candidate="", trials=[t for scores in each for t in scores.trials])
    job.warn_of_faults("Of the start's test attempts", before)
    job.warn_of_faults("Of the candidate's test attempts", after)
    return before, after
