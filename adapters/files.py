"""A file or folder of tasks, as `Task`s."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from burnish.adapters.columns import Columns, has_input
from burnish.adapters.rows import READERS, Row, kind_of, read_rows
from burnish.core.config import CONFIG_NAME
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Split, Task
from burnish.core.text import as_text

SPLITS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "dev": "val",
    "test": "test",
    "testing": "test",
}


@dataclass
class Reading:
    tasks: list[Task] = field(default_factory=list)
    columns: list[Columns] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    private: set[Path] = field(default_factory=set)  # no part of a skill, wherever they lie


def task_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.iterdir()
        if kind_of(file) in READERS and file.name != CONFIG_NAME and file.name[0] != "."
    )


def home_of(tasks: Path) -> Path:
    """Where the paths in a task file start. Those of a skill's own evals start at the skill."""
    folder = tasks if tasks.is_dir() else tasks.parent
    return folder.parent if is_skills_evals(folder) else folder


def is_skills_evals(folder: Path) -> bool:
    return folder.name == "evals" and (folder.parent / "SKILL.md").is_file()


def read_tasks(
    path: Path, input_column: str | None = None, expected_column: str | None = None
) -> Reading:
    found: dict[tuple[str, ...], Columns] = {}
    tasks = []
    for file in task_files(path):
        # In a folder, a file's name can give its split, and keeps the row numbers apart.
        stem = Path(file.name.removesuffix(".gz")).stem
        prefix, split = (f"{stem}-", stem.lower()) if path.is_dir() else ("", "")
        for number, row in enumerate(read_rows(file, lambda n: has_input(n, input_column)), 1):
            names = tuple(row.values)
            if names not in found:
                found[names] = Columns.find(list(names), row.origin, input_column, expected_column)
            tasks.append(_task(row, found[names], f"{prefix}{number}", SPLITS.get(split)))

    if not tasks:
        raise BadInput(f"{path} holds no tasks. It needs a row for each, with an `input`.")
    if empty := [task for task in tasks if not task.input.strip()]:
        raise BadInput(f"The input is empty in {origins(empty)}. Fill it in or remove the row.")
    _require_unique_ids(tasks)
    left_out = sorted({name for columns in found.values() for name in columns.left_out})
    warnings = [
        f"The solver will not see the column `{name}`. If it should, list it with the input "
        "in --input-column, separated by a comma."
        for name in left_out
    ]
    return Reading(tasks, list(found.values()), warnings)


def origins(tasks: list[Task]) -> str:
    """Where tasks came from, naming a file once: `a.csv, line 3, line 9`."""
    file = tasks[0].origin.rpartition(", ")[0] + ", "
    return file + some_of((task.origin.removeprefix(file) for task in tasks), 10)


def _task(row: Row, columns: Columns, default_id: str, default_split: Split | None) -> Task:
    def text(column: str | None) -> str:
        return as_text(row.values[column]).strip() if column else ""

    split = text(columns.split)
    if split and split.lower() not in SPLITS:
        raise BadInput(f"{row.origin}: the split is {split!r}. Use train, val or test.")
    parts = {name: as_text(row.values[name]) for name in columns.input}
    joined = "\n\n".join(f"{name}: {part}" for name, part in parts.items() if part.strip())
    return Task(
        id=text(columns.id) or default_id,
        input=joined if len(parts) > 1 else parts[columns.input[0]],
        expected=row.values[columns.expected] if columns.expected else None,
        split=SPLITS.get(split.lower(), default_split),
        group=text(columns.group) or None,
        category=text(columns.category) or None,
        columns=row.values,
        origin=row.origin,
    )


def _require_unique_ids(tasks: list[Task]) -> None:
    by_id = defaultdict(list)
    for task in tasks:
        by_id[task.id].append(task)
    for task_id, sharing in by_id.items():
        if len(sharing) > 1:
            raise BadInput(
                f"The id {task_id!r} is used more than once: {origins(sharing)}. Give each task "
                "its own id, or none. For tasks that belong together, use a `group` column."
            )
