"""Posting JSON to an OpenAI-compatible server, with no SDK.

Such a server can answer faster than the SDK can ask: building and parsing its typed objects takes
several times as long as all else in an attempt. Retries, deadlines and errors are ours anyway.
"""

import json
import os
from typing import Any

from burnish.core.settings import Role
from burnish.models.remote.base import ErrorStatus, RemoteModel, api_key, base_url_of
from burnish.models.remote.connection import Connection

ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class DirectModel(RemoteModel):
    """The base of the clients that post JSON themselves."""

    def __init__(self, role: Role, own_key: str | None = None) -> None:
        """Connect to the role's address.

        `own_key` is the key of a server that Burnish started, which is reached through no proxy.
        """
        super().__init__(role, own_key or api_key(role), base_url_of(role))
        self._connection = Connection(self._address, skip_proxy=bool(own_key))
        headers = {
            "Authorization": f"Bearer {self._key}",
            "Content-Type": "application/json",
            "User-Agent": "burnish",
            **(_openai_headers() if role.provider_kind.sends_openai_headers else {}),
        }
        self._headers = {name.lower(): value for name, value in headers.items() if value}

    async def close(self) -> None:
        await self._connection.close()

    async def _post(self, path: str, body: dict[str, Any]) -> Any:
        """Post to a path under the base URL, and return the answer or raise `ErrorStatus`."""
        data = json.dumps(body, allow_nan=False).encode()
        response = await self._connection.post(self._address + path, self._headers, data)
        answer = _json_or_text(response.data)
        if response.status >= 300:
            raise ErrorStatus(response.status, answer, response.headers)
        return answer


def _openai_headers() -> dict[str, str | None]:
    """Return the headers that OpenAI's SDK would add from the environment."""
    lines = (
        line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    )
    account = {header: os.environ.get(name) for header, name in ACCOUNT_HEADERS.items()}
    return account | {name.strip(): value.strip() for name, _, value in lines}


def _json_or_text(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError:
        return data.decode(errors="replace")
