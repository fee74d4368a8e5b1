"""SpreadsheetBench: questions from Excel forums, each with up to three pairs of workbooks."""

import re
from pathlib import Path

from burnish.adapters.benchmarks.published import Markable, entries, has_fields, reading_of
from burnish.adapters.benchmarks.spreadsheets import (
    Question,
    Spreadsheets,
    index_of,
    task_of,
    within,
)
from burnish.adapters.tables.attachments import Keep
from burnish.adapters.tables.tasks import TaskSet
from burnish.core.errors import some_of
from burnish.core.settings import Settings
from burnish.graders.base import Grader
from burnish.graders.sandboxed.cells import ranges_in
from burnish.graders.sandboxed.spreadsheetbench import Cases

SIDES = (r"(input|init|initial)\W*\.xlsx$", r"(answer|golden)\W*\.xlsx$")


class ForumQuestion(Question, Markable):
    instruction_type: str
    answer_sheet: str | None = None
    exclude: str | None = None

    @property
    def cells(self) -> str:
        """Where the position names no sheet, a single `answer_sheet` does."""
        position, sheet = self.answer_position.strip(), (self.answer_sheet or "").strip("'")
        if "!" in position or not sheet or "," in sheet:
            return position
        return ",".join(f"'{sheet}'!{part.strip()}" for part in position.split(","))


class SpreadsheetBench(Spreadsheets):
    name = "spreadsheetbench"

    def recognises(self, path: Path) -> bool:
        index = index_of(path)
        is_second = has_fields(index, "golden_response_path")
        return has_fields(index, *Question.model_fields, "instruction_type") and not is_second

    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        index, tasks = index_of(settings.tasks), []
        notes: dict[str, list[str]] = {}
        private = {index}
        for origin, question in entries(index, ForumQuestion):
            private.add(folder := within(index, question.spreadsheet_path, origin))
            question.answer_position, cases = question.cells, _cases(folder)
            if not cases:
                note = "Left out, with no pairs of input and answer workbooks"
            elif not ranges_in(question.cells):
                note = "Left out, with an `answer_position` that is no range of cells"
            else:
                task = task_of(question, cases, keep, question.cells)
                told = {"category": question.instruction_type, "origin": origin}
                tasks.append(question.mark(task.model_copy(update=told)))
                note = "Kept, though the data marks them `exclude`" if question.exclude else ""
            notes.setdefault(note, []).append(question.id)
        warnings = [f"{note}: {some_of(ids, 20)}." for note, ids in notes.items() if note]
        reading = reading_of(tasks, settings, *warnings)
        reading.private |= private
        return reading

    def grader(self, settings: Settings) -> Grader:
        return Cases(settings)


def _cases(folder: Path) -> list[tuple[Path, Path]]:
    """By their order, since some files have the wrong id in their name, or none."""
    files = sorted(folder.glob("[!.~]*.xlsx"))
    inputs, answers = ([file for file in files if re.search(side, file.name)] for side in SIDES)
    return list(zip(inputs, answers, strict=True)) if len(inputs) == len(answers) else []


FORMAT = SpreadsheetBench()
