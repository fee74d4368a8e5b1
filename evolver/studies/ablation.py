"""`ablate`: a candidate without each of its parts in turn, on tasks that are not the test's."""

from pathlib import Path

from burnish.core.errors import BadInput
from burnish.core.observer import Observer
from burnish.core.records import Record, Task
from burnish.core.run_folder import is_run_folder, read_folder, stored_settings
from burnish.core.settings import Settings
from burnish.core.stats import estimate
from burnish.core.study_results import AblateResult
from burnish.core.text import digest, normalize, write_atomically
from burnish.core.tree import Tree, diff, remove_tree, write_tree
from burnish.evolver.context.context import Job
from burnish.evolver.context.manifest import require_manifest
from burnish.evolver.context.opening import open_job
from burnish.evolver.plan import study_plan
from burnish.evolver.result import current_run
from burnish.evolver.studies.base import Buyer, Fields, conduct
from burnish.evolver.studies.parts import parts_of
from burnish.evolver.studies.pruning import CONFIRMING, Ablation


class Origin(Record):
    """The run in whose folder the candidate lies, if there is one."""

    start: str | None = None
    test: list[str] = []


def settings_of(run: Path) -> Fields:
    """A finished run's settings, with its result in place of its start."""
    result, stored = current_run(run), Settings.model_validate(stored_settings(run))
    if result.status != "finished":
        raise BadInput(f"{run} has no result yet. Finish it with `burnish resume`.")
    skills, harness = (Path(result.best, name) for name in ("skills", "harness"))
    return stored.model_dump() | {
        "skill": skills if skills.is_dir() else None,
        "harness": harness if harness.is_dir() else None,
        "entry": stored.entry_point if harness.is_dir() else None,
        "reference": [],
        "warm_start": None,
        "frozen": [],
        "allow_missing": False,
    }


async def ablate(settings: Settings, observer: Observer) -> AblateResult:
    async with open_job("ablate", settings, observer) as job:
        settings, repeats = job.settings, job.settings.run_repeats
        origin = _origin(job)
        tasks = _open_tasks(job, set(origin.test))
        earlier = job.folder.repository.load(origin.start).files if origin.start else None
        parts = parts_of(job.start.files, earlier, runs_code=settings.solver != "chat")
        if not parts:
            raise BadInput(
                "There is nothing to leave out. Give --skill, or name a run that changed something."
            )
        planned = tasks * (repeats * (1 + len(parts) + 2 * CONFIRMING))
        buy = Buyer(job, await job.evaluator(tasks), len(planned))
        study = Ablation(
            buy, job.folder.repository.save, job.start, tasks, repeats, settings.margin
        )
        solver = buy.evaluator.solver
        steps = (
            f"{repeats} at each of {len(tasks)} tasks, whole and without each of {len(parts)} "
            f"parts; then {CONFIRMING * repeats} each, whole and pruned"
        )
        observer.say(study_plan(job, solver, planned, steps))
        _warn_of_few_tasks(job, tasks)

        async def work() -> Fields:
            needed = [
                part
                for part in parts
                if part.kind == "harness"
                and await solver.why_it_cannot_start(study.less(part), tasks, must_run=True)
            ]
            whole, worths = await study.weigh([part for part in parts if part not in needed])
            job.warn_of_faults("Of the whole candidate's attempts", whole)
            # Where nothing is solved, anything at all is no worse.
            prunings, pruned = await study.prune(worths) if whole.mean else ([], None)
            return {
                "tasks": len(tasks),
                "score": whole.mean,
                "margin": settings.margin,
                "parts": [worths.get(part) or study.worth(part, None) for part in parts],
                "prunings": prunings,
                "pruned": _offer(job, pruned.files if pruned else None),
            }

        return await conduct(job, AblateResult, work)


def _origin(job: Job) -> Origin:
    """Recorded, so that it holds even if the run's folder is gone on a resume."""
    places = [path for path in (job.settings.harness, job.settings.skill) if path]
    key = f"origin/{digest(*map(str, places))}"
    run = next((up for path in places for up in path.parents if is_run_folder(up)), None)
    if run is None:
        return job.journal.get(key, Origin) or Origin()
    with read_folder(run) as folder:
        binding = require_manifest(folder)
        start = job.folder.repository.keep(folder.repository.load(binding.start).files)
    searched = set(binding.searched)
    test = [_question(task) for task in binding.given if task.id not in searched]
    return job.journal.add(key, Origin(start=start, test=test))


def _question(task: Task) -> str:
    return digest(normalize(task.input).split(), task.files, task.scenario)


def _open_tasks(job: Job, sealed: set[str]) -> list[Task]:
    """The run's own test is left out too, since another seed or one more row redraws the split."""
    split = job.settings.split
    if split == "test":
        raise BadInput("To prune on test tasks would tune the skill to them. Use train or val.")
    tasks = [
        task
        for task in job.inputs.tasks
        if task.split in ([split] if split else ["train", "val"]) and _question(task) not in sealed
    ]
    if not tasks:
        raise BadInput(
            f"No task is in the {split or 'train or val'} split, and test tasks are never "
            "borrowed. Mark some rows so, or choose another --split."
        )
    return tasks


def _warn_of_few_tasks(job: Job, tasks: list[Task]) -> None:
    units = len({task.unit for task in tasks})
    if (least := -estimate([0] * units).low) >= job.settings.margin:
        job.observer.warn(
            f"With {units} independent tasks, even equal scores leave room for a loss of "
            f"{100 * least:.1f} points. To be offered a pruned candidate, add tasks or raise "
            "--margin."
        )


def _offer(job: Job, pruned: Tree | None) -> str | None:
    folder, changes = job.folder.path / "pruned", job.folder.path / "pruned.diff"
    for earlier in (folder, changes):  # offered under another margin
        remove_tree(earlier)
    if pruned is None:
        return None
    folder.mkdir()
    write_tree(folder, pruned)
    write_atomically(changes, diff(job.start.files, pruned))
    return str(folder)
