"""The host's end of `relay.py`: a command in a sandbox, whose one open port leads to us.

Nothing that arrives is trusted, since the command may have taken the relay's place.
"""

import asyncio
import base64
import contextlib
import json
import shlex
import socket
import threading
from collections.abc import Awaitable, Callable, Mapping
from importlib.resources import files
from typing import NamedTuple

from burnish.sandbox.contract import Channel, Clipped, Sandbox
from burnish.sandbox.guest.relay import CHUNK, CONTROL, FIRST_CONNECTION, STDERR, STDOUT
from burnish.sandbox.threads import blocking

RELAY = "python3 -ISc " + shlex.quote(
    (files("burnish.sandbox.guest") / "relay.py").read_text(encoding="utf-8")
)
MAX_PRINTED = 8 * 2**20  # on both streams, after which the command is stopped
MAX_KEPT = 2**20  # of standard output
LONGEST_FRAME = 4 * 2**20
MAX_CONNECTIONS = 256
PATIENCE = 5  # seconds that a connection may hold up the others

TIMED_OUT = "timed out while working"
FLOODED = "flooded its output"

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


class TunnelResult(NamedTuple):
    stdout: str
    stderr: str
    exit_code: int
    stopped: str | None  # why the host ended it
    processes: int  # these two, as it ended
    free_disk: float


class Tunnel:
    """One command. `handler` is given each connection that it makes to `$BURNISH_PORT`."""

    def __init__(self, sandbox: Sandbox, handler: Handler, max_kept: int = MAX_KEPT) -> None:
        self._sandbox = sandbox
        self._handler = handler
        self._loop = asyncio.get_running_loop()
        self._streams = {STDOUT: Clipped(max_kept), STDERR: Clipped(sandbox.spec.output)}
        self._connections: dict[int, socket.socket] = {}
        self._handling: set[asyncio.Task[None]] = set()
        self._line = Channel(self._hear)
        self._unread = b""
        self._printed = 0
        self._report = (0, float("inf"))
        self.stopped: str | None = None

    async def run(
        self, command: str, timeout: float, stdin: str, variables: Mapping[str, str]
    ) -> TunnelResult:
        job = json.dumps({"command": command, "stdin": stdin, "variables": dict(variables)})
        self._line.say(_frame(CONTROL, job.encode()))
        deadline = self._loop.call_later(timeout, self.stop, TIMED_OUT)
        try:
            exit_code = await blocking(self._sandbox.converse, RELAY, timeout, self._line)
        finally:
            deadline.cancel()
            for channel in list(self._connections):
                self._hang_up(channel)
            for task in self._handling:
                task.cancel()
            await asyncio.gather(*self._handling, return_exceptions=True)
        stdout, stderr = map(str, self._streams.values())
        return TunnelResult(stdout, stderr, exit_code, self.stopped, *self._report)

    def stop(self, why: str) -> None:
        if not self.stopped:
            self.stopped = why
            self._line.say(_frame(CONTROL, b""))

    def _hear(self, output: bytes) -> None:
        *lines, self._unread = (self._unread + output).split(b"\n")
        if len(self._unread) > LONGEST_FRAME:
            self._unread = b""
            self.stop(FLOODED)
        for line in lines:
            with contextlib.suppress(ValueError, LookupError, TypeError, OverflowError):
                channel, data = line.split(b" ")
                self._take(int(channel), base64.b64decode(data))

    def _take(self, channel: int, data: bytes) -> None:
        if channel == CONTROL:
            report = json.loads(data[:100])
            self._report = int(report["processes"]), float(report["free"])
        elif channel < FIRST_CONNECTION:
            self._streams[channel].add(data)
            self._printed += len(data)
            if self._printed > MAX_PRINTED:
                self.stop(FLOODED)
        elif not data:
            self._hang_up(channel)
        else:
            try:
                (self._connections.get(channel) or self._connect(channel)).sendall(data)
            except TimeoutError:
                self._hang_up(channel)
            except OSError:
                pass  # the handler has closed its end, and its answer may still be on the way

    def _connect(self, channel: int) -> socket.socket:
        if len(self._connections) >= MAX_CONNECTIONS or self.stopped:
            raise ConnectionRefusedError
        ours, theirs = socket.socketpair()
        ours.settimeout(PATIENCE)
        self._connections[channel] = ours
        threading.Thread(target=self._send_back, args=(channel, ours), daemon=True).start()
        self._loop.call_soon_threadsafe(
            lambda: self._handling.add(self._loop.create_task(self._handle(theirs)))
        )
        return ours

    async def _handle(self, connection: socket.socket) -> None:
        reader, writer = await asyncio.open_connection(sock=connection)
        try:
            with contextlib.suppress(OSError):
                await self._handler(reader, writer)
        finally:
            writer.close()
            self._handling.discard(asyncio.current_task())

    def _send_back(self, channel: int, connection: socket.socket) -> None:
        with connection, contextlib.suppress(OSError):
            while channel in self._connections:
                with contextlib.suppress(TimeoutError):
                    if not (data := connection.recv(CHUNK)):
                        break
                    self._line.say(_frame(channel, data), wait=True)
        self._line.say(_frame(channel, b""))  # however it ended, or the command would wait for good
        self._connections.pop(channel, None)

    def _hang_up(self, channel: int) -> None:
        if connection := self._connections.pop(channel, None):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def _frame(channel: int, data: bytes) -> bytes:
    return b"#%d %b~\n" % (channel, base64.b64encode(data))
