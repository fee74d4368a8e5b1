"""A run: search on the training tasks, fix the final candidate, then open the test once."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from burnish.core.observer import Observer
from burnish.core.results import RunResult
from burnish.core.settings import Settings
from burnish.evolver.context.ancestry import remember
from burnish.evolver.context.context import RunContext
from burnish.evolver.context.lifecycle import run_to_result
from burnish.evolver.context.open_run import open_run
from burnish.evolver.context.problem import Problem
from burnish.evolver.context.prompts import shipping_warnings
from burnish.evolver.edit.editors.choose import open_editor
from burnish.evolver.evaluate.open_evaluator import open_evaluator
from burnish.evolver.holdout.conclusion import conclude
from burnish.evolver.holdout.folds import holdout_tasks
from burnish.evolver.holdout.searches import run_searches
from burnish.evolver.holdout.testing import run_test
from burnish.evolver.holdout.warm_start import warm_start
from burnish.evolver.plan import run_plan
from burnish.evolver.result import publish_run
from burnish.evolver.strategies.load import load_strategy


async def search_and_test(context: RunContext, problem: Problem) -> None:
    """Take a run from its baseline to its conclusion. Every step is recorded, and replays."""
    settings = context.settings
    strategy = load_strategy(settings.strategy)
    train = problem.inputs.split("train")
    validation = problem.inputs.split("val") if settings.strategy_kind.uses_validation else []
    test = holdout_tasks(context, problem)
    evaluator = await open_evaluator(context, problem, train + validation + test)

    # The strategy scores the start, has the evolver edit it, and keeps a final candidate.
    finalists = await run_searches(context, problem, strategy, evaluator, test)
    finalists.reserve.release()

    # Only now are the test tasks attempted, by the start and the final candidate in turn.
    graded = None
    if test and (finalists.final != problem.start or settings.baseline_role):
        graded = await run_test(context, evaluator, problem.start, finalists, test)

    takes_turns = evaluator.solver.takes_turns
    for warning in shipping_warnings(
        finalists.final.files, problem.start.files, train, takes_turns
    ):
        context.warn(warning)

    # Cheats score 0, and the paired gain and cost get their intervals, which give the verdict.
    conclusion = await conclude(context, problem, finalists, test, graded, takes_turns)
    context.journal.add("conclusion", conclusion)


async def run(
    settings: Settings,
    observer: Observer,
    regrade: bool = False,
    at_the_end: Callable[[Path, Observer], None] | None = None,
) -> RunResult:
    """Start or resume a run, and return its result, which may be that it waits or is paused.

    `at_the_end` is called with the folder however the run stops, while the folder is still locked.
    """
    async with open_run("run", settings, observer, regrade) as (context, problem):
        context.resources.callback(remember, context.folder, settings)
        if at_the_end:
            context.resources.callback(at_the_end, context.folder.path, observer)
        return await run_to_result(
            work=partial(search_and_test, context, problem),
            publish=partial(publish_run, context.folder),
            is_done=context.journal.conclusion is not None,
        )


async def plan(settings: Settings, observer: Observer) -> str:
    """Check everything as for a run, build no image, call no model, and return the plan."""
    async with open_run("run", settings, observer, may_build=False) as (context, problem):
        return await prepare(context, problem)


async def prepare(context: RunContext, problem: Problem) -> str:
    """Open the solver, the evolver and the strategy, and return the plan."""
    warm_start(context, problem)  # to refuse what the run would
    evaluator = await open_evaluator(context, problem, problem.inputs.tasks)
    with closing(await open_editor(context, problem.inputs.split("train"))) as editor:
        load_strategy(context.settings.strategy)  # to refuse a broken file
        return run_plan(context, problem, evaluator.solver, editor)
