"""The evolver's workspace. It is built from training results alone, and again on every resume."""

import json
from collections.abc import Iterable
from pathlib import Path

from burnish.core.candidates import Candidate, short
from burnish.core.records import Task
from burnish.core.scores import Scores
from burnish.core.text import percent
from burnish.core.tree import Tree, diff, inside, replace_tree, text_file, under, write_tree
from burnish.evolver.evidence import pass_fail_only, summary
from burnish.evolver.traces import Load, details, task_files
from burnish.sandbox.contract import Spec

SPEC = Spec(writable=("candidate", "notes"), read_only=("evidence", "history", "reference"))


class Workspace:
    def __init__(
        self,
        path: Path,
        start: Candidate,
        reference: Tree,
        full_feedback: bool,
        load: Load,
        held_out: Iterable[Task] = (),
    ) -> None:
        self.path = path
        self.read_only = under("reference", reference) | under("history/start", start.files)
        self.writable = under("candidate", start.files)
        self._full_feedback = full_feedback
        self._load = load
        # One folder of hidden tests may serve every task.
        trees = {task.tests for task in held_out}
        self._held_out = {file for tree in trees for file in load(tree).values()}
        self._previous: Scores | None = None
        self._on_disk: Tree | None = None
        self._log = [f"- start: candidate {short(start.id)}"]

    def shown(self, scores: Scores) -> Scores:
        """What the evolver may see of them. The other methods take nothing else."""
        return scores if self._full_feedback else pass_fail_only(scores)

    def begin_round(self, number: int, parent: Candidate, scores: Scores) -> None:
        notes = under("notes", inside("notes", self.writable))
        self.writable = notes | under("candidate", parent.files)
        told = text_file(summary(number, scores, self._previous, parent.files) + "\n")
        files = {"summary.md": told} | details(scores, self._load)
        self.read_only |= under(f"evidence/round-{number}", files)
        if self._previous is None:
            self.read_only |= under(
                "reference/tasks", task_files(scores, self._load, self._held_out)
            )
        if answers := _answers(scores):
            self.read_only["reference/training-answers.jsonl"] = text_file(answers)
        self._previous = scores
        self._note(f"round {number}: {short(parent.id)} scored {percent(scores.mean)}")

    def add_trial(self, number: int, trial: int, scores: Scores, draft: Candidate) -> str:
        folder = f"evidence/round-{number}/trial-{trial}"
        told = text_file(summary(number, scores, self._previous, draft.files, trial) + "\n")
        self.read_only |= under(folder, {"summary.md": told} | details(scores, self._load))
        return folder

    def end_round(self, number: int, parent: Candidate, child: Candidate, said: str) -> None:
        told = {"change.diff": diff(parent.files, child.files), "explanation.md": said}
        files = child.files | {name: text_file(text) for name, text in told.items()}
        self.read_only |= under(f"history/round-{number}", files)
        self._note(f"round {number}: edited into {short(child.id)}, kept in round-{number}/")

    def write(self) -> None:
        """Lay it out on disk, for a host agent to work in or a person to read."""
        replaced = SPEC.writable + (SPEC.read_only if self._on_disk is None else ())
        for folder in replaced:
            replace_tree(self.path / folder, {})
        new = dict(self.read_only.items() - (self._on_disk or {}).items())
        write_tree(self.path, new | self.writable)
        self._on_disk = dict(self.read_only)

    def _note(self, line: str) -> None:
        self._log.append(f"- {line}")
        self.read_only["history/log.md"] = text_file("\n".join(self._log) + "\n")


def _answers(scores: Scores) -> str:
    tasks = [scored.task for scored in scores.tasks if scored.task.expected is not None]
    rows = [task.model_dump(include={"id", "input", "expected"}) for task in tasks]
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
