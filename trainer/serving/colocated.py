"""A vLLM server of the training's own, on the GPU that it trains on."""

import asyncio
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx2

from burnish.core.errors import Paused
from burnish.core.text import one_line

GPU_SHARE = 0.3  # of the GPU's memory
# A child that saw these would try to join the trainer's processes.
LAUNCHER_VARIABLE = re.compile(
    r"(LOCAL_|GROUP_|ROLE_)?(RANK|WORLD_SIZE)$|MASTER_|TORCHELASTIC_|ACCELERATE_"
)


def find_vllm() -> str | None:
    """Return the path of the `vllm` program, on PATH or beside this Python."""
    return shutil.which("vllm") or shutil.which("vllm", path=Path(sys.executable).parent)


@asynccontextmanager
async def colocated_server(
    model: Path, lora_rank: int, window: int, log: Path
) -> AsyncIterator[tuple[str, str]]:
    """Run a server for the block, and yield its address and key.

    Whoever has the key can make it read files, so no one else is given it.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    key = secrets.token_hex(16)
    variables = {
        name: value for name, value in os.environ.items() if not LAUNCHER_VARIABLE.match(name)
    }
    variables |= {
        "VLLM_API_KEY": key,
        "VLLM_ALLOW_RUNTIME_LORA_UPDATING": "True",
        "VLLM_NO_USAGE_STATS": "1",
    }
    command = [find_vllm() or "vllm", "serve", str(model), "--host=127.0.0.1", f"--port={port}"]
    command += ["--enable-lora", "--max-loras=2", f"--max-lora-rank={lora_rank}"]
    command += [f"--max-model-len={window}", f"--gpu-memory-utilization={GPU_SHARE}"]
    with log.open("wb") as output:
        server = subprocess.Popen(command, env=variables, stdout=output, stderr=output)
    try:
        await _wait_until_healthy(server, f"http://127.0.0.1:{port}/health", log)
        yield f"http://127.0.0.1:{port}/v1", key
    finally:
        server.terminate()  # it then stops its own workers
        with suppress(subprocess.TimeoutExpired):
            server.wait(60)
        server.kill()
        server.wait()


async def _wait_until_healthy(server: subprocess.Popen[bytes], url: str, log: Path) -> None:
    async with httpx2.AsyncClient(trust_env=False) as client:
        while server.poll() is None:
            with suppress(httpx2.TransportError):
                if (await client.get(url)).is_success:
                    return
            await asyncio.sleep(0.2)
    last_line = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    raise Paused(
        f"vLLM would not start: {one_line(last_line, 300)} (see {log}). Mend that, serve it on "
        "another GPU, or pass --rollouts transformers."
    )
