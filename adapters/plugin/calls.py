"""A plugin's code, which a model wrote, and so only ever runs in a sandbox."""

import json
import shlex
from dataclasses import dataclass
from importlib.resources import files as package_files
from typing import Any

from burnish.adapters.plugin.rows import Phrases
from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import clip, one_line, well_formed_json
from burnish.core.tree import TooLarge, Tree, under
from burnish.graders.base import LONGEST_FEEDBACK, Grader
from burnish.graders.user.worker import Nonsense, interpret
from burnish.sandbox.contract import SandboxLost, SandboxSpec
from burnish.sandbox.threads import blocking

SPEC = SandboxSpec(writable=("candidate", "reference", "task", "answers", "result"))
RUNNER = (package_files(__package__) / "runner.py").read_text(encoding="utf-8")
LOAD_TIMEOUT = 300
WITHHELD = "[withheld, because it quotes another task]"


class PluginFailed(Exception):
    """The message says how."""


@dataclass(frozen=True)
class Plugin:
    code: Tree
    grader: Tree  # the user's own

    async def load(self, data: Tree, runtime: TaskRuntime) -> Any:
        anywhere = Task(id="", input="")
        files = under("reference/data", data)
        return await self.call("load", {}, files, anywhere, runtime, LOAD_TIMEOUT)

    async def call(
        self,
        name: str,
        given: object,
        files: Tree,
        task: Task,
        runtime: TaskRuntime,
        timeout: float,
    ) -> Any:
        files = files | under("candidate", self.code) | under("reference/grader", self.grader)
        command = shlex.join(["python3", "-Bc", RUNNER, name])
        try:
            async with runtime.borrow(task, SPEC, lambda box: box.put(files)) as box:
                output, status = await blocking(box.run, command, timeout, json.dumps(given))
                left = await blocking(box.take, "result") if status == 0 else {}
            return well_formed_json(json.loads(left["result/answer.json"].data))
        except (SandboxLost, TooLarge) as error:
            raise PluginFailed(f"`{name}` broke its sandbox: {error}") from None
        except (KeyError, ValueError):
            how = f"ran for over {timeout:g} s" if status is None else "failed"
            raise PluginFailed(f"`{name}` {how}: {output.strip()[-1500:]}") from None


class PluginGrader(Grader):
    """It is given one task, and none of the data."""

    needs_sandbox = True

    def __init__(self, plugin: Plugin, key: str, phrases: Phrases, timeout: float) -> None:
        self.key = key
        self._plugin = plugin
        self._phrases = phrases
        self._timeout = timeout

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        files = under("task", runtime.load(attempt.files or task.files))
        files |= under("answers", runtime.load(task.tests))
        given = {"output": attempt.output, "task": task.content}
        for _ in range(2):
            try:
                result = await self._plugin.call(
                    "grade", given, files, task, runtime, self._timeout
                )
                told = interpret(result)
            except (PluginFailed, Nonsense) as failure:
                error = self._checked(str(failure), task, attempt)
            else:
                feedback = clip(told["feedback"], LONGEST_FEEDBACK)
                return Grade(score=told["score"], feedback=self._checked(feedback, task, attempt))
        return Grade(score=0, error=one_line(error, 1600))

    def _checked(self, text: str, task: Task, attempt: Attempt) -> str:
        """The evolver reads this, and the plugin's author had seen the test."""
        known = {task.id, *self._phrases.owners_in(attempt.output)}
        return WITHHELD if self._phrases.owners_in(text) - known else text
