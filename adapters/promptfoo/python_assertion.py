"""A promptfoo `python` assertion, as a grader for a worker. The code is the user's own."""

import runpy
import sys
import textwrap
from functools import cache
from pathlib import Path
from typing import Any


@cache
def _function(written: str) -> Any:
    if written.startswith("file://"):
        file, _, name = written.removeprefix("file://").partition(":")
        sys.path.insert(0, str(Path(file).resolve().parent))
        return runpy.run_path(file)[name or "get_assert"]
    body = written if "\n" in written.strip() else f"return {written.strip()}"
    names: dict[str, Any] = {}
    exec(f"import json, math\ndef check(output, context):\n{textwrap.indent(body, '    ')}", names)
    return names["check"]


def grade(output: str, task: dict[str, Any]) -> dict[str, Any]:
    assertion = task["assertion"]
    context = {"vars": task["vars"], "prompt": task["input"], "test": task}
    result = _function(assertion["value"])(output, context)
    if isinstance(result, dict):
        return {
            "score": bool(result.get("pass", result.get("pass_"))),
            "feedback": result.get("reason"),
        }
    return {
        "score": result >= float(assertion["threshold"]) if "threshold" in assertion else result > 0
    }
