"""What every sandbox offers. `tests/test_sandbox.py` holds each back end to it."""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from burnish.core.errors import Unavailable
from burnish.core.tree import Tree

WORKDIR = "/workspace"
PACKAGES = "/opt/packages"  # what the host installed for it
NOT_RUNNABLE = (126, 127)  # a shell's statuses for a program that is not there to run
BACKLOG = 16  # frames
GRACE = 10  # seconds past a command's own deadline, after which the whole sandbox goes


@dataclass(frozen=True)
class SandboxSpec:
    """The folders of the working directory, and the limits."""

    writable: tuple[str, ...]
    read_only: tuple[str, ...] = ()
    memory: int = 2 * 2**30
    disk: int = 256 * 2**20  # for each of the working directory and /tmp
    processes: int = 256
    output: int = 16_000  # bytes kept of one command's output
    name: str | None = None  # with no walls, the same name gives the same path after a resume


class SandboxLost(Unavailable):
    """It went away while in use."""


class CommandResult(NamedTuple):
    output: str  # both streams, less the middle if it was long
    exit_code: int | None  # None when the command ran out of time


class Channel:
    """Both ends of one command's conversation with the host."""

    def __init__(self, hear: Callable[[bytes], None]) -> None:
        self.hear = hear
        self._said: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._drained = threading.Event()
        self._ended = False

    def say(self, data: bytes, wait: bool = False) -> None:
        """With `wait`, a fast speaker is held to the command's pace."""
        while wait and self._said.qsize() > BACKLOG and not self._ended:
            self._drained.wait(0.1)
            self._drained.clear()
        self._said.put(data)

    @contextlib.contextmanager
    def connected(self, send: Callable[[bytes], object]) -> Iterator[None]:
        """Nothing is sent after this ends, so nothing can reach a later command."""

        def forward() -> None:
            with contextlib.suppress(OSError, ValueError):
                while (data := self._said.get()) and not self._ended:
                    send(data)
                    self._drained.set()

        sender = threading.Thread(target=forward, daemon=True)
        sender.start()
        try:
            yield
        finally:
            self._ended = True
            self._said.put(b"")
            sender.join()


class Sandbox(Protocol):
    """Every method blocks, and raises `SandboxLost` once the sandbox is gone."""

    spec: SandboxSpec

    def run(self, command: str, timeout: float, stdin: str = "") -> CommandResult:
        """Run a bash command in the working directory. Nothing that it starts outlives it."""

    def converse(self, command: str, timeout: float, line: Channel) -> int:
        """Run a command of ours that talks on its input and output, and keeps its own deadline."""

    def publish(self, files: Tree) -> None:
        """Add files to the read-only folders."""

    def put(self, files: Tree) -> None:
        """Replace the contents of the writable folders."""

    def take(self, *folders: str) -> Tree:
        """The plain files in these writable folders, or in all. Raises `TooLarge`."""

    def reset(self) -> bool:
        """Whether it has been made as new. If not, it must be closed."""

    def close(self) -> None:
        """End everything. May be called twice, and from any thread."""


class Clipped:
    """A stream's first and last bytes, in bounded memory."""

    def __init__(self, most: int) -> None:
        self._half = most // 2
        self._head = bytearray()
        self._tail = bytearray()
        self.cut = 0

    def add(self, data: bytes) -> None:
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        self.cut += max(len(self._tail) - self._half, 0)
        del self._tail[: -self._half]

    def __bytes__(self) -> bytes:
        gap = f"\n[{self.cut} bytes cut]\n".encode() if self.cut else b""
        return bytes(self._head + gap + self._tail)

    def __str__(self) -> str:
        return bytes(self).decode(errors="replace")
