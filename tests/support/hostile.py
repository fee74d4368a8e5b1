"""A run in which the tasks, the solver, the grader and the evolver all write hostile text."""

import json

from testkit.project import COLOURS, SKILL, SKILL_PATH, solve, task_text
from testkit.provider import Say

HOSTILE = (
    '=1+1 </script><!--<script>alert(1)</script><img src=x onerror="alert(2)"> {{ 7*7 }} '
    "\x1b[2J\x1b]0;title\x07\x9b1m\u202e [bold red]x[/oops] :smile: ``` @someone | " + "w" * 60
)
SPELLED_OUT = json.dumps(HOSTILE)[1:-1].replace('\\"', '"')
GRADER = """
def grade(output, expected, input):
    if "Parcel 3 " in input:
        raise ValueError(output)
    return {"score": output.endswith(" " + expected), "feedback": output}
"""


def hostile_settings(project):
    rows = [
        {
            "id": f"@{split}-{n}<i>\x1b[1m",
            "input": f"{HOSTILE}\n{task_text(split, n)}",
            "expected": COLOURS[n % 4],
            "split": split,
        }
        for split in ("train", "test")
        for n in range(8)
    ]
    project.write("tasks.jsonl", "\n".join(map(json.dumps, rows)))
    project.write("grader.py", GRADER)
    write = Say(
        tools=[("write_file", {"path": SKILL_PATH, "text": f"{SKILL}RULE green\n{HOSTILE}\n"})]
    )
    project.solve = lambda call: f"{HOSTILE} {solve(call)}"
    project.evolve = lambda call: HOSTILE if call.messages[-1].role == "tool" else write
    return {"tasks": "tasks.jsonl", "grader": "grader.py", "rounds": 1}


def hostile_run(project):
    return project.run(**hostile_settings(project))
