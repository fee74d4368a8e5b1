"""`--grader host`: the run waits while the user's own coding agent judges prose expectations."""

import json
from pathlib import Path

from pydantic import ValidationError

from burnish.agents.runtime import TaskRuntime
from burnish.core.errors import BadInput, Waiting
from burnish.core.records import Attempt, Grade, Task
from burnish.core.run_folder import BRIEF, WORKSPACES
from burnish.core.text import as_text, digest, one_line, read_text, write_atomically
from burnish.core.tree import remove_tree, text_file, under, write_tree
from burnish.graders.base import Grader
from burnish.graders.judges.expectations import NEEDED, Grading, expectations_of
from burnish.skills import instructions, prompt

GRADING, PROBLEM = "grading.json", "problem.txt"


class HostJudge(Grader):
    key = "host/1"
    unsealed = "the judge was a host agent, and nothing kept it from the test tasks"
    unmetered = "whatever the host agent itself uses"

    def __init__(self, run: Path) -> None:
        self._desk = run / WORKSPACES["judge"]
        self._judged = run / "judged"

    def lacks(self, task: Task) -> str | None:
        return None if expectations_of(task) else NEEDED

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        # Named for its content, so the judge cannot tell whose it is, and judges it only once.
        name = digest(task.identity, attempt.output, attempt.files)[:12]
        case, kept = self._desk / "cases" / name, self._judged / f"{name}.json"
        if not kept.exists() and (grading := _handed_back(case, expectations_of(task))):
            kept.parent.mkdir(exist_ok=True)
            write_atomically(kept, grading.model_dump_json())
        if not kept.exists():
            self._hand_over(case, task, attempt, runtime)
            raise Waiting("judge")
        remove_tree(case)
        return Grading.model_validate_json(kept.read_bytes()).grade

    def _hand_over(self, case: Path, task: Task, attempt: Attempt, runtime: TaskRuntime) -> None:
        given = runtime.load(task.files)
        made = dict(runtime.load(attempt.files).items() - given.items())
        blank = [{"text": text, "passed": None, "evidence": ""} for text in expectations_of(task)]
        texts = {
            "task.md": prompt("judge/task", task=task, expected=as_text(task.expected)) + "\n",
            "reply.txt": attempt.output,
            GRADING: json.dumps({"expectations": blank}, indent=1, ensure_ascii=False) + "\n",
        }
        files = under("given", given) | under("made", made)
        files |= {name: text_file(text) for name, text in texts.items()}
        write_tree(case, {name: file for name, file in files.items() if not (case / name).exists()})
        write_atomically(self._desk / BRIEF, instructions("judge") + "\n")


def _handed_back(case: Path, expectations: list[str]) -> Grading | None:
    if not (case / GRADING).exists():
        return None
    try:
        grading = Grading.model_validate_json(read_text(case / GRADING))
    except BadInput as unreadable:
        problem = str(unreadable)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        problem = f"{'.'.join(map(str, first['loc'])) or GRADING}: {one_line(first['msg'])}"
    else:
        if [finding.text for finding in grading.expectations] == expectations:
            return grading
        problem = f"Keep exactly these expectations, in order: {json.dumps(expectations)}"
    write_atomically(case / PROBLEM, problem + "\n")
    return None
