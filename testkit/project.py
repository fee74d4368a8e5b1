"""A user's project for tests to work in, with a scripted solver and evolver behind real SDKs.

Each task names a colour. The solver knows a colour only if its skill says `RULE <colour>`, so
every score can be worked out by hand.
"""

import csv
import json
import re
import subprocess
import sys
import time
from pathlib import Path

import burnish
from testkit.cli import run_in_process
from testkit.provider import Say

COLOURS = ["red", "green", "blue", "amber"]
SKILL = "---\nname: colours\ndescription: Name the colour.\n---\n\nRULE red\n"
SKILL_PATH = "candidate/skills/colours/SKILL.md"
STEADY = {"strategy": "evoskill"}  # its attempts can be counted by hand


def task_text(split, number):
    return f"Parcel {number} of the {split} lot has a {COLOURS[number % 4]} label on it"


def solve(call):
    colour = re.search(r"has a (\w+) label", call.last)[1]
    return colour if f"RULE {colour}" in call.system else "no idea"


def round_of(call):
    briefs = "\n".join(turn.text for turn in call.messages if turn.role == "user")
    return int(re.findall(r"Round (\d+) of", briefs)[-1])


def teach_with_file_tools(call):
    """Round N teaches colour N."""
    if call.messages[-1].role == "tool":
        return "Taught one more colour."
    rules = "".join(f"RULE {colour}\n" for colour in COLOURS[1 : round_of(call) + 1])
    return Say(tools=[("write_file", {"path": SKILL_PATH, "text": SKILL + rules})])


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


class Folder:
    """A folder of the user's files."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")


class Project(Folder):
    """A folder with a skill and tasks, and Burnish's commands aimed at a loopback provider."""

    def __init__(self, path, provider):
        super().__init__(path)
        self.provider = provider
        self.uses_subprocess = False  # for every `cli` call
        self.out = path / "run"
        self.solve, self.evolve = solve, teach_with_file_tools
        provider.respond = lambda call: (self.evolve if call.tools else self.solve)(call)
        self.settings = {
            "tasks": "tasks.csv",
            "skill": "colours",
            "model": "openai/scripted",
            "base_url": provider.url + "/v1",
            "rounds": 2,
            "repeats": 1,
            "concurrency": 4,
            "patience": 0,
        }
        self.write("colours/SKILL.md", SKILL)
        self.write_tasks(train=12, test=24)

    def write_tasks(self, **sizes):
        with (self.path / "tasks.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [
                (f"{split}-{n}", task_text(split, n), COLOURS[n % 4], split)
                for split, size in sizes.items()
                for n in range(size)
            ]
            csv.writer(file).writerows([("id", "input", "expected", "split"), *rows])

    def run(self, **settings):
        given = STEADY | self.settings | {"out": self.out} | settings
        return burnish.run(progress=False, **given)

    def evaluate(self, **settings):
        return burnish.evaluate(progress=False, **self.settings | {"out": self.out} | settings)

    def resume(self, **settings):
        return burnish.resume(self.out, progress=False, **settings)

    def flags(self, **settings):
        merged = self.settings | {"out": self.out} | settings
        merged = (STEADY if merged["rounds"] else {}) | merged  # only `run` has either
        return [
            f"--{name.replace('_', '-')}={value}"
            for name, value in merged.items()
            if value is not None
        ]

    def spawn(self, *arguments, **options):
        command = [sys.executable, "-P", "-m", "burnish", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, encoding="utf-8", **pipes, **options)

    def cli(self, *arguments, status=0, **options):
        """Run a command to its end: in this process, unless it needs one of its own.

        `options` are those of `Popen`.
        """
        if self.uses_subprocess or options:
            process = self.spawn(*arguments, **options)
            stdout, stderr = process.communicate(timeout=1200)
            ran = subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)
        else:
            ran = run_in_process(list(map(str, arguments)))
        assert ran.returncode == status, ran.stderr
        assert "Traceback" not in ran.stderr
        return ran

    def json(self, *arguments, status=0):
        return json.loads(self.cli(*arguments, "--json", status=status).stdout)

    @property
    def solver_calls(self):
        return [call for call in self.provider.calls if not call.tools]

    @property
    def evolver_calls(self):
        return [call for call in self.provider.calls if call.tools]

    def billed(self, dollars_per_token):
        return dollars_per_token * sum(read + written for _, read, written in self.provider.billed)

    def stored_bytes(self, folder=None):
        files = Path(folder or self.out).rglob("*")
        return b"\n".join(file.read_bytes() for file in files if file.is_file())
