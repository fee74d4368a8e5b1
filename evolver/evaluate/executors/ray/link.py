"""Remote calls both ways between the driver and one node, over anything that carries bytes."""

import asyncio
import itertools
import pickle
import traceback
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from typing import Any

from burnish.core.errors import BurnishError

GRACE = 10  # seconds for the far end to clean up after a cancelled call

Handlers = Mapping[str, Callable[..., Awaitable[object]]]  # by the name that the far end calls


class LinkLost(Exception):
    """The far end is gone, and no more answers will come from it."""


class PendingCall(Future[Any]):
    """A call that has been sent. Its result is the outcome: a value or an exception."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


class Link:
    """One end of the connection: it calls the far end's handlers, and serves its own.

    Outgoing messages are handed to `post`, and incoming ones must be handed to `receive`. `ask` and
    `receive` work from any thread.
    """

    def __init__(
        self, loop: asyncio.AbstractEventLoop, post: Callable[[bytes], None], handlers: Handlers
    ) -> None:
        self._loop = loop
        self._post = post
        self._handlers = handlers
        self._numbers = itertools.count()
        self._pending: dict[int, Future[Any]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}
        self.lost: LinkLost | None = None

    async def call(self, method: str, *arguments: object) -> Any:
        """Call a handler at the far end, and return its value or raise its exception."""
        return unwrap(await self.wait(self.ask(method, *arguments)))

    def ask(self, method: str, *arguments: object) -> PendingCall:
        """Send a call without waiting for its answer."""
        if self.lost:
            raise self.lost
        pending = PendingCall(next(self._numbers))
        self._pending[pending.number] = pending
        self._send("ask", pending.number, (method, arguments))
        return pending

    async def wait(self, pending: PendingCall) -> Any:
        """Wait for a call's outcome.

        As with a local call, a cancellation is over only once the callee has cleaned up.
        """
        answer = asyncio.wrap_future(pending)
        try:
            return await asyncio.shield(answer)
        except asyncio.CancelledError:
            self._send("cancel", pending.number, None)
            await asyncio.wait([answer], timeout=GRACE)
            raise

    def receive(self, messages: list[bytes]) -> None:
        for kind, number, content in map(pickle.loads, messages):
            if kind == "answer":
                self._pending.pop(number).set_result(content)
            else:
                self._loop.call_soon_threadsafe(self._dispatch, kind, number, content)

    def lose(self, cause: str) -> None:
        """Fail every pending call. Calls being served run on, since they may have been paid for."""
        self.lost = LinkLost(cause)
        while self._pending:
            self._pending.popitem()[1].set_result(self.lost)

    def _dispatch(self, kind: str, number: int, content: Any) -> None:
        """Start serving a call, or cancel one that is being served."""
        if kind == "ask":
            self._serving[number] = self._loop.create_task(self._serve(number, *content))
        elif number in self._serving:
            # A task that is cancelled before it has begun would never answer.
            self._loop.call_soon(self._serving[number].cancel)

    async def _serve(self, number: int, method: str, arguments: tuple[object, ...]) -> None:
        self._send("answer", number, await capture(self._handlers[method](*arguments)))
        del self._serving[number]

    def _send(self, kind: str, number: int, content: object) -> None:
        if not self.lost:
            self._post(pickle.dumps((kind, number, content)))


async def capture(work: Awaitable[object]) -> object:
    """Await `work`, and return its value, or its exception in a form that can be pickled."""
    try:
        return await work
    except (BurnishError, asyncio.CancelledError) as failure:
        return failure
    except Exception as error:
        # A library's exception may not unpickle, and may hold a request with its key.
        is_safe = type(error).__module__ in ("builtins", "sqlite3") and all(
            isinstance(argument, str | bytes | int) for argument in error.args
        )
        portable = error if is_safe else RuntimeError(f"{type(error).__name__}: {error}")
        portable.add_note("".join(traceback.format_tb(error.__traceback__)))
        return portable


def unwrap(outcome: Any) -> Any:
    """Return an outcome of `capture` if it is a value, and raise it if it is an exception."""
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
