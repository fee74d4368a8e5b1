"""Burnish's side of a framework's process, which is kept warm between attempts.

The process gets no API key. It reaches its models through a loopback address.
"""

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

from burnish.agents.gateway.http import HttpHandler, HttpResponse, error_response
from burnish.agents.gateway.session import PLACEHOLDER_KEY
from burnish.core.scratch import scratch_folder
from burnish.core.settings import Settings
from burnish.core.text import one_line
from burnish.core.worker_process import WorkerDied, WorkerProcess

LOAD_TIMEOUT = 600  # seconds; separate from an attempt's deadline, since loading can be slow
KEY_VARIABLE = re.compile(r"^(OPENAI|ANTHROPIC)_|API_KEY$", re.IGNORECASE)

Reply = dict[str, Any]
ModelRoute = Callable[[str, str, bytes], Awaitable[HttpResponse]]  # given a role, a path and a body


class FrameworkFault(Exception):
    """The framework's process failed and is gone. The message says why."""


@dataclass(frozen=True)
class LaunchSpec:
    """How to start a framework's process: its Python, driver, arguments and surroundings."""

    python: str
    driver: str  # a file beside this one
    arguments: list[str]
    folder: Path
    variables: dict[str, str] = field(default_factory=dict)


class FrameworkWorker:
    """One framework process, and the loopback server that takes its model calls."""

    def __init__(self) -> None:
        self.route: ModelRoute | None = (
            None  # answers model calls, and is set only during an attempt
        )
        self._secret = secrets.token_hex(16)  # anyone on this machine can reach the port
        self._calls: set[asyncio.Task[Any]] = set()
        self._resources = contextlib.AsyncExitStack()

    @classmethod
    async def start(cls, launch: LaunchSpec, settings: Settings, owner: str) -> "FrameworkWorker":
        """Start a process, and wait until it has loaded the framework."""
        worker = cls()
        async with worker._closing_on_failure():
            await worker._spawn(launch, settings, owner)
        await worker.ask(None, LOAD_TIMEOUT)
        return worker

    async def ask(self, request: Reply | None, timeout: float) -> Reply:
        """Send the request, if any, and return the next reply. Any failure closes the worker."""
        async with self._closing_on_failure():
            loop = asyncio.get_running_loop()
            reading = loop.run_in_executor(self._thread, self._process.ask, request)
            try:
                reply = await asyncio.wait_for(reading, timeout)
            except TimeoutError:
                raise FrameworkFault("timed out") from None
            except WorkerDied as death:
                raise FrameworkFault(str(death)) from None
            if "fault" in reply:
                raise FrameworkFault(one_line(reply["fault"], 600))
            return reply

    async def end_attempt(self) -> None:
        """Stop serving models and cancel open calls, so that none outlives its attempt."""
        self.route = None
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)

    async def close(self) -> None:
        await self._resources.aclose()

    @contextlib.asynccontextmanager
    async def _closing_on_failure(self) -> AsyncIterator[None]:
        try:
            yield
        except BaseException:
            await self.close()
            raise

    async def _spawn(self, launch: LaunchSpec, settings: Settings, owner: str) -> None:
        resources = self._resources
        here = Path(__file__).parent
        scratch = resources.enter_context(scratch_folder(owner))
        server = await asyncio.start_server(self._serve_connection, "127.0.0.1", 0)
        resources.push_async_callback(self.end_attempt)
        resources.callback(server.close)
        self._thread = ThreadPoolExecutor(1)
        resources.callback(self._thread.shutdown, wait=False)

        gateway = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/{self._secret}"
        variables = _environment(settings, gateway) | {"BURNISH_SCRATCH": scratch}
        self._process = WorkerProcess(
            launch.python,
            here / "serving.py",
            [str(here / launch.driver), *launch.arguments],
            launch.folder,
            variables | launch.variables,
        )
        resources.callback(self._process.kill)

    async def _serve_connection(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        call = asyncio.current_task()
        assert call
        self._calls.add(call)
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.CancelledError):
            await HttpHandler(self._answer, [], lambda _: None)(reader, writer)
        self._calls.discard(call)

    async def _answer(self, path: str, data: bytes) -> HttpResponse:
        """Route a call to /SECRET/ROLE/PATH."""
        _, secret, role, rest = f"{path}///".split("/", 3)
        if not (self.route and secrets.compare_digest(secret.encode(), self._secret.encode())):
            return error_response(403, "Burnish serves models only during an attempt.")
        return await self.route(role, rest, data)


def _environment(settings: Settings, gateway: str) -> dict[str, str]:
    """Return this process's environment without its keys, and with the gateway as provider."""
    keys = {role.key_name for _, role in settings.roles}
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in keys and not KEY_VARIABLE.search(name)
    }
    no_proxy = ",".join(
        filter(None, ["127.0.0.1", inherited.get("no_proxy") or inherited.get("NO_PROXY")])
    )
    return inherited | {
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
        "HF_HUB_OFFLINE": inherited.get("HF_HUB_OFFLINE", "1"),
        "no_proxy": no_proxy,
        "NO_PROXY": no_proxy,
    }
