"""A harness's call, in the terms that all three APIs share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

from burnish.core.records import Message
from burnish.models.base import Tool

Body = dict[str, Any]
Event = tuple[str | None, Body | str]  # a server-sent event's name, and its data

TEXT_PARTS = {"text", "input_text", "output_text"}
UNSPOKEN = {"thinking", "redacted_thinking", "refusal", "tool_use", "tool_result"}
# Through these the provider would fetch an address, or read a file of the account's.
POINTERS = {"url", "image_url", "video_url", "audio_url", "file_url", "file_id"}


class Refused(Exception):
    """The gateway will not make this call. The message is for the harness's author."""


@dataclass
class Call:
    messages: list[Message] = field(default_factory=list)  # system messages included
    tools: list[Tool] = field(default_factory=list)
    max_tokens: int | None = None
    stop: list[str] = field(default_factory=list)
    must_call: str | None = None  # a tool's name, or "" for any
    answer_schema: Body | None = None  # empty for any JSON object
    untranslatable: set[str] = field(default_factory=set)  # what only its own API can carry

    def text_of(self, content: object) -> str:
        if not isinstance(content, list):
            return str(content or "")
        _refuse_pointers([part for part in content if part["type"] != "tool_use"])
        self.untranslatable |= {part["type"] for part in content} - TEXT_PARTS - UNSPOKEN
        return "\n".join(part["text"] for part in content if part["type"] in TEXT_PARTS)

    def offer(self, tool: Body, schema_key: str) -> None:
        schema = tool.get(schema_key) or {"type": "object", "properties": {}}
        self.tools.append(Tool(tool["name"], tool.get("description") or "", schema))


class Api(Protocol):
    NAME: str
    FORWARDED: frozenset[str]  # nothing else is: other keys could cost, store or reach too much

    def read(self, body: Body) -> Call: ...

    def write(self, reply: Message, model: str) -> Body: ...

    def events(self, reply: Body, asked: Body) -> Iterator[Event]:
        """A whole reply as a stream. It is sent at once, so a retry can never show."""


def refuse_hosted_tool(kind: str) -> Refused:
    return Refused(f"the tool type `{kind}` runs at the provider, outside the sandbox and the cap")


def _refuse_pointers(value: object) -> None:
    for inner in value if isinstance(value, list) else []:
        _refuse_pointers(inner)
    for key, inner in value.items() if isinstance(value, dict) else []:
        if key in POINTERS and isinstance(inner, str) and not inner.startswith("data:"):
            raise Refused(f"`{key}` must hold the data itself, and not point to it")
        _refuse_pointers(inner)
