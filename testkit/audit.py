"""The audit's patterns, applied to bare commands and candidates."""

from burnish.core.records import Attempt, Message, Task, ToolCall
from burnish.core.tree import Tree
from burnish.evolver.audit.attempts import flags_in
from burnish.evolver.audit.candidates import suspicions
from burnish.evolver.audit.tripwires import AuditFlag


def of_commands(asked: str, commands: list[str]) -> list[AuditFlag]:
    calls = [ToolCall(id="", name="bash", arguments={"command": each}) for each in commands]
    attempt = Attempt(output="", messages=[Message(role="assistant", calls=calls)])
    return flags_in(Task(id="", input=asked), attempt, {}, {})


def of_candidate(start: Tree, files: Tree, tasks: list[Task]) -> list[AuditFlag]:
    train, test = ([t for t in tasks if t.split == split] for split in ("train", "test"))
    return [each.flag for about in ([], test) for each in suspicions(start, files, train, about)]
