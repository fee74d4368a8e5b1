"""The `harness` solver: the user's own program, which reaches the model through the gateway."""

import asyncio
import json
import shlex
from importlib.resources import files

from burnish.agents.gateway.gateway import Gateway
from burnish.agents.gateway.session import ANNOUNCE, GatewaySession
from burnish.agents.solvers.base import AttemptState
from burnish.agents.solvers.launcher import NOTE
from burnish.agents.solvers.sandboxed import SPEC, SandboxedSolver
from burnish.core.candidates import Candidate
from burnish.core.records import Attempt, Task
from burnish.core.text import clip, one_line
from burnish.core.tree import Tree, inside
from burnish.sandbox.contract import NOT_RUNNABLE, Sandbox, SandboxLost
from burnish.sandbox.shell import KILLED
from burnish.sandbox.tunnel import TIMED_OUT, Tunnel, TunnelResult

LAUNCHER = (files(__package__) / "launcher.py").read_text(encoding="utf-8")
CHECK_TASKS = 3
CHECK_TIMEOUT = 20
NEARLY_FULL = 2**20  # bytes free


class HarnessSolver(SandboxedSolver):
    def _lent(self, candidate: Candidate) -> Tree:
        """So that `python3 agent.py` and `open("prompt.txt")` work as they did at home."""
        return inside("harness", candidate.files)

    async def _work(
        self, sandbox: Sandbox, candidate: Candidate, task: Task, state: AttemptState
    ) -> Attempt:
        timeout, transcript = self.settings.timeout, state.transcript
        gateway = Gateway(state.model, state.others, state.user, transcript, timeout)
        visit = GatewaySession(sandbox, gateway, self.settings.allow_host)
        served = await visit.run(self._command(task), timeout, task.input, self._variables(task))
        if failure := visit.failure(served):
            raise failure
        for line in served.stderr.splitlines():
            if line.startswith(NOTE):
                transcript.note(line.removeprefix(NOTE))
        cause = gateway.limit_reached or why_it_failed(served)
        is_own_deadline = visit.gave_up and str(cause).startswith("crashed")
        if is_own_deadline or (cause == TIMED_OUT and gateway.longest_wait > timeout / 2):
            cause = "timed out"  # at the model, which may be a hung server's doing
        is_whole = served.stopped in (None, TIMED_OUT)
        output = served.stdout if self._function else served.stdout.strip()
        return Attempt(output=output if is_whole else "", cause=cause, log=served.stderr)

    async def why_it_cannot_start(
        self, candidate: Candidate, tasks: list[Task], must_run: bool
    ) -> str | None:
        """A dry run passes by ending well, by asking for the model, or by not ending soon."""
        named = inside("harness", candidate.files).keys() & self.settings.entry_point[4:].split()
        for tree in {task.files for task in tasks} if named else ():
            if clashes := named & self.runtime.load(tree).keys():
                return f"would run a task's own {min(clashes)}. Write ../harness/{min(clashes)}."
        problem = None
        for task in tasks[: CHECK_TASKS if must_run else 1]:
            try:
                served = await self._dry_run(candidate, task, only_load=not must_run)
            except SandboxLost:
                return None  # the attempts will show whose fault that is
            is_unrunnable = served.exit_code in NOT_RUNNABLE
            if served.stopped or not (is_unrunnable or (must_run and served.exit_code)):
                return None
            problem = f"{why_it_failed(served)}\n{clip(served.stderr.strip(), 2000)}"
            if is_unrunnable:
                break
        return problem and self.without_secrets(problem)

    async def _dry_run(self, candidate: Candidate, task: Task, only_load: bool) -> TunnelResult:
        async def far_enough(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            tunnel.stop("asked for the model")
            await reader.read()

        async with self.clean_sandbox(candidate, task) as sandbox:
            tunnel = Tunnel(sandbox, far_enough)
            command = ANNOUNCE + self._command(task, only_load)
            timeout = min(CHECK_TIMEOUT, self.settings.timeout)
            return await tunnel.run(command, timeout, task.input, self._variables(task))

    @property
    def _function(self) -> list[str]:
        entry = self.settings.entry_point
        return [] if entry.startswith("cmd:") else entry.rsplit(":", 1)

    def _command(self, task: Task, only_load: bool = False) -> str:
        command = self.settings.entry_point.removeprefix("cmd:")
        if self._function:
            file, function = self._function
            shown = {"id": task.id, "files": sorted(self.runtime.load(task.files))[:1000]}
            job = {"file": file, "function": function, "task": shown, "only_load": only_load}
            command = "exec " + shlex.join(["python3", "-Buc", LAUNCHER, json.dumps(job)])
        return f"export BURNISH_SKILLS=$PWD/skills; {self.prefix}{command}"

    def _variables(self, task: Task) -> dict[str, str]:
        ours = {"BURNISH_MODEL": self.models.solver.role.public_name, "BURNISH_TASK_ID": task.id}
        return ours | {"PYTHONDONTWRITEBYTECODE": "1"} | self.variables


def why_it_failed(served: TunnelResult) -> str | None:
    if served.free_disk < NEARLY_FULL:
        return "filled the disk"
    if served.processes > 0.9 * SPEC.processes:
        return "started too many processes"
    if served.stopped or served.exit_code == 0:
        return served.stopped
    lines = [line for line in served.stderr.splitlines() if line and not line.startswith(NOTE)]
    if served.exit_code == KILLED or any(line.startswith("MemoryError") for line in lines):
        return "ran out of memory"
    return f"crashed: {one_line(lines[-1]) if lines else f'exit status {served.exit_code}'}"
