"""Inspect tasks, as `file.py` or `file.py@task`. The task's own solver and scorer are used."""

import ast
import asyncio
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from burnish.adapters.base import StoreFiles, TaskSet, describe_origins
from burnish.adapters.frameworks.base import FrameworkFormat
from burnish.adapters.frameworks.worker import (
    LOAD_TIMEOUT,
    FrameworkFault,
    FrameworkWorker,
    LaunchSpec,
    Reply,
)
from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import RoleModels, Solver
from burnish.core.errors import BadInput, require_extra, some_of
from burnish.core.records import Task
from burnish.core.scratch import run_owner_id
from burnish.core.settings import OWN_GRADER, Settings
from burnish.core.text import digest, read_text
from burnish.graders.base import Grader

SPEC = re.compile(r"(.+\.py)(?:@([\w-]+))?")


class InspectTasks(FrameworkFormat):
    """A Python file of Inspect tasks, which a worker process loads and runs."""

    name = "inspect"
    remedy = (
        "Check that `inspect eval` runs it in this Python environment. If it must download its "
        "data from Hugging Face, set HF_HUB_OFFLINE=0."
    )

    def recognises(self, path: Path) -> bool:
        match = SPEC.fullmatch(path.name)
        try:
            return bool(match and b"inspect_ai" in path.with_name(match[1]).read_bytes())
        except OSError:
            return bool(match and match[2])

    def launch_spec(self, settings: Settings) -> LaunchSpec:
        require_extra("inspect_ai", "inspect", settings.tasks)
        file, name = _locate_task(settings.tasks)
        return LaunchSpec(sys.executable, "inspect_driver.py", [str(file), name], file.parent)

    def source_digest(self, settings: Settings) -> str:
        file, name = _locate_task(settings.tasks)
        return digest(name, [read_text(module) for module in _local_modules(file)])

    def read(self, settings: Settings, grader: Grader, store_files: StoreFiles) -> TaskSet:
        file, name = _locate_task(settings.tasks)
        with ThreadPoolExecutor(1) as thread:  # the calling thread may already run an event loop
            description = thread.submit(asyncio.run, self._describe(settings)).result()
        where = f"{file.name}@{name}"
        tasks = [
            Task(**row, origin=f"{where}, sample {row['id']}") for row in description["samples"]
        ]
        if description["unsupported"]:
            raise BadInput(
                f"{where} uses `{description['unsupported'][0]}`, which is not supported, "
                "since Burnish picks the samples. Give the task a plain data set."
            )
        if duplicates := [id_ for id_, count in Counter(t.id for t in tasks).items() if count > 1]:
            raise BadInput(
                f"In {where}, samples share the id {some_of(duplicates)}. Give each its own."
            )
        if not description["scorers"] and re.search(rf"(^|\*\s*){OWN_GRADER}\b", settings.grader):
            raise BadInput(f"{where} has no scorer. Give it one, or pass --grader.")
        private = set(_local_modules(file))
        if description["data"]:
            private.add(file.parent / description["data"])
        return TaskSet(tasks, warnings=_warnings(description, tasks), private=private)

    async def solver(
        self, models: RoleModels, settings: Settings, runtime: TaskRuntime, tasks: list[Task]
    ) -> Solver:
        on_host = [task for task in tasks if task.columns["sandbox"] == "local"]
        if on_host and settings.sandbox != "none":
            raise BadInput(
                f"Inspect's `local` sandbox would run the model's code on this machine, in "
                f'{describe_origins(on_host)}. Give the task sandbox="docker", '
                "or pass --sandbox none."
            )
        solver = await super().solver(models, settings, runtime, tasks)
        solver.unsealed = "the solver's code ran with --sandbox none" if on_host else None
        return solver

    async def _describe(self, settings: Settings) -> Reply:
        """Load the task in a worker, and return its samples and what features it uses."""
        owner = run_owner_id(settings.out or settings.tasks)
        try:
            worker = await FrameworkWorker.start(self.launch_spec(settings), settings, owner)
            description = await worker.ask({"method": "describe"}, LOAD_TIMEOUT)
        except FrameworkFault as fault:
            raise BadInput(f"{settings.tasks} cannot be loaded: {fault}. {self.remedy}") from None
        await worker.close()
        return description


def _parse_module(file: Path) -> ast.Module:
    try:
        return ast.parse(read_text(file))
    except SyntaxError as error:
        raise BadInput(f"{file}, line {error.lineno}: {error.msg}. Mend the Python.") from None


def _locate_task(spec: Path) -> tuple[Path, str]:
    """Return the file and the task's name from `FILE.py` or `FILE.py@TASK`, without running it."""
    if not (match := SPEC.fullmatch(spec.name)):
        raise BadInput(f"{spec} is no Inspect task. Write --tasks FILE.py or FILE.py@TASK.")
    file = spec.with_name(match[1])
    names = [
        _declared_name(decorator) or node.name
        for node in _parse_module(file).body
        if isinstance(node, ast.FunctionDef)
        for decorator in node.decorator_list
        if re.match(r"(\w+\.)?task\b", ast.unparse(decorator))
    ]
    if not names:
        raise BadInput(f"{file} has no function marked @task. Give --tasks an Inspect task file.")
    name = match[2] or names[0]
    if name not in names or (not match[2] and len(names) > 1):
        raise BadInput(
            f"The tasks in {file} are {some_of(names, 20)}. "
            f"Name one, as in --tasks {file.name}@{names[0]}."
        )
    return file, name


def _declared_name(decorator: ast.expr) -> str | None:
    """Return the name in `@task(name=...)`, if there is one."""
    keywords = decorator.keywords if isinstance(decorator, ast.Call) else []
    values = (keyword.value for keyword in keywords if keyword.arg == "name")
    return next((str(value.value) for value in values if isinstance(value, ast.Constant)), None)


def _local_modules(file: Path) -> list[Path]:
    """Return the file, and the modules beside it that it imports, directly or not."""
    modules = [file]
    for module in modules:
        for node in ast.walk(_parse_module(module)):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom) and node.module:
                names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
            for stem in (name.replace(".", "/") for name in names):
                forms = (file.parent / f"{stem}.py", file.parent / stem / "__init__.py")
                modules += [form for form in forms if form.is_file() and form not in modules]
    return modules


def _warnings(description: Reply, tasks: list[Task]) -> list[str]:
    """Return a warning for each feature of the task that Burnish ignores or replaces."""
    first, *others = description["scorers"] or [None]
    sandboxes = {task.columns["sandbox"] for task in tasks} - {None, "local"}
    has_parts = description["has_parts"]
    warnings = {
        f"Only the scorer `{first}` is run, and not {some_of(others)}.": others,
        f"The scorer `{first}` gives several values, and only the first counts.": has_parts,
        "The task's epochs and their reducer are not used; see --repeats.": description["epochs"]
        > 1,
        "The task's own models are replaced by --model and --judge.": description["names_models"],
        f"The model's code runs in Inspect's {some_of(sandboxes)} sandbox, with the network "
        "and limits that the task gives it, and not Burnish's.": sandboxes,
    }
    return [text for text, applies in warnings.items() if applies]


FORMAT = InspectTasks()
