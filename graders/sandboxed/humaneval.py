"""HumanEval's grader: the function in the reply, under the task's own `check`."""

import re

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import as_text
from burnish.core.tree import text_file
from burnish.graders.sandboxed.base import Confined, code_blocks

FUTURE = re.compile(r"(?m)^from __future__ import .*\n")


class FunctionTests(Confined):
    stored_name = "FunctionTests"  # stored data: part of the key

    async def examine(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        stub, test, name = (as_text(task.columns[c]) for c in ("prompt", "test", "entry_point"))
        blocks = [code for _, code in code_blocks(attempt.output)] or [attempt.output]
        defining = [code for code in blocks if re.search(rf"\bdef {re.escape(name)}\b", code)]
        code = defining[-1] if defining else blocks[0]
        # After the stub, a body completes the function and a whole definition replaces it.
        solution = "".join([*FUTURE.findall(code), stub, FUTURE.sub("", code)])
        program = {"program.py": text_file(f"{solution}\n\n{test}\n\ncheck({name})\n")}
        return await self.run_python(task, runtime, program, "program program.py")
