"""What both versions of SpreadsheetBench share: a `dataset.json` beside its workbooks."""

from pathlib import Path
from typing import Any

from burnish.adapters.base import Format, StoreFiles
from burnish.adapters.benchmarks.published import PublishedRow
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.tree import File, Tree
from burnish.skills import prompt

INDEX = "dataset.json"


class SpreadsheetQuestion(PublishedRow):
    """The fields that a row has in both versions."""

    id: str
    instruction: str
    spreadsheet_path: str
    answer_position: str


class SpreadsheetFormat(Format):
    """A format whose tasks are solved by editing workbooks."""

    def default_settings(self, settings: Settings) -> dict[str, Any]:
        return {"solver": "agent", "grader_timeout": 180}


def index_of(path: Path) -> Path:
    """Return the path of `dataset.json`, given either it or its folder."""
    return path / INDEX if path.is_dir() else path


def dataset_path(index: Path, name: str, origin: str) -> Path:
    """Return a path that the index names, which must exist inside the index's folder."""
    path = index.parent / name
    if ".." in Path(name).parts or Path(name).is_absolute() or not path.exists():
        raise BadInput(
            f"{origin}: there is no {name} inside {index.parent}. Unpack the whole archive there."
        )
    return path


def spreadsheet_task(
    question: SpreadsheetQuestion,
    cases: list[tuple[Path, Path]],
    store_files: StoreFiles,
    cells: str,
) -> Task:
    """Build a task from a question and each of its cases' input and answer workbooks.

    An answer is stored under the name that the solver's output must have.
    """
    suffixes = [f"-{number}" for number in range(1, len(cases) + 1)] if len(cases) > 1 else [""]
    names = [(f"input{suffix}.xlsx", f"output{suffix}.xlsx") for suffix in suffixes]

    def workbooks(side: int) -> Tree:
        """Read each case's input (side 0) or answer (side 1)."""
        pairs = zip(names, cases, strict=True)
        return {name[side]: File(case[side].read_bytes()) for name, case in pairs}

    variables = {"instruction": question.instruction.strip(), "files": names, "cells": cells}
    return Task(
        id=question.id,
        input=prompt("benchmarks/spreadsheet", **variables),
        files=store_files(workbooks(0)),
        tests=store_files(workbooks(1)),
        columns={"answer_position": question.answer_position},
    )
