"""A run: search on the training tasks, fix the final candidate, then open the test once."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import get_args

from burnish.adapters.files import origins
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Paused, Waiting
from burnish.core.meter import Cap, Cost, DoesNotFit
from burnish.core.observer import Observer
from burnish.core.records import Task
from burnish.core.results import RunResult, StoppedBy
from burnish.core.scores import Scores, no_difference
from burnish.core.settings import Settings
from burnish.evolver.allowance import Allowance
from burnish.evolver.audit.closing import close_audit
from burnish.evolver.audit.openings import count_opening
from burnish.evolver.editors.base import Editor
from burnish.evolver.editors.choose import choose_editor
from burnish.evolver.job import INTERRUPTED, Job, pausing_on_faults
from burnish.evolver.journal import Choice, Conclusion, scores_key
from burnish.evolver.opening import open_job
from burnish.evolver.outcome import publish
from burnish.evolver.plan import run_plan
from burnish.evolver.recorded import RecordedSearch
from burnish.evolver.seal import leaked
from burnish.evolver.strategies import Strategy, strategy_for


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
    *folds, last = searches = job.searches()
    tested = [] if job.settings.no_holdout else folds or [last]
    test = [task for search in tested for task in search.inputs.split("test")]
    strategy = strategy_for(job.settings)
    val = job.inputs.split("val") if strategy.validates else []
    evaluator = await job.evaluator(job.inputs.split("train") + val + test)
    finals: dict[str, Candidate] = {}  # by the id of the task that each is tested on
    most_rounds = job.settings.rounds
    for place, whole_search in enumerate(searches, 1):
        search = replace(
            whole_search, settings=job.settings.model_copy(update={"rounds": most_rounds})
        )
        train, held_out = search.inputs.split("train"), search.inputs.split("test")
        later = len(searches) - place
        shape = later, strategy.opening_repeats, not strategy.is_exact
        allowance = Allowance(evaluator, job.start, train, test, job.settings.run_repeats, *shape)
        journal = search.journal
        choice = journal.choice or journal.add("choice", await _search(search, allowance, job))
        final = job.folder.repository.load(choice.final)
        finals |= {task.id: final for task in held_out}
        if test and (found := leaked(final.files, job.start.files, train, held_out)):
            journal.remark("unsealed", f"the candidate quotes test tasks: {origins(found)}")
        if choice.stopped_by in get_args(Cap):  # the folds must be evidence about one procedure
            most_rounds = max((each.round for each in journal.exchanges()), default=1)
    graded = None
    if test and final != job.start:
        count_opening(job, test)
        graded = await _test(job, finals, choice.repeats, allowance)
    clean, audit = await close_audit(job, allowance, final, finals, graded)
    comparison = clean or (no_difference(test) if test else None)
    job.journal.add("conclusion", Conclusion(test=comparison, audit=audit))


async def _search(job: Job, allowance: Allowance, whole: Job) -> Choice:
    settings = job.settings
    with closing(await choose_editor(job)) as editor:
        if not whole.searches()[0].journal.has(scores_key(1)):
            job.observer.say(run_plan(whole, allowance.evaluator.solver, editor))
        if settings.strategy == "gsme" and _same_model(settings):
            job.warn("GSME expects an evolver that is stronger than the solver, and not the same.")
        search = RecordedSearch(job, editor, allowance)
        stopped_by = await _follow(strategy_for(settings), search, job, editor, allowance)
    if not allowance.test:
        best, score = await search.best_in_training()
        return Choice(final=best.id, stopped_by=stopped_by, repeats=0, score=score)
    repeats = allowance.affordable_repeats(search.kept)
    return Choice(final=search.kept.id, stopped_by=stopped_by, repeats=repeats)


async def _follow(
    strategy: Strategy, search: RecordedSearch, job: Job, editor: Editor, allowance: Allowance
) -> StoppedBy:
    if job.settings.test_now:
        search.kept = job.folder.repository.load(job.journal.kept or job.start.id)
        return "test_now"
    try:
        search.begin_round()
        await strategy.search(search)
    except DoesNotFit as short_of:
        if not search.rounds_done and search.kept == search.start:
            # A verdict on no search at all would close the run and waste what it bought.
            cost = search.cost_to_go_on() + Cost(editor.typical_cost * strategy.turns)
            batch = allowance.unbought(
                [search.kept], search.tasks, allowance.test_numbers(search.repeats)
            )
            needed = allowance.cap_for(short_of.cap, sum([batch] * (strategy.passes - 1), cost))
            problem = f"The cap does not buy one round and the test. That needs about {needed}"
            if job.meter.spent == Cost():
                raise BadInput(f"{problem}. Nothing was spent.") from None
            raise Paused(f"{problem}, going by the costs so far.") from None
        job.observer.say("The search stops here, to leave enough of the cap for the test.")
        return short_of.cap
    return "rounds" if search.round == search.most_rounds else "patience"


def _same_model(settings: Settings) -> bool:
    evolver = settings.evolver_role
    return evolver is not None and evolver.model == settings.roles.solver.model


async def _test(
    job: Job, finals: dict[str, Candidate], repeats: int, allowance: Allowance
) -> tuple[Scores, Scores]:
    evaluator, tasks, numbers = allowance.evaluator, allowance.test, allowance.test_numbers(repeats)

    def rivals(task: Task) -> list[Candidate]:
        return list(dict.fromkeys([job.start, finals[task.id]]))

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
