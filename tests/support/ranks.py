"""Run a module as two processes that train together, on loopback. They share one slow import."""

import os
import runpy
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path


@contextmanager
def two_ranks(module, *arguments):
    """Yield the first process, which waits for the second. Both are killed at the block's end."""
    from torch.distributed import TCPStore

    # Kept here, as torchrun keeps it: a port picked for the first could be taken while it starts.
    store = TCPStore("127.0.0.1", 0, is_master=True, wait_for_workers=False)
    meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(store.port)}
    meeting |= {"TORCHELASTIC_USE_AGENT_STORE": "True", "TORCHELASTIC_RESTART_COUNT": "0"}
    meeting |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "OMP_NUM_THREADS": "1"}
    meeting |= {"GLOO_SOCKET_IFNAME": "lo", "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-P", __file__, module, *arguments]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, env=os.environ | meeting, process_group=0, **output) as first:
        try:
            yield first
        finally:
            with suppress(ProcessLookupError):
                os.killpg(first.pid, signal.SIGKILL)


if __name__ == "__main__":
    import_module("burnish.trainer.rl.learner")
    second = os.fork()
    os.environ["RANK"] = os.environ["LOCAL_RANK"] = "0" if second else "1"
    try:
        runpy.run_module(sys.argv.pop(1), run_name="__main__")
    except SystemExit as ended:
        if ended.code:
            raise
    if second:
        sys.exit(os.waitstatus_to_exitcode(os.waitpid(second, 0)[1]))
