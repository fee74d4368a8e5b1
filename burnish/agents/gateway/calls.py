"""A harness's call, in the terms that all three APIs share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

from burnish.core.records import Message
from burnish.models.base import Tool

Body = dict[str, Any]  # a JSON object
ServerSentEvent = tuple[str | None, Body | str]  # its name, and its data

TEXT_PARTS = {"text", "input_text", "output_text"}
# Parts that add no text, and do not stop a call from being translated.
TEXTLESS_PARTS = {"thinking", "redacted_thinking", "refusal", "tool_use", "tool_result"}
# Through these the provider would fetch an address, or read a file of the account's.
POINTER_KEYS = {"url", "image_url", "video_url", "audio_url", "file_url", "file_id"}


class CallRefused(Exception):
    """The gateway will not make this call. The message is for the harness's author."""


@dataclass
class GatewayCall:
    """A request that reached the gateway, parsed."""

    messages: list[Message] = field(default_factory=list)  # system messages included
    tools: list[Tool] = field(default_factory=list)
    max_tokens: int | None = None
    stop: list[str] = field(default_factory=list)
    must_call: str | None = None  # a tool's name, or "" for any
    answer_schema: Body | None = None  # empty for any JSON object
    untranslatable: set[str] = field(default_factory=set)  # what only its own API can carry

    def text_of(self, content: object) -> str:
        """Return the text of a message's content, noting the parts that cannot be translated."""
        if not isinstance(content, list):
            return str(content or "")
        _refuse_pointers([part for part in content if part["type"] != "tool_use"])
        self.untranslatable |= {part["type"] for part in content} - TEXT_PARTS - TEXTLESS_PARTS
        return "\n".join(part["text"] for part in content if part["type"] in TEXT_PARTS)

    def add_tool(self, tool: Body, schema_key: str) -> None:
        """Add a tool from its definition, in which this key holds the arguments' schema."""
        schema = tool.get(schema_key) or {"type": "object", "properties": {}}
        self.tools.append(Tool(tool["name"], tool.get("description") or "", schema))


class ServedApi(Protocol):
    """One API that the gateway serves. Each is a module of this package."""

    NAME: str
    FORWARDED_KEYS: frozenset[str]  # any other key could cost, store or reach too much

    def read(self, body: Body) -> GatewayCall:
        """Parse a request, or raise `CallRefused`."""

    def write(self, reply: Message, model: str) -> Body:
        """Return the body of the response that carries a reply."""

    def events(self, reply: Body, request_body: Body) -> Iterator[ServerSentEvent]:
        """Yield a whole reply as a stream. It is sent at once, so a retry can never show."""


def hosted_tool_refusal(kind: str) -> CallRefused:
    """Return the error for a tool that the provider would run."""
    return CallRefused(
        f"the tool type `{kind}` runs at the provider, outside the sandbox and the cap"
    )


def _refuse_pointers(value: object) -> None:
    """Raise if content, at any depth, points to data and does not hold it."""
    if isinstance(value, list):
        for inner in value:
            _refuse_pointers(inner)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key in POINTER_KEYS and isinstance(inner, str) and not inner.startswith("data:"):
                raise CallRefused(f"`{key}` must hold the data itself, and not point to it")
            _refuse_pointers(inner)
