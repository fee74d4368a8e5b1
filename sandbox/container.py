"""The Docker back end. It mounts nothing of the host's, so a remote engine works too."""

import contextlib
import shlex
from collections.abc import Iterator
from typing import Any

import docker
from docker.errors import DockerException
from docker.types import LogConfig
from docker.utils.socket import STDOUT, SocketError, frames_iter

from burnish.core.errors import Unavailable
from burnish.core.text import one_line
from burnish.core.tree import Tree, inside
from burnish.sandbox.archive import pack
from burnish.sandbox.contract import WORKDIR, Spec
from burnish.sandbox.shell import CHORE_TIMEOUT, ENVIRONMENT, SHELL, ShellSandbox

NOBODY = 65534
LABEL = "burnish.sandbox"
WRITABLE = f"{WORKDIR} /tmp /dev/shm /dev/mqueue"
# The kernel keeps a process that was run from an unreadable file from its own user's reach. So no
# command can borrow this shell's memory or pipes, and leave something there for the next.
SHIELD = b'cp "$BASH" /tmp/.shell && chmod 100 /tmp/.shell && exec -a bash /tmp/.shell --norc\n'
# Empty all that can be written, then describe whatever else a command could have changed.
CLEAN = (
    f"(shopt -s dotglob nullglob; for folder in {WRITABLE}; do left+=($folder/*); done; "
    'chmod -R u+rwx "${left[@]}"; rm -rf "${left[@]}"; '
    f"touch {WRITABLE}; stat -c %a {WRITABLE}; stat -fc '%d %f' {WRITABLE}; "
    "cat /proc/1/limits /proc/sysvipc/*; grep Cpus_allowed: /proc/1/status; nice)"
)


@contextlib.contextmanager
def engine(failure: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        cause = getattr(error, "explanation", None) or error
        raise Unavailable(f"{failure} ({one_line(str(cause), 200)})") from None


def remove_containers(owner: str) -> None:
    """One that a kill caught between being made and being started does not remove itself."""
    with engine("no Docker engine answers"), contextlib.closing(docker.from_env().api) as api:
        for found in api.containers(all=True, filters={"label": f"{LABEL}={owner}"}):
            with contextlib.suppress(DockerException):
                api.remove_container(found["Id"], v=True, force=True)


class Attached(ShellSandbox):
    """Its shell is behind one of the engine's sockets."""

    def _attend(self, socket: Any) -> None:
        self._socket, self._frames, self._unread = socket, frames_iter(socket, tty=False), b""

    def _send(self, data: bytes) -> None:
        getattr(self._socket, "_sock", self._socket).sendall(data)

    def _receive(self) -> bytes:
        with contextlib.suppress(SocketError):
            return next((data for stream, data in self._frames if stream == STDOUT), b"")
        return b""


class Container(Attached):
    def __init__(self, spec: Spec, owner: str, image: str, has_volumes: bool = False) -> None:
        super().__init__(spec)
        with engine("the Docker sandbox would not start"):
            self._api = docker.from_env().api
            self._id = self._create(owner, image)
            try:
                streams = {"stdin": 1, "stdout": 1, "stream": 1}
                self._attend(self._api.attach_socket(self._id, streams))
                self._api.start(self._id)
                self._send(SHIELD)
            except BaseException:
                self.close()
                raise
        self._prepare("rm /tmp/.shell")
        # Nothing can be removed from a volume, the image's own or a read-only folder.
        self._when_new = None if has_volumes or spec.read_only else self._clean()

    def reset(self) -> bool:
        return self._when_new is not None and self._clean() == self._when_new

    def _clean(self) -> str:
        script = f"{CLEAN}; mkdir {shlex.join(self.spec.writable)}"
        try:
            return str(self._ask(script, CHORE_TIMEOUT, self.spec.output)[0])
        except Unavailable:
            self.close()
            raise

    def _create(self, owner: str, image: str) -> str:
        spec = self.spec
        scratch = f"size={spec.disk},uid={NOBODY},gid={NOBODY},exec"
        walls = self._api.create_host_config(
            network_mode="none",
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=spec.memory,
            memswap_limit=spec.memory,
            shm_size=spec.disk,
            pids_limit=spec.processes,
            tmpfs={WORKDIR: scratch, "/tmp": scratch},
            log_config=LogConfig(type="none"),
            auto_remove=True,
            init=False,
        )
        created = self._api.create_container(
            image,
            entrypoint=SHELL,
            command=[],
            user=f"{NOBODY}:{NOBODY}",
            environment=ENVIRONMENT,
            stdin_open=True,
            # Volumes belong to root: the engine can add to them, and the sandbox's user cannot.
            volumes=[f"{WORKDIR}/{folder}" for folder in spec.read_only],
            labels={LABEL: owner},
            host_config=walls,
            use_config_proxy=False,  # a proxy's address may hold a password
        )
        return str(created["Id"])

    def publish(self, files: Tree) -> None:
        with engine("the Docker sandbox did not take its files"):
            for folder in self.spec.read_only:
                if added := inside(folder, files):
                    self._api.put_archive(self._id, f"{WORKDIR}/{folder}", pack(added))

    def close(self) -> None:
        with contextlib.suppress(DockerException, OSError):
            self._api.remove_container(self._id, v=True, force=True)
        self._api.close()
