"""`mine`: copy a history, find the changes that make tasks, and have their statements written."""

import asyncio
import os
from collections import Counter
from pathlib import Path

from burnish.adapters.repository.checkouts import Checkouts, require_git
from burnish.adapters.repository.git import Git, is_repository
from burnish.adapters.repository.mined import TASKS, Manifest
from burnish.core.errors import BadInput
from burnish.core.mine_results import MineResult
from burnish.core.observer import Observer
from burnish.core.out_folder import lock_out_folder
from burnish.core.settings import Settings
from burnish.evolver.context.context import RunContext
from burnish.evolver.context.lifecycle import pausing_on_faults
from burnish.evolver.context.open_run import open_mining
from burnish.evolver.mine.changes import changes_in
from burnish.evolver.mine.folder import WORK, MinedFolder, Row, is_mined
from burnish.evolver.mine.miner import MAX_FAILURES, Miner
from burnish.evolver.mine.statements import Statements, as_task
from burnish.evolver.mine.validation import Validator
from burnish.sandbox.threads import run_blocking

TIMEOUT = 600  # seconds for one run of the tests, unless --grader-timeout is given
REPEATS = 2
RESTATED_AT_ONCE = 8


async def mine(source: Path, settings: Settings, observer: Observer) -> MineResult:
    """Add the tasks in a repository's history to the folder `settings.tasks`."""
    if not is_repository(source):
        raise BadInput(
            f"{source} is not the top folder of a git repository. Name one, or clone it."
        )
    out = settings.tasks
    with lock_out_folder(out, is_mined, lambda path: (path / TASKS).exists()), pausing_on_faults():
        folder = MinedFolder(out)
        settings = _as_first_mined(settings, folder).model_copy(update={"out": out / WORK})
        async with open_mining(settings, observer) as context:
            observer.begin("Copying the history")
            tip = await run_blocking(folder.fetch, Git(source.resolve()))
            await _find_tasks(context, folder, tip)
            if settings.roles.solver.model:
                await _restate(context, folder)
            return _result(context, folder)


def _as_first_mined(settings: Settings, folder: MinedFolder) -> Settings:
    """Return the settings, completed from the folder's. Refuse any that its tasks rest on."""
    earlier = folder.manifest
    if earlier:
        stored = earlier.model_dump(include={"test_command", "image", "requirements"})
        if earlier.requirements:
            stored["requirements"] = (folder.path / earlier.requirements).resolve()
        given = settings.model_dump(include=set(stored), exclude_none=True)
        changed = [name for name in given if given[name] != stored[name]]
        if changed and folder.rows:
            raise BadInput(
                f"{folder.path} was mined with another --{changed[0].replace('_', '-')}. Drop the "
                "flag, or use a new --out."
            )
        if changed:
            folder.outcomes.clear()
        if earlier.sandbox and settings.sandbox == "auto" and not settings.image:
            stored["sandbox"] = earlier.sandbox
        settings = settings.model_copy(update=stored | given)
    if not (settings.test_command or "").strip():
        raise BadInput('--test-command is needed: what runs the tests, such as "pytest -q".')
    return settings


async def _find_tasks(context: RunContext, folder: MinedFolder, tip: str) -> None:
    settings = context.settings
    observer = context.observer
    command = str(settings.test_command)
    timeout = settings.grader_timeout if "grader_timeout" in settings.model_fields_set else TIMEOUT
    backend = await context.runtime.sandboxes.prepare(context.runtime.software)
    await run_blocking(require_git, backend)
    checkouts = Checkouts(context.runtime, settings, tip)
    validator = Validator(checkouts, timeout, settings.repeats or REPEATS, backend.name != "none")
    is_provided = settings.image or settings.requirements
    miner = Miner(folder, validator, observer, tip, command, None if is_provided else tip)

    observer.begin("Running the tests at HEAD")
    await miner.require_passing_tests()
    requirements = settings.requirements and os.path.relpath(settings.requirements, folder.path)
    folder.save_manifest(
        Manifest(
            test_command=command,
            sandbox="bwrap" if backend.name == "bwrap" else None,
            image=settings.image,
            requirements=requirements,
        )
    )
    observer.begin("Trying the changes, the newest first")
    await miner.mine(settings.limit, settings.concurrency or min(os.cpu_count() or 1, 8))
    if miner.has_given_up:
        observer.warn(f"Stopped where the tests of {MAX_FAILURES} changes in a row did not run.")


async def _restate(context: RunContext, folder: MinedFolder) -> None:
    """Have the model restate each task that still has its commit's message, once."""
    settings = context.settings
    model = await context.models.connect("solver")
    waiting = [r for r in folder.rows if r.get("statement_by") == "commit" and "refused" not in r]
    queue = iter(waiting)

    async def restate(row: Row) -> None:
        commit = row["solution_commit"]
        change = next(changes_in(folder.git, commit, row["test_command"], (), (row["commit"],)))
        if row["input"] != as_task(change.message):  # the user has edited it
            return
        text, problems = await Statements(change).restate(model, settings.timeout)
        if problems:
            row["refused"] = f"{model.role.model} was asked, and {'; '.join(problems)}"
        else:
            row |= {"input": as_task(text), "missing_names": []}
            row["statement_by"] = f"model {model.role.model}"
        folder.save()

    async def drain() -> None:
        for row in queue:
            await restate(row)
            context.observer.advance(context.meter.spent)

    context.observer.begin("Restating the tasks", len(waiting))
    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(RESTATED_AT_ONCE):
                group.create_task(drain())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _result(context: RunContext, folder: MinedFolder) -> MineResult:
    reasons = Counter(outcome.dropped for outcome in folder.outcomes.values() if outcome.dropped)
    rows = folder.rows
    return MineResult(
        out=str(folder.path),
        tasks=len(rows),
        groups=len({row.get("group") or row["id"] for row in rows}),
        changes=len(folder.outcomes),
        dropped=dict(reasons.most_common()),
        model_written=sum(str(row.get("statement_by")).startswith("model") for row in rows),
        lacking_names=[row["id"] for row in rows if row.get("missing_names")],
        not_restated=[row["id"] for row in rows if row.get("refused")],
        spent=context.total_spent(),
        title_only=[row["id"] for row in rows if _is_only_a_title(row)],
    )


def _is_only_a_title(row: Row) -> bool:
    is_one_line = len(row["input"].splitlines()) <= len(as_task("A title").splitlines())
    return row.get("statement_by") == "commit" and is_one_line
