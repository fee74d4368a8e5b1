"""The plain format: a row for each task."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from burnish.adapters.base import Format
from burnish.adapters.start.skills import told_of
from burnish.adapters.tables.attachments import Attachments, Keep, unused_columns, with_scenarios
from burnish.adapters.tables.tasks import ReadOptions, TaskSet, home_of, read_files, task_files
from burnish.core.settings import Settings
from burnish.graders.base import Grader


class Table(Format):
    name = "table"
    takes_columns = True

    def recognises(self, path: Path) -> bool:
        return True

    def tasks(self, path: Path, manner: ReadOptions) -> TaskSet:
        """Their text. Sources that differ from a table only in this are subclasses."""
        reading = read_files(path, manner)
        reading.private |= set(task_files(path))
        return reading

    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        is_choice = bool(re.search(r"(^|\*)\s*choice\s*($|\+)", settings.grader))
        manner = ReadOptions(settings.input_column, settings.expected_column, is_choice)
        with _collector_paused():
            reading = self.tasks(settings.tasks, manner)
        reading.tasks = with_scenarios(reading.tasks)
        reading.private.add(settings.tasks)
        if settings.solver != "chat" or grader.needs_sandbox:
            secret = reading.private | set(map(Path, grader.files))
            attachments = Attachments(home_of(settings.tasks), secret, keep)
            reading.tasks = attachments.add_to(reading.tasks)
            reading.private |= attachments.seen
            reading.warnings += told_of(attachments.dropped, attachments.home)
        elif unused := unused_columns(reading.tasks):
            reading.warnings.append(
                f"The chat solver has no workspace, so `{min(unused)}` is not used. "
                "Pass --solver agent, or --harness."
            )
        return reading


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some takes much of a large file's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
