"""`--evolver examples`: no model, only worked examples from the tasks that the solver fails.

More examples often do harm. So under `evoskill`, which keeps every edit, each round adds to the
best set so far, and the last adds nothing, and returns to the best.
"""

import json
import math
from random import Random

from pydantic import TypeAdapter

from burnish.core.records import Record, Task
from burnish.core.skill import Example, examples_in, prose_in, skills_in, with_examples
from burnish.core.text import as_text, decode
from burnish.core.tree import File, Tree, inside, text_file, under
from burnish.evolver.edit.answers import ANSWER
from burnish.evolver.edit.editors.base import Editor, EditRequest, EditResult
from burnish.evolver.edit.editors.picking import Picker
from burnish.skills import prompt

FIRST, MORE = 24, 16  # examples a round
MAX_CHARACTERS = 6000  # a round
NOTES = "notes/examples.json"


class Tried(Record):
    examples: list[str]  # task ids, in the order picked
    failed: list[str] = []


HISTORY = TypeAdapter(list[Tried])


class ExamplesEditor(Editor):
    description = "examples, which is model-free: it picks worked examples from the failures"
    can_answer = False

    def __init__(self, rounds: int, train: list[Task], is_ungated: bool) -> None:
        self._rounds = rounds
        self._train = train
        self._is_ungated = is_ungated

    async def edit(self, assignment: EditRequest) -> EditResult:
        return self._add_to_best(assignment) if self._is_ungated else self._add_to(assignment)

    def _add_to(self, assignment: EditRequest) -> EditResult:
        """Where the strategy chooses among candidates, each edit only adds to its parent."""
        parent, order = assignment.parent.files, assignment.order
        held = {e for file in prose_in(parent).values() for e in examples_in(decode(file.data))}
        shown = [task for task in self._train if _example(task) in held]
        failed = [each.task for each in assignment.scores.tasks if each.failed]
        failing = [t for t in order.focus or failed if _is_usable(t) and _example(t) not in held]
        # A share of them, so that siblings differ.
        failing = Random(assignment.step).sample(failing, math.ceil(0.75 * len(failing)))
        picker = Picker(self._train)
        added = _fitting(picker.pick(failing, shown, MORE if shown else FIRST))
        candidate = _with_examples(parent, picker.arrange(added))
        said = f"Added {len(added)} examples to {len(shown)}."
        declared = json.dumps({"skill": _last_skill(parent)})
        return EditResult(under("candidate", candidate) | {ANSWER: text_file(declared)}, said)

    def _add_to_best(self, assignment: EditRequest) -> EditResult:
        workspace, scored = assignment.workspace, assignment.scores.tasks
        tasks = {each.task.id: each.task for each in scored}
        notes = workspace.writable.get(NOTES)
        *earlier, current = HISTORY.validate_json(notes.data) if notes else [Tried(examples=[])]
        failed = [each.task.id for each in scored if each.failed]
        history = [*earlier, Tried(examples=current.examples, failed=failed)]

        used = {task_id for tried in history for task_id in tried.examples}
        # An example is no fair trial of the set that holds it.
        best = min(history, key=lambda t: (len(set(t.failed) - used), len(t.failed)))
        picker, shown = Picker(list(tasks.values())), [tasks[i] for i in best.examples]
        failing = [tasks[i] for i in best.failed if i not in used and _is_usable(tasks[i])]
        is_settled = used and assignment.round == self._rounds
        added = (
            [] if is_settled else _fitting(picker.pick(failing, shown, MORE if shown else FIRST))
        )

        history.append(Tried(examples=[task.id for task in shown + added]))
        start = inside("history/start", workspace.read_only)
        candidate = _with_examples(start, picker.arrange(shown + added))
        said = f"Kept the {len(shown)} examples that did best."
        if added:
            said = f"Added {len(added)} examples to {len(shown)}, from {len(best.failed)} failures."
        return EditResult(
            under("candidate", candidate) | {NOTES: File(HISTORY.dump_json(history))}, said
        )


def _example(task: Task) -> Example:
    return Example(task.input.strip(), as_text(task.expected).strip())


def _is_usable(task: Task) -> bool:
    """It has an answer, and holds none of the tags that would end its block."""
    example = _example(task)
    return all(example) and examples_in(str(example)) == [example]


def _fitting(picked: list[Task]) -> list[Task]:
    while len(picked) > 1 and sum(len("".join(_example(t))) for t in picked) > MAX_CHARACTERS:
        picked = picked[:-1]
    return picked


def _last_skill(candidate: Tree) -> str:
    return max(skills_in(candidate), default="worked-examples")


def _with_examples(start: Tree, tasks: list[Task]) -> Tree:
    """The examples go at the end of the last skill, which keeps its line endings."""
    if not tasks:
        return start
    path = f"skills/{_last_skill(start)}/SKILL.md"
    data, executable = start.get(path) or File(prompt("first-skill").encode() + b"\n")
    text = data.decode() if json.detect_encoding(data).startswith("utf-8") else decode(data)
    extended = with_examples(text, map(_example, tasks), "\r\n" if "\r\n" in text else "\n")
    return start | {path: File(extended.encode(), executable)}
