"""`burnish init`: a settings file, from what a folder holds. None of the user's code is run."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from burnish.adapters.start.harness import MANIFESTS
from burnish.adapters.tables.columns import TAG, column_named, has_word, words_in
from burnish.adapters.tables.row_tasks import ReadOptions
from burnish.adapters.tables.tasks import base_folder_of, read_files
from burnish.core.config import CONFIG_NAME
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Task
from burnish.core.skill_format import declared_name
from burnish.core.text import counted
from burnish.core.tree import text_file
from burnish.core.user_files import write_files
from burnish.kinds.coding_agents import CODING_AGENTS
from burnish.project.survey import (
    Survey,
    has_answers,
    has_expectations,
    is_fixture,
    is_trigger_set,
    survey_folder,
)

HEADING = "# Every flag of `burnish run` can be a key here. `burnish check` shows how this is read."
FEW_TASKS = 40  # below this, folds are suggested
FOLDS = 3
NO_ANSWERS = f"{TAG} split group files notes"  # words in a column's name
MINED = "burnish-tasks"  # the folder for a repository's tasks
# The usual way to run a project's tests, by the file that shows its kind.
TEST_COMMANDS = {
    **dict.fromkeys(("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"), "pytest -q"),
    "package.json": "npm test",
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "Makefile": "make test",
}
BRING_THEIR_START = ("promptfoo", "skill-evals", "plugin-evals")  # a prompt, or their own skills
# The settings that only the user can give, each with an example and a comment.
USER_SETTINGS = {
    "model": ("anthropic/NAME", "the solver's, which stays frozen; `run --help` lists providers"),
    "base_url": (None, "where it is served"),
    "max_tokens": (None, "its longest reply"),
    "evolver": ("host", "who edits: host is your own coding agent, and the default is the model"),
    "budget": (5, "dollars, as a hard cap"),
}


class Written(NamedTuple):
    """A new settings file."""

    config: Path
    text: str
    needs_mining: bool  # whether its tasks are yet to be made from the repository's history


def write_config(folder: Path, given: dict[str, Any], force: bool) -> Written:
    """Write a folder's burnish.yaml, with the `given` settings too."""
    config = folder / CONFIG_NAME
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Name the one that holds your tasks.")
    if config.exists() and not force:
        raise BadInput(f"{config} exists. Edit it, or pass --force to replace it.")
    prompt, rules = (given.get(key) and Path(given[key]).resolve() for key in ("prompt", "rules"))
    found = survey_folder(folder.resolve(), prompt)
    draft = Draft(folder.resolve(), found, prompt, rules)
    if not (found.tasks or found.suites or draft.needs_mining):
        skill = f", for the skill {found.skills[0].name}" if found.skills else ""
        mining = " To take them from the git history, pass --rules AGENTS.md."
        raise BadInput(
            f"No tasks were found in {folder.resolve()}{skill}. Convert the examples into one CSV "
            "or JSONL file with an `input` and an `expected` for each, or try `burnish adapt`."
            + (mining if (folder / ".git").exists() else "")
            + "".join(f"\n  {why.partition('. ')[0]}" for why in found.unread[:5])
        )
    text = "".join(f"{line}\n" for line in draft.lines(given))
    write_files({config: text_file(text)})
    return Written(config, text, draft.needs_mining)


@dataclass(frozen=True)
class Draft:
    """Chooses among what was found, and words it as the lines of burnish.yaml."""

    folder: Path
    found: Survey
    prompt: Path | None  # these two, if the user named them
    rules: Path | None

    @property
    def needs_mining(self) -> bool:
        """Whether the tasks should come from the folder's git history."""
        found = self.found
        if self.prompt or "repository" in found.suites.values():
            return False
        tables = [rows[0] for f, rows in found.tasks.items() if not is_fixture(f, self.folder)]
        if self.rules:
            has_other_use = any(map(_has_files, tables)) or "harbor" in found.suites.values()
        else:
            is_app = found.entries or (found.prompts and not found.rules) or found.graders
            has_other_use = bool(is_app or found.suites or any(map(has_answers, tables)))
            has_other_use |= bool(found.skills and (tables or not found.rules))
        return (self.folder / ".git").exists() and not has_other_use

    def lines(self, given: dict[str, Any]) -> Iterator[str]:
        yield HEADING
        if self.needs_mining:
            yield from self._mining_lines()
        elif self.found.suites:
            yield from self._suite_lines()
        else:
            yield from self._task_file_lines()
        for key, (example, comment) in USER_SETTINGS.items():
            if (value := given.get(key)) is not None:
                is_number = re.fullmatch(r"[\d.]+", value)
                yield self._line(key, yaml.safe_load(value) if is_number else value, comment)
            elif example:
                yield f"# {self._line(key, example, comment)}"

    def _line(self, key: str, value: object, comment: str, others: Iterable[Path] = ()) -> str:
        """Format a setting with its comment, and any other paths that would do."""

        def relative(path: Path) -> str:
            return Path(os.path.relpath(path, self.folder)).as_posix()

        also = some_of(map(relative, others), 3)
        setting = {key: relative(value) if isinstance(value, Path) else value}
        text = yaml.safe_dump(setting, allow_unicode=True, width=1000).strip()
        return f"{text}  # {comment}" + (f"; also found: {also}" if also else "")

    def _mining_lines(self) -> Iterator[str]:
        yield self._line("tasks", MINED, "`burnish mine .` makes them, from the git history")
        commands = [run for name, run in TEST_COMMANDS.items() if (self.folder / name).is_file()]
        if commands:
            yield self._line("test_command", commands[0], "a guess; it must pass with no network")
        else:
            yield "# test_command: make test  # needed: what runs the tests, with no network"
        yield from self._rules_lines()
        if not self.rules:
            yield "# For an app's own prompt instead, add examples as CSV or JSONL, and init again."

    def _rules_lines(self) -> Iterator[str]:
        rules, *others = [self.rules] if self.rules else self.found.rules or [Path("AGENTS.md")]
        comment = "what evolves" if (self.folder / rules).exists() else "the evolver will write it"
        yield self._line("rules", self.folder / rules, comment, others)
        yield self._line("solver", "agent", f"or the one that you use: {', '.join(CODING_AGENTS)}")

    def _suite_lines(self) -> Iterator[str]:
        suites = self.found.suites
        suite, *others = sorted(suites, key=lambda path: suites[path] != "repository")
        comment = f"{suites[suite]}, which brings its grader"
        yield self._line("tasks", suite, comment, [*others, *self.found.tasks])
        if self.prompt:
            yield self._line("prompt", self.prompt, "what evolves")
        if self.rules or suites[suite] == "repository":
            yield from self._rules_lines()
        elif not (self.prompt or suites[suite] in BRING_THEIR_START):
            yield self._skill_line(self.found.skills)

    def _task_file_lines(self) -> Iterator[str]:
        """Yield the settings for tasks that come from a data file, and so bring no grader."""
        found = self.found
        file, *others = found.tasks
        source, tasks = _with_its_splits(file, found)
        others = [other for other in others if source not in other.parents]
        yield self._line("tasks", source, counted(len(tasks), "task"), others)
        skills = sorted(found.skills, key=lambda skill: skill != base_folder_of(source))
        if skills and is_trigger_set(tasks[0]):
            yield from self._trigger_lines(skills)
        else:
            yield from self._start_lines(skills, tasks)
            yield self._grader_line(tasks[0], file)
        is_split = any(task.split for task in tasks)
        if FOLDS <= len({task.unit for task in tasks}) < FEW_TASKS and not is_split:
            comment = "few tasks, so each is tested in turn; 100 or more is better"
            yield self._line("folds", FOLDS, comment)

    def _trigger_lines(self, skills: list[Path]) -> Iterator[str]:
        skill = skills[0]
        text = (skill / "SKILL.md").read_bytes().decode("utf-8-sig", errors="replace")
        has_rivals = sum(other.parent == skill.parent for other in skills) > 1
        yield self._line("skill", skill.parent if has_rivals else skill, "with any rivals")
        name = declared_name(text) or skill.name
        yield self._line("trigger", name, "the skill whose description is tuned")

    def _start_lines(self, skills: list[Path], tasks: list[Task]) -> Iterator[str]:
        """Yield what evolves, and the solver that goes with it."""
        templates, plain = self.found.prompts_for(tasks[0])
        # Beside an app's prompt, the skills in hidden folders are for working on that app.
        shipped = [s for s in skills if not s.relative_to(self.folder).as_posix().startswith(".")]
        prompts = [self.prompt] if self.prompt else templates + ([] if shipped else plain)
        if self.found.entries and not (self.prompt or self.rules):
            yield from self._harness_lines(self.found.entries[0])
            yield from [self._skill_line(shipped)] if shipped else []
            return
        if self.prompt or (prompts and not self.rules):
            yield self._line("prompt", prompts[0], "what evolves", prompts[1:])
        elif not self.rules:
            yield self._skill_line(skills)
        if self.rules:
            yield from self._rules_lines()
        elif any(map(_has_files, tasks)):
            comment = f"the tasks bring files; or {', '.join(CODING_AGENTS)}"
            yield self._line("solver", "agent", comment)
        elif not (prompts or shipped) and any((self.folder / n).is_file() for n in MANIFESTS):
            yield "# harness: .  # for a prompt in the code: add an agent.py with `solve(input)`"

    def _harness_lines(self, entry: Path) -> Iterator[str]:
        """Yield the project that holds an entry file, or else that file's own folder."""
        above = (up for up in entry.parents if up.is_relative_to(self.folder))
        projects = (up for up in above if any((up / name).is_file() for name in MANIFESTS))
        harness = next(projects, entry.parent)
        yield self._line("harness", harness, "what evolves, with the prompts in it")
        if (name := entry.relative_to(harness).as_posix()) != "agent.py":
            yield self._line("entry", f"{name}:solve", "how it is called", self.found.entries[1:])
        has_own = any((harness / name).is_file() for name in (*MANIFESTS, "requirements.txt"))
        if not has_own and (requirements := self.folder / "requirements.txt").is_file():
            yield self._line("requirements", requirements, "installed in its sandbox")

    def _skill_line(self, skills: list[Path]) -> str:
        if skills:
            return self._line("skill", skills[0], "what evolves", skills[1:])
        return "# skill: my-skill  # no skill or prompt was found, so one is written afresh"

    def _grader_line(self, task: Task, file: Path) -> str:
        if graders := self.found.graders:
            return self._line("grader", graders[0], "its `grade`", graders[1:])
        if has_expectations(task) or file.name == "evals.json":
            comment = "your coding agent judges the expectations; or rubric"
            return self._line("grader", "host", comment)
        if task.expected is None and (column := _only_other_column(task)):
            return self._line("expected_column", column, "a guess: the only one beside the input")
        if task.expected is None:
            return (
                f"# expected_column: NAME  # none of {some_of(task.columns, 8)} looks like an "
                "answer, so name it or give a `grader`"
            )
        if task.tool_names:
            return "# grader: exact  # by default, a call is graded on its name and arguments"
        comment = "or numeric, choice, contains, f1, json, rubric or FILE.py"
        return self._line("grader", "exact", comment)


def _with_its_splits(file: Path, found: Survey) -> tuple[Path, list[Task]]:
    """Return the source and its tasks: the whole folder, if the file is named after a split."""
    if file.is_file() and file.name.partition(".")[0].lower() in ("train", "val", "test"):
        for prompt in (None, *found.prompts.values()):
            with contextlib.suppress(BadInput):
                return file.parent, read_files(file.parent, ReadOptions(prompt=prompt)).tasks
    return file, found.tasks[file]


def _only_other_column(task: Task) -> str | None:
    """Return the second of two columns, unless its name shows that it holds no answers."""
    others = [name for name, value in task.columns.items() if value != task.input]
    if len(task.columns) != 2 or len(others) != 1:
        return None
    return None if has_word(words_in(others[0]), NO_ANSWERS) else others[0]


def _has_files(task: Task) -> bool:
    return bool(task.columns.get(column_named(task.columns, "files inputfiles") or ""))
