"""The base of benchmarks' graders that run, or open, what a model wrote."""

import contextlib
import re
import secrets
from abc import abstractmethod
from importlib.resources import files

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.settings import Settings
from burnish.core.text import clip, digest, one_line, read_text
from burnish.core.tree import Tree, text_file, under
from burnish.graders.base import LONGEST_FEEDBACK, Grader
from burnish.sandbox.contract import NOT_RUNNABLE, CommandResult, SandboxLost, SandboxSpec
from burnish.sandbox.threads import blocking

SPEC = SandboxSpec(writable=("task",))
FENCED = re.compile(r"^( *)(```+)[^`\n]*\n(.*?)(?:^ *\2 *$|\Z)", re.DOTALL | re.MULTILINE)
RUNNER = text_file((files(__package__) / "python_runner.py").read_text(encoding="utf-8"))


class Confined(Grader):
    needs_sandbox = True

    def __init__(self, settings: Settings, *identity: object) -> None:
        self.timeout = settings.grader_timeout
        needs = settings.requirements and read_text(settings.requirements)
        self.key = digest(self.stored_name, 1, settings.image, needs, identity)

    @abstractmethod
    async def examine(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade: ...

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        for _ in range(2):
            with contextlib.suppress(SandboxLost):
                return await self.examine(task, attempt, runtime)
        return Grade(score=0, feedback="The work broke the sandbox in which it was graded.")

    async def run(
        self, task: Task, runtime: TaskRuntime, tree: Tree, command: str, stdin: str = ""
    ) -> CommandResult:
        return await run_apart(task, runtime, tree, command, self.timeout, stdin)

    async def run_python(self, task: Task, runtime: TaskRuntime, tree: Tree, what: str) -> Grade:
        """`what` is the runner's arguments."""
        word, tree = secrets.token_hex(8), tree | {".runner.py": RUNNER}
        finished = await self.run(task, runtime, tree, f"python3 -B .runner.py {what}", word)
        return self.verdict(finished, reached_the_end=word in finished.output)

    def verdict(self, finished: CommandResult, reached_the_end: bool) -> Grade:
        output, exit_code = finished
        if exit_code == 0 and reached_the_end:
            return Grade(score=1)
        if exit_code in NOT_RUNNABLE:
            return Grade(score=0, error=f"its command could not run: {one_line(output, 300)}")
        if exit_code is None:
            output += f"\n[the tests were stopped after {self.timeout:g} s]"
        elif exit_code == 0:
            output += "\n[the program exited before its tests had finished]"
        return Grade(score=0, feedback=clip(output.strip(), LONGEST_FEEDBACK))


async def run_apart(
    task: Task, runtime: TaskRuntime, tree: Tree, command: str, timeout: float, stdin: str = ""
) -> CommandResult:
    """Among these files, in a new sandbox that has the task's environment."""
    async with runtime.borrow(task, SPEC, lambda box: box.put(under("task", tree))) as box:
        return await blocking(box.run, f"cd task; {command}", timeout, stdin)


def code_blocks(reply: str) -> list[tuple[str, str]]:
    """Each fenced block's code, after the last line of text above it."""
    blocks, start = [], 0
    for found in FENCED.finditer(reply):
        above = reply[start : found.start()].rstrip().rpartition("\n")[2]
        blocks.append((above, re.sub(rf"(?m)^{found[1]}", "", found[3])))
        start = found.end()
    return blocks
