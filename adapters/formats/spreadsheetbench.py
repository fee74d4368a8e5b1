"""SpreadsheetBench: questions from Excel forums, each with up to three pairs of workbooks."""

import re
from pathlib import Path

from burnish.adapters.base import StoreFiles, TaskSet
from burnish.adapters.benchmarks.published import (
    MarkableRow,
    has_fields,
    read_validated,
    task_set_of,
)
from burnish.adapters.benchmarks.spreadsheets import (
    SpreadsheetFormat,
    SpreadsheetQuestion,
    dataset_path,
    index_of,
    spreadsheet_task,
)
from burnish.core.errors import some_of
from burnish.core.settings import Settings
from burnish.graders.base import Grader
from burnish.graders.sandboxed.cells import parse_ranges
from burnish.graders.sandboxed.spreadsheetbench import SpreadsheetBenchGrader

INPUT_NAME = r"(input|init|initial)\W*\.xlsx$"
ANSWER_NAME = r"(answer|golden)\W*\.xlsx$"


class ForumQuestion(SpreadsheetQuestion, MarkableRow):
    """A row of SpreadsheetBench's `dataset.json`."""

    instruction_type: str
    answer_sheet: str | None = None
    exclude: str | None = None

    @property
    def cells(self) -> str:
        """The answer's position, on the single `answer_sheet` if it names no sheet itself."""
        position, sheet = self.answer_position.strip(), (self.answer_sheet or "").strip("'")
        if "!" in position or not sheet or "," in sheet:
            return position
        return ",".join(f"'{sheet}'!{part.strip()}" for part in position.split(","))


class SpreadsheetBench(SpreadsheetFormat):
    """SpreadsheetBench's unpacked archive, or the `dataset.json` in it."""

    name = "spreadsheetbench"

    def recognises(self, path: Path) -> bool:
        index = index_of(path)
        is_version_2 = has_fields(index, "golden_response_path")
        return (
            has_fields(index, *SpreadsheetQuestion.model_fields, "instruction_type")
            and not is_version_2
        )

    def read(self, settings: Settings, grader: Grader, store_files: StoreFiles) -> TaskSet:
        index = index_of(settings.tasks)
        tasks = []
        notes: dict[str, list[str]] = {}  # the ids that each applies to
        private = {index}
        for origin, question in read_validated(index, ForumQuestion):
            folder = dataset_path(index, question.spreadsheet_path, origin)
            private.add(folder)
            question.answer_position = question.cells
            cases = _cases(folder)
            if not cases:
                note = "Left out, with no pairs of input and answer workbooks"
            elif not parse_ranges(question.cells):
                note = "Left out, with an `answer_position` that is no range of cells"
            else:
                task = spreadsheet_task(question, cases, store_files, question.cells)
                update = {"category": question.instruction_type, "origin": origin}
                tasks.append(question.with_marks(task.model_copy(update=update)))
                note = "Kept, though the data marks them `exclude`" if question.exclude else ""
            notes.setdefault(note, []).append(question.id)
        warnings = [f"{note}: {some_of(ids, 20)}." for note, ids in notes.items() if note]
        task_set = task_set_of(tasks, settings, *warnings)
        task_set.private |= private
        return task_set

    def grader(self, settings: Settings) -> Grader:
        return SpreadsheetBenchGrader(settings)


def _cases(folder: Path) -> list[tuple[Path, Path]]:
    """Pair input and answer workbooks by order, since some names have the wrong id, or none."""
    files = sorted(folder.glob("[!.~]*.xlsx"))
    inputs = [file for file in files if re.search(INPUT_NAME, file.name)]
    answers = [file for file in files if re.search(ANSWER_NAME, file.name)]
    return list(zip(inputs, answers, strict=True)) if len(inputs) == len(answers) else []


FORMAT = SpreadsheetBench()
