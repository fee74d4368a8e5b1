"""A Python child process that runs the user's code, and answers lines of JSON."""

import subprocess
from pathlib import Path
from typing import Any

from burnish.core.processes import exchange_json, kill_process_tree, spawn

# -B: no __pycache__ among the user's files. -P: the script's folder stays off their import path.
PYTHON_FLAGS = ("-B", "-P", "-X", "utf8")


class WorkerDied(Exception):
    """The process ended, or wrote something other than a reply."""


class WorkerProcess:
    """A running script that writes one line when it has loaded, and then one for each request.

    Users' graders and frameworks both run in one. Deadlines are up to the caller, who enforces them
    with `kill`.
    """

    def __init__(
        self,
        python: str,
        script: Path,
        arguments: list[str],
        directory: Path,
        environment: dict[str, str] | None = None,
    ) -> None:
        command = [python, *PYTHON_FLAGS, str(script), *arguments]
        self._process = spawn(command, cwd=directory, env=environment, stderr=subprocess.DEVNULL)

    def ask(self, request: dict[str, Any] | None) -> dict[str, Any]:
        """Send the request, if there is one, and block until the next reply."""
        try:
            return exchange_json(self._process, request)
        except (OSError, ValueError):
            raise WorkerDied("its process died") from None

    def kill(self) -> None:
        """End the process and its children. An `ask` in another thread raises `WorkerDied`."""
        kill_process_tree(self._process)
