"""A workbook's cells, and ranges of them. Reading is bounded, since a model may have made it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from burnish.core.text import normalize, one_line

MAX_UNZIPPED = 128 * 2**20  # bytes
MAX_CELLS = 10_000_000  # counting the gaps in a row
LAST_ROW = 2**20
LAST_COLUMN = 2**14
BLACK = "000000"
FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
CORNER = r"\$?[A-Z]{1,3}\$?\d+"
AREA = rf"{CORNER}(?::(?:{CORNER}|\d+))?|[A-Z]{{1,3}}:[A-Z]{{1,3}}|\d+:\d+"
# Published positions put their quotes almost anywhere, and a sheet's name may hold a comma.
RANGE = re.compile(rf"\s*(?:|([^!]+)!['\s]*|')({AREA})['\s]*(?:,|\Z)")

Place = tuple[int, int]  # row and column, from 1


class UnreadableWorkbook(Exception):
    """A workbook that is damaged, too large, or cannot be recalculated."""


class SheetCell(NamedTuple):
    """The parts of a cell that graders compare."""

    value: Any = None
    formula: str | None = None
    colour: str = BLACK  # of its font


Sheet = dict[Place, SheetCell]
Book = dict[str, Sheet]


class CellRange(NamedTuple):
    """A rectangle of cells on one sheet."""

    sheet: str | None  # None for the first sheet
    rows: range = range(1, LAST_ROW + 1)
    columns: range = range(1, LAST_COLUMN + 1)

    def filled_places(self, *sheets: Sheet) -> list[Place]:
        """Return the places in this range at which any of the sheets has a cell."""
        places = {place for sheet in sheets for place in sheet}
        return sorted(
            (row, column) for row, column in places if row in self.rows and column in self.columns
        )


def parse_ranges(text: str) -> list[CellRange] | None:
    """Parse ranges such as `B2:C9,'Other sheet'!A:A`. Return None if the text is not that."""
    text = text.strip().replace("\uff1a", ":")  # a full-width colon
    ranges = []
    start = 0
    while start < len(text):
        if not (match := RANGE.match(text, start)):
            return None
        rows = [int(row) for row in re.findall(r"\d+", match[2])] or [1, LAST_ROW]
        columns = [_column_number(name) for name in re.findall("[A-Z]+", match[2])] or [
            1,
            LAST_COLUMN,
        ]
        sheet = (match[1] or "").strip("' ").replace("''", "'")
        ranges.append(CellRange(sheet or None, _span(rows), _span(columns)))
        start = match.end()
    return ranges


def _span(numbers: list[int]) -> range:
    return range(min(numbers), max(numbers) + 1)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def address(sheet: str, place: Place) -> str:
    """Return a cell's name, such as `Totals!B2`."""
    from openpyxl.utils import get_column_letter

    return f"{sheet}!{get_column_letter(place[1])}{place[0]}"


def sheet_named(book: Book, name: str) -> Sheet | None:
    """Return the sheet of this name, ignoring case as Excel does."""
    if name in book:
        return book[name]
    return next(
        (sheet for title, sheet in book.items() if normalize(title) == normalize(name)), None
    )


def has_formulas(data: bytes) -> bool:
    """Return whether an .xlsx file has any formula, or raise `UnreadableWorkbook`."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
            if sum(part.file_size for part in parts) > MAX_UNZIPPED:
                raise ValueError(f"it unpacks to more than {MAX_UNZIPPED >> 20} MB")
            texts = map(archive.read, parts)
            return any(b"sheetData" in text and FORMULA.search(text) for text in texts)
    except Exception as error:  # a damaged file can raise nearly anything
        raise UnreadableWorkbook(one_line(str(error))) from None


def read_book(data: bytes) -> Book:
    """Read an .xlsx file, with the values that it last saved for its formulas."""
    any_formulas = has_formulas(data)
    book = Book()
    try:
        for title, cells in _sheets(data, data_only=True):
            book[title] = {
                place: SheetCell(cell.value, None, _font_colour(cell)) for place, cell in cells
            }
        if not any_formulas:
            return book
        for title, cells in _sheets(data, data_only=False):
            for place, cell in cells:
                if cell.data_type == "f":
                    formula = str(getattr(cell.value, "text", "") or cell.value)
                    book[title][place] = book[title][place]._replace(formula=formula)
    except Exception as error:
        raise UnreadableWorkbook(one_line(str(error))) from None
    return book


def _sheets(data: bytes, data_only: bool) -> Iterator[tuple[str, Iterator[tuple[Place, Any]]]]:
    """Yield each sheet's title and cells, up to `MAX_CELLS` in all."""
    import openpyxl
    from openpyxl.cell.read_only import EMPTY_CELL

    cells_left = MAX_CELLS

    def cells(sheet: Any) -> Iterator[tuple[Place, Any]]:
        nonlocal cells_left
        sheet.reset_dimensions()  # which the file may state wrongly
        for row in sheet.iter_rows(max_row=LAST_ROW):
            cells_left -= max(len(row), 1)
            if cells_left < 0:
                raise ValueError(f"it has more than {MAX_CELLS:,} cells")
            yield from (((c.row, c.column), c) for c in row if c is not EMPTY_CELL)

    warnings.filterwarnings("ignore", module="openpyxl")  # about features that hold no values
    workbook = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=data_only, keep_links=False
    )
    with closing(workbook):
        yield from ((sheet.title, cells(sheet)) for sheet in workbook.worksheets)


def _font_colour(cell: Any) -> str:
    """Return the colour of a cell's font, in a form that can be compared and shown."""
    colour = cell.font.color
    if colour is None or colour.type not in ("rgb", "theme"):
        return BLACK
    if colour.type == "rgb":
        return str(colour.rgb)[-6:]
    plain = {(0, 0): "FFFFFF", (1, 0): BLACK}
    return plain.get((colour.theme, colour.tint), f"theme {colour.theme}, tint {colour.tint:.2f}")
