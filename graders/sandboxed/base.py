"""The base of graders that run or open what a model wrote, and helpers for them."""

import contextlib
import re
import secrets
from abc import abstractmethod
from importlib.resources import files

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.settings import Settings
from burnish.core.text import clip, digest, one_line, read_text
from burnish.core.tree import Tree, text_file, with_prefix
from burnish.graders.base import MAX_FEEDBACK_LENGTH, Grader
from burnish.sandbox.contract import NOT_RUNNABLE, CommandResult, SandboxLost, SandboxSpec
from burnish.sandbox.threads import run_blocking

GRADING_SPEC = SandboxSpec(writable=("task",))
FENCED = re.compile(r"^( *)(```+)[^`\n]*\n(.*?)(?:^ *\2 *$|\Z)", re.DOTALL | re.MULTILINE)
RUNNER = text_file((files(__package__) / "python_runner.py").read_text(encoding="utf-8"))


class SandboxedGrader(Grader):
    """A grader that works in a sandbox.

    A subclass sets `stored_name` and implements `grade_in_sandbox`. `identity` is whatever else its
    grades depend on, for the key.
    """

    needs_sandbox = True

    def __init__(self, settings: Settings, *identity: object) -> None:
        self.timeout = settings.grader_timeout
        requirements = read_text(settings.requirements) if settings.requirements else None
        self.key = digest(self.stored_name, 1, settings.image, requirements, identity)

    @abstractmethod
    async def grade_in_sandbox(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        """Score one attempt. If the sandbox is lost, this is called once more."""

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        for _ in range(2):
            with contextlib.suppress(SandboxLost):
                return await self.grade_in_sandbox(task, attempt, runtime)
        return Grade(score=0, feedback="The work broke the sandbox in which it was graded.")

    async def run(
        self, task: Task, runtime: TaskRuntime, tree: Tree, command: str, stdin: str = ""
    ) -> CommandResult:
        """Run a command among these files, within the grader's timeout."""
        return await run_in_sandbox(task, runtime, tree, command, self.timeout, stdin)

    async def run_python(
        self, task: Task, runtime: TaskRuntime, tree: Tree, arguments: str
    ) -> Grade:
        """Run Python tests through python_runner.py with these arguments, and grade the result."""
        token = secrets.token_hex(8)
        tree = tree | {".runner.py": RUNNER}
        result = await self.run(task, runtime, tree, f"python3 -B .runner.py {arguments}", token)
        return self.grade_result(result, ran_to_end=token in result.output)

    def grade_result(self, result: CommandResult, ran_to_end: bool) -> Grade:
        """Grade a test command, which passes only if it exits with 0 and its tests all ran."""
        output, exit_code = result
        if exit_code == 0 and ran_to_end:
            return Grade(score=1)
        if exit_code in NOT_RUNNABLE:
            return Grade(score=0, error=f"its command could not run: {one_line(output, 300)}")
        if exit_code is None:
            output += f"\n[the tests were stopped after {self.timeout:g} s]"
        elif exit_code == 0:
            output += "\n[the program exited before its tests had finished]"
        return Grade(score=0, feedback=clip(output.strip(), MAX_FEEDBACK_LENGTH))


async def run_in_sandbox(
    task: Task, runtime: TaskRuntime, tree: Tree, command: str, timeout: float, stdin: str = ""
) -> CommandResult:
    """Run a command among these files, in a new sandbox that has the task's software."""
    layout = with_prefix("task", tree)
    async with runtime.borrow(task, GRADING_SPEC, lambda sandbox: sandbox.put(layout)) as sandbox:
        return await run_blocking(sandbox.run, f"cd task; {command}", timeout, stdin)


def code_blocks(reply: str) -> list[tuple[str, str]]:
    """Return each fenced block as a pair: the last line of text above it, and its code."""
    blocks = []
    start = 0
    for match in FENCED.finditer(reply):
        above = reply[start : match.start()].rstrip().rpartition("\n")[2]
        blocks.append((above, re.sub(rf"(?m)^{match[1]}", "", match[3])))
        start = match.end()
    return blocks
