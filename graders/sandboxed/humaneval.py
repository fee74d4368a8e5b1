"""HumanEval's grader."""

import re

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import as_text
from burnish.core.tree import text_file
from burnish.graders.sandboxed.base import SandboxedGrader, code_blocks

FUTURE_IMPORT = re.compile(r"(?m)^from __future__ import .*\n")


class HumanEvalGrader(SandboxedGrader):
    """Scores 1 if the function in the reply passes the task's own `check`."""

    stored_name = "FunctionTests"  # stored data: part of the key

    async def grade_in_sandbox(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        stub = as_text(task.columns["prompt"])
        test = as_text(task.columns["test"])
        name = as_text(task.columns["entry_point"])
        blocks = [code for _, code in code_blocks(attempt.output)] or [attempt.output]
        definitions = [code for code in blocks if re.search(rf"\bdef {re.escape(name)}\b", code)]
        code = definitions[-1] if definitions else blocks[0]
        # After the stub, a body completes the function and a whole definition replaces it.
        solution = "".join([*FUTURE_IMPORT.findall(code), stub, FUTURE_IMPORT.sub("", code)])
        program = {"program.py": text_file(f"{solution}\n\n{test}\n\ncheck({name})\n")}
        return await self.run_python(task, runtime, program, "program program.py")
