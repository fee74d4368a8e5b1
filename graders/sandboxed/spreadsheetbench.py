"""SpreadsheetBench's graders: the `workbook` grader under its authors' rules for equal cells."""

import contextlib
import datetime
from statistics import fmean
from typing import Any

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import clip
from burnish.core.tree import File
from burnish.graders.base import MAX_FEEDBACK_LENGTH
from burnish.graders.sandboxed.cells import Book, SheetCell, address, sheet_named
from burnish.graders.sandboxed.workbook import WorkbookGrader, describe_cell, serial_number

TOLERANCE = 0.01  # relative, unless one of the numbers is 0
MIN_INTACT = 0.998  # of the cells that should not change
ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
# Ways to write that there is no figure, which all count as equal.
NO_FIGURE = {"#DIV/0!", "#N/A", "N/A", "NA", "N.A.", "N/M", "NM", "N.M.", "-", "--", "---"}
NO_FIGURE |= {"NOT MEANINGFUL", "NOT APPLICABLE", "NOT AVAILABLE", "\u2013", "\u2014"}


class SpreadsheetBenchGrader(WorkbookGrader):
    """Version 1: scores the share of a task's workbooks that are right."""

    stored_name = "Cases"  # stored data: part of the key
    needs_expected = False

    def unmet_requirement(self, task: Task) -> str | None:
        return None

    async def grade_in_sandbox(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        final_files = runtime.load(attempt.files)
        grades = [
            await self.grade_workbook(task, runtime, final_files, name, answer)
            for name, answer in sorted(runtime.load(task.tests).items())
        ]
        if failed := [grade for grade in grades if grade.error]:
            return failed[0]
        feedback = clip("\n".join(grade.feedback for grade in grades).strip(), MAX_FEEDBACK_LENGTH)
        return Grade(score=fmean(grade.score for grade in grades), feedback=feedback)

    def values_differ(self, actual: Any, expected: Any) -> bool:
        return bool(_rounded(actual) != _rounded(expected))


class SpreadsheetBench2Grader(SpreadsheetBenchGrader):
    """Version 2: passes if each cell that had to change is right, and nearly all others intact."""

    stored_name = "Edits"  # stored data: part of the key

    async def find_faults(
        self, task: Task, runtime: TaskRuntime, actual: Book, answer: File
    ) -> list[str]:
        (source,) = runtime.load(task.files).values()
        before = await self.read_recalculated(task, runtime, source)
        expected = await self.read_recalculated(task, runtime, answer)
        aspect = str(task.columns["compares"])
        missed: list[str] = []
        damaged: list[str] = []
        changes = 0
        size = 0
        for area, name in self.areas(task, expected):
            sheets = [sheet_named(book, name) for book in (before, expected, actual)]
            if sheets[2] is None:
                return [f"There is no sheet {name!r}."]
            size += len(area.rows) * len(area.columns)
            for place in area.filled_places(*filter(None, sheets)):
                old_cell, expected_cell, actual_cell = (
                    (sheet or {}).get(place, SheetCell()) for sheet in sheets
                )
                must_change = not _cells_match(old_cell, expected_cell, aspect)
                changes += must_change
                if not _cells_match(actual_cell, expected_cell, aspect):
                    verb = "be" if must_change else "have stayed"
                    faults = missed if must_change else damaged
                    faults.append(
                        f"{address(name, place)} is {_describe(actual_cell, aspect)}, and should "
                        f"{verb} {_describe(expected_cell, aspect)}."
                    )
        intact = round(1 - len(damaged) / max(size - changes, 1), 4)
        return missed + (damaged if intact < MIN_INTACT else [])


def _rounded(value: Any) -> Any:
    """Round a value to two decimals, a whole day or a minute. Numeric text becomes a number."""
    if isinstance(value, datetime.time):
        return str(value)[:-3]
    if isinstance(value, datetime.datetime):
        return round(serial_number(value))
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        return round(float(value), 2)
    return None if value == "" else value


def _cells_match(one: SheetCell, other: SheetCell, aspect: str) -> bool:
    """Return whether two cells match under version 2's rules.

    `aspect` is the task's `compares` column, which may ask for `formulas` or `colours`.
    """
    if aspect == "formulas" or not ERRORS.isdisjoint([one.value, other.value]):
        if one.formula or other.formula:
            return _plain_formula(one.formula) == _plain_formula(other.formula)
    elif aspect == "colours" and one.colour != other.colour:
        return False
    values = [one.value, other.value]
    if all(str(value).strip().upper() in NO_FIGURE for value in values):
        return True
    if not all(isinstance(value, int | float) for value in values):
        values = list(map(_rounded, values))
    if not all(isinstance(value, int | float) for value in values):
        is_blank_for_zero = None in (one.value, other.value) and not any(values)
        return is_blank_for_zero or bool(values[0] == values[1])
    scale = max(map(abs, values)) if all(values) else 1
    return bool(abs(values[0] - values[1]) <= TOLERANCE * scale)


def _plain_formula(formula: str | None) -> str:
    return (formula or "").replace("$", "").upper().removeprefix("=").removeprefix("+")


def _describe(cell: SheetCell, aspect: str) -> str:
    return describe_cell(cell) + (f" in the colour {cell.colour}" if aspect == "colours" else "")
