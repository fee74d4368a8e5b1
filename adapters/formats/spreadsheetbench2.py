"""SpreadsheetBench 2: whole models to build, fill in or repair, in a folder for each category."""

from pathlib import Path

from burnish.adapters.base import StoreFiles, TaskSet
from burnish.adapters.benchmarks.published import (
    MarkableRow,
    has_fields,
    read_validated,
    task_set_of,
)
from burnish.adapters.benchmarks.spreadsheets import (
    INDEX,
    SpreadsheetFormat,
    SpreadsheetQuestion,
    dataset_path,
    index_of,
    spreadsheet_task,
)
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.graders.base import Grader
from burnish.graders.sandboxed.cells import parse_ranges
from burnish.graders.sandboxed.spreadsheetbench import SpreadsheetBench2Grader

CATEGORIES = ("Debugging", "Financial_Model", "Template", "Visualization")
NO_CHARTS = "Visualization is not supported: its judge needs Excel on Windows and a vision model."
# What the grader compares, by a word in a Debugging task's path.
ASPECTS = {"Embedded": "formulas", "Color": "colours"}


class WorkbookProject(SpreadsheetQuestion, MarkableRow):
    """A row of SpreadsheetBench 2's `dataset.json`."""

    golden_response_path: str


class SpreadsheetBench2(SpreadsheetFormat):
    """SpreadsheetBench 2's unpacked archive, or one category of it."""

    name = "spreadsheetbench2"

    def recognises(self, path: Path) -> bool:
        fields = ("instruction", "spreadsheet_path", "golden_response_path")
        return any(has_fields(index, *fields) for index in _indexes(path))

    def read(self, settings: Settings, grader: Grader, store_files: StoreFiles) -> TaskSet:
        indexes = _indexes(settings.tasks.resolve())
        usable = [index for index in indexes if index.parent.name != "Visualization"]
        tasks_and_cases = [
            _task(project, index, f"{index.parent.name}/{origin}", store_files)
            for index in usable
            for origin, project in read_validated(index, WorkbookProject)
        ]
        warnings = [NO_CHARTS] if usable != indexes else []
        task_set = task_set_of([task for task, _ in tasks_and_cases], settings, *warnings)
        task_set.private |= {*indexes, *(file for _, case in tasks_and_cases for file in case)}
        return task_set

    def grader(self, settings: Settings) -> Grader:
        return SpreadsheetBench2Grader(settings)


def _indexes(path: Path) -> list[Path]:
    """Return the `dataset.json` of each category under a path, or else the path's own."""
    below = [path / category / INDEX for category in CATEGORIES]
    return [index for index in below if index.is_file()] or [index_of(path)]


def _task(
    project: WorkbookProject, index: Path, origin: str, store_files: StoreFiles
) -> tuple[Task, tuple[Path, Path]]:
    """Return a row's task, and the paths of its input and answer workbooks."""
    category = index.parent.name
    source = dataset_path(index, project.spreadsheet_path, origin)
    case = (source, dataset_path(index, project.golden_response_path, origin))
    if not (all(file.is_file() for file in case) and parse_ranges(project.answer_position)):
        raise BadInput(
            f"{origin}: both paths must be of workbooks, and `answer_position` must be ranges "
            "such as 'Model'!B2:F29. Correct it."
        )
    words = [word for word in ASPECTS if word in project.spreadsheet_path]
    aspect = ASPECTS[words[0]] if words and category == "Debugging" else "values"
    task = spreadsheet_task(
        project, [case], store_files, cells=""
    )  # finding the cells is part of the task
    update = {
        "id": f"{category}/{project.id}",
        # Tasks made from one model share a folder under spreadsheet/.
        "group": "/".join([category, *Path(project.spreadsheet_path).parts[:2]]),
        "category": category,
        "columns": task.columns | {"compares": aspect},
        "origin": origin,
    }
    return project.with_marks(task.model_copy(update=update)), case


FORMAT = SpreadsheetBench2()
