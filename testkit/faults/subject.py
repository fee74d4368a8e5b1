"""One run under test: its folder, its server, and the processes that work on it in turn."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from testkit.faults import checks, machine, world
from testkit.faults.checks import Stored, require
from testkit.faults.server import PRICE, Server

BURNISH = (sys.executable, "-P", "-m", "burnish")
CONCURRENCY = 4
LONGEST = 600  # seconds for one process
SETTINGS = {
    "tasks": "tasks.json",
    "skill": "colours",
    "grader": "grader.py",
    "roles": {
        "solver": {"model": "openai/solver", "max_tokens": 40},
        "evolver": {"model": "openai/evolver", "max_tokens": 200},
    },
    "price": f"{PRICE},{PRICE}",
    "budget": 100,
    "rounds": 3,
    "repeats": 2,
    "concurrency": CONCURRENCY,
    "sandbox": "bwrap",
}


@dataclass
class Process:
    popen: subprocess.Popen[str]
    key: str
    result: dict[str, Any] = field(default_factory=dict)
    stderr: str = ""

    @property
    def status(self) -> int | None:
        return self.popen.poll()

    @property
    def cause(self) -> str:
        return self.result.get("reason") or self.result.get("error") or ""

    def wait(self) -> "Process":
        stdout, self.stderr = self.popen.communicate(timeout=LONGEST)
        self.result = json.loads(stdout) if stdout.endswith("}\n") else {}
        require("Traceback" not in self.stderr, checks.CAUSE, self.stderr[-3000:])
        return self


@dataclass
class Subject:
    home: Path
    server: Server
    settings: dict[str, Any]
    program: Sequence[str]
    variables: dict[str, str] = field(default_factory=dict)
    stored: Stored = field(default_factory=Stored)
    mark: machine.Mark = field(default_factory=machine.Mark)
    _keys: Iterator[int] = field(default_factory=itertools.count)
    _accounted: list[tuple[list[str], dict[str, int]]] = field(default_factory=list)

    @property
    def disk(self) -> Path:
        """Holds all that the run writes: its folder, and its temporary files."""
        return self.home / "disk"

    @property
    def out(self) -> Path:
        return self.disk / "run"

    def start(self, *command: str) -> Process:
        """By default it goes on as a user would: `resume`, once there is something to resume."""
        scratch, key = self.disk / "tmp", f"made-up-{next(self._keys)}"
        scratch.mkdir(exist_ok=True)
        config = self.home / "burnish.yaml"
        config.write_text(json.dumps(self.settings), encoding="utf-8")
        if not command:
            is_begun = self.server.calls
            command = ("resume", str(self.out)) if is_begun else ("run", f"--out={self.out}")
            command += (f"--config={config}",)
        ours = {"OPENAI_API_KEY": key, "TMPDIR": str(scratch), "XDG_STATE_HOME": str(self.home)}
        theirs = {n: v for n, v in os.environ.items() if not re.search("^OPENAI|API_KEY", n)}
        popen = subprocess.Popen(
            [*self.program, *command, "--json"],
            cwd=self.home,
            env=theirs | ours | self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.mark.put_on(popen.pid)
        return Process(popen, key)

    def go(self, is_cut_off: bool = False) -> Process:
        """One more process, until it stops by itself."""
        process = self.start()
        self.account_for(process, is_cut_off=is_cut_off)
        return process

    def account_for(self, *processes: Process, is_cut_off: bool = False) -> None:
        """Check every stop. Only one that was cut off may have lost what was in flight."""
        for process in processes:
            process.wait()
        before, self.stored = self.stored, Stored.read(self.out)
        checks.nothing_runs(self.mark)
        checks.the_cap_holds(self.server.bill, self.stored.usd, self.settings["budget"])
        checks.nothing_is_forgotten(before, self.stored)
        most = {
            "solver": len(self.stored.attempts) - len(before.attempts) + CONCURRENCY * is_cut_off,
            "evolver": self.stored.steps - before.steps + is_cut_off,
        }
        self._accounted.append(([process.key for process in processes], most))
        for keys, most in self._accounted:  # again, for calls that arrived after their sender died
            checks.nothing_is_wasted(self.server.delivered, keys, most)

    def outcome(self, last: Process) -> checks.Outcome:
        require(last.status == 0, checks.SAME, f"it exited with {last.status}: {last.cause}")
        checks.nothing_is_left(self.disk / "tmp")
        roles = [call.model for call in self.server.calls]
        return checks.Outcome.of(self.out, last.result, self.stored, roles)


@contextmanager
def subject(strategy: str, program: Sequence[str] = BURNISH, **settings: Any) -> Iterator[Subject]:
    home = Path(tempfile.mkdtemp(prefix="fault-run-"))
    home.chmod(0o755)  # under root, bubblewrap runs as nobody, and must reach its scratch folder
    world.write_project(home)
    with Server() as server:
        addresses = dict.fromkeys(("base_url", "evolver_base_url"), f"{server.url}/v1")
        made = Subject(
            home, server, SETTINGS | addresses | {"strategy": strategy} | settings, program
        )
        made.disk.mkdir()
        try:
            yield made
        finally:
            made.mark.end_all()
            shutil.rmtree(home, ignore_errors=True)
