"""From the `--evolver` value to an editor, through `kinds/evolvers.py`."""

from pkgutil import resolve_name

from burnish.core.records import Task
from burnish.evolver.context.context import RunContext
from burnish.evolver.edit.editors.base import Editor


async def open_editor(
    context: RunContext, train: list[Task], role_skill: str = "evolver"
) -> Editor:
    """Open the editor that the settings name. The caller closes it."""
    kind = context.settings.evolver_kind
    implementation: type[Editor] = resolve_name(kind.implementation)
    editor = await implementation.open(context, train, role_skill)
    if kind.runs_commands and context.settings.sandbox == "none":
        editor.unsealed = "the evolver's commands ran with --sandbox none"
    return editor
