"""The process in which a framework runs. It is started as a script, and imports no Burnish.

    serving.py DRIVER.py ARGUMENT...

The driver's file names a class as `DRIVER`, and `DRIVER(*arguments)` loads the framework. Once that
is reported, each line of JSON names one of its methods, and is answered with another.
"""

import importlib.util
import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any


def load_driver(file: str, *arguments: str) -> Any:
    """Import a driver's file, and return an instance of its `DRIVER`."""
    spec = importlib.util.spec_from_file_location("burnish_driver", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.DRIVER(*arguments)


def read_requests(descriptor: int) -> Iterator[bytes]:
    """Return the lines that the parent sends, and end this process when the parent goes.

    They are read in a thread, to notice the parent's death even while the framework hangs.
    """
    lines: queue.Queue[bytes] = queue.Queue()

    def listen() -> None:
        for line in os.fdopen(descriptor, "rb"):
            lines.put(line)
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    return iter(lines.get, None)


def main() -> None:
    """Load the driver, and answer requests until the parent goes or the driver raises."""
    # The pipes move aside, so that the framework's own printing and reading cannot disturb them.
    lines = read_requests(os.dup(0))
    outgoing = os.fdopen(os.dup(1), "wb")
    devnull = os.open(os.devnull, os.O_RDWR)
    os.dup2(devnull, 0)
    os.dup2(devnull, 1)

    def send(reply: dict[str, Any]) -> None:
        # Lone surrogates are replaced, since JSON can carry them and the ledger cannot.
        outgoing.write(json.dumps(reply, ensure_ascii=False).encode(errors="replace") + b"\n")
        outgoing.flush()

    try:
        driver = load_driver(*sys.argv[1:])
        send({})
        for request in map(json.loads, lines):
            send(getattr(driver, request.pop("method"))(**request))
    except BaseException as error:
        send({"fault": f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    main()
