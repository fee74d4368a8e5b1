"""Task folders, as `Task`s. Nothing here opens solution/."""

import os
import re
import tomllib
from collections import defaultdict
from pathlib import Path

from pydantic import ValidationError

from burnish.adapters.harbor.config import COLUMN, Config
from burnish.adapters.tables.attachments import Keep, sent_to_docker
from burnish.adapters.tables.columns import SPLITS
from burnish.adapters.tables.tasks import TaskSet
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import read_text
from burnish.core.tree import File, TooLarge, Tree, is_portable, read_tree

MANIFEST = "task.toml"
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
HARMLESS = {"version", "schema_version", "task", "source", "solution", "artifacts"}
HARMLESS |= {"environment.build_timeout_sec", "environment.gpu_types"}
LITTER = {"__pycache__", ".DS_Store"}
CANARY = re.compile(r"\A(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*\n)+(?:[ \t]*\n)*", re.I)
DOWNLOADS = re.compile(
    rb"^[^#\n]*\b((apt|apt-get|pip3?|npm|conda)\s.*\binstall|uvx|uv\s+(add|sync)|https://)", re.M
)
# A task.toml cannot say that its tests talk to something running, so their words must.
SERVICES = re.compile(
    rb"\b(localhost|127\.0\.0\.1|0\.0\.0\.0|port \d+|pgrep|pidof|psutil|ps (aux|-e\w*)|tmux"
    rb"|systemctl|supervisorctl|redis-cli|psql|mysql|daemon|in the background|(keep|leave) \w+"
    rb" running)\b|\.(sock|pid)\b|[\"']ps[\"']",
    re.I,
)


class Unsupported(Exception):
    """What a task needs, and Burnish does not have."""


def task_folders(path: Path) -> list[Path]:
    if path.name == MANIFEST and path.is_file():
        return [path.parent]
    if (path / MANIFEST).is_file():
        return [path]
    return sorted(file.parent for file in path.glob(f"*/{MANIFEST}"))


def read_config(folder: Path) -> Config:
    file = folder / MANIFEST
    try:
        return Config.model_validate(tomllib.loads(read_text(file)))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{file} is not valid TOML: {error}. Correct it.") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise BadInput(f"{file}, {key}: {first['msg']}. Correct it.") from None


def read_folders(settings: Settings, keep: Keep) -> TaskSet:
    if not (folders := task_folders(settings.tasks)):
        raise BadInput(f"{settings.tasks} has no {MANIFEST}. Give a task's folder, or its parent.")
    reading = TaskSet(private={*folders, *(folder.resolve() for folder in folders)})
    refused: dict[str, list[str]] = defaultdict(list)
    remarks: dict[str, list[str]] = defaultdict(list)
    for folder in folders:
        try:
            task, said = _read(folder.resolve(), settings, keep)
        except Unsupported as need:
            refused[str(need)].append(folder.resolve().name)
            continue
        reading.tasks.append(task)
        for remark in said:
            remarks[remark].append(task.id)

    reasons = [f"{need} ({', '.join(names)})" for need, names in refused.items()]
    if not reading.tasks:
        raise BadInput(
            f"No task in {settings.tasks} can run, since Burnish does not support "
            f"{'; '.join(reasons)}. Change the task, or run it with Harbor."
        )
    if reasons:
        reading.warnings.append(
            f"{len(folders) - len(reading.tasks)} of {len(folders)} tasks are left out, since "
            f"Burnish does not support {'; '.join(reasons)}."
        )
    reading.warnings += [f"{some_of(names)}: {remark}" for remark, names in remarks.items()]
    return reading


def _read(folder: Path, settings: Settings, keep: Keep) -> tuple[Task, list[str]]:
    config, place = read_config(folder), folder / "environment"
    _require_support(folder, config, settings)
    image, has_recipe = config.environment.docker_image, (place / "Dockerfile").is_file()
    for name in ("instruction.md", "tests/test.sh", *([] if image else ["environment/Dockerfile"])):
        if not (folder / name).is_file():
            raise BadInput(f"{folder} has no {name}, which this Harbor task needs. Add it.")
    instruction = CANARY.sub("", read_text(folder / "instruction.md").replace("\r\n", "\n"))
    if not instruction.strip():
        raise BadInput(f"{folder / 'instruction.md'} is empty. Say there what the task is.")

    tests, metadata = _whole(folder / "tests"), config.metadata
    tests["test.sh"] = File(tests["test.sh"].data, executable=True)
    if metadata.keep_services is None:
        texts = [instruction.encode(), *(file.data for file in tests.values())]
        is_checked = config.environment.healthcheck is not None
        metadata.keep_services = is_checked or any(map(SERVICES.search, texts))
    # As in Harbor: an image is preferred, and with no Dockerfile the folder goes to the workdir.
    given = {} if has_recipe else _whole(place)
    task = Task(
        id=folder.name,
        input=instruction,
        split=SPLITS.get(str(metadata.split).lower()),
        group=str(metadata.group) if metadata.group else None,
        category=str(metadata.category) if metadata.category else None,
        files=keep(given) if given else None,
        tests=keep(tests),
        build=None if image else keep(_whole(place, _docker_ignores(place))),
        image=image,
        columns={COLUMN: config.model_dump(mode="json", exclude=set(config.model_extra or ()))},
        origin=f"{folder.parent}, {folder.name}",
    )
    return task, _remarks(config, tests, settings)


def _require_support(folder: Path, config: Config, settings: Settings) -> None:
    needs = [need for key, need in UNSUPPORTED.items() if key in config.others]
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
        raise Unsupported(" and ".join(dict.fromkeys(needs)))


def _remarks(config: Config, tests: Tree, settings: Settings) -> list[str]:
    remarks = [f"`{key}` in {MANIFEST} is not used." for key in config.others.keys() - HARMLESS]
    modes = {config.policy(phase).network_mode for phase in (config.agent, config.verifier)}
    if not settings.allow_host and DOWNLOADS.search(tests["test.sh"].data):
        remarks.append(
            "tests/test.sh seems to download something, and with no network it may fail every "
            "attempt. Pass --allow-host for each host that it needs."
        )
    elif not settings.allow_host and modes & {"public", "allowlist"}:
        remarks.append(
            f"{MANIFEST} asks for the network, which is off. Pass --allow-host for each host that "
            "is needed."
        )
    if config.metadata.keep_services:
        remarks.append(
            "the tests seem to need something running, so the solver's background processes are "
            "left alive beside them, and could read them or forge the reward."
        )
    return sorted(remarks)


def _docker_ignores(context: Path) -> set[Path]:
    has_list = (context / ".dockerignore").is_file()
    return set(context.rglob("*")) - sent_to_docker(context) if has_list else set()


def _whole(root: Path, ignored: set[Path] | None = None) -> Tree:
    """Every file, or a refusal: a task with one missing would be another task."""

    def is_skipped(path: Path) -> bool:
        return path.name in LITTER or path in (ignored or ())

    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not is_skipped(Path(parent, name))]
        for path in (Path(parent, name) for name in (".", *folders, *files)):
            if not is_skipped(path) and (path.is_symlink() or not is_portable(path.name)):
                kind = "the link" if path.is_symlink() else "the name"
                raise Unsupported(f"{kind} {path.relative_to(root.parent).as_posix()}")
    try:
        return read_tree(root, is_skipped)
    except TooLarge as error:
        raise Unsupported(f"a folder {root.name}/ in which {error}") from None
