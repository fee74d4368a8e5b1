"""Excel workbooks, read as their cells are shown."""

import datetime
import io
import re
import warnings
import zipfile
from dataclasses import dataclass, field
from typing import Any

from burnish.adapters.tables.columns import column_named, split_named
from burnish.adapters.tables.readers.grid import MAX_TITLE_ROWS, header_options, under_header
from burnish.adapters.tables.readers.numbers import shown
from burnish.adapters.tables.readers.source import Entries, Entry, Source
from burnish.core.errors import BadInput, some_of
from burnish.core.text import MAX_UNZIPPED, TOO_LARGE, one_line, read_bytes

MAX_CELLS = 50_000_000
# openpyxl's quick mode tells of neither of these.
MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


@dataclass
class Sheet:
    title: str
    is_hidden: bool
    rows: dict[int, list[str]] = field(default_factory=dict)  # those with anything in them
    doubts: list[str] = field(default_factory=list)
    uncalculated: list[str] = field(default_factory=list)


def read_workbook(source: Source) -> Entries:
    """Every visible sheet that has an input column."""
    sheets = [sheet for sheet in _sheets(source) if sheet.rows]
    headers = {sheet.title: _header(sheet, source) for sheet in sheets if not sheet.is_hidden}
    # If none has, the first is read, so that the refusal can name its columns.
    taken = [title for title, (is_named, _) in headers.items() if is_named] or list(headers)[:1]
    if left := [sheet.title for sheet in sheets if sheet.title not in taken]:
        source.warn(
            f"In {source.name}, these sheets are hidden or have no input column, and were not "
            f"read: {some_of(left)}."
        )
    if len(taken) > 1:
        source.warn(f"In {source.name}, tasks were read from the sheets {some_of(taken, 20)}.")
    for sheet in sheets:
        if sheet.title in taken:
            yield from _entries(source, sheet, headers[sheet.title][1], len(taken) > 1)


def _header(sheet: Sheet, source: Source) -> tuple[bool, int]:
    top = list(sheet.rows.values())[:MAX_TITLE_ROWS]
    (is_named, *_), skipped = max(header_options(top, source.is_header))
    return is_named, skipped


def _entries(source: Source, sheet: Sheet, skipped: int, is_one_of_several: bool) -> Entries:
    name = f"{source.name}, sheet {sheet.title}"
    if sheet.uncalculated:
        raise BadInput(
            f"{name}: the formula in {some_of(sheet.uncalculated)} has no stored result. Open the "
            "workbook in a spreadsheet program, and save it."
        )
    if sheet.doubts:
        source.warn(f"In {name}, {some_of(sheet.doubts, 3)}. Store such cells as text to be sure.")
    split = split_named(sheet.title) if is_one_of_several else None
    rows = [(f"row {number}", cells) for number, cells in sheet.rows.items()][skipped:]
    for place, values in under_header(name, rows, remedy=None):
        if split and not column_named(values, "split") and any(values.values()):
            values["split"] = split
        yield Entry(f"sheet {sheet.title}, {place}", values)


def _sheets(source: Source) -> list[Sheet]:
    import openpyxl

    file = io.BytesIO(read_bytes(source.path))
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED:
                raise BadInput(f"{source.name} {TOO_LARGE}")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            return [_sheet(source.name, worksheet) for worksheet in book.worksheets]
    except BadInput:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged file causes
        raise BadInput(
            f"{source.name} cannot be read as a workbook ({one_line(str(error))}). Save it again "
            "as .xlsx, with no password."
        ) from None


def _sheet(name: str, worksheet: Any) -> Sheet:
    sheet, cells = Sheet(worksheet.title, worksheet.sheet_state != "visible"), 0
    worksheet.reset_dimensions()  # some programs state them wrongly
    for number, row in enumerate(worksheet.iter_rows(), 1):
        if (cells := cells + len(row) + 1) > MAX_CELLS:
            raise BadInput(f"{name} holds more than {MAX_CELLS:,} cells. Use a sample of it.")
        if any(texts := [_text(cell, sheet.doubts).strip() for cell in row]):
            sheet.rows[number] = texts
    with worksheet._get_source() as part:
        xml = part.read()
    sheet.uncalculated = [cell.decode() for cell in UNCALCULATED.findall(xml)]
    for span in MERGED.findall(xml):
        _fill_down(sheet.rows, span.decode())
    return sheet


def _fill_down(rows: dict[int, list[str]], span: str) -> None:
    """A merged cell belongs to each row that it spans, and to its first column."""
    from openpyxl.utils import range_boundaries

    left, top, _, bottom = range_boundaries(span)
    assert left and top and bottom
    if value := rows.get(top, [])[left - 1 : left]:
        for number in range(top + 1, min(bottom, next(reversed(rows))) + 1):
            if cells := rows.get(number):
                cells += [""] * (left - len(cells))
                cells[left - 1] = value[0]


def _text(cell: Any, doubts: list[str]) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            if cell.data_type == "e":
                doubts.append(f"{cell.coordinate} holds the error {value}")
            return re.sub(r"(_x000D_|\r)\n?", "\n", value)
        case bool():
            return str(value).upper()
        case int() | float():
            text, doubt = shown(value, cell.number_format)
            if doubt:
                doubts.append(f"{cell.coordinate} {doubt} (read as {text})")
            return text
        case datetime.datetime() | datetime.time():
            return _moment(value, cell.number_format.lower())
    return str(value)


def _moment(value: datetime.datetime | datetime.time, number_format: str) -> str:
    """ISO 8601, since the order in which a date is shown depends on who opens the file."""
    precision = "seconds" if value.second or "ss" in number_format else "minutes"
    if isinstance(value, datetime.time):
        return value.isoformat(precision)
    has_time = value.time() != datetime.time() or "h" in number_format
    return value.isoformat(" ", precision) if has_time else value.date().isoformat()
