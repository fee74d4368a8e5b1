"""Runs inside a sandbox: copies as much of its Python as `relay.py` needs into python/.

With its own loader and libraries, the copy runs in an image that has no Python, whatever its libc.
It imports no Burnish, and must run on Python 3.8.
"""

from __future__ import annotations

import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

RELAY_MODULES = (
    "binascii contextlib ctypes itertools json select signal socket warnings collections.abc"
)
RELAY_MODULES += " encodings.ascii encodings.idna encodings.latin_1"
LAUNCHER = '#!/bin/sh\nhere=${0%/*}\nexec "$here/so/LOADER" --library-path "$here/so" '
LAUNCHER += '"$here/bin/python3" "$@"\n'


def copy(source: Path, name: Path | str) -> None:
    """Copy a file to python/NAME."""
    target = Path("python", name)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def main() -> None:
    """Copy the interpreter, the modules that the relay imports, and their shared libraries."""
    for name in RELAY_MODULES.split():
        importlib.import_module(name)
    program = Path(sys.executable).resolve()
    prefix = Path(os.__file__).parents[2]
    files = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
    modules = {Path(file) for file in files if file}
    copy(program, "bin/python3")
    for module in modules:
        copy(module, module.relative_to(prefix))
    binaries = [program, *(module for module in modules if module.suffix == ".so")]
    ldd_output = subprocess.check_output(["ldd", *binaries], text=True)
    libraries = set(map(Path, re.findall(r"(/\S+) \(0x", ldd_output)))
    for library in libraries:
        copy(library, f"so/{library.name}")
    loader = next(library.name for library in libraries if library.name.startswith("ld-"))
    Path("python/run").write_bytes(LAUNCHER.replace("LOADER", loader).encode())
    Path("python/run").chmod(0o755)


if __name__ == "__main__":
    main()
