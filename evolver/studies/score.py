"""`eval`: one skill's score, with the same ledger, cap and failure rules as a run."""

from burnish.core.observer import Observer
from burnish.core.results import EvalResult
from burnish.core.settings import Settings
from burnish.core.stats import estimate
from burnish.core.tree import replace_tree
from burnish.evolver.context.opening import open_job
from burnish.evolver.evaluate.traces import details
from burnish.evolver.plan import eval_plan
from burnish.evolver.studies.base import Buyer, Fields, chosen_tasks, conduct


async def evaluate(settings: Settings, observer: Observer) -> EvalResult:
    async with open_job("eval", settings, observer) as job:
        tasks, repeats = chosen_tasks(job), job.settings.repeats or 1
        evaluator = await job.evaluator(tasks)

        async def work() -> Fields:
            buy = Buyer(job, evaluator)
            (scores,) = await buy("Solving", "eval", [job.start], tasks, range(repeats))
            job.warn_of_faults("Of the attempts", scores)
            replace_tree(job.folder.path / "results", details(scores, job.runtime.load))
            return so_far()

        def so_far() -> Fields:
            scores = evaluator.recorded(job.start, tasks, repeats)
            return {
                "tasks": len(scores.tasks),
                "attempts": len(scores.trials) - scores.missing,
                "score": scores.mean,
                "ci95": estimate(list(scores.by_unit().values()), floor=0)[:2],
                "missing": scores.missing,
                "causes": scores.causes,
                "judge_agreement": scores.judge_agreement,
            }

        observer.say(eval_plan(job, evaluator.solver, tasks, repeats))
        return await conduct(job, EvalResult, work, so_far)
