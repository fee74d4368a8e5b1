"""The process in which a user's grader runs. It is started as a script, and imports no Burnish.

    worker.py python FILE FUNCTION
    worker.py command COMMAND

It reports that it is ready, then answers each line of JSON with another.
"""

import asyncio
import contextlib
import importlib.util
import inspect
import json
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PARAMETERS = ("output", "expected", "input", "task", "workspace", "trajectory")
SCRIPTS = {".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl", ".R", ".jq", ".awk", ".ps1", ".bat"}
TRY_AGAIN = 75  # EX_TEMPFAIL
LOST_CONNECTION = {
    *("ConnectionError", "APIConnectionError", "ClientConnectionError", "TransportError"),
    *("Timeout", "URLError", "IncompleteRead"),
}
NETWORK = {"socket", "ssl", "http.client"}

Answer = dict[str, Any]
Grade = Callable[[dict[str, Any]], Any]


class Nonsense(Exception):
    """The grader does not follow the protocol. The message says how."""


def load_function(file: str, name: str) -> tuple[Grade, Answer]:
    path = Path(file)
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location("user_grader", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    function = getattr(module, name, None)
    if not callable(function):
        raise Nonsense(f"it has no function `{name}`; define one, or write {path.name}:FUNCTION")

    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    required = [p.name for p in named if p.default is p.empty]
    if unknown := [needed for needed in required if needed not in PARAMETERS]:
        raise Nonsense(
            f"`{name}` asks for {', '.join(unknown)}; "
            f"its parameters are filled by name from {', '.join(PARAMETERS)}"
        )
    takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)
    wanted = [key for key in PARAMETERS if takes_all or key in [p.name for p in named]]
    loop = asyncio.new_event_loop()  # one for good, since async clients bind to it

    def grade(given: dict[str, Any]) -> Any:
        given["workspace"] = given["workspace"] and Path(given["workspace"])
        result = function(**{key: given[key] for key in wanted})
        return loop.run_until_complete(result) if inspect.isawaitable(result) else result

    needs_expected = "expected" in required
    return grade, {"identity": name, "needs_expected": needs_expected, "files": _sources(path)}


def _sources(path: Path) -> list[str]:
    """The grader's file, and the modules that it imported from beside it."""
    beside = [
        file
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and file.startswith(str(path.parent / name.partition(".")[0]))
        and Path(file).is_file()
    ]
    return [str(path), *sorted(set(beside) - {str(path), __file__})]


def load_command(command: str) -> tuple[Grade, Answer]:
    def grade(given: dict[str, Any]) -> Any:
        # The attempt travels on standard input, and never through the shell.
        ran = subprocess.run(
            command, shell=True, input=json.dumps(given).encode(), capture_output=True
        )
        printed = ran.stdout.decode(errors="replace").strip()
        complaint = ran.stderr.decode(errors="replace").strip()[-300:]
        if ran.returncode == TRY_AGAIN:
            raise ConnectionError(complaint or "it asked to be tried again")
        # Many scripts exit with 1 for a wrong answer. A crash does too, but it says why.
        if ran.returncode == 0 or (ran.returncode == 1 and not complaint):
            for text in (printed, *printed.splitlines()[-1:]):
                with contextlib.suppress(ValueError):
                    return json.loads(text.lower() if text.isalpha() else text)
        raise Nonsense(
            f"it exited with {ran.returncode} and printed no score as its last line: "
            f"{complaint or printed[-300:]!r}"
        )

    scripts = list(map(str, scripts_named(command, Path.cwd())))
    return grade, {"identity": command, "needs_expected": False, "files": scripts}


def scripts_named(command: str, directory: Path) -> list[Path]:
    """The programs that a command names. Other files may be logs, which change by themselves."""
    scripts = []
    for word in re.findall(r"""(?:"([^"]+)"|'([^']+)'|([^\s"';|&<>]+))""", command):
        path = directory / "".join(word)
        with contextlib.suppress(OSError):  # most words are not files
            if path.is_file() and (path.suffix in SCRIPTS or path.read_bytes()[:2] == b"#!"):
                scripts.append(path.resolve())
    return scripts


def interpret(result: Any, worst: float = 0, best: float = 1) -> Answer:
    score, feedback = result, None
    if isinstance(result, dict):
        score, feedback = result.get("score"), result.get("feedback")
    # Not isinstance: NumPy's booleans and decimals are numbers too.
    is_number = hasattr(score, "__float__") and not isinstance(score, str)
    if not (is_number and 0 <= (scaled := (float(score) - worst) / (best - worst)) <= 1):
        raise Nonsense(
            f"it returned {repr(result)[:100]}, and must return a bool, a number from {worst:g} to "
            f'{best:g}, or {{"score": ..., "feedback": ...}}'
            + ("; declare any other scale with --score-range WORST,BEST" if is_number else "")
        )
    return {"score": abs(scaled), "feedback": "" if feedback is None else str(feedback)}


def is_outage(error: BaseException | None) -> bool:
    """A 429, a 5xx or a lost connection, from whichever HTTP library the grader uses."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        for holder in (error, getattr(error, "response", None)):
            status = getattr(holder, "status_code", None) or getattr(holder, "status", None)
            if isinstance(status, int):
                return status in (408, 429) or 500 <= status < 600
        if isinstance(error, TimeoutError | BrokenPipeError):
            # These also come from a child that ran the solver's output, which is no outage.
            frames = traceback.walk_tb(error.__traceback__)
            if any(frame.f_globals.get("__name__") in NETWORK for frame, _ in frames):
                return True
        elif any(kind.__name__ in LOST_CONNECTION for kind in type(error).__mro__):
            return True
        error = error.__cause__ or error.__context__
    return False


def describe(error: BaseException) -> Answer:
    if isinstance(error, Nonsense):
        return {"error": str(error)}
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename == sys.argv[2]]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    cause = f"{type(error).__name__}: {str(error)[:300]}{place}"
    return {"outage" if is_outage(error) else "error": cause}


def requests(descriptor: int) -> Iterator[bytes]:
    """Read in a thread, to notice the parent's death even while the grader hangs."""
    lines: queue.Queue[bytes] = queue.Queue()

    def listen() -> None:
        for line in os.fdopen(descriptor, "rb"):
            lines.put(line)
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    return iter(lines.get, None)


def main() -> None:
    # The pipes move aside, so that the grader's own printing and reading cannot disturb them.
    incoming, outgoing = os.dup(0), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    lines = requests(incoming)

    def send(answer: Answer) -> None:
        outgoing.write(json.dumps(answer).encode() + b"\n")
        outgoing.flush()

    kind, *arguments = sys.argv[1:]
    try:
        grade, ready = load_function(*arguments) if kind == "python" else load_command(*arguments)
    except BaseException as error:
        send(describe(error))
        return
    send(ready)
    for line in lines:
        try:
            given = json.loads(line)
            scale = given.pop("range")
            send(interpret(grade(given), *scale))
        except BaseException as error:
            send(describe(error))


if __name__ == "__main__":
    main()
