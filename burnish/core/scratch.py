"""Temporary folders that carry their run's name, so that a resume can remove what a kill left."""

import shutil
import socket
import tempfile
from pathlib import Path

from burnish.core.text import digest


def owner_of(run: Path) -> str:
    """One process at a time holds a run folder, so whatever else bears this name is dead."""
    return digest(socket.gethostname(), str(run.resolve()))[:12]


def scratch_folder(owner: str) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix=f"burnish-{owner}-", ignore_cleanup_errors=True)


def named_scratch(owner: str, name: str | None) -> Path:
    """For the caller to remove. Made aside and renamed, so that no one else can have made it."""
    made = Path(tempfile.mkdtemp(prefix=f"burnish-{owner}-"))
    return made.rename(made.with_name(f"burnish-{owner}-{name}")) if name else made


def remove_scratch(owner: str) -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"burnish-{owner}-*"):
        shutil.rmtree(folder, ignore_errors=True)
