"""Reading a workbook's cells and ranges."""

import pytest

from burnish.graders.sandboxed.cells import CellRange, UnreadableWorkbook, parse_ranges, read_book
from tests.support.workbooks import book, edited


def test_a_workbook_that_would_exhaust_the_host_is_not_read():
    plain = book(S={"A1": 1})
    with pytest.raises(UnreadableWorkbook, match="unpacks to more than"):
        read_book(edited(plain, b"<sheetData>", b"<sheetData>" + b" " * 2**27))
    rows = b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (n, n) for n in range(2, 1000))
    with pytest.raises(UnreadableWorkbook, match="cells"):
        read_book(edited(plain, b"</sheetData>", rows + b"</sheetData>"))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("B2, 'a, b'!$A$1:B3", [(None, 2, 2, 2, 2), ("a, b", 1, 3, 1, 2)]),
        ("Q1'!AA2:9,'Q2!'A:B'", [("Q1", 2, 9, 27, 27), ("Q2", 1, 2**20, 1, 2)]),
        ("'Q1, Q2'!C3", [("Q1, Q2", 3, 3, 3, 3)]),
    ],
)
def test_ranges_are_read_as_people_write_them(text, wanted):
    assert parse_ranges(text) == [
        CellRange(sheet, range(top, bottom + 1), range(left, right + 1))
        for sheet, top, bottom, left, right in wanted
    ]
