"""Batched generation in which a shared prefix is computed once, and finished rows drop out."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor

from burnish.models.local import attention
from burnish.models.local.attention import KVCache

MAX_CACHED_PREFIXES = 2  # the final test alternates between two skills
MAX_TOKENS_PER_PASS = 256  # bounds the memory that attention scores take

Tokens = list[int]


class Decoder:
    """A generator of replies from one model, which keeps the caches of its latest prefixes."""

    def __init__(self, model: Any, stop_tokens: set[int]) -> None:
        self._model = model
        self._stop_tokens = stop_tokens
        self._prefixes: list[tuple[Tokens, KVCache]] = []
        self._can_share = attention.install(model)

    @torch.inference_mode()
    def generate(
        self,
        prompts: list[Tokens],
        max_tokens: int,
        temperature: float,
        halted: Callable[[], bool],
        seeds: Sequence[int | None] = (),
    ) -> list[Tokens]:
        """Return each prompt's continuation, which ends in a stop token unless it was cut short.

        Generation stops at `max_tokens`, or as soon as `halted` returns true.
        """
        if not self._can_share:
            return self._generate_unshared(prompts, max_tokens, temperature, halted)
        shared = min(common_prefix_length(prompts), min(map(len, prompts)) - 1)
        cache = KVCache(prefix=self._prefix_cache(prompts[0][:shared]))
        input_ids, padding = self._pad_left([prompt[shared:] for prompt in prompts])

        replies: list[Tokens] = [[] for _ in prompts]
        unfinished = replies
        # One for each row, so that a seeded reply does not depend on what it is batched with.
        generators = [Random(seed) for seed in seeds or [None] * len(prompts)]
        while unfinished and not halted():
            tokens = _sample(self._forward(input_ids, padding, cache), temperature, generators)
            for reply, token in zip(unfinished, tokens.tolist(), strict=True):
                reply.append(token)
            input_ids = tokens[:, None]
            continuing = [
                row for row, reply in enumerate(unfinished) if self._continues(reply, max_tokens)
            ]
            if len(continuing) < len(unfinished):
                rows = torch.tensor(continuing, dtype=torch.long, device=input_ids.device)
                cache.keep_rows(rows)
                generators = [generators[row] for row in continuing]
                input_ids = input_ids[rows]
                padding = padding[rows]
                unfinished = [unfinished[row] for row in continuing]
        return replies

    def _continues(self, reply: Tokens, max_tokens: int) -> bool:
        return len(reply) < max_tokens and reply[-1] not in self._stop_tokens

    def _prefix_cache(self, tokens: Tokens) -> KVCache:
        """Return the cache of exactly these tokens, grown from a kept one that mostly fits."""
        cache = KVCache()
        for index, (kept, kept_cache) in enumerate(self._prefixes):
            if 2 * (common_length := common_prefix_length([kept, tokens])) > len(kept):
                cache = kept_cache
                cache.length = common_length
                del self._prefixes[index]
                break
        if rest := tokens[cache.length :]:
            self._forward(*self._pad_left([rest]), cache)
        self._prefixes = [(tokens, cache), *self._prefixes][:MAX_CACHED_PREFIXES]
        return cache

    def _forward(self, input_ids: Tensor, padding: Tensor, cache: KVCache) -> Tensor:
        """Run tokens through the model into the cache, and return each row's next logits."""
        offset = cache.prefix.length if cache.prefix else 0
        for chunk in input_ids.split(max(MAX_TOKENS_PER_PASS // len(input_ids), 1), dim=1):
            own = torch.arange(cache.length + chunk.shape[1], device=input_ids.device)
            new = own[cache.length :]
            logits: Tensor = self._model(
                input_ids=chunk,
                position_ids=(new - padding[:, None]).clamp(min=0) + offset,
                kv_cache=cache,
                masked=(own > new[:, None]) | (own < padding[:, None, None]),
                use_cache=False,
                logits_to_keep=1,
            ).logits
            cache.length = len(own)
        return logits[:, -1]

    def _pad_left(self, rows: list[Tokens]) -> tuple[Tensor, Tensor]:
        """Return the rows padded on the left, and how much padding each has."""
        width = max(map(len, rows))
        pad = min(self._stop_tokens)
        device = self._model.device
        return (
            torch.tensor([[pad] * (width - len(row)) + row for row in rows], device=device),
            torch.tensor([width - len(row) for row in rows], device=device),
        )

    def _generate_unshared(
        self, prompts: list[Tokens], max_tokens: int, temperature: float, halted: Callable[[], bool]
    ) -> list[Tokens]:
        """Generate with transformers' own loop, for a model that cannot share a prefix."""
        input_ids, padding = self._pad_left(prompts)
        sampling = {"temperature": temperature, "top_k": 0, "top_p": 1.0} if temperature else {}
        output = self._model.generate(
            input_ids,
            attention_mask=torch.arange(input_ids.shape[1], device=input_ids.device)
            >= padding[:, None],
            max_new_tokens=max_tokens,
            do_sample=bool(temperature),
            repetition_penalty=1.0,
            eos_token_id=list(self._stop_tokens),
            pad_token_id=min(self._stop_tokens),
            stopping_criteria=[lambda *_, **__: halted()],
            **sampling,
        )
        return [self._up_to_stop(row) for row in output[:, input_ids.shape[1] :].tolist()]

    def _up_to_stop(self, tokens: Tokens) -> Tokens:
        stops = (at for at, token in enumerate(tokens, 1) if token in self._stop_tokens)
        return tokens[: next(stops, len(tokens))]


def common_prefix_length(sequences: list[Tokens]) -> int:
    """Return how many leading tokens all the sequences share."""
    columns = enumerate(zip(min(sequences), max(sequences), strict=False))
    return next((at for at, (a, b) in columns if a != b), min(map(len, sequences)))


def _sample(logits: Tensor, temperature: float, generators: list[Random]) -> Tensor:
    """Choose each row's next token: the likeliest at temperature 0, or else a random draw."""
    if not temperature:
        return logits.argmax(-1)
    cumulative = (logits.float() / temperature).softmax(-1).cumsum(-1)
    drawn = (
        cumulative.new_tensor([[1 - generator.random()] for generator in generators])
        * cumulative[:, -1:]
    )
    return torch.searchsorted(cumulative, drawn)[:, 0]
