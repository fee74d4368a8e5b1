"""The search: follow the strategy until it ends or the cap does, and fix the final candidate."""

from contextlib import closing
from dataclasses import replace
from typing import NamedTuple, get_args

from burnish.adapters.tables.tasks import origins
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Paused
from burnish.core.meter import Cap, Cost, DoesNotFit
from burnish.core.records import Task
from burnish.core.results import StoppedBy
from burnish.core.settings import Settings
from burnish.evolver.context.context import Job
from burnish.evolver.context.journal import Choice, scores_key
from burnish.evolver.context.leaks import leaked
from burnish.evolver.edit.editors.base import Editor
from burnish.evolver.edit.editors.choose import choose_editor
from burnish.evolver.evaluate.budget import BudgetPlanner
from burnish.evolver.evaluate.evaluator import Evaluator
from burnish.evolver.plan import run_plan
from burnish.evolver.search.recorded import RecordedSearch
from burnish.evolver.strategies.load import load_strategy
from burnish.kinds.strategies import StrategyKind as Strategy


class Found(NamedTuple):
    final: Candidate  # of the last search
    finals: dict[str, Candidate]  # by the id of the task that each is tested on
    repeats: int  # that the cap leaves for the test
    allowance: BudgetPlanner


async def search_all(job: Job, evaluator: Evaluator, test: list[Task]) -> Found:
    """One search, after one for each fold if there are folds."""
    searches, strategy, settings = job.searches(), job.settings.strategy_kind, job.settings
    if settings.test_now and job.inputs.folds and job.journal.kept in (None, job.start.id):
        raise BadInput(
            "--test-now would leave the folds untested, since the search on all tasks has kept "
            "nothing yet. Resume without it until it has."
        )
    finals: dict[str, Candidate] = {}
    for place, search in enumerate(searches, 1):
        train, held_out = search.inputs.split("train"), search.inputs.split("test")
        allowance = BudgetPlanner(
            evaluator,
            job.start,
            train,
            test,
            settings.run_repeats,
            later_searches=len(searches) - place,
            opening_repeats=strategy.opening_repeats,
            scores_its_edit=not (
                strategy.keeps_every_edit and test
            ),  # with no test, the last is scored
        )
        journal = search.journal
        choice = journal.choice or journal.add(
            "choice", await _search(replace(search, settings=settings), strategy, allowance, job)
        )
        final = job.folder.repository.load(choice.final)
        finals |= {task.id: final for task in held_out}
        if test and (quoted := leaked(final.files, job.start.files, train, held_out)):
            journal.remark("unsealed", f"the candidate quotes test tasks: {origins(quoted)}")
        if choice.stopped_by in get_args(Cap):  # the folds must be evidence about one procedure
            rounds = max((each.round for each in journal.exchanges()), default=1)
            settings = settings.model_copy(update={"rounds": rounds})
    return Found(final, finals, choice.repeats, allowance)


async def _search(job: Job, strategy: Strategy, allowance: BudgetPlanner, whole: Job) -> Choice:
    with closing(await choose_editor(job)) as editor:
        if not whole.searches()[0].journal.has(scores_key(1)):
            job.observer.say(run_plan(whole, allowance.evaluator.solver, editor))
        if job.settings.strategy == "gsme" and _same_model(job.settings):
            job.warn("GSME expects an evolver that is stronger than the solver, and not the same.")
        search = RecordedSearch(job, editor, allowance)
        stopped_by = await _follow(strategy, search, job, editor, allowance)
    if not allowance.test:
        best, score = await search.best_in_training()
        return Choice(final=best.id, stopped_by=stopped_by, repeats=0, score=score)
    repeats = allowance.affordable_repeats(search.kept)
    return Choice(final=search.kept.id, stopped_by=stopped_by, repeats=repeats)


async def _follow(
    strategy: Strategy, search: RecordedSearch, job: Job, editor: Editor, allowance: BudgetPlanner
) -> StoppedBy:
    if job.settings.test_now:
        search.kept = job.folder.repository.load(job.journal.kept or job.start.id)
        return "test_now"
    try:
        search.begin_round()
        await load_strategy(job.settings.strategy)(search)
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
