"""`local/`: a model in this process, through transformers. Waiting calls form batches."""

import asyncio
import json
import re
import secrets
import time
from dataclasses import dataclass
from typing import Any

import jinja2
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from burnish.agents.models.base import Request, Tool
from burnish.agents.models.chat_format import chat_messages, chat_tools, split_thinking
from burnish.agents.models.decoding import Decoder, Tokens
from burnish.core.errors import BadInput, Unavailable
from burnish.core.records import Ending, Message, ToolCall, Usage
from burnish.core.settings import Role
from burnish.core.text import digest, one_line

BATCH_ROWS = 32
BATCH_CHARACTERS = 16_000  # of unshared text, which bounds the memory that a batch takes
GATHERING = 0.02  # seconds for the callers of the last batch to come back
TOOL_CALL = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)


@dataclass
class _Waiting:
    prefix: str  # equal for calls that share their opening and their settings
    size: int
    prompt: Tokens
    has_tools: bool
    token_limit: int
    temperature: float
    timeout: float
    reply: asyncio.Future[Message]


class LocalModel:
    apis = ()

    def __init__(self, role: Role) -> None:
        self._role = role
        self._tokenizer, model = _load(role)
        stops = model.generation_config.eos_token_id
        stops = [*(stops if isinstance(stops, list) else [stops]), self._tokenizer.eos_token_id]
        self._stop_tokens = {token for token in stops if token is not None}
        self._decoder = Decoder(model, self._stop_tokens)
        self._window = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        self._waiting: list[_Waiting] = []
        self._server: asyncio.Task[None] | None = None
        self._closed = False

    def can_call_tools(self) -> bool:
        """Whether its template asks for calls in the one form that is parsed here."""
        probe = Request("", [Message(role="user", text="?")], 0, [Tool("probe", "?", {})])
        return "<tool_call>" in self._render(probe)

    async def complete(self, request: Request, timeout: float) -> Message:
        prompt = self._tokenizer.encode(self._render(request), add_special_tokens=False)
        limit, temperature = request.token_limit(self._role), request.temperature_for(self._role)
        if self._window and len(prompt) + limit > self._window:
            return Message(role="assistant", ending="prompt too long", usage=Usage())
        texts = [message.text for message in request.messages]
        waiting = _Waiting(
            prefix=digest(request.system, texts[: request.shared], limit, temperature),
            size=sum(map(len, texts[request.shared :])),
            prompt=prompt,
            has_tools=bool(request.tools),
            token_limit=limit,
            temperature=temperature or 0,
            timeout=timeout,
            reply=asyncio.get_running_loop().create_future(),
        )
        self._waiting.append(waiting)
        if self._server is None or self._server.done():
            self._server = asyncio.create_task(self._serve())
        return await waiting.reply

    async def close(self) -> None:
        self._closed = True
        if self._server:
            await self._server

    def _render(self, request: Request) -> str:
        try:
            return str(
                self._tokenizer.apply_chat_template(
                    chat_messages(request, encode=dict),
                    tools=chat_tools(request) or None,
                    add_generation_prompt=True,
                    tokenize=False,
                    **self._role.extra_body.get("chat_template_kwargs", {}),
                )
            )
        except jinja2.TemplateError as error:
            raise BadInput(
                f"The chat template of {self._role.model} refused the prompt ({error}). "
                "Use a model whose template takes a system message."
            ) from None

    async def _serve(self) -> None:
        while self._waiting and not self._closed:
            await asyncio.sleep(GATHERING)
            batch = self._next_batch()
            try:
                replies: list[Any] = await asyncio.to_thread(self._answer, batch)
            except Exception as error:  # out of memory, most often
                cause = f"{self._role.model} failed: {one_line(repr(error), 300)}"
                replies = [Unavailable(cause, transient=False) for _ in batch]
            for waiting, reply in zip(batch, replies, strict=True):
                if waiting.reply.cancelled():
                    continue
                failed = isinstance(reply, Exception)
                (waiting.reply.set_exception if failed else waiting.reply.set_result)(reply)

    def _next_batch(self) -> list[_Waiting]:
        """The oldest call, and as many as fit of those that share its prefix."""
        batch = self._waiting[:1]
        rest: list[_Waiting] = []
        for waiting in self._waiting[1:]:
            size = waiting.size + sum(member.size for member in batch)
            fits = len(batch) < BATCH_ROWS and size <= BATCH_CHARACTERS
            (batch if fits and waiting.prefix == batch[0].prefix else rest).append(waiting)
        self._waiting = rest
        return batch

    def _answer(self, batch: list[_Waiting]) -> list[Message]:
        # The clock starts now: time spent in the queue is not the solver's doing.
        deadline = time.monotonic() + max(waiting.timeout for waiting in batch)
        replies = self._decoder.generate(
            [waiting.prompt for waiting in batch],
            batch[0].token_limit,
            batch[0].temperature,
            halted=lambda: self._closed or time.monotonic() > deadline,
        )
        return [self._read(w, tokens) for w, tokens in zip(batch, replies, strict=True)]

    def _read(self, asked: _Waiting, tokens: Tokens) -> Message:
        stopped = not self._stop_tokens.isdisjoint(tokens[-1:])
        unfinished: Ending = "cut off" if len(tokens) == asked.token_limit else "timed out"
        decoded = self._tokenizer.decode(tokens[: len(tokens) - stopped], skip_special_tokens=True)
        reasoning, text = split_thinking(decoded)
        calls = TOOL_CALL.findall(text) if asked.has_tools else []
        return Message(
            role="assistant",
            text=TOOL_CALL.sub("", text) if calls else text,
            reasoning=reasoning,
            calls=[_tool_call(written) for written in calls],
            ending="done" if stopped else unfinished,
            usage=Usage(input=len(asked.prompt), output=len(tokens)),
        )


def _tool_call(written: str) -> ToolCall:
    call_id = secrets.token_hex(8)
    try:
        call = json.loads(written, strict=False)
        return ToolCall(id=call_id, name=call["name"], arguments=call["arguments"])
    except (ValueError, LookupError, TypeError):
        return ToolCall(id=call_id, name="unreadable", arguments=None)


def _load(role: Role) -> tuple[Any, Any]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    accelerator = "cuda" if torch.cuda.is_available() else torch.mps.is_available() and "mps"
    try:
        tokenizer = AutoTokenizer.from_pretrained(role.name)
        if not tokenizer.chat_template:
            raise BadInput(f"{role.model} has no chat template. Use an instruction-tuned model.")
        # Most processors only emulate the 16-bit formats, slowly.
        dtype = "auto" if accelerator else torch.float32
        model: Any = AutoModelForCausalLM.from_pretrained(role.name, dtype=dtype)
    except (OSError, ValueError) as error:
        raise BadInput(
            f"Cannot load {role.model}: {one_line(str(error), 300)} "
            "Name a model on the Hugging Face Hub, or a folder that holds one."
        ) from None
    return tokenizer, model.to(accelerator or "cpu").eval()
