"""What a model client takes and gives."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from burnish.core.errors import Unavailable
from burnish.core.records import Message


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema


@dataclass(frozen=True)
class Request:
    system: str
    messages: list[Message]
    shared: int  # how many leading messages later requests repeat, and so are worth caching
    tools: list[Tool] = field(default_factory=list)


class ReplyLost(Unavailable):
    """The request may have been served and billed."""


class Model(Protocol):
    async def complete(self, request: Request, timeout: float) -> Message:
        """One call, with no retry.

        Whatever the model did, a timeout or a refusal included, is a message with an `ending`.
        A failure of the service raises `Unavailable`, and a wrong key or name `BadInput`.
        """

    async def close(self) -> None: ...
