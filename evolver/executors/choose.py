"""From the `--executor` value to a crew."""

import os
from contextlib import AbstractAsyncContextManager

from burnish.core.errors import require_extra
from burnish.core.observer import Observer
from burnish.evolver.executors.local import Crew, Order, here


def crew_for(order: Order, observer: Observer) -> AbstractAsyncContextManager[Crew]:
    if order.settings.executor == "local":
        return here(order)
    require_extra("ray", "ray", "--executor ray")
    # Under `uv run`, Ray would upload the working directory, with any keys that lie there.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    from burnish.evolver.executors.remote import on_ray

    return on_ray(order, observer)
