"""Child processes that can be ended together with everything that they started."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from typing import Any


def spawn(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a child on pipes, in a group of its own so that Ctrl-C reaches only Burnish."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        options["start_new_session"] = True
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)


def kill_process_tree(process: subprocess.Popen[bytes]) -> None:
    """Kill a child that `spawn` started, and all its descendants, and wait for it."""
    if process.returncode is not None:
        return  # already reaped, so its id may be another process's by now
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def exchange_json(process: subprocess.Popen[bytes], request: object) -> dict[str, Any]:
    """Write a line of JSON, if there is a request, and read one. Raise if the child has died."""
    assert process.stdin and process.stdout
    if request:
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
    return dict(json.loads(process.stdout.readline()))
