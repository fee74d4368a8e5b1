"""`--detach` and `status --wait`, for callers whose commands time out."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

from burnish.core.errors import BadInput
from burnish.core.results import Result
from burnish.core.run_folder import LOG, is_in_use, is_run_folder, require_no_other_files
from burnish.evolver.result import current_result

GLANCE = 0.3  # seconds
SETTLING = 2  # most refusals come within this many seconds of the start


def detach(arguments: list[str], out: Path) -> Result:
    """Start `burnish` with these arguments in a process of its own, and see it under way."""
    if out.exists():
        require_no_other_files(out)
    if is_run_folder(out) and is_in_use(out):
        return current_result(out)
    out.mkdir(parents=True, exist_ok=True)
    with (out / LOG).open("a+b") as log:
        began = log.tell()
        process = _start([sys.executable, "-P", "-m", "burnish", *arguments], log.fileno())
        while process.poll() is None and not _is_running(out):
            time.sleep(GLANCE)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(SETTLING)
        log.seek(began)
        said = log.read().decode(errors="replace").strip()
    if process.returncode not in (None, 0, 3):
        raise BadInput(said.rpartition("Error: ")[2])
    if process.returncode is None and said:
        print(said, file=sys.stderr)
    return current_result(out)


def wait_for(out: Path, seconds: float) -> Result:
    deadline = time.monotonic() + seconds
    while is_run_folder(out) and is_in_use(out) and time.monotonic() < deadline:
        time.sleep(GLANCE)
    return current_result(out)


def _is_running(out: Path) -> bool:
    with contextlib.suppress(BadInput):
        return current_result(out).status == "running"
    return False


def _start(command: list[str], log: int) -> subprocess.Popen[bytes]:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        start_new_session=True,
        creationflags=flags,
    )
