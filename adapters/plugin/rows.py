"""What a plugin's `load` returns, and how that becomes tasks."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from burnish.adapters.base import StoreFiles
from burnish.adapters.union_find import representatives
from burnish.core.quote_matching import is_quotable, normalized_words
from burnish.core.records import Task
from burnish.core.text import as_text
from burnish.core.tree import Tree, files_in_folder

# The fields of a row that do not become columns of its task.
NON_COLUMN_FIELDS = {"good_output", "good_files", "files", "answer_files", "answer_is_in_input"}


class Row(BaseModel):
    """One task as a plugin's `load` gives it, with a known-good answer for the checks.

    Where a row is not an object, pydantic's message gives the plugin's author this class's name.
    """

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)

    id: str = Field(min_length=1)
    input: str = Field(pattern=r"\S")
    expected: JsonValue = None
    group: str | None = None
    category: str | None = None
    answer_is_in_input: bool = False  # by the task's nature, as in copying a field out of a form
    good_output: str = ""
    # These three hold paths within the data.
    good_files: dict[str, str] = {}  # by the name that a solver would give each
    files: list[str] = []
    answer_files: list[str] = []

    @property
    def secret_paths(self) -> list[str]:
        """The paths that hold this task's answer."""
        return [*self.answer_files, *self.good_files.values()]

    @property
    def paths(self) -> list[str]:
        return self.files + self.secret_paths

    @property
    def answers(self) -> list[str]:
        """The texts that are right answers."""
        return list(filter(None, [as_text(self.expected).strip(), self.good_output.strip()]))


def files_at(paths: Iterable[str], data: Tree) -> Tree:
    """Return the files at these paths. A file keeps its name, and a folder gives its contents."""
    files: Tree = {}
    for path in paths:
        if path in data:
            files[PurePosixPath(path).name] = data[path]
        else:
            files |= files_in_folder(path, data)
    return files


def as_tasks(rows: list[Row], data: Tree, store_files: StoreFiles) -> list[Task]:
    """Turn rows into tasks, and store their files with `store_files`."""

    def task(row: Row, group: str | None) -> Task:
        columns: dict[str, Any] = row.model_dump(exclude=NON_COLUMN_FIELDS, exclude_unset=True)
        return Task(
            **row.model_dump(include={"id", "input", "expected", "category"}),
            group=group,
            files=store_files(files_at(row.files, data)) if row.files else None,
            tests=store_files(files_at(row.answer_files, data)) if row.answer_files else None,
            columns=columns,
            origin=f"the plugin, id {row.id}",
        )

    return list(map(task, rows, groups_of(rows)))


def groups_of(rows: list[Row]) -> list[str | None]:
    """Return each row's group, which stays on one side of the split.

    Rows that a `group` or an answer file links, even through others, share one.
    """
    sharers = Counter(path for row in rows for path in set(row.secret_paths))
    # A file that all tasks have, such as a test runner, tells none of them from another.
    shared = {path for path, count in sharers.items() if 1 < count < len(rows)}
    links = [
        ([row.group] if row.group else []) + [path for path in row.secret_paths if path in shared]
        for row in rows
    ]
    leader = representatives(links)
    return [leader[names[0]] if names else None for names in links]


def words_in(text: str) -> str:
    """Return the normalized words of a text, with JSON's escapes of other alphabets decoded."""
    return normalized_words(
        re.sub(r"(\\u[0-9a-fA-F]{4})+", lambda run: json.loads(f'"{run[0]}"'), text)
    )


class PhraseIndex:
    """An index of the lines and answers that belong to one task alone, or to most tasks."""

    def __init__(self, rows: list[Row], with_answers: bool = True) -> None:
        holders = defaultdict(set)
        for row in rows:
            for line in filter(is_quotable, map(words_in, row.input.split("\n"))):
                holders[line].add(row.id)
        # The lines that most inputs have.
        self.template = [
            line for line, ids in holders.items() if len(ids) > math.ceil(len(rows) / 2)
        ]
        if with_answers:
            for row in rows:
                for answer in filter(is_quotable, map(words_in, row.answers)):
                    holders[answer].add(row.id)
        self._owners = {line: min(ids) for line, ids in holders.items() if len(ids) == 1}

    def owners_in(self, text: str) -> set[str]:
        """Return the ids of the tasks that a text quotes."""
        words = words_in(text)
        if not is_quotable(words):
            return set()
        return {owner for line, owner in self._owners.items() if line in words}
