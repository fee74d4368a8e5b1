"""Calling a hosted provider through its own SDK."""

import json
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import httpx2

from burnish.core.errors import BadInput
from burnish.core.settings import Role
from burnish.models.base import Request
from burnish.models.remote.base import ErrorStatus, NoAnswer, RemoteModel, address_of, api_key
from burnish.models.remote.connection import Connection

FRAMING = {"host", "content-length", "transfer-encoding", "accept-encoding", "content-encoding"}


class Transport(httpx2.AsyncBaseTransport):
    """The SDKs' own aiohttp back end lets a connection go silent through a long reply."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        sent = {name: value for name, value in request.headers.items() if name not in FRAMING}
        status, headers, data = await self._connection.post(str(request.url), sent, request.content)
        kept = [
            (name.encode(), value.encode(errors="replace"))
            for name, value in headers.items()
            if name.lower() not in FRAMING
        ]
        return httpx2.Response(status, headers=kept, stream=httpx2.ByteStream(data))

    async def aclose(self) -> None:
        await self._connection.close()


class SdkModel(RemoteModel):
    def __init__(self, role: Role, sdk: Any, make_client: Callable[..., Any]) -> None:
        super().__init__(role, api_key(role), address_of(role))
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
    async def _create(self, request: Request) -> Any: ...

    async def close(self) -> None:
        await self._client.close()

    async def _call(self, request: Request) -> Any:
        try:
            return await self._create(request)
        except self._sdk.APIStatusError as error:
            raise ErrorStatus(error.status_code, error.body, error.response.headers) from None
        except (self._sdk.APIError, json.JSONDecodeError) as error:
            if isinstance(error.__cause__, NoAnswer | BadInput):  # the connection's own
                raise error.__cause__ from None
            raise NoAnswer(f"{type(error).__name__} {error}", may_be_sent=True) from None

    def _whole(self, reply: Any) -> Any:
        return reply.to_dict(mode="json", warnings=False)
