"""The Chat Completions message shape, which servers and chat templates share."""

import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from burnish.models.base import Request

# Some templates write the opening tag themselves, and a cut-off reply lacks the closing one.
THINKING = re.compile(r"\A\s*(?:<think>(.*?)(?:</think>|\Z)|(.*?)</think>)\s*", re.DOTALL)


def chat_messages(
    request: Request, encode: Callable[[dict[str, Any]], object]
) -> list[dict[str, Any]]:
    """Return the request's system prompt and messages in this shape.

    `encode` gives a tool call's arguments their form: JSON text for a server, a dictionary for a
    chat template.
    """
    messages = [{"role": "system", "content": request.system}] if request.system else []
    for message in request.messages:
        entry: dict[str, Any] = {"role": message.role, "content": message.text}
        if message.answers:
            entry["tool_call_id"] = message.answers
        if message.calls:
            entry["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": encode(call.arguments or {})},
                }
                for call in message.calls
            ]
        messages.append(entry)
    return messages


def chat_tools(request: Request) -> list[dict[str, Any]]:
    """Return the request's tools in this shape."""
    return [{"type": "function", "function": asdict(tool)} for tool in request.tools]


def split_thinking(text: str) -> tuple[str, str]:
    """Split a reply into its reasoning and its answer, where the server left them as one text."""
    match = THINKING.match(text)
    if not match:
        return "", text
    return (match[1] or match[2] or "").strip(), text[match.end() :]
