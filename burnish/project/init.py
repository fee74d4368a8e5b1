"""`burnish init`: a settings file, from what a folder holds. None of the user's code is run."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from burnish.adapters.base import Format
from burnish.adapters.formats import recognised
from burnish.adapters.tables.columns import column_named
from burnish.adapters.tables.format import Table
from burnish.adapters.tables.rows import READERS, kind_of
from burnish.adapters.tables.tasks import ReadOptions, home_of, read_tasks
from burnish.core.config import CONFIG_NAME
from burnish.core.errors import BadInput, BurnishError, some_of
from burnish.core.records import Task
from burnish.core.run_folder import is_run_folder
from burnish.core.skill import declared_name
from burnish.graders.judges.expectations import COLUMNS as EXPECTATIONS
from burnish.project.install import shipped_skills

DEEPEST = 4
LARGEST = 200 * 2**20  # bytes of a file that is tried as tasks
AGENTS_FOLDERS = {".claude", ".agents", ".opencode", ".codex"}
FEW_TASKS, FOLDS = 40, 3
ASKED_FOR = {  # an example, and what it is
    "model": ("anthropic/NAME", "the solver's, which stays frozen; or openai/, vllm/ or local/"),
    "base_url": (None, "where it is served"),
    "max_tokens": (None, "its longest reply"),
    "evolver": ("host", "who edits: host is your own coding agent, and the default is the model"),
    "budget": (5, "dollars, as a hard cap"),
}

Line = Callable[..., str]  # a key, its value, a comment, and any other paths that would do


@dataclass
class Survey:
    """Each list has the likeliest first."""

    tasks: dict[Path, list[Task]] = field(default_factory=dict)
    skills: list[Path] = field(default_factory=list)
    graders: list[Path] = field(default_factory=list)
    harnesses: list[Path] = field(default_factory=list)
    suites: dict[Path, str] = field(default_factory=dict)  # with their formats, which run them
    unread: list[str] = field(default_factory=list)  # why each other data file gave no tasks


def init(folder: Path, given: dict[str, Any], force: bool) -> tuple[Path, str]:
    config = folder / CONFIG_NAME
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Name the one that holds your tasks.")
    if config.exists() and not force:
        raise BadInput(f"{config} exists. Edit it, or pass --force to replace it.")
    found = survey(folder.resolve())
    if not (found.tasks or found.suites):
        raise BadInput(
            f"No tasks were found in {folder.resolve()}. Convert the examples into one CSV or "
            "JSONL file with an `input` and an `expected` for each, or try `burnish adapt`."
            + "".join(f"\n  {why.partition('. ')[0]}" for why in found.unread[:5])
        )
    text = "".join(f"{line}\n" for line in _lines(folder.resolve(), found, given))
    config.write_bytes(text.encode())
    return config, text


def survey(folder: Path) -> Survey:
    found, ours = Survey(), shipped_skills()
    claimed: list[Path] = []
    for file in _paths(folder):
        if file.name == "SKILL.md" and file.parent.name not in ours:
            found.skills.append(file.parent)
        elif any(source in file.parents for source in claimed):
            continue
        elif (known := recognised(file)) and _claim(file, known, found):
            claimed.append(file)
        elif file.is_dir():
            continue
        elif file.suffix == ".py":
            defined = re.findall(rb"(?m)^(?:async )?def (\w+)", file.read_bytes())
            found.graders += [file] if b"grade" in defined else []
            found.harnesses += [file] if b"solve" in defined and file.name == "agent.py" else []
        elif kind_of(file) in READERS and file.name != CONFIG_NAME:
            try:
                found.tasks[file] = read_tasks(file).tasks
            except BadInput as refusal:
                found.unread.append(str(refusal))

    def promise(file: Path) -> tuple[bool, bool, bool, int]:
        first = found.tasks[file][0]
        has_answers = first.expected is not None or _has_expectations(first)
        is_output = bool(re.search("result|output|prediction|response", file.name.lower()))
        return has_answers, not is_output, not _is_trigger_set(first), len(found.tasks[file])

    found.tasks = {
        file: found.tasks[file] for file in sorted(found.tasks, key=promise, reverse=True)
    }
    return found


def _claim(path: Path, known: Format, found: Survey) -> bool:
    if not isinstance(known, Table):
        found.suites[path] = known.name
        return True
    with contextlib.suppress(BurnishError):
        if len(tasks := known.tasks(path, ReadOptions()).tasks) > 1:
            found.tasks[path] = tasks
    return path in found.tasks


def _paths(folder: Path) -> Iterator[Path]:
    """Each folder comes before what it holds."""
    for root, folders, names in os.walk(folder):
        here = Path(root)
        is_foreign = is_run_folder(here) or "pyvenv.cfg" in names or here.name == "node_modules"
        if is_foreign or len(here.relative_to(folder).parts) >= DEEPEST:
            folders.clear()
        folders[:] = sorted(name for name in folders if name[0] != "." or name in AGENTS_FOLDERS)
        yield from [] if is_foreign else [here]
        files = (here / name for name in sorted(names) if name[0] != "." and not is_foreign)
        yield from (file for file in files if file.is_file() and file.stat().st_size <= LARGEST)


def _lines(folder: Path, found: Survey, given: dict[str, Any]) -> Iterator[str]:
    def line(key: str, value: object, why: str, others: Iterable[Path] = ()) -> str:
        named = value.relative_to(folder).as_posix() if isinstance(value, Path) else value
        rest = some_of((other.relative_to(folder).as_posix() for other in others), 3)
        written = yaml.safe_dump({key: named}, allow_unicode=True, width=1000).strip()
        return f"{written}  # {why}" + (f"; also found: {rest}" if rest else "")

    yield "# Every flag of `burnish run` can be a key here. `burnish check` shows how this is read."
    if found.suites:
        (suite, name), *others = found.suites.items()
        yield line(
            "tasks", suite, f"{name}, which brings its grader", [*dict(others), *found.tasks]
        )
        yield from _skill(found.skills, line)
    else:
        yield from _rows(folder, found, line)
    for key, (example, why) in ASKED_FOR.items():
        if (value := given.get(key)) is not None:
            yield line(key, yaml.safe_load(value) if re.fullmatch(r"[\d.]+", value) else value, why)
        elif example:
            yield f"# {line(key, example, why)}"


def _rows(folder: Path, found: Survey, line: Line) -> Iterator[str]:
    file, *others = found.tasks
    source, tasks = _with_its_splits(file, found)
    yield line(
        "tasks", source, f"{len(tasks)} tasks", (o for o in others if source not in o.parents)
    )
    skills = sorted(found.skills, key=lambda skill: skill != home_of(source))
    if skills and _is_trigger_set(tasks[0]):
        skill = skills[0]
        name = declared_name(
            (skill / "SKILL.md").read_bytes().decode("utf-8-sig", errors="replace")
        )
        has_rivals = sum(other.parent == skill.parent for other in skills) > 1
        yield line("skill", skill.parent if has_rivals else skill, "with any rivals")
        yield line("trigger", name or skill.name, "the skill whose description is tuned")
    else:
        yield from _skill(skills, line)
        yield _grader(found.graders, tasks[0], file, line)

    if found.harnesses:
        yield line("harness", home := found.harnesses[0].parent, "it evolves too")
        if needs := list(filter(Path.is_file, (at / "requirements.txt" for at in (home, folder)))):
            yield line("requirements", needs[0], "installed in its sandbox")
    elif any(t.columns.get(column_named(t.columns, "files inputfiles") or "") for t in tasks):
        yield line("solver", "agent", "the tasks bring files; or claude-code, codex, opencode")
    is_split = any(task.split for task in tasks)
    if FOLDS <= len({task.unit for task in tasks}) < FEW_TASKS and not is_split:
        yield line("folds", FOLDS, "few tasks, so each is tested in turn; 100 or more is better")


def _skill(skills: list[Path], line: Line) -> Iterator[str]:
    if skills:
        yield line("skill", skills[0], "what evolves", skills[1:])
    else:
        yield "# skill: my-skill  # none was found, so the evolver starts from nothing"


def _grader(graders: list[Path], task: Task, file: Path, line: Line) -> str:
    if graders:
        return line("grader", graders[0], "its `grade`", graders[1:])
    if _has_expectations(task) or file.name == "evals.json":
        return line("grader", "host", "your coding agent judges the expectations; or rubric")
    if task.expected is None:
        return "# grader: grader.py  # needed, since no column looks like an answer"
    return line("grader", "exact", "or numeric, choice, contains, f1, json, rubric or FILE.py")


def _with_its_splits(file: Path, found: Survey) -> tuple[Path, list[Task]]:
    """A folder of train and test files is one source."""
    if file.is_file() and file.name.partition(".")[0].lower() in ("train", "val", "test"):
        try:
            return file.parent, read_tasks(file.parent).tasks
        except BadInput:
            pass
    return file, found.tasks[file]


def _has_expectations(task: Task) -> bool:
    return column_named(task.columns, " ".join(EXPECTATIONS)) is not None


def _is_trigger_set(task: Task) -> bool:
    return column_named(task.columns, "shouldtrigger") is not None
