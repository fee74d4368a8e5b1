"""`verify`: writing a contract, and checking a skill against one."""

from dataclasses import dataclass
from pathlib import Path

from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Paused
from burnish.core.observer import Observer
from burnish.core.records import Task
from burnish.core.run_folder import read_folder
from burnish.core.scores import Scores
from burnish.core.settings import Settings
from burnish.core.study_results import VerifyResult
from burnish.evolver.context.manifest import require_manifest
from burnish.evolver.context.opening import open_job
from burnish.evolver.evaluate.monitor import Purpose
from burnish.evolver.plan import study_plan
from burnish.evolver.studies import contract, regression
from burnish.evolver.studies.base import Buyer, Fields, chosen_tasks, conduct
from burnish.evolver.studies.junit import write_junit


@dataclass(frozen=True)
class Thorough(Buyer):
    """One missing attempt pauses it, since a check that passes must have checked everything."""

    async def __call__(
        self,
        title: str,
        purpose: Purpose,
        candidates: list[Candidate],
        tasks: list[Task],
        numbers: range,
    ) -> list[Scores]:
        (scores,) = await super().__call__(title, purpose, candidates, tasks, numbers)
        if scores.missing and not self.job.settings.allow_missing:
            raise Paused(
                f"{scores.missing} attempts are missing, and none was scored as wrong. Resume, "
                "with --allow-missing to go on without them."
            )
        if purpose == "test":
            self.job.warn_of_faults("Of the attempts", scores)
        return [scores]


async def write(settings: Settings, observer: Observer) -> VerifyResult:
    settings, path = _with_contract(settings)
    contract.require_replaceable(path)
    async with open_job("verify --write", settings, observer) as job:
        tasks, repeats = chosen_tasks(job), job.settings.repeats or regression.REPEATS
        recorded = regression.recorded_repeats(repeats)
        buy = Thorough(job, await job.evaluator(tasks), len(tasks) * (repeats + recorded))
        steps = f"{repeats} at each of {len(tasks)} tasks, then {recorded} more at each one solved"
        observer.say(study_plan(job, buy.evaluator.solver, tasks * (repeats + recorded), steps))

        async def work() -> Fields:
            promises = await regression.promise(buy, job.start, tasks, repeats)
            if not any(promise.passed for promise in promises.values()):
                raise BadInput(
                    "No task is reliably solved, so no contract was written. If your grader "
                    "gives partial scores, lower --pass-at."
                )
            written = contract.Contract(
                burnish_contract=contract.VERSION,
                model=f"{job.roles['solver'].provider}/{job.roles['solver'].public_name}",
                pass_at=job.settings.pass_at,
                tasks=promises,
            )
            contract.write_contract(path, written)
            return {"verdict": "written", **_coverage(path, len(promises), tasks)}

        return await conduct(job, VerifyResult, work)


async def verify(settings: Settings, observer: Observer) -> VerifyResult:
    settings, path = _with_contract(settings)
    # Written first as well, so that a check that dies leaves no earlier pass behind.
    write_junit(settings.junit, VerifyResult(status="running", out=str(settings.out)))
    promised = contract.read_contract(path)
    if "pass_at" in settings.model_fields_set and settings.pass_at != promised.pass_at:
        raise BadInput(
            f"The contract counts passes at --pass-at {promised.pass_at:g}. Use that, or run "
            "`burnish verify --write` again."
        )
    settings = settings.model_copy(update={"pass_at": promised.pass_at})
    async with open_job("verify", settings, observer) as job:
        # Whatever --split says, since one more row can redraw the split.
        given, repeats = job.inputs.tasks, job.settings.repeats or regression.REPEATS
        pairs = contract.promised_tasks(promised, given)
        tasks = [task for task, _ in pairs]
        buy = Thorough(job, await job.evaluator(tasks))
        steps = f"{repeats} at each of {len(tasks)} tasks; further ones if any look worse"
        observer.say(study_plan(job, buy.evaluator.solver, tasks * repeats, steps))

        async def work() -> Fields:
            finding = await regression.check(buy, job.start, pairs, repeats)
            checks, now = finding.checks(), [standing.now for standing in finding.standings]
            return _coverage(path, len(tasks), given) | {
                "verdict": "regressed" if finding.has_regressed else "held",
                "change": finding.change,
                "broken": [each.id for each in checks if each.state == "broken"],
                "weaker": [each.id for each in checks if each.state == "weaker"],
                "checks": checks,
                "missing": sum(len(scored.trials) - len(scored.scores) for scored in now),
            }

        result = await conduct(job, VerifyResult, work)
        write_junit(settings.junit, result)
        return result


async def resume(settings: Settings, observer: Observer) -> VerifyResult:
    assert settings.out
    with read_folder(settings.out) as folder:
        is_check = require_manifest(folder).kind == "verify"
    return await (verify if is_check else write)(settings, observer)


def _with_contract(settings: Settings) -> tuple[Settings, Path]:
    path = settings.contract or Path(contract.DEFAULT_NAME).resolve()
    return settings.model_copy(update={"contract": path}), path


def _coverage(path: Path, covered: int, given: list[Task]) -> Fields:
    return {"contract": str(path), "tasks": covered, "uncovered": len(given) - covered}
