"""A warm process that holds a framework. It has no key, and a loopback address for its models."""

import asyncio
import contextlib
import os
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from burnish.agents.gateway.http import HttpHandler, HttpResponse, as_error
from burnish.agents.gateway.session import PLACEHOLDER_KEY
from burnish.core.scratch import scratch_folder
from burnish.core.settings import Settings
from burnish.core.text import one_line
from burnish.core.worker_process import WorkerDied, WorkerProcess

LOAD_TIMEOUT = 600  # apart from an attempt's deadline: imports and data sets can be slow
KEYS = re.compile(r"^(OPENAI|ANTHROPIC)_|API_KEY$", re.IGNORECASE)

Reply = dict[str, Any]
Route = Callable[[str, str, bytes], Awaitable[HttpResponse]]  # given a role, a path and a body


class Fault(Exception):
    """The process is gone. The message says why."""


@dataclass(frozen=True)
class Launch:
    python: str
    driver: str  # a file beside this one
    arguments: list[str]
    folder: Path
    variables: dict[str, str] = field(default_factory=dict)


class Worker:
    def __init__(self) -> None:
        self.route: Route | None = None  # during an attempt
        self._secret = secrets.token_hex(16)  # anyone on this machine can reach the port
        self._calls: set[asyncio.Task[Any]] = set()
        self._held = contextlib.AsyncExitStack()

    @classmethod
    async def start(cls, launch: Launch, settings: Settings, owner: str) -> "Worker":
        worker = cls()
        async with worker._closing_on_failure():
            await worker._spawn(launch, settings, owner)
        await worker.ask(None, LOAD_TIMEOUT)
        return worker

    async def ask(self, request: Reply | None, timeout: float) -> Reply:
        async with self._closing_on_failure():
            loop = asyncio.get_running_loop()
            reading = loop.run_in_executor(self._thread, self._process.ask, request)
            try:
                reply = await asyncio.wait_for(reading, timeout)
            except TimeoutError:
                raise Fault("timed out") from None
            except WorkerDied as death:
                raise Fault(str(death)) from None
            if "fault" in reply:
                raise Fault(one_line(reply["fault"], 600))
            return reply

    async def hang_up(self) -> None:
        """No call outlives its attempt."""
        self.route = None
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)

    async def close(self) -> None:
        await self._held.aclose()

    @contextlib.asynccontextmanager
    async def _closing_on_failure(self) -> AsyncIterator[None]:
        try:
            yield
        except BaseException:
            await self.close()
            raise

    async def _spawn(self, launch: Launch, settings: Settings, owner: str) -> None:
        held, here = self._held, Path(__file__).parent
        scratch = held.enter_context(scratch_folder(owner))
        server = await asyncio.start_server(self._connected, "127.0.0.1", 0)
        held.push_async_callback(self.hang_up)
        held.callback(server.close)
        self._thread = ThreadPoolExecutor(1)
        held.callback(self._thread.shutdown, wait=False)

        gateway = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/{self._secret}"
        variables = _environment(settings, gateway) | {"BURNISH_SCRATCH": scratch}
        self._process = WorkerProcess(
            launch.python,
            here / "serving.py",
            [str(here / launch.driver), *launch.arguments],
            launch.folder,
            variables | launch.variables,
        )
        held.callback(self._process.kill)

    async def _connected(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        call = asyncio.current_task()
        assert call
        self._calls.add(call)
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.CancelledError):
            await HttpHandler(self._answer, [], lambda _: None)(reader, writer)
        self._calls.discard(call)

    async def _answer(self, path: str, data: bytes) -> HttpResponse:
        _, secret, role, rest = f"{path}///".split("/", 3)
        if not (self.route and secrets.compare_digest(secret.encode(), self._secret.encode())):
            return as_error(403, "Burnish serves models only during an attempt.")
        return await self.route(role, rest, data)


def _environment(settings: Settings, gateway: str) -> dict[str, str]:
    keys = {role.key_name for _, role in settings.roles}
    kept = {n: v for n, v in os.environ.items() if n not in keys and not KEYS.search(n)}
    direct = ",".join(filter(None, ["127.0.0.1", kept.get("no_proxy") or kept.get("NO_PROXY")]))
    return kept | {
        "BURNISH_GATEWAY": gateway,
        "BURNISH_PATIENCE": str(settings.patience),
        # A model that the framework picks for itself is played by the judge.
        "OPENAI_BASE_URL": f"{gateway}/judge/v1",
        "OPENAI_API_BASE": f"{gateway}/judge/v1",
        "ANTHROPIC_BASE_URL": f"{gateway}/judge",
        "OPENAI_API_KEY": PLACEHOLDER_KEY,
        "ANTHROPIC_API_KEY": PLACEHOLDER_KEY,
        "PYTHON_DOTENV_DISABLED": "1",  # a .env would bring the keys back
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_OFFLINE": kept.get("HF_HUB_OFFLINE", "1"),
        "no_proxy": direct,
        "NO_PROXY": direct,
    }
