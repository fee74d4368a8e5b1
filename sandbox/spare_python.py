"""A Python for the relay, for machines whose image has none. Their commands do not see it."""

import shlex
from contextlib import closing
from importlib.resources import files

from burnish.core.errors import BadInput
from burnish.core.text import one_line
from burnish.core.tree import Tree
from burnish.sandbox.backends.docker.machine import SPARE_PYTHON, MachineSpec
from burnish.sandbox.choose import Backend
from burnish.sandbox.contract import SandboxSpec
from burnish.sandbox.shell import HOUSEKEEPING_TIMEOUT

CHECK_PYTHON = "python3 -c 'import sys, json, socket; sys.exit(sys.version_info < (3, 8))'"


def has_python(backend: Backend) -> bool:
    """Return whether the back end's image has a Python that can run the relay."""
    with closing(backend.start(MachineSpec(()))) as machine:
        return machine.run(CHECK_PYTHON, HOUSEKEEPING_TIMEOUT).exit_code == 0


def copy_python(source: Backend) -> Tree:
    """Return a self-contained copy of the Python in another back end's image."""
    script = (files("burnish.sandbox.guest") / "pack_python.py").read_text(encoding="utf-8")
    with closing(source.start(SandboxSpec((SPARE_PYTHON,)))) as sandbox:
        output, status = sandbox.run(f"python3 -ISc {shlex.quote(script)}", HOUSEKEEPING_TIMEOUT)
        if status != 0:
            raise BadInput(
                "A task's image has no python3, and the sandbox could not lend its own "
                f"({one_line(output[-300:], 300)}). Pass an --image that has one."
            )
        return sandbox.take()
