"""Calling a plugin's code, which a model wrote, and which therefore only runs in a sandbox."""

import json
import shlex
from dataclasses import dataclass
from importlib.resources import files as package_files
from typing import Any

from burnish.adapters.plugin.rows import PhraseIndex
from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import clip, one_line, well_formed_json
from burnish.core.tree import Tree, TreeTooLarge, with_prefix
from burnish.graders.base import MAX_FEEDBACK_LENGTH, Grader
from burnish.graders.user.worker import GraderProtocolError, parse_grade
from burnish.sandbox.contract import SandboxLost, SandboxSpec
from burnish.sandbox.threads import run_blocking

SPEC = SandboxSpec(writable=("candidate", "reference", "task", "answers", "result"))
RUNNER = (package_files(__package__) / "runner.py").read_text(encoding="utf-8")
LOAD_TIMEOUT = 300
WITHHELD = "[withheld, because it quotes another task]"


class PluginFailed(Exception):
    """A plugin's function gave no result. The message says why."""


@dataclass(frozen=True)
class Plugin:
    """The code that loads and grades a user's tasks."""

    code: Tree
    grader: Tree  # the user's own grading code, which the plugin calls

    async def load(self, data: Tree, runtime: TaskRuntime) -> Any:
        """Run the plugin's `load` on the data, and return the rows that it gives, unchecked."""
        blank_task = Task(id="", input="")
        files = with_prefix("reference/data", data)
        return await self.call("load", {}, files, blank_task, runtime, LOAD_TIMEOUT)

    async def call(
        self,
        name: str,
        arguments: object,
        files: Tree,
        task: Task,
        runtime: TaskRuntime,
        timeout: float,
    ) -> Any:
        """Run the plugin's function `name` in the task's sandbox, and return its JSON result."""
        files = (
            files
            | with_prefix("candidate", self.code)
            | with_prefix("reference/grader", self.grader)
        )
        command = shlex.join(["python3", "-Bc", RUNNER, name])
        try:
            async with runtime.borrow(task, SPEC, lambda sandbox: sandbox.put(files)) as sandbox:
                output, status = await run_blocking(
                    sandbox.run, command, timeout, json.dumps(arguments)
                )
                result_files = await run_blocking(sandbox.take, "result") if status == 0 else {}
            return well_formed_json(json.loads(result_files["result/answer.json"].data))
        except (SandboxLost, TreeTooLarge) as error:
            raise PluginFailed(f"`{name}` broke its sandbox: {error}") from None
        except (KeyError, ValueError):
            how = f"ran for over {timeout:g} s" if status is None else "failed"
            raise PluginFailed(f"`{name}` {how}: {output.strip()[-1500:]}") from None


class PluginGrader(Grader):
    """A grader that calls a plugin's `grade`, giving it one task and none of the data."""

    needs_sandbox = True

    def __init__(self, plugin: Plugin, key: str, phrases: PhraseIndex, timeout: float) -> None:
        self.key = key
        self._plugin = plugin
        self._phrases = phrases
        self._timeout = timeout

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        files = with_prefix("task", runtime.load(attempt.files or task.files))
        files |= with_prefix("answers", runtime.load(task.tests))
        arguments = {"output": attempt.output, "task": task.content}
        for _ in range(2):  # a failure is graded once more, and then scores 0
            try:
                result = await self._plugin.call(
                    "grade", arguments, files, task, runtime, self._timeout
                )
                grade = parse_grade(result)
            except (PluginFailed, GraderProtocolError) as failure:
                error = self._unless_leaking(str(failure), task, attempt)
            else:
                feedback = clip(grade["feedback"], MAX_FEEDBACK_LENGTH)
                return Grade(
                    score=grade["score"], feedback=self._unless_leaking(feedback, task, attempt)
                )
        return Grade(score=0, error=one_line(error, 1600))

    def _unless_leaking(self, text: str, task: Task, attempt: Attempt) -> str:
        """Return the text, or `WITHHELD` if it quotes another task.

        The evolver reads this text, and the plugin's author had seen the test.
        """
        known = {task.id, *self._phrases.owners_in(attempt.output)}
        return WITHHELD if self._phrases.owners_in(text) - known else text
