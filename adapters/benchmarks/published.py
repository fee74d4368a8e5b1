"""What the adapters of published benchmarks share: a quick look at a file, and checked rows."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)

from burnish.adapters.tables.columns import column_named, split_in
from burnish.adapters.tables.rows import read_rows
from burnish.adapters.tables.tasks import TaskSet, origins
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import as_text

HEAD = 2**16  # bytes


class Entry(BaseModel):
    """A row as its authors publish it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class Markable(Entry):
    """One to which the user may have added a `split` or a `group`."""

    _split: str = ""
    _group: str = ""

    @model_validator(mode="wrap")
    @classmethod
    def _keep_marks(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        entry = validate(values)
        entry._split, entry._group = (
            as_text(values.get(column_named(values, names))).strip()
            for names in ("split", "group groupid")
        )
        return entry

    def mark(self, task: Task) -> Task:
        split = split_in(self._split, task.origin) or task.split
        return task.model_copy(update={"split": split, "group": self._group or task.group})


E = TypeVar("E", bound=Entry)


def head_of(path: Path) -> str:
    """The start of a JSON or JSONL file, and nothing for anything else."""
    if not (re.search(r"\.jsonl?(\.gz)?$", path.name) and path.is_file()):
        return ""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            return file.read(HEAD).decode(errors="replace")
    except (OSError, EOFError, zlib.error):
        return ""


def has_fields(path: Path, *names: str) -> bool:
    return set(re.findall(r'(?<!\\)"(\w+)"\s*:', head_of(path))).issuperset(names)


def entries(path: Path, shape: type[E]) -> Iterator[tuple[str, E]]:
    for origin, values in read_rows(path, lambda names: True):
        yield origin, checked(values, shape, origin)


def checked(values: Any, shape: type[E], origin: str) -> E:
    try:
        return shape.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(
            f"{origin}: `{'.'.join(map(str, first['loc']))}` is not as the benchmark has it "
            f"({first['msg']}). Correct it, or read the file as plain rows with --format table."
        ) from None


def reading_of(tasks: list[Task], settings: Settings, *warnings: str) -> TaskSet:
    if not tasks:
        raise BadInput(
            f"{settings.tasks} holds no tasks of {settings.format}. {' '.join(warnings)}".strip()
            + " Check the path."
        )
    commonest, count = Counter(task.id for task in tasks).most_common(1)[0]
    if count > 1:
        twice = [task for task in tasks if task.id == commonest]
        raise BadInput(f"One id is used more than once: {origins(twice)}. Remove the copy.")
    return TaskSet(tasks, warnings=list(warnings), private={settings.tasks})
