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


def remove_scratch(owner: str) -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"burnish-{owner}-*"):
        shutil.rmtree(folder, ignore_errors=True)
