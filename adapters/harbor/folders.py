"""Reading Harbor's task folders as `Task`s. Nothing here opens solution/."""

import os
import re
import tomllib
from collections import defaultdict
from pathlib import Path

from pydantic import ValidationError

from burnish.adapters.base import StoreFiles, TaskSet
from burnish.adapters.harbor.config import COLUMN, TaskConfig
from burnish.adapters.tables.attachments import build_context_paths
from burnish.adapters.tables.columns import SPLITS
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import read_text
from burnish.core.tree import File, Tree, TreeTooLarge, is_portable, read_tree

MANIFEST = "task.toml"
# Keys that Burnish cannot honour, and how a message names each.
UNSUPPORTED = {
    "steps": "several steps",
    "environment.gpus": "a GPU",
    "environment.tpu": "a TPU",
    "environment.mcp_servers": "MCP servers",
    "environment.skills_dir": "skills inside the image (skills_dir)",
    "verifier.environment": "a separate verifier",
    "verifier.collect": "collect hooks",
}
# These describe a task, or tell Harbor what to save, and cannot change a reward.
HARMLESS_KEYS = {"version", "schema_version", "task", "source", "solution", "artifacts"}
HARMLESS_KEYS |= {"environment.build_timeout_sec", "environment.gpu_types"}
IGNORED_NAMES = {"__pycache__", ".DS_Store"}
# The comment at the top of an instruction that marks it as benchmark data.
CANARY = re.compile(r"\A(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*\n)+(?:[ \t]*\n)*", re.I)
DOWNLOADS = re.compile(
    rb"^[^#\n]*\b((apt|apt-get|pip3?|npm|conda)\s.*\binstall|uvx|uv\s+(add|sync)|https://)", re.M
)
# A task.toml cannot say that its tests talk to something running, so these words are looked for.
SERVICES = re.compile(
    rb"\b(localhost|127\.0\.0\.1|0\.0\.0\.0|port \d+|pgrep|pidof|psutil|ps (aux|-e\w*)|tmux"
    rb"|systemctl|supervisorctl|redis-cli|psql|mysql|daemon|in the background|(keep|leave) \w+"
    rb" running)\b|\.(sock|pid)\b|[\"']ps[\"']",
    re.I,
)


class UnsupportedTask(Exception):
    """A task needs something that Burnish does not have. The message names that thing."""


def task_folders(path: Path) -> list[Path]:
    """Return the task folders that a path names: by a task.toml, its folder, or their parent."""
    if path.name == MANIFEST and path.is_file():
        return [path.parent]
    if (path / MANIFEST).is_file():
        return [path]
    return sorted(file.parent for file in path.glob(f"*/{MANIFEST}"))


def read_config(folder: Path) -> TaskConfig:
    """Read a folder's task.toml, or say what is wrong with it."""
    file = folder / MANIFEST
    try:
        return TaskConfig.model_validate(tomllib.loads(read_text(file)))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{file} is not valid TOML: {error}. Correct it.") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        problem = first["msg"].removesuffix("Section")  # it may end with a class's name
        raise BadInput(f"{file}, {key}: {problem}. Correct it.") from None


def read_folders(settings: Settings, store_files: StoreFiles) -> TaskSet:
    """Read every task that can run, with a warning that names those that cannot."""
    if not (folders := task_folders(settings.tasks)):
        raise BadInput(f"{settings.tasks} has no {MANIFEST}. Give a task's folder, or its parent.")
    task_set = TaskSet(private={*folders, *(folder.resolve() for folder in folders)})
    ids_by_need: dict[str, list[str]] = defaultdict(list)
    ids_by_warning: dict[str, list[str]] = defaultdict(list)
    for folder in folders:
        try:
            task, warnings = _read_task(folder.resolve(), settings, store_files)
        except UnsupportedTask as need:
            ids_by_need[str(need)].append(folder.resolve().name)
            continue
        task_set.tasks.append(task)
        for warning in warnings:
            ids_by_warning[warning].append(task.id)

    reasons = [f"{need} ({', '.join(ids)})" for need, ids in ids_by_need.items()]
    if not task_set.tasks:
        raise BadInput(
            f"No task in {settings.tasks} can run, since Burnish does not support "
            f"{'; '.join(reasons)}. Change the task, or run it with Harbor."
        )
    if reasons:
        task_set.warnings.append(
            f"{len(folders) - len(task_set.tasks)} of {len(folders)} tasks are left out, since "
            f"Burnish does not support {'; '.join(reasons)}."
        )
    task_set.warnings += [f"{some_of(ids)}: {text}" for text, ids in ids_by_warning.items()]
    return task_set


def _read_task(folder: Path, settings: Settings, store_files: StoreFiles) -> tuple[Task, list[str]]:
    """Return one folder's task, and the warnings about it."""
    config = read_config(folder)
    _require_support(folder, config, settings)
    environment_folder = folder / "environment"
    image = config.environment.docker_image
    has_dockerfile = (environment_folder / "Dockerfile").is_file()
    required = ["instruction.md", "tests/test.sh"]
    if not image:
        required.append("environment/Dockerfile")
    for name in required:
        if not (folder / name).is_file():
            raise BadInput(f"{folder} has no {name}, which this Harbor task needs. Add it.")
    instruction = CANARY.sub("", read_text(folder / "instruction.md").replace("\r\n", "\n"))
    if not instruction.strip():
        raise BadInput(f"{folder / 'instruction.md'} is empty. Say there what the task is.")

    tests = _read_every_file(folder / "tests")
    tests["test.sh"] = File(tests["test.sh"].data, executable=True)
    metadata = config.metadata
    if metadata.keep_services is None:
        texts = [instruction.encode(), *(file.data for file in tests.values())]
        has_healthcheck = config.environment.healthcheck is not None
        metadata.keep_services = has_healthcheck or any(map(SERVICES.search, texts))
    # As in Harbor: an image is preferred, and with no Dockerfile the folder goes to the workdir.
    files = {} if has_dockerfile else _read_every_file(environment_folder)
    task = Task(
        id=folder.name,
        input=instruction,
        split=SPLITS.get(str(metadata.split).lower()),
        group=str(metadata.group) if metadata.group else None,
        category=str(metadata.category) if metadata.category else None,
        files=store_files(files) if files else None,
        tests=store_files(tests),
        build=None if image else store_files(_build_context(environment_folder)),
        image=image,
        columns={COLUMN: config.model_dump(mode="json", exclude=set(config.model_extra or ()))},
        origin=f"{folder.parent}, {folder.name}",
    )
    return task, _warnings(config, tests, settings)


def _require_support(folder: Path, config: TaskConfig, settings: Settings) -> None:
    """Raise `UnsupportedTask` with everything that the task needs and cannot be given."""
    needs = [need for key, need in UNSUPPORTED.items() if key in config.unread_keys]
    if config.verifier.environment_mode == "separate":
        needs.append(UNSUPPORTED["verifier.environment"])
    if config.environment.os.lower() != "linux":
        needs.append(f"the system {config.environment.os}")
    if any((folder / "environment").glob("docker-compose.y*ml")):
        needs.append("a compose file")
    if any((folder / "tests").rglob(".harborignore")):
        needs.append(".harborignore")
    for name in sorted(config.variables_needed() - set(settings.pass_env)):
        needs.append(f"the variable {name} without --pass-env")
    if needs:
        raise UnsupportedTask(" and ".join(dict.fromkeys(needs)))


def _warnings(config: TaskConfig, tests: Tree, settings: Settings) -> list[str]:
    """Say where an attempt may differ from what the task's author meant."""
    warnings = [
        f"`{key}` in {MANIFEST} is not used." for key in config.unread_keys.keys() - HARMLESS_KEYS
    ]
    modes = {config.network_policy(phase).network_mode for phase in (config.agent, config.verifier)}
    if not settings.allow_host and DOWNLOADS.search(tests["test.sh"].data):
        warnings.append(
            "tests/test.sh seems to download something, and with no network it may fail every "
            "attempt. Pass --allow-host for each host that it needs."
        )
    elif not settings.allow_host and modes & {"public", "allowlist"}:
        warnings.append(
            f"{MANIFEST} asks for the network, which is off. Pass --allow-host for each host that "
            "is needed."
        )
    if config.metadata.keep_services:
        warnings.append(
            "the tests seem to need something running, so the solver's background processes are "
            "left alive beside them, and could read them or forge the reward."
        )
    return sorted(warnings)


def _build_context(folder: Path) -> Tree:
    """Read the files that Docker would be sent to build an image from this folder."""
    if not (folder / ".dockerignore").is_file():
        return _read_every_file(folder)
    return _read_every_file(folder, ignored=set(folder.rglob("*")) - build_context_paths(folder))


def _read_every_file(root: Path, ignored: set[Path] | None = None) -> Tree:
    """Read a whole folder or refuse it, since a task with a file missing would be another task."""

    def is_skipped(path: Path) -> bool:
        return path.name in IGNORED_NAMES or path in (ignored or ())

    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not is_skipped(Path(parent, name))]
        for path in (Path(parent, name) for name in (".", *folders, *files)):
            if not is_skipped(path) and (path.is_symlink() or not is_portable(path.name)):
                kind = "the link" if path.is_symlink() else "the name"
                raise UnsupportedTask(f"{kind} {path.relative_to(root.parent).as_posix()}")
    try:
        return read_tree(root, is_skipped)
    except TreeTooLarge as error:
        raise UnsupportedTask(f"a folder {root.name}/ in which {error}") from None
