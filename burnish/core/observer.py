"""What a run tells whoever is watching."""

import asyncio
import contextlib
from pathlib import Path

from burnish.core.meter import Cost
from burnish.core.results import Progress
from burnish.core.text import write_atomically


class Observer:
    """This base class listens in silence."""

    def say(self, text: str) -> None:
        """A line worth keeping: the plan, a round's score."""

    def warn(self, text: str) -> None:
        """Something that the user should know, which does not stop the run."""

    def begin(self, phase: str, total: int | None = None) -> None:
        """A phase starts, with `total` attempts to go if it is made of attempts."""

    def advance(self, spent: Cost, score: float | None = None) -> None:
        """An attempt or an evolver's step has ended. The test's scores are never passed."""


class Recording(Observer):
    """Passes everything on, and keeps the progress in a file for `status` to read."""

    def __init__(self, watcher: Observer, file: Path) -> None:
        self._watcher = watcher
        self._file = file
        self._due: asyncio.TimerHandle | None = None
        self._start(Progress(phase="Starting"))

    def say(self, text: str) -> None:
        self._watcher.say(text)

    def warn(self, text: str) -> None:
        self._watcher.warn(text)

    def begin(self, phase: str, total: int | None = None) -> None:
        self._watcher.begin(phase, total)
        self._start(Progress(phase=phase, total=total))

    def advance(self, spent: Cost, score: float | None = None) -> None:
        self._watcher.advance(spent, score)
        self._done += 1
        self._due = self._due or asyncio.get_running_loop().call_later(0.5, self._write)

    def close(self) -> None:
        if self._due:
            self._due.cancel()
        self._file.unlink(missing_ok=True)

    def _start(self, phase: Progress) -> None:
        self._phase, self._done = phase, 0
        self._write()

    def _write(self) -> None:
        if self._due:
            self._due.cancel()
        self._due = None
        now = self._phase.model_copy(update={"done": self._done})
        with contextlib.suppress(OSError):  # no reason to stop a run
            write_atomically(self._file, now.model_dump_json())
