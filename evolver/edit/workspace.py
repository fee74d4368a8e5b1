"""The evolver's workspace. It is built from training results alone, and again on every resume."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from burnish.core.candidates import Candidate, short
from burnish.core.records import Task
from burnish.core.scores import Scores, Trial
from burnish.core.text import percent
from burnish.core.tree import Tree, diff, inside, replace_tree, text_file, under, write_tree
from burnish.evolver.edit.evidence import pass_fail_only, summary
from burnish.evolver.evaluate.traces import Load, details, task_files
from burnish.sandbox.contract import SandboxSpec

SPEC = SandboxSpec(writable=("candidate", "notes"), read_only=("evidence", "history", "reference"))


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
        self.is_laid_out = True  # a rollout's is in its sandbox alone
        self._full_feedback = full_feedback
        self._load = load
        # One folder of hidden tests may serve every task.
        trees = {task.tests for task in held_out}
        self._held_out = {file for tree in trees for file in load(tree).values()}
        self._notes: Tree | None = None  # the evolver's, while another role has the workspace
        self._previous: Scores | None = None
        self._folder = ""  # which holds those
        self._seen: dict[str, Scores] = {}  # by candidate: its own, or at first its parent's
        self._answers: dict[str, str] = {}
        self._on_disk: Tree | None = None
        self._log = [f"- start: candidate {short(start.id)}"]

    def shown(self, scores: Scores) -> Scores:
        """What the evolver may see of them. The other methods take nothing else."""
        return scores if self._full_feedback else pass_fail_only(scores)

    def hand_over(self, candidate: Tree, with_notes: bool) -> None:
        notes = inside("notes", self.writable) if self._notes is None else self._notes
        self._notes = None if with_notes else notes
        self.writable = under("notes", notes if with_notes else {}) | under("candidate", candidate)

    def add_evidence(self, label: str, parent: Candidate, scores: Scores) -> str:
        """Returns its folder, which is the last one if that says the same."""
        if scores == self._previous and "." in label:
            return self._folder
        self._folder = f"evidence/round-{label}"
        told = summary(label, scores, self._seen.get(parent.id), parent.files)
        self._add(self._folder, told, scores)
        if self._previous is None:
            tasks = task_files(scores, self._load, self._held_out)
            self.read_only |= under("reference/tasks", tasks)
        self._answers |= _answers(scores)
        if self._answers:
            answers = text_file("".join(self._answers.values()))
            self.read_only["reference/training-answers.jsonl"] = answers
        self._previous = scores
        # Only the grades are compared, and a long run's attempts would fill the memory.
        grades = [Trial(trial.task, trial.repeat, None, trial.grade) for trial in scores.trials]
        self._seen[parent.id] = replace(scores, trials=grades)
        self.note(f"round {label}: {short(parent.id)} scored {percent(scores.mean)}")
        return self._folder

    def add_extras(
        self, label: str, traces: Mapping[str, Scores], donor: Candidate | None
    ) -> list[str]:
        """Returns their folders."""
        trees = {name: details(self.shown(scores), self._load) for name, scores in traces.items()}
        trees |= {"donor": donor.files} if donor else {}
        for name, tree in trees.items():
            self.read_only |= under(f"evidence/round-{label}/{name}", tree)
        return [f"evidence/round-{label}/{name}" for name in trees]

    def add_trial(self, label: str, trial: int, scores: Scores, draft: Candidate) -> str:
        folder = f"evidence/round-{label}/trial-{trial}"
        self._add(folder, summary(label, scores, self._previous, draft.files, trial), scores)
        return folder

    def add_candidate(self, label: str, parent: Candidate, child: Candidate, said: str) -> None:
        told = {"change.diff": diff(parent.files, child.files), "explanation.md": said}
        files = child.files | {name: text_file(text) for name, text in told.items()}
        self.read_only |= under(f"history/round-{label}", files)
        if parent.id in self._seen:
            self._seen[child.id] = self._seen[parent.id]
        made = f"{short(parent.id)} edited into {short(child.id)}"
        self.note(f"round {label}: {made}, kept in round-{label}/")

    def write(self) -> None:
        """Lay it out on disk, for a host agent to work in or a person to read."""
        if not self.is_laid_out:
            return
        replaced = SPEC.writable + (SPEC.read_only if self._on_disk is None else ())
        everything = self.read_only | self.writable
        for folder in replaced:
            replace_tree(self.path / folder, inside(folder, everything))
        if self._on_disk is not None:
            write_tree(self.path, dict(self.read_only.items() - self._on_disk.items()))
        self._on_disk = dict(self.read_only)

    def note(self, line: str) -> None:
        self._log.append(f"- {line}")
        self.read_only["history/log.md"] = text_file("\n".join(self._log) + "\n")

    def _add(self, folder: str, told: str, scores: Scores) -> None:
        files = {"summary.md": text_file(told + "\n")} | details(scores, self._load)
        self.read_only |= under(folder, files)


def _answers(scores: Scores) -> dict[str, str]:
    tasks = [scored.task for scored in scores.tasks if scored.task.expected is not None]
    rows = [task.model_dump(include={"id", "input", "expected"}) for task in tasks]
    return {row["id"]: json.dumps(row, ensure_ascii=False) + "\n" for row in rows}
