"""`--evolver host`: the run waits while the user's own coding agent edits the workspace."""

from pathlib import Path
from typing import Self

from burnish.core.errors import BadInput, Waiting
from burnish.core.records import Task
from burnish.core.run_folder import BRIEF
from burnish.core.text import clip
from burnish.core.tree import TreeTooLarge, read_folders
from burnish.evolver.context.context import RunContext
from burnish.evolver.edit.editors.base import Editor, EditRequest, EditResult
from burnish.evolver.edit.workspace import SPEC
from burnish.skills import instructions, prompt

EXPLANATION = "explanation.md"


class HostEditor(Editor):
    """Takes each turn in two calls: one lays out the workspace and waits, a resume collects it."""

    description = "your own coding agent; the run will wait for it"
    unsealed = "the evolver was a host agent, and nothing kept it from the test tasks"
    unmetered = "whatever the host agent itself uses"

    @classmethod
    async def open(cls, context: RunContext, train: list[Task], role_skill: str) -> Self:
        return cls(context, role_skill)

    def __init__(self, context: RunContext, role_skill: str) -> None:
        self._has_folds = bool(context.settings.folds)
        self._journal = context.journal
        self._role_skill = role_skill

    async def edit(self, request: EditRequest) -> EditResult:
        key = f"{request.step}/handed"
        if not (self._journal.has(key) and request.workspace.path.is_dir()):
            self._lay_out(request)
            self._journal.mark(key)
            raise Waiting("evolver")
        return _collect(request.workspace.path)

    def _lay_out(self, request: EditRequest) -> None:
        path = request.workspace.path
        request.workspace.write()
        brief = prompt(
            f"{self._role_skill}/host",
            instructions=instructions(request.role_skill),
            request=request,
            brief=request.text,
            has_folds=self._has_folds,
        )
        (path / BRIEF).unlink(missing_ok=True)
        if not request.is_continuation:
            (path / EXPLANATION).unlink(missing_ok=True)
        (path / BRIEF).write_bytes(brief.encode() + b"\n")


def _collect(path: Path) -> EditResult:
    """Read back what the user's agent left in the workspace."""
    try:
        files = read_folders(path, SPEC.writable)
    except TreeTooLarge as error:
        raise BadInput(f"In {path}, {error}. Remove what is not needed.") from None
    file = path / EXPLANATION
    is_plain = file.is_file() and not file.is_symlink()
    explanation = file.read_bytes().decode(errors="replace") if is_plain else ""
    (path / BRIEF).unlink(missing_ok=True)  # so that nobody follows it again
    return EditResult(files, clip(explanation.strip(), SPEC.output))
