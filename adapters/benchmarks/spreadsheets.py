"""What both versions of SpreadsheetBench share: a `dataset.json` beside its workbooks."""

from pathlib import Path
from typing import Any

from burnish.adapters.base import Format
from burnish.adapters.benchmarks.published import Entry
from burnish.adapters.tables.attachments import Keep
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.tree import File, Tree
from burnish.skills import prompt

INDEX = "dataset.json"


class Question(Entry):
    id: str
    instruction: str
    spreadsheet_path: str
    answer_position: str


class Spreadsheets(Format):
    def implies(self, settings: Settings) -> dict[str, Any]:
        return {"solver": "agent", "grader_timeout": 180}


def index_of(path: Path) -> Path:
    return path / INDEX if path.is_dir() else path


def within(index: Path, name: str, origin: str) -> Path:
    path = index.parent / name
    if ".." in Path(name).parts or Path(name).is_absolute() or not path.exists():
        raise BadInput(
            f"{origin}: there is no {name} inside {index.parent}. Unpack the whole archive there."
        )
    return path


def task_of(question: Question, cases: list[tuple[Path, Path]], keep: Keep, cells: str) -> Task:
    """From each case's input and answer. An answer is kept under the name that its output needs."""
    marks = [f"-{number}" for number in range(1, len(cases) + 1)] if len(cases) > 1 else [""]
    names = [(f"input{mark}.xlsx", f"output{mark}.xlsx") for mark in marks]

    def side(which: int) -> Tree:
        pairs = zip(names, cases, strict=True)
        return {name[which]: File(case[which].read_bytes()) for name, case in pairs}

    words = {"instruction": question.instruction.strip(), "files": names, "cells": cells}
    return Task(
        id=question.id,
        input=prompt("benchmarks/spreadsheet", **words),
        files=keep(side(0)),
        tests=keep(side(1)),
        columns={"answer_position": question.answer_position},
    )
