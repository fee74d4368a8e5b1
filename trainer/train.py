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
from burnish.core.meter import Cap, CapExceeded
from burnish.core.observer import Observer
from burnish.core.records import Record, Task
from burnish.core.results import Spent
from burnish.core.settings import Settings
from burnish.core.tree import replace_tree
from burnish.evolver.context.lifecycle import pausing_on_faults
from burnish.evolver.context.open_run import open_run
from burnish.evolver.context.problem import Problem
from burnish.trainer.config import (
    TrainConfig,
    choose_rollout_backend,
    fetch_policy,
    lock_folder,
    record_inputs,
    sft_samples_from,
)
from burnish.trainer.data.rows import TrainingRow, task_mark, trained_on, write_trained_on
from burnish.trainer.distributed import ProcessGroup
from burnish.trainer.options import TrainOptions
from burnish.trainer.plan import training_plan
from burnish.trainer.rl.grpo import STEPS, TrainingStep, coevolve
from burnish.trainer.rl.learner import Learner
from burnish.trainer.rl.loggers import require_loggers
from burnish.trainer.rl.rollouts import RolloutRunner
from burnish.trainer.sft import fine_tune
from burnish.trainer.weights import Weights


class TrainResult(Record):
    """The result of `burnish train`."""

    status: Literal["finished", "failed"] = "finished"
    stopped_by: Cap | Literal["rounds"] = "rounds"
    model: str | None = None  # its folder
    revision: str | None = None
    sft_replies: int = 0
    updates: int = 0
    skipped: int = 0
    spent: Spent = Spent()


def plan(
    settings: Settings, options: TrainOptions, rows: list[TrainingRow], observer: Observer
) -> str:
    """Check everything as for a training, and return its plan."""
    config, tasks = _prepare(settings, options, rows, ProcessGroup(), observer)
    return training_plan(config, settings, tasks, ProcessGroup())


def train(
    settings: Settings, options: TrainOptions, rows: list[TrainingRow], observer: Observer
) -> TrainResult | None:
    """Run SFT, then GRPO. Only rank 0 returns a result; the others compute gradients for it."""
    processes = ProcessGroup()
    if not processes.is_main:
        config = processes.broadcast()
        learner = _load_learner(config, processes, Observer())
        while (samples := processes.broadcast()) is not None:
            learner.learn(samples)
        return None

    assert settings.out
    with lock_folder(settings.out), _pausing_without_memory():
        config, tasks = _prepare(settings, options, rows, processes, observer)
        record_inputs(config, rows)
        observer.say(training_plan(config, settings, tasks, processes))
        learner = _load_learner(processes.broadcast(config), processes, observer)
        result = TrainResult(revision=config.base.revision, sft_replies=len(config.sft_samples))
        if options.steps:
            result = asyncio.run(_coevolve(settings, config, learner, processes, observer, result))
        processes.broadcast(None)
        if options.steps and not result.updates:
            return result.model_copy(update={"status": "failed"})
        known = {each for row in rows for each in row.problem} | set(map(task_mark, tasks))
        return result.model_copy(update={"model": str(_write_model(config, learner, known))})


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
    settings: Settings,
    options: TrainOptions,
    rows: list[TrainingRow],
    processes: ProcessGroup,
    observer: Observer,
) -> tuple[TrainConfig, list[Task]]:
    """Return the config and the training tasks. What would stop GRPO is found now, before SFT."""
    assert settings.out
    require_loggers(options.report_to)
    base = fetch_policy(settings, options, settings.out)
    rollouts = choose_rollout_backend(base.role, options, processes.device.type)
    config = TrainConfig(settings.out, base, options, settings.seed, rollouts)

    async def checked_tasks() -> list[Task]:
        async with _open_runner(settings, config, observer) as (_, problem):
            return problem.inputs.tasks

    tasks = asyncio.run(checked_tasks()) if options.steps else []
    held_out = [task for task in tasks if task.split == "test"]
    sft_samples = sft_samples_from(rows, base.template(), held_out, config.window, observer)
    return replace(config, sft_samples=sft_samples), [
        task for task in tasks if task.split == "train"
    ]


@asynccontextmanager
async def _open_runner(
    settings: Settings, config: TrainConfig, observer: Observer
) -> AsyncIterator[tuple[RolloutRunner, Problem]]:
    """Open the training's search/ folder as a run whose evolver is the policy."""
    policy = config.base.role.model_copy(update={"price": (0, 0)})
    roles = settings.roles.model_copy(update={"evolver": policy})
    own = settings.model_copy(update={"out": config.out / "search", "roles": roles})
    async with open_run("run", own, observer) as (context, problem):
        with pausing_on_faults():
            title = f"Step {{number}}/{settings.rounds * config.options.steps}"
            yield await RolloutRunner.open(context, problem, title), problem


def _load_learner(config: TrainConfig, processes: ProcessGroup, observer: Observer) -> Learner:
    """Fine-tune if that is still to do, and load the latest weights for GRPO."""
    options = config.options
    base = config.base
    if config.sft_samples and not config.after_sft.exists():
        fine_tune(config, processes, observer)
        gc.collect()
        torch.cuda.empty_cache()
    processes.barrier()
    weights = Weights(base, options, processes.device, config.seed)
    if processes.is_main and options.steps:
        weights.freeze_snapshot()
    learner = Learner(weights, processes, options.grpo_rate, base.role.temperature or 1)
    saved = [config.checkpoint, config.after_sft] if options.steps else [config.after_sft]
    if latest := next(filter(Path.exists, saved), None):
        learner.load(latest)
    processes.barrier()
    return learner


async def _coevolve(
    settings: Settings,
    config: TrainConfig,
    learner: Learner,
    processes: ProcessGroup,
    observer: Observer,
    result: TrainResult,
) -> TrainResult:
    """Run GRPO until its rounds or the cap end, and add the counts to `result`."""
    async with _open_runner(settings, config, observer) as (runner, _):
        context = runner.context
        stopped_by = "rounds"
        try:
            await coevolve(runner, config, learner, processes)
        except CapExceeded as short_of:
            stopped_by = short_of.cap
        replace_tree(config.out / "best", runner.kept.files)
        steps = context.journal.all_under(STEPS, TrainingStep)
        updates = sum(step.updated for step in steps)
        spent = context.total_spent()
    counts = {"updates": updates, "skipped": len(steps) - updates}
    return result.model_copy(update=counts | {"stopped_by": stopped_by, "spent": spent})


def _write_model(config: TrainConfig, learner: Learner, known: set[str]) -> Path:
    """Write the trained model aside and rename it, so that a kill cannot leave half of one."""
    folder = config.out / "model"
    draft = config.out / "model.part"
    learner.weights.save_model(config.base, draft)
    write_trained_on(draft, known | (trained_on(config.base.folder) or set()))
    shutil.rmtree(folder, ignore_errors=True)
    return draft.rename(folder)
