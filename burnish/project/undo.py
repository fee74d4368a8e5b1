"""Writing to the user's files, in a way that can be taken back."""

import contextlib
import time
from pathlib import Path

from burnish.core.errors import BadInput, some_of
from burnish.core.records import Record
from burnish.core.run_folder import RunFolder
from burnish.core.tree import File, read_file, write_tree

Files = dict[Path, File | None]  # None for one that is absent


class Applied(Record):
    paths: list[Path]
    before: str  # trees, with each file under its place in `paths`
    after: str
    new_folders: list[Path]


def write_undoably(folder: RunFolder, wanted: Files) -> list[Path]:
    """What was there is stored first, so that even a half-finished write can be undone."""
    if paths := sorted(wanted):
        before, after = (
            folder.repository.keep({str(n): f for n, p in enumerate(paths) if (f := files[p])})
            for files in (_present(paths), wanted)
        )
        absent = {parent for path in paths for parent in path.parents if not parent.exists()}
        record = Applied(paths=paths, before=before, after=after, new_folders=sorted(absent))
        folder.ledger.add_step(f"applied/{time.time_ns()}", record.model_dump(mode="json"))
        _write(wanted)
    return paths


def undo_last(folder: RunFolder, force: bool) -> list[Path]:
    undone = folder.ledger.steps("undone/")
    standing = [step for step in folder.ledger.steps("applied/").items() if step[0] not in undone]
    if not standing:
        raise BadInput(f"Nothing that was applied from {folder.path} is left to undo.")
    key, record = standing[-1][0], Applied.model_validate(standing[-1][1])
    before, after = (
        {path: tree.get(str(place)) for place, path in enumerate(record.paths)}
        for tree in (folder.repository.load(name).files for name in (record.before, record.after))
    )
    edited = [p for p, file in _present(record.paths).items() if file not in (before[p], after[p])]
    if edited and not force:
        raise BadInput(
            f"Not undone: {some_of(edited)} changed after `apply`. Pass --force to lose that."
        )
    _write(before)
    for made in reversed(record.new_folders):
        with contextlib.suppress(OSError):  # it holds something newer
            made.rmdir()
    folder.ledger.add_step(f"undone/{key}", {})
    return record.paths


def _present(paths: list[Path]) -> Files:
    return {path: read_file(path) if path.is_file() else None for path in paths}


def _write(files: Files) -> None:
    for path in (path for path, file in files.items() if file is None and path.is_file()):
        path.unlink()
    for path, file in files.items():
        if file and path.is_dir():  # it stands where a folder was, which has just been emptied
            for folder in [*sorted(path.rglob("*"), reverse=True), path]:
                folder.rmdir()
        write_tree(path.parent, {path.name: file} if file else {})
