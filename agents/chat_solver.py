"""The `chat` solver: one call, with the skills as the system prompt and the task as the message."""

from functools import lru_cache

from burnish.agents.metered import MeteredModel
from burnish.agents.models.base import Request
from burnish.agents.prices import BYTES_PER_TOKEN, prompt_tokens
from burnish.core.candidates import Candidate
from burnish.core.records import Attempt, Message, Usage
from burnish.core.skill import body, examples_in, prose_in, without_examples
from burnish.core.text import decode, digest

EMPTY = "empty reply"
ONLY_REASONING = "only reasoning"


class ChatSolver:
    def __init__(self, model: MeteredModel, timeout: float) -> None:
        self._model = model
        self._timeout = timeout
        behaviour = {"model", "max_tokens", "temperature", "reasoning_effort", "extra_body"}
        self.key = digest("chat", model.role.model_dump(include=behaviour), timeout)

    async def attempt(self, candidate: Candidate, task_input: str) -> Attempt:
        request = _request(candidate, task_input)
        reply = await self._model.complete(request, self._timeout, attempts=1)
        return Attempt(
            output=reply.text,
            cause=_cause(reply),
            reasoning=reply.reasoning,
            usage=reply.usage,
            usd=reply.usd,
            seconds=reply.seconds,
        )

    def least_cost(self, candidate: Candidate, task_input: str, answer: str) -> float:
        """An estimate for a reply that is no longer than the answer."""
        output = min(len(answer) // BYTES_PER_TOKEN + 1, self._model.role.token_limit)
        tokens = prompt_tokens(_request(candidate, task_input))
        return self._model.price.of(Usage(input=tokens, output=output))

    def worst_cost(self, candidate: Candidate, task_input: str) -> float:
        return self._model.worst_case(_request(candidate, task_input))


def _cause(reply: Message) -> str | None:
    if reply.ending in ("done", "cut off") and not reply.text.strip():
        return ONLY_REASONING if reply.reasoning or reply.ending == "cut off" else EMPTY
    return None if reply.ending == "done" else reply.ending


def _request(candidate: Candidate, task_input: str) -> Request:
    system, turns = _opening(candidate)
    return Request(system, [*turns, Message(role="user", text=task_input)], shared=len(turns))


@lru_cache(maxsize=8)
def _opening(candidate: Candidate) -> tuple[str, list[Message]]:
    """Worked examples become earlier turns, which small models follow where prose fails."""
    # With no tools the model cannot open a reference, so it is given them all.
    texts = [body(decode(file.data)) for file in prose_in(candidate.files).values()]
    turns = [
        message
        for text in texts
        for example in examples_in(text)
        for message in (
            Message(role="user", text=example.input),
            Message(role="assistant", text=example.output),
        )
    ]
    return "\n\n".join(filter(None, (without_examples(text).strip() for text in texts))), turns
