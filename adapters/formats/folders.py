"""A folder for each task: its instruction, its answer, and files for the solver."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from burnish.adapters.start.skills import UNMISSED, told_of
from burnish.adapters.tables.attachments import SCENARIO, TESTS, Keep
from burnish.adapters.tables.columns import EXPECTED, column_named, split_named
from burnish.adapters.tables.format import Table
from burnish.adapters.tables.readers.source import Warn
from burnish.adapters.tables.rows import Row, plain
from burnish.adapters.tables.tasks import Part, ReadOptions, TaskSet, task_files, tasks_from
from burnish.core.documents import Malformed, load_json, load_yaml
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Task
from burnish.core.run_folder import is_run_folder
from burnish.core.settings import Settings
from burnish.core.text import normalize, read_text
from burnish.graders.base import Grader
from burnish.graders.judges.expectations import COLUMNS as RUBRIC

TEXT = (".md", ".txt", "")
DATA = (".json", ".yaml", ".yml")
# The first that is there is the task. Beside an instruction, input.txt is one of its files.
INSTRUCTIONS = ("instruction instructions", "prompt", "question", "task", "problem", "input")
# Judged by name, so it errs towards hiding.
TELLING = re.compile(
    r"(?i)(?<![a-z])(expected|answers?|solutions?|gold|golden|ground.?truth|grader?|rubric)(?![a-z])"
)
HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


class Folders(Table):
    name = "folders"

    def recognises(self, path: Path) -> bool:
        try:
            if not path.is_dir() or task_files(path):
                return False
            folders = list(_candidates(path))
            is_harbors = any((folder / "task.toml").exists() for folder in (path, *folders))
            return not is_harbors and any(map(_instruction, folders))
        except OSError:
            return False

    def tasks(self, path: Path, manner: ReadOptions) -> TaskSet:
        if not path.is_dir():
            raise BadInput(f"{path} is not a folder. Name the one that holds the task folders.")
        warnings: list[str] = []
        private: set[Path] = set()
        hidden: list[Path] = []
        rows, others = [], []
        for folder in _candidates(path):
            if instruction := _instruction(folder, manner.input_column):
                rows.append(_row(path, instruction, manner, private, hidden, warnings.append))
            else:
                others.append(folder.relative_to(path).as_posix())
        if others:
            warnings.append(
                f"These folders have no instruction.md, prompt.md or input.txt, and are not "
                f"tasks: {some_of(others)}."
            )
        warnings += told_of([file for file in hidden if file.name not in UNMISSED], path)
        if asked := manner.expected_column:
            lacking = [row.values["id"] for row in rows if row.values["expected"] is None]
            told = f"--expected-column {asked} is no file or metadata field in {some_of(lacking)}."
            if rows and len(lacking) == len(rows):
                there = some_of(file.name for file in _inside(path / lacking[0]))
                raise BadInput(f"{told} Name the answer's file. {lacking[0]} holds {there}.")
            warnings += [told] if lacking else []
        named = replace(manner, input_column="input", expected_column=asked and "expected")
        reading = tasks_from(path, [Part("", rows)], named, warnings)
        # A hidden link does not hide what it leads to.
        reading.private = private | {file.parent.resolve() / file.name for file in hidden}
        return reading

    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        reading = super().read(settings, grader, keep)
        if not grader.opens_files:
            reading.tasks = [_with_text(task, settings, grader) for task in reading.tasks]
        return reading


def _with_text(task: Task, settings: Settings, grader: Grader) -> Task:
    """An answer that is a path, as what the file holds."""
    name = task.expected
    if not (isinstance(name, str) and re.fullmatch(rf"{re.escape(task.id)}/.{{1,200}}", name)):
        return task
    if (file := settings.tasks / name).is_file():
        with suppress(UnicodeError):
            data = file.read_bytes()
            text = data.decode(
                "utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8"
            )
            if "\0" not in text:
                return task.model_copy(update={"expected": read_text(file).strip()})
    if grader.needs_expected and file.exists():
        raise BadInput(
            f"The grader {settings.grader} compares text, and {name} is not one Unicode text file. "
            "Save it as one, or use --grader workbook or a grader of your own, which gets its path."
        )
    return task


def _inside(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))


def _candidates(root: Path) -> Iterator[Path]:
    """Its folders, and those inside any that is called train, val or test."""
    for folder in filter(Path.is_dir, _inside(root)):
        if split_named(folder.name) and not _instruction(folder):
            yield from filter(Path.is_dir, _inside(folder))
        elif not is_run_folder(folder):
            yield folder


def _named(folder: Path, *tiers: str) -> list[Path]:
    """What matches the first tier with any match, whatever its suffix."""
    inside = _inside(folder)
    found = ([path for path in inside if column_named([path.stem], tier)] for tier in tiers)
    return next(filter(None, found), [])


def _called(folder: Path, name: str) -> list[Path]:
    """With or without its suffix, and in another case if there is no better."""
    inside = _inside(folder)
    return [path for path in inside if name in (path.name, path.stem)] or [
        path for path in inside if normalize(name) in (normalize(path.name), normalize(path.stem))
    ]


def _is_text(path: Path) -> bool:
    return path.suffix.lower() in TEXT and path.is_file()


def _instruction(folder: Path, name: str | None = None) -> Path | None:
    if name:
        return next(filter(Path.is_file, _called(folder, name)), None)
    texts = {path.stem: path for path in _inside(folder) if _is_text(path)}
    return next((texts[stem] for tier in INSTRUCTIONS if (stem := column_named(texts, tier))), None)


def _answer(folder: Path, name: str | None) -> Path | None:
    found = (
        _called(folder, name)
        if name
        else _named(folder, *EXPECTED[:2]) or list(filter(_is_text, _named(folder, EXPECTED[2])))
    )
    if len(found) > 1:
        raise BadInput(
            f"{folder}: {' and '.join(path.name for path in found)} could each be the answer. "
            "Choose with --expected-column."
        )
    return found[0] if found else None


def _row(
    root: Path,
    instruction: Path,
    manner: ReadOptions,
    private: set[Path],
    hidden: list[Path],
    warn: Warn,
) -> Row:
    folder = instruction.parent
    name = folder.relative_to(root).as_posix()
    values: dict[str, Any] = {"id": name, "input": read_text(instruction, warn).strip()}
    used = {instruction}
    if folder.parent != root:
        values["split"] = split_named(folder.parent.name)
    if answer := _answer(folder, manner.expected_column):
        held = _inside(answer) if answer.is_dir() else []
        file = held[0] if len(held) == 1 else answer
        is_read = _is_text(file) or file.suffix.lower() in DATA
        values["expected"] = _content(file, warn) if is_read else file.relative_to(root).as_posix()
        used.add(answer)
    for column, names in (("rubric", " ".join(RUBRIC)), ("user_scenario", SCENARIO)):
        for file in filter(Path.is_file, _named(folder, names)):
            values[column] = _content(file, warn)
            used.add(file)
    for column, names in (("test_files", f"{TESTS} tests"), ("dockerfile", "dockerfile")):
        if found := _named(folder, names):
            values[column] = [f"{name}/{path.name}" for path in found]
            used.update(found)
    for file in _named(folder, "task meta metadata"):
        if file.suffix.lower() in DATA and isinstance(more := _content(file, warn), dict):
            values = more | values
            used.add(file)
    if (asked := manner.expected_column) and not answer:
        values["expected"] = next(
            (v for k, v in values.items() if normalize(k) == normalize(asked)), None
        )

    found = list(_within(folder, used))
    hidden += [path for path in found if path.name.startswith(".")]
    telling = _telling(folder, [path for path in found if not path.name.startswith(".")])
    for path in telling:
        warn(f"{path.name} may hold an answer, so no solver gets it. If one should, rename it.")
    private.update(path.resolve() for path in (*used, *telling))
    if set(_inside(folder)) - used - set(telling):
        values["files"] = [name]
    return Row(f"{root.name}, {name}", values)


def _within(folder: Path, used: set[Path]) -> Iterator[Path]:
    """The rest, at any depth, without looking into links and hidden folders."""
    for path in sorted(set(folder.iterdir()) - used - {folder / "__pycache__"}):
        yield path
        if path.is_dir() and not (path.is_symlink() or path.name.startswith(".")):
            yield from _within(path, used)


def _telling(folder: Path, found: list[Path]) -> list[Path]:
    return [
        path
        for path in found
        if TELLING.search(HUMP.sub(" ", path.name))
        or (path.parent == folder and column_named([path.stem], " ".join(EXPECTED[:3])))
    ]


def _content(file: Path, warn: Warn) -> Any:
    text = read_text(file, warn).strip()
    if file.suffix.lower() not in DATA:
        return text
    try:
        is_json = file.suffix.lower() == ".json"
        return plain(load_json(text) if is_json else next(iter(load_yaml(text)), None), str(file))
    except Malformed as error:
        raise BadInput(error.within(file)) from None
    except ValueError as error:
        raise BadInput(f"{file} is not valid JSON ({error}). Correct it there.") from None


FORMAT = Folders()
