"""Choosing the executor that `--executor` names."""

import os
from contextlib import AbstractAsyncContextManager

from burnish.core.errors import require_extra
from burnish.core.observer import Observer
from burnish.evolver.evaluate.executors.local import Executor, ExecutorSpec, local_executor


def open_executor(spec: ExecutorSpec, observer: Observer) -> AbstractAsyncContextManager[Executor]:
    """Return a context manager that starts the executor. Ray is imported only if it is chosen."""
    if spec.settings.executor == "local":
        return local_executor(spec)
    require_extra("ray", "ray", "--executor ray")
    # Under `uv run`, Ray would upload the working directory, with any keys that lie there.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    from burnish.evolver.evaluate.executors.ray.executor import ray_executor

    return ray_executor(spec, observer)
