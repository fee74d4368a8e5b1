"""A container that a task may change as it likes: as root, on a writable disk, and used once.

Root can rewrite any program in it, so process 1 does nothing but end it when the pipe closes. Each
command has a shell of its own, and whatever must be relied on is done from outside, by the engine.
"""

import contextlib
import io
import shlex
import tarfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from docker.errors import NotFound

from burnish.core.errors import Unavailable
from burnish.core.tree import Tree
from burnish.sandbox.archive import pack
from burnish.sandbox.backends.docker.engine import FAILURES, Attached, engine
from burnish.sandbox.contract import GRACE, Channel, CommandResult, SandboxLost, SandboxSpec
from burnish.sandbox.shell import CHORE_TIMEOUT, KILLED, SHELL

OURS = "/burnish"  # where commands start, since /workspace may be the task's
SPARE_PYTHON = "python"  # a folder there
ROOT = "0"
# Enough to install packages and run servers. All are among those that Docker grants by default.
CAPABILITIES = "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE SETGID SETUID"
CAPABILITIES += " SYS_CHROOT"
CPU_PERIOD = 100_000  # microseconds
WEIGH_EVERY = 10  # seconds
LARGEST_READ = 2**20


@dataclass(frozen=True)
class MachineSpec(SandboxSpec):
    storage: int = 10 * 2**30  # what may be added to the image
    cpus: float | None = None
    user: str | None = None  # these two are the image's own unless given
    workdir: str | None = None
    variables: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)


class Machine(Attached):
    """Unlike in other sandboxes, what a command leaves in the background goes on running."""

    def __init__(self, spec: MachineSpec, owner: str, image: str, config: dict[str, Any]) -> None:
        super().__init__(spec)
        self._storage = spec.storage
        self.workdir: str = spec.workdir or config.get("WorkingDir") or "/"
        self._images_user: str = config.get("User") or ROOT
        self._user, self._variables = spec.user or self._images_user, spec.variables
        self._closed = threading.Event()
        self._entrypoint: list[str] | None = config.get("Entrypoint")
        walls = {
            "cap_add": CAPABILITIES.split(),
            "cpu_period": CPU_PERIOD,
            "cpu_quota": int(spec.cpus * CPU_PERIOD) if spec.cpus else None,
            "tmpfs": {OURS: f"size={spec.disk},mode=0777,exec"},
        }
        # The engine makes the working directory, if the image lacks it.
        self._start(owner, image, walls, working_dir=self.workdir)
        threading.Thread(target=self._watch_the_disk, daemon=True).start()

    def run(self, command: str, timeout: float, stdin: str = "") -> CommandResult:
        quoted, fed = (shlex.quote(text.replace("\0", "")) for text in (command, stdin))
        limit = f"timeout -s KILL {max(timeout, 0.001):.3f}"
        began = time.monotonic()
        script = f"printf %s {fed} | {limit} bash -c {quoted} 2>&1"
        output, status = self._ask(script, timeout + GRACE, self.spec.output)
        timed_out = status == KILLED and time.monotonic() - began >= timeout
        return CommandResult(str(output), None if timed_out else status)

    def converse(self, command: str, timeout: float, line: Channel) -> int:
        spare = f"{OURS}/{SPARE_PYTHON}/run"
        lend = f'[ -x {spare} ] && python3() {{ {spare} "$@"; }}; '
        return super().converse(lend + command, timeout, line)

    @contextlib.contextmanager
    def acting_as(self, user: str | None, variables: Mapping[str, str]) -> Iterator[None]:
        before = self._user, self._variables
        self._user, self._variables = user or self._images_user, {**before[1], **variables}
        try:
            yield
        finally:
            self._user, self._variables = before

    def end_processes(self) -> None:
        with self.acting_as(ROOT, {}):
            self._ask("kill -9 -1", CHORE_TIMEOUT, self.spec.output)

    def publish(self, files: Tree) -> None:
        """Add files anywhere. Their paths start at the root."""
        self._unpack(pack(files))

    def make_empty(self, *folders: str) -> None:
        """The engine removes a folder to put a file in its place, and then the other way round."""
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            for folder in folders:
                for kind in (tarfile.REGTYPE, tarfile.DIRTYPE):
                    member = tarfile.TarInfo(folder.lstrip("/"))
                    member.type, member.mode = kind, 0o777
                    archive.addfile(member)
        self._unpack(buffer.getvalue())

    def read(self, path: str) -> bytes | None:
        """A small, plain file, if there is one."""
        with self._in_use():
            try:
                chunks, _ = self._api.get_archive(self._id, path, chunk_size=LARGEST_READ)
            except NotFound:
                self._api.inspect_container(self._id)  # in case it is the container that is gone
                return None
            data = b""
            for chunk in chunks:
                if len(data := data + chunk) > LARGEST_READ:
                    return None
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            member = archive.next()
            content = archive.extractfile(member) if member and member.isfile() else None
            return content.read() if content else None

    def close(self) -> None:
        self._closed.set()
        super().close()

    def _settle(self) -> None:
        self._send(b"rm -f /tmp/.shell; echo\n")
        if not self._receive():
            raise Unavailable("the Docker sandbox ended as it started")
        if self._entrypoint:
            idle = [*self._entrypoint, "sh", "-c", "sleep infinity"]
            self._api.exec_start(self._exec(idle, self._images_user), detach=True)

    def _exec(self, command: list[str], user: str, stdin: bool = False) -> Any:
        variables = {**self._variables, "BURNISH_WORKDIR": self.workdir}
        return self._api.exec_create(
            self._id, command, stdin=stdin, user=user, environment=variables
        )

    def _exchange(
        self,
        script: str,
        deadline: float,
        hear: Callable[[bytes], None],
        data: bytes = b"",
        line: Channel | None = None,
    ) -> int:
        with self._in_use():
            shell: Any = self._api.exec_start(self._exec(SHELL, self._user, True), socket=True)
        with contextlib.closing(shell), contextlib.closing(getattr(shell, "_response", shell)):
            self._attend(shell)
            return super()._exchange(script, deadline, hear, data, line)

    def _marked(self, script: str, mark: str) -> str:
        # A command that was stopped takes its process group with it.
        return (
            f"exec 2>/dev/null; cd {OURS}; printf {mark}; {script}; status=$?; "
            f"printf '{mark}%d;' $status; [ $status = {KILLED} ] && kill -9 -$$; exit\n"
        )

    def _unpack(self, archive: bytes) -> None:
        with self._in_use():
            self._api.put_archive(self._id, "/", archive)

    @contextlib.contextmanager
    def _in_use(self) -> Iterator[None]:
        try:
            with engine("the sandbox stopped answering"):
                yield
        except Unavailable as failure:
            raise SandboxLost(str(failure)) from None

    def _watch_the_disk(self) -> None:
        """Few engines can put a quota on a container."""
        while not self._closed.wait(WEIGH_EVERY):
            with contextlib.suppress(*FAILURES):
                for found in self._api.containers(filters={"id": self._id}, size=True):
                    if found.get("SizeRw", 0) > self._storage:
                        self.close()
