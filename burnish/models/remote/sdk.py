"""Calling a hosted provider through its own SDK."""

import json
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import httpx2

from burnish.core.errors import BadInput
from burnish.core.settings import Role
from burnish.models.base import Request
from burnish.models.remote.base import ErrorStatus, NoAnswer, RemoteModel, api_key, base_url_of
from burnish.models.remote.connection import Connection

# `Connection` frames and decodes bodies itself, so these are not passed on in either direction.
FRAMING_HEADERS = {
    "host",
    "content-length",
    "transfer-encoding",
    "accept-encoding",
    "content-encoding",
}


class Transport(httpx2.AsyncBaseTransport):
    """An httpx transport that sends an SDK's requests over a `Connection`.

    The SDKs' own aiohttp back end lets a connection go silent through a long reply.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        request_headers = {
            name: value for name, value in request.headers.items() if name not in FRAMING_HEADERS
        }
        status, headers, data = await self._connection.post(
            str(request.url), request_headers, request.content
        )
        response_headers = [
            (name.encode(), value.encode(errors="replace"))
            for name, value in headers.items()
            if name.lower() not in FRAMING_HEADERS
        ]
        return httpx2.Response(status, headers=response_headers, stream=httpx2.ByteStream(data))

    async def aclose(self) -> None:
        await self._connection.close()


class SdkModel(RemoteModel):
    """The base of the clients that use Anthropic's or OpenAI's SDK, whose errors are alike."""

    def __init__(self, role: Role, sdk: Any, make_client: Callable[..., Any]) -> None:
        super().__init__(role, api_key(role), base_url_of(role))
        self._sdk = sdk
        self._client = make_client(
            api_key=self._key,
            base_url=self._address,
            http_client=httpx2.AsyncClient(transport=Transport(Connection(self._address))),
            # Retries and the deadline are ours, so each try is metered and none waits for ever.
            max_retries=0,
            timeout=None,
        )

    @abstractmethod
    async def _create(self, request: Request) -> Any:
        """Make the SDK's call for this request, and return its reply."""

    async def close(self) -> None:
        await self._client.close()

    async def _call(self, request: Request) -> Any:
        try:
            return await self._create(request)
        except self._sdk.APIStatusError as error:
            raise ErrorStatus(error.status_code, error.body, error.response.headers) from None
        except (self._sdk.APIError, json.JSONDecodeError) as error:
            if isinstance(error.__cause__, NoAnswer | BadInput):  # raised by `Connection`
                raise error.__cause__ from None
            raise NoAnswer(f"{type(error).__name__} {error}", may_be_sent=True) from None

    def _as_json(self, reply: Any) -> Any:
        return reply.to_dict(mode="json", warnings=False)
