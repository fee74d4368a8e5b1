"""A workbook's cells, and ranges of them. Reading is bounded, since a model may have made it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from burnish.core.text import normalize, one_line

MAX_UNZIPPED = 128 * 2**20
MAX_CELLS = 10_000_000  # counting the gaps in a row
LAST_ROW, LAST_COLUMN = 2**20, 2**14
BLACK = "000000"
FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
CORNER = r"\$?[A-Z]{1,3}\$?\d+"
AREA = rf"{CORNER}(?::(?:{CORNER}|\d+))?|[A-Z]{{1,3}}:[A-Z]{{1,3}}|\d+:\d+"
# Published positions put their quotes almost anywhere, and a sheet's name may hold a comma.
RANGE = re.compile(rf"\s*(?:|([^!]+)!['\s]*|')({AREA})['\s]*(?:,|\Z)")

Place = tuple[int, int]  # row and column, from 1


class Unreadable(Exception):
    pass


class Cell(NamedTuple):
    value: Any = None
    formula: str | None = None
    colour: str = BLACK  # of its font


Sheet = dict[Place, Cell]
Book = dict[str, Sheet]


class Range(NamedTuple):
    sheet: str | None  # None for the first
    rows: range = range(1, LAST_ROW + 1)
    columns: range = range(1, LAST_COLUMN + 1)

    def filled(self, *sheets: Sheet) -> list[Place]:
        """Its places at which any of these has something."""
        return sorted(
            {at for s in sheets for at in s if at[0] in self.rows and at[1] in self.columns}
        )


def ranges_in(text: str) -> list[Range] | None:
    """From `B2:C9,'Other sheet'!A:A`. None if that is not what it is."""
    found, start, text = [], 0, text.strip().replace("\uff1a", ":")
    while start < len(text):
        if not (part := RANGE.match(text, start)):
            return None
        rows = [int(row) for row in re.findall(r"\d+", part[2])] or [1, LAST_ROW]
        columns = [_number(name) for name in re.findall("[A-Z]+", part[2])] or [1, LAST_COLUMN]
        sheet = (part[1] or "").strip("' ").replace("''", "'")
        found.append(Range(sheet or None, *(range(min(n), max(n) + 1) for n in (rows, columns))))
        start = part.end()
    return found


def _number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def address(sheet: str, place: Place) -> str:
    from openpyxl.utils import get_column_letter

    return f"{sheet}!{get_column_letter(place[1])}{place[0]}"


def sheet_named(book: Book, name: str) -> Sheet | None:
    """Blind to case, as Excel is."""
    return book.get(
        name, next((s for own, s in book.items() if normalize(own) == normalize(name)), None)
    )


def has_formulas(data: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
            if sum(part.file_size for part in parts) > MAX_UNZIPPED:
                raise ValueError(f"it unpacks to more than {MAX_UNZIPPED >> 20} MB")
            texts = map(archive.read, parts)
            return any(b"sheetData" in text and FORMULA.search(text) for text in texts)
    except Exception as error:  # a damaged file can raise nearly anything
        raise Unreadable(one_line(str(error))) from None


def read_book(data: bytes) -> Book:
    """With the values that the file last saved for its formulas."""
    is_calculated, book = has_formulas(data), Book()
    try:
        for title, cells in _sheets(data, data_only=True):
            book[title] = {at: Cell(cell.value, None, _colour(cell)) for at, cell in cells}
        for title, cells in _sheets(data, data_only=False) if is_calculated else ():
            for at, cell in cells:
                if cell.data_type == "f":
                    formula = str(getattr(cell.value, "text", "") or cell.value)
                    book[title][at] = book[title][at]._replace(formula=formula)
    except Exception as error:
        raise Unreadable(one_line(str(error))) from None
    return book


def _sheets(data: bytes, data_only: bool) -> Iterator[tuple[str, Iterator[tuple[Place, Any]]]]:
    import openpyxl
    from openpyxl.cell.read_only import EMPTY_CELL

    room = MAX_CELLS

    def cells(sheet: Any) -> Iterator[tuple[Place, Any]]:
        nonlocal room
        sheet.reset_dimensions()  # which the file may state wrongly
        for row in sheet.iter_rows(max_row=LAST_ROW):
            if (room := room - max(len(row), 1)) < 0:
                raise ValueError(f"it has more than {MAX_CELLS:,} cells")
            yield from (((c.row, c.column), c) for c in row if c is not EMPTY_CELL)

    warnings.filterwarnings("ignore", module="openpyxl")  # about features that hold no values
    opened = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=data_only, keep_links=False
    )
    with closing(opened):
        yield from ((sheet.title, cells(sheet)) for sheet in opened.worksheets)


def _colour(cell: Any) -> str:
    colour = cell.font.color
    if colour is None or colour.type not in ("rgb", "theme"):
        return BLACK
    if colour.type == "rgb":
        return str(colour.rgb)[-6:]
    plain = {(0, 0): "FFFFFF", (1, 0): BLACK}
    return plain.get((colour.theme, colour.tint), f"theme {colour.theme}, tint {colour.tint:.2f}")
