"""Aider Polyglot: Exercism's exercises, as `LANGUAGE/exercises/practice/NAME/`."""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

from burnish.adapters.base import Format, StoreFiles, TaskSet
from burnish.adapters.benchmarks.published import PublishedRow, task_set_of, validate_row
from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import RoleModels, Solver
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.settings import OWN_GRADER, Settings
from burnish.core.text import read_text
from burnish.core.tree import TreeTooLarge, read_tree
from burnish.graders.base import Grader
from burnish.graders.sandboxed.polyglot import TRACKS, PolyglotGrader
from burnish.sandbox.choose import PROBE_SPEC, Backend
from burnish.sandbox.threads import run_blocking
from burnish.skills import prompt

CONFIG = ".meta/config.json"
# Where exercises lie, as seen from the repository, a language, its `practice`, or an exercise.
LAYOUTS = ("*/exercises/practice/*/", "exercises/practice/*/", "*/", "")
PAGES = ("introduction.md", "instructions.md", "instructions.append.md")
BUILD_FILES = ("Cargo.toml", "CMakeLists.txt")  # not the solver's, as they can turn tests off
COMPILED_TIMEOUT = 180  # seconds to grade an exercise in any language but Python


class Files(PublishedRow):
    """The paths of an exercise's files, by purpose."""

    solution: list[str]
    test: list[str]
    example: list[str] = []


class Config(PublishedRow):
    """An exercise's `.meta/config.json`."""

    files: Files


class Polyglot(Format):
    """A folder of Exercism's exercises, each graded by its own tests."""

    name = "polyglot"

    def recognises(self, path: Path) -> bool:
        try:
            return any(folder.parent.name == "practice" for folder in _exercises(path))
        except OSError:
            return False

    def default_settings(self, settings: Settings) -> dict[str, Any]:
        is_python = all(_language(folder) == "python" for folder in _exercises(settings.tasks))
        return {} if is_python else {"grader_timeout": COMPILED_TIMEOUT}

    def read(self, settings: Settings, grader: Grader, store_files: StoreFiles) -> TaskSet:
        return task_set_of(
            [_task(folder, store_files) for folder in _exercises(settings.tasks)], settings
        )

    def grader(self, settings: Settings) -> Grader:
        return PolyglotGrader(settings)

    async def solver(
        self, models: RoleModels, settings: Settings, runtime: TaskRuntime, tasks: list[Task]
    ) -> Solver:
        if settings.grader == OWN_GRADER:
            for backend in await runtime.prepare(tasks):
                await run_blocking(_require_toolchains, backend, {str(t.category) for t in tasks})
        return await super().solver(models, settings, runtime, tasks)


def _exercises(path: Path) -> list[Path]:
    """Return the exercises' folders, from the first layout that has any."""
    configs = (sorted(path.resolve().glob(layout + CONFIG)) for layout in LAYOUTS)
    return [config.parents[1] for config in next(filter(None, configs), [])]


def _language(folder: Path) -> str:
    return folder.parent.parent.parent.name


def _task(folder: Path, store_files: StoreFiles) -> Task:
    language = _language(folder)
    origin = f"{language}, {folder.name}"
    if language not in TRACKS:
        raise BadInput(
            f"{folder}: the language {language!r} is not supported. Keep exercises in "
            f"LANGUAGE/exercises/practice, with one of {', '.join(TRACKS)}."
        )
    try:
        files = validate_row(json.loads(read_text(folder / CONFIG)), Config, origin).files
        # The dotted folders hold the reference answer, and articles that discuss it.
        tree = read_tree(folder, lambda p: p != folder and (p.is_symlink() or _is_hidden_folder(p)))
    except (json.JSONDecodeError, TreeTooLarge) as error:
        raise BadInput(f"{folder}: cannot read it, or its {CONFIG}: {error}. Restore it.") from None
    pages = [page for name in PAGES if (page := folder / ".docs" / name).is_file()]
    absent = [name for name in files.solution + files.test if name not in tree]
    if not pages:
        absent.append(".docs/instructions.md")
    if absent:
        raise BadInput(f"{folder} lacks {absent[0]}. Restore it, or remove the exercise.")
    tests = {p: file for p, file in tree.items() if p in files.test or _is_test(p)}
    stubs = {p: read_text(folder / p).strip() for p in files.solution if p not in BUILD_FILES}
    instructions = "\n\n".join(read_text(page).strip() for page in pages)
    return Task(
        id=f"{language}/{folder.name}",
        input=prompt("benchmarks/polyglot", instructions=instructions, stubs=stubs),
        expected=_reference_reply(folder, list(stubs), files.example),
        group=folder.name,  # one exercise comes in several languages
        category=language,
        files=store_files(dict(tree.items() - tests.items())),
        tests=store_files(tests),
        columns={"solution_files": list(stubs)},
        origin=origin,
    )


def _is_hidden_folder(path: Path) -> bool:
    return path.name.startswith(".") and path.is_dir()


def _is_test(path: str) -> bool:
    """Return whether a file is part of the tests. Cases and helpers are not listed as such."""
    return path.endswith("_test.go") or path.startswith(("tests/", "src/test/"))


def _reference_reply(folder: Path, names: list[str], examples: list[str]) -> str:
    """Return the exercise's own solution, in the form that a reply takes."""
    present = [file for name in examples if (file := folder / name).is_file()]
    blocks = []
    for name in map(Path, names):
        same_suffix = [file for file in present if file.suffix == name.suffix]
        if same_suffix:
            source = next((file for file in same_suffix if file.name == name.name), same_suffix[0])
            blocks.append(f"{name.as_posix()}\n````\n{read_text(source).strip()}\n````")
    return "\n\n".join(blocks)


def _require_toolchains(backend: Backend, languages: set[str]) -> None:
    """Refuse a sandbox that lacks a program that these languages' tests need."""
    with closing(backend.start(PROBE_SPEC)) as sandbox:
        lacking = [
            f"{program} (for {language})"
            for language in sorted(languages)
            for program in TRACKS[language].programs.split()
            if sandbox.run(f"command -v {program}", 60).exit_code != 0
        ]
    if lacking:
        raise BadInput(
            f"The sandbox lacks {', '.join(lacking)}. Pass an --image that has them, or give "
            "--tasks the folder of one language, such as python."
        )


FORMAT = Polyglot()
