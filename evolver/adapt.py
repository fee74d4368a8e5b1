"""`adapt`: an agent writes a plugin, code checks it, and what fails goes back to the agent.

The agent sees all the data. So it works in a folder of its own, and nothing but the frozen plugin
passes from there to a run.
"""

from contextlib import closing
from functools import partial
from pathlib import Path

from burnish.adapters.formats.plugin import freeze_plugin
from burnish.adapters.plugin.calls import Plugin
from burnish.adapters.plugin.checks import check_plugin
from burnish.adapters.start.skills import read_references
from burnish.adapters.user_folders import dropped_warnings, read_visible_files
from burnish.core.errors import BadInput, Paused
from burnish.core.observer import Observer
from burnish.core.records import Record
from burnish.core.results import AdaptResult
from burnish.core.settings import Settings
from burnish.core.text import one_line
from burnish.core.tree import MAX_BYTES, Tree, files_in_folder, read_file, replace_tree, with_prefix
from burnish.evolver.context.context import RunContext
from burnish.evolver.context.lifecycle import RunState, run_to_result
from burnish.evolver.context.open_run import open_adaptation
from burnish.evolver.edit.editors.base import EditRequest
from burnish.evolver.edit.editors.choose import open_editor
from burnish.evolver.edit.session import take_turn
from burnish.evolver.edit.workspace import Workspace
from burnish.sandbox.choose import PROBE_SPEC
from burnish.sandbox.packages import TargetPlatform
from burnish.sandbox.threads import run_blocking
from burnish.skills import prompt

ROLE_SKILL = "adapter"


class PluginCheck(Record):
    """The outcome of checking one try's plugin."""

    problems: list[str]
    tasks: int
    warnings: list[str]


async def adapt(settings: Settings, observer: Observer) -> AdaptResult:
    """Start or resume writing a plugin for the user's data and grader."""
    if not settings.evolver_kind.follows_briefs or not (
        settings.evolver or settings.roles.solver.model or settings.roles.evolver.model
    ):
        raise BadInput("Name who writes the plugin: --evolver host, a coding agent, or a model.")
    if settings.grader == "exact":
        raise BadInput(
            "--grader is needed: the file or folder with the code that scores an answer."
        )
    grader = (settings.grader_folder / Path(settings.grader).expanduser()).resolve()
    data, data_warnings = _read_source("--tasks", settings.tasks, grader)
    source, source_warnings = _read_source("--grader", grader, settings.tasks)
    async with open_adaptation(settings, observer) as context:
        for warning in data_warnings + source_warnings:
            context.observer.warn(warning)
        return await run_to_result(
            work=partial(_write_plugin, context, data, source), publish=partial(_publish, context)
        )


async def _write_plugin(context: RunContext, data: Tree, grader: Tree) -> None:
    """Have the agent write the plugin, and send it back until it passes or the tries run out."""
    settings = context.settings
    with closing(await open_editor(context, train=[], role_skill=ROLE_SKILL)) as editor:
        given = with_prefix("data", data) | with_prefix("grader", grader)
        given |= read_references(settings.reference, ())
        workspace = Workspace(context.folder.workspace, start={}, reference=given)
        nothing = context.folder.repository.save({})
        python = await _sandbox_python(context)
        problems: list[str] = []
        for number in range(1, settings.rounds + 1):
            brief = prompt(
                "adapter/brief", number=number, problems=problems, python=python, settings=settings
            )
            request = EditRequest(
                step=f"round-{number}/plugin",
                round=number,
                text=brief,
                parent=nothing,
                workspace=workspace,
                role_skill=ROLE_SKILL,
                conversation=context.journal.evolver_conversation,
            )
            await take_turn(context, editor, request)
            plugin = Plugin(files_in_folder("candidate", workspace.writable), grader)
            problems = await _check_and_freeze(context, number, plugin, data)
            if not problems:
                return
    raise Paused(f"The plugin still fails its checks. Go on with --rounds {settings.rounds + 2}.")


async def _sandbox_python(context: RunContext) -> str:
    """Return the version of Python that the plugin will run on."""
    backend = await context.runtime.sandboxes.prepare(context.runtime.software)
    with closing(await run_blocking(backend.start, PROBE_SPEC)) as sandbox:
        return (await run_blocking(TargetPlatform.of, sandbox, "a plugin")).python


async def _check_and_freeze(
    context: RunContext, number: int, plugin: Plugin, data: Tree
) -> list[str]:
    """Check a try's plugin and return its problems. One that has none is frozen in plugin/."""
    journal = context.journal
    key = f"checked/{number}"
    rechecks = journal.all_under(f"{key}/", PluginCheck)
    earlier = rechecks[-1] if rechecks else journal.get(key, PluginCheck)
    # A pass is never replayed: what it rested on may have changed, and checking is free.
    if earlier and earlier.problems:
        return earlier.problems

    title = context.round_title(number)
    context.observer.begin(f"{title}: checking the plugin")
    found = await check_plugin(plugin, data, context.runtime, context.settings)
    if not found.problems:
        files = freeze_plugin(plugin, found.rows, data, context.settings)
        replace_tree(context.folder.path / "plugin", files)
    checked = PluginCheck(problems=found.problems, tasks=len(found.rows), warnings=found.warnings)
    if checked != earlier:
        journal.add(f"{key}/{len(rechecks) + 1}" if earlier else key, checked)
    for problem in found.problems:
        context.observer.say(f"{title}: sent back. {one_line(problem, 200)}")
    return checked.problems


def _read_source(flag: str, path: Path, other: Path) -> tuple[Tree, list[str]]:
    """Read the data or the grader, leaving out the `other`. Return the files, and warnings."""
    if not path.exists():
        raise BadInput(f"{flag} {path} does not exist. Check the path.")
    if path.is_file():
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{flag} {path} is over {MAX_BYTES >> 20} MB. Give a smaller file.")
        return {path.name: read_file(path)}, []
    dropped: list[Path] = []
    files = read_visible_files(path, [other], dropped=dropped)
    warnings = dropped_warnings(dropped, path)
    if not files:
        remedy = warnings[0] if warnings else "Check the path."
        raise BadInput(f"{flag} {path} holds no file that can be used. {remedy}")
    return files, warnings


def _publish(context: RunContext, state: RunState) -> AdaptResult:
    checks = context.journal.all_under("checked/", PluginCheck)
    last = checks[-1] if checks else PluginCheck(problems=[], tasks=0, warnings=[])
    result = AdaptResult(
        **context.folder.status_fields(state.status, state.waiting_for),
        **last.model_dump(),
        reason=state.reason,
        plugin=str(context.folder.path / "plugin") if state.status == "finished" else None,
        spent=context.total_spent(),
    )
    context.folder.save_result(result)
    return result
