"""`adapt`: an agent writes a plugin, code checks it, and what fails goes back to the agent.

The agent sees all the data. So it works in a folder of its own, and nothing but the frozen plugin
passes from there to a run.
"""

import asyncio
from contextlib import closing
from pathlib import Path

from burnish.adapters.formats.plugin import frozen
from burnish.adapters.plugin.calls import Plugin
from burnish.adapters.plugin.checks import check
from burnish.adapters.start.skills import read_references, read_shared, told_of
from burnish.core.errors import BadInput, Paused, Waiting
from burnish.core.meter import total_spent
from burnish.core.observer import Observer
from burnish.core.records import Record
from burnish.core.results import AdaptResult, Status
from burnish.core.scores import Scores
from burnish.core.settings import Settings
from burnish.core.text import one_line
from burnish.core.tree import MAX_BYTES, Tree, inside, read_file, replace_tree, under
from burnish.evolver.context.context import INTERRUPTED, Job, pausing_on_faults
from burnish.evolver.context.opening import open_adaptation
from burnish.evolver.edit.editors.base import Editor, EditRequest
from burnish.evolver.edit.editors.choose import choose_editor
from burnish.evolver.edit.session import take_turn
from burnish.evolver.edit.workspace import Workspace
from burnish.sandbox.choose import PROBE
from burnish.sandbox.packages import Target
from burnish.sandbox.threads import blocking
from burnish.skills import prompt


class Checked(Record):
    problems: list[str]
    tasks: int
    warnings: list[str]


async def adapt(settings: Settings, observer: Observer) -> AdaptResult:
    if settings.evolver == "examples" or not (
        settings.evolver or settings.roles.solver.model or settings.roles.evolver.model
    ):
        raise BadInput("Name who writes the plugin: --evolver host, a coding agent, or a model.")
    if settings.grader == "exact":
        raise BadInput(
            "--grader is needed: the file or folder with the code that scores an answer."
        )
    grader = (settings.home / Path(settings.grader).expanduser()).resolve()
    data, data_warnings = _read("--tasks", settings.tasks, grader)
    source, source_warnings = _read("--grader", grader, settings.tasks)
    async with open_adaptation(settings, observer) as job:
        for warning in data_warnings + source_warnings:
            job.observer.warn(warning)
        try:
            with pausing_on_faults():
                _publish(job, "running")
                with closing(await choose_editor(job)) as editor:
                    await _work(job, editor, data, source)
        except Waiting:
            return _publish(job, "waiting")
        except Paused as pause:
            return _publish(job, "paused", str(pause))
        except (BadInput, asyncio.CancelledError) as stop:
            _publish(job, "paused", str(stop) or INTERRUPTED)
            raise
        return _publish(job, "finished")


async def _work(job: Job, editor: Editor, data: Tree, grader: Tree) -> None:
    settings = job.settings
    given = under("data", data) | under("grader", grader) | read_references(settings.reference, ())
    workspace = Workspace(job.folder.workspace, job.start, given, True, job.runtime.load)
    backend = await job.runtime.sandboxes.prepare(job.runtime.environment)
    with closing(await blocking(backend.start, PROBE)) as sandbox:
        python = (await blocking(Target.of, sandbox, "a plugin")).python
    problems: list[str] = []
    for number in range(1, settings.rounds + 1):
        brief = prompt(
            "adapter/brief", number=number, problems=problems, python=python, settings=settings
        )
        step, nothing = f"round-{number}/plugin", Scores("", [], 1)
        told = step, number, brief, job.start, nothing, workspace, job.agent, job.evolver_role
        await take_turn(job, editor, EditRequest(*told))
        key = f"checked/{number}"
        again = job.journal.all_under(f"{key}/", Checked)
        checked = earlier = again[-1] if again else job.journal.get(key, Checked)
        # A pass is never replayed: what it rested on may have changed, and checking is free.
        if not (checked and checked.problems):
            job.observer.begin(f"{job.title(number)}: checking the plugin")
            plugin = Plugin(inside("candidate", workspace.writable), grader)
            found = await check(plugin, data, job.runtime, settings)
            if not found.problems:
                replace_tree(job.folder.path / "plugin", frozen(plugin, found.rows, data, settings))
            checked = Checked(
                problems=found.problems, tasks=len(found.rows), warnings=found.warnings
            )
            if checked != earlier:
                job.journal.add(f"{key}/{len(again) + 1}" if earlier else key, checked)
            for problem in found.problems:
                job.observer.say(f"{job.title(number)}: sent back. {one_line(problem, 200)}")
        if not (problems := checked.problems):
            return
    raise Paused(f"The plugin still fails its checks. Go on with --rounds {settings.rounds + 2}.")


def _read(flag: str, path: Path, other: Path) -> tuple[Tree, list[str]]:
    """The files, and warnings."""
    if not path.exists():
        raise BadInput(f"{flag} {path} does not exist. Check the path.")
    if path.is_file():
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{flag} {path} is over {MAX_BYTES >> 20} MB. Give a smaller file.")
        return {path.name: read_file(path)}, []
    dropped: list[Path] = []
    files = read_shared(path, [other], dropped=dropped)
    warnings = told_of(dropped, path)
    if not files:
        remedy = warnings[0] if warnings else "Check the path."
        raise BadInput(f"{flag} {path} holds no file that can be used. {remedy}")
    return files, warnings


def _publish(job: Job, status: Status, reason: str | None = None) -> AdaptResult:
    last = [
        Checked(problems=[], tasks=0, warnings=[]),
        *job.journal.all_under("checked/", Checked),
    ][-1]
    result = AdaptResult(
        **job.folder.standing(status, "evolver"),
        **last.model_dump(),
        reason=reason,
        plugin=str(job.folder.path / "plugin") if status == "finished" else None,
        spent=total_spent(job.folder.ledger, job.journal.remarks("unmetered")),
    )
    job.folder.save_result(result)
    return result
