"""What every sandbox offers. `tests/test_sandbox.py` holds each back end to it."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from burnish.core.tree import Tree

WORKDIR = "/workspace"


@dataclass(frozen=True)
class Spec:
    """The folders of the working directory, and the limits."""

    writable: tuple[str, ...]
    read_only: tuple[str, ...]
    memory: int = 2 * 2**30
    disk: int = 256 * 2**20  # for each of the working directory and /tmp
    processes: int = 256
    output: int = 16_000  # bytes kept of one command's output


class Finished(NamedTuple):
    output: str  # both streams, less the middle if it was long
    exit_code: int | None  # None when the command ran out of time


class Sandbox(Protocol):
    """Every method blocks, and raises `Unavailable` once the sandbox is gone."""

    def run(self, command: str, timeout: float, stdin: str = "") -> Finished:
        """Run a bash command in the working directory. Nothing that it starts outlives it."""

    def publish(self, files: Tree) -> None:
        """Add files to the read-only folders."""

    def put(self, files: Tree) -> None:
        """Replace the contents of the writable folders."""

    def take(self) -> Tree:
        """The plain files in the writable folders. Raises `TooLarge`."""

    def close(self) -> None:
        """End everything. May be called twice, and from any thread."""


class Clipped:
    """A stream's first and last bytes, in bounded memory."""

    def __init__(self, most: int) -> None:
        self._half = most // 2
        self._head = bytearray()
        self._tail = b""
        self.cut = 0

    def add(self, data: bytes) -> None:
        room = self._half - len(self._head)
        self._head += data[:room]
        tail = self._tail + data[room:]
        self.cut += max(len(tail) - self._half, 0)
        self._tail = tail[-self._half :]

    def __bytes__(self) -> bytes:
        gap = f"\n[{self.cut} bytes cut]\n".encode() if self.cut else b""
        return bytes(self._head) + gap + self._tail

    def __str__(self) -> str:
        return bytes(self).decode(errors="replace")
