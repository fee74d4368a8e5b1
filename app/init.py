"""`burnish init`: a settings file, from what a folder holds. None of the user's code is run."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from burnish.adapters.columns import column_named
from burnish.adapters.files import home_of, read_tasks
from burnish.adapters.rows import READERS, kind_of
from burnish.core.config import CONFIG_NAME
from burnish.core.errors import BadInput, some_of
from burnish.core.folder import is_run_folder
from burnish.core.records import Task
from burnish.core.skill import declared_name
from burnish.graders.expectations import COLUMNS as EXPECTATIONS
from burnish.install import shipped_skills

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


@dataclass
class Survey:
    """Each list has the likeliest first."""

    tasks: dict[Path, list[Task]] = field(default_factory=dict)
    skills: list[Path] = field(default_factory=list)
    graders: list[Path] = field(default_factory=list)
    harnesses: list[Path] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # why each other data file gave no tasks


def init(folder: Path, given: dict[str, Any], force: bool) -> tuple[Path, str]:
    config = folder / CONFIG_NAME
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Name the one that holds your tasks.")
    if config.exists() and not force:
        raise BadInput(f"{config} exists. Edit it, or pass --force to replace it.")
    found = survey(folder.resolve())
    if not found.tasks:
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
    for file in _files(folder):
        if file.name == "SKILL.md" and file.parent.name not in ours:
            found.skills.append(file.parent)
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


def _files(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder):
        here = Path(root)
        is_foreign = is_run_folder(here) or "pyvenv.cfg" in names or here.name == "node_modules"
        if is_foreign or len(here.relative_to(folder).parts) >= DEEPEST:
            folders.clear()
        folders[:] = sorted(name for name in folders if name[0] != "." or name in AGENTS_FOLDERS)
        files = (here / name for name in sorted(names) if name[0] != "." and not is_foreign)
        yield from (file for file in files if file.is_file() and file.stat().st_size <= LARGEST)


def _lines(folder: Path, found: Survey, given: dict[str, Any]) -> Iterator[str]:
    def setting(key: str, value: object, why: str, others: list[Path] | None = None) -> str:
        rest = f"; also found: {some_of(map(named, others), 3)}" if others else ""
        written = yaml.safe_dump({key: value}, allow_unicode=True, width=1000).strip()
        return f"{written}  # {why}{rest}"

    def named(path: Path) -> str:
        return path.relative_to(folder).as_posix()

    (file, tasks), *other_files = found.tasks.items()
    source, tasks = _with_its_splits(file, found)
    first = tasks[0]
    others = [other for other, _ in other_files if source not in other.parents]
    yield "# Every flag of `burnish run` can be a key here. `burnish check` shows how this is read."
    yield setting("tasks", named(source), f"{len(tasks)} tasks", others)

    skills = sorted(found.skills, key=lambda skill: skill != home_of(source))
    if skills and _is_trigger_set(first):
        name = declared_name(
            (skills[0] / "SKILL.md").read_text(encoding="utf-8-sig", errors="replace")
        )
        has_rivals = sum(skill.parent == skills[0].parent for skill in skills) > 1
        yield setting(
            "skill", named(skills[0].parent if has_rivals else skills[0]), "with any rivals"
        )
        yield setting("trigger", name or skills[0].name, "the skill whose description is tuned")
    else:
        if skills:
            yield setting("skill", named(skills[0]), "what evolves", skills[1:])
        else:
            yield "# skill: my-skill  # none was found, so the evolver starts from nothing"
        if found.graders:
            yield setting("grader", named(found.graders[0]), "its `grade`", found.graders[1:])
        elif _has_expectations(first) or file.name == "evals.json":
            yield setting("grader", "host", "your coding agent judges the expectations")
        elif first.expected is None:
            yield "# grader: grader.py  # needed, since no column looks like an answer"
        else:
            yield setting(
                "grader", "exact", "or FILE.py, with a function `grade(output, expected)`"
            )

    if found.harnesses:
        home = found.harnesses[0].parent
        yield setting("harness", named(home), "it evolves too")
        if needs := [
            at / "requirements.txt" for at in (home, folder) if (at / "requirements.txt").is_file()
        ]:
            yield setting("requirements", named(needs[0]), "installed in its sandbox")
    elif any(
        task.columns.get(column_named(task.columns, "files inputfiles") or "") for task in tasks
    ):
        yield setting("solver", "agent", "the tasks bring files; or claude-code, codex, opencode")
    if FOLDS <= len({task.unit for task in tasks}) < FEW_TASKS and not any(
        task.split for task in tasks
    ):
        yield setting("folds", FOLDS, "few tasks, so each is tested in turn; 100 or more is better")
    for key, (example, why) in ASKED_FOR.items():
        if (value := given.get(key)) is not None:
            yield setting(
                key, yaml.safe_load(value) if re.fullmatch(r"[\d.]+", value) else value, why
            )
        elif example:
            yield f"# {setting(key, example, why)}"


def _with_its_splits(file: Path, found: Survey) -> tuple[Path, list[Task]]:
    """A folder of train and test files is one source."""
    if file.name.partition(".")[0].lower() in ("train", "val", "test"):
        try:
            return file.parent, read_tasks(file.parent).tasks
        except BadInput:
            pass
    return file, found.tasks[file]


def _has_expectations(task: Task) -> bool:
    return column_named(task.columns, " ".join(EXPECTATIONS)) is not None


def _is_trigger_set(task: Task) -> bool:
    return column_named(task.columns, "shouldtrigger") is not None
