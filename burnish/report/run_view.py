"""What a report may show of a run. The seal is kept here, so that no view has to keep it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

from burnish.adapters.split import split_tasks
from burnish.core.records import Attempt, Grade, Split, Task
from burnish.core.results import Finding, RunResult
from burnish.core.run_folder import RunFolder, read_folder, stored_settings
from burnish.core.scores import Scores, Trial
from burnish.core.settings import Settings
from burnish.core.text import digest
from burnish.core.tree import Tree
from burnish.evolver.audit.audit import FINDINGS
from burnish.evolver.context.inputs import without_holdout
from burnish.evolver.context.journal import Batch, Journal
from burnish.evolver.context.manifest import RunManifest, require_manifest
from burnish.evolver.evaluate.budget import FIRST_TEST_NUMBER
from burnish.evolver.result import current_run
from burnish.report.lineage import Node, lineage

MAX_ON_A_PAUSE = 2000  # attempts. Reading more would make stopping slow


@dataclass(frozen=True)
class Entry(Trial):
    """A trial as the ledger files it. Its attempt lacks the trajectory, which can be large."""

    attempt: Attempt
    key: str
    candidate: str
    split: Split  # with folds, a task is in training for some attempts and in the test for others
    raw: Grade | None  # before the audit
    finding: Finding | None = None
    by_teacher: bool = False

    def audited(self, finding: Finding) -> "Entry":
        if finding.ruling == "cheated" and self.raw:
            return replace(self, finding=finding, grade=self.raw.model_copy(update={"score": 0.0}))
        return replace(self, finding=finding)


@dataclass
class Run:
    folder: RunFolder
    result: RunResult
    settings: Settings
    in_a_hurry: bool

    @property
    def is_finished(self) -> bool:
        return self.result.status == "finished"

    @property
    def withheld(self) -> str | None:
        """Why not even the training tasks are shown."""
        if self.is_finished:
            return None
        if self.result.folds:
            return "Every task is in some fold's test, so tasks appear once the run has finished."
        if self.settings.evolver == "host" and self.settings.feedback == "pass-fail":
            return "Your agent could read the answers, so tasks appear once the run has finished."
        if self.in_a_hurry and self.result.spent.attempts > MAX_ON_A_PAUSE:
            return (
                "Attempts are left out, so that the run stops quickly. `burnish report` adds them."
            )
        return None

    @cached_property
    def journals(self) -> list[Journal]:
        """Each fold's, and last that of the search whose result is kept."""
        folds = range(1, len(self.result.folds) + 1)
        return [Journal(self.folder.ledger, fold) for fold in (*folds, None)]

    @cached_property
    def batches(self) -> list[Batch]:
        return [batch for journal in self.journals for batch in journal.batches()]

    @cached_property
    def nodes(self) -> list[Node]:
        result, (*journals, last) = self.result, self.journals
        train = sum(task.split == "train" for task in self._tasks.values())
        folds = [
            lineage(result, journal, number, train - len(fold.tasks))
            for number, (journal, fold) in enumerate(zip(journals, result.folds, strict=True), 1)
        ]
        return [node for search in (*folds, lineage(result, last, 0, train)) for node in search]

    @cached_property
    def entries(self) -> list[Entry]:
        """In the order of the task file. Until the run has finished, only those of training."""
        if self.withheld:
            return []
        taught = {
            (batch.candidate, task, repeat)
            for batch in self.batches
            for task, repeat in product(batch.tasks or (), batch.repeats)
            if batch.by_teacher and (task, repeat) not in batch.missing
        }
        entries = []
        for slot, made in self._by_slot().items():
            if slot in taught:
                entries.append(replace(made.pop(), by_teacher=True))
            entries += made[-1:]  # any before it was made under a setting that has been mended
        order = {name: place for place, name in enumerate(self._tasks)}
        return sorted(entries, key=lambda entry: order[entry.task.id])

    @cached_property
    def has_partial_credit(self) -> bool:
        return any(0 < entry.grade.score < 1 for entry in self.entries if entry.grade)

    def scores(self, split: Split) -> dict[str, Scores]:
        """By candidate."""
        return self._scores.get(split, {})

    @cached_property
    def tested(self) -> tuple[Scores, Scores] | None:
        """The start and the result. With folds, each task's is the result of its own fold."""
        result, before = self.result, self.scores("test").get(self.result.start)
        finals = {task: fold.final for fold in result.folds for task in fold.tasks}
        after: list[Trial] = [
            entry
            for entry in self.entries
            if entry.split == "test" and entry.candidate == finals.get(entry.task.id, result.final)
        ]
        return (before, Scores(result.final, after, self.settings.pass_at)) if before else None

    def name_of(self, candidate: str) -> str:
        return self._names.get(candidate, "Draft")

    def files(self, candidate: str) -> Tree:
        return self.folder.repository.load(candidate).files

    def in_full(self, trial: Trial) -> Attempt:
        assert isinstance(trial, Entry)
        return self.folder.ledger.attempt(trial.key) or trial.attempt

    @cached_property
    def _names(self) -> dict[str | None, str]:
        names = {node.candidate: node.name for node in reversed(self.nodes)}
        return names | {self.result.start: "Start"}

    @cached_property
    def _binding(self) -> RunManifest:
        return require_manifest(self.folder)

    @cached_property
    def _tasks(self) -> dict[str, Task]:
        given, settings = self._binding.given, self.settings
        tasks, _ = split_tasks(given, settings.seed, settings.test_fraction)
        if settings.no_holdout or self.result.folds:
            tasks = without_holdout(given, tasks)
        return {task.id: task for task in tasks}

    def _by_slot(self) -> dict[tuple[str, str, int], list[Entry]]:
        slots, findings = defaultdict(list), self.folder.ledger.steps(FINDINGS)
        outlines = self.folder.ledger.outlines(self._binding.grader)
        for key, candidate, name, repeat, attempt, raw in outlines:
            task = self._tasks[name]
            split = "test" if repeat >= FIRST_TEST_NUMBER else task.split or "train"
            if split == "train" or self.is_finished:
                entry = Entry(task, repeat, attempt, raw, key, candidate, split, raw)
                stage = "test" if split == "test" else "train"
                if found := findings and findings.get(digest(stage, candidate, name, repeat)):
                    entry = entry.audited(Finding(**found))
                slots[candidate, name, repeat].append(entry)
        return slots

    @cached_property
    def _scores(self) -> dict[Split, dict[str, Scores]]:
        trials: dict[Split, dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
        for entry in self.entries:
            # A negative repeat is one of the evolver's own trials.
            if entry.grade and entry.repeat >= 0 and not entry.by_teacher:
                trials[entry.split][entry.candidate].append(entry)
        return {
            split: {name: Scores(name, each, self.settings.pass_at) for name, each in made.items()}
            for split, made in trials.items()
        }


@contextmanager
def read_run(path: Path, in_a_hurry: bool = False) -> Iterator[Run]:
    result = current_run(path)
    with read_folder(path) as folder:
        yield Run(folder, result, Settings.model_validate(stored_settings(path)), in_a_hurry)
