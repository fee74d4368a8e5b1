"""A real Ray cluster on loopback, whose nodes have none of the driver's variables."""

import contextlib
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # On any system, this keeps Ray on loopback. Otherwise it finds its own address by aiming a
    # socket at a public name server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
}
LIGHT = {"RAY_enable_worker_prestart": "0", "RAY_memory_monitor_refresh_ms": "0"}
INHERITED = ("PATH", "PYTHONPATH", "DOCKER_HOST", "LD_LIBRARY_PATH", "SYSTEMROOT")


class Cluster:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ray"))  # short, since it holds sockets
        self.variables = QUIET | {"RAY_AUTH_TOKEN": secrets.token_hex(16)}  # for a driver too
        self.address = None
        self.nodes = []  # the head first

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        while self.nodes:
            self.kill(self.nodes[-1])
        shutil.rmtree(self.folder, ignore_errors=True)

    def add(self, cpus=1, **variables):
        script = Path(__file__).with_name("ray_node.py")
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        own = dict.fromkeys(("HOME", "TMPDIR"), str(self.folder))
        node = subprocess.Popen(
            [sys.executable, "-P", script, self.folder, str(cpus), *filter(None, [self.address])],
            env=inherited | own | LIGHT | self.variables | variables,
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.nodes.append(node)
        self.address = node.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:"), "the node did not start"
        return node

    def processes(self, node):
        root = psutil.Process(node.pid)
        return [root, *root.children(recursive=True)]

    def kill(self, node):
        """As in a power cut: everything on it at once, with no goodbye."""
        family = self.processes(node)
        for signal in (psutil.Process.suspend, psutil.Process.kill):
            for process in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    signal(process)
        self.nodes.remove(node)
        node.stdin.close()
        node.stdout.close()
        node.wait()

    def logs(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return b"\n".join(file.read_bytes() for file in files)
