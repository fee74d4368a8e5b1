"""The part that both back ends share: a bash that is process 1 inside the walls, on a pipe.

When the pipe closes, for any reason, bash exits and the kernel ends everything inside. So a
killed Burnish leaves nothing running.
"""

import secrets
import shlex
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import nullcontext

from burnish.core.errors import Unavailable
from burnish.core.tree import MAX_BYTES, TooLarge, Tree
from burnish.sandbox.archive import pack, unpack
from burnish.sandbox.contract import (
    GRACE,
    WORKDIR,
    Channel,
    Clipped,
    CommandResult,
    SandboxLost,
    SandboxSpec,
)

SHELL = ["bash", "--norc", "--noprofile"]
ENVIRONMENT = {"HOME": "/tmp", "LANG": "C.UTF-8", "PAGER": "cat"}
CHORE_TIMEOUT = 120
KILLED = 128 + 9


class ShellSandbox(ABC):
    def __init__(self, spec: SandboxSpec) -> None:
        self.spec = spec
        self._unread = b""

    @abstractmethod
    def _send(self, data: bytes) -> None: ...

    @abstractmethod
    def _receive(self) -> bytes:
        """The shell's next output, or nothing once it has ended."""

    @abstractmethod
    def publish(self, files: Tree) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def run(self, command: str, timeout: float, stdin: str = "") -> CommandResult:
        quoted, fed = (shlex.quote(text.replace("\0", "")) for text in (command, stdin))
        script = (
            # Nothing is sent during a command, so this `read` returns only if the pipe closes.
            "{ read -r _; kill -9 -1; } <&0 & "
            f"printf %s {fed} | timeout -s KILL {max(timeout, 0.001):.3f} bash -c {quoted} 2>&1"
        )
        began = time.monotonic()
        output, status = self._ask(script, timeout + GRACE, self.spec.output)
        timed_out = status == KILLED and time.monotonic() - began >= timeout
        return CommandResult(str(output), None if timed_out else status)

    def converse(self, command: str, timeout: float, line: Channel) -> int:
        return self._exchange(command, timeout + GRACE, line.hear, line=line)

    def reset(self) -> bool:
        """Only worth doing where starting anew is slow."""
        return False

    def put(self, files: Tree) -> None:
        archive, folders = pack(files), shlex.join(self.spec.writable)
        # `cat` drains what `tar` leaves, which the shell would otherwise read as commands.
        script = (
            f"head -c {len(archive)} | {{ rm -rf {folders}; mkdir {folders}; "
            "tar -xf - 2>&1; unpacked=$?; cat >/dev/null; exit $unpacked; }"
        )
        output, status = self._ask(script, CHORE_TIMEOUT, self.spec.output, archive)
        if status:
            raise Unavailable(f"the sandbox did not take its files: {output}")

    def take(self, *wanted: str) -> Tree:
        wanted = wanted or self.spec.writable
        folders, most = shlex.join(wanted), 2 * MAX_BYTES
        script = (
            f"mkdir -p {folders}; chmod -R u+rwX {folders}; "
            f"tar -cf - {folders} | head -c {most + 1}"
        )
        archive, _ = self._ask(script, CHORE_TIMEOUT, most)
        if archive.cut:
            raise TooLarge
        return unpack(bytes(archive), wanted)

    def _prepare(self, setup: str = ":") -> None:
        """Finish starting, and learn now if a tool that the protocol needs is absent."""
        try:
            output, status = self._ask(
                f"exec 2>/dev/null; {setup} && cd {WORKDIR} && hash tar head timeout 2>&1",
                CHORE_TIMEOUT,
                self.spec.output,
            )
            if status:
                raise Unavailable(f"the sandbox needs coreutils and tar: {output}", transient=False)
            self.put({})
        except Unavailable:
            self.close()
            raise

    def _ask(
        self, script: str, deadline: float, most: int, data: bytes = b""
    ) -> tuple[Clipped, int]:
        output = Clipped(most)
        return output, self._exchange(script, deadline, output.add, data)

    def _exchange(
        self,
        script: str,
        deadline: float,
        hear: Callable[[bytes], None],
        data: bytes = b"",
        line: Channel | None = None,
    ) -> int:
        """Run a script, end every process that it left, and return its status."""
        mark = secrets.token_hex(16)
        wrapped = self._marked(script, mark)
        status = Clipped(64)
        watchdog = threading.Timer(deadline, self.close)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._send(wrapped.encode() + data)
            self._read_until(mark.encode(), Clipped(64).add)
            with line.connected(self._send) if line else nullcontext():
                self._read_until(mark.encode(), hear)
                self._read_until(b";", status.add)
            return int(bytes(status))
        except (OSError, ValueError) as error:
            raise SandboxLost(f"the sandbox stopped answering ({error})") from None
        finally:
            watchdog.cancel()

    def _marked(self, script: str, mark: str) -> str:
        return (
            # `kill -1` reaches all that it can see, so it must only ever run inside the walls.
            f"[ $$ = 1 ] || exit; printf {mark}; {script}; status=$?; kill -9 -1; wait; "
            f"printf '{mark}%d;' $status\n"
        )

    def _read_until(self, mark: bytes, hear: Callable[[bytes], None]) -> None:
        while mark not in self._unread:
            # Only what could be the mark's beginning is held back, and it holds no newline.
            held = max(self._unread.rfind(b"\n") + 1, len(self._unread) - len(mark))
            hear(self._unread[:held])
            chunk = self._receive()
            if not chunk:
                raise OSError("its shell ended")
            self._unread = self._unread[held:] + chunk
        before, _, self._unread = self._unread.partition(mark)
        hear(before)
