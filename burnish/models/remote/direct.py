"""Posting JSON to an OpenAI-compatible server, with no SDK.

Such a server can answer faster than the SDK can ask: building and parsing its typed objects takes
several times as long as all else in an attempt. Retries, deadlines and errors are ours anyway.
"""

import json
import os
from typing import Any

from burnish.core.settings import Role
from burnish.models.remote.base import ErrorStatus, RemoteModel, address_of, api_key
from burnish.models.remote.connection import Connection

ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class DirectModel(RemoteModel):
    def __init__(self, role: Role, own_key: str | None = None) -> None:
        """`own_key` is that of a server which Burnish started, and reaches through no proxy."""
        super().__init__(role, own_key or api_key(role), address_of(role))
        self._connection = Connection(self._address, is_own=bool(own_key))
        headers = {
            "Authorization": f"Bearer {self._key}",
            "Content-Type": "application/json",
            "User-Agent": "burnish",
            **(_from_the_environment() if role.provider_kind.sends_openai_headers else {}),
        }
        self._headers = {name.lower(): value for name, value in headers.items() if value}

    async def close(self) -> None:
        await self._connection.close()

    async def _post(self, path: str, body: dict[str, Any]) -> Any:
        data = json.dumps(body, allow_nan=False).encode()
        response = await self._connection.post(self._address + path, self._headers, data)
        answer = _parsed(response.data)
        if response.status >= 300:
            raise ErrorStatus(response.status, answer, response.headers)
        return answer


def _from_the_environment() -> dict[str, str | None]:
    """The headers that OpenAI's SDK would add."""
    lines = (
        line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    )
    account = {header: os.environ.get(name) for header, name in ACCOUNT_HEADERS.items()}
    return account | {name.strip(): value.strip() for name, _, value in lines}


def _parsed(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError:
        return data.decode(errors="replace")
