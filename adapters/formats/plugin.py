"""A plugin that `burnish adapt` checked and froze: a folder that needs nothing outside itself."""

import hashlib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from burnish.adapters.base import Format
from burnish.adapters.plugin.calls import Plugin, PluginGrader
from burnish.adapters.plugin.rows import Phrases, Row, as_tasks
from burnish.adapters.tables.attachments import Keep
from burnish.adapters.tables.tasks import TaskSet
from burnish.core.errors import BadInput
from burnish.core.records import Record
from burnish.core.settings import Settings
from burnish.core.text import digest, read_text
from burnish.core.tree import Tree, inside, read_file, read_tree, text_file, under
from burnish.graders.base import Grader

MANIFEST, TASKS, REQUIREMENTS = "burnish-plugin.json", "tasks.jsonl", "requirements.txt"
VERSION = 1
AGAIN = "Undo that, or make a new one with `burnish adapt`."


class Manifest(Record):
    format: int = VERSION
    hash: str
    image: str | None = None
    has_files: bool = False


def frozen(plugin: Plugin, rows: list[Row], data: Tree, settings: Settings) -> Tree:
    """The folder. Of the data it keeps only the files that tasks name."""
    named = {path for row in rows for path in row.paths}
    used = {
        p: file for p, file in data.items() if named & {p, *map(Path.as_posix, Path(p).parents)}
    }
    lines = "".join(row.model_dump_json(exclude_unset=True) + "\n" for row in rows)
    files = under("code", plugin.code) | under("grader", plugin.grader) | under("data", used)
    files |= {TASKS: text_file(lines), ".gitattributes": text_file("* -text\n")}
    files |= {REQUIREMENTS: read_file(settings.requirements)} if settings.requirements else {}
    has_files = any(row.files or row.good_files for row in rows)
    manifest = Manifest(hash=_hash(files), image=settings.image, has_files=has_files)
    return files | {MANIFEST: text_file(manifest.model_dump_json(indent=2) + "\n")}


class Frozen(Format):
    name = "plugin"

    def recognises(self, path: Path) -> bool:
        return (path / MANIFEST).is_file()

    def implies(self, settings: Settings) -> dict[str, Any]:
        manifest, needs = _manifest(settings.tasks), settings.tasks / REQUIREMENTS
        implied = {"image": manifest.image, "requirements": needs if needs.exists() else None}
        return implied | ({"solver": "agent"} if manifest.has_files else {})

    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        files = _verified(settings.tasks)
        return TaskSet(as_tasks(_rows(files), inside("data", files), keep))

    def grader(self, settings: Settings) -> Grader:
        files = _verified(settings.tasks)
        plugin = Plugin(inside("code", files), inside("grader", files))
        return PluginGrader(plugin, _hash(files), Phrases(_rows(files)), settings.grader_timeout)


def _manifest(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(read_text(folder / MANIFEST))
    except ValidationError:
        raise BadInput(f"{folder / MANIFEST} is damaged. {AGAIN}") from None
    if manifest.format > VERSION:
        raise BadInput(f"{folder} was made by a newer Burnish. Upgrade Burnish.")
    return manifest


def _verified(folder: Path) -> Tree:
    files: Tree = {}
    for part in ("code", "grader", "data"):
        files |= under(part, read_tree(folder / part))
    files |= {n: read_file(folder / n) for n in (TASKS, REQUIREMENTS) if (folder / n).is_file()}
    if _hash(files) != _manifest(folder).hash:
        raise BadInput(f"The plugin {folder} has been changed since it was checked. {AGAIN}")
    return files


def _hash(files: Tree) -> str:
    counted = (item for item in files.items() if item[0] != ".gitattributes")
    return digest({path: hashlib.sha256(file.data).hexdigest() for path, file in counted})


def _rows(files: Tree) -> list[Row]:
    return [Row.model_validate_json(line) for line in files[TASKS].data.splitlines()]


FORMAT = Frozen()
