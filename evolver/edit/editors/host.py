"""`--evolver host`: the run waits while the user's own coding agent edits the workspace."""

from burnish.core.errors import BadInput, Waiting
from burnish.core.run_folder import BRIEF
from burnish.core.text import clip
from burnish.core.tree import TooLarge, read_folders
from burnish.evolver.context.context import Job
from burnish.evolver.edit.editors.base import Editor, EditRequest, EditResult
from burnish.evolver.edit.workspace import SPEC
from burnish.skills import instructions, prompt

EXPLANATION = "explanation.md"


class HostEditor(Editor):
    description = "your own coding agent; the run will wait for it"
    unsealed = "the evolver was a host agent, and nothing kept it from the test tasks"
    unmetered = "whatever the host agent itself uses"

    def __init__(self, job: Job) -> None:
        self._has_folds = bool(job.settings.folds)
        self._journal = job.journal
        self._agent = job.agent

    async def edit(self, assignment: EditRequest) -> EditResult:
        path, handed = assignment.workspace.path, f"{assignment.step}/handed"
        explanation = path / EXPLANATION
        if not (self._journal.has(handed) and path.is_dir()):
            assignment.workspace.write()
            brief = prompt(
                f"{self._agent}/host",
                instructions=instructions(assignment.agent),
                assignment=assignment,
                brief=assignment.brief,
                has_folds=self._has_folds,
            )
            (path / BRIEF).unlink(missing_ok=True)
            if not assignment.goes_on:
                explanation.unlink(missing_ok=True)
            (path / BRIEF).write_bytes(brief.encode() + b"\n")
            self._journal.mark(handed)
            raise Waiting("evolver")
        try:
            files = read_folders(path, SPEC.writable)
        except TooLarge as error:
            raise BadInput(f"In {path}, {error}. Remove what is not needed.") from None
        is_plain = explanation.is_file() and not explanation.is_symlink()
        said = explanation.read_bytes().decode(errors="replace") if is_plain else ""
        (path / BRIEF).unlink(missing_ok=True)  # so that nobody follows it again
        return EditResult(files, clip(said.strip(), SPEC.output))
