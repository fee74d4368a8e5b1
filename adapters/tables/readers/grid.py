"""Rows of cells under a header, whether they come from a CSV file or from a sheet."""

from collections import Counter
from collections.abc import Iterable, Iterator

from burnish.adapters.tables.columns import has_answer
from burnish.adapters.tables.readers.source import IsHeader
from burnish.core.errors import BadInput, some_of

MAX_TITLE_ROWS = 20


def header_options(
    rows: Iterable[list[str]], is_header: IsHeader
) -> Iterator[tuple[tuple[bool, int, int, int], int]]:
    """Each possible header's rank and index. A title is narrower, or names no input."""
    widest_above, is_found = 0, False
    for number, cells in enumerate(rows):
        width = sum(bool(cell.strip()) for cell in cells)
        # A lone word among wider rows is data, even if the word is "question".
        if width > widest_above or (width > 1 and not is_found and _is_named(cells, is_header)):
            is_named = is_header(cells)
            is_found |= is_named and width > 1
            widest_above = max(width, widest_above)
            yield (is_named, min(width, 2), -number, width), number


def _is_named(cells: list[str], is_header: IsHeader) -> bool:
    """Whether it holds names for both an input and an answer, which data seldom does."""
    return is_header(cells) and has_answer(cells)


def under_header(
    name: str, rows: Iterable[tuple[str, list[str]]], remedy: str | None
) -> Iterator[tuple[str, dict[str, str]]]:
    """The first row is the header. With a `remedy`, cells to the right of it are a fault."""
    header: list[str] = []
    for place, cells in rows:
        cells = [cell.strip() for cell in cells]
        if not header:
            header = cells
            if twice := [column for column, n in Counter(header).items() if column and n > 1]:
                raise BadInput(f"{name}: two columns are called {some_of(twice)}. Rename one.")
        elif remedy and any(cells[len(header) :]):
            raise BadInput(
                f"{name}, {place}: {len(cells)} cells under {len(header)} columns. {remedy}"
            )
        elif any(cells) and cells != header:  # joined files repeat it
            values = dict(zip(header, cells + [""] * (len(header) - len(cells)), strict=False))
            values.pop("", None)
            yield place, values
