"""The parts of a Linux machine that the fault run watches or breaks. All are its own."""

import contextlib
import os
import re
import resource
import secrets
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import docker
import psutil

ENGINE_SCRIPT = Path(__file__).parents[2] / ".ci" / "engine"
TIME_TO_END = 20  # seconds, for what a dead process leaves


def wait_until(condition: Callable[[], object], seconds: float, glance: float = 0.02) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(glance)
    return True


class Mark:
    """Finds every descendant of a process, though it be orphaned, sandboxed or another user's.

    It is a value of the limit on file locks, which Linux passes on and no longer enforces.
    """

    def __init__(self) -> None:
        self._value = 2**40 + secrets.randbits(40)

    def put_on(self, pid: int) -> None:
        resource.prlimit(pid, psutil.RLIMIT_LOCKS, (self._value, self._value))

    def bearers(self) -> dict[int, str]:
        """The living ones' command lines, by process id."""
        found = {}
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                limits = Path(f"/proc/{pid}/limits").read_text(encoding="ascii")
                if re.search(f"file locks +{self._value}", limits):
                    process = psutil.Process(pid)
                    if process.status() != psutil.STATUS_ZOMBIE:
                        found[pid] = " ".join(process.cmdline())[:200]
        return found

    def end_all(self) -> None:
        for pid in self.bearers():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def has_open(pid: int, folder: Path) -> bool:
    with contextlib.suppress(OSError):
        return any(fd.readlink().parent == folder for fd in Path(f"/proc/{pid}/fd").iterdir())
    return False


class Disk:
    def __init__(self, folder: Path) -> None:
        self._ballast = folder / "ballast"

    def fill(self, but_for: int = 0) -> None:
        space = os.statvfs(self._ballast.parent)
        with contextlib.suppress(OSError), self._ballast.open("ab", buffering=0) as ballast:
            ballast.write(bytes(max(space.f_bavail * space.f_frsize - but_for, 0)))

    def free(self) -> None:
        self._ballast.unlink()


@contextlib.contextmanager
def small_disk(folder: Path) -> Iterator[Disk]:
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m,mode=755", "tmpfs", folder], check=True)
    try:
        yield Disk(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


class Engine:
    image = "burnish-test"

    def __init__(self, folder: Path) -> None:
        self.address = f"unix://{folder}/docker.sock"
        self._pid_file = folder / "docker.pid"
        self._command = self._daemon().cmdline()

    def stop(self) -> None:
        self._daemon().terminate()
        if not wait_until(lambda: not self._pid_file.exists(), 120):
            raise TimeoutError("the engine did not stop")

    def start(self) -> None:
        if not self._pid_file.exists():
            subprocess.Popen(self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if not wait_until(lambda: self.containers() is not None, 120, glance=0.3):
            raise TimeoutError("the engine did not start")

    def containers(self) -> list[str] | None:
        """None if it does not answer."""
        with (
            contextlib.suppress(docker.errors.DockerException, OSError),
            contextlib.closing(docker.APIClient(self.address)) as api,
        ):
            return [found["Id"][:12] for found in api.containers(all=True)]
        return None

    def _daemon(self) -> psutil.Process:
        return psutil.Process(int(self._pid_file.read_text(encoding="ascii")))


@contextlib.contextmanager
def private_engine() -> Iterator[Engine]:
    with tempfile.TemporaryDirectory(prefix="engine-", ignore_cleanup_errors=True) as folder:
        try:
            subprocess.run([ENGINE_SCRIPT, "start", folder], check=True, stdout=subprocess.DEVNULL)
            yield Engine(Path(folder))
        finally:
            subprocess.run([ENGINE_SCRIPT, "stop", folder], check=True)
