"""SpreadsheetBench 2: whole models to build, fill in or repair, in a folder for each category."""

from pathlib import Path

from burnish.adapters.benchmarks.published import Markable, entries, has_fields, reading_of
from burnish.adapters.benchmarks.spreadsheets import (
    INDEX,
    Question,
    Spreadsheets,
    index_of,
    task_of,
    within,
)
from burnish.adapters.tables.attachments import Keep
from burnish.adapters.tables.tasks import TaskSet
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.graders.base import Grader
from burnish.graders.sandboxed.cells import ranges_in
from burnish.graders.sandboxed.spreadsheetbench import Edits

CATEGORIES = ("Debugging", "Financial_Model", "Template", "Visualization")
NO_CHARTS = "Visualization is not supported: its judge needs Excel on Windows and a vision model."
ASPECTS = {"Embedded": "formulas", "Color": "colours"}  # by a word in a Debugging task's path


class Project(Question, Markable):
    golden_response_path: str


class SpreadsheetBench2(Spreadsheets):
    name = "spreadsheetbench2"

    def recognises(self, path: Path) -> bool:
        fields = ("instruction", "spreadsheet_path", "golden_response_path")
        return any(has_fields(index, *fields) for index in _indexes(path))

    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        indexes = _indexes(settings.tasks.resolve())
        usable = [index for index in indexes if index.parent.name != "Visualization"]
        found = [
            _task(project, index, f"{index.parent.name}/{origin}", keep)
            for index in usable
            for origin, project in entries(index, Project)
        ]
        warnings = [NO_CHARTS] if usable != indexes else []
        reading = reading_of([task for task, _ in found], settings, *warnings)
        reading.private |= {*indexes, *(file for _, case in found for file in case)}
        return reading

    def grader(self, settings: Settings) -> Grader:
        return Edits(settings)


def _indexes(path: Path) -> list[Path]:
    below = [path / category / INDEX for category in CATEGORIES]
    return [index for index in below if index.is_file()] or [index_of(path)]


def _task(project: Project, index: Path, origin: str, keep: Keep) -> tuple[Task, tuple[Path, Path]]:
    category = index.parent.name
    source = within(index, project.spreadsheet_path, origin)
    case = (source, within(index, project.golden_response_path, origin))
    if not (all(file.is_file() for file in case) and ranges_in(project.answer_position)):
        raise BadInput(
            f"{origin}: both paths must be of workbooks, and `answer_position` must be ranges "
            "such as 'Model'!B2:F29. Correct it."
        )
    words = [word for word in ASPECTS if word in project.spreadsheet_path]
    aspect = ASPECTS[words[0]] if words and category == "Debugging" else "values"
    task = task_of(project, [case], keep, cells="")  # finding them is part of the task
    told = {
        "id": f"{category}/{project.id}",
        # Tasks made from one model share a folder under spreadsheet/.
        "group": "/".join([category, *Path(project.spreadsheet_path).parts[:2]]),
        "category": category,
        "columns": task.columns | {"compares": aspect},
        "origin": origin,
    }
    return project.mark(task.model_copy(update=told)), case


FORMAT = SpreadsheetBench2()
