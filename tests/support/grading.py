"""Grade one output, outside any run."""

import asyncio
from contextlib import closing

from burnish.core.config import resolve_settings
from burnish.core.records import Attempt, Task
from burnish.graders.load import load_grader


def graded(grader, output, expected=None, settings=None, **columns):
    task = Task(id="1", input="?", expected=expected, columns=columns)
    with closing(
        load_grader(resolve_settings({}, {"tasks": "t", "grader": grader, **(settings or {})}))
    ) as loaded:
        assert loaded.unmet_requirement(task) is None
        return asyncio.run(loaded.grade(task, Attempt(output=output), runtime=None))
