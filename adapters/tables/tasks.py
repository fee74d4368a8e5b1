"""A file or folder of tasks, as `Task`s."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from burnish.adapters.tables.choices import Options, options_in, with_letters, with_options
from burnish.adapters.tables.columns import (
    Columns,
    has_answer,
    has_input,
    is_label,
    split_in,
    split_named,
)
from burnish.adapters.tables.conversations import (
    Unfold,
    gathered,
    next_replies,
    without_shared_openings,
)
from burnish.adapters.tables.messages import Said, chat_in
from burnish.adapters.tables.rows import READERS, Row, kind_of, read_rows
from burnish.core.config import CONFIG_NAME
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Split, Task
from burnish.core.text import as_text


@dataclass
class TaskSet:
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
        if kind_of(file) in READERS
        and file.name != CONFIG_NAME
        and file.is_file()
        and not file.name.startswith((".", "~$"))  # Excel's lock on an open workbook
    )


def home_of(tasks: Path) -> Path:
    """Where the paths in a task file start. Those of a skill's own evals start at the skill."""
    folder = tasks if tasks.is_dir() else tasks.parent
    return folder.parent if is_skills_evals(folder) else folder


def is_skills_evals(folder: Path) -> bool:
    return folder.name == "evals" and (folder.parent / "SKILL.md").is_file()


class Part(NamedTuple):
    """Rows that are numbered together. In a folder, a file's name keeps them apart from others."""

    name: str
    rows: list[Row]


@dataclass(frozen=True)
class ReadOptions:
    """How rows become tasks."""

    input_column: str | None = None
    expected_column: str | None = None
    is_choice: bool = False  # whether the `choice` grader will read the answers
    unfold: Unfold = next_replies


def read_tasks(
    path: Path, input_column: str | None = None, expected_column: str | None = None
) -> TaskSet:
    return read_files(path, ReadOptions(input_column, expected_column))


def read_files(path: Path, manner: ReadOptions) -> TaskSet:
    def is_header(names: list[str]) -> bool:
        return has_input(names, manner.input_column)

    warnings: list[str] = []
    parts = [
        Part(
            Path(file.name.removesuffix(".gz")).stem if path.is_dir() else "",
            read_rows(file, is_header, warnings.append),
        )
        for file in task_files(path)
    ]
    if not parts:
        raise BadInput(
            f"{path} holds no tasks: it has no data file, such as CSV or JSONL, and no folder for "
            "each task with an instruction.md. Convert the examples into one file with an `input` "
            "and an `expected` for each, or try `burnish adapt`."
        )
    return tasks_from(path, parts, manner, warnings)


def tasks_from(
    path: Path, parts: Iterable[Part], manner: ReadOptions, warnings: list[str]
) -> TaskSet:
    found: dict[tuple[str, ...], Columns] = {}
    options: dict[str, Options] = {}
    tasks: list[Task] = []
    left_out: set[str] = set()
    chats = 0
    for name, rows in parts:
        given = {column for row in rows for column in row.values}
        has_answers = has_answer([column for column in given if not is_label(column)])
        for number, row in enumerate(rows if manner.input_column else gathered(rows), 1):
            if not (columns := found.get(names := tuple(row.values))):
                asked = (manner.input_column, manner.expected_column, manner.is_choice)
                columns = found[names] = Columns.find(list(names), row.origin, *asked)
            default_id = f"{name}-{number}" if name else str(number)
            chat = _chat(row, columns)
            if columns.expected and is_label(columns.expected) and not manner.expected_column:
                is_logged = chat and chat[-1].is_reply and columns.expected == columns.category
                if has_answers or is_logged:
                    columns = found[names] = replace(columns, expected=None)
            task = _task(row, columns, default_id, split_named(name))
            made = list(manner.unfold(task, chat)) if chat else [task]
            chats += len(made) > 1
            if columns.choices and (listed := options_in(row.values, columns.choices)):
                options |= {task.id: listed for task in made}
                made = [_with_input(task, listed) for task in made]
                left_out.update(set(columns.left_out) - set(columns.choices))
            else:
                left_out.update(columns.left_out)
            tasks += made

    _require_tasks(path, tasks)
    if chats:
        tasks, warnings = _from_logs(tasks, warnings)
    if manner.is_choice:
        tasks, told = with_letters(tasks, options)
        warnings = warnings + told
    warnings = warnings + [
        f"The solver will not see the column `{name}`. If it should, list it with the input "
        "in --input-column, separated by a comma."
        for name in sorted(left_out)
    ]
    return TaskSet(tasks, list(found.values()), list(dict.fromkeys(warnings)))


def _with_input(task: Task, options: Options) -> Task:
    if not task.input.strip():  # and so refused
        return task
    return task.model_copy(update={"input": with_options(task.input, options)})


def _from_logs(tasks: list[Task], warnings: list[str]) -> tuple[list[Task], list[str]]:
    kept = without_shared_openings(tasks)
    told = (
        "Each logged reply is a task, with that reply as its answer. Grade them with --grader "
        "rubric or rubric:TEXT, or replay whole conversations with --format scenarios."
    )
    if dropped := len(tasks) - len(kept):
        told += f" {dropped} replies to openings that several conversations share were left out."
    return kept, [*warnings, told]


def origins(tasks: list[Task]) -> str:
    """Where tasks came from, naming a file once: `a.csv, line 3, line 9`."""
    file = tasks[0].origin.rpartition(", ")[0] + ", "
    return file + some_of((task.origin.removeprefix(file) for task in tasks), 10)


def _task(row: Row, columns: Columns, default_id: str, default_split: Split | None) -> Task:
    def text(column: str | None) -> str:
        value = row.values[column] if column else None
        # A data frame turns whole numbers into floats if their column has a blank.
        is_whole = isinstance(value, float) and value.is_integer()
        return as_text(int(value or 0) if is_whole else value).strip()

    parts = {name: as_text(row.values[name]) for name in columns.input}
    joined = "\n\n".join(f"{name}: {part}" for name, part in parts.items() if part.strip())
    return Task(
        id=text(columns.id) or default_id,
        input=joined if len(parts) > 1 else parts[columns.input[0]],
        expected=_answer(row, columns.expected) if columns.expected else None,
        split=split_in(text(columns.split), row.origin) or default_split,
        group=text(columns.group) or None,
        category=text(columns.category) or None,
        columns=row.values,
        origin=row.origin,
    )


def _chat(row: Row, columns: Columns) -> list[Said] | None:
    chat = chat_in(row.values[columns.input[0]], row.origin) if len(columns.input) == 1 else None
    if chat is not None and all(said.role == "assistant" for said in chat):
        raise BadInput(f"{row.origin}: nothing is asked in these messages. Add the user's words.")
    return chat


def _answer(row: Row, column: str) -> Any:
    """A reply in the form of a message is its text."""
    cell = row.values[column]
    chat = chat_in(cell, row.origin) if isinstance(cell, list) else None
    return chat[-1].text if chat else cell


def _require_tasks(path: Path, tasks: list[Task]) -> None:
    if not tasks:
        raise BadInput(f"{path} holds no tasks. It needs a row for each, with an `input`.")
    if empty := [task for task in tasks if not task.input.strip()]:
        raise BadInput(f"The input is empty in {origins(empty)}. Fill it in or remove the row.")
    by_id = defaultdict(list)
    for task in tasks:
        by_id[task.id].append(task)
    for task_id, sharing in by_id.items():
        if len(sharing) > 1:
            raise BadInput(
                f"The id {task_id!r} is used more than once: {origins(sharing)}. Give each task "
                "its own id, or none. For tasks that belong together, use a `group` column."
            )
