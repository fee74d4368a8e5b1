"""A comparing `eval`: each skill against the first, paired, on every model and benchmark."""

from contextlib import AsyncExitStack
from pathlib import Path

from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput
from burnish.core.observer import Observer
from burnish.core.scores import Scores, compare, no_difference
from burnish.core.stats import estimate, verdict
from burnish.core.study_results import Cell, CompareResult, Row
from burnish.core.text import digest
from burnish.core.tree import replace_tree
from burnish.evolver.context.context import Job
from burnish.evolver.context.inputs import StoredInputs, read_start
from burnish.evolver.context.opening import open_beside, open_job
from burnish.evolver.evaluate.traces import details
from burnish.evolver.plan import study_plan
from burnish.evolver.studies.base import Buyer, Fields, chosen_tasks, conduct
from burnish.evolver.studies.grid import Grid, Setup


async def transfer(grid: Grid, observer: Observer) -> CompareResult:
    settings = grid.rows()
    async with open_job("compare", settings[0], observer) as whole, AsyncExitStack() as stack:
        # Every row is read before any is paid for.
        jobs = [await stack.enter_async_context(open_beside(whole, each)) for each in settings]
        private = {path for job in jobs for path in job.inputs.private}
        arms = [_candidates(job, grid, private) for job in jobs]
        planned = sum(len(chosen_tasks(job)) * _repeats(job) * len(grid.arms) for job in jobs)
        grid.save(whole.folder.path)
        rows: list[Row] = []

        async def work() -> Fields:
            observer.say(f"{len(jobs)} rows of {len(grid.arms)} skills: {planned} attempts in all")
            for setup, job, candidates in zip(grid.setups, jobs, arms, strict=True):
                async with job.resources:  # so that one local model is in memory at a time
                    rows.append(await _row(len(rows) + 1, setup, job, candidates, planned))
            return {"rows": rows}

        return await conduct(whole, CompareResult, work, lambda: {"rows": rows})


def _candidates(job: Job, grid: Grid, private: set[Path]) -> dict[str, Candidate]:
    nothing = StoredInputs([], [], {}, {})
    return {
        name: job.folder.repository.save(
            read_start(job.settings.model_copy(update=arm), private, nothing)
        )
        for name, arm in grid.arms.items()
    }


def _repeats(job: Job) -> int:
    return job.settings.repeats or 1


async def _row(
    number: int, setup: Setup, job: Job, arms: dict[str, Candidate], planned: int
) -> Row:
    tasks, repeats, model = chosen_tasks(job), _repeats(job), str(job.settings.roles.solver.model)
    buy = Buyer(job, await job.evaluator(tasks), planned)
    solver = buy.evaluator.solver
    # Two settings files may give one name to the models of two servers.
    solver.key = digest(solver.key, str(setup.config))
    for name, candidate in arms.items():
        if why := await solver.why_it_cannot_start(candidate, tasks, must_run=False):
            raise BadInput(f"The harness of {name} cannot start: it {why}\nCheck --entry.")
    steps = f"{repeats} at each of {len(tasks)} tasks, for each of {len(arms)} skills"
    job.observer.say(study_plan(job, solver, tasks * repeats * len(arms), steps))

    title = f"{setup.benchmark}, {model}"
    found = await buy(title, "eval", list(arms.values()), tasks, range(repeats))
    cells: list[Cell] = []
    for place, (name, scores) in enumerate(zip(arms, found, strict=True), 1):
        job.warn_of_faults(f"Of the attempts of {name} on {title}", scores)
        folder = job.folder.path / "results" / f"row-{number}" / f"skill-{place}"
        replace_tree(folder, details(scores, job.runtime.load))
        cells.append(_cell(name, scores, found[0] if cells else None))
    return Row(benchmark=setup.benchmark, model=model, tasks=len(tasks), cells=cells)


def _cell(name: str, scores: Scores, first: Scores | None) -> Cell:
    effect = first and compare(first, scores)
    is_same = first and first.candidate == scores.candidate
    return Cell(
        skill=name,
        score=scores.mean,
        ci95=estimate(list(scores.by_unit().values()), floor=0)[:2],
        missing=scores.missing,
        usd=round(sum(trial.usd for trial in scores.trials), 9),
        effect=no_difference([scored.task for scored in scores.tasks]) if is_same else effect,
        verdict="unchanged" if is_same else verdict(*effect.ci95) if effect else None,
    )
