"""What all servers have in common: keys, deadlines, and whose fault an error is."""

import asyncio
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from burnish.core.errors import BadInput, Paused, Unavailable
from burnish.core.records import Message, ToolCall, Usage
from burnish.core.settings import Role
from burnish.core.text import one_line, well_formed_json
from burnish.models.base import (
    WHOLE_REPLY,
    NotServed,
    Rejected,
    ReplyLost,
    Request,
    Throttled,
)
from burnish.models.remote.error_replies import ending_in, is_unpaid, retry_after

NO_KEY = "none"  # the SDKs insist on one, and local servers ignore it
NO_TEXT = "[no text]"  # providers refuse an empty message

SUSPECTS = {404: "the model's name and the base URL", 407: "the proxy's user and password"}


def address_of(role: Role) -> str:
    provider = role.provider_kind
    address = role.base_url or os.environ.get(provider.address_variable) or provider.address
    return address.rstrip("/").removesuffix(provider.path_added_by_sdk) + "/"


def api_key(role: Role) -> str:
    variable = role.key_name
    key = os.environ.get(variable, "").strip()
    if not key and (role.key_variable or (role.provider_kind.needs_key and not role.base_url)):
        raise BadInput(f"{role.model} needs a key. Set the variable {variable}.")
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{variable} holds a line break or a stray character. Copy the key again.")
    return key or NO_KEY


def tool_call(call_id: str, name: str, arguments: object) -> ToolCall:
    try:
        parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
        parsed = well_formed_json(parsed)
    except ValueError:
        parsed = None
    return ToolCall(id=call_id, name=name, arguments=parsed if isinstance(parsed, dict) else None)


class ErrorStatus(Exception):
    def __init__(self, status: int, body: object, headers: Mapping[str, str]) -> None:
        super().__init__(status, body)
        self.status, self.body, self.headers = status, body, headers


class NoAnswer(Exception):
    def __init__(self, cause: str, may_be_sent: bool) -> None:
        super().__init__(cause)
        self.may_be_sent = may_be_sent


class RemoteModel(ABC):
    apis: tuple[str, ...]

    def __init__(self, role: Role, key: str, address: str) -> None:
        self.role = role
        self.dialect = f"{type(self).__name__}/{role.name}"
        self._key = key
        self._address = address

    @abstractmethod
    async def _call(self, request: Request) -> Any:
        """It fails with `ErrorStatus` or `NoAnswer`."""

    @abstractmethod
    def _read(self, reply: Any) -> Message: ...

    @abstractmethod
    async def close(self) -> None: ...

    def _whole(self, reply: Any) -> Any:
        """The reply as JSON."""
        return reply

    def can_call_tools(self) -> bool:
        return True

    def _extra_body(self, request: Request) -> dict[str, Any]:
        """This is laid over the translated request."""
        return (request.written.body if request.written else {}) | self.role.extra_body

    async def complete(self, request: Request, timeout: float) -> Message:
        if request.written:
            request = replace(request, system="", messages=[], tools=[])
        try:
            async with asyncio.timeout(timeout):
                reply = await self._call(request)
        except ErrorStatus as error:
            return self._refusal(error.status, error.body, error.headers)
        except NoAnswer as error:
            failure = self._describe(f"did not answer: {error}")
            raise (ReplyLost if error.may_be_sent else Unavailable)(failure) from None
        except TimeoutError:
            return Message(role="assistant", ending="timed out")
        try:
            message = self._read(reply)
            if not request.written:
                return message
            native = message.native | {WHOLE_REPLY: [self._whole(reply)]}
            return message.model_copy(update={"native": native})
        except (AttributeError, LookupError, TypeError, ValueError):
            return self._no_reply(reply)

    def _no_reply(self, reply: Any) -> Message:
        """A 200 can hold an error: a proxy's page, or the provider's once it had begun."""
        error = reply.get("error") if isinstance(reply, dict) else getattr(reply, "error", None)
        if ending := ending_in(error):
            return Message(role="assistant", ending=ending)
        cause = self._describe(f"sent something that is no reply: {error or reply}")
        raise _unpaid(cause) if is_unpaid(error) else ReplyLost(cause) from None

    def _refusal(self, status: int, body: object, headers: Mapping[str, str]) -> Message:
        detail = body.get("error", body) if isinstance(body, dict) else body
        said = detail.get("message", detail) if isinstance(detail, dict) else detail
        cause = self._describe(f"answered {status}: {said}")
        if status == 402 or is_unpaid(body):
            raise _unpaid(cause)
        if status in (408, 409, 429) or status >= 500:
            kind = Throttled if status == 429 else Unavailable
            raise kind(cause, retry_after=retry_after(headers))
        if ending := "prompt too long" if status == 413 else ending_in(body):
            return Message(role="assistant", ending=ending, usage=Usage())
        if status in (401, 403, *SUSPECTS):
            what = SUSPECTS.get(status, f"the key in {self.role.key_name}")
            raise NotServed(f"{cause}. Check {what}.", self._without_key(str(said)))
        raise Rejected(cause, self._without_key(str(said)))

    def _describe(self, what: str) -> str:
        return self._without_key(f"{self.role.model} at {self._address} {what}")

    def _without_key(self, text: str) -> str:
        """Some servers echo the key, and this text is stored in the run folder."""
        safe = text.replace(self._key, "[key]") if len(self._key) > 7 else text
        return one_line(safe, 400).rstrip(".")


def _unpaid(cause: str) -> Paused:
    return Paused(f"{cause}. Add credit to the account, or raise its spending limit.")
