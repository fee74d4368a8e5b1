"""Aider Polyglot's grader: the solution's files in a fresh copy of the exercise, with its tests."""

import re
import shlex
from pathlib import PurePosixPath
from typing import NamedTuple

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.tree import File, Tree, text_file, under
from burnish.graders.sandboxed.base import Confined, code_blocks


class Track(NamedTuple):
    programs: str  # that the sandbox must have
    command: str = ""
    finished: str = ""  # in the output, only if the tests ran to their end
    switch_on: tuple[bytes, bytes] | None = None  # Exercism ships all tests but the first off


TRACKS = {
    "python": Track("python3"),
    "cpp": Track(
        "cmake make c++",
        "cmake -B build -DEXERCISM_RUN_ALL_TESTS=1 >/dev/null && make -sC build",
        r"^All tests passed",
    ),
    "go": Track("go", "go test -v .", r"^PASS\nok\s(?!.*\[no tests to run\])"),
    "java": Track(
        "gradle",
        "gradle --offline --no-daemon test && grep -h '<testsuite ' build/test-results/test/*.xml",
        r'(?s)\A(?!.*skipped="[1-9]).*tests="[1-9]',
        (rb"@Disabled(\(.*\))?", b""),
    ),
    "javascript": Track(
        "jest",
        'ln -s "$(npm root -g)" node_modules; jest',
        r"^Tests: .*\d+ passed",
        (rb"\bx(test|it|describe)\(", rb"\1("),
    ),
    "rust": Track(
        "cargo",
        "cargo test --offline --quiet --test '*' -- --include-ignored",
        r"(?s)\A(?!.*running \d+ tests?\n(?!.*test result: ok)).*test result: ok\. [1-9]",
    ),
}


class ExerciseTests(Confined):
    stored_name = "ExerciseTests"  # stored data: part of the key

    async def examine(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        language, _, slug = task.id.partition("/")
        track, names = TRACKS[language], task["columns"]["solution_files"]
        given, left = runtime.load(task.files), runtime.load(attempt.files)
        edited = {name: left[name] for name in names if left.get(name) not in (None, given[name])}
        if not (solution := edited or _in_reply(attempt.output, names)):
            told = f"No code for {' or '.join(names)} is in the directory or in a fenced block."
            return Grade(score=0, feedback=told)
        tests = runtime.load(task.tests)
        if switch := track.switch_on:
            tests = {name: File(re.sub(*switch, file.data)) for name, file in tests.items()}
        tree = given | solution | tests
        if language == "python":
            modules = [name.removesuffix(".py") for name in tests if name.endswith("_test.py")]
            return await self.run_python(task, runtime, tree, shlex.join(["unittest", *modules]))
        # CMake takes the exercise's name from its folder.
        command = f"cd {shlex.quote(slug)} && {track.command}"
        finished = await self.run(task, runtime, under(slug, tree), command)
        return self.verdict(finished, bool(re.search(track.finished, finished.output, re.M)))


def _in_reply(reply: str, names: list[str]) -> Tree:
    """The last block under each file's name. With one file, the longest block will do."""
    blocks = code_blocks(reply)
    named = {
        name: text_file(code)
        for above, code in blocks
        for name in names
        if PurePosixPath(above.strip(" *`#:")).name.endswith(PurePosixPath(name).name)
    }
    if named or len(names) > 1 or not blocks:
        return named
    return {names[0]: text_file(max((code for _, code in blocks), key=len))}
