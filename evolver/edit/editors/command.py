"""`--evolver cmd:COMMAND`: a shell line, run in the sandboxed workspace with the brief as input."""

import shlex

from burnish.core.errors import Paused
from burnish.core.text import one_line
from burnish.evolver.edit.editors.base import Editor, EditRequest, EditResult
from burnish.sandbox.contract import NOT_RUNNABLE
from burnish.sandbox.persistent import PersistentSandbox


class CommandEditor(Editor):
    def __init__(
        self, command: str, persistent: PersistentSandbox, timeout: float, where: str
    ) -> None:
        self._command = command
        self._persistent = persistent
        self._timeout = timeout
        self.description = f"the command `{one_line(command, 50)}`, with {where}"

    async def edit(self, assignment: EditRequest) -> EditResult:
        workspace, role = assignment.workspace, shlex.quote(assignment.order.role)
        self._persistent.load(workspace.read_only, workspace.writable)
        output, exit_code = await self._persistent.run(
            f"export BURNISH_ROUND={assignment.round} BURNISH_ROLE={role}; {self._command}",
            self._timeout,
            stdin=assignment.brief,
        )
        if exit_code in NOT_RUNNABLE and self._persistent.files == workspace.writable:
            raise Paused(
                f"The evolver's command did not run: {one_line(output, 300)}. The sandbox holds "
                "none of your files; pass a script with --reference, and run it from reference/."
            )
        ending = "stopped at its time limit" if exit_code is None else f"exit status {exit_code}"
        said = output if exit_code == 0 else f"[{ending}] {output}"
        return EditResult(self._persistent.files, said.strip())

    def close(self) -> None:
        self._persistent.close()
