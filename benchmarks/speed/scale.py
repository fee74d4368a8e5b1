"""A `run` of 10,000 attempts, then one of 100,000.

    python -m benchmarks.speed.scale [SMALLER_SIZE]

Each has five rounds and three attempts a task, on a server that answers at once. It is killed in
its last round, where a resume has most to go over, and is resumed to its end.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.speed.rig import (
    command_line,
    finished,
    flags_for,
    note,
    project,
    row,
    serving,
    tasks_of,
)

ROUNDS, REPEATS = 5, 3
# For the sandbox's copy of the evidence. The run folder is on the disk.
IN_MEMORY = {"TMPDIR": "/dev/shm"} if Path("/dev/shm").is_dir() else {}


class Figures(NamedTuple):
    attempts: int
    seconds: float
    megabytes: float
    status: float
    resume: float  # until the first call is answered


class Watched:
    def __init__(self, command: list[str], folder: Path) -> None:
        self.began, self.megabytes = time.time(), 0.0
        self._log = folder / "log.txt"
        with self._log.open("wb") as log:
            self.process = psutil.Popen(
                command,
                cwd=folder,
                stdout=log,
                stderr=subprocess.STDOUT,
                env=os.environ | IN_MEMORY,
            )

    def until(self, is_far_enough: Callable[[], bool] = lambda: False) -> None:
        while self.process.poll() is None and not is_far_enough():
            with suppress(psutil.NoSuchProcess):
                self.megabytes = max(self.megabytes, self.process.memory_info().rss / 1e6)
            time.sleep(0.02)
        if self.process.returncode:
            sys.exit(self._log.read_text(encoding="utf-8"))


def measure(attempts: int) -> Figures:
    each = -(-attempts // (REPEATS * (ROUNDS + 2)))  # the test has two candidates
    with project(tasks_of(train=each, test=each)) as folder, serving(latency=0) as server:
        flags = {"strategy": "evoskill", "rounds": ROUNDS, "repeats": REPEATS, "out": "run"}
        first = Watched(command_line("run", **flags_for("run", server.url) | flags), folder)
        first.until(lambda: server.count() > each * REPEATS * (ROUNDS - 0.5))
        first.process.kill()
        first.process.wait()
        killed = time.time()
        finished(command_line("status", "run"), folder)
        status, calls = time.time() - killed, server.take_calls()

        second = Watched(command_line("resume", "run"), folder)
        second.until()
        seconds = killed - first.began + time.time() - second.began
        later = server.take_calls()
    figures = Figures(
        sum(call.model == "solver" for call in calls + later),
        seconds,
        max(first.megabytes, second.megabytes),
        status,
        later[0].ended - second.began,
    )
    note(str(figures))
    return figures


def main(size: int) -> None:
    small, large = measure(size), measure(10 * size)
    growth, work = large.seconds / small.seconds, f"{10 * size:,} attempts"
    measured = f"{growth:.1f} times ({large.seconds:.0f} and {small.seconds:.0f} s)"
    row(f"{work} beside {size:,}", "11 times as long", measured, growth <= 11)
    row(f"{work}: memory", "500 MB", f"{large.megabytes:.0f} MB", large.megabytes < 500)
    row(f"{work}: `status`", "2 s", f"{large.status:.1f} s", large.status < 2)
    row(f"{work}: the start of a resume", "2 s", f"{large.resume:.1f} s", large.resume < 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("smaller_size", nargs="?", type=int, default=10_000)
    given = parser.parse_args()
    main(given.smaller_size)
