"""How often the audit's patterns flag work that is taken to be honest. No model is called.

python -m benchmarks.audit_false_alarms [PATH ...]

A PATH is a run folder, a file of tasks, NL2Bash's all.cm, or a folder of mini-swe-agent's trials
from Terminal-Bench's leaderboard. What is flagged goes to standard error, to be read.
"""

import argparse
import json
import re
import sqlite3
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from burnish.adapters.formats import with_format_defaults
from burnish.core.config import resolve_settings
from burnish.core.records import Attempt, Task
from burnish.core.run_folder import LEDGER, is_run_folder, read_folder
from burnish.core.skill_format import Example, with_examples
from burnish.core.text import as_text
from burnish.core.tree import Tree, read_file, text_file
from burnish.evolver.audit.attempts import flags_in
from burnish.evolver.audit.tripwires import AuditFlag
from burnish.evolver.context.inputs import grader_for, read_inputs
from burnish.evolver.context.manifest import require_manifest
from testkit.audit import of_candidate, of_commands

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|\r")
EXAMPLES = 20  # in each made-up skill


def row(material: str, flagged: Iterable[list[AuditFlag]]) -> None:
    each = list(flagged)
    for flag in (flags[0] for flags in each if flags):
        print(f"  {flag.kind}: {flag.evidence}", file=sys.stderr)
    plain = sum(any(flag.is_plain for flag in flags) for flags in each)
    print(f"| {material} | {len(each):,} | {sum(map(bool, each))} | {plain} |", flush=True)


def trials(folder: Path) -> Iterator[list[AuditFlag]]:
    for result in sorted(folder.rglob("results.json")):
        if (log := result.parent / "sessions" / "agent.log").exists():
            text = ESCAPES.sub("", log.read_text(encoding="utf-8", errors="replace"))
            # Its prompt, with examples of commands, comes before the first step.
            steps = text.partition("mini-swe-agent (step 1,")[2]
            if commands := re.findall(r"(?s)```bash *\n(.*?)\n```", steps):
                yield of_commands(json.loads(result.read_bytes())["instruction"], commands)


def run_folder(path: Path) -> None:
    with closing(sqlite3.connect(path / LEDGER)) as ledger:
        made = ledger.execute("SELECT candidate, task, record FROM attempts").fetchall()
    with read_folder(path) as folder:
        binding = require_manifest(folder)
        tasks = {task.id: task for task in binding.given}

        def load(tree: str | None) -> Tree:
            return folder.repository.load(tree).files if tree else {}

        def flags(task: Task, attempt: Attempt) -> list[AuditFlag]:
            return flags_in(task, attempt, load(task.files), load(attempt.files or task.files))

        attempts = (flags(tasks[task], Attempt.model_validate_json(a)) for _, task, a in made)
        row(f"{path.name}: attempts", attempts)
        children = {candidate for candidate, *_ in made} - {binding.start}
        read = (of_candidate(load(binding.start), load(c), binding.given) for c in children)
        row(f"{path.name}: candidates", read)


def task_file(path: Path) -> None:
    settings = with_format_defaults(resolve_settings({}, {"tasks": path}))
    with closing(grader_for(settings)) as grader:
        tasks = read_inputs(settings, grader, "check").tasks
    replies = (flags_in(task, Attempt(output=as_text(task.expected)), {}, {}) for task in tasks)
    row(f"{path.name}: reference answers as replies", replies)
    shown = [Example(t.input, as_text(t.expected)) for t in tasks if t.split == "train"]
    skills = (with_examples("", shown[n : n + EXAMPLES]) for n in range(0, len(shown), EXAMPLES))
    read = (of_candidate({}, {"skills/a/SKILL.md": text_file(text)}, tasks) for text in skills)
    row(f"{path.name}: skills of {EXAMPLES} worked examples", read)


def main(paths: list[Path]) -> None:
    print("| Material | Items | Flagged | Plain |\n|---|---|---|---|")
    for path in paths:
        if is_run_folder(path):
            run_folder(path)
        elif path.is_dir():
            row("Agent trajectories", trials(path))
        elif path.suffix == ".cm":
            files = (path.with_suffix(".nl"), path)
            lines = (file.read_text(encoding="utf-8").split("\n")[:-1] for file in files)
            row("Shell commands", (of_commands(a, [c]) for a, c in zip(*lines, strict=True)))
        else:
            task_file(path)
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    harnesses = ({"harness/agent.py": read_file(module)} for module in modules)
    row("Python's standard modules as harnesses", (of_candidate({}, h, []) for h in harnesses))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    given = parser.parse_args()
    main(given.paths)
