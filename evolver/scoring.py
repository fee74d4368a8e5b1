"""`eval`: one skill's score, with the same ledger, cap and failure rules as a run."""

import asyncio

from burnish.core.errors import BadInput, Paused, Waiting
from burnish.core.meter import DoesNotFit, total_spent
from burnish.core.observer import Observer
from burnish.core.results import EvalResult, Status
from burnish.core.scores import Scores
from burnish.core.settings import Settings
from burnish.core.stats import estimate
from burnish.core.tree import replace_tree
from burnish.evolver.allowance import Allowance
from burnish.evolver.job import INTERRUPTED, Job, pausing_on_faults
from burnish.evolver.opening import open_job
from burnish.evolver.plan import eval_plan
from burnish.evolver.traces import details


async def evaluate(settings: Settings, observer: Observer) -> EvalResult:
    async with open_job("eval", settings, observer) as job:
        tasks = job.inputs.split(settings.split) if settings.split else job.inputs.tasks
        if not tasks:
            raise BadInput(f"No task is in the {settings.split} split. Choose another --split.")
        evaluator, repeats = await job.evaluator(tasks), settings.repeats or 1

        def publish(status: Status, reason: str | None = None) -> EvalResult:
            return _publish(job, evaluator.recorded(job.start, tasks, repeats), status, reason)

        observer.say(eval_plan(job, evaluator.solver, tasks, repeats))
        try:
            with pausing_on_faults():
                publish("running")
                await evaluator.attempt("Solving", "eval", [job.start], tasks, repeats)
        except DoesNotFit as short_of:
            allowance = Allowance(evaluator, job.start, tasks, [], repeats)
            allowance.measure(job.start, tasks)
            needed = allowance.cap_for(short_of.cap, allowance.round_cost(job.start))
            return publish("paused", f"The cap ran out. The rest needs about {needed}.")
        except Waiting:
            return publish("waiting")
        except Paused as pause:
            return publish("paused", str(pause))
        except (BadInput, asyncio.CancelledError) as stop:
            publish("paused", str(stop) or INTERRUPTED)
            raise
        return publish("finished")


def _publish(job: Job, scores: Scores, status: Status, reason: str | None) -> EvalResult:
    if status == "finished":
        job.warn_of_faults("Of the attempts", scores)
        replace_tree(job.folder.path / "results", details(scores, job.workplace.load))
    low, high, _ = estimate(list(scores.by_unit().values()), floor=0)
    result = EvalResult(
        **job.folder.standing(status, "judge"),
        reason=reason,
        tasks=len(scores.tasks),
        attempts=len(scores.trials) - scores.missing,
        score=scores.mean,
        ci95=(low, high),
        missing=scores.missing,
        causes=scores.causes,
        judge_agreement=scores.judge_agreement,
        spent=total_spent(job.folder.ledger, job.journal.remarks("unmetered")),
        warnings=job.inputs.warnings + job.journal.remarks("warning"),
        opened=job.settings.opened,
    )
    job.folder.save_result(result)
    return result
