"""Chat Completions: vLLM and every other compatible server."""

import json
import re
import secrets
from typing import Any

import openai

from burnish.agents.models.base import Request
from burnish.agents.models.chat_format import chat_messages, chat_tools, split_thinking
from burnish.agents.models.remote import CLIENT_OPTIONS, RemoteModel, api_key, tool_call
from burnish.core.records import Ending, Message, Usage
from burnish.core.settings import Role
from burnish.core.text import well_formed

VLLM_URL = "http://localhost:8000/v1"
ENDINGS: dict[str, Ending] = {"length": "cut off", "content_filter": "refused"}


def openai_client(role: Role, key: str) -> openai.AsyncOpenAI:
    base_url = role.base_url or (VLLM_URL if role.provider == "vllm" else None)
    return openai.AsyncOpenAI(api_key=key, base_url=base_url, **CLIENT_OPTIONS)


class ChatCompletions(RemoteModel):
    apis = ("chat",)

    def __init__(self, role: Role) -> None:
        key = api_key(role)
        super().__init__(role, key, openai, openai_client(role, key))
        # OpenAI's reasoning models refuse the old name, aloud. Some servers ignore the new one,
        # in silence, which would break the cap. So the old name is the default.
        is_new = role.reasoning_effort or re.match(r"gpt-\d|o\d", role.name)
        self._limit_name = "max_completion_tokens" if is_new else "max_tokens"

    async def _call(self, request: Request) -> Any:
        limit_name = self._limit_name
        try:
            return await self._create(request, limit_name)
        except openai.BadRequestError as error:
            if limit_name != "max_tokens" or "max_completion_tokens" not in error.message:
                raise
        self._limit_name = "max_completion_tokens"
        return await self._create(request, self._limit_name)

    async def _create(self, request: Request, limit_name: str) -> Any:
        options = {
            limit_name: request.token_limit(self.role),
            "temperature": request.temperature_for(self.role),
            "reasoning_effort": self.role.reasoning_effort,
            "tools": chat_tools(request) or None,
        }
        return await self._client.chat.completions.create(
            model=self.role.name,
            messages=chat_messages(request, json.dumps),
            extra_body=self._extra_body(request),
            **{name: value for name, value in options.items() if value is not None},
        )

    def _read(self, reply: Any) -> Message:
        choice = reply.choices[0]
        if choice.finish_reason in ("error", "abort"):
            raise ValueError("the server gave up on the reply")
        said = choice.message
        inline, text = split_thinking(well_formed(said.content or ""))
        apart = getattr(said, "reasoning_content", None) or getattr(said, "reasoning", None)
        return Message(
            role="assistant",
            text=text,
            reasoning=well_formed(apart) if isinstance(apart, str) else inline,
            calls=[
                tool_call(c.id or secrets.token_hex(8), c.function.name, c.function.arguments)
                for c in said.tool_calls or []
            ],
            ending="refused" if said.refusal else ENDINGS.get(choice.finish_reason, "done"),
            usage=_usage(reply.usage),
        )


def _usage(usage: Any) -> Usage | None:
    if not (usage and usage.prompt_tokens):
        return None
    details = usage.prompt_tokens_details
    return Usage(
        input=usage.prompt_tokens,
        output=usage.completion_tokens or 0,
        cache_read=(details and details.cached_tokens) or 0,
        cache_write=(details and details.cache_write_tokens) or 0,
    )
