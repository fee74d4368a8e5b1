"""A job's sandboxes: prepared once for each environment, kept warm, and all ended with the job."""

import contextlib
import threading
from collections.abc import AsyncIterator, Callable, Hashable
from dataclasses import dataclass, field

from burnish.core.errors import Unavailable
from burnish.core.retry import with_retries
from burnish.sandbox.choose import Backend, Say, choose_backend
from burnish.sandbox.contract import Sandbox, SandboxSpec
from burnish.sandbox.software import Software
from burnish.sandbox.threads import blocking

LayOut = Callable[[Sandbox], None]


@dataclass
class SandboxPool:
    choice: str
    owner: str
    say: Say
    patience: float
    max_idle: int
    _backends: dict[Software, Backend] = field(default_factory=dict)
    _idle: list[tuple[Hashable, Sandbox]] = field(default_factory=list)  # the oldest first
    _open: set[Sandbox] = field(default_factory=set)
    _closed: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)

    async def prepare(self, environment: Software) -> Backend:
        """Call this before anything is spent: it may build, install, or refuse."""
        if environment not in self._backends:
            backend = await blocking(choose_backend, self.choice, environment, self.owner, self.say)
            if backend.name == "docker" and all(
                b.name != "docker" for b in self._backends.values()
            ):
                from burnish.sandbox.backends.docker.engine import remove_containers

                await blocking(remove_containers, self.owner)
            self._backends[environment] = backend
        return self._backends[environment]

    @contextlib.asynccontextmanager
    async def borrow(
        self, environment: Software, spec: SandboxSpec, lay_out: LayOut, user: str | None = None
    ) -> AsyncIterator[Sandbox]:
        """A clean sandbox. It is used again only by the same `user`, and never if there is none."""
        backend, key = self._backends[environment], (environment, spec, user)
        sandbox = await with_retries(
            lambda: blocking(self._ready, self._reuse(key), backend, spec, lay_out), self.patience
        )
        # When cancelled, `close` ends it. On any other way out it is cleaned or ended here.
        try:
            yield sandbox
        except Exception:
            await blocking(self._end, sandbox)
            raise
        is_as_new = user is not None and await blocking(_reset, sandbox)
        if is_as_new:
            self._idle.append((key, sandbox))
            if len(self._idle) <= self.max_idle:
                return
            _, sandbox = self._idle.pop(0)
        await blocking(self._end, sandbox)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            closing = [threading.Thread(target=sandbox.close) for sandbox in self._open]
        for thread in closing:
            thread.start()
        for thread in closing:
            thread.join()

    def _reuse(self, key: Hashable) -> Sandbox | None:
        place = next((at for at, (held, _) in enumerate(self._idle) if held == key), None)
        return None if place is None else self._idle.pop(place)[1]

    def _ready(
        self, warm: Sandbox | None, backend: Backend, spec: SandboxSpec, lay_out: LayOut
    ) -> Sandbox:
        """No one's code has run yet, so a failure here is the engine's, and is never a loss."""
        sandbox = warm
        try:
            sandbox = sandbox or self._start(backend, spec)
            lay_out(sandbox)
        except Unavailable as failure:
            if sandbox:
                self._end(sandbox)
            if warm:
                return self._ready(None, backend, spec, lay_out)
            raise Unavailable(str(failure), transient=failure.transient) from None
        return sandbox

    def _start(self, backend: Backend, spec: SandboxSpec) -> Sandbox:
        sandbox = backend.start(spec)
        with self._lock:
            self._open.add(sandbox)
            if self._closed:  # while it started
                sandbox.close()
        return sandbox

    def _end(self, sandbox: Sandbox) -> None:
        sandbox.close()
        with self._lock:
            self._open.discard(sandbox)


def _reset(sandbox: Sandbox) -> bool:
    try:
        return sandbox.reset()
    except Unavailable:
        return False
