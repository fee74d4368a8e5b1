"""How a run reports its progress to whoever is watching."""

import asyncio
import contextlib
import time
from pathlib import Path

from burnish.core.meter import Cost
from burnish.core.results import Progress
from burnish.core.text import write_atomically

WRITE_DELAY = 0.5  # seconds, so that a burst of progress is one write
STALL_SECONDS = 90  # the shortest silence that is remarked on
STALL_GAPS = 20  # and how many of the phase's usual gaps between attempts it must last
STALLED = (
    "The attempts in flight are taking far longer than the others. --timeout will end them, "
    "perhaps after one more try. If the model writes without end, set --max-tokens in a new run."
)


class Observer:
    """A receiver of a run's progress. This base class ignores all of it."""

    def say(self, text: str) -> None:
        """Show a line that is worth keeping, such as the plan or a round's score."""

    def warn(self, text: str) -> None:
        """Show something that the user should know, but which does not stop the run."""

    def begin(self, phase: str, total: int | None = None) -> None:
        """Start a phase, with `total` attempts to go if it is made of attempts."""

    def advance(self, spent: Cost, score: float | None = None) -> None:
        """Count an attempt or an evolver's step as done. The test's scores are never passed."""


class ProgressFileObserver(Observer):
    """An observer that wraps another, and also keeps the progress in a file for `status`."""

    def __init__(self, inner: Observer, file: Path) -> None:
        self._inner = inner
        self._file = file
        self._pending_write: asyncio.TimerHandle | None = None
        self._stall: asyncio.TimerHandle | None = None
        self._start_phase(Progress(phase="Starting"))

    def say(self, text: str) -> None:
        self._inner.say(text)

    def warn(self, text: str) -> None:
        self._inner.warn(text)

    def begin(self, phase: str, total: int | None = None) -> None:
        self._inner.begin(phase, total)
        self._start_phase(Progress(phase=phase, total=total))

    def advance(self, spent: Cost, score: float | None = None) -> None:
        self._inner.advance(spent, score)
        self._done += 1
        self._watch_for_stall()
        if not self._pending_write:
            self._pending_write = asyncio.get_running_loop().call_later(WRITE_DELAY, self._write)

    def close(self) -> None:
        """Stop writing, and remove the file."""
        for timer in filter(None, (self._pending_write, self._stall)):
            timer.cancel()
        self._file.unlink(missing_ok=True)

    def _start_phase(self, phase: Progress) -> None:
        self._phase = phase
        self._done = 0
        self._began_at = time.monotonic()
        self._watch_for_stall()
        self._write()

    def _watch_for_stall(self) -> None:
        """Start the wait for a stall afresh, if attempts have set a pace and more are due."""
        if self._stall:
            self._stall.cancel()
        if 0 < self._done < (self._phase.total or 0):
            usual_gap = (time.monotonic() - self._began_at) / self._done
            wait = max(STALL_SECONDS, STALL_GAPS * usual_gap)
            self._stall = asyncio.get_running_loop().call_later(wait, self._report_stall)

    def _report_stall(self) -> None:
        self._write(is_stalled=True)
        self._inner.say(STALLED)

    def _write(self, is_stalled: bool = False) -> None:
        if self._pending_write:
            self._pending_write.cancel()
        self._pending_write = None
        progress = self._phase.model_copy(update={"done": self._done, "stalled": is_stalled})
        with contextlib.suppress(OSError):  # no reason to stop a run
            write_atomically(self._file, progress.model_dump_json())
