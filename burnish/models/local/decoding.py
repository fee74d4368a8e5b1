"""Batched generation in which a shared prefix is computed once, and finished rows drop out."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor

from burnish.models.local import attention
from burnish.models.local.attention import KVCache

PREFIXES_KEPT = 2  # the final test alternates between two skills
TOKENS_AT_ONCE = 256  # bounds the memory that attention scores take

Tokens = list[int]


class Decoder:
    def __init__(self, model: Any, stop_tokens: set[int]) -> None:
        self._model = model
        self._stop_tokens = stop_tokens
        self._prefixes: list[tuple[Tokens, KVCache]] = []
        self._can_share = attention.install(model)

    @torch.inference_mode()
    def generate(
        self,
        prompts: list[Tokens],
        most: int,
        temperature: float,
        halted: Callable[[], bool],
        seeds: Sequence[int | None] = (),
    ) -> list[Tokens]:
        """Each prompt's continuation. It ends in a stop token unless it was cut off or halted."""
        if not self._can_share:
            return self._generate_plainly(prompts, most, temperature, halted)
        shared = min(agreement(prompts), min(map(len, prompts)) - 1)
        memory = KVCache(prefix=self._prefix(prompts[0][:shared]))
        feed, padding = self._padded([prompt[shared:] for prompt in prompts])

        replies: list[Tokens] = [[] for _ in prompts]
        unfinished = replies
        # One for each row, so that a seeded reply does not depend on what it is batched with.
        dice = [Random(seed) for seed in seeds or [None] * len(prompts)]
        while unfinished and not halted():
            tokens = _sample(self._read(feed, padding, memory), temperature, dice)
            for reply, token in zip(unfinished, tokens.tolist(), strict=True):
                reply.append(token)
            feed = tokens[:, None]
            going = [row for row, reply in enumerate(unfinished) if self._goes_on(reply, most)]
            if len(going) < len(unfinished):
                rows = torch.tensor(going, dtype=torch.long, device=feed.device)
                memory.keep_rows(rows)
                dice = [dice[row] for row in going]
                feed, padding, unfinished = (
                    feed[rows],
                    padding[rows],
                    [unfinished[r] for r in going],
                )
        return replies

    def _goes_on(self, reply: Tokens, most: int) -> bool:
        return len(reply) < most and reply[-1] not in self._stop_tokens

    def _prefix(self, tokens: Tokens) -> KVCache:
        """The memory of exactly these tokens, grown from a kept one if most of that applies."""
        memory = KVCache()
        for index, (kept, kept_memory) in enumerate(self._prefixes):
            if 2 * (agreed := agreement([kept, tokens])) > len(kept):
                memory, kept_memory.length = kept_memory, agreed
                del self._prefixes[index]
                break
        if rest := tokens[memory.length :]:
            self._read(*self._padded([rest]), memory)
        self._prefixes = [(tokens, memory), *self._prefixes][:PREFIXES_KEPT]
        return memory

    def _read(self, feed: Tensor, padding: Tensor, memory: KVCache) -> Tensor:
        """Take tokens into memory, and give each row's logits for the next."""
        offset = memory.prefix.length if memory.prefix else 0
        for chunk in feed.split(max(TOKENS_AT_ONCE // len(feed), 1), dim=1):
            own = torch.arange(memory.length + chunk.shape[1], device=feed.device)
            new = own[memory.length :]
            logits: Tensor = self._model(
                input_ids=chunk,
                position_ids=(new - padding[:, None]).clamp(min=0) + offset,
                memory=memory,
                hidden=(own > new[:, None]) | (own < padding[:, None, None]),
                use_cache=False,
                logits_to_keep=1,
            ).logits
            memory.length = len(own)
        return logits[:, -1]

    def _padded(self, rows: list[Tokens]) -> tuple[Tensor, Tensor]:
        """The rows padded on the left, and how much padding each has."""
        width, pad, device = max(map(len, rows)), min(self._stop_tokens), self._model.device
        return (
            torch.tensor([[pad] * (width - len(row)) + row for row in rows], device=device),
            torch.tensor([width - len(row) for row in rows], device=device),
        )

    def _generate_plainly(
        self, prompts: list[Tokens], most: int, temperature: float, halted: Callable[[], bool]
    ) -> list[Tokens]:
        feed, padding = self._padded(prompts)
        sampling = {"temperature": temperature, "top_k": 0, "top_p": 1.0} if temperature else {}
        output = self._model.generate(
            feed,
            attention_mask=torch.arange(feed.shape[1], device=feed.device) >= padding[:, None],
            max_new_tokens=most,
            do_sample=bool(temperature),
            repetition_penalty=1.0,
            eos_token_id=list(self._stop_tokens),
            pad_token_id=min(self._stop_tokens),
            stopping_criteria=[lambda *_, **__: halted()],
            **sampling,
        )
        return [self._up_to_stop(row) for row in output[:, feed.shape[1] :].tolist()]

    def _up_to_stop(self, tokens: Tokens) -> Tokens:
        stops = (at for at, token in enumerate(tokens, 1) if token in self._stop_tokens)
        return tokens[: next(stops, len(tokens))]


def agreement(sequences: list[Tokens]) -> int:
    """How many leading tokens they all share."""
    columns = enumerate(zip(min(sequences), max(sequences), strict=False))
    return next((at for at, (a, b) in columns if a != b), min(map(len, sequences)))


def _sample(logits: Tensor, temperature: float, dice: list[Random]) -> Tensor:
    if not temperature:
        return logits.argmax(-1)
    running = (logits.float() / temperature).softmax(-1).cumsum(-1)
    drawn = running.new_tensor([[1 - die.random()] for die in dice]) * running[:, -1:]
    return torch.searchsorted(running, drawn)[:, 0]
