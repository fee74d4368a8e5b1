"""A sandbox that is kept for a whole run, and rebuilt from its files whenever it is lost."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from burnish.core.errors import Unavailable
from burnish.core.retry import with_retries
from burnish.core.tree import TooLarge, Tree
from burnish.sandbox.choose import Backend
from burnish.sandbox.contract import CommandResult, Sandbox, SandboxLost, SandboxSpec
from burnish.sandbox.threads import blocking

T = TypeVar("T")


class PersistentSandbox:
    def __init__(self, backend: Backend, spec: SandboxSpec, patience: float) -> None:
        self.files: Tree = {}  # the writable folders, as of the last command
        self._backend = backend
        self._spec = spec
        self._patience = patience
        self._read_only: Tree = {}
        self._sandbox: Sandbox | None = None
        self._published: Tree = {}
        self._written: Tree = {}

    def load(self, read_only: Tree, writable: Tree) -> None:
        self._read_only, self.files = read_only, writable

    async def run(self, command: str, timeout: float, stdin: str = "") -> CommandResult:
        try:
            return await self.use(lambda sandbox: blocking(sandbox.run, command, timeout, stdin))
        except TooLarge as error:
            return CommandResult(f"[undone: {error}]", 1)

    async def use(self, work: Callable[[Sandbox], Awaitable[T]]) -> T:
        """After `SandboxLost` or `TooLarge`, `files` are as they were before."""
        sandbox = await with_retries(lambda: blocking(self._ready), self._patience)
        try:
            result = await work(sandbox)
            self.files = self._written = await blocking(sandbox.take)
        except TooLarge:
            self.close()
            raise
        except Unavailable as failure:
            self.close()
            raise SandboxLost(str(failure)) from None
        return result

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
        self._sandbox, self._published, self._written = None, {}, {}

    def _ready(self) -> Sandbox:
        try:
            sandbox = self._sandbox = self._sandbox or self._backend.start(self._spec)
            if new := dict(self._read_only.items() - self._published.items()):
                sandbox.publish(new)
            if self.files != self._written:
                sandbox.put(self.files)
        except Unavailable as failure:  # before the command, so not its doing
            self.close()
            raise Unavailable(str(failure), transient=failure.transient) from None
        self._published, self._written = dict(self._read_only), self.files
        return sandbox
