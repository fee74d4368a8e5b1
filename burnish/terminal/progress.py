"""Progress on standard error: a live line in a terminal, and plain lines anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn
from rich.text import Text

from burnish.core.meter import Cost
from burnish.core.observer import Observer
from burnish.core.text import dollars, percent, printable

SECONDS_BETWEEN_LINES = 15


class PlainLines(Observer):
    _points: float
    _began: float

    def __init__(self) -> None:
        self._start("", None)

    def say(self, text: str) -> None:
        print(printable(text), file=sys.stderr, flush=True)

    def warn(self, text: str) -> None:
        self.say(f"Warning: {text}")

    def begin(self, phase: str, total: int | None = None) -> None:
        self._start(phase, total)
        self._announce()

    def advance(self, spent: Cost, score: float | None = None) -> None:
        self._done += 1
        if score is not None:
            self._points += score
            self._scored += 1
        self._show(spent)
        # Set after showing: the first of a batch that ends together says little about the pace.
        self._seconds_each = (time.monotonic() - self._began) / self._done

    def _start(self, phase: str, total: int | None) -> None:
        self._phase, self._total = phase, total
        self._done = self._scored = 0
        self._points = self._seconds_each = 0.0
        self._began = self._shown = time.monotonic()

    def _announce(self) -> None:
        self.say(self._phase + (f", {self._total} attempts" if self._total else ""))

    def _show(self, spent: Cost) -> None:
        if time.monotonic() - self._shown >= SECONDS_BETWEEN_LINES:
            self._shown = time.monotonic()
            self.say(f"  {self._figures(spent)}")

    def _figures(self, spent: Cost) -> str:
        figures = [f"{self._done}/{self._total}" if self._total else f"step {self._done}"]
        if self._scored:
            figures.append(f"score {percent(self._points / self._scored)}")
        figures.append(f"spent {dollars(spent.usd)}")
        if self._total and self._seconds_each:
            left = self._seconds_each * (self._total - self._done)
            figures.append(f"{left // 60:.0f}:{int(left % 60):02} left")
        return ", ".join(figures)


class LiveLine(PlainLines):
    def __init__(self, display: Progress) -> None:
        super().__init__()
        self._display = display
        self._row: TaskID | None = None

    def say(self, text: str) -> None:
        self._display.console.print(Text(printable(text)), soft_wrap=True)

    def _announce(self) -> None:
        if self._row is not None:
            self._display.remove_task(self._row)
        self._row = self._display.add_task(printable(self._phase), total=self._total, figures="")

    def _show(self, spent: Cost) -> None:
        if self._row is not None:
            self._display.update(self._row, completed=self._done, figures=self._figures(spent))


@contextmanager
def showing_progress(wanted: bool) -> Iterator[Observer]:
    console = Console(stderr=True)
    if not (wanted and console.is_interactive and not console.is_jupyter):
        yield PlainLines() if wanted else Observer()
        return
    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=12),
        TextColumn("{task.fields[figures]}"),
    )
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        yield LiveLine(display)
