"""Opening a job: claiming its folder, reading its inputs and casting its roles."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import replace

from burnish.adapters.formats import with_format
from burnish.core.config import flag
from burnish.core.errors import BadInput
from burnish.core.meter import Meter
from burnish.core.observer import Observer, Recording
from burnish.core.run_folder import PROGRESS, RunFolder, claim_folder
from burnish.core.scratch import owner_of, remove_scratch
from burnish.core.settings import Role, Settings
from burnish.evolver.context.context import Job
from burnish.evolver.context.inputs import Inputs, InputUse, grader_for, read_inputs
from burnish.evolver.context.journal import Journal
from burnish.evolver.context.manifest import (
    RunKind,
    is_adaptation,
    record_manifest,
    stored_manifest,
)
from burnish.evolver.evaluate.executors.local import open_runtime
from burnish.graders.base import Grader
from burnish.graders.builtin.exact import Exact
from burnish.kinds.coding_agents import CODING_AGENTS
from burnish.models.prices import prices_for


@asynccontextmanager
async def open_job(
    kind: RunKind, settings: Settings, observer: Observer, regrade: bool = False
) -> AsyncIterator[Job]:
    settings = with_format(settings)
    if not settings.roles.solver.model:
        raise BadInput(
            "--model is needed; Burnish never picks one. For example: anthropic/NAME, "
            "openai/NAME, vllm/NAME or local/HuggingFaceTB/SmolLM2-135M-Instruct."
        )
    async with AsyncExitStack() as resources:
        folder, observer = _claim(resources, settings, observer)
        if is_adaptation(folder):
            raise BadInput(f"{folder.path} was made by `burnish adapt`. Use a new --out.")
        grader = resources.enter_context(closing(await asyncio.to_thread(grader_for, settings)))
        stored = stored_manifest(folder)
        copies = stored.copies(folder) if stored else None
        purpose: InputUse = "run" if kind == "run" else "eval"
        inputs = read_inputs(settings, grader, purpose, folder.repository.keep, copies)
        roles = _roles(kind, settings, inputs, grader)
        job = _job(resources, folder, settings, observer, inputs, grader, roles)
        record_manifest(folder, kind, settings, inputs, grader, regrade)

        folder.repository.commit(job.start, None, "The start")
        job.journal.remark("unmetered", grader.unmetered)
        job.journal.remark("unsealed", grader.unsealed)
        for warning in inputs.warnings:
            observer.warn(warning)
        yield job


@asynccontextmanager
async def open_beside(first: Job, settings: Settings) -> AsyncIterator[Job]:
    """Other tasks or another model, in the first job's folder and under its cap."""
    settings, folder = with_format(settings), first.folder
    if not settings.roles.solver.model:
        raise BadInput(f"No model is named for {settings.tasks.name}. Give --model.")
    async with AsyncExitStack() as resources:
        grader = resources.enter_context(closing(await asyncio.to_thread(grader_for, settings)))
        inputs = read_inputs(settings, grader, "eval", folder.repository.keep)
        roles = _roles("eval", settings, inputs, grader)
        job = _job(resources, folder, settings, first.observer, inputs, grader, roles)
        job.journal.remark("unmetered", grader.unmetered)
        for warning in inputs.warnings:
            if warning not in first.inputs.warnings:
                job.warn(warning)
        yield replace(job, meter=first.meter)


@asynccontextmanager
async def open_adaptation(settings: Settings, observer: Observer) -> AsyncIterator[Job]:
    """It has no tasks yet, and its one role is played by whatever --evolver names."""
    async with AsyncExitStack() as resources:
        folder, observer = _claim(resources, settings, observer)
        if stored_manifest(folder):
            raise BadInput(f"{folder.path} holds a run. Use a new --out.")
        role, nothing = settings.evolver_role, Inputs([], [], {}, {}, [], [], [], [], set())
        roles = dict.fromkeys(("solver", "evolver"), role) if role else {}
        folder.save_settings(settings)
        job = _job(resources, folder, settings, observer, nothing, Exact(), roles)
        yield replace(job, agent="adapter")


def _claim(
    resources: AsyncExitStack, settings: Settings, observer: Observer
) -> tuple[RunFolder, Observer]:
    assert settings.out
    folder = resources.enter_context(claim_folder(settings.out))
    return folder, resources.enter_context(closing(Recording(observer, folder.path / PROGRESS)))


def _job(
    resources: AsyncExitStack,
    folder: RunFolder,
    settings: Settings,
    observer: Observer,
    inputs: Inputs,
    grader: Grader,
    roles: dict[str, Role],
) -> Job:
    roles = _with_subscriptions(roles, settings)
    remove_scratch(owner := owner_of(folder.path))
    runtime = open_runtime(folder.repository, owner, settings, observer.say)
    return Job(
        settings=settings,
        folder=folder,
        journal=Journal(folder.ledger),
        inputs=inputs,
        start=folder.repository.save(inputs.start),
        grader=grader,
        runtime=resources.enter_context(runtime),
        roles=roles,
        prices=prices_for(roles, settings),
        meter=Meter(folder.ledger, settings.budget, settings.max_attempts),
        observer=observer,
        resources=resources,
    )


def _roles(kind: RunKind, settings: Settings, inputs: Inputs, grader: Grader) -> dict[str, Role]:
    roles = {"solver": settings.roles.solver}
    roles |= zip(settings.allow_model, settings.other_models, strict=True)
    if any(task.scenario for task in inputs.tasks):
        roles["user"] = settings.user_role
    if grader.needs_judge or (kind == "run" and settings.auditor_role):
        roles["judge"] = settings.judge_role
    if kind == "run" and (evolver := settings.evolver_role):
        roles["evolver"] = evolver
    if kind == "run" and settings.roles.teacher.model:
        roles["teacher"] = settings.teacher_role
    return roles


def _with_subscriptions(roles: dict[str, Role], settings: Settings) -> dict[str, Role]:
    for name, program in settings.on_subscription.items():
        if name in roles:
            if roles[name].provider not in CODING_AGENTS[program].logins:
                raise BadInput(
                    f"A subscription to {program} cannot serve {roles[name].model}. Give "
                    f"{flag(f'roles.{name}.model')} {CODING_AGENTS[program].logins[0]}/NAME."
                )
            roles[name] = roles[name].model_copy(update={"price": (0, 0)})
    return roles
