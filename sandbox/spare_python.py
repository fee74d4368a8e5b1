"""A Python for the relay, lent to machines whose image has none. Their commands do not see it."""

import shlex
from contextlib import closing
from importlib.resources import files

from burnish.core.errors import BadInput
from burnish.core.text import one_line
from burnish.core.tree import Tree
from burnish.sandbox.backends.docker.machine import SPARE_PYTHON, MachineSpec
from burnish.sandbox.choose import Backend
from burnish.sandbox.contract import SandboxSpec
from burnish.sandbox.shell import CHORE_TIMEOUT

RECENT = "python3 -c 'import sys, json, socket; sys.exit(sys.version_info < (3, 8))'"


def has_python(backend: Backend) -> bool:
    with closing(backend.start(MachineSpec(()))) as machine:
        return machine.run(RECENT, CHORE_TIMEOUT).exit_code == 0


def spare_python(lender: Backend) -> Tree:
    script = (files("burnish.sandbox.guest") / "pack_python.py").read_text(encoding="utf-8")
    with closing(lender.start(SandboxSpec((SPARE_PYTHON,)))) as sandbox:
        output, status = sandbox.run(f"python3 -ISc {shlex.quote(script)}", CHORE_TIMEOUT)
        if status != 0:
            raise BadInput(
                "A task's image has no python3, and the sandbox could not lend its own "
                f"({one_line(output[-300:], 300)}). Pass an --image that has one."
            )
        return sandbox.take()
