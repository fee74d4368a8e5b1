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
    """`encode` gives a tool call's arguments their form: JSON text on the wire."""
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
    return [{"type": "function", "function": asdict(tool)} for tool in request.tools]


def split_thinking(text: str) -> tuple[str, str]:
    """The reasoning and the answer of an open model whose server did not part them."""
    match = THINKING.match(text)
    return ((match[1] or match[2] or "").strip(), text[match.end() :]) if match else ("", text)
