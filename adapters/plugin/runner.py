"""Call a plugin's `load` or `grade` inside a sandbox, and leave the answer in a file.

Run it as `python3 -c THIS FUNCTION`, with the arguments as JSON on standard input.
It imports no Burnish, and must run on Python 3.8.
"""

import importlib
import inspect
import json
import sys
from pathlib import Path

if __name__ == "__main__":
    root = Path.cwd()
    name = sys.argv.pop()
    grader = root / "reference/grader"
    given = {"data": root / "reference/data", "grader": grader, **json.load(sys.stdin)}
    given.update(workspace=root / "task", answers=root / "answers")
    sys.path[:1] = [str(root / "candidate"), str(grader)]
    function = getattr(importlib.import_module("plugin"), name)
    wanted = inspect.signature(function).parameters
    result = function(**{key: value for key, value in given.items() if key in wanted})
    # NumPy's numbers have `item`.
    answer = json.dumps(
        list(result) if name == "load" else result,
        default=lambda value: value.item() if hasattr(value, "item") else str(value),
    )
    (root / "result/answer.json").write_bytes(answer.encode())
