"""Each provider's prompt cache, as its documentation describes it. Four characters are a token.

A prompt is a list of blocks: its tools, its system text, then the parts of its messages. Nothing
expires, and all requests reach one machine, whatever their rate.
"""

import json
from collections.abc import Iterator
from os.path import commonprefix
from typing import NamedTuple

TOKEN = 4
SHORTEST = 1024 * TOKEN
MARKS = ("cache_control", "prompt_cache_breakpoint")


class Prompt(NamedTuple):
    text: str
    ends: list[int]  # of its blocks
    marked: list[int]  # those of the ends that have a breakpoint

    @classmethod
    def of(cls, body: dict) -> "Prompt":
        text, ends, marked = "", [], []
        for role, block in _blocks(body):
            content = {key: value for key, value in block.items() if key not in (*MARKS, "type")}
            text += json.dumps([role, content], sort_keys=True)
            ends.append(len(text))
            marked += [len(text)] * any(mark in block for mark in MARKS)
        return cls(text, ends, marked)


def _blocks(body: dict) -> Iterator[tuple[str, dict]]:
    yield from (("tool", tool) for tool in body.get("tools", []))
    system = {"role": "system", "content": body.get("system") or body.get("instructions") or []}
    for message in (system, *body.get("messages", body.get("input"))):
        role, content = message.get("role", ""), message.get("content")
        parts = [{"text": content}] if isinstance(content, str) else content or []
        yield from ((role, part) for part in parts)
        if rest := {key: message[key] for key in message.keys() - {"role", "content"}}:
            yield role, rest


def longest_shared(text: str, others: list[str]) -> int:
    """In sorted order, the text that shares most with one is next to it."""
    below, above = [o for o in others if o <= text], [o for o in others if o > text]
    nearest = (max(below, default=""), min(above, default=""))
    return max(len(commonprefix([text, other])) for other in nearest)  # noqa: RUF071


class Automatic:
    """Any prefix of an earlier prompt, in whole steps."""

    def __init__(self, step: int, shortest: int) -> None:
        self._step, self._shortest = step * TOKEN, shortest
        self._texts: list[str] = []

    def read(self, prompt: Prompt) -> int:
        shared = longest_shared(prompt.text, self._texts)
        return shared - shared % self._step if shared >= self._shortest else 0

    def write(self, prompt: Prompt) -> None:
        self._texts.append(prompt.text)


class AtBreakpoints:
    """Only a prefix at which an earlier prompt had a breakpoint, not far before one of its own."""

    def __init__(self, look_back: int | None, marks_the_end: bool) -> None:
        self._look_back, self._marks_the_end = look_back, marks_the_end
        self._prefixes: set[str] = set()

    def read(self, prompt: Prompt) -> int:
        tried = (
            end
            for mark in self._breakpoints(prompt)
            for end in prompt.ends[prompt.ends.index(mark) :: -1][: self._look_back]
        )
        return max((end for end in tried if prompt.text[:end] in self._prefixes), default=0)

    def write(self, prompt: Prompt) -> None:
        self._prefixes |= {prompt.text[:at] for at in self._breakpoints(prompt) if at >= SHORTEST}

    def _breakpoints(self, prompt: Prompt) -> list[int]:
        return prompt.marked + prompt.ends[-1:] * self._marks_the_end


CACHES = {
    "anthropic/scripted": lambda: AtBreakpoints(look_back=20, marks_the_end=False),
    "openai/gpt-5.6": lambda: AtBreakpoints(look_back=None, marks_the_end=True),
    "openai/gpt-5": lambda: Automatic(step=128, shortest=SHORTEST),
    "vllm/scripted": lambda: Automatic(step=16, shortest=0),
}
