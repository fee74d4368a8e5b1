"""Rows and workbooks for the tests of task files."""

import openpyxl


def chat(*texts):
    return [
        {"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)
    ]


CITIES = ["Rome", "Paris", "Oslo"]


def workbook(folder, adjust=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    adjust(book)
    book.save(folder.path / "t.xlsx")
    return folder.path / "t.xlsx"
