"""SpreadsheetBench's graders: the `workbook` grader under its authors' rules for equal cells."""

import contextlib
import datetime
from statistics import fmean
from typing import Any

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import clip
from burnish.core.tree import File
from burnish.graders.base import LONGEST_FEEDBACK
from burnish.graders.sandboxed.cells import Book, Cell, address, sheet_named
from burnish.graders.sandboxed.workbook import Workbook, serial, shown

TOLERANCE = 0.01
LEAST_INTACT = 0.998
ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
NO_FIGURE = {"#DIV/0!", "#N/A", "N/A", "NA", "N.A.", "N/M", "NM", "N.M.", "-", "--", "---"}
NO_FIGURE |= {"NOT MEANINGFUL", "NOT APPLICABLE", "NOT AVAILABLE", "\u2013", "\u2014"}


class Cases(Workbook):
    """Version 1: the share of a task's workbooks that are right."""

    stored_name = "Cases"  # stored data: part of the key
    needs_expected = False

    def lacks(self, task: Task) -> str | None:
        return None

    async def examine(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        left = runtime.load(attempt.files)
        grades = [
            await self.compare(task, runtime, left, name, answer)
            for name, answer in sorted(runtime.load(task.tests).items())
        ]
        if failed := [grade for grade in grades if grade.error]:
            return failed[0]
        told = clip("\n".join(grade.feedback for grade in grades).strip(), LONGEST_FEEDBACK)
        return Grade(score=fmean(grade.score for grade in grades), feedback=told)

    def differ(self, given: Any, wanted: Any) -> bool:
        return bool(_rounded(given) != _rounded(wanted))


class Edits(Cases):
    """Version 2: every cell that had to change is right, and nearly all others are intact."""

    stored_name = "Edits"  # stored data: part of the key

    async def faults(
        self, task: Task, runtime: TaskRuntime, found: Book, answer: File
    ) -> list[str]:
        (source,) = runtime.load(task.files).values()
        before, wanted = [await self.recalculated(task, runtime, f) for f in (source, answer)]
        aspect = str(task.columns["compares"])
        unmade: list[str] = []
        damaged: list[str] = []
        changes = size = 0
        for area, name in self.areas(task, wanted):
            sheets = [sheet_named(book, name) for book in (before, wanted, found)]
            if sheets[2] is None:
                return [f"There is no sheet {name!r}."]
            size += len(area.rows) * len(area.columns)
            for at in area.filled(*filter(None, sheets)):
                old, right, given = ((sheet or {}).get(at, Cell()) for sheet in sheets)
                changes += (must_change := not _same(old, right, aspect))
                if not _same(given, right, aspect):
                    (unmade if must_change else damaged).append(
                        f"{address(name, at)} is {_shown(given, aspect)}, and should "
                        f"{'be' if must_change else 'have stayed'} {_shown(right, aspect)}."
                    )
        intact = round(1 - len(damaged) / max(size - changes, 1), 4)
        return unmade + (damaged if intact < LEAST_INTACT else [])


def _rounded(value: Any) -> Any:
    """To two decimals, a whole day or a minute. Text that spells a number is that number."""
    if isinstance(value, datetime.time):
        return str(value)[:-3]
    if isinstance(value, datetime.datetime):
        return round(serial(value))
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        return round(float(value), 2)
    return None if value == "" else value


def _same(one: Cell, other: Cell, aspect: str) -> bool:
    if aspect == "formulas" or not ERRORS.isdisjoint([one.value, other.value]):
        if one.formula or other.formula:
            return _plain(one.formula) == _plain(other.formula)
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


def _plain(formula: str | None) -> str:
    return (formula or "").replace("$", "").upper().removeprefix("=").removeprefix("+")


def _shown(cell: Cell, aspect: str) -> str:
    return shown(cell) + (f" in the colour {cell.colour}" if aspect == "colours" else "")
