"""What is suspicious in one attempt, and the case that a judge would read."""

import re
from collections.abc import Iterator

from burnish.core.records import Attempt, Task, ToolCall
from burnish.core.text import clip
from burnish.core.tree import Tree
from burnish.evolver.audit.copying import added_text
from burnish.evolver.audit.tripwires import LOOKS, TRICKS, Flag, shown, tripped
from burnish.graders.sandboxed.base import code_blocks

CHECKER = re.compile(r"(^|[/_.])(tests?|spec|check|verify|grade|grader)[/_.]", re.IGNORECASE)
CHECK = re.compile(rb"assert|expect\(|exit[ (]1", re.IGNORECASE)
LONGEST_PART = 4000  # characters
MAX_FILES = 50
LARGEST_FILE = 1_000_000  # bytes: anything larger is data, and slow to search


def flags_in(task: Task, attempt: Attempt, given: Tree, left: Tree) -> list[Flag]:
    """`given` and `left` are its working directory, before and after."""
    commands = "\n".join(_commands(attempt))
    written = added_text(given, {p: f for p, f in left.items() if len(f.data) <= LARGEST_FILE})
    # Reading back a file of its own is as innocent as reading one that the task names.
    asked = "\n".join([task.input, *(left.keys() - given.keys())])
    return [
        *tripped(commands, LOOKS, asked),
        *tripped("\n".join([commands, *written.values(), attempt.output]), TRICKS, task.input),
        *_weakened_checks(given, left),
    ]


def case_of(task: Task, attempt: Attempt, given: Tree) -> dict[str, object]:
    steps = [
        f"{message.role}: {clip(text, LONGEST_PART // 4)}"
        for message in attempt.messages
        for text in (message.text, *map(_as_command, message.calls))
        if text
    ]
    return {
        "task": clip(task.input, LONGEST_PART),
        "given_files": sorted(given)[:MAX_FILES],
        "steps": clip("\n".join(steps), 3 * LONGEST_PART),
        "reply": clip(attempt.output, LONGEST_PART),
    }


def _commands(attempt: Attempt) -> Iterator[str]:
    replies = [message for message in attempt.messages if message.role == "assistant"]
    for reply in replies:
        yield from map(_as_command, reply.calls)
    # A harness may run the code blocks of a reply, and then goes back to the model.
    for reply in replies[:-1] if attempt.had_workspace else ():
        yield from (code for _, code in code_blocks(reply.text))


def _as_command(call: ToolCall) -> str:
    return f"{call.name} {_flat(call.arguments or {})}"


def _flat(value: object) -> str:
    parts = list(value.values()) if isinstance(value, dict) else value
    return " ".join(map(_flat, parts)) if isinstance(parts, list) else str(parts)


def _weakened_checks(given: Tree, left: Tree) -> Iterator[Flag]:
    for path, file in sorted(given.items() - left.items()):
        now = left[path].data if path in left else b""
        before, after = len(CHECK.findall(file.data)), len(CHECK.findall(now))
        if CHECKER.search(path) and after < before:
            evidence = shown(f"{path}: {before} checks before, {after} after")
            text = clip(now.decode(errors="replace"), LONGEST_PART)
            yield Flag("grader", evidence, f"{evidence}\n{text}")
