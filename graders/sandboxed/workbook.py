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
from burnish.core.tree import File, TooLarge, Tree, text_file
from burnish.graders.sandboxed.base import SPEC, Confined
from burnish.graders.sandboxed.cells import (
    Book,
    Cell,
    Range,
    Unreadable,
    address,
    has_formulas,
    ranges_in,
    read_book,
    sheet_named,
)
from burnish.sandbox.contract import NOT_RUNNABLE
from burnish.sandbox.threads import blocking

COLUMNS = ("cells", "answer_position")
MAX_TOLD = 10
EPOCH, DAY = datetime.datetime(1899, 12, 30), datetime.timedelta(days=1)
CLOCK = re.compile(r"\b(TODAY|NOW)\(", re.IGNORECASE)
# If it cannot convert a file of ours either, then the workbook is not to blame.
CONVERT = """\
cd task; echo 1 >ours.csv
convert() {
  soffice "-env:UserInstallation=file://${PWD// /%20}/profile" --headless \\
    --convert-to xlsx --outdir done "$1" && [ -f "done/${1%.*}.xlsx" ]
}
convert book.xlsx || convert ours.csv >/dev/null 2>&1 || exit 127
"""
# Otherwise LibreOffice trusts the values that the file saved, which its maker chose.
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


class Workbook(Confined):
    stored_name = "Workbook"  # stored data: part of the key
    needs_expected = True
    opens_files = True

    def __init__(self, settings: Settings, cells: str = "") -> None:
        if ranges_in(cells) is None:
            raise BadInput("Write the cells as in --grader workbook:B2:D9 or workbook:Totals!A:A.")
        if settings.solver == "chat":
            raise BadInput("The chat solver cannot make a workbook. Pass --solver agent.")
        super().__init__(settings, cells)
        self._cells = cells

    def lacks(self, task: Task) -> str | None:
        if self.ranges(task) is None:
            return "`cells` such as B2:D9 or Totals!A:A, or none"
        is_kept = task.tests and as_text(task.expected).endswith(".xlsx")
        return None if is_kept else "the path of an existing .xlsx file as its answer"

    def ranges(self, task: Task) -> list[Range] | None:
        own = next(
            (value for name, value in task.columns.items() if normalize(name) in COLUMNS), None
        )
        return ranges_in(as_text(own) or self._cells)

    async def examine(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        name = PurePosixPath(as_text(task.expected).replace("\\", "/")).name
        if not (answer := runtime.load(task.tests).get(name)):
            return Grade(score=0, error=f"{name} must be among the task's `test_files`")
        changed = runtime.load(attempt.files).items() - runtime.load(task.files).items()
        made = {path: file for path, file in changed if path.lower().endswith(".xlsx")}
        if len(made) > 1 and "output.xlsx" not in made:
            told = f"It left {some_of(sorted(made))}. Leave one, or call the result output.xlsx."
            return Grade(score=0, feedback=told)
        result = "output.xlsx" if len(made) > 1 else next(iter(made), "workbook")
        return await self.compare(task, runtime, made, result, answer)

    async def compare(
        self, task: Task, runtime: TaskRuntime, left: Tree, name: str, answer: File
    ) -> Grade:
        if name not in left:
            return Grade(score=0, feedback=f"It saved no {name}.")
        try:
            found = await self.recalculated(task, runtime, left[name])
        except Unreadable as why:
            return Grade(score=0, feedback=f"{name} cannot be read as a workbook: {why}.")
        try:
            wrong = await self.faults(task, runtime, found, answer)
        except Unreadable as why:
            return Grade(score=0, error=f"a workbook of the task cannot be read: {why}")
        more = [f"And {len(wrong) - MAX_TOLD} more."] if len(wrong) > MAX_TOLD else []
        told = "\n".join([f"In {name}:", *wrong[:MAX_TOLD], *more]) if wrong else ""
        return Grade(score=not wrong, feedback=told)

    async def faults(
        self, task: Task, runtime: TaskRuntime, found: Book, answer: File
    ) -> list[str]:
        wanted = await asyncio.to_thread(read_book, answer.data)
        # What Excel saved is kept where it can be, since LibreOffice lacks some of its functions.
        formulas = [cell for sheet in wanted.values() for cell in sheet.values() if cell.formula]
        is_unsaved = formulas and all(cell.value in (None, 0) for cell in formulas)
        if is_unsaved or any(CLOCK.search(cell.formula or "") for cell in formulas):
            wanted = await self.recalculated(task, runtime, answer)
        return await asyncio.to_thread(list, self._differences(task, found, wanted))

    def _differences(self, task: Task, found: Book, wanted: Book) -> Iterator[str]:
        for area, name in self.areas(task, wanted):
            right, given = sheet_named(wanted, name) or {}, sheet_named(found, name)
            if given is None:
                yield f"There is no sheet {name!r}."
                continue
            for at in area.filled(right, given):
                cell, goal = given.get(at, Cell()), Cell(right.get(at, Cell()).value)
                if self.differ(cell.value, goal.value):
                    yield f"{address(name, at)} is {shown(cell)}, and should be {shown(goal)}."

    def areas(self, task: Task, wanted: Book) -> Iterator[tuple[Range, str]]:
        """Each range to compare, with the name of its sheet."""
        for area in self.ranges(task) or map(Range, wanted):
            if sheet_named(wanted, name := area.sheet or next(iter(wanted), "")) is None:
                raise Unreadable(f"the answer has no sheet {name!r}")
            yield area, name

    def differ(self, given: Any, wanted: Any) -> bool:
        given, wanted = (None if value == "" else serial(value) for value in (given, wanted))
        if {type(given), type(wanted)} <= {int, float}:
            return not math.isclose(given, wanted, rel_tol=1e-9, abs_tol=1e-9)
        return type(given) is not type(wanted) or bool(given != wanted)

    async def recalculated(self, task: Task, runtime: TaskRuntime, file: File) -> Book:
        if await asyncio.to_thread(has_formulas, file.data):
            file = await self._through_libreoffice(task, runtime, file)
        return await asyncio.to_thread(read_book, file.data)

    async def _through_libreoffice(self, task: Task, runtime: TaskRuntime, file: File) -> File:
        profile = {"task/profile/user/registrymodifications.xcu": text_file(ALWAYS_RECALCULATE)}
        tree = profile | {"task/book.xlsx": file}
        async with runtime.borrow(task, SPEC, lambda box: box.put(tree)) as box:
            output, exit_code = await blocking(box.run, CONVERT, self.timeout)
            last = one_line(output.strip().rpartition("\n")[2])
            if exit_code in NOT_RUNNABLE:
                raise BadInput(NO_LIBREOFFICE.format(last))
            if exit_code is None:
                raise Unreadable(f"recalculating it took over {self.timeout:g} s")
            try:
                return (await blocking(box.take, "task"))["task/done/book.xlsx"]
            except (KeyError, TooLarge):
                raise Unreadable(f"LibreOffice could not recalculate it ({last})") from None


def serial(value: Any) -> Any:
    """A date is the number that the sheet holds, whatever its format."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(EPOCH, value)
    if isinstance(value, datetime.datetime):
        value -= EPOCH
    return value / DAY if isinstance(value, datetime.timedelta) else value


def shown(cell: Cell) -> str:
    value = repr(cell.value) if isinstance(cell.value, str) else str(cell.value)
    source = f" (from {one_line(cell.formula)})" if cell.formula else ""
    return ("empty" if cell.value in (None, "") else one_line(value)) + source
