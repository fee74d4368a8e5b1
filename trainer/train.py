"""A training: check everything, fine-tune on the data, co-evolve, and write the model."""

import asyncio
import gc
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

import torch

from burnish.core.errors import Paused
from burnish.core.meter import Cap, DoesNotFit, total_spent
from burnish.core.observer import Observer
from burnish.core.records import Record, Task
from burnish.core.results import Spent
from burnish.core.settings import Settings
from burnish.core.tree import replace_tree
from burnish.evolver.context.context import pausing_on_faults
from burnish.evolver.context.opening import open_job
from burnish.trainer.config import TrainConfig, claimed, fix, lessons_from, policy_of, rollouts_for
from burnish.trainer.data.rows import Row, mark, trained_on, write_trained_on
from burnish.trainer.distributed import ProcessGroup
from burnish.trainer.options import Options
from burnish.trainer.plan import training_plan
from burnish.trainer.rl.grpo import STEPS, Step, coevolve
from burnish.trainer.rl.learner import Learner
from burnish.trainer.rl.loggers import require_loggers
from burnish.trainer.rl.rollouts import RolloutRunner
from burnish.trainer.sft import fine_tune
from burnish.trainer.weights import Weights


class TrainResult(Record):
    status: Literal["finished", "failed"] = "finished"
    stopped_by: Cap | Literal["rounds"] = "rounds"
    model: str | None = None  # its folder
    revision: str | None = None
    sft_replies: int = 0
    updates: int = 0
    skipped: int = 0
    spent: Spent = Spent()


def plan(settings: Settings, options: Options, rows: list[Row], observer: Observer) -> str:
    course, tasks = _prepare(settings, options, rows, ProcessGroup(), observer)
    return training_plan(course, settings, tasks, ProcessGroup())


def train(
    settings: Settings, options: Options, rows: list[Row], observer: Observer
) -> TrainResult | None:
    """None on every process but the first."""
    team = ProcessGroup()
    if not team.leads:
        course = team.share()
        learner = _learner(course, team, Observer())
        while (samples := team.share()) is not None:
            learner.learn(samples)
        return None

    assert settings.out
    with claimed(settings.out), _pausing_without_memory():
        course, tasks = _prepare(settings, options, rows, team, observer)
        fix(course, rows)
        observer.say(training_plan(course, settings, tasks, team))
        learner = _learner(team.share(course), team, observer)
        result = TrainResult(revision=course.base.revision, sft_replies=len(course.lessons))
        if options.steps:
            result = asyncio.run(_coevolve(settings, course, learner, team, observer, result))
        team.share(None)
        if options.steps and not result.updates:
            return result.model_copy(update={"status": "failed"})
        known = {each for row in rows for each in row.problem} | set(map(mark, tasks))
        return result.model_copy(update={"model": str(_write_model(course, learner, known))})


@contextmanager
def _pausing_without_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise Paused(
            "The GPU ran out of memory. Lower `roles.evolver.context_tokens` or `max_tokens`, or "
            "serve the rollouts on another GPU. Then run this again."
        ) from None


def _prepare(
    settings: Settings, options: Options, rows: list[Row], team: ProcessGroup, observer: Observer
) -> tuple[TrainConfig, list[Task]]:
    """Whatever would stop GRPO is found now, and not after hours of SFT."""
    assert settings.out
    require_loggers(options.report_to)
    base = policy_of(settings, options, settings.out)
    rollouts = rollouts_for(base.role, options, team.device.type)
    course = TrainConfig(settings.out, base, options, settings.seed, rollouts)

    async def checked_tasks() -> list[Task]:
        async with _arena(settings, course, observer) as arena:
            return arena.job.inputs.tasks

    tasks = asyncio.run(checked_tasks()) if options.steps else []
    held_out = [task for task in tasks if task.split == "test"]
    lessons = lessons_from(rows, base.template(), held_out, course.window, observer)
    return replace(course, lessons=lessons), [task for task in tasks if task.split == "train"]


@asynccontextmanager
async def _arena(
    settings: Settings, course: TrainConfig, observer: Observer
) -> AsyncIterator[RolloutRunner]:
    policy = course.base.role.model_copy(update={"price": (0, 0)})
    roles = settings.roles.model_copy(update={"evolver": policy})
    own = settings.model_copy(update={"out": course.out / "search", "roles": roles})
    async with open_job("run", own, observer) as job:
        with pausing_on_faults():
            yield await RolloutRunner.open(
                job, f"Step {{}}/{settings.rounds * course.options.steps}"
            )


def _learner(course: TrainConfig, team: ProcessGroup, observer: Observer) -> Learner:
    options, base = course.options, course.base
    if course.lessons and not course.after_sft.exists():
        fine_tune(course, team, observer)
        gc.collect()
        torch.cuda.empty_cache()
    team.wait()
    weights = Weights(base, options, team.device, course.seed)
    if team.leads and options.steps:
        weights.freeze_snapshot()
    learner = Learner(weights, team, options.grpo_rate, base.role.temperature or 1)
    saved = [course.checkpoint, course.after_sft] if options.steps else [course.after_sft]
    if latest := next(filter(Path.exists, saved), None):
        learner.load(latest)
    team.wait()
    return learner


async def _coevolve(
    settings: Settings,
    course: TrainConfig,
    learner: Learner,
    team: ProcessGroup,
    observer: Observer,
    result: TrainResult,
) -> TrainResult:
    async with _arena(settings, course, observer) as arena:
        job, stopped_by = arena.job, "rounds"
        try:
            await coevolve(arena, course, learner, team)
        except DoesNotFit as short_of:
            stopped_by = short_of.cap
        replace_tree(course.out / "best", arena.search.kept.files)
        steps = job.journal.all_under(STEPS, Step)
        updates = sum(step.updated for step in steps)
        spent = total_spent(job.folder.ledger, job.journal.remarks("unmetered"))
    counts = {"updates": updates, "skipped": len(steps) - updates}
    return result.model_copy(update=counts | {"stopped_by": stopped_by, "spent": spent})


def _write_model(course: TrainConfig, learner: Learner, known: set[str]) -> Path:
    """Built aside and renamed, so that a kill cannot leave half a model."""
    folder, draft = course.out / "model", course.out / "model.part"
    learner.weights.save_model(course.base, draft)
    write_trained_on(draft, known | (trained_on(course.base.folder) or set()))
    shutil.rmtree(folder, ignore_errors=True)
    return draft.rename(folder)
