"""Working solutions to the examples. None of them reads a task's `expected`.

The modules beside this one are programs to run in a task's working directory.
"""

import shlex
from pathlib import Path

# Five rows of five, and a small circle in one of the gaps: 2.541 against the naive 2.167.
BETTER_PACKING = """\
import json
import math


def solve(input: str) -> str:
    grid = [[0.1 + 0.2 * x, 0.1 + 0.2 * y, 0.1] for x in range(5) for y in range(5)]
    return json.dumps([*grid, [0.2, 0.2, 0.1 * (math.sqrt(2) - 1)]])
"""


def command_for(example: str, task: dict) -> str:
    """A bash command that solves the task when run in its working directory."""
    program = Path(__file__).with_name(example.replace("-", "_") + ".py")
    name = shlex.quote(task["id"])
    start = f"cat > {name}.py" if example == "coding" else f"python3 - {name}"
    return f"{start} <<'SOLUTION'\n{program.read_text(encoding='utf-8')}SOLUTION\n"
