"""`local/`: a model in this process, through transformers. Waiting calls form batches."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM
from transformers.utils import logging

from burnish.core.errors import BadInput, Unavailable
from burnish.core.records import Message, Usage
from burnish.core.settings import Role
from burnish.core.text import digest, one_line
from burnish.models.base import Request
from burnish.models.local.decoding import Decoder, Tokens
from burnish.models.local.template import Template

BATCH_ROWS = 32
BATCH_CHARACTERS = 16_000  # of unshared text, which bounds the memory that a batch takes
GATHERING = 0.02  # seconds for the callers of the last batch to come back

# Prompts, the most tokens, the temperature, whether to halt, and seeds.
Generate = Callable[[list[Tokens], int, float, Callable[[], bool], list[int | None]], list[Tokens]]


@dataclass
class _Waiting:
    prefix: str  # equal for calls that share their opening and their settings
    size: int
    prompt: Tokens
    has_tools: bool
    token_limit: int
    temperature: float
    seed: int | None
    timeout: float
    reply: asyncio.Future[Message]


class LocalModel:
    apis = ()

    def __init__(self, role: Role, template: Template, generate: Generate) -> None:
        self._role = role
        self._template = template
        self._generate = generate
        self._waiting: list[_Waiting] = []
        self._server: asyncio.Task[None] | None = None
        self._closed = False

    def can_call_tools(self) -> bool:
        """Others are told how in their system message, which a small model will not follow."""
        return self._template.has_own_tools

    async def complete(self, request: Request, timeout: float) -> Message:
        prompt = self._template.prompt(request)
        limit, temperature = request.token_limit(self._role), request.temperature_for(self._role)
        if len(prompt) + limit > self._template.window:
            return Message(role="assistant", ending="prompt too long", usage=Usage())
        texts = [message.text for message in request.messages]
        waiting = _Waiting(
            prefix=digest(request.system, texts[: request.shared], limit, temperature),
            size=sum(map(len, texts[request.shared :])),
            prompt=prompt,
            has_tools=bool(request.tools),
            token_limit=limit,
            temperature=temperature or 0,
            seed=request.seed,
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
        replies = self._generate(
            [waiting.prompt for waiting in batch],
            batch[0].token_limit,
            batch[0].temperature,
            lambda: self._closed or time.monotonic() > deadline,
            [waiting.seed for waiting in batch],
        )
        return [
            self._template.read(asked.prompt, tokens, asked.token_limit, asked.has_tools)
            for asked, tokens in zip(batch, replies, strict=True)
        ]


def load(role: Role) -> LocalModel:
    accelerator = "cuda" if torch.cuda.is_available() else torch.mps.is_available() and "mps"
    with loading(role):
        template = Template(role, role.name)
        # Most processors only emulate the 16-bit formats, slowly.
        dtype = "auto" if accelerator else torch.float32
        model: Any = AutoModelForCausalLM.from_pretrained(
            role.name, dtype=dtype, trust_remote_code=False
        )
    decoder = Decoder(model.to(accelerator or "cpu").eval(), template.stop_tokens)
    return LocalModel(role, template, decoder.generate)


@contextmanager
def loading(role: Role) -> Iterator[None]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        raise BadInput(
            f"Cannot load {role.model}: {one_line(str(error), 300)} "
            "Name a model on the Hugging Face Hub, or a folder that holds one."
        ) from None
