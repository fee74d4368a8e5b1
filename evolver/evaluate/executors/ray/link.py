"""Calls in both directions between the driver and one node, over anything that carries bytes."""

import asyncio
import itertools
import pickle
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from burnish.core.errors import BurnishError

GRACE = 10  # seconds for the far end to wind up a cancelled call

Handler = Callable[..., Awaitable[object]]


class LinkLost(Exception):
    """The far end is gone, and none of its answers will be heard."""


class Link:
    """An answer is a value or an exception. `ask` and `receive` work from any thread."""

    def __init__(
        self, loop: asyncio.AbstractEventLoop, post: Callable[[bytes], None], *offered: Handler
    ) -> None:
        self._loop, self._post = loop, post
        self._offered = {handler.__name__: handler for handler in offered}
        self._numbers = itertools.count()
        self._asked: dict[int, Future[Any]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}
        self.lost: LinkLost | None = None

    async def call(self, method: str, *arguments: object) -> Any:
        return value_of(await self.wait(self.ask(method, *arguments)))

    def ask(self, method: str, *arguments: object) -> "Question":
        if self.lost:
            raise self.lost
        question = Question(next(self._numbers))
        self._asked[question.number] = question
        self._send("ask", question.number, (method, arguments))
        return question

    async def wait(self, question: "Question") -> Any:
        """As with a local call, a cancellation is over only once the callee has wound up."""
        answer = asyncio.wrap_future(question)
        try:
            return await asyncio.shield(answer)
        except asyncio.CancelledError:
            self._send("cancel", question.number, None)
            await asyncio.wait([answer], timeout=GRACE)
            raise

    def receive(self, messages: list[bytes]) -> None:
        for kind, number, content in map(pickle.loads, messages):
            if kind == "answer":
                self._asked.pop(number).set_result(content)
            else:
                self._loop.call_soon_threadsafe(self._heed, kind, number, content)

    def lose(self, cause: str) -> None:
        """What is being served runs on, since it may have been paid for."""
        self.lost = LinkLost(cause)
        while self._asked:
            self._asked.popitem()[1].set_result(self.lost)

    def _heed(self, kind: str, number: int, content: Any) -> None:
        if kind == "ask":
            self._serving[number] = self._loop.create_task(self._serve(number, *content))
        elif number in self._serving:
            # Not before it has begun, or it would never answer.
            self._loop.call_soon(self._serving[number].cancel)

    async def _serve(self, number: int, method: str, arguments: tuple[object, ...]) -> None:
        self._send("answer", number, await outcome_of(self._offered[method](*arguments)))
        del self._serving[number]

    def _send(self, kind: str, number: int, content: object) -> None:
        if not self.lost:
            self._post(pickle.dumps((kind, number, content)))


class Question(Future[Any]):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


async def outcome_of(work: Awaitable[object]) -> object:
    """Its value, or its exception in a form that can travel."""
    try:
        return await work
    except (BurnishError, asyncio.CancelledError) as failure:
        return failure
    except Exception as error:
        # A library's exception may not unpickle, and may hold a request with its key.
        is_plain = type(error).__module__ in ("builtins", "sqlite3") and all(
            isinstance(argument, str | bytes | int) for argument in error.args
        )
        sent = error if is_plain else RuntimeError(f"{type(error).__name__}: {error}")
        sent.add_note("".join(traceback.format_tb(error.__traceback__)))
        return sent


def value_of(outcome: Any) -> Any:
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
