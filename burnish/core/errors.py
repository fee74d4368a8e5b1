"""Failures, named for who must act on them."""

import importlib.util
from collections.abc import Iterable
from typing import Any, Literal

HostRole = Literal["evolver", "judge"]


class BurnishError(Exception):
    """A failure whose message is written for the user."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickled without `__init__`, whose arguments differ from `args` in some subclasses."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class BadInput(BurnishError):
    """The user must change something. The message names the cause and the remedy."""


class Paused(BurnishError):
    """The run cannot go on now, and can be resumed."""


class OutOfBudget(Paused):
    """The next call does not fit under a cap."""


class Waiting(Exception):
    """A workspace and its brief are ready for the user's own coding agent."""

    def __init__(self, role: HostRole) -> None:
        super().__init__(role)
        self.role = role


class Unavailable(BurnishError):
    """Infrastructure failed. This says nothing about a candidate, so it is never scored."""

    served_at: float = 0  # on the monotonic clock: when a service that is only busy last answered

    def __init__(self, cause: str, *, transient: bool = True, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.transient = transient
        self.retry_after = retry_after


def require_extra(module: str, extra: str, what: object) -> None:
    if not importlib.util.find_spec(module):
        raise BadInput(f'{what} needs the `{extra}` extra: pip install ".[{extra}]" in a checkout.')


def some_of(names: Iterable[object], most: int = 5) -> str:
    """A list short enough for a message."""
    everything = [str(name) for name in names]
    rest = f" and {len(everything) - most} more" if len(everything) > most else ""
    return ", ".join(everything[:most]) + rest
