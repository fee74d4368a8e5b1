"""`--grader test:COMMAND`: tests that run in a new sandbox, once the solver has been stopped."""

import contextlib
import json
import sys
from pathlib import Path, PurePosixPath

from burnish.agents.workplace import Workplace
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import clip, digest, one_line
from burnish.core.tree import Tree, overlaid, read_file, under
from burnish.graders.base import LONGEST_FEEDBACK, Grader, grader_input
from burnish.graders.worker import Nonsense, interpret, scripts_named
from burnish.sandbox.contract import WORKDIR, Finished, SandboxLost, Spec
from burnish.sandbox.threads import blocking

SPEC = Spec(writable=("task",))
NOT_RUNNABLE = (126, 127)
# Files that a test runner would load by itself, or in place of its own modules.
HOOKS = {"conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini"}
HOOKS |= {"setup.cfg", "pyproject.toml", "sitecustomize.py", "usercustomize.py"}
RUNNER_MODULES = sys.stdlib_module_names | {"pytest", "_pytest", "pluggy", "iniconfig", "tests"}


class HiddenTests(Grader):
    needs_sandbox = True

    def __init__(self, command: str, directory: Path, timeout: float, surroundings: object) -> None:
        self._command = command
        self._timeout = timeout
        # Any other path is the image's own, or will be found missing at the first grading.
        named = [p for p in scripts_named(command, directory) if p.is_relative_to(directory)]
        self._scripts = {p.relative_to(directory).as_posix(): read_file(p) for p in named}
        self.files = [str(path) for path in named]
        sources = [file.data.hex() for file in self._scripts.values()]
        self.key = digest("test", command, sources, surroundings)

    async def grade(self, task: Task, attempt: Attempt, workplace: Workplace) -> Grade:
        given = workplace.load(task.files)
        left = workplace.load(attempt.files) if attempt.files else given
        # The solver's own `tests/` and its hooks are put back as the task gave them.
        kept = {path: file for path, file in left.items() if not _could_steer_tests(path)}
        ours = {path: file for path, file in given.items() if _could_steer_tests(path)}
        ours = overlaid(ours, self._scripts | under("tests", workplace.load(task.tests)))
        fed = json.dumps(grader_input(task, attempt, f"{WORKDIR}/task"))
        for _ in range(2):
            with contextlib.suppress(SandboxLost):
                return self._read(await self._run(task, overlaid(kept, ours), fed, workplace))
        return Grade(score=0, feedback="The tests broke their sandbox.")

    async def _run(self, task: Task, files: Tree, fed: str, workplace: Workplace) -> Finished:
        async with workplace.borrow(task, SPEC, lambda box: box.put(under("task", files))) as box:
            return await blocking(box.run, f"cd task; {self._command}", self._timeout, fed)

    def _read(self, finished: Finished) -> Grade:
        output, exit_code = finished
        if exit_code in NOT_RUNNABLE:
            return Grade(score=0, error=f"its command could not run: {one_line(output, 300)}")
        if exit_code is None:  # most often the solution's endless loop
            output += f"\n[the tests were stopped after {self._timeout:g} s]"
        last = output.strip().rpartition("\n")[2]
        if exit_code == 0 and last.startswith('{"score"'):
            try:
                told = interpret(json.loads(last))
            except (Nonsense, ValueError) as error:
                return Grade(score=0, error=str(error))
            return Grade(score=told["score"], feedback=clip(told["feedback"], LONGEST_FEEDBACK))
        return Grade(score=exit_code == 0, feedback=clip(output.strip(), LONGEST_FEEDBACK))


def _could_steer_tests(path: str) -> bool:
    top, file = path.partition("/")[0], PurePosixPath(path)
    is_module = file.suffix in (".py", ".pyc", ".so") and (top == path or file.stem == "__init__")
    is_plugin = top.endswith((".dist-info", ".egg-info"))
    shadows = is_module and top.partition(".")[0] in RUNNER_MODULES
    return top == "tests" or file.name in HOOKS or is_plugin or shadows
