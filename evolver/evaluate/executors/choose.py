"""From the `--executor` value to a crew."""

import os
from contextlib import AbstractAsyncContextManager

from burnish.core.errors import require_extra
from burnish.core.observer import Observer
from burnish.evolver.evaluate.executors.local import Executor, ExecutorSpec, local_executor


def open_executor(order: ExecutorSpec, observer: Observer) -> AbstractAsyncContextManager[Executor]:
    if order.settings.executor == "local":
        return local_executor(order)
    require_extra("ray", "ray", "--executor ray")
    # Under `uv run`, Ray would upload the working directory, with any keys that lie there.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    from burnish.evolver.evaluate.executors.ray.executor import ray_executor

    return ray_executor(order, observer)
