"""Rows of cells under a header, whether they come from a CSV file or from a sheet."""

from collections import Counter
from collections.abc import Iterable, Iterator

from burnish.adapters.tables.columns import has_answer
from burnish.adapters.tables.readers.source import IsHeader
from burnish.core.errors import BadInput, some_of

MAX_TITLE_ROWS = 20


def header_candidates(
    rows: Iterable[list[str]], is_header: IsHeader
) -> Iterator[tuple[tuple[bool, int, int, int], int]]:
    """Yield the rank and index of each row that could be the header. The highest rank is best.

    A title above the header is narrower than it, or names no input. A rank's first item says
    whether the row names an input.
    """
    widest_above = 0
    is_found = False
    for number, cells in enumerate(rows):
        width = sum(bool(cell.strip()) for cell in cells)
        # A lone word among wider rows is data, even if the word is "question".
        if width > widest_above or (
            width > 1 and not is_found and _names_input_and_answer(cells, is_header)
        ):
            names_input = is_header(cells)
            is_found |= names_input and width > 1
            widest_above = max(width, widest_above)
            yield (names_input, min(width, 2), -number, width), number


def _names_input_and_answer(cells: list[str], is_header: IsHeader) -> bool:
    """Return whether a row names both an input and an answer, which data seldom does."""
    return is_header(cells) and has_answer(cells)


def rows_under_header(
    name: str, rows: Iterable[tuple[str, list[str]]], remedy: str | None
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row's place, and its cells by column name. The first row is the header.

    With a `remedy`, cells to the right of the header are refused, and the message ends with it.
    """
    header: list[str] = []
    for place, cells in rows:
        cells = [cell.strip() for cell in cells]
        if not header:
            header = cells
            if duplicates := [column for column, n in Counter(header).items() if column and n > 1]:
                raise BadInput(f"{name}: two columns are called {some_of(duplicates)}. Rename one.")
        elif remedy and any(cells[len(header) :]):
            raise BadInput(
                f"{name}, {place}: {len(cells)} cells under {len(header)} columns. {remedy}"
            )
        elif any(cells) and cells != header:  # joined files repeat the header
            values = dict(zip(header, cells + [""] * (len(header) - len(cells)), strict=False))
            values.pop("", None)
            yield place, values
