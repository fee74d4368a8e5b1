"""A run: search on the training tasks, fix the final candidate, then open the test once."""

import asyncio
from contextlib import closing

from burnish.adapters.files import origins
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Paused
from burnish.core.meter import Cost, DoesNotFit
from burnish.core.observer import Observer
from burnish.core.results import Comparison, RunResult, StoppedBy
from burnish.core.scores import compare, no_difference
from burnish.core.settings import Settings
from burnish.evolver.allowance import Allowance
from burnish.evolver.editors.choose import choose_editor
from burnish.evolver.editors.host import Waiting
from burnish.evolver.job import INTERRUPTED, Job, open_job, pausing_on_faults
from burnish.evolver.journal import Choice, Conclusion
from burnish.evolver.outcome import publish
from burnish.evolver.plan import run_plan
from burnish.evolver.seal import leaked
from burnish.evolver.search import Search
from burnish.evolver.strategies import STRATEGIES


async def run(settings: Settings, observer: Observer, regrade: bool = False) -> RunResult:
    async with open_job("run", settings, observer, regrade) as job:
        try:
            with pausing_on_faults():
                if not job.journal.conclusion:
                    publish(job.folder, "running")
                    await _work(job)
        except Waiting:
            return publish(job.folder, "waiting")
        except Paused as pause:
            return publish(job.folder, "paused", str(pause))
        except (BadInput, asyncio.CancelledError) as stop:
            publish(job.folder, "paused", str(stop) or INTERRUPTED)
            raise
        return publish(job.folder, "finished")


async def _work(job: Job) -> None:
    train = job.inputs.split("train")
    test = [] if job.settings.no_holdout else job.inputs.split("test")
    evaluator = await job.evaluator(train + test)
    allowance = Allowance(evaluator, job.start, train, test, job.settings.run_repeats)
    choice = job.journal.choice or job.journal.add("choice", await _search(job, allowance))
    final = job.folder.repository.load(choice.final)
    if found := leaked(final.files, job.start.files, train, test):
        job.journal.remark("unsealed", f"the candidate quotes test tasks: {origins(found)}")
    comparison = await _test(job, final, choice.repeats, allowance) if test else None
    job.journal.add("conclusion", Conclusion(test=comparison))


async def _search(job: Job, allowance: Allowance) -> Choice:
    stopped_by: StoppedBy = "rounds"
    with closing(await choose_editor(job)) as editor:
        if not job.journal.rounds():
            job.observer.say(run_plan(job, allowance.evaluator.solver, editor))
        search = Search(job, allowance.evaluator, editor, allowance)
        try:
            await STRATEGIES[job.settings.strategy](search)
        except DoesNotFit as short_of:
            if not search.rounds_done:
                # A verdict on no search at all would close the run and waste what it bought.
                needed = allowance.cap_for(
                    short_of.cap, search.cost_to_go_on() + Cost(editor.typical_cost)
                )
                problem = f"The cap does not buy one round and the test. That needs about {needed}"
                if job.meter.spent == Cost():
                    raise BadInput(f"{problem}. Nothing was spent.") from None
                raise Paused(f"{problem}, going by the costs so far.") from None
            stopped_by = short_of.cap
            job.observer.say("The search stops here, to leave enough of the cap for the test.")
    if not allowance.test:
        best, score = await search.best_in_training()
        return Choice(final=best.id, stopped_by=stopped_by, repeats=0, score=score)
    repeats = allowance.affordable_repeats(search.kept)
    return Choice(final=search.kept.id, stopped_by=stopped_by, repeats=repeats)


async def _test(job: Job, final: Candidate, repeats: int, allowance: Allowance) -> Comparison:
    evaluator, tasks = allowance.evaluator, allowance.test
    if final == job.start:
        return no_difference(tasks)  # and the test stays unopened

    job.meter.held_back = Cost()
    try:
        await evaluator.attempt("Test", "test", [job.start, final], tasks, repeats)
    except DoesNotFit as short_of:
        if not job.settings.allow_missing:
            for candidate in (job.start, final):
                allowance.measure(candidate, tasks)
            needed = allowance.cap_for(short_of.cap, allowance.test_cost(final, repeats))
            raise Paused(f"The cap ran out during the test. Resume with {needed}.") from None
    before, after = (evaluator.recorded(c, tasks, repeats) for c in (job.start, final))
    job.warn_of_faults("Of the start's test attempts", before)
    job.warn_of_faults("Of the candidate's test attempts", after)
    return compare(before, after)
