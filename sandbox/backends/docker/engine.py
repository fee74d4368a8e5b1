"""What Docker's two kinds of sandbox share: the engine, and a shell behind one of its sockets."""

import contextlib
import socket
import ssl
from collections.abc import Iterator
from typing import Any

import docker
from docker.credentials import StoreError
from docker.errors import DockerException
from docker.types import LogConfig
from docker.utils.socket import STDOUT, read
from urllib3.exceptions import HTTPError

from burnish.core.errors import Unavailable
from burnish.core.text import one_line
from burnish.sandbox.shell import SHELL, ShellSandbox

NOBODY = 65534
LABEL = "burnish.sandbox"
# The SDK lets the last two through: from a credential helper, and from an answer that breaks off.
FAILURES = (DockerException, OSError, StoreError, HTTPError)
# The kernel keeps a process that was run from an unreadable file from its own user's reach. So no
# command can borrow this shell's memory or pipes, and leave something there for the next.
SHIELD = b'cp "$BASH" /tmp/.shell && chmod 100 /tmp/.shell && exec -a bash /tmp/.shell --norc\n'
HEADER = 8  # bytes before each piece of output: its stream first, and its length last


@contextlib.contextmanager
def engine(failure: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        cause = getattr(error, "explanation", None) or error
        raise Unavailable(f"{failure} ({one_line(str(cause), 200)})") from None


def remove_containers(owner: str) -> None:
    """One that a kill caught between being made and being started does not remove itself."""
    with engine("no Docker engine answers"), contextlib.closing(docker.from_env().api) as api:
        for found in api.containers(all=True, filters={"label": f"{LABEL}={owner}"}):
            with contextlib.suppress(DockerException):
                api.remove_container(found["Id"], v=True, force=True)


class Attached(ShellSandbox):
    _socket: Any = None

    def close(self) -> None:
        with contextlib.suppress(*FAILURES):
            self._api.remove_container(self._id, v=True, force=True)
        self._api.close()
        with contextlib.suppress(OSError):  # if the engine did not obey, someone is still reading
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def _start(self, owner: str, image: str, walls: dict[str, Any], **options: Any) -> None:
        with engine("the Docker sandbox would not start"):
            self._api = docker.from_env().api
            self._id = self._create(owner, image, walls, options)
            try:
                streams = {"stdin": 1, "stdout": 1, "stream": 1}
                self._lifeline = self._api.attach_socket(self._id, streams)
                self._attend(self._lifeline)
                self._api.start(self._id)
                self._send(SHIELD)
                self._settle()
            except BaseException:
                self.close()
                raise

    def _settle(self) -> None:
        """Whatever else its start needs of the engine."""

    def _create(
        self, owner: str, image: str, walls: dict[str, Any], options: dict[str, Any]
    ) -> str:
        host_config = self._api.create_host_config(
            network_mode="none",
            cap_drop=["ALL"],
            mem_limit=self.spec.memory,
            memswap_limit=self.spec.memory,
            pids_limit=self.spec.processes,
            log_config=LogConfig(type="none"),
            auto_remove=True,
            init=False,
            **walls,
        )
        created = self._api.create_container(
            image,
            entrypoint=SHELL,
            command=[],
            user=f"{NOBODY}:{NOBODY}",  # for whom the shield works, even against a machine's root
            stdin_open=True,
            healthcheck={"test": ["NONE"]},
            labels={LABEL: owner},
            host_config=host_config,
            use_config_proxy=False,  # a proxy's address may hold a password
            **options,
        )
        return str(created["Id"])

    def _attend(self, attachment: Any) -> None:
        self._socket = getattr(attachment, "_sock", attachment)
        self._output, self._unread = _standard_output(self._socket), b""

    def _send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def _receive(self) -> bytes:
        return next(self._output, b"")


def _standard_output(source: Any) -> Iterator[bytes]:
    while len(header := b"".join(_pieces(source, HEADER))) == HEADER:
        for piece in _pieces(source, int.from_bytes(header[4:])):
            if header[0] == STDOUT:
                yield piece


def _pieces(source: Any, size: int) -> Iterator[bytes]:
    """The SDK's reading waits for the network, even for bytes that TLS has already taken off it."""
    while size:
        is_held = isinstance(source, ssl.SSLSocket) and source.pending()
        if not (piece := source.recv(size) if is_held else read(source, size)):
            return
        size -= len(piece)
        yield piece
