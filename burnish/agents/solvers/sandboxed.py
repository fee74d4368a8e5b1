"""What the solvers that run code share: a clean workspace before, and what it held after."""

import contextlib
import os
import re
from abc import abstractmethod
from typing import Any

from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import AttemptState, RoleModels, Solver
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput
from burnish.core.records import Attempt, Task
from burnish.core.settings import Settings
from burnish.core.tree import File, TooLarge, Tree, inside, overlaid, under
from burnish.sandbox.contract import Sandbox, SandboxLost, SandboxSpec
from burnish.sandbox.threads import blocking

SPEC = SandboxSpec(writable=("task", "skills", "harness"))
# Whatever reads a file, the kernel notes it, so use is known for any program in any language.
FORGET_READS = "find skills -type f -exec touch -a -t 200001010000 {} +"
LIST_READS = "find skills -type f -atime -365"
THROUGH_PROXY = (
    "export {http,https}_proxy=http://127.0.0.1:$BURNISH_PORT no_proxy=127.0.0.1; "
    "export HTTP_PROXY=$http_proxy HTTPS_PROXY=$http_proxy NO_PROXY=$no_proxy; "
)
CHORE_TIMEOUT = 60
SHORTEST_SECRET, ANY_SECRET = 8, 20  # characters, under a telling name and under any
TELLING = re.compile("KEY|TOKEN|SECRET|PASS|AUTH|CRED|COOKIE", re.IGNORECASE)


def passed_variables(settings: Settings) -> dict[str, str]:
    if unset := [name for name in settings.pass_env if name not in os.environ]:
        raise BadInput(f"--pass-env {unset[0]} is not set here. Set it, or drop the flag.")
    return {name: os.environ[name] for name in settings.pass_env}


class SandboxedSolver(Solver):
    skills_folder = "../skills"  # as its commands see it
    keeps_processes = False  # from one command to the next

    def __init__(self, models: RoleModels, settings: Settings, runtime: TaskRuntime) -> None:
        packages = [package.content for package in runtime.environment.packages]
        surroundings = settings.model_dump(include={"image", "allow_host", "pass_env", "entry"})
        super().__init__(models, settings, surroundings, packages)
        self.runtime = runtime
        self.variables = passed_variables(settings)
        self.prefix = "cd task; " + (THROUGH_PROXY if settings.allow_host else "")

    @abstractmethod
    async def _work(
        self, sandbox: Sandbox, candidate: Candidate, task: Task, state: AttemptState
    ) -> Attempt: ...

    def _lent(self, candidate: Candidate) -> Tree:
        """Files that lie among the task's, and are no part of the result unless changed."""
        return {}

    def _used(self, candidate: Candidate, read: set[str]) -> set[str]:
        """Of the skills' files that were opened, those that this shows to have been used."""
        return read

    async def attempt(self, candidate: Candidate, task: Task) -> Attempt:
        attempt = await super().attempt(candidate, task)
        if not self.variables:
            return attempt
        return Attempt.model_validate(self.without_secrets(attempt.model_dump()))

    async def _solve(self, candidate: Candidate, task: Task, state: AttemptState) -> Attempt:
        """If a second sandbox starts and is lost as well, the engine is not to blame."""
        for _ in range(2):
            state.begin()
            with contextlib.suppress(SandboxLost):
                async with self.clean_sandbox(candidate, task) as sandbox:
                    attempt = await self._work(sandbox, candidate, task, state)
                    return await self._collect(sandbox, candidate, task, attempt)
        return Attempt(output="", cause="broke its sandbox")

    def clean_sandbox(
        self, candidate: Candidate, task: Task
    ) -> contextlib.AbstractAsyncContextManager[Sandbox]:
        files = overlaid(self._lent(candidate), self.runtime.load(task.files))

        def lay_out(sandbox: Sandbox) -> None:
            sandbox.put(under("task", files) | candidate.files)
            if inside("skills", candidate.files):
                sandbox.run(FORGET_READS, CHORE_TIMEOUT)

        return self.runtime.borrow(task, SPEC, lay_out, user=candidate.id)

    async def _collect(
        self, sandbox: Sandbox, candidate: Candidate, task: Task, attempt: Attempt
    ) -> Attempt:
        used = set(attempt.used or ())
        if inside("skills", candidate.files):
            read = await blocking(sandbox.run, LIST_READS, CHORE_TIMEOUT)
            used |= self._used(candidate, candidate.files.keys() & read.output.splitlines())
        given, lent = self.runtime.load(task.files), self._lent(candidate)
        try:
            left = inside("task", await blocking(sandbox.take, "task"))
        except TooLarge:
            left = given
            attempt = attempt.model_copy(update={"cause": attempt.cause or "left too many bytes"})
        kept = {
            path: file
            if given.get(path) == file
            else File(self.without_secrets(file.data), file.executable)
            for path, file in left.items()
            if path in given or lent.get(path) != file
        }
        files = None if kept == given else self.runtime.repository.keep(kept)
        return attempt.model_copy(update={"used": sorted(used), "files": files})

    def without_secrets(self, value: Any) -> Any:
        """A run folder holds no keys, and any passed variable may be one."""
        if isinstance(value, dict):
            return {key: self.without_secrets(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(self.without_secrets, value))
        for name, secret in self.variables.items():
            is_secret = len(secret) >= (SHORTEST_SECRET if TELLING.search(name) else ANY_SECRET)
            if is_secret and isinstance(value, str):
                value = value.replace(secret, f"[{name}]")
            elif is_secret and isinstance(value, bytes):
                value = value.replace(secret.encode(), f"[{name}]".encode())
        return value
