"""Everything that the user brings, read and checked before anything is spent."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from burnish.adapters.formats import format_of
from burnish.adapters.split import deal_folds, require_holdout, require_training, split_tasks
from burnish.adapters.start.harness import is_a_project, read_harness
from burnish.adapters.start.skills import read_references, read_skills
from burnish.adapters.tables.attachments import Keep
from burnish.adapters.tables.columns import Columns
from burnish.adapters.tables.tasks import TaskSet, origins
from burnish.core.candidates import tree_id
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Split, Task
from burnish.core.settings import Settings
from burnish.core.skill import catalogue_of, problems_in
from burnish.core.stats import can_show_anything
from burnish.core.text import as_text
from burnish.core.tree import Tree, inside, under
from burnish.evolver.context.leaks import exposed, quoted_in
from burnish.evolver.edit.validation import require_matches
from burnish.graders.base import Grader
from burnish.graders.load import load_grader

InputUse = Literal["check", "eval", "run"]


@dataclass(frozen=True)
class Inputs:
    given: list[Task]  # as the user marked them
    tasks: list[Task]  # each with its split
    start: Tree
    reference: Tree
    columns: list[Columns]
    warnings: list[str]
    unsealed: list[str]  # why a run on these could not be sealed
    folds: list[list[str]]  # the ids in each; then every task's own split is `train`
    private: set[Path]  # files that are no part of a skill or harness, wherever they lie

    def split(self, name: Split) -> list[Task]:
        return [task for task in self.tasks if task.split == name]

    def holding_out(self, ids: list[str]) -> "Inputs":
        held = set(ids)
        tasks = [t.model_copy(update={"split": "test"}) if t.id in held else t for t in self.tasks]
        return replace(self, tasks=tasks, folds=[])


@dataclass(frozen=True)
class StoredInputs:
    """What a run folder keeps, in case the files that it came from have moved."""

    paths: list[Path]
    given: list[Task]
    start: Tree
    reference: Tree

    def stand_in_for(self, *paths: Path) -> bool:
        return all(p in self.paths for p in paths) and not all(p.exists() for p in paths)


def grader_for(settings: Settings) -> Grader:
    return load_grader(settings, own=lambda: format_of(settings).grader(settings))


def read_inputs(
    settings: Settings,
    grader: Grader,
    purpose: InputUse,
    keep: Keep = tree_id,
    copies: StoredInputs | None = None,
) -> Inputs:
    copies = copies or StoredInputs([], [], {}, {})
    reading = TaskSet(copies.given)
    if not copies.stand_in_for(settings.tasks):
        reading = format_of(settings).read(settings, grader, keep)
    private = {settings.tasks, *reading.private, *map(Path, grader.files)}
    given, columns, warnings = reading.tasks, reading.columns, reading.warnings
    if grader.needs_expected:
        _require_answers(given, columns, settings.grader)
    if lacking := [task for task in given if grader.lacks(task)]:
        raise BadInput(
            f"Each task needs {grader.lacks(lacking[0])}. Add that in {origins(lacking)}."
        )

    tasks, overlaps = split_tasks(given, settings.seed, settings.test_fraction)
    folds = deal_folds(given, settings.folds, settings.seed) if settings.folds else []
    if settings.no_holdout or folds:
        tasks = without_holdout(given, tasks)
    if purpose != "eval":
        warnings += overlaps + _split_warnings(given, tasks, settings, purpose)

    start = read_start(settings, private, copies)
    require_matches(start, settings)
    if settings.harness and is_a_project(settings.harness, private):
        warnings.append(
            f"{settings.harness} holds the tasks or the grader, so only its code is the harness. "
            "If that reads other files, give it a folder of its own."
        )
    warnings += _trigger_warnings(start, settings.trigger)
    is_gone = copies.stand_in_for(*settings.reference)
    reference = copies.reference if is_gone else read_references(settings.reference, private)

    warnings += [f"In the starting skill, {problem}." for problem in problems_in(start)]
    unsealed = ["there was no test, because of --no-holdout"] if settings.no_holdout else []
    if purpose != "eval" and not settings.no_holdout:
        train, test = ([t for t in tasks if t.split == split] for split in ("train", "test"))
        train, test = ([], tasks) if folds else (train, test)
        if found := exposed(start, reference, train, test):
            unsealed.append(f"the evolver was given test tasks: {origins(found)}")
            warnings.append(
                f"The starting files or the references hold test tasks ({origins(found)}), so the "
                "test is not sealed. Remove them, and start again."
            )
        elif found := quoted_in(start, test):
            warnings.append(f"The starting skill quotes test tasks: {origins(found)}.")
    return Inputs(given, tasks, start, reference, columns, warnings, unsealed, folds, private)


def read_start(settings: Settings, private: set[Path], copies: StoredInputs) -> Tree:
    skill, harness = settings.skill, settings.harness
    start: Tree = {}
    if skill and copies.stand_in_for(skill):
        start = under("skills", inside("skills", copies.start))
    elif skill:
        start = read_skills(skill, private)
    # An upgrade may bring a new starter, and a run keeps the one that it began with.
    has_copy = copies.stand_in_for(harness) if harness else inside("harness", copies.start)
    if settings.solver == "harness" and has_copy:
        start |= under("harness", inside("harness", copies.start))
    elif settings.solver == "harness":
        start |= under("harness", read_harness(harness, private | set(filter(None, [skill]))))
    return start


def _trigger_warnings(start: Tree, name: str | None) -> list[str]:
    skills = catalogue_of(start)
    if name and name not in skills:
        raise BadInput(
            f"--trigger {name} must name a skill of --skill: {some_of(skills) or 'none'}."
        )
    if name and len(skills) == 1:
        return [f"{name} has no rivals. Give --skill a folder with the skills that it lives among."]
    return []


def _require_answers(tasks: list[Task], columns: list[Columns], grader: str) -> None:
    if columns and not any(found.expected for found in columns):
        raise BadInput(
            f"The grader {grader} needs an answer for each task, and no column looks like one "
            f"among {', '.join(tasks[0].columns)}. Name it with --expected-column."
        )
    if empty := [task for task in tasks if not as_text(task.expected).strip()]:
        raise BadInput(
            f"The grader {grader} needs an answer, and it is empty in {origins(empty)}. "
            "Fill it in, remove the row, or use a grader that needs none."
        )


def without_holdout(given: list[Task], tasks: list[Task]) -> list[Task]:
    """Rows that the user set aside stay aside: test rows are never borrowed."""
    return [
        task.model_copy(update={"split": original.split or "train"})
        for original, task in zip(given, tasks, strict=True)
    ]


def _split_warnings(
    given: list[Task], tasks: list[Task], settings: Settings, purpose: InputUse
) -> list[str]:
    try:
        if settings.no_holdout:
            require_training(tasks)
            return []
        if not settings.folds:
            require_holdout(given, tasks)
    except BadInput as refusal:
        if purpose == "run":
            raise
        return [f"`run` would refuse these tasks. {refusal}"]
    units = len({task.unit for task in tasks if settings.folds or task.split == "test"})
    if can_show_anything(units):
        return []
    return [
        f"The test split is too small to show anything: with {units} independent tasks, even "
        "winning them all is inconclusive. Add tasks; 50 or more in the test is a fair start."
        + ("" if settings.folds else " With --folds 3, every task counts in the test.")
    ]
