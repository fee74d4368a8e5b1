"""Workbooks as bytes."""

import io
import zipfile

import openpyxl
from openpyxl.styles import Font


def book(red=(), **sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, cells in sheets.items():
        sheet = made.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
        for place in red:
            sheet[place].font = Font(color="FF0000")
    made.save(data := io.BytesIO())
    return data.getvalue()


def edited(data, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target:
        for name, part in parts.items():
            target.writestr(name, part.replace(old, new))
    return out.getvalue()
