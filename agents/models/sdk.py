"""Calling a hosted provider through its own SDK."""

import json
from abc import abstractmethod
from typing import Any

import aiohttp
import httpx2

from burnish.agents.models.base import Request
from burnish.agents.models.direct import CONNECT_TIMEOUT, KEEP_ALIVE, UNSENT
from burnish.agents.models.remote import ErrorStatus, NoAnswer, RemoteModel
from burnish.core.settings import Role

BROKEN_OFF = (aiohttp.ClientError, httpx2.TransportError, json.JSONDecodeError)


def client_options(sdk: Any) -> dict[str, Any]:
    """aiohttp takes far less processor time for a call than the default, above all in a crowd."""
    limits = httpx2.Limits(max_connections=0, keepalive_expiry=KEEP_ALIVE)  # 0 is no limit
    return {
        "http_client": sdk.DefaultAioHttpClient(limits=limits),
        # Retries and the deadline are ours, so that each try is metered and none waits for ever.
        "max_retries": 0,
        "timeout": httpx2.Timeout(None, connect=CONNECT_TIMEOUT),
    }


class SdkModel(RemoteModel):
    def __init__(self, role: Role, key: str, sdk: Any, client: Any) -> None:
        super().__init__(role, key, str(client.base_url))
        self._sdk = sdk
        self._client = client

    @abstractmethod
    async def _create(self, request: Request) -> Any: ...

    async def close(self) -> None:
        await self._client.close()

    async def _call(self, request: Request) -> Any:
        try:
            return await self._create(request)
        except self._sdk.APIStatusError as error:
            raise ErrorStatus(error.status_code, error.body, error.response.headers) from None
        except (self._sdk.APIError, *BROKEN_OFF) as error:
            # Only aiohttp's own error tells whether the request was sent. The SDKs also call it
            # a timeout in connecting when a server hangs up on a request that it has read.
            cause: BaseException = error
            while cause.__cause__ and not isinstance(cause, aiohttp.ClientError):
                cause = cause.__cause__
            raise NoAnswer(cause, may_be_sent=not isinstance(cause, UNSENT)) from None

    def _whole(self, reply: Any) -> Any:
        return reply.to_dict(mode="json", warnings=False)
