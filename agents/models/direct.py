"""Posting JSON to an OpenAI-compatible server, on aiohttp alone.

Such a server can answer faster than the SDK can ask: building and parsing its typed objects takes
several times as long as all else in an attempt. Retries, deadlines and errors are ours anyway.
"""

import json
import os
import urllib.request
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from burnish.agents.models.remote import ErrorStatus, NoAnswer, RemoteModel, api_key
from burnish.core.settings import Role

CONNECT_TIMEOUT = 10
KEEP_ALIVE = 4  # seconds; uvicorn, which vLLM runs on, hangs up after 5
UNSENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ClientHttpProxyError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.InvalidURL,
)

VLLM_URL = "http://localhost:8000/v1"
OPENAI_URL = "https://api.openai.com/v1"
ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class DirectModel(RemoteModel):
    def __init__(self, role: Role, own_key: str | None = None) -> None:
        """`own_key` is that of a server which Burnish started, and reaches through no proxy."""
        is_vllm = role.provider == "vllm"
        usual = VLLM_URL if is_vllm else os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
        super().__init__(role, own_key or api_key(role), (role.base_url or usual).rstrip("/") + "/")
        self._is_own = bool(own_key)
        self._headers = {
            "Authorization": f"Bearer {self._key}",
            "Content-Type": "application/json",
            "User-Agent": "burnish",
        }
        if not is_vllm:
            account = {header: os.environ.get(name) for header, name in ACCOUNT_HEADERS.items()}
            self._headers |= {header: value for header, value in account.items() if value}

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()

    async def _post(self, path: str, body: dict[str, Any]) -> Any:
        data = json.dumps(body, allow_nan=False).encode()
        try:
            async with self._session.post(self._address + path, data=data) as response:
                answer = _parsed(await response.read())
        except aiohttp.ClientError as error:
            raise NoAnswer(error, may_be_sent=not isinstance(error, UNSENT)) from None
        if not response.ok:
            raise ErrorStatus(response.status, answer, response.headers)
        return answer

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Made at the first call, since it belongs to the running loop."""
        trusted: Any = True
        if self._address.startswith("https"):
            import httpx2

            trusted = httpx2.create_ssl_context()  # the certificates that the SDKs trust
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE, ssl=trusted),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_TIMEOUT),
            headers=self._headers,
            proxy=None if self._is_own else _proxy_for(self._address),
        )


def _proxy_for(address: str) -> str | None:
    """Once. aiohttp would look in the environment at every call, on another thread."""
    parts, proxies = urlsplit(address), urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _parsed(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError:
        return data.decode(errors="replace")
