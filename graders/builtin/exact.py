"""The `exact` grader."""

import json
import re

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import as_text, normalize
from burnish.graders.base import Grader


class ExactGrader(Grader):
    """Scores 1 if the output equals the answer, trimmed and ignoring case."""

    key = "exact/1"
    needs_expected = True

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        output = normalize(attempt.output)
        expected = normalize(as_text(task.expected))
        is_text = isinstance(task.expected, str)
        if output == expected or (not is_text and _same_json(output, expected)):
            return Grade(score=1)
        if re.search(rf"(?<!\w){re.escape(expected)}(?!\w)", output):
            return Grade(score=0, feedback="The answer is there, but with other text around it.")
        return Grade(score=0)


def _same_json(output: str, expected: str) -> bool:
    """Return whether two texts are the same JSON value: 4.0 is 4, and spaces do not count."""

    def canonical(text: str) -> str:
        def parse_number(literal: str) -> float:
            value = float(literal)
            return int(value) if value.is_integer() else value

        return json.dumps(json.loads(text, parse_float=parse_number), sort_keys=True)

    try:
        return canonical(output) == canonical(expected)
    except (ValueError, RecursionError):
        return False
