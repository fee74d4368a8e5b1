"""Chat messages, as the providers' APIs and ShareGPT write them, as plain text."""

from typing import Any, NamedTuple

from burnish.adapters.tables.columns import column_named
from burnish.core.errors import BadInput
from burnish.core.flattened_values import parse_flattened
from burnish.core.text import as_text, well_formed

# The names that a message's fields may have.
SPEAKER = "role from speaker sender author"
CONTENT = "content value text message parts"
ROLES = {
    name: role
    for role, names in {
        "system": "system developer",
        "user": "user human customer client",
        "assistant": "assistant gpt ai bot model agent",
        "tool": "tool function observation",
    }.items()
    for name in names.split()
}
THINKING_PARTS = ("thinking", "redacted_thinking", "reasoning")
TOOL_PARTS = ("tool_use", "tool_result")


class LoggedMessage(NamedTuple):
    """One message of a logged conversation."""

    role: str
    text: str
    uses_tools: bool = False

    @property
    def is_reply(self) -> bool:
        return self.role == "assistant" and not self.uses_tools


def _field(message: dict[str, Any], names: str) -> Any:
    return message.get(column_named(message, names) or "")


def _role(message: dict[str, Any]) -> str | None:
    speaker = _field(message, SPEAKER)
    return ROLES.get(speaker.strip().lower()) if isinstance(speaker, str) else None


def is_message(value: object) -> bool:
    """Return whether a value is an object with a known speaker and a field for its content."""
    return isinstance(value, dict) and bool(_role(value) and column_named(value, CONTENT))


def is_chat(value: object) -> bool:
    """Return whether a value is a list of objects, at least one of which is a message."""
    return (
        isinstance(value, list)
        and all(isinstance(item, dict) for item in value)
        and any(map(is_message, value))
    )


def chat_in(cell: object, origin: str) -> list[LoggedMessage] | None:
    """Return the non-empty messages in a cell, or None if it holds no conversation."""
    messages: Any = parse_flattened(cell)
    if not is_chat(messages):
        return None
    parsed = [_parse_message(message, origin) for message in messages]
    return [message for message in parsed if message.text]


def _parse_message(message: dict[str, Any], origin: str) -> LoggedMessage:
    if not (role := _role(message)):
        raise BadInput(
            f"{origin}: a message is from {_field(message, SPEAKER)!r}. "
            "Call each speaker system, user, assistant or tool."
        )
    content = _field(message, CONTENT)
    parts = content if isinstance(content, list) else [content]
    calls = message.get("tool_calls") or message.get("function_call")
    texts = [*(_part_text(part, origin) for part in parts), as_text(calls or None)]
    uses_tools = any(isinstance(part, dict) and part.get("type") in TOOL_PARTS for part in parts)
    text = well_formed("\n".join(filter(None, texts)).strip())
    return LoggedMessage(role, text, uses_tools or bool(calls))


def _part_text(part: object, origin: str) -> str:
    """Return one part of a message's content as text. The model's thinking is left out."""
    if not isinstance(part, dict) or part.get("type") in TOOL_PARTS:
        return as_text(part)
    if part.get("type") in THINKING_PARTS:
        return ""
    if not isinstance(part.get("text"), str):
        raise BadInput(
            f"{origin}: a message has a part of type {part.get('type')!r}, and only text is "
            "supported. Remove it, or give it to the solver in a `files` column."
        )
    return str(part["text"])


def transcript(chat: list[LoggedMessage]) -> str:
    """Render messages as text, each labelled with its role.

    A lone question needs no labels, with or without a system message before it.
    """
    if [message.role for message in chat if message.role != "system"] == ["user"]:
        return "\n\n".join(message.text for message in chat)
    return "\n\n".join(f"{message.role}: {message.text}" for message in chat)
