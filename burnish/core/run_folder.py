"""The run folder: everything that a run needs, under paths relative to itself."""

import json
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from burnish.core.candidates import Repository
from burnish.core.errors import BadInput, HostRole
from burnish.core.full_disk import pausing_on_a_full_disk
from burnish.core.ledger import Ledger
from burnish.core.results import Outcome, Progress, Status
from burnish.core.settings import Settings
from burnish.core.text import read_text, write_atomically

LEDGER = "ledger.sqlite"
LOCK = ".lock"
LOG = "log.txt"  # of a detached process
PROGRESS = "progress.json"
BRIEF = "brief.md"
REPORT = "report.html"
WORKSPACES: dict[HostRole, str] = {"evolver": "workspace", "judge": "judging"}


def is_run_folder(path: Path) -> bool:
    return (path / LEDGER).is_file()


def is_in_use(path: Path) -> bool:
    """Return whether a process holds the run folder's lock."""
    try:
        with FileLock(path / LOCK, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # a read-only copy
        return False


def stored_settings(path: Path) -> dict[str, Any]:
    """Return a run's settings as they were stored, without validating them."""
    _require_run_folder(path)
    return _read_json(path / "settings.json")


@dataclass(frozen=True)
class RunFolder:
    """An open run folder. `claim_folder` opens one for work, and `read_folder` for reading."""

    path: Path
    ledger: Ledger
    repository: Repository

    @property
    def best(self) -> Path:
        """The folder for the files of the best candidate."""
        return self.path / "best"

    @property
    def workspace(self) -> Path:
        """The folder for the evolver's workspace."""
        return self.path / WORKSPACES["evolver"]

    def save_settings(self, settings: Settings) -> None:
        write_atomically(self.path / "settings.json", settings.model_dump_json(indent=2) + "\n")

    def save_result(self, result: Outcome) -> None:
        try:
            write_atomically(self.path / "result.json", result.model_dump_json(indent=2) + "\n")
        except OSError:
            # A pause must still be reported when its cause is a full disk.
            if result.status != "paused":
                raise

    def status_fields(self, status: Status, waiting_for: HostRole | None) -> dict[str, Any]:
        """Return a result's fields that say who must act next, and how far the work has got."""
        fields: dict[str, Any] = {"status": status, "out": str(self.path)}
        if status == "running" and (self.path / PROGRESS).exists():
            fields["progress"] = Progress(**_read_json(self.path / PROGRESS))
        if status == "waiting" and waiting_for:
            workspace = self.path / WORKSPACES[waiting_for]
            brief = read_text(workspace / BRIEF) if (workspace / BRIEF).is_file() else None
            fields |= {"waiting_for": waiting_for, "workspace": str(workspace), "brief": brief}
        return fields

    def last_result(self) -> dict[str, Any]:
        """Return the stored result as JSON values, or {} if there is none yet."""
        path = self.path / "result.json"
        return _read_json(path) if path.exists() else {}


@contextmanager
def read_folder(path: Path) -> Iterator[RunFolder]:
    """Open a run folder for reading, even while another process works on it."""
    stored_settings(path)  # until those are written, the stores may be only half created
    with _open_stores(path.resolve()) as folder:
        yield folder


@contextmanager
def claim_folder(path: Path) -> Iterator[RunFolder]:
    """Open or create a run folder, and lock it for this process alone.

    A new folder is removed again if the input is refused before anything was charged.
    """
    is_new = not path.exists() or [child.name for child in path.glob("*")] == [LOG]
    with ExitStack() as stack:
        stack.enter_context(_acquire_lock(path))
        folder = stack.enter_context(_open_stores(path))
        folder.repository.clear_locks()
        try:
            yield folder
        except BadInput:
            if is_new and not folder.ledger.charges():  # refused before any call
                stack.close()
                _remove(path)
            raise


def _remove(path: Path) -> None:
    with suppress(OSError):
        for file in path.rglob("*"):
            file.chmod(0o700)  # git's objects are read-only, which Windows will not delete
        shutil.rmtree(path)


def require_no_other_files(path: Path) -> None:
    """Raise `BadInput` unless the folder is a run folder, or is empty but for a lock and a log."""
    # In this order, since another process may be creating the run, whose first file is the ledger.
    if {child.name for child in path.iterdir()} - {LOCK, LOG} and not is_run_folder(path):
        raise BadInput(f"{path} holds other files. Give --out a new or empty folder.")


def _acquire_lock(path: Path) -> AbstractContextManager[object]:
    try:
        path.mkdir(parents=True, exist_ok=True)
        require_no_other_files(path)
        # A short wait, since `status` takes the lock for an instant.
        return FileLock(path / LOCK).acquire(timeout=1)
    except Timeout:
        raise BadInput(
            f"Another Burnish process is working on {path}. Wait for it, or stop it."
        ) from None
    except OSError as error:
        raise BadInput(f"Cannot use {path}: {error.strerror}. Give another --out.") from None


@contextmanager
def _open_stores(path: Path) -> Iterator[RunFolder]:
    with (
        pausing_on_a_full_disk(),
        closing(Ledger(path / LEDGER)) as ledger,
        closing(Repository(path / "candidates.git")) as repository,
    ):
        yield RunFolder(path, ledger, repository)


def _require_run_folder(path: Path) -> None:
    if not is_run_folder(path):
        raise BadInput(f"{path} is not a run folder. Name the folder that --out was given.")


def _read_json(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise BadInput(f"{path.parent} has not started. Run the first command again.")
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError) as error:
        raise BadInput(f"{path} is damaged ({error}). Restore it from a copy.") from None
