"""Chat messages, as the providers' APIs and ShareGPT write them, as plain text."""

from typing import Any, NamedTuple

from burnish.adapters.tables.columns import column_named
from burnish.core.cells import unflattened
from burnish.core.errors import BadInput
from burnish.core.text import as_text, well_formed

SPEAKER = "role from speaker sender author"
WORDS = "content value text message parts"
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
THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
TOOL_PARTS = ("tool_use", "tool_result")


class Said(NamedTuple):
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
    return isinstance(value, dict) and bool(_role(value) and column_named(value, WORDS))


def is_chat(value: object) -> bool:
    return (
        isinstance(value, list)
        and all(isinstance(item, dict) for item in value)
        and any(map(is_message, value))
    )


def chat_in(cell: object, origin: str) -> list[Said] | None:
    """None if the cell holds anything else."""
    messages: Any = unflattened(cell)
    if not is_chat(messages):
        return None
    return [said for message in messages if (said := _said(message, origin)).text]


def _said(message: dict[str, Any], origin: str) -> Said:
    if not (role := _role(message)):
        raise BadInput(
            f"{origin}: a message is from {_field(message, SPEAKER)!r}. "
            "Call each speaker system, user, assistant or tool."
        )
    content = _field(message, WORDS)
    parts = content if isinstance(content, list) else [content]
    calls = message.get("tool_calls") or message.get("function_call")
    texts = [*(_part(part, origin) for part in parts), as_text(calls or None)]
    uses_tools = any(isinstance(part, dict) and part.get("type") in TOOL_PARTS for part in parts)
    text = well_formed("\n".join(filter(None, texts)).strip())
    return Said(role, text, uses_tools or bool(calls))


def _part(part: object, origin: str) -> str:
    if not isinstance(part, dict) or part.get("type") in TOOL_PARTS:
        return as_text(part)
    if part.get("type") in THOUGHTS:
        return ""
    if not isinstance(part.get("text"), str):
        raise BadInput(
            f"{origin}: a message has a part of type {part.get('type')!r}, and only text is "
            "supported. Remove it, or give it to the solver in a `files` column."
        )
    return str(part["text"])


def transcript(chat: list[Said]) -> str:
    """One question needs no labels, with or without a system message before it."""
    if [said.role for said in chat if said.role != "system"] == ["user"]:
        return "\n\n".join(said.text for said in chat)
    return "\n\n".join(f"{said.role}: {said.text}" for said in chat)
