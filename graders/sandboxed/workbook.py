"""The `workbook` grader: cells equal those of the answer's workbook, after recalculation."""

import asyncio
import datetime
import math
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from burnish.agents.runtime import TaskRuntime
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Attempt, Grade, Task
from burnish.core.settings import Settings
from burnish.core.text import as_text, normalize, one_line
from burnish.core.tree import File, Tree, TreeTooLarge, text_file
from burnish.graders.sandboxed.base import GRADING_SPEC, SandboxedGrader
from burnish.graders.sandboxed.cells import (
    Book,
    CellRange,
    SheetCell,
    UnreadableWorkbook,
    address,
    has_formulas,
    parse_ranges,
    read_book,
    sheet_named,
)
from burnish.sandbox.contract import NOT_RUNNABLE
from burnish.sandbox.threads import run_blocking

RANGE_COLUMNS = ("cells", "answer_position")
MAX_FAULTS_SHOWN = 10  # wrong cells named in the feedback
EPOCH = datetime.datetime(1899, 12, 30)  # a spreadsheet's day 0
DAY = datetime.timedelta(days=1)
READS_CLOCK = re.compile(r"\b(TODAY|NOW)\(", re.IGNORECASE)
# If LibreOffice cannot convert a trivial file either, then the workbook is not to blame.
CONVERT = """\
cd task; echo 1 >ours.csv
convert() {
  soffice "-env:UserInstallation=file://${PWD// /%20}/profile" --headless \\
    --convert-to xlsx --outdir done "$1" && [ -f "done/${1%.*}.xlsx" ]
}
convert book.xlsx || convert ours.csv >/dev/null 2>&1 || exit 127
"""
# Without this setting LibreOffice trusts the values that the file saved, which its maker chose.
ALWAYS_RECALCULATE = """\
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop>
</item></oor:items>
"""
NO_LIBREOFFICE = (
    "A workbook has formulas, and the sandbox has no working LibreOffice Calc to recalculate them "
    "({}). Under bubblewrap, install it on this machine (apt install libreoffice-calc-nogui) and "
    "resume. Under Docker, start again with an --image that has it."
)


class WorkbookGrader(SandboxedGrader):
    """Scores 1 if the solver's workbook has the answer's values in the cells that count."""

    stored_name = "Workbook"  # stored data: part of the key
    needs_expected = True
    opens_files = True

    def __init__(self, settings: Settings, cells: str = "") -> None:
        if parse_ranges(cells) is None:
            raise BadInput("Write the cells as in --grader workbook:B2:D9 or workbook:Totals!A:A.")
        if not settings.solver_kind.runs_code:
            raise BadInput("The chat solver cannot make a workbook. Pass --solver agent.")
        super().__init__(settings, cells)
        self._cells = cells

    def unmet_requirement(self, task: Task) -> str | None:
        if self.ranges(task) is None:
            return "`cells` such as B2:D9 or Totals!A:A, or none"
        has_workbook = task.tests and as_text(task.expected).endswith(".xlsx")
        return None if has_workbook else "the path of an existing .xlsx file as its answer"

    def ranges(self, task: Task) -> list[CellRange] | None:
        """Return the ranges to compare: the task's own, or else those of `--grader`.

        An empty list means every sheet, and None that they cannot be parsed.
        """
        cells = (value for name, value in task.columns.items() if normalize(name) in RANGE_COLUMNS)
        return parse_ranges(as_text(next(cells, None)) or self._cells)

    async def grade_in_sandbox(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        name = PurePosixPath(as_text(task.expected).replace("\\", "/")).name
        if not (answer := runtime.load(task.tests).get(name)):
            return Grade(score=0, error=f"{name} must be among the task's `test_files`")
        changed = runtime.load(attempt.files).items() - runtime.load(task.files).items()
        workbooks = {path: file for path, file in changed if path.lower().endswith(".xlsx")}
        if len(workbooks) > 1 and "output.xlsx" not in workbooks:
            feedback = (
                f"It left {some_of(sorted(workbooks))}. Leave one, or call the result output.xlsx."
            )
            return Grade(score=0, feedback=feedback)
        result = "output.xlsx" if len(workbooks) > 1 else next(iter(workbooks), "workbook")
        return await self.grade_workbook(task, runtime, workbooks, result, answer)

    async def grade_workbook(
        self, task: Task, runtime: TaskRuntime, final_files: Tree, name: str, answer: File
    ) -> Grade:
        """Grade the workbook `name`, among the files that the solver left, against the answer."""
        if name not in final_files:
            return Grade(score=0, feedback=f"It saved no {name}.")
        try:
            actual = await self.read_recalculated(task, runtime, final_files[name])
        except UnreadableWorkbook as error:
            return Grade(score=0, feedback=f"{name} cannot be read as a workbook: {error}.")
        try:
            faults = await self.find_faults(task, runtime, actual, answer)
        except UnreadableWorkbook as error:
            return Grade(score=0, error=f"a workbook of the task cannot be read: {error}")
        if not faults:
            return Grade(score=1, feedback="")
        lines = [f"In {name}:", *faults[:MAX_FAULTS_SHOWN]]
        if len(faults) > MAX_FAULTS_SHOWN:
            lines.append(f"And {len(faults) - MAX_FAULTS_SHOWN} more.")
        return Grade(score=0, feedback="\n".join(lines))

    async def find_faults(
        self, task: Task, runtime: TaskRuntime, actual: Book, answer: File
    ) -> list[str]:
        """Return a sentence for each thing that is wrong in the solver's workbook."""
        expected = await asyncio.to_thread(read_book, answer.data)
        # What Excel saved is kept where it can be, since LibreOffice lacks some of its functions.
        formulas = [cell for sheet in expected.values() for cell in sheet.values() if cell.formula]
        is_unsaved = formulas and all(cell.value in (None, 0) for cell in formulas)
        if is_unsaved or any(READS_CLOCK.search(cell.formula or "") for cell in formulas):
            expected = await self.read_recalculated(task, runtime, answer)
        return await asyncio.to_thread(list, self._differences(task, actual, expected))

    def _differences(self, task: Task, actual: Book, expected: Book) -> Iterator[str]:
        for area, name in self.areas(task, expected):
            expected_sheet = sheet_named(expected, name) or {}
            actual_sheet = sheet_named(actual, name)
            if actual_sheet is None:
                yield f"There is no sheet {name!r}."
                continue
            for place in area.filled_places(expected_sheet, actual_sheet):
                cell = actual_sheet.get(place, SheetCell())
                expected_cell = SheetCell(expected_sheet.get(place, SheetCell()).value)
                if self.values_differ(cell.value, expected_cell.value):
                    yield (
                        f"{address(name, place)} is {describe_cell(cell)}, and should be "
                        f"{describe_cell(expected_cell)}."
                    )

    def areas(self, task: Task, expected: Book) -> Iterator[tuple[CellRange, str]]:
        """Yield each range to compare, with the name of its sheet."""
        for area in self.ranges(task) or map(CellRange, expected):
            name = area.sheet or next(iter(expected), "")
            if sheet_named(expected, name) is None:
                raise UnreadableWorkbook(f"the answer has no sheet {name!r}")
            yield area, name

    def values_differ(self, actual: Any, expected: Any) -> bool:
        """Return whether two cells' values differ by more than rounding."""
        actual = None if actual == "" else serial_number(actual)
        expected = None if expected == "" else serial_number(expected)
        if {type(actual), type(expected)} <= {int, float}:
            return not math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-9)
        return type(actual) is not type(expected) or bool(actual != expected)

    async def read_recalculated(self, task: Task, runtime: TaskRuntime, file: File) -> Book:
        """Read a workbook, after recalculating its formulas if it has any."""
        if await asyncio.to_thread(has_formulas, file.data):
            file = await self._recalculate(task, runtime, file)
        return await asyncio.to_thread(read_book, file.data)

    async def _recalculate(self, task: Task, runtime: TaskRuntime, file: File) -> File:
        profile = {"task/profile/user/registrymodifications.xcu": text_file(ALWAYS_RECALCULATE)}
        tree = profile | {"task/book.xlsx": file}
        async with runtime.borrow(task, GRADING_SPEC, lambda sandbox: sandbox.put(tree)) as sandbox:
            output, exit_code = await run_blocking(sandbox.run, CONVERT, self.timeout)
            last_line = one_line(output.strip().rpartition("\n")[2])
            if exit_code in NOT_RUNNABLE:
                raise BadInput(NO_LIBREOFFICE.format(last_line))
            if exit_code is None:
                raise UnreadableWorkbook(f"recalculating it took over {self.timeout:g} s")
            try:
                return (await run_blocking(sandbox.take, "task"))["task/done/book.xlsx"]
            except (KeyError, TreeTooLarge):
                raise UnreadableWorkbook(
                    f"LibreOffice could not recalculate it ({last_line})"
                ) from None


def serial_number(value: Any) -> Any:
    """Convert a date or time to the number that a sheet holds for it. Other values pass through."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(EPOCH, value)
    if isinstance(value, datetime.datetime):
        value -= EPOCH
    return value / DAY if isinstance(value, datetime.timedelta) else value


def describe_cell(cell: SheetCell) -> str:
    """Describe a cell's value, and its formula if it has one, for feedback."""
    value = repr(cell.value) if isinstance(cell.value, str) else str(cell.value)
    source = f" (from {one_line(cell.formula)})" if cell.formula else ""
    return ("empty" if cell.value in (None, "") else one_line(value)) + source
