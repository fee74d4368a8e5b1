"""τ³ banking, from the user's checkout of sierra-research/tau2-bench, whose own code runs it."""

import json
import os
from itertools import combinations
from pathlib import Path
from typing import Any

from burnish.adapters.base import StoreFiles, TaskSet
from burnish.adapters.frameworks.base import FrameworkFormat
from burnish.adapters.frameworks.worker import LaunchSpec
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import digest, read_text
from burnish.graders.base import Grader

BANKING = Path("data/tau2/domains/banking_knowledge")
PYTHONS = (".venv/bin/python", ".venv/Scripts/python.exe")
INPUT = "A customer gets in touch."  # all that the agent knows at first
PHRASE_WORDS = 5


class Tau(FrameworkFormat):
    """The banking domain of a tau2-bench checkout, run in the checkout's own environment."""

    name = "tau-banking"
    remedy = "Run `uv sync --extra knowledge` in the checkout, at version 1.0.1 or later."

    def recognises(self, path: Path) -> bool:
        return _find_checkout(path) is not None

    def default_settings(self, settings: Settings) -> dict[str, Any]:
        """Raise the limits to fit τ³'s 200 steps, each of which sends the conversation again."""
        limits = {"attempt_calls": 100, "attempt_tokens": 10_000_000, "timeout": 1800}
        return super().default_settings(settings) | limits

    def launch_spec(self, settings: Settings) -> LaunchSpec:
        root = _require_checkout(settings)
        python = next((root / name for name in PYTHONS if (root / name).exists()), None)
        if python is None:
            raise BadInput(f"{root} has no .venv to run τ³ in. {self.remedy}")
        variables = {"TAU2_DATA_DIR": str(root / "data"), "PYTHONPATH": str(root / "src")}
        return LaunchSpec(str(python), "tau_driver.py", [], root, variables)

    def source_digest(self, settings: Settings) -> str:
        root = _require_checkout(settings)
        patterns = ["src/tau2/**/*.py", "data/tau2/user_simulator/*.md"]
        patterns += [
            f"{BANKING.as_posix()}/{p}" for p in ("db.json", "documents/*", "prompts/**/*")
        ]
        files = [file for each in patterns for file in sorted(root.glob(each)) if file.is_file()]
        return digest([file.read_bytes().hex() for file in files])

    def read(self, settings: Settings, grader: Grader, store_files: StoreFiles) -> TaskSet:
        folder = _require_checkout(settings) / BANKING / "tasks"
        files = [settings.tasks] if settings.tasks.parent == folder else folder.glob("task_*.json")
        if not (tasks := [_read_task(file) for file in sorted(files)]):
            raise BadInput(f"{folder} holds no task_*.json. Restore the checkout.")
        return TaskSet(_group_variants(tasks), private={folder, folder.with_suffix(".json")})


def _find_checkout(path: Path) -> Path | None:
    """Return a checkout's root, given that, its banking folder, its tasks' folder or one task."""
    for root in (path, *path.parents):
        tasks = root / BANKING / "tasks"
        is_known_place = path in (root, tasks.parent, tasks) or path.parent == tasks
        if is_known_place and all(map(os.path.isdir, (tasks, root / "src/tau2"))):
            return root
    return None


def _require_checkout(settings: Settings) -> Path:
    if root := _find_checkout(settings.tasks):
        return root
    raise BadInput(
        f"{settings.tasks} has no {BANKING.as_posix()}/tasks. Give --tasks a checkout of "
        "sierra-research/tau2-bench. Its other domains are not supported."
    )


def _read_task(file: Path) -> Task:
    try:
        document = json.loads(read_text(file))
        criteria = document["evaluation_criteria"]
        return Task(
            id=document["id"],
            input=INPUT,
            expected={key: value for key, value in criteria.items() if value},
            scenario=document["user_scenario"]["instructions"],
            columns={"content": digest(document)},
            origin=f"{file.parent.name}, {file.name}",
        )
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise BadInput(f"{file} is no τ³ banking task ({error!r}). Restore the file.") from None


def _group_variants(tasks: list[Task]) -> list[Task]:
    """Group tasks whose scenarios share most of their phrases, so that variants are not split."""
    phrases = {task.id: _phrases(task.scenario or "") for task in tasks}
    family = {task.id: {task.id} for task in tasks}
    for a, b in combinations(phrases, 2):
        if 2 * len(phrases[a] & phrases[b]) > len(phrases[a] | phrases[b]):
            joined = family[a] | family[b]
            family |= dict.fromkeys(joined, joined)
    groups = {name: min(related) for name, related in family.items() if len(related) > 1}
    return [task.model_copy(update={"group": groups.get(task.id)}) for task in tasks]


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = text.split()
    return {
        tuple(words[start : start + PHRASE_WORDS]) for start in range(len(words) - PHRASE_WORDS + 1)
    }


FORMAT = Tau()
