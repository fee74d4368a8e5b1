"""Rows whose input is a conversation: each logged reply as a task, or the whole as a scenario."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import takewhile

from burnish.adapters.tables.columns import CONVERSATION_ID, column_named
from burnish.adapters.tables.messages import CONTENT, SPEAKER, LoggedMessage, is_message, transcript
from burnish.adapters.tables.rows import TableRow
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.text import as_text, normalize
from burnish.graders.judges.expectations import listed_expectations
from burnish.skills import prompt

# Turns a row's task and its messages into the tasks that they stand for.
Unfold = Callable[[Task, list[LoggedMessage]], Iterator[Task]]


def merge_message_rows(rows: list[TableRow]) -> list[TableRow]:
    """Merge a log with a row for each message into a row for each conversation.

    Any other rows are returned as they are.
    """
    key = column_named(rows[0].values, CONVERSATION_ID) if rows else None
    if not key or not any(is_message(row.values) for row in rows):
        return rows
    logs = defaultdict(list)
    for row in rows:
        if not (name := as_text(row.values.get(key)).strip()):
            raise BadInput(f"{row.origin}: this message has no `{key}`. Fill it in.")
        logs[name].append(row)
    return [_merge_log(name, log) for name, log in logs.items()]


def _merge_log(name: str, log: list[TableRow]) -> TableRow:
    """Merge one conversation's rows, keeping the columns on which they all agree."""
    first = log[0].values
    per_message = {column_named(first, names) for names in (SPEAKER, CONTENT, "id")}
    shared = {
        column: value
        for column, value in first.items()
        if column not in per_message and all(row.values.get(column) == value for row in log)
    }
    messages = [row.values for row in log]
    return log[0]._replace(values=shared | {"id": name, "messages": messages})


def next_replies(task: Task, chat: list[LoggedMessage]) -> Iterator[Task]:
    """Yield a task for each logged reply, with the conversation so far as its input.

    A row that brings its own answer or rubric is one task, about the last reply.
    """
    first_question = next(
        (index for index, message in enumerate(chat) if message.role == "user"), len(chat)
    )
    replies = [
        index
        for index, message in enumerate(chat)
        if index > first_question and message.is_reply and not chat[index - 1].is_reply
    ]
    has_answer = bool(as_text(task.expected).strip())
    if has_answer or listed_expectations(task) or not replies:
        end = replies[-1] if replies and chat[-1].is_reply else len(chat)
        expected = task.expected if has_answer else (_leading_reply(chat[end:]) or None)
        yield task.model_copy(update={"input": transcript(chat[:end]), "expected": expected})
        return
    for number, index in enumerate(replies, 1):
        turn = {"input": transcript(chat[:index]), "expected": _leading_reply(chat[index:])}
        if len(replies) > 1:
            turn |= {"id": f"{task.id}.{number}", "group": task.group or f"conversation {task.id}"}
        yield task.model_copy(update=turn)


def _leading_reply(rest: list[LoggedMessage]) -> str:
    """Join the replies at the start of `rest`, since people send one reply in several messages."""
    return "\n\n".join(
        message.text for message in takewhile(lambda message: message.is_reply, rest)
    )


def as_scenario(task: Task, chat: list[LoggedMessage]) -> Iterator[Task]:
    """Yield one task in which a simulated user plays the logged one.

    The simulated user is told what the real one said, and none of the replies.
    """
    user_texts = [
        message.text for message in chat if message.role == "user" and not message.uses_tools
    ]
    if not user_texts:
        raise BadInput(f"{task.origin}: the user says nothing in this conversation. Remove it.")
    scenario = prompt("simulated-user/from-log", messages=user_texts)
    yield task.model_copy(update={"input": user_texts[0], "scenario": scenario})


def without_shared_openings(tasks: list[Task]) -> list[Task]:
    """Drop tasks whose input several conversations share, but keep each conversation's last.

    Equal inputs count as one piece of evidence, so a "Hi" would join conversations up.
    """
    groups = defaultdict(set)
    for task in tasks:
        groups[normalize(task.input)].add(task.unit)
    last = {task.unit: task.id for task in tasks}
    return [t for t in tasks if len(groups[normalize(t.input)]) == 1 or last[t.unit] == t.id]
