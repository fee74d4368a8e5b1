"""What a model client takes and gives."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from burnish.core.errors import BadInput, Unavailable
from burnish.core.records import Message
from burnish.core.settings import Role

WHOLE_REPLY = "whole"  # the key in `Message.native` of the answer to a `RawRequest` call


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema


class RawRequest(NamedTuple):
    """A harness's call in a provider's own API, to be sent in place of the translation."""

    api: str
    body: dict[str, Any]


@dataclass(frozen=True)
class Request:
    system: str
    messages: list[Message]
    shared: int  # how many leading messages later requests repeat, and so are worth caching
    tools: list[Tool] = field(default_factory=list)
    max_tokens: int | None = None  # the role's own settings win over these two
    temperature: float | None = None
    written: RawRequest | None = None
    seed: int | None = None  # for a model under training

    @property
    def examples(self) -> list[Message]:
        """The shared messages, unless they are only this conversation's, which shares them all."""
        return self.messages[: self.shared] if self.shared < len(self.messages) else []

    def token_limit(self, role: Role) -> int:
        return min(self.max_tokens or role.token_limit, role.token_limit)

    def temperature_for(self, role: Role) -> float | None:
        return self.temperature if role.temperature is None else role.temperature


class ReplyLost(Unavailable):
    """The request may have been served and billed."""


class Throttled(Unavailable):
    """Calls are coming too fast."""


class Rejected(Unavailable):
    """The provider refused this one request."""

    def __init__(self, cause: str, said: str) -> None:
        super().__init__(cause, transient=False)
        self.said = said  # without the address


class NotServed(BadInput):
    """A 403 or a 404. Most often the key or the name is wrong, but it can be about one request."""

    def __init__(self, message: str, said: str) -> None:
        super().__init__(message)
        self.said = said


class Model(Protocol):
    @property
    def apis(self) -> tuple[str, ...]:
        """Those in which it takes a `RawRequest` call."""

    def can_call_tools(self) -> bool: ...

    async def complete(self, request: Request, timeout: float) -> Message:
        """One call, with no retry.

        Whatever the model did, a timeout or a refusal included, is a message with an `ending`.
        A failure of the service raises `Unavailable`, and a wrong key or name `BadInput`.
        """

    async def close(self) -> None: ...
