"""OpenAI's embeddings API, which only a harness calls."""

from typing import Any

import openai

from burnish.agents.models.base import Request
from burnish.agents.models.openai_chat import openai_client
from burnish.agents.models.remote import RemoteModel, api_key
from burnish.core.records import Message, Usage
from burnish.core.settings import Role


class Embeddings(RemoteModel):
    apis = ("embeddings",)

    def __init__(self, role: Role) -> None:
        key = api_key(role)
        super().__init__(role, key, openai, openai_client(role, key))

    async def _call(self, request: Request) -> Any:
        assert request.written
        # With a format named, the SDK leaves the vectors as the harness asked for them.
        return await self._client.embeddings.create(
            model=self.role.name, **{"encoding_format": "float"} | request.written.body
        )

    def _read(self, reply: Any) -> Message:
        return Message(
            role="assistant", usage=reply.usage and Usage(input=reply.usage.prompt_tokens)
        )
