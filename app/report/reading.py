"""What a report may show of a run. The seal is kept here, so that no view has to keep it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from burnish.adapters.split import split_tasks
from burnish.core.folder import RunFolder, read_folder, stored_settings
from burnish.core.records import Attempt, Split
from burnish.core.results import RunResult
from burnish.core.scores import Scores, Trial
from burnish.core.settings import Settings
from burnish.core.tree import Tree
from burnish.evolver.binding import require_binding
from burnish.evolver.inputs import without_holdout
from burnish.evolver.outcome import current_run
from burnish.report.lineage import Node, lineage


@dataclass(frozen=True)
class Entry(Trial):
    """A trial as the ledger files it. Its attempt lacks the trajectory, which can be large."""

    attempt: Attempt
    key: str
    candidate: str
    split: Split  # with folds, a task is in training for some attempts and in the test for others


@dataclass
class Run:
    folder: RunFolder
    result: RunResult
    settings: Settings

    @property
    def is_finished(self) -> bool:
        return self.result.status == "finished"

    @property
    def withheld(self) -> str | None:
        """Why not even the training tasks can be shown yet."""
        if self.is_finished:
            return None
        if self.result.folds:
            return "Every task is in some fold's test"
        if self.settings.evolver == "host" and self.settings.feedback == "pass-fail":
            return "Your coding agent could read the answers here"
        return None

    @cached_property
    def nodes(self) -> list[Node]:
        return lineage(self.result)

    @cached_property
    def entries(self) -> list[Entry]:
        """In the order of the task file. Until the run has finished, only those of training."""
        binding, settings = require_binding(self.folder), self.settings
        tasks, _ = split_tasks(binding.given, settings.seed, settings.test_fraction)
        if settings.no_holdout or binding.folds:
            tasks = without_holdout(binding.given, tasks)
        by_id = {task.id: task for task in tasks}
        # The last under each name stands: an earlier one was made before a setting was mended.
        found: dict[str, dict[tuple[str, int], Entry]] = {task.id: {} for task in tasks}
        for key, candidate, name, repeat, made, grade in self.folder.ledger.outlines(
            binding.grader
        ):
            task = by_id[name]
            is_folds_test = binding.folds and repeat >= settings.run_repeats
            split = "test" if is_folds_test else task.split or "train"
            if split == "train" or self.is_finished:
                entry = Entry(task, repeat, made, grade, key, candidate, split)
                found[name][candidate, repeat] = entry
        return [entry for of_task in found.values() for entry in of_task.values()]

    @property
    def shown(self) -> list[Entry]:
        """Those whose text may be shown, and not only counted."""
        return [] if self.withheld else self.entries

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

    def files(self, candidate: str) -> Tree:
        return self.folder.repository.load(candidate).files

    def in_full(self, trial: Trial) -> Attempt:
        assert isinstance(trial, Entry)
        return self.folder.ledger.attempt(trial.key) or trial.attempt

    @cached_property
    def _scores(self) -> dict[Split, dict[str, Scores]]:
        trials: dict[Split, dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
        for entry in self.entries:
            if entry.grade and entry.repeat >= 0:  # the evolver's own trials are never a score
                trials[entry.split][entry.candidate].append(entry)
        return {
            split: {name: Scores(name, each, self.settings.pass_at) for name, each in made.items()}
            for split, made in trials.items()
        }


@contextmanager
def read_run(path: Path) -> Iterator[Run]:
    result = current_run(path)
    with read_folder(path) as folder:
        yield Run(folder, result, Settings.model_validate(stored_settings(path)))
