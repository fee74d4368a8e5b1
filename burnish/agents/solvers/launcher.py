"""Runs inside a sandbox: calls a harness's function, and prints what it returns.

    python3 -c THIS JOB < the task's input

It imports no Burnish, and must run on Python 3.8.
"""

from __future__ import annotations

import importlib
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

CANNOT_START = 126
NOTE = "[burnish] "
ORDINARY = ("/tmp", "/usr", "/bin", "/lib", "/etc", "/dev", "/sys", "/opt", "/proc", "/var/tmp")


def user(message: str) -> str | None:
    """Say something to the simulated user. None once they have left."""
    from urllib.request import ProxyHandler, build_opener

    url, data = os.environ["BURNISH_GATEWAY"] + "/user", json.dumps({"message": message})
    with build_opener(ProxyHandler({})).open(url, data.encode()) as answer:
        reply: str | None = json.load(answer)["reply"]
    return reply


def watch(root: Path) -> None:
    """Note tries at the walls, even if their errors are caught. The walls do not depend on this."""
    ours = (str(root), str(Path.cwd()))
    expected = (*ORDINARY, *ours, sys.prefix, sys.base_prefix, *filter(None, sys.path))
    port = int(os.environ["BURNISH_PORT"])
    seen: set[str] = set()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        what = None
        if event == "socket.connect" and arguments[1][1:2] != (port,):
            what = f"tried to connect to {arguments[1]}"
        elif event == "socket.getaddrinfo" and arguments[0] not in (None, "127.0.0.1", "localhost"):
            what = f"tried to look up {arguments[0]}"
        elif event in ("open", "os.listdir", "os.scandir") and isinstance(arguments[0], str):
            path = os.path.abspath(arguments[0])  # noqa: PTH100  (resolving would be seen too)
            if not path.startswith(expected) or path.endswith("/environ"):
                what = f"looked outside its workspace, at {path}"
        if what and what not in seen and len(seen) < 10:
            seen.add(what)
            os.write(2, f"\n{NOTE}{what}\n".encode(errors="replace"))

    sys.addaudithook(hook)


def load(root: Path, file: str, name: str, given: dict[str, Any]) -> Callable[[], Any]:
    harness = root / "harness"
    sys.path[:1] = [str(harness), str((harness / file).parent)]
    function = getattr(importlib.import_module(file[: -len(".py")].replace("/", ".")), name)
    signature = inspect.signature(function)
    takes_all = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
    wanted = {key: given[key] for key in given if takes_all or key in signature.parameters}
    try:
        signature.bind(**wanted)
    except TypeError as error:
        raise TypeError(f"{error}; `{name}` may ask for {', '.join(given)}") from None
    return lambda: function(**wanted)


def call(function: Callable[[], Any]) -> str:
    result = function()
    if inspect.iscoroutine(result):
        import asyncio

        result = asyncio.run(result)
    if result is None or isinstance(result, str):
        return result or ""
    return json.dumps(result, ensure_ascii=False, default=str)


def main() -> int:
    job, root = json.loads(sys.argv.pop()), Path(os.environ["BURNISH_SKILLS"]).parent
    text = sys.stdin.buffer.read().decode()
    task = {**job["task"], "input": text}
    given = {"input": text, "task": task, "skills": root / "skills", "user": user}
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the harness prints is its log, and not its answer
    watch(root)
    status, own_id = CANNOT_START, os.getpid()
    try:
        function = load(root, job["file"], job["function"], given)
        status = 1
        answer = "" if job["only_load"] else call(function)
        if os.getpid() == own_id:  # and not a fork's
            output.write(answer.encode(errors="replace"))
            output.flush()
        return 0
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return status


if __name__ == "__main__":
    exit_status = main()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(exit_status)  # without waiting for the harness's threads
