"""Rows whose input is a conversation: each logged reply as a task, or the whole as a scenario."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import takewhile

from burnish.adapters.tables.columns import CONVERSATION_ID, column_named
from burnish.adapters.tables.messages import SPEAKER, WORDS, Said, is_message, transcript
from burnish.adapters.tables.rows import Row
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.text import as_text, normalize
from burnish.graders.judges.expectations import listed_in
from burnish.skills import prompt

# From a row's task and its messages, to the tasks that they stand for.
Unfold = Callable[[Task, list[Said]], Iterator[Task]]


def gathered(rows: list[Row]) -> list[Row]:
    """A log with a row for each message, as a row for each conversation."""
    key = column_named(rows[0].values, CONVERSATION_ID) if rows else None
    if not key or not any(is_message(row.values) for row in rows):
        return rows
    logs = defaultdict(list)
    for row in rows:
        if not (name := as_text(row.values.get(key)).strip()):
            raise BadInput(f"{row.origin}: this message has no `{key}`. Fill it in.")
        logs[name].append(row)
    return [_as_one(name, log) for name, log in logs.items()]


def _as_one(name: str, log: list[Row]) -> Row:
    first = log[0].values
    own = {column_named(first, names) for names in (SPEAKER, WORDS, "id")}
    shared = {
        column: value
        for column, value in first.items()
        if column not in own and all(row.values.get(column) == value for row in log)
    }
    messages = [row.values for row in log]
    return log[0]._replace(values=shared | {"id": name, "messages": messages})


def next_replies(task: Task, chat: list[Said]) -> Iterator[Task]:
    """A row that brings its own answer or rubric is one task, about the last reply."""
    asked = next((at for at, said in enumerate(chat) if said.role == "user"), len(chat))
    replies = [
        at
        for at, said in enumerate(chat)
        if at > asked and said.is_reply and not chat[at - 1].is_reply
    ]
    has_answer = bool(as_text(task.expected).strip())
    if has_answer or listed_in(task) or not replies:
        end = replies[-1] if replies and chat[-1].is_reply else len(chat)
        expected = task.expected if has_answer else _reply(chat[end:]) or None
        yield task.model_copy(update={"input": transcript(chat[:end]), "expected": expected})
        return
    for number, at in enumerate(replies, 1):
        turn = {"input": transcript(chat[:at]), "expected": _reply(chat[at:])}
        if len(replies) > 1:
            turn |= {"id": f"{task.id}.{number}", "group": task.group or f"conversation {task.id}"}
        yield task.model_copy(update=turn)


def _reply(rest: list[Said]) -> str:
    """People send one reply in several messages."""
    return "\n\n".join(said.text for said in takewhile(lambda said: said.is_reply, rest))


def as_scenario(task: Task, chat: list[Said]) -> Iterator[Task]:
    """The simulated user is told what the real one said, and none of the replies."""
    asked = [said.text for said in chat if said.role == "user" and not said.uses_tools]
    if not asked:
        raise BadInput(f"{task.origin}: the user says nothing in this conversation. Remove it.")
    scenario = prompt("simulated-user/from-log", messages=asked)
    yield task.model_copy(update={"input": asked[0], "scenario": scenario})


def without_shared_openings(tasks: list[Task]) -> list[Task]:
    """Equal inputs count as one piece of evidence, so a "Hi" would join conversations up."""
    groups = defaultdict(set)
    for task in tasks:
        groups[normalize(task.input)].add(task.unit)
    last = {task.unit: task.id for task in tasks}
    return [t for t in tasks if len(groups[normalize(t.input)]) == 1 or last[t.unit] == t.id]
