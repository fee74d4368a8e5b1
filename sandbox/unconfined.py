"""`--sandbox none`: a scratch folder and a bare environment, with no walls at all."""

import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

from burnish.core.errors import Unavailable
from burnish.core.processes import kill_family, spawn
from burnish.core.tree import Tree, inside, read_folders, replace_tree, write_tree
from burnish.sandbox.contract import Clipped, Finished, Spec


class Unconfined:
    def __init__(self, spec: Spec) -> None:
        bash = shutil.which("bash")
        if bash is None:
            raise Unavailable("bash is not on PATH", transient=False)
        self._bash = bash
        self._spec = spec
        self._scratch = tempfile.TemporaryDirectory(prefix="burnish-", ignore_cleanup_errors=True)
        self._root = Path(self._scratch.name)
        self._running: subprocess.Popen[bytes] | None = None
        for folder in spec.writable + spec.read_only:
            (self._root / folder).mkdir()

    def run(self, command: str, timeout: float, stdin: str = "") -> Finished:
        kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        process = self._running = spawn(
            [self._bash, "-c", command.replace("\0", "")],
            cwd=self._root,
            env=kept | {"HOME": str(self._root), "LANG": "C.UTF-8"},
            stderr=subprocess.STDOUT,
        )
        output = Clipped(self._spec.output)
        talking = threading.Thread(target=_talk, args=(process, stdin, output), daemon=True)
        talking.start()
        talking.join(timeout)
        if talking.is_alive():
            kill_family(process)
            return Finished(str(output), None)
        return Finished(str(output), process.returncode)

    def publish(self, files: Tree) -> None:
        write_tree(self._root, files)

    def put(self, files: Tree) -> None:
        for folder in self._spec.writable:
            replace_tree(self._root / folder, inside(folder, files))

    def take(self) -> Tree:
        return read_folders(self._root, self._spec.writable)

    def close(self) -> None:
        if self._running:
            kill_family(self._running)
        self._scratch.cleanup()


def _talk(process: subprocess.Popen[bytes], stdin: str, output: Clipped) -> None:
    assert process.stdin and process.stdout
    try:
        with process.stdin:
            process.stdin.write(stdin.encode())
    except OSError:
        pass  # the command did not want it
    while chunk := os.read(process.stdout.fileno(), 2**16):
        output.add(chunk)
    process.wait()
