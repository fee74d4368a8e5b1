"""`--evolver examples`: no model, only worked examples from the tasks that the solver fails."""

import math
import re
from collections import Counter

from burnish.core.scores import Scores
from burnish.core.skill import (
    Example,
    examples_in,
    skills_in,
    with_examples,
    without_examples,
)
from burnish.core.text import as_text, decode, fold
from burnish.core.tree import File, inside
from burnish.evolver.editors.base import Assignment, Editor, Work
from burnish.skills import prompt


class ExamplesEditor(Editor):
    description = "examples, which is model-free: it picks worked examples from the failures"

    async def edit(self, assignment: Assignment) -> Work:
        return Work(assignment.workspace.writable, "")
